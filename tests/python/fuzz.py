"""Compares Riffle with DuckDB on random queries, and prints each failure as a small case."""

import argparse
import sys

from random_queries.run import run

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seed", type=int, default=0, help="that of the first query")
    parser.add_argument("--count", type=int, default=5000)
    parser.add_argument("--faults", type=int, default=1, help="stop after this many")
    args = parser.parse_args()
    seeds = range(args.seed, args.seed + args.count)
    verdicts = run(seeds, lambda fault: print(fault, flush=True), args.faults)
    print("; ".join(f"{verdict.value}: {count}" for verdict, count in verdicts.most_common()))
    sys.exit(any(verdict.is_fault for verdict in verdicts))
