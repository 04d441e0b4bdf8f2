"""The features that `sweep.py` times. Each takes a `Case`, and returns the call to time."""

import tempfile
from contextlib import suppress
from functools import cached_property, partial
from pathlib import Path

import numpy as np
import pandas as pd
import pyomo.environ as pyo
from common import into_classes
from shapes import SHAPES

import monoopt as mo

FOLDER = tempfile.TemporaryDirectory()
SCRATCH = Path(FOLDER.name)


class Case:
    """A table of one shape with five classes, and what several features start from."""

    def __init__(self, shape, rows):
        self.X, self.target, self.options = SHAPES[shape](rows, np.random.default_rng(0))
        self.y = into_classes(self.target)
        self.directions = self.options.get("directions")

    def call(self, function, y=None, **settings):
        return partial(function, self.X, self.y if y is None else y, **self.options, **settings)

    def fit(self, estimator, y=None, **settings):
        model = estimator(**{"directions": self.directions, **settings})
        return model.fit(self.X, self.y if y is None else y, self.options.get("sample_weight"))

    def formulate(self, **settings):
        return self.call(mo.models.monotone_approximation, **settings)()

    @cached_property
    def rules(self):
        return self.fit(mo.MonotoneRuleClassifier)


def fit_and_predict(estimator, **settings):
    return lambda case: lambda: case.fit(estimator, **settings).predict(case.X)


def on_frames(case):
    return partial(mo.relabel, pd.DataFrame(case.X), pd.Series(case.y), **case.options)


def within_quotas(case, **quotas):
    """Relabel to within 1% of the optimum. Proving that the quotas clash is an answer too."""
    with suppress(mo.InfeasibleError):
        case.call(mo.relabel, gap=0.01, time_limit=60, **quotas)()


def class_sizes(case):
    sizes = pd.Series(case.options.get("sample_weight", 1), case.y).groupby(level=0).sum()
    limits = {label: (0.99 * size, 1.01 * size) for label, size in sizes.items()}
    return partial(within_quotas, case, class_sizes=limits)


def max_changes(case):
    changed = case.call(mo.relabel)().labels != case.y
    budget = 0.97 * np.sum(changed * case.options.get("sample_weight", 1))
    return partial(within_quotas, case, max_changes=budget)


def own_constraint(case):
    model = case.formulate(implicit=True)
    first = range(len(case.y) // 10)
    wanted = min(case.y[first].mean() + 0.1, 5) * len(first)
    model.lifted = pyo.Constraint(expr=sum(model.label[i] for i in first) >= wanted)
    return mo.solve(model, gap=0.01)


def own_objective(case):
    """The upper set of rows with the largest total target."""
    model = mo.models.monotone_values(
        case.X, directions=case.directions, bounds=(0, 1), implicit=True
    )
    total = sum(gain * model.fit[i] for i, gain in enumerate(case.target.tolist()))
    model.total = pyo.Objective(expr=total, sense=pyo.maximize)
    return mo.solve(model).fitted


def conflict(case):
    """Ask the two rows of a conflicting pair to keep their classes."""
    pairs = case.call(mo.relabel)().certificate()
    better, worse = pairs.iloc[0, :2] if len(pairs) else (0, 0)
    model = case.formulate(implicit=True)
    model.low = pyo.Constraint(expr=model.label[better] <= 1)
    model.high = pyo.Constraint(expr=model.label[worse] >= 2)

    def explain():
        try:
            mo.solve(model)
        except mo.InfeasibleError as error:
            return error.conflict

    return explain


def sensitivity(case):
    solution = own_constraint(case)
    return lambda: (
        solution.sensitivity(solution.model.lifted),
        solution.sensitivity(solution.model.d),
    )


def special_codes(case):
    X = pd.DataFrame(case.X).copy()
    X[0] = X[0].where(np.arange(len(X)) % 5 > 0, -7)
    signs = np.broadcast_to(case.directions or 1, X.shape[1]).tolist()
    model = mo.MonotoneRuleClassifier(directions=[mo.column(signs[0], special=[-7]), *signs[1:]])
    return lambda: model.fit(X, case.y).predict(X)


def counterfactual(case):
    lowest = pd.DataFrame(case.X).iloc[case.target.argmin()]
    return partial(case.rules.counterfactual, lowest, at_least=4)


def save_and_load(model):
    mo.save(model, SCRATCH / "model.json")
    return mo.load(SCRATCH / "model.json")


FEATURES = {
    "relabel": lambda case: case.call(mo.relabel),
    "on a DataFrame": on_frames,
    "100 classes": lambda case: case.call(mo.relabel, into_classes(case.target, 100)),
    "zero-one": lambda case: case.call(mo.relabel, loss="zero_one"),
    "regression": lambda case: case.call(mo.isotonic_regression, case.target),
    "median": lambda case: case.call(mo.isotonic_regression, case.target, loss="absolute"),
    "probabilities": lambda case: case.call(mo.class_probabilities),
    "audit": lambda case: lambda: case.call(mo.audit)().to_frame(),
    "rules": fit_and_predict(mo.MonotoneRuleClassifier),
    "class_sizes": class_sizes,
    "max_changes": max_changes,
    "certificate": lambda case: lambda: case.call(mo.relabel)().certificate(),
    "implicit model": lambda case: partial(own_constraint, case),
    "monotone_values": lambda case: partial(own_objective, case),
    "conflict": conflict,
    "sensitivity": sensitivity,
    "latex": lambda case: partial(mo.latex, case.formulate(implicit=True)),
    "MPS": lambda case: partial(mo.write, case.formulate(), SCRATCH / "model.mps"),
    "suggest_directions": lambda case: case.call(mo.suggest_directions),
    "audit report": lambda case: lambda: case.call(mo.audit)().to_html(),
    "rule regressor": lambda case: partial(case.fit, mo.MonotoneRuleRegressor, case.target),
    "max_rules": fit_and_predict(mo.MonotoneRuleClassifier, max_rules=10),
    "free columns": fit_and_predict(mo.MonotoneRuleClassifier, directions=0),
    "special codes": special_codes,
    "check_monotone": lambda case: partial(mo.check_monotone, case.rules, case.X),
    "contributions": lambda case: partial(case.rules.contributions, case.X),
    "reasons": lambda case: partial(case.rules.reasons, case.X),
    "counterfactual": counterfactual,
    "to_sql": lambda case: partial(case.rules.to_sql, "rows"),
    "printing rules": lambda case: partial(str, case.rules.rules_),
    "model report": lambda case: case.rules.to_html,
    "save and load": lambda case: partial(save_and_load, case.rules),
    "tree": fit_and_predict(mo.MonotoneTreeClassifier),
    "MID": fit_and_predict(mo.baselines.MIDClassifier),
    "MDT": fit_and_predict(mo.baselines.MDTClassifier),
    "network": fit_and_predict(mo.baselines.MonotoneNetworkClassifier),
    "UTADIS": fit_and_predict(mo.UTADISClassifier),
    "predict_interval": lambda case: partial(
        case.fit(mo.UTADISClassifier).predict_interval, case.X
    ),
    "Choquet": fit_and_predict(mo.ChoquetClassifier),
    "Sugeno": fit_and_predict(mo.SugenoClassifier),
}
