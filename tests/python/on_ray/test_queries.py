"""What one connection does, first undisturbed and then under faults."""

import contextlib
import os
from pathlib import Path

import pyarrow as pa
import pytest
import ray
from pyarrow import flight

import riffle
from on_ray.faults import OPTIONS, QUERIES, UNORDERED, WORKERS, Run
from on_ray.rig import CPUS, EVENTS, MEMORY, NODES, run_with
from on_ray.workers import descendants, parent, wait_for, worker_pids


@pytest.fixture(scope="module")
def db(cluster):
    wait_for(lambda: not worker_pids(), "earlier workers to go")
    with cluster.riffle(**OPTIONS) as connection:
        yield connection


def test_workers_are_spread_and_reserve_their_share(db):
    assert isinstance(db, riffle.Connection)
    assert len(worker_pids()) == WORKERS
    assert len({parent(pid) for pid in worker_pids()}) == NODES
    left = {"CPU": NODES * CPUS - WORKERS, "memory": NODES * MEMORY - WORKERS * 400_000_000}
    wait_for(lambda: left.items() <= ray.available_resources().items(), "the reservations")


@pytest.mark.parametrize("sql", QUERIES["scan"])
def test_answers(cluster, db, sql):
    result = db.sql(sql)
    cluster.check(sql, result.to_arrow())
    assert result.profile()["exchanged_rows"] > 0
    assert max(stage["planned_tasks"] for stage in result.profile()["stages"]) == WORKERS


def test_a_table_in_memory_goes_with_the_plan(db):
    db.register("wanted", pa.table({"id": [5, EVENTS - 1, EVENTS]}))
    found = db.sql("SELECT id FROM events JOIN wanted USING (id) ORDER BY id").fetchall()
    assert found == [(5,), (EVENTS - 1,)]


JOIN = "SELECT count(*) n, sum(v + region) s FROM events JOIN dims ON "
ADAPTED = {
    "skip_empty_build": (JOIN + "events.k = dims.k WHERE name LIKE '%none%'", 0, 0),
    "coalesce_partitions": (JOIN + "events.k = dims.k WHERE v < 1000", 0, 1 << 26),
    # The planner cannot tell how few rows pass this filter.
    "broadcast_join": (JOIN + "events.k = dims.k WHERE (dims.k * 7919) % 6007 < 9", 1000, 0),
    "split_skew": (JOIN + "hot = dims.k", 0, 100_000),
}


@pytest.mark.parametrize("rule", ADAPTED)
def test_adaptive_rule_fires(cluster, db, rule):
    sql, broadcast, target = ADAPTED[rule]
    settings = {"broadcast_threshold_bytes": broadcast, "aqe_target_partition_bytes": target}
    result = run_with(db, sql, settings | {"stage_parallelism": 4})
    cluster.check(sql, result.to_arrow())
    assert rule in [adaptation["rule"] for adaptation in result.profile()["adaptations"]]


def test_a_call_without_the_token_is_refused(db):
    url = db._fleet._urls[0]
    assert url.startswith(f"grpc://{ray.util.get_node_ip_address()}:")
    with flight.connect(url) as client, pytest.raises(flight.FlightUnauthenticatedError):
        client.do_get(flight.Ticket(b"rows")).read_all()
    with pytest.raises(riffle.UserError, match="token"):
        riffle.connect(workers=[url], token="wrong").sql("FROM range(10)").fetchall()


@pytest.mark.parametrize("seed", range(10))
def test_fault(cluster, db, seed):
    Run(seed).check(cluster, db)


def test_rows_that_the_user_has_not_seen_are_taken_back(cluster, db):
    run = Run(0)
    # Short queues let no scan come this far until its first rows have been collected.
    run.sql, run.batches, run.settings = UNORDERED[0], 15, {"force_short_queues": True}
    run.check(cluster, db)
    (received,) = (op for op in run.profile["operators"] if op["type"] == "result")
    assert received["rows_in"] > EVENTS


def test_the_token_shows_nowhere(db):
    """Last, so that the logs also tell of deaths and restarts."""
    result = db.sql("SELECT count(DISTINCT k) FROM events")
    result.fetchall()
    shown = [result.profile(), db, vars(db._fleet), db.sql("SHOW ALL").fetchall()]
    places = {repr(one)[:40]: repr(one).encode() for one in shown}
    files = [
        Path(f"/proc/{p}/{n}") for p in descendants(os.getpid()) for n in ("cmdline", "environ")
    ]
    for file in [*files, *Path(os.environ["RAY_TMPDIR"]).rglob("*")]:
        with contextlib.suppress(OSError):
            places[file] = file.read_bytes() if file.is_file() else b""
    places["actors"] = b"".join(
        ray._private.state.state._connect_and_get_accessor().get_actor_table(None, None)
    )
    assert b"RiffleWorker" in places["actors"]
    token = db._fleet._options.token.encode()
    assert [place for place, content in places.items() if token in content] == []
