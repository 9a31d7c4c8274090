"""An index from runs of q symbols to the keys that hold them. It finds a lattice's candidates."""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from belieftrack.compiled import compiled
from belieftrack.languages.lattice import FILLER, GUESS
from belieftrack.languages.symbols import BASE, BASES, FOLDED, NO_BASE, Symbols, as_array
from belieftrack.matching.graph import INSIDE, KEY_END, KIND, SOURCE, SYMBOL, TARGET, Graph
from belieftrack.packed import Bytes, Codes, Floats, Offsets

POSITIONS = 12  # later symbols of a key share the last position's statistics
KEYS_A_GRAM = 1_000  # q grows with the number of keys, to keep a gram's keys near this many
MAX_POSTINGS = 100_000  # read in one search, the rarest grams' first
_CONTEXTS = 24  # kept at a node of a lattice
_VOTES, _MET = range(2)  # the columns of a key's tally: its votes, and the grams that it met
_WHOLE = 15  # votes for a key that met all its grams, so that a short one is not crowded out


class Grams(NamedTuple):
    text: Symbols  # the keys, each followed by KEY_END
    starts: Offsets
    information: Floats  # [position, base] -> nats
    lengths: Offsets  # the least and the most symbols of all but the oddest keys
    mask: Offsets  # one number, with q bytes set
    buckets: Offsets  # hash of a gram -> start of its keys in `postings`
    postings: Codes


def index_keys(lines: str) -> Grams:
    """Index keys that each end with a line end."""
    text = as_array(lines)
    starts = np.append(0, np.flatnonzero(text == KEY_END) + 1)
    counts = np.zeros((POSITIONS, BASES))
    sample = np.arange(0, len(starts) - 1, len(starts) // 100_000 + 1)
    for position in range(POSITIONS):
        places = starts[sample] + position
        counts[position] = np.bincount(
            BASE[text[places[places < starts[sample + 1] - 1]]], minlength=BASES
        )
    # Smoothed, so that a short list of values does not make its own symbols look certain.
    alphabet = 10 if counts[:, ord("0") : ord("9") + 1].sum() > 0.9 * counts.sum() else 20
    information = -np.log((counts + 2) / (counts.sum(axis=1, keepdims=True) + 2 * alphabet))
    information = information.clip(0.2, 4.0)
    information[:, NO_BASE] = math.log(alphabet)
    entropy = max((counts * information).sum() / max(counts.sum(), 1), 1)
    q = min(max(math.ceil(math.log(len(starts) / KEYS_A_GRAM) / entropy), 2), 6)
    mask = np.array([256**q - 1])
    buckets, postings = _invert(FOLDED[text], mask[0], 2 ** min(len(text).bit_length() + 4, 20))
    lengths = np.quantile(starts[sample + 1] - starts[sample] - 1, [0.02, 0.98], method="nearest")
    grams = Grams(text, starts, information, lengths, mask, buckets, postings)
    for array in grams:
        array.flags.writeable = False  # as when memory-mapped, so that numba compiles one type
    return grams


@compiled
def _bucket(gram: int, count: int) -> int:
    return ((gram * 0x2545F4914F6CDD1D) >> 40) & (count - 1)


@compiled
def _invert(text: Bytes, mask: int, count: int) -> tuple[Offsets, Codes]:
    """A counting sort of keys by gram: one pass counts and the next fills."""
    buckets, postings = np.zeros(count + 2, np.int64), np.empty(len(text), np.int32)
    for filling in range(2):
        latest = np.full(count, -1, np.int32)
        key = gram = 0
        for symbol in text:
            gram = (gram << 8 | symbol) & mask
            bucket = _bucket(gram, count)
            if latest[bucket] != key:
                latest[bucket] = key
                if filling:
                    postings[buckets[bucket + 1]] = key
                buckets[bucket + 2 - filling] += 1
            if symbol == KEY_END:
                key, gram = key + 1, 0
        if not filling:
            for bucket in range(count + 1):
                buckets[bucket + 1] += buckets[bucket]
    return buckets[:-1], postings[: buckets[count]]


@compiled
def _lattice_grams(
    arcs: Codes, nodes: Codes, folded: Bytes, mask: int, count: int
) -> tuple[Codes, Codes]:
    """The buckets of the grams on all paths, with the arc on which each ends."""
    contexts = np.zeros((len(nodes), _CONTEXTS), np.int64)
    # A value may start at any word, so each has the empty context from the first.
    sizes = np.empty(len(nodes), np.int32)
    for node in range(len(nodes)):
        sizes[node] = 1 - nodes[node, INSIDE]
    found = np.empty((2, 2 * _CONTEXTS * len(arcs)), np.int32)
    total = 0
    for arc in range(len(arcs)):
        source, target = arcs[arc, SOURCE], arcs[arc, TARGET]
        for place in range(sizes[source]):
            gram = contexts[source, place]
            if arcs[arc, KIND] <= GUESS:
                gram = (gram << 8 | folded[arcs[arc, SYMBOL]]) & mask
                for ending in range(2 - nodes[target, INSIDE]):
                    whole = (gram << 8 | KEY_END) & mask if ending else gram
                    found[0, total], found[1, total] = _bucket(whole, count), arc
                    total += 1
            elif arcs[arc, KIND] < FILLER:
                continue  # only fillers are stepped over
            known = 0
            while known < sizes[target] and contexts[target, known] != gram & mask >> 8:
                known += 1
            if known == sizes[target] < _CONTEXTS:
                contexts[target, known] = gram & mask >> 8
                sizes[target] += 1
    return found[0, :total], found[1, :total]


@compiled
def search(
    graph: Graph,
    folded: Bytes,
    starts: Offsets,
    mask: Offsets,
    buckets: Offsets,
    postings: Codes,
    tallies: NDArray[np.uint16],
    wanted: int,
    lead: int,
) -> Codes:
    """The keys that share most with the lattices, and are at most `lead` votes behind the best.

    `tallies` is all zeros before and after.
    """
    arcs, nodes, firsts = graph
    grams, ends = _lattice_grams(arcs, nodes, folded, mask[0], len(buckets) - 1)
    # Each distinct gram by its first place, rarest first. This compiles far sooner than np.sort.
    order, sizes, distinct = np.empty(len(grams), np.int64), np.empty(len(grams), np.int64), 0
    for place, gram in enumerate(grams):
        size, at = buckets[gram + 1] - buckets[gram], distinct
        while at and (sizes[at - 1], grams[order[at - 1]]) > (size, gram):
            at -= 1
        if size and not (at and grams[order[at - 1]] == gram):
            for later in range(distinct, at, -1):
                order[later], sizes[later] = order[later - 1], sizes[later - 1]
            order[at], sizes[at], distinct = place, size, distinct + 1

    touched, count, room = np.empty(min(MAX_POSTINGS, len(tallies)) + 1, np.int32), 0, MAX_POSTINGS
    for number in range(distinct):
        place, size = order[number], sizes[number]
        if size > room and count:
            break
        first, in_first_entry = buckets[grams[place]], ends[place] < firsts[1, 0]
        vote = int((1 + np.log(len(tallies) / size)) * (2.0 if in_first_entry else 1.4))
        # Unsigned indexes spare numba its test for negative ones.
        for key in postings[first : first + min(size, room)]:
            touched[np.uint64(count)] = key
            count += tallies[np.uint32(key), _MET] == 0
            tallies[np.uint32(key), _VOTES] += vote
            tallies[np.uint32(key), _MET] += 1
        room -= size

    best, merits, kept = np.empty(wanted + 1, np.int32), np.empty(wanted + 1, np.int64), 0
    for key in touched[:count]:
        merit, met = np.int64(tallies[np.uint32(key), _VOTES]), tallies[np.uint32(key), _MET]
        tallies[np.uint32(key), _VOTES] = tallies[np.uint32(key), _MET] = 0
        if kept == wanted and merit + _WHOLE <= merits[kept - 1]:
            continue
        length, at = starts[key + 1] - starts[key], kept
        merit += _WHOLE * (met >= length) - 2 * length  # a long key meets more grams by chance
        while at and merits[at - 1] < merit:
            best[at], merits[at] = best[at - 1], merits[at - 1]
            at -= 1
        best[at], merits[at], kept = key, merit, min(kept + 1, wanted)
    while kept > 1 and merits[kept - 1] < merits[0] - lead:
        kept -= 1
    return best[:kept]
