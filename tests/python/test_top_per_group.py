"""The first rows of each group, and the first groups, are found without sorting all rows."""

from collections import Counter

import duckdb
import numpy as np
import pyarrow as pa
import pytest

import riffle
from support import write

FILES = 4
ROWS = 120_000
SERVICES = [f"service-number-{n:02}" for n in range(12)]


def measure(folder, query, **settings):
    db = riffle.connect(**{"threads": 2} | settings)
    db.register("t", folder)
    result = db.sql(query)
    return result.fetchall(), result.profile()


def checked(folder, query, **settings):
    """The profile of a query, whose rows must be those that DuckDB gives."""
    rows, profile = measure(folder, query, **settings)
    oracle = duckdb.connect()
    oracle.execute(f"CREATE TABLE t AS FROM read_parquet('{folder}/*.parquet', union_by_name=1)")
    assert Counter(rows) == Counter(oracle.execute(query).fetchall())
    return profile


def total(profile, kind, count):
    return sum(step.get(count, 0) for step in profile["operators"] if step["type"] == kind)


def has_contenders(profile):
    return any(step["type"] == "contenders" for step in profile["operators"])


def latest(partition, count=3, where="true"):
    return (
        f"SELECT id FROM t WHERE {where} "
        f"QUALIFY row_number() OVER (PARTITION BY {partition} ORDER BY ts DESC) <= {count}"
    )


@pytest.fixture(scope="module")
def logs(tmp_path_factory):
    """Files that are each in the order of `ts` and overlap."""
    folder, draw = tmp_path_factory.mktemp("logs"), np.random.default_rng(1)
    for file in range(FILES):
        ids = np.arange(file, ROWS, FILES)
        columns = {
            "id": ids,
            "ts": pa.array(ids * 1_000_000, pa.timestamp("us")),
            "host": [f"host-{file}"] * len(ids),
            "service": draw.choice(SERVICES, len(ids)),
            "status": pa.array(draw.choice([200, 500], len(ids)), mask=draw.random(len(ids)) < 0.1),
            "shard": draw.integers(0, 5, len(ids)),
            "user": draw.integers(0, ROWS // 4, len(ids)),
            "latency": draw.permutation(len(ids)) * FILES + file,
        }
        layout = {"row_group_size": 3000, "data_page_size": 4096, "write_page_index": True}
        write(folder / f"{file}.parquet", columns, use_dictionary=["service", "status"], **layout)
    return folder


@pytest.fixture(scope="module")
def awkward(tmp_path_factory):
    """Keys of each kind, with NULLs, ties, and values that agree in their first 64 bits."""
    folder, draw = tmp_path_factory.mktemp("awkward"), np.random.default_rng(2)
    size = 6000

    def some(values, kind=None):
        return pa.array([*values, None], kind).take(draw.integers(0, len(values) + 1, size))

    columns = {
        "id": np.arange(size),
        "g": some(["a", "b", "a group with a long name"]),
        "whole": some([-(2**63), -(2**63) + 1, *range(-9, 9), 2**63 - 2, 2**63 - 1]),
        "unsigned": some([0, 1, 2, 2**63, 2**64 - 2, 2**64 - 1], pa.uint64()),
        "real": some([np.nan, -np.nan, np.inf, -np.inf, 0.0, -0.0, 1.5, -1.5, 5e-324]),
        "wide": some([s * 10**30 + n for s in (-1, 0, 1) for n in range(4)], pa.decimal128(38)),
        "text": some(["", "a", "a\0", "é", *(f"https://example.org/{n}" for n in range(20))]),
        "items": some([[], [1], [1, 2], [2], [None], [3]]),
    }
    write(folder / "0.parquet", columns, row_group_size=500)
    return folder


@pytest.mark.parametrize("key", ["whole", "unsigned", "real", "wide", "text", "items"])
@pytest.mark.parametrize("direction", ["", "DESC", "NULLS FIRST", "DESC NULLS FIRST"])
def test_every_kind_of_key_ranks_as_in_a_full_sort(awkward, key, direction):
    for function, rest, count in [
        ("row_number", ", id", 3),
        ("row_number", ", real DESC, id DESC", 300),
        ("rank", "", 300),
        ("dense_rank", "", 3),
        ("dense_rank", ", whole, real", 70),
    ]:
        query = (
            f"SELECT id, {function}() OVER (PARTITION BY g ORDER BY {key} {direction}{rest}) AS r "
            f"FROM t QUALIFY r <= {count}"
        )
        rows, profile = measure(awkward, query)
        whole, _ = measure(awkward, query, enable_topn_runtime_filter=False)
        assert sorted(rows) == sorted(whole)
        assert has_contenders(profile)
        if count == 3 and function == "row_number":
            assert total(profile, "window", "rows_in") < 1000


@pytest.mark.parametrize(
    "test",
    [
        "r <= 3",
        "4 > r",
        "r = 2",
        "r BETWEEN 2 AND 4",
        "r IN (1, 3)",
        "r = 1 OR r = 4",
        "r::INTEGER < 3",
        "r <= 2.5",
        "r - 1 < 2 AND id % 2 = 0",
        "r < 1",
    ],
)
def test_any_bound_on_a_rank_thins_the_window(logs, test):
    ranked = "SELECT id, rank() OVER (PARTITION BY service ORDER BY latency) AS r FROM t"
    profile = checked(logs, f"SELECT id, r FROM ({ranked}) WHERE {test}")
    assert total(profile, "window", "rows_in") < ROWS / 50


@pytest.mark.parametrize(
    ("column", "test", "is_thinned"),
    [
        ("lag(id) OVER w", "r <= 2", True),
        ("sum(id) OVER w", "r <= 2", True),
        ("dense_rank() OVER w", "r <= 2", True),
        ("lead(id) OVER w", "r <= 2", False),
        ("lag(id, -1) OVER w", "r <= 2", False),
        ("ntile(5000) OVER w", "r <= 2", False),
        ("count(*) OVER (PARTITION BY service)", "r <= 2", None),
        ("rank() OVER (ORDER BY id)", "r <= 2", None),
        ("0", "r <= 2 OR id = 77", False),
        ("0", "r > 10050", False),
        ("0", "r <= 9000000000000000000 AND id < 9", False),
    ],
)
def test_other_calls_keep_the_rows_that_they_see(logs, column, test, is_thinned):
    profile = checked(
        logs,
        f"SELECT id, row_number() OVER w AS r, {column} FROM t "
        f"WINDOW w AS (PARTITION BY service ORDER BY latency) QUALIFY {test}",
    )
    assert is_thinned is None or has_contenders(profile) == is_thinned


def test_rows_that_get_better_and_better_are_dropped(logs):
    # No statistics foretell this key, so the rows come worst first.
    query = "SELECT DISTINCT ON (shard) id FROM t ORDER BY shard, (id // 1)::VARCHAR::INTEGER DESC"
    assert total(checked(logs, query), "window", "rows_in") < ROWS / 50


@pytest.mark.parametrize("threads", [1, 4])
@pytest.mark.parametrize("is_on", [True, False])
def test_ties_go_by_the_order_of_the_files(logs, threads, is_on):
    settings = {"threads": threads, "enable_topn_runtime_filter": is_on}
    query = "SELECT id FROM t QUALIFY row_number() OVER (PARTITION BY id % 2 ORDER BY {}) <= 2"
    first, _ = measure(logs, query.format("id < 0"), **settings)
    assert sorted(first) == [(0,), (1,), (4,), (5,)]
    last, _ = measure(logs, query.format("id < 0 DESC"), **settings)
    assert sorted(last) == [(ROWS - 6,), (ROWS - 5,), (ROWS - 2,), (ROWS - 1,)]


def test_groups_that_outgrow_memory_are_forgotten(logs):
    profile = checked(logs, latest("user, id % 7, service", 1), memory_limit="30MB", threads=1)
    assert total(profile, "contenders", "restarts") > 0
    assert total(profile, "contenders", "unexamined_rows") > 0


def test_it_steps_aside_if_it_drops_nothing(logs):
    profile = checked(logs, "SELECT shard, count(*) FROM t GROUP BY 1 ORDER BY 1 LIMIT 10")
    assert total(profile, "contenders", "unexamined_rows") > ROWS / 2


@pytest.mark.parametrize(
    "query",
    [
        "SELECT date_trunc('minute', ts) AS m, count(*) FROM t GROUP BY m ORDER BY m DESC LIMIT 9",
        "SELECT user, host, sum(id) FROM t GROUP BY ALL ORDER BY user, 3, host LIMIT 5 OFFSET 70",
        "SELECT DISTINCT user, shard FROM t ORDER BY user DESC, shard LIMIT 20",
        "SELECT id, count(*) OVER (PARTITION BY user) FROM t ORDER BY user, id LIMIT 20",
        "SELECT DISTINCT ON (user) user, id FROM t ORDER BY user, ts DESC LIMIT 20",
    ],
)
def test_a_top_n_on_group_keys_cuts_off_whole_groups(logs, query):
    profile = checked(logs, query, sorted_selection_merge_enabled=False)
    grouped = total(profile, "aggregate", "rows_in") + total(profile, "window", "rows_in")
    assert grouped < ROWS / 10


@pytest.mark.parametrize(
    "query",
    [
        "SELECT user FROM t GROUP BY user HAVING count(*) > 9 ORDER BY user LIMIT 5",
        "SELECT user FROM t GROUP BY user ORDER BY sum(id), user LIMIT 5",
        "SELECT user, count(*) FROM t GROUP BY ROLLUP (user) ORDER BY user NULLS FIRST LIMIT 5",
        "SELECT id FROM t QUALIFY rank() OVER (PARTITION BY user ORDER BY id) = 9 "
        "ORDER BY user LIMIT 5",
    ],
)
def test_groups_stay_if_later_ones_may_be_needed(logs, query):
    checked(logs, query)


@pytest.mark.parametrize(
    "partition",
    ["service", "host", "status", "shard", "host, status", "upper(service), shard", "1"],
)
def test_units_with_only_finished_groups_are_skipped(logs, partition):
    profile = checked(logs, latest(partition))
    assert total(profile, "scan", "rows_in") < ROWS / 8


@pytest.mark.parametrize("rare", ["a rare service", None])
@pytest.mark.parametrize(
    "layout",
    [{}, {"use_dictionary": False}, {"write_statistics": ["ts"]}, {"dictionary_pagesize_limit": 1}],
)
def test_a_rare_group_in_an_old_file_is_found(tmp_path, rare, layout):
    for day in range(10):
        ids = np.arange(day * 4000, day * 4000 + 4000)
        services = [SERVICES[n % 3] for n in ids]
        if day == 1:
            services[3000] = rare
        columns = {"id": ids, "ts": ids, "service": services}
        options = {"data_page_size": 512, "write_batch_size": 500} | (layout if day == 1 else {})
        write(tmp_path / f"{day}.parquet", columns, **options)
    profile = checked(tmp_path, latest("service"))
    assert total(profile, "scan", "rows_in") < 12_000


def test_a_group_that_the_filter_rejects_holds_no_unit_open(logs):
    profile = checked(logs, latest("service", where="service NOT LIKE '%07'"))
    assert total(profile, "scan", "rows_in") < ROWS / 8


def test_a_key_that_can_fail_meets_only_the_rows_that_are_there(logs):
    checked(
        logs,
        latest(
            "(service[-1] || repeat('x', (service LIKE '%07')::INT))::INT",
            where="service NOT LIKE '%07'",
        ),
    )
