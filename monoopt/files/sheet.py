"""A file's table as it is stored, before any cell is interpreted."""

import bz2
import gzip
import importlib
import lzma
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from os import PathLike
from pathlib import Path
from typing import Any, Literal

import numpy as np
import pandas as pd

from monoopt._utils.arrays import Ints
from monoopt.errors import InputError, Parameter, Rows, did_you_mean, first_few
from monoopt.files.notation import MISSING, fold, tidy

BYTE_ORDER_MARK = "\ufeff"
COMPRESSIONS: dict[str, Any] = {".gz": gzip.open, ".bz2": bz2.open, ".xz": lzma.open}


@dataclass(frozen=True)
class Options:
    """What the user says of a file; see `read_table`."""

    encoding: str = "utf-8"
    decimal: str | None = None
    date_format: str | None = None
    header: bool | None = None
    sheet: str | None = None
    metadata: str | PathLike[str] | None = None
    separator: str | None = None


@dataclass(frozen=True)
class Lines(Rows):
    """Rows that a message names by their numbers in a file."""

    unit: str = "line"

    def __str__(self) -> str:
        return f"{self.unit}{'s' * (len(self.names) > 1)} {first_few(self.names)}"


@dataclass
class Declarations:
    """What a file says of its own columns. ``domains`` list values, in order if ``ordered``."""

    target: str | None = None
    target_direction: int = 1
    directions: dict[str, int] = field(default_factory=dict)
    domains: dict[str, list[Any]] = field(default_factory=dict)
    ordered: bool = True
    lost_orders: set[str] = field(default_factory=set)  # ordered, but the file does not say how
    types: dict[str, Literal["number", "text"]] = field(default_factory=dict)
    date_formats: dict[str, str] = field(default_factory=dict)
    weights: str | None = None

    def order(self, name: str) -> list[Any] | None:
        """A column's values from lowest to highest, if the file ranks them."""
        return self.domains.get(name) if self.ordered else None

    def is_ordered(self, name: str) -> bool:
        return name in self.lost_orders or bool(self.order(name))


class Sheet:
    """Named columns of cells. ``lines`` says where each row is in the file, counting from 1."""

    unit = "line"  # what `lines` counts
    missing = MISSING  # the texts that stand for no value
    byte_order_mark = ""  # a text file that has one is written back with it
    _frame: pd.DataFrame

    def __init__(self, header: Sequence[Any], lines: Ints, options: Options) -> None:
        if len(lines) == 0:
            raise InputError("The file has no rows of data.")
        self.header = ["" if cell is None else str(cell) for cell in header]
        self.names = [tidy(cell) for cell in header]
        self.lines = lines
        self.options = options
        self.decimal = options.decimal  # or else the mark that the file shows, if it does
        self.declared = Declarations()
        self.sources: list[Path] = []  # the files that were read
        self.uncalculated: dict[int, int] = {}  # by column, the first row with a bare formula

    @staticmethod
    def of_frame(frame: pd.DataFrame, options: Options, lines: Ints | None = None) -> "Sheet":
        """A sheet of cells that are in memory. Without ``lines``, its rows count from 1."""
        rows = np.arange(1, len(frame) + 1)
        sheet = Sheet(list(frame.columns), rows if lines is None else lines, options)
        sheet._frame = frame
        if lines is None:
            sheet.unit = "row"
        return sheet

    @staticmethod
    def of_rows(
        names: list[str],
        rows: Mapping[int, Sequence[Any]],
        declared: Declarations,
        options: Options,
    ) -> "Sheet":
        """A sheet of a format that declares its columns. ``rows`` has the cells of each line."""
        for line, row in rows.items():
            if len(row) != len(names):
                raise InputError(
                    f"Line {line} has {len(row)} values, but {len(names)} attributes are declared."
                )
        frame = pd.DataFrame(list(rows.values()), columns=names, dtype=object)
        sheet = Sheet.of_frame(frame, options, np.array(list(rows)))
        sheet.declared, sheet.decimal = declared, options.decimal or "."
        return sheet

    def append(self, name: str, cells: Sequence[Any]) -> None:
        self._frame[name] = pd.Series(cells, dtype=object)
        self.header.append(name)
        self.names.append(name)

    def cells(self, places: Sequence[int]) -> list[pd.Series]:
        """Some columns, as they are stored."""
        if faulty := self.uncalculated.keys() & places:
            place = min(faulty)
            name, row = self.names[place], Lines([self.uncalculated[place]], unit="row")
            cause = "a formula has no saved value. Open the workbook in a spreadsheet and save it."
            raise InputError(f"Column {name!r}, ", row, f": {cause}", column=name)
        return [self._frame.iloc[:, place].reset_index(drop=True) for place in places]

    def typed(self, places: Sequence[int], keep_zeros: bool = False) -> dict[int, pd.Series]:
        """Those of the columns that hold numbers or dates and nothing else, and so need no care.

        With ``keep_zeros``, a number written like 007 is something else.
        """
        columns = zip(places, self.cells(places), strict=True)
        return {place: column for place, column in columns if column.dtype.kind in "biufMm"}

    def row(self, row: int) -> list[Any]:
        return self._frame.iloc[row].tolist()

    def where(self, row: int) -> Lines:
        return Lines([self.lines[row]], unit=self.unit)

    def place(self, name: str) -> int:
        """The position of the column that the user means, in whatever letter case."""
        for spelling in (tidy, fold):
            meant = spelling(name)
            found = [place for place, own in enumerate(self.names) if spelling(own) == meant]
            if len(found) == 1:
                return found[0]
            if found:
                places = first_few(place + 1 for place in found)
                raise InputError(f"Columns {places} are all named {name!r}. Rename all but one.")
        raise InputError(f"The file has no column {name!r}. ", *self._hint(name), column=name)

    def _hint(self, name: str) -> tuple[str | Parameter, ...]:
        """The likeliest reason why no column has this name."""
        nearest = did_you_mean(name, filter(None, self.names))
        if len(self.names) == 1:
            return nearest, " If it has more, give one such as ", Parameter("separator", ":"), "."
        if all(map(str.isdecimal, self.names)):
            option = Parameter("header", True)
            return "Its columns are numbered. If its first row names them, give ", option, "."
        if name.isdigit():
            option = Parameter("header", False)
            return nearest, " If the file has no header, ", option, " numbers its columns from 1."
        if {fold(part) for part in name.split(",")} <= set(map(fold, self.names)):
            return ("Name the columns one by one, with no commas inside a name.",)
        return (nearest,)


def read_text(path: Path, options: Options) -> tuple[str, str]:
    """A file's byte order mark, if it has one, and its text with plain line ends."""
    western, excel = Parameter("encoding", "cp1252"), Parameter("encoding", "utf-16")
    advice = " Give ", western, " for Western Windows, or ", excel, " for Excel's Unicode text."
    opener = COMPRESSIONS.get(path.suffix.lower(), open)
    with refusing_damage(path), opener(path, "rt", encoding=options.encoding) as file:
        try:
            text: str = file.read()
        except UnicodeError as error:
            raise InputError(f"{path} is not {options.encoding} text ({error}).", *advice) from None
    if "\0" in text:  # pandas would cut the cell short there
        line = text.count("\n", 0, text.index("\0")) + 1
        raise InputError(f"Line {line} of {path} holds a NUL character, as text does not.", *advice)
    return (BYTE_ORDER_MARK, text[1:]) if text.startswith(BYTE_ORDER_MARK) else ("", text)


def numbered_lines(text: str, comment: str) -> Iterator[tuple[int, str]]:
    """The lines that say something, each with its number."""
    for line, content in enumerate(map(str.strip, text.split("\n")), start=1):
        if content and not content.startswith(comment):
            yield line, content


def uncompressed(path: Path) -> Path:
    """The name that a file had before it was compressed."""
    return path.with_suffix("") if path.suffix.lower() in COMPRESSIONS else path


@contextmanager
def refusing_damage(path: Path) -> Iterator[None]:
    try:
        yield
    except (InputError, MemoryError):
        raise
    except Exception as error:  # a damaged file fails anywhere in the zip, XML or Arrow libraries
        cause = getattr(error, "strerror", None) or error
        raise InputError(f"Cannot read {path}: {str(cause).removesuffix('.')}.") from error


def require(module: str, extra: str) -> None:
    """Refuse a format whose library is not installed."""
    try:
        importlib.import_module(module)
    except ImportError:
        package = module.partition(".")[0]
        raise InputError(
            f"{extra.title()} files need {package}, the extra monoopt[{extra}]. "
            f"Install it with: pip install {package}"
        ) from None
