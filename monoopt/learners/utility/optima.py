"""All the optima of `models.scores`, and the classes that they give a row."""

from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from monoopt import limits
from monoopt._utils.arrays import Floats, Ints

if TYPE_CHECKING:
    from monoopt.learners.utility.hinges import Hinges
    from monoopt.learners.utility.pooling import Optimum

ZERO = 1e-7  # what is less may be the solver's tolerance
ROUNDING = 1e-9
FARTHEST = 1e3  # in multiples of the optimum that was found: without a penalty, optima have no end


class Optima(NamedTuple):
    """The unknowns ``z + moves @ t``, for every t with ``walls @ t <= room``.

    The first unknowns are the weights of so many ``terms``, and the others are the thresholds.
    """

    terms: int
    z: Floats
    moves: Floats
    walls: Floats
    room: Floats

    @classmethod
    def around(cls, hinges: "Hinges", found: "Optimum") -> "Optima":
        """By complementary slackness, the optima are those that agree with one dual solution."""
        z, count, unit = found.z, hinges.count, np.eye(len(found.z))
        met, missed = found.shares < ZERO, found.shares > 1 - ZERO
        at_corners = hinges.rows(np.flatnonzero(~met & ~missed))
        kept = np.vstack([at_corners, hinges.guard * (found.guard_price > ZERO)])
        movable = found.reduced_costs <= ZERO
        moves = unit[:, movable] @ _null_space(kept[:, movable])

        # No hinge crosses its corner, no weight turns negative, and thresholds keep their order.
        side = np.where(met, -1, 1)
        to_corner = side * hinges.misses(z)
        near = _nearest_hinges(hinges, moves, side * hinges.signs, to_corner)
        limits.check_optima(len(near), moves.shape[1])
        others = np.vstack([unit[:count], np.diff(unit[count:], axis=0), hinges.guard])
        slack = others @ z
        slack[-1] -= hinges.least_guard
        walls = np.vstack([side[near, None] * hinges.times(moves, near), -others @ moves])
        room = _cleaned(np.concatenate([to_corner[near], slack])).clip(min=0)
        return cls(count, z, moves, *_nearest_walls(walls, room))

    def without_idle_terms(self) -> tuple["Optima", Ints]:
        """The same optima over only the terms that have weight in any, and those terms' places."""
        kept = (self.z != 0) | self.moves.any(axis=1)
        kept[self.terms :] = True
        places = kept[: self.terms].nonzero()[0]
        return self._replace(terms=len(places), z=self.z[kept], moves=self.moves[kept]), places

    def reached(self, terms: Floats) -> tuple[Ints, Ints]:
        """The fewest and the most thresholds that each row of terms reaches, over all optima."""
        terms, row = np.unique(terms, axis=0, return_inverse=True)
        leads = (terms @ self.z[: self.terms])[:, None] - self.z[self.terms :] + ROUNDING
        fewest = (leads >= 0).sum(axis=1)
        most = fewest.copy()
        if self.moves.size:
            search, of_scores = _Search(self, len(terms)), terms @ self.moves[: self.terms]
            for k, of_threshold in enumerate(self.moves[self.terms :]):
                rows = np.flatnonzero(most == k)
                most[rows] += search.can_gain(of_scores[rows] - of_threshold, -leads[rows, k])
            for k, of_threshold in reversed(list(enumerate(self.moves[self.terms :]))):
                rows = np.flatnonzero(fewest == k + 1)
                needed = leads[rows, k] + ZERO
                fewest[rows] -= search.can_gain(of_threshold - of_scores[rows], needed)
        return fewest[row], most[row]


def _null_space(matrix: Floats) -> Floats:
    """A basis in which each column moves one free unknown. That keeps it sparse and exact."""
    from scipy.linalg import qr

    upper, order = qr(np.linalg.qr(matrix, mode="r"), mode="r", pivoting=True)
    rank = int(np.count_nonzero(abs(upper.diagonal()) > ROUNDING))
    tied = -np.linalg.solve(upper[:rank, :rank], upper[:rank, rank:])
    return _cleaned(np.vstack([tied, np.eye(len(order) - rank)])[order.argsort()])


def _cleaned(numbers: Floats) -> Floats:
    return np.where(abs(numbers) > ROUNDING, numbers, 0)


def _nearest_hinges(hinges: "Hinges", moves: Floats, ways: Floats, to_corner: Floats) -> Ints:
    """Of the hinges that all moves shift alike, the one nearest to its corner.

    Often only the thresholds can move, and then two hinges are left for each.
    """
    # Random projections tell the points apart, as they do the walls below.
    projected = moves[: hinges.count] @ np.random.default_rng(0).random((moves.shape[1], 2))
    _, alike = np.unique((hinges.terms @ projected @ [1, 1j]).round(12), return_inverse=True)
    kind = 2 * (alike[hinges.points] * (len(moves) - hinges.count) + hinges.thresholds) + (ways > 0)
    least = np.full(kind.max(initial=0) + 1, np.inf)
    np.minimum.at(least, kind, to_corner)
    nearest = np.flatnonzero(to_corner == least[kind])
    return nearest[np.unique(kind[nearest], return_index=True)[1]]


def _nearest_walls(walls: Floats, room: Floats) -> tuple[Floats, Floats]:
    """Of the walls that face the same way, only the nearest."""
    lengths = abs(walls).max(axis=1, initial=0)
    real = np.flatnonzero(lengths > ZERO)
    real = real[np.argsort(room[real] / lengths[real], stable=True)]
    walls, room = _cleaned(walls[real] / lengths[real, None]), room[real] / lengths[real]
    # Two random projections tell the ways apart, far faster than whole rows are compared.
    marks = walls @ np.random.default_rng(0).random((walls.shape[1], 2)) @ [1, 1j]
    _, first = np.unique(marks.round(9), return_index=True)
    return walls[first], room[first]


class _Search:
    """Linear programs over the optima, each from the basis of the last."""

    def __init__(self, optima: Optima, count: int) -> None:
        from scipy.sparse import csr_array

        from monoopt.solvers.backends import backend_for
        from monoopt.solvers.program import Program, Rows

        size = optima.moves.shape[1]
        far = np.full(size, FARTHEST * (1 + abs(optima.z).max()))
        rows = Rows(csr_array(optima.walls), np.full(len(optima.room), -np.inf), optima.room)
        self._program = Program(np.zeros(size), 0.0, None, rows, -far, far, np.zeros(size, bool))
        self._backend = backend_for("highs")
        self._highest, self._lowest = far, -far
        if count > size:  # with so many rows, a box around the optima spares more than it costs
            self._highest = np.array([self._farthest(axis) @ axis for axis in np.eye(size)])
            self._lowest = np.array([self._farthest(-axis) @ axis for axis in np.eye(size)])

    def can_gain(self, slopes: Floats, needed: Floats) -> Ints:
        """For each row, 1 if ``slopes @ t`` is as much as ``needed`` for some t, or else 0."""
        slopes = _cleaned(slopes)
        in_the_box = np.maximum(slopes * self._highest, slopes * self._lowest).sum(axis=1)
        gains = np.zeros(len(needed), dtype=np.int64)
        open_rows = np.flatnonzero((in_the_box >= needed) & (in_the_box > 0))
        while len(open_rows):
            # The best optimum for the hardest row settles many others.
            hardest = (needed[open_rows] / in_the_box[open_rows]).argmax()
            t = self._farthest(slopes[open_rows[hardest]])
            settled = slopes[open_rows] @ t >= needed[open_rows]
            gains[open_rows[settled]] = 1
            settled[hardest] = True
            open_rows = open_rows[~settled]
        return gains

    def _farthest(self, direction: Floats) -> Floats:
        """An optimum that lies as far as any in a direction."""
        from monoopt.solvers.request import Request
        from monoopt.solvers.steps import solve_program

        program = self._program._replace(cost=-direction)
        return solve_program(program, Request("highs"), self._backend).x
