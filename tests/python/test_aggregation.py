"""Aggregations that are large enough to partition, spill and hit limits."""

import duckdb
import numpy as np
import pyarrow as pa
import pytest

import riffle
from support import write

ROWS = 300_000


@pytest.fixture(scope="module")
def events(tmp_path_factory):
    random = np.random.default_rng(4)
    wide = random.integers(0, 2**62, ROWS // 2)[random.integers(0, ROWS // 2, ROWS)]
    columns = {
        "id": np.arange(ROWS),
        "wide": wide,
        "runs": np.repeat(wide[: ROWS // 5], 5),
        "hot": np.where(random.random(ROWS) < 0.9, 0, wide),
        "small": pa.array(random.integers(-50, 50, ROWS), mask=random.random(ROWS) < 0.1),
        "name": [f"a name that is not short {n % 70_001}" for n in wide],
    }
    path = tmp_path_factory.mktemp("aggregation") / "events.parquet"
    return write(path, columns, row_group_size=40_000, dictionary_pagesize_limit=50_000)


def run(sql, **settings):
    result = riffle.connect(**settings).sql(sql)
    return result.fetchall(), result.profile()


def digest(table, keys, calls):
    """A few numbers that depend on every group."""
    return (
        f"SELECT count(*), sum(v), sum(v * v % 1009), max(v) FROM (SELECT {calls} AS v "
        f"FROM '{table}' {keys and 'GROUP BY ' + keys})"
    )


LARGE = [
    ("wide", "count(*) + sum(id)"),
    ("id", "min(small)"),
    ("runs, small", "max(id)"),
    ("name", "arg_max(small, id)"),
    ("hot", "count(DISTINCT name) + count(DISTINCT wide) + count(*)"),
    ("", "count(DISTINCT wide) + count(DISTINCT name) FILTER (WHERE small > 0)"),
    ("hot", "first(id ORDER BY name, id) + last(id ORDER BY id)"),
    ("wide % 1000", "list(id ORDER BY name, id)[2] + quantile_disc(id, 0.5)"),
]


@pytest.mark.parametrize(("keys", "calls"), LARGE)
def test_many_groups_in_memory_and_spilled(events, keys, calls):
    sql = digest(events, keys, calls)
    expected = duckdb.sql(sql).fetchall()
    rows, profile = run(sql, threads=3)
    assert (rows, profile["spilled_bytes"]) == (expected, 0)
    assert run(sql, threads=2, memory_limit="24MB")[0] == expected
    rows, profile = run(sql, threads=2, force_spill=True)
    assert rows == expected
    assert profile["spilled_bytes"] > 0


@pytest.mark.parametrize(
    ("sql", "expected"),
    [
        ("SELECT count(*) FROM (SELECT count(*) FROM range(3000000) GROUP BY range * 7)", 3000000),
        ("SELECT count(DISTINCT range * 7) FROM range(3000000)", 3000000),
        ("SELECT count(DISTINCT range * 7) FROM range(3000000) GROUP BY range < 0", 3000000),
    ],
)
def test_groups_far_beyond_the_memory_limit(sql, expected):
    rows, profile = run(sql, threads=2, memory_limit="8MB")
    assert rows == [(expected,)]
    assert profile["spilled_bytes"] > 8_000_000


def test_rows_are_seen_in_order(events):
    [(ids, last)], _ = run(f"SELECT list(id), last(id) FROM '{events}'", threads=4)
    assert (ids, last) == (list(range(ROWS)), ROWS - 1)
    sql = f"SELECT list(id) FROM (FROM '{events}' ORDER BY id DESC) GROUP BY id % 2 ORDER BY id % 2"
    rows, _ = run(sql, threads=4)
    assert rows == [(list(range(ROWS - 2, -1, -2)),), (list(range(ROWS - 1, -1, -2)),)]


@pytest.mark.parametrize("settings", [{"threads": 1}, {"threads": 4}, {"force_spill": True}])
@pytest.mark.parametrize("groups", [7, 100_000])
def test_num_groups_limit_is_exact(events, groups, settings):
    sql = f"SELECT count(DISTINCT id) FROM '{events}' GROUP BY id % {groups}"
    assert len(run(sql, num_groups_limit=groups, **settings)[0]) == groups
    with pytest.raises(riffle.Error, match="num_groups_limit"):
        run(sql + " LIMIT 1", num_groups_limit=groups - 1, **settings)


@pytest.mark.parametrize("value", ["wide", "hot", "small", "name", "-id / 3", "id % 66"])
def test_exact_quantiles_of_large_groups(events, value):
    sql = (
        f"SELECT quantile_disc({value}, [0, 0.001, 0.5, 0.9, 1]), median(small + id) "
        f"FROM '{events}' GROUP BY id < 1000 ORDER BY id < 1000"
    )
    assert run(sql, threads=2)[0] == duckdb.sql(sql).fetchall()


@pytest.mark.parametrize("distinct", [10, 1000, 12_000, 250_000])
def test_approximate_counts(distinct):
    sql = f"SELECT approx_count_distinct(range % {distinct}) FROM range({ROWS})"
    [(estimate,)], _ = run(sql, threads=3)
    assert estimate == pytest.approx(distinct, rel=0.05)


def test_approximate_quantiles_take_little_memory():
    sql = "SELECT approx_quantile(range * 7919 % 1000000, [0.01, 0.5, 0.999]) FROM range(1000000)"
    [(estimates,)], profile = run(sql, threads=2, memory_limit="8MB")
    assert estimates == pytest.approx([10_000, 500_000, 999_000], abs=2000)
    assert profile["spilled_bytes"] == 0


def test_footers_answer_only_where_they_are_exact(tmp_path):
    columns = {"n": [3, None, -2, None], "x": [1.0, float("nan"), 2.0, None]}
    path = write(tmp_path / "t.parquet", columns, row_group_size=1)
    rows, profile = run(f"SELECT count(*), count(x), min(n), max(n) FROM '{path}'")
    assert (rows, profile["pages_read"]) == ([(4, 3, -2, 3)], 0)

    rows, profile = run(f"SELECT isnan(max(x)) FROM '{path}'")
    assert rows == [(True,)]
    assert profile["pages_read"] > 0

    bare = write(tmp_path / "bare.parquet", columns, write_statistics=False)
    assert run(f"SELECT count(n), min(n) FROM '{bare}'")[0] == [(2, -2)]

    shortened = tmp_path / "shortened.parquet"
    duckdb.sql(f"COPY (SELECT repeat('x', 9000) || range AS s FROM range(3)) TO '{shortened}'")
    rows, _ = run(f"SELECT min(s), max(s) FROM '{shortened}'")
    assert rows == [("x" * 9000 + "0", "x" * 9000 + "2")]
