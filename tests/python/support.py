"""What several test files share."""

import os
import resource
import shutil
import subprocess
from pathlib import Path

import duckdb
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

import riffle

ROOT = Path(__file__).resolve().parents[2]
BUILD = Path(os.environ["RIFFLE_BUILD"])
RIFFLE = BUILD / "riffle"
LOOPBACK_ONLY = ROOT / "tools" / "loopback-only"
FLIGHTS = ROOT / "examples" / "flights"
LAST_FROM_SFO = (
    "SELECT date, destination FROM flights WHERE origin = 'SFO' "
    "ORDER BY date DESC, delay DESC LIMIT 3"
)
COMPILER = shutil.which(f"{os.uname().machine}-conda-linux-gnu-g++") or "c++"
IS_SANITIZED = "RIFFLE_SANITIZED" in os.environ
# Only a hang takes this long.
PATIENCE_SECONDS = 60
forks_beside_polars = pytest.mark.skipif(
    os.environ.get("RIFFLE_SANITIZED") == "thread",
    reason="Polars allocates while a process forks, which deadlocks ThreadSanitizer",
)


def write(path, columns, **options):
    path.parent.mkdir(parents=True, exist_ok=True)
    pq.write_table(pa.table(columns), path, **options)
    return path


def connect(folder, **settings):
    """A connection with a table for each file of `folder`."""
    db = riffle.connect(**{"threads": 2} | settings)
    for path in folder.iterdir():
        db.register(path.stem, path)
    return db


def loaded_oracle(folder):
    """The same in DuckDB."""
    db = duckdb.connect(config={"threads": 1})
    for path in folder.iterdir():
        db.execute(f"CREATE TABLE {path.stem} AS FROM read_parquet(?)", [str(path)])
    return db


def run(*command, **options):
    options = {"stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE} | options
    return subprocess.run(command, stderr=subprocess.PIPE, timeout=PATIENCE_SECONDS, **options)


def run_on_small_disk(most_bytes, *command):
    def shrink_disk():
        resource.setrlimit(resource.RLIMIT_FSIZE, (most_bytes, most_bytes))

    # ThreadSanitizer would begin by writing a larger file to TMPDIR.
    return run(*command, preexec_fn=shrink_disk, env=os.environ | {"TMPDIR": "/nonexistent"})


def shared_library(source, folder):
    """Compiles C++ for LD_PRELOAD, and returns the library's path."""
    path = folder / "library.so"
    command = [COMPILER, "-shared", "-fPIC", "-xc++", "-", "-ldl", "-o", path]
    subprocess.run(command, input=source, text=True, check=True)
    return str(path)


def endless_table(folder):
    """Files that take little room, and over which `ENDLESS` runs for minutes."""
    first = write(folder / "0.parquet", {"n": pa.repeat(7, 4_000_000)}, row_group_size=200_000)
    for index in range(1, 500):
        os.link(first, folder / f"{index}.parquet")
    return folder


ENDLESS = "SELECT n FROM endless WHERE regexp_matches((n + random())::VARCHAR, 'x.*y')"
