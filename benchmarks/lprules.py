"""What Pyomo and the dispatcher cost LPRules: its fit against the same loop on bare highspy."""

import warnings
from functools import partial
from unittest.mock import patch

import highspy
import numpy as np
from common import THESIS, geometric_mean, header, load, row, timed

import monoopt as mo


class BareSolver:
    """The interface of `restricted_dual.Solver`, straight on highspy's arrays."""

    def __init__(self, dual, solver):
        self.highs = highs = highspy.Highs()
        self.beta = count = len(dual.signs)
        rows, w = np.arange(count), np.where(dual.signs > 0, 1 - dual.alpha, dual.alpha)
        least = dual.kappa * dual.weights / dual.weights.sum() / w
        highs.setOptionValue("output_flag", False)
        highs.addVars(count + 1, np.append(least, -np.inf), np.full(count + 1, np.inf))
        highs.changeColCost(self.beta, 1)
        highs.addRow(1, 1, count, rows, w)
        self.add([(rows, dual.signs), (rows, -dual.signs), *dual.agreements])

    def add(self, rules):
        for rows, agreement in rules:
            columns, values = np.append(rows, self.beta), np.append(agreement, -1)
            self.highs.addRow(-np.inf, 0, len(columns), columns, values)

    def solve(self, added):
        self.add(added)
        self.highs.run()
        x = np.array(self.highs.getSolution().col_value)
        return x[:-1], x[-1]

    def rule_weights(self):
        return -np.array(self.highs.getSolution().row_dual[1:])


def main():
    warnings.simplefilter("ignore", mo.DirectionWarning)  # california has such a column
    header("Table", "Rows", "LP solves", "Rules", "LPRules, s", "Bare highspy, s", "Ratio")
    ratios = []
    for name in [*THESIS, "nursery", "california", "adult", "diamonds"]:
        X, y, directions = load(name)
        fit = partial(mo.LPRulesClassifier(directions=directions, solver="highs").fit, X, y)
        if not ratios:
            fit()  # imports and compilation
        with patch("monoopt.learners.thesis.lprules.Solver", BareSolver):
            bare, _ = timed(fit)
        ours, model = timed(fit)
        ratios.append(ours / bare)
        row(name, f"{len(y):,}", model.n_iter_.sum(), len(model.rules_), ours, bare, ratios[-1])
    print(f"\nRatio: geometric mean {geometric_mean(ratios):.2f}, worst {max(ratios):.2f}.")


if __name__ == "__main__":
    main()
