SELECT l.id, r.id FROM numbers l JOIN numbers r ON l.x = -r.x ORDER BY 1, 2
----
2 | 2
3 | 3

SELECT l.id, r.id FROM numbers l FULL JOIN numbers r ON l.big = r.big ORDER BY 1, 2
----
1 | 1
2 | 2
3 | 3
4 | 4
5 | NULL
NULL | 5

SELECT l.id, r.id FROM numbers l JOIN numbers r ON l.u IS NOT DISTINCT FROM r.u ORDER BY 1, 2
----
1 | 1
2 | 2
3 | 3
4 | 4
5 | 5

SELECT l.id, r.id FROM numbers l JOIN numbers r
  ON l.tiny = r.tiny AND l.flag = r.flag AND l.price = r.price AND l.i = r.i ORDER BY 1, 2
----
1 | 1
2 | 2
3 | 3
4 | 4

SELECT l.id, r.s FROM words l LEFT JOIN words r ON l.raw = r.raw AND r.id <> 2 ORDER BY 1
----
1 | 'Hello, World'
2 | NULL
3 | ''
4 | 'naïve café'
5 | '50%_off'
6 | NULL

SELECT l.id, r.id FROM times l JOIN times r ON l.ts - l.ms = r.ts - r.ms AND l.date = r.date
ORDER BY 1, 2
----
1 | 1
2 | 2
3 | 3

SELECT l.id, r.xs, r.s, r.m FROM numbers l LEFT JOIN nested r ON l.id = r.id + 2 ORDER BY 1
----
1 | NULL | NULL | NULL
2 | NULL | NULL | NULL
3 | [3, 1, 2] | {Inner: {b: 'x'}, a: 1} | [['k', 1], ['j', 2]]
4 | [] | {Inner: NULL, a: NULL} | []
5 | [NULL, 5] | {Inner: {b: 'y'}, a: -1} | [['k', NULL]]

SELECT l.id, r.id FROM nested l JOIN nested r ON l.xs = r.xs AND l.id <> 3 ORDER BY 1, 2
----
1 | 1
2 | 2

SELECT l.id, r.id FROM numbers l JOIN numbers r ON l.x < r.x ORDER BY 1, 2
----
1 | 2
1 | 3
1 | 4
3 | 2
3 | 4
4 | 2

SELECT l.id, r.id FROM numbers l LEFT JOIN numbers r ON l.i <> 0 AND 10 // l.i > r.id ORDER BY 1, 2
----
1 | NULL
2 | 1
2 | 2
2 | 3
2 | 4
3 | NULL
4 | NULL
5 | NULL

SELECT l.id, e.k FROM numbers l LEFT JOIN empty e ON l.id = e.id ORDER BY 1
----
1 | NULL
2 | NULL
3 | NULL
4 | NULL
5 | NULL

SELECT e.k, r.id FROM empty e FULL JOIN numbers r ON r.id < e.id ORDER BY 2
----
NULL | 1
NULL | 2
NULL | 3
NULL | 4
NULL | 5

SELECT count(*) FROM any_logs l, numbers r
----
1800

SELECT id, (SELECT s FROM words WHERE id = 4), (SELECT k FROM empty) FROM numbers ORDER BY id
----
1 | 'naïve café' | NULL
2 | 'naïve café' | NULL
3 | 'naïve café' | NULL
4 | 'naïve café' | NULL
5 | 'naïve café' | NULL

SELECT id, i IN (SELECT k FROM empty), i NOT IN (SELECT tiny FROM numbers) FROM numbers ORDER BY id
----
1 | false | NULL
2 | false | NULL
3 | false | false
4 | false | NULL
5 | false | NULL

SELECT w.s, count(*) FROM any_logs l JOIN words w ON l.id % 7 = w.id GROUP BY 1 ORDER BY 1
----
'' | 51
'  padded ' | 52
'50%_off' | 51
'Hello, World' | 52
'naïve café' | 51
NULL | 51

SELECT l.id, l.latency FROM any_logs l JOIN (SELECT x FROM numbers) n ON l.latency = n.x ORDER BY 1
----
1 | nan
62 | nan
123 | nan
184 | nan
211 | 0.0
245 | nan
306 | nan

SELECT count(*) FROM any_logs l JOIN (SELECT "user" FROM logs WHERE id IN (3, 4)) r
  ON l."user" IS NOT DISTINCT FROM r."user"
----
113

SELECT (SELECT r.id FROM logs r WHERE r.status = l.status) FROM logs l
---- error
more than one row

SELECT (SELECT id FROM numbers)
---- error
more than one row
