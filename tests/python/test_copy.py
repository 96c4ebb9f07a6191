"""What COPY writes: values, formats, layout and options."""

import gzip
import json
import os
import resource
import sys

import duckdb
import pyarrow as pa
import pyarrow.csv
import pyarrow.dataset
import pyarrow.parquet as pq
import pytest

import riffle
from support import run

# Each is an expression of `i` that Riffle and DuckDB both take.
SCALARS = {
    "flag": "i % 3 = 0",
    "i8": "(i % 256 - 128)::TINYINT",
    "i16": "(i - 20000)::SMALLINT",
    "i32": "(i * -50000)::INTEGER",
    "i64": "i * -230000000000000",
    "u8": "(i % 256)::UTINYINT",
    "u16": "(65535 - i)::USMALLINT",
    "u32": "(4294967295 - i)::UINTEGER",
    "u64": "18446744073709551615::UBIGINT - i::UBIGINT",
    "f32": "(i / 4)::FLOAT",
    "f64": "CASE WHEN i % 100 = 1 THEN 'inf'::DOUBLE ELSE i / 7 END",
    "d9": "((i - 9000) || '.25')::DECIMAL(9,2)",
    "d18": "((i - 9000) || '000000.125')::DECIMAL(18,3)",
    "d38": "((i - 9000) || '00000000000000000000000.5')::DECIMAL(38,4)",
    "day": "DATE '1960-01-01' + i::INTEGER",
    "clock": "TIME '00:00:00' + to_microseconds(i * 1000003)",
    "us": "TIMESTAMP '1969-12-31' + to_microseconds(i * 100000007)",
    "ms": "(TIMESTAMP '2026-01-01' + to_seconds(i))::TIMESTAMP_MS",
    "ns": "(TIMESTAMP '2026-01-01' + to_microseconds(i))::TIMESTAMP_NS",
    "zoned": "TIMESTAMPTZ '2026-01-01 00:00:00+00' + to_seconds(i)",
    "span": "to_months((i % 20)::INTEGER) + to_days((i % 9)::INTEGER) + to_seconds(i)",
    "text": "CASE WHEN i % 50 = 2 THEN '' ELSE 'é,\"\n|' || repeat('x', i % 30) || i END",
    "word": "['api', 'a rather long name', 'NULL'][i % 3 + 1]",
    "bytes": "('\\x00\\xFF' || i)::BLOB",
    "id": "('f0000000-0000-0000-0000-' || lpad(i::VARCHAR, 12, '0'))::UUID",
}
NESTED = {
    "list": "CASE WHEN i % 5 = 0 THEN [] ELSE [i, NULL, -i] END",
    "lists": "[['a' || i, NULL], NULL, []]",
    "record": "{'a': nullif(i % 4, 0), 'b': CASE WHEN i % 3 > 0 THEN {'c': 'x' || i} END}",
    "records": "[{'a': i, 'b': [i % 2 = 0]}, NULL, {'a': NULL, 'b': []}]",
}
ROWS = 20_000
LOGS = (
    "SELECT i AS id, i % 7 AS day, ['a', 'b', 'c'][i % 3 + 1] AS host, "
    "'message ' || (i * 2654435761 % 1000003) || repeat('.', i % 40) AS message FROM range({}) t(i)"
)


def query_of(columns):
    items = [
        f'CASE WHEN i % 11 != {index % 11} THEN {expr} END AS "{name}"'
        for index, (name, expr) in enumerate(columns.items())
    ]
    return f"SELECT i, {', '.join(items)} FROM range({ROWS}) t(i)"


@pytest.fixture(autouse=True)
def in_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def db():
    return riffle.connect(threads=3)


@pytest.fixture
def duck():
    duck = duckdb.connect(config={"autoinstall_known_extensions": False})
    duck.execute("SET TimeZone = 'UTC'")
    return duck


def assert_same_rows(duck, actual, expected):
    for a, b in (actual, expected), (expected, actual):
        assert duck.sql(f"SELECT count(*) FROM (({a}) EXCEPT ALL ({b}))").fetchone() == (0,)


@pytest.mark.parametrize(
    "options",
    [
        "ROW_GROUP_SIZE 9000",
        "COMPRESSION uncompressed",
        "COMPRESSION 'SNAPPY'",
        "CODEC lz4",
        "COMPRESSION gzip, COMPRESSION_LEVEL 1",
        "COMPRESSION_LEVEL -1",
    ],
)
def test_parquet_values(db, duck, options):
    query = query_of(SCALARS | NESTED)
    result = db.sql(f"COPY ({query}) TO 'out.PARQUET' ({options})")
    assert result.to_arrow().to_pylist() == [{"Count": ROWS}]
    assert {"type": "copy", "rows_out": ROWS}.items() <= result.profile()["operators"][1].items()

    assert_same_rows(duck, "FROM read_parquet('out.PARQUET')", query)
    expected = db.sql(query).to_arrow()
    assert db.sql("FROM 'out.PARQUET'").to_arrow().equals(expected)
    # pyarrow gives an INTERVAL as its 12 bytes.
    expected = expected.drop_columns("span")
    assert pq.read_table("out.PARQUET").drop_columns("span").cast(expected.schema).equals(expected)


def test_parquet_types_that_sql_does_not_make(db, duck):
    rows = pa.table(
        {
            "nothing": pa.nulls(4),
            "nothings": [[None], [], None, [None, None]],
            "map": pa.array(
                [[("a", [1]), ("b", None)], [], None, [("c", [])]],
                pa.map_(pa.string(), pa.list_(pa.int8())),
            ),
            "ms": pa.array([1, None, 86_399_999, 0], pa.time32("ms")),
            "ns": pa.array([1000, None, 2000, 0], pa.time64("ns")),
            "never": pa.nulls(4, pa.string()),
        }
    )
    db.register("t", rows)
    db.sql("COPY t TO 'out.parquet'")
    assert pq.read_table("out.parquet").to_pylist() == rows.to_pylist()
    assert db.sql("FROM 'out.parquet'").to_arrow().equals(db.sql("FROM t").to_arrow())
    maps = duck.sql("SELECT map FROM 'out.parquet'").fetchall()
    assert maps == [({"a": [1], "b": None},), ({},), (None,), ({"c": []},)]


def test_statistics_are_safe_to_prune_by(db):
    db.sql(f"COPY ({query_of(SCALARS)}) TO 'out.parquet' (ROW_GROUP_SIZE 9000)")
    db.register("t", db.sql(query_of(SCALARS)).to_arrow())
    for name in SCALARS:
        for direction in "ASC", "DESC":
            top = f'SELECT i FROM {{}} ORDER BY "{name}" {direction} LIMIT 3'
            expected = db.sql(top.format("t")).fetchall()
            assert db.sql(top.format("'out.parquet'")).fetchall() == expected, name


def test_nan_and_negative_zero(db):
    db.sql("COPY (SELECT x::DOUBLE AS x FROM VALUES ('nan'), ('-0.0'), ('0') t(x)) TO 'o.pq'")
    assert repr(pq.read_table("o.pq")["x"].to_pylist()) == "[nan, -0.0, 0.0]"
    assert repr(db.sql("FROM 'o.pq' WHERE x > 5").fetchall()) == "[(nan,)]"


@pytest.mark.parametrize("interval", ["-1 day", "1 microsecond", "1200 hours"])
def test_intervals_that_parquet_cannot_hold(db, interval):
    with pytest.raises(riffle.Error, match=r'column "x".*cast this one to VARCHAR'):
        db.sql("COPY (SELECT [?::INTERVAL] AS x) TO 'out.parquet'", [interval])
    assert os.listdir() == []


@pytest.mark.parametrize("options", ["FORMAT arrow", "COMPRESSION zstd", "COMPRESSION lz4"])
def test_arrow_values(db, options):
    query = query_of(SCALARS | NESTED)
    db.sql(f"COPY ({query}) TO 'out.arrow' ({options})")
    written = pa.ipc.open_file("out.arrow").read_all()
    written.validate(full=True)
    assert written.equals(db.sql(query).to_arrow())


@pytest.mark.parametrize(
    "name", ["out.csv", "out.csv.gz", "out.tsv.zst", "out.jsonl", "out.json.gz", "out.ndjson.zst"]
)
def test_text_values(db, duck, name):
    is_json = "json" in name
    query = query_of(SCALARS | NESTED if is_json else SCALARS)
    db.sql(f"COPY ({query}) TO ?", [name])
    types = {row[0]: row[1] for row in duck.sql(f"DESCRIBE {query}").fetchall()}
    delimiter = "\t" if "tsv" in name else ","
    reader = (
        f"read_json('{name}', format = 'newline_delimited', columns = {types})"
        if is_json
        else f"read_csv('{name}', columns = {types}, header = true, delim = '{delimiter}', "
        "quote = '\"', escape = '\"', auto_detect = false, allow_quoted_nulls = false)"
    )
    columns = "*"
    if is_json:
        # DuckDB misreads wide decimals and BLOBs, also in the same text from its own COPY.
        columns = "* EXCLUDE (d38, bytes)"
        duck.execute(f"COPY ({query}) TO 'duck.jsonl'")
        assert pa.input_stream(name).read() == pa.input_stream("duck.jsonl").read()
    assert_same_rows(duck, f"SELECT {columns} FROM {reader}", f"SELECT {columns} FROM ({query})")


def test_compressed_text_keeps_its_order(db):
    query = LOGS.format(200_000)
    db.sql(f"COPY ({query}) TO 'out.csv.zst'; COPY ({query}) TO 'out.jsonl.gz'")
    expected = db.sql(query).to_arrow()
    assert pyarrow.csv.read_csv("out.csv.zst").equals(expected)
    with gzip.open("out.jsonl.gz") as lines:
        assert list(map(json.loads, lines)) == expected.to_pylist()


@pytest.mark.parametrize(
    ("statement", "text"),
    [
        ("COPY t TO 'o' (FORMAT csv)", 'a,b\n1,"x,y"\n,p|q\n'),
        ("COPY t (b) TO 'o' WITH (FORMAT CSV, HEADER)", 'b\n"x,y"\np|q\n'),
        ("COPY t TO 'o' (FORMAT 'csv', HEADER false, DELIMITER '|')", '1|x,y\n|"p|q"\n'),
        ("COPY t TO ('o' || '') (FORMAT csv, HEADER 0, SEP '\\t')", "1\tx,y\n\tp|q\n"),
        ("COPY (SELECT a, a FROM t LIMIT 0) TO 'o' (FORMAT csv)", "a,a_1\n"),
        ("COPY (SELECT a FROM t) TO 'o' (FORMAT json)", '{"a":1}\n{"a":null}\n'),
    ],
)
def test_spellings(db, tmp_path, statement, text):
    db.register("t", pa.table({"a": [1, None], "b": ["x,y", "p|q"]}))
    db.sql(statement)
    assert (tmp_path / "o").read_text() == text


def test_no_rows(db):
    for path in "'o.parquet'", "'o.arrow'", "'o.jsonl.gz'", "'o/' (FORMAT parquet)":
        assert db.sql(f"COPY (FROM range(0)) TO {path}").fetchall() == [(0,)]
    assert pq.read_table("o.parquet").to_pydict() == pq.read_table("o").to_pydict() == {"range": []}
    assert pa.ipc.open_file("o.arrow").read_all().to_pydict() == {"range": []}
    with gzip.open("o.jsonl.gz") as lines:
        assert lines.read() == b""


@pytest.mark.parametrize(
    ("rest", "message"),
    [
        ("'o.parquet' (ROWGROUP_SIZE 5)", 'did you mean "ROW_GROUP_SIZE"'),
        ("'o' (FORMAT parqet)", 'did you mean "parquet"'),
        ("'o.txt'", "does not show a format"),
        ("'o.csv' (FORMAT parquet)", "names another format"),
        ("'o.csv.gz' (COMPRESSION zstd)", "names another compression"),
        ("'o.csv' (COMPRESSION snappy)", "use one of none, zstd, gzip"),
        ("'o.parquet' (COMPRESSION snappy, COMPRESSION_LEVEL 1)", "only to zstd and gzip"),
        ("'o.parquet' (COMPRESSION_LEVEL 99)", "from -7 to 22"),
        ("'o.parquet' (ROW_GROUP_SIZE 0)", "must be from 1"),
        ("'o.parquet' (ROW_GROUP_SIZE)", "takes one value"),
        ("'o.parquet' (HEADER)", "only to CSV"),
        ("'o.csv' (ROW_GROUP_SIZE 5)", "only to Parquet"),
        ("'o.csv' (DELIMITER '\"')", "one ASCII character"),
        ("'o.csv' (SEP ';', DELIM ';')", "DELIMITER is given twice"),
        ("'o.csv' (FORMAT = csv)", "remove the ="),
        ("'o.csv' (APPEND, OVERWRITE)", "conflict"),
        ("'o.csv' (FILE_SIZE_BYTES 'big')", "expected a size"),
        ("'o.csv' (PARTITION_BY (vlaue))", 'did you mean "value"'),
        ("'o.csv' (PARTITION_BY (value % 2))", "select this with an alias"),
        ("'o.csv' (PARTITION_BY (value, VALUE))", "named twice"),
        ("'o.csv' (PARTITION_BY value, WRITE_PARTITION_COLUMNS false)", "no column to write"),
        ("'o.csv' (WRITE_PARTITION_COLUMNS)", "only to PARTITION_BY"),
        ("E'o\\x00.csv'", "NUL"),
        ("o.csv", "in single quotes"),
    ],
)
def test_bad_options(db, rest, message):
    with pytest.raises(riffle.Error) as error:
        db.sql(f"COPY (SELECT 1 AS value) TO {rest}")
    assert message in str(error.value)
    assert "^" in str(error.value)
    assert os.listdir() == []


@pytest.mark.parametrize(
    ("order", "declared"),
    [
        ("", []),
        ("ORDER BY b DESC NULLS FIRST, a", [(3, True, True), (2, False, False)]),
        ("ORDER BY a, i % 3, b LIMIT 5", [(2, False, False)]),
        ("ORDER BY i % 3, a", []),
        ("ORDER BY s, a", []),
    ],
)
def test_sorting_columns(db, order, declared):
    query = f"SELECT {{'x': i, 'y': i}} AS s, i % 2 AS a, i AS b FROM range(9) t(i) {order}"
    db.sql(f"COPY ({query}) TO 'out.parquet'")
    columns = pq.read_metadata("out.parquet").row_group(0).sorting_columns
    assert [(c.column_index, c.descending, c.nulls_first) for c in columns] == declared
    assert pq.read_table("out.parquet").to_pylist() == db.sql(query).to_arrow().to_pylist()


def test_layout_makes_a_top_n_cheap(db):
    db.sql(f"COPY ({LOGS.format(600_000)} ORDER BY id) TO 'o.parquet' (ROW_GROUP_SIZE 250000)")
    metadata = pq.read_metadata("o.parquet")
    groups = [metadata.row_group(index) for index in range(metadata.num_row_groups)]
    assert [group.num_rows for group in groups] == [250_000, 250_000, 100_000]
    chunks = [groups[1].column(index) for index in range(4)]
    assert [chunk.has_dictionary_page for chunk in chunks] == [False, True, True, False]
    for chunk in chunks:
        assert chunk.compression == "ZSTD"
        assert chunk.has_column_index
        assert chunk.has_offset_index
    statistics = chunks[0].statistics
    assert (statistics.min, statistics.max, statistics.null_count) == (250_000, 499_999, 0)

    for rest, first in ("ORDER BY id DESC", 599_999), ("WHERE id >= 400000 ORDER BY id", 400_000):
        result = db.sql(f"FROM 'o.parquet' {rest} LIMIT 10")
        assert result.fetchall()[0][0] == first
        assert result.profile()["bytes_decompressed"] < 400_000
        assert result.profile()["bytes_read"] < os.path.getsize("o.parquet") / 20


@pytest.mark.parametrize("kind", ["parquet", "csv", "arrow"])
def test_rolled_files_keep_the_order(db, kind):
    query = f"{LOGS.format(100_000)} ORDER BY message DESC"
    db.sql(f"COPY ({query}) TO 'out' (FORMAT {kind}, FILE_SIZE_BYTES '40KB')")
    paths = [f"out/{name}" for name in sorted(os.listdir("out"))]
    assert len(paths) > 10
    assert all(40_000 <= os.path.getsize(path) < 90_000 for path in paths[:-1])
    assert pyarrow.dataset.dataset(paths, format=kind).to_table().equals(db.sql(query).to_arrow())


@pytest.mark.parametrize("order", ["", "ORDER BY message", "ORDER BY -id LIMIT 30000"])
def test_partitions(db, duck, order):
    query = f"{LOGS.format(50_000)} {order}"
    db.sql(f"COPY ({query}) TO 'kept' (FORMAT parquet, PARTITION_BY (DAY, \"host\"))")
    db.sql(
        f"COPY ({query}) TO 'bare' "
        "(FORMAT parquet, PARTITION_BY (day, host), WRITE_PARTITION_COLUMNS false)"
    )
    for folder in "kept", "bare":
        assert_same_rows(duck, f"SELECT id, day, host, message FROM '{folder}/**/*.parquet'", query)
    file = "day=3/host=b/data_00000000.parquet"
    expected = db.sql(f"FROM ({query}) WHERE day = 3 AND host = 'b'").to_arrow()
    assert pq.ParquetFile(f"kept/{file}").read().equals(expected)
    assert pq.ParquetFile(f"bare/{file}").read().equals(expected.select(["id", "message"]))


def test_partition_values_stay_in_their_folders(db, duck):
    values = ["../..", "/", ".", "a=b", "%41", "\0", "a\nb", "é *", "", None, "NULL"]
    values.append("__HIVE_DEFAULT_PARTITION__")
    rows = pa.table({"n": range(len(values)), "k": values})
    db.register("t", rows)
    db.sql("COPY t TO 'out' (FORMAT parquet, PARTITION_BY k, WRITE_PARTITION_COLUMNS false)")
    assert os.listdir() == ["out"]
    assert len(os.listdir("out")) == len(values)
    found = duck.sql("SELECT k FROM 'out/*/*.parquet' ORDER BY n").fetchall()
    assert found == [(value,) for value in values]
    # pyarrow looks for the NULL marker only after it has decoded a name.
    read = pyarrow.dataset.dataset("out", partitioning="hive").to_table().sort_by("n")
    assert read["k"].to_pylist()[:-1] == values[:-1]

    db.sql(
        "COPY (SELECT n, k AS _k, k AS \"../k\" FROM t) TO 'hidden' "
        '(FORMAT parquet, PARTITION_BY (_k, "../k"))'
    )
    assert db.sql("SELECT n, _k AS k FROM 'hidden' ORDER BY n").to_arrow().equals(rows)
    with pytest.raises(riffle.Error, match="partition by a shorter value"):
        db.sql("COPY (SELECT repeat('/', 90) AS k) TO 'long' (FORMAT csv, PARTITION_BY k)")
    assert sorted(os.listdir()) == ["hidden", "out"]


def test_many_partitions_need_little_memory_and_few_descriptors(db):
    script = f"""
import riffle
result = riffle.connect(threads=2, memory_limit="24MB").sql(
    '''COPY (SELECT *, id % 2000 AS k FROM ({LOGS.format(600_000)}))
       TO 'out' (FORMAT parquet, PARTITION_BY k)''')
assert result.profile()["spilled_bytes"] > 0
"""
    done = run(
        sys.executable,
        "-c",
        script,
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_NOFILE, (24, 24)),
    )
    assert done.returncode == 0, done.stderr
    assert len(os.listdir("out")) == 2000
    assert pq.read_metadata("out/k=77/data_00000000.parquet").num_row_groups == 1
    ids = db.sql("SELECT id FROM 'out' ORDER BY id").to_arrow()["id"]
    assert ids.to_pylist() == list(range(600_000))


@pytest.mark.parametrize("name", ["o.parquet", "o.csv.zst", "o.jsonl.zst", "o.arrow"])
def test_wide_rows_fit_a_small_budget(name):
    db = riffle.connect(threads=2, memory_limit="32MB")
    result = db.sql(f"COPY (SELECT *, repeat('x', 5000) FROM range(20000)) TO '{name}'")
    assert result.fetchall() == [(20_000,)]
    assert result.profile()["peak_memory_bytes"] < 16_000_000
