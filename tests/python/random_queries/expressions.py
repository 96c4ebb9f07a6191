"""Random expressions, aggregates and window functions. None can fail, and each has one answer."""

from dataclasses import dataclass, replace

from .choices import Choices, part

# Values of these kinds are exact, and can be compared, grouped and ordered.
KINDS = ["int", "int", "int", "text", "text", "float", "decimal", "date", "bool"]
COMPARISONS = ["=", "=", "<", "<=", ">", ">=", "<>"]
DIRECTIONS = ["", "", " DESC", " NULLS FIRST", " DESC NULLS FIRST"]
TYPES = {
    "int": "INTEGER",
    "text": "VARCHAR",
    "float": "DOUBLE",
    "decimal": "DECIMAL(9,2)",
    "date": "DATE",
    "bool": "BOOLEAN",
}
CONSTANTS = {
    "int": ["1", "0", "2", "3", "5", "(-1)"],
    "text": ["'a'", "''", "'b'", "'a long string, the first'"],
    "float": ["1::DOUBLE", "0::DOUBLE", "0.25::DOUBLE", "'nan'::DOUBLE"],
    "decimal": ["1.50", "0.00", "2.00"],
    "date": ["DATE '2026-01-02'", "DATE '2026-01-06'"],
    "bool": ["true", "false"],
}
# A name in braces is an expression of that kind.
FUNCTIONS = {
    "int": [
        "({int} + {int})",
        "({int} - {int})",
        "({int} % 3)",
        "({int} * 2)",
        "abs({int})",
        "length({text})",
        "day({date})",
        "greatest({int}, {int})",
    ],
    "text": ["upper({text})", "({text} || {text})", "left({text}, 1)", "({int})::VARCHAR"],
    "float": ["({float} + {float})", "(- {float})", "({int} % 100)::DOUBLE"],
    "decimal": ["({decimal} + {decimal})", "(- {decimal})", "abs({decimal})"],
    "date": ["({date} + 1)", "least({date}, {date})"],
}
AGGREGATES = {
    "int": ["count(*)", "count({any})", "sum({int})", "count({any})"],
    "text": [],
    "float": ["sum({float})"],
    "decimal": ["sum({decimal})"],
    "date": [],
    "bool": ["bool_and({bool})", "bool_or({bool})"],
    "inexact": ["avg({int})", "avg({float})", "avg({decimal})", "median({int})"]
    + [f"{name}({{int}} % 100)" for name in ("var_pop", "var_samp", "stddev_samp")],
    "list": [],
}


@dataclass(frozen=True)
class Column:
    sql: str
    kind: str
    # If not, it is an expression that was grouped by, or an aggregate, which no subquery reads.
    is_stored: bool = True
    # Whether its table is in its order, or nearly so.
    is_sorted: bool = False


@dataclass(frozen=True)
class Scope:
    local: tuple = ()
    outer: tuple = ()
    # How many more levels of subqueries may start here.
    nesting: int = 0

    def own(self):
        return Scope(self.local)

    def visible(self):
        return tuple(column for column in self.local if column.is_stored) + self.outer


class Expressions(Choices):
    """Leaves `name`, `subquery_value` and `subquery_condition` to a subclass."""

    def fill(self, template, scope, depth):
        pieces = template.replace("}", "{").split("{")
        for index in range(1, len(pieces), 2):
            kind = self.pick(KINDS) if pieces[index] == "any" else pieces[index]
            pieces[index] = self.value(kind, scope, depth)
        return "".join(pieces)

    def column(self, kind, columns):
        fitting = [column.sql for column in columns if column.kind == kind]
        return self.pick(fitting or CONSTANTS[kind])

    def some_column(self, columns):
        return self.pick([column for column in columns if column.kind in TYPES])

    @part
    def value(self, kind, scope, depth=2):
        deeper = 1 if depth > 0 else 0
        form = self.weighted(
            column=12,
            outer=2 if scope.outer else 0,
            constant=1,
            null=0.2,
            function=3 * deeper,
            case=deeper,
            coalesce=deeper,
            nullif=0.3 * deeper,
            subquery=1.5 * deeper if scope.nesting else 0,
        )
        match form:
            case "column":
                return self.column(kind, scope.local)
            case "outer":
                return self.column(kind, scope.outer)
            case "constant":
                return self.pick(CONSTANTS[kind])
            case "null":
                return f"NULL::{TYPES[kind]}"
            case "function" if kind == "bool":
                return self.condition(scope, depth - 1)
            case "function":
                return self.fill(self.pick(FUNCTIONS[kind]), scope, depth - 1)
            case "case":
                test = self.condition(scope, depth - 1)
                rest = self.pick(["", f" ELSE {{{kind}}}"])
                return f"CASE WHEN {test} " + self.fill(f"THEN {{{kind}}}{rest} END", scope, 0)
            case "subquery":
                return self.subquery_value(kind, scope)
        return self.fill(f"{form}({{{kind}}}, {{{kind}}})", scope, depth - 1)

    @part
    def condition(self, scope, depth=2):
        deeper = 1 if depth > 0 else 0
        form = self.weighted(
            compare=8,
            is_null=1.5,
            distinct=1,
            in_list=1,
            other=1,
            both=2 * deeper,
            either=2 * deeper,
            negated=deeper,
            subquery=7 if scope.nesting else 0,
        )
        kind = self.pick(KINDS)
        hole = f"{{{kind}}}"
        match form:
            case "compare":
                template = f"({hole} {self.pick(COMPARISONS)} {hole})"
            case "is_null":
                template = f"({hole} IS {self.pick(['NOT ', ''])}NULL)"
            case "distinct":
                template = f"({hole} IS {self.pick(['', 'NOT '])}DISTINCT FROM {hole})"
            case "in_list":
                items = ", ".join(CONSTANTS[kind][:2] + self.pick([[], [], ["NULL"]]))
                template = f"({hole} {self.pick(['', 'NOT '])}IN ({items}))"
            case "other":
                template = self.pick(
                    [
                        "({bool})",
                        "({text} LIKE 'a%')",
                        "({int} BETWEEN {int} AND {int})",
                        "({int} < {decimal})",
                    ]
                )
            case "both" | "either":
                word = "AND" if form == "both" else "OR"
                first = self.condition(scope, depth - 1)
                return f"({first} {word} {self.condition(scope, depth - 1)})"
            case "negated":
                return f"(NOT {self.condition(scope, depth - 1)})"
            case _:
                return self.subquery_condition(scope)
        return self.fill(template, scope, max(depth - 1, 0))

    @part
    def link(self, left, right):
        """Compares a column of each side, mostly for equality."""
        first = self.some_column(left)
        if not any(column.kind == first.kind for column in right):
            first = Column(self.column("int", left), "int")
        operator = self.pick(["="] * 7 + ["IS NOT DISTINCT FROM", "<", ">=", "<>"])
        sides = [first.sql, self.column(first.kind, right)]
        if first.kind == "int" and self.chance(0.15):
            sides[0] = f"({sides[0]} + 1)"
        return "(" + f" {operator} ".join(self.shuffled(sides)) + ")"

    def order_keys(self, keys):
        return ", ".join(key + self.pick(DIRECTIONS) for key in keys)

    @part
    def aggregate(self, kind, scope, over=""):
        """Its arguments read the query's own rows: otherwise it would belong to an outer query."""
        own = scope.own()
        plain = AGGREGATES[kind] + (
            [f"min({{{kind}}})", f"max({{{kind}}})"] if kind in TYPES else []
        )
        if over and kind == "inexact":
            plain = plain[:3]
        form = self.weighted(plain=8, ordered=0 if over or kind == "inexact" else 2)
        if kind == "list" or form == "ordered":
            call = self.ordered_aggregate(kind, own)
        else:
            call = self.fill(self.pick(plain), own, 1)
            if call != "count(*)" and self.chance(0.2):
                call = call.replace("(", "(DISTINCT ", 1)
        if self.chance(0.2):
            call += f" FILTER (WHERE {self.condition(own, 1)})"
        # A sum of integers is 128 bits wide, and the two engines name that type differently.
        return f"({call}{over})::BIGINT" if kind == "int" and call[:3] == "sum" else call + over

    def ordered_aggregate(self, kind, own):
        value = self.column(self.pick(["int", "text"]) if kind == "list" else kind, own.local)
        if not any(column.sql == value for column in own.local):
            value = f"coalesce({value}, NULL)"  # A literal cannot be a key.
        key = self.some_column(own.local).sql
        order = self.order_keys([key, value])
        calls = [f"{name}({value} ORDER BY {order})" for name in ("first", "last", "any_value")]
        calls += [f"quantile_disc({value}, 0.5)"] if kind == "int" else []
        calls += [f"{name}({value}, {value})" for name in ("arg_min", "arg_max")]
        if kind == "text":
            calls += [f"string_agg({value}, '|' ORDER BY {order})"] * 2
            calls += [f"string_agg(DISTINCT {value}, '|' ORDER BY {value})"]
        if kind == "list":
            calls = [f"list({value} ORDER BY {order})", f"list(DISTINCT {value} ORDER BY {value})"]
        return self.pick(calls)

    @part
    def frame(self, unit):
        near, far = sorted([self.below(4), self.below(4)])
        # DuckDB leaves out peers at a RANGE's start of 0 FOLLOWING and its end of 0 PRECEDING.
        if unit == "RANGE":
            near, far = near + 1, far + 1
        start, end = self.pick(
            [
                ("UNBOUNDED PRECEDING", "CURRENT ROW"),
                ("UNBOUNDED PRECEDING", "UNBOUNDED FOLLOWING"),
                ("CURRENT ROW", "UNBOUNDED FOLLOWING"),
                ("CURRENT ROW", "CURRENT ROW"),
                (f"{far} PRECEDING", "CURRENT ROW"),
                (f"{near} PRECEDING", f"{far} FOLLOWING"),
                (f"{far} PRECEDING", f"{near} PRECEDING"),
                (f"{near} FOLLOWING", f"{far} FOLLOWING"),
                ("UNBOUNDED PRECEDING", f"{near} PRECEDING"),
                (f"{near} FOLLOWING", "UNBOUNDED FOLLOWING"),
            ]
        )
        return f" {unit} BETWEEN {start} AND {end}"

    @part
    def window(self, kind, scope, unique, named):
        """`unique` are columns that tell all rows apart, if there are any. `named` collects the
        definitions for a WINDOW clause."""
        scope = replace(scope, nesting=0)
        own = scope.own()
        partition = [self.some_column(scope.local).sql for _ in range(self.below(3))]
        order = [self.some_column(scope.local).sql for _ in range(1 + self.below(2))]
        form = self.weighted(
            peers=3,
            whole=1,
            rank=3 if kind in ("int", "inexact") else 0,
            range=2,
            rows=3 if unique else 0,
            position=4 if unique and kind in TYPES else 0,
        )
        frame, call = "", None
        if form == "whole":
            order = []
        elif form == "rank":
            call = self.pick(
                ["rank()", "dense_rank()"] if kind == "int" else ["percent_rank()", "cume_dist()"]
            )
        elif form == "range":
            numbers = [c.sql for c in scope.local if c.kind in ("int", "decimal")]
            order, frame = ([self.pick(numbers)], self.frame("RANGE")) if numbers else (order, "")
        elif form in ("rows", "position"):
            order += unique
            frame = self.frame("ROWS") if form == "rows" or self.chance(0.5) else ""
        if form == "position":
            hole, nulls = f"{{{kind}}}", self.pick(["", "", " IGNORE NULLS"])
            calls = ["row_number()", "row_number()", "ntile(3)"] if kind == "int" else []
            calls += [f"{name}({hole}{nulls})" for name in ("lag", "first_value", "last_value")]
            calls += [f"lead({hole}, 2{nulls})", f"nth_value({hole}, 2{nulls})"]
            calls += [f"lag({hole}, 1, {CONSTANTS[kind][0]})"]
            call = self.fill(self.pick(calls), scope, 1)
        definition = f"PARTITION BY {', '.join(partition)} " if partition else ""
        definition += f"ORDER BY {self.order_keys(order)}{frame}" if order else ""
        over = f" OVER ({definition})"
        if self.chance(0.15):
            name = self.name("w")
            named.append(f"{name} AS ({definition})")
            over = f" OVER {name}"
        return call + over if call else self.aggregate(kind, own, over)
