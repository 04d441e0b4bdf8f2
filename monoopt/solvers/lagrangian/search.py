"""The integer optimum, from a solver that sees only the pairs in doubt."""

from dataclasses import replace

import numpy as np

from monoopt._utils.arrays import Mask
from monoopt._utils.exact import common_unit
from monoopt._utils.progress import StatusLine
from monoopt.errors import InfeasibleError, TimeLimitError
from monoopt.solvers.lagrangian.fixing import nearly_best
from monoopt.solvers.lagrangian.neighbourhoods import LARGE_PROGRAM, neighbourhoods
from monoopt.solvers.lagrangian.pairs import Enclosure
from monoopt.solvers.lagrangian.program import OrderedProgram
from monoopt.solvers.lagrangian.relaxation import Relaxation, relax
from monoopt.solvers.lagrangian.subproblem import Subproblem
from monoopt.solvers.program import Outcome
from monoopt.solvers.request import Request, infeasible
from monoopt.solvers.steps import solve_program

TITLE = "side constraints"
MOST_ROWS = 100  # side constraints; with more, prices settle too slowly to be of use
TINY = 100  # pairs; a solver takes so few at once in less time than pricing would
FIRST_ALLOWANCE = 1 / 4  # in typical costs
NEAR = 8  # an allowance that is quick to search, in typical costs
GROWTH = 3  # of the allowance from one round to the next


def search(
    program: OrderedProgram,
    request: Request,
    start: Mask | None = None,
    relaxation: Relaxation | None = None,
) -> Outcome:
    """The best labelling to within the request's gap, or the best one found in time.

    A feasible ``start`` and the program's ``relaxation`` save time, if they are at hand. Raises
    `InfeasibleError`, or `TimeLimitError` if time runs out before there is any answer.
    """
    with StatusLine(TITLE, request.verbose) as status:
        return _Search(program, request, status).run(start, relaxation)


class _Search:
    """The best labelling so far, and the bound that closes in on it."""

    def __init__(self, program: OrderedProgram, request: Request, status: StatusLine) -> None:
        self.program, self.request, self.status = program.with_whole_limits(), request, status
        self.best: Mask | None = None
        self.objective, self.bound = np.inf, program.objective(program.cost < 0)
        self._timed_out = False
        self._unit = common_unit(program.cost)  # objectives differ by whole multiples of it
        self._tolerance = min(10 * program.tolerance(), (self._unit or np.inf) / 10)

    def run(self, start: Mask | None, relaxation: Relaxation | None) -> Outcome:
        if start is not None:
            self._offer(start)
        try:
            self._close_gap(relaxation)
        except TimeLimitError:
            self._timed_out = True
        if self.best is None:
            raise self.request.out_of_time() if self._timed_out else infeasible()
        timed_out = self._timed_out and not self._is_done()
        is_optimal = self.objective - self.bound <= self._tolerance
        bound = self.objective if is_optimal else self.bound
        return Outcome(self.best.astype(float), self.objective, bound, timed_out=timed_out)

    def _close_gap(self, relaxation: Relaxation | None) -> None:
        program = self.program
        if (program.rows.lower > program.rows.upper).any():
            raise infeasible()
        if len(program.rows.lower) > MOST_ROWS or len(program.cost) <= TINY:
            everything = Enclosure.everything(len(program.cost))
            self._raise_bound(self._solve(Subproblem.of(program.pairs, everything)))
            return
        if relaxation is None or not program.allows(relaxation.mix()):
            relaxation = relax(program, self._tick, relaxation and relaxation.prices)
        self._raise_bound(relaxation.bound)
        for labelling in filter(program.allows, relaxation.labellings):
            self._offer(labelling)
        if not self._is_done():
            self._look_nearby(relaxation)
        self._prove(relaxation)

    def _look_nearby(self, relaxation: Relaxation) -> None:
        """Find a good answer. A neighbourhood's own bound says nothing of other labellings."""
        for enclosure in neighbourhoods(self.program, relaxation, self._tick):
            subproblem = Subproblem.of(self.program.pairs, enclosure)
            # A solver stops at a gap to its own bound, which may lie above ours. Then try harder.
            for gap in sorted({self.request.gap * share for share in (1, 1 / 2, 1 / 8)})[::-1]:
                local_bound = self._solve(subproblem, gap)
                if self._is_done():
                    return
                if self._bound_needed(local_bound) > self.bound or self._proof_is_near():
                    break

    def _proof_is_near(self) -> bool:
        """Whether to raise the bound far enough is likely quicker than to find a better answer."""
        missing = self._bound_needed(self.objective) - self.bound
        is_small = len(self.program.cost) < LARGE_PROGRAM
        return is_small and missing <= NEAR * self.program.cost_scale()

    def _prove(self, relaxation: Relaxation) -> None:
        """Solve over all labellings up to a ceiling, and raise that until the gap is closed.

        Few pairs are in doubt under a low ceiling, so the early rounds are cheap.
        """
        gains = self.program.gains(relaxation.prices)
        allowance, is_last = FIRST_ALLOWANCE * self.program.cost_scale(), False
        while not (is_last or self._is_done()):
            self._tick()
            ceiling, is_last = self._next_ceiling(relaxation.bound, allowance)
            excess = ceiling - relaxation.bound + self._tolerance
            bound_under_ceiling = self._solve(nearly_best(self.program.pairs, gains, excess))
            bound_over_ceiling = ceiling + (self._unit or 0.0)
            self._raise_bound(min(bound_under_ceiling, bound_over_ceiling))
            allowance = GROWTH * max(allowance, excess)

    def _next_ceiling(self, floor: float, allowance: float) -> tuple[float, bool]:
        """About the floor plus the allowance, or the last ceiling if that is near; and which."""
        ceiling = max(self._rounded_up(floor + allowance) - (self._unit or 0.0), self.bound)
        last = self._ceiling_needed()
        is_last = last - floor <= GROWTH * (ceiling - floor)
        return (last if is_last else ceiling), is_last

    def _solve(self, subproblem: Subproblem, gap: float | None = None) -> float:
        """Take in a subproblem's optimum, and return the bound on that subproblem."""
        self._tick(f", {subproblem.variable.max(initial=-1) + 1:,} variables in doubt")
        request = self.request if gap is None else replace(self.request, gap=gap)
        try:
            outcome = solve_program(subproblem.explicit(self.program), request)
        except InfeasibleError:
            return np.inf
        self._offer(subproblem.labelling(outcome.x))
        self._timed_out = outcome.timed_out  # its bound still counts, and the next tick raises
        return outcome.bound

    def _offer(self, labelling: Mask) -> None:
        if (objective := self.program.objective(labelling)) < self.objective:
            self.best, self.objective = labelling, objective

    def _raise_bound(self, bound: float) -> None:
        self.bound = max(self.bound, self._rounded_up(bound))

    def _rounded_up(self, value: float) -> float:
        """The least objective that is possible from this value on."""
        if self._unit is None:
            return value
        steps = np.ceil((value - self._tolerance - self.program.offset) / self._unit)
        return float(self.program.offset + steps * self._unit)

    def _bound_needed(self, objective: float) -> float:
        """The bound that would put an answer with this objective within the gap."""
        return objective - self.request.gap * abs(objective) if objective < np.inf else np.inf

    def _ceiling_needed(self) -> float:
        """The highest objective that must be ruled out to prove the best answer good enough."""
        if self.best is None:
            return self.program.objective(self.program.cost > 0)  # the worst of all
        needed = self._bound_needed(self.objective)
        return self._rounded_up(needed) - self._unit if self._unit else needed + self._tolerance

    def _is_done(self) -> bool:
        return self.bound >= self._bound_needed(self.objective) - self._tolerance

    def _tick(self, more: str = "") -> None:
        best = "" if self.best is None else f"best {self.objective:,.10g}, "
        self.status.show(f"{best}bound {self.bound:,.10g}{more}")
        if self._timed_out:
            raise self.request.out_of_time()
        self.request.seconds_left()
