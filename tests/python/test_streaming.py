"""Aggregates, sorts, unions and windows over ordered input give rows before it has ended."""

import duckdb
import numpy as np
import pyarrow as pa
import pytest

import riffle
from support import write

ROWS = 6_000
MANY_ROWS = 1_200_000
HOSTILE = [
    {"threads": 1},
    {"threads": 4, "sorted_selection_merge_block_size": 37},
    {"threads": 3, "sorted_selection_merge_block_size": 500, "force_spill": True},
]
# Inputs that are in order whatever the planner thinks of merging the files.
ORDERED = f"""WITH
    by_k AS (FROM small ORDER BY k LIMIT {ROWS}),
    by_k_reversed AS (FROM small ORDER BY k DESC NULLS FIRST LIMIT {ROWS}),
    by_name AS (FROM small ORDER BY name LIMIT {ROWS}),
    by_half AS (SELECT half, v FROM large ORDER BY half LIMIT {MANY_ROWS})
"""


def write_table(folder, columns, row_group_size):
    """Two files, of alternate rows."""
    table = pa.table(columns)
    for file in range(2):
        rows = table.take(np.arange(file, len(table), 2))
        write(folder / f"{file}.parquet", rows, row_group_size=row_group_size)
    return folder / "*.parquet"


@pytest.fixture(scope="module")
def tables(tmp_path_factory):
    """Both are in the order of all columns but `v` and `tag`. Runs of `small` have all lengths."""
    draw = np.random.default_rng(5)
    k = np.repeat(np.arange(ROWS), draw.choice([1, 1, 1, 2, 3, 9, 40], ROWS))[:ROWS]
    k[2000:3500] = k[2000]
    ids = np.arange(MANY_ROWS)
    small = {
        "id": ids[:ROWS],
        "k": pa.array(k, mask=ids[:ROWS] >= ROWS - 50),
        "name": [f"a name that is not short {n:05}" for n in k],
        "v": pa.array(draw.integers(-9, 9, ROWS), mask=draw.random(ROWS) < 0.1),
        "tag": draw.choice(["red", "green", "a colour with a long name", None], ROWS),
    }
    large = {
        "id": ids,
        "k": ids // 3,
        "half": ids // (MANY_ROWS // 2),
        "v": draw.permutation(MANY_ROWS),
    }
    return {
        "small": write_table(tmp_path_factory.mktemp("small"), small, 200),
        "large": write_table(tmp_path_factory.mktemp("large"), large, 10_000),
    }


def run(tables, sql, **settings):
    db = riffle.connect(**{"threads": 2} | settings)
    for name, files in tables.items():
        db.register(name, files)
    result = db.sql(ORDERED + sql)
    return result.fetchall(), result.profile()


def expected(tables, sql):
    db = duckdb.connect()
    for name, files in tables.items():
        db.sql(f"CREATE VIEW {name} AS FROM '{files}'")
    return db.sql(ORDERED + sql).fetchall()


def kinds(profile):
    return [operator["type"] for operator in profile["operators"]]


def streamed(profile):
    return [op["type"] for op in profile["operators"] if op.get("strategy") == "streaming"]


def is_all_streamed(profile):
    blocking = [kind for kind in kinds(profile) if kind in ("aggregate", "sort", "top_n")]
    return blocking == streamed(profile)


def scanned(profile):
    return sum(op["rows_out"] for op in profile["operators"] if op["type"] == "scan")


@pytest.mark.parametrize(
    ("kind", "sql"),
    [
        ("aggregate", "SELECT k, count(*), sum(v), min(tag) FROM by_k GROUP BY k ORDER BY k"),
        ("aggregate", "SELECT name, avg(v), median(v) FROM by_name GROUP BY 1 ORDER BY 1"),
        ("aggregate", "SELECT DISTINCT k FROM by_k_reversed ORDER BY k DESC NULLS FIRST"),
        ("aggregate", "SELECT k, tag, v, max(id) FROM by_k GROUP BY ALL ORDER BY k, tag, v"),
        (
            "aggregate",
            "SELECT k, sum(90 // v) FILTER (WHERE v <> 0), count(*) FILTER (WHERE id < 0) "
            "FROM by_k GROUP BY k ORDER BY k",
        ),
        (
            "aggregate",
            "SELECT k, count(DISTINCT v), count(DISTINCT tag) FILTER (WHERE v > 5), "
            "sum(DISTINCT k), list(DISTINCT v ORDER BY v) FROM by_k GROUP BY k ORDER BY k",
        ),
        (
            "aggregate",
            "SELECT k, first(tag ORDER BY v, id), string_agg(tag, '' ORDER BY id DESC) "
            "FROM by_k GROUP BY k ORDER BY k",
        ),
        ("sort", "FROM (SELECT k, v, count(*) n FROM by_k GROUP BY k, v) ORDER BY k, n, v DESC"),
        *(
            (
                "top_n",
                "SELECT k, id, row_number() OVER (PARTITION BY k) > 0 AS any FROM small "
                f"ORDER BY k, tag DESC, id LIMIT {limit} OFFSET {offset}",
            )
            for limit, offset in [(1, 0), (2100, 0), (20, 2500), (300, 3400), (99, ROWS - 20)]
        ),
    ],
)
def test_runs_of_any_length_give_the_right_answer(tables, kind, sql):
    answer = expected(tables, sql)
    for settings in HOSTILE:
        rows, profile = run(tables, sql, **settings)
        assert rows == answer
        assert kind in streamed(profile)
        if len(answer) > 1:
            assert (profile["spilled_bytes"] > 0) == ("force_spill" in settings)


def test_calls_see_the_rows_in_the_order_of_the_input(tables):
    sql = "SELECT k, list(id {}) FROM (FROM small ORDER BY k, id DESC) GROUP BY k ORDER BY k"
    answer = expected(tables, sql.format("ORDER BY id DESC"))
    for settings in HOSTILE:
        rows, profile = run(tables, sql.format(""), **settings)
        assert (rows, streamed(profile)) == (answer, ["aggregate"])


@pytest.mark.parametrize(
    "sql",
    [
        "SELECT k, sum(v) FROM large GROUP BY k ORDER BY k DESC LIMIT 10",
        "SELECT DISTINCT k FROM large ORDER BY k LIMIT 10 OFFSET 100",
        "SELECT k, sum(v) s FROM large GROUP BY k, v % 2 ORDER BY k, s LIMIT 10",
        "SELECT id, row_number() OVER (ORDER BY id) FROM large ORDER BY id LIMIT 10",
        "SELECT k, sum(v) OVER (ORDER BY k DESC) FROM large ORDER BY k DESC LIMIT 9",
        "SELECT id, sum(v) OVER (ORDER BY id) FROM large WHERE v % 100 = 0 ORDER BY id LIMIT 10",
    ],
)
def test_a_limit_stops_the_scan(tables, sql):
    rows, profile = run(tables, sql)
    assert rows == expected(tables, sql)
    assert is_all_streamed(profile)
    passing = MANY_ROWS // 100 if "WHERE" in sql else MANY_ROWS
    assert scanned(profile) < passing / 4


@pytest.mark.parametrize(
    "sql",
    [
        "SELECT id, rank() OVER w, sum(v) OVER w FROM small WINDOW w AS (ORDER BY k) "
        "ORDER BY k, id",
        "SELECT id, lead(v) OVER (PARTITION BY k ORDER BY id), count(v) OVER (PARTITION BY k "
        "ORDER BY id) FROM small ORDER BY k DESC, id",
    ],
)
def test_a_window_keeps_the_order_of_its_input(tables, sql):
    answer = expected(tables, sql)
    for settings in HOSTILE:
        rows, profile = run(tables, sql, **settings)
        assert rows == answer
        assert is_all_streamed(profile)


def test_a_union_merges_with_ties_in_the_order_of_its_inputs(tables):
    parts = [f"SELECT k, {part} AS part FROM small WHERE v % 3 = {part}" for part in range(-2, 4)]
    sql = f"FROM ({' UNION ALL '.join(parts)}) ORDER BY k DESC"
    answer = expected(tables, sql + ", part")
    for settings in HOSTILE:
        rows, profile = run(tables, sql, **settings)
        assert rows == answer
        assert "sort" not in kinds(profile)


def test_many_groups_take_little_memory(tables):
    sql = "SELECT k, sum(v) FROM large GROUP BY k HAVING sum(v) < 100000 ORDER BY k"
    rows, profile = run(tables, sql, memory_limit="8MB")
    assert (rows, streamed(profile)) == (expected(tables, sql), ["aggregate"])
    assert profile["spilled_bytes"] == 0
    hashed = run(tables, sql, memory_limit="8MB", sorted_selection_merge_enabled=False)[1]
    assert hashed["spilled_bytes"] > 0


@pytest.mark.parametrize(
    ("sql", "spills"),
    [
        ("SELECT half, sum(v) FROM by_half GROUP BY half ORDER BY half LIMIT 1", False),
        ("SELECT half, count(DISTINCT v) FROM by_half GROUP BY half ORDER BY half LIMIT 1", True),
        ("SELECT DISTINCT half, v FROM by_half ORDER BY half, v LIMIT 3 OFFSET 500000", True),
    ],
)
def test_a_run_may_be_larger_than_memory(tables, sql, spills):
    rows, profile = run(tables, sql, memory_limit="8MB")
    assert rows == expected(tables, sql)
    assert "aggregate" in streamed(profile)
    assert (profile["spilled_bytes"] > 0) == spills


def test_the_limit_on_groups_counts_them_all(tables):
    sql = "SELECT k, count(*) FROM by_k_reversed GROUP BY k ORDER BY k DESC NULLS FIRST"
    answer = expected(tables, sql)
    assert run(tables, sql, num_groups_limit=len(answer))[0] == answer
    with pytest.raises(riffle.Error, match="num_groups_limit"):
        run(tables, sql, num_groups_limit=len(answer) - 1)
