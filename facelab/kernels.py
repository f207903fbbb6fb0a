"""How every numba kernel is compiled."""

from collections.abc import Callable
from typing import Any, TypeVar, cast

from numba import njit

Function = TypeVar("Function", bound=Callable[..., Any])


def kernel(function: Function) -> Function:
    """Compile on first call and cache on disk. The kernel is serial and releases the GIL.

    Parallel work goes through `facelab.threads`, because two threads inside numba's own
    `parallel=True` abort the process on some platforms.
    """
    return cast(Function, njit(nogil=True, cache=True, error_model="numpy")(function))


def inlined(function: Function) -> Function:
    """A piece of a kernel, compiled into its callers and not callable from Python.

    It neither makes nor returns arrays, so it can skip the reference counting that would
    otherwise cost more than its work.
    """
    options = {"no_cpython_wrapper": True, "no_cfunc_wrapper": True, "forceinline": True}
    return cast(Function, njit(error_model="numpy", _nrt=False, **options)(function))
