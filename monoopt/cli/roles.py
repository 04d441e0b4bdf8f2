"""What the options, or else the file, say of each column, and so how it is read."""

import shlex
from argparse import Namespace
from typing import Any

import monoopt as mo
from monoopt.cli.source import Quantity, WithCodes, quantities_or_labels
from monoopt.data.declarations import ordered_list
from monoopt.errors import InputError, first_few
from monoopt.files.columns import StoredColumn, canonical
from monoopt.files.notation import number, tidy
from monoopt.files.reading import LOST_ORDER, Reader
from monoopt.files.sheet import Sheet

_DIRECTIONS = {"increasing": 1, "decreasing": -1, "free": 0, "unordered": 0}
_OPTIONS = {1: "increasing", -1: "decreasing", 0: "free"}


def named_columns(arguments: Namespace) -> list[str]:
    """The names in the options, by which a file's header is found."""
    names = [name for option in _DIRECTIONS for name in getattr(arguments, option)]
    names += [_column_and_values(words, "--order")[0] for words in arguments.order]
    return [*names, *filter(None, [arguments.target, arguments.weights])]


class Roles:
    """The columns of a problem, by their places in the sheet.

    ``attributes`` has the option, such as "increasing", that gives each its direction. With
    ``all_by_default``, every column is one unless some are named as free.
    """

    def __init__(self, arguments: Namespace, sheet: Sheet, all_by_default: bool = False) -> None:
        self._sheet = sheet
        if not (target := arguments.target or sheet.declared.target):
            raise InputError(f"Name the column to explain with --target. {self._all_names()}")
        weight = arguments.weights or sheet.declared.weights
        self.target, self.weight = sheet.place(target), sheet.place(weight) if weight else None
        self.orders = self._by_place(arguments.order, "--order")
        if arguments.classes:
            self.orders[self.target] = _values(arguments.classes, "--classes")
        listed = self._by_place(arguments.special, "--special")
        self.codes = {place: list(map(_code, codes)) for place, codes in listed.items()}

        self.attributes = self._named(arguments)
        if all_by_default and not arguments.free:
            every = {place: "free" for place, name in enumerate(sheet.names) if name}
            if arguments.id:
                every.pop(sheet.place(arguments.id), None)
            self.attributes = self._without_target_and_weight(every) | self.attributes
        elif not self.attributes:
            declared = sheet.declared.directions.items()
            options = {sheet.place(name): _OPTIONS[direction] for name, direction in declared}
            self.attributes = self._without_target_and_weight(options)
        for place in self.orders:
            if place != self.target:
                self.attributes.setdefault(place, "increasing")
        self._check()

    def directions(self) -> dict[str, Any]:
        """The argument ``directions`` of the library."""
        directions: dict[str, Any] = {}
        for place, option in self.attributes.items():
            direction, codes = _DIRECTIONS[option], self.codes.get(place)
            name = self._sheet.names[place]
            directions[name] = mo.column(direction, special=codes) if codes else direction
        return directions

    def target_direction(self) -> int:
        declared = self._sheet.declared
        as_declared = self._sheet.names[self.target] == declared.target
        return declared.target_direction if as_declared and self.target not in self.orders else 1

    def readers(self) -> dict[int, Reader]:
        readers: dict[int, Reader] = {} if self.weight is None else {self.weight: Quantity()}
        for place, option in self.attributes.items():
            listing = f"--order {shlex.quote(self._sheet.names[place])}"
            reader = self._reader(place, option, listing)
            readers[place] = WithCodes(reader, self.codes.get(place, ()))
        return readers | {self.target: self._reader(self.target, "increasing", "--classes")}

    def _reader(self, place: int, option: str, listing: str) -> Reader:
        """How to read a column. ``listing`` is the option that lists its values in order."""
        name, declared = self._sheet.names[place], self._sheet.declared
        if place in self.orders:
            return lambda column: column.among(self.orders[place], f"the values of {listing}")
        if order := declared.order(name):
            return lambda column: column.among(order, "its declared values")
        if option == "unordered":
            return StoredColumn.labels
        if option == "free":
            return StoredColumn.labels if name in declared.domains else quantities_or_labels
        if name in declared.lost_orders:
            raise InputError(f"{LOST_ORDER.format(name)} List them in order with {listing}.")
        return Quantity(listing)

    def _named(self, arguments: Namespace) -> dict[int, str]:
        named: dict[int, str] = {}
        for option in _DIRECTIONS:
            for name in getattr(arguments, option):
                place = self._sheet.place(name)
                if place == self.target:
                    raise InputError(f"{name!r} is the target, so it cannot be --{option}.")
                if named.setdefault(place, option) != option:
                    raise InputError(f"{name!r} is both --{named[place]} and --{option}.")
        return named

    def _by_place(self, lists: list[list[str]], option: str) -> dict[int, list[Any]]:
        listed: dict[int, list[Any]] = {}
        for name, values in (_column_and_values(words, option) for words in lists):
            if listed.setdefault(self._sheet.place(name), values) != values:
                raise InputError(f"{option} names {name!r} twice. List all its values at once.")
        return listed

    def _without_target_and_weight(self, options: dict[int, str]) -> dict[int, str]:
        others = self.target, self.weight
        return {place: option for place, option in options.items() if place not in others}

    def _check(self) -> None:
        if not self.attributes:
            raise InputError(
                "Name the columns that the target should follow, with --increasing, --decreasing "
                f"or --order. {self._all_names()}"
            )
        if unused := [place for place in self.codes if place not in self.attributes]:
            raise InputError(
                f"--special names {self._sheet.names[unused[0]]!r}, which has no direction. Name "
                "it with --increasing, --decreasing or --free too."
            )

    def _all_names(self) -> str:
        return f"The columns are {first_few(filter(None, self._sheet.names), most=30)}."


def _column_and_values(words: list[str], option: str) -> tuple[str, list[Any]]:
    """``--order size S M L``, which may also be typed ``--order size=S,M,L``."""
    name, *values = words if len(words) > 1 else words[0].split("=", 1)
    if not values:
        raise InputError(f"{option} needs a column and then its values: {option} {name} A B")
    return name, _values(values, f"{option} {name}")


def _values(words: list[str], option: str) -> list[Any]:
    values = words if len(words) > 1 else words[0].split(",")
    return canonical(ordered_list(map(tidy, values), option))


def _code(value: Any) -> Any:
    """A special code as a number, if it is written as one."""
    read = number(str(value), ".")
    return value if read is None else read[0]
