"""Runs a query on both engines, and says whether they agree."""

import enum
import math
import re
import tempfile
from pathlib import Path

import duckdb

import riffle

# The one refusal that docs/sql.md lists for queries such as these.
UNREPEATABLE = "where the outer rows can differ from run to run"
DEADLINE_MS = 30_000
# What EXPLAIN says of the choices that a profile does not show.
CHOICES = {
    "order-keeping probe": "keeps the order",
    "skipping merge join": "skips ahead",
    "best-first scan": "best pages first",
    "cut-off for each group": "a cut-off for each",
    "throttle": "throttled",
    "hash exchange": "exchange: hash",
    "range exchange": "exchange: range",
    "broadcast": "exchange: broadcast",
    "merging exchange": "merged by:",
    "colocated join": "ranges of:",
    "build keys in an earlier stage": "reads stage",
}


class Verdict(enum.Enum):
    AGREED = "agreed"
    NO_ORACLE = "DuckDB failed"
    ORACLE_WRONG = "agreed only with DuckDB's optimizer off"
    REFUSED = "refused as documented"
    WRONG = "wrong answer"
    ERROR = "error"
    REJECTED = "an adaptive rule proposed a wrong plan"
    HUNG = "no answer by the deadline"

    @property
    def is_fault(self):
        return self in (Verdict.WRONG, Verdict.ERROR, Verdict.REJECTED, Verdict.HUNG)


def comparable(value):
    """Orders any two values of one column, and makes NaN equal to itself."""
    if isinstance(value, list):
        return (0, [comparable(element) for element in value])
    return (2, 0) if value is None else (1, 0) if value != value else (0, value)


def same_rows(query, ours, theirs):
    ours, theirs = ([[comparable(v) for v in row] for row in rows] for rows in (ours, theirs))
    if not query.is_ordered:
        ours, theirs = sorted(ours), sorted(theirs)
    if query.kinds[-1] != "inexact" or len(ours) != len(theirs):
        return ours == theirs
    return all(
        a[:-1] == b[:-1]
        and a[-1][0] == b[-1][0]
        and math.isclose(a[-1][1], b[-1][1], rel_tol=1e-9, abs_tol=1e-9)
        for a, b in zip(ours, theirs, strict=True)
    )


def steps_of(profile, plan):
    """The kinds of operator that ran, the adaptations that were made, and the uses of order."""
    steps = {operator["type"] for operator in profile["operators"]}
    for change in profile["adaptations"]:
        steps.add(change["rule"] + (" of stages" if "reason" in change else ""))
    steps |= {name for name, words in CHOICES.items() if words in plan}
    for before in plan.split("streams, since")[:-1]:
        owners = re.findall(
            r"^\W*(?:partial )?(aggregate|distinct|window|top_n|sort)\b", before, re.MULTILINE
        )
        steps.add(f"streaming {owners[-1]}")
    return steps


class Engines:
    """Both engines, with the same tables."""

    def __init__(self):
        self.oracle = duckdb.connect(config={"threads": 1})
        self.tables, self.connections, self.folder = [], {}, None
        # Those of the last query that Riffle answered.
        self.steps, self.rejections = set(), []

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.oracle.close()
        self.load_riffle([])
        self.folder.cleanup()

    def load_riffle(self, tables):
        for db in self.connections.values():
            db.close()
        if self.folder:
            self.folder.cleanup()
        self.connections, self.folder = {}, tempfile.TemporaryDirectory()
        self.sources = {table.name: table.store(Path(self.folder.name)) for table in tables}

    def load_oracle(self, tables):
        for table in tables:
            self.oracle.register("given", table.rows)
            self.oracle.execute(f"CREATE OR REPLACE TABLE {table.name} AS FROM given")

    def load(self, tables):
        self.load_riffle(tables)
        self.load_oracle([table for table in tables if all(table is not t for t in self.tables)])
        self.tables = tables

    def ask_riffle(self, query):
        settings = dict(query.settings)
        threads = settings.pop("threads")
        if threads not in self.connections:
            self.connections[threads] = riffle.connect(threads=threads, timeout_ms=DEADLINE_MS)
            for name, source in self.sources.items():
                self.connections[threads].register(name, source)
        db = self.connections[threads]
        for name, value in settings.items():
            db.sql(f"SET {name} = {value}")
        try:
            result = db.sql(query.sql)
            rows = result.fetchall()
            plan = "\n".join(row[0] for row in db.sql(f"EXPLAIN {query.sql}").fetchall())
            profile = result.profile()
            self.steps, self.rejections = steps_of(profile, plan), profile["rejected_adaptations"]
            return rows
        finally:
            for name in settings:
                db.sql(f"RESET {name}")

    def ask_oracle(self, sql):
        try:
            return self.oracle.execute(sql).fetchall()
        except (duckdb.InternalException, duckdb.FatalException):
            self.oracle = duckdb.connect(config={"threads": 1})
            self.load_oracle(self.tables)
        except duckdb.Error:
            pass
        return None

    def judge(self, query):
        """The verdict, and for a fault what each engine said."""
        theirs = self.ask_oracle(query.oracle_sql)
        if theirs is None:
            return Verdict.NO_ORACLE, ""
        try:
            ours = self.ask_riffle(query)
        except riffle.Error as error:
            message = str(error).splitlines()[0]
            if "timeout_ms" in message:
                return Verdict.HUNG, message
            return Verdict.REFUSED if UNREPEATABLE in message else Verdict.ERROR, message
        if self.rejections:
            return Verdict.REJECTED, str(self.rejections)
        if same_rows(query, ours, theirs):
            return Verdict.AGREED, ""
        unoptimized = self.ask_oracle(f"PRAGMA disable_optimizer; {query.oracle_sql}")
        self.oracle.execute("PRAGMA enable_optimizer")
        if unoptimized is not None and same_rows(query, ours, unoptimized):
            return Verdict.ORACLE_WRONG, ""
        return Verdict.WRONG, f"Riffle: {ours[:20]}\nDuckDB: {theirs[:20]}"
