"""One column of the user's table in SQL: how it is read, tested, and put on a ramp."""

from collections.abc import Iterable
from numbers import Integral, Number
from typing import Any

import numpy as np

from monoopt.data import Cells, Column, as_floats
from monoopt.data.spellings import places_by_number
from monoopt.data.vectors import read_vector
from monoopt.errors import InputError
from monoopt.export.sql.literals import double, identifier, number, string
from monoopt.rules import Condition, Ramp

NO_NUMBER = "('', 'nan', '-nan', 'NaN')"  # a blank that was imported as text would be cast to 0


class Input:
    """A column that the model uses, which the innermost query reads into ``value`` and ``state``.

    ``value`` is NULL unless the cell holds a number or a known category. ``state`` then says what
    it holds instead: 'missing', a special code, or 'new' for an unknown category. A column that can
    only be missing needs no ``state``. A cell that the fit never saw counts as the ``stand_in``, if
    there is one.
    """

    def __init__(
        self, column: Column, prefix: str, stand_in: Cells | None, dialect: str, strict: bool
    ) -> None:
        self.column, self.dialect = column, dialect
        self.value, self._raw = identifier(column.name), f"t.{identifier(column.name)}"
        self._state = identifier(f"{prefix}{column.name} state")
        has_words = any(isinstance(category, str) for category in column.categories or ())
        self._kind = "text" if has_words else column.kind
        self._other_spellings = _other_spellings(column.categories) if has_words else {}

        names = ["missing", *(f"coded {code!r}" for code in column.special)]
        seen = np.ones(len(names)) if column.axis is None else column.axis.state_weights
        unseen = [name for name, weight in zip(names, seen, strict=True) if not weight]
        self._cell_of_state = {name: self._state_cell(place) for place, name in enumerate(names)}
        new = [] if column.categories is None else ["new"]
        self._has_state = len(names + new) > 1
        self._refused: list[str] = []
        if stand_in:
            self._cell_of_state |= dict.fromkeys(new + unseen, stand_in)
        else:
            self._refused = new + unseen if strict else new

    def _state_cell(self, place: int) -> Cells:
        dated = {"date": "M8[s]", "duration": "m8[s]"} if self.column.categories is None else {}
        blank = np.zeros(1, dtype=dated.get(self.column.kind, np.int64))
        return Cells(blank, np.ones(1, dtype=bool), np.array([place]))

    def fields(self) -> list[str]:
        """The column in the innermost SELECT."""
        states = [(self._is_missing(), "'missing'")]
        states += [
            (self._is_among([code]), string(f"coded {code!r}")) for code in self.column.special
        ]
        if self.column.categories is not None:
            known = self._is_among(self.column.categories)
            states.append((f"({known}) IS NOT TRUE", "'new'"))
        no_value = " OR ".join(test for test, _ in states)
        fields = [f"CASE WHEN {no_value} THEN NULL ELSE {self._typed()} END AS {self.value}"]
        if self._has_state:
            cases = " ".join(f"WHEN {test} THEN {name}" for test, name in states)
            fields.append(f"CASE {cases} END AS {self._state}")
        return fields

    def refusal(self) -> str | None:
        """The test for a cell that Python would refuse, if there can be any."""
        return self._in_states(self._refused) if self._refused else None

    def unreadable(self) -> str | None:
        """The test for a cell that should hold a number or a date, but holds other text.

        Other databases stop at such a cell, but SQLite would score it as 0 or as missing.
        """
        if self.column.categories is not None:  # there it is a new category
            return None
        codes = [self._is_among([code]) for code in self.column.special]
        readable = " OR ".join([self._is_missing(), *codes, self._is_well_formed()])
        return f"({readable}) IS NOT TRUE"

    def test(self, condition: Condition) -> str:
        """True where the condition holds, and false or NULL elsewhere."""
        states = [name for name, cell in self._cell_of_state.items() if condition.holds(cell)[0]]
        tests = self._tests_of_value(condition)
        if states:
            tests.append(self._in_states(states))
        if len(tests) > 1:
            return f"({' OR '.join(tests)})"
        return tests[0] if tests else "FALSE"

    def ramp(self, ramp: Ramp) -> str:
        """How far up the ramp the cell is, from 0 to 1."""
        cases = [
            f"WHEN {self._in_states([name])} THEN {double(ramp.shares(cell)[0])}"
            for name, cell in self._cell_of_state.items()
        ]
        if self.column.categories is not None:
            shares = ramp.shares(self._all_categories())
            for category, share in zip(self.column.categories, shares, strict=True):
                is_category = f"{self.value} IN ({self._listed([category])})"
                cases.append(f"WHEN {is_category} THEN {double(share)}")
            return f"CASE {' '.join(cases)} END"
        start, end = as_floats(np.array([ramp.start, ramp.end]))
        before, after = ("<=", ">=") if start < end else (">=", "<=")
        cases.append(f"WHEN {self.value} {before} {number(start)} THEN 0")
        cases.append(f"WHEN {self.value} {after} {number(end)} THEN 1")
        between = f"({self.value} - {number(start)}) / {double(end - start)}"
        return f"CASE {' '.join(cases)} ELSE {between} END"

    def _tests_of_value(self, condition: Condition) -> list[str]:
        if self.column.categories is not None:
            places = np.flatnonzero(condition.holds(self._all_categories()))
            passing = [self.column.categories[place] for place in places]
            return [f"{self.value} IN ({self._listed(passing)})"] if passing else []
        bounds = " AND ".join(map(self._literal, condition.bounds))
        if bounds:
            return [f"{self.value} {condition.relation.upper()} {bounds}"]
        return [f"{self.value} IS NOT NULL"] if condition.relation == "not in" else []

    def _all_categories(self) -> Cells:
        return Cells.filled(np.arange(len(self.column.categories or ())))

    def _in_states(self, names: list[str]) -> str:
        if not self._has_state:
            return f"{self.value} IS NULL"
        return f"{self._state} IN ({', '.join(map(string, names))})"

    def _is_missing(self) -> str:
        if self._kind == "text":
            return f"{self._raw} IS NULL"
        return f"{self._raw} IS NULL OR {self._as_text()} IN {NO_NUMBER}"

    def _is_among(self, values: Iterable[Any]) -> str:
        """Whether the cell holds one of some categories or codes."""
        values = list(values)
        if not values:
            return "FALSE"
        if self._kind == "text":
            return f"{self._as_text()} IN ({self._listed(values)})"
        if all(isinstance(value, str) for value in values):
            return f"{self._as_text()} IN ({', '.join(map(string, values))})"
        return f"({self._typed()} IN ({self._listed(values)}) AND {self._is_well_formed()})"

    def _is_well_formed(self) -> str:
        """Whether `_typed` reads the whole cell. SQLite casts '1,200' to 1, and '?' to 0."""
        if self._kind != "number":
            is_time = f"{self._typed()} IS NOT NULL"
            is_iso = f"{self._raw} LIKE '____-__-__%'"  # SQLite takes a number for a Julian day
            return f"({is_time} AND {is_iso})" if self.dialect == "sqlite" else is_time
        cell = self._unless_worded()
        # An integer past 2 ** 53 differs from its float. CASE keeps infinity from the second cast.
        is_float = f"{cell} = CAST({cell} AS DOUBLE PRECISION)"
        return f"CASE WHEN {is_float} THEN TRUE ELSE {cell} = CAST({cell} AS BIGINT) END"

    def _unless_worded(self) -> str:
        """The cell, or NULL for a code such as 'n/a', which cannot be cast to a number."""
        words = [code for code in self.column.special if isinstance(code, str)]
        return f"CASE WHEN NOT {self._is_among(words)} THEN {self._raw} END" if words else self._raw

    def _as_text(self) -> str:
        return f"CAST({self._raw} AS VARCHAR)"

    def _typed(self) -> str:
        """Text, or a number. Dates and durations are in seconds, as they are on a ramp."""
        kind, raw = self._kind, self._raw
        if kind == "text":
            return self._as_text()
        if kind == "number":
            sql_type = "BIGINT" if self._outgrows_floats() else "DOUBLE PRECISION"
            return f"CAST({self._unless_worded()} AS {sql_type})"
        if self.dialect != "sqlite":
            return f"CAST(EXTRACT(EPOCH FROM {raw}) AS DOUBLE PRECISION)"
        if kind == "duration":
            raise InputError(
                f"Column {self.column.name!r} holds durations, for which SQLite has no type. "
                "Fit the model on their seconds instead."
            )
        return f"(strftime('%s', {raw}) + (strftime('%f', {raw}) - strftime('%S', {raw})))"

    def _outgrows_floats(self) -> bool:
        axis = self.column.axis
        values: Any = self.column.categories or ([] if axis is None else axis.values.tolist())
        return any(isinstance(value, Integral) and abs(int(value)) > 2**53 for value in values)

    def _listed(self, values: Iterable[Any]) -> str:
        spelled = (each for v in values for each in [v, *self._other_spellings.get(v, ())])
        return ", ".join(map(self._literal, spelled))

    def _literal(self, value: Any) -> str:
        if self._kind == "text":
            return string(value)
        if isinstance(value, Number | np.bool_) and not isinstance(value, np.timedelta64):
            return number(value)
        return number(as_floats(read_vector([value], "A date").values)[0])


def _other_spellings(categories: Any) -> dict[Any, list[str]]:
    """How a database spells a category such as '010', if it holds the column as numbers."""
    taken, spellings = set(map(str, categories)), {}
    for value, place in places_by_number(categories).items():
        texts = [str(int(value)), f"{int(value)}.0"] if value % 1 == 0 else [str(value)]
        if isinstance(value, bool):
            texts.append(str(value).lower())
        spellings[categories[place]] = [text for text in texts if text not in taken]
    return spellings
