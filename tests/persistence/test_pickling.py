import copy
import dataclasses
import enum
import pickle
import pickletools

import pandas as pd
import pytest
from estimator_contract import DIRECTIONS, houses
from sklearn.base import clone
from sklearn.exceptions import NotFittedError

import monoopt as mo
from monoopt.persistence import layout

COPIES = [lambda model: pickle.loads(pickle.dumps(model)), copy.deepcopy, copy.copy]


class Grade(enum.Enum):
    POOR = "z"
    GOOD = "a"


class Extended(mo.IsotonicClassifier):
    def __init__(self, tag, classes=None):
        super().__init__(classes=classes)
        self.tag = tag


@pytest.mark.parametrize("copied", COPIES)
def test_a_subclass_with_odd_labels_and_attributes(copied):
    labels = [Grade.POOR, Grade.GOOD]
    model = Extended({"list": 1}, labels).fit([0, 1], pd.Series(labels))
    model.notes_ = {"column": [1]}
    again = copied(model)
    assert (type(again), again.tag, again.notes_) == (Extended, {"list": 1}, {"column": [1]})
    assert again.predict([0, 1]).tolist() == labels
    assert clone(again).get_params() == model.get_params()


@pytest.mark.parametrize("copied", COPIES)
def test_an_unfitted_estimator(copied):
    model = mo.IsotonicRegressor(directions=[-1], loss=mo.linear_loss(0.2))
    assert vars(copied(model)) == vars(model)
    with pytest.raises(NotFittedError):
        copied(model).predict([1])


def test_a_pickle_names_one_module_of_the_package():
    X, y = houses(40)
    for model in mo.LPRulesClassifier(), mo.IsotonicRegressor(loss=mo.linear_loss(0.2)):
        model.set_params(directions=DIRECTIONS).fit(X, y.cat.codes)
        words = {str(argument) for _, argument, _ in pickletools.genops(pickle.dumps(model))}
        assert {word for word in words if "monoopt." in word} == {"monoopt.persistence.pickling"}


def test_a_newer_pickle_is_refused(monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(layout, "VERSION", layout.VERSION + 1)
        newer = pickle.dumps(mo.IsotonicRegressor())
    with pytest.raises(mo.InputError, match="Upgrade"):
        pickle.loads(newer)


@pytest.mark.parametrize("tag", layout.PARTS)
def test_the_format_has_every_field_of_a_part(tag):
    kind, attributes = layout.PARTS[tag]
    fields = getattr(kind, "_fields", None) or [field.name for field in dataclasses.fields(kind)]
    assert sorted(attributes.values()) == sorted(fields)
