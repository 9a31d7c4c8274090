"""Values for slots that list none: whatever the words say, in the type's standard form."""

from belieftrack.evidence import Group, Shape
from belieftrack.limits import MAX_VALUE_LENGTH
from belieftrack.understanding.text.agenda import Target
from belieftrack.understanding.text.attempts import Ear
from belieftrack.understanding.text.lexicon import WORDY
from belieftrack.understanding.text.model import Channel
from belieftrack.understanding.text.quantities import FINDERS, Found
from belieftrack.understanding.text.utterance import Claim, Utterance
from belieftrack.understanding.text.words import Word

# At best, how often a value that no list can check is somewhere in the N-best list.
SPOKEN_ACCURACY, KEYED_ACCURACY = 0.9, 0.97
LATER_READING = 1 / 3  # beside the one before it, when the same words have several


def hear_open(target: Target, utterance: Utterance, ear: Ear, spoken: list[Group]) -> list[Claim]:
    """Add the slot's values to `spoken`, and claim their words."""
    # Unasked, only a date or a time shows by its form which slot it is for.
    if target.chance < 1 and (target.kind not in ("date", "time") or target.peers > 1):
        return []
    if (channel := ear.channel(target, utterance)) is None:
        return []
    masses: dict[str, float] = {}
    claims = []
    hint = utterance.hint if target.kind == "name" and target.peers == 1 else None
    for number, entry in enumerate(utterance.entries):
        if found := _share(_find(entry.words, target, channel, ear), target):
            claims.append(Claim(number, found.start, found.end))
            shares = [LATER_READING**rank for rank in range(len(found.values))]
            for value, share in zip(found.values, shares, strict=True):
                if hint and not any(map(hint.allows, value.split())):
                    continue  # "Smith with a y" is anything but Smith
                value = value[:MAX_VALUE_LENGTH]
                masses[value] = masses.get(value, 0.0) + entry.weight * share / sum(shares)
    if masses:
        accuracy = (
            KEYED_ACCURACY if utterance.keypad else min(utterance.confidence, SPOKEN_ACCURACY)
        )
        values = sorted(masses, key=masses.__getitem__, reverse=True)
        p = [accuracy * masses[value] for value in values]
        spoken.append(Group(Shape((target.slot,)), [values], p))
    return claims[:1]


def _find(words: list[Word], target: Target, channel: Channel, ear: Ear) -> list[Found]:
    """The values of the target's type among the words, in the order spoken."""
    kind, language = target.kind, ear.language
    if kind in FINDERS:
        found = FINDERS[kind](words, language)
        # The fifty of "twenty five pounds fifty" is no correction, and neither number is the value.
        if kind == "number" and len(found) > target.peers:
            between = " ".join(word.text for word in words[found[-2].end : found[-1].start])
            if language.cues.isdisjoint(between.split()) and not language.answer.search(between):
                return []
        return found
    if kind == "digits" and not any(word.digits for word in words):
        return []
    if channel not in WORDY:
        run = ear.lattices.dictated(words, "digits" if kind == "digits" else "code")
        case = {"name": str.title, "phrase": str.lower}.get(kind, str.upper)
        return [run._replace(values=[case(run.values[0])])] if run else []
    texts = [word.text for word in words]
    start = max(
        (at for at, text in enumerate(texts[:-1]) if text in language.corrections), default=0
    )
    places = [
        at for at in range(start, len(texts)) if texts[at] and texts[at] not in language.fillers
    ]
    if not places or not language.denials.isdisjoint(texts[start : places[0]]):
        return []
    if kind == "name":
        return [Found(at, at + 1, [texts[at].title()]) for at in places]
    phrase = " ".join(filter(None, texts[places[0] : places[-1] + 1]))
    return [Found(places[0], places[-1] + 1, [phrase])]


def _share(found: list[Found], target: Target) -> Found | None:
    """What falls to one of the slots of a type that were asked for together."""
    rest = found[target.position :]
    if not rest or target.position < target.peers - 1:
        return rest[0] if rest else None
    if target.kind != "name":
        return rest[-1]  # of two, the later is the caller's correction
    return Found(rest[0].start, rest[-1].end, [" ".join(each.values[0] for each in rest)])
