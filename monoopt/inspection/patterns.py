"""The formula that all the members of a family share, found by comparing them.

Each member is written with a numbered hole wherever it has an index or a number. Members that read
the same but for what is in their holes share a pattern. What is equal in all of them is then
written out, what follows the member's index becomes that index's letter, and other numbers become
a symbol for data. The terms of a long sum are merged in the same way.
"""

import re
from collections.abc import Iterator, Mapping, Sequence
from itertools import count
from typing import Any

from monoopt.inspection.holes import Hole, Holes, filled_in, letter_of, varies
from monoopt.inspection.notation import Latex, Term
from monoopt.solvers.names import row_label, row_labels_by_place

SHORTEST_SUM = 4  # fewer terms of one pattern are written out

_START_OF_SUM = "\1"
_FIRST_SIGN = re.compile(_START_OF_SUM + r" (?:\+|(-)) ")
_SUMMED_LETTERS = re.compile(r"\\sum_\{\(?([a-z,']+)")


class Patterns(Latex):
    """Writes the members of a model's families with holes, and merges them."""

    def __init__(self, names_in_use: set[str]) -> None:
        self.expressions: dict[int, Any] = {}  # the named ones that were written by their names
        self._families: dict[int, tuple[str, Any]] = {}  # the symbol and the row labels of each
        self._holes = Holes()
        self._letters: list[str] = []  # of the family that is being written
        self._symbol_of: dict[Any, str] = {}
        self._names_in_use = names_in_use
        self._data_symbols = _unused("cabeghsvwz", names_in_use)

    def family(self, members: list[Any], write: Any) -> list[tuple[str, str]]:
        """Each pattern among the members, as ``write`` writes them, and where it holds."""
        family = members[0].parent_component()
        rows = row_labels_by_place(family)
        size = max(len(_as_tuple(member.index())) for member in members)
        self._letters = self._new_letters([place in rows for place in range(size)], set())
        self._holes, self._symbol_of = Holes(), {}
        found = []
        for places, texts, columns in self._holes.grouped([write(member) for member in members]):
            indices = zip(*(_as_tuple(members[place].index()) for place in places), strict=False)
            by_letter = dict(zip(self._letters, indices, strict=False))
            filled = [self._filled(column, by_letter) for column in columns]
            formula = _FIRST_SIGN.sub(r"\1", filled_in(texts, filled))
            found.append((formula, self._quantifier(family, len(places))))
        return found

    def _quantifier(self, family: Any, size: int) -> str:
        if not family.is_indexed():
            return ""
        index = family.index_set()
        every = size == len(index if index.isfinite() else family)
        start = r"\forall\, " if every else r"\text{for some } "
        name = self._set_name(index)
        return start + _bracketed(self._letters) + (rf" \in {name}" if name else "")

    def _set_name(self, index: Any) -> str:
        """The name of a set, or of a product of named sets; empty if it has none."""
        factors = [index] if _is_declared(index) else list(index.subsets())
        if not all(map(_is_declared, factors)):
            return ""
        return r" \times ".join(self.words(factor.local_name) for factor in factors)

    # Writing one member, with holes.

    def is_number(self, node: Any) -> bool:
        return not hasattr(node, "is_constant") or bool(node.is_constant())

    def is_symbol(self, node: Any) -> bool:
        if self.is_number(node):
            return False
        if node.is_named_expression_type():
            return bool(node.parent_component().is_indexed())
        return not node.is_expression_type()

    def name(self, member: Any) -> str:
        if not member.is_component_type():  # a unit of measure
            return self.words(str(member))
        if member.is_named_expression_type():
            self.expressions[id(member.parent_component())] = member.parent_component()
        family = member.parent_component()
        if id(family) not in self._families:
            self._families[id(family)] = self.symbol(family), row_labels_by_place(family)
        symbol, rows = self._families[id(family)]
        holes = [
            self._holes.mark(Hole("index", entry, family=family, row_labels=rows.get(place)))
            for place, entry in enumerate(_as_tuple(member.index()))
        ]
        return f"{symbol}_{{{','.join(holes)}}}" if holes else symbol

    def number(self, value: float) -> str:
        return self._holes.mark(Hole("number", value))

    def signed(self, coefficient: float) -> str:
        return self._holes.mark(Hole("coefficient", coefficient))

    def constraint(self, constraint: Any) -> str:
        """The sides stay where the user put them, and a side that is a number stands last."""
        sides = [side for side in constraint.expr.args if side is not None]
        sign = "=" if constraint.equality else self.at_most
        both_symbols = all(map(self.is_symbol, sides))
        if len(sides) == 2 and (self.is_number(sides[0]) or (both_symbols and sign != "=")):
            sides, sign = sides[::-1], sign.replace(self.at_most, self.at_least)
        return f" {sign} ".join(map(self.expression, sides))

    def sum(self, terms: list[Term], constant: float) -> str:
        if not terms:
            return self.number(constant)
        written = [self.signed(coefficient) + self.product(node) for coefficient, node in terms]
        parts = []
        for places, texts, columns in self._holes.grouped(written):
            if len(places) < SHORTEST_SUM:
                parts += [written[place] for place in places]
            else:
                parts.append(self._summed(texts, columns))
        return _START_OF_SUM + "".join(parts) + self._holes.mark(Hole("constant", constant))

    # Merging.

    def _summed(self, texts: Sequence[str], columns: list[Sequence[Hole]]) -> str:
        """Terms of one pattern under a summation sign. What they all share remains a hole."""
        taken = {*self._letters, *",".join(_SUMMED_LETTERS.findall("".join(texts))).split(",")}
        by_letter: dict[str, Sequence[Any]] = {}
        families = []
        for column in columns:
            first = column[0]
            if first.kind == "index" and varies(column) and not letter_of(column, by_letter):
                (letter,) = self._new_letters([first.is_row], taken | {*by_letter}, first.family)
                by_letter[letter] = [hole.value for hole in column]
                families.append(first.family)
        if len(set(zip(*by_letter.values(), strict=True))) < len(columns[0]):
            # The indices do not tell the terms apart, so the terms are counted.
            by_letter, families = {next(_unused("nmt", taken)): range(len(columns[0]))}, []

        def merged(column: Sequence[Hole]) -> str:
            first = column[0]
            if not varies(column):
                return self._holes.mark(first)
            if first.kind == "index" and (letter := letter_of(column, by_letter)):
                return letter
            values = tuple(hole.value for hole in column)
            return self._holes.mark(
                first._replace(value=values, letters=(*by_letter, *first.letters))
            )

        over = self._range(list(zip(*by_letter.values(), strict=True)), families)
        summation = rf"\sum_{{{_bracketed(list(by_letter))} \in {over}}} "
        coefficients, *others = columns
        term = filled_in(texts[1:], [merged(column) for column in others])
        if not varies(coefficients):
            return merged(coefficients) + summation + term
        data = merged([hole._replace(kind="number") for hole in coefficients])
        return f" + {summation}{data}{self.times}{term}"

    def _range(self, indices: list[tuple[Any, ...]], families: list[Any]) -> str:
        """A hole for the set that a sum runs over, named if it is one of the model's."""
        members = frozenset(index[0] if len(index) == 1 else index for index in indices)
        sets = [s for f in families for s in (f.index_set(), *f.index_set().subsets())]
        whole = [s for s in sets if s.isfinite() and len(s) == len(members) and set(s) == members]
        name = next(filter(None, map(self._set_name, whole)), "")
        return self._holes.mark(Hole("range", members, name))

    def _filled(self, column: Sequence[Hole], by_letter: Mapping[str, Sequence[Any]]) -> str:
        """What stands in one hole of a whole family's pattern."""
        first, differs = column[0], varies(column)
        letters = ",".join([*(self._letters if differs else ()), *first.letters])
        if first.kind == "index":
            follows = letter_of(column, by_letter, shifted=differs or not first.is_row)
            if follows and not first.letters:
                return follows
            if not letters:
                label = row_label(first.row_labels, first.value) if first.is_row else first.value
                return self.words(str(label))
        if first.name and not letters:
            return first.name
        if first.kind == "range" or letters:
            symbol = self._data_symbol(column)
            symbol = symbol.upper() if first.kind == "range" else symbol
            symbol += f"_{{{letters}}}" if letters else ""
            forms = {"coefficient": f" + {symbol}{self.times}", "constant": f" + {symbol}"}
            return forms.get(first.kind, symbol)
        plain = Latex()
        if first.kind == "coefficient":
            return plain.signed(first.value)
        if first.kind == "constant":
            sign = "-" if first.value < 0 else "+"
            return f" {sign} {plain.number(abs(first.value))}" if first.value else ""
        return plain.number(first.value)

    def _data_symbol(self, column: Sequence[Hole]) -> str:
        """A letter for some data: the same one wherever a family has the same values again."""
        values = tuple(hole.value for hole in column), column[0].letters, column[0].kind == "index"
        if values not in self._symbol_of:
            self._symbol_of[values] = next(self._data_symbols)
        return self._symbol_of[values]

    def _new_letters(self, are_rows: list[bool], taken: set[str], family: Any = None) -> list[str]:
        """Rows are i and j, and what follows a row is k or l, as in the thesis."""
        has_rows = any(are_rows) or (family is not None and bool(row_labels_by_place(family)))
        letters: list[str] = []
        for is_row in are_rows:
            choices = "klmnrt" if has_rows and not is_row else "ijkmnrt"
            letters.append(next(_unused(choices, {*taken, *letters, *self._names_in_use})))
        return letters


def _as_tuple(index: Any) -> tuple[Any, ...]:
    return () if index is None else index if isinstance(index, tuple) else (index,)


def _is_declared(index: Any) -> bool:
    block = index.parent_block()
    return block is not None and block.component(index.local_name) is index


def _unused(letters: str, taken: set[str]) -> Iterator[str]:
    primed = (letter + "'" * primes for primes in count() for letter in letters)
    return (letter for letter in primed if letter not in taken)


def _bracketed(letters: Sequence[str]) -> str:
    return letters[0] if len(letters) == 1 else f"({','.join(letters)})"
