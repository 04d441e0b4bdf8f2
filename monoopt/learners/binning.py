"""A table reduced to what the logistic learner needs: binned, merged rows, and ramps over bins."""

from typing import NamedTuple

import numpy as np

from monoopt._utils.arrays import Array, Floats, Ints, Mask
from monoopt.errors import LimitError, plain
from monoopt.learners.encoding import Encoding, Levels
from monoopt.order.layout import dense_ranks
from monoopt.rules.parts import Ramp, as_floats

MAX_CELLS = 50_000_000  # distinct binned rows x classes; the fit holds about 90 bytes for each
WIDTH = 256  # bins are bytes
QUANTILES = 250  # a feature with more values than this is cut only at so many quantiles
KNOTS = np.array([0.25, 0.5, 0.75])
FLAT = 1e-9  # a ramp that varies less over the rows is left out


class Points(NamedTuple):
    """The distinct rows of bins, in an order that does not depend on the table's."""

    bins: Array  # features x points
    counts: Floats  # classes x points
    edges: list[Ints]  # per feature, the rank at which each bin starts

    @classmethod
    def of(cls, encoding: Encoding) -> "Points":
        sample, edges, rows = encoding.sample, [], []
        for column, ranks in encoding.features:
            levels = encoding.levels[column]
            if column in encoding.doubtful:  # they are neighbours, and are never parted
                doubtful = encoding.doubtful[column]
                ranks = np.where(doubtful, ranks.min(where=doubtful, initial=len(ranks)), ranks)
            weights = np.bincount(ranks, levels.weights)
            edges.append(_bin_starts(weights, ranks[-1]))
            starts_here = np.zeros(len(weights), dtype=np.uint8)
            starts_here[edges[-1][1:]] = 1
            rows.append(starts_here.cumsum(dtype=np.uint8)[ranks][levels.of_row])
        point = _merge(rows, [len(starts) for starts in edges])
        size, classes = int(point.max()) + 1, len(sample.classes)
        if size * classes > MAX_CELLS:
            raise LimitError(
                f"{size:,} distinct rows x {classes:,} classes is past the limit of "
                f"{MAX_CELLS:,} cells. Use fewer classes, or a sample of the rows."
            )
        row = np.empty(size, dtype=np.int64)
        row[point] = np.arange(len(point))
        counts = np.bincount(sample.labels * size + point, sample.weights, classes * size)
        bins = np.array([line[row] for line in rows])
        return cls(bins, np.asarray(counts, dtype=float).reshape(classes, size), edges)


def _bin_starts(weights: Array, missing_rank: int) -> Ints:
    """Every rank that occurs, or else those on both sides of each quantile and of the missing."""
    present = weights.nonzero()[0]
    if len(present) > QUANTILES:
        below = weights[present].cumsum()
        quantiles = below.searchsorted(below[-1] / QUANTILES * np.arange(1, QUANTILES))
        common = quantiles[1:][quantiles[1:] == quantiles[:-1]]  # these get a bin to themselves
        missing = present.searchsorted(missing_rank)
        kept = np.concatenate([quantiles + 1, common, [0, missing, missing + 1]])
        present = present[np.unique(kept[kept < len(present)])]
    present[0] = 0
    return present


def _merge(rows: list[Array], widths: list[int]) -> Ints:
    """Lexical ranks, with as many features as fit packed into each sort key."""
    key, room = np.zeros(len(rows[0]), dtype=np.int64), 1
    for bins, width in zip(rows, widths, strict=True):
        if room * width >= 2**63:
            key, room = dense_ranks(key), len(key)
            if key.max() == len(key) - 1:
                return key
        key *= width
        key += bins
        room *= width
    return dense_ranks(key)


class Ramps(NamedTuple):
    """The ramps on offer: over a column's whole range, and to and from each of its quartiles."""

    shares: Floats  # ramps x bins: how far up the ramp a bin's mean is; past the last, all rows'
    features: Ints
    ends: Ints  # the levels of the column at which each starts and ends
    spreads: Floats  # standard deviations over the rows
    whole: Mask  # the ramps over a whole range

    @classmethod
    def of(cls, encoding: Encoding, points: Points) -> "Ramps":
        offers = [cls.none()]
        missing_last = {column: feature for feature, (column, _) in enumerate(encoding.features)}
        for column, feature in missing_last.items():
            if direction := encoding.sample.schema.columns[column].direction:
                levels, edges = encoding.levels[column], points.edges[feature]
                offers.append(cls._of_feature(feature, levels, direction, edges))
        ramps = cls(*map(np.concatenate, zip(*offers, strict=True)))
        return cls._make(field[ramps.spreads > FLAT] for field in ramps)

    @classmethod
    def none(cls) -> "Ramps":
        none = np.zeros(0, dtype=np.int64)
        return cls(np.zeros((0, WIDTH)), none, none.reshape(0, 2), np.zeros(0), none > 0)

    @classmethod
    def _of_feature(cls, feature: int, levels: Levels, direction: int, edges: Ints) -> "Ramps":
        axis = as_floats(levels.values)[::direction] * (direction / 2)
        finite = np.isfinite(axis).nonzero()[0]
        if len(finite) < 2 or axis[finite[0]] == axis[finite[-1]]:
            return cls.none()
        first, last = finite[0], finite[-1]
        axis = (axis.clip(axis[first], axis[last]) - axis[first]) / (axis[last] - axis[first])
        weights = levels.weights[:-1][::direction]
        below = weights.cumsum()
        knots = [k for k in sorted({*below.searchsorted(KNOTS * below[-1])}) if 0 < axis[k] < 1]
        ends = np.array([(first, last), *((first, k) for k in knots), *((k, last) for k in knots)])
        starts = edges[edges < len(axis)]
        in_bin = np.add.reduceat(weights, starts)
        centres = np.add.reduceat(axis * weights, starts) / in_bin
        low, high = axis[ends.T, None]
        by_bin = (centres.clip(low, high) - low) / (high - low)
        means = (by_bin @ in_bin / below[-1])[:, None]
        shares = means.repeat(WIDTH, axis=1)
        shares[:, : len(starts)] = by_bin
        return cls(
            shares=shares,
            features=np.full(len(ends), feature),
            ends=ends if direction > 0 else len(axis) - 1 - ends,
            spreads=np.sqrt((by_bin - means) ** 2 @ in_bin / below[-1]),
            whole=np.arange(len(ends)) == 0,
        )

    def part(self, encoding: Encoding, number: int, weight: float) -> Ramp:
        """One of them, in the user's terms. A missing cell gets the mean share."""
        column = encoding.features[self.features[number]].column
        start, end = map(plain, encoding.levels[column].values[self.ends[number]])
        return Ramp(column, start, end, float(weight), float(self.shares[number, -1]))
