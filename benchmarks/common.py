"""Tables, timing and printing for the benchmarks."""

import json
import os
import sys
import time
from pathlib import Path

import numpy as np
import pandas as pd

THESIS = [
    "denbosch", "wisconsin", "esl", "swd", "lev", "era",
    "housing", "cpu", "balance", "ljubljana", "windsor", "car",
]  # fmt: skip
LARGE = ["wine_white", "nursery", "california", "credit_default", "adult", "diamonds"]


def load(name):
    """A real table as X, y and directions."""
    if "MONOOPT_DATA" not in os.environ:
        sys.exit("Set MONOOPT_DATA to the folder of real tables (see docs/benchmarks.md).")
    folder = Path(os.environ["MONOOPT_DATA"]) / ("thesis" if name in THESIS else "large")
    directions = json.loads((folder / "datasets.json").read_text())[name]["directions"]
    table = pd.read_csv(folder / f"{name}.csv")
    return table[list(directions)], table["label"], directions


def increasing(name):
    """A real table as arrays, with every column turned so that y rises with it."""
    X, y, directions = load(name)
    return X.to_numpy() * np.array(list(directions.values())), y.to_numpy()


def into_classes(target, classes=5):
    """Equal classes 1..K."""
    return 1 + np.searchsorted(np.quantile(target, np.arange(1, classes) / classes), target)


def noisy_sum(X, rng):
    """The standardised row sum plus 0.3 times normal noise."""
    total = X.sum(axis=1)
    return (total - total.mean()) / total.std() + 0.3 * rng.normal(size=len(X))


def uniform(rows, columns, seed=0):
    """X uniform on the unit cube, and a continuous target that rises with it."""
    rng = np.random.default_rng(seed)
    X = rng.random((rows, columns))
    return X, noisy_sum(X, rng)


def timed(call, repeats=5, budget=3.0, clock=time.perf_counter):
    """The best time of a few calls, and the result. Slow calls are repeated less."""
    times = []
    while len(times) < repeats and sum(times) < budget:
        start = clock()
        result = call()
        times.append(clock() - start)
    return min(times), result


def kept(path, key, compute):
    """A slow peer's figures, which are computed once if there is a JSON file to keep them in."""
    if path is None:
        return compute()
    figures = json.loads(path.read_text()) if path.exists() else {}
    if key not in figures:
        figures[key] = np.asarray(compute()).tolist()
        path.write_text(json.dumps(figures))
    return figures[key]


def geometric_mean(values):
    return float(np.exp(np.mean(np.log(list(values)))))


def row(*cells):
    """Print one line of a Markdown table, with three significant digits."""
    shown = (
        f"{float(f'{cell:.3g}'):,g}" if isinstance(cell, float) else str(cell) for cell in cells
    )
    print("| " + " | ".join(shown) + " |", flush=True)


def header(*names):
    print()
    row(*names)
    row(*["---"] * len(names))
