"""IsotonicClassifier.predict_proba beside isodistrreg's cdf, which needs Python 3.13.

python benchmarks/isotonic_prediction.py
"""

import numpy as np
from common import header, into_classes, row, timed, uniform
from isodistrreg import IDR

import monoopt as mo


def compare(rows, columns):
    X, target = uniform(rows, columns)
    y = into_classes(target)
    ours, theirs = mo.IsotonicClassifier().fit(X, y), IDR(y.astype(float), X)
    ours.predict_proba(X[:1])  # compiles
    for count in 1, 1_000:
        new, _ = uniform(count + 1, columns, seed=1)
        seconds, shares = timed(lambda new=new[:count]: ours.predict_proba(new))
        peer_seconds, cdf = timed(lambda new=new[:count]: theirs.cdf(new))
        gap = float(np.median(abs(shares.cumsum(axis=1) - cdf).max(axis=1)))
        row(
            f"{rows:,} x {columns}",
            f"{count:,}",
            seconds,
            peer_seconds,
            peer_seconds / seconds,
            gap,
        )


if __name__ == "__main__":
    header("training table", "new rows", "monoopt (s)", "isodistrreg (s)", "ratio", "median gap")
    for shape in (1_000, 2), (10_000, 4), (10_000, 8):
        compare(*shape)
