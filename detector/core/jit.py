"""The one way this package compiles a loop.

Kernels are serial and release the GIL, so callers run them on threads. A kernel calls only
kernels of its own file, because numba's cache does not notice changes in another.
"""

import logging
from collections.abc import Callable
from functools import cache
from typing import Any, TypeVar, cast

import numba
from numba.core import event

Function = TypeVar("Function", bound=Callable[..., Any])

_OPTIONS: dict[str, Any] = {
    "nogil": True,
    "error_model": "numpy",
    # What sums need to vectorise, without assuming away infinities and NaN.
    "fastmath": {"reassoc", "contract", "nsz", "arcp"},
    "no_cfunc_wrapper": True,
}


def kernel(function: Function, **options: Any) -> Function:
    """Compile on first call, and keep the result on disk where any folder is writable."""
    try:
        return cast(Function, numba.njit(cache=True, **_OPTIONS, **options)(function))
    except RuntimeError:
        return cast(Function, numba.njit(**_OPTIONS, **options)(function))


def tight_kernel(function: Function) -> Function:
    """A kernel that cannot allocate. It counts no references, so taking a row costs nothing."""
    return kernel(function, _nrt=False)


@cache
def _announce() -> None:
    logging.getLogger("detector").info("Compiling for this CPU; later runs start at once.")


class _Announcer(event.Listener):
    def on_start(self, event: Any) -> None:
        if str(event.data["dispatcher"].py_func.__module__).startswith("detector."):
            _announce()

    def on_end(self, event: Any) -> None:
        pass


event.register("numba:compile", _Announcer())
