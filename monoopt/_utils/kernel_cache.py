"""Keeping compiled kernels on disk, in a way that cannot serve stale or damaged code.

Numba stamps a kernel with its own file alone, though the machine code also holds every function
and constant that the kernel uses. Here the stamp covers all of those, and nothing else.
"""

import hashlib
import pickle
import sys
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from types import CodeType, FunctionType, ModuleType
from typing import Any

import numba
import numpy as np
from numba.core.caching import FunctionCache
from numba.core.serialize import dumps

CHECKSUM_BYTES = hashlib.sha256().digest_size


class KernelCache(FunctionCache):
    """One file per kernel and signature: a checksum of stamp and machine code, then that code.

    A file that is stale, cut short or damaged fails the checksum, and is compiled again.
    """

    def __init__(self, kernel: Any) -> None:
        super().__init__(kernel.py_func)  # finds a folder that can be written
        self._kernel = kernel

    def load_overload(self, signature: Any, context: Any) -> Any:
        context.refresh()
        try:
            content = self._path(signature, context.codegen()).read_bytes()
        except OSError:
            return None
        checksum, code = content[:CHECKSUM_BYTES], content[CHECKSUM_BYTES:]
        if checksum != self._checksum(code):
            return None
        return self._impl.rebuild(context, pickle.loads(code))

    def save_overload(self, signature: Any, compiled: Any) -> None:
        if self._impl.check_cachable(compiled):
            code = dumps(self._impl.reduce(compiled))
            with suppress(OSError):  # a full disk only costs a compile in the next run
                self._path(signature, compiled.codegen).write_bytes(self._checksum(code) + code)

    def _path(self, signature: Any, codegen: Any) -> Path:
        variant = (signature, codegen.magic_tuple(), sys.version, numba.config.BOUNDSCHECK)
        digest = hashlib.sha256(repr(variant).encode()).hexdigest()
        function = self._kernel.py_func
        return Path(self.cache_path, f"{function.__module__}.{function.__name__}.{digest[:16]}.nbc")

    def _checksum(self, code: bytes) -> bytes:
        stamp = [numba.__version__, np.__version__, *_contents(self._kernel, set())]
        return hashlib.sha256(repr(stamp).encode() + code).digest()


def _contents(value: Any, seen: set[Any]) -> Iterator[Any]:
    """What compiled code takes from a value, as it is in memory: a file may have changed since."""
    if isinstance(value, tuple):
        yield len(value)
        for item in value:
            yield from _contents(item, seen)
    elif isinstance(value, np.ndarray):
        yield value.dtype, value.shape, value.tobytes()
    elif isinstance(value, CodeType):
        yield value.co_code, value.co_names, value.co_varnames
        yield from _contents(value.co_consts, seen)
    elif isinstance(value, ModuleType):
        yield value.__name__
    elif not callable(value):
        yield value
    elif value not in seen:
        seen.add(value)
        yield getattr(value, "__name__", None), getattr(value, "targetoptions", None)
        yield from _contents(_parts(value), seen)


def _parts(value: Any) -> tuple[Any, ...]:
    """What a function, a compiled function or a named tuple is made of."""
    if hasattr(value, "_fields"):
        return value._fields, value.__new__.__defaults__, *_named_tuples(value)
    function = getattr(value, "__wrapped__", value)
    if not isinstance(function, FunctionType) or function.__module__.startswith("numpy"):
        return ()
    names = sorted(_names(function.__code__))
    used = [function.__globals__[name] for name in names if name in function.__globals__]
    for module in [item for item in used if isinstance(item, ModuleType)]:
        if module.__name__.partition(".")[0] == function.__module__.partition(".")[0]:
            used += [vars(module)[name] for name in names if name in vars(module)]
    used += [cell.cell_contents for cell in function.__closure__ or ()]
    return function.__code__, function.__defaults__, *used, *_named_tuples(function)


def _names(code: CodeType) -> set[str]:
    """The global and attribute names in some code, and in the functions that it defines."""
    nested = [_names(constant) for constant in code.co_consts if isinstance(constant, CodeType)]
    return set(code.co_names).union(*nested)


def _named_tuples(annotated: Any) -> list[Any]:
    """The named tuples among the annotations, whose fields are compiled to positions."""
    return [kind for kind in annotated.__annotations__.values() if hasattr(kind, "_fields")]
