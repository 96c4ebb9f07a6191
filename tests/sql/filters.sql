SELECT id FROM any_logs WHERE ts > '2026-01-11 21:00' ORDER BY id
----
357
358
359

SELECT id FROM any_logs WHERE ts BETWEEN '2026-01-09' AND '2026-01-09 01:00:00' ORDER BY id
----
93
94
95

SELECT id FROM any_logs WHERE ts >= DATE '2026-01-10' ORDER BY id LIMIT 2
----
186
187

SELECT id FROM any_logs WHERE ts < TIMESTAMPTZ '2026-01-08 02:30:00+02' ORDER BY id
----
0
1
2

SELECT id FROM any_logs WHERE ts::DATE = '2026-01-09' ORDER BY id DESC LIMIT 2
----
185
184

SELECT id FROM any_logs WHERE ts < now() + INTERVAL 100 YEARS ORDER BY id LIMIT 1
----
0

SELECT id FROM any_logs WHERE id NOT BETWEEN 2 AND 358 ORDER BY id
----
0
1
359

SELECT id FROM any_logs WHERE id IN (3, 200, 359, 1000, NULL) ORDER BY id
----
3
200
359

SELECT id FROM any_logs WHERE id NOT IN (3, NULL)
----

SELECT id FROM any_logs WHERE id IN (3, 200, NULL::TINYINT, 1000 - NULL) ORDER BY id
----
3
200

SELECT id FROM any_logs WHERE id NOT IN (3, NULL::TINYINT)
----

SELECT id FROM any_logs WHERE service NOT IN ('api', 'auth') AND 6 > id ORDER BY id
----
1
4

SELECT id FROM any_logs WHERE id = 1 OR id > 357 AND status <> 200 ORDER BY id
----
1

SELECT id FROM any_logs WHERE NOT (id > 1 OR user = 'u0') ORDER BY id
----
1

SELECT id FROM any_logs WHERE latency > 52.25 ORDER BY id
----
1
57
62
123
184
245
268
306

SELECT id FROM any_logs WHERE latency = 'NaN'::DOUBLE ORDER BY id LIMIT 2
----
1
62

SELECT id FROM any_logs WHERE NOT latency <= 1000 ORDER BY id LIMIT 2
----
1
62

SELECT id FROM any_logs WHERE latency IS NULL ORDER BY id LIMIT 3
----
0
61
122

SELECT id FROM any_logs WHERE user NOTNULL AND id > 98 ORDER BY id LIMIT 3
----
99
170
171

SELECT id FROM any_logs WHERE user IS DISTINCT FROM 'u1' AND id > 98 ORDER BY id LIMIT 3
----
99
100
101

SELECT id FROM any_logs WHERE req ISNULL ORDER BY id LIMIT 2
----
7
57

SELECT id FROM any_logs WHERE req.size IS NULL ORDER BY id LIMIT 2
----
7
57

SELECT id FROM any_logs WHERE req.method = 'PUT' AND req.size < 3 ORDER BY id
----
101
113
303
309
315

SELECT id FROM any_logs WHERE tags[2] = 't1' ORDER BY id LIMIT 2
----
2
5

SELECT id FROM any_logs WHERE path LIKE '%/96' ORDER BY id
----
82
179
276

SELECT id FROM any_logs WHERE service LIKE 'bi%' ORDER BY id LIMIT 2
----
1
6

SELECT id FROM any_logs WHERE bytes < id ORDER BY id LIMIT 3
----
115
206
230

SELECT id FROM any_logs WHERE id > 357.5 ORDER BY id
----
358
359

SELECT id FROM any_logs WHERE id = 1.5
----

SELECT id FROM any_logs WHERE (service, status) IN (('auth', 500), ('api', 301)) ORDER BY id LIMIT 3
----
13
25
32

-- duckdb: SELECT id FROM logs WHERE id BETWEEN 2 AND 3
SELECT id FROM any_logs WHERE (ts, id) BETWEEN ('2026-01-08', 2) AND ('2026-01-08 00:47:00', 3)
  ORDER BY id
----
2
3

SELECT id FROM logs WHERE NULL
----

SELECT id FROM numbers WHERE flag
----
1
3

SELECT id FROM numbers WHERE i
----
1
2
4

SELECT id FROM numbers WHERE tiny < 1000
----
1
2
3
4

SELECT id FROM numbers WHERE u > -1
----
1
2
3
4

SELECT id FROM numbers WHERE u > big
----
1
2
4

SELECT id FROM numbers WHERE x = 0
----
3

SELECT id FROM numbers WHERE price >= 2.495
----
2
4

SELECT id FROM times WHERE ms > TIMESTAMP '2026-01-31 23:59:58.249999'
----
1

SELECT id FROM times WHERE date < TIMESTAMP '2024-02-29 00:00:01'
----
2
3

-- A guard keeps a row from the expression that would fail on it.
SELECT CASE WHEN digits <> 'x' THEN digits::DOUBLE END FROM words
----
12.0
7.0
NULL
-3.0
100.0
NULL

SELECT digits::DOUBLE FROM words WHERE digits <> 'x' ORDER BY 1 LIMIT 2
----
-3.0
7.0

SELECT i + 1 FROM numbers WHERE i < 100
----
-6
3
1
