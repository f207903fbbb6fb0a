"""Reading a stream of steps that ends by returning its result."""

from collections.abc import Callable, Generator
from typing import TypeVar, cast

Step = TypeVar("Step")
Result = TypeVar("Result")


def finish(steps: Generator[Step, None, Result], watch: Callable[[Step], object] = id) -> Result:
    """Run a stream to its end, showing each step to `watch`, and return its result."""
    while True:
        try:
            step = next(steps)
        except StopIteration as end:
            return cast(Result, end.value)
        watch(step)
