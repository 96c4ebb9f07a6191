"""A table with a column of each kind of type, its edge values, and NULLs."""

import datetime
import uuid
from decimal import Decimal

import pyarrow as pa


def every_type(rows):
    moment = datetime.datetime(2024, 2, 29, 1, 2, 3, 4000)
    text = ["", "short", "longer than twelve bytes"]
    columns = {
        "null": ([None], pa.null()),
        "boolean": ([True, False], pa.bool_()),
        "int8": ([-128, 127], pa.int8()),
        "uint16": ([0, 65535], pa.uint16()),
        "int32": ([-(2**31), 7], pa.int32()),
        "uint64": ([2**64 - 1, 0], pa.uint64()),
        "float": ([1.5, float("-inf")], pa.float32()),
        "double": ([5e-324, float("inf")], pa.float64()),
        "decimal": ([Decimal("-" + "9" * 28 + "." + "9" * 10)], pa.decimal128(38, 10)),
        "date": ([moment.date()], pa.date32()),
        "time": ([moment.time()], pa.time32("ms")),
        "nanos": ([1_700_000_000_123_456_789], pa.timestamp("ns")),
        "zoned": ([moment], pa.timestamp("us", "UTC")),
        "interval": ([(1, -2, 3000)], pa.month_day_nano_interval()),
        "text": (text, pa.string()),
        "blob": ([b"\xff\x00" * 9, b""], pa.binary()),
        "uuid": ([uuid.UUID(int=2**127 + 5).bytes], pa.uuid()),
        "lists": ([[], [text, None, []], [[None]]], pa.list_(pa.list_(pa.string()))),
        "nulls": ([[None, None], []], pa.list_(pa.null())),
        "map": ([[("k", [1, None])], []], pa.map_(pa.string(), pa.list_(pa.int16()))),
        "struct": (
            [{"a": True, "b": {"c": text}}, {"a": None, "b": None}],
            pa.struct({"a": pa.bool_(), "b": pa.struct({"c": pa.list_(pa.string())})}),
        ),
    }
    table = {
        name: pa.array(([*values, None] * rows)[:rows], kind)
        for name, (values, kind) in columns.items()
    }
    garbled = pa.array(([b"\xff\xfe is not UTF-8", None, b"\xc3"] * rows)[:rows]).view(pa.string())
    return pa.table({"id": range(rows), "garbled": garbled} | table)
