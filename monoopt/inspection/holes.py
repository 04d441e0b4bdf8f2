"""Formulas with a hole in the place of each index and number, so that they can be compared."""

import re
from collections.abc import Iterator, Mapping, Sequence
from numbers import Integral
from typing import Any, NamedTuple

_MARK = re.compile("\0([0-9]+)\0")


class Hole(NamedTuple):
    kind: str  # "index", "number", "coefficient", "constant" or "range"
    value: Any
    name: str = ""  # of a range
    family: Any = None  # that an index belongs to
    row_labels: Any = None  # if the index is a row
    letters: tuple[str, ...] = ()  # of the sums within which a number varies

    @property
    def is_row(self) -> bool:
        return self.row_labels is not None


class Holes:
    """Keeps holes, and gives each a mark that stands for it in the text of a formula."""

    def __init__(self) -> None:
        self._holes: list[Hole] = []

    def mark(self, hole: Hole) -> str:
        self._holes.append(hole)
        return f"\0{len(self._holes) - 1}\0"

    def grouped(self, formulas: list[str]) -> Iterator[tuple[list[int], Any, list[Any]]]:
        """For each pattern: which formulas have it, its text, and what they hold in each hole."""
        groups: dict[tuple[str, ...], dict[int, list[Hole]]] = {}
        for place, formula in enumerate(formulas):
            pieces = _MARK.split(formula)
            holes = [self._holes[int(number)] for number in pieces[1::2]]
            groups.setdefault(tuple(pieces[::2]), {})[place] = holes
        for texts, group in groups.items():
            yield list(group), texts, list(zip(*group.values(), strict=True))


def varies(column: Sequence[Hole]) -> bool:
    """Whether the formulas of a pattern differ in what they hold in one hole."""
    return any(hole.value != column[0].value for hole in column)


def letter_of(
    column: Sequence[Hole], by_letter: Mapping[str, Sequence[Any]], shifted: bool = True
) -> str:
    """The letter whose values an index has, or has after a shift, as in k+1; or no letter."""
    values = [hole.value for hole in column]
    for letter, others in by_letter.items():
        if values == list(others):
            return letter
    for letter, others in by_letter.items():
        if shifted and all(isinstance(value, Integral) for value in (*values, *others)):
            shifts = {value - other for value, other in zip(values, others, strict=True)}
            if len(shifts) == 1:
                return f"{letter}{shifts.pop():+}"
    return ""


def filled_in(texts: Sequence[str], fillings: Sequence[str]) -> str:
    """The text of a pattern, with something put into each hole."""
    return texts[0] + "".join(map(str.__add__, fillings, texts[1:]))
