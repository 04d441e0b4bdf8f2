"""The part of a program that is in doubt, written out for a solver."""

from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array, vstack

from monoopt._utils.arrays import Floats, Ints, Mask
from monoopt.solvers.lagrangian.pairs import Enclosure, Pairs
from monoopt.solvers.lagrangian.program import OrderedProgram
from monoopt.solvers.program import Program, Rows


class Subproblem(NamedTuple):
    """The labellings in an enclosure. Open pairs that must be equal share a variable."""

    enclosure: Enclosure
    variable: Ints  # per open pair
    arcs: Ints  # rows (lower variable, higher variable)

    @classmethod
    def of(cls, pairs: Pairs, enclosure: Enclosure) -> "Subproblem":
        undecided = pairs.take(enclosure.open)
        return cls(enclosure, np.arange(len(undecided)), undecided.cover_arcs())

    def explicit(self, program: OrderedProgram) -> Program:
        """The integer program, with the side constraints first and then one row per arc."""
        _, cost, offset, (matrix, lower, upper) = program.within(self.enclosure)
        pairs, arcs, size = len(cost), len(self.arcs), self.variable.max(initial=-1) + 1
        merge = csr_array((np.ones(pairs), (np.arange(pairs), self.variable)), shape=(pairs, size))
        cells = np.arange(arcs).repeat(2), self.arcs.ravel()
        order = csr_array((np.tile([1.0, -1.0], arcs), cells), shape=(arcs, size))
        rows = Rows(
            vstack([matrix @ merge, order], format="csr"),
            np.append(lower, np.full(arcs, -np.inf)),
            np.append(upper, np.zeros(arcs)),
        )
        bounds = np.zeros(size), np.ones(size)
        return Program(cost @ merge, offset, None, rows, *bounds, np.ones(size, dtype=bool))

    def labelling(self, x: Floats) -> Mask:
        """The whole labelling, from a solver's answer to the integer program."""
        return self.enclosure.fill(x[self.variable] > 0.5)
