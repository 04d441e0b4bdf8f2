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
    index = member.index()
    entries = list(index) if isinstance(index, tuple) else [index]
    for place, labels in row_labels_by_place(member.parent_component()).items():
        entries[place] = plain(labels[entries[place]])
    return tuple(entries) if isinstance(index, tuple) else entries[0]


def name_of(member: Any) -> str:
    """A name such as ``monotone[firm4,firm1,2]``."""
    index = index_of(member)
    if not row_labels_by_place(member.parent_component()):
        return str(member.name)
    entries = index if isinstance(member.index(), tuple) else (index,)
    words = [str(entry) if str(entry).isprintable() else repr(entry) for entry in entries]
    return f"{member.parent_component().name}[{','.join(words)}]"
