-- duckdb: SELECT column_name, replace(column_type, '"', '') AS column_type, "null" FROM (DESC logs)
DESCRIBE logs
---- named
column_name | column_type | null
'id' | 'BIGINT' | 'YES'
'ts' | 'TIMESTAMP' | 'YES'
'service' | 'VARCHAR' | 'YES'
'level' | 'VARCHAR' | 'YES'
'status' | 'BIGINT' | 'YES'
'latency' | 'DOUBLE' | 'YES'
'bytes' | 'BIGINT' | 'YES'
'path' | 'VARCHAR' | 'YES'
'user' | 'VARCHAR' | 'YES'
'req' | 'STRUCT(method VARCHAR, size BIGINT)' | 'YES'
'tags' | 'VARCHAR[]' | 'YES'

-- duckdb: SELECT column_name, column_type, "null" FROM (DESCRIBE 'data.parquet')
DESCRIBE 'data.parquet'
----
'id' | 'BIGINT' | 'YES'
'k' | 'BIGINT' | 'YES'

-- duckdb: SELECT column_name, column_type, "null" FROM (DESCRIBE words)
SHOW words
----
'id' | 'BIGINT' | 'YES'
's' | 'VARCHAR' | 'YES'
'digits' | 'VARCHAR' | 'YES'
'raw' | 'BLOB' | 'YES'

SELECT column_name, column_type FROM (DESCRIBE numbers)
----
'id' | 'BIGINT'
'tiny' | 'TINYINT'
'i' | 'INTEGER'
'big' | 'BIGINT'
'u' | 'UBIGINT'
'f' | 'FLOAT'
'x' | 'DOUBLE'
'price' | 'DECIMAL(9,2)'
'flag' | 'BOOLEAN'

SELECT column_type
  FROM (DESCRIBE SELECT 1, 2147483648, -9223372036854775808, 1.50, 0.5, 1e3, 'a', true, [1], 7 / 2)
----
'INTEGER'
'BIGINT'
'BIGINT'
'DECIMAL(3,2)'
'DECIMAL(2,1)'
'DOUBLE'
'VARCHAR'
'BOOLEAN'
'INTEGER[]'
'DOUBLE'

SHOW TABLES
---- named
name
'drifting'
'empty'
'logs'
'nested'
'numbers'
'odd_names'
'overlapping'
'shuffled'
'times'
'words'

-- duckdb: SELECT '2026-01-01 00:00:00+09'::TIMESTAMPTZ
SET TIME ZONE 'Asia/Tokyo'; SELECT TIMESTAMPTZ '2026-01-01'
----
2025-12-31 15:00:00+00

SET TimeZone = 'America/New_York'; SELECT hour(tz), tz::DATE, tz::VARCHAR FROM times
----
18 | 2026-01-31 | '2026-01-31 18:59:58.25-05'
7 | 2024-02-29 | '2024-02-29 07:30:00-05'
18 | 1969-12-31 | '1969-12-31 18:00:01-05'
NULL | NULL | NULL

SET TimeZone TO 'Asia/Tokyo'; SELECT id FROM times WHERE tz >= '2026-02-01'
----
1

-- duckdb: SELECT 23
SET time_zone = 'Asia/Tokyo'; RESET time_zone; SELECT hour(tz) FROM times LIMIT 1
----
23

-- duckdb: SELECT 23
SET time_zone = 'Asia/Tokyo'; SET time_zone TO DEFAULT; SELECT hour(tz) FROM times LIMIT 1
----
23

SET thraeds = 2
---- error
did you mean "threads"?

SET threads = 'many'
---- error
threads

-- riffle only: DuckDB has an internal error
SET threads = NULL
---- error
cannot be NULL

SET TIME ZONE 'Mars/Olympus'
---- error
Mars/Olympus

SHOW thraeds
---- error
did you mean "threads"?

EXPLAIN SELECT nothing FROM logs
---- error
no column "nothing"
