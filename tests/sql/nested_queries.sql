SELECT (SELECT max(id) FROM times), EXISTS(SELECT 1), 1 IN (SELECT 1)
---- named
(SELECT max(id) FROM times) | EXISTS(SELECT 1) | (1 = ANY(SELECT 1))
4 | true | true

SELECT ((SELECT 1) + 1), ((SELECT 2) UNION (SELECT 2)), (((SELECT 3))), (FROM range(1)), (VALUES (5)), 4 IN ((SELECT id FROM times))
----
2 | 2 | 3 | 0 | 5 | true

SELECT id, id > ALL (SELECT id FROM times), id = ANY (SELECT i FROM numbers), id <= ALL (SELECT k FROM empty), id NOT IN (SELECT i FROM numbers) FROM words ORDER BY id
----
1 | false | NULL | true | NULL
2 | false | true | true | false
3 | false | NULL | true | NULL
4 | false | NULL | true | NULL
5 | true | NULL | true | NULL
6 | true | NULL | true | NULL

-- duckdb: SELECT id FROM words WHERE id = 2
SELECT id FROM words WHERE (id, id) IN (SELECT id, i FROM numbers)
----
2

SELECT level, (SELECT min(id) FROM logs l WHERE l.level = o.level) FROM any_logs o GROUP BY level HAVING count(*) > (SELECT count(*) * 2 FROM words) ORDER BY level
----
'INFO' | 0
'WARN' | 1

SELECT id % 2, (SELECT count(*) FROM times t WHERE t.id > max(w.id) - 3) FROM words w GROUP BY 1 ORDER BY 1
----
0 | 1
1 | 2

SELECT (SELECT sum(w.id)) FROM words w
----
21

SELECT sum((SELECT count(*) FROM times t WHERE t.id < w.id)) FROM words w
----
14

SELECT (SELECT max(id) FROM times t WHERE t.id < w.id) AS below, count(*) FROM words w GROUP BY below ORDER BY below
----
1 | 1
2 | 1
3 | 1
4 | 2
NULL | 1

SELECT count(*) IN (SELECT id FROM words) FROM times
----
true

SELECT id FROM words w ORDER BY (SELECT count(*) FROM times t WHERE t.id > w.id), id
----
4
5
6
3
2
1

SELECT id FROM words w WHERE EXISTS (FROM times t WHERE EXISTS (FROM numbers n WHERE n.id = w.id AND n.id = t.id + 2)) ORDER BY id
----
3
4
5

SELECT id FROM words ORDER BY id LIMIT (SELECT count(*) FROM times) - 2 OFFSET (SELECT 1)
----
2
3

VALUES (1), ((SELECT max(id) FROM times)) ORDER BY 1
----
1
4

-- duckdb: SELECT CASE WHEN id > 2 THEN nullif(id, 4) + 1 ELSE 0 END FROM times ORDER BY id
SELECT CASE WHEN id > 2 THEN (SELECT id FROM times u WHERE u.id > t.id) ELSE 0 END FROM times t ORDER BY id
----
0
0
4
NULL

-- duckdb: SELECT id FROM times ORDER BY id
SELECT coalesce(id, (SELECT id FROM words)) FROM times ORDER BY id
----
1
2
3
4

-- duckdb: SELECT id FROM times ORDER BY id
SELECT CASE WHEN id > 9 THEN (SELECT id FROM words) WHEN id > 0 THEN id WHEN id = (SELECT id FROM words) THEN 0 END FROM times ORDER BY id
----
1
2
3
4

-- duckdb: SELECT 3
SELECT id FROM times t WHERE id > 2 AND 4 = (SELECT id FROM times u WHERE u.id > t.id)
----
3

SELECT (SELECT id FROM times)
---- error
more than one row

SELECT (SELECT 1, 2)
---- error
must select 1 column, but selects 2

SELECT (SELECT max(t.id + w.id) FROM times t) FROM words w GROUP BY s
---- error
"id" has no single value in a group

FROM words w WHERE (SELECT max(w.id)) > 1
---- error
an aggregate cannot be used in WHERE

-- riffle only: DuckDB supports it
FROM times, range(id)
---- error
this must be a constant

SELECT 1 AS a, 'x' AS b UNION ALL SELECT 2.5, NULL UNION ALL SELECT NULL, 3 ORDER BY a
---- named
a | b
1.0 | 'x'
2.5 | NULL
NULL | '3'

SELECT 1 UNION SELECT 1 UNION ALL SELECT 1
----
1
1

SELECT 1 UNION ALL SELECT 1 UNION SELECT 1
----
1

SELECT 1 UNION SELECT 2 INTERSECT SELECT 2 EXCEPT SELECT 2
----
1

(SELECT 1 UNION SELECT 2) INTERSECT SELECT 2
----
2

SELECT 1 AS a, 2 AS b UNION ALL BY NAME SELECT 3 AS c, 4 AS A ORDER BY a
---- named
a | b | c
1 | 2 | NULL
4 | NULL | 3

SELECT flag FROM numbers INTERSECT SELECT NULL
----
NULL

SELECT flag FROM numbers EXCEPT SELECT false ORDER BY 1
----
true
NULL

SELECT flag FROM numbers EXCEPT ALL VALUES (true), (NULL), (NULL) ORDER BY 1
----
false
false
true

SELECT id % 2 FROM words INTERSECT ALL SELECT id % 3 FROM times ORDER BY 1
----
0
1
1

(SELECT id FROM any_logs ORDER BY id DESC LIMIT 2) UNION ALL (SELECT id FROM times ORDER BY id LIMIT 2) ORDER BY id DESC LIMIT 3
----
359
358
2

(SELECT s FROM words) ORDER BY id DESC LIMIT 2
----
NULL
'50%_off'

SELECT 1 UNION SELECT 1, 2
---- error
this query has 2 columns, but the one before has 1

SELECT id FROM times UNION SELECT date FROM times
---- error
CAST them to one type

SELECT 1 LIMIT 1 UNION SELECT 2
---- error
needs brackets

WITH a(x) AS (SELECT 1, 2 AS y), b AS MATERIALIZED (SELECT x + y AS z FROM a) FROM a, b, a AS again
---- named
x | y | z | x | y
1 | 2 | 3 | 1 | 2

WITH times AS NOT MATERIALIZED (SELECT max(id) AS id FROM times) SELECT id, (WITH times AS (SELECT 7) FROM times) FROM times
----
4 | 7

WITH unused AS (SELECT nothing) SELECT 1
----
1

WITH RECURSIVE a AS (SELECT 1) FROM a
----
1

-- duckdb: SELECT 1
WITH a AS (SELECT 1) (WITH b AS (FROM a) FROM b)
----
1

SELECT (WITH c AS (SELECT t.id * 2 AS v) SELECT a.v + b.v FROM c a, c b) FROM times t ORDER BY 1
----
4
8
12
16

WITH r AS MATERIALIZED (SELECT random() AS x FROM range(50)) SELECT count(*) FROM r a JOIN r b USING (x)
----
50

WITH some_rows AS MATERIALIZED (SELECT DISTINCT path FROM any_logs LIMIT 7) SELECT count(*) FROM (FROM some_rows INTERSECT FROM some_rows)
----
7

WITH a AS (SELECT 1), A AS (SELECT 2) FROM a
---- error
WITH defines "A" twice

WITH recent AS (SELECT 1) FROM recnt
---- error
did you mean "recent"

WITH a AS (SELECT nothing) FROM a
---- error
no column "nothing"

-- riffle only: DuckDB supports it
WITH RECURSIVE a(n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM a WHERE n < 3) FROM a
---- error
a recursive CTE is not supported
