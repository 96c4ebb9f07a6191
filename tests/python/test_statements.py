"""EXPLAIN and SHOW, and the manual's list of settings."""

import pytest

import riffle
from support import FLIGHTS, LAST_FROM_SFO, ROOT


@pytest.fixture
def db():
    db = riffle.connect()
    db.register("flights", FLIGHTS)
    return db


def test_explain_shows_the_plan_and_reads_no_page(db):
    result = db.sql(f"EXPLAIN {LAST_FROM_SFO}")
    plan = "\n".join(line for (line,) in result.fetchall())
    for part in ("fetch flights", "scan flights", "'SFO'", "date DESC, delay DESC", "LIMIT 3"):
        assert part in plan
    assert result.profile()["pages_read"] == 0


def test_explain_analyze_runs_the_query(db):
    result = db.sql(f"EXPLAIN ANALYZE {LAST_FROM_SFO}")
    assert any("fetch: 3 rows in, 3 out" in line for (line,) in result.fetchall())
    assert result.profile()["pages_read"] > 0


def test_show_follows_set_and_reset(db):
    assert db.sql("SET memoryLimit = '1KB'; SHOW memory_limit").fetchall() == [("1.0 KB",)]
    assert db.sql("SET timeout_ms = 0; RESET timeout_ms; SHOW timeout_ms").fetchall() == [("none",)]


def test_the_manual_lists_the_settings(db):
    rows = [f"| `{name}` | {meaning} |" for name, _, meaning in db.sql("SHOW ALL").fetchall()]
    assert "\n".join(rows) in (ROOT / "docs" / "settings.md").read_text()
