"""How every numba kernel is compiled."""

import inspect
import sys
import zlib
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any, TypeVar, cast

from numba import njit

Function = TypeVar("Function", bound=Callable[..., Any])


def kernel(function: Function) -> Function:
    """Compile on first call and cache on disk. The kernel is serial and releases the GIL.

    Parallel work goes through `facelab.threads`, because two threads inside numba's own
    `parallel=True` abort the process on some platforms.
    """
    if getattr(sys, "frozen", False):
        # A bundle's code has relative file names, which would give each working folder a cache.
        home = inspect.getfile(sys.modules[function.__module__])
        function.__code__ = function.__code__.replace(co_filename=home)
    else:
        # numba watches only the kernel's own file, and would run stale code after an upgrade.
        function.__qualname__ += f"_{_stamp(function.__module__):08x}"
    compiled = njit(nogil=True, error_model="numpy")(function)
    with suppress(RuntimeError):  # no folder can be written, so every start compiles
        compiled.enable_caching()
    return cast(Function, compiled)


def inlined(function: Function) -> Function:
    """A piece of a kernel, compiled into its callers and not callable from Python.

    It neither makes nor returns arrays, so it can skip the reference counting that would
    otherwise cost more than its work.
    """
    options = {"no_cpython_wrapper": True, "no_cfunc_wrapper": True, "forceinline": True}
    return cast(Function, njit(error_model="numpy", _nrt=False, **options)(function))


@cache
def _stamp(name: str) -> int:
    """A checksum of what a module's kernels take from elsewhere: other kernels, and constants."""
    module = sys.modules[name]
    values = [value for key, value in vars(module).items() if not key.startswith("__")]
    pieces = (v for v in values if type(v).__module__.startswith("numba.") and callable(v))
    homes = {piece.__module__ for piece in pieces} | {__name__}
    others = sorted(home for home in homes - {name} if not home.startswith("numba"))
    taken = [*map(_stamp, others), *(value for value in values if isinstance(value, int | float))]
    return zlib.crc32(Path(inspect.getfile(module)).read_bytes() + repr(taken).encode())
