"""Milliseconds of CPU time for each feature on each shape of table, to find what is slow.

python benchmarks/sweep.py                       every feature at three sizes
python benchmarks/sweep.py ROWS [FEATURE ...]    some features on every shape
"""

import argparse
import signal
import time
import warnings
from concurrent.futures.process import BrokenProcessPool, ProcessPoolExecutor
from functools import cache, lru_cache

from common import header, row, timed
from features import FEATURES, Case
from shapes import SHAPES

import monoopt as mo

BASIC = list(FEATURES)[: list(FEATURES).index("rules") + 1]
QUICK = 0.05  # seconds; a quicker call gets the best wall time of a few
OVERVIEW = [
    ("uniform x 4", 10),
    ("uniform x 4", 1_000),
    ("correlated x 30", 1_000),
    ("uniform x 4", 100_000),
    ("five values x 8", 100_000),
]

latest_case = lru_cache(maxsize=1)(Case)


@cache
def compile_kernels(feature):
    FEATURES[feature](Case("uniform x 4", 200))()


def milliseconds(feature, shape, rows, cap):
    """Time one cell. The system ends this process if the set-up or the call passes the cap."""
    warnings.simplefilter("ignore")
    compile_kernels(feature)
    try:
        signal.setitimer(signal.ITIMER_PROF, cap)
        call = FEATURES[feature](latest_case(shape, rows))
        signal.setitimer(signal.ITIMER_PROF, cap)
        seconds = timed(call, repeats=1, clock=time.process_time)[0]
        if seconds < QUICK:  # under a cap the CPU clock ticks too coarsely for these
            seconds = timed(call, budget=QUICK)[0]
        return 1000 * seconds
    except mo.MonooptError as error:
        return type(error).__name__
    finally:
        signal.setitimer(signal.ITIMER_PROF, 0)


class Stopwatch:
    """Times cells in another process, since compiled code cannot be stopped from within."""

    def __init__(self, cap):
        self.cap, self.worker = cap, ProcessPoolExecutor(1)

    def __call__(self, feature, shape, rows):
        try:
            return self.worker.submit(milliseconds, feature, shape, rows, self.cap).result()
        except BrokenProcessPool:
            self.worker = ProcessPoolExecutor(1)
            return f"over {1000 * self.cap:,g}"


def overview(stopwatch):
    features = [feature for feature in FEATURES if feature not in BASIC[1:-1]]
    columns = [[stopwatch(feature, *table) for feature in features] for table in OVERVIEW]
    header("ms", *(f"{rows:,} rows, {shape}" for shape, rows in OVERVIEW))
    for cells in zip(features, *columns, strict=True):
        row(*cells)


def by_shape(stopwatch, rows, features, shapes):
    header(f"{rows:,} rows, ms", *features)
    for shape in shapes:
        row(shape, *(stopwatch(feature, shape, rows) for feature in features))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("rows", type=int, nargs="?")
    parser.add_argument("features", nargs="*", default=BASIC, help=", ".join(FEATURES))
    parser.add_argument("--shapes", nargs="+", default=list(SHAPES), choices=SHAPES)
    parser.add_argument("--cap", type=float, default=20, help="seconds for one cell")
    given = parser.parse_args()
    if given.rows is None:
        overview(Stopwatch(given.cap))
    else:
        by_shape(Stopwatch(given.cap), given.rows, given.features, given.shapes)
