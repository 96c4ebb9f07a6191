SELECT year(ts), quarter(ts), month(ts), day(ts), hour(ts), minute(ts), second(ts) FROM times
----
2026 | 1 | 1 | 31 | 23 | 59 | 58
2024 | 1 | 2 | 29 | 12 | 30 | 0
1969 | 4 | 12 | 31 | 23 | 0 | 1
NULL | NULL | NULL | NULL | NULL | NULL | NULL

SELECT extract(dow FROM ts), extract(isodow FROM ts), extract(doy FROM date),
  extract(WEEK FROM ts), extract('year' FROM ns) FROM times
----
6 | 6 | 31 | 5 | 2026
4 | 4 | 60 | 9 | 2024
3 | 3 | 365 | 1 | 1969
NULL | NULL | NULL | NULL | NULL

SELECT date_part('millisecond', ts), date_part('microseconds', ms), date_part('hour', time),
  extract(epoch FROM ts) FROM times
----
58250 | 58250000 | 23 | 1769903998.25
0 | 0 | 12 | 1709209800.0
1000 | 1000000 | 0 | -3599.0
NULL | NULL | NULL | NULL

SELECT date_trunc('second', ts), date_trunc('minute', ts), date_trunc('hour', ms),
  date_trunc('hour', tz) FROM times
----
2026-01-31 23:59:58 | 2026-01-31 23:59:00 | 2026-01-31 23:00:00 | 2026-01-31 23:00:00+00
2024-02-29 12:30:00 | 2024-02-29 12:30:00 | 2024-02-29 12:00:00 | 2024-02-29 12:00:00+00
1969-12-31 23:00:01 | 1969-12-31 23:00:00 | 1969-12-31 23:00:00 | 1969-12-31 23:00:00+00
NULL | NULL | NULL | NULL

SELECT date_trunc('day', ts)::DATE, date_trunc('week', ts)::DATE, date_trunc('month', date)::DATE,
  date_trunc('quarter', ts)::DATE, date_trunc('year', ts)::DATE FROM times
----
2026-01-31 | 2026-01-26 | 2026-01-01 | 2026-01-01 | 2026-01-01
2024-02-29 | 2024-02-26 | 2024-02-01 | 2024-01-01 | 2024-01-01
1969-12-31 | 1969-12-29 | 1969-12-01 | 1969-10-01 | 1969-01-01
NULL | NULL | NULL | NULL | NULL

SELECT INTERVAL '1 day', INTERVAL 2 HOURS, INTERVAL '3' MONTH, INTERVAL (1 + 1) WEEK,
  '90 seconds'::INTERVAL
----
0 months 1 days 0.0 s | 0 months 0 days 7200.0 s | 3 months 0 days 0.0 s | 0 months 14 days 0.0 s | 0 months 0 days 90.0 s

SELECT INTERVAL '1 year 2 months 3 days 04:05:06', INTERVAL '-1.5 hours', INTERVAL '2 days ago',
  INTERVAL '1.5' SECOND
----
14 months 3 days 14706.0 s | 0 months 0 days -5400.0 s | 0 months -2 days 0.0 s | 0 months 0 days 1.5 s

SELECT INTERVAL 1 MILLENNIUM, INTERVAL 1 CENTURY, INTERVAL 1 DECADE, INTERVAL 1 YEAR,
  INTERVAL 1 QUARTER, INTERVAL 1 MINUTE, INTERVAL 5 MILLISECONDS, INTERVAL 5 MICROSECONDS
----
12000 months 0 days 0.0 s | 1200 months 0 days 0.0 s | 120 months 0 days 0.0 s | 12 months 0 days 0.0 s | 3 months 0 days 0.0 s | 0 months 0 days 60.0 s | 0 months 0 days 0.005 s | 0 months 0 days 5e-06 s

-- duckdb: SELECT INTERVAL (-1) DAY, INTERVAL (?) HOUR
-- parameters: [3]
SELECT INTERVAL -1 DAY, INTERVAL ? HOUR
----
0 months -1 days 0.0 s | 0 months 0 days 10800.0 s

SELECT INTERVAL (id) DAY, INTERVAL 1 HOUR * id, -INTERVAL 1 DAY + INTERVAL 1 MONTH FROM times
----
0 months 1 days 0.0 s | 0 months 0 days 3600.0 s | 1 months -1 days 0.0 s
0 months 2 days 0.0 s | 0 months 0 days 7200.0 s | 1 months -1 days 0.0 s
0 months 3 days 0.0 s | 0 months 0 days 10800.0 s | 1 months -1 days 0.0 s
0 months 4 days 0.0 s | 0 months 0 days 14400.0 s | 1 months -1 days 0.0 s

SELECT INTERVAL 1 DAY = INTERVAL 24 HOURS, INTERVAL 1 MONTH > INTERVAL 29 DAYS,
  (INTERVAL 26 HOURS)::VARCHAR
----
true | true | '26:00:00'

SELECT ts + INTERVAL 1 MONTH, ts - INTERVAL 1 YEAR, ts + INTERVAL '90 minutes', tz - INTERVAL 1 DAY
  FROM times
----
2026-02-28 23:59:58.25 | 2025-01-31 23:59:58.25 | 2026-02-01 01:29:58.25 | 2026-01-30 23:59:58.25+00
2024-03-29 12:30:00 | 2023-02-28 12:30:00 | 2024-02-29 14:00:00 | 2024-02-28 12:30:00+00
1970-01-31 23:00:01 | 1968-12-31 23:00:01 | 1970-01-01 00:30:01 | 1969-12-30 23:00:01+00
NULL | NULL | NULL | NULL

SELECT date + 1, date - 31, date - DATE '2024-01-01', date + INTERVAL 1 HOUR, date + time FROM times
----
2026-02-01 | 2025-12-31 | 761 | 2026-01-31 01:00:00 | 2026-01-31 23:59:58
2024-03-01 | 2024-01-29 | 59 | 2024-02-29 01:00:00 | 2024-02-29 12:30:00
1970-01-01 | 1969-11-30 | -19724 | 1969-12-31 01:00:00 | 1969-12-31 00:00:01
NULL | NULL | NULL | NULL | NULL

SELECT ts - TIMESTAMP '2024-01-01', time + INTERVAL 1 HOUR FROM times
----
0 months 761 days 86398.25 s | 00:59:58
0 months 59 days 45000.0 s | 13:30:00
0 months -19723 days -3599.0 s | 01:00:01
NULL | NULL

SELECT date_diff('day', ts, TIMESTAMP '2026-02-01'), date_diff('month', date, DATE '2026-02-01'),
  date_diff('hour', ts, TIMESTAMP '2026-02-01') FROM times
----
1 | 1 | 1
703 | 24 | 16860
20486 | 674 | 491641
NULL | NULL | NULL

SELECT tz AT TIME ZONE 'Asia/Kolkata', ts AT TIME ZONE 'America/New_York', timezone('UTC', tz)
  FROM times
----
2026-02-01 05:29:58.25 | 2026-02-01 04:59:58.25+00 | 2026-01-31 23:59:58.25
2024-02-29 18:00:00 | 2024-02-29 17:30:00+00 | 2024-02-29 12:30:00
1970-01-01 04:30:01 | 1970-01-01 04:00:01+00 | 1969-12-31 23:00:01
NULL | NULL | NULL

SET TimeZone = 'Europe/Berlin'; SELECT TIMESTAMPTZ '2026-03-28 12:00:00' + INTERVAL 1 DAY,
  date_trunc('day', TIMESTAMPTZ '2026-03-29 12:00:00')
----
2026-03-29 10:00:00+00 | 2026-03-28 23:00:00+00

SELECT epoch(ts), epoch_ms(ts), epoch_us(ts) FROM times
----
1769903998.25 | 1769903998250 | 1769903998250000
1709209800.0 | 1709209800000 | 1709209800000000
-3599.0 | -3599000 | -3599000000
NULL | NULL | NULL

SELECT to_timestamp(1767225600), epoch_ms(1767225600123), make_date(2026, 1, 9)
----
2026-01-01 00:00:00+00 | 2026-01-01 00:00:00.123 | 2026-01-09

SELECT strftime(ts, '%Y/%m/%d %H:%M:%S'), strftime(date, '%d %b %Y') FROM times
----
'2026/01/31 23:59:58' | '31 Jan 2026'
'2024/02/29 12:30:00' | '29 Feb 2024'
'1969/12/31 23:00:01' | '31 Dec 1969'
NULL | NULL

SELECT strptime('09/01/2026 13:05', '%d/%m/%Y %H:%M')
----
2026-01-09 13:05:00

SELECT time_bucket(INTERVAL 15 MINUTES, ts) FROM times
----
2026-01-31 23:45:00
2024-02-29 12:30:00
1969-12-31 23:00:00
NULL

SELECT now() = current_timestamp, current_date = now()::DATE, now() > TIMESTAMP '2020-01-01'
----
true | true | true

SELECT date_trunc('fortnight', ts) FROM times
---- error
fortnight

SELECT INTERVAL '3 parsecs'
---- error
parsecs

SELECT dayname(date), monthname(ts), last_day(date), dayofweek(ts), isoyear(date) FROM times
----
'Saturday' | 'January' | 2026-01-31 | 6 | 2026
'Thursday' | 'February' | 2024-02-29 | 4 | 2024
'Wednesday' | 'December' | 1969-12-31 | 3 | 1970
NULL | NULL | NULL | NULL | NULL

SELECT make_time(1, 2, 3.5), make_timestamp(2026, 1, 9, 1, 2, 3), try_strptime('x', '%Y')
----
01:02:03.500000 | 2026-01-09 01:02:03 | NULL

SELECT localtimestamp = now()::TIMESTAMP, today() = current_date
----
true | true

-- duckdb: VALUES (false, true, false), (false, false, false), (true, false, false)
SELECT ns > '9999-12-31', ns < '0001-01-01', ns = '9999-12-31' FROM (VALUES ('-infinity'::TIMESTAMP_NS), ('2026-01-01'::TIMESTAMP_NS), ('infinity'::TIMESTAMP_NS)) t(ns)
----
false | true | false
false | false | false
true | false | false

-- duckdb: VALUES (true, false, false), (true, true, false), (true, true, false), (false, true, true)
SELECT d < 'infinity'::TIMESTAMP_NS, d > '-infinity'::TIMESTAMP, d = 'infinity'::TIMESTAMP FROM (VALUES ('-infinity'::DATE), ('500000-01-01 (BC)'::DATE), ('500000-01-01'::DATE), ('infinity'::DATE)) t(d)
----
true | false | false
true | true | false
true | true | false
false | true | true

-- duckdb: VALUES (false, true), (true, false)
SELECT ts > DATE '500000-01-01', ts <= DATE '500000-01-01' FROM (VALUES ('2026-01-01'::TIMESTAMP), ('infinity'::TIMESTAMP)) t(ts)
----
false | true
true | false
