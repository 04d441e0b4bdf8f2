"""The Hasse diagram of a dominance order.

The points above a point p are visited lowest first, and each covers p unless an earlier cover lies
below it and so hides it. A cover that hides one child of a tree node is tried on all 64 at once.
"""

from typing import NamedTuple

import numpy as np

from monoopt._utils.arrays import Ints, Mask
from monoopt._utils.compiled import inner, integer, kernel
from monoopt.order.lanes import SHIFT, WIDTH, at_least, first_lane
from monoopt.order.tree import LAST, Tree, dominating, pack

ROOT_HEIGHT = 2  # a branch has height 1, and a leaf 0


class Search(NamedTuple):
    ranks: Ints
    tops: Tree  # of the ranks
    floors: Tree  # of minus the ranks, so its corners are minus the lower corners
    covers: Ints  # [group of 64, column, lane]: minus the ranks of the covers found so far
    floor: Ints  # one row: minus the lower corner of the child in hand
    pending: Ints  # per height, the children of the current node that are still to visit


@kernel
def cover_arcs(ranks: Ints, negated: Ints, points: Ints, arcs: Ints, cancelled: Mask) -> int:
    """Write the cover arcs into ``arcs`` until it is full, and return how many it wrote.

    On entry, ``negated`` is minus the ranks, and ``points`` is 0, 1, 2, ... from low to high. The
    highest points go first: their covers are the cheapest to find, so too many are noticed soon.
    """
    size, columns = ranks.shape
    search = Search(
        ranks,
        pack(ranks, points),
        pack(negated, points),
        np.empty(((size >> SHIFT) + 1, columns, WIDTH), np.int32),
        np.empty((1, columns), np.int32),
        np.empty(ROOT_HEIGHT + 1, np.int64),
    )
    count = 0
    for low in range(size - 2, -1, -1):
        if count == len(arcs) or cancelled[0]:
            break
        found = integer(0)
        for root in range((low + 1) >> 3 * SHIFT, ((size - 1) >> 3 * SHIFT) + 1):
            found = _covers_in_root(search, low, root, arcs[count:], found)
        count += found
    return count


@inner
def _covers_in_root(search: Search, low: int, root: int, arcs: Ints, found: int) -> int:
    """Add the covers of ``low`` beneath one root to the ``found`` that head ``arcs``."""
    pending = search.pending
    height, place = integer(ROOT_HEIGHT), root  # the current node, by its place at its height
    pending[height] = _children_above(search, low, height, place)
    while height <= ROOT_HEIGHT and found < len(arcs):
        if pending[height] == 0:
            height, place = height + 1, place >> SHIFT
            continue
        node, lane = _node(search.tops, height, place), first_lane(pending[height])
        child = (place << SHIFT) + lane
        pending[height] &= pending[height] - 1
        for column in range(search.ranks.shape[1]):  # only the part above ``low`` matters
            corner = search.floors.corners[node, column, lane]
            search.floor[0, column] = min(corner, -search.ranks[low, column])
        cover = _cover_below_floor(search, found)
        if cover < 0 and height > 0:
            height, place = height - 1, child
            pending[height] = _children_above(search, low, height, place)
            continue
        if cover < 0:
            cover, found = found, found + 1
            arcs[cover, 0], arcs[cover, 1] = low, child
            for column in range(search.ranks.shape[1]):
                search.covers[cover >> SHIFT, column, cover & LAST] = search.floor[0, column]
        if pending[height]:
            pending[height] &= _not_hidden(search, low, node, arcs[cover, 1])
    return found


@inner
def _node(tree: Tree, height: int, place: int) -> int:
    """The number of the node at a place among the leaves (height 0), branches or roots."""
    return place + (0 if height == 0 else tree.first_branch if height == 1 else tree.first_root)


@inner
def _children_above(search: Search, low: int, height: int, place: int) -> int:
    """The lanes of a node that may lead to a point strictly above ``low``."""
    node = _node(search.tops, height, place)
    later = -1 << max(((low + 1) >> height * SHIFT) - (place << SHIFT), 0)
    return dominating(search.tops.corners, node, search.tops.alive[node] & later, search.ranks, low)


@inner
def _cover_below_floor(search: Search, found: int) -> int:
    """The number of a cover at or below the floor, or -1. The latest are the likeliest."""
    for group in range((found - 1) >> SHIFT, -1, -1):
        filled = found - (group << SHIFT)
        lanes = -1 if filled > LAST else (1 << filled) - 1
        lanes = dominating(search.covers, group, lanes, search.floor, integer(0))
        if lanes:
            return (group << SHIFT) + first_lane(lanes)
    return -1


@inner
def _not_hidden(search: Search, low: int, node: int, cover: int) -> int:
    """The lanes of a node that may hold a point above ``low`` but not above ``cover``."""
    lanes = 0
    for column in range(search.ranks.shape[1]):
        rank = search.ranks[cover, column]
        if rank > search.ranks[low, column]:
            lanes |= at_least(search.floors.corners, node, column, np.int32(1 - rank))
    return lanes
