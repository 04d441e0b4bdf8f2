"""scikit-learn's tools sort the classes, whose own order is another."""

import numpy as np
import pandas as pd
import pytest
from sklearn.calibration import CalibratedClassifierCV
from sklearn.ensemble import (
    AdaBoostClassifier,
    BaggingClassifier,
    StackingClassifier,
    VotingClassifier,
)
from sklearn.model_selection import cross_val_predict, cross_val_score
from sklearn.multiclass import OneVsOneClassifier, OneVsRestClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

import monoopt as mo

NAMES = ["low", "mid", "high"]
X = np.random.default_rng(0).random((150, 2))
CODES = np.digitize(X.sum(axis=1) + np.random.default_rng(1).normal(0, 0.2, 150), [0.8, 1.2])
LABELS = pd.Series(pd.Categorical.from_codes(CODES, NAMES, ordered=True))


@pytest.mark.parametrize("scoring", ["neg_log_loss", "roc_auc_ovr"])
@pytest.mark.parametrize(
    "learner", [mo.MonotoneRuleClassifier, mo.IsotonicClassifier, mo.baselines.OSDLClassifier]
)
def test_a_score_does_not_depend_on_the_names_of_the_classes(learner, scoring):
    expected = cross_val_score(learner(), X, CODES, scoring=scoring, cv=2)
    for y, classes in (LABELS, None), (LABELS.astype(str), NAMES), (2 - CODES, [2, 1, 0]):
        scores = cross_val_score(learner(classes=classes), X, y, scoring=scoring, cv=2)
        np.testing.assert_allclose(scores, expected)


@pytest.mark.parametrize("y", [CODES / 2, pd.cut(pd.Series(CODES), 3), LABELS])
def test_any_kind_of_class_can_be_scored(y):
    right = mo.IsotonicClassifier().fit(X, CODES).predict(X) == CODES
    score = mo.IsotonicClassifier().fit(X, y).score(X, y, X[:, 0])
    assert score == pytest.approx(np.average(right, weights=X[:, 0]))


def test_both_orders_are_exposed():
    model = mo.IsotonicClassifier().fit(X, LABELS)
    assert model.classes_.tolist() == sorted(NAMES)
    assert model.ordered_classes_.tolist() == NAMES
    mixed = mo.IsotonicClassifier(classes=["none", 1]).fit([0, 1], pd.Series(["none", 1]))
    assert mixed.classes_[mixed.predict_proba([0, 1]).argmax(axis=1)].tolist() == ["none", 1]


def test_cross_validated_classes_keep_their_order():
    named, coded = (cross_val_predict(mo.IsotonicClassifier(), X, y) for y in (LABELS, CODES))
    assert named.tolist() == [NAMES[code] for code in coded]


def graded(names, rows=300, seed=0):
    rng = np.random.default_rng(seed)
    table = rng.random((rows, 2))
    total = table.sum(axis=1) + rng.normal(0, 0.05, rows)
    places = np.digitize(total, np.quantile(total, np.linspace(0, 1, len(names) + 1)[1:-1]))
    return table, np.array(names)[places]


def fitted_by(wrap):
    return lambda model, table, y: wrap(model).fit(table, y).predict(table)


def cross_validated(model, table, y):
    return np.unique(y)[cross_val_predict(model, table, y, cv=3, method="predict_proba").argmax(1)]


NUMBERING = {
    "cross_val_predict": cross_validated,
    "voting": fitted_by(lambda model: VotingClassifier([("ours", model)], voting="soft")),
    "piped": fitted_by(lambda m: VotingClassifier([("ours", make_pipeline(StandardScaler(), m))])),
    "bagging": fitted_by(lambda model: BaggingClassifier(model, 3, random_state=0)),
    "stacking": fitted_by(lambda model: StackingClassifier([("ours", model)], cv=3)),
    "one vs one": fitted_by(OneVsOneClassifier),
}
WRAPPERS = NUMBERING | {
    "boosting": fitted_by(lambda model: AdaBoostClassifier(model, n_estimators=3)),
    "calibration": fitted_by(lambda model: CalibratedClassifierCV(model, cv=2)),
}
ORDERS = [["poor", "fair", "good"], ["a", "c", "b"], ["c", "b", "a"], ["low", "high"], [30, 10, 20]]


@pytest.mark.parametrize("names", ORDERS, ids=str)
@pytest.mark.parametrize("wrapper", WRAPPERS)
def test_declared_classes_are_right_in_any_wrapper(wrapper, names):
    table, y = graded(names)
    predicted = WRAPPERS[wrapper](mo.IsotonicClassifier(classes=names), table, y)
    assert (predicted == y).mean() > 0.85


@pytest.mark.parametrize("absent", range(4))
@pytest.mark.parametrize("wrapper", ["voting", "cross_val_predict"])
def test_a_declared_class_may_be_absent(wrapper, absent):
    names = ["poor", "fair", "good", "excellent"]
    table, y = graded(np.delete(names, absent))
    assert (WRAPPERS[wrapper](mo.IsotonicClassifier(classes=names), table, y) == y).mean() > 0.85


def test_one_against_the_rest_turns_the_lowest_class_round():
    table, y = graded(NAMES)
    wrapper = OneVsRestClassifier(mo.IsotonicClassifier(classes=NAMES)).fit(table, y)
    for name in "low", "high":
        own = wrapper.estimators_[wrapper.classes_.tolist().index(name)]
        assert (own.predict(table) == (y == name)).mean() > 0.95


@pytest.mark.parametrize("names", ORDERS, ids=str)
@pytest.mark.parametrize("wrapper", NUMBERING)
def test_scrambled_classes_are_refused(wrapper, names):
    with pytest.raises(mo.InputError, match=r"plainly show.*classes="):
        WRAPPERS[wrapper](mo.IsotonicClassifier(), *graded(names))


def test_codes_in_the_declared_order_are_not_taken_for_sorted_ones():
    with pytest.raises(mo.InputError, match="in the order 0, 1, 2, not 1, 2, 0"):
        mo.IsotonicClassifier(classes=NAMES).fit(*graded([0, 1, 2]))


def test_declaring_the_numbers_overrules_the_data():
    with pytest.warns(mo.DirectionWarning):
        model = mo.IsotonicClassifier(classes=[0, 1, 2]).fit(*graded([2, 1, 0]))
    assert model.ordered_classes_.tolist() == [0, 1, 2]


@pytest.mark.parametrize("seed", range(30))
def test_monotone_or_random_classes_are_not_refused(seed):
    rng = np.random.default_rng(seed)
    table = rng.random((rng.choice([60, 200, 1500]), 1 + seed % 5))
    y = (table[:, 0] * (seed % 3) * 3 + rng.random(len(table)) * (2 + seed % 4)).astype(int)
    y *= rng.random(len(y)) < rng.choice([0.5, 1])  # a lowest class that occurs everywhere
    assert mo.baselines.OSDLClassifier().fit(table, y).classes_.tolist() == sorted(set(y))


@pytest.mark.parametrize(
    ("table", "directions"),
    [
        ({"x": [np.nan, 1, 2]}, None),
        ({"x": [-7, 1, 2]}, [mo.column(1, special=[-7])]),
        ({"x": [1.5, 1, 2], "region": ["north", "south", "south"]}, [1, 0]),
        ({"x": [1.5, 1, 2], "age": [60, 30, 30]}, [1, 0]),
    ],
)
def test_a_class_that_unconstrained_values_explain_shows_no_order(table, directions):
    table, y = pd.DataFrame(table).loc[[0, 1, 2] * 50], np.array([2, 0, 1] * 50)
    assert mo.IsotonicClassifier(directions=directions).fit(table, y).score(table, y) == 1
