"""A column's cells as numbers, dates or categories. Each distinct cell is looked at once."""

import re
from collections import Counter
from collections.abc import Callable, Sequence
from decimal import Decimal
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from monoopt._utils.arrays import Array, Mask
from monoopt.errors import InputError, did_you_mean
from monoopt.files import dates, notation
from monoopt.files.notation import DECIMAL_MARKS, fold, tidy
from monoopt.files.sheet import Sheet

SPOILED_SHARE = 0.05  # more odd cells than this make a column of text, such as 2, 4, more
_TRUTHS = {"false": False, "true": True}
_LEADING_ZERO = re.compile(r"0\d+")


class StoredColumn:
    """One column of a sheet, and each way to read it."""

    def __init__(self, sheet: Sheet, place: int, cells: pd.Series) -> None:
        self.sheet, self.name = sheet, sheet.names[place]
        try:
            codes, distinct = pd.factorize(cells)
        except TypeError:
            raise InputError(f"Column {self.name!r} holds lists, not single values.") from None
        self._cells: list[Any] = [*distinct.tolist(), None]  # an empty cell has the code -1
        self._codes = codes
        self._texts = np.fromiter(map(tidy, self._cells), dtype=object)
        self._present = ~np.fromiter(map(sheet.missing.__contains__, self._texts), dtype=bool)

    def quantities(self) -> pd.Series | None:
        """The numbers, dates or truth values, or None if the column holds text."""
        texts = self._texts[self._present]
        if len(texts) == 0:
            return pd.Series(np.full(len(self._codes), np.nan))
        if date_format := self.sheet.declared.date_formats.get(self.name):
            read = dates.in_format(texts, date_format)
            if read.hasnans:
                raise self._fault(
                    self._marking(read.isna()), "is not a date in its declared format."
                )
            return self._spread(read)
        if all(text.lower() in _TRUTHS for text in texts):
            return self._spread(pd.array([_TRUTHS[text.lower()] for text in texts]))
        errors = self._where(notation.is_spreadsheet_error)
        if errors.any() and self._has_few_words():
            raise self._fault(errors, "is an error. Correct it, or empty it if it is missing.")
        numbers = self._numbers()
        if numbers is None and self.sheet.declared.types.get(self.name) == "number":
            raise self.refuse_text("number")
        return self._dates() if numbers is None else numbers

    def is_identifier(self) -> bool:
        """Whether these are whole numbers of which some would lose a leading zero."""
        texts = self._texts[self._present]
        return any(map(_LEADING_ZERO.fullmatch, texts)) and all(map(str.isalnum, texts))

    def refuse_text(self, expected: str) -> InputError:
        """The error for a column of text that must hold something else."""
        odd = self._present & ~np.fromiter(map(notation.is_number, self._texts), dtype=bool)
        return self._fault(odd if odd.any() else self._present, f"is not a {expected}.")

    def text(self) -> pd.Series:
        """The cells without their padding."""
        return self._spread(self._texts[self._present])

    def labels(self) -> pd.Series:
        """Unordered categories. Spellings that differ in letter case take the commonest one."""
        texts, counts = self._texts[self._present], self._counts[self._present]
        folded = np.fromiter(map(fold, texts), dtype=object)
        commonest_last = np.argsort(-counts, kind="stable")[::-1]
        spelling = dict(zip(folded[commonest_last], texts[commonest_last], strict=True))
        return self._spread(pd.Categorical([spelling[key] for key in folded]))

    def among(self, categories: Sequence[Any], what: str, ordered: bool = True) -> pd.Series:
        """Each cell as the category that it spells. ``what`` names the categories in messages."""
        codes = np.full(len(self._texts), -1)
        for spelling in (tidy, fold, _as_number):
            keys = list(map(spelling, categories))
            counts = Counter(keys)
            code_of = {key: code for code, key in enumerate(keys) if counts[key] == 1}
            unmatched = (codes < 0) & (self._present | (spelling is tidy))  # NA may be a category
            codes[unmatched] = [code_of.get(spelling(text), -1) for text in self._texts[unmatched]]
        if (unknown := self._present & (codes < 0)).any():
            hint = did_you_mean(self._texts[unknown.argmax()], categories)
            raise self._fault(unknown, f"is not among {what}. {hint}")
        return pd.Series(pd.Categorical.from_codes(codes[self._codes], categories, ordered))

    @cached_property
    def _counts(self) -> Array:
        return np.bincount(self._codes[self._codes >= 0], minlength=len(self._cells))

    def _numbers(self) -> pd.Series | None:
        places = self._present.nonzero()[0].tolist()
        if not any(map(notation.is_number, self._texts[places[:1000]])):
            return None
        readings = {}
        for mark in self.sheet.options.decimal or self._likely_marks():
            readings[mark] = [self._number(place, mark) for place in places]
            if mark == self.sheet.decimal and None not in readings[mark]:
                break
        best, *others = sorted(readings.values(), key=lambda reading: reading.count(None))
        if None in best:
            odd = self._marking([found is None for found in best])
            if all(map(notation.is_number, self._texts[odd])):
                raise self._fault(odd, "has the other decimal mark. A column must keep to one.")
            self._refuse_unless_text(odd, "number")
            return None
        if others and None not in others[0] and others[0] != best:
            spell = self.sheet.options.spell
            raise self._fault(
                self._marking([one != other for one, other in zip(best, others[0], strict=True)]),
                f"may have decimals or thousands. Give the decimal mark: {spell('decimal', '.')} "
                f"or {spell('decimal', ',')}.",
            )
        values, units = zip(*best, strict=True)
        if len(set(units)) > 1:
            usual = Counter(units).most_common(1)[0][0]
            odd = self._marking([unit != usual and value != 0 for value, unit in best])
            if odd.any():
                raise self._fault(odd, "is not in the same unit as the other cells.")
        return self._spread(_exact(values))

    def _likely_marks(self) -> list[str]:
        return sorted(DECIMAL_MARKS, key=lambda mark: mark != self.sheet.decimal)

    def _number(self, place: int, mark: str) -> Any:
        cell = self._cells[place]
        if type(cell) in (int, float, Decimal):
            return notation.float_if_exact(cell) if type(cell) is Decimal else cell, ""
        return notation.number(self._texts[place], mark)

    def _dates(self) -> pd.Series | None:
        texts, options = self._texts[self._present], self.sheet.options
        if (
            options.date_format
            and not (given := dates.in_format(texts, options.date_format)).hasnans
        ):
            return self._spread(given)
        dated = np.fromiter(map(dates.is_date, texts), dtype=bool)
        if not dated.all():
            self._refuse_unless_text(self._marking(~dated), "date")
            return None
        if not (standard := dates.in_format(texts, "ISO8601")).hasnans:
            return self._spread(standard)
        orders = (
            [options.date_format] if options.date_format else [dates.DAY_FIRST, dates.MONTH_FIRST]
        )
        readings = dates.in_each_order(texts, [*orders, dates.YEAR_FIRST])
        whole = {order: read for order, read in readings.items() if not read.hasnans}
        if not whole:
            unread = min((read.isna() for read in readings.values()), key=np.sum)
            raise self._fault(
                self._marking(unread),
                "is not a date in a known format with a four-digit year. Correct it, or give the "
                f"format, as in {options.spell('date_format', '%d/%m/%y')}.",
            )
        first, *others = whole.values()
        if others and not first.equals(others[0]):
            choices = " or ".join(options.spell("date_format", order) for order in whole)
            raise self._fault(
                self._marking(first != others[0]),
                f"may have the day or the month first. Give {choices}.",
            )
        return self._spread(first)

    def _refuse_unless_text(self, odd: Mask, expected: str) -> None:
        if 2 * self._rows(odd) <= self._rows(self._present) and self._has_few_words():
            raise self._fault(
                odd, f"is not a {expected}. Correct it, or empty it if it is missing."
            )

    def _has_few_words(self) -> bool:
        """Whether the words, if any, are spoiled cells. Many make a column of text."""
        typed_as_text = np.array([isinstance(cell, str) for cell in self._cells])
        words = self._rows(typed_as_text & self._where(_is_word))
        rows = self._rows(self._present)
        return words <= max(1, SPOILED_SHARE * rows) and 2 * words < rows

    def _where(self, test: Callable[[str], bool]) -> Mask:
        return self._present & np.fromiter(map(test, self._texts), dtype=bool)

    def _rows(self, marked: Mask) -> int:
        return int(self._counts[marked].sum())

    def _marking(self, among_present: Any) -> Mask:
        marked = self._present.copy()
        marked[self._present] = among_present
        return marked

    def _spread(self, values: Any) -> pd.Series:
        """A value per row, from one for each distinct cell that is not missing."""
        places = np.where(self._present, self._present.cumsum() - 1, -1)[self._codes]
        values = getattr(values, "array", values)
        return pd.Series(pd.api.extensions.take(values, places, allow_fill=True))

    def _fault(self, marked: Mask, fault: str) -> InputError:
        row = int(marked[self._codes].argmax())
        text = self._texts[self._codes[row]]
        shown = text if len(text) <= 60 else text[:57] + "..."
        return InputError(f"Column {self.name!r}, {self.sheet.where(row)}: {shown!r} {fault}")


def _is_word(text: str) -> bool:
    return not (
        notation.is_number(text) or dates.is_date(text) or notation.is_spreadsheet_error(text)
    )


def _as_number(category: Any) -> Any:
    """The number that a category spells, since a spreadsheet saves 007 as 7 and 1.50 as 1.5."""
    text = tidy(category)
    readings = {notation.number(text, mark) for mark in DECIMAL_MARKS} - {None}
    return readings.pop() if len(readings) == 1 else text


def _exact(numbers: Sequence[int | float]) -> Array:
    """The numbers in a plain array, unless a float might round one of them."""
    large = any(type(number) is int and abs(number) >= 2**53 for number in numbers)
    return np.array(numbers, dtype=object if large else None)


def canonical(categories: Sequence[Any]) -> list[Any]:
    """Categories as integers if they are all written as such, and otherwise as they are."""
    texts = list(map(tidy, categories))
    whole = all(re.fullmatch(r"0|-?[1-9][0-9]{0,14}", text) for text in texts)
    return list(map(int, texts)) if whole else list(categories)
