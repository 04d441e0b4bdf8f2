"""The rows and the objective of a program, written as plain text or as LaTeX."""

import re
from typing import Any

import numpy as np
from scipy.sparse import csr_array

from monoopt._utils.arrays import Array
from monoopt.solvers.compiler import Components
from monoopt.solvers.program import Program

MOST_TERMS = 6


class Text:
    """Writes formulas with the names that the model uses."""

    at_most, at_least, dots, times = "<=", ">=", "...", " "

    def __init__(self, listed: Components, program: Program) -> None:
        self.listed, self.program = listed, program

    def name(self, component: Any) -> str:
        return str(component.name)

    def number(self, value: float) -> str:
        return f"{value + 0.0:.10g}"

    def curve(self, argument: str, is_log: bool) -> str:
        return f"log({argument})" if is_log else f"({argument})^2"

    def objective(self) -> str:
        program, sign = self.program, self.listed.sign
        columns = program.cost.nonzero()[0]
        terms, count = self._terms(columns, sign * program.cost[columns]), len(columns)
        if program.convex is not None:
            matrix, constant, weight, is_log = program.convex
            for term in range(min(len(weight), MOST_TERMS)):
                argument = self._form(*_entries(matrix, term), constant[term])
                factor = sign * weight[term] * (-1 if is_log[term] else 1)
                terms.append((factor, self.curve(argument, is_log[term])))
            count += len(weight)
        return self._sum(terms, count, sign * program.offset)

    def row(self, number: int) -> str:
        matrix, lowers, uppers = self.program.rows
        (columns, values), lower, upper = _entries(matrix, number), lowers[number], uppers[number]
        if values.tolist() == [1, -1] and (lower, upper) == (-np.inf, 0):
            lesser, greater = (self.name(self.listed.variables[column]) for column in columns)
            return f"{greater} {self.at_least} {lesser}"
        return self.between(lower, self._form(columns, values, 0), upper)

    def between(self, lower: float, body: str, upper: float) -> str:
        if lower == upper:
            return f"{body} = {self.number(upper)}"
        if upper == np.inf:
            return body if lower == -np.inf else f"{body} {self.at_least} {self.number(lower)}"
        below = "" if lower == -np.inf else f"{self.number(lower)} {self.at_most} "
        return f"{below}{body} {self.at_most} {self.number(upper)}"

    def _terms(self, columns: Array, values: Array) -> list[tuple[float, str]]:
        shown = zip(values, columns[:MOST_TERMS], strict=False)
        return [(value, self.name(self.listed.variables[column])) for value, column in shown]

    def _form(self, columns: Array, values: Array, constant: float) -> str:
        return self._sum(self._terms(columns, values), len(columns), constant)

    def _sum(self, terms: list[tuple[float, str]], count: int, constant: float) -> str:
        parts = [
            (value, symbol if abs(value) == 1 else self.number(abs(value)) + self.times + symbol)
            for value, symbol in terms[:MOST_TERMS]
        ]
        if count > MOST_TERMS:
            parts.append((1, self.dots))
        if constant or not parts:
            parts.append((constant, self.number(abs(constant))))
        written = "".join(f" {'-' if value < 0 else '+'} {part}" for value, part in parts)
        return written[3:] if written.startswith(" +") else "-" + written[3:]


class Latex(Text):
    at_most, at_least, dots, times = r"\le", r"\ge", r"\cdots", r"\,"

    def name(self, component: Any) -> str:
        family, index = component.parent_component().name, component.index()
        symbol = family if family.isalpha() and len(family) == 1 else self.words(family)
        indices = index if isinstance(index, tuple) else (index,)
        return (
            symbol if index is None else f"{symbol}_{{{self.words(','.join(map(str, indices)))}}}"
        )

    def words(self, text: str) -> str:
        """Upright text, with nothing left in it that LaTeX or HTML would act on."""
        return r"\text{" + re.sub(r"[^A-Za-z0-9,.:()-]", " ", text) + "}"

    def number(self, value: float) -> str:
        return re.sub(r"e\+?(-?)0*(\d+)", r"\\cdot 10^{\1\2}", super().number(value))

    def curve(self, argument: str, is_log: bool) -> str:
        return ("\\" if is_log else "") + super().curve(argument, is_log)


def _entries(matrix: csr_array, row: int) -> tuple[Array, Array]:
    start, stop = matrix.indptr[row : row + 2]
    return matrix.indices[start:stop], matrix.data[start:stop]
