"""The join operator against DuckDB: every kind and index, in memory and spilled."""

import math

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pytest

import riffle
from support import connect, loaded_oracle, write

# The planner would merge sorted inputs that do not fit in memory.
HASH = "/*+ joinOptions(join_strategy='hash') */"


def mixed_table(rows, seed):
    draw = np.random.default_rng(seed)

    def with_nulls(values):
        return pa.array(values, mask=draw.random(rows) < 0.05)

    k = draw.integers(-20, rows // 3, rows)
    low = draw.integers(0, 1000, rows)
    return pa.table(
        {
            "id": np.arange(rows),
            "shuffled": draw.permutation(rows) * 3,
            "k": with_nulls(k),
            "small": with_nulls(draw.integers(0, 4, rows).astype(np.int8)),
            "wide": with_nulls(k * 0x1234_5678_9ABC),
            "extreme": with_nulls(draw.choice([-(2**63), 2**63 - 1, *range(50)], rows)),
            "x": with_nulls(draw.choice([math.nan, -0.0, 0.0, math.inf, *range(1, 60)], rows)),
            "s": with_nulls(np.array([f"a-long-shared-prefix/{n}" for n in k])),
            "price": with_nulls(k.astype(np.int32)).cast(pa.decimal128(12, 2)),
            "xs": [None if n % 17 == 0 else [n % 40] * (n % 3) for n in k],
            "low": with_nulls(low),
            "high": with_nulls(low + draw.integers(-2, 20, rows)),
        }
    )


def skewed_table(rows, hot_rows):
    """The first `hot_rows` rows have the key 0, and the others each their own."""
    ids = np.arange(rows)
    text = pc.binary_join_element_wise("padding-" * 8, pa.array(ids).cast(pa.string()), "")
    return pa.table({"id": ids, "k": np.where(ids < hot_rows, 0, ids), "text": text})


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    root = tmp_path_factory.mktemp("joins")
    tables = {
        "a": mixed_table(700, 1),
        "b": mixed_table(500, 2),
        "hot": skewed_table(300_000, 150_000),
        "spread": skewed_table(400_000, 4),
    }
    for name, table in tables.items():
        write(root / f"{name}.parquet", table, row_group_size=max(200, len(table) // 40))
    return root


@pytest.fixture(scope="module")
def oracle(folder):
    with loaded_oracle(folder) as db:
        yield db


def profiled(db, query):
    result = db.sql(query)
    return result.fetchall(), result.profile()


def shapes(left, right, on, value):
    """Queries for every kind of join of `l` with `r`. `value` is a string column of both."""
    for kind in ("", "LEFT", "RIGHT", "FULL"):
        yield f"""SELECT count(*), count(l.id), count(r.id), sum(l.id * 7 + r.id), sum(l.id),
            sum(r.id), sum(length(l.{value})), sum(length(r.{value}))
            FROM {left} l {kind} JOIN {right} r ON {on}"""
    for outer, inner in ((f"{left} l", f"{right} r"), (f"{right} r", f"{left} l")):
        exists = f"EXISTS (SELECT 1 FROM {inner} WHERE {on})"
        yield f"SELECT count(*), sum(id), sum(length({value})) FROM {outer} WHERE {exists}"
        yield f"SELECT count(*), sum(id), sum(length({value})) FROM {outer} WHERE NOT {exists}"
    mark = f"EXISTS (SELECT 1 FROM {right} r WHERE {on})"
    yield f"SELECT {mark} AS mark, sum(id) FROM {left} l GROUP BY 1 ORDER BY 1"


CONDITIONS = [
    "l.id = r.id",
    "l.id = r.shuffled",
    "l.k = r.k",
    "l.k = r.k AND l.small < r.small",
    "l.k = r.k AND l.small = r.small",
    "l.k IS NOT DISTINCT FROM r.k AND l.small = r.small",
    "l.wide = r.wide",
    "l.wide = r.wide AND l.small IS NOT DISTINCT FROM r.small",
    "l.extreme = r.extreme AND l.k = r.k",
    "l.x = r.x",
    "l.s = r.s",
    "l.s IS NOT DISTINCT FROM r.s AND l.id < r.id",
    "l.price = r.price",
    "l.xs = r.xs",
    "l.id = r.id AND l.low < r.low",
    "l.k = r.k AND r.id < 0",
    "l.k = r.k AND r.id = 7",
    "l.low BETWEEN r.low AND r.high",
    "r.low > l.low AND r.low <= l.high",
    "l.low + 990 < r.low",
    "l.s > r.s AND l.x <= r.x",
    "l.low + r.high = 77",
]

SETTINGS = [{"threads": 1}, {"threads": 4}, {"force_spill": True}]


@pytest.mark.parametrize("on", CONDITIONS)
def test_every_kind_agrees(folder, oracle, on):
    connections = [connect(folder, **settings) for settings in SETTINGS]
    for query in shapes("a", "b", on, "s"):
        expected = oracle.sql(query).fetchall()
        for db in connections:
            assert db.sql(query).fetchall() == expected, query


@pytest.mark.parametrize(
    "test",
    [
        "l.k IN (SELECT k FROM b)",
        "l.k IN (SELECT id FROM b)",
        "l.s IN (SELECT s FROM b WHERE id < 0)",
        "l.x IN (SELECT x FROM b r WHERE r.k = l.k)",
        "l.small IN (SELECT small FROM b r WHERE r.k = l.k AND r.id > l.id)",
        "l.low > ANY (SELECT high FROM b)",
        "l.low >= ALL (SELECT high FROM b r WHERE r.k = l.k)",
        "l.small <> ANY (SELECT small FROM b r WHERE r.k = l.k)",
    ],
)
def test_marks_know_null(folder, oracle, test):
    query = f"SELECT id, {test} FROM a l ORDER BY id"
    expected = oracle.sql(query).fetchall()
    for settings in SETTINGS:
        assert connect(folder, **settings).sql(query).fetchall() == expected


@pytest.mark.parametrize("on", ["l.k = r.k", "l.k = r.k AND l.text < r.text"])
def test_a_hot_key_spills(folder, oracle, on):
    db = connect(folder, memory_limit="32MB")
    for query in shapes("spread", "hot", on, "text"):
        rows, profile = profiled(db, query.replace("SELECT", f"SELECT {HASH}", 1))
        assert rows == oracle.sql(query).fetchall(), query
        assert profile["spilled_bytes"] > 0 or "text" not in on


@pytest.mark.parametrize("null_at", [-1, 5, 299_990])
def test_not_in_spills(folder, oracle, null_at):
    query = f"""SELECT nullif(text, (SELECT min(text) FROM hot)) NOT IN
        (SELECT CASE WHEN id <> {null_at} THEN text END FROM hot) AS mark, sum(id)
        FROM spread GROUP BY 1 ORDER BY 1"""
    rows, profile = profiled(connect(folder, memory_limit="32MB"), query)
    assert rows == oracle.sql(query).fetchall()
    assert profile["spilled_bytes"] > 0


def test_a_probe_keeps_the_order_of_its_rows(folder):
    query = "SELECT l.id FROM spread l LEFT JOIN b r ON l.id % 200 = r.k"
    ids = connect(folder, threads=8).sql(query).to_arrow()["id"].to_numpy()
    assert len(ids) > 400_000
    assert set(np.diff(ids)) == {0, 1}


def test_a_join_without_keys_spills(folder):
    rows, profile = profiled(
        connect(folder, memory_limit="32MB"),
        "SELECT count(*), count(l.id), count(r.text) FROM spread l FULL JOIN hot r "
        "ON r.id > l.id + 10 AND r.id <= l.id + 12",
    )
    assert rows == [(599_977 + 100_011 + 11, 599_977 + 100_011, 599_977 + 11)]
    assert profile["spilled_bytes"] > 0


def test_large_partitions_are_divided_again():
    rows, profile = profiled(
        riffle.connect(threads=1, memory_limit="8MB"),
        f"SELECT {HASH} count(*), sum(i - j) FROM range(1_500_000) l(i) "
        "JOIN range(1_500_000) r(j) ON i * 2 = j * 2 + 2",
    )
    assert rows == [(1_499_999, 1_499_999)]
    assert profile["spilled_bytes"] > 0


def test_several_builds_share_the_budget():
    joins = " ".join(f"JOIN range(300_000) t{n}(i{n}) ON i / 3 = i{n} / 3" for n in range(8))
    db = riffle.connect(threads=2, memory_limit="48MB")
    rows, profile = profiled(db, f"SELECT count(*) FROM range(400_000) t(i) {joins}")
    assert rows == [(300_000,)]
    assert profile["spilled_bytes"] > 0


def test_a_late_spill_keeps_the_rows_of_every_thread():
    """The right side outgrows its room with its last rows, when most threads have finished."""
    db = riffle.connect(threads=4, memory_limit="96MB")
    spilled = set()
    for size in range(740_000, 860_000, 20_000):
        query = f"SELECT count(*) FROM range(900_000) l(i) JOIN range({size}) r(j) ON i = j"
        rows, profile = profiled(db, query)
        assert rows == [(size,)]
        spilled.add(profile["spilled_bytes"] > 0)
    assert spilled == {False, True}


def test_keys_with_one_tag_stay_apart():
    # Their hashes agree in the tag, and in the bits that choose a slot of a small table.
    one, other = 75698454188681282, 222475334846002266
    db = riffle.connect()
    db.register("l", pa.table({"k": [one, other, *range(20)]}))
    for keys in ([one, -1], [other, one, -1, other, one]):
        db.register("r", pa.table({"k": keys}))
        rows = db.sql("SELECT l.k, r.k FROM l FULL JOIN r ON l.k = r.k").fetchall()
        assert sorted(row for row in rows if None not in row) == sorted(
            (key, key) for key in keys if key != -1
        )


def test_duplicates_do_not_multiply_in_semi_joins(folder):
    """Pair by pair, each of these would take tens of billions of steps."""
    db = connect(folder)
    for query, count in [
        ("hot l WHERE EXISTS (FROM hot r WHERE l.k = r.k AND l.id <> r.id)", 150_000),
        (
            "hot l WHERE id < 99_000 AND EXISTS (FROM hot r WHERE l.k = r.k AND l.id <> r.id)",
            99_000,
        ),
        ("hot l WHERE id < 99_000 AND NOT EXISTS (FROM hot r WHERE l.k = r.k)", 0),
        ("hot WHERE nullif(k, 0) NOT IN (SELECT k + 1_000_000 FROM spread)", 150_000),
    ]:
        assert db.sql(f"SELECT count(*) FROM {query}").fetchall() == [(count,)]


def test_the_build_side_prunes_the_scan(folder):
    db = connect(folder)
    for right, count, most_read, most_probed in [
        ("SELECT id + 20_000 AS id FROM b", 500, 10_000, 500),
        ("SELECT id % 2 * 390_000 AS id FROM b", 500, 20_000, 2),
        ("SELECT id * 800 AS id FROM b", 500, 400_000, 500),
        ("SELECT id FROM b WHERE id + k < -100", 0, 0, 0),
    ]:
        rows, profile = profiled(db, f"SELECT count(text) FROM spread JOIN ({right}) USING (id)")
        operators = profile["operators"]
        assert rows == [(count,)]
        assert sum(op["rows_in"] for op in operators if op.get("table") == "spread") <= most_read
        assert max(op.get("probe_rows", 0) for op in operators) <= most_probed


def test_a_bloom_filter_drops_most_strings(folder):
    rows, profile = profiled(
        connect(folder),
        "SELECT count(*) FROM spread JOIN (FROM hot WHERE id % 1000 = 0) r USING (text)",
    )
    assert rows == [(300,)]
    assert 300 <= max(op.get("probe_rows", 0) for op in profile["operators"]) < 8000


def test_max_rows_in_join(folder):
    query = "SELECT count(*) FROM a JOIN b USING (id)"
    assert connect(folder, max_rows_in_join=500).sql(query).fetchall() == [(500,)]
    with pytest.raises(riffle.Error, match="max_rows_in_join"):
        connect(folder, max_rows_in_join=499).sql(query).fetchall()


@pytest.mark.parametrize(
    "query",
    [
        "SELECT count(*) FROM hot l, spread r WHERE (l.id + r.id) % 7 = 9",
        "SELECT count(*) FROM hot l WHERE EXISTS (FROM spread r WHERE (l.id + r.id) % 7 = 9)",
    ],
)
def test_a_deadline_stops_a_cross_product(folder, query):
    with pytest.raises(riffle.Error, match="timeout_ms"):
        connect(folder, timeout_ms=100).sql(query).fetchall()
