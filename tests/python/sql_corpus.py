"""Reads the cases of tests/sql, whose README describes them, and records DuckDB's answers."""

import ast
import contextlib
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path

import duckdb
import pyarrow as pa

from sql_tables import LOG_LAYOUTS, write_tables

FILES = sorted((Path(__file__).parents[1] / "sql").glob("*.sql"))
ANY_LAYOUT = "any_logs"


@dataclass
class Case:
    place: str
    query: str  # With its comments.
    kind: str  # "rows", "named" or "error".
    expected: list[str]

    def note(self, name):
        """The text of the comment `-- name: text`, if there is one."""
        prefix = f"-- {name}: "
        notes = (line for line in self.query.splitlines() if line.startswith(prefix))
        return next((line.removeprefix(prefix) for line in notes), None)

    @property
    def parameters(self):
        return ast.literal_eval(self.note("parameters") or "[]")

    @property
    def riffle_queries(self):
        return dict.fromkeys(self.query.replace(ANY_LAYOUT, table) for table in LOG_LAYOUTS)

    @property
    def duckdb_query(self):
        if self.note("riffle only"):
            return None
        return (self.note("duckdb") or self.query).replace(ANY_LAYOUT, LOG_LAYOUTS[0])

    def lines_of(self, table):
        columns = [[show(value) for value in values_of(column)] for column in table.columns]
        rows = [" | ".join(row) for row in zip(*columns, strict=True)]
        return [" | ".join(table.column_names), *rows] if self.kind == "named" else rows

    def __str__(self):
        rule = "----" if self.kind == "rows" else f"---- {self.kind}"
        return "\n".join([self.query, rule, *self.expected])


def values_of(column):
    if pa.types.is_timestamp(column.type):
        zone = "+00" if column.type.tz else ""
        texts = column.cast(pa.timestamp(column.type.unit)).cast(pa.string()).to_pylist()
        return [text and Plain(without_empty_fraction(text) + zone) for text in texts]
    return column.to_pylist()


def without_empty_fraction(text):
    return text.rstrip("0").rstrip(".") if "." in text else text


class Plain(str):
    """Text that is shown without quotes."""


def show(value):
    match value:
        case None:
            return "NULL"
        case Plain():
            return value
        case bool():
            return str(value).lower()
        case float():
            return repr(float(f"{value:.13g}"))
        case str() | bytes():
            return repr(value)
        case pa.MonthDayNano():
            return f"{value.months} months {value.days} days {value.nanoseconds / 1e9} s"
        case list() | tuple():
            return "[" + ", ".join(map(show, value)) + "]"
        case dict():
            return "{" + ", ".join(f"{key}: {show(item)}" for key, item in value.items()) + "}"
    return str(value)


def read_cases(path):
    cases = []
    line_number = 1
    for block in path.read_text().rstrip("\n").split("\n\n"):
        query, _, answer = block.partition("\n----")
        kind, *expected = answer.split("\n")
        cases.append(Case(f"{path.name}:{line_number}", query, kind.strip() or "rows", expected))
        line_number += block.count("\n") + 2
    return cases


def connect_duckdb(tables):
    """The tables are copied, so that DuckDB's answers do not rest on Parquet statistics."""
    db = duckdb.connect(config={"threads": 1, "autoinstall_known_extensions": False})
    for name in tables:
        db.execute(f"CREATE TABLE {name} AS FROM read_parquet('{name}/*', union_by_name = true)")
    return db


def duckdb_answer(db, case):
    with db.cursor() as session:
        session.execute("SET SESSION TimeZone = 'UTC'")
        return case.lines_of(pa.table(session.execute(case.duckdb_query, case.parameters).arrow()))


def record(paths):
    with tempfile.TemporaryDirectory() as root, contextlib.chdir(root):
        db = connect_duckdb(write_tables(Path(root)))
        for path in paths:
            cases = read_cases(path)
            for case in cases:
                if case.kind != "error" and case.duckdb_query:
                    try:
                        case.expected = duckdb_answer(db, case)
                    except duckdb.Error as error:
                        print(f"{case.place}: {error}", file=sys.stderr)
            path.write_text("\n\n".join(map(str, cases)) + "\n")


if __name__ == "__main__":
    record([Path(name).resolve() for name in sys.argv[1:]] or FILES)
