"""The report of a fitted model: the effect of each column, and its rules."""

from collections.abc import Callable, Mapping
from typing import Any, NamedTuple

import numpy as np
from scipy.special import expit

from monoopt._utils.arrays import Floats
from monoopt.data import Cells, Classes, Column, Schema
from monoopt.data.axis import Axis
from monoopt.export.report.page import render
from monoopt.export.text import cell_text, name_of
from monoopt.export.wording import Wording, wording
from monoopt.rules import RuleSet

BACKGROUND_ROWS = 200  # made-up rows over which a prediction is averaged
MOST_DOTS = 12  # a column with no more values has a dot for each; of categories, the commonest do
TAIL = 0.01  # share of the rows at each end that a curve leaves out, lest outliers set the scale
MOST_LINES = 1_000  # of sentences, or of an outline
OUTLINES = ("tree_", "utilities_", "capacity_")  # attributes that print a whole model

Predict = Callable[[list[Cells]], Floats]


class Point(NamedTuple):
    """The mean prediction ``y`` at one value of a column, which lies ``x`` along its axis."""

    label: str
    x: float
    y: float


class Effect(NamedTuple):
    """A ``curve`` along a column's many values, and ``dots`` for few values, gaps and codes."""

    column: str
    direction: int
    curve: list[Point]
    dots: list[Point]

    @property
    def heights(self) -> list[float]:
        return [point.y for point in self.curve + self.dots]

    @property
    def size(self) -> float:
        return max(self.heights) - min(self.heights)

    @property
    def ticks(self) -> list[Point]:
        """The points of the curve at its ends and nearest to its middle."""
        middle = [point for point in self.curve if 0.35 < point.x < 0.65]
        nearest = sorted(middle, key=lambda point: abs(point.x - 0.5))[:1]
        return [*self.curve[:1], *nearest, *self.curve[1:][-1:]]


def model_page(
    estimator: Any,
    title: str | None = None,
    figures: Mapping[str, str] | None = None,
    target: str = "y",
) -> str:
    """The page of a fitted estimator. ``figures`` are what was measured of it, by name."""
    schema: Schema = estimator.schema_
    rules: RuleSet | None = getattr(estimator, "rules_", None)
    tree = getattr(estimator, "tree_", None)
    classes: Classes | None = getattr(estimator, "_classes", None)
    effects = column_effects(schema, _mean_prediction(estimator, rules, classes))
    heights = [height for effect in effects for height in effect.heights] or [0.0]
    words = wording(rules) if rules is not None and rules.parts else Wording("", [], [], [], [])
    shown = next((name for name in OUTLINES if hasattr(estimator, name)), "")
    outline = str(getattr(estimator, shown, "")).splitlines()
    has_probabilities = rules is not None and rules.link == "logit"
    return render(
        "model.html",
        *("effects", "tables", "sentences", "outline"),
        title=title or "Model",
        target=getattr(rules if rules is not None else tree, "target", target),
        learner=type(estimator).__name__,
        monotone=estimator._always_monotone,
        classes=None if classes is None else classes.values.tolist(),
        has_probabilities=has_probabilities,
        cutoff=estimator.alpha if has_probabilities else None,
        figures=figures or {},
        effects=[effect for effect in effects if effect.size > 0],
        without_effect=[name_of(column) for column in schema.columns if not column.used]
        + [effect.column for effect in effects if effect.size == 0],
        levels=_round_levels(min(heights), max(heights)),
        words=words,
        baseline=_baseline_lines(words),
        tables=words.tables,
        sentences=words.sentences[:MOST_LINES],
        outline=outline[:MOST_LINES],
        outline_lines=len(outline),
        outline_of=shown.removesuffix("_"),
    )


def _baseline_lines(words: Wording) -> list[tuple[str, list[str]]]:
    """A line for each score, since there may be too many to stand side by side."""
    names = ["every row"] if len(words.headers) == 1 else words.headers
    return [(name, [amount]) for name, amount in zip(names, words.baseline, strict=True)]


def _round_levels(low: float, high: float) -> list[float]:
    """Three to six round numbers, evenly spaced, from ``low`` or under to ``high`` or over."""
    least_step = (high - low) / 4 or 1
    unit = 10 ** np.floor(np.log10(least_step))
    step = next(unit * factor for factor in (1, 2, 2.5, 5, 10) if unit * factor >= least_step)
    first, last = np.floor(low / step + 1e-9), np.ceil(high / step - 1e-9)
    return list((np.arange(first, last + 1) * step + 0.0).tolist())


def _mean_prediction(estimator: Any, rules: RuleSet | None, classes: Classes | None) -> Predict:
    """A value; for two classes the chance of the higher; for more, the mean class from 1."""
    first = 1 if classes is not None and len(classes) > 2 else 0
    if rules is not None and rules.link == "logit":
        return lambda cells: first + expit(rules.scores(cells)).sum(axis=1)
    return lambda cells: first + estimator._predict(cells)


def column_effects(schema: Schema, predict: Predict) -> list[Effect]:
    """The partial dependence on each column that the model uses, the largest first.

    A model keeps no rows, so the other columns are drawn one by one as they were in training.
    """
    rng = np.random.default_rng(0)
    background = [_drawn(column, rng) for column in schema.columns]
    effects = []
    for position, column in enumerate(schema.columns):
        if column.used and column.axis is not None:
            cells, along = _settings(column, column.axis)
            rows = np.tile(np.arange(BACKGROUND_ROWS), len(cells.values))
            table = [other.take(rows) for other in background]
            table[position] = cells.take(np.arange(len(cells.values)).repeat(BACKGROUND_ROWS))
            means = predict(table).reshape(-1, BACKGROUND_ROWS).mean(axis=1)
            points = [
                Point(_label(column, cells, place), float(x), float(mean))
                for place, (x, mean) in enumerate(zip(along, means, strict=True))
            ]
            curve = [point for point in points if not np.isnan(point.x)]
            dots = [point for point in points if np.isnan(point.x)]
            effects.append(Effect(name_of(column), column.direction, curve, dots))
    return sorted(effects, key=lambda effect: -effect.size)


def _drawn(column: Column, rng: np.random.Generator) -> Cells:
    """Cells that are spread as the column's values were, in a random order."""
    if column.axis is None or len(column.axis.values) == 0:
        return Cells.empty(BACKGROUND_ROWS)
    quantiles = (rng.permutation(BACKGROUND_ROWS) + 0.5) / BACKGROUND_ROWS
    return Cells.filled(column.axis.at_quantile(quantiles))


def _settings(column: Column, axis: Axis) -> tuple[Cells, Floats]:
    """The cells to try in a column, and where each lies from 0 to 1: NaN if it is drawn apart."""
    if column.grouped or len(axis.values) <= MOST_DOTS:
        values = axis.values[np.sort(np.argsort(-axis.weights, stable=True)[:MOST_DOTS])]
        along = np.full(len(values), np.nan)
    else:
        low, high = axis.at_quantile(np.array([TAIL, 1 - TAIL]))
        usual = (low <= axis.values) & (axis.values <= high)
        usual |= usual.sum() < 2  # nearly all rows hold one value, so the tails are all there is
        values, quantiles = axis.values[usual], axis.value_quantiles[usual]
        along = (quantiles - quantiles[0]) / (np.ptp(quantiles) or 1)
    cells = axis.with_states(values)
    return cells, np.append(along, np.full(cells.missing.sum(), np.nan))


def _label(column: Column, cells: Cells, place: int) -> str:
    if cells.states[place] > 1:  # lest a code be read as the next value along the axis
        return f"coded {cell_text(column, cells, place)}"
    if cells.values.dtype.kind == "f" and not cells.missing[place]:
        return f"{float(f'{cells.values[place]:.4g}'):.10g}"
    return cell_text(column, cells, place)
