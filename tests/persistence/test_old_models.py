"""What monoopt 0.1 wrote opens whole, and predicts as it did. It wrote the files in saved/."""

import json
import pickle
import subprocess
import sys

import joblib
import numpy as np
import pandas as pd
import pytest
from estimator_contract import SAVED, answers

import monoopt as mo

pytestmark = pytest.mark.filterwarnings("error")

MIXED = SAVED / "mixed"  # missing cells, text, dates, and numbers of direction 0
NAMES = sorted(path.stem for path in MIXED.glob("*.pickle") if path.stem != "unfitted")
READERS = {
    "json": mo.load,
    "pickle": lambda path: pickle.loads(path.read_bytes()),
    "joblib": joblib.load,
}


def houses(folder):
    return pd.read_csv(folder / "houses.csv", parse_dates=["sold"])


def assert_answers_as_before(model):
    expected = json.loads((MIXED / f"{type(model).__name__}.answers.json").read_text())
    for method, values in expected.items():
        found = np.asarray(getattr(model, method)(houses(MIXED)))
        if found.dtype.kind == "f":  # exp may differ in its last digit between machines
            np.testing.assert_allclose(found, values, rtol=0, atol=1e-15)
        else:
            assert found.tolist() == values


@pytest.mark.parametrize("suffix", READERS)
@pytest.mark.parametrize("name", NAMES)
def test_a_model_of_a_mixed_table(name, suffix, tmp_path):
    model = READERS[suffix](MIXED / f"{name}.{suffix}")
    assert getattr(model, "extension", "midpoint") == "midpoint"
    assert suffix == "json" or model.note == "set by the user"
    assert model.get_params()["directions"]["floor"] == 0
    mo.save(model, tmp_path / "again.json")
    for copy in model, pickle.loads(pickle.dumps(model)), mo.load(tmp_path / "again.json"):
        assert_answers_as_before(copy)


@pytest.mark.parametrize("suffix", ["json", "pickle"])
@pytest.mark.parametrize("name", NAMES)
def test_a_model_of_a_plain_table(name, suffix):
    model = READERS[suffix](SAVED / f"{name}.{suffix}")
    expected = np.loadtxt(SAVED / f"{name}.txt", ndmin=2)
    np.testing.assert_allclose(answers(model, houses(SAVED)), expected, atol=1e-9)


def test_pickles_open_in_a_process_that_imported_nothing():
    script = f"""
import json, pickle, pandas as pd
X = pd.read_csv("houses.csv", parse_dates=["sold"])
for name in {NAMES[::-1]}:
    model = pickle.load(open(name + ".pickle", "rb"))
    assert model.predict(X).tolist() == json.load(open(name + ".answers.json"))["predict"]
"""
    assert len(NAMES) == 9
    subprocess.run([sys.executable, "-c", script], cwd=MIXED, check=True)


def test_a_pickle_keeps_the_linear_programs():
    model = READERS["pickle"](MIXED / "LPRulesClassifier.pickle")
    optima = [mo.solve(model.lp_model(label)).objective for label in ("average", "expensive")]
    assert optima == pytest.approx([0.30897875817, 0.30317142857])


def test_unfitted_estimators_can_be_fitted():
    regressor, classifier = READERS["pickle"](MIXED / "unfitted.pickle")
    assert regressor.get_params() == mo.IsotonicRegressor(loss=mo.linear_loss(0.3)).get_params()
    assert classifier.get_params() == mo.MonotoneRuleClassifier(max_rounds=7).get_params()
    assert regressor.fit([0, 1], [3, 4]).predict([0, 1]).tolist() == [3, 4]
