"""Pyomo's expressions, linear or not, written as plain text or as LaTeX."""

import re
from typing import Any

import pyomo.environ as pyo
from pyomo.core.expr import numeric_expr, relational_expr
from pyomo.core.expr.numvalue import native_types

from monoopt.solvers.names import index_of, name_of

MOST_TERMS = 6

Term = tuple[float, Any]  # a coefficient, and a variable or a nonlinear expression

_SUMS = numeric_expr.SumExpression
_PRODUCTS = numeric_expr.ProductExpression
_LATEX_FUNCTIONS = {"log", "exp", "sin", "cos", "tan", "sinh", "cosh", "tanh"}


class Text:
    """Writes formulas with the names that the model uses, and with long sums cut short."""

    at_most, at_least, dots, times = "<=", ">=", "...", " "

    def name(self, member: Any) -> str:
        return name_of(member)

    def words(self, text: str) -> str:
        return text

    def number(self, value: float) -> str:
        return f"{value + 0.0:.10g}"

    def function(self, name: str, arguments: list[str]) -> str:
        return f"{self.words(name)}({', '.join(arguments)})"

    def power(self, base: Any, exponent: Any) -> str:
        return f"{self.factor(base)}^{self.factor(exponent)}"

    def fraction(self, numerator: Any, denominator: Any) -> str:
        return f"{self.factor(numerator)} / {self.factor(denominator)}"

    def is_number(self, node: Any) -> bool:
        """Whether to write a node's value in its place."""
        return type(node) in native_types or not node.is_potentially_variable()

    def is_symbol(self, node: Any) -> bool:
        """Whether to write a node's name in its place."""
        return not self.is_number(node) and bool(node.is_variable_type())

    def constraint(self, constraint: Any) -> str:
        lower, body, upper = constraint.to_bounded_expression(evaluate_bounds=True)
        terms, constant = self.terms(body)
        if [c for c, _ in terms] == [1, -1] and (lower, constant, upper) == (None, 0, 0):
            lesser, greater = (self.product(node) for _, node in terms)
            return f"{greater} {self.at_least} {lesser}"
        lower, upper = (None if limit is None else limit - constant for limit in (lower, upper))
        return self.between(lower, self.sum(terms, 0), upper)

    def domain(self, variable: Any) -> str:
        """A variable with its bounds, or with the value at which it is fixed."""
        lower, upper = (variable.value,) * 2 if variable.fixed else variable.bounds
        bounded = self.between(lower, self.name(variable), upper)
        return bounded + self.words(", integer") if variable.is_integer() else bounded

    def between(self, lower: float | None, body: str, upper: float | None) -> str:
        if upper is None:
            return body if lower is None else f"{body} {self.at_least} {self.number(lower)}"
        if lower == upper:
            return f"{body} = {self.number(upper)}"
        below = "" if lower is None else f"{self.number(lower)} {self.at_most} "
        return f"{below}{body} {self.at_most} {self.number(upper)}"

    def expression(self, node: Any) -> str:
        return self.sum(*self.terms(node))

    def terms(self, expression: Any) -> tuple[list[Term], float]:
        """An expression as a sum of terms, with each variable once, and a constant."""
        found: dict[int, Term] = {}
        constant = 0.0
        waiting: list[Term] = [(1.0, expression)]
        while waiting:
            coefficient, node = waiting.pop()
            if self.is_number(node):
                constant += coefficient * pyo.value(node)
            elif (parts := self._linear_parts(node)) is not None:
                waiting += [(coefficient * factor, part) for factor, part in reversed(parts)]
            else:
                earlier = found.get(id(node), (0.0, node))[0]
                found[id(node)] = earlier + coefficient, node
        return list(found.values()), constant

    def _linear_parts(self, node: Any) -> list[Term] | None:
        """What a node is a weighted sum of, or None if it is a symbol or is not linear."""
        if self.is_symbol(node):
            return None
        if isinstance(node, _SUMS) or node.is_named_expression_type():
            return [(1, part) for part in node.args]
        if isinstance(node, numeric_expr.NegationExpression):
            return [(-1, node.args[0])]
        if isinstance(node, _PRODUCTS):
            for factor, part in (node.args, node.args[::-1]):
                if self.is_number(factor):
                    return [(pyo.value(factor), part)]
        if isinstance(node, numeric_expr.DivisionExpression) and self.is_number(node.args[1]):
            return [(1 / pyo.value(node.args[1]), node.args[0])]
        return None

    def sum(self, terms: list[Term], constant: float) -> str:
        terms = [term for term in terms if term[0] != 0]
        written = [self.signed(c) + self.product(node) for c, node in terms[:MOST_TERMS]]
        if len(terms) > MOST_TERMS:
            written.append(f" + {self.dots}")
        if constant or not written:
            written.append(f" {'-' if constant < 0 else '+'} {self.number(abs(constant))}")
        return re.sub(r"^ (?:\+|(-)) ", r"\1", "".join(written))

    def signed(self, coefficient: float) -> str:
        """What stands before a term of a sum, such as " - " or " + 2 "."""
        size = "" if abs(coefficient) == 1 else self.number(abs(coefficient)) + self.times
        return f" {'-' if coefficient < 0 else '+'} {size}"

    def product(self, node: Any) -> str:
        """A term of a sum, without its coefficient."""
        if self.is_symbol(node):
            return self.name(node)
        if isinstance(node, _PRODUCTS):
            return self.times.join(map(self.factor, node.args))
        if isinstance(node, numeric_expr.PowExpression):
            return self.power(*node.args)
        if isinstance(node, numeric_expr.DivisionExpression):
            return self.fraction(*node.args)
        arguments = [self.expression(argument) for argument in node.args]
        if isinstance(node, relational_expr.RelationalExpression):
            equal = isinstance(node, relational_expr.EqualityExpression)
            strict = getattr(node, "strict", False) is True
            return f" {'=' if equal else '<' if strict else self.at_most} ".join(arguments)
        return self.function(node.getname(), arguments)

    def factor(self, node: Any) -> str:
        """An expression, in brackets unless it is a symbol, a positive number or a function."""
        if self.is_number(node) and pyo.value(node) >= 0:
            return self.number(pyo.value(node))
        terms, constant = self.terms(node)
        if len(terms) == 1 and terms[0][0] == 1 and constant == 0:
            only = terms[0][1]
            if self.is_symbol(only) or isinstance(only, numeric_expr.UnaryFunctionExpression):
                return self.product(only)
        return f"({self.sum(terms, constant)})"


class Latex(Text):
    at_most, at_least, dots, times = r"\le", r"\ge", r"\cdots", r"\,"

    def name(self, member: Any) -> str:
        symbol, index = self.symbol(member.parent_component()), index_of(member)
        if index is None:
            return symbol
        entries = index if isinstance(index, tuple) else (index,)
        return f"{symbol}_{{{self.words(','.join(map(str, entries)))}}}"

    def symbol(self, family: Any) -> str:
        name = family.name
        return name if name.isalpha() and len(name) == 1 else self.words(name)

    def words(self, text: str) -> str:
        """Upright text, with nothing left in it that LaTeX or HTML would act on."""
        return r"\text{" + re.sub(r"[^\w,.:()-]|_", " ", text) + "}"

    def number(self, value: float) -> str:
        if abs(value) == float("inf"):
            return "-" * (value < 0) + r"\infty"
        return re.sub(r"e\+?(-?)0*(\d+)", r"\\cdot 10^{\1\2}", super().number(value))

    def function(self, name: str, arguments: list[str]) -> str:
        if name == "sqrt":
            return rf"\sqrt{{{arguments[0]}}}"
        if name == "abs":
            return rf"\lvert {arguments[0]} \rvert"
        if name in _LATEX_FUNCTIONS:
            return rf"\{name}({arguments[0]})"
        return super().function(name, arguments)

    def power(self, base: Any, exponent: Any) -> str:
        return f"{self.factor(base)}^{{{self.factor(exponent)}}}"

    def fraction(self, numerator: Any, denominator: Any) -> str:
        return rf"\frac{{{self.expression(numerator)}}}{{{self.expression(denominator)}}}"
