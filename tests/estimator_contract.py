"""What every estimator promises. A test module subclasses a contract and names its estimator:

class TestMine(RuleContract):
    estimator = mo.MineClassifier()
"""

import os
import pickle
import subprocess
import sys
import warnings
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from sklearn.base import clone, is_classifier
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils.estimator_checks import check_estimator

import monoopt as mo

SAVED = Path(__file__).parent / "saved"
GRADES = ["poor", "fair", "good"]
PRICES = ["cheap", "average", "expensive"]
DIRECTIONS = {"size": 1, "age": -1, "grade": GRADES, "region": 0, "sold": 1}

BY_CONTRACT = {
    "check_fit1d": "a one-dimensional X is one column",
    "check_dtype_object": "a cell that holds a dict is an InputError, not a TypeError",
}
CLASSIFIERS_BY_CONTRACT = {
    "check_classifiers_classes": "text labels are refused unless their order is given",
    "check_classifiers_train": "the toy classes are not monotone in the columns",
}


def houses(rows=150, seed=0):
    """A made-up table with every kind of column, and a noisy price that is monotone in it."""
    rng = np.random.default_rng(seed)
    size, age = rng.integers(20, 200, rows), rng.integers(0, 400, rows) / 8
    grade, region, day = rng.integers(0, [[3], [3], [900]], (3, rows))
    X = pd.DataFrame(
        {
            "size": size,
            "age": np.where(rng.random(rows) < 0.15, np.nan, age),
            "grade": np.array(GRADES)[grade],
            "region": np.array(["east", "north", "west"])[region],
            "sold": np.datetime64("2020-01-01") + day,
        }
    )
    worth = size / 50 - age / 20 + grade * (size > 90) + 1.5 * (region == 1) + day / 900
    codes = np.digitize(worth + rng.normal(0, 0.5, rows), [1.7, 3.4])
    return X, pd.Series(pd.Categorical.from_codes(codes, PRICES, ordered=True), name="price")


def improved(X, seed=0):
    """Each house, moved in any column only the way in which y rises."""
    rng = np.random.default_rng(seed)
    steps = rng.integers(0, 2, (4, len(X))) * rng.integers(1, 60, (4, len(X)))
    grade = np.minimum(X["grade"].map(GRADES.index) + (steps[2] > 0), 2)
    return X.assign(
        size=X["size"] + steps[0],
        age=X["age"] - steps[1] / 3,
        grade=np.array(GRADES)[grade],
        sold=X["sold"] + steps[3].astype("timedelta64[D]"),
    )


def answers(model, X):
    """All that must be monotone, as rows x numbers: the class, and cumulative probabilities."""
    predicted = model.predict(X)
    if is_classifier(model):
        predicted = pd.Index(model.ordered_classes_).get_indexer(predicted)
    if not hasattr(model, "predict_proba"):
        return predicted[:, None]
    shares = model.predict_proba(X)[:, pd.Index(model.classes_).get_indexer(model.ordered_classes_)]
    return np.column_stack([predicted, shares[:, ::-1].cumsum(axis=1)])


class Contract:
    estimator = None
    monotone = True
    expected_failures = ()  # further (check, reason) pairs

    def make(self, **parameters):
        return clone(self.estimator).set_params(**parameters)

    def table(self, rows=150, seed=0):
        X, y = houses(rows, seed)
        return X, y if is_classifier(self.estimator) else y.cat.codes

    @pytest.fixture(scope="class")
    @classmethod
    def fitted(cls):
        return cls().make(directions=DIRECTIONS).fit(*cls().table())

    @pytest.mark.filterwarnings("ignore::UserWarning")
    def test_scikit_learn_checks(self):
        kind = CLASSIFIERS_BY_CONTRACT if is_classifier(self.estimator) else {}
        expected = BY_CONTRACT | kind | dict(self.expected_failures)
        results = check_estimator(self.make(), expected_failed_checks=expected, on_fail=None)
        failed = {r["check_name"]: r["exception"] for r in results if r["status"] == "failed"}
        assert not failed

    def test_learns_the_signal(self, fitted):
        X, y = houses(500, seed=1)
        assert abs(answers(fitted, X)[:, 0] - y.cat.codes).mean() < abs(1 - y.cat.codes).mean()

    def test_never_reverses_unseen_rows(self, fitted):
        if self.monotone:
            X, _ = houses(3000, seed=2)
            X.loc[::7, "size"] = np.nan  # never missing in training
            with warnings.catch_warnings(action="ignore", category=mo.UnknownValueWarning):
                assert (answers(fitted, improved(X)) >= answers(fitted, X) - 1e-12).all()
        else:
            pytest.skip("this method is not monotone")

    @pytest.mark.filterwarnings("ignore::monoopt.DirectionWarning")
    @pytest.mark.parametrize("seed", range(6))
    def test_random_labels(self, seed):
        rng = np.random.default_rng(seed)
        X, new = rng.integers(0, 5, (40, 1 + seed % 3)), rng.uniform(-2, 6, (500, 1 + seed % 3))
        model = self.make().fit(X, rng.integers(0, 2 + seed, 40), rng.integers(0, 4, 40))
        rise = answers(model, new + rng.exponential(size=new.shape)) - answers(model, new)
        assert np.isfinite(rise).all()
        assert not self.monotone or (rise >= -1e-12).all()

    def test_columns_are_matched_by_name(self, fitted):
        X, _ = houses(seed=3)
        shuffled = X[X.columns[::-1]].assign(note="extra")
        assert (answers(fitted, shuffled) == answers(fitted, X)).all()
        assert list(fitted.feature_names_in_) == list(X)
        with pytest.raises(mo.InputError, match="no column 'age'"):
            fitted.predict(X.drop(columns="age"))

    def test_unknown_category_is_named(self, fitted):
        with pytest.raises(mo.InputError, match="'region' holds 'south'"):
            fitted.predict(houses(3)[0].assign(region="south"))

    def test_rows_of_weight_zero_change_nothing(self, fitted):
        X, y = (pd.concat(pair) for pair in zip(self.table(), self.table(50, 4), strict=True))
        model = self.make(directions=DIRECTIONS).fit(X, y, np.arange(200) < 150)
        assert (answers(model, X) == answers(fitted, X)).all()

    def test_rows_of_weight_zero_leave_no_trace(self, tmp_path):
        X, y = self.table(60)
        X.loc[0, ["size", "region"]] = 987654, "Atlantis"
        model = self.make(directions=DIRECTIONS).fit(X, y, np.arange(60) > 0)
        mo.save(model, tmp_path / "model.json")
        for stored in pickle.dumps(model), (tmp_path / "model.json").read_bytes():
            assert b"Atlantis" not in stored
            assert b"987654" not in stored
            assert np.int64(987654).tobytes() not in stored

    def test_rows_may_come_one_by_one(self, fitted):
        X, _ = houses(8, seed=7)
        expected = answers(fitted, X)
        np.testing.assert_allclose(answers(fitted, X.to_dict("records")), expected)
        for position, row in X.iterrows():
            for form in row, row.to_dict(), [row], [row.dropna().to_dict() | {"age": row["age"]}]:
                np.testing.assert_allclose(answers(fitted, form), expected[[position]])

    def test_a_first_missing_cell_warns(self, fitted):
        X, _ = houses(9, seed=8)
        with pytest.warns(mo.UnknownValueWarning, match="'size' is missing in 3 rows"):
            fitted.predict(X.assign(size=X["size"].where(X.index > 2)))

    def test_one_class(self):
        assert self.make().fit([[0], [1], [2]], [7, 7, 7]).predict([[-1], [5]]).tolist() == [7, 7]

    def test_absent_class_keeps_its_place(self):
        if not is_classifier(self.estimator):
            pytest.skip("a regressor has no classes")
        X = np.arange(4).repeat(10)
        model = self.make(classes=[0, 1, 2]).fit(X, X // 2 * 2)
        assert model.classes_.tolist() == [0, 1, 2]
        assert model.predict([0, 3]).tolist() == [0, 2]
        assert answers(model, X).shape[1] in (1, 4)

    def test_wrong_direction_warns(self):
        X = pd.DataFrame({"debt": np.arange(200)})
        with pytest.warns(mo.DirectionWarning, match="debt"):
            self.make(directions={"debt": -1}).fit(X, np.arange(200) // 70)

    def test_pipeline_in_a_grid_search(self):
        X = np.random.default_rng(0).random((90, 2))
        y = (X[:, 0] > 0.3).astype(int) + (X[:, 0] > 0.7)
        pipeline = make_pipeline(StandardScaler(), self.make())
        key = f"{pipeline.steps[-1][0]}__directions"
        with pytest.warns(mo.DirectionWarning):
            search = GridSearchCV(pipeline, {key: [-1, 1]}, cv=3).fit(X, y)
        assert search.best_params_ == {key: 1}

    def test_pickle_and_save(self, fitted, tmp_path):
        X, _ = houses(seed=5)
        mo.save(fitted, tmp_path / "model.json")
        for copy in pickle.loads(pickle.dumps(fitted)), mo.load(tmp_path / "model.json"):
            assert copy.get_params() == fitted.get_params()
            assert vars(copy).keys() | {"_duals"} == vars(fitted).keys() | {"_duals"}
            assert (answers(copy, X) == answers(fitted, X)).all()

    def test_new_process_needs_no_solver(self, fitted, tmp_path):
        X, _ = houses(seed=5)
        mo.save(fitted, tmp_path / "model.json")
        (tmp_path / "job").write_bytes(pickle.dumps((fitted, X, fitted.predict(X))))
        script = (
            "import pickle, sys; sys.modules['highspy'] = None; import monoopt as mo\n"
            "model, X, expected = pickle.load(open('job', 'rb'))\n"
            "for m in model, mo.load('model.json'): assert (m.predict(X) == expected).all()"
        )
        environment = os.environ | {"PATH": ""}
        subprocess.run([sys.executable, "-c", script], cwd=tmp_path, env=environment, check=True)


class RuleContract(Contract):
    def test_explain_sums_to_the_scores(self, fitted):
        X, _ = houses(12, seed=6)
        for position, scores in enumerate(fitted.threshold_scores(X)):
            row = X.iloc[position]
            for form in row, row.to_dict(), row.tolist(), X.iloc[[position]]:
                np.testing.assert_allclose(fitted.explain(form).sum(), scores, atol=1e-9)

    def test_rules_say_what_they_cover(self, fitted):
        X, y = houses()
        cells, labels = fitted.schema_.read(X), y.cat.codes.to_numpy()
        assert len(fitted.rules_) > 0
        for rule in fitted.rules_:
            covered = labels[rule.covers(cells)]
            assert rule.support == len(covered)
            if rule.threshold is not None:
                right = (covered >= rule.threshold) == rule.upward
                assert rule.confidence == pytest.approx(right.mean())
        assert fitted.rules_.to_frame()["rule"].str.contains("price is").all()
