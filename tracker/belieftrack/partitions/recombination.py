"""Algorithm 1 of Williams (2010), over plain numbers.

During a turn each partition carries, beside its prior, three quantities for each dialog history:

    belief     b(p,h), from before the turn
    unseen     b(p,h) P_u*(p,h): the part of it whose user action has not been on the list so far
    gathered   the sum over the entries so far of P(u|list) P(u|p,h,a) b(p,h), by new history

Its new belief is estimated as gathered + P(u*|list) unseen. All of these are sums over its goals,
so a split shares them out by prior and a recombination adds them up.
"""

import numpy as np
from numpy.typing import NDArray

from belieftrack.compiled import compiled, inlined
from belieftrack.packed import Codes, Floats
from belieftrack.partitions.entries import FITS, HEARD, OFF_LIST, SAID
from belieftrack.partitions.tree import (
    ALIVE,
    BELIEF,
    EQUALS,
    PARENT,
    PRIOR,
    ROOT,
    UNLISTED,
    UNTIL,
    Nodes,
    prune,
)

Places = NDArray[np.int64]
Counts = NDArray[np.uint32]


@compiled
def begin(weights: Floats, new_histories: int) -> Floats:
    """Lines 1 and 2: nothing is gathered and every action is unseen."""
    histories = weights.shape[1] - BELIEF
    working = np.zeros((len(weights), BELIEF + 2 * histories + new_histories))
    for node in range(len(weights)):
        working[node, PRIOR] = weights[node, PRIOR]
        for column in range(BELIEF, BELIEF + histories):
            working[node, column] = working[node, column + histories] = weights[node, column]
    return working


@compiled
def absorb(
    old_nodes: Nodes,
    old_working: Floats,
    masses: Floats,
    slots: Codes,
    codes: Codes,
    scores: Floats,
    use: Floats,
    successor: Places,
    limit: int,
    exclusive: bool,
) -> tuple[Nodes, Floats]:
    """Lines 3 to 14, for entries that exclude each other.

    Entry e gives `codes[:, e]` for `slots`, and fits goals of prior `masses[e, p]` in partition p.
    For such a goal with history h, P(u|p,h,a) is `use[h]` times the entry's weight in `scores`,
    and the new history is `successor[h]`. A child of one entry fits no other, so only the nodes
    that were there before are split.
    """
    old = room = len(old_nodes)
    for entry in range(len(masses)):
        masses[entry, UNLISTED] = scores[entry, FITS]
    for mass in masses.reshape(-1):
        room += 1 if mass > 0 else 0
    nodes = np.empty((room, old_nodes.shape[1]), np.int32)
    working = np.empty((room, old_working.shape[1]))
    for node in range(old):
        for column in range(nodes.shape[1]):
            nodes[node, column] = old_nodes[node, column]
        for column in range(working.shape[1]):
            working[node, column] = old_working[node, column]
    scratch = np.zeros(room, np.uint32), np.empty(room, np.uint32)
    turn, histories, columns = (
        (masses, slots, codes, scores, use, successor),
        len(use),
        working.shape[1],
    )
    if columns == BELIEF + 3:  # the usual one history, for which the compiler unrolls every loop
        size = _split_and_recombine(nodes, working, turn, limit, scratch, 1, BELIEF + 3)
    else:
        size = _split_and_recombine(nodes, working, turn, limit, scratch, histories, columns)
    return prune(nodes, working, size, exclusive)


@inlined
def _split_and_recombine(
    nodes: Nodes,
    working: Floats,
    turn: tuple[Floats, Codes, Codes, Floats, Floats, Places],
    limit: int,
    scratch: tuple[Counts, Counts],
    histories: int,
    columns: int,
) -> int:
    """Returns the number of nodes. Unsigned indexes spare numba's test for a negative one."""
    (masses, slots, codes, scores, use, successor), (children, live) = turn, scratch
    unseen, gathered = BELIEF + histories, BELIEF + 2 * histories
    size = old = masses.shape[1]
    count = 0  # of `live`, which has every partition but the root
    for node in range(ROOT + 1, old):
        if nodes[node, UNTIL] == ALIVE:
            children[nodes[node, PARENT]] += 1
            live[count] = node
            count += 1

    # The lowest estimate of any leaf when the tree was last full, and the off-list term then.
    floor, floor_off_list = 0.0, 1.0
    for entry in range(len(masses)):
        said, heard, off_list = scores[entry, SAID], scores[entry, HEARD], scores[entry, OFF_LIST]
        least = floor * min(off_list / floor_off_list, 1.0)
        for node in range(old):
            if masses[entry, node] <= 0 or working[node, PRIOR] <= 0:
                continue
            holder, share = np.uint32(node), min(masses[entry, node] / working[node, PRIOR], 1.0)
            # A child weaker than every leaf would go straight back into its parent, as most do.
            estimate = _estimate(working, holder, histories, columns, off_list)
            for history in range(histories):
                fitting = working[node, BELIEF + history] * use[history]
                estimate += fitting * (heard - off_list * said)
            divides = False
            if node != UNLISTED and not 0 < share * estimate < least:
                for place in range(len(slots)):
                    divides |= nodes[node, EQUALS + slots[place]] != codes[place, entry]
            if divides:
                _split(nodes, working, holder, np.uint32(size), columns, masses[entry, node], share)
                for place in range(len(slots)):
                    nodes[size, EQUALS + slots[place]] = codes[place, entry]
                children[node] += 1
                holder, share, live[count] = np.uint32(size), 1.0, size
                size, count = size + 1, count + 1
            for history in range(histories):
                fitting = share * working[holder, BELIEF + history] * use[history]
                working[holder, unseen + history] -= fitting * said
                working[holder, np.uint32(gathered + successor[history])] += fitting * heard

        while count >= limit:
            weakest, lowest, floor, floor_off_list = 0, np.inf, np.inf, off_list
            for place in range(count):
                estimate = _estimate(working, live[place], histories, columns, off_list)
                estimate = np.inf if children[live[place]] else estimate
                floor = min(floor, max(estimate, lowest))
                weakest, lowest = (place, estimate) if estimate < lowest else (weakest, lowest)
            leaf, count = live[weakest], count - 1
            parent, live[weakest] = np.uint32(nodes[leaf, PARENT]), live[count]
            for column in range(columns):
                working[parent, column] += working[leaf, column]
                working[leaf, column] = 0
            children[parent] -= 1
            if parent != ROOT and children[parent] == 0:
                floor = min(floor, _estimate(working, parent, histories, columns, off_list))
            nodes[leaf, UNTIL] = size
            if leaf < old:
                for later in range(entry + 1, len(masses)):
                    masses[np.uint32(later), parent] += masses[np.uint32(later), leaf]
    return int(size)


@inlined
def _split(
    nodes: Nodes,
    working: Floats,
    parent: np.uint32,
    child: np.uint32,
    columns: int,
    prior: float,
    share: float,
) -> None:
    for column in range(nodes.shape[1]):
        nodes[child, column] = nodes[parent, column]
    nodes[child, PARENT] = parent
    for column in range(columns):
        working[child, column] = prior if column == PRIOR else share * working[parent, column]
        working[parent, column] -= working[child, column]


@inlined
def _estimate(
    working: Floats, node: np.uint32, histories: int, columns: int, off_list: float
) -> float:
    """Line 8."""
    estimate = 0.0
    for column in range(BELIEF + histories, columns):
        estimate += working[node, column] * (off_list if column < BELIEF + 2 * histories else 1.0)
    return estimate


@compiled
def finish(working: Floats, off_list: float, successor: Places) -> Floats:
    """Lines 15 and 16. An action off the list takes history h to `successor[h]`."""
    histories = len(successor)
    unseen, gathered = BELIEF + histories, BELIEF + 2 * histories
    weights = np.empty((len(working), BELIEF + working.shape[1] - gathered))
    total = 0.0
    for node in range(len(working)):
        weights[node, PRIOR] = working[node, PRIOR]
        # A denial is a difference of two sums, which rounding can take below zero.
        for column in range(BELIEF, weights.shape[1]):
            weights[node, column] = max(working[node, gathered + column - BELIEF], 0.0)
        for history in range(histories):
            left = max(working[node, unseen + history], 0.0)
            weights[node, BELIEF + successor[history]] += off_list * left
        for column in range(BELIEF, weights.shape[1]):
            total += weights[node, column]
    usable = 0 < total < np.inf  # or else the list fits no goal at all, and the belief stands
    for node in range(len(working)):
        for column in range(BELIEF, weights.shape[1]):
            weights[node, column] = weights[node, column] / total if usable else 0.0
        for history in range(0 if usable else histories):
            weights[node, BELIEF + successor[history]] += working[node, BELIEF + history]
    return weights
