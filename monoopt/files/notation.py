"""How people write names, numbers and missing values in a cell."""

import re
import unicodedata
from collections.abc import Iterable
from decimal import Decimal
from itertools import chain, count
from typing import Any

MISSING = frozenset(["", "?", "NA", "na", "N/A", "n/a", "#N/A", "NaN", "nan", "NULL", "null"])
FORMULA_GUARD = "'"  # before a cell's text, it keeps a spreadsheet from running it

_GUARDED = re.compile(f"^{FORMULA_GUARD} ?(?=[=+@-])")
_CURRENCY = "[$€£¥₹]"
_SPREADSHEET_ERROR = re.compile(r"#\S+[!?]|#{3,}|Err:\d{3}")  # such as #DIV/0!, in any language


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


def is_spreadsheet_error(text: str) -> bool:
    return _SPREADSHEET_ERROR.fullmatch(text) is not None


def float_if_exact(number: Decimal | str) -> float | Decimal:
    """The float that is written with the same digits, or else the decimal itself."""
    rounded = float(number)
    return rounded if Decimal(repr(rounded)) == Decimal(number) else Decimal(number)


def unused_name(name: str, taken: Iterable[str]) -> str:
    """The name, with a number after it if it is taken."""
    folded = set(map(fold, taken))
    candidates = chain([name], (f"{name}_{number}" for number in count(2)))
    return next(candidate for candidate in candidates if fold(candidate) not in folded)
