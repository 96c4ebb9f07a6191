"""Measures the unit costs behind the scale-out model of docs/cluster.md.

Each is the slope of CPU time between a small and a large case, so it needs no idle machine.
"""

import multiprocessing
import os
import secrets
import statistics
import tempfile
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from multiprocessing.connection import Connection
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

import riffle
from riffle import _native

WORKERS, RUNS = 4, 7
FEW_FILES, MANY_FILES = 256, 4096
MERGED_ROWS = 4_000_000


def serve(token: str, parent: Connection) -> None:
    worker = _native.Worker("127.0.0.1", 0, token, {"threads": "1"})
    parent.send(worker.url)
    while parent.recv():
        parent.send(time.process_time())
    worker.close()


def proc_status(pid: int | None, field: str) -> int:
    return int(Path(f"/proc/{pid}/status").read_text().split(f"{field}:")[1].split()[0])


def write_tables(root: Path) -> None:
    random = np.random.default_rng(1)
    columns = {name: random.integers(1 << 40, size=256) for name in "kvabcdefgh"}
    pq.write_table(pa.table(columns), root / "one.parquet", row_group_size=64)
    for name, files in {"few": FEW_FILES, "many": MANY_FILES}.items():
        (root / name).mkdir()
        for index in range(files):
            os.link(root / "one.parquet", root / name / f"{index}.parquet")
    for name, rows in {"wide": 100_000, "long": MERGED_ROWS}.items():
        (root / name).mkdir()
        for index in range(64):
            keys = np.sort(random.integers(1 << 40, size=rows // 64))
            pq.write_table(pa.table({"k": keys, "v": keys % 999}), root / name / f"{index}.parquet")


class Lab:
    """Worker processes on loopback."""

    def __init__(self) -> None:
        spawn = multiprocessing.get_context("spawn")
        self.token = secrets.token_hex()
        self.pipes, theirs = zip(*(spawn.Pipe() for _ in range(WORKERS)), strict=True)
        self.processes = [spawn.Process(target=serve, args=(self.token, end)) for end in theirs]
        for process in self.processes:
            process.start()
        self.urls = [pipe.recv() for pipe in self.pipes]

    def close(self) -> None:
        for pipe in self.pipes:
            pipe.send(False)

    def connect(self, **settings: Any) -> riffle.Connection:
        return riffle.connect(workers=self.urls, token=self.token, threads=1, **settings)

    def clocks(self) -> tuple[float, float]:
        for pipe in self.pipes:
            pipe.send(True)
        return time.process_time(), sum(pipe.recv() for pipe in self.pipes)

    def cost(self, action: Callable[[], object]) -> np.ndarray:
        """The median CPU seconds of the coordinator and of all workers, after a warm-up."""
        action()
        costs = []
        for _ in range(RUNS):
            before = self.clocks()
            action()
            time.sleep(0.1)  # Workers clean up after the query has ended.
            costs.append(np.subtract(self.clocks(), before))
        return np.array([statistics.median(side) for side in zip(*costs, strict=True)])

    def query(self, sql: str, **settings: Any) -> np.ndarray:
        with self.connect(**settings) as db:
            return self.cost(lambda: db.sql(sql).to_arrow())

    def most_threads(self, sql: str, **settings: Any) -> tuple[int, int]:
        """Of the coordinator, and of all workers."""
        most = (0, 0)
        with self.connect(**settings) as db, ThreadPoolExecutor(1) as client:
            running = client.submit(lambda: db.sql(sql).to_arrow())
            while not running.done():
                theirs = sum(proc_status(process.pid, "Threads") for process in self.processes)
                most = max(most[0], proc_status(os.getpid(), "Threads")), max(most[1], theirs)
                time.sleep(0.002)
            running.result()
        return most


def show(what: str, seconds: np.ndarray) -> None:
    print(f"| {what} | {seconds[0] * 1e6:.4g} | {seconds[1] * 1e6:.4g} |", flush=True)


def measure(lab: Lab) -> None:
    def per_file(cost: Callable[[str], np.ndarray], sql: str) -> np.ndarray:
        more: np.ndarray = cost(sql.format("many")) - cost(sql.format("few"))
        return more / (MANY_FILES - FEW_FILES)

    def cold(sql: str) -> np.ndarray:
        return lab.cost(lambda: lab.connect().sql(sql).to_arrow())

    total = "SELECT sum(v) FROM '{}/*.parquet'"
    with lab.connect() as db:
        before = proc_status(os.getpid(), "RssAnon")
        db.sql("EXPLAIN " + total.format("many")).close()
        footer_kb = (proc_status(os.getpid(), "RssAnon") - before) / MANY_FILES

    print(f"- a cached footer: {footer_kb:.1f} KB")
    shuffle = "SELECT max(s) FROM (SELECT k, sum(v) s FROM 'wide/*.parquet' GROUP BY k)"
    fixed = {"exchange_mode": "materialized", "adaptive_execution": False}
    # First, and in this order, since idle threads are kept.
    for tasks in (8, 48):
        ours, theirs = lab.most_threads(shuffle, stage_parallelism=tasks, **fixed)
        print(f"- threads in a shuffle of {tasks} tasks: {ours} here, {theirs} on the workers")

    print("\n| CPU microseconds for each | Coordinator | Workers |\n|---|---|---|")
    planning = per_file(lab.query, "EXPLAIN " + total)
    show("File: list and plan", planning)
    show("File: read its footer", per_file(cold, "EXPLAIN " + total) - planning)
    show("File: divide, pack, unpack and open", per_file(lab.query, total) - planning)
    few = total.format("few")
    one = "SELECT sum(v) FROM 'one.parquet'"
    show("Connection to a worker", (cold(one) - lab.query(one)) / WORKERS)

    task = (lab.query(few, stage_parallelism=128) - lab.query(few, stage_parallelism=8)) / 120
    show("Task, with one stream to the coordinator", task)
    small, large = (lab.query(shuffle, stage_parallelism=n, **fixed) for n in (8, 48))
    remote_streams = (48**2 - 8**2) * (WORKERS - 1) / WORKERS
    show("Stream of a shuffle", (large - small - 2 * 40 * task).clip(0) / remote_streams)
    export = partial(lab.query, "FROM 'long/*.parquet' ORDER BY k")
    for senders in (4, 64):
        show(f"Row merged from {senders} senders", export(stage_parallelism=senders) / MERGED_ROWS)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        write_tables(Path(folder))
        lab = Lab()
        os.chdir(folder)
        try:
            measure(lab)
        finally:
            lab.close()
