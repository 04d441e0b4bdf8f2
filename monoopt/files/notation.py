"""How people write names, numbers, dates and missing values in a cell."""

import re
import unicodedata
import warnings
from collections.abc import Iterable
from typing import Any

import pandas as pd
from pandas.tseries.api import guess_datetime_format

MISSING = frozenset(["", "?", "NA", "na", "N/A", "n/a", "#N/A", "NaN", "nan", "NULL", "null"])
FORMULA_GUARD = "'"  # before a cell's text, it keeps a spreadsheet from running it

_GUARDED = re.compile(f"^{FORMULA_GUARD} ?(?=[=+@-])")
_CURRENCY = "[$€£¥₹]"
_DATE = re.compile(
    r"\d{4}([-/.]\d\d?){1,2}(?!\d)|\d\d?[-/.]\d\d?[-/.]\d\d|\d\d?/\d{4}$"
    r"|(\d\d?[-. ]+)?(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*[-. ]+\d\d?\W*\d\d",
    re.IGNORECASE,
)


def _number_pattern(mark: str, thousands: str) -> re.Pattern[str]:
    grouped = rf"[1-9]\d{{0,2}}(?P<gap>[{thousands} '\u2019])\d{{3}}(?:(?P=gap)\d{{3}})*"
    digits = rf"(?:(?:\d+|{grouped})(?:[{mark}]\d*)?|[{mark}]\d+)(?:e[-+]?\d+)?|inf(?:inity)?"
    return re.compile(
        rf"(?P<open>\()?(?P<sign>[-+\u2212])?(?:(?P<before>{_CURRENCY}) ?(?P<late>-)?)?"
        rf"(?P<digits>{digits})(?P<last>-)?(?: ?(?P<after>{_CURRENCY}|%))?(?(open)\))",
        re.IGNORECASE,
    )


_NUMBER = {".": _number_pattern(".", ","), ",": _number_pattern(",", ".")}
DECIMAL_MARKS = tuple(_NUMBER)


def tidy(cell: Any) -> str:
    """A cell as text, without padding or the differences that nobody can see."""
    if not isinstance(cell, str):
        whole = isinstance(cell, float) and cell.is_integer()
        return "" if cell is None else str(int(cell) if whole else cell).removesuffix(" 00:00:00")
    text = " ".join(unicodedata.normalize("NFC", cell).split())
    return _GUARDED.sub("", text) if text.startswith(FORMULA_GUARD) else text


def fold(cell: Any) -> str:
    """What all spellings of a name or a category share: ``High.`` and ``HIGH``, 2 and 2.0."""
    text = unicodedata.normalize("NFKC", tidy(cell)).casefold()
    text = text.removesuffix(".") or text
    return re.sub(r"^(-?\d+)[.,]0{1,2}$", r"\1", text) if text.endswith("0") else text


def number(text: str, mark: str) -> tuple[int | float, str] | None:
    """The number written with this decimal mark, and its currency or percent sign; or None.

    >>> number("1.234,5 €", ","), number("(12%)", "."), number("1,5", ".")
    ((1234.5, '€'), (-0.12, '%'), None)
    """
    whole, _, fraction = text.partition(mark)
    if fraction.isdecimal() and whole.isdecimal():  # the commonest kind needs no pattern
        return float(f"{whole}.{fraction}"), ""
    found = _NUMBER[mark].fullmatch(text)
    if found is None:
        return None
    bracket, sign, before, late_sign, digits, gap, last_sign, after = found.groups()
    digits = (digits.replace(gap, "") if gap else digits).replace(mark, ".")
    value = int(digits) if digits.isdecimal() and len(digits) < 300 else float(digits)
    if after == "%":
        value = float(f"{value / 100:.15g}")  # 1.1% is the very 0.011 that a workbook holds
    negative = bracket or late_sign or last_sign or (sign and sign != "+")
    return -value if negative else value, before or after or ""


def is_number(text: str) -> bool:
    return any(pattern.fullmatch(text) for pattern in _NUMBER.values())


def marks_shown(cells: Iterable[str]) -> set[str]:
    """The decimal marks that some cell proves, by being a number under that mark alone."""
    fitting = ([mark for mark in _NUMBER if number(cell, mark)] for cell in cells)
    return {marks[0] for marks in fitting if len(marks) == 1}


def is_date(text: str) -> bool:
    """Whether this begins as a date does."""
    return _DATE.match(text) is not None


def date_formats(text: str) -> list[str]:
    """Each format that a column with this date may be in. A year must have four digits."""
    if text[:4].isdigit():
        return ["ISO8601"]
    with warnings.catch_warnings(action="ignore"):  # pandas remarks when it overrules dayfirst
        guesses = [guess_datetime_format(text, dayfirst=first) for first in (True, False)]
    formats = [guess for guess in guesses if guess and "%Y" in guess]
    # "May" is both a month's name and its abbreviation.
    return list(dict.fromkeys(formats + [guess.replace("%B", "%b") for guess in formats]))


def dates(texts: Any, date_format: str) -> pd.DatetimeIndex:
    """The dates, in UTC if they name a zone, and NaT for each text not in this format."""
    return pd.to_datetime(texts, format=date_format, errors="coerce", utc=True).tz_convert(None)
