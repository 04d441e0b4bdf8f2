"""MORE (5.4): boosting rules of one fixed weight under the sigmoid loss."""

from collections.abc import Callable

import numpy as np

from monoopt._utils.arrays import Floats, Ints
from monoopt._utils.compiled import kernel
from monoopt.learners.corners import Grid, Votes

MOST_CUTS = 1024  # per feature; histograms of this size stay in the processor's cache
NEGLIGIBLE = 1e-12  # a share of the total weight that could be rounding


def boost(
    grid: Grid, signs: Floats, alpha: float, rounds: int, step: float, tick: Callable[[], object]
) -> Votes:
    """Algorithm 5.5: the default rule (5.24), then up to ``rounds`` rules of weight ``step``."""
    pull = np.where(signs > 0, 1 - alpha, alpha) * signs * (grid.weights / grid.weights.sum())
    corners = [grid.everything(bool(pull.sum() > -NEGLIGIBLE))]
    # Scores are whole numbers of steps, so the sigmoid is computed once per possible score.
    sigmoid = np.tanh(np.arange(-rounds - 2, rounds + 3) * (step / 2)) / 2
    rises = np.diff(sigmoid)
    scores = np.full(len(signs), rounds + 2 + corners[0].sign)
    for _ in range(rounds):
        best, most_saved = None, 0.0
        for upward, savings in [(True, pull * rises[scores]), (False, -pull * rises[scores - 1])]:
            corner = grid.everything(upward)
            saved = narrow(grid.codes[upward], grid.starts, savings, corner.cuts)
            if saved > most_saved + NEGLIGIBLE:
                best, most_saved = corner, saved
        if best is None:
            break
        corners.append(best)
        scores += grid.votes(best)
        tick()
    return [(corner, step) for corner in corners]


@kernel
def narrow(codes: Ints, starts: Ints, values: Floats, cuts: Ints) -> float:
    """Add the best condition to ``cuts`` while the sum of the covered values rises (5.4.3).

    The first condition is added even if the empty rule is better. Returns the sum.
    """
    covered, kept = np.empty(len(values), np.uint32), np.empty(len(values))
    count, best = len(values), -np.inf
    for point in range(count):
        covered[point], kept[point] = point, values[point]
    histogram = np.empty(starts[-1])
    while True:
        chosen, chosen_cut = -1, 0
        for feature in range(len(cuts)):
            column, sums = codes[feature], histogram[starts[feature] : starts[feature + 1]]
            for code in range(len(sums)):
                sums[code] = 0.0
            for place in range(count):
                sums[np.uint32(column[covered[place]])] += kept[place]
            total = 0.0
            for cut in range(len(sums) - 1, cuts[feature], -1):
                total += sums[cut]
                if total > best + NEGLIGIBLE:
                    best, chosen, chosen_cut = total, feature, cut
        if chosen < 0:
            return best
        cuts[chosen], before, count = chosen_cut, count, 0
        for place in range(before):  # without a branch, which would mispredict
            point = covered[place]
            covered[count], kept[count] = point, kept[place]
            count += codes[chosen, point] >= chosen_cut
