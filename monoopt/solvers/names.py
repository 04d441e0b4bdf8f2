"""The names of a model's variables and constraints, with rows called as the user calls them."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from monoopt.errors import plain


class RowLabels(NamedTuple):
    """Kept on an index set as ``row_labels``: which ``places`` of its tuples hold a row."""

    labels: Sequence[Any]
    places: tuple[int, ...]


def index_of(member: Any) -> Any:
    """The index of a variable or a constraint, with each row's position replaced by its label."""
    family, index = member.parent_component(), member.index()
    if not family.is_indexed():
        return index
    entries = list(index) if isinstance(index, tuple) else [index]
    start = 0
    for factor in family.index_set().subsets():
        if (rows := getattr(factor, "row_labels", None)) is not None:
            for place in rows.places:
                entries[start + place] = plain(rows.labels[entries[start + place]])
        if not isinstance(factor.dimen, int):
            break
        start += factor.dimen
    return tuple(entries) if isinstance(index, tuple) else entries[0]


def name_of(member: Any) -> str:
    """A name such as ``monotone[firm4,firm1,2]``."""
    index = index_of(member)
    if index == member.index():
        return str(member.name)
    entries = index if isinstance(member.index(), tuple) else (index,)
    return f"{member.parent_component().name}[{','.join(map(str, entries))}]"
