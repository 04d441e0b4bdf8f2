"""Small sets of labellings around the relaxation's optimum, in which a good answer is likely."""

from collections.abc import Callable, Iterator

import numpy as np

from monoopt._utils.arrays import Floats
from monoopt.solvers.lagrangian.pairs import Enclosure, Pairs
from monoopt.solvers.lagrangian.program import OrderedProgram
from monoopt.solvers.lagrangian.relaxation import Relaxation, relax

SMALL = 2_000  # open pairs that a solver takes in about a second
LARGE_PROGRAM = 100_000  # pairs; below this, reduced-cost fixing is the quicker way to widen
WIDENED = 200, 1_000  # open pairs
NEARBY = 1 / 16  # a change of gain, in typical costs
TILTS = 2.0 ** np.arange(-8, 8, 2)  # in typical costs, from the lowest pair to the highest


def neighbourhoods(
    program: OrderedProgram, relaxation: Relaxation, tick: Callable[[], None]
) -> Iterator[Enclosure]:
    """First the pairs on which the relaxation's labellings disagree, then other such sets."""
    mixed = Enclosure.of(*relaxation.labellings)
    if mixed.open.sum() <= SMALL:
        yield mixed
        if len(program.cost) < LARGE_PROGRAM:
            return
    gains, reach = program.gains(relaxation.prices), NEARBY * program.cost_scale()
    nearby = Enclosure.of(*mixed, *program.pairs.enclose(gains - reach, gains + reach))
    if nearby.open.any():
        yield from map(nearby.narrowed, _tilted(program.within(nearby), relaxation.prices, tick))


def _tilted(
    program: OrderedProgram, prices: Floats, tick: Callable[[], None]
) -> Iterator[Enclosure]:
    """Favour high pairs over low ones, more and more, until the labellings nearly agree.

    A slight tilt breaks the ties among many small groups of pairs; a steep one splits a group.
    """
    heights = program.cost_scale() * program.pairs.heights()
    for tilt in TILTS:
        tilted = program._replace(cost=program.cost - tilt * heights)
        _, prices, labellings, _ = relax(tilted, tick, prices)
        mixed = Enclosure.of(*labellings)
        if mixed.open.sum() <= SMALL:
            step = tilt * program.cost_scale() / len(heights)
            for size in WIDENED:
                tick()
                yield _widened(program.pairs, tilted.gains(prices), mixed, size, step)
            return


def _widened(pairs: Pairs, gains: Floats, core: Enclosure, size: int, step: float) -> Enclosure:
    """The core, with about ``size`` more pairs: those that the least change of gain would move."""
    wanted = min(core.open.sum() + size, len(pairs))
    widened, reach = core, size * step
    while widened.open.sum() < wanted:
        wider = Enclosure.of(*core, *pairs.enclose(gains - reach, gains + reach))
        if wider.open.sum() > wanted + SMALL:
            break
        widened, reach = wider, 2 * reach
    return widened
