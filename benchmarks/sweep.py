"""Milliseconds for each feature on each shape of table: `sweep.py ROWS [FEATURE ...]`."""

import sys
import warnings
from functools import partial

import numpy as np
import pandas as pd
from common import header, into_classes, row, timed
from shapes import SHAPES

import monoopt as mo


def classes(function, count=5, **fixed):
    return lambda X, z, options: partial(function, X, into_classes(z, count), **fixed, **options)


def values(function, **fixed):
    return lambda X, z, options: partial(function, X, z, **fixed, **options)


def on_frames(feature):
    return lambda X, z, options: feature(pd.DataFrame(X), pd.Series(z), options)


def fit_and_predict(estimator):
    def run(X, y, sample_weight=None, **options):
        return estimator(**options).fit(X, y, sample_weight).predict(X)

    return classes(run)


FEATURES = {
    "relabel": classes(mo.relabel),
    "on a DataFrame": on_frames(classes(mo.relabel)),
    "100 classes": classes(mo.relabel, 100),
    "zero-one": classes(mo.relabel, loss="zero_one"),
    "regression": values(mo.isotonic_regression),
    "median": values(mo.isotonic_regression, loss="absolute"),
    "probabilities": classes(mo.class_probabilities),
    "audit": classes(lambda *data, **options: mo.audit(*data, **options).to_frame()),
    "rules": fit_and_predict(mo.MonotoneRuleClassifier),
}

if __name__ == "__main__":
    warnings.simplefilter("ignore")
    rows, names = int(sys.argv[1]), sys.argv[2:] or list(FEATURES)
    for name in names:  # compile first
        FEATURES[name](*SHAPES["uniform x 4"](200, np.random.default_rng(0)))()
    header(f"{rows:,} rows, ms", *names)
    for shape, make in SHAPES.items():
        table = make(rows, np.random.default_rng(0))
        row(shape, *(1000 * timed(FEATURES[name](*table), budget=0.5)[0] for name in names))
