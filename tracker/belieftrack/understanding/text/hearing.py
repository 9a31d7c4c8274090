"""What was said of a slot, matched against its values and made into observations."""

import math
from typing import NamedTuple

import numpy as np
from msgspec.structs import replace

from belieftrack.evidence import Likelihood, Observation, SlotEvidence
from belieftrack.languages.lattice import NEXT_LATTICE
from belieftrack.limits import MAX_VALUE_LENGTH
from belieftrack.matching import Attempt, Matcher
from belieftrack.matching.matcher import COMMON, Matches
from belieftrack.packed import Floats
from belieftrack.slot_types import Channel, SlotType
from belieftrack.understanding.text.mentions import Scene
from belieftrack.understanding.text.portions import Portion, Said
from belieftrack.understanding.text.utterance import Utterance

SPOKEN_VALUES, LITERAL_VALUES, NEGLIGIBLE = 8, 8, 1e-3
MOST_SYMBOLS = 3_000  # in the lattices of one attempt
_NEXT = chr(NEXT_LATTICE)
_LEAST_FREE = 1e-9


class Heard(NamedTuple):
    """An attempt with its matches. The odds are against noise, for a caller who is a stranger."""

    attempt: Attempt
    matches: Matches
    odds: Floats
    novel: float  # the ratio of a new value that is not among the matches
    total: float
    leaders: dict[str, float]

    @property
    def stated(self) -> float:
        return 1 - 1 / self.total

    def observation(
        self, turn: int, matcher: Matcher, said: tuple[str, ...], change: float
    ) -> Observation:
        channel, likelihood = (
            self.attempt.channel,
            Likelihood(self.matches.ratios(), 1.0, 1 + self.novel),
        )
        echo = matcher.echo(channel)
        return Observation(turn, channel, likelihood, echo, self.stated, change, said, self.attempt)


def attempt_at(portions: list[Portion], kind: SlotType, confidence: float) -> Attempt | None:
    """Of portions that share a channel."""
    first, weights, sounds, size = portions[0], dict[str, float](), [], 0
    channel, spoken = first.channel, kind.by_sound and first.channel == kind.name
    for portion in portions:
        for lattice in filter(None, kind.lattices(portion.words, portion.values, channel)):
            if lattice not in weights:
                if (size := size + len(lattice)) > MOST_SYMBOLS:
                    break
                sounds.append(kind.sound_lattice(portion.words) if spoken else "")
            weights[lattice] = weights.get(lattice, 0.0) + portion.weight
    if not weights:
        return None
    views, total = [[*weights], sounds][: 1 + spoken], sum(weights.values())
    return Attempt(
        channel,
        [_NEXT.join(view) + _NEXT for view in views],
        [weight / total for weight in weights.values()],
        confidence,
        first.complete,
        first.before,
        first.after,
        text=" ".join([w.text for w in first.words if not w.role]) if channel == "phrase" else "",
        clear=_clear(portions, kind),
        surprise=max(kind.rarity(first.values[0]) - COMMON, 0.0) if first.values else 0.0,
    )


def _clear(portions: list[Portion], kind: SlotType) -> str:
    """The key of a name that was spelled letter by letter, with no entry to gainsay it."""
    first, letters = portions[0], kind.language.letters
    is_whole = first.complete and first.values and not (first.before or first.after)
    if first.channel != "spelled" or not is_whole:
        return ""
    is_plain = all(word.is_letter or word.text in letters or word.role for word in first.words)
    agreed = all(each.values[:1] == first.values[:1] for each in portions)
    return kind.key(first.values[0]) if is_plain and agreed else ""


def by_channel(portions: list[Portion], both: bool) -> list[list[Portion]]:
    """Entries are taken in the first one's channels. Only a name is both said and spelled."""
    channels: dict[Channel, list[Portion]] = {}
    for portion in portions:
        channels.setdefault(portion.channel, []).append(portion)
    heaviest = max([sum([p.weight for p in own]) for own in channels.values()], default=0.0)
    heavy = [own for own in channels.values() if sum([p.weight for p in own]) > heaviest / 2]
    return heavy[: 1 + both]


def hear(
    portions: list[Portion],
    said: Said,
    matcher: Matcher,
    utterance: Utterance,
    held: list[str],
    scene: Scene,
) -> Heard | None:
    """`held` are the dialog's leading values. One of them counts for any other with its key."""
    kind = matcher.known.type
    options = scene.options.get(kind.slot, [])
    if not (attempt := attempt_at(portions, kind, utterance.confidence)):
        return None
    literal = [*dict.fromkeys([v[:MAX_VALUE_LENGTH] for each in portions for v in each.values])]
    literal = literal[:LITERAL_VALUES]
    if said.hint:
        literal = [v for one in literal[:2] for v in said.hint.respellings(one, kind.language)]
    strict = not (said.asked or matcher.known.open or said.corrects)
    attempt = replace(
        attempt, hint=said.hint, options=tuple(options), strict=strict, scored=utterance.scored
    )
    literal = [value for value in literal if kind.allows(value)]
    matches = matcher.search(attempt, [*options, *held, *literal], today=scene.today)
    return weigh(attempt, matches, matcher)


def listen(words: Portion, matcher: Matcher, confidence: float, chance: float) -> Heard | None:
    """For a known value that may or may not be among any other words. It must be a clean match."""
    if not (attempt := attempt_at([words], matcher.known.type, confidence)):
        return None
    # The odds of an attempt against noise give way to the chance that there was one.
    calibration = matcher.calibrations[attempt.channel]
    offset = math.log(chance) - calibration.novel - calibration.complete / 2
    attempt = replace(attempt, strict=True, offset=offset)
    return weigh(attempt, matcher.search(attempt, []), matcher)


def weigh(attempt: Attempt, matches: Matches, matcher: Matcher) -> Heard:
    priors, novel = matcher.known.priors(matches.values)
    odds = priors * np.exp(matches.scores)
    ratio = math.exp(matcher.novel(attempt, max(odds[novel].tolist(), default=0.0)))
    total = 1 + float(odds.sum()) + matcher.known.novel * ratio
    shares = sorted(zip(matches.values, (odds / total).tolist(), strict=True), key=lambda s: -s[1])
    leaders = {value: p for value, p in shares[:SPOKEN_VALUES] if p > NEGLIGIBLE}
    return Heard(attempt, matches, odds, ratio, total, leaders)


def by_chance(heard: Heard, chance: float, matcher: Matcher) -> Heard:
    """The same, where the caller is only so likely to have spoken of the slot."""
    calibration = matcher.calibrations[heard.attempt.channel]
    # A good match with a known value is itself a sign that it was meant.
    usual = (
        math.exp(calibration.novel + calibration.complete)
        if matcher.known.size
        else heard.total - 1
    )
    offset = min(math.log(chance / (1 - chance) / max(usual, NEGLIGIBLE)), 0.0)
    matches = heard.matches._replace(scores=heard.matches.scores + offset)
    return weigh(replace(heard.attempt, offset=heard.attempt.offset + offset), matches, matcher)


def beside(heard: Heard, peer: Heard, earlier: SlotEvidence, matcher: Matcher) -> Heard:
    """The same, given that words which are the peer's value cannot be this slot's too.

    `earlier` is what the dialog had heard of the peer.
    """
    ratios = [*map(earlier.likelihood.ratio, peer.matches.values)]
    odds = np.maximum(peer.odds, peer.odds * ratios / earlier.mean)
    total = 1 + odds.sum()  # values that nobody proposed take the same words as those that were
    spans = peer.matches.spans
    size = max(spans.max(initial=0), heard.matches.spans.max(initial=0))
    places = np.arange(size)
    taken = odds @ ((spans[:, :1] <= places) & (places < spans[:, 1:])) / total
    attempt = replace(
        heard.attempt, free=np.log(np.maximum(1 - taken, _LEAST_FREE)).round(2).tolist()
    )
    return weigh(attempt, matcher.rescore(attempt, heard.matches), matcher)
