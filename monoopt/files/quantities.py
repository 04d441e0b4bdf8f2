"""A column's cells as numbers, dates or truth values, where all of them can be read one way."""

from collections import Counter
from datetime import time
from decimal import Decimal
from typing import Any

import numpy as np
import pandas as pd

from monoopt._utils.arrays import Array, Mask
from monoopt.errors import InputError, Parameter
from monoopt.files import dates
from monoopt.files.columns import StoredColumn
from monoopt.files.notation import float_if_exact, is_number, is_spreadsheet_error, number

SPOILED_SHARE = 0.05  # more words than this make a column of text, such as 2, 4, more

_TRUTHS = {"false": False, "true": True}
_REMEDY = "Correct it, or empty it if it is missing."


def quantities(column: StoredColumn) -> pd.Series | None:
    """The numbers, dates or truth values, or None if the column holds text."""
    declared = column.sheet.declared
    must_be_numbers = declared.types.get(column.name) == "number"
    if must_be_numbers:  # Weka takes NaN for a missing number, though not for missing text
        column = column.with_missing(column.missing | {"NaN"})
    if len(column.texts) == 0:
        return pd.Series(np.full(len(column.codes), np.nan))
    if column.name in declared.date_formats:
        read = dates.in_format(column.texts, declared.date_formats[column.name])
        if read.hasnans:
            raise column.fault(read.isna(), "is not a date in its declared format.")
        return column.per_row(read)
    if all(text.lower() in _TRUTHS for text in column.texts):
        return column.per_row(pd.array([_TRUTHS[text.lower()] for text in column.texts]))
    if all(isinstance(cell, time) for cell in column.cells):  # as durations since midnight
        return column.per_row(pd.to_timedelta(column.texts))
    if (errors := column.where(is_spreadsheet_error)).any() and _has_few_words(column):
        raise column.fault(errors, f"is an error. {_REMEDY}")
    if (numbers := _numbers(column)) is not None:
        return numbers
    if must_be_numbers:
        raise text_fault(column, "number")
    return _dates(column)


def text_fault(column: StoredColumn, expected: str, *advice: str) -> InputError:
    """The error for a column of text that must hold something else."""
    odd = ~column.where(is_number)
    return column.fault(odd if odd.any() else ~odd, f"is not a {expected}.", *advice)


def _numbers(column: StoredColumn) -> pd.Series | None:
    if not any(map(is_number, column.texts[:1000])):
        return None
    best, *others = sorted(_under_each_mark(column), key=lambda reading: reading.count(None))
    if None in best:
        unread = np.array([found is None for found in best])
        if all(map(is_number, column.texts[unread])):
            raise column.fault(unread, "has the other decimal mark. A column must keep to one.")
        _refuse_spoiled(column, unread, "number")
        return None
    if others and None not in others[0] and others[0] != best:
        differing = np.array([one != other for one, other in zip(best, others[0], strict=True)])
        choice = Parameter("decimal", "."), " or ", Parameter("decimal", ","), "."
        raise column.fault(differing, "may have decimals or thousands. Give the mark: ", *choice)
    return column.per_row(_in_one_unit(column, best))


def _under_each_mark(column: StoredColumn) -> list[list[Any]]:
    """Each cell's number and unit, or None, under each decimal mark that may be the column's."""
    known = column.sheet.decimal
    readings = [_under_mark(column, known or ".")]
    if not column.sheet.options.decimal and (known is None or None in readings[0]):
        readings.append(_under_mark(column, "." if known == "," else ","))
    return readings


def _under_mark(column: StoredColumn, mark: str) -> list[Any]:
    def read(cell: Any, text: str) -> Any:
        if type(cell) is Decimal:
            return float_if_exact(cell), ""
        return (cell, "") if type(cell) in (int, float) else number(text, mark)

    return list(map(read, column.cells, column.texts))


def _in_one_unit(column: StoredColumn, reading: list[Any]) -> Array:
    values, units = zip(*reading, strict=True)
    usual = Counter(units).most_common(1)[0][0]
    odd = [unit != usual and value != 0 for value, unit in reading]
    if any(odd):
        raise column.fault(np.array(odd), "is not in the same unit as the other cells.")
    float_would_round = any(type(value) is int and abs(value) >= 2**53 for value in values)
    return np.array(values, dtype=object if float_would_round else None)


def _dates(column: StoredColumn) -> pd.Series | None:
    given = column.sheet.options.date_format
    if given and not (read := dates.in_format(column.texts, given)).hasnans:
        return column.per_row(read)
    if (undated := ~column.where(dates.is_date)).any():
        _refuse_spoiled(column, undated, "date")
        return None
    if not (read := dates.in_format(column.texts, "ISO8601")).hasnans:
        return column.per_row(read)

    orders = [given] if given else [dates.DAY_FIRST, dates.MONTH_FIRST]
    readings = dates.in_each_order(column.texts, [*orders, dates.YEAR_FIRST])
    fitting = [order for order, read in readings.items() if not read.hasnans]
    if not fitting:
        unread = min((read.isna() for read in readings.values()), key=np.sum)
        cause = "is not a date in a known format with a four-digit year. Correct it, or give "
        raise column.fault(unread, cause, "one such as ", Parameter("date_format", "%d/%m/%y"), ".")
    read, *others = (readings[order] for order in fitting)
    if others and (differing := read != others[0]).any():
        first, second = (Parameter("date_format", order) for order in fitting[:2])
        cause = "may have the day or the month first. Give "
        raise column.fault(differing, cause, first, " or ", second, ".")
    return column.per_row(read)


def _refuse_spoiled(column: StoredColumn, odd: Mask, expected: str) -> None:
    if column.counts[odd].sum() <= column.counts[~odd].sum() and _has_few_words(column):
        raise column.fault(odd, f"is not a {expected}. {_REMEDY}")


def _has_few_words(column: StoredColumn) -> bool:
    """Whether the words, if any, are spoiled cells. Many make a column of text."""
    are_words = np.fromiter(map(_is_word, column.cells, column.texts), dtype=bool)
    words, rows = column.counts[are_words].sum(), column.counts.sum()
    return bool(words <= max(1, SPOILED_SHARE * rows) and 2 * words < rows)


def _is_word(cell: Any, text: str) -> bool:
    kinds = is_number, dates.is_date, is_spreadsheet_error
    return isinstance(cell, str) and not any(is_kind(text) for is_kind in kinds)
