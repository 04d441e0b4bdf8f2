"""A search tree that finds, and deletes, the points that dominate a query.

Points are packed in the order given into slots, 64 to a leaf; 64 leaves make a branch, and 64
branches a root. A node holds the upper corner of each child, so one vector comparison per column
tells which children are worth a visit. Packing is linear, and cheap enough to repeat whenever the
points of interest change; it prunes well as long as neighbours in the order are close in space.
"""

from typing import NamedTuple

import numpy as np

from monoopt._utils.arrays import Ints
from monoopt._utils.compiled import inner, integer, kernel, subroutine
from monoopt.order.lanes import SHIFT, WIDTH, at_least, first_lane, greatest

LAST = WIDTH - 1
CACHE_LINE = 64  # bytes


class Tree(NamedTuple):
    corners: Ints  # [node, column, lane]; leaves come first, then branches, then roots
    alive: Ints  # per node, the lanes that still lead to a point
    reported: Ints  # per node, `alive` when its corner was last written to its parent
    first_branch: int
    first_root: int


@subroutine
def pack(ranks: Ints, points: Ints) -> Tree:
    """The tree whose slot i holds ``ranks[points[i]]``."""
    tree = empty_tree(len(points), ranks.shape[1])
    for slot in range(len(points)):
        for column in range(ranks.shape[1]):
            set_rank(tree, slot, column, ranks[points[slot], column])
    open_slots(tree, len(points))
    return tree


@subroutine
def empty_tree(slots: int, columns: int) -> Tree:
    """Room for so many points. Fill it with `set_rank`, and then call `open_slots`."""
    leaves = (slots + LAST) >> SHIFT
    branches = (leaves + LAST) >> SHIFT
    nodes = leaves + branches + ((branches + LAST) >> SHIFT)
    alive, reported = np.zeros(nodes, np.int64), np.zeros(nodes, np.int64)
    return Tree(_aligned_corners(nodes, columns), alive, reported, leaves, leaves + branches)


@inner
def set_rank(tree: Tree, slot: int, column: int, rank: int) -> None:
    """Write one rank of the point in a slot. The nodes above its leaf are left as they are."""
    tree.corners[slot >> SHIFT, column, slot & LAST] = rank


@subroutine
def open_slots(tree: Tree, slots: int) -> None:
    """Make all the tree's slots live, deleted or not, and every corner fit their ranks."""
    leaves = tree.first_branch
    for leaf in range(leaves):
        filled = slots - (leaf << SHIFT)
        tree.alive[leaf] = -1 if filled > LAST else (1 << filled) - 1
        _report(tree, leaf, leaves + (leaf >> SHIFT), leaf & LAST)
    for branch in range(tree.first_root - leaves):
        _report(tree, leaves + branch, tree.first_root + (branch >> SHIFT), branch & LAST)


@subroutine
def _aligned_corners(nodes: int, columns: int) -> Ints:
    """Room for the corners that starts on a cache line, so that no vector straddles two."""
    size = nodes * columns * WIDTH
    room = np.empty(size + CACHE_LINE // 4, np.int32)
    skipped = -integer(room.ctypes.data) % CACHE_LINE // 4
    return room[skipped : skipped + size].reshape((nodes, columns, WIDTH))


@inner
def _report(tree: Tree, node: int, parent: int, lane: int) -> None:
    """Write the upper corner of what is left beneath a node into its parent."""
    alive = tree.reported[node] = tree.alive[node]
    for column in range(tree.corners.shape[1]):
        tree.corners[parent, column, lane] = greatest(tree.corners, node, column, alive)
    tree.alive[parent] |= 1 << lane
    tree.reported[parent] = 0


@inner
def dominating(corners: Ints, node: int, lanes: int, ranks: Ints, query: int) -> int:
    """Those of a node's lanes that are at or above ``ranks[query]`` in every column."""
    for column in range(corners.shape[1]):
        if column & 3 == 0 and lanes == 0:  # a test after every column mispredicts too often
            break
        lanes &= at_least(corners, node, column, ranks[query, column])
    return lanes


@inner
def _from(start: int, node: int) -> int:
    """The lanes of a node that hold child number ``start`` of its level, or a later one."""
    return -1 << max(start - (node << SHIFT), 0)


@inner
def next_above(tree: Tree, ranks: Ints, query: int, start: int, stop: int) -> int:
    """The first live slot in [start, stop) at or above ``ranks[query]``, or -1.

    A node that was visited in vain gets a fresh corner, which spares later queries the visit.
    """
    corners, alive, reported, first_branch, first_root = tree
    if start >= stop:
        return -1
    for root in range(start >> 3 * SHIFT, ((stop - 1) >> 3 * SHIFT) + 1):
        branches = alive[first_root + root] & _from(start >> 2 * SHIFT, root)
        if branches & (branches - 1):
            branches = dominating(corners, first_root + root, branches, ranks, query)
        while branches:
            branch = (root << SHIFT) + first_lane(branches)
            branches &= branches - 1
            if branch << 2 * SHIFT >= stop:
                return -1
            node = first_branch + branch
            leaves = alive[node] & _from(start >> SHIFT, branch)
            if leaves & (leaves - 1):
                leaves = dominating(corners, node, leaves, ranks, query)
            while leaves:
                leaf = (branch << SHIFT) + first_lane(leaves)
                leaves &= leaves - 1
                if leaf << SHIFT >= stop:
                    return -1
                slots = dominating(corners, leaf, alive[leaf] & _from(start, leaf), ranks, query)
                if slots:
                    slot = (leaf << SHIFT) + first_lane(slots)
                    return slot if slot < stop else -1
                if reported[leaf] != alive[leaf]:
                    _report(tree, leaf, node, leaf & LAST)
            if reported[node] != alive[node]:
                _report(tree, node, first_root + root, branch & LAST)
    return -1


@inner
def delete(tree: Tree, slot: int) -> None:
    """On exit the slot is not alive, nor is any node that had nothing else alive below it."""
    leaf, branch = slot >> SHIFT, slot >> 2 * SHIFT
    tree.alive[leaf] &= ~(1 << (slot & LAST))
    if tree.alive[leaf] == 0:
        tree.alive[tree.first_branch + branch] &= ~(1 << (leaf & LAST))
        if tree.alive[tree.first_branch + branch] == 0:
            tree.alive[tree.first_root + (branch >> SHIFT)] &= ~(1 << (branch & LAST))


@inner
def restore(tree: Tree, slot: int, last_rank: int) -> None:
    """Make a slot live, whether it was or not, with a new rank in its last column."""
    corners, alive = tree.corners, tree.alive
    leaf, branch = slot >> SHIFT, slot >> 2 * SHIFT
    node, root = tree.first_branch + branch, tree.first_root + (branch >> SHIFT)
    set_rank(tree, slot, integer(-1), last_rank)
    alive[leaf] |= 1 << (slot & LAST)
    alive[node] |= 1 << (leaf & LAST)
    alive[root] |= 1 << (branch & LAST)
    tree.reported[leaf] = 0  # the rank may have fallen, which the next vain visit reports
    for column in range(corners.shape[1]):
        rank = corners[leaf, column, slot & LAST]
        corners[node, column, leaf & LAST] = max(corners[node, column, leaf & LAST], rank)
        corners[root, column, branch & LAST] = max(corners[root, column, branch & LAST], rank)


@kernel
def first_below(ranks: Ints, points: Ints, candidates: Ints, witness: Ints) -> None:
    """Set ``witness[p]``, for each of the points, to the first candidate at or below it.

    On entry every witness is -1, and so it stays for a point that is above no candidate.
    """
    tree = pack(ranks, points)
    for candidate in candidates:
        if witness[candidate] >= 0:  # whatever is above it has been claimed with it
            continue
        slot = integer(-1)
        while True:
            slot = next_above(tree, ranks, candidate, slot + 1, len(points))
            if slot < 0:
                break
            witness[points[slot]] = candidate
            delete(tree, slot)
