"""Constraints that compare two variables each, held as arrays until someone looks at them."""

from collections.abc import Iterable, Sequence
from typing import Any

from pyomo.common.gc_manager import PauseGC
from pyomo.core.base.constraint import IndexedConstraint

from monoopt._utils.arrays import Ints


class PairwiseConstraint(IndexedConstraint):
    """The family ``variables[lesser[n]] <= variables[greater[n]]``, in the order of its index.

    To make Pyomo's object for each member, and to read it back, costs more than to solve the
    model. So the members are made only when anything first asks for one, and from then on this is
    an ordinary family. Until then it is ``pending``, and `solve` reads the arrays.
    ``formula`` is the family in LaTeX, up to its set, which saves `latex` from making them.
    """

    def __init__(
        self, index: Any, variables: Sequence[Any], lesser: Ints, greater: Ints, formula: str
    ) -> None:
        super().__init__(index)
        self.variables = variables
        self.lesser = lesser
        self.greater = greater
        self.formula = formula
        self._as_made: list[tuple[Any, Any]] = []  # each member with its expression
        del self._data  # Pyomo keeps the members there, so `__getattr__` hears of every use

    @property
    def pending(self) -> bool:
        return "_data" not in vars(self)

    def __getattr__(self, name: str) -> Any:
        if name != "_data" or "_as_made" not in vars(self):
            raise AttributeError(f"{type(self).__name__} has no attribute {name!r}")
        self._make_members()
        return self._data

    def _make_members(self) -> None:
        members = {}
        pairs = zip(self.index_set(), self.lesser.tolist(), self.greater.tolist(), strict=True)
        with PauseGC():
            for index, low, high in pairs:
                member = self._ComponentDataClass(self.variables[low] <= self.variables[high], self)
                member._index = index
                members[index] = member
            self._as_made = [(member, member.expr) for member in members.values()]
        self._data = members

    def members(self) -> list[Any]:
        """The members as they were first made, whatever has become of them since."""
        if self.pending:
            self._make_members()
        return [member for member, _ in self._as_made]

    def is_rewritten(self) -> bool:
        """Whether any member has been given another expression."""
        return any(member.expr is not expression for member, expression in self._as_made)


def is_pending(family: Any) -> bool:
    return type(family) is PairwiseConstraint and family.pending


def count_constraints(entries: Iterable[Any]) -> int:
    """How many constraints there are, if each pairwise family counts with its members."""
    return sum(len(row.lesser) if type(row) is PairwiseConstraint else 1 for row in entries)


def listed_one_by_one(entries: Iterable[Any], keep_pending: bool = False) -> list[Any]:
    """Constraints, with each pairwise family among them replaced by its members."""
    constraints = []
    for entry in entries:
        if type(entry) is PairwiseConstraint and not (keep_pending and entry.pending):
            constraints += entry.members()
        else:
            constraints.append(entry)
    return constraints
