"""What `solve` returns."""

from copy import copy
from functools import cached_property
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
import pyomo.environ as pyo

from monoopt._utils.arrays import Floats
from monoopt.errors import InputError, MonooptError, SolverError, first_few
from monoopt.results import Report
from monoopt.solvers.checking import LARGEST_GAP, ROUNDING
from monoopt.solvers.components import Components
from monoopt.solvers.formulation import Formulation, formulations, scaling_factors
from monoopt.solvers.implicit import ImplicitOrder
from monoopt.solvers.names import index_of
from monoopt.solvers.pairwise import listed_one_by_one
from monoopt.solvers.program import Outcome, Program

if TYPE_CHECKING:
    import pandas as pd

INTEGER_NOTE = "the linear relaxation was fractional, so this is the integer optimum"


class _Answers(NamedTuple):
    """What was read from one factory's block. An answer that it lacks is kept as the error."""

    block: Any
    edited: bool
    by_name: dict[str, Any]


class Solution(Report):
    """The optimum of a model, the same in form on every solver.

    It is a snapshot: nothing that is done to the model later changes it. Besides the attributes
    below it has the answers of the model's factory: ``labels``, ``fitted``, ``probabilities``,
    ``lower`` and ``upper``, or ``weights``.

    Attributes
    ----------
    objective : float
        The value of the objective.
    bound, gap : float
        The best objective that the solver could not rule out, and the relative distance to it.
    solver : str
        The solver that was used.
    integer : bool
        Whether the relaxation was fractional, so that an integer program was solved.
    relaxed : bool
        Whether this is an optimum of the relaxation, in which no variable has to be whole.
    edited : bool
        Whether the model differed from what its factory built.
    """

    def __init__(
        self,
        components: Components,
        outcome: Outcome,
        solver: str,
        program: Program | None,
        relaxed: bool = False,
    ) -> None:
        sign, duals = components.sign, outcome.duals
        self.model = components.model
        self.objective = float(sign * outcome.objective) + 0.0  # the sum turns -0.0 into 0.0
        self.bound = float(sign * min(outcome.bound, outcome.objective)) + 0.0
        self.gap = float(outcome.gap)
        self.solver = solver
        self.integer = bool(outcome.integer)
        self.relaxed = relaxed
        self._variables = list(components.variables)
        self._entries = list(components.entries)
        self._included = list(components.included)
        self._sign = sign
        self._program = program
        self._nonlinear_slacks = outcome.slacks
        self._has_implicit_order = bool(components.implicit)
        self._is_fixed = [variable.fixed for variable in components.variables]
        self._x = outcome.x + 0.0
        self._duals = None if duals is None else sign * duals + 0.0
        self._blocks: list[_Answers] = []
        for block, formulation in formulations(components.blocks):
            self._read_answers(block, formulation, components)

    def _read_answers(self, block: Any, formulation: Formulation, components: Components) -> None:
        # A reduced model that was edited is refused before it is solved.
        edited = not formulation.reduced and formulation.as_built.is_edited(block, components)
        answers = _Answers(block, edited, {})
        self._blocks.append(answers)
        unscaled = self.of(block)
        unscaled._x = self._x / scaling_factors(components)
        for name, read in formulation.answers.items():
            try:
                answers.by_name[name] = read(unscaled)
            except MonooptError as error:
                answers.by_name[name] = error.with_traceback(None)

    def of(self, block: Any) -> "Solution":
        """The same solution, with the answers of a factory's model that is a block of this one.

        Parameters
        ----------
        block : Pyomo block
            What a factory returned, at any depth of the model that was solved.

        Returns
        -------
        Solution
            This solution, with the answers of the block's factory.
        """
        if not any(answers.block is block for answers in self._blocks):
            raise InputError("of takes a block of the solved model that a factory built.")
        view = copy(self)
        view.model = block
        return view

    @property
    def _answers(self) -> _Answers:
        own = (answers for answers in self._blocks if answers.block is self.model)
        return next(own, _Answers(self.model, False, {}))

    @property
    def edited(self) -> bool:
        return self._answers.edited

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_"):
            raise AttributeError(name)
        if name not in self._answers.by_name:
            holders = [answers.block.name for answers in self._blocks if name in answers.by_name]
            hint = f" Ask solution.of(block), for {first_few(holders)}." if holders else ""
            raise AttributeError(f"The solution of this model has no {name!r}.{hint}")
        answer = self._answers.by_name[name]
        if isinstance(answer, MonooptError):
            raise answer
        return answer

    def __dir__(self) -> list[str]:
        return sorted({*super().__dir__(), *self._answers.by_name})

    def __getstate__(self) -> dict[str, Any]:
        """Objects get new ids when they are unpickled, so the look-ups by id are made again."""
        return {name: value for name, value in vars(self).items() if not name.endswith("_by_id")}

    @cached_property
    def _constraints(self) -> list[Any]:
        return listed_one_by_one(self._entries)

    @cached_property
    def _column_by_id(self) -> dict[int, int]:
        return {id(variable): column for column, variable in enumerate(self._variables)}

    @cached_property
    def _row_by_id(self) -> dict[int, int]:
        return {id(constraint): row for row, constraint in enumerate(self._constraints)}

    def values(self, variables: Any) -> Floats:
        """The values of some variables.

        Parameters
        ----------
        variables : Pyomo variable, or a family of them
            A component of the model that was solved.

        Returns
        -------
        ndarray
            The values, in the order of the family's index.
        """
        if getattr(variables, "ctype", None) is not pyo.Var:
            raise InputError("values takes a variable of the model, or a family of them.")
        return self._x[self._columns_of(variables)[1]]

    def dual(self, constraint: Any) -> Any:
        """The dual of a constraint, or for a family a dict by index.

        It is the rate at which the objective changes as the constraint's bound rises. Pyomo keeps
        ``a >= b`` between two variables as ``b - a <= 0``, so when minimising its dual is at most
        0. Where ``integer`` is true, the duals are those of the linear relaxation.

        Parameters
        ----------
        constraint : Pyomo constraint, or a family of them
            A component of the model that was solved.

        Returns
        -------
        float or dict
            A number, or for a family a dict by index.
        """
        if getattr(constraint, "ctype", None) is not pyo.Constraint:
            raise InputError("dual takes a constraint of the model, or a family of them.")
        if self._duals is None:
            raise SolverError(f"{self.solver} gave no duals for this model.")
        members, rows = self._rows_of(constraint)
        duals = self._duals[rows]
        if np.isnan(duals).any():
            raise SolverError(f"{self.solver} gave no duals for {constraint.name}.")
        by_index = dict(zip(members, duals.tolist(), strict=True))
        return by_index.get(None, by_index)

    def sensitivity(self, component: Any) -> "pd.DataFrame":
        """What a change to the bounds of some constraints or variables is worth.

        Parameters
        ----------
        component : Pyomo constraint or variable, or a family of them
            A component of the model that was solved.

        Returns
        -------
        DataFrame
            It has the component's index, with rows by their names. Constraints have ``slack``, the
            distance to the nearest bound, and `dual`. Variables have ``value`` and
            ``reduced_cost``, the rate at which the objective changes as the bound that holds the
            variable rises. What is not known is NaN.
        """
        kind = getattr(component, "ctype", None)
        if kind is pyo.Constraint:
            by_index, rows = self._rows_of(component)
            members = list(by_index.values())
            duals = np.full(len(rows), np.nan) if self._duals is None else self._duals[rows]
            return _table(members, slack=self._slacks()[rows], dual=duals)
        if kind is pyo.Var:
            members, columns = self._columns_of(component)
            reduced_cost = self._reduced_costs()[columns]
            return _table(members, value=self._x[columns], reduced_cost=reduced_cost)
        raise InputError("sensitivity takes a constraint or a variable, or a family of them.")

    def _slacks(self) -> Floats:
        if self._program is None:
            assert self._nonlinear_slacks is not None
            return self._nonlinear_slacks
        matrix, lower, upper = self._program.rows
        level = matrix @ self._x
        return np.asarray(np.minimum(level - lower, upper - level).clip(0) + 0.0)

    def _reduced_costs(self) -> Floats:
        program, duals = self._program, self._duals
        # Each of these leaves part of the balance of a variable unknown.
        if program is None or duals is None or self._has_implicit_order:
            return np.full(len(self._x), np.nan)
        if self.integer and program.convex is not None:
            return np.full(len(self._x), np.nan)
        gradient, matrix = self._sign * program.gradient(self._x), program.rows.matrix
        costs = gradient - duals @ matrix
        costs[abs(costs) <= ROUNDING * (abs(gradient) + abs(duals) @ abs(matrix))] = 0
        return np.where(self._is_fixed, np.nan, costs) + 0.0  # a fixed one was read as a constant

    def _columns_of(self, variables: Any) -> tuple[list[Any], list[int]]:
        members = list(variables.values()) if variables.is_indexed() else [variables]
        try:
            return members, [self._column_by_id[id(variable)] for variable in members]
        except KeyError:
            raise _not_solved(variables) from None

    def _rows_of(self, constraint: Any) -> tuple[dict[Any, Any], list[int]]:
        """The members that were solved, by their index, and their rows."""
        for block, order in self._included:
            if order is constraint:
                constraint = block.component(order.local_name)
        if isinstance(constraint, ImplicitOrder) and constraint.active:
            raise InputError(
                f"{constraint.name} is an implicit order that was never listed, so it has no "
                "duals. Build the model with implicit=False."
            )
        members = dict(constraint.items()) if constraint.is_indexed() else {None: constraint}
        solved = {index: row for index, row in members.items() if id(row) in self._row_by_id}
        if not solved and (not constraint.is_indexed() or any(m.active for m in members.values())):
            raise _not_solved(constraint)
        return solved, [self._row_by_id[id(row)] for row in solved.values()]

    def load(self) -> None:
        """Write the values into the model's variables, where ``pyo.value`` finds them.

        If the model has a Suffix named ``dual``, the duals go there.
        """
        for variable, value in zip(self._variables, self._x.tolist(), strict=True):
            if not variable.fixed:
                variable.set_value(value, skip_validation=True)
        suffix = self.model.component("dual")
        if isinstance(suffix, pyo.Suffix) and suffix.import_enabled():
            suffix.clear_all_values()
            if self._duals is not None:
                duals = zip(self._constraints, self._duals.tolist(), strict=True)
                suffix.update((row, dual) for row, dual in duals if not np.isnan(dual))

    def summary(self) -> dict[str, Any]:
        figures = {"objective": self.objective, "solver": self.solver, "gap": self.gap}
        if self.gap > LARGEST_GAP:
            return {**figures, "bound": self.bound}
        return {**figures, "note": INTEGER_NOTE} if self.integer else figures

    def to_frame(self) -> "pd.DataFrame":
        """The solution as a table.

        Returns
        -------
        DataFrame
            The factory's answers, if they make one table; or else the value of every variable.
        """
        import pandas as pd

        answers = self._answers.by_name
        tables = [answer for answer in answers.values() if np.ndim(answer) == 2]
        shapes = {np.shape(answer) for answer in answers.values()}
        if tables:
            return pd.DataFrame(tables[0])
        if len(shapes) == 1 and shapes != {()}:
            return pd.DataFrame(answers)
        names = [variable.name for variable in self._variables]
        return pd.DataFrame({"value": self._x}, index=names)


def _not_solved(component: Any) -> InputError:
    return InputError(f"{component.name} was not part of the model that was solved.")


def _table(members: list[Any], **columns: Floats) -> "pd.DataFrame":
    """A row for each member of a family, under its index, or under its name if it has none."""
    import pandas as pd

    labels = [m.name if m.index() is None else index_of(m) for m in members]
    return pd.DataFrame(columns, index=pd.Index(labels))
