"""Where a plan is cut into stages, and how little crosses the exchanges."""

import numpy as np
import pytest

import riffle
from staged_shop import CUSTOMERS, ORDERS, SHUFFLE, Shop, hint
from support import write

BY_REGION = """SELECT {} region, count(*), sum(cents) FROM orders JOIN customers USING (customer)
    GROUP BY region"""
SHIPPED = "SELECT {} count(*), sum(cents), sum(grams) FROM orders JOIN shipments USING (id)"
DEAREST = "SELECT * FROM orders ORDER BY cents DESC LIMIT 10"


@pytest.fixture(scope="module")
def shop(tmp_path_factory):
    return Shop(tmp_path_factory.mktemp("shop"))


@pytest.mark.parametrize("settings", [{"stage_parallelism": 1}, {"use_multistage_engine": False}])
def test_one_stage_exchanges_nothing(shop, settings):
    run = shop.run(BY_REGION.format(""), **settings)
    assert (len(run.profile["stages"]), run.exchanged) == (1, 0)
    assert "exchange" not in run.plan


def test_a_total_gathers_one_row_from_each_task(shop):
    run = shop.run("SELECT count(*), avg(cents) FROM orders WHERE cents % 2 = 0")
    assert "exchange: gather" in run.plan
    assert (run.tasks_of(run.scan("orders")), run.exchanged) == ((8, 8), 8)


@pytest.mark.parametrize("mode", ["streaming", "materialized"])
def test_only_partial_groups_cross_a_hash_exchange(shop, mode):
    run = shop.run("SELECT cents % 10, avg(id) FROM orders GROUP BY 1", exchange_mode=mode)
    assert "exchange: hash" in run.plan
    assert f"stage 2: 8 tasks, {mode}" in run.plan
    assert run.exchanged == 8 * 10 + 10


def test_distinct_values_are_spread_over_the_tasks_even_for_one_group(shop):
    run = shop.run("SELECT count(DISTINCT customer) FROM orders")
    assert "partial distinct customer" in run.plan
    assert "exchange: hash customer" in run.plan
    assert CUSTOMERS < run.exchanged <= 8 * (CUSTOMERS + 2)


def test_a_scan_is_split_after_pruning(shop):
    run = shop.run("SELECT sum(cents) FROM orders WHERE id >= 65000")
    assert run.tasks_of(run.scan("orders")) == (3, 3)


def test_each_task_sends_its_top_rows_and_only_the_winners_are_fetched(shop):
    run = shop.run(DEAREST)
    (fetch,) = run.operators("fetch")
    assert run.scan("orders")["columns"] == ["cents"]
    assert (fetch["stage"], fetch["rows_out"]) == (0, 10)
    assert run.exchanged <= 8 * 10
    early = shop.run(DEAREST, late_materialization=False)
    assert run.profile["bytes_decompressed"] < early.profile["bytes_decompressed"]


@pytest.mark.parametrize("merges", [True, False])
def test_a_receiver_merges_or_sorts(shop, merges):
    run = shop.run(
        "SELECT id FROM orders ORDER BY customer, id",
        streaming_sorted_mailbox_receive=merges,
        streaming_sorted_mailbox_receive_block_size=500,
    )
    kind = "merge" if merges else "sort"
    assert [op["rows_out"] for op in run.operators(kind, stage=0, receive=kind)] == [ORDERS]


def test_a_small_side_is_broadcast_and_a_large_one_shuffled(shop):
    run = shop.run(BY_REGION.format(""))
    assert "exchange: broadcast" in run.plan
    assert "join filter" in run.plan
    assert run.exchanged <= CUSTOMERS + 8 * 4 + 4
    run = shop.run(BY_REGION.format(""), **SHUFFLE)
    assert run.plan.count("exchange: hash customer") == 2
    assert "join filter" not in run.plan
    assert run.exchanged > ORDERS * 0.99


def test_a_merge_join_runs_above_two_merging_receivers(shop):
    run = shop.run(SHIPPED.format(hint("sorted")))
    (join,) = run.operators("merge_join")
    assert len(run.operators("merge", stage=join["stage"], receive="merge")) == 2
    assert run.tasks_of(join) == (8, 8)


@pytest.mark.parametrize("strategy", ["hash", "sorted"])
def test_a_colocated_join_has_no_shuffle(shop, strategy):
    run = shop.run(SHIPPED.format(hint(strategy, colocated=True)))
    assert run.plan.count("divided into 8 ranges of: id") == 2
    assert run.scan("orders")["stage"] == run.scan("shipments")["stage"]
    assert run.exchanged == 8


def test_a_false_hint_of_colocation_changes_no_answer(shop):
    query = "SELECT {} count(*), sum(grams) FROM orders o JOIN shipments s ON o.cents = s.id"
    run = shop.run(query.format(hint("hash", colocated=True)), **SHUFFLE)
    assert run.scan("orders")["stage"] != run.scan("shipments")["stage"]


def test_a_side_that_is_not_colocated_is_sent_to_the_ranges_of_the_other(shop):
    query = "SELECT {} count(*), sum(age) FROM orders o JOIN customers c ON o.id = c.customer * 20"
    run = shop.run(query.format(hint("hash", colocated=True)), **SHUFFLE)
    assert "exchange: range" in run.plan
    assert run.exchanged == CUSTOMERS + 8


@pytest.mark.parametrize(
    "probe", ["orders", "(SELECT customer, sum(cents) AS cents FROM orders GROUP BY customer)"]
)
def test_a_dynamic_broadcast_filters_the_scans_of_its_probe_side(shop, probe):
    query = f"""SELECT {{}} sum(cents) FROM {probe} o JOIN customers c ON o.customer = c.customer
        WHERE age = 7"""
    run = shop.run(query.format(hint("dynamic_broadcast")), **SHUFFLE)
    assert run.scan("orders")["rows_out"] < ORDERS / 20
    assert shop.run(query.format(""), **SHUFFLE).scan("orders")["rows_out"] > ORDERS * 0.9


def test_an_empty_dynamic_broadcast_runs_no_probe_task(shop):
    run = shop.run(
        f"""SELECT {hint("dynamic_broadcast")} id FROM orders
        WHERE customer IN (SELECT customer FROM customers WHERE region = 'new') ORDER BY id"""
    )
    assert {"id": 1, "planned_tasks": 8, "tasks": 0, "retries": 0} in run.profile["stages"]
    assert not run.operators("scan", table="orders")


def test_a_cut_off_reaches_a_throttled_scan_in_an_earlier_stage(shop):
    query = """SELECT id, age FROM orders JOIN customers USING (customer)
        ORDER BY cents DESC LIMIT 10"""
    run = shop.run(query, back_pressure_throttle_time_upper_bound=60_000, **SHUFFLE)
    scan, (join,) = run.scan("orders"), run.operators("hash_join")
    assert scan["stage"] > join["stage"]
    assert scan["throttle_rounds"] > 0
    assert join["probe_rows"] < ORDERS / 10
    (join,) = shop.run(query, enable_topn_runtime_filter=False, **SHUFFLE).operators("hash_join")
    assert join["probe_rows"] > ORDERS * 0.9


def test_enough_stops_earlier_stages_and_they_still_report(shop):
    pairs = "SELECT a.id FROM orders a JOIN orders b USING (product)"
    result = shop.connect(**SHUFFLE).sql(f"SELECT a.id FROM ({pairs}) a LIMIT 5")
    assert len(result.fetchall()) == 5
    (join,) = (op for op in result.profile()["operators"] if op["type"] == "hash_join")
    assert 5 <= join["rows_out"] < 100 * ORDERS

    query = f"""SELECT {hint("sorted")} id, grams FROM orders JOIN shipments USING (id)
        ORDER BY id, grams LIMIT 5"""
    run = shop.run(query, force_short_queues=True, sorted_selection_merge_block_size=100)
    assert 0 < run.scan("orders")["rows_out"] < ORDERS


def test_groups_of_a_clustered_key_and_their_joins_need_no_shuffle(tmp_path):
    keys = np.arange(600_000) // 2
    for name, columns in {"parts": {"k": keys, "n": keys % 7}, "wholes": {"k": keys[::2]}}.items():
        write(tmp_path / f"{name}.parquet", columns, row_group_size=20_000)
    query = f"""SELECT count(*), sum(total) FROM '{tmp_path}/wholes.parquet' JOIN
        (SELECT k, sum(n) AS total FROM '{tmp_path}/parts.parquet' GROUP BY k) USING (k)"""
    result = riffle.connect(stage_parallelism=3, broadcast_threshold_bytes=1000).sql(query)
    assert result.fetchall() == [(300_000, int((keys % 7).sum()))]
    assert result.profile()["exchanged_rows"] == 3
