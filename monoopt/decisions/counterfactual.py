"""The nearest row that gets another prediction, in the user's values."""

from collections.abc import Hashable
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
import pyomo.environ as pyo

from monoopt.data import Cells
from monoopt.data.unknown import Height
from monoopt.decisions.moves import Moves
from monoopt.decisions.program import Question, least_change
from monoopt.decisions.rows import as_series, in_form_of, own_value
from monoopt.errors import InfeasibleError, SolverError
from monoopt.export.text import name_of
from monoopt.results import Report
from monoopt.solvers import Formulation, Solution, choose_solver, solve

MOST_ATTEMPTS = 20
# On a program this small, these take HiGHS longer than the search that they are meant to shorten.
HIGHS_OPTIONS = {
    "mip_heuristic_run_feasibility_jump": False,
    "mip_heuristic_run_rins": False,
    "mip_heuristic_run_rens": False,
    "mip_heuristic_run_root_reduced_cost": False,
    "mip_allow_restart": False,
    "mip_pscost_minreliable": 0,  # no strong branching
    "threads": 1,
}


@dataclass(frozen=True, repr=False, eq=False)
class Counterfactual(Report):
    """The least change that gets a row the prediction it asks for. ``print`` says it in words.

    Attributes
    ----------
    found : bool
        Whether any change to the mutable columns gets it.
    row : Series or None
        The changed row, if one was found.
    changes : DataFrame
        By column, the ``old`` and the ``new`` value, and the ``cost`` of that move.
    cost : float
        The sum of the costs: 0 if the row needs no change, and infinite if none helps.
    model : Pyomo model
        The integer program. After an edit, ``mo.solve(model).counterfactual`` is its answer.
    """

    row: pd.Series | None
    changes: pd.DataFrame
    cost: float
    model: Any
    _text: str

    @property
    def found(self) -> bool:
        return self.row is not None

    def __str__(self) -> str:
        return self._text

    def summary(self) -> dict[str, Any]:
        return {"found": self.found, "changes": len(self.changes), "cost": self.cost}

    def to_frame(self) -> pd.DataFrame:
        return self.changes


@dataclass(frozen=True)
class _Reader:
    """Turns the moves that were chosen into a `Counterfactual` of the user's ``row``."""

    question: Question
    row: dict[Hashable, Any]
    keys: list[Hashable]  # what ``row`` calls each of the model's columns
    moves: dict[int, Moves]

    def chosen(self, solution: Solution) -> dict[int, int]:
        """The place among its moves of each column that changes."""
        places = [(j, place) for j in self.moves for place in range(len(self.moves[j].values))]
        return dict(places[k] for k in np.flatnonzero(solution.values(solution.model.move) > 0.5))

    def moved(self, chosen: dict[int, int]) -> list[Cells]:
        new = {j: Cells.filled(self.moves[j].values[[place]]) for j, place in chosen.items()}
        return [new.get(j, cell) for j, cell in enumerate(self.question.cells)]

    def __call__(self, solution: Solution) -> Counterfactual:
        return self.answer(solution.model, self.chosen(solution))

    def answer(self, model: Any, chosen: dict[int, int]) -> Counterfactual:
        columns, cells = self.question.rules.schema.columns, self.moved(chosen)
        values = {self.keys[j]: own_value(columns[j], cells[j]) for j in chosen}
        new = {key: in_form_of(self.row[key], value) for key, value in values.items()}
        costs = [float(self.moves[j].costs[place]) for j, place in chosen.items()]
        changes = _changes({key: self.row[key] for key in new}, new, costs)
        steps = [
            f"  {name_of(columns[j])}: {_text(self.row[key])} -> {_text(new[key])}"
            for j, key in zip(chosen, new, strict=True)
        ]
        goal = self.question.goal.text
        text = (
            "\n".join([f"For {goal}, change", *steps]) if new else f"The row already gets {goal}."
        )
        return Counterfactual(as_series(self.row | new), changes, sum(costs, 0.0), model, text)

    def no_answer(self, model: Any) -> Counterfactual:
        rules, _, mutable, goal = self.question
        names = ", ".join(name_of(rules.schema.columns[j]) for j in mutable)
        text = f"No change to {names}, within the training range, gets {goal.text}."
        return Counterfactual(None, _changes({}, {}, []), np.inf, model, text)


def find(
    question: Question, row: dict[Hashable, Any], keys: list[Hashable], predict: Height, solver: str
) -> Counterfactual:
    """Solve, and let the estimator confirm it, since a solver takes a near miss for a hit."""
    solver = choose_solver(solver)
    model, moves = least_change(question)
    reader = _Reader(question, row, keys, moves)
    Formulation(
        title=f"Least change for {question.goal.text}",
        notes=["move[j, v] is 1 if column j takes the value v, and holds[r] if rules_[r] holds."],
        answers={"counterfactual": reader},
    ).attach(model)
    if question.goal.is_met_by(predict(question.cells)[0]):
        return reader.answer(model, {})
    if not model.MOVES:
        return reader.no_answer(model)
    for _ in range(MOST_ATTEMPTS):
        try:
            solution = solve(model, solver, options=HIGHS_OPTIONS if solver == "highs" else None)
        except InfeasibleError:
            return reader.no_answer(model)
        if question.goal.is_met_by(predict(reader.moved(reader.chosen(solution)))[0]):
            return solution.counterfactual
        _rule_out(model)
    raise SolverError(f"{MOST_ATTEMPTS} answers in a row missed the goal by a rounding error.")


def _rule_out(model: Any) -> None:
    """Forbid exactly the moves that the variables now hold."""
    if model.component("near_misses") is None:
        model.near_misses = pyo.ConstraintList()
    differences = (1 - move if move.value > 0.5 else move for move in model.move.values())
    model.near_misses.add(sum(differences) >= 1)


def _changes(
    old: dict[Hashable, Any], new: dict[Hashable, Any], costs: list[float]
) -> pd.DataFrame:
    columns = {"old": as_series(old), "new": as_series(new), "cost": np.array(costs)}
    return pd.DataFrame(columns).rename_axis("column")


def _text(value: Any) -> str:
    if pd.isna(value):
        return "missing"
    if isinstance(value, str):
        return value
    return str(value).removesuffix(".0").removesuffix(" 00:00:00")
