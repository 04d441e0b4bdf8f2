"""What holds under default settings, checked over all the estimators that promise it."""

import pickle

import numpy as np
import pandas as pd
import pytest
from estimator_contract import answers
from sklearn.ensemble import VotingClassifier
from sklearn.multiclass import OneVsOneClassifier

import monoopt as mo
from monoopt.persistence.layout import ESTIMATORS, estimator_class

pytestmark = pytest.mark.filterwarnings("ignore::monoopt.DirectionWarning")

CLASSIFIERS = [name for name in ESTIMATORS if name.endswith("Classifier")]
# The others are defined to follow every row that no other contradicts.
POOLING = [
    "MonotoneRuleClassifier",
    "MonotoneTreeClassifier",
    "UTADISClassifier",
    "ChoquetClassifier",
    "SugenoClassifier",
    "baselines.MonotoneNetworkClassifier",
]
# These compare whole rows, and so use every column.
KEEP_ROWS = ("Isotonic", "OLM", "OSDL")


def stored(model, folder):
    """The bytes of a model's pickle and of its file."""
    mo.save(model, folder / "model.json")
    return pickle.dumps(model) + (folder / "model.json").read_bytes()


@pytest.mark.parametrize("signal", [0, 0.9])
@pytest.mark.parametrize(
    ("odd", "direction"),
    [(72, 1), (72, 0), (np.nan, 1), (-7, mo.column(1, special=[-7])), ("72", 0)],
    ids=["highest", "free", "gap", "code", "category"],
)
@pytest.mark.parametrize("name", POOLING)
def test_no_prediction_rests_on_two_rows(name, odd, direction, signal):
    rng = np.random.default_rng(0)
    term, other = rng.choice([12, 24, 36, 48, 60], 2_000), rng.integers(0, 4, 2_000)
    y = rng.random(2_000) < 0.05 + signal * (other >= 2)
    term = term.astype(str) if isinstance(odd, str) else term
    X = pd.DataFrame({"term": [*term, odd, odd], "other": [*other, 0, 0]})
    model = estimator_class(name)(directions=[direction, 1]).fit(X, np.append(y, [True, True]))
    assert answers(model, X.iloc[[-1]])[0, :2].max() < 0.12  # the class, and any P(True)


@pytest.mark.parametrize("name", CLASSIFIERS)
def test_a_wrapper_needs_the_classes_and_is_then_right(name):
    names, X = ["poor", "fair", "good"], np.arange(6).repeat(20)[:, None]
    y, estimator = np.array(names)[X[:, 0] // 2], estimator_class(name)
    assert VotingClassifier([("ours", estimator(classes=names))]).fit(X, y).score(X, y) == 1
    if hasattr(estimator, "predict_proba"):
        assert OneVsOneClassifier(estimator(classes=names)).fit(X, y).score(X, y) == 1
    with pytest.raises(mo.InputError, match=r"plainly show.*classes="):
        VotingClassifier([("ours", estimator())]).fit(X, y)


@pytest.mark.parametrize("name", [n for n in ESTIMATORS if not any(k in n for k in KEEP_ROWS)])
def test_a_column_of_names_is_neither_kept_nor_checked(name, tmp_path):
    X = pd.DataFrame({"score": np.arange(300) // 30, "name": [f"Person {n}" for n in range(300)]})
    model = estimator_class(name)(directions=[1, 0]).fit(X, (X["score"] >= 5).astype(int))
    assert b"Person" not in stored(model, tmp_path)
    assert model.predict({"score": 9}).round().tolist() == [1]


@pytest.mark.parametrize("name", ESTIMATORS)
def test_nothing_is_kept_of_a_row_of_weight_zero(name, tmp_path):
    X = pd.DataFrame({"score": np.arange(80) % 4 + 0.5, "region": ["north"] * 40 + ["south"] * 40})
    y = (X["score"] > 2).astype(int) + (X["region"] == "south")
    X.loc[0], y.loc[0] = (987654.25, "Atlantis"), 987654
    X = X.astype({"region": "category"})
    model = estimator_class(name)(directions=[1, 0]).fit(X, y, np.arange(80) > 0)
    kept = stored(model, tmp_path)
    assert b"south" in kept
    for trace in b"Atlantis", b"987654", np.float64(987654.25).tobytes():
        assert trace not in kept
