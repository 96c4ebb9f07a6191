"""The throttle keeps a scan from flooding a join until the top-N above has a cut-off."""

import duckdb
import numpy as np
import pytest

import riffle
from support import write

ORDERS = 100_000
FANOUT = """
    SELECT o.id, o.cents, f.offer FROM orders o JOIN offers f ON o.category = f.category {where}
    ORDER BY o.cents DESC, o.id, f.offer LIMIT 20 OFFSET {offset}"""
NO_ROWS = "WHERE (o.id + f.offer) % 7 = 9"


@pytest.fixture(scope="module")
def tables(tmp_path_factory):
    folder, draw = tmp_path_factory.mktemp("tables"), np.random.default_rng(1)
    orders = {
        "id": np.arange(ORDERS),
        "cents": draw.integers(0, 10**6, ORDERS),
        "category": draw.integers(0, 50, ORDERS),
    }
    offers = {"offer": np.arange(250), "category": np.arange(250) % 50}
    return {
        "orders": write(folder / "orders.parquet", orders, row_group_size=25_000),
        "offers": write(folder / "offers.parquet", offers),
    }


def check(tables, where="", offset=0, **settings):
    """Compares the answer with DuckDB's. Returns the scan's profile, and the rows probed."""
    query = FANOUT.format(where=where, offset=offset)
    db = riffle.connect(**{"threads": 4, "topn_filter_back_pressure_mode": 2} | settings)
    oracle = duckdb.connect()
    for name, path in tables.items():
        db.register(name, path)
        oracle.read_parquet(str(path)).create_view(name)
    result = db.sql(query)
    assert result.fetchall() == oracle.sql(query).fetchall()
    operators = result.profile()["operators"]
    (scan,) = (op for op in operators if op["type"] == "scan" and op["table"] == "orders")
    (join,) = (op for op in operators if op["type"] == "hash_join")
    return scan, join["probe_rows"]


@pytest.mark.parametrize("threads", [1, 4])
def test_one_round_gives_a_cut_off_that_drops_most_rows(tables, threads):
    scan, probed = check(tables, threads=threads, back_pressure_throttle_time_upper_bound=60_000)
    assert scan["throttle_rounds"] == 1
    assert scan["throttle_selectivity"] <= 0.1
    assert scan["throttle_pauses"] <= (threads > 1)
    assert probed <= ORDERS / 60
    assert check(tables, enable_topn_runtime_filter=False)[1] == ORDERS


@pytest.mark.parametrize("name", ["back_pressure_max_rounds", "back_pressure_back_rounds"])
def test_the_rounds_run_out_if_no_cut_off_comes(tables, name):
    scan, probed = check(tables, where=NO_ROWS, **{name: 5})
    assert (scan["throttle_rounds"], scan["throttle_selectivity"], probed) == (5, 1, ORDERS)


@pytest.mark.parametrize(
    "name",
    [
        "topn_filter_back_pressure_mode",
        "back_pressure_max_rounds",
        "back_pressure_throttle_time_upper_bound",
    ],
)
def test_zero_turns_it_off(tables, name):
    scan, probed = check(tables, **{name: 0})
    assert scan.get("throttle_rounds", 0) == scan.get("throttle_pauses", 0) == 0
    assert probed > ORDERS / 60


@pytest.mark.parametrize("offset", [5 * ORDERS, 2**61])
def test_a_huge_offset_never_pauses(tables, offset):
    scan, probed = check(tables, offset=offset)
    assert (scan.get("throttle_pauses", 0), probed) == (0, ORDERS)


def test_it_pauses_while_another_thread_has_rows_in_flight(tables):
    """Whether a thread asks for rows just then is a matter of timing, so this tries a few times."""
    settings = {"back_pressure_max_rounds": 8, "back_pressure_throttle_time_upper_bound": 60_000}
    scans = (check(tables, where=NO_ROWS, **settings)[0] for _ in range(50))
    assert any(0 < scan["throttle_pauses"] <= scan["throttle_rounds"] for scan in scans)


def test_a_query_may_end_while_the_timer_runs(tables):
    for _ in range(10):
        scan, _ = check(tables, back_pressure_throttle_time_upper_bound=1)
        assert scan["throttle_rounds"] >= 1
