"""Runs one query for each of a range of seeds."""

import random
import sys
import threading
from collections import Counter
from contextlib import contextmanager

from .comparison import DEADLINE_MS, Engines, Verdict
from .shapes import Shapes
from .shrinking import shrink
from .tables import random_tables

QUERIES_PER_TABLES = 100


@contextmanager
def watched(seed):
    """Names the seed of a query that not even its deadline ends."""
    alarm = threading.Timer(2 * DEADLINE_MS / 1000, sys.__stderr__.write, [f"seed {seed} hangs\n"])
    alarm.start()
    try:
        yield
    finally:
        alarm.cancel()


def run(seeds, report, most_faults=1):
    """Calls `report` with each fault, shrunk. Returns how often each verdict was given, and in
    how many queries each kind of step ran."""
    verdicts, steps, loaded, faults = Counter(), Counter(), None, 0
    with Engines() as engines:
        for seed in seeds:
            if loaded != seed // QUERIES_PER_TABLES:
                loaded = seed // QUERIES_PER_TABLES
                engines.load(random_tables(loaded))
            choices = Shapes(engines.tables, rng=random.Random(seed))
            query = choices.generate()
            with watched(seed):
                verdict, answers = engines.judge(query)
            verdicts[verdict] += 1
            steps.update(engines.steps if verdict == Verdict.AGREED else ())
            if verdict.is_fault:
                # Each try at shrinking a hang would take until the deadline.
                case = f"{query.sql}\n{query.settings}"
                if verdict != Verdict.HUNG:
                    case = shrink(engines, choices.tree, query, verdict, answers)
                report(f"seed {seed}: {verdict.value}\n{case}\n")
                faults += 1
                if faults == most_faults:
                    break
    return verdicts, steps
