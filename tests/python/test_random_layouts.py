"""Ordered queries over random tables and layouts, checked against DuckDB.

A case is one table and several queries, and depends on its seed alone. RIFFLE_SEED is the first
seed and RIFFLE_CASES the number of cases.
"""

import os
import random
from collections.abc import Callable
from dataclasses import dataclass
from datetime import UTC, date, datetime, time, timedelta
from decimal import Decimal

import duckdb
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

import riffle

FIRST_SEED = int(os.environ.get("RIFFLE_SEED", "0"))
CASES = int(os.environ.get("RIFFLE_CASES", "200"))
QUERIES_PER_CASE = 12
KEYS = ["a", "b", "c"]
RANKS = 1000
START = datetime(1969, 12, 30)


@dataclass
class Kind:
    """A key's type. `value` never falls as its rank, from 0 to RANKS, rises."""

    sql: str
    arrow: pa.DataType
    value: Callable
    # Sort keys made of the column. Some keep its order, some reverse it, and some do neither.
    expressions: tuple = ()

    def literal(self, value):
        text = "".join(f"\\x{byte:02X}" for byte in value) if isinstance(value, bytes) else value
        return f"CAST('{text}' AS {self.sql})"


def spread(low, high):
    return lambda rank: low + (high - low) * rank // RANKS


def moment(rank):
    return START + timedelta(minutes=97 * rank, milliseconds=rank)


def decimal(precision):
    unscaled = spread(1 - 10**precision, 10**precision - 1)
    arrow = pa.decimal128(precision, 2)
    return Kind(f"DECIMAL({precision},2)", arrow, lambda r: Decimal(f"{unscaled(r)}E-2"), ("-{}",))


SMALL = ("{}::BIGINT + 5", "7 - {}::BIGINT", "{}::BIGINT * -3", "{} // 7", "{} % 3", "{}::DOUBLE")
REAL = ("-{}", "{} + 1", "{} * 2", "abs({})", "coalesce({}, 0)")
TIMES = (
    *("date_trunc('day', {})", "date_trunc('month', {})", "{}::DATE", "extract(hour FROM {})"),
    *("{} + INTERVAL 3 HOUR", "{} + INTERVAL 1 MONTH"),
)
KINDS = [
    Kind("BOOLEAN", pa.bool_(), lambda rank: rank > RANKS // 2, ("NOT {}",)),
    Kind("TINYINT", pa.int8(), spread(-128, 127), SMALL),
    Kind("SMALLINT", pa.int16(), spread(-500, 500), SMALL),
    Kind("INTEGER", pa.int32(), spread(-(2**31), 2**31 - 1), SMALL),
    Kind("BIGINT", pa.int64(), spread(-500, 500), SMALL),
    Kind("BIGINT", pa.int64(), spread(-(2**63), 2**63 - 1), ("{}::DOUBLE",)),
    Kind("UTINYINT", pa.uint8(), spread(0, 255), SMALL),
    Kind("UINTEGER", pa.uint32(), spread(0, 2**32 - 1), SMALL),
    Kind("UBIGINT", pa.uint64(), spread(0, 2**64 - 1)),
    Kind("FLOAT", pa.float32(), lambda rank: (rank - RANKS // 2) / 4, REAL),
    Kind("DOUBLE", pa.float64(), lambda rank: (rank - RANKS // 2) / 3, REAL),
    *map(decimal, (5, 18, 30)),
    Kind("DATE", pa.date32(), lambda r: date(1969, 1, 1) + timedelta(r), ("{} + 1", "year({})")),
    Kind("TIME", pa.time64("us"), lambda rank: time(rank // 60, rank % 60)),
    Kind("TIMESTAMP", pa.timestamp("ms"), moment, TIMES),
    Kind("TIMESTAMP", pa.timestamp("us"), moment, TIMES),
    Kind("TIMESTAMP", pa.timestamp("ns"), moment, TIMES[:2]),
    Kind("TIMESTAMPTZ", pa.timestamp("us", "UTC"), lambda rank: moment(rank).replace(tzinfo=UTC)),
    Kind("VARCHAR", pa.string(), lambda r: chr(0x61 + r // 3) * (r % 3 + (r > 0)), ("length({})",)),
    Kind("VARCHAR", pa.string(), lambda r: f"{'a long prefix ' * 5}{r:04}", ("substr({}, 73)",)),
    Kind("BLOB", pa.binary(), lambda rank: bytes([rank // 4]) + bytes(rank % 4)),
]


def random_ranks(draw, sizes):
    """The ranks of one column in each file."""
    step = draw.choice([1, 1, 1, 50, 500])
    pattern = draw.choice(["apart", "apart", "overlapping", "overlapping", "shuffled"])
    ranks = [draw.randint(0, RANKS // step) * step for _ in range(sum(sizes))]
    if pattern == "apart":
        ranks.sort()
    files = [[ranks.pop(0) for _ in range(size)] for size in sizes]
    backwards, lateness = draw.choice([0, 0, 0.5, 1]), draw.choice([0, 0, 0.02])
    for file in files if pattern != "shuffled" else []:
        file.sort(reverse=draw.random() < backwards)
        for row in range(len(file)):
            if draw.random() < lateness:
                file.insert(draw.randrange(len(file)), file.pop(row))
    return files


def random_column(draw, kind, sizes):
    specials = [None]
    if pa.types.is_floating(kind.arrow):
        specials += [float("nan"), float("nan"), -0.0, 0.0, float("inf"), float("-inf")]
    share, files = draw.choice([0, 0, 0.01, 0.3]), []
    for ranks in random_ranks(draw, sizes):
        values = [draw.choice(specials) if draw.random() < share else kind.value(r) for r in ranks]
        # Whole pages of one special value.
        if share and draw.random() < 0.3:
            cut, special = draw.randint(0, len(values)), draw.choice(specials)
            for row in draw.choice([range(cut), range(cut, len(values))]):
                values[row] = special
        files.append(pa.array(values, kind.arrow))
    return files


def random_layout(draw):
    declared = [pq.SortingColumn(draw.randrange(len(KEYS)), descending=draw.random() < 0.5)]
    return {
        "row_group_size": draw.choice([7, 64, 500, 100_000]),
        "data_page_size": draw.choice([1, 200, 1 << 20]),
        "write_batch_size": draw.choice([3, 40, 1024]),
        "dictionary_pagesize_limit": draw.choice([100, 1 << 20]),
        "use_dictionary": draw.random() < 0.5,
        "write_statistics": draw.random() < 0.85,
        "write_page_index": draw.random() < 0.6,
        "data_page_version": draw.choice(["1.0", "2.0"]),
        "compression": draw.choice(["none", "snappy", "zstd", "gzip", "lz4"]),
        "store_decimal_as_integer": draw.random() < 0.5,
        # True only by chance.
        "sorting_columns": draw.choice([None, declared]),
    }


def write_table(draw, kinds, folder):
    """Returns all the rows. `id` counts them in the order of files and rows."""
    largest = draw.choice([5, 100, 100, 1500])
    sizes = [draw.randint(0, largest) for _ in range(draw.randint(1, 6))]
    columns = {name: random_column(draw, kinds[name], sizes) for name in KEYS}
    layout, files = random_layout(draw), []
    for index, size in enumerate(sizes):
        ids = range(sum(sizes[:index]), sum(sizes[:index]) + size)
        payload = {
            "id": pa.array(ids, pa.int64()),
            "note": pa.array([f"row {n} of the table" if n % 5 else None for n in ids], "utf8"),
            "tags": pa.array([[n] * (n % 3) for n in ids], pa.list_(pa.int64())),
        }
        files.append(pa.table({name: column[index] for name, column in columns.items()} | payload))
        own_layout = random_layout(draw) if draw.random() < 0.2 else layout
        pq.write_table(files[-1], folder / f"{index}.parquet", **own_layout)
    return pa.concat_tables(files)


def random_filter(draw, kinds):
    """A condition for Riffle, and the same for DuckDB."""
    first, second = draw.sample(KEYS, 2)

    def constant(name):
        kind = kinds[name]
        if pa.types.is_floating(kind.arrow) and draw.random() < 0.2:
            return kind.literal(draw.choice(["nan", "-0.0", "inf"]))
        return kind.literal(kind.value(draw.choice([draw.randint(0, RANKS), RANKS // 2])))

    x, y, z = constant(first), constant(first), constant(second)
    if draw.random() < 0.2:
        # DuckDB compares rows as structs, in which NULL is a value like any other.
        op = draw.choice(["<", "<=", ">", ">="])
        spelled_out = f"({first} {op[0]} {x} OR ({first} = {x} AND {second} {op} {z}))"
        return f"({first}, {second}) {op} ({x}, {z})", spelled_out
    op = draw.choice(["=", "<>", "<", "<=", ">", ">="])
    condition = draw.choice(
        [
            *[f"{first} {op} {x}"] * 3,
            f"NOT {first} {op} {x}",
            f"{first} BETWEEN {x} AND {y}",
            f"{first} {draw.choice(['IN', 'NOT IN'])} ({x}, {y})",
            f"{first} IS {draw.choice(['NULL', 'NOT NULL'])}",
            f"({first} {op} {x} OR {second} > {z})",
            f"id % {draw.choice([2, 97])} = 1",
            "note LIKE '%7 of%'",
        ]
    )
    return condition, condition


def random_query(draw, kinds, rows):
    """Riffle's query, the columns that it selects, and DuckDB's query for the rows' ids."""
    order = []
    for name in draw.sample(KEYS, draw.choice([1, 1, 2, 3])):
        forms = kinds[name].expressions if draw.random() < 0.3 else ()
        key = draw.choice(forms or ["{}"]).format(name)
        order.append(key + draw.choice(["", " DESC"]) + draw.choice(["", "", " NULLS FIRST"]))
    ties = "id DESC" if " DESC" in order[0] else "id"

    filters = [random_filter(draw, kinds) for _ in range(draw.choice([0, 0, 1, 1, 2]))]
    ours, theirs = ("WHERE " + " AND ".join(f[side] for f in filters) for side in (0, 1))
    if not filters:
        ours = theirs = ""
    limit = draw.choice([None, 0, 1, 1, 3, 10, 10, 100, draw.randint(0, rows + 1)])
    offset = draw.choice([0, 0, 0, 2, draw.randint(0, rows + 1)])
    page = ("" if limit is None else f" LIMIT {limit}") + (f" OFFSET {offset}" if offset else "")
    selected = draw.choice([[*KEYS, "id", "note", "tags"], ["note", "id"], ["id"], KEYS, ["a"]])
    if draw.random() < 0.1:
        order, ties = [], "id"
    ordering = f"ORDER BY {', '.join(order)}" if order else ""
    return (
        f"SELECT {', '.join(selected)} FROM t {ours} {ordering}{page}",
        selected,
        f"SELECT id FROM t {theirs} ORDER BY {', '.join([*order, ties])}{page}",
    )


def random_settings(draw):
    stages = {
        "stage_parallelism": draw.choice([3, 8]),
        "exchange_mode": draw.choice(["auto", "streaming", "materialized"]),
        "streaming_sorted_mailbox_receive": draw.random() < 0.75,
        "streaming_sorted_mailbox_receive_block_size": draw.choice([2, 13, 10_000]),
        "force_short_queues": draw.random() < 0.3,
    }
    return (stages if draw.random() < 0.4 else {}) | {
        "threads": draw.choice([1, 2, 5]),
        "sorted_selection_merge_enabled": draw.random() < 0.75,
        "sorted_selection_merge_block_size": draw.choice([1, 13, 10_000, 10_000]),
        "force_spill": draw.random() < 0.25,
        "late_materialization": draw.random() < 0.75,
        "enable_topn_runtime_filter": draw.random() < 0.75,
    }


def exactly(table):
    """Tells -0.0 from 0.0, and makes NaN equal itself."""
    columns = (c.cast("utf8") if pa.types.is_floating(c.type) else c for c in table.columns)
    return pa.table(list(columns), table.column_names)


@pytest.fixture(scope="module")
def oracle():
    connection = duckdb.connect(config={"threads": 1, "autoinstall_known_extensions": False})
    # It gets the rows in memory and prunes nothing, so it cannot share a fault with Riffle.
    connection.execute("PRAGMA disable_optimizer")
    return connection


@pytest.mark.parametrize("seed", range(FIRST_SEED, FIRST_SEED + CASES))
def test_riffle_agrees_with_duckdb(oracle, tmp_path, seed):
    draw = random.Random(seed)
    kinds = {name: draw.choice(KINDS) for name in KEYS}
    table = write_table(draw, kinds, tmp_path)
    oracle.register("written", table)
    oracle.execute("CREATE OR REPLACE TABLE t AS FROM written")

    for _ in range(QUERIES_PER_CASE):
        query, selected, oracle_query = random_query(draw, kinds, table.num_rows)
        ids = pa.array([row[0] for row in oracle.execute(oracle_query).fetchall()], pa.int64())
        settings = random_settings(draw)
        # Shown if the case fails.
        print(f"RIFFLE_SEED={seed} RIFFLE_CASES=1 {tmp_path} {settings}\n  {query}")
        with riffle.connect(**settings) as db:
            db.register("t", tmp_path)
            assert exactly(db.sql(query).to_arrow()) == exactly(table.select(selected).take(ids))
