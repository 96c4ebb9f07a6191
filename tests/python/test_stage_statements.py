"""Every kind of statement, table and value gives in stages what it gives in one."""

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

import riffle
from support import write

ROWS = 3000
GROUPS = "SELECT id % 7 AS k, count(*) AS n FROM t GROUP BY k ORDER BY k"


@pytest.fixture(scope="module")
def table(tmp_path_factory):
    ids = range(ROWS)
    columns = {
        "id": ids,
        "moment": pa.array([n * 3600 for n in ids], pa.timestamp("s", "UTC")),
        "tags": [[n % 3] * (n % 4) if n % 5 else None for n in ids],
        "place": [{"city": f"city {n % 9}", "codes": [n % 2]} for n in ids],
        "extra": pa.array([[("key", n % 3)] for n in ids], pa.map_(pa.string(), pa.int64())),
    }
    return write(tmp_path_factory.mktemp("stages") / "t.parquet", columns, row_group_size=200)


def connect(table, **settings):
    db = riffle.connect(broadcast_threshold_bytes=0, time_zone="America/New_York", **settings)
    db.register("t", table)
    db.register("held", pa.table({"id": pa.array(range(300_000))}))
    db.sql("CREATE VIEW evens AS FROM t WHERE id % 2 = 0")
    return db


@pytest.fixture
def plain(table):
    return connect(table)


@pytest.fixture(params=[{}, {"exchange_mode": "materialized", "force_spill": True}], ids=str)
def staged(table, request):
    return connect(table, stage_parallelism=3, **request.param)


@pytest.mark.parametrize(
    "query",
    [
        "SELECT id FROM held WHERE id % 1000 = $1",
        "SELECT range % $1, count(*) FROM range(500000) GROUP BY 1 ORDER BY 1",
        "SELECT count(*) FROM evens JOIN held USING (id) JOIN range(99) ON id = range + $1",
        "SELECT a.*, b.place FROM t a JOIN t b ON a.id = b.id + $1 ORDER BY a.id",
        "FROM t ORDER BY id % $1 DESC LIMIT 20",
        "SELECT tags, place, count(*) + $1 FROM t GROUP BY ALL ORDER BY min(id)",
        "SELECT id % $1, list(place ORDER BY id) FROM t GROUP BY 1 ORDER BY 1",
        "SELECT date_trunc('day', moment), min(moment::VARCHAR) FROM t "
        "WHERE hour(moment) > $1 GROUP BY 1 ORDER BY 1",
        "SELECT count(DISTINCT now() + INTERVAL (id % $1) DAY) FROM t",
        # A join with the same key twice, and an order by constants.
        "SELECT id FROM t WHERE (id, id) IN (SELECT id, id % 50 + $1 - 3 FROM t) ORDER BY id",
        "SELECT id % $1 FROM evens WHERE id < 4 UNION "
        "SELECT grouping(id, moment) FROM t GROUP BY CUBE (id, moment) ORDER BY 1",
        # A join whose filter has its scan in another stage.
        "SELECT count(*) FROM t a JOIN t b ON a.id % 90 = b.id AND a.id = b.id "
        "WHERE b.id % 99 = $1",
    ],
)
def test_a_query(staged, plain, query):
    result = staged.sql(query, [3])
    assert result.to_arrow() == plain.sql(query, [3]).to_arrow()
    assert result.profile()["exchanged_rows"] > 0


def test_no_broadcast_is_proposed_that_would_pass_the_thread_budget(tmp_path):
    db = riffle.connect(stage_parallelism=8, broadcast_threshold_bytes=40)
    rows = {"id": [0, 1], "u": ["a", "b"], "m": [9.5, 9.5]}
    db.register("t", write(tmp_path / "t.parquet", rows, row_group_size=1))
    db.register("held", pa.table({"m": pa.array([None, None], pa.float64())}))
    result = db.sql(
        "SELECT id, (SELECT count(*) FROM held WHERE t.m IS NOT DISTINCT FROM held.m), "
        "avg(m) OVER (PARTITION BY u ORDER BY u) FROM t"
    )
    assert sorted(result.fetchall()) == [(0, 0, 9.5), (1, 0, 9.5)]
    assert result.profile()["rejected_adaptations"] == []


def test_a_long_chain_of_joins(staged):
    joins = "".join(f" LEFT JOIN t t{n + 1} ON t{n}.id + 1 = t{n + 1}.id" for n in range(40))
    result = staged.sql(f"SET timeout_ms = 60000; SELECT count(t40.id) FROM t t0{joins}")
    assert result.fetchall() == [(ROWS - 40,)]
    assert len(result.profile()["stages"]) > 40


def test_copy(staged, plain, tmp_path):
    query = "SELECT id, tags FROM t ORDER BY id % 10, id DESC"
    result = staged.sql(f"COPY ({query}) TO '{tmp_path}/out.parquet'")
    assert result.fetchall() == [(ROWS,)]
    assert result.profile()["exchanged_rows"] == ROWS
    written = pq.read_table(tmp_path / "out.parquet")
    assert written.to_pylist() == plain.sql(query).to_arrow().to_pylist()


def test_a_copy_that_fails_leaves_no_file(staged, tmp_path):
    query = "SELECT (id::VARCHAR || CASE WHEN id = 2900 THEN 'x' ELSE '' END)::INT FROM t"
    with pytest.raises(riffle.UserError, match="2900x"):
        staged.sql(f"COPY ({query}) TO '{tmp_path}/out.parquet'")
    assert list(tmp_path.iterdir()) == []


def test_create_table_counts_the_work_of_its_stages(staged, plain):
    ours, theirs = (db.sql(f"CREATE TABLE made AS {GROUPS}").profile() for db in (staged, plain))
    assert staged.sql("FROM made").fetchall() == plain.sql(GROUPS).fetchall()
    assert ours["exchanged_rows"] > 0
    for counter in ("bytes_decompressed", "pages_read"):
        assert ours[counter] == theirs[counter] > 0
