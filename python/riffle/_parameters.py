"""Python values to Arrow."""

import itertools
import uuid
from collections.abc import Sequence
from datetime import UTC, datetime, time
from decimal import Decimal
from typing import Any

import pyarrow as pa

from riffle._errors import UserError

_BIGINT = range(-(2**63), 2**63)
_DECIMAL = range(1 - 10**38, 10**38)


def _plain(value: Any) -> Any:
    """The value in a form that pyarrow converts without loss."""
    if hasattr(value, "dtype") and hasattr(value, "tolist"):
        # NumPy would turn nanoseconds into a bare int.
        if not str(value.dtype).endswith("[ns]"):
            return _plain(value.tolist())
        return list(value) if value.ndim else value
    if isinstance(value, int) and int(value) not in _BIGINT:
        return Decimal(value) if int(value) in _DECIMAL else float(value)
    if isinstance(value, Decimal) and not value.is_finite():
        return float(value)
    if isinstance(value, datetime):
        if value != value:  # pandas.NaT
            return None
        return value if value.utcoffset() is None else value.astimezone(UTC)
    if isinstance(value, time) and value.tzinfo is not None:
        raise ValueError("a time of day cannot have a time zone")
    return value


def _array(items: Sequence[Any]) -> pa.Array:
    values = [_plain(item) for item in items]
    present = [value for value in values if value is not None]
    if present and all(isinstance(value, list | tuple) for value in present):
        lists = [value or () for value in values]
        offsets = pa.array(itertools.accumulate(map(len, lists), initial=0), pa.int32())
        elements = _array([element for value in lists for element in value])
        nulls = pa.array([value is None for value in values])
        return pa.ListArray.from_arrays(offsets, elements, mask=nulls)
    if present and all(isinstance(value, uuid.UUID) for value in present):
        return pa.array([value and value.bytes for value in values], pa.uuid())
    if any(isinstance(value, datetime) and getattr(value, "nanosecond", 0) for value in present):
        # pyarrow would cut a pandas.Timestamp to microseconds, and a page's key must be exact.
        return pa.array(values, pa.timestamp("ns", "UTC" if present[0].tzinfo else None))
    return pa.array(values)


def export_parameters(parameters: Sequence[object]) -> object | None:
    """A stream of one row with a column for each parameter, or None if there are none."""
    if not isinstance(parameters, Sequence) or isinstance(parameters, str | bytes):
        raise UserError(f"parameters must be a list or tuple, not {type(parameters).__name__}")
    columns = {}
    for number, value in enumerate(parameters, start=1):
        try:
            column = pa.repeat(value, 1) if isinstance(value, pa.Scalar) else _array([value])
        except (pa.ArrowException, ArithmeticError, RecursionError, TypeError, ValueError) as error:
            kind = type(value).__name__
            raise UserError(f"parameter {number}, a {kind}, has no SQL value: {error}") from None
        columns[f"${number}"] = column
    return pa.table(columns).__arrow_c_stream__() if columns else None
