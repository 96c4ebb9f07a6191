FROM 'data.parquet'
----
1 | 20
2 | 10

FROM "data.parquet"
----
1 | 20
2 | 10

FROM data.parquet
----
1 | 20
2 | 10

SELECT data.k FROM 'data.parquet' ORDER BY data.k
----
10
20

SELECT id FROM 'logs/*.parquet' ORDER BY id DESC LIMIT 1
----
359

SELECT id FROM 'logs/part[01].parquet' ORDER BY id DESC LIMIT 1
----
249

-- duckdb: SELECT id FROM logs ORDER BY id DESC LIMIT 1
SELECT id FROM 'logs' ORDER BY id DESC LIMIT 1
----
359

SELECT id FROM LOGS LIMIT 1
----
0

SELECT id FROM read_parquet(['logs/part0.parquet', 'logs/part2.parquet']) LIMIT 2 OFFSET 124
----
124
250

SELECT p.k FROM parquet_scan('data' || '.parquet') p
----
20
10

-- parameters: ['data.parquet']
FROM read_parquet(?)
----
1 | 20
2 | 10

-- parameters: [['logs/part1.parquet', 'logs/part2.parquet']]
SELECT id FROM read_parquet(?) LIMIT 1
----
125

FROM read_parquet('drifting/*.parquet', union_by_name = true)
---- named
id | k | old | s
1 | 5 | 'a' | NULL
2 | NULL | 'b' | NULL
3 | 5000000000 | NULL | {a: 1, b: NULL}
4 | -1 | NULL | {a: 2, b: NULL}
5 | NULL | NULL | {a: 0, b: 'new'}

SELECT id, k FROM drifting ORDER BY k DESC NULLS FIRST, id
----
2 | NULL
5 | NULL
3 | 5000000000
1 | 5
4 | -1

SELECT id FROM drifting WHERE old IS NULL AND k > 0
----
3

SELECT s.b, s.a FROM drifting ORDER BY s.a LIMIT 2
----
'new' | 0
NULL | 1

-- duckdb: SELECT k::BIGINT FROM read_parquet('clash/*', union_by_name = true) ORDER BY 1 DESC
FROM read_parquet('clash/*', types = {'k': 'BIGINT'}) ORDER BY k DESC
----
2
1

-- duckdb: SELECT k::VARCHAR FROM data.parquet
SELECT k FROM read_parquet('data.parquet', types = {'k': 'text'})
----
'20'
'10'

FROM numbers
----
1 | -128 | -7 | -9223372036854775808 | 1 | 1.5 | -2.5 | -0.01 | true
2 | -1 | 2 | 10 | 18446744073709551615 | -0.25 | nan | 19.99 | false
3 | 0 | 0 | 0 | 0 | 0.0 | -0.0 | 0.00 | true
4 | 127 | 2147483647 | 9223372036854775807 | 9223372036854775808 | 8.0 | inf | 2.50 | false
5 | NULL | NULL | NULL | NULL | NULL | NULL | NULL | NULL

FROM words
----
1 | 'Hello, World' | '12' | b'abc'
2 | '  padded ' | ' 7 ' | b'\xff\x00'
3 | '' | 'x' | b''
4 | 'naïve café' | '-3' | b'a'
5 | '50%_off' | '1e2' | b'b'
6 | NULL | NULL | NULL

FROM times
----
1 | 2026-01-31 23:59:58.25 | 2026-01-31 23:59:58.25 | 2026-01-31 23:59:58.25 | 2026-01-31 23:59:58.25+00 | 2026-01-31 | 23:59:58
2 | 2024-02-29 12:30:00 | 2024-02-29 12:30:00 | 2024-02-29 12:30:00 | 2024-02-29 12:30:00+00 | 2024-02-29 | 12:30:00
3 | 1969-12-31 23:00:01 | 1969-12-31 23:00:01 | 1969-12-31 23:00:01 | 1969-12-31 23:00:01+00 | 1969-12-31 | 00:00:01
4 | NULL | NULL | NULL | NULL | NULL | NULL

FROM nested
----
1 | [3, 1, 2] | {Inner: {b: 'x'}, a: 1} | [['k', 1], ['j', 2]]
2 | [] | {Inner: NULL, a: NULL} | []
3 | [NULL, 5] | {Inner: {b: 'y'}, a: -1} | [['k', NULL]]
4 | NULL | NULL | NULL

-- riffle only: DuckDB casts to the first file's type
FROM 'clash/*'
---- error
"k"
part0.parquet
part1.parquet
types

FROM 'missing.parquet'
---- error
missing.parquet

FROM 'missing/*.parquet'
---- error
missing/*.parquet

FROM lgos
---- error
no table "lgos"; did you mean "logs"?

FROM read_parquet([])
---- error
at least one path

FROM read_parquet(1)
---- error
expected a 'path'

FROM read_parquet(NULL)
---- error
expected a 'path'

FROM read_parquet('data.parquet', 'data.parquet')
---- error
takes one path or one list

FROM read_parquet('data.parquet', colour = 1)
---- error
no option "colour"

FROM read_parquet('data.parquet', types = {'k': 'BIGNT'})
---- error
did you mean "BIGINT"?

FROM read_parquet('data.parquet', types = 'BIGINT')
---- error
{'column': 'BIGINT'}

-- riffle only: DuckDB lets this pass
FROM read_parquet('data.parquet', union_by_name = false)
---- error
always matched by column name

FROM words w(a, b, c, d, e)
---- error
more names than the 4 columns
