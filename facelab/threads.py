"""The one thread pool that kernels run on."""

import os
from collections import deque
from collections.abc import Callable, Generator, Iterable, Sized
from concurrent.futures import Future, ThreadPoolExecutor
from contextvars import ContextVar
from functools import cache, partial
from typing import Generic, TypeVar

from facelab.errors import InputError

Item = TypeVar("Item")
Result = TypeVar("Result")

_EVERY_CORE = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
_POOL_NAME = "facelab-kernel"
_AHEAD = 4  # items for each thread
_chosen: int | None = None
_mapping = ContextVar("mapping", default=False)


def set_threads(count: int | None = None) -> None:
    """Use `count` threads from now on, or every core. No result depends on the number."""
    global _chosen
    if count is not None and count < 1:
        raise InputError(f"the number of threads must be at least 1, not {count}")
    _chosen = count


def thread_count() -> int:
    return _chosen or _EVERY_CORE or 1


@cache
def _pool(count: int) -> ThreadPoolExecutor:
    return ThreadPoolExecutor(count, thread_name_prefix=_POOL_NAME)


# A forked child inherits the pools but not their threads, and would wait on them for ever.
if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_pool.cache_clear)


def shares(count: int, least: int, most: int | None = None) -> list[slice]:
    """Cut `count` items into equal parts, one for each thread if the size limits allow."""
    threads = thread_count()
    parts = threads * (1 + count // (threads * most)) if most else threads
    parts = max(1, min(parts, count // least))
    return [slice(count * k // parts, count * (k + 1) // parts) for k in range(parts)]


def ordered_map(
    function: Callable[[Item], Result], items: Iterable[Item]
) -> Generator[Result, None, None]:
    """`map` on every thread: results come in order, and only a few items are taken ahead of them.

    The calling thread is one of the workers, since waking a sleeping one costs as much as a small
    item does. Inside `function`, a further `ordered_map` is serial.
    """
    count = thread_count()
    alone = isinstance(items, Sized) and len(items) == 1
    if alone or count == 1 or _mapping.get():
        yield from map(function, items)
        return
    pool, pending = _pool(count - 1), deque[_Job[Result]]()
    try:
        for item in items:
            pending.append(_Job(partial(function, item)))
            pool.submit(pending[-1].attempt)
            if len(pending) > _AHEAD * count:
                yield _first_result(pending)
        while pending:
            yield _first_result(pending)
    finally:
        for job in pending:
            job.claim()


class _Job(Generic[Result]):
    """One item's work, done by whichever thread claims it first."""

    def __init__(self, work: Callable[[], Result]) -> None:
        self._unclaimed = [work]
        self.outcome: Future[Result] = Future()

    def claim(self) -> Callable[[], Result] | None:
        try:
            return self._unclaimed.pop()
        except IndexError:
            return None

    def attempt(self) -> None:
        if work := self.claim():
            token = _mapping.set(True)
            try:
                self.outcome.set_result(work())
            except BaseException as error:
                self.outcome.set_exception(error)  # for when this item's turn comes
                if not isinstance(error, Exception):  # Ctrl+C does not wait its turn
                    raise
            finally:
                _mapping.reset(token)


def _first_result(pending: deque[_Job[Result]]) -> Result:
    for job in pending:
        if pending[0].outcome.done():
            break
        job.attempt()
    return pending.popleft().outcome.result()
