"""A slice of the random queries, and checks that the generator can find and shrink a fault."""

import pytest

from random_queries.comparison import Engines, Verdict, same_rows
from random_queries.queries import Query
from random_queries.run import run

SLICE = 500


@pytest.mark.parametrize("first", range(0, 3 * SLICE, SLICE))
def test_riffle_agrees_with_duckdb(first):
    verdicts, steps = run(range(first, first + SLICE), pytest.fail)
    assert verdicts[Verdict.AGREED] > 0.9 * SLICE
    for step in ("hash_join", "merge_join", "top_n", "fetch"):
        assert steps[step] > 0.02 * SLICE, step


def test_a_wrong_answer_is_found_and_shrunk(monkeypatch):
    ask = Engines.ask_riffle

    def lose_a_row_of_joins(self, query):
        return ask(self, query)[" LEFT JOIN " in query.sql :]

    monkeypatch.setattr(Engines, "ask_riffle", lose_a_row_of_joins)
    reports = []
    verdicts, _ = run(range(100), reports.append)
    assert verdicts[Verdict.WRONG] == 1
    heading, sql = reports[0].splitlines()[:2]
    assert heading.startswith("seed ")
    assert " LEFT JOIN " in sql
    assert len(sql) < 200


@pytest.mark.parametrize(
    ("query", "ours", "theirs", "same"),
    [
        (Query("", ["int"]), [(1,), (None,)], [(None,), (1,)], True),
        (Query("", ["int"], is_ordered=True), [(1,), (None,)], [(None,), (1,)], False),
        (Query("", ["int"]), [(1,), (1,), (2,)], [(1,), (2,), (2,)], False),
        (Query("", ["float"]), [(float("nan"),)], [(float("nan"),)], True),
        (Query("", ["float"]), [(float("nan"),)], [(None,)], False),
        (Query("", ["float"]), [(0.1 + 0.2,)], [(0.3,)], False),
        (Query("", ["inexact"]), [(0.1 + 0.2,)], [(0.3,)], True),
        (Query("", ["inexact"]), [(0.3001,)], [(0.3,)], False),
    ],
)
def test_what_counts_as_the_same_answer(query, ours, theirs, same):
    assert same_rows(query, ours, theirs) == same
