"""Which joins a hint reaches, after the rules have moved and replaced them."""

import pyarrow as pa
import pytest

import riffle

SORTED = "/*+ joinOptions(join_strategy='sorted') */"


def run(query):
    """The rows, and the kinds of the joins that ran."""
    with riffle.connect() as db:
        for name, rows in {"a": 300, "b": 50, "c": 7}.items():
            db.register(name, pa.table({"k": [n * 11 % rows for n in range(rows)]}))
        result = db.sql(query)
        rows = result.fetchall()
        types = [operator["type"] for operator in result.profile()["operators"]]
    return rows, sorted(name.removesuffix("_join") for name in types if name.endswith("_join"))


@pytest.mark.parametrize(
    ("rest", "count", "joins"),
    [
        ("FROM a, c, b WHERE a.k = b.k AND b.k = c.k", 7, 2),
        ("FROM a LEFT JOIN b USING (k) WHERE b.k > 9", 40, 1),
        ("FROM a JOIN b USING (k) WHERE b.k IN (SELECT k FROM c)", 7, 2),
        ("FROM a WHERE NOT EXISTS (FROM b WHERE b.k = a.k)", 250, 1),
        ("FROM a WHERE (SELECT count(*) FROM b WHERE b.k = a.k) = 1", 50, 1),
    ],
)
def test_a_hint_reaches_every_join_of_its_select(rest, count, joins):
    assert run(f"SELECT count(*) {rest}") == ([(count,)], ["hash"] * joins)
    assert run(f"SELECT {SORTED} count(*) {rest}") == ([(count,)], ["merge"] * joins)


@pytest.mark.parametrize(("outer", "inner"), [(SORTED, ""), ("", SORTED)])
def test_a_hint_reaches_no_other_select(outer, inner):
    nested = f"SELECT {inner} a.k + b.k AS k FROM a JOIN b USING (k)"
    query = f"SELECT {outer} count(*) FROM ({nested}) JOIN c USING (k)"
    assert run(query) == ([(4,)], ["hash", "merge"])
