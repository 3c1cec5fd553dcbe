"""The one way this package compiles a loop.

Kernels are serial and release the GIL, so callers run them on threads. numba's cache does not
notice changes in other files, so a kernel calls only kernels of its own, and takes the constants
of others as arguments. `fuse` is the exception.
"""

import logging
import zlib
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
from numba.core import event
from numba.core.caching import FunctionCache
from numba.core.runtime import rtsys
from numba.extending import register_jitable

Function = TypeVar("Function", bound=Callable[..., Any])

_OPTIONS: dict[str, Any] = {
    "nogil": True,
    "error_model": "numpy",
    # What sums need to vectorise, without assuming away infinities and NaN.
    "fastmath": {"reassoc", "contract", "nsz", "arcp"},
    "no_cfunc_wrapper": True,
}


class _ForgivingCache(FunctionCache):
    """A power cut leaves files empty, and a full disk takes none. Either costs only a compile."""

    def load_overload(self, signature: Any, context: Any) -> Any:
        try:
            # numba would first import all that it can compile, SciPy's linear algebra included,
            # which is a third of our start-up. Finished code needs only the runtime.
            rtsys.initialize(context)
            return self._load_overload(signature, context)
        except Exception:
            with suppress(OSError):
                self.flush()
            return None

    def save_overload(self, signature: Any, compiled: Any) -> None:
        with suppress(Exception):
            super().save_overload(signature, compiled)


def kernel(function: Function, **options: Any) -> Function:
    """Compile on first call, and keep the result on disk where any folder is writable."""
    compiled = numba.njit(**_OPTIONS, **options)(function)
    with suppress(RuntimeError):
        compiled._cache = _ForgivingCache(function)  # as `cache=True` would set its own
    return cast(Function, compiled)


def tight_kernel(function: Function) -> Function:
    """A kernel that cannot allocate. It counts no references, so taking a row costs nothing."""
    return kernel(function, _nrt=False)


def part(function: Function) -> Function:
    """Plain Python when called from Python, and compiled when `fuse` takes it in."""
    return cast(Function, register_jitable(no_cpython_wrapper=True)(function))


def fuse(function: Function) -> Function:
    """Compile a `part`, and all that it calls in its own folder, into one kernel.

    Threads that call many short kernels spend their time handing the GIL to each other.
    """
    folder = Path(function.__code__.co_filename).parent
    sources = zlib.crc32(b"".join(path.read_bytes() for path in sorted(folder.glob("*.py"))))

    def fused(*arguments: Any) -> Any:
        _ = sources  # numba's cache is keyed on closures, so a change in any file recompiles
        return function(*arguments)

    return cast(Function, kernel(fused))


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
