"""Mehrotra's interior-point method for a dense linear program, on which the simplex crawls."""

from typing import NamedTuple

import numpy as np
from scipy.linalg import cho_factor, cho_solve

from monoopt._utils.arrays import Floats
from monoopt.solvers.program import Outcome, Program

MOST_STEPS = 80
START = 100.0  # well inside the bounds, from where the first steps can be long
ACCURACY = 1e-9  # of each constraint, and relative of the objective
SHORT_OF_THE_BOUND = 0.99
RIDGE = 1e-13  # relative; rows may depend on each other
INERTIA = 1e-6  # against each step, which keeps the equations solvable near the optimum


class _Point(NamedTuple):
    """The distance to each bound, the price of each bound, and the dual of each row."""

    room: Floats
    prices: Floats
    duals: Floats


class _Method:
    """Minimise ``cost @ x`` with ``matrix @ x == sides`` and ``0 <= x <= upper``.

    x is the program's variables and then a slack for each inequality. The bounds are the lower
    ones of all of x, and then the upper ones that are finite.
    """

    def __init__(self, program: Program) -> None:
        self.dense, self.sides = program.rows.matrix.toarray(), program.rows.upper
        self.dense[:, program.upper == 0] = 0  # a variable that is fixed plays no part
        self.has_slack = np.flatnonzero(program.rows.lower < self.sides)
        self.matrix = np.hstack([self.dense, np.eye(len(self.sides))[:, self.has_slack]])
        self.cost = np.append(program.cost, np.zeros(len(self.has_slack)))
        self.capped = np.flatnonzero(np.isfinite(program.upper))
        self.upper = np.where(program.upper == 0, 1, program.upper)[self.capped]
        self.count = len(self.cost)

    def start(self) -> _Point:
        x = np.full(self.count, START)
        x[self.capped] = self.upper / 2
        room = np.append(x, self.upper / 2)
        return _Point(room, START / room, np.zeros(len(self.sides)))

    def by_variable(self, of_bounds: Floats, sign: int) -> Floats:
        """For each variable, the number of its lower bound plus or minus that of its upper."""
        total = of_bounds[: self.count].copy()
        total[self.capped] += sign * of_bounds[self.count :]
        return total

    def residuals(self, point: _Point) -> tuple[Floats, Floats]:
        primal = self.sides - self.matrix @ point.room[: self.count]
        return primal, self.cost - point.duals @ self.matrix - self.by_variable(point.prices, -1)

    def is_optimum(self, point: _Point) -> bool:
        primal, dual = self.residuals(point)
        gap = point.room @ point.prices / (1 + abs(self.cost @ point.room[: self.count]))
        return bool(max(abs(primal).max(), abs(dual).max(), 1e3 * gap) < ACCURACY)

    def step(self, point: _Point) -> _Point:
        """Predict a step to the optimum, and correct it by how far that one could go."""
        room, prices, duals = point
        primal, dual = self.residuals(point)
        ease = 1 / (self.by_variable(prices / room, 1) + INERTIA)
        own, of_slacks = np.split(ease, [self.dense.shape[1]])
        root = self.dense * np.sqrt(own)
        normal = root @ root.T
        normal[self.has_slack, self.has_slack] += of_slacks
        normal[np.diag_indices_from(normal)] *= 1 + RIDGE
        factor = cho_factor(normal, check_finite=False)

        def towards(products: Floats) -> _Point:
            """Newton's step for room x prices == products."""
            pull = self.by_variable(products / room - prices, -1) - dual
            change, x = np.zeros(len(duals)), ease * pull
            for _ in range(3):  # the later rounds win back the digits that the factor has lost
                more = cho_solve(factor, primal - self.matrix @ x, check_finite=False)
                change, x = change + more, x + ease * (more @ self.matrix)
            moved = np.append(x, -x[self.capped])
            return _Point(moved, (products - prices * moved) / room - prices, change)

        def after(step: _Point) -> _Point:
            forward, backward = _length(room, step.room), _length(prices, step.prices)
            return _Point(
                room + forward * step.room,
                prices + backward * step.prices,
                duals + backward * step.duals,
            )

        predictor = towards(np.zeros(len(room)))
        reached, gap = after(predictor), room @ prices
        centre = (reached.room @ reached.prices / gap) ** 3 * gap / len(room)
        return after(towards(centre - predictor.room * predictor.prices))


def _length(values: Floats, change: Floats) -> float:
    """The longest step, of at most 1, that keeps the values positive."""
    return float(SHORT_OF_THE_BOUND / (-change / values).max(initial=SHORT_OF_THE_BOUND))


def solve_dense(program: Program) -> Outcome | None:
    """The optimum, or None if the method does not reach it.

    Variables have the lower bound 0, and rows are equations or have only an upper bound.
    """
    method = _Method(program)
    point = method.start()
    for _ in range(MOST_STEPS):
        try:
            point = method.step(point)
        except np.linalg.LinAlgError:
            return None
        if method.is_optimum(point):
            x, slacks = np.split(point.room[: method.count], [len(program.cost)])
            x, duals = x.clip(max=program.upper), point.duals
            # Of a slack and its dual, the smaller is on its way to zero.
            duals[method.has_slack] *= abs(duals[method.has_slack]) > slacks
            objective = program.objective(x)
            return Outcome(x, objective, objective - float(point.room @ point.prices), duals)
    return None
