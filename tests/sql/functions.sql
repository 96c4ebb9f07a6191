SELECT length(s), strlen(s), upper(s), lower(s), reverse(s) FROM words
----
12 | 12 | 'HELLO, WORLD' | 'hello, world' | 'dlroW ,olleH'
9 | 9 | '  PADDED ' | '  padded ' | ' deddap  '
0 | 0 | '' | '' | ''
10 | 12 | 'NAÏVE CAFÉ' | 'naïve café' | 'éfac evïan'
7 | 7 | '50%_OFF' | '50%_off' | 'ffo_%05'
NULL | NULL | NULL | NULL | NULL

SELECT substring(s, 2, 3), substr(s, -3), substring(s FROM 3), substring(s FROM 2 FOR 2),
  substring(s FOR 1) FROM words
----
'ell' | 'rld' | 'llo, World' | 'el' | 'H'
' pa' | 'ed ' | 'padded ' | ' p' | ' '
'' | '' | '' | '' | ''
'aïv' | 'afé' | 'ïve café' | 'aï' | 'n'
'0%_' | 'off' | '%_off' | '0%' | '5'
NULL | NULL | NULL | NULL | NULL

SELECT left(s, 3), right(s, 3), left(s, -1), right(s, -1) FROM words
----
'Hel' | 'rld' | 'Hello, Worl' | 'ello, World'
'  p' | 'ed ' | '  padded' | ' padded '
'' | '' | '' | ''
'naï' | 'afé' | 'naïve caf' | 'aïve café'
'50%' | 'off' | '50%_of' | '0%_off'
NULL | NULL | NULL | NULL

SELECT trim(s), ltrim(s), rtrim(s), trim(s, ' dH') FROM words
----
'Hello, World' | 'Hello, World' | 'Hello, World' | 'ello, Worl'
'padded' | 'padded ' | '  padded' | 'padde'
'' | '' | '' | ''
'naïve café' | 'naïve café' | 'naïve café' | 'naïve café'
'50%_off' | '50%_off' | '50%_off' | '50%_off'
NULL | NULL | NULL | NULL

SELECT trim(BOTH 'x' FROM 'xax'), trim(LEADING 'x' FROM 'xax'), trim(TRAILING FROM ' a '),
  trim('x' FROM 'xa')
----
'a' | 'ax' | ' a' | 'a'

SELECT strpos(s, 'e'), position('é' IN s), instr(s, ''), contains(s, 'dd'), starts_with(s, 'He'),
  ends_with(s, 'é') FROM words
----
2 | 0 | 1 | false | true | false
7 | 0 | 1 | true | false | false
0 | 0 | 1 | false | false | false
5 | 10 | 1 | false | false | true
0 | 0 | 1 | false | false | false
NULL | NULL | NULL | NULL | NULL | NULL

SELECT concat(s, '-', id), concat_ws('/', s, digits), s || id FROM words
----
'Hello, World-1' | 'Hello, World/12' | 'Hello, World1'
'  padded -2' | '  padded / 7 ' | '  padded 2'
'-3' | '/x' | '3'
'naïve café-4' | 'naïve café/-3' | 'naïve café4'
'50%_off-5' | '50%_off/1e2' | '50%_off5'
'-6' | '' | NULL

SELECT replace(s, 'l', 'LL'), repeat(digits, 2), lpad(s, 4, '*'), rpad(digits, 4, 'ab') FROM words
----
'HeLLLLo, WorLLd' | '1212' | 'Hell' | '12ab'
'  padded ' | ' 7  7 ' | '  pa' | ' 7 a'
'' | 'xx' | '****' | 'xaba'
'naïve café' | '-3-3' | 'naïv' | '-3ab'
'50%_off' | '1e21e2' | '50%_' | '1e2a'
NULL | NULL | NULL | NULL

SELECT split_part(path, '/', 2), split_part(path, '/', -1), split_part(path, '/', 9),
  string_split(path, '/') FROM logs LIMIT 2
----
'v1' | '0' | '' | ['', 'v1', 'a-long-shared-prefix', '0']
'v1' | '13' | '' | ['', 'v1', 'a-long-shared-prefix', '13']

SELECT ascii('a'), chr(233), octet_length('ab'::BLOB)
----
97 | 'é' | 2

SELECT regexp_matches(s, 'l+o'), regexp_matches(s, 'HELLO', 'i'), regexp_full_match(s, '\d+.*')
  FROM words
----
true | true | false
false | false | false
false | false | false
false | false | false
false | false | true
NULL | NULL | NULL

SELECT regexp_extract(s, '[a-z]+'), regexp_extract(s, '(\w+), (\w+)', 2) FROM words
----
'ello' | 'World'
'padded' | ''
'' | ''
'na' | ''
'off' | ''
NULL | NULL

SELECT regexp_replace(s, '[aeo]', '_'), regexp_replace(s, '([aeo])', '<\1>', 'g') FROM words
----
'H_llo, World' | 'H<e>ll<o>, W<o>rld'
'  p_dded ' | '  p<a>dd<e>d '
'' | ''
'n_ïve café' | 'n<a>ïv<e> c<a>fé'
'50%__ff' | '50%_<o>ff'
NULL | NULL

SELECT regexp_matches(s, '(') FROM words
---- error
(

SELECT abs(i), sign(i), abs(price), abs(x) FROM numbers
----
7 | -1 | 0.01 | 2.5
2 | 1 | 19.99 | nan
0 | 0 | 0.00 | 0.0
2147483647 | 1 | 2.50 | inf
NULL | NULL | NULL | NULL

SELECT round(price), round(price, 1), floor(price), ceil(price), trunc(price) FROM numbers
----
0 | 0.0 | -1 | 0 | 0
20 | 20.0 | 19 | 20 | 19
0 | 0.0 | 0 | 0 | 0
3 | 2.5 | 2 | 3 | 2
NULL | NULL | NULL | NULL | NULL

SELECT round(x), floor(x), ceil(f), trunc(f), round(f::DOUBLE, 1) FROM numbers
----
-3.0 | -3.0 | 2.0 | 1.0 | 1.5
nan | nan | -0.0 | -0.0 | -0.3
-0.0 | -0.0 | 0.0 | 0.0 | 0.0
inf | inf | 8.0 | 8.0 | 8.0
NULL | NULL | NULL | NULL | NULL

SELECT round(1234.567::DOUBLE, -2), round(15, -1), round(2.5), round(-2.5)
----
1200.0 | 20 | 3 | -3

SELECT sqrt(16), cbrt(27), pow(2, 10), exp(1), ln(10), log10(1000), log2(8), log(100), pi()
----
4.0 | 3.0 | 1024.0 | 2.718281828459 | 2.302585092994 | 3.0 | 3.0 | 2.0 | 3.14159265359

SELECT sin(1), cos(1), tan(1), asin(0.5), acos(0.5), atan(1), atan2(1, 2), degrees(pi()),
  radians(180)
----
0.8414709848079 | 0.5403023058681 | 1.557407724655 | 0.5235987755983 | 1.047197551197 | 0.7853981633974 | 0.4636476090008 | 180.0 | 3.14159265359

SELECT isnan(x), isinf(x), isfinite(x) FROM numbers
----
false | false | true
true | false | false
false | false | true
false | true | false
NULL | NULL | NULL

SELECT random() >= 0, random() < 1 FROM words LIMIT 2
----
true | true
true | true

SELECT len(xs), list_contains(xs, 5), list_extract(xs, 2), struct_extract(s, 'a') FROM nested
----
3 | false | 1 | 1
0 | false | NULL | NULL
2 | true | 5 | -1
NULL | NULL | NULL | NULL

SELECT typeof(i), typeof(price), typeof(i / 2), typeof(tiny + big) FROM numbers LIMIT 1
----
'INTEGER' | 'DECIMAL(9,2)' | 'DOUBLE' | 'BIGINT'

SELECT map_keys(m), map_values(m), cardinality(m) FROM nested
----
['k', 'j'] | [1, 2] | 2
[] | [] | 0
['k'] | [NULL] | 1
NULL | NULL | NULL

SELECT regexp_extract_all(s, '[a-z]+') FROM words
----
['ello', 'orld']
['padded']
[]
['na', 've', 'caf']
['off']
NULL

SELECT url_encode(s), url_decode(url_encode(s)), url_decode(s), hex(raw), hex(id - 2), decode(encode(s)) FROM words
----
'Hello%2C%20World' | 'Hello, World' | 'Hello, World' | '616263' | 'FFFFFFFFFFFFFFFF' | 'Hello, World'
'%20%20padded%20' | '  padded ' | '  padded ' | 'FF00' | '0' | '  padded '
'' | '' | '' | '' | '1' | ''
'na%C3%AFve%20caf%C3%A9' | 'naïve café' | 'naïve café' | '61' | '2' | 'naïve café'
'50%25_off' | '50%_off' | '50%_off' | '62' | '3' | '50%_off'
NULL | NULL | NULL | NULL | '4' | NULL

SELECT to_base64(raw), from_base64(to_base64(raw)), to_base64(encode(s)) FROM words
----
'YWJj' | b'abc' | 'SGVsbG8sIFdvcmxk'
'/wA=' | b'\xff\x00' | 'ICBwYWRkZWQg'
'' | b'' | ''
'YQ==' | b'a' | 'bmHDr3ZlIGNhZsOp'
'Yg==' | b'b' | 'NTAlX29mZg=='
NULL | NULL | NULL

SELECT url_decode('%ff')
---- error
not UTF-8

SELECT from_base64('abc')
---- error
'abc' is not base64

SELECT 2 IN [1, 2], 3 NOT IN [1, 2], date(TIMESTAMP '2026-01-09 12:00:00')
----
true | true | 2026-01-09
