"""A series computes only the rows that a query needs. Its answers are in tests/sql."""

import pytest

import riffle


@pytest.mark.parametrize(
    ("rest", "expected"),
    [
        ("LIMIT 2", [0, 7]),
        ("ORDER BY 1 DESC LIMIT 2", [6_999_999_999_993, 6_999_999_999_986]),
        ("WHERE i > 700000000000 AND i < 700000000020", [700_000_000_007, 700_000_000_014]),
        ("LIMIT 1 OFFSET 500000000000", [3_500_000_000_000]),
    ],
)
def test_a_trillion_rows(rest, expected):
    db = riffle.connect(threads=2, memory_limit="64MB", timeout_ms=60_000)
    result = db.sql(f"FROM range(0, 7_000_000_000_000, 7) t(i) {rest}")
    assert result.fetchall() == [(value,) for value in expected]
    (scan,) = (op for op in result.profile()["operators"] if op["type"] == "scan")
    assert scan["rows_in"] < 1_000_000
