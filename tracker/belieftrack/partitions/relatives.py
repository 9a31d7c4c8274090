"""The unlisted caller who is a customer's relative, and so shares several of their values at once.

Against a stranger whose values are independent, a rare surname and a postcode outweigh any number
of attempts at another first name. A relative shares each slot with even chance, but not all and not
none. Their odds against the listing are their prior odds times the mean, over those choices, of the
product of the other slots' *surprises*: how much better a stranger's value explains what was heard.
"""

import numpy as np

from belieftrack.compiled import compiled
from belieftrack.domain.index import Floats
from belieftrack.domain.words import Codes, Texts, hash_word
from belieftrack.partitions.ranking import CODES
from belieftrack.partitions.stranger import BLANK, Strangers, open_memory, prior, surprise
from belieftrack.partitions.tree import BELIEF, UNLISTED

_MOST_SURPRISE = 1e12  # so that the product over all slots is finite


@compiled
def allow_for_relatives(
    values: Texts,
    strangers: Strangers,
    stored_memory: bytes,
    text_surprises: bytes,
    prior_odds: float,
    weights: Floats,
    found: Codes,
    chances: Floats,
) -> None:
    """Move belief to a relative of the first listing, in `weights` and `chances`.

    The unlisted caller's prior has relatives in it, so only what their odds have gained is moved.
    """
    (masses, lines), memory = strangers, open_memory(stored_memory)
    if len(lines) < 2:
        return
    any_differ = all_differ = 1.0
    for slot, against in enumerate(np.frombuffer(text_surprises, np.float64)):
        code = found[0, CODES + slot]
        if code != lines[slot, BLANK]:
            digest, _ = hash_word(values[0], values[1][code])
            against *= surprise(memory, slot, digest, prior(masses, lines, slot, code))
        against = min(against, _MOST_SURPRISE)
        any_differ, all_differ = any_differ * (1 + against), all_differ * against
    gain = (any_differ - 1 - all_differ) / ((1 << len(lines)) - 2) - 1
    if gain > 0:
        relative = chances[0] * prior_odds * gain
        weights[UNLISTED, BELIEF] += relative
        for node in range(len(weights)):
            for column in range(BELIEF, weights.shape[1]):
                weights[node, column] /= 1 + relative
        for line in range(len(chances)):
            chances[line] /= 1 + relative
