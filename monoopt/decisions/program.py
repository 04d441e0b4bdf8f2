"""The least change to a row that reaches a goal, as an integer program."""

from collections.abc import Hashable
from typing import Any, NamedTuple

import numpy as np
import pyomo.environ as pyo

from monoopt._utils.arrays import Array, Ints
from monoopt.data import Cells, Column
from monoopt.decisions.goals import Goal, Requirement
from monoopt.decisions.moves import Moves, useful_moves
from monoopt.errors import plain
from monoopt.export.text import spelled
from monoopt.models import kit
from monoopt.rules import RuleSet

STRICTLY = 1e-6  # of the largest weight: by so much a score must be under a level to count as less


class Question(NamedTuple):
    """A row's ``cells``, the positions of its ``mutable`` columns, and the goal."""

    rules: RuleSet
    cells: list[Cells]
    mutable: list[int]
    goal: Goal


def key_of(column: Column) -> Hashable:
    """A column's index in the program. Pyomo would take a tuple for several indices."""
    return column.name if isinstance(column.name, str | int) else str(column.name)


def _value_key(column: Column, value: Any) -> Hashable:
    own = plain(value) if column.categories is None else column.categories[value]
    return own if isinstance(own, str | int | float) else spelled(value, column)


@kit.without_garbage_collection
def least_change(question: Question) -> tuple[pyo.ConcreteModel, dict[int, Moves]]:
    """The program, and the moves of each column in the order of ``model.move``.

    min   sum of cost[j, v] move[j, v]
    s.t.  each column j moves to at most one value v
          reach[j, v] says whether it moves to v or to a larger value
          holds[r] says whether the moved row passes all the tests of rule r
          score[k] = its present value + what the ramps and the rules gain
          the scores meet the goal
    """
    rules, cells, mutable, goal = question
    columns = {j: rules.schema.columns[j] for j in mutable}
    moves = {j: useful_moves(rules, j, cells[j], goal.sign) for j in mutable}
    key = {j: key_of(column) for j, column in columns.items()}
    values = {j: [_value_key(columns[j], value) for value in moves[j].values] for j in moves}

    # Components are made from dicts and not from local rules, so that the result can be pickled.
    model = pyo.ConcreteModel("counterfactual")
    model.COLUMNS = pyo.Set(initialize=list(key.values()))
    model.MOVES = pyo.Set(dimen=2, initialize=[(key[j], v) for j in moves for v in values[j]])
    model.move = pyo.Var(model.MOVES, within=pyo.Binary)
    chosen = {j: [model.move[key[j], v] for v in values[j]] for j in moves}

    changed = {key[j]: sum(chosen[j]) for j in moves}
    cost = {key[j]: _dot(moves[j].costs, chosen[j]) for j in moves}
    model.changed = pyo.Expression(model.COLUMNS, initialize=changed)
    model.cost = pyo.Expression(model.COLUMNS, initialize=cost)
    model.distance = pyo.Objective(expr=sum(model.cost.values()))
    one_value = {key[j]: model.changed[key[j]] <= 1 for j in moves if len(chosen[j]) > 1}
    model.one_value = pyo.Constraint(model.COLUMNS, rule=one_value)

    _add_reach(model, {key[j]: values[j] for j in moves}, {key[j]: moves[j].turns for j in moves})
    reached = {j: [model.reach[key[j], values[j][n]] for n in moves[j].turns] for j in moves}
    tests = _open_tests(question, moves, reached)
    _add_rules(model, question, tests)
    _add_scores(model, question, moves, chosen)
    _add_goal(model, question, moves)
    return model, moves


def _dot(coefficients: Array, variables: list[Any], constant: float = 0) -> Any:
    kept = np.flatnonzero(coefficients)
    return kit.weighted_sum(coefficients[kept], [variables[k] for k in kept], constant)


def _add_reach(model: Any, values: dict[Hashable, list[Any]], turns: dict[Hashable, Ints]) -> None:
    """A test of a bound is then one variable, and a branch on it halves a column's values."""
    model.TURNS = pyo.Set(dimen=2, initialize=[(j, values[j][n]) for j in turns for n in turns[j]])
    model.reach = pyo.Var(model.TURNS, within=pyo.Binary)
    sums = {}
    for j, rising in values.items():
        beyond, end = 0, len(rising)
        for start in reversed(turns[j]):
            reach = model.reach[j, rising[start]]
            sums[j, rising[start]] = reach == beyond + sum(
                model.move[j, v] for v in rising[start:end]
            )
            beyond, end = reach, start
    model.reached = pyo.Constraint(model.TURNS, rule=sums)


def _open_tests(
    question: Question, moves: dict[int, Moves], reached: dict[int, list[Any]]
) -> dict[int, dict[Hashable, Any]]:
    """For each rule that the moves can switch, by column, 1 if the moved row passes and else 0."""
    rules, cells = question.rules, question.cells
    tests: dict[int, dict[Hashable, Any]] = {}
    for r, rule in enumerate(rules):
        passes = {}
        for j in rule.columns:
            now = int(rule.passes(j, cells[j])[0])
            if j in moves and moves[j].switches[r].any():
                passes[key_of(rules.schema.columns[j])] = _dot(
                    moves[j].switches[r], reached[j], now
                )
            elif not now:
                break
        else:
            if passes:
                tests[r] = passes
    return tests


def _add_rules(model: Any, question: Question, tests: dict[int, dict[Hashable, Any]]) -> None:
    """A rule that helps needs only a ceiling on ``holds``, and one that hinders only a floor."""
    helps = {r: question.goal.sign * question.rules[r].vote > 0 for r in tests}
    model.RULES = pyo.Set(initialize=list(tests))
    model.TESTS = pyo.Set(dimen=2, initialize=[(r, j) for r in tests if helps[r] for j in tests[r]])
    model.holds = pyo.Var(model.RULES, bounds=(0, 1))
    ceilings = {(r, j): model.holds[r] <= tests[r][j] for r, j in model.TESTS}
    failed = {r: sum(1 - passes for passes in tests[r].values()) for r in tests if not helps[r]}
    floors = {r: model.holds[r] >= 1 - failed[r] for r in failed}
    model.only_if_passed = pyo.Constraint(model.TESTS, rule=ceilings)
    model.if_all_passed = pyo.Constraint(model.RULES, rule=floors)


def _add_scores(
    model: Any, question: Question, moves: dict[int, Moves], chosen: dict[int, list[Any]]
) -> None:
    rules, cells = question.rules, question.cells
    now = rules.scores(cells)[0].tolist()
    ramps = sum(_dot(moves[j].added, chosen[j]) for j in moves)
    gains = {
        r: rules[r].vote * (model.holds[r] - int(rules[r].covers(cells)[0])) for r in model.RULES
    }
    model.SCORES = pyo.Set(initialize=range(1, len(now) + 1))
    scores = {
        k: now[k - 1] + ramps + sum(gains[r] for r in gains if rules[r].threshold in (None, k))
        for k in model.SCORES
    }
    model.score = pyo.Expression(model.SCORES, initialize=scores)


def _add_goal(model: Any, question: Question, moves: dict[int, Moves]) -> None:
    """Where there is a choice of ways, ``way[w]`` is 1 for those that are taken."""
    rules, sign, (options, needed) = question.rules, question.goal.sign, question.goal.ways
    margin = 0 if sign > 0 else STRICTLY * max((part.weight for part in rules.parts), default=1)
    has_choice = needed < len(options)
    model.WAYS = pyo.Set(initialize=range(len(options)))
    model.REQUIREMENTS = pyo.Set(
        dimen=2, initialize=[(w, n) for w in model.WAYS for n in range(len(options[w]))]
    )
    if has_choice:
        model.way = pyo.Var(model.WAYS, within=pyo.Binary)
        model.enough_ways = pyo.Constraint(expr=sum(model.way.values()) >= needed)
    worst = _worst_scores(question, list(model.RULES), moves)

    def surplus(scores: Any, requirement: Requirement) -> Any:
        return sign * (sum(scores[k] for k in requirement.thresholds) - requirement.level) - margin

    goal = {}
    for w, n in model.REQUIREMENTS:
        waived = surplus(worst, options[w][n]) * (1 - model.way[w]) if has_choice else 0
        goal[w, n] = surplus(model.score, options[w][n]) >= waived
    model.goal = pyo.Constraint(model.REQUIREMENTS, rule=goal)


def _worst_scores(
    question: Question, open_rules: list[int], moves: dict[int, Moves]
) -> dict[int, float]:
    """For each score, a value than which no moves can take it further from the goal."""
    rules, cells, sign = question.rules, question.cells, question.goal.sign
    worst = sign * rules.scores(cells)[0]
    worst += sum((sign * column.added).min(initial=0) for column in moves.values())
    for rule in (rules[r] for r in open_rules):
        scores = np.s_[:] if rule.threshold is None else rule.threshold - 1
        worst[scores] += min(sign * rule.vote, 0) - sign * rule.added(cells)[0]
    return dict(enumerate((sign * worst).tolist(), start=1))
