"""A cluster, and tables of which DuckDB knows the answers."""

import duckdb
import numpy as np
from local_ray import LocalRay

import riffle
from support import write

EVENTS, FILES, KEYS = 240_000, 6, 6_000
NODES, CPUS, MEMORY = 2, 2, 2_000_000_000


def write_tables(folder):
    random = np.random.default_rng(1)
    for index, ids in enumerate(np.split(np.arange(EVENTS), FILES)):
        keys = random.integers(KEYS, size=len(ids))
        columns = {
            "id": ids,
            # The files overlap, and each has ties.
            "ts": ids % (EVENTS // FILES) // 2,
            "k": keys,
            "hot": np.where(ids % 10 == 0, keys, 7),
            "v": random.integers(1_000_000, size=len(ids)),
            "note": [f"{n:x} " * 4 for n in random.integers(1 << 60, size=len(ids))],
        }
        write(folder / "events" / f"{index}.parquet", columns, row_group_size=4_000)
    for index, keys in enumerate(np.split(np.arange(KEYS), 3)):
        columns = {"k": keys, "name": [f"name {k}" for k in keys], "region": keys % 7}
        write(folder / "dims" / f"{index}.parquet", columns)


class Rig(LocalRay):
    def __init__(self, folder):
        self.folder, self.spills, self.pauses = folder, folder / "spills", folder / "pauses"
        self.spills.mkdir()
        self.pauses.mkdir()
        write_tables(folder)
        self.oracle = duckdb.connect(config={"threads": 1})
        for table in "events", "dims":
            self.oracle.sql(f"CREATE TABLE {table} AS FROM '{folder}/{table}/*.parquet'")
        super().__init__(NODES, CPUS, MEMORY, RIFFLE_TEST_PAUSES=str(self.pauses))

    def riffle(self, workers, **options):
        db = riffle.ray.connect(workers, temp_directory=self.spills, **options)
        for table in "events", "dims":
            db.register(table, self.folder / table)
        return db

    def check(self, sql, table):
        """The order counts if the query's last line has one."""
        expected = self.oracle.sql(sql).to_arrow_table()
        table = table.cast(expected.schema)
        if "ORDER BY" not in sql.splitlines()[-1]:
            keys = [(name, "ascending") for name in table.column_names]
            table, expected = table.sort_by(keys), expected.sort_by(keys)
        assert table.equals(expected), f"a wrong answer to {sql}"


def run_with(db, sql, settings):
    for name, value in settings.items():
        db.sql(f"SET {name} = '{value}'")
    try:
        return db.sql(sql)
    finally:
        for name in settings:
            db.sql(f"RESET {name}")
