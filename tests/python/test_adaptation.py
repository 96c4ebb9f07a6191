"""Each adaptive rule changes the plan where it should, and only there."""

import re

import pytest

import riffle
from staged_shop import CUSTOMERS, ORDERS, SHUFFLE, Shop, hint

GROUPS = "SELECT cents % 10 AS digit, count(*) FROM orders GROUP BY digit"
BY_REGION = """SELECT region, count(*), sum(cents) FROM orders o {} JOIN customers c
    ON o.{} = c.customer GROUP BY region"""
JOINED = BY_REGION.format("", "customer")
# The footers do not show that no customer passes.
NOBODY = "(SELECT * FROM customers WHERE region = 'new')"
# The estimate of `customers` is above this, and its true size below.
MISJUDGED = {"broadcast_threshold_bytes": 150_000}
SMALL_TARGET = SHUFFLE | {"aqe_target_partition_bytes": 200_000}


@pytest.fixture(scope="module")
def shop(tmp_path_factory):
    return Shop(tmp_path_factory.mktemp("shop"))


def join_tasks(run):
    (join,) = run.operators("hash_join")
    return run.tasks_of(join)


def reasons(run, rule):
    return [change["reason"] for change in run.profile["adaptations"] if change["rule"] == rule]


@pytest.mark.parametrize("order", ["", "ORDER BY digit"])
@pytest.mark.parametrize(
    ("settings", "tasks"),
    [({}, 1), ({"aqeTargetPartitionBytes": 0}, 8), ({"adaptiveExecution": False}, 8)],
)
def test_small_partitions_are_coalesced(shop, order, settings, tasks):
    run = shop.run(f"{GROUPS} {order}", numGroupsLimit=100_000, **settings)
    assert run.tasks_of({"stage": 1}) == (8, tasks)
    assert run.rules == ({"coalesce_partitions"} if tasks == 1 else set())


def test_coalescing_stops_at_the_target_and_keeps_the_sides_of_a_join_aligned(shop):
    runs = [shop.run(JOINED, aqe_target_partition_bytes=450_000, **SHUFFLE) for _ in range(2)]
    assert join_tasks(runs[0]) == (8, 4)
    assert runs[0].profile["adaptations"] == runs[1].profile["adaptations"]


def test_coalescing_stays_within_the_limit_on_groups(shop):
    query = "SELECT cents, count(*) FROM orders GROUP BY cents"
    run = shop.run(query, num_groups_limit=ORDERS // 3)
    assert run.tasks_of({"stage": 1}) == (8, 4)
    with pytest.raises(riffle.Error, match="num_groups_limit"):
        shop.run(query, num_groups_limit=ORDERS // 3, stage_parallelism=1)


@pytest.mark.parametrize("settings", [SHUFFLE, MISJUDGED])
def test_no_rule_passes_the_limit_on_the_rows_of_a_join(shop, settings):
    run = shop.run(JOINED, max_rows_in_join=CUSTOMERS // 3, **settings)
    assert join_tasks(run) == (8, 4)
    assert "broadcast_join" not in run.rules


@pytest.mark.parametrize("target", [0, "64MB"])
def test_a_side_that_turns_out_small_is_broadcast(shop, target):
    run = shop.run(JOINED, aqe_target_partition_bytes=target, **MISJUDGED)
    assert "exchange: broadcast" not in run.plan
    assert "broadcast_join" in run.rules
    assert run.exchanged < CUSTOMERS + 100
    run = shop.run(JOINED, adaptive_execution=False, **MISJUDGED)
    assert (run.rules, run.exchanged > ORDERS * 0.99) == (set(), True)


@pytest.mark.parametrize(("kind", "may"), [("LEFT", True), ("RIGHT", False), ("FULL", False)])
def test_a_side_whose_unmatched_rows_are_kept_is_not_broadcast(shop, kind, may):
    run = shop.run(BY_REGION.format(kind, "customer"), **MISJUDGED)
    assert ("broadcast_join" in run.rules) == may


def test_a_shuffle_stays_if_a_later_step_relies_on_it(shop):
    query = (
        "SELECT customer, sum(cents * age) FROM orders JOIN customers USING (customer) GROUP BY 1"
    )
    assert "broadcast_join" not in shop.run(query, broadcast_threshold_bytes=100_000).rules


@pytest.mark.parametrize("select", ["id, age", "count(*), max(age)", "age, count(*)"])
def test_an_empty_build_skips_the_probe_but_not_a_total(shop, select):
    query = f"SELECT {select} FROM orders JOIN {NOBODY} USING (customer) GROUP BY ALL"
    run = shop.run(query, aqe_target_partition_bytes=0, **SHUFFLE)
    assert run.rules == {"skip_empty_build"}
    assert not run.operators("scan", table="orders")
    assert run.scan("customers")["rows_out"] == 0
    run = shop.run(query, adaptive_execution=False, **SHUFFLE)
    assert run.scan("orders")["rows_in"] == ORDERS


@pytest.mark.parametrize(
    "join",
    [
        f"LEFT JOIN {NOBODY} c USING (customer)",
        f"FULL JOIN {NOBODY} c USING (customer)",
        f"ANTI JOIN {NOBODY} c USING (customer)",
        f"JOIN (SELECT count(*) AS customer FROM {NOBODY}) c USING (customer)",
    ],
)
def test_an_empty_stage_skips_nothing_that_gives_rows(shop, join):
    run = shop.run(f"SELECT count(*), sum(cents) FROM orders {join}", **SHUFFLE)
    assert "skip_empty_build" not in run.rules


@pytest.mark.parametrize(
    ("kind", "may"), [("", True), ("LEFT", True), ("RIGHT", False), ("FULL", False)]
)
def test_a_hot_partition_is_split_unless_the_other_side_is_padded(shop, kind, may):
    run = shop.run(BY_REGION.format(kind, "product"), **SMALL_TARGET)
    assert ("split_skew" in run.rules) == may


@pytest.mark.parametrize("kind", ["SEMI", "ANTI"])
def test_a_hot_partition_of_a_semi_or_anti_join_is_split(shop, kind):
    query = f"""SELECT count(*), sum(cents) FROM orders o
        {kind} JOIN (FROM customers WHERE age > 9) c ON o.product = c.customer"""
    run = shop.run(query, aqe_target_partition_bytes=0, **SHUFFLE)
    assert (run.rules, join_tasks(run)) == ({"split_skew"}, (8, 8))


def test_several_hot_partitions_are_split(shop):
    (reason,) = reasons(shop.run(BY_REGION.format("", "seller"), **SMALL_TARGET), "split_skew")
    assert reason.count("tasks share") == 2


def test_a_hot_partition_of_a_merge_join_is_split(shop):
    query = BY_REGION.format("", "product").replace("SELECT", f"SELECT {hint('sorted')}")
    run = shop.run(query, exchange_mode="materialized", **SMALL_TARGET)
    assert run.operators("merge_join")
    assert "split_skew" in run.rules


def test_even_partitions_and_the_rows_of_a_group_are_not_split(shop):
    assert "split_skew" not in shop.run(JOINED, aqe_target_partition_bytes=1000, **SHUFFLE).rules
    query = """SELECT product, sum(cents * age) FROM orders o JOIN customers c
        ON o.product = c.customer GROUP BY product"""
    assert "split_skew" not in shop.run(query, **SMALL_TARGET).rules


def test_explain_analyze_shows_both_plans_and_the_sizes_between(shop):
    first, changes, final = re.split(
        "\nchanges:\n|\nfinal plan:\n", shop.explain(f"ANALYZE {JOINED}", **MISJUDGED)
    )
    assert first == "first plan:\n" + shop.explain(JOINED, **MISJUDGED)
    assert re.search(rf"broadcast_join, stage 2: stage 4 gave {CUSTOMERS} rows in .* KB", changes)
    assert "rejected" not in changes
    assert "exchange: broadcast" in final
    assert f"sent: {CUSTOMERS} rows" in final
