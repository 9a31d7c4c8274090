"""Values for slots that list none: whatever the words say, in the type's standard form."""

from itertools import pairwise, takewhile

from belieftrack.domain.spec import SlotType
from belieftrack.evidence import Group, Shape
from belieftrack.limits import MAX_VALUE_LENGTH
from belieftrack.understanding.text.agenda import Target
from belieftrack.understanding.text.attempts import Ear
from belieftrack.understanding.text.language import Language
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
    if target.kind in FINDERS:
        return _quantities(words, target, ear.language)
    if channel in WORDY:
        return _wordy(words, target.kind, ear.language)
    if target.kind == "digits" and not any(word.digits for word in words):
        return []
    return _dictated(words, target.kind, ear)


def _quantities(words: list[Word], target: Target, language: Language) -> list[Found]:
    found = FINDERS[target.kind](words, language)
    found = [each for each in found if not _is_denied(words, each.start, language)]
    # The fifty of "twenty five pounds fifty" is no correction, and neither number is the value.
    if target.kind == "number" and len(found) > target.peers:
        between = " ".join(word.text for word in words[found[-2].end : found[-1].start])
        if language.cues.isdisjoint(between.split()) and not language.answer.search(between):
            return []
    return found


def _dictated(words: list[Word], kind: SlotType, ear: Ear) -> list[Found]:
    """What follows a "sorry" takes the place of as many symbols at the end."""
    cuts = [at for at, word in enumerate(words) if word.text in ear.language.cues]
    value, places = "", list[int]()
    for start, end in pairwise([0, *cuts, len(words)]):
        run = ear.lattices.dictated(words[start:end], "digits" if kind == "digits" else "code")
        if run and not _is_denied(words, start + run.start, ear.language):
            value = value[: -len(run.values[0])] + run.values[0]
            places += start + run.start, start + run.end
    case = {"name": str.title, "phrase": str.lower}.get(kind, str.upper)
    return [Found(places[0], places[-1], [case(value)])] if value else []


def _wordy(words: list[Word], kind: SlotType, language: Language) -> list[Found]:
    texts = [word.text for word in words]
    start = max(
        (at for at, text in enumerate(texts[:-1]) if text in language.corrections), default=0
    )
    places = [
        at for at in range(start, len(texts)) if texts[at] and texts[at] not in language.fillers
    ]
    if kind == "name" and places[1:] and language.answer.fullmatch(texts[places[0]]):
        del places[0]
    meant = list(takewhile(lambda at: not _is_denied(words, at, language), places))
    if kind == "name" or not meant:
        return [Found(at, at + 1, [texts[at].title()]) for at in meant]
    # A "not" further on is part of the phrase, as in "boiler not working".
    phrase = " ".join(filter(None, texts[places[0] : places[-1] + 1]))
    return [Found(places[0], places[-1] + 1, [phrase])]


def _is_denied(words: list[Word], place: int, language: Language) -> bool:
    """Whether only fillers lie between a "not" and this word."""
    for word in reversed(words[:place]):
        if word.text in language.cues or word.text not in language.fillers:
            return word.text in language.denials
    return False


def _share(found: list[Found], target: Target) -> Found | None:
    """What falls to one of the slots of a type that were asked for together."""
    rest = found[target.position :]
    if not rest or target.position < target.peers - 1:
        return rest[0] if rest else None
    if target.kind != "name":
        return rest[-1]  # of two, the later is the caller's correction
    return Found(rest[0].start, rest[-1].end, [" ".join(each.values[0] for each in rest)])
