"""scikit-learn's tools sort the classes, whose own order is another."""

import numpy as np
import pandas as pd
import pytest
from sklearn.ensemble import BaggingClassifier, StackingClassifier, VotingClassifier
from sklearn.model_selection import cross_val_predict, cross_val_score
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


@pytest.mark.filterwarnings("ignore::monoopt.DirectionWarning")
@pytest.mark.parametrize("piped", [False, True])
@pytest.mark.parametrize(
    "tool",
    [
        lambda model, y: cross_val_predict(model, X, y, method="predict_proba"),
        lambda model, y: BaggingClassifier(model, 2).fit(X, y).predict(X),
        lambda model, y: VotingClassifier([("ours", model)]).fit(X, y).predict(X),
        lambda model, y: StackingClassifier([("ours", model)]).fit(X, y).predict(X),
    ],
)
def test_a_tool_that_would_lose_the_order_is_refused(tool, piped):
    model = mo.IsotonicClassifier()
    model = make_pipeline(StandardScaler(), model) if piped else model
    with pytest.raises(mo.MonooptError, match=r"y\.cat\.codes"):
        tool(model, LABELS)
    assert len(tool(model, LABELS.cat.rename_categories(["a", "b", "c"]))) == len(X)


def test_cross_validated_classes_keep_their_order():
    named, coded = (cross_val_predict(mo.IsotonicClassifier(), X, y) for y in (LABELS, CODES))
    assert named.tolist() == [NAMES[code] for code in coded]
