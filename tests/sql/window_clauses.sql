SELECT id, row_number() OVER (PARTITION BY id % 2 ORDER BY id DESC), count(*) OVER (), sum(id) OVER (ORDER BY id ROWS BETWEEN 1 PRECEDING AND CURRENT ROW) FROM times ORDER BY id
---- named
id | row_number() OVER (PARTITION BY (id % 2) ORDER BY id DESC) | count() OVER () | sum(id) OVER (ORDER BY id ROWS BETWEEN 1 PRECEDING AND CURRENT ROW)
1 | 2 | 4 | 1
2 | 2 | 4 | 3
3 | 1 | 4 | 5
4 | 1 | 4 | 7

-- duckdb: SELECT id, sum(id) OVER w, sum(id) OVER (w ORDER BY id), sum(id) OVER (w ORDER BY id DESC ROWS 1 PRECEDING) FROM words WINDOW w AS (PARTITION BY id % 2) ORDER BY id
SELECT id, sum(id) OVER w, sum(id) OVER (w ORDER BY id), sum(id) OVER (v ROWS 1 PRECEDING) FROM words WINDOW w AS (PARTITION BY id % 2), v AS (w ORDER BY id DESC) ORDER BY id
----
1 | 9 | 1 | 4
2 | 12 | 2 | 6
3 | 9 | 4 | 8
4 | 12 | 6 | 10
5 | 9 | 9 | 5
6 | 12 | 12 | 6

SELECT service, id FROM any_logs QUALIFY row_number() OVER (PARTITION BY service ORDER BY bytes) = 1 ORDER BY service
----
'api' | 0
'auth' | 43
'billing' | 91
'search' | 254

SELECT id, rank() OVER (ORDER BY bytes DESC) AS r FROM any_logs WHERE level = 'WARN' QUALIFY r < 3 ORDER BY r
----
139 | 1
163 | 2

SELECT level, sum(count(*)) OVER (ORDER BY max(id)) FROM any_logs GROUP BY level HAVING count(*) > 9 ORDER BY level
----
'INFO' | 351
'WARN' | 117

SELECT id FROM times ORDER BY lead(id) OVER (ORDER BY id) DESC
----
3
2
1
4

SELECT id, last_value(nullif(id % 3, 0) IGNORE NULLS) OVER (ORDER BY id), sum(id) FILTER (WHERE id > 2) OVER (ORDER BY id) FROM words ORDER BY id
----
1 | 1 | NULL
2 | 2 | NULL
3 | 2 | 3
4 | 1 | 7
5 | 2 | 12
6 | 2 | 18

SELECT id, sum((SELECT max(id) FROM times t WHERE t.id < w.id)) OVER (ORDER BY id) FROM words w QUALIFY rank() OVER (ORDER BY id) IN (SELECT id FROM times) ORDER BY id
----
1 | NULL
2 | 1
3 | 3
4 | 6

FROM logs WHERE rank() OVER () = 1
---- error
a window function cannot be used in WHERE; use QUALIFY

SELECT sum(rank() OVER ()) FROM logs
---- error
a window function cannot be used in

SELECT sum(rank() OVER ()) OVER () FROM logs
---- error
cannot be used in a window function

SELECT rank() FROM logs
---- error
rank is a window function

SELECT rank() OVER w FROM logs
---- error
no window "w"

SELECT rank() OVER (w ORDER BY id) FROM logs WINDOW w AS (ORDER BY ts)
---- error
already has an ORDER BY

SELECT sum(id) OVER () FROM logs GROUP BY level
---- error
"id" has no single value in a group

-- riffle only: DuckDB supports it
SELECT sum(id) OVER (ROWS 1 PRECEDING EXCLUDE TIES) FROM logs
---- error
EXCLUDE in a window frame is not supported

SELECT id, unnest(xs), unnest(['a', 'b']) AS letter FROM nested WHERE id < 3 ORDER BY ALL
---- named
id | unnest(xs) | letter
1 | 1 | 'b'
1 | 2 | NULL
1 | 3 | 'a'
2 | NULL | 'a'
2 | NULL | 'b'

SELECT unnest(unnest([[1]]))
---- error
unnest cannot be used in another unnest

SELECT unnest(s) FROM nested WHERE id = 1
---- named
Inner | a
{b: 'x'} | 1

SELECT unnest(list(id ORDER BY id)) AS x FROM times ORDER BY x DESC
----
4
3
2
1

SELECT unnest(NULL)
----

FROM nested WHERE unnest(xs) > 1
---- error
unnest cannot be used in WHERE

SELECT unnest(id) FROM nested
---- error
unnest takes a list

SELECT xs[2:], xs[:1], xs[:], xs[-2:-1], 'hello'[2:4] FROM nested ORDER BY id
----
[1, 2] | [3] | [3, 1, 2] | [1, 2] | 'ell'
[] | [] | [] | [] | 'ell'
[5] | [NULL] | [NULL, 5] | [NULL, 5] | 'ell'
NULL | NULL | NULL | NULL | 'ell'

SELECT MAP {'a': id, 'b': 2}['a'] FROM times ORDER BY id
----
1
2
3
4

SELECT '{"a": {"b": "x"}}'::JSON -> 'a' ->> 'b' || '!', '{"ab": 1}' -> 'a' || 'b', '{"a": 1}' ->> 'a' = '1'
----
'x!' | '1' | true

-- riffle only: DuckDB applies the arrow to all that is before it
SELECT id FROM times WHERE id = 1 AND '{"a": 1}' ->> 'a' = '1'
----
1
