"""Write the catalogue's LP files, for the thesis's Table 4.2."""

from pathlib import Path

import numpy as np

import monoopt as mo


def table_4_2_models():
    X, y = mo.datasets.table_4_2()
    # The rules "a >= t votes up" and "a < t votes down", against the least relabelling at class 3.
    stumps = np.column_stack([X[column] >= t for column in X for t in (0.3, 0.6, 0.85)]) * 1
    signs = np.where(mo.relabel(X, y).labels >= 3, 1, -1)
    return [
        mo.models.monotone_approximation(X, y),
        mo.models.max_flow(X, y),
        mo.models.isotonic_regression(X, y),
        mo.models.multiclass_mle(X, y, reduce=True),
        mo.models.interval_loss(X, y, beta=0.4, reduce=True),
        mo.models.lpboost_dual(np.hstack([stumps, stumps - 1]), signs),
        mo.models.utadis(X, y, breakpoints=1),
        mo.models.choquet(X, y),
        mo.models.sugeno(X, y),
    ]


def write_all(folder):
    for model in table_4_2_models():
        quadratic = model.name == "isotonic_regression"
        mo.write(model, Path(folder) / f"{model.name}.lp", quadratic=quadratic)


if __name__ == "__main__":
    write_all(Path(__file__).parent)
