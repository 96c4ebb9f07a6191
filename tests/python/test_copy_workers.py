"""COPY from worker processes, also when they die, freeze or cannot reach the destination."""

import os
import signal
import subprocess
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

import riffle
from staged_copies import FORMS, Form, check_copy, check_form, copy, make_table
from support import RIFFLE, shared_library
from worker_processes import WITH_TOKEN, Worker, connect, wait_until

FAULTS = r"""
#include <dlfcn.h>
#include <unistd.h>
#include <atomic>
#include <cerrno>
#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#define REAL(name) ((decltype(&name))dlsym(RTLD_NEXT, #name))
static bool is_part(int file) {
  char link[64], path[4096] = {};
  std::snprintf(link, sizeof link, "/proc/self/fd/%d", file);
  return readlink(link, path, sizeof path - 1) > 0 && std::strstr(path, ".riffle-copy-");
}
ssize_t write(int file, const void* bytes, size_t size) {
  static std::atomic<int> writes;
  const char* signal = std::getenv("SIGNAL");
  if (signal && is_part(file) && ++writes == 3) std::raise(std::atoi(signal));
  return REAL(write)(file, bytes, size);
}
int fsync(int file) {
  if (std::getenv("FULL")) return errno = ENOSPC, -1;
  while (std::getenv("GATE") && access(std::getenv("GATE"), F_OK) != 0) usleep(1000);
  return REAL(fsync)(file);
}
int faccessat(int folder, const char* path, int mode, int flags) noexcept {
  if (std::getenv("UNMOUNTED") && std::strstr(path, ".riffle-copy-")) return errno = ENOENT, -1;
  return REAL(faccessat)(folder, path, mode, flags);
}
"""
OVERWRITE = Form("FROM t", "'out' (FORMAT parquet, PARTITION_BY day, OVERWRITE)")
SETTINGS = {"aqe_target_partition_bytes": 0, "stage_parallelism": 2}


@pytest.fixture(scope="module")
def table(tmp_path_factory):
    return make_table(tmp_path_factory.mktemp("table"))


@pytest.fixture(scope="module")
def healthy():
    with Worker() as one, Worker() as other:
        yield one, other


@pytest.fixture(scope="module")
def faulty(tmp_path_factory):
    """Starts a worker that, at a COPY's files, gets a SIGNAL in its third write, waits for the file
    GATE before it syncs, finds the disk FULL, or finds it UNMOUNTED."""
    library = shared_library(FAULTS, tmp_path_factory.mktemp("faults"))

    def start(**faults):
        faults = {name: str(value) for name, value in faults.items()}
        return Worker("--threads", "2", env=WITH_TOKEN | faults | {"LD_PRELOAD": library})

    return start


def is_frozen(worker):
    return Path(f"/proc/{worker.process.pid}/stat").read_text().rpartition(") ")[2][0] == "T"


def everything(folder):
    return {path: path.is_file() and path.read_bytes() for path in folder.rglob("*")}


@pytest.mark.parametrize("name", FORMS)
def test_output_is_that_of_one_stage(healthy, table, tmp_path, name):
    check_form(connect(*healthy, **SETTINGS), table, FORMS[name], tmp_path)


def test_one_worker_and_a_relative_path(healthy, table, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    check_copy(connect(healthy[0]), table, FORMS["partitions"], Path())


@pytest.mark.parametrize("name", ["as_stored", "clustered", "sampled_down", "partitions"])
def test_a_worker_is_killed_while_it_writes(healthy, faulty, table, tmp_path, name):
    with faulty(SIGNAL=signal.SIGKILL.value) as victim:
        profile = check_copy(connect(healthy[0], victim, **SETTINGS), table, FORMS[name], tmp_path)
        assert victim.process.wait(1) == -signal.SIGKILL
    assert profile["stages"][1]["retries"] > 0


def test_the_writer_of_one_file_is_killed(healthy, faulty, table, tmp_path):
    with faulty(SIGNAL=signal.SIGKILL.value) as victim:
        db = connect(healthy[0], victim, **SETTINGS)
        # Either worker may get the one writing task.
        for _ in range(40):
            if check_copy(db, table, FORMS["file"], tmp_path)["stages"][1]["retries"] > 0:
                break
        assert victim.process.wait(1) == -signal.SIGKILL


def test_a_frozen_worker_wakes_after_the_copy(healthy, faulty, table, tmp_path):
    with faulty(SIGNAL=signal.SIGSTOP.value) as victim:
        db = connect(healthy[0], victim, worker_timeout_ms=1000, **SETTINGS)
        profile = check_copy(db, table, FORMS["partitions"], tmp_path)
        assert is_frozen(victim)
        assert profile["stages"][1]["retries"] > 0
        published = everything(tmp_path)
        victim.process.send_signal(signal.SIGCONT)
        wait_until(lambda: not victim.files_in(tmp_path) and victim.is_idle())
    assert everything(tmp_path) == published


def test_a_frozen_worker_wakes_during_the_copy(faulty, table, tmp_path):
    gate = tmp_path / "gate"

    def attempts():
        return {part.name.split("-")[0] for part in tmp_path.glob("staged/.*/parts/*")}

    with (
        faulty(SIGNAL=signal.SIGSTOP.value) as victim,
        faulty(GATE=gate) as slow,
        ThreadPoolExecutor() as pool,
    ):
        db = connect(slow, victim, worker_timeout_ms=1000, **SETTINGS)
        checked = pool.submit(check_copy, db, table, FORMS["as_stored"], tmp_path)
        try:
            wait_until(lambda: is_frozen(victim) and len(attempts()) > 2)
            [part] = map(os.path.realpath, victim.files_in(tmp_path))
            size = os.path.getsize(part)
            victim.process.send_signal(signal.SIGCONT)
            wait_until(lambda: os.path.getsize(part) > size)
        finally:
            gate.touch()
        assert checked.result()["stages"][1]["retries"] > 0


@pytest.mark.parametrize(
    ("fault", "message"),
    [("UNMOUNTED", "cannot reach '{}/out'"), ("FULL", "cannot write '{}/out': No space")],
)
def test_a_worker_that_cannot_write(healthy, faulty, table, tmp_path, fault, message):
    copy(riffle.connect(), table, OVERWRITE._replace(query="FROM t LIMIT 5"), tmp_path)
    before = everything(tmp_path)
    with faulty(**{fault: 1}) as worker, pytest.raises(riffle.Error) as raised:
        copy(connect(healthy[0], worker, **SETTINGS), table, OVERWRITE, tmp_path)
    assert message.format(tmp_path) in str(raised.value)
    assert worker.url in str(raised.value)
    assert everything(tmp_path) == before


def test_failures_leave_the_old_output(healthy, table, tmp_path):
    db = connect(*healthy, **SETTINGS)
    copy(db, table, OVERWRITE, tmp_path)
    before = everything(tmp_path)
    folder = "'out' (FORMAT parquet, FILE_SIZE_BYTES 1000, APPEND)"
    with pytest.raises(riffle.Error, match="INTEGER"):
        copy(db, table, Form("SELECT (id * 90000)::INTEGER FROM t", folder), tmp_path)
    db.sql("SET timeout_ms = 300")
    with pytest.raises(riffle.Error, match="timeout_ms"):
        copy(db, table, Form("FROM range(10000000000000)", folder), tmp_path)
    assert everything(tmp_path) == before
    assert not any(worker.files_in(tmp_path) for worker in healthy)


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGKILL])
def test_the_connection_is_stopped_while_workers_write(healthy, table, tmp_path, stop):
    copy(riffle.connect(), table, FORMS["file"], tmp_path)
    before = everything(tmp_path)
    statement = "COPY (FROM range(10000000000000)) TO 'many' (FORMAT parquet, FILE_SIZE_BYTES 9999)"
    command = [RIFFLE, "--workers", ",".join(worker.url for worker in healthy), statement]
    with subprocess.Popen(command, cwd=tmp_path, env=WITH_TOKEN, stderr=subprocess.DEVNULL) as cli:
        try:
            wait_until(lambda: list(tmp_path.glob(".*/parts/*")))
        finally:
            cli.send_signal(stop)
    assert len(list(tmp_path.iterdir())) == 1 + (stop == signal.SIGKILL)
    # The next COPY tidies up, whether or not the workers have noticed.
    copy(riffle.connect(), table, FORMS["file"], tmp_path)
    assert everything(tmp_path) == before
