"""Pyomo's components, adapted to models with many rows, some of them equal."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cached_property, wraps
from numbers import Integral
from typing import Any, ParamSpec, TypeVar

import numpy as np
import pyomo.environ as pyo
from numpy.typing import ArrayLike
from pyomo.common.gc_manager import PauseGC
from pyomo.common.modeling import NOTSET
from pyomo.core.base.expression import IndexedExpression
from pyomo.core.base.set import OrderedSetOf
from pyomo.core.base.var import IndexedVar
from pyomo.core.expr import LinearExpression, MonomialTermExpression

from monoopt._utils.arrays import Ints
from monoopt.errors import InputError
from monoopt.inspection.notation import Latex
from monoopt.solvers.pairwise import PairwiseConstraint

Parameters = ParamSpec("Parameters")
Built = TypeVar("Built")

_VALUES = " With reduce=True, what the order alone decides has no variable."
_THRESHOLDS = (
    " A class goes by its number, which model.number gives. Every class is at least 1, so the "
    f"thresholds are 2 to K.{_VALUES}"
)


def without_garbage_collection(build: Callable[Parameters, Built]) -> Callable[Parameters, Built]:
    """Decorate a factory, of whose time the garbage collector would otherwise take a third.

    Parameters
    ----------
    build : function
        The factory.

    Returns
    -------
    function
        The same factory, during which the collector pauses.
    """

    @wraps(build)
    def paused(*args: Parameters.args, **kwargs: Parameters.kwargs) -> Built:
        with PauseGC():
            return build(*args, **kwargs)

    return paused


def weighted_sum(coefficients: ArrayLike, variables: Iterable[Any], constant: float = 0) -> Any:
    """The expression constant + the sum of coefficient x variable, built faster than by ``sum``.

    Parameters
    ----------
    coefficients : array-like
        A number for each variable.
    variables : iterable
        Pyomo variables.
    constant : float, default 0
        The number to add.

    Returns
    -------
    expression
        The linear expression.
    """
    pairs = zip(np.asarray(coefficients, dtype=float).tolist(), variables, strict=True)
    return LinearExpression([constant, *map(MonomialTermExpression, pairs)])


class IndexSet(OrderedSetOf):
    """A sorted Pyomo set of numbers, or of tuples of numbers.

    The members become Python objects only when they are first asked for. They cannot be changed.

    Parameters
    ----------
    *columns : array of int
        One array for each place in a tuple, or a single array of numbers.
    """

    def __init__(self, *columns: Ints) -> None:
        order = np.lexsort(columns[::-1])
        self.columns = [column[order] for column in columns]
        super().__init__(_Members(self.columns), ctype=pyo.Set)

    @property
    def dimen(self) -> int:
        """The length of a member."""
        return len(self.columns)

    def places(self, *columns: Ints) -> Ints:
        """Where some members stand in the set.

        Parameters
        ----------
        *columns : array of int
            One array for each place in a tuple, or a single array of numbers.

        Returns
        -------
        array of int
            The position of each, from 0.
        """
        shape = [column.max(initial=0) + 1 for column in self.columns]
        keys = np.ravel_multi_index(tuple(self.columns), shape)
        return keys.searchsorted(np.ravel_multi_index(columns, shape))


class _Members(Sequence[Any]):
    def __init__(self, columns: list[Ints]) -> None:
        self._columns = columns

    @cached_property
    def _listed(self) -> list[Any]:
        entries = [column.tolist() for column in self._columns]
        return entries[0] if len(entries) == 1 else list(zip(*entries, strict=True))

    @cached_property
    def _hashed(self) -> set[Any]:
        return set(self._listed)

    def __len__(self) -> int:
        return len(self._columns[0])

    def __getitem__(self, place: Any) -> Any:
        return self._listed[place]

    def __iter__(self) -> Iterator[Any]:
        return iter(self._listed)

    def __contains__(self, member: Any) -> bool:
        return member in self._hashed

    def __repr__(self) -> str:
        return repr(self._listed)


def monotone(x: "OrderedVar", dominates: IndexSet) -> PairwiseConstraint:
    """x_i >= x_j wherever row i dominates row j; any further index is the same on both sides."""
    i, j, *k = dominates.columns
    place = x.index_set().places
    name, more = Latex().symbol(x), ",k" if k else ""
    formula = rf"{name}_{{i{more}}} \ge {name}_{{j{more}}} && \forall\, (i,j{more})"
    return PairwiseConstraint(dominates, x.members, place(j, *k), place(i, *k), formula)


def nested(x: "OrderedVar", steps: IndexSet) -> PairwiseConstraint:
    """x_ik >= x_i,k+1: a class that is at least k + 1 is at least k."""
    place = x.index_set().places(*steps.columns)
    name = Latex().symbol(x)
    formula = rf"{name}_{{i,k}} \ge {name}_{{i,k+1}} && \forall\, (i,k)"
    return PairwiseConstraint(steps, x.members, place + 1, place, formula)


class UnknownNameError(InputError, KeyError):
    """A row or a class that the model does not have."""

    __str__ = Exception.__str__  # KeyError would put the message in quotes


def _no_member(family: Any, index: Any, detail: str = "") -> UnknownNameError:
    return UnknownNameError(
        f"{family.name} has no member {index!r}. A row goes by its position from 0, which "
        f"model.position gives from its index label.{detail}"
    )


class OrderedVar(IndexedVar):
    """Variables that order constraints compare, over an `IndexSet` whose first place is a row.

    A row that equals an earlier one, as ``first_equal_row`` tells, gets that one's variables.
    """

    def __init__(self, index: IndexSet, first_equal_row: Ints, **options: Any) -> None:
        super().__init__(index, **options)
        self._first_equal_row = first_equal_row

    def construct(self, data: Any = None) -> None:
        super().construct(data)
        self.members = list(self._data.values())

    def values(self, *sorting: Any, **options: Any) -> Iterator[Any]:
        """The members in the order of the index, without Pyomo's look-up of each."""
        if sorting or options or not self._constructed:
            return super().values(*sorting, **options)
        return iter(self._data.values())

    def _validate_index(self, index: Any) -> Any:
        """Pyomo calls this for an index that has no variable, and looks up what it returns."""
        try:
            return super()._validate_index(self._with_first_equal_row(index))
        except KeyError:
            raise _no_member(self, index, _THRESHOLDS if self.dim() > 1 else _VALUES) from None

    def _processUnhashableIndex(self, index: Any) -> Any:
        """And this for an index with a slice, such as ``d[3, :]``."""
        return super()._processUnhashableIndex(self._with_first_equal_row(index))

    def _with_first_equal_row(self, index: Any) -> Any:
        row, *rest = index if isinstance(index, tuple) and index else (index,)
        if isinstance(row, Integral) and 0 <= int(row) < len(self._first_equal_row):
            first = int(self._first_equal_row[int(row)])
            return (first, *rest) if rest else first
        return index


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

    def _validate_index(self, index: Any) -> Any:
        try:
            return super()._validate_index(index)
        except KeyError:
            raise _no_member(self, index) from None

    def _getitem_when_not_present(self, index: Any) -> Any:
        entries = [int(entry) for entry in (index if isinstance(index, tuple) else (index,))]
        index = tuple(entries) if len(entries) > 1 else entries[0]
        return self._setitem_when_not_present(index, self._function(*entries))
