WITH a AS (FROM (VALUES (1, 10), (2, 20), (2, 21), (3, NULL), (NULL, 50)) a(k, v)),
  b AS (FROM (VALUES (1, 5), (1, 15), (2, 20), (2, NULL), (4, 40), (NULL, 60)) b(k, w))
SELECT v, (SELECT count(*) FROM b WHERE b.k = a.k) FROM a ORDER BY ALL
----
10 | 2
20 | 2
21 | 2
50 | 0
NULL | 0

WITH a AS (FROM (VALUES (1, 10), (2, 20), (2, 21), (3, NULL), (NULL, 50)) a(k, v)),
  b AS (FROM (VALUES (1, 5), (1, 15), (2, 20), (2, NULL), (4, 40), (NULL, 60)) b(k, w))
SELECT v, (SELECT count(w) + 1 + a.v FROM b WHERE b.k = a.k) FROM a ORDER BY ALL
----
10 | 13
20 | 22
21 | 23
50 | 51
NULL | NULL

WITH a AS (FROM (VALUES (1, 10), (2, 20), (2, 21), (3, NULL), (NULL, 50)) a(k, v)),
  b AS (FROM (VALUES (1, 5), (1, 15), (2, 20), (2, NULL), (4, 40), (NULL, 60)) b(k, w))
SELECT v, (SELECT coalesce(sum(w), -1) FROM b WHERE b.k = a.k) FROM a ORDER BY ALL
----
10 | 20
20 | 20
21 | 20
50 | -1
NULL | -1

WITH a AS (FROM (VALUES (1, 10), (2, 20), (2, 21), (3, NULL), (NULL, 50)) a(k, v)),
  b AS (FROM (VALUES (1, 5), (1, 15), (2, 20), (2, NULL), (4, 40), (NULL, 60)) b(k, w))
SELECT v, (SELECT count(*) FROM b WHERE b.k = a.k HAVING count(*) = 0) FROM a ORDER BY ALL
----
10 | NULL
20 | NULL
21 | NULL
50 | 0
NULL | 0

WITH a AS (FROM (VALUES (1, 10), (2, 20), (2, 21), (3, NULL), (NULL, 50)) a(k, v)),
  b AS (FROM (VALUES (1, 5), (1, 15), (2, 20), (2, NULL), (4, 40), (NULL, 60)) b(k, w))
SELECT v, (SELECT 7 FROM b WHERE b.k = a.k HAVING count(*) > 0) FROM a ORDER BY ALL
----
10 | 7
20 | 7
21 | 7
50 | NULL
NULL | NULL

WITH a AS (FROM (VALUES (1, 10), (2, 20), (2, 21), (3, NULL), (NULL, 50)) a(k, v)),
  b AS (FROM (VALUES (1, 5), (1, 15), (2, 20), (2, NULL), (4, 40), (NULL, 60)) b(k, w))
SELECT v, (SELECT count(*) FROM b WHERE b.k = a.k AND a.v > 20) FROM a ORDER BY ALL
----
10 | 0
20 | 0
21 | 2
50 | 0
NULL | 0

WITH a AS (FROM (VALUES (1, 10), (2, 20), (2, 21), (3, NULL), (NULL, 50)) a(k, v)),
  b AS (FROM (VALUES (1, 5), (1, 15), (2, 20), (2, NULL), (4, 40), (NULL, 60)) b(k, w))
SELECT v, (SELECT count(*) FROM b WHERE b.k = a.k GROUP BY b.k) FROM a ORDER BY ALL
----
10 | 2
20 | 2
21 | 2
50 | NULL
NULL | NULL

WITH a AS (FROM (VALUES (1, 10), (2, 20), (2, 21), (3, NULL), (NULL, 50)) a(k, v)),
  b AS (FROM (VALUES (1, 5), (1, 15), (2, 20), (2, NULL), (4, 40), (NULL, 60)) b(k, w))
SELECT v, (SELECT count(*) FROM b WHERE b.w < a.v) FROM a ORDER BY ALL
----
10 | 1
20 | 2
21 | 3
50 | 4
NULL | 0

WITH a AS (FROM (VALUES (1, 10), (2, 20), (2, 21), (3, NULL), (NULL, 50)) a(k, v)),
  b AS (FROM (VALUES (1, 5), (1, 15), (2, 20), (2, NULL), (4, 40), (NULL, 60)) b(k, w))
SELECT v, (SELECT count(*) FROM b WHERE b.k IS NOT DISTINCT FROM a.k) FROM a ORDER BY ALL
----
10 | 2
20 | 2
21 | 2
50 | 1
NULL | 0

WITH a AS (FROM (VALUES (1, 10), (2, 20), (2, 21), (3, NULL), (NULL, 50)) a(k, v)),
  b AS (FROM (VALUES (1, 5), (1, 15), (2, 20), (2, NULL), (4, 40), (NULL, 60)) b(k, w))
SELECT v, (SELECT sum(w * a.v) FROM b WHERE b.k = a.k) FROM a ORDER BY ALL
----
10 | 200
20 | 400
21 | 420
50 | NULL
NULL | NULL

WITH a AS (FROM (VALUES (1, 10), (2, 20), (2, 21), (3, NULL), (NULL, 50)) a(k, v)),
  b AS (FROM (VALUES (1, 5), (1, 15), (2, 20), (2, NULL), (4, 40), (NULL, 60)) b(k, w))
SELECT v, (SELECT coalesce(a.v, 0) FROM b WHERE b.w = a.v) FROM a ORDER BY ALL
----
10 | NULL
20 | 20
21 | NULL
50 | NULL
NULL | NULL

WITH a AS (FROM (VALUES (1, 10), (2, 20), (2, 21), (3, NULL), (NULL, 50)) a(k, v)),
  b AS (FROM (VALUES (1, 5), (1, 15), (2, 20), (2, NULL), (4, 40), (NULL, 60)) b(k, w))
SELECT v, (SELECT a.k + 1 WHERE a.v > 10) FROM a ORDER BY ALL
----
10 | NULL
20 | 3
21 | 3
50 | NULL
NULL | NULL

WITH a AS (FROM (VALUES (1, 10), (2, 20), (2, 21), (3, NULL), (NULL, 50)) a(k, v)),
  b AS (FROM (VALUES (1, 5), (1, 15), (2, 20), (2, NULL), (4, 40), (NULL, 60)) b(k, w))
SELECT v, (SELECT w FROM b WHERE b.k = a.k ORDER BY w DESC LIMIT 1) FROM a ORDER BY ALL
----
10 | 15
20 | 20
21 | 20
50 | NULL
NULL | NULL

WITH a AS (FROM (VALUES (1, 10), (2, 20), (2, 21), (3, NULL), (NULL, 50)) a(k, v)),
  b AS (FROM (VALUES (1, 5), (1, 15), (2, 20), (2, NULL), (4, 40), (NULL, 60)) b(k, w))
SELECT v, (SELECT w FROM b WHERE b.w > a.v ORDER BY w LIMIT 1 OFFSET 1) FROM a ORDER BY ALL
----
10 | 20
20 | 60
21 | 60
50 | NULL
NULL | NULL

WITH a AS (FROM (VALUES (1, 10), (2, 20), (2, 21), (3, NULL), (NULL, 50)) a(k, v)),
  b AS (FROM (VALUES (1, 5), (1, 15), (2, 20), (2, NULL), (4, 40), (NULL, 60)) b(k, w))
SELECT v, (SELECT w FROM b ORDER BY abs(w - a.v), w LIMIT 1) FROM a ORDER BY ALL
----
10 | 5
20 | 20
21 | 20
50 | 40
NULL | 5

WITH a AS (FROM (VALUES (1, 10), (2, 20), (2, 21), (3, NULL), (NULL, 50)) a(k, v)),
  b AS (FROM (VALUES (1, 5), (1, 15), (2, 20), (2, NULL), (4, 40), (NULL, 60)) b(k, w))
SELECT v, EXISTS (SELECT count(*) FROM b WHERE b.k = a.k), EXISTS (SELECT DISTINCT w FROM b WHERE b.k = a.k ORDER BY w LIMIT 1) FROM a ORDER BY ALL
----
10 | true | true
20 | true | true
21 | true | true
50 | true | false
NULL | true | false

WITH a AS (FROM (VALUES (1, 10), (2, 20), (2, 21), (3, NULL), (NULL, 50)) a(k, v)),
  b AS (FROM (VALUES (1, 5), (1, 15), (2, 20), (2, NULL), (4, 40), (NULL, 60)) b(k, w))
SELECT v, EXISTS (FROM b WHERE b.k = a.k LIMIT 0), EXISTS (FROM b WHERE b.w > a.v OFFSET 2) FROM a ORDER BY ALL
----
10 | false | true
20 | false | false
21 | false | false
50 | false | false
NULL | false | false

WITH a AS (FROM (VALUES (1, 10), (2, 20), (2, 21), (3, NULL), (NULL, 50)) a(k, v)),
  b AS (FROM (VALUES (1, 5), (1, 15), (2, 20), (2, NULL), (4, 40), (NULL, 60)) b(k, w))
SELECT v, v IN (SELECT w FROM b WHERE b.k = a.k), v > ALL (SELECT w FROM b WHERE b.k = a.k) FROM a ORDER BY ALL
----
10 | false | false
20 | true | false
21 | NULL | NULL
50 | false | true
NULL | false | true

WITH a AS (FROM (VALUES (1, 10), (2, 20), (2, 21), (3, NULL), (NULL, 50)) a(k, v)),
  b AS (FROM (VALUES (1, 5), (1, 15), (2, 20), (2, NULL), (4, 40), (NULL, 60)) b(k, w))
SELECT v, 0 IN (SELECT count(*) FROM b WHERE b.k = a.k) FROM a ORDER BY ALL
----
10 | false
20 | false
21 | false
50 | true
NULL | true

WITH a AS (FROM (VALUES (1, 10), (2, 20), (2, 21), (3, NULL), (NULL, 50)) a(k, v)),
  b AS (FROM (VALUES (1, 5), (1, 15), (2, 20), (2, NULL), (4, 40), (NULL, 60)) b(k, w))
SELECT v, (SELECT count(*) FROM (SELECT w FROM b WHERE b.k = a.k UNION SELECT a.v)) FROM a ORDER BY ALL
----
10 | 3
20 | 2
21 | 3
50 | 1
NULL | 1

WITH a AS (FROM (VALUES (1, 10), (2, 20), (2, 21), (3, NULL), (NULL, 50)) a(k, v)),
  b AS (FROM (VALUES (1, 5), (1, 15), (2, 20), (2, NULL), (4, 40), (NULL, 60)) b(k, w))
SELECT v, (SELECT max(n) FROM (SELECT count(*) AS n FROM b WHERE b.k = a.k)) FROM a ORDER BY ALL
----
10 | 2
20 | 2
21 | 2
50 | 0
NULL | 0

WITH a AS (FROM (VALUES (1, 10), (2, 20), (2, 21), (3, NULL), (NULL, 50)) a(k, v)),
  b AS (FROM (VALUES (1, 5), (1, 15), (2, 20), (2, NULL), (4, 40), (NULL, 60)) b(k, w))
SELECT v, (SELECT count(*) FROM b WHERE EXISTS (FROM b c WHERE c.k = b.k AND c.w < a.v)) FROM a ORDER BY ALL
----
10 | 2
20 | 2
21 | 4
50 | 5
NULL | 0

WITH a AS (FROM (VALUES (1, 10), (2, 20), (2, 21), (3, NULL), (NULL, 50)) a(k, v)),
  b AS (FROM (VALUES (1, 5), (1, 15), (2, 20), (2, NULL), (4, 40), (NULL, 60)) b(k, w))
SELECT v, w, n FROM a, LATERAL (SELECT w, rank() OVER (ORDER BY w) AS n FROM b WHERE b.k = a.k) ORDER BY ALL
----
10 | 5 | 1
10 | 15 | 2
20 | 20 | 1
20 | NULL | 2
21 | 20 | 1
21 | NULL | 2

WITH a AS (FROM (VALUES (1, 10), (2, 20), (2, 21), (3, NULL), (NULL, 50)) a(k, v)),
  b AS (FROM (VALUES (1, 5), (1, 15), (2, 20), (2, NULL), (4, 40), (NULL, 60)) b(k, w))
SELECT v, w, n FROM a LEFT JOIN LATERAL (SELECT w, count(*) OVER () AS n FROM b WHERE b.w < a.v) ON true ORDER BY ALL
----
10 | 5 | 1
20 | 5 | 2
20 | 15 | 2
21 | 5 | 3
21 | 15 | 3
21 | 20 | 3
50 | 5 | 4
50 | 15 | 4
50 | 20 | 4
50 | 40 | 4
NULL | NULL | NULL

WITH a AS (FROM (VALUES (1, 10), (2, 20), (2, 21), (3, NULL), (NULL, 50)) a(k, v)),
  b AS (FROM (VALUES (1, 5), (1, 15), (2, 20), (2, NULL), (4, 40), (NULL, 60)) b(k, w))
SELECT v, e FROM a LEFT JOIN unnest(CASE WHEN k = 2 THEN [k, v] END) u(e) ON true ORDER BY ALL
----
10 | NULL
20 | 2
20 | 20
21 | 2
21 | 21
50 | NULL
NULL | NULL

-- riffle only: DuckDB also casts the row that no outer row matches
WITH a AS (FROM (VALUES (1, 10), (2, 20), (2, 21), (3, NULL), (NULL, 50)) a(k, v)),
  b AS (FROM (VALUES (1, 5), (1, 15), (2, 20), (2, NULL), (4, 40), (NULL, 60)) b(k, w))
SELECT v, (SELECT sum(t::INTEGER) FROM (VALUES (1, '7'), (9, 'x')) c(k, t) WHERE c.k = a.k) FROM a ORDER BY ALL
----
10 | 7
20 | NULL
21 | NULL
50 | NULL
NULL | NULL

-- riffle only: DuckDB also casts the row that no outer row matches
WITH a AS (FROM (VALUES (1, 10), (2, 20), (2, 21), (3, NULL), (NULL, 50)) a(k, v)),
  b AS (FROM (VALUES (1, 5), (1, 15), (2, 20), (2, NULL), (4, 40), (NULL, 60)) b(k, w))
SELECT v, (SELECT t::INTEGER FROM (VALUES (1, '7'), (9, 'x')) c(k, t) WHERE c.k = a.k) FROM a ORDER BY ALL
----
10 | 7
20 | NULL
21 | NULL
50 | NULL
NULL | NULL

WITH a AS (FROM (VALUES (1, 10), (2, 20), (2, 21), (3, NULL), (NULL, 50)) a(k, v)),
  b AS (FROM (VALUES (1, 5), (1, 15), (2, 20), (2, NULL), (4, 40), (NULL, 60)) b(k, w))
SELECT k, (SELECT count(*) FROM b WHERE b.w < total) FROM (SELECT k, sum(v::DOUBLE) AS total FROM a GROUP BY k) ORDER BY ALL
----
1 | 1
2 | 4
3 | 0
NULL | 4

WITH a AS (FROM (VALUES (1, 10), (2, 20), (2, 21), (3, NULL), (NULL, 50)) a(k, v)),
  b AS (FROM (VALUES (1, 5), (1, 15), (2, 20), (2, NULL), (4, 40), (NULL, 60)) b(k, w))
SELECT v, (SELECT w FROM b WHERE b.k = a.k) FROM a WHERE k = 3
----
NULL | NULL

WITH a AS (FROM (VALUES (1, 10), (2, 20), (2, 21), (3, NULL), (NULL, 50)) a(k, v)),
  b AS (FROM (VALUES (1, 5), (1, 15), (2, 20), (2, NULL), (4, 40), (NULL, 60)) b(k, w))
SELECT (SELECT w FROM b WHERE b.k = a.k) FROM a
---- error
more than one row

WITH a AS (FROM (VALUES (1, 10), (2, 20), (2, 21), (3, NULL), (NULL, 50)) a(k, v)),
  b AS (FROM (VALUES (1, 5), (1, 15), (2, 20), (2, NULL), (4, 40), (NULL, 60)) b(k, w))
SELECT count((SELECT w FROM b WHERE w > r ORDER BY w LIMIT 1)) FROM (SELECT random() AS r FROM a)
----
5

-- riffle only: DuckDB keeps the outer rows, where Riffle would read them twice
WITH a AS (FROM (VALUES (1, 10), (2, 20), (2, 21), (3, NULL), (NULL, 50)) a(k, v)),
  b AS (FROM (VALUES (1, 5), (1, 15), (2, 20), (2, NULL), (4, 40), (NULL, 60)) b(k, w))
SELECT (SELECT count((SELECT min(w) FROM b WHERE w > r)) FROM (SELECT random() + a.v AS r FROM b))
FROM a
---- error
is not supported within another correlated subquery

-- riffle only: DuckDB does not take a correlated FULL JOIN
WITH a AS (FROM (VALUES (1, 10), (2, 20), (2, 21), (3, NULL), (NULL, 50)) a(k, v)),
  b AS (FROM (VALUES (1, 5), (1, 15), (2, 20), (2, NULL), (4, 40), (NULL, 60)) b(k, w))
SELECT v, (SELECT count(*) FROM (FROM b WHERE b.k = a.k) x FULL JOIN (FROM b WHERE b.w < a.v) y ON x.w = y.w)
FROM a ORDER BY ALL
----
10 | 2
20 | 4
21 | 4
50 | 4
NULL | 0

-- riffle only: DuckDB loses the empty grouping set's row where nothing matches
SELECT i, (SELECT count(*) FROM range(1) b(j) WHERE j = i GROUP BY ROLLUP (j) HAVING grouping(j) = 1)
FROM range(2) a(i) ORDER BY i
----
0 | 1
1 | 0

-- riffle only: DuckDB loses the aggregate's row where nothing matches
SELECT i, m FROM range(2) a(i), LATERAL (SELECT max(j) AS m FROM range(1) b(j) WHERE j = i UNION ALL SELECT 7)
ORDER BY ALL
----
0 | 0
0 | 7
1 | 7
1 | NULL
