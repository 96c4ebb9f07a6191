SELECT a.id, b.id FROM any_logs a JOIN logs b ON a.service = b.service ORDER BY a.bytes DESC, b.id LIMIT 3 OFFSET 70
----
139 | 354
139 | 359
278 | 3

SELECT a.id, b.id FROM any_logs a JOIN logs b ON a.ts = b.ts ORDER BY a.ts DESC, b.bytes, a.id LIMIT 4
----
357 | 359
358 | 359
359 | 359
357 | 358

SELECT a.id, b.id FROM any_logs a JOIN logs b ON a.id = b.id + 1 ORDER BY a.bytes + b.bytes, a.id LIMIT 2
----
254 | 253
115 | 114

SELECT a.id, a.path, b.path FROM any_logs a JOIN overlapping b ON a.status = b.id ORDER BY a.latency DESC, a.id LIMIT 3
----
1 | '/v1/a-long-shared-prefix/13' | '/v1/a-long-shared-prefix/78'
123 | '/v1/a-long-shared-prefix/47' | '/v1/a-long-shared-prefix/33'
184 | '/v1/a-long-shared-prefix/64' | '/v1/a-long-shared-prefix/78'

SELECT a.id, b.id FROM (FROM shuffled WHERE id % 50 = 7) a LEFT JOIN any_logs b ON a.id = b.id ORDER BY b.bytes NULLS FIRST, a.id LIMIT 2
----
57 | 57
157 | 157

SELECT a.id, b.path FROM any_logs a LEFT JOIN (FROM shuffled WHERE id % 50 = 7) b ON a.id = b.id ORDER BY a.id LIMIT 3 OFFSET 6
----
6 | NULL
7 | '/v1/a-long-shared-prefix/91'
8 | NULL

SELECT a.id, b.id FROM (FROM shuffled WHERE id % 50 = 7) a FULL JOIN any_logs b ON a.id + 300 = b.id ORDER BY b.id DESC NULLS FIRST, a.id LIMIT 8
----
107 | NULL
157 | NULL
207 | NULL
257 | NULL
307 | NULL
357 | NULL
NULL | 359
NULL | 358

SELECT a.id FROM any_logs a ANTI JOIN (FROM shuffled WHERE id % 50 = 7) b ON a.ts = b.ts ORDER BY a.id LIMIT 3 OFFSET 5
----
5
9
10

SELECT a.id, b.id FROM (FROM any_logs ORDER BY bytes LIMIT 20) a JOIN logs b ON a.id = b.id ORDER BY a.id DESC LIMIT 2
----
345 | 345
321 | 321

WITH w AS (FROM any_logs WHERE status = 200) SELECT a.id, (SELECT count(*) FROM w) FROM w a JOIN w b ON a.id = b.id + 2 ORDER BY a.id DESC LIMIT 2
----
359 | 207
357 | 207

SELECT a.id, count(*) OVER (PARTITION BY a.service) FROM any_logs a JOIN logs b USING (id) ORDER BY a.id DESC LIMIT 2
----
359 | 72
358 | 72

SELECT date_trunc('day', ts)::DATE AS day, count(*), max(bytes) FROM any_logs GROUP BY day ORDER BY day DESC LIMIT 2 OFFSET 1
----
2026-01-10 | 90 | 9824
2026-01-09 | 93 | 9978

SELECT ts, service, count(*) FROM any_logs GROUP BY service, ts HAVING count(*) > 1 ORDER BY ts DESC, service LIMIT 2
----
2026-01-11 18:05:00 | 'api' | 2
2026-01-11 14:10:00 | 'api' | 2

SELECT DISTINCT id // 100, level FROM any_logs ORDER BY 1 DESC, 2 LIMIT 4
----
3 | 'ERROR'
3 | 'INFO'
3 | 'WARN'
2 | 'ERROR'

SELECT latency, count(*) FROM any_logs GROUP BY latency ORDER BY latency DESC NULLS FIRST LIMIT 3
----
NULL | 6
nan | 6
52.5 | 2

SELECT id // 100, count(*) FROM any_logs GROUP BY ROLLUP (1) ORDER BY 1 NULLS FIRST LIMIT 2
----
NULL | 360
0 | 100

SELECT level, id FROM any_logs QUALIFY row_number() OVER (PARTITION BY level ORDER BY ts DESC, id) <= 2 ORDER BY ALL
----
'ERROR' | 292
'ERROR' | 333
'INFO' | 357
'INFO' | 359
'WARN' | 355
'WARN' | 358

SELECT level, id FROM any_logs QUALIFY rank() OVER (PARTITION BY level ORDER BY ts) BETWEEN 2 AND 3 ORDER BY ALL
----
'ERROR' | 46
'ERROR' | 87
'INFO' | 3
'WARN' | 4
'WARN' | 7

SELECT count(*), min(id) FROM (SELECT id, dense_rank() OVER (PARTITION BY service ORDER BY latency DESC) AS r FROM any_logs) WHERE r = 2
----
4 | 57

SELECT level, id, count(*) OVER (PARTITION BY level) FROM any_logs QUALIFY row_number() OVER (PARTITION BY level ORDER BY id DESC) < 2 ORDER BY level
----
'ERROR' | 333 | 9
'INFO' | 359 | 234
'WARN' | 358 | 117

SELECT DISTINCT ON (user) user, id FROM any_logs ORDER BY user NULLS FIRST, ts DESC, id LIMIT 3
----
NULL | 355
'u0' | 345
'u1' | 343

SELECT id, bytes FROM any_logs UNION ALL SELECT id + 1, -bytes FROM logs WHERE status = 404 ORDER BY id DESC, bytes LIMIT 5
----
359 | 933
358 | 3021
357 | 5109
356 | 7197
355 | 9285

(SELECT id FROM any_logs ORDER BY bytes LIMIT 3) UNION ALL SELECT id FROM logs WHERE id < 20 ORDER BY id DESC LIMIT 4
----
254
115
19
18

SELECT count(*), count(b.id), max(a.id) FROM any_logs a JOIN (FROM logs WHERE id % 2 = 5) b ON a.id = b.id
----
0 | 0 | NULL

SELECT count(*), count(b.id), max(a.id) FROM any_logs a LEFT JOIN (FROM logs WHERE id % 2 = 5) b ON a.id = b.id
----
360 | 0 | 359

SELECT count(*), count(b.id), max(a.id) FROM any_logs a RIGHT JOIN (FROM logs WHERE id % 2 = 5) b ON a.id = b.id
----
0 | 0 | NULL

SELECT count(*), count(b.id), max(a.id) FROM any_logs a FULL JOIN (FROM logs WHERE id % 2 = 5) b ON a.id = b.id
----
360 | 0 | 359

SELECT count(*) FROM any_logs WHERE user IN (SELECT user FROM (FROM logs WHERE id % 2 = 5))
----
0

SELECT count(*) FROM any_logs WHERE user NOT IN (SELECT user FROM (FROM logs WHERE id % 2 = 5))
----
360

SELECT a.level, count(*) FROM any_logs a JOIN (FROM logs WHERE id % 2 = 5) b USING (id) GROUP BY ROLLUP (a.level)
----
NULL | 0
