"""The worker processes that this process has started, as the system sees them."""

import contextlib
import os
import time
from pathlib import Path

from support import PATIENCE_SECONDS


def wait_for(condition, what):
    deadline = time.monotonic() + PATIENCE_SECONDS
    while not (found := condition()):
        assert time.monotonic() < deadline, f"waited in vain for {what}"
        time.sleep(0.02)
    return found


def status(pid):
    """The fields of /proc/PID/stat from the state on."""
    return Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()


def parent(pid):
    return int(status(pid)[1])


def descendants(pid):
    found = []
    for thread in Path(f"/proc/{pid}/task").glob("*/children"):
        with contextlib.suppress(OSError):
            for child in map(int, thread.read_text().split()):
                found += [child, *descendants(child)]
    return found


def worker_pids():
    found = set()
    for pid in descendants(os.getpid()):
        with contextlib.suppress(OSError):
            if Path(f"/proc/{pid}/cmdline").read_bytes().startswith(b"ray::RiffleWorker"):
                found.add(pid)
    return found


def open_files(pid, folder):
    """Paths that reach the nameless files which a worker has in `folder`."""
    found = []
    for link in Path(f"/proc/{pid}/fd").glob("*"):
        with contextlib.suppress(OSError):
            if link.readlink().is_relative_to(folder):
                found.append(link)
    return found


def retries(result):
    return sum(stage["retries"] for stage in result.profile()["stages"])


def answering_workers(db):
    """How many workers a query gets now, or 0 if it loses any."""
    result = db.sql("SELECT sum(k) FROM dims")
    result.to_arrow()
    return 0 if retries(result) else max(s["planned_tasks"] for s in result.profile()["stages"])
