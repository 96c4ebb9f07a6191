"""A join whose build side has no row that could match reads nothing of its probe side."""

import duckdb
import numpy as np
import pyarrow as pa
import pytest

import riffle
from support import PATIENCE_SECONDS, write

ROWS = 200_000
HASH = "/*+ joinOptions(join_strategy='hash') */"
# Statistics cannot tell that these have no row, or no key.
BUILDS = {
    "no_rows": "(SELECT k, v FROM small WHERE v % 2 = 5)",
    "null_keys": "(SELECT k, v FROM small WHERE v % 2 = 1)",
}
PROBES = {
    "table": "big",
    "groups": "(SELECT n AS k, sum(k) AS n FROM big GROUP BY big.n)",
    "window": "(SELECT k, rank() OVER (ORDER BY n % 977) AS n FROM big)",
    "top": "(SELECT k, n FROM big ORDER BY n % 977, n LIMIT 100000)",
    "join": "(SELECT x.k, y.n FROM big x LEFT JOIN big y ON x.n = y.n + 1)",
    "union": "(SELECT k, n FROM big UNION ALL SELECT n, k FROM big)",
}


@pytest.fixture(scope="module")
def tables(tmp_path_factory):
    folder = tmp_path_factory.mktemp("tables")
    values = np.arange(20)
    small = {"k": pa.array(values, mask=values % 2 == 1), "v": values}
    big = {"k": np.arange(ROWS) % 1000, "n": np.arange(ROWS)}
    return {
        "small": write(folder / "small.parquet", small),
        "big": write(folder / "big.parquet", big, row_group_size=50_000),
    }


def check(tables, query, **settings):
    """Compares the answer with DuckDB's. Returns the rows of `big` read, and the adaptations."""
    db, oracle = riffle.connect(**{"threads": 3} | settings), duckdb.connect()
    for name, path in tables.items():
        db.register(name, path)
        oracle.read_parquet(str(path)).create_view(name)
    result = db.sql(query)
    assert sorted(result.fetchall(), key=str) == sorted(oracle.sql(query).fetchall(), key=str)
    profile = result.profile()
    scans = [op for op in profile["operators"] if op["type"] == "scan" and op["table"] == "big"]
    return sum(op["rows_in"] for op in scans), [each["rule"] for each in profile["adaptations"]]


@pytest.mark.parametrize("build", BUILDS)
@pytest.mark.parametrize("probe", PROBES)
def test_nothing_below_the_probe_side_runs(tables, build, probe):
    joined = f"{PROBES[probe]} p JOIN {BUILDS[build]} b ON p.k = b.k"
    query = f"SELECT {HASH} count(*), sum(p.n) FROM {joined}"
    assert check(tables, query) == (0, ["skip_empty_build"])


@pytest.mark.parametrize("force_spill", [False, True])
@pytest.mark.parametrize("build", BUILDS)
@pytest.mark.parametrize(
    "query",
    [
        "SELECT n, v FROM big RIGHT JOIN {} b USING (k)",
        "SELECT n FROM big WHERE k IN (SELECT k FROM {})",
        "SELECT v FROM {} b WHERE EXISTS (SELECT 1 FROM big WHERE big.k = b.k)",
        "SELECT v FROM {} b WHERE NOT EXISTS (SELECT 1 FROM big WHERE big.k = b.k)",
    ],
)
def test_every_kind_that_emits_no_probe_row_skips(tables, query, build, force_spill):
    work = check(tables, query.format(BUILDS[build]), force_spill=force_spill)
    assert work == (0, ["skip_empty_build"])


@pytest.mark.parametrize("build", BUILDS)
@pytest.mark.parametrize(
    "query",
    [
        "SELECT sum(n), count(v) FROM big LEFT JOIN {} b USING (k)",
        "SELECT sum(n), count(v) FROM big FULL JOIN {} b USING (k)",
        "SELECT sum(n) FROM big WHERE NOT EXISTS (SELECT 1 FROM {} b WHERE big.k = b.k)",
        "SELECT sum(n) FROM big WHERE k NOT IN (SELECT k FROM {})",
    ],
)
def test_joins_that_emit_unmatched_rows_read_them(tables, query, build):
    assert check(tables, query.format(BUILDS[build])) == (ROWS, [])


def test_null_keys_that_can_match_are_probed(tables):
    probe = "(SELECT nullif(k, 7) AS k FROM big)"
    build = BUILDS["null_keys"]
    query = f"SELECT count(*) FROM {probe} p JOIN {build} b ON p.k IS NOT DISTINCT FROM b.k"
    assert check(tables, query) == (ROWS, [])


def test_a_limit_stops_a_probe_that_is_searching(tables):
    """The first batch matches at once. Every later row would be compared with all the others."""
    db = riffle.connect(threads=2, timeout_ms=PATIENCE_SECONDS * 100)
    db.register("big", tables["big"])
    exists = "SELECT 1 FROM big y WHERE y.n % 7 = 0 AND x.n < 50000 + (x.k * y.n) % 1"
    query = f"SELECT n FROM big x WHERE EXISTS ({exists}) LIMIT 3"
    assert len(db.sql(query).fetchall()) == 3
