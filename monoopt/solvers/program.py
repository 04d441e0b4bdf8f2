"""A model as arrays, which is how the solvers get it, and what they send back."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array

from monoopt._utils.arrays import Floats, Ints, Mask


class Rows(NamedTuple):
    """The constraints ``lower <= matrix @ x <= upper``."""

    matrix: csr_array
    lower: Floats
    upper: Floats

    @classmethod
    def stack(cls, parts: Sequence["Rows"]) -> "Rows":
        """One part below the other. A narrower part has zeros in the columns that it lacks."""
        matrices, lower, upper = zip(*parts, strict=True)
        # SciPy's vstack takes several times as long on the small programs of a loop.
        lengths = np.concatenate([[0], *(np.diff(matrix.indptr) for matrix in matrices)])
        data = np.concatenate([matrix.data for matrix in matrices])
        columns = np.concatenate([matrix.indices for matrix in matrices])
        shape = len(lengths) - 1, max(matrix.shape[1] for matrix in matrices)
        matrix = csr_array((data, columns, lengths.cumsum(dtype=columns.dtype)), shape)
        return cls(matrix, np.concatenate(lower), np.concatenate(upper))

    def begins_with(self, other: "Rows") -> bool:
        """Whether the matrix is the other's, with perhaps more rows below."""
        new, old = self.matrix, other.matrix
        arrays = (new.indptr, old.indptr), (new.indices, old.indices), (new.data, old.data)
        same_entries = all(np.array_equal(a[: len(b)], b) for a, b in arrays)
        return same_entries and new.shape[1] == old.shape[1]

    def take(self, rows: Ints | Mask) -> "Rows":
        return Rows(self.matrix[rows], self.lower[rows], self.upper[rows])


class ConvexTerms(NamedTuple):
    """The terms ``weight * f(matrix @ x + constant)``, where f is -log or else the square."""

    matrix: csr_array
    constant: Floats
    weight: Floats
    is_log: Mask

    def arguments(self, x: Floats) -> Floats:
        return np.asarray(self.matrix @ x + self.constant)

    def height(self, term: Ints, at: Floats) -> Floats:
        with np.errstate(divide="ignore"):
            logarithm = np.log(at.clip(0))
        return self.weight[term] * np.where(self.is_log[term], -logarithm, at**2)

    def slope(self, term: Ints, at: Floats) -> Floats:
        is_log = self.is_log[term]
        return self.weight[term] * np.where(is_log, -1 / np.where(is_log, at, 1), 2 * at)

    def of_one_variable(self) -> tuple[Ints, Ints, Floats]:
        """The terms that hold a single variable, with its column and its coefficient in each."""
        terms = np.flatnonzero(np.diff(self.matrix.indptr) == 1)
        entries = self.matrix.indptr[terms]
        return terms, self.matrix.indices[entries], self.matrix.data[entries]


class Program(NamedTuple):
    """Minimise ``offset + cost @ x`` plus the convex terms, within the rows and the bounds."""

    cost: Floats
    offset: float
    convex: ConvexTerms | None
    rows: Rows
    lower: Floats
    upper: Floats
    integer: Mask

    def with_integers(self, integer: Mask) -> "Program":
        """These variables and no others are integers, and their bounds are whole too."""
        if not integer.any():
            return self._replace(integer=integer)
        lower = np.where(integer, np.ceil(self.lower - 1e-9), self.lower)
        upper = np.where(integer, np.floor(self.upper + 1e-9), self.upper)
        return self._replace(lower=lower, upper=upper, integer=integer)

    def relaxed(self) -> "Program":
        return self._replace(integer=np.zeros_like(self.integer))

    def without_objective(self) -> "Program":
        return self._replace(cost=np.zeros_like(self.cost), offset=0.0, convex=None)

    def objective(self, x: Floats) -> float:
        total = self.offset + self.cost @ x
        if self.convex is not None:
            arguments = self.convex.arguments(x)
            total += self.convex.height(np.arange(len(arguments)), arguments).sum()
        return float(total)

    def gradient(self, x: Floats) -> Floats:
        if self.convex is None:
            return self.cost
        arguments = self.convex.arguments(x)
        slopes = self.convex.slope(np.arange(len(arguments)), arguments)
        return np.asarray(self.cost + slopes @ self.convex.matrix)

    def objective_step(self) -> float:
        """The amount by whose multiples all values of the objective differ, or 0 if none is."""
        counts = (self.cost != 0) & (self.lower < self.upper)
        if self.convex is not None or not counts.any() or not self.integer[counts].all():
            return 0.0
        costs = abs(self.cost[counts])
        last_digit = np.ldexp(1.0, np.frexp(costs.max())[1] - 48)
        multiples = costs / last_digit
        if (multiples != np.rint(multiples)).any():
            return 0.0
        return float(last_digit * np.gcd.reduce(multiples.astype(np.int64)))


class Tangents(NamedTuple):
    """The arguments ``at`` which each ``term`` has a tangent, sorted by term and then by place."""

    term: Ints
    at: Floats


class Outcome(NamedTuple):
    """An answer to a `Program`, and a ``bound`` that no answer's objective lies below."""

    x: Floats
    objective: float
    bound: float
    duals: Floats | None = None  # the change of the objective per unit of each row's bound
    timed_out: bool = False  # if so, this is the best answer that was found in time
    integer: bool = False  # whether the optimum of the relaxation would not do
    negligible: float = 0.0  # the gap of an objective nearer to zero is measured against this
    tangents: Tangents | None = None
    slacks: Floats | None = None  # of a model that is no program, from which they would follow

    @property
    def gap(self) -> float:
        """The distance from the objective to the bound, relative to the objective."""
        if self.objective <= self.bound:
            return 0.0
        size = max(abs(self.objective), self.negligible)
        return (self.objective - self.bound) / size if 0 < size < np.inf else np.inf


def spread(values: Floats) -> float:
    """The size of the largest value over that of the smallest, leaving out zeros."""
    sizes = abs(values[values != 0])
    return float(sizes.max() / sizes.min()) if len(sizes) else 1.0


def entry_rows(matrix: csr_array) -> Ints:
    """The row of each stored entry."""
    return np.arange(matrix.shape[0]).repeat(np.diff(matrix.indptr))


def with_entries(matrix: csr_array, entries: Floats) -> csr_array:
    """A matrix with other values in the same places. It shares nothing, as SciPy sorts in place."""
    return csr_array((entries, matrix.indices.copy(), matrix.indptr.copy()), matrix.shape)


def entries_of(matrix: csr_array, rows: Mask) -> tuple[Ints, Ints, Floats]:
    """The row, the column and the value of each entry in some rows. It is quicker than slicing."""
    row = entry_rows(matrix)
    wanted = rows[row]
    return row[wanted], matrix.indices[wanted], matrix.data[wanted]


def extremes(groups: Ints, values: Floats, count: int, empty: float = 1) -> tuple[Floats, Floats]:
    """The smallest and the largest size of a nonzero value in each group, or else ``empty``."""
    groups, sizes = groups[values != 0], abs(values[values != 0])
    smallest, largest = np.full(count, np.inf), np.zeros(count)
    np.minimum.at(smallest, groups, sizes)
    np.maximum.at(largest, groups, sizes)
    return np.where(largest > 0, smallest, empty), np.where(largest > 0, largest, empty)


def row_extremes(matrix: csr_array) -> tuple[Floats, Floats]:
    """The sizes of each row's smallest and largest coefficient, or 1 if it has none."""
    sizes, filled = abs(matrix.data), np.diff(matrix.indptr) > 0
    starts = matrix.indptr[:-1][filled]
    smallest, largest = np.ones((2, len(filled)))
    smallest[filled] = np.minimum.reduceat(np.where(sizes > 0, sizes, np.inf), starts)
    largest[filled] = np.maximum.reduceat(sizes, starts)
    return np.where(largest > 0, smallest, 1), np.where(largest > 0, largest, 1)
