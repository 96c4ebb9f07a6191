SELECT xs[2:3], xs[:2], xs[-2:], xs[0:9], xs[3:1], xs[id:-1], xs[NULL:1], xs[-9:-3] FROM nested
----
[1, 2] | [3, 1] | [1, 2] | [3, 1, 2] | [] | [3, 1, 2] | NULL | [3]
[] | [] | [] | [] | [] | [] | NULL | []
[5] | [NULL, 5] | [NULL, 5] | [NULL, 5] | [] | [] | NULL | []
NULL | NULL | NULL | NULL | NULL | NULL | NULL | NULL

SELECT s[2:4], s[:-2], s[-3:], s[0:1], s[4:2], s[-99:99] FROM words
----
'ell' | 'Hello, Worl' | 'rld' | 'H' | '' | 'Hello, World'
' pa' | '  padded' | 'ed ' | ' ' | '' | '  padded '
'' | '' | '' | '' | '' | ''
'aïv' | 'naïve caf' | 'afé' | 'n' | '' | 'naïve café'
'0%_' | '50%_of' | 'off' | '5' | '' | '50%_off'
NULL | NULL | NULL | NULL | NULL | NULL

SELECT list_position(xs, 2), list_position(xs, NULL), list_position(xs, id + 2), list_concat(xs, [id], NULL, xs) FROM nested
----
3 | NULL | 1 | [3, 1, 2, 1, 3, 1, 2]
NULL | NULL | NULL | [2]
NULL | 1 | 2 | [NULL, 5, 3, NULL, 5]
NULL | NULL | NULL | [4]

SELECT list_sort(xs), list_sort(xs, 'desc'), list_sort(xs, 'ASC', 'NULLS FIRST'), list_reverse(xs), list_sort(list_distinct(xs || xs)) FROM nested
----
[1, 2, 3] | [3, 2, 1] | [1, 2, 3] | [2, 1, 3] | [1, 2, 3]
[] | [] | [] | [] | []
[5, NULL] | [5, NULL] | [NULL, 5] | [5, NULL] | [5]
NULL | NULL | NULL | NULL | NULL

SELECT flatten([xs, NULL, [id]]), array_to_string(xs, ', '), array_to_string([NULL, NULL], '-'), list_sort(['b', NULL, 'a']) FROM nested
----
[3, 1, 2, 1] | '3, 1, 2' | NULL | ['a', 'b', NULL]
[2] | '' | NULL | ['a', 'b', NULL]
[NULL, 5, 3] | '5' | NULL | ['a', 'b', NULL]
[4] | NULL | NULL | ['a', 'b', NULL]

SELECT range(id), range(id, 3), range(5, id, -2), generate_series(id), generate_series(1, id, 0), range(xs[1]) FROM nested
----
[0] | [1, 2] | [5, 3] | [0, 1] | [] | [0, 1, 2]
[0, 1] | [2] | [5, 3] | [0, 1, 2] | [] | NULL
[0, 1, 2] | [] | [5] | [0, 1, 2, 3] | [] | NULL
[0, 1, 2, 3] | [] | [5] | [0, 1, 2, 3, 4] | [] | NULL

SELECT generate_series(9223372036854775806, 9223372036854775807), len(range(1000000))
----
[9223372036854775806, 9223372036854775807] | 1000000

SELECT unnest(generate_series(DATE '2024-01-31', DATE '2024-04-01', INTERVAL 1 MONTH)), unnest(range(TIMESTAMP '2024-01-02', TIMESTAMP '2024-01-01', INTERVAL '-12 hours'))
----
2024-01-31 00:00:00 | 2024-01-02 00:00:00
2024-02-29 00:00:00 | 2024-01-01 12:00:00
2024-03-29 00:00:00 | NULL

SELECT range(TIMESTAMP '2024-01-01', TIMESTAMP '2025-01-01', INTERVAL '1 month -40 days')
---- error
all positive or all negative

SELECT map_contains(m, 'k'), map_contains(m, 'j'), map_entries(m), map(['a', 'b'], [id, NULL]), map(map_keys(m), map_values(m))['j'] FROM nested
----
true | true | [{key: 'k', value: 1}, {key: 'j', value: 2}] | [['a', 1], ['b', NULL]] | 2
false | false | [] | [['a', 2], ['b', NULL]] | NULL
true | false | [{key: 'k', value: NULL}] | [['a', 3], ['b', NULL]] | NULL
NULL | NULL | NULL | [['a', 4], ['b', NULL]] | NULL

SELECT map([1, 2, 1], [1, 2, 3])
---- error
1 repeats

SELECT map(xs, xs) FROM nested
---- error
cannot be NULL

SELECT map([1], [1, 2])
---- error
as many values as keys

SELECT regexp_split_to_array(s, '[ ,]+'), regexp_split_to_array(digits, ''), regexp_split_to_array(digits, '\d*') FROM words
----
['Hello', 'World'] | ['1', '2'] | ['', '']
['', 'padded', ''] | [' ', '7', ' '] | [' ', '', ' ']
[''] | ['x'] | ['x']
['naïve', 'café'] | ['-', '3'] | ['-', '', '']
['50%_off'] | ['1', 'e', '2'] | ['', 'e', '', '']
NULL | NULL | NULL

SELECT id, unnest(xs) FROM nested
----
1 | 3
1 | 1
1 | 2
3 | NULL
3 | 5

SELECT id, unnest(xs), unnest([id, 0]), unnest(map_keys(m)) FROM nested
----
1 | 3 | 1 | 'k'
1 | 1 | 0 | 'j'
1 | 2 | NULL | NULL
2 | NULL | 2 | NULL
2 | NULL | 0 | NULL
3 | NULL | 3 | 'k'
3 | 5 | 0 | NULL
4 | NULL | 4 | NULL
4 | NULL | 0 | NULL

SELECT tag, count(*) FROM (SELECT unnest(tags) AS tag FROM any_logs) GROUP BY tag ORDER BY tag
----
't0' | 218
't1' | 109

SELECT count(*), sum(j), max(i) FROM (SELECT i, unnest(range(i * 3000)) AS j FROM range(5) t(i))
----
30000 | 134985000 | 4
