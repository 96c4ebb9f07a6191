"""One query and one fault, both drawn from a seed.

A worker stops itself in the chosen phase (src/stages/test_pauses.h), and the fault strikes then.
"""

import contextlib
import os
import random
import signal
import threading
from concurrent.futures import Future

import pyarrow as pa

import riffle
from on_ray.rig import run_with
from on_ray.workers import (
    answering_workers,
    open_files,
    parent,
    retries,
    status,
    wait_for,
    worker_pids,
)
from support import PATIENCE_SECONDS

WORKERS = 3
OPTIONS = {"workers": WORKERS, "memory_limit": "400MB", "worker_timeout_ms": 1500}

FETCHES = [
    "SELECT * FROM events ORDER BY v DESC, id LIMIT 300",
    "SELECT id, note FROM events WHERE k % 5 = 1 ORDER BY v, id LIMIT 200 OFFSET 50",
    "SELECT id, note, name FROM events JOIN dims USING (k) ORDER BY v, id LIMIT 100",
]
SHUFFLES = [
    "SELECT k, count(*) n, max(note) m FROM events GROUP BY k",
    "SELECT k, count(DISTINCT ts) n FROM events GROUP BY k ORDER BY n DESC, k LIMIT 50",
    "SELECT id, name FROM events JOIN dims USING (k) WHERE v < 300000",
    "SELECT region, sum(v) s FROM events JOIN dims USING (k) GROUP BY region ORDER BY region",
    "SELECT id, rank() OVER (PARTITION BY k ORDER BY v) r FROM events\nWHERE v < 200000",
    # A second run of its first stage sends each row elsewhere, so the two runs must not be mixed.
    "SELECT sum(n) s FROM (SELECT floor(random() * 999), count(*) n FROM events GROUP BY 1)",
]
ORDERED_SCANS = [
    "SELECT ts, id, note FROM events ORDER BY ts, id",
    "SELECT id, note FROM events WHERE k % 9 > 0 ORDER BY id DESC",
]
UNORDERED = ["SELECT id, note, name FROM events JOIN dims USING (k)"]
QUERIES = {
    "scan": FETCHES + SHUFFLES + ORDERED_SCANS + UNORDERED,
    "exchange": FETCHES + SHUFFLES,
    "barrier": SHUFFLES,
    "fetch": FETCHES,
}


def kill(_rig, pid):
    os.kill(pid, signal.SIGKILL)


def freeze(_rig, _pid):
    """It has stopped already, and stays so until the query is over."""


def remove_node(rig, pid):
    rig.remove_node(parent(pid))


def damage(rig, pid, change):
    files = [file for file in open_files(pid, rig.spills) if file.stat().st_size > 0]
    assert files, "the worker has no partition file"
    for file in files:
        change(file)
    os.kill(pid, signal.SIGCONT)


def delete_files(rig, pid):
    """They have no names to remove, so all that they hold goes."""
    damage(rig, pid, lambda file: os.truncate(file, 0))


def truncate_files(rig, pid):
    damage(rig, pid, lambda file: os.truncate(file, 20))


def overwrite_files(rig, pid):
    damage(rig, pid, lambda file: file.write_bytes(file.read_bytes()[::-1]))


# A seed takes these in turn. No phase stands for any, and a list for queries whose first rows the
# user has had by then.
CASES = [
    (kill, "scan"),
    (kill, "exchange"),
    (kill, "barrier"),
    (kill, "fetch"),
    (remove_node, None),
    (freeze, None),
    (delete_files, "barrier"),
    (truncate_files, "barrier"),
    (kill, ORDERED_SCANS),
    (kill, UNORDERED),
    (overwrite_files, "barrier"),
    (freeze, ORDERED_SCANS),
]


def in_background(function):
    """Unlike an executor's thread, one that hangs here does not hold up the exit."""
    future = Future()

    def run():
        try:
            future.set_result(function())
        except Exception as error:
            future.set_exception(error)

    threading.Thread(target=run, daemon=True).start()
    return future


class Run:
    def __init__(self, seed):
        draw = random.Random(seed)
        self.seed = seed
        self.fault, when = CASES[seed % len(CASES)]
        self.is_late = isinstance(when, list)
        self.phase = "scan" if self.is_late else when or draw.choice(list(QUERIES))
        self.sql = draw.choice(when if self.is_late else QUERIES[self.phase])
        self.batches = draw.randrange(3) if self.phase == "scan" and self.sql in SHUFFLES else 0
        self.settings = {
            "exchange_mode": draw.choice(["auto", "streaming", "materialized"]),
            "broadcast_threshold_bytes": draw.choice([0, 1 << 20]),
            "aqe_target_partition_bytes": draw.choice([0, 1 << 26]),
            "stage_parallelism": draw.choice([WORKERS, WORKERS, 5]),
            "force_spill": draw.choice([False, True]),
        }
        if self.phase == "barrier":
            self.settings |= {"exchange_mode": "materialized", "broadcast_threshold_bytes": 0}
        if self.fault in (delete_files, truncate_files, overwrite_files):
            # Then each worker has yet to read a file of its own.
            self.settings |= {"force_spill": True, "aqe_target_partition_bytes": 0}
        if self.is_late:
            # So that the scans cannot run far ahead of the user.
            self.settings = {
                "force_short_queues": True,
                "memory_limit": "32MB",
                "sorted_selection_merge_block_size": 1000,
                "streaming_sorted_mailbox_receive_block_size": 1000,
            }

    def __str__(self):
        when = "after the first rows" if self.is_late else f"in the phase {self.phase}"
        return f"seed {self.seed}: {self.fault.__name__} {when}"

    def check(self, rig, db):
        """Returns how the query ended."""
        wait_for(lambda: answering_workers(db) == WORKERS, "all workers to answer")
        if not self.is_late:
            self._arm(rig)
        with run_with(db, self.sql, self.settings) as result:
            rows = in_background(self._start_reading(rig, result))
            try:
                with self._paused_worker(rig, rows) as pid:
                    self.fault(rig, pid)
                    verdict = self._judge(rig, result, rows)
            finally:
                if self.fault is remove_node:
                    rig.add_node()
        wait_for(lambda: not any(open_files(p, rig.spills) for p in worker_pids()), "files to go")
        assert not any(rig.spills.iterdir())
        return verdict

    def _arm(self, rig):
        (rig.pauses / "new").write_text(str(self.batches))
        (rig.pauses / "new").rename(rig.pauses / self.phase)

    def _start_reading(self, rig, result):
        """Returns what reads the rest."""
        if not self.is_late:
            return result.to_arrow
        batches = iter(result)
        first = next(batches)
        self._arm(rig)
        return lambda: pa.Table.from_batches([first, *batches])

    @contextlib.contextmanager
    def _paused_worker(self, rig, rows):
        def marks():
            return list(rig.pauses.glob(f"{self.phase}.*"))

        wait_for(lambda: marks() or rows.done(), "a worker to pause")
        if not marks():
            (rig.pauses / self.phase).unlink()
            rows.result()
            raise AssertionError("the query never reached the phase")
        (mark,) = marks()
        mark.unlink()
        pid = int(mark.suffix[1:])
        assert pid in worker_pids()
        wait_for(lambda: status(pid)[0] == "T", "the worker to stop")
        try:
            yield pid
        finally:
            if pid in worker_pids():
                with contextlib.suppress(ProcessLookupError):
                    os.kill(pid, signal.SIGCONT)

    def _judge(self, rig, result, rows):
        error = rows.exception(PATIENCE_SECONDS)
        if self.is_late and self.sql in UNORDERED:
            assert isinstance(error, riffle.TransientError), error
            assert "cannot go on after its first" in str(error)
            assert "worker grpc://" in str(error)
            return "a clear error"
        rig.check(self.sql, rows.result())
        assert retries(result) > 0
        self.profile = result.profile()
        return "the right answer"
