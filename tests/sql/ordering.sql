SELECT id, ts FROM any_logs ORDER BY ts DESC, id DESC LIMIT 4
----
359 | 2026-01-11 21:13:00
358 | 2026-01-11 21:13:00
357 | 2026-01-11 21:13:00
356 | 2026-01-11 20:26:00

SELECT id, ts FROM any_logs ORDER BY ts, id DESC LIMIT 4
----
2 | 2026-01-08 00:00:00
1 | 2026-01-08 00:00:00
0 | 2026-01-08 00:00:00
5 | 2026-01-08 00:47:00

SELECT * FROM any_logs ORDER BY ts DESC, bytes LIMIT 3
----
359 | 2026-01-11 21:13:00 | 'search' | 'INFO' | 200 | 50.25 | 933 | '/v1/a-long-shared-prefix/11' | 'u16' | {method: 'PUT', size: 43} | ['t0', 't1']
358 | 2026-01-11 21:13:00 | 'auth' | 'WARN' | 200 | 41.0 | 3021 | '/v1/a-long-shared-prefix/95' | 'u5' | {method: 'GET', size: 26} | ['t0']
357 | 2026-01-11 21:13:00 | 'api' | 'INFO' | 200 | 31.75 | 5109 | '/v1/a-long-shared-prefix/82' | 'u17' | NULL | []

SELECT ts FROM any_logs ORDER BY ts DESC LIMIT 4
----
2026-01-11 21:13:00
2026-01-11 21:13:00
2026-01-11 21:13:00
2026-01-11 20:26:00

SELECT id, latency FROM any_logs ORDER BY latency DESC, id LIMIT 8
----
1 | nan
62 | nan
123 | nan
184 | nan
245 | nan
306 | nan
57 | 52.5
268 | 52.5

SELECT id, latency FROM any_logs ORDER BY latency NULLS FIRST, id LIMIT 8
----
0 | NULL
61 | NULL
122 | NULL
183 | NULL
244 | NULL
305 | NULL
211 | 0.0
154 | 0.25

SELECT id, latency FROM any_logs ORDER BY latency DESC NULLS FIRST, id DESC LIMIT 4 OFFSET 10
----
62 | nan
1 | nan
268 | 52.5
57 | 52.5

SELECT id, latency FROM any_logs ORDER BY latency ASC NULLS LAST, id OFFSET 352
----
245 | nan
306 | nan
0 | NULL
61 | NULL
122 | NULL
183 | NULL
244 | NULL
305 | NULL

SELECT id, user FROM any_logs ORDER BY user DESC, id LIMIT 3
----
5 | 'u9'
28 | 'u9'
51 | 'u9'

SELECT id, user FROM any_logs ORDER BY user, id LIMIT 4 OFFSET 256
----
327 | 'u9'
350 | 'u9'
4 | NULL
13 | NULL

SELECT id, path FROM any_logs ORDER BY path DESC, ts, id LIMIT 5
----
82 | '/v1/a-long-shared-prefix/96'
179 | '/v1/a-long-shared-prefix/96'
276 | '/v1/a-long-shared-prefix/96'
67 | '/v1/a-long-shared-prefix/95'
164 | '/v1/a-long-shared-prefix/95'

SELECT id FROM any_logs ORDER BY service DESC, status, level DESC, bytes LIMIT 5
----
19
124
229
334
79

SELECT id, req FROM any_logs ORDER BY req.size DESC, id LIMIT 4
----
95 | {method: 'PUT', size: 100}
196 | {method: 'GET', size: 100}
297 | {method: 'PUT', size: 100}
89 | {method: 'PUT', size: 99}

SELECT id, tags FROM any_logs ORDER BY req.method NULLS FIRST, id DESC LIMIT 4
----
357 | []
307 | ['t0']
257 | ['t0', 't1']
207 | []

SELECT id FROM any_logs ORDER BY date_trunc('day', ts) DESC, bytes DESC LIMIT 4
----
278
302
326
350

SELECT id FROM any_logs ORDER BY ts::DATE, id DESC LIMIT 3
----
92
91
90

SELECT id FROM any_logs ORDER BY ts + INTERVAL 1 HOUR DESC, id LIMIT 3
----
357
358
359

SELECT id FROM any_logs ORDER BY hour(ts) DESC, id LIMIT 3
----
90
91
92

SELECT id FROM any_logs ORDER BY -id LIMIT 3
----
359
358
357

SELECT id FROM any_logs ORDER BY 100 - bytes LIMIT 3
----
139
278
24

SELECT id FROM any_logs ORDER BY id % 7 DESC, id LIMIT 3
----
6
13
20

SELECT id FROM any_logs ORDER BY status = 500 DESC, length(path), id LIMIT 3
----
90
97
202

SELECT id, bytes FROM any_logs WHERE level = 'ERROR' ORDER BY ts DESC LIMIT 3
----
333 | 5186
292 | 731
251 | 6283

SELECT id FROM any_logs WHERE level = 'ERROR' ORDER BY id LIMIT 100 OFFSET 6
----
251
292
333

SELECT id FROM any_logs WHERE id >= 40 ORDER BY id LIMIT 2 OFFSET 250
----
290
291

SELECT id FROM any_logs WHERE status = 200 ORDER BY id DESC LIMIT 2 OFFSET 150
----
98
96

SELECT id FROM any_logs WHERE level = 'FATAL' ORDER BY ts LIMIT 3
----

SELECT id FROM any_logs WHERE id % 60 = 0 ORDER BY bytes DESC
----
120
240
60
180
300
0

SELECT id FROM any_logs ORDER BY id LIMIT 0
----

SELECT id FROM any_logs ORDER BY id LIMIT 5 OFFSET 360
----

SELECT id FROM any_logs ORDER BY id LIMIT ALL OFFSET 358
----
358
359

SELECT id FROM any_logs ORDER BY id OFFSET 358 LIMIT NULL
----
358
359

-- duckdb: SELECT id FROM logs ORDER BY id OFFSET 358
SELECT id FROM any_logs ORDER BY id LIMIT 9223372036854775807 OFFSET 358
----
358
359

SELECT id FROM any_logs ORDER BY id LIMIT 1 + 1 OFFSET '3'
----
3
4

SELECT id FROM any_logs ORDER BY id OFFSET 1 ROW FETCH NEXT 2 ROWS ONLY
----
1
2

SELECT id FROM any_logs ORDER BY id DESC FETCH FIRST ROW ONLY
----
359

SELECT status, id FROM any_logs ORDER BY 1 DESC, 2 LIMIT 2
----
500 | 6
500 | 13

SELECT service, bytes FROM any_logs ORDER BY ALL DESC LIMIT 2
----
'search' | 9978
'search' | 9930

SELECT bytes AS b FROM any_logs ORDER BY b, b DESC LIMIT 2
----
0
19

SELECT -id AS id FROM any_logs ORDER BY id LIMIT 2
----
-359
-358

SELECT -id AS id FROM any_logs ORDER BY id + 0 LIMIT 2
----
0
-1

SELECT -id AS id FROM any_logs l ORDER BY l.id LIMIT 2
----
0
-1

SELECT id, bytes % 10 AS digit FROM any_logs ORDER BY digit * -1, id LIMIT 2
----
1 | 9
14 | 9

SELECT * REPLACE (-k AS k) FROM data.parquet ORDER BY k
----
1 | -20
2 | -10

SELECT id FROM any_logs ORDER BY 1 + 1, id DESC LIMIT 2
----
359
358

-- Ties come in file and row order, reversed when the leading key is DESC.
-- duckdb: SELECT id FROM logs ORDER BY status, id LIMIT 4 OFFSET 70
SELECT id FROM logs ORDER BY status LIMIT 4 OFFSET 70
----
121
124
126
127

-- duckdb: SELECT id FROM logs ORDER BY status DESC, id DESC LIMIT 4 OFFSET 49
SELECT id FROM logs ORDER BY status DESC LIMIT 4 OFFSET 49
----
13
6
353
346

-- duckdb: SELECT id FROM logs ORDER BY ts DESC, id % 4 DESC LIMIT 6
SELECT id FROM overlapping ORDER BY ts DESC LIMIT 6
----
359
358
357
355
354
356

-- duckdb: SELECT id FROM logs ORDER BY user NULLS FIRST, id % 4, id LIMIT 3
SELECT id FROM overlapping ORDER BY user NULLS FIRST LIMIT 3
----
4
40
76

-- duckdb: SELECT id FROM logs WHERE id < 8 ORDER BY level DESC, id DESC
SELECT id FROM logs WHERE id < 8 ORDER BY level DESC
----
7
4
1
6
3
2
0
5

-- parameters: ['2026-01-09 00:17:00', 94]
SELECT id FROM any_logs WHERE (ts, id) < (?::TIMESTAMP, ?) ORDER BY ts DESC, id DESC LIMIT 3
----
93
92
91

SELECT id FROM any_logs WHERE (status, id) >= (404, 350) ORDER BY status, id LIMIT 3
----
353
6
13

SELECT tiny FROM numbers ORDER BY tiny DESC
----
127
0
-1
-128
NULL

SELECT big FROM numbers ORDER BY big LIMIT 4
----
-9223372036854775808
0
10
9223372036854775807

SELECT u FROM numbers ORDER BY u DESC LIMIT 3
----
18446744073709551615
9223372036854775808
1

SELECT x FROM numbers ORDER BY x DESC LIMIT 4
----
nan
inf
-0.0
-2.5

SELECT f FROM numbers ORDER BY f
----
-0.25
0.0
1.5
8.0
NULL

SELECT price FROM numbers ORDER BY price LIMIT 2
----
-0.01
0.00

SELECT flag FROM numbers ORDER BY flag DESC NULLS FIRST
----
NULL
true
true
false
false

SELECT s FROM words ORDER BY s
----
''
'  padded '
'50%_off'
'Hello, World'
'naïve café'
NULL

SELECT raw FROM words ORDER BY raw DESC LIMIT 2
----
b'\xff\x00'
b'b'

SELECT id FROM times ORDER BY ns LIMIT 3
----
3
2
1

SELECT id FROM times ORDER BY time DESC LIMIT 3
----
1
2
3

SELECT id FROM times ORDER BY date DESC NULLS FIRST LIMIT 2
----
4
1

SELECT id FROM times ORDER BY ts - TIMESTAMP '2025-01-01'
----
3
2
1
4

SELECT id FROM nested ORDER BY xs
----
2
1
3
4

SELECT id FROM nested ORDER BY s DESC LIMIT 3
----
2
3
1
