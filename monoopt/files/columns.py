"""A column's cells as text or categories. Each distinct cell is looked at once."""

import re
from collections import Counter
from collections.abc import Callable, Sequence, Set
from typing import Any

import numpy as np
import pandas as pd

from monoopt._utils.arrays import Ints, Mask
from monoopt.errors import InputError, did_you_mean
from monoopt.files.notation import DECIMAL_MARKS, fold, number, tidy
from monoopt.files.sheet import Sheet


class StoredColumn:
    """One column of a sheet, whose cells are missing if they spell one of ``missing``.

    ``cells``, ``texts`` and ``counts`` have an entry for each distinct cell that is not missing.
    ``codes`` gives each row's entry, or -1.
    """

    def __init__(self, sheet: Sheet, name: str, stored: pd.Series, missing: Set[str]) -> None:
        self.sheet, self.name, self.stored, self.missing = sheet, name, stored, missing
        try:
            codes, distinct = pd.factorize(stored)
        except TypeError:
            raise InputError(
                f"Column {name!r} holds lists, not single values. Leave it out."
            ) from None
        cells = np.fromiter(distinct.tolist(), dtype=object)
        texts = np.fromiter(map(tidy, cells), dtype=object)
        present = ~np.fromiter(map(missing.__contains__, texts), dtype=bool)
        self.cells, self.texts = cells[present], texts[present]
        self.codes = np.append(np.where(present, present.cumsum() - 1, -1), -1)[codes]
        self.counts = np.bincount(self.codes + 1, minlength=1)[1:]

    def text(self) -> pd.Series:
        """The cells without their padding."""
        return self.per_row(self.texts)

    def labels(self) -> pd.Series:
        """Unordered categories. Spellings that differ in letter case take the commonest one."""
        spelling: dict[str, str] = {}
        for text in self.texts[np.argsort(-self.counts, kind="stable")]:
            spelling.setdefault(fold(text), text)
        return self.per_row(pd.Categorical([spelling[fold(text)] for text in self.texts]))

    def among(self, categories: Sequence[Any], what: str, ordered: bool = True) -> pd.Series:
        """Each cell as the category that it spells. ``what`` names the categories in messages."""
        column = self.sparing(categories)
        places = column.places_in(categories)
        if (unknown := places < 0).any():
            hint = did_you_mean(column.texts[unknown.argmax()], categories)
            raise column.fault(unknown, f"is not among {what}. {hint}")
        return column.per_row(pd.Categorical.from_codes(places, categories, ordered))

    def respelled(self, values: Sequence[Any]) -> pd.Series:
        """Each cell as the value that it spells, or else as its own text."""
        column = self.sparing(values)
        found = zip(column.places_in(values), column.texts, strict=True)
        spelled = (text if place < 0 else values[place] for place, text in found)
        return column.per_row(pd.Categorical(np.fromiter(spelled, dtype=object)))

    def places_in(self, values: Sequence[Any]) -> Ints:
        """For each distinct cell, the place of the value that it spells, or -1."""
        places = np.full(len(self.texts), -1)
        for spelling in (tidy, fold, _as_number):
            keys = list(map(spelling, values))
            counts = Counter(keys)
            place_of = {key: place for place, key in enumerate(keys) if counts[key] == 1}
            left = places < 0
            places[left] = [place_of.get(spelling(text), -1) for text in self.texts[left]]
        return places

    def sparing(self, values: Sequence[Any]) -> "StoredColumn":
        """The column in which these values are not missing: NA may be a category."""
        return self.with_missing(self.missing - set(map(tidy, values)))

    def with_missing(self, missing: Set[str]) -> "StoredColumn":
        same = missing == self.missing
        return self if same else StoredColumn(self.sheet, self.name, self.stored, missing)

    def where(self, test: Callable[[str], Any]) -> Mask:
        """The distinct cells whose text passes a test."""
        return np.fromiter(map(test, self.texts), dtype=bool)

    def per_row(self, values: Any) -> pd.Series:
        """A value per row, from one for each distinct cell."""
        values = getattr(values, "array", values)
        return pd.Series(pd.api.extensions.take(values, self.codes, allow_fill=True))

    def fault(self, cells: Mask, *cause: Any) -> InputError:
        """The error that names the first row with one of these distinct cells."""
        row = int(np.append(cells, False)[self.codes].argmax())
        text = self.texts[self.codes[row]]
        shown = text if len(text) <= 60 else text[:57] + "..."
        start = f"Column {self.name!r}, ", self.sheet.where(row), f": {shown!r} "
        return InputError(*start, *cause, column=self.name)


def _as_number(category: Any) -> Any:
    """The number that a category spells, since a spreadsheet saves 007 as 7 and 1.50 as 1.5."""
    text = tidy(category)
    readings = {number(text, mark) for mark in DECIMAL_MARKS} - {None}
    return readings.pop() if len(readings) == 1 else text


def canonical(categories: Sequence[Any]) -> list[Any]:
    """Categories as integers if they are all written as such, and otherwise as they are."""
    texts = list(map(tidy, categories))
    whole = all(re.fullmatch(r"0|-?[1-9][0-9]{0,14}", text) for text in texts)
    return list(map(int, texts)) if whole else list(categories)
