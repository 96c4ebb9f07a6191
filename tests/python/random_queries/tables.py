"""Random tables, and the ways in which Riffle is given them."""

import datetime
import math
import random
from dataclasses import dataclass
from decimal import Decimal

import pyarrow as pa
import pyarrow.parquet as pq

WORDS = ["", "a", "b", "ab", "B", "é", "a long string, the first", "a long string, the second"]
# Quarters add up exactly, in any order.
FLOATS = [0.0, -0.0, 0.25, 1.0, -1.5, 2.0, 3.0, 1024.5, math.nan, math.inf]
FIRST_DAY = datetime.date(2026, 1, 1)

# Each column's kind, type and values. Every table also has a unique `id`.
COLUMNS = {
    "a": ("int", pa.int32(), range(-2, 6)),
    "b": ("int", pa.int64(), [0, 1, 2, 3, -1, 7, 1000, 10**10, -(10**10)]),
    "c": ("int", pa.int16(), range(40)),
    "s": ("text", pa.string(), WORDS),
    "u": ("text", pa.string(), WORDS + [f"word {n}" for n in range(20)]),
    "f": ("float", pa.float64(), FLOATS),
    "m": ("decimal", pa.decimal128(9, 2), [Decimal(n) / 100 for n in (0, 100, 150, -25, 200, 999)]),
    "d": ("date", pa.date32(), [FIRST_DAY + datetime.timedelta(n) for n in (0, 1, 2, 5, 40, -400)]),
    "p": ("bool", pa.bool_(), [True, False]),
    "l": ("list", pa.list_(pa.int32()), [[], [1], [1, 2], [2, None, 2], [3, 0, 1, 5]]),
}
# More values for some columns of the large tables, so that their pages have bounds of their own.
MANY_VALUES = {
    "b": range(-20, 150),
    "u": WORDS + [f"{letter} word {n}" for letter in "cdef" for n in range(20)],
    "f": FLOATS + [n / 4 for n in range(-30, 60)] + [math.nan] * 3,
    "d": [FIRST_DAY + datetime.timedelta(3 * n) for n in range(-40, 60)],
}
ORDERS = ["id", "b", "b", "c", "c", "u", "f", "f", "d", "a", "s"]


@dataclass(frozen=True)
class Table:
    name: str
    rows: pa.Table
    files: int = 0  # With none, it is registered from memory.
    group_rows: int = 1000
    dictionary: bool = False
    page_rows: int = 1000
    page_index: bool = False
    is_large: bool = False
    # The columns that its rows were sorted by, before any were moved.
    order: tuple = ()

    def store(self, folder):
        """Returns what to register."""
        if not self.files:
            return self.rows
        folder = folder / self.name
        folder.mkdir()
        step = max(math.ceil(len(self.rows) / self.files), 1)
        for index in range(self.files):
            pq.write_table(
                self.rows.slice(index * step, step),
                folder / f"{index}.parquet",
                row_group_size=self.group_rows,
                use_dictionary=self.dictionary,
                data_page_size=1,
                write_batch_size=self.page_rows,
                write_page_index=self.page_index,
            )
        return f"{folder}/*.parquet"

    def __str__(self):
        layout = f"{self.files} files, groups of {self.group_rows}, dictionary={self.dictionary}"
        layout += f", pages of {self.page_rows}, page index={self.page_index}"
        rows = (" | ".join(map(repr, row.values())) for row in self.rows.to_pylist())
        header = " | ".join(self.rows.column_names)
        return "\n  ".join(
            [f"{self.name} ({layout if self.files else 'in memory'})", header, *rows]
        )


def random_values(rng, values, rows):
    values = rng.sample(list(values), rng.choice([1, 2, len(values), len(values), len(values)]))
    skew = rng.choice([0, 0, 2])
    drawn = rng.choices(values, [(rank + 1) ** -skew for rank in range(len(values))], k=rows)
    if rng.random() < 0.2 and not isinstance(values[0], list):
        drawn.sort()
    nulls = rng.choice([0, 0, 0, 0.1, 0.1, 0.3, 0.3, 0.6, 1])
    return [None if rng.random() < nulls else value for value in drawn]


def random_table(rng, name, rows):
    ids = list(range(rows))
    if rng.random() < 0.5:
        rng.shuffle(ids)
    columns = {"id": pa.array(ids, pa.int32())}
    for column, (_, arrow_type, values) in COLUMNS.items():
        columns[column] = pa.array(random_values(rng, values, rows), arrow_type)
    return Table(
        name,
        pa.table(columns),
        files=rng.choice([0, 0, 1, 2, 3]),
        group_rows=max(rows // rng.choice([1, 2, 5]), 1),
        dictionary=rng.random() < 0.6,
    )


def disturbed(rng, rows, files):
    """Sorted rows as they are, with some out of place, or dealt to files that then overlap."""
    places = list(range(len(rows)))
    form = rng.choice(["sorted", "sorted", "sorted", "nearly", "overlapping"])
    if form == "overlapping":
        places.sort(key=lambda place: place % files)
    for _ in range(len(rows) // 50 if form == "nearly" else 0):
        places.insert(rng.randrange(len(rows)), places.pop(rng.randrange(len(rows))))
    return rows.take(pa.array(places, pa.int64()))


def large_table(rng, name, size, order):
    columns = {"id": pa.array(rng.sample(range(size), size), pa.int32())}
    for column, (_, arrow_type, values) in COLUMNS.items():
        values, nulls = MANY_VALUES.get(column, values), rng.choice([0, 0, 0.01, 0.2])
        # Some values are common, and some so rare that only one page has them.
        skew = rng.choice([0, 0, 0 if column in MANY_VALUES else 3])
        drawn = rng.choices(values, [(rank + 1) ** -skew for rank in range(len(values))], k=size)
        columns[column] = pa.array([None if rng.random() < nulls else v for v in drawn], arrow_type)
    direction, files = rng.choice(["ascending", "ascending", "descending"]), rng.choice([1, 2, 4])
    rows = pa.table(columns).sort_by(
        [(column, direction) for column in order], null_placement=rng.choice(["at_end", "at_start"])
    )
    return Table(
        name,
        disturbed(rng, rows, files),
        files=files if rng.random() < 0.95 else 0,
        group_rows=rng.choice([5, 16, 16, 60]),
        dictionary=rng.random() < 0.6,
        page_rows=rng.choice([2, 7, 1000]),
        page_index=rng.random() < 0.6,
        is_large=True,
        order=order,
    )


def random_tables(seed):
    """The first is tiny, so that a query can always afford one more."""
    rng = random.Random(f"tables {seed}")
    sizes = [2, rng.randint(3, 8), rng.randint(5, 14), rng.randint(8, 30)]
    sizes.append(rng.choice([0, 0, 1, 100, 2500]))
    tables = [random_table(rng, f"t{index}", rows) for index, rows in enumerate(sizes)]
    # Most large tables share an order, so that they can be merged.
    orders = [(rng.choice(ORDERS), *rng.choice([(), ("id",), ("a",)])) for _ in range(2)]
    for index, size in enumerate(
        [rng.randint(20, 70), rng.randint(70, 200), rng.randint(150, 400)]
    ):
        tables.append(large_table(rng, f"s{index}", size, rng.choice(orders[:1] * 4 + orders)))
    return tables
