"""Random queries. Wherever order decides a result, the order is total."""

from dataclasses import dataclass, field, replace

from .choices import part
from .expressions import COMPARISONS, KINDS, TYPES, Column, Scope
from .sources import Sources

STRATEGIES = ["sorted", "sorted", "hash", "dynamic_broadcast"]
TUNING = {
    "sorted_selection_merge_block_size": [1, 3, 20],
    "topn_filter_back_pressure_mode": [2, 2, 0],
    "back_pressure_max_rounds": [0, 1, 10],
    "back_pressure_throttle_time_upper_bound": [0, 1, 10_000],
}
# Each is left at its default about half of the time. The tables are so small that only tiny sizes
# make a join shuffle, and then change its mind.
STAGE_TUNING = {
    "exchange_mode": ["'materialized'", "'materialized'", "'streaming'"],
    "adaptive_execution": [True, True, False],
    "aqe_target_partition_bytes": [0, 1, 1, 300],
    "streaming_sorted_mailbox_receive": [True, False],
    "streaming_sorted_mailbox_receive_block_size": [1, 3, 20],
    "force_short_queues": [True],
}


@dataclass
class Query:
    sql: str
    kinds: list
    is_ordered: bool = False
    settings: dict = field(default_factory=dict)
    oracle_sql: str = ""


class Queries(Sources):
    def general(self):
        kinds = self.kinds()
        if self.chance(0.15):
            kinds.append(self.pick(["inexact", "inexact", "list"]))
            return Query(self.select(kinds, Scope(nesting=2))[0], kinds)
        return self.query(kinds, Scope(nesting=self.pick([0, 1, 1, 2, 2, 3])))

    @part
    def settings(self):
        switches = ["sorted_selection_merge_enabled", "late_materialization"]
        settings = {name: False for name in switches if self.chance(0.15)}
        if self.chance(0.15):
            settings["enable_topn_runtime_filter"] = False
        if self.chance(0.2):
            settings["force_spill"] = True
        settings |= {name: self.pick(values) for name, values in TUNING.items() if self.chance(0.3)}
        if self.chance(0.5):
            settings |= self.stage_settings()
        return settings | {"threads": self.pick([1, 2, 2, 5])}

    @part
    def stage_settings(self):
        settings = {"stage_parallelism": self.pick([3, 8, 3, 8, 2])}
        if self.chance(0.75):
            settings["broadcast_threshold_bytes"] = self.pick([0, 0, 1, 40, 200, 1000])
        tuned = [name for name in STAGE_TUNING if self.chance(0.55)]
        return settings | {name: self.pick(STAGE_TUNING[name]) for name in tuned}

    @part
    def hint(self):
        options = [f"join_strategy='{self.pick(STRATEGIES)}'"] if self.chance(0.4) else []
        if self.chance(0.2):
            options.append(f"is_colocated_by_join_keys='{self.pick(['true'] * 5 + ['false'])}'")
        return f"/*+ joinOptions({', '.join(options)}) */ " if options else ""

    @part
    def query(self, kinds, around, limit=None):
        """`around` has the columns of the enclosing queries, and none of its own."""
        form = self.weighted(select=10, set_operation=2, common=1 if around.nesting else 0)
        hidden = []
        if form == "common":
            return self.with_common(kinds, around, limit)
        if form == "select":
            sql, hidden = self.select(kinds, around)
        else:
            sql = self.set_operation(kinds, around)
        if limit is None and not self.chance(0.3):
            return Query(sql, kinds)
        first = [self.pick(hidden)] if hidden and self.chance(0.4) else []
        positions = [str(index + 1) for index in self.shuffled(range(len(kinds)))]
        sql += f" ORDER BY {self.order_keys(first + positions)}"
        if limit is not None or self.chance(0.7):
            sql += f" LIMIT {limit or self.pick([1, 2, 3, 5, 20, 0])}"
            sql += self.pick(["", "", "", " OFFSET 1", " OFFSET 3"])
        return Query(sql, kinds, is_ordered=True)

    def with_common(self, kinds, around, limit):
        name, own = self.name("w"), self.kinds()
        inside = replace(around, nesting=around.nesting - 1)
        before = self.combinations
        definition = self.query(own, replace(inside, outer=()))
        self.named[name] = (self.combinations // before, self.numbered(own))
        body = self.query(kinds, inside, limit)
        del self.named[name]
        sql = f"({body.sql})" if body.sql.startswith("WITH") else body.sql
        return replace(body, sql=f"WITH {name} AS ({definition.sql}) {sql}")

    def set_operation(self, kinds, around):
        inside = replace(around, nesting=max(around.nesting - 1, 0))
        operator = self.pick(["UNION", "UNION", "INTERSECT", "EXCEPT"]) + self.pick([" ALL", ""])
        if operator.startswith("UNION") and self.chance(0.1):
            operator += " BY NAME"
        left = self.query(kinds, inside).sql
        return f"({left}) {operator} ({self.query(kinds, inside).sql})"

    @part
    def grouping(self, source):
        """The clause, the columns that it leaves, and those of them that tell groups apart."""
        keys = {}
        for _ in range(self.pick([1, 1, 1, 2, 2, 3])):
            key = self.some_column(source.columns)
            if key.kind == "int" and self.chance(0.2):
                key = Column(f"({key.sql} % 3)", "int", is_stored=False)
            keys[key.sql] = key
        listed = ", ".join(keys)
        form = self.weighted(plain=10, ROLLUP=1, CUBE=1, sets=1)
        if form == "plain":
            return f" GROUP BY {listed}", list(keys.values()), list(keys)
        clause = f"{form} ({listed})"
        if form == "sets":
            others = [f"({self.pick([*keys, ''])})" for _ in range(1 + self.below(2))]
            clause = f"GROUPING SETS (({listed}), {', '.join(others)})"
        level = Column(f"grouping({listed})", "int", is_stored=False)
        return f" GROUP BY {clause}", [*keys.values(), level], None

    @part
    def select(self, kinds, around, total=False):
        """Also returns expressions that the result may be ordered by. If `total`, it aggregates
        all its rows into one."""
        source = self.rows(around)
        scope = row_scope = replace(around, local=source.columns)
        sql, unique = source.sql, source.unique
        form = "total" if total else self.weighted(plain=6, grouped=3, total=1)
        if "list" in kinds and form == "plain":
            form = "grouped"
        if form != "plain":
            clause, columns, unique = self.grouping(source) if form == "grouped" else ("", [], None)
            for kind in ["int", *(kind for kind in kinds if kind in TYPES)][-3:]:
                columns.append(Column(self.aggregate(kind, row_scope), kind, is_stored=False))
            scope = replace(around, local=tuple(columns))
            having = [self.condition(scope, 1)] if self.chance(0.25) else []
            if around.outer and form == "total" and not total:
                having.append(
                    "count(*) >= 0"
                )  # Without a count, DuckDB loses the row for no input.
            if around.outer and form == "grouped" and unique is None:
                having.append("count(*) > 0")  # It loses that of an empty grouping set in any case.
            sql += clause + (f" HAVING {' AND '.join(having)}" if having else "")

        named, items = [], []
        has_windows = form != "total" and self.chance(0.25)
        for kind in kinds:
            if kind not in TYPES and form != "plain":
                items.append(self.aggregate(kind, row_scope))
            elif kind not in TYPES or (has_windows and self.chance(0.6)):
                items.append(self.window(kind, scope, unique, named))
            elif form == "total" and not items:
                items.append(self.column(kind, scope.local))
            else:
                items.append(self.value(kind, scope))
        qualify = ""
        if has_windows and self.chance(0.4):
            rank = self.window("int", scope, unique, named)
            qualify = f" QUALIFY {rank} {self.pick(['<=', '=', '>'])} {1 + self.below(3)}"
        sql += (f" WINDOW {', '.join(named)}" if named else "") + qualify
        is_distinct = all(kind in TYPES for kind in kinds) and self.chance(0.12)
        listed = ", ".join(f"{item} AS c{index}" for index, item in enumerate(items))
        hidden = [column.sql for column in scope.local if column.kind in TYPES]
        sql = f"SELECT {self.hint()}{'DISTINCT ' * is_distinct}{listed} {sql}"
        return sql, [] if is_distinct else hidden

    def inside(self, scope):
        return Scope((), scope.visible() if not self.chance(0.2) else (), scope.nesting - 1)

    @part
    def subquery_value(self, kind, scope):
        around = self.inside(scope)
        form = self.weighted(total=5, first=3, by_id=1, no_table=0.5)
        if form == "total":
            return f"({self.select([kind], around, total=True)[0]})"
        if form == "first":
            return f"({self.query([kind], around, limit=1).sql})"
        if form == "no_table":
            return f"(SELECT {self.value(kind, replace(around, local=around.outer, outer=()))})"
        source = self.table(replace(around, nesting=0))
        value = self.value(kind, replace(around, local=source.columns))
        match = (
            f"{source.unique[0]} = {self.column('int', around.outer)}" if source.unique else "false"
        )
        return f"(SELECT {value} FROM {source.sql} WHERE {match})"

    @part
    def subquery_condition(self, scope):
        kind = self.pick(KINDS)
        inner = self.query([kind], self.inside(scope)).sql
        form = self.weighted(exists=4, among=4, quantified=2)
        negation = self.pick(["", "NOT "])
        if form == "exists":
            return f"({negation}EXISTS ({inner}))"
        value = self.value(kind, replace(scope, nesting=0), 1)
        if form == "among":
            return f"({value} {negation}IN ({inner}))"
        return f"({value} {self.pick(COMPARISONS)} {self.pick(['ANY', 'ALL'])} ({inner}))"
