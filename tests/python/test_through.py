"""Order and the cut-off pass through joins, groups and windows, and only where that is sound."""

import re

import duckdb
import numpy as np
import pyarrow as pa
import pytest

import riffle
from support import write

ORDERS = 120_000
CUSTOMERS = 2_000
LAYOUT = {
    "row_group_size": 20_000,
    "data_page_size": 8192,
    "write_page_index": True,
    "use_dictionary": False,
}
NO_MERGE = {"sorted_selection_merge_enabled": False}
NO_CUT_OFF = {"enable_topn_runtime_filter": False}
ALL_OFF = NO_MERGE | NO_CUT_OFF | {"late_materialization": False}
SORTED = "/*+ joinOptions(join_strategy='sorted') */"
HASH = "/*+ joinOptions(join_strategy='hash') */"


class Shop:
    """`orders` and `parcels` are stored in the order of `id`, and `orders` of `ts` too."""

    def __init__(self, folder):
        draw = np.random.default_rng(5)
        order, parcel, customer = np.arange(ORDERS), np.arange(ORDERS), np.arange(CUSTOMERS)
        offer = np.arange(200)
        tables = {
            "orders": {
                "id": order,
                "ts": pa.array(order * 1_000_000, pa.timestamp("us")),
                "customer": draw.integers(0, CUSTOMERS + 100, ORDERS),
                "kind": order % 20,
                "cents": draw.permutation(ORDERS),
                "code": np.where(order % 20 == 0, order.astype(str), "none"),
                "note": [f"order {n} is to be left with a neighbour" for n in order],
            },
            "parcels": {"parcel": parcel, "id": parcel // 2 * 3, "grams": draw.permutation(ORDERS)},
            "customers": {
                "customer": draw.permutation(CUSTOMERS),
                "region": customer % 5,
                "name": [f"customer number {n} of the shop" for n in customer],
            },
            "offers": {"offer": offer, "kind": offer % 20},
        }
        self.oracle = duckdb.connect(config={"threads": 1})
        self.paths = {}
        for name, columns in tables.items():
            self.paths[name] = str(write(folder / f"{name}.parquet", columns, **LAYOUT))
            self.oracle.read_parquet(self.paths[name]).create_view(name)

    def sql(self, query, **settings):
        db = riffle.connect(**{"threads": 2} | settings)
        for name, path in self.paths.items():
            db.register(name, path)
        return db.sql(query)

    def plan(self, query, **settings):
        return "\n".join(line for (line,) in self.sql(f"EXPLAIN {query}", **settings).fetchall())

    def check(self, query, **settings):
        """The profile of a query whose answer is DuckDB's."""
        result = self.sql(query, **settings)
        assert result.fetchall() == self.oracle.sql(query).fetchall()
        return result.profile()


@pytest.fixture(scope="module")
def shop(tmp_path_factory):
    return Shop(tmp_path_factory.mktemp("shop"))


def total(profile, kind, key="rows_out", table=None):
    chosen = [op for op in profile["operators"] if op["type"] == kind]
    return sum(op[key] for op in chosen if table in (None, op.get("table")))


FAN_OUT = (
    "SELECT id, cents, offer FROM orders JOIN offers USING (kind) ORDER BY cents, offer LIMIT 20"
)
PARCELS = "o.id, cents, parcel FROM orders o {} JOIN parcels p ON o.id = p.id"
MINUTES = "SELECT date_trunc('minute', ts) AS m, {} FROM orders GROUP BY m ORDER BY m {} LIMIT 5"
BOTH = "(SELECT id, cents AS n FROM orders UNION ALL SELECT id, grams FROM parcels {})"


@pytest.mark.parametrize(
    ("query", "shown"),
    [
        (f"SELECT {PARCELS.format('')} ORDER BY o.id, parcel LIMIT 9", "inner merge join"),
        (f"SELECT {PARCELS.format('')} ORDER BY p.id, parcel LIMIT 9 OFFSET 50", "merge join"),
        (f"SELECT {PARCELS.format('LEFT')} ORDER BY o.id DESC, parcel LIMIT 9", "merge join"),
        (f"SELECT {PARCELS.format('RIGHT')} ORDER BY p.id, parcel LIMIT 9", "merge join"),
        ("SELECT id FROM orders SEMI JOIN parcels USING (id) ORDER BY id LIMIT 9", "semi merge"),
        ("SELECT id FROM orders ANTI JOIN parcels USING (id) ORDER BY id LIMIT 9", "anti merge"),
        (
            "SELECT ts, name FROM orders JOIN customers USING (customer) ORDER BY ts DESC LIMIT 9",
            "keeps the order: ts DESC",
        ),
        (
            "SELECT ts, offer FROM offers RIGHT JOIN orders USING (kind) "
            "ORDER BY ts, offer LIMIT 9",
            "keeps the order",
        ),
        (MINUTES.format("sum(cents)", "DESC"), "streams"),
        (MINUTES.format("count(DISTINCT kind), first(cents)", ""), "streams"),
        ("SELECT DISTINCT id FROM parcels ORDER BY id DESC LIMIT 9", "streams"),
        ("SELECT DISTINCT id FROM parcels ORDER BY -id LIMIT 9", "streams"),
        ("SELECT id FROM parcels GROUP BY id ORDER BY -id LIMIT 9", "streams"),
        (
            "SELECT id, grams % 2 AS k, count(*) FROM parcels GROUP BY ALL ORDER BY ALL LIMIT 9",
            "streams",
        ),
        (
            "SELECT id, sum(grams) FROM orders JOIN parcels USING (id) GROUP BY id "
            "ORDER BY id LIMIT 9",
            "merge join",
        ),
        ("SELECT ts, lag(cents) OVER (ORDER BY ts) FROM orders ORDER BY ts LIMIT 9", "streams"),
        (
            "SELECT id, parcel, rank() OVER (PARTITION BY id ORDER BY grams) FROM parcels "
            "ORDER BY id DESC, parcel LIMIT 9",
            "streams",
        ),
        ("SELECT cents FROM orders QUALIFY row_number() OVER (ORDER BY ts DESC) = 3", "streams"),
        (f"SELECT n FROM {BOTH.format('')} ORDER BY id DESC, n LIMIT 9", "merges its inputs"),
        (
            f"FROM {BOTH.format('UNION ALL SELECT kind, offer FROM offers')} "
            "ORDER BY id, n LIMIT 9",
            "merges its inputs",
        ),
        ("SELECT id, unnest([1, 2]) AS n FROM orders ORDER BY id, n LIMIT 9", "streams"),
    ],
)
def test_an_order_that_is_carried_up_stops_the_scans(shop, query, shown):
    assert shown in shop.plan(query)
    early, late = shop.check(query), shop.check(query, **ALL_OFF)
    assert early["bytes_decompressed"] < late["bytes_decompressed"] / 2


@pytest.mark.parametrize(
    "query",
    [
        "SELECT id, count(*) FROM parcels GROUP BY id",
        "SELECT DISTINCT id FROM parcels",
        f"SELECT {PARCELS.format('')}",
    ],
)
def test_a_limit_without_an_order_stops_early(shop, query):
    result = shop.sql(f"{query} LIMIT 7")
    rows = set(result.fetchall())
    assert len(rows) == 7
    assert rows <= set(shop.oracle.sql(query).fetchall())
    assert total(result.profile(), "scan", table="parcels") < ORDERS / 2


def test_a_descending_merge_does_not_reverse_the_rows_of_a_group(shop):
    shop.check(MINUTES.format("first(cents), list(id)", "DESC"))


def test_ties_keep_the_order_of_their_rows_above_a_window(shop):
    query = "SELECT parcel, count(*) OVER (PARTITION BY id) FROM parcels ORDER BY id DESC LIMIT 4"
    assert [parcel for parcel, _ in shop.sql(query).fetchall()] == [
        ORDERS - n for n in (1, 2, 3, 4)
    ]


def test_a_join_that_is_too_large_to_hash_merges_without_spilling(shop):
    query = (
        "SELECT count(*), sum(cents), max(note), sum(grams), sum(parcel) "
        "FROM orders JOIN parcels USING (id)"
    )
    assert "merge join" not in shop.plan(query)
    assert "merge join" in shop.plan(query, memory_limit="8MB")
    assert shop.check(query, memory_limit="8MB")["spilled_bytes"] == 0


def test_hints_force_and_forbid_the_merge_join(shop):
    unsorted = "count(*), sum(region) FROM orders FULL JOIN customers USING (customer)"
    assert total(shop.check(f"SELECT {SORTED} {unsorted}"), "merge_join") > 0
    page = f"SELECT {HASH} {PARCELS.format('')} ORDER BY o.id, parcel LIMIT 9"
    assert total(shop.check(page), "merge_join") == 0


def test_a_merge_join_skips_to_the_other_side(shop):
    query = (
        f"SELECT {SORTED} sum(cents) FROM orders JOIN parcels USING (id) "
        "WHERE parcel BETWEEN 79000 AND 79100"
    )
    assert total(shop.check(query), "scan", table="orders") < ORDERS / 2


def test_the_cut_off_drops_rows_before_they_multiply(shop):
    cut, uncut = shop.check(FAN_OUT), shop.check(FAN_OUT, **NO_CUT_OFF)
    assert total(cut, "hash_join", "probe_rows") < total(uncut, "hash_join", "probe_rows") / 10


@pytest.mark.parametrize(
    ("mode", "joined", "plain"), [(0, False, False), (1, True, False), (2, True, True)]
)
def test_the_throttle_follows_its_mode(shop, mode, joined, plain):
    setting = {"topn_filter_back_pressure_mode": mode}
    assert ("throttled" in shop.plan(FAN_OUT, **setting)) == joined
    assert ("throttled" in shop.plan("FROM orders ORDER BY cents LIMIT 3", **setting)) == plain
    shop.check(FAN_OUT, **setting)


@pytest.mark.parametrize(
    "query",
    [
        "SELECT cents, name FROM orders LEFT JOIN customers USING (customer) "
        "ORDER BY cents LIMIT 9",
        "SELECT cents FROM orders SEMI JOIN customers USING (customer) ORDER BY cents LIMIT 9",
        "SELECT cents FROM orders ANTI JOIN customers USING (customer) ORDER BY cents LIMIT 9",
        "SELECT cents, customer IN (SELECT customer FROM customers) FROM orders ORDER BY 1 LIMIT 9",
        "SELECT c.customer, id FROM orders o JOIN customers c USING (customer) "
        "ORDER BY 1, 2 LIMIT 9",
        "SELECT cents, parcel FROM parcels JOIN orders USING (id) ORDER BY cents, parcel LIMIT 9",
        "SELECT cents, unnest([1, 2]) AS n FROM orders ORDER BY cents, n LIMIT 9",
        f"FROM {BOTH.format('')} ORDER BY n, id LIMIT 9",
    ],
)
def test_the_cut_off_reaches_the_scan_that_supplies_its_key(shop, query):
    assert total(shop.check(query), "scan", table="orders") < ORDERS / 2
    assert "cut-off" not in shop.plan(query, **NO_CUT_OFF)


@pytest.mark.parametrize(
    "query",
    [
        # Later rows would move into the limit.
        "SELECT cents, offer FROM (FROM orders ORDER BY ts LIMIT 60000) JOIN offers USING (kind) "
        "ORDER BY cents, offer LIMIT 9",
        # A row that lost its match would be padded, and NULL comes first.
        f"SELECT {SORTED} grams, parcel FROM (FROM orders WHERE id % 3 = 0) o LEFT JOIN parcels p "
        "USING (id) ORDER BY grams NULLS FIRST LIMIT 9",
        "SELECT cents, name FROM (FROM orders WHERE customer < 2000) FULL JOIN customers "
        "USING (customer) ORDER BY cents NULLS FIRST LIMIT 9",
        # An earlier row would become the nearest.
        "SELECT cents, parcel FROM parcels p ASOF JOIN orders o ON p.id >= o.id "
        "ORDER BY 1, 2 LIMIT 9",
        # Totals would lack rows.
        "SELECT customer, count(*) FROM orders GROUP BY ROLLUP (customer) "
        "ORDER BY 1 NULLS FIRST LIMIT 9",
        "SELECT min(grams) AS g, count(*) FROM parcels GROUP BY id ORDER BY g LIMIT 9",
        "SELECT cents, row_number() OVER (ORDER BY ts) FROM orders ORDER BY cents LIMIT 9",
        "SELECT grams, sum(parcel) OVER (PARTITION BY id) FROM parcels ORDER BY grams LIMIT 9",
    ],
)
def test_the_cut_off_stays_out_of_what_it_would_change(shop, query):
    shop.check(query)
    if "ROLLUP" not in query:
        assert not re.search("cut-off on: (cents|grams)", shop.plan(query))


def test_the_cut_off_of_one_use_of_a_subplan_leaves_the_other_alone(shop):
    shop.check(
        "WITH o AS (SELECT id, cents FROM orders) "
        "SELECT cents, (SELECT sum(cents) FROM o) FROM o ORDER BY cents LIMIT 9"
    )


def test_a_key_that_can_fail_is_not_computed_below_the_join_that_guards_it(shop):
    query = (
        "SELECT code::INT AS n FROM orders SEMI JOIN (FROM offers WHERE offer = 0) USING (kind) "
        "ORDER BY n LIMIT 3"
    )
    assert "cut-off" not in shop.plan(query)
    assert shop.sql(query).fetchall() == [(0,), (20,), (40,)]


@pytest.mark.parametrize(
    "query",
    [
        "SELECT kind FROM (SELECT kind, count(*) AS n FROM orders GROUP BY kind) "
        "ORDER BY kind DESC, {}",
        "SELECT kind, id FROM (SELECT kind, id, count(*) OVER (PARTITION BY kind) AS n "
        "FROM orders) ORDER BY kind DESC, {}, id",
        f"SELECT {SORTED} k FROM (SELECT id // 6000 AS k, count(*) AS n FROM orders GROUP BY k) "
        "JOIN (FROM offers WHERE offer > 195) ON k = kind WHERE {} > 0 ORDER BY k",
        "SELECT id FROM (FROM (SELECT id, kind, count(*) OVER (PARTITION BY kind) AS n "
        "FROM orders) WHERE {} > 0) SEMI JOIN (FROM offers WHERE offer > 195) USING (kind) "
        "ORDER BY id",
    ],
)
def test_an_expression_that_can_fail_never_meets_a_part_of_a_group(shop, query):
    def rows_scanned(expression):
        return total(shop.check(f"{query.format(expression)} LIMIT 3"), "scan", table="orders")

    assert rows_scanned("(CASE WHEN n = 6000 THEN '1' ELSE 'partial' END)::INT") == ORDERS
    assert rows_scanned("n") < ORDERS


@pytest.mark.parametrize(("count", "is_merged"), [(4, True), (20, False)])
def test_a_union_merges_only_as_many_inputs_as_fit_in_memory(shop, count, is_merged):
    inputs = " UNION ALL ".join(f"SELECT id, {n} AS n, note FROM orders" for n in range(count))
    query = f"FROM ({inputs}) ORDER BY id"
    assert ("merges its inputs" in shop.plan(query, memory_limit="32MB")) == is_merged
    ids = np.concatenate([batch["id"].to_numpy() for batch in shop.sql(query, memory_limit="32MB")])
    assert np.array_equal(ids, np.repeat(np.arange(ORDERS), count))


@pytest.mark.parametrize("kind", ["", "LEFT"])
def test_a_join_that_spills_restores_the_order_that_it_keeps(shop, kind):
    query = (
        f"SELECT ts, name FROM orders {kind} JOIN customers USING (customer) "
        "ORDER BY ts DESC LIMIT 2000"
    )
    plan = shop.plan(query, force_spill=True)
    assert "keeps the order: ts DESC" in plan
    assert "top_n" not in plan
    assert shop.check(query, force_spill=True)["spilled_bytes"] > 0


def test_a_fetch_takes_addresses_that_repeat_or_are_null(shop):
    query = (
        "SELECT cents, note, name, offer FROM orders JOIN offers USING (kind) "
        "LEFT JOIN (FROM customers WHERE region < 3) USING (customer) "
        "ORDER BY cents, offer LIMIT 100"
    )
    assert total(shop.check(query), "fetch", table="customers") == 100
    names = [name for _, _, name, _ in shop.sql(query).fetchall()]
    assert None in names
    assert 1 < len(set(names)) <= 10


@pytest.mark.parametrize(
    ("query", "tables"),
    [
        (
            "SELECT note, name FROM orders LEFT JOIN customers USING (customer) "
            "ORDER BY cents LIMIT 99",
            {"orders", "customers"},
        ),
        (
            "SELECT note AS n, offer FROM orders JOIN offers USING (kind) "
            "ORDER BY cents, offer LIMIT 99",
            {"orders"},
        ),
        (
            "SELECT kind, note "
            "FROM orders QUALIFY row_number() OVER (PARTITION BY kind ORDER BY cents) = 1 "
            "ORDER BY kind",
            {"orders"},
        ),
        (
            "SELECT note, name FROM orders JOIN customers USING (customer) "
            "ORDER BY cents LIMIT 40000",
            set(),
        ),
    ],
)
def test_carried_columns_are_fetched_for_the_winners(shop, query, tables):
    profile = shop.check(query)
    assert {op["table"] for op in profile["operators"] if op["type"] == "fetch"} == tables
    scanned = [op["columns"] for op in profile["operators"] if op["type"] == "scan"]
    assert any("note" in columns for columns in scanned) == (not tables)
    assert "fetch" not in shop.plan(query, late_materialization=False)


@pytest.mark.parametrize(
    ("query", "reason"),
    [
        ("FROM orders ORDER BY cents", "do not show orders to be stored in the order of cents"),
        ("SELECT id, sum(grams) AS g FROM parcels GROUP BY id ORDER BY g", "groups are complete"),
        (
            "FROM orders JOIN customers USING (customer) ORDER BY name",
            "side of a join that is hashed",
        ),
        ("FROM orders JOIN offers USING (kind) ORDER BY id + offer", "both sides of a join"),
    ],
)
def test_explain_says_why_a_top_n_cannot_stop_early(shop, query, reason):
    assert reason in shop.plan(f"{query} LIMIT 5").split("cannot stop early: ")[1]


@pytest.mark.parametrize("stages", [1, 3])
@pytest.mark.parametrize("window", ["LIMIT 10", "LIMIT 7 OFFSET 5"])
@pytest.mark.parametrize("direction", ["DESC", "ASC NULLS FIRST"])
def test_later_keys_are_fetched_and_still_settle_ties(tmp_path, stages, window, direction):
    draw = np.random.default_rng(2)
    customers = draw.integers(0, CUSTOMERS, ORDERS)
    cents = pa.array(draw.integers(0, ORDERS // 4, ORDERS), mask=draw.random(ORDERS) < 0.001)
    orders = {"id": draw.permutation(ORDERS), "customer": customers, "cents": cents}
    write(tmp_path / "orders.parquet", orders, **LAYOUT)
    write(tmp_path / "liked.parquet", {"customer": np.arange(0, CUSTOMERS, 2)})
    query = f"""SELECT id, cents FROM '{tmp_path}/orders.parquet'
        WHERE customer IN (FROM '{tmp_path}/liked.parquet')
        ORDER BY cents {direction}, id DESC {window}"""
    result = riffle.connect(threads=2, stage_parallelism=stages).sql(query)
    assert result.fetchall() == duckdb.sql(query).fetchall()
    (fetch,) = [op for op in result.profile()["operators"] if op["type"] == "fetch"]
    assert fetch["columns"] == ["id"]
    assert fetch["rows_out"] < 200
