"""Random FROM and WHERE clauses."""

import re
from dataclasses import dataclass, replace

from .choices import part
from .expressions import KINDS, TYPES, Column, Expressions, Scope
from .tables import COLUMNS

# The product of the rows of all tables that one query reads.
MOST_COMBINATIONS = 40_000
STORED = [("id", "int")] + [(name, kind) for name, (kind, _, _) in COLUMNS.items()]
MIRRORED = {">=": "<=", ">": "<", "<=": ">=", "<": ">"}


def spelled(ours, theirs):
    """A piece of SQL that Riffle and DuckDB are given in different words."""
    return f"«{ours}¦{theirs}»"


def spellings(sql):
    """Riffle's text and DuckDB's."""
    return [re.sub("«(.*?)¦(.*?)»", side, sql) for side in (r"\1", r"\2")]


@dataclass
class Source:
    """What a FROM clause gives."""

    sql: str
    columns: tuple
    # Columns that tell all its rows apart, or None.
    unique: list | None = None


class Sources(Expressions):
    """Leaves `query` to a subclass."""

    def __init__(self, tables, **source):
        super().__init__(**source)
        # Each name's rows and columns. Common table expressions come and go.
        self.named = {table.name: (len(table.rows), STORED) for table in tables}
        self.combinations = 1
        self.names = 0

    def name(self, prefix):
        self.names += 1
        return f"{prefix}{self.names}"

    @part
    def kinds(self):
        """The first is always an integer, so that any two tables can be joined."""
        return ["int"] + [self.pick(KINDS) for _ in range(self.below(4))]

    @staticmethod
    def numbered(kinds):
        return [(f"c{index}", kind) for index, kind in enumerate(kinds)]

    @part
    def table(self, around):
        alias = self.name("x")
        if around.nesting and self.chance(0.25):
            kinds = self.kinds()
            sql = f"({self.query(kinds, replace(around, nesting=around.nesting - 1)).sql})"
            columns = self.numbered(kinds)
        else:
            affordable = [
                name
                for name, (rows, _) in self.named.items()
                if rows * self.combinations <= MOST_COMBINATIONS
            ]
            common = [name for name in affordable if name.startswith("w")]
            sql = self.pick(affordable[1:] * 2 + common * 8 + ["t0"])
            rows, columns = self.named[sql]
            self.combinations *= max(rows, 1)
        return Source(
            f"{sql} {alias}",
            tuple(Column(f"{alias}.{name}", kind) for name, kind in columns),
            [f"{alias}.id"] if columns is STORED else None,
        )

    @part
    def join(self, left, around):
        lists = [column.sql for column in left.columns if column.kind == "list"]
        form = self.weighted(
            on=12,
            cross=1,
            asof=1.5,
            using=1.5 if "JOIN" not in left.sql and left.unique else 0,
            lateral=2 if around.nesting else 0,
            unnest=0.7 if lists else 0,
        )
        if form == "unnest":
            alias = self.name("x")
            sql = f"{left.sql} CROSS JOIN unnest({self.pick(lists)}) {alias}(e)"
            return Source(sql, (*left.columns, Column(f"{alias}.e", "int")))
        if form == "asof":
            return self.asof_join(left, self.table(around), around.outer)
        if form == "lateral":
            alias, kinds = self.name("x"), self.kinds()
            inner = self.query(kinds, Scope((), left.columns + around.outer, around.nesting - 1))
            shape = self.pick(["CROSS JOIN LATERAL ({}) {}", "LEFT JOIN LATERAL ({}) {} ON true"])
            added = tuple(Column(f"{alias}.{name}", kind) for name, kind in self.numbered(kinds))
            return Source(f"{left.sql} {shape.format(inner.sql, alias)}", left.columns + added)

        kind = self.pick(["INNER"] * 3 + ["LEFT"] * 3 + ["RIGHT", "FULL", "SEMI", "ANTI"])
        right = self.table(around)
        columns = left.columns + right.columns
        if form == "cross":
            kind, clause = "CROSS", ""
        elif form == "using" and right.unique:
            clause = f" USING ({self.pick(['a', 's', 'f', 'a, s', 'id'])})"
        else:
            terms = [self.link(left.columns, right.columns) for _ in range(self.pick([1, 1, 1, 2]))]
            if self.chance(0.35):
                scope = Scope(columns, around.outer if kind == "INNER" else ())
                terms.append(self.condition(scope, 1))
            clause = " ON " + self.pick([" AND "] * 9 + [" OR "]).join(terms)
        sql = f"{left.sql} {kind} JOIN {right.sql}{clause}"
        if kind in ("SEMI", "ANTI"):
            return replace(left, sql=sql)
        return Source(sql, columns, left.unique and right.unique and left.unique + right.unique)

    @part
    def asof_join(self, left, right, outer=()):
        """Rows that are equally near must look alike, so only the compared columns of the right
        side can be read, unless one of them is unique."""
        kinds = {column.kind for column in left.columns} & TYPES.keys()
        fitting = [column for column in right.columns if column.kind in kinds]
        compared = [self.pick(fitting) for _ in range(self.pick([1, 2, 2, 3]))]
        if right.unique and self.chance(0.5):
            compared[-1] = right.columns[0]
        terms = [f"{self.column(key.kind, left.columns)} = {key.sql}" for key in compared[:-1]]
        value, nearest = self.column(compared[-1].kind, left.columns), compared[-1].sql
        operator = self.pick(list(MIRRORED))
        forms = [f"{value} {operator} {nearest}", f"{nearest} {MIRRORED[operator]} {value}"]
        terms.append(self.pick(forms))
        if outer and self.chance(0.3):
            terms.append(self.link(right.columns, outer))
        # DuckDB's own ASOF JOIN sometimes matches a NULL, so it is asked for the definition.
        kind, alias = self.pick(["", "LEFT "]), right.sql.split()[-1]
        first = f" ORDER BY {nearest}{' DESC' if '>' in operator else ''} LIMIT 1) {alias} ON true"
        sql = f"{left.sql} {spelled(f'ASOF {kind}JOIN', f'{kind}JOIN LATERAL (FROM')} {right.sql} "
        sql += f"{spelled('ON', 'WHERE')} {' AND '.join(self.shuffled(terms))}{spelled('', first)}"
        is_exact = right.unique and right.columns[0] in compared
        return Source(
            sql, left.columns + (right.columns if is_exact else (*compared,)), left.unique
        )

    @part
    def rows(self, around):
        """FROM and WHERE."""
        source = self.table(around)
        for _ in range(self.pick([0, 0, 0, 0, 1, 1, 1, 2])):
            source = self.join(source, around)
        terms = []
        if around.outer:
            links = self.pick([1, 1, 1, 1, 2, 0])
            terms += [self.link(source.columns, around.outer) for _ in range(links)]
        if self.chance(0.5):
            terms.append(self.condition(replace(around, local=source.columns)))
        where = f" WHERE {' AND '.join(terms)}" if terms else ""
        return replace(source, sql=f"FROM {source.sql}{where}")
