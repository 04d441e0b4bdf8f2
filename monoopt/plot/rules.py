"""What each column does in a rule model."""

from dataclasses import replace
from typing import Any

import numpy as np

from monoopt._utils.arrays import Floats
from monoopt._utils.docstrings import shared_parameters
from monoopt.data import Cells, Column
from monoopt.errors import InputError
from monoopt.plot import canvas
from monoopt.rules import RuleSet

MOST_VALUES = 500  # at which a column's effect is computed


@shared_parameters
def effects(model: Any, X: Any, *, columns: Any = None, ax: Any = None) -> list[Any]:
    """Draw how a rule model's score moves with each column, in a panel per column.

    A curve is the partial dependence: the mean score of the rows of X, over all thresholds, with
    that column set to each value, less their mean score as they are. Empty cells and
    special codes lie outside the order, so those that X holds are drawn as dashed levels.

    Parameters
    ----------
    model : estimator or RuleSet
        A fitted rule model, or its ``rules_``.
    X
    columns : list, optional
        The columns to draw. By default all that the model uses.
    ax

    Returns
    -------
    list of Matplotlib axes
        One for each column.
    """
    rules = getattr(model, "rules_", model)
    if not isinstance(rules, RuleSet):
        raise InputError(
            f"effects draws a fitted rule model; this {type(model).__name__} has no rules_."
        )
    schema, cells = canvas.read_whole(rules.schema, X)
    used = {test.column for rule in rules for test in rule.conditions}
    shown = sorted(used | {ramp.column for ramp in rules.ramps}) or list(range(len(cells)))
    if columns is not None:
        shown = canvas.chosen_columns(schema, columns) or shown
    panels = canvas.panels(ax, len(shown), (3, 2.8), sharey=True)
    for axes, j in zip(panels, shown, strict=True):
        column, values = schema.columns[j], _spread(cells[j])
        at, effect = canvas.positions(values), partial_dependence(rules, cells, j, values)
        if column.grouped:
            axes.bar(at, effect, color=canvas.BLUE)
        else:
            axes.plot(at, effect, color=canvas.BLUE, marker="o" * (len(at) <= 20), markersize=4)
            if column.kind == "number" and len(at) == 2:  # a flag has nothing in between
                axes.set_xticks(at[np.isfinite(at)])
        _draw_levels(axes, _levels(rules, cells, j, column))
        axes.axhline(0, color=canvas.FAINT, linewidth=0.8, zorder=0)
        canvas.label_axis(axes.xaxis, column)
    panels[0].set_ylabel(f"effect on the score of\n{canvas.literal(rules.target)}")
    return panels


def partial_dependence(rules: RuleSet, cells: list[Cells], column: int, values: Cells) -> Floats:
    """The change in the mean score when every row takes each of these values in one column."""
    effect = np.zeros(len(values.values))
    for ramp in rules.ramps:
        if ramp.column == column:
            effect += ramp.weight * (ramp.shares(values) - ramp.shares(cells[column]).mean())
    for rule in rules:
        others = tuple(test for test in rule.conditions if test.column != column)
        if len(others) < len(rule.conditions):
            holds = [test.holds(values) for test in rule.conditions if test.column == column]
            reach = np.all(holds, axis=0) * replace(rule, conditions=others).covers(cells).mean()
            scores_moved = 1 if rule.threshold is None else 1 / len(rules.intercepts)
            effect += rule.vote * scores_moved * (reach - rule.covers(cells).mean())
    return effect


def _levels(
    rules: RuleSet, cells: list[Cells], position: int, column: Column
) -> dict[float, list[str]]:
    """The effects of a column's empty and coded cells, each with the names of all that have it."""
    outside = cells[position].take(cells[position].missing)
    states, first = np.unique(outside.states, return_index=True)
    names = ["missing", *(f"coded {code}" for code in column.special)]
    effect = partial_dependence(rules, cells, position, outside.take(first))
    levels: dict[float, list[str]] = {}
    for state, level in zip(states, effect, strict=True):
        levels.setdefault(level, []).append(names[state - 1])
    return levels


def _draw_levels(axes: Any, levels: dict[float, list[str]]) -> None:
    for number, (level, names) in enumerate(levels.items(), start=1):
        label = ", ".join(map(canvas.literal, names))
        axes.axhline(level, color=f"C{number}", linestyle="--", label=label)
    if levels:
        axes.legend(fontsize="small").set_in_layout(False)


def _spread(cells: Cells) -> Cells:
    """A column's distinct values, or an even choice of them."""
    values = np.unique(cells.values[~cells.missing])
    if len(values) > MOST_VALUES:
        values = values[np.linspace(0, len(values) - 1, MOST_VALUES).astype(int)]
    return Cells.filled(values)
