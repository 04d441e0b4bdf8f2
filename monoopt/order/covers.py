"""The Hasse diagram of a dominance order."""

import numpy as np

from monoopt._utils.arrays import Ints, Mask
from monoopt._utils.compiled import inner, integer, kernel
from monoopt.order.lanes import SHIFT, WIDTH
from monoopt.order.tree import LAST, Tree, dominating, next_above, pack


@kernel
def cover_arcs(ranks: Ints, negated: Ints, points: Ints, arcs: Ints, cancelled: Mask) -> int:
    """Write the cover arcs, sorted, into ``arcs`` until it is full. Returns how many it wrote.

    On entry, ``negated`` is minus the ranks, and ``points`` is 0, 1, 2, ... from low to high. So
    the points above p come lowest first, and each covers p unless an earlier cover hides it.
    """
    size, columns = ranks.shape
    tree, floors = pack(ranks, points), pack(negated, points)
    covers = np.empty(((size >> SHIFT) + 1, columns, WIDTH), np.int32)  # negated
    floor = np.empty((1, columns), np.int32)
    count = 0
    for low in range(size):
        found = integer(0)
        high = next_above(tree, ranks, low, low + 1, size)
        while high >= 0:
            if _above_any(covers, found, negated, high):
                high = _last_hidden(floors, floor, covers, found, negated[low], high)
            elif count == len(arcs) or cancelled[0]:
                return count
            else:
                arcs[count, 0], arcs[count, 1] = low, high
                for column in range(columns):
                    covers[found >> SHIFT, column, found & LAST] = negated[high, column]
                count, found = count + 1, found + 1
            high = next_above(tree, ranks, low, high + 1, size)
    return count


@inner
def _last_hidden(floors: Tree, floor: Ints, covers: Ints, found: int, low: Ints, high: int) -> int:
    """The end of the leaf or branch of ``high``, if all of it that is above ``low`` is hidden."""
    for height in range(1, 3):
        first_parent = floors.first_branch if height == 1 else floors.first_root
        node = high >> height * SHIFT
        for column in range(len(low)):
            corner = floors.corners[first_parent + (node >> SHIFT), column, node & LAST]
            floor[0, column] = min(corner, low[column])
        if not _above_any(covers, found, floor, integer(0)):
            break
        high = ((node + 1) << height * SHIFT) - 1
    return high


@inner
def _above_any(covers: Ints, found: int, negated: Ints, query: int) -> bool:
    for node in range((found + LAST) >> SHIFT):
        filled = found - (node << SHIFT)
        if dominating(covers, node, -1 if filled > LAST else (1 << filled) - 1, negated, query):
            return True
    return False
