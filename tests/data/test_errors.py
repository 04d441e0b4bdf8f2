import pickle

import numpy as np
import pytest

import monoopt as mo
from monoopt.errors import Advice, Parameter, Rows


def test_an_error_names_its_rows_and_its_parameter():
    with pytest.raises(mo.InputError) as caught:
        mo.relabel([0, 1, 2], [1, 2, 3], sample_weight=[-1, 1, -1])
    error = caught.value
    assert str(error) == "sample_weight is negative in rows 0, 2 (counting from 0)."
    assert (error.rows, error.column, error.parameter) == ([0, 2], None, "sample_weight")


def test_an_error_names_its_column():
    with pytest.raises(mo.InputError) as caught:
        mo.relabel({"town": ["a", "b"]}, [1, 2])
    assert caught.value.column == "town"


@pytest.mark.parametrize("kind", [mo.InputError, mo.InfeasibleError, mo.DirectionWarning])
def test_the_fields_survive_pickling(kind):
    parts = Rows([np.int64(4)]), ": use ", Parameter("solver", "cbc"), Advice("end", " {now}.")
    copy = pickle.loads(pickle.dumps(kind(*parts, column="age")))
    assert type(copy) is kind
    assert copy.args == ('row 4: use solver="cbc" {now}.',)
    assert (copy.parts, copy.rows, copy.column, copy.parameter) == (parts, [4], "age", "solver")
