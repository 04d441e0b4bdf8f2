"""What ``--learner``, ``fit --loss`` and ``--problem`` may name. A new one is one line here."""

from typing import NamedTuple


class Learner(NamedTuple):
    """The names, in ``monoopt``, of the estimators for a target of classes and of numbers."""

    classifier: str
    regressor: str | None = None


# An option such as --max-rules reaches each estimator that has a parameter of its name.
LEARNERS = {
    "rules": Learner("MonotoneRuleClassifier", "MonotoneRuleRegressor"),
    "lprules": Learner("LPRulesClassifier"),
    "more": Learner("MOREClassifier"),
    "domlem": Learner("DomLEMClassifier"),
    "isotonic": Learner("IsotonicClassifier", "IsotonicRegressor"),
    "tree": Learner("MonotoneTreeClassifier"),
    "mid": Learner("baselines.MIDClassifier"),
    "mdt": Learner("baselines.MDTClassifier"),
    "network": Learner("baselines.MonotoneNetworkClassifier"),
    "utadis": Learner("UTADISClassifier"),
    "choquet": Learner("ChoquetClassifier"),
    "sugeno": Learner("SugenoClassifier"),
}

# The losses of a regression, and the Tweedie power of the deviance that is reported for each.
REGRESSION_LOSSES = {"squared": 0, "poisson": 1, "gamma": 2}

# The factories of ``monoopt.models`` that take X and y. Their parameters decide their options.
PROBLEMS = (
    "monotone_approximation",
    "max_flow",
    "isotonic_regression",
    "multiclass_mle",
    "interval_loss",
    "utadis",
    "choquet",
    "sugeno",
)
