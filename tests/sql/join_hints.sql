SELECT /*+ joinOptions(join_strategy='hash') */ a.id, b.id FROM any_logs a JOIN logs b ON a.ts = b.ts AND a.id < b.id ORDER BY a.ts DESC, 1, 2 LIMIT 2
----
357 | 358
357 | 359

SELECT /*+ joinOptions(join_strategy='sorted') */ a.id, b.id FROM any_logs a JOIN logs b ON a.ts = b.ts AND a.id < b.id ORDER BY a.ts DESC, 1, 2 LIMIT 2
----
357 | 358
357 | 359

SELECT /*+ joinOptions(join_strategy='dynamic_broadcast') */ a.id, b.id FROM any_logs a JOIN logs b ON a.ts = b.ts AND a.id < b.id ORDER BY a.ts DESC, 1, 2 LIMIT 2
----
357 | 358
357 | 359

SELECT /*+ joinOptions(join_strategy='sorted') */ count(*), count(a.id), count(b.id) FROM any_logs a LEFT JOIN (FROM shuffled WHERE id < 99) b ON a.user = b.user AND a.latency = b.latency
----
360 | 360 | 86

SELECT /*+ joinOptions(join_strategy='sorted') */ count(*), count(a.id), count(b.id) FROM any_logs a RIGHT JOIN (FROM shuffled WHERE id < 99) b ON a.user = b.user AND a.latency = b.latency
----
99 | 86 | 99

SELECT /*+ joinOptions(join_strategy='sorted') */ count(*), count(a.id), count(b.id) FROM any_logs a FULL JOIN (FROM shuffled WHERE id < 99) b ON a.user = b.user AND a.latency = b.latency
----
373 | 360 | 99

SELECT /*+ joinOptions(join_strategy='sorted') */ count(*) FROM any_logs a WHERE bytes IN (SELECT id FROM logs)
----
14

SELECT /*+ joinOptions(join_strategy='sorted') */ count(*) FROM any_logs a WHERE user NOT IN (SELECT user FROM logs WHERE id < 9)
----
0

SELECT /*+ joinOptions(join_strategy='sorted') */ count(*) FROM any_logs a WHERE NOT EXISTS (FROM logs b WHERE b.user = a.user AND b.id > a.id)
----
125

SELECT /*+ joinOptions(join_strategy='sorted') */ count(*) FROM any_logs a WHERE id = (SELECT max(id) FROM logs b WHERE b.service = a.service)
----
4

SELECT /*+ joinOptions(join_strategy='sorted') */ count(*) FROM any_logs a WHERE id IN (SELECT bytes FROM logs) OR id = 1
----
15

SELECT /*+ joinOptions(join_strategy='sorted') */ count(*) FROM numbers a, numbers b WHERE a.id < b.id
----
10

SELECT /*+ joinOptions(join_strategy='sorted') */ a.id, b.id FROM numbers a JOIN numbers b ON a.x IS NOT DISTINCT FROM b.x ORDER BY 1
----
1 | 1
2 | 2
3 | 3
4 | 4
5 | 5

SELECT /*+ joinOptions(join_strategy='hash') */ a.id, b.id FROM numbers a ASOF JOIN numbers b ON a.flag = b.flag AND a.id > b.id ORDER BY 1
----
3 | 1
4 | 2

SELECT /*+ other(it's), JOINOPTIONS (Join_Strategy = Sorted, is_colocated_by_join_keys='TRUE') */ DISTINCT count(*) FROM numbers JOIN words USING (id)
----
5

SELECT /*+ don't `parse` this, nor joinOptions, nor myjoinOptions(x) */ /*+*/ 1
----
1

/*+ joinOptions(x) */ SELECT /* joinOptions(x) */ 1 /*+ joinOptions(x) */ + 1
----
2

-- riffle only: DuckDB accepts it
SELECT /*+ joinOptions(join_strategy='sortd') */ 1
---- error
"sortd" is not a join strategy; did you mean "sorted"?

-- riffle only: DuckDB accepts it
SELECT /*+ joinOptions(join_strategy='lookup') */ 1
---- error
use one of hash, sorted, dynamic_broadcast

-- riffle only: DuckDB accepts it
SELECT /*+ joinOptions(join_stratgy='hash') */ 1
---- error
did you mean "join_strategy"?

-- riffle only: DuckDB accepts it
SELECT /*+ joinOptions(is_colocated_by_join_keys='maybe') */ 1
---- error
use one of true, false

-- riffle only: DuckDB accepts it
SELECT /*+ joinOptions(join_strategy) */ 1
---- error
expected "="

-- riffle only: DuckDB accepts it
SELECT /*+ joinOptions(join_strategy='hash' */ 1
---- error
never closed
