"""Compares Riffle with DuckDB on random queries, and prints each failure as a small case."""

import argparse
import os
import sys
from collections import Counter
from concurrent.futures import ProcessPoolExecutor
from functools import partial

from random_queries.run import run

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seed", type=int, default=0, help="that of the first query")
    parser.add_argument("--count", type=int, default=5000)
    parser.add_argument("--faults", type=int, default=1, help="a process stops after this many")
    parser.add_argument("--jobs", type=int, default=len(os.sched_getaffinity(0)), help="processes")
    args = parser.parse_args()
    edges = [args.seed + args.count * job // args.jobs for job in range(args.jobs + 1)]
    run_share = partial(run, report=partial(print, flush=True), most_faults=args.faults)
    with ProcessPoolExecutor(args.jobs) as pool:
        shares = list(pool.map(run_share, map(range, edges, edges[1:])))
    verdicts, steps = (sum(counts, Counter()) for counts in zip(*shares, strict=True))
    print("; ".join(f"{step}: {count}" for step, count in steps.most_common()))
    print("; ".join(f"{verdict.value}: {count}" for verdict, count in verdicts.most_common()))
    sys.exit(any(verdict.is_fault for verdict in verdicts))
