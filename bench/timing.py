"""How one query is timed and shown."""

import statistics
import time
from collections.abc import Callable
from dataclasses import dataclass

from answers import Answer, summarize
from engines import Execute


@dataclass
class Outcome:
    ms: float | None = None
    answer: Answer | None = None
    error: str = ""


def time_query(connect: Callable[[], Execute], sql: str, runs: int) -> Outcome:
    """One warm-up, then the median of the timed runs."""
    try:
        execute = connect()
        answer = summarize(execute(sql))
        seconds: list[float] = []
        while len(seconds) < runs and sum(seconds) < 3:
            start = time.perf_counter()
            execute(sql)
            seconds.append(time.perf_counter() - start)
        return Outcome(statistics.median(seconds) * 1000, answer)
    except Exception as error:  # An engine that cannot run a query loses only that cell.
        return Outcome(error=f"{type(error).__name__}: {error}"[:200])


def print_cells(cells: list[str]) -> None:
    """A row of a Markdown table that also reads well as plain text."""
    print(f"| {cells[0]:26} |" + "".join(f" {cell:>10} |" for cell in cells[1:]), flush=True)
