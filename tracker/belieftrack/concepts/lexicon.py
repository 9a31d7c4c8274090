"""What labelled calls taught about particular values: how common they are, and how they are heard.

For each slot a logit gives the probability that the caller gave each value in this turn. Its cues
are the phrases on the recogniser's list, the parser's values and the system's action. So it holds
the recogniser's confusions ("chip" for cheap) and the callers' wordings ("anywhere" for dontcare).
"""

from collections import defaultdict
from collections.abc import Container, Mapping
from math import exp, sqrt

import numpy as np
from msgspec import Struct

from belieftrack.compiled import compiled, doubles
from belieftrack.concepts.mentions import ROLES, Mentions, is_open
from belieftrack.concepts.packing import Indexes, Singles, unpack_weights
from belieftrack.concepts.phrases import Phrases, spaced
from belieftrack.domain import Slot
from belieftrack.evidence.turn import Prompt
from belieftrack.packed import Floats

# A signal bears on one value, and has the same weight for all values of a slot.
SIGNALS = ("parsed", "faintly parsed", "spoken", "faintly spoken", "verbatim", *ROLES)
PARSED, SPOKEN, VERBATIM, PROMPTED = 0, 2, 4, 5
EVERY = -1  # the column of a cue, which bears on every value
ALWAYS = "<always>"
WEAKEST, TOUCHING = 1e-3, 3e-3  # to be a hypothesis, and to have an idle concept updated
_NO_WEIGHTS = np.zeros((0, 0), np.float32)


class Lexicon(Struct, frozen=True):
    """`weights` has a row for each signal and cue, and a column for each slot's each value."""

    shares: dict[str, dict[str, float]] = {}
    cues: list[str] = []
    weights: bytes = b""

    def __post_init__(self) -> None:
        self.matrix()

    def matrix(self) -> Singles:
        columns = sum(map(len, self.shares.values()))
        return unpack_weights(self.weights, len(SIGNALS) + len(self.cues), columns)


def cues_of(
    prompt: Prompt, words: Phrases, touched: Mapping[str, Mentions], slots: Container[str]
) -> dict[str, float]:
    """Roots let the lower entries count, and the scale keeps long utterances from shouting."""
    heard = words.phrases.copy()
    context = {ALWAYS: 1.0, "<confidence>": sqrt(words.confidence)}
    if not words.entries:
        context["<no text>"] = 1.0
    if is_open(prompt):
        context["<open question>"] = 1.0
    for slot, mentions in touched.items():
        if slot in slots:
            heard.update({f"{slot}={value}": p for value, p in mentions.parsed.items()})
            if mentions.requested:
                context[f"<request {slot}>"] = 1.0
            context.update({f"<{role} {slot}>": 1.0 for role in mentions.prompted.values()})
    length = sum(heard.values()) / 8 + 0.1
    return {cue: sqrt(share / length) for cue, share in heard.items()} | context


class Listener:
    """A lexicon put to work in a domain."""

    def __init__(self, lexicon: Lexicon, slots: Mapping[str, Slot]) -> None:
        self.shares: dict[str, dict[str, float]] = {}
        self.columns: dict[str, dict[str, int]] = {}
        self._values: list[tuple[str, str]] = []
        kept, start = list[int](), 0
        for slot, shares in lexicon.shares.items():
            allowed = set(slots[slot].values if slot in slots else ())
            common = {value: n for n, value in enumerate(shares, start) if value in allowed}
            start += len(shares)
            # A slot of the same name with mostly other values is another thing altogether.
            if len(common) > 0.75 * len(shares):
                self.shares[slot] = {value: shares[value] for value in common}
                self.columns[slot] = {value: n for n, value in enumerate(common, len(kept))}
                self._values += [(slot, value) for value in common]
                kept += common.values()
        self.bounds = np.cumsum([0, *map(len, self.columns.values())])
        self._weights = np.ascontiguousarray(lexicon.matrix()[:, kept]) if kept else _NO_WEIGHTS
        self._rows = {
            cue: row for row, cue in enumerate(lexicon.cues if kept else (), len(SIGNALS))
        }
        self._spellings: dict[str, list[int]] = {}
        for column, (_, value) in enumerate(self._values):
            self._spellings.setdefault(spaced(value).strip(), []).append(column)

    def inputs(self, prompt: Prompt, words: Phrases, touched: Mapping[str, Mentions]) -> Floats:
        """Threes of row, column and value."""
        inputs: list[float] = []
        for cue, strength in cues_of(prompt, words, touched, self.columns).items():
            if cue in self._rows:
                inputs += (self._rows[cue], EVERY, strength)
            for column in self._spellings.get(cue, ()):
                inputs += (VERBATIM, column, sqrt(words.phrases[cue]))
        for slot, mentions in touched.items():
            columns = self.columns.get(slot, {})
            for row, heard in ((PARSED, mentions.parsed), (SPOKEN, mentions.spoken)):
                for value, p in heard.items():
                    if value in columns:
                        inputs += (row, columns[value], p, row + 1, columns[value], p**0.3)
            for value, role in mentions.prompted.items():
                if value in columns:
                    inputs += (PROMPTED + ROLES.index(role), columns[value], 1)
        return np.frombuffer(doubles(inputs))

    def suggest(self, prompt: Prompt, words: Phrases, touched: defaultdict[str, Mentions]) -> None:
        """Add the values that this turn's cues point to."""
        p = listen(self._weights, self.bounds, self.inputs(prompt, words, touched))
        likeliest = np.flatnonzero(p >= WEAKEST)
        found = list(zip(likeliest.tolist(), p[likeliest].tolist(), strict=True))
        for column, share in sorted(found, key=lambda pair: -pair[1]):
            slot, value = self._values[column]
            if share >= TOUCHING or slot in touched:
                touched[slot].cued[value] = share


@compiled
def listen(weights: Singles, bounds: Indexes, inputs: Floats) -> Singles:
    """Each column's probability. What a slot's columns leave of 1 is that no value was given."""
    p = np.zeros(weights.shape[1], np.float32)
    for at in range(0, len(inputs), 3):
        row, column, value = int(inputs[at]), int(inputs[at + 1]), np.float32(inputs[at + 2])
        if column == EVERY:
            for each in range(len(p)):
                p[each] += value * weights[row, each]
        else:
            p[column] += value * weights[row, column]
    for slot in range(len(bounds) - 1):
        total = 1.0
        for column in range(bounds[slot], bounds[slot + 1]):
            p[column] = exp(min(p[column], 60.0))
            total += p[column]
        for column in range(bounds[slot], bounds[slot + 1]):
            p[column] /= total
    return p
