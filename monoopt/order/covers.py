"""The Hasse diagram of a dominance order."""

import numpy as np

from monoopt._utils.arrays import Ints, Mask
from monoopt._utils.compiled import inner, integer, kernel
from monoopt.order.lanes import SHIFT, WIDTH
from monoopt.order.tree import LAST, dominating, next_above, pack


@kernel
def cover_arcs(ranks: Ints, points: Ints, arcs: Ints, cancelled: Mask) -> int:
    """Write the cover arcs into ``arcs`` until it is full, and return how many there are.

    The points above p come lowest first, so each covers p unless it is above an earlier cover.
    """
    size, columns = ranks.shape
    negated = np.empty((size, columns), np.int32)
    for point in range(size):
        for column in range(columns):
            negated[point, column] = -ranks[point, column]
    tree, floors = pack(ranks, points), pack(negated, points)
    covers = np.empty(((size >> SHIFT) + 1, columns, WIDTH), np.int32)  # negated
    floor = np.empty((1, columns), np.int32)
    count = 0
    for low in range(size):
        found, high = integer(0), low
        while True:
            high = next_above(tree, ranks, low, high + 1, size)
            if high < 0:
                break
            if not _above_any(covers, found, negated, high):
                if count == len(arcs) or cancelled[0]:
                    return count
                arcs[count, 0], arcs[count, 1] = low, high
                for column in range(columns):
                    covers[found >> SHIFT, column, found & LAST] = negated[high, column]
                count, found = count + 1, found + 1
                continue
            for height in range(1, 3):  # skip the leaf, then the branch, if all of it is hidden
                first_parent = floors.first_branch if height == 1 else floors.first_root
                node = high >> height * SHIFT
                for column in range(columns):
                    corner = floors.corners[first_parent + (node >> SHIFT), column, node & LAST]
                    floor[0, column] = min(corner, negated[low, column])
                if not _above_any(covers, found, floor, integer(0)):
                    break
                high = ((node + 1) << height * SHIFT) - 1
    return count


@inner
def _above_any(covers: Ints, found: int, negated: Ints, query: int) -> bool:
    for node in range((found + LAST) >> SHIFT):
        filled = found - (node << SHIFT)
        if dominating(covers, node, -1 if filled > LAST else (1 << filled) - 1, negated, query):
            return True
    return False
