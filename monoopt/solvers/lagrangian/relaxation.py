"""The linear relaxation, by column generation.

Put a price on each side constraint, and what is left is one minimum cut, whose value bounds the
optimum. A small master program mixes the labellings that the cuts return, and sets the next prices.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from monoopt._utils.arrays import Floats, Mask
from monoopt.solvers.lagrangian.master import Master, Mix
from monoopt.solvers.lagrangian.program import OrderedProgram
from monoopt.solvers.request import infeasible

FIRST_RADIUS = 1 / 16  # of the box around the prices, in typical costs per typical coefficient
SUSPECT_RADIUS = 16  # prices that run this far suggest that nothing is feasible


class Relaxation(NamedTuple):
    """The optimum is a mix of a few labellings, each of which is best at the prices."""

    bound: float
    prices: Floats
    labellings: list[Mask]
    shares: Floats

    def mix(self) -> Floats:
        """The value of each pair in the optimum."""
        x = np.zeros(len(self.labellings[0]))
        for labelling, share in zip(self.labellings, self.shares, strict=True):
            x[labelling] += share
        return x / self.shares.sum()


def relax(
    program: OrderedProgram, tick: Callable[[], object], prices: Floats | None = None
) -> Relaxation:
    """Solve the relaxation, starting from any prices. ``tick`` is called before each cut.

    Raises `InfeasibleError` if the prices prove that no mix of labellings keeps to the rows.
    """
    prices = np.zeros(len(program.rows.lower)) if prices is None else prices
    return _ColumnGeneration(program, tick, prices).run()


class _ColumnGeneration:
    """The box-step method: find the best prices in a box, and move the box while they touch it."""

    def __init__(self, program: OrderedProgram, tick: Callable[[], object], prices: Floats) -> None:
        self.program, self.tick = program, tick
        self.prices, self.bound = prices, -np.inf  # the best so far
        self.tolerance = program.tolerance()
        self.worst = program.objective(program.cost > 0)
        gains = program.gains(prices)
        first = program.pairs.enclose(gains, gains).smallest
        self.master = Master(program, first)
        self.labellings = [np.packbits(first)]

    def run(self) -> Relaxation:
        radius = np.full(len(self.prices), FIRST_RADIUS)
        is_checked = not self.program.cost.any()  # without costs, the search itself finds out
        while (mix := self._best_in_box(radius * self.master.price_scales)).broken.any():
            radius[mix.broken] *= 2
            if radius.max() >= SUSPECT_RADIUS and not is_checked:
                relax(self.program._replace(cost=np.zeros_like(self.program.cost)), self.tick)
                is_checked = True
        used = np.flatnonzero(mix.shares > 0)
        size = len(self.program.cost)
        labellings = [np.unpackbits(self.labellings[i], count=size).view(bool) for i in used]
        return Relaxation(self.bound, self.prices, labellings, mix.shares[used])

    def _best_in_box(self, radius: Floats) -> Mix:
        """Prices in a box leave most pairs decided, so only the others are cut again and again."""
        self.tick()
        program, master = self.program, self.master
        gains, reach = program.gains(self.prices), radius @ abs(program.rows.matrix)
        enclosure = program.pairs.enclose(gains - reach, gains + reach)
        undecided = program.within(enclosure)
        taken = program.rows.matrix @ enclosure.smallest
        master.confine(self.prices - radius, self.prices + radius)
        mix, prices, entry_bound = master.solve(), self.prices, None
        while True:
            self.tick()
            best = undecided.pairs.best(undecided.gains(prices))
            self._record(prices, undecided.bound(prices, best))
            entry_bound = self.bound if entry_bound is None else entry_bound
            is_new = master.add(undecided.objective(best), taken + undecided.rows.matrix @ best)
            if is_new:
                self.labellings.append(np.packbits(enclosure.fill(best)))
            earlier, mix = self._signed(mix.prices), master.solve()

            gap, progress = mix.objective - self.bound, self.bound - entry_bound
            is_stalled = not is_new and np.array_equal(prices, earlier)
            box_will_move = mix.broken.any() and gap < progress / 4
            if gap <= self.tolerance or is_stalled or box_will_move:
                return mix
            # The master's prices jump about, so stay halfway to the best until that brings nothing.
            prices = self._signed(mix.prices)
            if not np.array_equal(prices, earlier):
                prices = (prices + self.prices) / 2

    def _record(self, prices: Floats, bound: float) -> None:
        if bound > self.worst + 100 * self.tolerance:
            raise infeasible()
        if bound >= self.bound:
            self.prices, self.bound = prices, bound

    def _signed(self, prices: Floats) -> Floats:
        """A limit that is not there has no price, whatever the master's rounding says."""
        _, lower, upper = self.program.rows
        return np.where(np.isinf(np.where(prices > 0, lower, upper)), 0.0, prices)
