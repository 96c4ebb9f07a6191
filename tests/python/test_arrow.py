"""Arrow data that is registered comes back with its values, in one plain type."""

import uuid
from datetime import UTC, date, datetime, time
from decimal import Decimal

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pytest

import riffle

TEXTS = ["short", None, "", "longer than twelve bytes", "x" * 70]
LISTS = [[1, None], None, [], [4, 5, 6]]
MONEY = [Decimal("-1.25"), None, Decimal("99.00")]
INTS = pa.list_(pa.int32())
INTERVAL = pa.month_day_nano_interval()
ENTRY = pa.struct([("a", pa.string()), ("b", INTS)])
MAP = pa.map_(pa.string(), pa.int64())
# Values, the type in which they go in, and the type in which they come out if that is another.
CASES = [
    ([None, None], pa.null(), None),
    ([True, None, False, True, True], pa.bool_(), None),
    *(([1, None, 127], pa.type_for_alias(f"{k}{n}"), None) for k in "iu" for n in (1, 2, 4, 8)),
    ([1.5, None], pa.float64(), None),
    ([np.float16(1.5), None], pa.float16(), pa.float32()),
    (MONEY, pa.decimal32(5, 2), pa.decimal128(5, 2)),
    (MONEY, pa.decimal64(12, 2), pa.decimal128(12, 2)),
    (MONEY, pa.decimal128(38, 2), None),
    (MONEY, pa.decimal256(20, 2), pa.decimal128(20, 2)),
    (MONEY, pa.decimal256(50, 2), pa.float64()),
    ([Decimal("-12E+2"), None], pa.decimal128(3, -2), pa.decimal128(5, 0)),
    ([date(1969, 12, 31), None], pa.date32(), None),
    ([date(1969, 12, 31), None], pa.date64(), pa.date32()),
    ([time(1, 2, 3), None], pa.time32("s"), pa.time32("ms")),
    ([time(1, 2, 3, 4), None], pa.time64("ns"), None),
    ([datetime(1960, 1, 1), None], pa.timestamp("s"), pa.timestamp("ms")),
    ([datetime.fromtimestamp(5, UTC)], pa.timestamp("ns", "+02:00"), pa.timestamp("ns", "UTC")),
    ([pa.MonthDayNano([1, -2, 3000]), None], INTERVAL, None),
    (TEXTS, pa.string(), None),
    (TEXTS, pa.large_string(), pa.string()),
    (TEXTS, pa.string_view(), pa.string()),
    (TEXTS, pa.dictionary(pa.int8(), pa.string()), pa.string()),
    ([None], pa.dictionary(pa.int8(), pa.string()), pa.string()),
    ([b"\xff\x00", None], pa.binary(2), pa.binary()),
    ([b"\xff" * 20, None], pa.binary_view(), pa.binary()),
    (LISTS, INTS, None),
    (LISTS, pa.large_list(pa.int32()), INTS),
    (LISTS, pa.list_view(pa.int32()), INTS),
    (LISTS, pa.large_list_view(pa.int32()), INTS),
    ([[1, 2], None, [3, None]], pa.list_(pa.int32(), 2), INTS),
    ([[], None], pa.list_(pa.string()), None),
    ([[("k", 1), ("l", None)], None, []], MAP, None),
    ([[], None], MAP, None),
    ([{"a": "x", "b": [1]}, None, {"a": None, "b": None}], ENTRY, None),
    ([[{"a": "x" * 20, "b": [1]}, None], None], pa.list_(ENTRY), None),
]


def returned(array, order="ASC"):
    db = riffle.connect()
    db.register("t", pa.table({"v": array, "n": np.arange(len(array))}))
    table = db.sql(f"SELECT v FROM t ORDER BY n {order}").to_arrow()
    table.validate(full=True)
    return table["v"].combine_chunks()


@pytest.mark.parametrize(("values", "given", "plain"), CASES, ids=[str(c[1]) for c in CASES])
def test_a_slice_comes_back(values, given, plain):
    array = pa.array(values * 20, given)[3:-2]
    if plain and pa.types.is_floating(plain):
        values = [value and float(value) for value in values]
    expected = (values * 20)[3:-2]
    assert returned(array) == pa.array(expected, plain or given)
    assert returned(array, "DESC") == pa.array(expected[::-1], plain or given)


def test_runs_and_extensions():
    runs = pc.run_end_encode(pa.array(["a", "a", "a", None, "b", "b", "c"]))
    assert returned(runs[2:5]) == pa.array(["a", None, "b"])
    ids = pa.array([None, uuid.UUID(int=2**127 + 1).bytes], pa.uuid())
    assert returned(ids) == ids
    assert returned(pa.array(["{}"], pa.json_())) == pa.array(["{}"])


def test_durations_are_intervals():
    millis = pa.array([90_000_001, None, -1], pa.duration("ms"))
    assert returned(millis).to_pylist() == [(0, 1, 3_600_001_000_000), None, (0, 0, -1_000_000)]


def test_no_bitmap_without_nulls():
    assert returned(pa.array([None, 1, 2])[1:]).buffers()[0] is None


@pytest.mark.parametrize(
    ("array", "message"),
    [
        (pa.UnionArray.from_sparse(pa.array([0], pa.int8()), [pa.array([1])]), '"v".*no SQL type'),
        (pa.array([2**62], pa.timestamp("s")), "out of range"),
        (pa.DictionaryArray.from_arrays([5], ["a"], safe=False), "out of range"),
    ],
    ids=["union", "timestamp", "code"],
)
def test_data_without_a_sql_value(array, message):
    with pytest.raises(riffle.UserError, match=message):
        returned(array)
