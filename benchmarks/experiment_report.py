"""The statistics of 6.2 and the tables of the experiment, beside those of the thesis."""

from pathlib import Path

import numpy as np
import pandas as pd
from common import header, row
from scipy import stats

SIGNIFICANCE = 0.05


def report(results, test_over_train, figure):
    """Print the tables for a frame of folds, with columns table, method, error and rules."""
    printed = pd.read_csv(Path(__file__).with_name("thesis_results.csv"), comment="#")
    printed = printed.set_index(["table", "method"])
    folds = results.groupby(["table", "method"], sort=False)
    ours = folds.mean()
    # Nadeau and Bengio's correction for training sets that overlap.
    ours["deviation"] = np.sqrt((1 / folds.size() + test_over_train) * folds["error"].var())
    both = ours.join(printed, rsuffix="_thesis")
    in_thesis = both["error_thesis"].notna()
    print_errors(both[in_thesis])
    print_errors(both[~in_thesis])
    print_misses(both)
    print_rules(both)
    ranks = ours["error"].unstack(sort=False).round(12).rank(axis=1)
    print_ranks(ranks, both["error_thesis"].unstack(sort=False).rank(axis=1))
    statistic, chance = friedman(ranks)
    difference = critical_difference(*ranks.shape)
    print(
        f"\nFriedman statistic {statistic:.2f} on {ranks.shape[1] - 1} degrees of freedom, "
        f"p = {chance:.2g}. Nemenyi's critical difference at {SIGNIFICANCE}: {difference:.2f}."
    )
    if figure:
        draw_ranks(ranks.mean().sort_values(), difference, figure)


def friedman(ranks):
    """The statistic as the thesis writes it, with no correction for ties, and its p-value."""
    tables, methods = ranks.shape
    spread = (ranks.mean() ** 2).sum() - methods * (methods + 1) ** 2 / 4
    statistic = 12 * tables / (methods * (methods + 1)) * spread
    return statistic, stats.chi2.sf(statistic, methods - 1)


def critical_difference(tables, methods):
    q = stats.studentized_range.ppf(1 - SIGNIFICANCE, methods, np.inf) / np.sqrt(2)
    return q * np.sqrt(methods * (methods + 1) / (6 * tables))


def print_errors(both):
    def cell(error, deviation):
        return "" if np.isnan(error) else f"{error:.3f} ±{deviation:.3f}".replace("0.", ".")

    header("Mean absolute error", *both.index.unique("method"))
    for table, lines in both.groupby("table", sort=False):
        row(f"**{table}**", *map(cell, lines["error"], lines["deviation"]))
        if lines["error_thesis"].notna().any():
            row("Table 6.2", *map(cell, lines["error_thesis"], lines["deviation_thesis"]))


def print_misses(both):
    header("Method", "Within two printed deviations", "Worse by more", "Better by more")
    apart = ((both["error"] - both["error_thesis"]) / both["deviation_thesis"]).dropna()
    for method, gaps in apart.groupby("method", sort=False):
        gaps = gaps.droplevel("method")
        sides = (
            ", ".join(f"{table} ({gap:+.1f})" for table, gap in gaps[side].items())
            for side in (gaps > 2, gaps < -2)
        )
        row(method, f"{(abs(gaps) <= 2).sum()} of {len(gaps)}", *sides)


def print_rules(both):
    both = both.dropna(subset="rules_thesis")
    methods = both.index.unique("method")
    header("Rules per class union", *(name for m in methods for name in (m, "Table 6.4")))
    for table, lines in both.groupby("table", sort=False):
        row(table, *(f"{n:.1f}" for n in lines[["rules", "rules_thesis"]].to_numpy().ravel()))


def print_ranks(ranks, thesis_ranks):
    """A line per method, from the best. The thesis's methods are also ranked among themselves."""
    printed = thesis_ranks.mean().dropna()
    among = ranks[printed.index].rank(axis=1).mean()
    header("Rank", "Mean", "Among the thesis's", "From Table 6.2", *ranks.index)
    for method, mean in ranks.mean().sort_values(kind="stable").items():
        means = (f"{each[method]:.2f}" if method in each else "" for each in (among, printed))
        row(method, f"**{mean:.2f}**", *means, *(f"{rank:g}" for rank in ranks[method]))


def draw_ranks(means, difference, path):
    """Demsar's diagram: methods on an axis of ranks, joined where no test can tell them apart."""
    from matplotlib.figure import Figure

    count, ranks = len(means), means.to_numpy()
    reach = ranks.searchsorted(ranks + difference, "right") - 1
    groups = [(a, b) for a, b in enumerate(reach) if b > a and (a == 0 or b > reach[a - 1])]
    figure = Figure(figsize=(8, 1.6 + 0.15 * count))
    ax = figure.subplots()
    for level, (first, last) in enumerate(groups, start=1):
        ax.plot([ranks[first] - 0.05, ranks[last] + 0.05], [-level / 2] * 2, "C0", linewidth=4)
    for place, (method, rank) in enumerate(means.items()):
        left = place < count / 2
        depth = -len(groups) / 2 - 1 - (place if left else count - 1 - place)
        end = 1 if left else count
        ax.plot([rank, rank, end], [0, depth, depth], "k", linewidth=0.8, zorder=1)
        ax.text(end, depth, f" {method} ({rank:.2f}) ", ha="right" if left else "left", va="center")
    ax.plot([1, 1 + difference], [1.8, 1.8], "k|-", clip_on=False)
    ax.text(1 + difference / 2, 2.1, f"critical difference {difference:.2f}", ha="center")
    ax.set(xlim=(1, count), ylim=(None, 0), xticks=range(1, count + 1), yticks=[])
    ax.xaxis.tick_top()
    ax.spines[["left", "right", "bottom"]].set_visible(False)
    figure.savefig(path, bbox_inches="tight", dpi=130)
