"""Each optimization gives the same answer for less work, as the profile counts it."""

import json
import resource

import numpy as np
import pyarrow as pa
import pytest

import riffle
from support import RIFFLE, run, write

FILES = 4
ROWS = 400_000
ALL_OFF = {
    "sorted_selection_merge_enabled": False,
    "enable_topn_runtime_filter": False,
    "late_materialization": False,
}


@pytest.fixture(scope="module")
def logs(tmp_path_factory):
    """Files that are each in the order of `ts` and overlap. `peak` is high in one place only."""
    folder, draw = tmp_path_factory.mktemp("logs"), np.random.default_rng(1)
    for file in range(FILES):
        ids = np.arange(file, ROWS, FILES)
        columns = {
            "ts": pa.array(ids * 1_000_000, pa.timestamp("us")),
            "id": ids,
            "status": draw.choice([200, 404, 500], len(ids)),
            "latency": draw.integers(0, 10**9, len(ids)),
            "peak": draw.integers(0, 1000, len(ids)) + 1000 * (ids // 1000 == 7),
            "message": [f"request {n} was served by a host in a region far away" for n in ids],
        }
        layout = {"row_group_size": 25_000, "data_page_size": 8192, "write_page_index": True}
        write(folder / f"{file}.parquet", columns, use_dictionary=["status"], **layout)
    return folder


def measure(folder, query, **settings):
    db = riffle.connect(**{"threads": 2} | settings)
    db.register("logs", folder)
    result = db.sql(query)
    return result.to_arrow(), result.profile()


def operators(profile, kind):
    return [operator for operator in profile["operators"] if operator["type"] == kind]


@pytest.fixture(scope="module")
def whole(logs):
    return measure(logs, "FROM logs")[1]["bytes_decompressed"]


@pytest.mark.parametrize(
    "clauses",
    [
        "ORDER BY ts LIMIT 100",
        "ORDER BY ts DESC LIMIT 100",
        "ORDER BY ts, id LIMIT 100",
        "ORDER BY date_trunc('minute', ts) DESC, latency LIMIT 100",
        "ORDER BY ts LIMIT 100 OFFSET 300000",
        "WHERE status = 500 ORDER BY ts DESC LIMIT 100",
        "WHERE ts > '1970-01-03' ORDER BY ts LIMIT 100",
        "WHERE (ts, id) < (TIMESTAMP '1970-01-03', 172800) ORDER BY ts DESC, id DESC LIMIT 100",
    ],
)
def test_an_ordered_page_reads_a_small_share(logs, whole, clauses):
    rows, profile = measure(logs, f"FROM logs {clauses}")
    assert rows.num_rows == 100
    assert rows == measure(logs, f"FROM logs {clauses}", **ALL_OFF)[0]
    assert profile["bytes_decompressed"] < 0.05 * whole


@pytest.mark.parametrize(
    ("setting", "query"),
    [
        ("sorted_selection_merge_enabled", "FROM logs ORDER BY ts DESC LIMIT 10"),
        ("enable_topn_runtime_filter", "FROM logs ORDER BY peak DESC LIMIT 10"),
        ("late_materialization", "FROM logs ORDER BY latency DESC LIMIT 10"),
    ],
)
def test_each_optimization_saves_work_on_its_own(logs, setting, query):
    expected, without = measure(logs, query, **ALL_OFF)
    rows, profile = measure(logs, query, **ALL_OFF | {setting: True})
    assert rows == expected
    assert profile["bytes_decompressed"] < without["bytes_decompressed"] / 4


def test_a_filter_skips_pages(logs, whole):
    rows, profile = measure(logs, "FROM logs WHERE id BETWEEN 200000 AND 200009", **ALL_OFF)
    assert sorted(rows["id"].to_pylist()) == list(range(200_000, 200_010))
    assert profile["bytes_decompressed"] < 0.05 * whole


@pytest.mark.parametrize("settings", [{}, ALL_OFF], ids=["on", "off"])
def test_a_scan_reads_only_the_columns_in_use(logs, settings):
    _, profile = measure(logs, "SELECT latency FROM logs ORDER BY latency LIMIT 10", **settings)
    [scan] = operators(profile, "scan")
    assert (scan["table"], scan["columns"]) == ("logs", ["latency"])
    assert operators(profile, "fetch") == []


def test_other_columns_are_fetched_for_the_winners_alone(logs):
    _, profile = measure(logs, "FROM logs WHERE status = 500 ORDER BY latency LIMIT 10")
    [scan], [fetch] = operators(profile, "scan"), operators(profile, "fetch")
    assert sorted(scan["columns"]) == ["latency", "status"]
    assert fetch["rows_out"] == 10


@pytest.mark.parametrize("direction", ["ASC", "DESC"])
def test_pages_of_tied_rows_repeat_and_drop_nothing(logs, direction):
    query, size = f"SELECT id FROM logs ORDER BY status {direction}", 37_003
    pages = [
        measure(logs, f"{query} LIMIT {size} OFFSET {offset}", threads=1 + page % 4)[0]
        for page, offset in enumerate(range(0, ROWS, size))
    ]
    paged = pa.concat_tables(pages)
    assert np.array_equal(np.sort(paged["id"]), np.arange(ROWS))
    assert paged == measure(logs, query)[0]


@pytest.fixture(scope="module")
def many_files(tmp_path_factory):
    folder, draw = tmp_path_factory.mktemp("many"), np.random.default_rng(1)
    for file in range(2000):
        rows = np.arange(500)
        columns = {
            "apart": file * 500 + rows,
            "overlapping": rows * 2000 + file,
            "shuffled": draw.permutation(rows) * 2000 + file,
        }
        write(folder / f"{file:04}.parquet", columns, use_dictionary=False)
    return folder


@pytest.mark.parametrize("key", ["apart", "overlapping", "shuffled"])
def test_many_files_need_few_descriptors_and_no_more_memory(many_files, tmp_path, key):
    def peak_memory(glob, threads):
        query = f"FROM '{many_files}/{glob}' ORDER BY {key} LIMIT 10"
        done = run(
            *(RIFFLE, "--threads", threads, "--format", "json", "--profile", tmp_path / "p", query),
            preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_NOFILE, (256, 256)),
        )
        assert done.stderr == b""
        assert [row[key] for row in json.loads(done.stdout)] == list(range(10))
        return json.loads((tmp_path / "p").read_text())["peak_memory_bytes"]

    # With one thread the peak does not depend on how the threads happen to overlap.
    with_few_files = peak_memory("0[01]*.parquet", "1")
    assert peak_memory("*.parquet", "1") < 1.5 * with_few_files
    assert peak_memory("*.parquet", "2") < 4 * with_few_files


def test_a_sample_fetches_late(tmp_path):
    path = write(tmp_path / "t.parquet", {"a": range(1000), "b": range(1000)})
    result = riffle.connect().sql(f"FROM '{path}' ORDER BY random() LIMIT 5")
    assert [a - b for a, b in result.fetchall()] == [0] * 5
    assert [op["rows_in"] for op in result.profile()["operators"] if op["type"] == "fetch"] == [5]


def test_a_whole_struct_skips_pages(tmp_path):
    kinds = [None, {"n": None, "inner": None}, {"n": None, "inner": {"s": "x", "l": [1]}}]
    structs = [kinds[k % 5] if k % 5 < 3 else {"n": k, "inner": None} for k in range(50_000)]
    path = write(
        tmp_path / "t.parquet",
        {"k": range(50_000), "whole": structs, "flat": [s and {"n": s["n"]} for s in structs]},
        data_page_size=2000,
        use_dictionary=False,
        write_page_index=True,
    )
    db = riffle.connect()
    everything = db.sql(f"SELECT k, flat FROM '{path}'")
    expected = everything.fetchall()[:-8:-1]
    last = db.sql(f"SELECT k, flat FROM '{path}' ORDER BY k DESC LIMIT 7")
    assert last.fetchall() == expected
    assert last.profile()["bytes_decompressed"] < everything.profile()["bytes_decompressed"] / 10
    assert db.sql(f"SELECT whole FROM '{path}'").to_arrow()["whole"].to_pylist() == structs


def test_threads_share_the_dictionary_of_a_row_group(tmp_path):
    path = write(
        tmp_path / "t.parquet",
        {"id": np.arange(400_000)},
        dictionary_pagesize_limit=8 << 20,
        data_page_size=16 << 10,
        write_page_index=True,
    )

    def decompressed(threads):
        result = riffle.connect(threads=threads).sql(f"FROM '{path}' ORDER BY id DESC")
        assert np.array_equal(result.to_arrow()["id"], np.arange(400_000)[::-1])
        return result.profile()["bytes_decompressed"]

    assert decompressed(4) < 1.2 * decompressed(1)
