SELECT * FROM numbers n JOIN (SELECT id, digits FROM words) w USING (id) WHERE id < 3 ORDER BY id
---- named
id | tiny | i | big | u | f | x | price | flag | digits
1 | -128 | -7 | -9223372036854775808 | 1 | 1.5 | -2.5 | -0.01 | true | '12'
2 | -1 | 2 | 10 | 18446744073709551615 | -0.25 | nan | 19.99 | false | ' 7 '

FROM (VALUES (1, 'a'), (2, 'b')) l(k, x) FULL JOIN (VALUES ('c', 2), ('d', 3)) r(y, k) USING (k) ORDER BY k
---- named
k | x | y
1 | 'a' | NULL
2 | 'b' | 'c'
3 | NULL | 'd'

SELECT k, l.k, r.k, r.* FROM (VALUES (1), (2)) l(k) RIGHT OUTER JOIN (VALUES (2), (3)) r(k) USING (k) ORDER BY 1
---- named
k | k | k | k
2 | 2 | 2 | 2
3 | NULL | 3 | 3

FROM range(2) a(k) FULL JOIN range(1, 3) b(k) USING (k) FULL JOIN range(2, 5) c(k) USING (k) ORDER BY k
----
0
1
2
3
4

FROM (VALUES (1, 2, 'a'), (1, 3, 'b')) l(j, k, x) NATURAL LEFT JOIN (VALUES (2, 1, 'c')) r(k, j, y) ORDER BY k
---- named
j | k | x | y
1 | 2 | 'a' | 'c'
1 | 3 | 'b' | NULL

FROM range(2) a(k), range(2) b(k) ORDER BY 1, 2
---- named
k | k
0 | 0
0 | 1
1 | 0
1 | 1

FROM (FROM range(2) a(k) CROSS JOIN range(1) b(k)) ORDER BY k, k_1
---- named
k | k_1
0 | 0
1 | 0

SELECT * EXCLUDE (b.k) FROM (SELECT 1 AS k, 2 AS x) a JOIN (SELECT 1 AS k, 3 AS y) b ON a.k = b.k
---- named
k | x | y
1 | 2 | 3

SELECT * EXCLUDE (k) FROM (SELECT 1 AS k, 2 AS x) a JOIN (SELECT 1 AS k, 3 AS y) b ON a.k = b.k
---- named
x | y
2 | 3

SELECT id FROM words SEMI JOIN times USING (id) ORDER BY id
----
1
2
3
4

SELECT id FROM words w ANTI JOIN times t ON w.id = t.id + 1 ORDER BY id
----
1
6

FROM range(3) a(i) LEFT JOIN (range(2) b(j) JOIN range(1, 3) c(k) ON j = k) ON i = j ORDER BY i
----
0 | NULL | NULL
1 | 1 | 1
2 | NULL | NULL

FROM range(3) a(i) LEFT JOIN range(2) b(j) JOIN range(1, 3) c(k) ON j = k ON i = j ORDER BY i
----
0 | NULL | NULL
1 | 1 | 1
2 | NULL | NULL

FROM range(2) a(i), range(1) b(j) RIGHT JOIN range(2) c(k) ON j = k ORDER BY i, k
----
0 | 0 | 0
0 | NULL | 1
1 | 0 | 0
1 | NULL | 1

SELECT both_sides.x FROM (range(2) a(i) JOIN range(2) b(j) ON i = j) both_sides(x, y) ORDER BY y
----
0
1

FROM ((SELECT 1 AS i) a JOIN ((SELECT 1 AS j) UNION (SELECT 2)) b ON i = j)
----
1 | 1

SELECT /*+ joinOptions(join_strategy='hash') */ count(*) FROM any_logs l JOIN numbers USING (id)
----
5

SELECT id, twice FROM numbers, LATERAL (SELECT id * 2 AS twice) ORDER BY id
----
1 | 2
2 | 4
3 | 6
4 | 8
5 | 10

SELECT n.id, l.id FROM numbers n LEFT JOIN LATERAL (SELECT id FROM any_logs WHERE id % 3 = n.id ORDER BY id DESC LIMIT 2) l ON true ORDER BY 1, 2
----
1 | 355
1 | 358
2 | 356
2 | 359
3 | NULL
4 | NULL
5 | NULL

SELECT id, v FROM times, LATERAL (VALUES (id), (-id)) t(v) ORDER BY id, v
----
1 | -1
1 | 1
2 | -2
2 | 2
3 | -3
3 | 3
4 | -4
4 | 4

SELECT id, u.* FROM nested, unnest(xs) u ORDER BY ALL
---- named
id | unnest
1 | 1
1 | 2
1 | 3
3 | 5
3 | NULL

SELECT id, x FROM nested JOIN unnest(nested.xs) AS u(x) ON x > id ORDER BY ALL
----
1 | 2
1 | 3
3 | 5

SELECT id, x FROM nested LEFT JOIN unnest(xs) AS u(x) ON true ORDER BY ALL
----
1 | 1
1 | 2
1 | 3
2 | NULL
3 | 5
3 | NULL
4 | NULL

SELECT w.id, t.id FROM words w JOIN times t ON w.id = (SELECT max(id) FROM numbers n WHERE n.id < t.id AND n.id <= w.id) ORDER BY ALL
----
1 | 2
1 | 3
1 | 4
2 | 3
2 | 4
3 | 4

-- duckdb: SELECT w.id, t.id FROM words w LEFT JOIN times t ON w.id = t.id AND t.id > 1 AND w.id < 4 ORDER BY ALL
SELECT w.id, t.id FROM words w LEFT JOIN times t ON w.id = t.id AND t.id > (SELECT min(id) FROM numbers) AND EXISTS (FROM times u WHERE u.id > w.id) ORDER BY ALL
----
1 | NULL
2 | 2
3 | 3
4 | NULL
5 | NULL
6 | NULL

SELECT id FROM words, times
---- error
"id" is ambiguous; write words.id or times.id

SELECT words.id FROM words, words
---- error
two tables are named "words"

FROM words JOIN times USING (digits)
---- error
no column "digits" on the right side

FROM words a JOIN words b ON a.id = b.id JOIN times USING (id)
---- error
"id" is ambiguous

FROM range(1) a(i) NATURAL JOIN range(1) b(j)
---- error
share no column name

SELECT t.id FROM words SEMI JOIN times t USING (id)
---- error
no table or struct column "t"

FROM words w JOIN times t ON count(*) > 1
---- error
an aggregate cannot be used in a join's condition

FROM words w RIGHT JOIN LATERAL (SELECT w.id) ON true
---- error
cannot read the left

FROM words JOIN times
---- error
expected ON or USING

FROM words w LEFT JOIN times t ON EXISTS (FROM numbers n WHERE n.id = w.id + t.id)
---- error
reads both sides of a join is not supported
