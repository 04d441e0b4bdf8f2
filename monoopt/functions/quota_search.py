"""The cheapest relabelling within quotas, as a program whose side constraints are priced."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from time import monotonic

import numpy as np
from scipy.sparse import csr_array

from monoopt._utils.arrays import Floats, Ints, Mask
from monoopt._utils.exact import whole_multiples
from monoopt.data import ClassSample
from monoopt.data.tally import Savings, Tally
from monoopt.errors import InfeasibleError, LimitError, Parameter, TimeLimitError
from monoopt.functions.quotas import Quota, wording
from monoopt.losses import ClassLoss, is_v_shaped
from monoopt.reduction import Bounds, bounds_of
from monoopt.solvers.lagrangian.pairs import Pairs
from monoopt.solvers.lagrangian.program import WIDEST_COSTS, OrderedProgram
from monoopt.solvers.lagrangian.relaxation import relax
from monoopt.solvers.lagrangian.search import search
from monoopt.solvers.program import Outcome, Rows, spread
from monoopt.solvers.request import Request

ANY_ANSWER = 0.999  # as a gap


class QuotaSearch:
    """The program (3.11) on the pairs (point, threshold), with a row for each quota."""

    def __init__(
        self,
        sample: ClassSample,
        loss: ClassLoss,
        pins: Bounds | None,
        quotas: list[Quota],
        request: Request,
    ) -> None:
        self.sample, self.loss, self.quotas, self.request = sample, loss, quotas, request
        self.is_pinned = pins is not None
        self.bounds = pins or Bounds.unreduced(sample)
        if is_v_shaped(loss.savings) and all(quota.code is None for quota in quotas):
            # Moving a label towards its row's own changes no further row, so Theorem 3.5 holds.
            self.bounds = bounds_of(sample, sample.labels).within(self.bounds)

    def optimum(self) -> tuple[Ints, Outcome]:
        """The best class of each point, and what was proved of it."""
        program = self._program(self.quotas)
        try:
            outcome = search(program, self.request)
        except InfeasibleError:
            parts = wording(self.sample, self._conflict())
            parts += [", given ", Parameter("pinned")] if self.is_pinned else []
            raise InfeasibleError("No monotone relabelling keeps to ", *parts, ".") from None
        return self._classes(program, outcome), outcome

    def extremes(self, optimum: Ints) -> Bounds:
        """Of the relabellings that cost no more than this, two of lowest and highest total."""
        program = self._program(self.quotas)
        start = program.pairs.thresholds <= optimum[program.pairs.points]
        cost = whole_multiples(program.cost)
        no_dearer = Rows(csr_array(cost[None]), np.array([-np.inf]), np.array([cost @ start]))
        rows = Rows.stack([program.rows, no_dearer])
        row_count = np.bincount(self.sample.point).astype(float)
        per_pair, at_lowest = row_count[program.pairs.points], row_count @ (self.bounds.lower + 1)
        request = replace(self.request, started=monotonic())
        ends = []
        for sign in (1, -1):
            tied = OrderedProgram(program.pairs, sign * per_pair, sign * float(at_lowest), rows)
            outcome = search(tied, request, start)
            if outcome.timed_out:
                raise request.out_of_time()
            ends.append(self._classes(program, outcome))
        return Bounds(*ends)

    def _program(self, quotas: list[Quota]) -> OrderedProgram:
        sample = self.sample
        if max(spread(sample.weights), spread(self.loss.savings)) > WIDEST_COSTS:
            raise _too_wide()
        points, thresholds = self.bounds.open_pairs()
        by_threshold = thresholds.argsort(kind="stable")
        pairs = Pairs(sample.order, points[by_threshold], thresholds[by_threshold])
        # Whole weights and savings add up exactly, so what should cancel does.
        weights = whole_multiples(sample.weights)
        tally, weight_unit = Tally(sample, sample.labels, weights), _ratio(sample.weights, weights)

        def summed(per_row: Savings) -> Floats:
            return weight_unit * tally.gain(per_row, pairs.points, pairs.thresholds)

        lowest = self.bounds.lower[sample.point]
        cost_unit = _ratio(np.diff(self.loss.matrix), self.loss.savings)
        offset = float(sample.weights @ self.loss.matrix[sample.labels, lowest])
        cost = -cost_unit * summed(self.loss.saved)
        rows = [_row(quota, summed, sample, lowest) for quota in quotas]
        return OrderedProgram(pairs, cost, offset, Rows.stack(rows))

    def _classes(self, program: OrderedProgram, outcome: Outcome) -> Ints:
        classes = self.bounds.raised(program.pairs.points[outcome.x > 0.5])
        if not all(quota.holds(self.sample, classes) for quota in self.quotas):
            raise _too_wide()
        return classes

    def _conflict(self) -> list[Quota]:
        """Limits that cannot hold together. Each in turn is dropped, if the rest still clash."""
        limits = [side for quota in self.quotas for side in quota.sides()]
        program = self._program(limits)
        request = replace(self.request, gap=ANY_ANSWER)

        def clash(kept: Mask, solve: Callable[[OrderedProgram], object]) -> bool:
            try:
                solve(program._replace(rows=program.rows.take(kept)))
            except InfeasibleError:
                return True
            except TimeLimitError:
                pass
            return False

        def in_fractions(part: OrderedProgram) -> object:
            return relax(part._replace(cost=0 * part.cost), request.seconds_left)

        kept = np.ones(len(limits), dtype=bool)
        # The relaxation is far quicker, and will do if the limits clash even there.
        solve = in_fractions if clash(kept, in_fractions) else partial(search, request=request)
        for limit in reversed(range(len(limits))):
            kept[limit] = False
            kept[limit] = not (kept.any() and clash(kept, solve))
        return [limit for limit, is_kept in zip(limits, kept, strict=True) if is_kept]


def _row(
    quota: Quota, summed: Callable[[Savings], Floats], sample: ClassSample, lowest: Ints
) -> Rows:
    """A quota as a constraint on what the pairs add to its total under the ``lowest`` labels."""
    added = summed(lambda labels, k: quota.counted(labels, k) - quota.counted(labels, k - 1))
    start = sample.weights @ quota.counted(sample.labels, lowest)
    least = quota.least if quota.least > 0 else -np.inf
    return Rows(csr_array(added[None]), np.array([least - start]), np.array([quota.most - start]))


def _ratio(values: Floats, multiples: Floats) -> float:
    """The unit in which the multiples count the values."""
    return float(abs(values).max() / abs(multiples).max()) if multiples.any() else 1.0


def _too_wide() -> LimitError:
    return LimitError(
        Parameter("max_changes"),
        " and ",
        Parameter("class_sizes"),
        f" need weights, and costs, that lie within a factor of {WIDEST_COSTS:.0e} of each "
        "other. Round the weights, or give the lightest rows the weight 0.",
    )
