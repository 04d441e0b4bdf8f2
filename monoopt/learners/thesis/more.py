"""MORE (5.4): boosting rules of one fixed weight under the sigmoid loss."""

import numpy as np

from monoopt._utils.arrays import Floats, Ints
from monoopt._utils.compiled import kernel
from monoopt.data import ClassSample
from monoopt.learners.table import Tick
from monoopt.learners.thesis.grid import Grid, Votes, agreed_signs
from monoopt.rules import RuleSet

MOST_BINS = 1024  # per column; histograms of this size stay in the processor's cache
NEGLIGIBLE = 1e-12  # a share of the total weight that could be rounding


def learn(
    sample: ClassSample, name: str, alpha: float, rounds: int, step: float, tick: Tick
) -> RuleSet:
    """An ensemble for each threshold, on the rows whose optimal relabellings agree."""
    grid = Grid(sample, MOST_BINS)
    ensembles = [
        _boost(grid, signs, alpha, rounds, step, tick) for signs in agreed_signs(sample, alpha)
    ]
    return grid.rule_set(name, ensembles)


def _boost(grid: Grid, signs: Floats, alpha: float, rounds: int, step: float, tick: Tick) -> Votes:
    """Algorithm 5.5: the default rule (5.24), then up to ``rounds`` rules of weight ``step``."""
    costs = np.where(signs > 0, 1 - alpha, alpha) * (grid.sample.weights / grid.weights.sum())
    pull = grid.per_point(signs * costs)
    boxes = [grid.everything(bool(pull.sum() > -NEGLIGIBLE))]
    # Scores are whole numbers of steps, so the sigmoid is computed once per possible score.
    sigmoid = np.tanh(np.arange(-rounds - 2, rounds + 3) * (step / 2)) / 2
    rises = np.diff(sigmoid)
    scores = np.full(grid.size, rounds + 2 + boxes[0].sign)
    for _ in range(rounds):
        best, most_saved = None, 0.0
        for upward, savings in [(True, pull * rises[scores]), (False, -pull * rises[scores - 1])]:
            least_codes = grid.no_conditions()
            saved = narrow(grid.codes[upward], grid.starts, savings, least_codes)
            if saved > most_saved + NEGLIGIBLE:
                best, most_saved = grid.box(upward, least_codes), saved
        if best is None:
            break
        boxes.append(best)
        scores += grid.votes(best)
        tick()
    return [(box, step) for box in boxes]


@kernel
def narrow(codes: Ints, starts: Ints, values: Floats, least_codes: Ints) -> float:
    """Add the best condition to ``least_codes`` while the sum of the covered values rises (5.4.3).

    The first condition is added even if the empty rule is better. Returns the sum.
    """
    covered, kept = np.empty(len(values), np.uint32), np.empty(len(values))
    count, best = len(values), -np.inf
    for point in range(count):
        covered[point], kept[point] = point, values[point]
    histogram = np.empty(starts[-1])
    while True:
        chosen, chosen_cut = -1, 0
        for feature in range(len(least_codes)):
            column, sums = codes[feature], histogram[starts[feature] : starts[feature + 1]]
            for code in range(len(sums)):
                sums[code] = 0.0
            for place in range(count):
                sums[np.uint32(column[covered[place]])] += kept[place]
            total = 0.0
            for cut in range(len(sums) - 1, least_codes[feature], -1):
                total += sums[cut]
                if total > best + NEGLIGIBLE:
                    best, chosen, chosen_cut = total, feature, cut
        if chosen < 0:
            return best
        least_codes[chosen], before, count = chosen_cut, count, 0
        for place in range(before):  # without a branch, which would mispredict
            point = covered[place]
            covered[count], kept[count] = point, kept[place]
            count += codes[chosen, point] >= chosen_cut
