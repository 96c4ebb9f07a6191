"""Runs queries on Ray while workers are killed or frozen, nodes removed, and files damaged."""

import argparse
import contextlib
import os
import sys
import tempfile
import time
import traceback
from collections import Counter
from pathlib import Path

from support import LOOPBACK_ONLY


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seed", type=int, default=0, help="the first seed")
    parser.add_argument("--count", type=int, default=100)
    args = parser.parse_args()
    if "RIFFLE_LOOPBACK_ONLY" not in os.environ:
        os.execv(LOOPBACK_ONLY, [LOOPBACK_ONLY, sys.executable, *sys.argv])
    from on_ray.faults import OPTIONS, Run
    from on_ray.rig import Rig

    verdicts = Counter()
    report = sys.stdout
    with (
        # Ray tells of each death there.
        contextlib.redirect_stdout(sys.stderr),
        tempfile.TemporaryDirectory() as folder,
        Rig(Path(folder)) as rig,
        rig.riffle(**OPTIONS) as db,
    ):
        for run in map(Run, range(args.seed, args.seed + args.count)):
            start = time.monotonic()
            try:
                verdict = run.check(rig, db)
            except Exception:
                verdict = "FAILED"
                print(run.sql, run.settings, traceback.format_exc(), sep="\n", file=report)
            verdicts[verdict] += 1
            print(f"{run}: {verdict}, {time.monotonic() - start:.1f} s", file=report, flush=True)
    print(", ".join(f"{verdict}: {count}" for verdict, count in verdicts.items()))
    return 1 if verdicts["FAILED"] else 0


if __name__ == "__main__":
    sys.exit(main())
