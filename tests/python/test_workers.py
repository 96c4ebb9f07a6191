"""Queries on `riffle worker` processes: their answers, and what happens when a process fails."""

import shutil
import signal
import subprocess
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from decimal import Decimal

import pyarrow as pa
import pytest

import riffle
from every_type import every_type
from sql_corpus import FILES
from support import ENDLESS, FLIGHTS, LAST_FROM_SFO, RIFFLE, endless_table, run, write
from test_sql_corpus import check_answers, corpus_tables  # noqa: F401
from worker_processes import TOKEN, WITH_TOKEN, Worker, connect, wait_until

SUM = "SELECT sum(n) FROM (SELECT i % 100, count(*) AS n FROM range(3000000) t(i) GROUP BY 1)"
SHUFFLED = {"stage_parallelism": 3, "broadcast_threshold_bytes": 0}


@pytest.fixture(scope="module")
def pair():
    with Worker("--threads", "1") as first, Worker("--threads", "2") as second:
        yield first, second


def retries(result):
    return sum(stage["retries"] for stage in result.profile()["stages"])


def tasks(db):
    """The most that a stage has, which is how many workers are believed alive."""
    result = db.sql(SUM)
    assert result.fetchall() == [(3_000_000,)]
    return max(stage["planned_tasks"] for stage in result.profile()["stages"])


@pytest.mark.parametrize("path", FILES, ids=lambda path: path.stem)
def test_the_corpus(pair, corpus_tables, path):  # noqa: F811
    check_answers(connect(*pair), corpus_tables, path)


@pytest.mark.parametrize("mode", ["streaming", "materialized"])
def test_every_type_travels_exactly(pair, mode):
    table = every_type(1001)
    here, there = riffle.connect(), connect(*pair, exchange_mode=mode, **SHUFFLED)
    for db in here, there:
        db.register("t", table)
    for query in [
        "SELECT a.*, 'constant' AS c FROM t a JOIN t b ON a.id = b.id + 3 ORDER BY a.id DESC",
        # Too long for Arrow's own intervals, which count nanoseconds.
        "SELECT id, i::VARCHAR FROM (SELECT DISTINCT id, to_hours(id * 1000000) AS i FROM t) "
        "ORDER BY id",
        # The rows that are counted have no columns.
        "SELECT count(*) FROM (SELECT 1 FROM t LIMIT 900)",
    ]:
        result = there.sql(query)
        assert result.to_arrow().equals(here.sql(query).to_arrow()), query
        assert result.profile()["exchanged_rows"] > 0


def test_partial_sums_may_pass_38_digits(pair, tmp_path):
    large = Decimal(8 * 10**37)
    for name, values in {"a": [large, large], "b": [-large, -large, Decimal(1)]}.items():
        write(tmp_path / f"{name}.parquet", {"n": pa.array(values, pa.decimal128(38, 0))})
    result = connect(*pair).sql(f"SELECT sum(n) FROM '{tmp_path}'")
    assert result.fetchall() == [(1,)]
    assert result.profile()["exchanged_rows"] == 2


def test_a_row_may_be_larger_than_a_message(pair):
    query = (
        "SELECT repeat('x', CASE i WHEN 2 THEN 9000000 ELSE i END) FROM range(5) t(i) ORDER BY i"
    )
    assert [len(text) for (text,) in connect(*pair).sql(query).fetchall()] == [0, 1, 9000000, 3, 4]


def test_a_table_in_memory_has_a_limit(pair):
    db = connect(pair[0])
    db.sql("CREATE TABLE t AS SELECT * FROM range(300) t(i), (SELECT repeat('x', 1000000) AS s)")
    with pytest.raises(riffle.ResourceError, match=r"at most 268.4 MB .* write them to Parquet"):
        db.sql("SELECT max(s) FROM t").fetchall()
    assert db.sql("SELECT sum(i) FROM t").fetchall() == [(44850,)]


def test_queries_share_workers(pair):
    db = connect(*pair, **SHUFFLED)
    with ThreadPoolExecutor(4) as threads:
        answers = list(threads.map(lambda _: db.sql(SUM).fetchall(), range(4)))
    assert answers == [[(3_000_000,)]] * 4


def test_a_worker_keeps_to_its_own_memory():
    with Worker("--memory-limit", "20MB") as worker:
        db = connect(worker)
        with pytest.raises(riffle.ResourceError, match=f"memory_limit.*{worker.url}"):
            db.sql("SELECT len(list(i)) FROM range(20000000) t(i) GROUP BY i % 1").fetchall()
        wait_until(worker.is_idle)
        assert tasks(db) == 1


def test_a_reader_that_rests_holds_its_senders_back():
    """It rests for longer than the timeout, so heartbeats must pass the stream that is held."""
    timeout = ("--worker-timeout-ms", "1000")
    with Worker(*timeout) as first, Worker(*timeout) as second:
        db = connect(first, second, worker_timeout_ms=1000)
        with db.sql("SELECT i FROM range(100000000000) t(i)") as result:
            batches = iter(result)
            next(batches)
            time.sleep(1.5)
            wait_until(lambda: first.is_idle() and second.is_idle())
            rows = sum(next(batches).num_rows for _ in range(300))
        scans = [op for op in result.profile()["operators"] if op["type"] == "scan"]
        assert rows < sum(scan["rows_out"] for scan in scans) < rows + 10_000_000
        assert retries(result) == 0


def in_view_of_one(tmp_path, make):
    """A worker and a path that leads elsewhere for it, since it has another working directory."""
    (tmp_path / "there").mkdir()
    write(tmp_path / "here" / "t.parquet", {"n": range(10)})
    make(tmp_path / "there" / "t.parquet")
    return Worker(cwd=tmp_path / "there"), "/proc/self/cwd/t.parquet"


@pytest.mark.parametrize(
    "make", [lambda _: None, lambda path: write(path, {"n": range(99)})], ids=["unseen", "changed"]
)
def test_an_error_names_the_worker_and_the_file(tmp_path, monkeypatch, make):
    worker, path = in_view_of_one(tmp_path, make)
    monkeypatch.chdir(tmp_path / "here")
    with worker, pytest.raises(riffle.Error, match=f"{path}.*{worker.url}"):
        connect(worker).sql(f"SELECT sum(n) FROM '{path}'").fetchall()


@pytest.mark.parametrize("fault", [signal.SIGKILL, signal.SIGSTOP], ids=["killed", "frozen"])
def test_a_worker_frees_the_state_of_a_lost_coordinator(tmp_path, fault):
    spilled = tmp_path / "spilled"
    spilled.mkdir()
    query = (
        "SET force_spill = true; SET exchange_mode = 'materialized'; SET stage_parallelism = 2; "
        "SELECT i, count(*) FROM range(100000000000) t(i) GROUP BY i"
    )
    options = ["--temp-directory", spilled, "--threads", "1", "--worker-timeout-ms", "1000"]
    with Worker(*options) as worker:
        command = [RIFFLE, "--workers", worker.url, query]
        with subprocess.Popen(command, env=WITH_TOKEN) as coordinator:
            try:
                wait_until(lambda: worker.files_in(spilled))
                coordinator.send_signal(fault)
                wait_until(lambda: not worker.files_in(spilled) and worker.is_idle())
            finally:
                coordinator.kill()
        assert tasks(connect(worker)) == 1


@pytest.mark.parametrize("fault", [signal.SIGKILL, signal.SIGSTOP], ids=["killed", "frozen"])
def test_a_lost_worker_is_left_out_until_it_is_back(pair, fault):
    with Worker() as victim:
        db = connect(pair[0], victim, worker_timeout_ms=1000)
        assert tasks(db) == 2
        victim.process.send_signal(fault)
        # A lost worker is noticed only when it is next called.
        result = db.sql("SELECT count(*) FROM range(10000000) t(i) WHERE i % 2 = 0")
        assert result.fetchall() == [(5_000_000,)]
        assert retries(result) > 0
        assert tasks(db) == 1
        victim.kill()
    with Worker(listen=victim.url):
        wait_until(lambda: tasks(db) == 2)


def test_connecting_to_a_frozen_worker_has_a_deadline():
    with Worker() as worker:
        worker.process.send_signal(signal.SIGSTOP)
        with pytest.raises(riffle.TransientError, match=f"worker {worker.url} does not answer"):
            tasks(connect(worker, worker_timeout_ms=200))


def test_waiting_for_silent_workers_can_be_stopped():
    with Worker() as worker:
        worker.process.send_signal(signal.SIGSTOP)
        with pytest.raises(riffle.Error, match="timeout_ms"):
            tasks(connect(worker, worker_timeout_ms=3_600_000, timeout_ms=100))
        db = connect(worker, worker_timeout_ms=3_600_000)
        threading.Timer(0.2, signal.raise_signal, [signal.SIGINT]).start()
        with pytest.raises(KeyboardInterrupt):
            tasks(db)
        worker.process.send_signal(signal.SIGCONT)
        assert tasks(db) == 1


def test_grpc_keeps_its_notes_unless_it_is_asked(pair):
    def notes(**variables):
        script = f"import riffle; riffle.connect(workers=['{pair[0].url}']).sql('FROM range(5)')"
        # The note about a worker that leaves depends on a race. A trace has the same level.
        done = run(sys.executable, "-c", script, env=WITH_TOKEN | {"GRPC_TRACE": "api"} | variables)
        assert done.returncode == 0
        return done.stderr

    assert b"grpc_init" in notes(GRPC_VERBOSITY="INFO")
    assert notes() == b""


@pytest.mark.parametrize("victim", [0, 1])
def test_rows_of_a_failed_run_do_not_count_against_max_result_size(pair, victim):
    db = connect(*pair, worker_timeout_ms=1000, max_result_size="60MB", stage_parallelism=2)
    assert tasks(db) == 2
    pair[victim].process.send_signal(signal.SIGSTOP)
    try:
        # The other worker's half of these 48 MB arrives twice.
        result = db.sql("SELECT i, random() FROM range(3000000) t(i)")
        assert result.to_arrow().num_rows == 3_000_000
    finally:
        pair[victim].process.send_signal(signal.SIGCONT)
    assert retries(result) > 0


def test_closing_a_query_does_not_wait_for_a_frozen_worker(tmp_path):
    with Worker("--threads", "1") as worker:
        db = connect(worker, worker_timeout_ms=3_600_000)
        db.register("endless", endless_table(tmp_path))
        before = worker.cpu_seconds()
        result = db.sql(ENDLESS)
        wait_until(lambda: worker.cpu_seconds() > before + 0.3)
        worker.process.send_signal(signal.SIGSTOP)
        result.close()
        worker.process.send_signal(signal.SIGCONT)
        wait_until(worker.is_idle)


def test_the_list_of_workers_can_change(pair):
    native = riffle._native.Worker("127.0.0.1", 0, TOKEN, {"threads": "1"})
    db = connect(pair[0])
    db._set_workers([pair[1].url, native.url])
    assert tasks(db) == 2
    native.close()
    db._set_workers([])
    with pytest.raises(riffle.TransientError, match="there are no workers"):
        tasks(db)
    db._set_workers([native.url])
    with pytest.raises(riffle.TransientError, match=f"worker {native.url} does not answer"):
        tasks(db)


def test_the_command_line(pair):
    query = ["-t", f"flights={FLIGHTS}", LAST_FROM_SFO]
    urls = f"{pair[0].url},{pair[1].url.replace('grpc://127.0.0.1', 'localhost')}"
    # If the proxy were used, it would be a worker, which cannot act as one.
    proxy = dict.fromkeys(["grpc_proxy", "http_proxy"], pair[0].url.replace("grpc", "http"))
    done = run(RIFFLE, "--workers", urls, *query, env=WITH_TOKEN | proxy | {"no_proxy": ""})
    assert (done.stdout, done.stderr) == (run(RIFFLE, *query).stdout, b"")


def test_plain_queries_do_not_load_flight(pair):
    def loads_flight(*command):
        done = run(*command, env=WITH_TOKEN | {"LD_DEBUG": "files"})
        assert done.returncode == 0
        return b"libarrow_flight" in done.stderr

    assert not loads_flight(RIFFLE, "FROM range(5)")
    assert not loads_flight(sys.executable, "-c", "import riffle; riffle.connect().sql('SELECT 1')")
    assert loads_flight(RIFFLE, "--workers", pair[0].url, "FROM range(5)")


def test_a_missing_plugin_is_named(tmp_path):
    alone = shutil.copy(RIFFLE, tmp_path)
    done = run(alone, "worker", "--listen", "127.0.0.1:0", env=WITH_TOKEN)
    assert f"workers need {tmp_path}/libriffle_net.so" in done.stderr.decode()
    assert run(alone, "SELECT 1 AS a").stdout == b"a\n1\n"
