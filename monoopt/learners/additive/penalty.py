"""Choosing the penalty: it is lowered step by step, for as long as held-out rows gain from it."""

from collections.abc import Iterator

import numpy as np

from monoopt._utils.arrays import Floats, Mask
from monoopt.learners.additive.growth import Growth, Problem
from monoopt.learners.table import Table, Tick

LEVELS = 4 * 0.7 ** np.arange(15)  # of the penalty, in units of the noise
USUAL_LEVEL = LEVELS[7]
PRIOR = 1.0  # in log-likelihood: the evidence needed for a level that is e times off the usual
EVIDENCE = 2.0  # and for any model rather than none
PATIENCE = 2  # levels that are tried past the best
FOLDS, ENOUGH_POINTS = 5, 2_000  # folds are held out, each in turn, until they hold so many points
HEAVY_SHARE = 0.01  # of all the weight
FEW_ROWS = 30  # too few to hold any out
FEW_COLUMNS, PLAIN_SIGNAL = 16, 5.0  # the signal in standard deviations


def levels_down_to(level: float) -> list[float]:
    return [*LEVELS[1.1 * level < LEVELS], level]


def choose_level(whole: Growth, problem: Problem, tick: Tick) -> float:
    """The best level for ``whole``, the empty model of all rows. Infinity keeps it empty."""
    if problem.rows.sum() < FEW_ROWS or _is_restrained(whole, problem):
        return float(USUAL_LEVEL)
    folds = [_Fold(problem, held_out, tick) for held_out in _held_out_rows(problem)]
    of_empty = sum(fold.loss() for fold in folds)
    best_level, best_loss, best_place = np.inf, of_empty, 0
    for place, level in enumerate(LEVELS):
        for fold in folds:
            fold.growth.lower_to(level, 10**6)
        loss = sum(fold.loss() for fold in folds)
        unit = folds[0].growth.dispersion()
        if loss < of_empty - EVIDENCE * unit:
            doubt = np.log(level / USUAL_LEVEL) ** 2
            best_doubt = np.log(best_level / USUAL_LEVEL) ** 2
            if loss + PRIOR * unit * doubt < best_loss + PRIOR * unit * best_doubt:
                best_level, best_loss, best_place = level, loss, place
        if place >= max(best_place + PATIENCE, 4):
            break
    return float(best_level)


def _is_restrained(whole: Growth, problem: Problem) -> bool:
    """Whether these are classes that plainly follow a few columns, all of them constrained.

    Monotonicity then leaves so little room to overfit that the penalty hardly matters, and held-out
    rows would choose it no better than habit does.
    """
    directions = problem.outcomes.table.layout.directions
    if problem.outcomes.classes is None or len(directions) > FEW_COLUMNS or not directions.all():
        return False
    residuals = whole.model.residuals[0]
    return problem.ramps.strongest(residuals) > PLAIN_SIGNAL * whole.noise()


class _Fold:
    """A model of all but the ``held_out`` rows of each outcome."""

    def __init__(self, problem: Problem, held_out: Floats, tick: Tick) -> None:
        self.growth = Growth(problem, problem.rows - held_out, tick)
        self._points = problem.outcomes.per_point(held_out).nonzero()[0]
        self._targets, self._weights = (a[..., self._points] for a in problem.targets(held_out))

    def loss(self) -> float:
        loss, scores = self.growth.model.loss, self.growth.model.scores[:, self._points]
        return float((loss.value(self._targets, scores, loss.mean(scores)) @ self._weights).sum())


def _held_out_rows(problem: Problem) -> Iterator[Floats]:
    """For each fold that is used, how many of each outcome's rows it holds.

    A point goes to one fold whole, so that no copy of a held-out row is trained on. Only the rows
    of a heavy point are dealt out, since a model cannot do without it.
    """
    rows, points, size = problem.rows, problem.outcomes.points, problem.outcomes.table.size
    random = np.random.default_rng(0)
    fold_of = (random.permutation(size) % FOLDS)[points]
    heavy = _is_heavy(problem.outcomes.table)[points]
    whole_rows = np.ceil(rows[heavy] - 1e-9).astype(np.int64).clip(min=1)
    dealt = random.multinomial(whole_rows, np.full(FOLDS, 1 / FOLDS)) / whole_rows[:, None]
    for fold in range(min(FOLDS, int(np.ceil(ENOUGH_POINTS * FOLDS / size)))):
        shares = (fold_of == fold).astype(float)
        shares[heavy] = dealt[:, fold]
        yield shares * rows


def _is_heavy(table: Table) -> Mask:
    """The points that are a large share of all the rows, or most of a category."""
    weights = table.weights
    heavy = weights > max(HEAVY_SHARE * weights.sum(), FOLDS * table.row_weight)
    for column, bins in zip(table.columns, table.bins, strict=True):
        if column.runs == 0:
            heavy |= 2 * weights > np.bincount(bins, weights)[bins]
    return heavy
