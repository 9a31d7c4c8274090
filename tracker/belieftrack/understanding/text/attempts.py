"""An utterance to an attempt at one slot, and to the values that it gives as it stands."""

from belieftrack.languages.lattice import NEXT_LATTICE
from belieftrack.limits import MAX_VALUE_LENGTH
from belieftrack.matching import Attempt
from belieftrack.slot_types import Channel
from belieftrack.understanding.text.agenda import Target
from belieftrack.understanding.text.utterance import Claim, Utterance

_NEXT = chr(NEXT_LATTICE)
LATER_READING = 1 / 3  # beside the one before it, when the same words have several


def attempt_at(
    target: Target, utterance: Utterance, channel: Channel, lengths: range
) -> tuple[Attempt, list[int]] | None:
    """The attempt, and for each of its lattices the entry that it came from.

    `lengths` are the usual numbers of symbols in the slot's values.
    """
    kind, entries, origins = target.kind, utterance.entries, []
    weights: dict[str, float] = {}
    for number, entry in enumerate(entries):
        for lattice in filter(None, kind.lattices(entry.words, channel)):
            if lattice not in weights:
                origins.append(number)
            weights[lattice] = weights.get(lattice, 0.0) + entry.weight
    if not weights:
        return None
    views = [list(weights)]
    if kind.by_sound and channel == kind.name:
        views.append([kind.sound_lattice(entries[number].words) for number in origins])
    attempt = Attempt(
        channel,
        [(_NEXT.join(view) + _NEXT).encode("latin-1") for view in views],
        list(weights.values()),
        utterance.confidence,
        kind.is_whole(entries[0].words, views[0][0], target.peers, lengths),
        target.before,
        target.after,
        target.chance,
        target.chance < 1 or not any(kind.is_attempted(entry.words) for entry in entries),
        utterance.hint,
    )
    return attempt, origins


def literal_values(
    target: Target, utterance: Utterance, channel: Channel
) -> tuple[dict[str, float], list[Claim]]:
    """What the words say with no list to go by, each with its share of the entries."""
    kind, masses, claims = target.kind, dict[str, float](), []
    # Unasked, few values show by their form which slot they are for.
    if target.chance < 1 and (not kind.evident or target.peers > 1):
        return {}, []
    hint = utterance.hint if kind.personal and target.peers == 1 else None
    for number, (words, weight, _) in enumerate(utterance.entries):
        if found := kind.share(kind.find(words, channel), words, target.position, target.peers):
            claims.append(Claim(number, found.start, found.end))
            shares = [LATER_READING**rank for rank in range(len(found.values))]
            for value, share in zip(found.values, shares, strict=True):
                # "Smith with a y" is anything but Smith.
                if not hint or any(map(hint.allows, value.split())):
                    value = value[:MAX_VALUE_LENGTH]
                    masses[value] = masses.get(value, 0.0) + weight * share / sum(shares)
    return dict(sorted(masses.items(), key=lambda pair: -pair[1])), claims[:1]
