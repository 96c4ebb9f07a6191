"""Queries at and past the limits on size, run where the stack or the memory is small."""

import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor

import pyarrow as pa
import pytest

import riffle
from support import IS_SANITIZED


def run_on_small_stack(sql):
    db = riffle.connect()
    db.register("t", pa.table({"a0": [1]}))
    # Sanitizers make frames many times as large.
    usual = threading.stack_size(64 << 20 if IS_SANITIZED else 512 << 10)
    try:
        with ThreadPoolExecutor(1) as pool:
            return pool.submit(lambda: db.sql(sql).fetchall()).result()
    finally:
        threading.stack_size(usual)


def alias_chain(step, length):
    items = (f"{step.replace('@', f'a{n}')} AS a{n + 1}" for n in range(length))
    return f"SELECT {', '.join(items)} FROM t"


def subqueries(item, depth):
    return f"SELECT {item} AS a0 FROM (" * depth + "FROM t" + ")" * depth


def cte_chain(body, length):
    items = (f"c{n + 1} AS ({body.replace('@', f'c{n}')})" for n in range(length))
    return f"WITH c0 AS (FROM t), {', '.join(items)} FROM c{length}"


def view_chain(body, length):
    views = (f"CREATE VIEW v{n + 1} AS {body.replace('@', f'v{n}')};" for n in range(length))
    return f"CREATE VIEW v0 AS FROM t; {' '.join(views)} FROM v{length}"


def joins(tables):
    return "FROM t" + "".join(f" JOIN t AS t{n} USING (a0)" for n in range(1, tables))


WITHIN = {
    "joins": (joins(64), 1),
    "unions": ("SELECT count(*) FROM (FROM t" + " UNION ALL FROM t" * 1999 + ")", 2000),
    "intersections": ("FROM t" + " INTERSECT FROM t" * 80, 1),
    "scalar_subqueries": ("SELECT " + "(SELECT " * 48 + "1" + " FROM t)" * 48, 1),
    "sibling_subqueries": ("SELECT 0" + " + (FROM t)" * 240, 240),
    "ctes": (cte_chain("SELECT max(a0) AS a0 FROM @", 80), 1),
    "views": (view_chain("SELECT a0 + 1 AS a0 FROM @", 70), 71),
    "sum": ("SELECT a0" + " + a0" * 250 + " AS s FROM t WHERE s > 0 ORDER BY s LIMIT 1", 251),
    "calls": ("SELECT " + "abs(" * 250 + "a0" + ")" * 250 + " FROM t", 1),
    "cases": ("SELECT " + "CASE WHEN a0 = 1 THEN " * 240 + "7" + " END" * 240 + " FROM t", 7),
    "subqueries": (subqueries("a0 + 1", 60), 61),
    "aliases": (f"SELECT a250 FROM ({alias_chain('@ + 1', 250)})", 251),
    "and": ("FROM t WHERE " + " AND ".join(f"a0 <> {n}" for n in range(2, 100_000)), 1),
    "or": ("FROM t WHERE " + " OR ".join(f"a0 = {n}" for n in range(100_000)), 1),
    "in": (f"FROM t WHERE a0 IN {tuple(range(100_000))}", 1),
}

BEYOND = {
    "joins": (joins(65), "at most 64 tables"),
    "commas": ("FROM t" + ", t" * 100_000, "at most 64 tables"),
    "unions": ("FROM t" + " UNION ALL FROM t" * 20_000, "20000 steps"),
    "intersections": ("FROM t" + " INTERSECT FROM t" * 10_000, "256 steps"),
    "scalar_subqueries": ("SELECT " + "(SELECT " * 100 + "1" + ")" * 100, "256 levels deep"),
    "tall_subqueries": ("SELECT " + "(SELECT " * 40 + "1" + (" + 1" * 200 + ")") * 40, "levels"),
    "tall_filters": (
        "SELECT " + "count() FILTER (" * 99 + "1" + (" + 1" * 99 + ")") * 99,
        "levels",
    ),
    "sibling_subqueries": ("SELECT 0" + ", (FROM t)" * 5000, "256 steps"),
    "chained_subqueries": (alias_chain("(SELECT @)", 2000), "256 (steps|levels)"),
    "ctes": (cte_chain("FROM @", 5000), "256 steps"),
    "doubling_ctes": (cte_chain("FROM @ UNION ALL FROM @", 60), "20000 steps"),
    "views": (view_chain("FROM @", 100), "256 levels deep"),
    "doubling_views": (view_chain("FROM @ UNION ALL FROM @", 30), "20000 steps"),
    "window_of_itself": ("SELECT rank() OVER w WINDOW w AS (ORDER BY rank() OVER w)", "levels"),
    "sum": ("SELECT 1" + " + 1" * 100_000, "256 levels deep"),
    "aliases": (alias_chain("@ + 1", 10_000), "256 levels deep"),
    "constant_aliases": (alias_chain("[@]", 10_000).replace("[a0]", "[1]"), "levels deep"),
    "doubling_aliases": (alias_chain("@ + @", 100), "parts"),
    "doubling_subqueries": (subqueries("a0 + a0", 50), "parts"),
    "deep_subqueries": (subqueries("a0" + " + 1" * 100, 50), "256 levels deep"),
    "doubling_between": (
        "SELECT " + "(" * 60 + "a0 = 1" + ") BETWEEN false AND true" * 60 + " FROM t",
        "parts",
    ),
    "row": (f"FROM t WHERE ({'a0, ' * 1000}) < ({'1, ' * 1000})", "at most 64 values"),
}


@pytest.mark.parametrize("name", WITHIN)
def test_a_query_within_the_limits_runs(name):
    sql, answer = WITHIN[name]
    assert run_on_small_stack(sql) == [(answer,)]


@pytest.mark.parametrize("name", BEYOND)
def test_a_query_beyond_the_limits_is_refused(name):
    sql, message = BEYOND[name]
    with pytest.raises(riffle.Error, match=message):
        run_on_small_stack(sql)


CAPPED = """
import resource, sys
import riffle

language, has_caps = sys.argv[1:]
if has_caps:
    resource.setrlimit(resource.RLIMIT_DATA, (3 << 30, 3 << 30))
    resource.setrlimit(resource.RLIMIT_CPU, (30, 30))
db = riffle.connect(threads=2)
db.sql("CREATE TABLE t AS SELECT 1 AS a0")
try:
    print(getattr(db, language)(sys.stdin.read()).fetchall())
except riffle.Error as error:
    print(str(error).splitlines()[0])
"""


def run_under_caps(language, query):
    """The rows, or the error, from a process with little memory and processor time."""
    has_caps = "" if IS_SANITIZED else "yes"
    command = [sys.executable, "-c", CAPPED, language, has_caps]
    return subprocess.run(
        command, input=query, stdout=subprocess.PIPE, text=True, check=True
    ).stdout


def stars(count, table):
    return f"SELECT {'*, ' * count} FROM ({table})"


# The language, the query's start, what is repeated and how often, its end, and the error.
HUGE = {
    "text": ("sql", "SELECT '", "x", 64 << 20, "'", "longer than 64 MiB"),
    "ppl_text": ("ppl", "source=t", " ", 64 << 20, "", "longer than 64 MiB"),
    "tokens": ("sql", "SELECT a0", ",a0", 10**7, "", "4000000 words"),
    "ppl_tokens": ("ppl", "source=t | fields a0", ",a0", 10**7, "", "4000000 words"),
    "in": ("sql", "FROM t WHERE a0 IN (1", ",1", 10**6, ")", "1000000 items"),
    "ppl_in": ("ppl", "source=t | where a0 in (1", ",1", 10**6, ")", "1000000 items"),
    "selects": ("sql", "FROM t", " UNION FROM t", 10**6, "", "250000 SELECTs"),
    "tables": ("sql", "FROM t", ",t", 10**7, "", "250000 SELECTs"),
    "ppl_commands": ("ppl", "source=t", "|head", 10**7, "", "250000 SELECTs"),
    "columns": ("sql", "SELECT *", ",*", 10**4, f" FROM ({stars(10**4, 'FROM t')})", "100000 col"),
    "all_columns": (
        "sql",
        f"WITH w AS ({stars(10**4, 'FROM t')}) SELECT 1",
        " UNION ALL SELECT 1 FROM w",
        10**4,
        "",
        "2000000 columns in all",
    ),
}


@pytest.mark.parametrize("name", HUGE)
def test_a_huge_query_is_refused_under_caps_on_memory_and_time(name):
    language, start, step, count, end, message = HUGE[name]
    assert message in run_under_caps(language, start + step * count + end)


def test_the_longest_list_runs_under_the_same_caps():
    items = ",".join(map(str, range(10**6)))
    assert run_under_caps("sql", f"FROM t WHERE a0 IN ({items})") == "[(1,)]\n"


def test_thousands_of_keys_and_aggregates_keep_their_places():
    count = 2000
    keys = ", ".join(f"a0 + {n}" for n in range(count))
    sums = ", ".join(f"max(a0 - {n})" for n in range(count))
    rows = run_on_small_stack(
        f"SELECT {keys}, {sums} FROM t GROUP BY {keys} ORDER BY {sums}, {keys}"
    )
    assert rows == [(*range(1, count + 1), *range(1, 1 - count, -1))]


def test_one_of_thousands_of_filters_still_guards_a_later_one():
    db = riffle.connect()
    db.register("t", pa.table({"n": range(3000), "s": [str(n) if n else "x" for n in range(3000)]}))
    filters = " AND ".join(f"n + {n} <> {2 * n}" for n in range(1, 2000))
    query = f"SELECT count(*) FROM t WHERE {filters} AND s <> 'x' AND s::INT < 2500"
    assert db.sql(query).fetchall() == [(500,)]


def test_thousands_of_fields_keep_their_places_in_a_pipeline():
    db, numbers = riffle.connect(), range(3000)
    db.register("t", pa.table({f"a{n}": [n] for n in numbers}))
    rows = db.ppl(
        f"source=t | eval {', '.join(f'b{n} = t.A{n} + 1' for n in numbers)}"
        f" | rename {', '.join(f'b{n} as c{n}' for n in numbers)} | fields - a* | rename c* as d*"
    ).to_arrow()
    assert list(rows.to_pydict().items()) == [(f"d{n}", [n + 1]) for n in numbers]
