"""Adding a turn's observations to a dialog's evidence."""

from collections.abc import Callable, Container, Iterator, Mapping, Sequence
from itertools import chain
from typing import NamedTuple

from msgspec import Struct
from msgspec.structs import replace

from belieftrack.domain import DomainSpec
from belieftrack.evidence.answers import (
    Verdicts,
    actions_of,
    ratios_of,
    verdicts_of,
)
from belieftrack.evidence.combining import pool
from belieftrack.evidence.likelihood import Likelihood, product
from belieftrack.evidence.observations import (
    ERRORS_REPEAT,
    NO_EVIDENCE,
    Evidence,
    Observation,
    SlotEvidence,
)
from belieftrack.evidence.turn import Group, Turn
from belieftrack.matching import Matcher
from belieftrack.packed import Floats

MAX_OBSERVATIONS = 8  # of a slot; beyond them, the earlier ones are kept as one
_NO_NEWS = 1e-3  # a ratio that is nearer than this to 1 is not worth a partition


class Factor(NamedTuple):
    """What one slot's likelihood has been multiplied by. It is 1 for any other value."""

    slot: str
    ratios: dict[str, float]
    stranger: float  # the mean, for a caller whose value the directory does not give


class _Draft(Struct, gc=False):
    """One slot's evidence while a turn changes it."""

    observations: list[Observation]
    likelihood: Likelihood
    weighed: list[Likelihood]  # the partitions have had their product
    unstated: float
    refused: dict[str, float]


class Pool:
    """A dialog's evidence while a turn is applied to it."""

    def __init__(self, spec: DomainSpec, matchers: dict[str, Matcher], evidence: Evidence) -> None:
        self._spec, self._matchers, self._before = spec, matchers, evidence
        self._drafts: dict[str, _Draft] = {}

    def change_goal(self, chance: float, slots: Sequence[str]) -> None:
        """Blend these slots towards their priors, as the partitions do themselves."""
        for slot in filter(self._before.__contains__, slots):
            earlier, kept = self._draft(slot).observations, 1 - chance
            if earlier and earlier[-1].channel == "none":
                earlier, kept = earlier[:-1], kept * (1 - earlier[-1].change)
            self._repool(slot, [*earlier, Observation(0, "none", change=1 - max(kept, 1e-12))])
        self._before, self._drafts = self.settle(lambda s: [*self._draft(s).likelihood.named]), {}

    def forget_erased(self) -> Evidence:
        """After a reload: without the slots that are gone, or values that only erased rows had."""
        self._before = {s: heard for s, heard in self._before.items() if s in self._matchers}
        for slot, heard in self._before.items():
            values = list(heard.likelihood.named)
            novel = {values[place] for place in self._matchers[slot].known.priors(values)[1]}
            if erased := novel.difference(heard.own):
                kept = [value for value in values if value not in erased]
                self._repool(slot, [_only(each, kept) for each in heard.observations])
                self._draft(slot).refused = {
                    v: heard.refused[v] for v in kept if v in heard.refused
                }
        return self.settle(lambda slot: [*self._draft(slot).likelihood.named])

    def inherit(
        self, slot: str, observation: Observation, refused: dict[str, float], weighed: bool
    ) -> None:
        """Start a slot from what was heard before, which the partitions may have `weighed`."""
        self._observe(slot, [observation])
        self._drafts[slot].refused = refused
        self._drafts[slot].weighed = [observation.likelihood] * weighed

    def add(self, turn: Turn) -> list[Group]:
        """Take in a turn, and give the user actions that the partitions are to take whole.

        Equation 2 takes a list as independent of the earlier ones. So one that may repeat their
        errors reaches the partitions only through its slots' likelihoods.
        """
        actions, in_actions = actions_of(turn), []
        for slot in turn.prompt.requested:
            if slot not in self._before:
                self._draft(slot)
        for slot, views in turn.observations.items():
            self._observe(slot, views)
            in_actions += [(slot, each) for each in views if not each.attempt]
        if verdicts := verdicts_of(turn.prompt, actions, turn.spoken):
            in_actions += self._answers(turn, verdicts, verdicts_of(turn.prompt, actions))
        for slot, observation in in_actions:
            for earlier in self._before.get(slot, NO_EVIDENCE).observations:
                if observation.echo and earlier.channel == observation.channel:
                    return []
        for slot, observation in in_actions:
            self._drafts[slot].weighed.append(observation.likelihood)
        return actions

    def in_text(self) -> list[str]:
        """The slots that have text to hold against any value."""
        return [
            slot
            for slot, heard in (self._before | self._drafts).items()
            if heard.likelihood.novel != 1 and any(each.attempt for each in heard.observations)
        ]

    def widen(self, slot: str, values: list[str]) -> None:
        """Hold the text against these values too: an index misses one that was badly heard."""
        heard = self._drafts.get(slot) or self._before[slot]
        if fresh := [value for value in values if value and value not in heard.likelihood.named]:
            self._repool(slot, heard.observations, fresh)

    def factors(self, slots: Container[str]) -> Iterator[Factor]:
        """What the partitions have not yet had of these slots' likelihoods."""
        for slot, draft in self._drafts.items():
            new, known = draft.likelihood, self._matchers[slot].known
            if slot in slots and draft.weighed != [new]:
                old, draft.weighed = product(draft.weighed, [*new.named]), [new]
                ratios = {value: new.ratio(value) / ratio for value, ratio in old.named.items()}
                news = {
                    value: ratio for value, ratio in ratios.items() if abs(ratio - 1) > _NO_NEWS
                }
                stranger = new.posterior(known)[0] / old.posterior(known)[0]
                if news or abs(stranger - 1) > _NO_NEWS:
                    yield Factor(slot, news, stranger)

    def stranger(self, slot: str, values: list[str]) -> Floats:
        """The chance, before this turn, that a parser's value for the slot is a stranger's own."""
        known, heard = self._matchers[slot].known, self._before.get(slot, NO_EVIDENCE)
        priors, novel = known.priors(values)
        chances = priors / heard.mean
        if novel:
            chances[novel] = known.novel / max(known.alternatives, 1) / heard.mean
        for place, value in enumerate(values if heard.observations else ()):
            chances[place] = heard.posterior.get(
                value, chances[place] * heard.likelihood.ratio(value)
            )
        return chances

    def settle(self, wanted: Callable[[str], list[str]] = lambda slot: []) -> Evidence:
        """The evidence to store. Of the values that do not lead, only those `wanted` are kept."""
        evidence = self._before.copy()
        for slot, draft in self._drafts.items():
            known, values = self._matchers[slot].known, list(draft.likelihood.named)
            mean, posterior = draft.likelihood.posterior(known)
            likelihood = draft.likelihood.only([*posterior, *wanted(slot)])
            observations = [
                replace(each, likelihood=likelihood)
                if each.likelihood is draft.likelihood
                else _only(each, [*likelihood.named])
                for each in draft.observations
            ]
            own = [values[at] for at in known.priors(values)[1] if values[at] in likelihood.named]
            evidence[slot] = SlotEvidence(
                observations, likelihood, mean, posterior, draft.unstated, draft.refused, own
            )
        return evidence

    def _draft(self, slot: str) -> _Draft:
        if slot not in self._drafts:
            heard = self._before.get(slot, NO_EVIDENCE)
            observations, likelihood = heard.observations, heard.likelihood
            if len(observations) >= MAX_OBSERVATIONS:
                said, kind = (
                    tuple(filter(heard.was_said, likelihood.named)),
                    self._spec.slots[slot].type,
                )
                observations = [Observation(0, kind, likelihood, said=said)]
            weighed = [likelihood] if observations else []
            self._drafts[slot] = _Draft(
                observations, likelihood, weighed, heard.unstated, heard.refused
            )
        return self._drafts[slot]

    def _observe(self, slot: str, views: list[Observation]) -> None:
        draft, unheard = self._draft(slot), 1 - max([each.stated for each in views])
        draft.unstated *= unheard
        earlier = draft.observations[: -1 if views[-1].joins else None]
        if draft.refused:
            # A no casts doubt until the caller gives the slot again.
            draft.refused = {value: odds * unheard for value, odds in draft.refused.items()}
            earlier = [_lifted(o, unheard) if o.channel == "doubt" else o for o in earlier]
        self._repool(slot, earlier + views)

    def _repool(self, slot: str, observations: list[Observation], more: Sequence[str] = ()) -> None:
        draft, matcher = self._draft(slot), self._matchers[slot]
        if more or len(observations) > 1:
            values = dict.fromkeys(chain(*(each.likelihood.named for each in observations), more))
            observations = [_scored(each, values, matcher) for each in observations]
        draft.observations, draft.likelihood = observations, pool(observations, matcher.known)

    def _answers(
        self, turn: Turn, verdicts: Verdicts, in_actions: Verdicts
    ) -> Iterator[tuple[str, Observation]]:
        """Observe every yes, no and denial, and yield the part of them that the actions hold."""
        user, directory = self._spec.user, self._spec.directory
        echo = ERRORS_REPEAT if user.errors_repeat is None else user.errors_repeat
        beliefs = {pair: self._belief(*pair) for pair in chain(*verdicts)}
        for slot, (ratios, _) in ratios_of(in_actions, beliefs, user.wrong_answer).items():
            yield slot, Observation(turn.number, "answer", Likelihood(ratios), echo)
        for slot, (ratios, doubts) in ratios_of(verdicts, beliefs, user.wrong_answer).items():
            draft, alike = self._draft(slot), self._matchers[slot].known.type.sound_alike
            refused = {value: 1 / ratio for value, ratio in ratios.items() if ratio < 1}
            stated = max([yes for pairs, (yes, _) in verdicts.items() if slot in dict(pairs)])
            views = []
            if not (directory and self._spec.slots[slot].column) or directory.stale_share:
                # A yes favours the values that sound like the one read out just as much.
                agreed = [(value, ratio) for value, ratio in ratios.items() if ratio > 1]
                ratios = {
                    v: r for one, r in agreed for v in draft.likelihood.named if alike(v, one)
                } | ratios
                if min(doubts.values()) < 1:
                    views.append(Observation(turn.number, "doubt", Likelihood(doubts), echo=0))
            views.append(Observation(turn.number, "answer", Likelihood(ratios), echo, stated))
            self._observe(slot, views)
            draft.refused = draft.refused | refused

    def _belief(self, slot: str, value: str) -> float:
        return self._draft(slot).likelihood.posterior(self._matchers[slot].known)[1].get(value, 0.0)


def _lifted(doubt: Observation, left: float) -> Observation:
    ratios = {value: ratio**left for value, ratio in doubt.likelihood.named.items()}
    return replace(doubt, likelihood=Likelihood(ratios))


def _only(observation: Observation, values: list[str]) -> Observation:
    said = tuple(filter(values.__contains__, observation.said))
    return replace(observation, likelihood=observation.likelihood.only(values), said=said)


def _scored(observation: Observation, values: Mapping[str, None], matcher: Matcher) -> Observation:
    """With a likelihood for each of these values, if it has a text to hold against them."""
    likelihood = observation.likelihood
    missing = [value for value in values if value not in likelihood.named]
    if not (missing and observation.attempt):
        return observation
    named = likelihood.named | matcher.match(observation.attempt, missing).ratios()
    return replace(observation, likelihood=replace(likelihood, named=named))
