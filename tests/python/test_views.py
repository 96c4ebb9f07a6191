"""Views, temporary tables, and subplans that have several uses."""

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

import riffle


@pytest.fixture
def db():
    connection = riffle.connect()
    connection.register("t", pa.table({"k": [1, 2, 3]}))
    return connection


def rows(db, sql, parameters=()):
    return db.sql(sql, list(parameters)).fetchall()


def test_a_view_sees_new_files_and_a_table_does_not(db, tmp_path):
    pq.write_table(pa.table({"k": [1]}), tmp_path / "a.parquet")
    db.register("files", str(tmp_path))
    db.sql("CREATE VIEW v(total) AS SELECT sum(k) FROM files")
    assert rows(db, "CREATE TEMP TABLE kept AS FROM v") == [(1,)]
    pq.write_table(pa.table({"k": [2]}), tmp_path / "b.parquet")
    assert rows(db, "SELECT v.total, kept.total FROM v, kept") == [(3, 1)]


def test_the_catalog_knows_both_and_only_on_their_connection(db):
    db.sql("CREATE VIEW v AS SELECT 'a' AS s; CREATE TABLE u(n) AS FROM t WHERE k > ?", [1])
    assert rows(db, "SHOW TABLES") == [("t",), ("u",), ("v",)]
    assert rows(db, "DESCRIBE v") == [("s", "VARCHAR", "YES")]
    assert rows(db, "SHOW U") == [("n", "BIGINT", "YES")]
    assert rows(riffle.connect(), "SHOW TABLES") == []
    db.sql("DROP VIEW v; DROP TABLE u; DROP TABLE IF EXISTS u")
    assert rows(db, "SHOW TABLES") == [("t",)]


def test_replacing_and_keeping(db):
    db.sql("CREATE TABLE u AS FROM t; CREATE OR REPLACE TABLE u AS SELECT k * 2 AS k FROM u")
    db.sql("CREATE TABLE IF NOT EXISTS u AS FROM missing")
    with pytest.raises(riffle.Error):
        db.sql("CREATE OR REPLACE TABLE u AS SELECT ('x' || k)::INT FROM t")
    assert rows(db, "FROM u") == [(2,), (4,), (6,)]


def test_a_table_keeps_the_order_of_its_query(db):
    db.sql("CREATE TABLE u AS SELECT i, 'n' || i AS s FROM range(300000) r(i) ORDER BY -i")
    assert rows(db, "FROM u LIMIT 1 OFFSET 200000") == [(99999, "n99999")]
    assert rows(db, "CREATE TABLE none AS FROM u WHERE i < 0; FROM none") == []


def test_a_view_does_not_see_the_ctes_of_its_user(db):
    db.sql("CREATE VIEW v AS SELECT max(k) FROM t")
    assert rows(db, "WITH t AS (SELECT 9 AS k) FROM v") == [(3,)]


@pytest.mark.parametrize(
    ("sql", "message"),
    [
        ("CREATE VIEW t AS SELECT 1", "already exists"),
        ("CREATE VIEW v AS SELECT nothing FROM t", 'no column "nothing"'),
        ("CREATE VIEW v(a, b) AS FROM t", "more names than"),
        ("CREATE VIEW v AS FROM t WHERE k = $1", "cannot have parameters"),
        ("CREATE VIEW v AS FROM t; DROP TABLE v", "DROP VIEW"),
        ("CREATE TABLE u AS FROM t; CREATE OR REPLACE VIEW u AS FROM t", "DROP TABLE"),
        ("DROP VIEW v", 'no table or view "v"'),
        ("CREATE VIEW v AS FROM t; DROP TABLE t; FROM v", 'in the view "v": no table "t"'),
        (
            "CREATE VIEW a AS FROM t; CREATE VIEW b AS FROM a; CREATE OR REPLACE VIEW a AS FROM b",
            "defined by itself",
        ),
    ],
)
def test_mistakes(db, sql, message):
    with pytest.raises(riffle.Error, match=message):
        db.sql(sql)


def test_tables_count_against_the_memory_limit_until_dropped():
    db = riffle.connect(memory_limit="64MB", threads=2)
    create = "CREATE TABLE {} AS SELECT i * 3 FROM range(5000000) r(i)"
    db.sql(create.format("a"))
    with pytest.raises(riffle.Error, match="memory_limit"):
        db.sql(create.format("b"))
    db.sql("DROP TABLE a")
    assert rows(db, create.format("b")) == [(5_000_000,)]


@pytest.mark.parametrize(
    ("body", "scanned"),
    [
        ("FROM t WHERE k > 1", "t"),
        ("SELECT sum(k) AS k FROM t", "t"),
        ("FROM t WHERE random() < 2", "shared rows"),
        ("FROM t LIMIT 2", "shared rows"),
        ("SELECT sum(k / 3) AS k FROM t", "shared rows"),
        ("SELECT row_number() OVER () AS k FROM t", "shared rows"),
    ],
)
def test_a_cte_is_held_in_memory_only_if_two_runs_could_differ(db, body, scanned):
    result = db.sql(f"WITH c AS ({body}) FROM c EXCEPT FROM c")
    assert result.fetchall() == []
    scans = [op["table"] for op in result.profile()["operators"] if op["type"] == "scan"]
    assert scans == [scanned, scanned]
