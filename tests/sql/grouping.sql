SELECT service, count(*), sum(bytes) FILTER (WHERE status > 400), count(DISTINCT bytes) FROM any_logs GROUP BY service ORDER BY 1
---- named
service | count_star() | sum(bytes) FILTER (WHERE (status > 400)) | count(DISTINCT bytes)
'api' | 144 | 190896 | 144
'auth' | 72 | 107081 | 72
'billing' | 72 | 102645 | 72
'search' | 72 | 107283 | 72

SELECT status // 100 AS class, (status // 100) * 2, count(*) FROM any_logs GROUP BY class ORDER BY 1
----
2 | 4 | 207
3 | 6 | 51
4 | 8 | 51
5 | 10 | 51

SELECT upper(level), req.method, max(id) - min(id) FROM any_logs GROUP BY 1, req.method ORDER BY ALL
----
'ERROR' | 'GET' | 246
'ERROR' | 'PUT' | 328
'INFO' | 'GET' | 356
'INFO' | 'PUT' | 356
'INFO' | NULL | 300
'WARN' | 'GET' | 354
'WARN' | 'PUT' | 354
'WARN' | NULL | 300

SELECT 'x' AS tag, level, count(*) AS n, n + 1 FROM any_logs GROUP BY ALL ORDER BY level
----
'x' | 'ERROR' | 9 | 10
'x' | 'INFO' | 234 | 235
'x' | 'WARN' | 117 | 118

SELECT 1 FROM times GROUP BY ALL
----
1
1
1
1

SELECT 1 FROM empty GROUP BY ()
----
1

SELECT 1 FROM times HAVING count(*) > 3
----
1

SELECT 1 FROM empty GROUP BY 1
----

SELECT id % 2 AS id, count(*) FROM times GROUP BY id ORDER BY ALL
----
0 | 1
0 | 1
1 | 1
1 | 1

SELECT level, sum(bytes) AS bytes FROM any_logs GROUP BY level HAVING bytes > 100000 AND max(bytes) > 0 ORDER BY level
----
'INFO' | 1158443
'WARN' | 594232

-- duckdb: VALUES (4), (5)
SELECT id + 1 AS id FROM times GROUP BY id + 1 HAVING id + 1 > 3 ORDER BY 1
----
4
5

SELECT -id AS id FROM times t GROUP BY t.id HAVING id > 3
----
-4

SELECT level FROM any_logs GROUP BY (level, service) ORDER BY count(*) DESC, level LIMIT 3
----
'INFO'
'INFO'
'INFO'

SELECT id > 1 AND id < 4 AS inside FROM times GROUP BY 1 HAVING id > 1 AND id < 4
----
true

SELECT string_agg(digits, '/' ORDER BY id DESC), list(DISTINCT id % 2 ORDER BY id % 2), sum(id ORDER BY s) FROM words
----
'1e2/-3/x/ 7 /12' | [0, 1] | 21

SELECT id > 3, string_agg(DISTINCT flag), list(DISTINCT id > 3) FROM numbers WHERE id <> 2 GROUP BY 1 ORDER BY 1
----
false | 'true' | [false]
true | 'false' | [true]

SELECT percentile_cont(0.25) WITHIN GROUP (ORDER BY id), percentile_cont(0.25) WITHIN GROUP (ORDER BY id DESC) FROM words
----
2.25 | 4.75

SELECT percentile_disc(0.5) WITHIN GROUP (ORDER BY id), percentile_disc(0.5) WITHIN GROUP (ORDER BY id DESC), percentile_disc([0.25, 1]) WITHIN GROUP (ORDER BY id DESC) FROM words
----
3 | 4 | [5, 1]

SELECT level, req.method, grouping(level, req.method), count(*) FROM any_logs GROUP BY ROLLUP (level, req.method) ORDER BY ALL
----
'ERROR' | 'GET' | 0 | 4
'ERROR' | 'PUT' | 0 | 5
'ERROR' | NULL | 1 | 9
'INFO' | 'GET' | 0 | 118
'INFO' | 'PUT' | 0 | 111
'INFO' | NULL | 0 | 5
'INFO' | NULL | 1 | 234
'WARN' | 'GET' | 0 | 58
'WARN' | 'PUT' | 0 | 56
'WARN' | NULL | 0 | 3
'WARN' | NULL | 1 | 117
NULL | NULL | 3 | 360

SELECT id % 2 AS a, id > 2 AS b, sum(id) FROM times GROUP BY CUBE (a, b) ORDER BY ALL
----
0 | false | 2
0 | true | 4
0 | NULL | 6
1 | false | 1
1 | true | 3
1 | NULL | 4
NULL | false | 3
NULL | true | 7
NULL | NULL | 10

SELECT flag, id // 3, count(*) FROM numbers GROUP BY GROUPING SETS ((flag), (), (), ROLLUP ((flag, id // 3))), flag HAVING grouping(id // 3) = 1 ORDER BY ALL
----
false | NULL | 2
false | NULL | 2
false | NULL | 2
false | NULL | 2
true | NULL | 2
true | NULL | 2
true | NULL | 2
true | NULL | 2
NULL | NULL | 1
NULL | NULL | 1
NULL | NULL | 1
NULL | NULL | 1

SELECT k, count(*), sum(k) FROM empty GROUP BY ROLLUP (k)
----
NULL | 0 | NULL

SELECT 'all' AS k, count(*) FROM times GROUP BY ROLLUP (k) ORDER BY ALL
----
'all' | 4
NULL | 4

SELECT id, grouping(id) FROM times GROUP BY id ORDER BY id
----
1 | 0
2 | 0
3 | 0
4 | 0

SELECT count(DISTINCT total) FROM (SELECT sum(r) AS total FROM (SELECT 1 AS k, (random() * 1e9)::BIGINT AS r FROM range(100)) GROUP BY ROLLUP (k))
----
1

SELECT DISTINCT level, status > 400 FROM any_logs ORDER BY ALL
----
'ERROR' | false
'ERROR' | true
'INFO' | false
'INFO' | true
'WARN' | false
'WARN' | true

SELECT DISTINCT ON (service) service, id FROM any_logs ORDER BY service, bytes DESC
----
'api' | 302
'auth' | 278
'billing' | 326
'search' | 139

SELECT DISTINCT ON (id % 3, 2) id, level FROM any_logs ORDER BY id DESC
----
359 | 'INFO'
358 | 'WARN'
357 | 'INFO'
333 | 'ERROR'
292 | 'ERROR'
251 | 'ERROR'

SELECT DISTINCT level FROM any_logs ORDER BY id
----
'INFO'
'WARN'
'ERROR'

SELECT DISTINCT count(*) FROM any_logs GROUP BY service ORDER BY count(*)
----
72
144

SELECT service, level FROM logs GROUP BY service
---- error
"level" has no single value in a group

SELECT * FROM times GROUP BY id
---- error
"ts" has no single value in a group

SELECT count(*) FROM logs ORDER BY id
---- error
"id" has no single value in a group

SELECT sum(count(*)) FROM logs
---- error
an aggregate cannot be used in another aggregate

FROM logs WHERE count(*) > 1
---- error
an aggregate cannot be used in WHERE; use HAVING

SELECT count(*) AS n FROM logs WHERE n > 1
---- error
an aggregate cannot be used in WHERE

SELECT count(*) FROM logs GROUP BY 1
---- error
an aggregate cannot be used in GROUP BY

SELECT id FROM logs GROUP BY 2
---- error
use a number from 1 to 1

SELECT grouping(level) FROM logs GROUP BY service
---- error
grouping takes keys of GROUP BY

SELECT upper(DISTINCT level) FROM logs
---- error
upper is not an aggregate

SELECT cuont(id) FROM logs
---- error
did you mean "count"

SELECT cuont(*) FROM logs
---- error
did you mean "count"

SELECT sum(*) FROM logs
---- error
* can only be

FROM logs LIMIT count(*)
---- error
an aggregate cannot be used in a constant

-- riffle only: DuckDB allows more sets
SELECT 1 FROM logs GROUP BY CUBE (id, id + 1, id + 2, id + 3, id + 4, id + 5, id + 6, id + 7, id + 8)
---- error
more than 256 grouping sets
