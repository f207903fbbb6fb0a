"""What every benchmark needs: the data folder, a fair stopwatch and a table."""

import os
import time
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path

DATA = Path(os.environ.get("FACELAB_DATA", Path(__file__).parents[2] / "shared" / "data"))


def best_times(contenders: Sequence[Callable[[], object]], repeats: int) -> list[float]:
    """Each contender's best time in milliseconds. They take turns, so they share any noise."""
    best = [float("inf")] * len(contenders)
    for _ in range(repeats):
        for index, contender in enumerate(contenders):
            start = time.perf_counter()
            contender()
            best[index] = min(best[index], 1000 * (time.perf_counter() - start))
    return best


def print_table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """Print Markdown, row by row as the rows are measured."""
    print("| " + " | ".join(header) + " |\n|" + "---|" * len(header))
    for row in rows:
        print("| " + " | ".join(map(str, row)) + " |", flush=True)
