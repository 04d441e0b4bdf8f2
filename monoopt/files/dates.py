"""Dates and times as people write them. No cell's reading depends on which row comes first."""

import re
from collections.abc import Sequence

import numpy as np
import pandas as pd

from monoopt._utils.arrays import Array

_MONTH = "(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*"
_WEEKDAY = "(?:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*,? )?"
_START = re.compile(
    r"\d{4}([-/.]\d\d?){1,2}(?!\d)|\d\d?[-/.]\d\d?[-/.]\d\d|\d\d?/\d{4}$"
    rf"|\d\d?-{_MONTH}-\d\d|{_WEEKDAY}(\d\d?[-. ]+)?{_MONTH}[-. ]+\d\d?\W*\d\d",
    re.IGNORECASE,
)
_CLOCK = r"\d\d?(?:(?::\d\d){1,2}(?:\.\d+)?(?: ?[ap]m)?| ?[ap]m)"
_ZONE = r" ?(?:z|utc|gmt|[-+]\d\d(?::?\d\d)?)"
_DAY_AND_TIME = re.compile(rf"{_WEEKDAY}(.*?)(?:[t, ]+({_CLOCK}(?:{_ZONE})?))?", re.IGNORECASE)
_PUNCTUATION = re.compile(r"[-/., ]+")

# A column keeps to one of these orders, apart from the forms that leave no doubt.
DAY_FIRST, MONTH_FIRST, YEAR_FIRST = "%d/%m/%Y", "%m/%d/%Y", "%Y/%m/%d"
_BEYOND_DOUBT = ["%d %b %Y", "%d %B %Y", "%b %d %Y", "%B %d %Y", "%b %Y", "%B %Y", "%m %Y", "%Y %m"]


def is_date(text: str) -> bool:
    """Whether this begins as a date does."""
    return _START.match(text) is not None


def in_format(texts: Sequence[str] | Array, date_format: str) -> pd.DatetimeIndex:
    """The dates, in UTC if they name a zone, and NaT for each text not in this format."""
    return pd.to_datetime(texts, format=date_format, errors="coerce", utc=True).tz_convert(None)


def in_each_order(texts: Array, orders: Sequence[str]) -> dict[str, pd.DatetimeIndex]:
    """The dates under each order of day, month and year. Any of them may have a time of day.

    >>> read = in_each_order(np.array(["1/2/2024 3:04 PM", "13.2.2024"]), [DAY_FIRST])
    >>> read[DAY_FIRST].astype(str).tolist()
    ['2024-02-01 15:04:00', '2024-02-13 00:00:00']
    """
    parts = [_DAY_AND_TIME.fullmatch(text) for text in texts]
    day_codes, days = pd.factorize(np.array([part[1] if part else "" for part in parts], object))
    times = _times([part[2] if part and part[2] else "0:00" for part in parts])
    return {order: _days(days, order)[day_codes] + times for order in orders}


def _days(texts: Array, order: str) -> pd.DatetimeIndex:
    spaced = [_PUNCTUATION.sub(" ", text).strip() for text in texts]
    days = pd.Series(in_format(spaced, _PUNCTUATION.sub(" ", order)).as_unit("us"))
    for form in _BEYOND_DOUBT:
        if days.isna().any():
            days = days.fillna(pd.Series(in_format(spaced, form).as_unit("us")))
    return pd.DatetimeIndex(days)


def _times(texts: list[str]) -> pd.TimedeltaIndex:
    """How long after midnight, in UTC, each time of day is."""
    codes, distinct = pd.factorize(np.array(texts, dtype=object))
    instants = in_format([f"2000-01-01 {time}" for time in distinct], "mixed")
    return (instants - pd.Timestamp(2000, 1, 1))[codes]
