"""Makes a failing case small: first its query, then its tables."""

import re
from dataclasses import replace

from .choices import Tree
from .shapes import Shapes


def descendants(tree, name):
    for (own, _), subtree in tree.parts.items():
        if own == name:
            yield subtree
        yield from descendants(subtree, name)


def simpler_trees(tree, name=None):
    """Each differs from `tree` in one place. The boldest come first."""
    if any(tree.draws) or tree.parts:
        yield Tree()
    yield from descendants(tree, name)
    for index, draw in enumerate(tree.draws):
        for lower in {0, draw // 2} - {draw}:
            yield Tree([*tree.draws[:index], lower, *tree.draws[index + 1 :]], tree.parts)
    for key, subtree in tree.parts.items():
        for simpler in simpler_trees(subtree, key[0]):
            yield Tree(tree.draws, tree.parts | {key: simpler})


def shrink_query(tables, tree, query, fails):
    tried = {(query.sql, str(query.settings))}

    def size(query):
        return len(query.sql) + 5 * len(query.settings) + query.settings["threads"]

    # After a success the search goes on from about the same place, and ends with a fruitless round.
    start = 0
    while True:
        for position, script in enumerate(simpler_trees(tree)):
            if position < start:
                continue
            choices = Shapes(tables, script=script)
            candidate = choices.generate()
            key = (candidate.sql, str(candidate.settings))
            if size(candidate) < size(query) and key not in tried:
                tried.add(key)
                if fails(candidate):
                    tree, query, start = choices.tree, candidate, position
                    break
        else:
            if start == 0:
                return query
            start = 0


def shrink_table(table, fails):
    if fails(plain := replace(table, files=0)):
        table = plain
    span = len(table.rows)
    while span > 0:
        start = 0
        while start < len(table.rows):
            kept = [not start <= row < start + span for row in range(len(table.rows))]
            if fails(fewer := replace(table, rows=table.rows.filter(kept))):
                table = fewer
            else:
                start += span
        span //= 2
    return table


def shrink(engines, tree, query, verdict, answers):
    """The small case as text. Leaves `engines` with the tables that it had."""

    def fails(query):
        # Keeps the last failure's answers, since a race may not show again.
        nonlocal answers
        found, said = engines.judge(query)
        answers = said if found == verdict else answers
        return found == verdict

    original = engines.tables
    query = shrink_query(original, tree, query, fails)
    words = set(re.findall(r"\w+", query.sql))
    tables = {table.name: table for table in original if table.name in words}

    def fails_with(table):
        engines.load(list((tables | {table.name: table}).values()))
        return fails(query)

    for name, table in tables.items():
        tables[name] = shrink_table(table, fails_with)
    engines.load(original)
    shown = [
        replace(table, rows=table.rows.select([c for c in table.rows.column_names if c in words]))
        for table in tables.values()
    ]
    return "\n".join(map(str, [query.sql, query.settings, *shown, answers]))
