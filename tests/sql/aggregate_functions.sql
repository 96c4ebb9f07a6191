SELECT count(*), count(tiny), sum(tiny), sum(i), sum(big), sum(u), sum(f), sum(price), sum(flag)
FROM numbers
----
5 | 4 | -2 | 2147483642 | 9 | 27670116110564327424 | 9.25 | 22.48 | 2

SELECT avg(tiny), avg(i), avg(f), avg(price), avg(x), count_if(flag), bool_and(flag), bool_or(flag)
FROM numbers
----
-0.5 | 536870910.5 | 2.3125 | 5.62 | nan | 2 | false | true

SELECT min(tiny), max(tiny), min(big), max(big), min(u), max(u), min(f), max(f), min(x), max(x),
  min(price), max(price), min(flag), max(flag)
FROM numbers WHERE id + 0 > 0
----
-128 | 127 | -9223372036854775808 | 9223372036854775807 | 0 | 18446744073709551615 | -0.25 | 8.0 | -2.5 | nan | -0.01 | 19.99 | false | true

SELECT min(tiny), max(tiny), min(big), max(big), min(u), max(u), min(price), max(price), count(u)
FROM numbers
----
-128 | 127 | -9223372036854775808 | 9223372036854775807 | 0 | 18446744073709551615 | -0.01 | 19.99 | 4

SELECT min(x), max(x), min(f) FROM numbers
----
-2.5 | nan | -0.25

SELECT min(k), max(k), count(k), count(old), count(*) FROM drifting
----
-1 | 5000000000 | 3 | 2 | 5

SELECT min(s), max(s), min(raw), max(raw), median(s) FROM words
----
'' | 'naïve café' | b'' | b'\xff\x00' | '50%_off'

SELECT min(ts), max(ms), min(date), max(time), median(date), median(time), quantile_disc(ts, 0.5)
FROM times
----
1969-12-31 23:00:01 | 2026-01-31 23:59:58.25 | 1969-12-31 | 23:59:58 | 2024-02-29 00:00:00 | 12:30:00 | 2024-02-29 12:30:00

SELECT avg(date), avg(time) FROM times WHERE id < 3
----
2025-02-14 00:00:00 | 18:14:59

SELECT min(xs), max(xs), max(s), first(m), last(xs), count(s) FROM nested
----
[] | [NULL, 5] | {Inner: NULL, a: NULL} | [['k', 1], ['j', 2]] | NULL | 3

SELECT min(d), max(d), avg(d), median(d)
FROM (VALUES (INTERVAL 1 MONTH), (INTERVAL 2 DAY), (INTERVAL 1 DAY), (NULL)) t(d)
----
0 months 1 days 0.0 s | 1 months 0 days 0.0 s | 0 months 11 days 0.0 s | 0 months 2 days 0.0 s

SELECT count(*), count(k), sum(k), avg(k), min(k), first(k), list(k), string_agg(k), median(k),
  var_pop(k), arg_min(k, id), approx_count_distinct(k), approx_quantile(k, 0.5),
  quantile_cont(k, [0.1, 0.9]), count(DISTINCT k)
FROM empty
----
0 | 0 | NULL | NULL | NULL | NULL | NULL | NULL | NULL | NULL | NULL | 0 | NULL | NULL | 0

SELECT k, count(*) FROM empty GROUP BY k
----

SELECT count(NULL), sum(NULL), min(NULL), first(NULL), avg(NULL), list(NULL) FROM range(2)
----
0 | NULL | NULL | NULL | NULL | [NULL, NULL]

SELECT service, round(var_pop(bytes), 3), round(var_samp(bytes), 3), round(stddev_pop(bytes), 3),
  round(stddev(bytes), 3)
FROM any_logs GROUP BY service ORDER BY service
----
'api' | 8436337.823 | 8495333.192 | 2904.537 | 2914.675
'auth' | 8132833.5 | 8247380.451 | 2851.812 | 2871.825
'billing' | 8266607.632 | 8383038.725 | 2875.171 | 2895.348
'search' | 8554988.37 | 8675481.164 | 2924.891 | 2945.417

SELECT var_pop(i), var_samp(i) FROM numbers WHERE id = 1
----
0.0 | NULL

SELECT var_pop(x) FROM numbers
---- error
out of range

SELECT sum(d) FROM (SELECT '9e37'::DECIMAL(38, 0) AS d FROM range(3))
---- error
overflow in a sum

SELECT sum(s) FROM words
---- error
sum does not take (VARCHAR)

SELECT service, median(bytes), quantile_cont(bytes, [0, 0.25, 1]), quantile_disc(bytes, 0.9),
  quantile_disc(path, [0.1, 0.5]), quantile_disc(latency, 1)
FROM any_logs GROUP BY service ORDER BY service
----
'api' | 5037.0 | [0.0, 2451.0, 9872.0] | 9006 | ['/v1/a-long-shared-prefix/15', '/v1/a-long-shared-prefix/49'] | nan
'auth' | 4921.5 | [279.0, 2792.75, 9949.0] | 9035 | ['/v1/a-long-shared-prefix/17', '/v1/a-long-shared-prefix/53'] | nan
'billing' | 5152.5 | [125.0, 2638.75, 9795.0] | 8881 | ['/v1/a-long-shared-prefix/18', '/v1/a-long-shared-prefix/52'] | nan
'search' | 4806.0 | [19.0, 2220.0, 9978.0] | 9064 | ['/v1/a-long-shared-prefix/22', '/v1/a-long-shared-prefix/55'] | nan

SELECT median(price), median(-price), median(f), quantile_disc(u, 1), quantile_disc(big, 0)
FROM numbers
----
1.25 | -1.25 | 0.75 | 18446744073709551615 | -9223372036854775808

SELECT quantile_disc(range, 0.07), approx_quantile(range, [0, 1]) FROM range(1, 101)
----
7 | [1, 100]

SELECT id % 2 AS k, median(i) FILTER (WHERE id % 2 = 0) FROM numbers GROUP BY k ORDER BY k
----
0 | 1073741824.5
1 | NULL

SELECT quantile_cont(i, 1.5) FROM numbers
---- error
between 0 and 1

SELECT quantile_cont(i, f) FROM numbers
---- error
must be a constant

SELECT level, arg_min(id, bytes), max_by(path, bytes), arg_max("user", id), arg_min(tags, path || id)
FROM any_logs GROUP BY level ORDER BY level
----
'ERROR' | 292 | '/v1/a-long-shared-prefix/65' | 'u6' | ['t0']
'INFO' | 0 | '/v1/a-long-shared-prefix/25' | 'u16' | []
'WARN' | 115 | '/v1/a-long-shared-prefix/61' | 'u5' | ['t0']

SELECT level, first(id ORDER BY bytes DESC), last("user" ORDER BY id), any_value("user" ORDER BY id),
  first(id ORDER BY "user" NULLS FIRST, id DESC), last(id ORDER BY "user", id)
FROM any_logs GROUP BY level ORDER BY level
----
'ERROR' | 5 | 'u6' | 'u9' | 292 | 292
'INFO' | 278 | 'u16' | 'u0' | 168 | 168
'WARN' | 139 | 'u5' | 'u11' | 355 | 355

SELECT service, first(id), last(id), any_value("user") FROM logs GROUP BY service ORDER BY service
----
'api' | 0 | 357 | 'u0'
'auth' | 3 | 358 | 'u10'
'billing' | 1 | 356 | 'u11'
'search' | 4 | 359 | 'u7'

SELECT list(id), string_agg(path, ' '), first(id), last(id)
FROM (FROM any_logs WHERE level = 'ERROR' ORDER BY bytes DESC)
----
[5, 87, 169, 251, 333, 46, 128, 210, 292] | '/v1/a-long-shared-prefix/65 /v1/a-long-shared-prefix/64 /v1/a-long-shared-prefix/63 /v1/a-long-shared-prefix/62 /v1/a-long-shared-prefix/61 /v1/a-long-shared-prefix/16 /v1/a-long-shared-prefix/15 /v1/a-long-shared-prefix/14 /v1/a-long-shared-prefix/13' | 5 | 292

SELECT service, list(id ORDER BY bytes), list("user" ORDER BY id DESC),
  string_agg("user", '; ' ORDER BY id), list(tags ORDER BY id), list(req ORDER BY id)
FROM any_logs WHERE level = 'ERROR' GROUP BY service ORDER BY service
----
'api' | [292, 210, 87, 5] | [NULL, 'u10', 'u14', 'u9'] | 'u9; u14; u10' | [['t0', 't1'], [], [], ['t0']] | [{method: 'PUT', size: 85}, {method: 'PUT', size: 65}, {method: 'GET', size: 35}, {method: 'GET', size: 15}]
'auth' | [128, 333] | ['u6', NULL] | 'u6' | [['t0', 't1'], NULL] | [{method: 'GET', size: 55}, {method: 'PUT', size: 5}]
'billing' | [46, 251] | ['u1', 'u0'] | 'u0; u1' | [['t0'], ['t0', 't1']] | [{method: 'GET', size: 75}, {method: 'PUT', size: 25}]
'search' | [169] | [NULL] | NULL | [['t0']] | [{method: 'PUT', size: 45}]

SELECT string_agg(s, NULL), string_agg(s), string_agg(id, '') FROM words
----
NULL | 'Hello, World,  padded ,,naïve café,50%_off' | '123456'

SELECT level, count(DISTINCT "user"), count(DISTINCT status), sum(DISTINCT status), sum(status),
  count(*), list(DISTINCT status ORDER BY status DESC), string_agg(DISTINCT service ORDER BY service)
FROM any_logs GROUP BY level ORDER BY level
----
'ERROR' | 6 | 4 | 1405 | 2506 | 9 | [500, 404, 301, 200] | 'api,auth,billing,search'
'INFO' | 23 | 4 | 1405 | 66765 | 234 | [500, 404, 301, 200] | 'api,auth,billing,search'
'WARN' | 23 | 4 | 1405 | 33584 | 117 | [500, 404, 301, 200] | 'api,auth,billing,search'

SELECT count(DISTINCT path), count(DISTINCT latency), count(DISTINCT tags), count(DISTINCT req)
FROM any_logs
----
97 | 210 | 3 | 202

SELECT service, count(DISTINCT service), count(DISTINCT status) FILTER (WHERE id = 5)
FROM any_logs GROUP BY service ORDER BY service
----
'api' | 1 | 1
'auth' | 1 | 0
'billing' | 1 | 0
'search' | 1 | 0

SELECT service, count(DISTINCT status) FILTER (WHERE id = 5)
FROM any_logs GROUP BY service ORDER BY service
----
'api' | 1
'auth' | 0
'billing' | 0
'search' | 0

SELECT list(DISTINCT status ORDER BY id) FROM logs
---- error
can be ordered only by its arguments

-- duckdb: SELECT 9, 2
SELECT sum(digits::INT) FILTER (WHERE id IN (1, 4)), count(DISTINCT digits::INT) FILTER (WHERE id < 3)
FROM words
----
9 | 2

SELECT count(*) FROM (VALUES (0.0::DOUBLE), ('-0.0'), ('nan'), ('-nan'), (NULL), (NULL), (1)) t(x)
GROUP BY x ORDER BY x
----
2
1
2
2

SELECT count(*) FROM (VALUES (INTERVAL 1 MONTH), (INTERVAL 30 DAY), (INTERVAL 1 DAY)) t(x)
GROUP BY x ORDER BY x
----
1
2

SELECT tags, req.method, count(*) FROM any_logs GROUP BY ALL ORDER BY ALL
----
[] | 'GET' | 55
[] | 'PUT' | 51
[] | NULL | 3
['t0'] | 'GET' | 55
['t0'] | 'PUT' | 52
['t0'] | NULL | 2
['t0', 't1'] | 'GET' | 54
['t0', 't1'] | 'PUT' | 53
['t0', 't1'] | NULL | 2
NULL | 'GET' | 16
NULL | 'PUT' | 16
NULL | NULL | 1

SELECT tiny, big, u, flag, count(*) FROM numbers GROUP BY ALL ORDER BY ALL
----
-128 | -9223372036854775808 | 1 | true | 1
-1 | 10 | 18446744073709551615 | false | 1
0 | 0 | 0 | true | 1
127 | 9223372036854775807 | 9223372036854775808 | false | 1
NULL | NULL | NULL | NULL | 1

SELECT "user", status, count(*), min(path) FROM any_logs GROUP BY ALL ORDER BY 3 DESC, 1, 2 LIMIT 5
----
NULL | 200 | 57 | '/v1/a-long-shared-prefix/1'
NULL | 301 | 15 | '/v1/a-long-shared-prefix/11'
NULL | 404 | 15 | '/v1/a-long-shared-prefix/10'
NULL | 500 | 15 | '/v1/a-long-shared-prefix/18'
'u11' | 200 | 8 | '/v1/a-long-shared-prefix/13'
