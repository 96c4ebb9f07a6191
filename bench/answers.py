"""Compares results, whichever types the engines chose for their columns."""

import hashlib
from dataclasses import dataclass

import pyarrow as pa
import pyarrow.compute as pc

# A longer result is kept only as a digest.
MOST_ROWS_KEPT = 100_000
RELATIVE_ERROR = 1e-9
Cell = str | int | float | None


@dataclass
class Answer:
    digest: str
    columns: list[list[Cell]] | None
    # For each column, the last decimal place of its type, or 0 if it is not a decimal.
    steps: list[float]
    is_floating: list[bool]

    def fits(self, right: "Answer") -> bool:
        """A quotient or a mean is a double in some engines and a short decimal in others. So where
        `right` has a double, an answer may differ by rounding; all else must be exact."""
        if self.digest == right.digest:
            return True
        if self.columns is None or right.columns is None or len(self.steps) != len(right.steps):
            return False
        for ours, theirs, step, is_floating in zip(
            self.columns, right.columns, self.steps, right.is_floating, strict=True
        ):
            if len(ours) != len(theirs):
                return False
            slack = step if is_floating else None
            if not all(same(a, b, slack) for a, b in zip(ours, theirs, strict=True)):
                return False
        return True


def same(ours: Cell, theirs: Cell, slack: float | None) -> bool:
    if slack is None or not isinstance(theirs, float) or not isinstance(ours, int | float):
        return ours == theirs
    return abs(ours - theirs) <= max(slack, abs(theirs) * RELATIVE_ERROR)


def plain(column: pa.ChunkedArray) -> pa.ChunkedArray:
    if pa.types.is_dictionary(column.type):
        return plain(column.cast(column.type.value_type))
    if pa.types.is_timestamp(column.type):
        return column.cast(pa.timestamp("us", column.type.tz)).cast(pa.int64())
    return column


def as_text(column: pa.ChunkedArray) -> pa.Array:
    if pa.types.is_floating(column.type):
        column = column.cast(pa.float32())
    return pc.fill_null(column.cast(pa.large_string()), "\0").combine_chunks()


def cells(column: pa.ChunkedArray) -> list[Cell]:
    found: list[Cell]
    if pa.types.is_decimal(column.type):
        # By way of text, so that equal decimals of different scales give the same double.
        found = column.cast(pa.string()).cast(pa.float64()).to_pylist()
    elif pa.types.is_floating(column.type) or pa.types.is_integer(column.type):
        found = column.to_pylist()
    else:
        found = as_text(column).to_pylist()
    return found


def summarize(table: pa.Table) -> Answer:
    columns = [plain(column) for column in table.columns] if table.num_rows else []
    total = hashlib.sha1(str(table.num_rows).encode())
    for text in map(as_text, columns):
        lengths = pc.binary_length(text).to_numpy()
        total.update(lengths.tobytes())
        total.update(memoryview(text.buffers()[2])[: int(lengths.sum())])
    return Answer(
        total.hexdigest(),
        [cells(column) for column in columns] if table.num_rows <= MOST_ROWS_KEPT else None,
        [10.0**-c.type.scale if pa.types.is_decimal(c.type) else 0 for c in columns],
        [pa.types.is_floating(column.type) for column in columns],
    )
