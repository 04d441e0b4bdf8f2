"""Choosing the penalty: it is lowered step by step, for as long as new rows would gain from it.

Gains are in units of log-likelihood. They are measured on held-out rows, or else estimated.
"""

from collections.abc import Iterator, Sequence

import numpy as np

from monoopt._utils.arrays import Floats
from monoopt.learners.additive.growth import Growth, Problem

LEVELS = 4 * 0.7 ** np.arange(15)  # of the penalty, in units of the noise
USUAL_LEVEL = LEVELS[7]
SAFE_LEVELS = LEVELS[:12]  # with no rows held out; lower, exact classes get a thousand rules
PLAIN_LEVELS = SAFE_LEVELS[4:]  # a plain signal needs no higher ones
PRIOR = 1.0  # the gain that is needed for a level that is e times off the usual
EVIDENCE = 3.0  # the gain that is needed for any model rather than none
ALWAYS_REACHED = LEVELS[4]
PATIENCE = 2  # levels that may be tried past the best
PLAIN_LOSS = 2.0  # a level that is so much worse than the best is the last
OPTIMISM = 1.5  # what a term gains on its own training rows by chance, per unit of its cost
FOLDS, ENOUGH_POINTS = 5, 2_000  # folds are held out, each in turn, until they hold so many points
FEW_DRAWS = 30  # too few to give that evidence, so that any gain will do
FEW_COLUMNS, PLAIN_SIGNAL = 16, 5.0  # the signal in standard deviations


def levels_between(start: float, end: float) -> list[float]:
    """The steps down from one level to another, which is always the last."""
    return [*LEVELS[(1.1 * end < LEVELS) & (start > LEVELS)], end]


def choose_level(whole: Growth, problem: Problem) -> float:
    """The best level, or infinity if no model beats the empty one.

    On entry ``whole`` is the empty model of all the rows. On exit it has the terms of the last
    trial, which was at that level or a little lower.
    """
    draws = problem.draws(problem.outcomes.per_point(problem.rows)).sum()
    if draws < 2 * FOLDS:  # none can be spared
        return _best_level([_Estimate(whole)], SAFE_LEVELS, evidence=-np.inf)
    if _is_restrained(whole, problem):  # the signal is its own evidence, and the gains are smooth
        return _best_level([_Estimate(whole)], PLAIN_LEVELS, evidence=-np.inf, patience=1)
    folds = [_Fold(problem, held_out) for held_out in _held_out_rows(problem)]
    level = _best_level(folds, LEVELS, evidence=0 if draws < FEW_DRAWS else EVIDENCE)
    whole.resume(folds[0].growth)
    return level


class _Fold:
    """A model of all but the ``held_out`` rows of each outcome, which measure its gains."""

    def __init__(self, problem: Problem, held_out: Floats) -> None:
        self.growth = Growth(problem, problem.rows - held_out)
        self._points = problem.outcomes.per_point(held_out).nonzero()[0]
        self._targets, self._weights = (a[..., self._points] for a in problem.targets(held_out))
        self._draws = problem.draws(problem.outcomes.per_point(held_out))[self._points]

    def gain_at(self, level: float) -> float:
        before = self._loss_and_dispersion()[0]
        self.growth.lower_to(level)
        after, dispersion = self._loss_and_dispersion()
        return (before - after) / max(dispersion, self.growth.dispersion())

    def _loss_and_dispersion(self) -> tuple[float, float]:
        """Of the held-out rows. A model that overfits thinks its dispersion smaller than it is."""
        loss, scores = self.growth.model.loss, self.growth.model.scores[:, self._points]
        targets, weights, means = self._targets, self._weights, loss.mean(scores)
        total = loss.value(targets, scores, means).sum(axis=0) @ weights
        residuals = loss.gradient(targets, means).sum(axis=0) * weights
        curvature = loss.curvature(targets, means).sum(axis=0) @ weights
        return float(total), float((residuals**2 / self._draws).sum() / max(curvature, 1e-100))


class _Estimate:
    """A model that gains what its own rows gain, less the share of chance, as in AIC.

    The dispersion is taken as at least 1, which is that of two classes, or about a scaled target's.
    """

    def __init__(self, growth: Growth) -> None:
        self.growth = growth

    def gain_at(self, level: float) -> float:
        growth = self.growth
        loss, cost = growth.model.total_loss, self._cost()
        growth.lower_to(level)
        fall = (loss - growth.model.total_loss) / max(growth.dispersion(), 1)
        return fall - OPTIMISM * (self._cost() - cost)

    def _cost(self) -> float:
        return sum(term.cost for term in self.growth.terms)


def _best_level(
    trials: Sequence[_Fold | _Estimate], levels: Floats, evidence: float, patience: int = PATIENCE
) -> float:
    gain, best_merit, best_place = 0.0, -np.inf, None
    for place, level in enumerate(levels):
        gain += sum(trial.gain_at(level) for trial in trials)
        merit = gain - PRIOR * np.log(level / USUAL_LEVEL) ** 2
        if gain > evidence and merit > best_merit:
            best_merit, best_place = merit, place
        hopeless = best_place is None or place >= best_place + patience
        if level <= ALWAYS_REACHED and (hopeless or merit < best_merit - PLAIN_LOSS):
            break
    return np.inf if best_place is None else float(levels[best_place])


def _is_restrained(whole: Growth, problem: Problem) -> bool:
    """Whether these are classes that plainly follow a few columns, all of them constrained.

    Monotonicity then leaves so little room to overfit that an estimate chooses as well as held-out
    rows do, in a fraction of the time.
    """
    directions = problem.outcomes.table.layout.directions
    if problem.outcomes.classes is None or len(directions) > FEW_COLUMNS or not directions.all():
        return False
    residuals = whole.model.residuals[0]
    return problem.ramps.strongest(residuals) > PLAIN_SIGNAL * whole.noise()


def _held_out_rows(problem: Problem) -> Iterator[Floats]:
    """For each fold that is used, how many of each outcome's rows it holds.

    A point goes to one fold whole, so that no copy of a held-out row is trained on. Only the rows
    of a heavy point are dealt out, since a model cannot do without it.
    """
    rows, points, size = problem.rows, problem.outcomes.points, problem.outcomes.table.size
    random = np.random.default_rng(0)
    fold_of = (random.permutation(size) % FOLDS)[points]
    heavy = problem.heavy[points]
    whole_rows = np.ceil(rows[heavy] - 1e-9).astype(np.int64).clip(min=1)
    dealt = random.multinomial(whole_rows, np.full(FOLDS, 1 / FOLDS)) / whole_rows[:, None]
    for fold in range(min(FOLDS, int(np.ceil(ENOUGH_POINTS * FOLDS / size)))):
        shares = (fold_of == fold).astype(float)
        shares[heavy] = dealt[:, fold]
        yield shares * rows
