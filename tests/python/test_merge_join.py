"""The merge join against DuckDB, and the work that it saves."""

import math

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pytest

import riffle
from support import connect, loaded_oracle, write

SORTED = "/*+ joinOptions(join_strategy='sorted') */"
LONG = 1_000_000
HOT = 400_000


def mixed_table(rows, seed):
    draw = np.random.default_rng(seed)

    def with_nulls(values):
        return pa.array(values, mask=draw.random(rows) < 0.1)

    k = np.where(draw.random(rows) < 0.2, 30, draw.integers(-20, 100, rows))
    return pa.table(
        {
            "id": np.arange(rows),
            "dense": np.sort(k).astype(np.int32),
            "sparse": np.sort(k) * 0x1234_5678_9ABC,
            "k": with_nulls(k),
            "small": with_nulls(draw.integers(0, 4, rows).astype(np.int8)),
            "extreme": with_nulls(draw.choice([-(2**63), 2**63 - 1, *range(50)], rows)),
            "x": with_nulls(draw.choice([math.nan, -0.0, 0.0, -math.inf, *range(-9, 40)], rows)),
            "s": with_nulls(np.array([f"{n % 3}-a-long-shared-middle/{n}" for n in k])),
            "price": with_nulls(k.astype(np.int32)).cast(pa.decimal128(12, 2)),
            "xs": [None if n % 17 == 0 else [n % 40] * (n % 3) for n in k],
            "at": with_nulls(draw.permutation(400)[:rows]),
        }
    )


def hot_table():
    """All rows but the first and the last have the key 1."""
    ids = np.arange(HOT)
    text = pc.binary_join_element_wise("padding-" * 12, pa.array(ids).cast(pa.string()), "")
    return pa.table({"id": ids, "k": np.sign(ids) + (ids == HOT - 1), "text": text})


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    root = tmp_path_factory.mktemp("merge_join")
    tables = {
        "a": mixed_table(300, 1),
        "b": mixed_table(200, 2),
        "orders": pa.table({"k": np.arange(LONG)}),
        "items": pa.table({"k": np.arange(LONG) // 2 * 2, "id": np.arange(LONG)}),
        "late": pa.table({"k": np.arange(LONG - 100, LONG + 100)}),
        "early": pa.table({"k": np.arange(-100, 100)}),
        "hot": hot_table(),
        "few": pa.table({"k": [1, 1, 1, 2, 3], "id": np.arange(5)}),
    }
    for name, table in tables.items():
        group_rows = max(50, len(table) // 100)
        write(root / f"{name}.parquet", table, row_group_size=group_rows, write_page_index=True)
    return root


@pytest.fixture(scope="module")
def oracle(folder):
    with loaded_oracle(folder) as db:
        yield db


@pytest.fixture(scope="module")
def connections(folder):
    block = "sorted_selection_merge_block_size"
    variants = [{"threads": 1}, {"threads": 4, block: 3}, {"force_spill": True, block: 20}]
    return [connect(folder, **settings) for settings in variants]


def operators(profile, kind):
    return [op for op in profile["operators"] if op["type"] == kind]


def merged(db, query):
    """The rows and the profile of a query whose first SELECT gets the hint."""
    result = db.sql(query.replace("SELECT", f"SELECT {SORTED}", 1))
    rows, profile = result.fetchall(), result.profile()
    assert operators(profile, "merge_join"), query
    return rows, profile


def rows_scanned(profile):
    return {op["table"]: op["rows_in"] for op in operators(profile, "scan")}


def check(connections, oracle, query):
    expected = oracle.sql(query).fetchall()
    for db in connections:
        assert merged(db, query)[0] == expected, query


@pytest.mark.parametrize(
    "on",
    [
        "l.id = r.id",
        "l.dense = r.dense",
        "l.sparse = r.sparse AND l.small < r.small",
        "l.k = r.k",
        "l.k = r.k AND l.small = r.small",
        "l.k = r.k AND l.k = r.id",
        "l.k IS NOT DISTINCT FROM r.k AND l.small = r.small AND l.id + r.id < 300",
        "l.small IS NOT DISTINCT FROM r.small AND l.id = r.id + r.id % 2 + l.id % 2",
        "l.extreme = r.extreme",
        "l.x = r.x",
        "l.s = r.s",
        "l.s IS NOT DISTINCT FROM r.s AND l.id < r.id",
        "l.price = r.price",
        "l.xs = r.xs",
        "l.k * INTERVAL 30 DAY = r.k * INTERVAL 1 MONTH",
        "l.id + 1000 = r.id",
    ],
)
def test_every_kind_agrees(connections, oracle, on):
    for kind in ("", "LEFT", "RIGHT", "FULL"):
        check(
            connections,
            oracle,
            f"""SELECT count(*), count(l.id), count(r.id), sum(l.id * r.id), sum(l.id), sum(r.id),
                sum(length(l.s)), sum(length(r.s)) FROM a l {kind} JOIN b r ON {on}""",
        )
    for outer, inner in (("a l", "b r"), ("b r", "a l")):
        for kind in ("SEMI", "ANTI"):
            query = f"SELECT count(*), sum(id) FROM {outer} {kind} JOIN {inner} ON {on}"
            check(connections, oracle, query)


@pytest.mark.parametrize("direction", ["", "DESC", "NULLS FIRST", "DESC NULLS FIRST"])
@pytest.mark.parametrize("kind", ["", "LEFT", "RIGHT", "FULL"])
def test_every_direction_agrees(connections, oracle, kind, direction):
    key = {"RIGHT": "r.k", "FULL": "coalesce(l.k, r.k)"}.get(kind, "l.k")
    for equals in ("=", "IS NOT DISTINCT FROM"):
        check(
            connections,
            oracle,
            f"""SELECT l.id, r.id FROM a l {kind} JOIN b r ON l.k {equals} r.k AND l.small < r.small
                ORDER BY {key} {direction}, l.id, r.id""",
        )


def test_rows_leave_in_the_order_of_their_keys(connections):
    on = "l.dense = r.dense AND (l.id + r.id) % 7 = 0 AND l.id % 3 + r.id % 3 > 1"
    for db in connections:
        rows, _ = merged(db, f"SELECT l.dense, r.dense FROM a l FULL JOIN b r ON {on}")
        assert {(left is None, right is None) for left, right in rows} == {
            (False, False),
            (False, True),
            (True, False),
        }
        keys = [right if left is None else left for left, right in rows]
        assert keys == sorted(keys)
        rows, _ = merged(db, f"SELECT l.id, r.id FROM a l LEFT JOIN b r ON {on}")
        assert [left for left, _ in rows] == sorted(left for left, _ in rows)


@pytest.mark.parametrize("keys", ["", "l.small = r.small AND", "l.s = r.s AND l.k = r.k AND"])
@pytest.mark.parametrize("comparison", [">=", ">", "<=", "<"])
def test_asof_agrees(connections, oracle, keys, comparison):
    # DuckDB's own ASOF LEFT JOIN differs where there are NULLs, so it is asked by a plain join.
    on = f'{keys} l."at" {comparison} r."at"'
    nearest = "arg_max" if ">" in comparison else "arg_min"
    for kind in ("", "LEFT"):
        expected = oracle.sql(
            f"""SELECT l.id, {nearest}(r.id, r."at") FROM a l {kind} JOIN b r ON {on}
                GROUP BY l.id ORDER BY l.id"""
        ).fetchall()
        query = f"SELECT l.id, r.id FROM a l ASOF {kind} JOIN b r ON {on} ORDER BY l.id"
        for db in connections:
            assert merged(db, query)[0] == expected, query


def test_a_limit_stops_both_scans(folder):
    query = "SELECT o.k, i.id FROM orders o JOIN items i ON o.k = i.k LIMIT 10"
    rows, profile = merged(connect(folder), query)
    assert sorted(rows) == [(n // 2 * 2, n) for n in range(10)]
    scanned = rows_scanned(profile)
    assert len(scanned) == 2
    assert all(0 < count < LONG / 10 for count in scanned.values())
    assert profile["bytes_decompressed"] > 0


@pytest.mark.parametrize("short", ["early", "late"])
@pytest.mark.parametrize("tables", ["orders JOIN {}", "{} JOIN orders", "{} SEMI JOIN orders"])
def test_only_the_keys_that_both_have_are_read(folder, short, tables):
    query = f"SELECT count(*) FROM {tables.format(short)} USING (k)"
    rows, profile = merged(connect(folder), query)
    assert rows == [(100,)]
    assert rows_scanned(profile)["orders"] < LONG / 10


def test_long_inputs_stream(folder):
    db = connect(folder, memory_limit="8MB")
    query = "SELECT count(*), sum(id) FROM orders o FULL JOIN items i ON o.k = i.k"
    rows, profile = merged(db, query)
    assert rows == [(LONG * 3 // 2, LONG * (LONG - 1) // 2)]
    assert profile["spilled_bytes"] == 0


def test_a_huge_key_spills(folder, oracle):
    db = connect(folder, memory_limit="48MB")
    for tables in ("few l FULL JOIN hot r", "hot r FULL JOIN few l", "few l LEFT JOIN hot r"):
        query = f"""SELECT count(*), count(l.id), sum(r.id), sum(length(text)) FROM {tables}
            ON l.k = r.k AND r.id % 5 < l.id"""
        assert merged(db, query)[0] == oracle.sql(query).fetchall()
    query = """SELECT count(*), sum(length(r.text)), sum(length(l.text))
        FROM hot l FULL JOIN hot r ON l.k = r.k - 1"""
    rows, profile = merged(db, query)
    assert rows == oracle.sql(query).fetchall()
    assert profile["spilled_bytes"] > 0


def test_force_spill_spills_a_key(folder, oracle):
    # Both files are in order, so no sort spills.
    query = "SELECT count(*), sum(l.id * r.id) FROM a l JOIN b r ON l.dense = r.dense"
    rows, profile = merged(connect(folder, force_spill=True), query)
    assert rows == oracle.sql(query).fetchall()
    assert profile["spilled_bytes"] > 0


def test_a_plain_semi_join_holds_no_key(folder):
    db = connect(folder, max_rows_in_join=10)
    rows, profile = merged(db, "SELECT count(*) FROM hot l SEMI JOIN hot r ON l.k = r.k")
    assert rows == [(HOT,)]
    assert profile["spilled_bytes"] == 0


@pytest.mark.parametrize(("table", "key"), [("a", "dense"), ("hot", "k")])
def test_max_rows_in_join_caps_one_key(folder, table, key):
    db = connect(folder, max_rows_in_join=20)
    count = f"SELECT count(*) FROM {table} l JOIN {table} r ON "
    assert (
        merged(db, count + "l.id = r.id")[0] == db.sql(f"SELECT count(*) FROM {table}").fetchall()
    )
    with pytest.raises(riffle.Error, match=r"rows of one key .* max_rows_in_join"):
        merged(db, count + f"l.{key} = r.{key}")
