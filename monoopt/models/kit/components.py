"""Pyomo's components, adapted to models with many rows, some of them equal."""

from collections.abc import Callable
from functools import partial, wraps
from numbers import Integral
from typing import Any, ParamSpec, TypeVar

import numpy as np
import pyomo.environ as pyo
from pyomo.common.gc_manager import PauseGC
from pyomo.common.modeling import NOTSET
from pyomo.core.base.expression import IndexedExpression
from pyomo.core.base.var import IndexedVar

from monoopt._utils.arrays import Ints
from monoopt.data import Sample

Parameters = ParamSpec("Parameters")
Built = TypeVar("Built")


def without_garbage_collection(build: Callable[Parameters, Built]) -> Callable[Parameters, Built]:
    """Decorate a factory, of whose time the garbage collector would otherwise take a third."""

    @wraps(build)
    def paused(*args: Parameters.args, **kwargs: Parameters.kwargs) -> Built:
        with PauseGC():
            return build(*args, **kwargs)

    return paused


def index_set(*columns: Ints) -> Any:
    """A sorted Pyomo set of numbers, from one array; or of tuples, from one array per place."""
    order = np.lexsort(columns[::-1])
    entries = [column[order].tolist() for column in columns]
    members = entries[0] if len(entries) == 1 else list(zip(*entries, strict=True))
    return pyo.Set(initialize=members, dimen=len(columns))


def monotone(x: Any, dominates: Any) -> Any:
    """x_i >= x_j wherever row i dominates row j; any further index is the same on both sides."""
    return pyo.Constraint(dominates, rule=partial(_monotone, x))


def _monotone(x: Any, _: Any, i: int, j: int, *k: int) -> Any:
    return x[i, *k] >= x[j, *k]


def nested(x: Any, steps: Any) -> Any:
    """x_ik >= x_i,k+1: a class that is at least k + 1 is at least k."""
    return pyo.Constraint(steps, rule=partial(_nested, x))


def _nested(x: Any, _: Any, i: int, k: int) -> Any:
    return x[i, k] >= x[i, k + 1]


class SharedVar(IndexedVar):
    """Variables whose index starts with a row. A row that equals an earlier one gets that one's."""

    def __init__(self, sample: Sample, index: Any, **options: Any) -> None:
        super().__init__(index, **options)
        self._first_equal_row = sample.first_row[sample.point]

    def _validate_index(self, index: Any) -> Any:
        """Pyomo calls this for an index that has no variable, and looks up what it returns."""
        row, *rest = index if isinstance(index, tuple) and index else (index,)
        if isinstance(row, Integral) and 0 <= int(row) < len(self._first_equal_row):
            first = int(self._first_equal_row[int(row)])
            index = (first, *rest) if rest else first
        return super()._validate_index(index)


class LazyExpression(IndexedExpression):
    """Named expressions, each made by ``function(*index)`` when it is first asked for.

    ``formula`` is their definition in LaTeX, which saves `latex` from making them all.
    """

    def __init__(self, *index: Any, function: Callable[..., Any], formula: str = "") -> None:
        super().__init__(*index, rule=NOTSET)  # with no rule, Pyomo would fill in None for each
        self._function = function
        self.formula = formula

    def __len__(self) -> int:
        return len(self.index_set())

    def __contains__(self, index: Any) -> bool:
        return index in self.index_set()

    def _getitem_when_not_present(self, index: Any) -> Any:
        entries = [int(entry) for entry in (index if isinstance(index, tuple) else (index,))]
        index = tuple(entries) if len(entries) > 1 else entries[0]
        return self._setitem_when_not_present(index, self._function(*entries))
