WITH t(k, ts, n) AS (VALUES ('a', 1, 1), ('a', 5, 2), ('a', 7, 3), ('a', 12, 4), ('b', 6, 5), ('c', 6, 6), (NULL, 6, 7), ('a', NULL, 8)),
  q(k, ts, price) AS (VALUES ('a', 2, 10), ('a', 5, 20), ('a', 9, 30), ('b', 3, 40), ('b', 8, 50), (NULL, 4, 60), ('a', NULL, 70))
SELECT n, price FROM t ASOF LEFT JOIN q ON t.k = q.k AND t.ts >= q.ts ORDER BY n
----
1 | NULL
2 | 20
3 | 20
4 | 30
5 | 40
6 | NULL
7 | NULL
8 | NULL

WITH t(k, ts, n) AS (VALUES ('a', 1, 1), ('a', 5, 2), ('a', 7, 3), ('a', 12, 4), ('b', 6, 5), ('c', 6, 6), (NULL, 6, 7), ('a', NULL, 8)),
  q(k, ts, price) AS (VALUES ('a', 2, 10), ('a', 5, 20), ('a', 9, 30), ('b', 3, 40), ('b', 8, 50), (NULL, 4, 60), ('a', NULL, 70))
SELECT n, price FROM t ASOF LEFT JOIN q ON t.k = q.k AND t.ts > q.ts ORDER BY n
----
1 | NULL
2 | 10
3 | 20
4 | 30
5 | 40
6 | NULL
7 | NULL
8 | NULL

WITH t(k, ts, n) AS (VALUES ('a', 1, 1), ('a', 5, 2), ('a', 7, 3), ('a', 12, 4), ('b', 6, 5), ('c', 6, 6), (NULL, 6, 7), ('a', NULL, 8)),
  q(k, ts, price) AS (VALUES ('a', 2, 10), ('a', 5, 20), ('a', 9, 30), ('b', 3, 40), ('b', 8, 50), (NULL, 4, 60), ('a', NULL, 70))
SELECT n, price FROM t ASOF LEFT JOIN q ON t.k = q.k AND t.ts <= q.ts ORDER BY n
----
1 | 10
2 | 20
3 | 30
4 | NULL
5 | 50
6 | NULL
7 | NULL
8 | NULL

WITH t(k, ts, n) AS (VALUES ('a', 1, 1), ('a', 5, 2), ('a', 7, 3), ('a', 12, 4), ('b', 6, 5), ('c', 6, 6), (NULL, 6, 7), ('a', NULL, 8)),
  q(k, ts, price) AS (VALUES ('a', 2, 10), ('a', 5, 20), ('a', 9, 30), ('b', 3, 40), ('b', 8, 50), (NULL, 4, 60), ('a', NULL, 70))
SELECT n, price FROM t ASOF LEFT JOIN q ON t.k = q.k AND q.ts > t.ts ORDER BY n
----
1 | 10
2 | 30
3 | 30
4 | NULL
5 | 50
6 | NULL
7 | NULL
8 | NULL

WITH t(k, ts, n) AS (VALUES ('a', 1, 1), ('a', 5, 2), ('a', 7, 3), ('a', 12, 4), ('b', 6, 5), ('c', 6, 6), (NULL, 6, 7), ('a', NULL, 8)),
  q(k, ts, price) AS (VALUES ('a', 2, 10), ('a', 5, 20), ('a', 9, 30), ('b', 3, 40), ('b', 8, 50), (NULL, 4, 60), ('a', NULL, 70))
SELECT n, price FROM t ASOF JOIN q ON q.ts <= t.ts ORDER BY n
----
2 | 20
3 | 20
4 | 30
5 | 20
6 | 20
7 | 20

-- duckdb: WITH t(k, ts, n) AS (VALUES ('a', 1, 1), ('a', 5, 2), ('a', 7, 3), ('a', 12, 4), ('b', 6, 5), ('c', 6, 6), (NULL, 6, 7), ('a', NULL, 8)), q(k, ts, price) AS (VALUES ('a', 2, 10), ('a', 5, 20), ('a', 9, 30), ('b', 3, 40), ('b', 8, 50), (NULL, 4, 60), ('a', NULL, 70)) SELECT n, arg_max(price, q.ts) FROM t JOIN q ON t.k IS NOT DISTINCT FROM q.k AND t.ts + 0.5 > q.ts GROUP BY n ORDER BY n
WITH t(k, ts, n) AS (VALUES ('a', 1, 1), ('a', 5, 2), ('a', 7, 3), ('a', 12, 4), ('b', 6, 5), ('c', 6, 6), (NULL, 6, 7), ('a', NULL, 8)),
  q(k, ts, price) AS (VALUES ('a', 2, 10), ('a', 5, 20), ('a', 9, 30), ('b', 3, 40), ('b', 8, 50), (NULL, 4, 60), ('a', NULL, 70))
SELECT n, price FROM t ASOF INNER JOIN q ON t.k IS NOT DISTINCT FROM q.k AND t.ts + 0.5 > q.ts * 1 ORDER BY n
----
2 | 20
3 | 20
4 | 30
5 | 40
7 | 60

WITH t(k, ts, n) AS (VALUES ('a', 1, 1), ('a', 5, 2), ('a', 7, 3), ('a', 12, 4), ('b', 6, 5), ('c', 6, 6), (NULL, 6, 7), ('a', NULL, 8)),
  q(k, ts, price) AS (VALUES ('a', 2, 10), ('a', 5, 20), ('a', 9, 30), ('b', 3, 40), ('b', 8, 50), (NULL, 4, 60), ('a', NULL, 70))
SELECT * FROM t ASOF JOIN q USING (k, ts) ORDER BY n
---- named
k | ts | n | price
'a' | 5 | 2 | 20
'a' | 7 | 3 | 20
'a' | 12 | 4 | 30
'b' | 6 | 5 | 40

WITH t(k, ts, n) AS (VALUES ('a', 1, 1), ('a', 5, 2), ('a', 7, 3), ('a', 12, 4), ('b', 6, 5), ('c', 6, 6), (NULL, 6, 7), ('a', NULL, 8)),
  q(k, ts, price) AS (VALUES ('a', 2, 10), ('a', 5, 20), ('a', 9, 30), ('b', 3, 40), ('b', 8, 50), (NULL, 4, 60), ('a', NULL, 70))
SELECT n, ts, q.ts FROM t ASOF LEFT OUTER JOIN q USING (ts) ORDER BY n
----
1 | 1 | NULL
2 | 5 | 5
3 | 7 | 5
4 | 12 | 9
5 | 6 | 5
6 | 6 | 5
7 | 6 | 5
8 | NULL | NULL

WITH t(k, ts, n) AS (VALUES ('a', 1, 1), ('a', 5, 2), ('a', 7, 3), ('a', 12, 4), ('b', 6, 5), ('c', 6, 6), (NULL, 6, 7), ('a', NULL, 8)),
  q(k, ts, price) AS (VALUES ('a', 2, 10), ('a', 5, 20), ('a', 9, 30), ('b', 3, 40), ('b', 8, 50), (NULL, 4, 60), ('a', NULL, 70))
SELECT n, price FROM t ASOF JOIN q ON t.k = q.k AND t.ts >= q.ts WHERE price <> 20 ORDER BY n
----
4 | 30
5 | 40

WITH t(k, ts, n) AS (VALUES ('a', 1, 1), ('a', 5, 2), ('a', 7, 3), ('a', 12, 4), ('b', 6, 5), ('c', 6, 6), (NULL, 6, 7), ('a', NULL, 8)),
  q(k, ts, price) AS (VALUES ('a', 2, 10), ('a', 5, 20), ('a', 9, 30), ('b', 3, 40), ('b', 8, 50), (NULL, 4, 60), ('a', NULL, 70))
SELECT n, price FROM t ASOF LEFT JOIN q ON t.k = q.k AND t.ts >= q.ts WHERE q.ts < 5 ORDER BY n
----
5 | 40

WITH t(k, ts, n) AS (VALUES ('a', 1, 1), ('a', 5, 2), ('a', 7, 3), ('a', 12, 4), ('b', 6, 5), ('c', 6, 6), (NULL, 6, 7), ('a', NULL, 8)),
  q(k, ts, price) AS (VALUES ('a', 2, 10), ('a', 5, 20), ('a', 9, 30), ('b', 3, 40), ('b', 8, 50), (NULL, 4, 60), ('a', NULL, 70))
SELECT n, price FROM t ASOF JOIN q ON t.k = q.k AND t.ts >= q.ts WHERE (price = 10 AND n = 3) OR (price = 40 AND n = 5) ORDER BY n
----
5 | 40

WITH t(k, ts, n) AS (VALUES ('a', 1, 1), ('a', 5, 2), ('a', 7, 3), ('a', 12, 4), ('b', 6, 5), ('c', 6, 6), (NULL, 6, 7), ('a', NULL, 8)),
  q(k, ts, price) AS (VALUES ('a', 2, 10), ('a', 5, 20), ('a', 9, 30), ('b', 3, 40), ('b', 8, 50), (NULL, 4, 60), ('a', NULL, 70))
SELECT n, price FROM t ASOF JOIN q ON t.k = q.k AND t.ts >= q.ts WHERE q.k = 'a' AND t.ts >= 6 ORDER BY n
----
3 | 20
4 | 30

WITH t(k, ts, n) AS (VALUES ('a', 1, 1), ('a', 5, 2), ('a', 7, 3), ('a', 12, 4), ('b', 6, 5), ('c', 6, 6), (NULL, 6, 7), ('a', NULL, 8)),
  q(k, ts, price) AS (VALUES ('a', 2, 10), ('a', 5, 20), ('a', 9, 30), ('b', 3, 40), ('b', 8, 50), (NULL, 4, 60), ('a', NULL, 70))
SELECT n, price FROM t ASOF JOIN q ON t.k = q.k AND t.ts >= q.ts AND price <> 20 AND n <> 4 ORDER BY n
----
2 | 10
3 | 10
5 | 40

WITH t(k, ts, n) AS (VALUES ('a', 1, 1), ('a', 5, 2), ('a', 7, 3), ('a', 12, 4), ('b', 6, 5), ('c', 6, 6), (NULL, 6, 7), ('a', NULL, 8)),
  q(k, ts, price) AS (VALUES ('a', 2, 10), ('a', 5, 20), ('a', 9, 30), ('b', 3, 40), ('b', 8, 50), (NULL, 4, 60), ('a', NULL, 70))
SELECT n, price FROM t ASOF JOIN q ON t.k = q.k AND t.ts >= q.ts JOIN (VALUES (10), (40)) v(p) ON p = price ORDER BY n
----
5 | 40

WITH t(k, ts, n) AS (VALUES ('a', 1, 1), ('a', 5, 2), ('a', 7, 3), ('a', 12, 4), ('b', 6, 5), ('c', 6, 6), (NULL, 6, 7), ('a', NULL, 8)),
  q(k, ts, price) AS (VALUES ('a', 2, 10), ('a', 5, 20), ('a', 9, 30), ('b', 3, 40), ('b', 8, 50), (NULL, 4, 60), ('a', NULL, 70))
SELECT n, price FROM t ASOF JOIN q ON t.k = q.k AND t.ts >= q.ts WHERE price IN (SELECT 10 * i FROM range(2) r(i)) ORDER BY n
----

WITH t(k, ts, n) AS (VALUES ('a', 1, 1), ('a', 5, 2), ('a', 7, 3), ('a', 12, 4), ('b', 6, 5), ('c', 6, 6), (NULL, 6, 7), ('a', NULL, 8)),
  q(k, ts, price) AS (VALUES ('a', 2, 10), ('a', 5, 20), ('a', 9, 30), ('b', 3, 40), ('b', 8, 50), (NULL, 4, 60), ('a', NULL, 70))
SELECT n, p FROM t ASOF JOIN (FROM q LEFT JOIN (VALUES (10), (40)) v(p) ON p = price) q ON t.k = q.k AND t.ts >= q.ts WHERE p > 0 ORDER BY n
----
5 | 40

WITH t(k, ts, n) AS (VALUES ('a', 1, 1), ('a', 5, 2), ('a', 7, 3), ('a', 12, 4), ('b', 6, 5), ('c', 6, 6), (NULL, 6, 7), ('a', NULL, 8)),
  q(k, ts, price) AS (VALUES ('a', 2, 10), ('a', 5, 20), ('a', 9, 30), ('b', 3, 40), ('b', 8, 50), (NULL, 4, 60), ('a', NULL, 70))
SELECT n FROM t ASOF LEFT JOIN q ON t.k = q.k AND t.ts >= q.ts WHERE price IS NULL ORDER BY n
----
1
6
7
8

WITH t(k, ts, n) AS (VALUES ('a', 1, 1), ('a', 5, 2), ('a', 7, 3), ('a', 12, 4), ('b', 6, 5), ('c', 6, 6), (NULL, 6, 7), ('a', NULL, 8)),
  q(k, ts, price) AS (VALUES ('a', 2, 10), ('a', 5, 20), ('a', 9, 30), ('b', 3, 40), ('b', 8, 50), (NULL, 4, 60), ('a', NULL, 70))
SELECT (SELECT count(*) FROM t ASOF LEFT JOIN q ON t.k = q.k AND t.ts >= q.ts), (SELECT count(*) FROM t ASOF JOIN q ON t.k = q.k AND t.ts >= q.ts)
----
8 | 4

WITH t(k, ts, n) AS (VALUES ('a', 1, 1), ('a', 5, 2), ('a', 7, 3), ('a', 12, 4), ('b', 6, 5), ('c', 6, 6), (NULL, 6, 7), ('a', NULL, 8)),
  q(k, ts, price) AS (VALUES ('a', 2, 10), ('a', 5, 20), ('a', 9, 30), ('b', 3, 40), ('b', 8, 50), (NULL, 4, 60), ('a', NULL, 70))
SELECT n, price FROM t ASOF LEFT JOIN (FROM q WHERE price % 10 = 1) q ON t.k = q.k AND t.ts >= q.ts ORDER BY n LIMIT 2
----
1 | NULL
2 | NULL

WITH t(k, ts, n) AS (VALUES ('a', 1, 1), ('a', 5, 2), ('a', 7, 3), ('a', 12, 4), ('b', 6, 5), ('c', 6, 6), (NULL, 6, 7), ('a', NULL, 8)),
  q(k, ts, price) AS (VALUES ('a', 2, 10), ('a', 5, 20), ('a', 9, 30), ('b', 3, 40), ('b', 8, 50), (NULL, 4, 60), ('a', NULL, 70))
SELECT DISTINCT price FROM (SELECT DISTINCT k, ts FROM t) t ASOF JOIN (SELECT ts, max(price) AS price FROM q GROUP BY ts) q USING (ts) ORDER BY 1
----
20
30

-- duckdb: WITH t(k, ts, n) AS (VALUES ('a', 1, 1), ('a', 5, 2), ('a', 7, 3), ('a', 12, 4), ('b', 6, 5), ('c', 6, 6), (NULL, 6, 7), ('a', NULL, 8)), q(k, ts, price) AS (VALUES ('a', 2, 10), ('a', 5, 20), ('a', 9, 30), ('b', 3, 40), ('b', 8, 50), (NULL, 4, 60), ('a', NULL, 70)) SELECT n, (SELECT price FROM q WHERE t.k = q.k AND t.ts >= q.ts AND price <> 20 AND n <> 4 ORDER BY q.ts DESC LIMIT 1) FROM t ORDER BY n
WITH t(k, ts, n) AS (VALUES ('a', 1, 1), ('a', 5, 2), ('a', 7, 3), ('a', 12, 4), ('b', 6, 5), ('c', 6, 6), (NULL, 6, 7), ('a', NULL, 8)),
  q(k, ts, price) AS (VALUES ('a', 2, 10), ('a', 5, 20), ('a', 9, 30), ('b', 3, 40), ('b', 8, 50), (NULL, 4, 60), ('a', NULL, 70))
SELECT n, price FROM t ASOF LEFT JOIN q ON t.k = q.k AND t.ts >= q.ts AND price <> 20 AND n <> 4 ORDER BY n
----
1 | NULL
2 | 10
3 | 10
4 | NULL
5 | 40
6 | NULL
7 | NULL
8 | NULL

-- duckdb: WITH t(k, ts, n) AS (VALUES ('a', 1, 1), ('a', 5, 2), ('a', 7, 3), ('a', 12, 4), ('b', 6, 5), ('c', 6, 6), (NULL, 6, 7), ('a', NULL, 8)), q(k, ts, price) AS (VALUES ('a', 2, 10), ('a', 5, 20), ('a', 9, 30), ('b', 3, 40), ('b', 8, 50), (NULL, 4, 60), ('a', NULL, 70)) SELECT i, (SELECT sum((SELECT price FROM q WHERE t.k = q.k AND t.ts >= q.ts ORDER BY q.ts DESC LIMIT 1))::INT FROM t WHERE n > i) FROM (VALUES (0), (3), (NULL)) v(i) ORDER BY i
WITH t(k, ts, n) AS (VALUES ('a', 1, 1), ('a', 5, 2), ('a', 7, 3), ('a', 12, 4), ('b', 6, 5), ('c', 6, 6), (NULL, 6, 7), ('a', NULL, 8)),
  q(k, ts, price) AS (VALUES ('a', 2, 10), ('a', 5, 20), ('a', 9, 30), ('b', 3, 40), ('b', 8, 50), (NULL, 4, 60), ('a', NULL, 70))
SELECT i, (SELECT sum(price)::INT FROM t ASOF JOIN q ON t.k = q.k AND t.ts >= q.ts WHERE n > i) FROM (VALUES (0), (3), (NULL)) v(i) ORDER BY i
----
0 | 110
3 | 70
NULL | NULL

-- duckdb: WITH t(k, ts, n) AS (VALUES ('a', 1, 1), ('a', 5, 2), ('a', 7, 3), ('a', 12, 4), ('b', 6, 5), ('c', 6, 6), (NULL, 6, 7), ('a', NULL, 8)), q(k, ts, price) AS (VALUES ('a', 2, 10), ('a', 5, 20), ('a', 9, 30), ('b', 3, 40), ('b', 8, 50), (NULL, 4, 60), ('a', NULL, 70)) SELECT i, sum((SELECT price FROM q WHERE t.k = q.k AND t.ts >= q.ts + coalesce(i, 1) AND price IS DISTINCT FROM 10 * i ORDER BY q.ts DESC LIMIT 1))::INT FROM t, (VALUES (0), (2), (NULL)) v(i) GROUP BY i ORDER BY i
WITH t(k, ts, n) AS (VALUES ('a', 1, 1), ('a', 5, 2), ('a', 7, 3), ('a', 12, 4), ('b', 6, 5), ('c', 6, 6), (NULL, 6, 7), ('a', NULL, 8)),
  q(k, ts, price) AS (VALUES ('a', 2, 10), ('a', 5, 20), ('a', 9, 30), ('b', 3, 40), ('b', 8, 50), (NULL, 4, 60), ('a', NULL, 70))
SELECT i, (SELECT sum(price)::INT FROM t ASOF JOIN q ON t.k = q.k AND t.ts >= q.ts + coalesce(i, 1) AND price IS DISTINCT FROM 10 * i) FROM (VALUES (0), (2), (NULL)) v(i) ORDER BY i
----
0 | 110
2 | 90
NULL | 100

SELECT l.id, e.id FROM any_logs l ASOF JOIN (SELECT * FROM logs WHERE level = 'ERROR') e ON l.service = e.service AND l.ts > e.ts ORDER BY l.ts DESC, l.id LIMIT 4
----
357 | 292
358 | 333
359 | 169
354 | 169

SELECT l.id, r.id, r.bytes FROM (FROM logs WHERE id % 40 = 0) l ASOF JOIN any_logs r ON l.id > r.id ORDER BY r.bytes, l.id LIMIT 3
----
240 | 239 | 1318
120 | 119 | 1703
320 | 319 | 4397

SELECT l.id, r.id FROM (FROM logs WHERE id % 40 = 0) l ASOF LEFT JOIN any_logs r ON l.status = r.status AND l.id < r.id ORDER BY r.id DESC, l.id LIMIT 3
----
320 | 322
280 | 281
240 | 243

SELECT l.id, r.id FROM (FROM logs WHERE id % 40 = 0) l ASOF JOIN any_logs r ON l.id > r.id ORDER BY r.id, l.id LIMIT 3
----
40 | 39
80 | 79
120 | 119

SELECT count(*), sum(r.id)::INT FROM (FROM any_logs LIMIT 500) l ASOF JOIN shuffled r ON l.service = r.service AND l.bytes >= r.bytes + 1
----
356 | 63575

SELECT a.id, b.id FROM numbers a ASOF LEFT JOIN numbers b ON a.x > b.x ORDER BY 1
----
1 | NULL
2 | 4
3 | 1
4 | 3
5 | NULL

SELECT a.id, b.id FROM words a ASOF JOIN words b ON a.s < b.s ORDER BY 1
----
1 | 4
2 | 5
3 | 2
5 | 1

FROM numbers a ASOF JOIN numbers b ON a.id = b.id
---- error
needs one of >=, >, <= and <

FROM numbers a ASOF JOIN numbers b ON a.id >= b.id AND a.i < b.i
---- error
only one inequality

FROM numbers a ASOF JOIN numbers b ON a.id >= b.id OR a.i = b.i
---- error
cannot match on

-- riffle only: DuckDB accepts it
FROM numbers a ASOF JOIN numbers b ON a.id >= b.id AND a.i <> b.i
---- error
cannot match on

FROM numbers a ASOF JOIN numbers b ON a.id + b.id >= b.i
---- error
cannot match on

-- riffle only: DuckDB accepts it
FROM numbers a ASOF JOIN numbers b ON a.f >= b.f + random()
---- error
random values

-- riffle only: DuckDB accepts it
FROM numbers a ASOF JOIN (SELECT a.i AS j) b ON a.id >= b.j
---- error
cannot read the left

-- riffle only: DuckDB accepts it
FROM numbers a ASOF RIGHT JOIN numbers b USING (id)
---- error
use ASOF JOIN or ASOF LEFT JOIN

FROM numbers a ASOF JOIN numbers b
---- error
expected ON or USING
