"""Who else may be calling: the one model of stale rows, relatives and strangers.

A stranger's values are drawn from each slot's prior. But against such a one, a rare surname and a
postcode would outweigh any number of attempts at another first name. So for each leading row there
are two more callers who fit it except where something else was heard: the customer, whose row is
stale or who slipped, and a relative. Their other value is a stranger's, or a slip away from the
row's. All follows from each slot's *surprise*: how much better such a value explains what was heard
than the row's does.
"""

from itertools import islice
from math import exp, prod
from operator import attrgetter
from typing import NamedTuple

from belieftrack.domain import Domain
from belieftrack.evidence.background import Background
from belieftrack.evidence.likelihood import Likelihood
from belieftrack.evidence.observations import Evidence, SlotEvidence
from belieftrack.evidence.verification import Verification
from belieftrack.matching import Matcher
from belieftrack.matching.values import SlotValues
from belieftrack.messages import Agreement, ConceptBelief, ValueBelief
from belieftrack.slot_types.name import Name

SLIP_SHARE = 0.5  # of the other values, those that are a slip away from the row's
RELATIVE_DIFFERS = 0.6  # in any one slot
NAMESAKE_SHARES = 0.002  # the chance that a relative of the same name has the same birthday too
# Where there is reason to think of relatives, the odds of one with the same name, and of a twin.
NAMESAKE, TWINS = 0.25, 0.02
# In surprise. With the default shares, a listing that differs cannot reach 0.99.
DIFFERS, SAME = 4.6, 1 / 4
GIVEN = 0.5  # a slot has an agreement once it is less likely than this to be unstated
NEGLIGIBLE = 1e-4
_RIVALS = 3
_SURE = 4.0  # the model's confusions are those of a recogniser that gave no scores
_GUESSED = 30.0  # the most surprise from attempts that disagree, since few callers guess
_MOST_SURPRISE = 1e12  # so that the product over all slots is finite
_P = attrgetter("p")


class Comparison(NamedTuple):
    """A row beside what was heard. The odds are against a caller who means the row's values."""

    values: dict[str, str]
    surprises: dict[str, float]  # those above 1
    stale: float
    relative: float
    verified: list[str]

    @property
    def is_unusual(self) -> bool:
        """Whether its caller may mean other values than its own."""
        return bool(self.surprises) or "" in self.values.values()


class Surprises(dict[tuple[str, str], float]):
    """Those of each slot's values. The leading rows have many in common."""

    def __init__(self, evidence: Evidence, known: dict[str, SlotValues]) -> None:
        self.evidence, self._known = evidence, known
        self._guessed: dict[str, list[tuple[Likelihood, float]]] = {}

    def __missing__(self, pair: tuple[str, str]) -> float:
        slot, value = pair
        known, heard = self._known[slot], self.evidence[slot]
        self[pair] = surprise = _surprise(known, heard, value)
        if heard.observations[1:] and len(guesses := self._guesses(slot)) > 1:
            # No one value explains two guesses, but that is no reason to think the row's was meant.
            apart = min([mean / each.ratio(value) for each, mean in guesses])
            self[pair] = surprise = max(surprise, min(apart, _GUESSED))
        return surprise

    def _guesses(self, slot: str) -> list[tuple[Likelihood, float]]:
        """Of each text that led with a new value, the likelihood and its mean."""
        if slot not in self._guessed:
            texts = [each for each in reversed(self.evidence[slot].observations) if each.attempt]
            distinct = {each.leader: each.likelihood for each in texts}.values()
            means = [each.posterior(self._known[slot])[0] for each in distinct if len(distinct) > 1]
            self._guessed[slot] = [*zip(distinct, means, strict=False)]
        return self._guessed[slot]


def telling_namesakes(domain: Domain) -> list[str]:
    """The slots that tell two relatives of one name apart, as an address does not."""
    slots, types = domain.spec.listed_slots, domain.types
    others = [name for name in slots if not types[name].personal]
    dates, secrets = [s for s in others if types[s].dated_cells], domain.spec.secrets
    return dates + [name for name in secrets if name not in dates] or others


class Callers:
    def __init__(self, domain: Domain, matchers: dict[str, Matcher]) -> None:
        spec, directory = domain.spec, domain.spec.directory
        assert directory is not None
        self._known = {slot: matchers[slot].known for slot in spec.listed_slots}
        self._stale = directory.stale_share
        self._relatives = directory.relatives * directory.unlisted / (1 - directory.unlisted)
        self._verification = spec.verify and Verification(spec.verify)
        self._tell_namesakes = telling_namesakes(domain)
        names = {slot: k.type for slot, k in self._known.items() if isinstance(k.type, Name)}
        self._tell_twins = [slot for slot, kind in names.items() if kind.part != "family"]

    def surprises(self, evidence: Evidence) -> Surprises:
        return Surprises(evidence, self._known)

    def compare(
        self, heard: Surprises, background: Background, values: dict[str, str]
    ) -> Comparison:
        """The priors have these callers in them already, so only what they gain is counted."""
        compared = {
            slot: heard[slot, value]
            for slot, evidence in heard.evidence.items()
            if (value := values.get(slot)) and evidence.observations
        }
        surprises = {slot: surprise for slot, surprise in compared.items() if surprise > 1}
        against, verified = surprises, []
        if verification := self._verification:
            shown = verification.shown(heard.evidence, background.guesses, values)
            verified = [slot for slot in shown if compared[slot] <= SAME]
            if len(verified) >= verification.need:
                # The domain takes such a caller for the customer, whose other cells are then stale.
                against = {s: each for s, each in surprises.items() if s not in verification.slots}
        stale = _gain(surprises, len(compared), self._stale) if surprises else 0.0
        relative = _gain(against, len(compared), RELATIVE_DIFFERS) if against else 0.0
        relative *= self._relatives
        if background.namesake:
            telling = [s for s in self._tell_namesakes if s in against or s not in surprises]
            relative += NAMESAKE * prod(
                [NAMESAKE_SHARES + compared.get(slot, 1.0) for slot in telling]
            )
            if self._tell_twins:
                relative += TWINS * prod([compared.get(slot, 1.0) for slot in self._tell_twins])
        return Comparison(values, surprises, stale, relative, verified)

    def agreement(self, heard: Surprises, row: dict[str, str]) -> dict[str, Agreement]:
        agreement: dict[str, Agreement] = {}
        for slot, evidence in heard.evidence.items():
            if (value := row.get(slot)) is not None:
                surprise = heard[slot, value] if value else 1.0
                if surprise >= DIFFERS:
                    agreement[slot] = "differs"
                elif evidence.unstated < GIVEN:
                    agreement[slot] = "same" if surprise <= SAME else "unclear"
        return agreement

    def concept(
        self,
        slot: str,
        evidence: SlotEvidence,
        marginal: dict[str, float],
        unlisted: float,
        rows: list[tuple[Comparison, float]],
    ) -> ConceptBelief:
        """The posterior over the value meant. `rows` are the unusual ones, with their beliefs."""
        shares, elsewhere = marginal.copy(), unlisted
        for row, p in rows:
            if not row.values[slot]:
                elsewhere += p
            elif row.surprises:
                value, excess = row.values[slot], row.surprises.get(slot, 1.0) - 1
                # The listing means its value unless stale, and a relative unless they differ here.
                meant = p / (1 + self._stale * excess)
                shared = p * row.relative / (1 + row.stale) / (1 + RELATIVE_DIFFERS * excess)
                elsewhere += p - meant - shared
                # They may mean a value that is a surprise, but they were not heard to say it.
                shares[value] = shares.get(value, p) - p + (meant + shared) / (1 + excess)
        for value, p in evidence.posterior.items():
            if p * elsewhere < NEGLIGIBLE:
                break
            shares[value] = shares.get(value, 0.0) + elsewhere * p
        return concept_of(evidence, shares)


def _surprise(known: SlotValues, evidence: SlotEvidence, value: str) -> float:
    likelihood, floor = evidence.likelihood, evidence.likelihood.floor
    fit, own = likelihood.named.get(value, floor), evidence.posterior.get(value)
    surprise = mean = evidence.mean * floor / fit
    if own:
        surprise *= (1 - own) / max(1 - own * mean, NEGLIGIBLE)
    if surprise > SAME and known.type.personal and _was_only_said(evidence):
        # Ian for Iain is how the recogniser spells it. No relative has the same name by ear.
        alike = [p for v, p in evidence.posterior.items() if known.type.sound_alike(v, value)]
        surprise *= max(1 - sum(alike), NEGLIGIBLE) / max(1 - (own or 0.0), NEGLIGIBLE)
    for rival, p in islice(evidence.posterior.items(), _RIVALS if likelihood.novel > 1 else 1):
        if (lead := likelihood.named[rival] / fit) <= 1 or p < NEGLIGIBLE:
            continue
        prior = p * mean / lead
        if likelihood.novel == 1 or (rival in evidence.own and _was_parsed(evidence, rival)):
            # A parser that is sure of a value is believed, however rare the value is.
            even = prior / known.novel if rival in evidence.own else 1 / known.alternatives
            surprise += (lead - 1) * max(even - prior, 0.0)
        elif known.type.is_slip(value, rival):
            if not known.type.by_sound:  # a name may be well heard, and yet be spelled otherwise
                lead *= exp(_SURE * max(_sureness(evidence, rival) - _sureness(evidence, value), 0))
            surprise += SLIP_SHARE * (lead - 1) * prior / (prior + known.type.slips(value, rival))
    if evidence.refused:
        # Whoever has just said no to a value is taken at their word, whatever came before.
        surprise = max(surprise, evidence.refused.get(value, 0.0))
    return surprise if surprise < _MOST_SURPRISE else _MOST_SURPRISE


def _sureness(evidence: SlotEvidence, value: str) -> float:
    """The recogniser's, beyond the usual, in the texts that gave this value."""
    texts = [each.attempt for each in evidence.observations if each.leader == value]
    return max([0.0, *[each.sureness for each in texts if each]])


def _was_parsed(evidence: SlotEvidence, value: str) -> bool:
    parses = [each for each in evidence.observations if each.gives_value and not each.attempt]
    return any(value in each.likelihood.named for each in parses)


def _was_only_said(evidence: SlotEvidence) -> bool:
    return all(each.attempt and each.channel == "name" for each in evidence.observations)


def _gain(surprises: dict[str, float], compared: int, differs: float) -> float:
    """Over the sets of slots that may differ. One who differs in all of several is a stranger."""
    gains = [differs * (surprise - 1) for surprise in surprises.values()]
    in_all = prod(gains) if len(gains) == compared > 1 else 0.0
    return max(prod([1 + gain for gain in gains]) - 1 - in_all, 0.0)


def concept_of(evidence: SlotEvidence, shares: dict[str, float]) -> ConceptBelief:
    """A value is shown only so far as it was heard. What a row merely implies is `other`."""
    likelihood, room = evidence.likelihood, 1 - evidence.unstated
    named, floor = likelihood.named, likelihood.floor
    heard = {v: p for v, p in shares.items() if p > NEGLIGIBLE and named.get(v, 0) > floor}
    for value in heard if likelihood.novel > 1 else ():
        # Any text resembles any value a little, so there it must stand out from the mean.
        ratio = likelihood.ratio(value)
        heard[value] *= (ratio - 1) / max(ratio, evidence.mean)
    total = sum(heard.values())
    if total > room:
        heard = {value: p * room / total for value, p in heard.items()}
    values = sorted(map(ValueBelief, heard, heard.values()), key=_P, reverse=True)
    return ConceptBelief(values, max(room - total, 0.0), evidence.unstated)
