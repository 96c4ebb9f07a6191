"""Queries over the sorted tables that can stop early: by a cut-off, a merge or a stream."""

from dataclasses import replace

from .choices import part
from .expressions import DIRECTIONS, TYPES, Column, Scope
from .queries import Queries, Query
from .sources import STORED, Source, spellings

# Functions that keep or reverse the order of a kind, and a last one that does neither.
KEY_FUNCTIONS = {
    "int": ["({} // 4)", "({} + 1)", "(7 - {})", "({} * 2)", "({} % 3)"],
    "text": ["left({}, 1)", "({} || 'a')"],
    "float": ["floor({})", "(- {})", "abs({})"],
    "decimal": ["(- {})", "abs({})"],
    "date": ["date_trunc('month', {})::DATE", "({} + 1)", "coalesce({}, DATE '2026-01-06')"],
}
# The first leaves it to the rows to show that none passes.
NO_ROWS = ["id % 2 = 5", "id < 0", "u = 'ab '", "false"]
RANK_TESTS = ["<= {}", "<= {}", "< {}", "= {}", "BETWEEN 2 AND {}", "> {}"]


class Shapes(Queries):
    def __init__(self, tables, **source):
        super().__init__([table for table in tables if not table.is_large], **source)
        # The columns that each name's rows are sorted by, or nearly so.
        self.sorted = {table.name: table.order for table in tables if table.is_large}

    def generate(self):
        query = self.stopping_early() if self.chance(0.5) else self.general()
        sql, oracle_sql = spellings(query.sql)
        return replace(query, sql=sql, oracle_sql=oracle_sql, settings=self.settings())

    def stopping_early(self):
        prefix = ""
        if self.chance(0.12):
            definition, self.sorted["shared"] = self.narrowed()
            prefix = f"WITH shared AS (FROM {definition}) "
        form = self.weighted(top_of_join=6, groups=4, best_of_groups=4, union=1.5, totals=2)
        query = getattr(self, form)()
        return replace(query, sql=prefix + query.sql)

    @staticmethod
    def stored(alias, order):
        return tuple(
            Column(f"{alias}{name}", kind, is_sorted=name in order[:1]) for name, kind in STORED
        )

    def likely_sorted(self, columns):
        ordered = [column for column in columns if column.is_sorted]
        return self.pick(ordered) if ordered and not self.chance(0.3) else self.some_column(columns)

    @part
    def key(self, columns):
        column = self.likely_sorted(columns)
        if column.kind not in KEY_FUNCTIONS or not self.chance(0.25):
            return column
        sql = self.pick(KEY_FUNCTIONS[column.kind]).format(column.sql)
        return replace(column, sql=sql, is_stored=False)

    def keys(self, columns):
        keys = [self.key(columns)]
        for _ in range(self.pick([0, 0, 1, 1, 2])):
            keys.append(self.some_column(columns))
        return list({key.sql: key for key in keys}.values())

    @part
    def page(self):
        offset = self.pick([""] * 5 + [" OFFSET 1", " OFFSET 7", " OFFSET 90", " OFFSET 100000"])
        return f" LIMIT {self.pick([1, 2, 3, 5, 10, 40, 0])}{offset}"

    @part
    def narrowed(self):
        """A table, or some of its rows, and what it is sorted by."""
        name = self.pick([*self.sorted] + ["shared"] * (4 * ("shared" in self.sorted)))
        order = self.sorted[name]
        columns = self.stored("", order)
        form = self.weighted(whole=14, filtered=3, empty=1, limited=1.5, best=0.5)
        if form == "whole":
            return name, order
        if form == "filtered":
            return f"(FROM {name} WHERE {self.condition(Scope(columns), 1)})", order
        if form == "empty":
            return f"(FROM {name} WHERE {self.pick(NO_ROWS)})", order
        total = self.order_keys([self.likely_sorted(columns).sql, "id"])
        if form == "limited":
            return f"(FROM {name} ORDER BY {total}{self.page()})", order
        window = f"PARTITION BY {self.likely_sorted(columns).sql} ORDER BY {total}"
        return f"(FROM {name} QUALIFY row_number() OVER ({window}) <= 2)", order

    def sorted_table(self):
        alias, (sql, order) = self.name("x"), self.narrowed()
        return Source(f"{sql} {alias}", self.stored(f"{alias}.", order), [f"{alias}.id"])

    @part
    def equalities(self, left, right, is_unique):
        """Mostly on sorted columns. If `is_unique`, a left row has at most one match."""
        second = right.columns[0] if is_unique else self.likely_sorted(right.columns)
        first = self.likely_sorted([c for c in left.columns if c.kind == second.kind] or [second])
        operator = self.pick(["="] * 9 + ["IS NOT DISTINCT FROM"])
        terms = [f"({first.sql} {operator} {second.sql})"]
        if self.chance(0.25):
            terms.append(self.link(left.columns, right.columns))
        if self.chance(0.15):
            terms.append(self.condition(Scope(left.columns + right.columns), 1))
        return " AND ".join(terms)

    @part
    def sorted_join(self, left, is_unique):
        right = self.sorted_table()
        kind = self.weighted(INNER=6, LEFT=3, RIGHT=1, FULL=1, SEMI=1, ANTI=1, ASOF=2)
        if kind == "ASOF":
            return self.asof_join(left, right)
        sql = f"{left.sql} {kind} JOIN {right.sql} ON {self.equalities(left, right, is_unique)}"
        if kind in ("SEMI", "ANTI"):
            return replace(left, sql=sql)
        return Source(sql, left.columns + right.columns, left.unique + right.unique)

    @part
    def membership(self, source):
        inner, negation = self.sorted_table(), self.pick(["", "NOT "])
        if self.chance(0.4):
            match = self.equalities(source, inner, is_unique=False)
            return f"{negation}EXISTS (FROM {inner.sql} WHERE {match})"
        value = self.likely_sorted(source.columns)
        among = self.likely_sorted([c for c in inner.columns if c.kind == value.kind])
        return f"{value.sql} {negation}IN (SELECT {among.sql} FROM {inner.sql})"

    @part
    def sorted_rows(self, joins):
        """FROM and WHERE."""
        source = self.sorted_table()
        for index in range(joins):
            source = self.sorted_join(source, is_unique=index > 0)
        terms = [self.condition(Scope(source.columns), 1)] if self.chance(0.3) else []
        if self.chance(0.1):
            terms.append(self.membership(source))
        where = f" WHERE {' AND '.join(terms)}" if terms else ""
        return replace(source, sql=f"FROM {source.sql}{where}")

    def some_columns(self, source):
        return [self.some_column(source.columns) for _ in range(self.below(5))]

    def selected(self, columns, clauses, modifier=""):
        items = ", ".join(f"{column.sql} AS c{index}" for index, column in enumerate(columns))
        sql = f"SELECT {self.hint()}{modifier}{items} {clauses}"
        return Query(sql, [column.kind for column in columns])

    @part
    def top(self, query, count, unique=None):
        """Orders by the first `count` columns, and then by `unique` or else by the others."""
        positions = [str(index + 1) for index in range(len(query.kinds))]
        ties = positions[count:] if unique is None else unique
        if self.chance(0.5):
            order = self.order_keys(positions[:count] + ties)
        else:
            direction = self.pick(DIRECTIONS)
            order = ", ".join(key + direction for key in positions[:count] + ties)
        page = "" if self.chance(0.1) else self.page()
        return replace(query, sql=f"{query.sql} ORDER BY {order}{page}", is_ordered=True)

    @part
    def top_of_join(self):
        source = self.sorted_rows(self.pick([1, 1, 1, 2]))
        keys = self.keys(source.columns)
        query = self.selected(keys + self.some_columns(source), source.sql)
        return self.top(query, len(keys), source.unique if self.chance(0.5) else None)

    @part
    def groups(self):
        source = self.sorted_rows(self.pick([0, 0, 0, 1]))
        keys = self.keys(source.columns)
        form = self.weighted(plain=8, distinct=3, ROLLUP=1, CUBE=0.3)
        if form == "distinct":
            query = self.selected(keys, source.sql, "DISTINCT ")
        else:
            kinds = ["int"] + [self.pick(list(TYPES)) for _ in range(self.below(3))]
            calls = [Column(self.aggregate(kind, Scope(source.columns)), kind) for kind in kinds]
            listed = ", ".join(key.sql for key in self.shuffled(keys))
            clauses = f" GROUP BY {listed if form == 'plain' else f'{form} ({listed})'}"
            if self.chance(0.25):
                clauses += f" HAVING {self.condition(Scope((*keys, *calls)), 0)}"
            query = self.selected(keys + calls, source.sql + clauses)
        if self.chance(0.2):
            return query
        # Plain keys tell the groups apart.
        return self.top(query, len(keys), [] if form in ("plain", "distinct") else None)

    @part
    def best_of_groups(self):
        source = self.sorted_rows(self.pick([0, 0, 0, 1]))
        partition = [self.some_column(source.columns) for _ in range(self.pick([1, 1, 1, 2, 0]))]
        if partition and self.chance(0.3):
            partition[0] = self.key(source.columns)
        listed = ", ".join(key.sql for key in partition)
        order = [key.sql for key in self.keys(source.columns)]
        columns = [source.columns[0], *self.some_columns(source)]
        function = self.weighted(row_number=3, rank=2, dense_rank=2, first=2 if partition else 0)
        ranking = self.order_keys(order + ([] if "rank" in function else source.unique))
        if function == "first":
            clauses = f"{source.sql} ORDER BY {self.pick(['', listed + ', '])}{ranking}"
            clauses += self.page() if self.chance(0.4) else ""
            return replace(
                self.selected(columns, clauses, f"DISTINCT ON ({listed}) "), is_ordered=True
            )
        within = f"PARTITION BY {listed} " if partition else ""
        over = f"OVER ({within}ORDER BY {ranking})"
        if self.chance(0.25):
            others = [f"count(*) {over}", f"rank() {over}", f"dense_rank() {over}"]
            others += [f"count(*) OVER ({within})", f"min({columns[0].sql}) OVER ()"]
            columns.append(Column(self.pick(others), "int"))
        rank = Column(f"{function}() {over}", "int")
        test = self.pick(RANK_TESTS).format(self.pick([1, 2, 3, 5, 0]))
        if self.chance(0.5):
            query = self.selected([rank, *columns], source.sql)
            query.sql = f"FROM ({query.sql}) WHERE c0 {test}"
        else:
            query = self.selected(columns, f"{source.sql} QUALIFY {rank.sql} {test}")
        return self.top(query, 1) if self.chance(0.3) else query

    @part
    def union(self):
        sources = [self.sorted_rows(self.pick([0, 0, 0, 1])) for _ in range(2 + self.below(2))]
        first = [self.key(sources[0].columns), *self.some_columns(sources[0])]
        branches = [self.selected(first, sources[0].sql)]
        for source in sources[1:]:
            alike = ([c for c in source.columns if c.kind == column.kind] for column in first)
            branches.append(self.selected(list(map(self.likely_sorted, alike)), source.sql))
        if self.chance(0.15):
            branches[0] = self.top(branches[0], 1)
        sql = " UNION ALL ".join(f"({branch.sql})" for branch in branches)
        return self.top(Query(self.pick(["{}", "FROM ({})"]).format(sql), branches[0].kinds), 1)

    @part
    def totals(self):
        """Of a whole join, or of any few of its rows."""
        source = self.sorted_rows(self.pick([1, 1, 2, 0]))
        count = Column("count(*)", "int")
        if self.chance(0.25):
            rows = self.selected([source.columns[0]], source.sql + self.page())
            return self.selected([count], f"FROM ({rows.sql})")
        calls = [Column(self.aggregate("int", Scope(source.columns)), "int") for _ in range(2)]
        return self.selected([count, *calls], source.sql)
