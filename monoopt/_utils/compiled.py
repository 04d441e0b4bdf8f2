"""How Numba kernels are compiled, and how they share the cores."""

import threading
import time
from collections.abc import Callable, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from typing import Any, TypeVar, cast

import numba
import numpy as np
from numba.core.event import install_timer

from monoopt._utils.arrays import Mask
from monoopt._utils.kernel_cache import KernelCache
from monoopt._utils.waiting import wait_for

Function = TypeVar("Function", bound=Callable[..., Any])
Job = TypeVar("Job")
Answer = TypeVar("Answer")

# Numba compiles a callee again for each literal that it is passed; `integer(0)` is not a literal.
integer = cast(Callable[[Any], int], np.int64)

_OPTIONS = {"nogil": True, "error_model": "numpy", "no_cfunc_wrapper": True}


def kernel(function: Function) -> Function:
    """Compile a function that Python calls, once, and keep it on disk."""
    compiled = numba.njit(**_OPTIONS)(function)
    with suppress(RuntimeError):  # neither the install nor the user's cache folder can be written
        compiled._cache = KernelCache(compiled)
    return cast(Function, compiled)


def subroutine(function: Function) -> Function:
    """Compile a function that only kernels call."""
    return cast(Function, numba.njit(no_cpython_wrapper=True, **_OPTIONS)(function))


def inner(function: Function) -> Function:
    """Compile a step of a hot loop. It cannot allocate, and so need not count references."""
    options = {"no_cpython_wrapper": True, "_nrt": False, "forceinline": True, **_OPTIONS}
    return cast(Function, numba.njit(**options)(function))


def timed(job: Callable[[], Answer]) -> tuple[Answer, float]:
    """The job's answer and its seconds, less those spent on compiling or loading kernels."""
    compiling: list[float] = []
    start = time.perf_counter()
    with install_timer("numba:compiler_lock", compiling.append):
        answer = job()
    return answer, time.perf_counter() - start - sum(compiling)


def thread_count() -> int:
    """How many threads large jobs use: all cores, unless ``NUMBA_NUM_THREADS`` says fewer."""
    return int(numba.config.NUMBA_NUM_THREADS)


def in_threads(work: Callable[[Job, Mask], Answer], jobs: Sequence[Job]) -> list[Answer]:
    """``work(job, cancelled)`` for each job, on all cores, while this thread listens for Ctrl-C.

    Compiled code cannot hear a signal, so a long kernel must look at ``cancelled[0]`` now and then.
    """
    cancelled = np.zeros(1, dtype=bool)
    pool = ThreadPoolExecutor(thread_count())
    try:
        futures = [pool.submit(work, job, cancelled) for job in jobs]
        return [_answer_of(future) for future in futures]
    finally:
        cancelled[0] = True
        pool.shutdown(cancel_futures=True)


def _answer_of(future: Future[Answer]) -> Answer:
    finished = threading.Event()
    future.add_done_callback(lambda _: finished.set())
    wait_for(finished)
    return future.result()


def in_chunks(work: Callable[[slice], None], rows: int, size: int) -> None:
    """``work`` on each run of ``size`` rows, on all cores if there is more than one run."""
    if rows <= size:
        work(slice(None))
    else:
        in_threads(lambda start, _: work(slice(start, start + size)), range(0, rows, size))
