SELECT 1 + 2 * 3, (1 + 2) * 3, 2 - 3 - 4, 2 ^ 3 ^ 2, -2 ^ 2, 2 ** 3, - -1, +1
----
7 | 9 | -5 | 64.0 | 4.0 | 8.0 | 1 | 1

SELECT 7 / 2, 7 // 2, -7 // 2, 7 % 3, -7 % 3, 7.5 % 2
----
3.5 | 3 | -3 | 1 | -1 | 1.5

SELECT 1 / 0, -1 / 0, 1 // 0, 1 % 0
----
inf | -inf | NULL | NULL

SELECT 1_000, .5, 5., 1e3, 1.5E-2, 007, 9223372036854775807, -9223372036854775808,
  9223372036854775808
----
1000 | 0.5 | 5 | 1000.0 | 0.015 | 7 | 9223372036854775807 | -9223372036854775808 | 9223372036854775808

SELECT 1234567890123456789012345678901234567890
----
1.234567890123e+39

SELECT 0.1 + 0.2, 1.50 * 2.5, 1.5 - 2, 1.0 / 4, 0.1 + 1e0
----
0.3 | 3.750 | -0.5 | 0.25 | 1.1

SELECT 6 & 3, 6 | 3, ~6, 1 << 4, 256 >> 2, xor(6, 3)
----
2 | 7 | -7 | 16 | 64 | 5

SELECT i - 1, i / 2, i // 2, i % 4, -i, i + 0.5 FROM numbers
----
-8 | -3.5 | -3 | -3 | 7 | -6.5
1 | 1.0 | 1 | 2 | -2 | 2.5
-1 | 0.0 | 0 | 0 | 0 | 0.5
2147483646 | 1073741823.5 | 1073741823 | 3 | -2147483647 | 2147483647.5
NULL | NULL | NULL | NULL | NULL | NULL

SELECT price * 3, price + price, price * price, -price, price / 2 FROM numbers
----
-0.03 | -0.02 | 0.0001 | 0.01 | -0.005
59.97 | 39.98 | 399.6001 | -19.99 | 9.995
0.00 | 0.00 | 0.0000 | 0.00 | 0.0
7.50 | 5.00 | 6.2500 | -2.50 | 1.25
NULL | NULL | NULL | NULL | NULL

SELECT x + 1, x * f, f / 2, tiny + i::BIGINT FROM numbers
----
-1.5 | -3.75 | 0.75 | -135
nan | nan | -0.125 | 1
1.0 | -0.0 | 0.0 | 0
inf | inf | 4.0 | 2147483774
NULL | NULL | NULL | NULL

SELECT i + 1 FROM numbers
---- error
verflow

SELECT -big FROM numbers
---- error
verflow

SELECT big * 2 FROM numbers
---- error
verflow

SELECT 9223372036854775807 + 1
---- error
verflow

SELECT 1 = 1, 1 == 2, 1 <> 2, 1 != 1, 1 < 2, 2 <= 2, 'a' > 'B', NULL = NULL, 1 = 1.0
----
true | false | true | false | true | true | true | NULL | true

SELECT x = x, x > 1e308, x < 0, x >= f FROM numbers
----
true | false | true | false
true | true | false | true
true | false | false | true
true | true | false | true
NULL | NULL | NULL | NULL

SELECT flag AND NULL, flag OR NULL, NOT flag, flag AND true, flag OR false FROM numbers
----
NULL | true | false | true | true
false | NULL | true | false | false
NULL | true | false | true | true
false | NULL | true | false | false
NULL | NULL | NULL | NULL | NULL

SELECT flag IS TRUE, flag IS NOT TRUE, flag IS FALSE, flag IS NOT FALSE, flag IS UNKNOWN
  FROM numbers
----
true | false | false | true | false
false | true | true | false | false
true | false | false | true | false
false | true | true | false | false
false | true | false | true | true

SELECT i IS NULL, i IS NOT NULL, i NOT NULL, i IS DISTINCT FROM 2, i IS NOT DISTINCT FROM NULL
  FROM numbers
----
false | true | true | true | false
false | true | true | false | false
false | true | true | true | false
false | true | true | true | false
true | false | false | true | true

SELECT NOT 1 = 2, NOT NULL IS NULL, 1 = 2 IS NULL, true OR true AND false
----
true | false | false | true

SELECT i IN (2, 0), i IN (2, NULL), i NOT IN (2, 0), 2 IN (i, id), i BETWEEN 0 AND id FROM numbers
----
false | NULL | true | false | false
true | true | false | true | true
true | NULL | false | false | true
false | NULL | true | false | false
NULL | NULL | NULL | NULL | NULL

SELECT (1, 2) < (1, 3), (1, 2) >= (2, 0), (1, 'a') = (1, 'a'), (1, 2) <> (1, 2),
  ROW(1, 2, 3) <= ROW(1, 2, 3)
----
true | false | true | false | true

SELECT (1, NULL) IS DISTINCT FROM (1, NULL), (1, 2) IS DISTINCT FROM (1, 3)
----
false | true

-- Rows compare as the standard says, so a NULL that decides gives NULL.
-- duckdb: SELECT true, NULL, false
SELECT (1, NULL) < (2, 0), (1, NULL) < (1, 0), (1, NULL) = (2, NULL)
----
true | NULL | false

SELECT CASE WHEN i < 0 THEN 'negative' WHEN i = 0 THEN 'zero' ELSE 'other' END FROM numbers
----
'negative'
'other'
'zero'
'other'
'other'

SELECT CASE i WHEN 2 THEN 1 WHEN 0 THEN 2.5 WHEN NULL THEN 3 END FROM numbers
----
NULL
1.0
2.5
NULL
NULL

SELECT coalesce(NULL, i, -1), ifnull(price, 1), nullif(i, 2), if(flag, 'y', 'n') FROM numbers
----
-7 | -0.01 | -7 | 'y'
2 | 19.99 | NULL | 'n'
0 | 0.00 | 0 | 'y'
2147483647 | 2.50 | 2147483647 | 'n'
-1 | 1.00 | NULL | 'n'

SELECT greatest(i, id, 3), least(i, id) FROM numbers
----
3 | -7
3 | 2
3 | 0
2147483647 | 4
5 | 5

SELECT s LIKE 'H%', s LIKE '%a_e%', s NOT LIKE '', s ILIKE 'hello%', s NOT ILIKE '%CAFÉ' FROM words
----
true | false | true | true | true
false | false | true | false | true
false | false | false | false | true
false | false | true | false | false
false | false | true | false | true
NULL | NULL | NULL | NULL | NULL

SELECT s LIKE '%!%!_%' ESCAPE '!', s ~~ '%d', s !~~ '%d', s ~~* 'h%', s LIKE s, s ^@ 'na' FROM words
----
false | true | false | true | true | false
false | false | true | false | true | false
false | false | true | false | true | false
false | false | true | false | true | true
true | false | true | false | true | false
NULL | NULL | NULL | NULL | NULL | NULL

SELECT s ~ 'H.*', s ~ 'ello', s !~ '.*d', s SIMILAR TO '[0-9]+.*', s NOT SIMILAR TO '' FROM words
----
true | false | false | false | true
false | false | true | false | true
false | false | true | false | false
false | false | true | false | true
false | false | true | true | true
NULL | NULL | NULL | NULL | NULL

SELECT 'a' || 'b' || 1, 'a' || NULL, 'it''s', E'tab\there\x21', $$a'b$$, $q$ $$ $q$
----
'ab1' | NULL | "it's" | 'tab\there!' | "a'b" | ' $$ '

SELECT [1, 2, NULL], ARRAY['a'], [1, 2.5], [[1], []], {'a': 1, b: 'x'}, struct_pack(k := 1)
----
[1, 2, NULL] | ['a'] | [1.0, 2.5] | [[1], []] | {a: 1, b: 'x'} | {k: 1}

SELECT [id, i], {'n': id}.n FROM numbers
----
[1, -7] | 1
[2, 2] | 2
[3, 0] | 3
[4, 2147483647] | 4
[5, NULL] | 5

SELECT xs[1], xs[-1], xs[0], xs[9], xs[id], s['a'], m['k'] FROM nested
----
3 | 2 | NULL | NULL | 3 | 1 | 1
NULL | NULL | NULL | NULL | NULL | NULL | NULL
NULL | 5 | NULL | NULL | NULL | -1 | NULL
NULL | NULL | NULL | NULL | NULL | NULL | NULL

SELECT s[1], s[-2] FROM words
----
'H' | 'l'
' ' | 'd'
'' | ''
'n' | 'f'
'5' | 'f'
NULL | NULL

SELECT s.upper().replace('L', '_'), words.s.length(), (id + 1).abs() FROM words
----
'HE__O, WOR_D' | 12 | 2
'  PADDED ' | 9 | 3
'' | 0 | 4
'NAÏVE CAFÉ' | 10 | 5
'50%_OFF' | 7 | 6
NULL | NULL | 7
