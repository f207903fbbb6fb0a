"""The one thread pool that kernels run on."""

import os
import threading
from collections import deque
from collections.abc import Callable, Generator, Iterable, Sized
from concurrent.futures import Future, ThreadPoolExecutor
from functools import cache
from typing import TypeVar

from facelab.errors import InputError

Item = TypeVar("Item")
Result = TypeVar("Result")

_EVERY_CORE = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
_POOL_NAME = "facelab-kernel"
_chosen: int | None = None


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
    """`map` on the pool: results come in order, and only a few items are taken ahead of them.

    Inside `function`, a further `ordered_map` is serial, so the pool never waits on itself.
    """
    count = thread_count()
    alone = isinstance(items, Sized) and len(items) == 1
    if alone or count == 1 or threading.current_thread().name.startswith(_POOL_NAME):
        yield from map(function, items)
        return
    pending: deque[Future[Result]] = deque()
    try:
        for item in items:
            pending.append(_pool(count).submit(function, item))
            if len(pending) > 3 * count:
                yield pending.popleft().result()
        while pending:
            yield pending.popleft().result()
    finally:
        for future in pending:
            future.cancel()
