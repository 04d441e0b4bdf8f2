"""From 100,000 rows to a million: the growth of time and of memory. Linux only."""

import multiprocessing
import resource
import sys
import tracemalloc
import warnings
from functools import partial

import numpy as np
from common import header, into_classes, row, timed
from shapes import SHAPES

import monoopt as mo


def audited(X, y):
    return mo.audit(X, y).to_frame()


CALLS = {
    "relabel": mo.relabel,
    "class_intervals": mo.class_intervals,
    "audit": audited,
    "drsa": mo.roughsets.drsa,
    "isotonic_regression": mo.isotonic_regression,
    "class_probabilities": mo.class_probabilities,
}


def measure(name, shape, rows):
    """Seconds, the peak of the bytes that the call allocates, and the process's peak in MB."""
    warnings.simplefilter("ignore")
    X, target, _ = SHAPES[shape](rows, np.random.default_rng(0))
    y = target if name == "isotonic_regression" else into_classes(target)
    CALLS[name](X[:2_000], y[:2_000])  # load the kernels
    seconds = timed(partial(CALLS[name], X, y), repeats=3)[0]
    process = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024
    tracemalloc.start()
    CALLS[name](X, y)
    return seconds, tracemalloc.get_traced_memory()[1], process


if __name__ == "__main__":
    header(
        "function", "columns", "100,000 rows, s", "a million, s", "time", "memory", "process, MB"
    )
    with multiprocessing.get_context("spawn").Pool(1, maxtasksperchild=1) as pool:
        for name in sys.argv[1:] or CALLS:
            for shape in ("uniform x 4", "skewed x 4", "correlated x 4"):
                small, large = (pool.apply(measure, (name, shape, n)) for n in (10**5, 10**6))
                growth = (f"{b / a:.1f}x" for a, b in zip(small[:2], large[:2], strict=True))
                row(name, shape, small[0], large[0], *growth, large[2])
