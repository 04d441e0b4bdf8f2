"""Filling a template. Everything that comes from the user is escaped, so it stays text."""

import re
from functools import cache
from os import PathLike
from typing import Any

import jinja2

from monoopt._utils.atomic import replacing

MAX_BYTES = 2_000_000
LONGEST_TEXT = 80  # characters of a name or a value

_UNPRINTABLE = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\ud800-\udfff]")


def render(template: str, *lists: str, **values: Any) -> str:
    """The page, with as much as fits in `MAX_BYTES` of the ``values`` that ``lists`` names."""
    while True:
        page = _environment().get_template(template).render(values)
        page = _UNPRINTABLE.sub("\N{REPLACEMENT CHARACTER}", page)
        if len(page.encode()) < MAX_BYTES or not any(values[name] for name in lists):
            return page
        longest = max(lists, key=lambda name: len(str(values[name])))
        values[longest] = values[longest][: len(values[longest]) // 2]


def deliver(page: str, path: str | PathLike[str] | None) -> str | None:
    """Write the page if there is a path, and else return it, as pandas does."""
    if path is None:
        return page
    with replacing(path) as scratch:
        scratch.write_text(page, encoding="utf-8")
    return None


def _short(value: Any) -> str:
    text = str(value).removesuffix(".0") if isinstance(value, float) else str(value)
    return (
        text if len(text) <= LONGEST_TEXT else text[: LONGEST_TEXT - 1] + "\N{HORIZONTAL ELLIPSIS}"
    )


def _number(value: float, digits: int = 10) -> str:
    """Rounded to so many digits, and with an exponent only from a billion on."""
    return f"{float(f'{value:.{digits}g}'):,.{max(digits, 9)}g}"


def _percent(share: float) -> str:
    """Only none is 0%, and only all is 100%."""
    if 0 < share < 0.0005:
        return "under 0.1%"
    return "over 99.9%" if 0.9995 <= share < 1 else f"{share:.1%}"


@cache
def _environment() -> jinja2.Environment:
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader(__package__),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters.update(short=_short, number=_number, percent=_percent)
    return environment
