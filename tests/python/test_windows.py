"""Windows: random calls against DuckDB, and partitions that exceed memory."""

import math
import random
from datetime import date, datetime, timedelta
from decimal import Decimal

import duckdb
import numpy as np
import pyarrow as pa
import pytest

import riffle
from sql_corpus import show
from support import write

SETTINGS = [
    {"threads": 2},
    {"threads": 4, "sorted_selection_merge_block_size": 3},
    {"threads": 1, "sorted_selection_merge_block_size": 16, "force_spill": True},
]
# Each key, with the offsets that a RANGE frame over it may have.
RANGE_OFFSETS = {
    "k": ["1", "4", "(n + 1)"],
    "x": ["0.5", "3"],
    "price": ["0.25", "2"],
    "day": ["2", "INTERVAL 3 DAY", "INTERVAL 1 MONTH"],
    "ts": ["INTERVAL 20 HOUR", "INTERVAL 5 DAY"],
}
UNORDERED_AGGREGATES = [
    "count(*)",
    "count(v)",
    "sum(v)",
    "avg(v)",
    "min(s)",
    "max(x)",
    "median(v)",
    "count(DISTINCT v)",
    "sum(DISTINCT v)",
    "string_agg(s ORDER BY v DESC, id)",
]


def random_table(rng, rows):
    def column(make, kind):
        return pa.array([None if rng.random() < 0.2 else make() for _ in range(rows)], kind)

    reals = [math.nan, math.inf, -math.inf, *(i / 2 for i in range(-6, 6))]
    return {
        "id": pa.array(rng.sample(range(rows), rows), pa.int64()),
        "n": pa.array([rng.randrange(5) for _ in range(rows)], pa.int64()),
        "p": column(lambda: rng.choice("aaaaaabcd"), pa.string()),
        "q": column(lambda: rng.randrange(25), pa.int32()),
        "k": column(lambda: rng.randrange(-9, 9), pa.int64()),
        "x": column(lambda: rng.choice(reals), pa.float64()),
        "price": column(lambda: Decimal(rng.randrange(30)) / 4, pa.decimal128(9, 2)),
        "day": column(lambda: date(2024, 1, 20) + timedelta(rng.randrange(80)), pa.date32()),
        "ts": column(
            lambda: datetime(2024, 1, 20) + timedelta(hours=rng.randrange(900)), pa.timestamp("us")
        ),
        "v": column(lambda: rng.randrange(12), pa.int64()),
        "s": column(lambda: "a long string " * rng.randrange(2) + rng.choice("xyz"), pa.string()),
    }


def random_frame(rng, unit, offsets, has_row=False):
    edges = ["UNBOUNDED PRECEDING", "{} PRECEDING", "CURRENT ROW", "{} FOLLOWING"]
    edges.append("UNBOUNDED FOLLOWING")
    start = rng.randrange(3 if has_row else 4)
    end = rng.randint(2 if has_row else start or 1, 4)
    bounds = (edges[edge].format(rng.choice(offsets)) for edge in (start, end))
    return f"{unit} BETWEEN {' AND '.join(bounds)}"


def random_call(rng):
    """A call whose answer does not depend on the order of ties."""
    key = rng.choice(list(RANGE_OFFSETS))
    partition = rng.choice(["", "PARTITION BY p", "PARTITION BY p", "PARTITION BY q, p"])
    tied = (
        f"{partition} ORDER BY {key} {rng.choice(['', 'DESC', 'NULLS FIRST', 'DESC NULLS FIRST'])}"
    )
    counts = ["0", "1", "2", "7", "40", "n"]
    rows = f"{tied}, id {random_frame(rng, 'ROWS', counts)}"
    # DuckDB splits peers where an offset does not move the key, as it does not move NaN. The corpus
    # has those cases.
    within = random_frame(rng, "RANGE", RANGE_OFFSETS[key], has_row=key == "x")
    nulls = rng.choice(["", "IGNORE NULLS"])
    where = rng.choice(["", "", "FILTER (WHERE v % 3 = 1)"])
    aggregate = f"{rng.choice(UNORDERED_AGGREGATES)} {where}"
    shift = f"{rng.choice(['lag', 'lead'])}(s, {rng.choice([*counts, '-2', 'n - 2'])}, p {nulls})"
    pick = rng.choice(["first_value(v", "last_value(s", "nth_value(s, 3", "nth_value(v, n + 1"])
    return rng.choice(
        [
            f"{rng.choice(['rank', 'dense_rank', 'percent_rank', 'cume_dist'])}() OVER ({tied})",
            f"{rng.choice(['row_number()', 'ntile(7)', 'ntile(n + 1)'])} OVER ({tied}, id)",
            f"{shift} OVER ({tied}, id)",
            f"{pick} {nulls}) OVER ({rows})",
            f"{rng.choice(['list(v)', 'arg_max(s, id)', 'any_value(s)'])} {where} OVER ({rows})",
            f"{aggregate} OVER ({rng.choice([partition, tied])})",
            f"{aggregate} OVER ({rows})",
            f"{aggregate} OVER ({tied} {within})",
            f"{aggregate} OVER ({tied} {random_frame(rng, 'GROUPS', counts[:4])})",
        ]
    )


@pytest.mark.parametrize("seed", range(4))
def test_random_calls_agree_with_duckdb(tmp_path, seed):
    rng = random.Random(seed)
    path = write(tmp_path / "t.parquet", random_table(rng, 150), row_group_size=40)
    engines = [riffle.connect(**settings) for settings in SETTINGS]
    oracle = duckdb.connect(config={"threads": 1})
    # DuckDB's plain algorithms have the fewest surprises.
    oracle.execute("SET debug_window_mode = 'separate'")
    for _ in range(60):
        query = f"SELECT {random_call(rng)} FROM '{path}' ORDER BY id"
        expected = [show(value) for (value,) in oracle.sql(query).fetchall()]
        for db in engines:
            values = db.sql(query).to_arrow().column(0).to_pylist()
            assert [show(value) for value in values] == expected, query


ROWS = 1_200_000
MEMORY_BYTES = 8_000_000
# In the order of i, with v = i % 7.
I = np.arange(ROWS)  # noqa: E741
V = I % 7
SUMS = np.concatenate([[0], np.cumsum(V)])


def sums(before, after):
    return SUMS[np.minimum(I + after + 1, ROWS)] - SUMS[np.maximum(I - before, 0)]


def run_on_one_partition(call):
    db = riffle.connect(threads=2, memory_limit=f"{MEMORY_BYTES // 1000}KB")
    result = db.sql(f"SELECT ({call})::BIGINT FROM (SELECT i, i % 7 AS v FROM range({ROWS}) t(i))")
    return result.to_arrow().column(0).to_numpy(), result.profile()


@pytest.mark.parametrize(
    ("call", "expected"),
    [
        ("row_number() OVER ()", I + 1),
        ("lead(i, 3, 0) OVER ()", np.where(I + 3 < ROWS, I + 3, 0)),
        ("lag(nullif(i * sign(v), 0), 1, 0 IGNORE NULLS) OVER ()", np.maximum(I - 1 - (V == 1), 0)),
        ("first_value(i + 5) OVER (ROWS UNBOUNDED PRECEDING)", np.full(ROWS, 5)),
        ("sum(v) FILTER (WHERE v > 0) OVER (ROWS BETWEEN 5 PRECEDING AND 9 FOLLOWING)", sums(5, 9)),
        ("sum(v) OVER (ROWS UNBOUNDED PRECEDING)", sums(ROWS, 0)),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_nearby_rows_stream_without_a_spill(call, expected):
    values, profile = run_on_one_partition(call)
    assert np.array_equal(values, expected)
    assert profile["spilled_bytes"] == 0


@pytest.mark.parametrize(
    ("call", "expected"),
    [
        ("sum(v) OVER ()", sums(ROWS, ROWS)),
        ("last_value(i) OVER ()", np.full(ROWS, ROWS - 1)),
        ("sum(v) OVER (ROWS BETWEEN 800000 PRECEDING AND 800000 FOLLOWING)", sums(800000, 800000)),
        ("lag(i, 900000, 0) OVER ()", np.maximum(I - 900000, 0)),
        ("ntile(4) OVER (ORDER BY i)", I * 4 // ROWS + 1),
        ("sum(v) OVER (ORDER BY i RANGE BETWEEN 2 PRECEDING AND 70000 FOLLOWING)", sums(2, 70000)),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_partition_larger_than_memory_spills(call, expected):
    values, profile = run_on_one_partition(call)
    assert np.array_equal(values, expected)
    assert profile["spilled_bytes"] > 0
    assert profile["peak_memory_bytes"] <= MEMORY_BYTES


def test_wide_rows_with_one_hot_key_spill(tmp_path):
    rows = 20_000
    columns = {"k": np.arange(rows) < 100, "s": [f"{i:5000}" for i in range(rows)]}
    path = write(tmp_path / "t.parquet", columns, row_group_size=200)
    result = riffle.connect(threads=2, memory_limit="40MB").sql(
        "SELECT sum(s[-5:]::INT) AS s, sum(n) AS n "
        f"FROM (SELECT s, count(*) OVER (PARTITION BY k) AS n FROM '{path}')"
    )
    expected = {"s": sum(range(rows)), "n": 100**2 + (rows - 100) ** 2}
    assert result.to_arrow().to_pylist() == [expected]
    assert result.profile()["spilled_bytes"] > 0


def test_a_call_that_must_hold_its_partition_runs_out_of_memory():
    with pytest.raises(riffle.Error, match="memory_limit"):
        run_on_one_partition("count(DISTINCT i) OVER ()")


def test_unnest_gives_a_long_list_in_bounded_batches():
    db = riffle.connect(threads=1, memory_limit="50MB")
    query = f"SELECT i, unnest(range({ROWS} * i)) AS j FROM range(2) t(i)"
    table = db.sql(query).to_arrow()
    assert np.array_equal(table["j"].to_numpy(), I)
    assert max(len(chunk) for chunk in table["j"].chunks) < ROWS / 10


def test_a_constant_list_counts_against_the_budget():
    with pytest.raises(riffle.Error, match="memory_limit"):
        riffle.connect(memory_limit="20MB").sql("SELECT len(range(100_000_000))").to_arrow()
