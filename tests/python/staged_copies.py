"""Forms of COPY, and how to compare one in stages with the same in one stage."""

import random
from pathlib import Path
from typing import NamedTuple

import pyarrow.parquet as pq

import riffle
from support import write

ROWS = 24_000


class Form(NamedTuple):
    query: str
    target: str = "'out/' (FORMAT parquet)"
    # Whether the writing stage has several tasks, and whether rows go through an exchange.
    is_parallel: bool = True
    exchanges: bool | None = True
    has_order: bool = True


SIZED = "'out' (FORMAT parquet, FILE_SIZE_BYTES '40KB', ROW_GROUP_SIZE 1000)"
BY_DAY = "'out' (FORMAT parquet, PARTITION_BY day)"
FORMS = {
    "file": Form("FROM t ORDER BY noise", "'out.parquet'", is_parallel=False),
    "text": Form("FROM t", "'out.csv.gz' (DELIM '|', COMPRESSION_LEVEL 1)", is_parallel=False),
    "as_stored": Form("FROM t WHERE id % 5 > 0", SIZED, exchanges=False),
    "json": Form("SELECT word, id FROM t", "'out/' (FORMAT json)", exchanges=False),
    "grouped": Form("SELECT word, count(*) FROM t GROUP BY 1", has_order=False),
    "clustered": Form("FROM t ORDER BY id", SIZED, exchanges=False),
    "clustered_down": Form("SELECT word FROM t ORDER BY gappy DESC", exchanges=False),
    "nulls_first": Form("FROM t ORDER BY gappy NULLS FIRST, noise", exchanges=False),
    "sampled": Form("FROM t ORDER BY noise", "'out/' (FORMAT parquet, COMPRESSION_LEVEL -3)"),
    "sampled_down": Form("SELECT id, day + 1 FROM t ORDER BY noise DESC NULLS FIRST", SIZED),
    "ties": Form("SELECT id FROM t WHERE id > 99 ORDER BY day DESC"),
    "computed": Form("SELECT upper(word) AS w, id FROM t ORDER BY w, id DESC"),
    "joined": Form("SELECT a.word, b.id FROM t a JOIN t b ON a.id = b.gappy ORDER BY 1, 2"),
    "guarded": Form(
        "SELECT b.id, a.word FROM t a JOIN (FROM t WHERE word != 'x') b USING (id) "
        "ORDER BY a.word::INTEGER, 1",
        is_parallel=False,
    ),
    "by_count": Form("SELECT word, count(*) FROM t GROUP BY 1 ORDER BY 2, 1", is_parallel=False),
    "limited": Form("FROM t ORDER BY noise LIMIT 5000", SIZED, is_parallel=False),
    "partitions": Form("FROM t", BY_DAY),
    "sorted_partitions": Form(
        "SELECT noise, id % 2 AS odd, day FROM t ORDER BY noise DESC",
        "'out' (FORMAT parquet, PARTITION_BY (day, odd), WRITE_PARTITION_COLUMNS false)",
    ),
    "clustered_partitions": Form(
        "FROM t ORDER BY id", "'out' (FORMAT parquet, PARTITION_BY month, APPEND)"
    ),
    "one_task_has_rows": Form("FROM t WHERE id::VARCHAR LIKE '2399_'", exchanges=False),
    "no_rows": Form("FROM t WHERE word LIKE '%y'", exchanges=False),
    "no_partitions": Form("FROM t WHERE word LIKE '%y'", BY_DAY, exchanges=False),
    "empty_join": Form(
        "SELECT a.id FROM t a JOIN t b USING (noise) WHERE b.word LIKE '%y'",
        "'out.parquet'",
        is_parallel=False,
        exchanges=None,
    ),
}


def make_table(folder):
    draw = random.Random(1)
    odd = [None, float("nan"), 0.0, -0.0]
    for start in range(0, ROWS, ROWS // 4):
        ids = range(start, start + ROWS // 4)
        columns = {
            "id": ids,
            "gappy": [None if 7000 <= i < 7100 else i for i in ids],
            "month": [i // 2000 for i in ids],
            "day": [i % 13 or None for i in ids],
            "noise": [draw.choice(odd) if i % 20 == 0 else draw.uniform(-1, 1) for i in ids],
            "word": ["x" if i % 100 == 0 else str(draw.randrange(3000)) for i in ids],
        }
        write(folder / f"{start:05}.parquet", columns, row_group_size=1000)
    return folder


def copy(db, table, form, folder):
    """Runs the COPY with its target in `folder`, and returns its count and its profile."""
    folder.mkdir(exist_ok=True)
    db.sql(f"CREATE OR REPLACE VIEW t AS FROM '{table}'")
    result = db.sql(f"COPY ({form.query}) TO '{folder}/{form.target[1:]}")
    return result.fetchall(), result.profile()


def contents(folder):
    """The rows and the declared orders under each folder, in the order of the files' names."""
    found = {}
    for path in sorted(Path(folder).rglob("*")):
        assert path.name[0] != "."
        assert not path.is_symlink()
        if path.is_dir():
            continue
        rows, orders, names = found.setdefault(path.parent.relative_to(folder), ([], set(), []))
        assert path.name.split(".")[0] in ("out", f"data_{len(names):08}")
        names.append(path.name)
        if path.suffix != ".parquet":
            rows += path.read_bytes().splitlines()
            continue
        file = pq.ParquetFile(path)
        assert file.metadata.num_rows > 0 or len(list(path.parent.iterdir())) == 1
        rows += map(repr, zip(*(column.to_pylist() for column in file.read().columns), strict=True))
        orders.add(str(file.schema_arrow))
        orders |= {file.metadata.row_group(i).sorting_columns for i in range(file.num_row_groups)}
    return {place: (rows, orders) for place, (rows, orders, _) in found.items()}


def check_copy(db, table, form, tmp_path):
    """Compares the output with that of one stage, and returns the profile."""
    count, profile = copy(db, table, form, tmp_path / "staged")
    assert count == copy(riffle.connect(), table, form, tmp_path / "plain")[0]
    staged, plain = contents(tmp_path / "staged"), contents(tmp_path / "plain")
    if not form.has_order:
        for rows, _ in [*staged.values(), *plain.values()]:
            rows.sort()
    assert staged == plain

    operators = profile["operators"]
    assert all(op["rows_in"] == op["rows_out"] == 0 for op in operators if op["stage"] == 0)
    assert [(sum(op["rows_out"] for op in operators if op["type"] == "copy"),)] == count
    return profile


def check_form(db, table, form, tmp_path):
    profile = check_copy(db, table, form, tmp_path)
    assert (profile["stages"][1]["tasks"] > 1) == form.is_parallel
    assert form.exchanges in (None, profile["exchanged_rows"] > 0)
