"""Fitting the lexicon, for slots that list their values."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence

import numpy as np
from msgspec.structs import replace

from belieftrack.compiled import compiled
from belieftrack.concepts.lexicon import ALWAYS, EVERY, SIGNALS, Lexicon, Listener, cues_of, listen
from belieftrack.concepts.mentions import read_mentions
from belieftrack.concepts.packing import Indexes, Singles, pack_weights
from belieftrack.concepts.phrases import read_phrases
from belieftrack.domain import Slot
from belieftrack.offline.concepts.calls import Call
from belieftrack.offline.concepts.updates import starts
from belieftrack.packed import Floats

MIN_CALLERS = 2  # what one caller alone said is that caller's words, and stays out of the model
MIN_GIVEN = 50  # turns that give a value, for a slot to have a lexicon
MAX_CUES, MAX_VALUES = 4_000, 256
EPOCHS, RUNS, RATE, SIGNAL_RATE = 2, 4, 0.3, 0.7


def fit_lexicons(slots: dict[str, Slot], folds: Sequence[list[Call]]) -> list[Lexicon]:
    """A lexicon without each fold, and lastly one from them all.

    The updater is trained on calls that their lexicon has not seen. Otherwise it would learn to
    trust the cues more than they deserve.
    """
    calls = [call for fold in folds for call in fold]
    shares = _shares(slots, calls)
    if not shares:
        return [Lexicon()] * (len(folds) + 1)
    moments = [(call.caller, moment) for call in calls for moment in call.moments]
    heard = [
        (m.turn.prompt, read_phrases(m.turn.result), read_mentions(m.turn)) for _, m in moments
    ]
    # The answer to a question about a name or a code is a customer's own.
    sightings = [
        (caller, cues_of(prompt, words, touched, shares))
        for (caller, _), (prompt, words, touched) in zip(moments, heard, strict=True)
        if all(slots[slot].values for slot in (*prompt.requested, *prompt.confirmed))
    ]
    cues = list(dict.fromkeys([ALWAYS, *common(sightings, MIN_CALLERS)]))[:MAX_CUES]
    shape = len(SIGNALS) + len(cues), sum(map(len, shares.values()))
    start = np.zeros(shape, np.float32)
    start[len(SIGNALS)] = -5  # at first, any one value is seldom given
    blank = Lexicon(shares, cues, pack_weights(start))
    listener = Listener(blank, slots)
    inputs = [listener.inputs(*turn) for turn in heard]
    truths = np.array(
        [[listener.columns[s].get(m.given.get(s, ""), -1) for s in shares] for _, m in moments]
    )
    examples = np.concatenate(inputs), starts(map(len, inputs)), truths
    homes = np.repeat(range(len(folds)), [sum(len(c.moments) for c in fold) for fold in folds])
    lexicons, rng = [], np.random.default_rng(0)
    for fold in range(len(folds) + 1):
        turns, runs = np.flatnonzero(homes != fold), []
        for _ in range(RUNS):
            order = np.concatenate([rng.permutation(turns) for _ in range(EPOCHS)])
            runs.append(_adagrad(start.copy(), listener.bounds, *examples, order))
        lexicons.append(replace(blank, weights=pack_weights(np.mean(runs, axis=0))))
    return lexicons


def common(sightings: Iterable[tuple[str, Iterable[str]]], least: int) -> list[str]:
    """The names that at least this many callers share, commonest first."""
    by_caller: defaultdict[str, set[str]] = defaultdict(set)
    for caller, names in sightings:
        by_caller[caller].update(names)
    counts = Counter(name for names in by_caller.values() for name in names)
    return sorted((n for n in counts if counts[n] >= least), key=lambda n: (-counts[n], n))


def _shares(slots: dict[str, Slot], calls: list[Call]) -> dict[str, dict[str, float]]:
    given: defaultdict[str, Counter[str]] = defaultdict(Counter)
    for call in calls:
        for moment in call.moments:
            for name, value in moment.given.items():
                given[name][value] += 1
    shares = {}
    for name, slot in slots.items():
        counts, total = given[name], given[name].total()
        if slot.values and total >= MIN_GIVEN:
            values = sorted(dict.fromkeys(slot.values), key=lambda v: -counts[v])[:MAX_VALUES]
            shares[name] = {v: round((counts[v] + 1) / (total + len(values)), 4) for v in values}
    return shares


@compiled
def _adagrad(
    weights: Singles,
    bounds: Indexes,
    inputs: Floats,
    input_starts: Indexes,
    truths: Indexes,
    order: Indexes,
) -> Singles:
    """A cue takes a step for each value, and one for its whole slot; a signal only the latter."""
    squares = np.ones_like(weights)
    slot_squares = np.ones((len(weights), len(bounds) - 1))
    for turn in order:
        own = inputs[input_starts[turn] : input_starts[turn + 1]]
        errors = listen(weights, bounds, own)
        for slot in range(len(bounds) - 1):
            low, high = bounds[slot], bounds[slot + 1]
            if truths[turn, slot] >= 0:
                errors[truths[turn, slot]] -= 1
            error, total = errors[low:high], errors[low:high].sum()
            if truths[turn, slot] < 0 and total < 2e-3:
                continue
            for at in range(0, len(own), 3):
                row, column, value = int(own[at]), int(own[at + 1]), np.float32(own[at + 2])
                line, square = weights[row, low:high], squares[row, low:high]
                if column == EVERY:
                    pull, stride = total * value, np.float32(RATE)
                    for each in range(len(line)):
                        square[each] += (error[each] * value) ** 2
                        line[each] -= stride * error[each] * value / np.sqrt(square[each])
                elif low <= column < high:
                    pull, stride = errors[column] * value, np.float32(SIGNAL_RATE)
                else:
                    continue
                slot_squares[row, slot] += pull**2
                step = np.float32(stride * pull / np.sqrt(slot_squares[row, slot]))
                for each in range(len(line)):
                    line[each] -= step
    return weights
