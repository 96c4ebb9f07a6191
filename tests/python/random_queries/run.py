"""Runs one query for each of a range of seeds."""

import random
from collections import Counter

from .comparison import Engines, Verdict
from .shapes import Shapes
from .shrinking import shrink
from .tables import random_tables

QUERIES_PER_TABLES = 100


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
            verdict, answers = engines.judge(query)
            verdicts[verdict] += 1
            steps.update(engines.steps if verdict == Verdict.AGREED else ())
            if verdict.is_fault:
                small = shrink(engines, choices.tree, query, verdict, answers)
                report(f"seed {seed}: {verdict.value}\n{small}\n")
                faults += 1
                if faults == most_faults:
                    break
    return verdicts, steps
