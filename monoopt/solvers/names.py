"""The names of a model's variables and constraints, with rows called as the user calls them."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from monoopt.errors import plain


class RowLabels(NamedTuple):
    """Kept on an index set as ``row_labels``: which ``places`` of its tuples hold a row."""

    labels: Sequence[Any]
    places: tuple[int, ...]


def row_labels_by_place(family: Any) -> dict[int, Sequence[Any]]:
    """The places in a family's index that hold a row, each with the labels of the rows."""
    found: dict[int, Sequence[Any]] = {}
    start = 0
    for factor in family.index_set().subsets() if family.is_indexed() else ():
        if (rows := getattr(factor, "row_labels", None)) is not None:
            found |= {start + place: rows.labels for place in rows.places}
        if not isinstance(factor.dimen, int):
            break
        start += factor.dimen
    return found


def index_of(member: Any) -> Any:
    """The index of a variable or a constraint, with each row's position replaced by its label."""
    entries = _labelled(member.parent_component(), member.index())
    return tuple(entries) if isinstance(member.index(), tuple) else entries[0]


def name_of(member: Any) -> str:
    """A name such as ``monotone[firm4,firm1,2]``."""
    family = member.parent_component()
    return name_at(family, member.index()) if row_labels_by_place(family) else str(member.name)


def name_at(family: Any, index: Any) -> str:
    """The same from a family and an index, where the member may not have been made yet."""
    words = [str(e) if str(e).isprintable() else repr(e) for e in _labelled(family, index)]
    return f"{family.name}[{','.join(words)}]"


def row_label(labels: Sequence[Any], position: int) -> Any:
    """A row's label as the user would type it. That of a MultiIndex is a tuple."""
    label = labels[position]
    return tuple(map(plain, label)) if isinstance(label, tuple) else plain(label)


def _labelled(family: Any, index: Any) -> list[Any]:
    entries = list(index) if isinstance(index, tuple) else [index]
    for place, labels in row_labels_by_place(family).items():
        entries[place] = row_label(labels, entries[place])
    return entries
