"""The Parquet files that the cases in tests/sql query. Each folder is a table."""

import math
from datetime import UTC, date, datetime, time, timedelta
from decimal import Decimal
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq

# The same rows: in time order, dealt in turn to overlapping files, and in no order.
LOG_LAYOUTS = ("logs", "overlapping", "shuffled")
LOG_ROWS = 360


def log_row(n):
    latency = {0: None, 1: math.nan}.get(n % 61, n * 37 % 211 / 4)
    return {
        "id": n,
        "ts": datetime(2026, 1, 8) + timedelta(minutes=n // 3 * 47),
        "service": ("api", "auth", "billing", "search", "api")[n * 7 % 5],
        "level": "ERROR" if n % 41 == 5 else ("INFO", "WARN", "INFO")[n % 3],
        "status": (200, 200, 404, 200, 500, 301, 200)[n * 3 % 7],
        "latency": latency,
        "bytes": n * 7919 % 10007,
        "path": f"/v1/a-long-shared-prefix/{n * 13 % 97}",
        "user": None if n % 9 == 4 or 100 <= n < 170 else f"u{n * 11 % 23}",
        "req": None if n % 50 == 7 else {"method": ("GET", "PUT")[n % 2], "size": n * 17 % 101},
        "tags": None if n % 11 == 3 else [f"t{k}" for k in range(n % 3)],
    }


def numbered(**columns):
    rows = len(next(iter(columns.values())))
    return pa.table({"id": range(1, rows + 1), **columns})


def small_tables():
    moments = [
        datetime(2026, 1, 31, 23, 59, 58, 250000),
        datetime(2024, 2, 29, 12, 30),
        datetime(1969, 12, 31, 23, 0, 1),
        None,
    ]
    return {
        "numbers": numbered(
            tiny=pa.array([-128, -1, 0, 127, None], pa.int8()),
            i=pa.array([-7, 2, 0, 2**31 - 1, None], pa.int32()),
            big=[-(2**63), 10, 0, 2**63 - 1, None],
            u=pa.array([1, 2**64 - 1, 0, 2**63, None], pa.uint64()),
            f=pa.array([1.5, -0.25, 0.0, 8.0, None], pa.float32()),
            x=[-2.5, math.nan, -0.0, math.inf, None],
            price=pa.array(
                [Decimal("-0.01"), Decimal("19.99"), 0, Decimal("2.50"), None], pa.decimal128(9, 2)
            ),
            flag=[True, False, True, False, None],
        ),
        "words": numbered(
            s=["Hello, World", "  padded ", "", "naïve café", "50%_off", None],
            digits=["12", " 7 ", "x", "-3", "1e2", None],
            raw=[b"abc", b"\xff\x00", b"", b"a", b"b", None],
        ),
        "times": numbered(
            ts=moments,
            ms=pa.array(moments, pa.timestamp("ms")),
            ns=pa.array(moments, pa.timestamp("ns")),
            tz=[moment and moment.replace(tzinfo=UTC) for moment in moments],
            date=[date(2026, 1, 31), date(2024, 2, 29), date(1969, 12, 31), None],
            time=[time(23, 59, 58), time(12, 30), time(0, 0, 1), None],
        ),
        "nested": numbered(
            xs=[[3, 1, 2], [], [None, 5], None],
            s=[
                {"a": 1, "Inner": {"b": "x"}},
                {"a": None, "Inner": None},
                {"a": -1, "Inner": {"b": "y"}},
                None,
            ],
            m=pa.array(
                [[("k", 1), ("j", 2)], [], [("k", None)], None], pa.map_(pa.string(), pa.int64())
            ),
        ),
        "odd_names": pa.table(
            {"Mixed Case": [1], "order": [2], "first": [3], "timestamp": [4], "interval": [5]}
        ),
        "empty": numbered(k=[1]).slice(0, 0),
    }


def drifting_files():
    """Columns that move, widen, appear and vanish."""
    return [
        pa.table({"id": [1, 2], "k": pa.array([5, None], pa.int32()), "old": ["a", "b"]}),
        pa.table({"k": [5_000_000_000, -1], "id": [3, 4], "s": [{"a": 1}, {"a": 2}]}),
        pa.table({"id": [5], "s": [{"b": "new", "a": 0}]}),
    ]


def write_files(folder, parts, **options):
    folder.mkdir()
    for number, part in enumerate(parts):
        pq.write_table(part, folder / f"part{number}.parquet", **options)


def write_tables(root: Path) -> list[str]:
    """Returns the names of the tables. `clash` is left out: its files cannot be read as one."""
    logs = pa.Table.from_pylist([log_row(n) for n in range(LOG_ROWS)])
    shuffled = logs.take([n * 149 % LOG_ROWS for n in range(LOG_ROWS)])
    tiny_pages = {"row_group_size": 50, "data_page_size": 1, "write_batch_size": 8}
    write_files(
        root / "logs",
        [logs.slice(start, 125) for start in range(0, LOG_ROWS, 125)],
        write_page_index=True,
        sorting_columns=[pq.SortingColumn(1)],
        **tiny_pages,
    )
    write_files(
        root / "overlapping",
        [logs.take(list(range(start, LOG_ROWS, 4))) for start in range(4)],
        compression="zstd",
        **tiny_pages,
    )
    write_files(
        root / "shuffled",
        [shuffled.slice(0, 200), shuffled.slice(200)],
        use_dictionary=False,
        write_page_index=True,
        **tiny_pages,
    )
    write_files(root / "drifting", drifting_files())
    write_files(root / "clash", [pa.table({"k": [1]}), pa.table({"k": ["2"]})])
    small = small_tables()
    for name, table in small.items():
        write_files(root / name, [table], row_group_size=2)
    pq.write_table(numbered(k=[20, 10]), root / "data.parquet")
    return [*LOG_LAYOUTS, "drifting", *small]
