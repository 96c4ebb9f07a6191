SELECT j -> 'a', j ->> 'a', j -> '$.b[1]', j ->> '$.b[#-1].c', j ->> '/b/0', j -> '' FROM (VALUES ('{"a": "x\u00e9\n", "b": [1, 2.50, {"c": true}]}'), ('{"a": null}'), ('[1]'), ('7'), (NULL)) t(j)
----
'"xé\\n"' | 'xé\n' | '2.5' | 'true' | '1' | '{"a":"xé\\n","b":[1,2.5,{"c":true}]}'
'null' | NULL | NULL | NULL | NULL | '{"a":null}'
NULL | NULL | NULL | NULL | NULL | '[1]'
NULL | NULL | NULL | NULL | NULL | '7'
NULL | NULL | NULL | NULL | NULL | NULL

SELECT j -> 0, j -> (-1), j -> 5, j -> '$[-2]', j -> '$[#]', j -> '1', j -> '/01' FROM (VALUES ('[1, "b", [3]]'), ('{"1": 2}'), ('[]')) t(j)
----
'1' | '[3]' | NULL | '"b"' | NULL | NULL | NULL
NULL | NULL | NULL | NULL | NULL | '2' | NULL
NULL | NULL | NULL | NULL | NULL | NULL | NULL

SELECT json_extract(j, p), json_extract_string(j, p), json_exists(j, p) FROM (VALUES ('a.b'), ('$."a.b"'), ('$.a.b'), ('/c~1d~0'), ('$."q\"q"'), ('$.no'), (NULL)) t(p), (VALUES ('{"a.b": 1, "a": {"b": "2"}, "c/d~": [], "q\"q": null}')) u(j)
----
'1' | '1' | true
'1' | '1' | true
'"2"' | '2' | true
'[]' | '[]' | true
'null' | NULL | true
NULL | NULL | false
NULL | NULL | NULL

SELECT '[{"a": 1}, {"a": null}, {}]' -> '$[*].a', '[{"a": "x"}, {"a": null}]' ->> '$[*].a', '{"a": 1, "b": [2]}' -> '$.*', '3' -> '$[*]'
----
['1', 'null'] | ['x', NULL] | ['1', '[2]'] | []

SELECT json_type(j), json_array_length(j), json_keys(j) FROM (VALUES ('{"a": 1, "b": 2}'), ('[1, [2, 3]]'), ('"s"'), ('1'), ('-1'), ('1.0'), ('true'), ('null'), ('123456789012345678901234'), (NULL)) t(j)
----
'OBJECT' | 0 | ['a', 'b']
'ARRAY' | 2 | []
'VARCHAR' | 0 | []
'UBIGINT' | 0 | []
'BIGINT' | 0 | []
'DOUBLE' | 0 | []
'BOOLEAN' | 0 | []
'NULL' | 0 | []
'DOUBLE' | 0 | []
NULL | NULL | NULL

SELECT json_type(j, 'b'), json_array_length(j, 'b'), json_keys(j, 'b'), json_keys(j, '$.a') FROM (VALUES ('{"a": {"x": 1}, "b": [1, 2]}'), ('{}')) t(j)
----
'ARRAY' | 2 | [] | ['x']
NULL | NULL | NULL | NULL

SELECT ('{"n": 123456789012345678901234}' ->> 'n'), ('{"a": {"n": 12}}' -> 'a' ->> 'n')::INT + 1
----
'123456789012345678901234' | 13

SELECT json_valid(j), CASE WHEN json_valid(j) THEN j ->> 'a' END FROM (VALUES ('{"a": 1}'), ('{"a": 1'), (''), ('{"a": 1} x'), (NULL)) t(j)
----
true | '1'
false | NULL
false | NULL
false | NULL
NULL | NULL

SELECT s ->> 'a' FROM words
---- error
malformed JSON
json_valid

SELECT '{}' -> '$a'
---- error
bad JSON path '$a'

SELECT '[1]' -> p FROM (VALUES ('$[0]'), ('$[*]')) t(p)
---- error
must be a constant

-- riffle only: DuckDB accepts these extensions of JSON
SELECT json_valid('[1,]'), json_valid('NaN'), json_valid(repeat('[', 2000) || repeat(']', 2000))
----
false | false | false
