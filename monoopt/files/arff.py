"""Weka's ARFF, and KEEL's extension of it, which names the output and writes <null> for ``?``."""

import re
from collections.abc import Iterator
from datetime import datetime
from typing import NamedTuple

from monoopt.errors import InputError
from monoopt.files.notation import tidy, unused_name
from monoopt.files.sheet import Declarations, Options, Sheet, numbered_lines

_START = re.compile(r"(?:\s*+%.*+)*+\s*@relation\b", re.IGNORECASE)
# Commas and white space both part the words. The last choice finds a quote that is not closed.
_WORD = re.compile(r"""'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*"|%.*|[{}]|[^\s,'"%{}]+|['"]""")
_SPECIAL = re.compile(r"""['"%{}]""")
_ESCAPE = re.compile(r"\\(?:[0-3]?[0-7]{1,2}|u[0-9A-Fa-f]{4}|[abfnrtv]|(?P<literal>.))")
_MISSING = ("?", "<null>")

# The letters of Java's SimpleDateFormat that have a match in Python. Longer runs come first.
_DATE_FIELDS = {
    "y{3,}|y(?!y)": "%Y",
    "yy": "%y",
    "M{4,}": "%B",
    "MMM": "%b",
    "MM?": "%m",
    "d+": "%d",
    "D+": "%j",
    "E{4,}": "%A",
    "E+": "%a",
    "H+": "%H",
    "h+": "%I",
    "m+": "%M",
    "s+": "%S",
    "SSS": "%f",
    "a+": "%p",
    "Z+|X+": "%z",
    "z+": "%Z",
}
_DATE_PART = re.compile(r"'(?:[^']|'')*'|([A-Za-z])\1*|%")


class _Attribute(NamedTuple):
    name: str
    zero: str | None  # the value of a cell that a sparse row leaves out


def is_arff(text: str) -> bool:
    """KEEL's files are named .dat, like much plain text, but begin as ARFF does."""
    return _START.match(text) is not None


def read_arff(text: str, options: Options) -> Sheet:
    """A nominal attribute lists its values, but Weka gives their order no meaning."""
    lines = ((line, _words(line, text)) for line, text in numbered_lines(text, comment="%"))
    declared = Declarations(ordered=False)
    attributes = _read_declarations(lines, declared)
    names = [attribute.name for attribute in attributes]

    rows, weights = {}, {}
    for line, words in lines:
        if len(words) > 3 and words[-3] == "{" and words[-1] == "}":
            weights[line] = words[-2]
            del words[-3:]
        if words[:1] == ["{"]:
            rows[line] = _sparse_row(line, words, attributes)
        elif words:
            rows[line] = list(map(_value, words))
    sheet = Sheet.of_rows(names, rows, declared, options)
    if weights:
        declared.weights = unused_name("weight", names)
        declared.types[declared.weights] = "number"
        sheet.append(declared.weights, [weights.get(line, "1") for line in rows])
    sheet.missing = frozenset([""])  # NA and a quoted question mark are values
    return sheet


def _read_declarations(
    lines: Iterator[tuple[int, list[str]]], declared: Declarations
) -> list[_Attribute]:
    """Read up to the line ``@data``."""
    attributes, depth = [], 0  # a relational attribute holds others, up to its @end
    for line, words in lines:
        keyword = words[0].lower() if words else ""
        if keyword == "@attribute" and len(words) > 2:
            if depth == 0:
                attributes.append(_declare(line, words[1:], declared))
            depth += words[2].lower() == "relational"
        elif keyword == "@end" and depth:
            depth -= 1
        elif keyword in ("@output", "@outputs") and len(words) == 2:
            declared.target = tidy(_unquoted(words[1]))
        elif keyword == "@data" and len(words) == 1:
            break
        elif keyword not in ("", "@relation", "@input", "@inputs", "@output", "@outputs"):
            start = " ".join(words)[:40]
            raise InputError(f"Line {line} is not @relation, @attribute or @data: {start!r}.")
    return attributes


def _declare(line: int, words: list[str], declared: Declarations) -> _Attribute:
    name, details = tidy(_unquoted(words[0])), words[2:]
    kind = words[1].lower().partition("[")[0]  # KEEL adds a range: real[0, 1]
    if kind == "{" and "}" in details[1:]:
        values = list(map(_unquoted, details[: details.index("}")]))
        declared.domains[name] = list(map(tidy, values))
        return _Attribute(name, values[0])
    if kind in ("numeric", "real", "integer"):
        declared.types[name] = "number"
        return _Attribute(name, "0")
    if kind in ("string", "relational"):
        declared.types[name] = "text"
        return _Attribute(name, None)
    if kind == "date":
        pattern = _unquoted(details[0]) if details else "yyyy-MM-dd'T'HH:mm:ss"
        declared.date_formats[name] = _python_date_format(line, pattern)
        epoch = datetime.fromisoformat("1970-01-01T00:00Z")
        return _Attribute(name, epoch.strftime(declared.date_formats[name]))
    raise InputError(
        f"Line {line}: the type of {name!r} must be numeric, string, date or a list of values in "
        f"braces, not {' '.join(words[1:])[:40]!r}. Quote a name that holds spaces."
    )


def _python_date_format(line: int, pattern: str) -> str:
    def translated(part: re.Match[str]) -> str:
        if part[1] is None:  # plain text
            text = part[0] if part[0] in ("%", "''") else part[0][1:-1]
            return text.replace("''", "'").replace("%", "%%")
        for letters, code in _DATE_FIELDS.items():
            if re.fullmatch(letters, part[0]):
                return code
        raise InputError(f"Line {line}: {part[0]!r} in the date format is not supported.")

    return _DATE_PART.sub(translated, pattern)


def _sparse_row(line: int, words: list[str], attributes: list[_Attribute]) -> list[str | None]:
    """``{1 X, 3 Y}`` gives the cells that are not zero, by their positions from 0."""
    row = [attribute.zero for attribute in attributes]
    places, values = words[1:-1:2], words[2:-1:2]
    known = all(place.isdecimal() and int(place) < len(row) for place in places)
    if words[-1] != "}" or len(places) != len(values) or not known:
        raise InputError(
            f"Line {line} is a sparse row, which must hold pairs of a position below {len(row)} "
            "and a value, in braces."
        )
    for place, value in zip(places, values, strict=True):
        row[int(place)] = _value(value)
    return row


def _words(line: int, text: str) -> list[str]:
    """The words of a line, still in their quotes, without its comment."""
    if not _SPECIAL.search(text):
        return text.replace(",", " ").split()
    words = [word for word in _WORD.findall(text) if not word.startswith("%")]
    if "'" in words or '"' in words:
        raise InputError(f"A quote on line {line} is never closed.")
    return words


def _value(word: str) -> str | None:
    return None if word in _MISSING else _unquoted(word)


def _unquoted(word: str) -> str:
    return _ESCAPE.sub(_unescaped, word[1:-1]) if word[0] in "'\"" else word


def _unescaped(escape: re.Match[str]) -> str:
    return escape["literal"] or escape[0].encode().decode("unicode_escape")
