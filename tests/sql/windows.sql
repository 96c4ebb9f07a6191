SELECT service, id, row_number() OVER (PARTITION BY service ORDER BY ts DESC, id) AS place FROM any_logs QUALIFY place <= 2 ORDER BY service, place
----
'api' | 357 | 1
'api' | 355 | 2
'auth' | 358 | 1
'auth' | 353 | 2
'billing' | 356 | 1
'billing' | 351 | 2
'search' | 359 | 1
'search' | 354 | 2

SELECT id, rank() OVER w, dense_rank() OVER w, percent_rank() OVER w, cume_dist() OVER w FROM any_logs WHERE id < 8 WINDOW w AS (ORDER BY status DESC) ORDER BY id
----
0 | 4 | 4 | 0.4285714285714 | 1.0
1 | 4 | 4 | 0.4285714285714 | 1.0
2 | 4 | 4 | 0.4285714285714 | 1.0
3 | 2 | 2 | 0.1428571428571 | 0.25
4 | 3 | 3 | 0.2857142857143 | 0.375
5 | 4 | 4 | 0.4285714285714 | 1.0
6 | 1 | 1 | 0.0 | 0.125
7 | 4 | 4 | 0.4285714285714 | 1.0

SELECT id, ntile(2) OVER w, ntile(9) OVER w, ntile(NULL) OVER w, lag(i) OVER w, lead(i, 2, -1) OVER w, lag(i, 0) OVER w, lag(i, NULL) OVER w, lead(i, 9223372036854775807) OVER w FROM numbers WINDOW w AS (ORDER BY id) ORDER BY id
----
1 | 1 | 1 | NULL | NULL | 0 | -7 | NULL | NULL
2 | 1 | 2 | NULL | -7 | 2147483647 | 2 | NULL | NULL
3 | 1 | 3 | NULL | 2 | NULL | 0 | NULL | NULL
4 | 2 | 4 | NULL | 0 | -1 | 2147483647 | NULL | NULL
5 | 2 | 5 | NULL | 2147483647 | -1 | NULL | NULL | NULL

SELECT id, lag(xs) OVER w, lead(s) OVER w, first_value(m) OVER w, rank() OVER (ORDER BY xs), count(*) OVER (PARTITION BY len(xs) > 0, [id % 2]) FROM nested WINDOW w AS (ORDER BY id) ORDER BY id
----
1 | NULL | {Inner: NULL, a: NULL} | [['k', 1], ['j', 2]] | 2 | 2
2 | [3, 1, 2] | {Inner: {b: 'y'}, a: -1} | [['k', 1], ['j', 2]] | 1 | 1
3 | [] | NULL | [['k', 1], ['j', 2]] | 3 | 2
4 | [NULL, 5] | NULL | [['k', 1], ['j', 2]] | 4 | 1

SELECT id, last_value(user IGNORE NULLS) OVER (ORDER BY id), lead(user IGNORE NULLS) OVER (ORDER BY id) FROM any_logs QUALIFY id IN (4, 99, 130, 169, 359) ORDER BY id
----
4 | 'u10' | 'u9'
99 | 'u8' | 'u7'
130 | 'u8' | 'u7'
169 | 'u8' | 'u7'
359 | 'u16' | NULL

SELECT id, row_number() OVER (), count(*) OVER (), sum(id) OVER (PARTITION BY 1 ORDER BY 'a') FROM numbers
----
1 | 1 | 5 | 15
2 | 2 | 5 | 15
3 | 3 | 5 | 15
4 | 4 | 5 | 15
5 | 5 | 5 | 15

SELECT count(*) OVER () FROM words
----
6
6
6
6
6
6

SELECT row_number() OVER (ORDER BY k), sum(k) OVER () FROM empty
----

SELECT id, sum(bytes) OVER (PARTITION BY service ORDER BY ts RANGE INTERVAL 3 HOUR PRECEDING), avg(bytes) OVER (ORDER BY id ROWS BETWEEN 100 PRECEDING AND 30 FOLLOWING), count(DISTINCT user) OVER (ORDER BY ts) FROM any_logs QUALIFY id % 70 = 9 ORDER BY id
----
9 | 2877 | 5066.025 | 11
79 | 16800 | 5014.381818182 | 23
149 | 28635 | 5038.79389313 | 23
219 | 6533 | 5011.549618321 | 23
289 | 22284 | 4984.305343511 | 23
359 | 4098 | 5064.841584158 | 23

SELECT id, count(*) OVER (ORDER BY x RANGE BETWEEN 3 PRECEDING AND 3 FOLLOWING), count(*) OVER (ORDER BY f DESC RANGE 2 PRECEDING), count(*) OVER (ORDER BY price RANGE BETWEEN CURRENT ROW AND 2.5 FOLLOWING), count(*) OVER (ORDER BY i RANGE 2.5 PRECEDING) FROM numbers ORDER BY id
----
1 | 2 | 1 | 2 | 1
2 | 1 | 3 | 1 | 2
3 | 2 | 2 | 2 | 1
4 | 1 | 1 | 1 | 1
5 | 1 | 1 | 1 | 1

-- duckdb: VALUES (1, 1), (2, 3), (3, 2), (4, 2), (5, 1)
SELECT id, count(*) OVER (ORDER BY big RANGE BETWEEN 9223372036854775800 PRECEDING AND 9223372036854775800 FOLLOWING) FROM numbers ORDER BY id
----
1 | 1
2 | 3
3 | 2
4 | 2
5 | 1

SELECT ts, count(*) OVER (ORDER BY ts RANGE INTERVAL 1 MONTH PRECEDING) FROM (VALUES (TIMESTAMP '2023-02-28 12:00'), (TIMESTAMP '2023-03-30 23:00'), (TIMESTAMP '2023-03-31 01:00')) t(ts) ORDER BY ts
----
2023-02-28 12:00:00 | 1
2023-03-30 23:00:00 | 1
2023-03-31 01:00:00 | 3

SELECT id, count(*) OVER (ORDER BY ns RANGE INTERVAL 2 YEAR PRECEDING), count(*) OVER (ORDER BY tz DESC RANGE INTERVAL 800 DAY PRECEDING), count(*) OVER (ORDER BY ts - TIMESTAMP '2020-01-01' RANGE INTERVAL 800 DAY PRECEDING) FROM times ORDER BY id
----
1 | 2 | 1 | 2
2 | 1 | 2 | 1
3 | 1 | 1 | 1
4 | 1 | 1 | 1

-- duckdb: SELECT id, sum(TRY_CAST(digits AS INT)) OVER (ORDER BY id) FROM words ORDER BY id
SELECT id, sum(digits::INT) FILTER (WHERE digits <> 'x') OVER (ORDER BY id) FROM words ORDER BY id
----
1 | 12
2 | 19
3 | 19
4 | 16
5 | 116
6 | 116

SELECT ntile(0) OVER () FROM numbers
---- error
must be above 0

SELECT sum(i) OVER (ORDER BY id RANGE (-1) PRECEDING) FROM numbers
---- error
must be 0 or more, not -1

SELECT count(*) OVER (ORDER BY s RANGE 1 PRECEDING) FROM words
---- error
a RANGE frame over VARCHAR

SELECT count(*) OVER (ORDER BY id, s RANGE 1 PRECEDING) FROM words
---- error
exactly one ORDER BY key

SELECT row_numbr() OVER () FROM words
---- error
did you mean "row_number"?

SELECT medain(id) FROM words
---- error
did you mean "median"?

SELECT lag() OVER () FROM words
---- error
lag(x[, offset[, default]])

-- riffle only: DuckDB cuts these frames at the current row, even among its peers
SELECT x, count(*) OVER (ORDER BY x RANGE BETWEEN 0 FOLLOWING AND UNBOUNDED FOLLOWING), count(*) OVER (ORDER BY x RANGE BETWEEN 1 PRECEDING AND 1 PRECEDING) FROM (VALUES (1::DOUBLE), (1), (2), ('nan'), ('nan')) t(x) ORDER BY x
----
1.0 | 5 | 0
1.0 | 5 | 0
2.0 | 3 | 2
nan | 2 | 2
nan | 2 | 2
