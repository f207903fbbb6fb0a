"""What every benchmark needs: the data folder, a fair stopwatch and a table."""

import os
import time
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import TypeAlias, TypeVar

import facelab
from facelab.threads import thread_count

DATA = Path(os.environ.get("FACELAB_DATA", Path(__file__).parents[2] / "shared" / "data"))
Row: TypeAlias = Sequence[object]
Result = TypeVar("Result")


def use_threads(count: int | None) -> None:
    """For facelab and OpenCV alike. None is every core."""
    import cv2  # late, so that it is not already loaded when a start-up is timed

    facelab.set_threads(count)
    cv2.setNumThreads(thread_count())


def with_cpu_ms(work: Callable[[], Result]) -> tuple[Result, float]:
    start = time.process_time()
    return work(), 1000 * (time.process_time() - start)


def best_times(contenders: Sequence[Callable[[], object]], repeats: int) -> list[float]:
    """Each contender's best time in milliseconds. They take turns, so they share any noise."""
    best = [float("inf")] * len(contenders)
    for _ in range(repeats):
        for index, contender in enumerate(contenders):
            start = time.perf_counter()
            contender()
            best[index] = min(best[index], 1000 * (time.perf_counter() - start))
    return best


def print_table(header: Sequence[str], rows: Iterable[Row]) -> None:
    """Print Markdown, row by row as the rows are measured."""
    print("| " + " | ".join(header) + " |\n|" + "---|" * len(header))
    for row in rows:
        print("| " + " | ".join(map(str, row)) + " |", flush=True)
    print()
