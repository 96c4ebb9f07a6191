"""Small tables, and a way to run a query on them in stages and check its answer."""

from dataclasses import dataclass

import duckdb
import numpy as np
import pyarrow as pa

import riffle
from support import write

ORDERS, CUSTOMERS = 80_000, 4000
SHUFFLE = {"broadcast_threshold_bytes": 0}


def hint(strategy=None, colocated=False):
    options = [f"join_strategy='{strategy}'"] * bool(strategy)
    options += ["is_colocated_by_join_keys='true'"] * colocated
    return f"/*+ joinOptions({', '.join(options)}) */"


@dataclass
class Run:
    profile: dict
    plan: str

    def operators(self, kind, **wanted):
        wanted["type"] = kind
        return [op for op in self.profile["operators"] if wanted.items() <= op.items()]

    def scan(self, table):
        (scan,) = self.operators("scan", table=table)
        return scan

    def tasks_of(self, operator):
        """The planned and the actual tasks of its stage."""
        (stage,) = (s for s in self.profile["stages"] if s["id"] == operator["stage"])
        return stage["planned_tasks"], stage["tasks"]

    @property
    def rules(self):
        return {change["rule"] for change in self.profile["adaptations"]}

    @property
    def exchanged(self):
        return self.profile["exchanged_rows"]


class Shop:
    """`orders` and `shipments` are sorted by `id`. Most orders have the `product` 0, and most have
    one of two values of `seller`."""

    def __init__(self, folder):
        draw, ids = np.random.default_rng(1), np.arange(ORDERS)
        anyone = draw.integers(0, CUSTOMERS, ORDERS)
        orders = {
            "id": ids,
            "customer": pa.array(draw.integers(0, CUSTOMERS, ORDERS), mask=ids % 100 == 0),
            "product": anyone * (ids % 10 == 0),
            "seller": np.where(ids % 10 == 0, anyone, ids % 2),
            "cents": draw.permutation(ORDERS),
            "note": [f"the note of order {i}" for i in ids],
        }
        people = np.arange(CUSTOMERS)
        customers = {
            "customer": draw.permutation(people),
            "region": pa.array(["east", "west", "north", "south"]).take(people % 4),
            "age": people % 80,
        }
        shipments = {"id": np.repeat(ids[::2], 2), "grams": draw.integers(0, 1000, ORDERS)}
        self.oracle, self.paths = duckdb.connect(config={"threads": 1}), {}
        tables = {"orders": orders, "customers": customers, "shipments": shipments}
        for name, columns in tables.items():
            self.paths[name] = write(
                folder / f"{name}.parquet",
                columns,
                row_group_size=pa.table(columns).num_rows // 16,
                write_page_index=True,
                data_page_size=4000,
                write_batch_size=500,
                use_dictionary=False,
            )
            self.oracle.read_parquet(str(self.paths[name])).create(name)

    def connect(self, **settings):
        db = riffle.connect(**{"threads": 2, "stage_parallelism": 8} | settings)
        for name, path in self.paths.items():
            db.register(name, path)
        return db

    def run(self, sql, **settings):
        """Compares the answer with DuckDB's, in order if the query has one."""
        db = self.connect(**settings)
        result = db.sql(sql)
        ours, right = result.fetchall(), self.oracle.sql(sql).fetchall()
        if "ORDER BY" not in sql.rsplit(")", 1)[-1]:
            ours, right = sorted(ours, key=repr), sorted(right, key=repr)
        assert ours == right
        return Run(result.profile(), self.explain(sql, **settings))

    def explain(self, sql, **settings):
        return "\n".join(
            line for (line,) in self.connect(**settings).sql(f"EXPLAIN {sql}").fetchall()
        )
