"""Reduced-cost fixing: what all the labellings that come close to the bound have in common.

At any prices, a feasible labelling's objective exceeds the Lagrangian bound by at least the gain
that it gives up against the best labelling. So a pair that costs more than an allowance to change
is fixed, and two pairs that cost more than that to separate are merged.
"""

import numpy as np
from scipy.sparse import csr_array
from scipy.sparse.csgraph import connected_components

from monoopt._utils.arrays import Floats, Ints
from monoopt.order import Dominance, Flow
from monoopt.order.counting import dominance_sums
from monoopt.order.mincut.arcflow import ArcNetwork
from monoopt.order.mincut.probing import NO_POINT, costs_more
from monoopt.solvers.lagrangian.pairs import Enclosure, Pairs, in_whole_units
from monoopt.solvers.lagrangian.subproblem import Subproblem


def nearly_best(pairs: Pairs, gain: Floats, allowance: float) -> Subproblem:
    """A subproblem that holds every labelling whose gain is within the allowance of the best."""
    whole, unit = in_whole_units(gain)
    most = int(min(allowance / unit, 2**61)) + len(whole)  # each gain was rounded
    enclosure = _fixed_by_cones(pairs, whole, most)
    inner = _fixed_by_probing(pairs.take(enclosure.open), whole[enclosure.open], most)
    enclosure = enclosure.narrowed(inner)
    arcs = pairs.take(enclosure.open).cover_arcs()
    variable = _merged(arcs, whole[enclosure.open], most)
    arcs = np.unique(variable[arcs], axis=0)
    return Subproblem(enclosure, variable, arcs[arcs[:, 0] != arcs[:, 1]])


def _fixed_by_cones(pairs: Pairs, gain: Ints, allowance: int) -> Enclosure:
    """Leaving a pair out loses every surplus below it; taking it in pays every deficit above it.

    This needs no arcs, and leaves few enough pairs to list theirs.
    """
    layers, place = pairs.layered
    gains = np.zeros(layers.size, dtype=np.int64)
    gains[place] = gain
    balance = layers.maximum_flow(gains).balance(gains)
    must = layers.first_below(np.flatnonzero(balance > allowance)) >= 0
    cannot = layers.first_above(np.flatnonzero(balance < -allowance)) >= 0
    if isinstance(layers, Dominance):
        left = ~must & ~cannot
        surplus, deficit = left & (balance > 0), left & (balance < 0)
        ranks, sizes, weightless = layers.ranks, abs(balance).astype(float), np.zeros(left.sum())
        lost = dominance_sums(ranks[surplus], sizes[surplus], ranks[left], weightless).below
        paid = dominance_sums(ranks[left], weightless, ranks[deficit], sizes[deficit]).above
        margin = (1 + 1e-9) * allowance  # these sums are rounded
        must[left], cannot[left] = lost > margin, paid > margin
    return Enclosure(must[place], ~cannot[place])


def _fixed_by_probing(pairs: Pairs, gain: Ints, allowance: int) -> Enclosure:
    """The same, counting every surplus and deficit that flow can reach."""
    network = _saturated(pairs.cover_arcs(), gain)
    each, none = np.arange(len(pairs)), np.full(len(pairs), NO_POINT)
    must = costs_more(network, none, each, allowance)
    cannot = costs_more(network, each, none, allowance)
    return Enclosure(pairs.at_or_above(must), ~pairs.at_or_below(cannot))


def _merged(arcs: Ints, gain: Ints, allowance: int) -> Ints:
    """A number for each pair, shared by those that are too costly to separate."""
    low, high = arcs.T
    joined = costs_more(_saturated(arcs, gain), high, low, allowance)
    implied = np.concatenate([arcs, arcs[joined, ::-1]])
    graph = csr_array((np.ones(len(implied)), tuple(implied.T)), shape=(len(gain), len(gain)))
    return np.asarray(connected_components(graph, connection="strong")[1], dtype=np.int64)


def _saturated(arcs: Ints, gain: Ints) -> ArcNetwork:
    network = ArcNetwork.of(Flow.empty(arcs), gain.copy())
    network.maximise()
    return network
