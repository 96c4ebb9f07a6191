SELECT 1 AS a, 'x' b, c: 2.5, NULL AS "d e", true AS select
---- named
a | b | c | d e | select
1 | 'x' | 2.5 | NULL | true

SELECT * FROM logs LIMIT 2
---- named
id | ts | service | level | status | latency | bytes | path | user | req | tags
0 | 2026-01-08 00:00:00 | 'api' | 'INFO' | 200 | NULL | 0 | '/v1/a-long-shared-prefix/0' | 'u0' | {method: 'GET', size: 0} | []
1 | 2026-01-08 00:00:00 | 'billing' | 'WARN' | 200 | nan | 7919 | '/v1/a-long-shared-prefix/13' | 'u11' | {method: 'PUT', size: 17} | ['t0']

SELECT ID, logs.Service, req.METHOD, (id + 1) * 2, upper(service), -id, bytes IS NOT NULL
  FROM logs LIMIT 1
---- named
id | service | METHOD | ((id + 1) * 2) | upper(service) | -(id) | (bytes IS NOT NULL)
0 | 'api' | 'GET' | 2 | 'API' | 0 | true

SELECT * EXCLUDE (ts, req, tags, path) FROM logs LIMIT 1
---- named
id | service | level | status | latency | bytes | user
0 | 'api' | 'INFO' | 200 | NULL | 0 | 'u0'

SELECT * EXCLUDE raw REPLACE (upper(s) AS s, id * 2 AS id) FROM words LIMIT 1
---- named
id | s | digits
2 | 'HELLO, WORLD' | '12'

SELECT w.*, w.id FROM words AS w LIMIT 1
---- named
id | s | digits | raw | id
1 | 'Hello, World' | '12' | b'abc' | 1

SELECT s.* FROM nested
---- named
Inner | a
{b: 'x'} | 1
NULL | NULL
{b: 'y'} | -1
NULL | NULL

SELECT nested.s.inner.b, (s).a AS a FROM nested
---- named
b | a
'x' | 1
NULL | NULL
'y' | -1
NULL | NULL

FROM odd_names
---- named
Mixed Case | order | first | timestamp | interval
1 | 2 | 3 | 4 | 5

SELECT "mixed case", "order", o.order, first, timestamp, interval - 1 FROM odd_names o
----
1 | 2 | 2 | 3 | 4 | 4

SELECT level, status, path, user FROM logs WHERE user = 'u11' LIMIT 2
----
'WARN' | 200 | '/v1/a-long-shared-prefix/13' | 'u11'
'INFO' | 404 | '/v1/a-long-shared-prefix/21' | 'u11'

SELECT date, time FROM times
----
2026-01-31 | 23:59:58
2024-02-29 | 12:30:00
1969-12-31 | 00:00:01
NULL | NULL

FROM logs SELECT id, service, WHERE id < 2 ORDER BY id DESC
----
1 | 'billing'
0 | 'api'

SELECT ALL id, FROM words LIMIT 1;
----
1

select /* a /* nested */ comment */ id -- to the end
from words limit 1
----
1

SELECT id + 1 AS a, a * 2 AS b, a + b FROM words WHERE b > 10
----
6 | 12 | 18
7 | 14 | 21

SELECT id + 10 AS id, id FROM words WHERE id = 1
----
11 | 1

-- duckdb: SELECT req, req.size FROM logs WHERE req.size = 100 ORDER BY id
SELECT req AS r, r.size FROM logs WHERE r.size = 100 ORDER BY id
----
{method: 'PUT', size: 100} | 100
{method: 'GET', size: 100} | 100
{method: 'PUT', size: 100} | 100

SELECT 1 WHERE false
----

SELECT 1 AS a WHERE a = 1 ORDER BY a
----
1

SELECT 7 FROM words LIMIT 2
----
7
7

SELECT 1; SELECT 2
----
2

SELECT k FROM empty ORDER BY k LIMIT 3
----

SELECT * FROM (SELECT id, s FROM words) t(a, b) WHERE t.a = 1
---- named
a | b
1 | 'Hello, World'

SELECT * FROM words t(a) LIMIT 1
---- named
a | s | digits | raw
1 | 'Hello, World' | '12' | b'abc'

SELECT * FROM (SELECT 1 AS a, 2 AS a, 3 AS A)
---- named
a | a_1 | A_2
1 | 2 | 3

SELECT w.id FROM w: words LIMIT 1
----
1

SELECT n + 1 FROM (SELECT m * 2 AS n FROM (SELECT id AS m FROM words) WHERE m > 4)
----
11
13

SELECT id FROM (FROM any_logs ORDER BY id DESC LIMIT 10) WHERE status = 200 ORDER BY id
----
350
351
352
355
357
358
359

SELECT id, path FROM (FROM any_logs ORDER BY bytes LIMIT 20 OFFSET 5) ORDER BY ts DESC, id LIMIT 3
----
345 | '/v1/a-long-shared-prefix/23'
340 | '/v1/a-long-shared-prefix/55'
321 | '/v1/a-long-shared-prefix/2'

SELECT id FROM (FROM logs LIMIT 10 OFFSET 120) LIMIT 4 OFFSET 8
----
128
129

SELECT id FROM (FROM any_logs ORDER BY bytes DESC) LIMIT 3
----
139
278
24

-- duckdb: FROM (SELECT id FROM words LIMIT 3) ORDER BY id DESC
(SELECT id FROM words LIMIT 3) ORDER BY id DESC
----
3
2
1

SELECT r = r FROM (SELECT random() AS r FROM words) LIMIT 2
----
true
true

-- parameters: [3, 'x', None, 1.5, True]
SELECT ? + 1, ? || 'y', ? IS NULL, ? * 2, NOT ?
----
4 | 'xy' | true | 3.0 | false

-- parameters: [2, 'api']
SELECT id, $1 FROM any_logs WHERE service = $2 ORDER BY id LIMIT $1 OFFSET $1
----
5 | 2
7 | 2

-- parameters: ["x' OR '1' = '1"]
SELECT id FROM words WHERE s = ?
----

-- parameters: [1, 2]
-- duckdb: SELECT $2 + 0 * $1
SELECT ?; SELECT ?
----
2
