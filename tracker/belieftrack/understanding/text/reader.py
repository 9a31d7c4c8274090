"""One turn's text to scored user acts, observations and signals."""

from itertools import chain
from typing import NamedTuple

from msgspec import Struct
from msgspec.structs import replace

from belieftrack.domain import Domain
from belieftrack.evidence import Evidence, Group, Observation, Shape, Turn
from belieftrack.evidence.background import Background
from belieftrack.matching import Matcher
from belieftrack.messages import Signal
from belieftrack.understanding.given import LEAST_HEARD, may_be_read_back
from belieftrack.understanding.text.choices import Parts, by_place
from belieftrack.understanding.text.gathering import Gathering
from belieftrack.understanding.text.hearing import Heard
from belieftrack.understanding.text.listening import SUREST, Listener
from belieftrack.understanding.text.mentions import Finder, Mention, Scene, without
from belieftrack.understanding.text.pieces import Piece, going_on, joined, scene_of
from belieftrack.understanding.text.portions import Said
from belieftrack.understanding.text.replies import Reply, groups_of, keyed_reply, reply_of
from belieftrack.understanding.text.roles import Entry, Marker
from belieftrack.understanding.text.signals import signals_of
from belieftrack.understanding.text.speakers import own_names, surname_in, tells_of_relatives
from belieftrack.understanding.text.utterance import read_utterance

DENIAL_ACCURACY = 0.98
# Nothing else vouches for a new value, so it is read back, however like the old one it is.
REPLACED = 1 - 1e-12
_PLAINLY = 0.8


class Reading(Struct):
    spoken: list[Group] = []
    observations: dict[str, list[Observation]] = {}
    signals: list[Signal] = []
    lacking: tuple[str, ...] = ()
    unfinished: tuple[str, ...] = ()
    household: str = ""
    namesake: bool = False


class _Read(NamedTuple):
    """One entry. If it goes on with a piece from an earlier turn, it has that piece's words too."""

    entry: Entry
    mentions: list[Mention]
    reply: Reply
    joins: str = ""  # the piece's slot
    household: str = ""


class TextReader:
    def __init__(self, domain: Domain, matchers: dict[str, Matcher]) -> None:
        spec, self._matchers, self._types = domain.spec, matchers, domain.types
        self._language, self._stored = domain.language, spec.listed_slots
        self._verifying = spec.verify.slots if spec.verify else []
        self._values = {slot: matcher.known for slot, matcher in matchers.items()}
        listed = {name: [*chain(s.values, *s.aliases.values())] for name, s in spec.slots.items()}
        self._marker = Marker(self._types, listed, self._language)
        self._finder = Finder(self._types, self._language)
        self._listener = Listener(domain, matchers)
        self._parts = {name: Parts(self._types[name], s.values) for name, s in spec.slots.items()}

    def read(self, turn: Turn, evidence: Evidence, background: Background) -> Reading:
        scene = scene_of(turn, evidence, background)
        utterance = read_utterance(turn.result, scene.asked, self._marker, self._language)
        if not utterance.entries:
            return Reading()
        gathering = Gathering(self._values, turn.prompt, scene, self._verifying)
        piece, (best, *others) = going_on(turn, evidence, scene), utterance.entries
        first = self._read(best, turn, scene, piece, gathering, None)
        for own in gathering.slots.values():
            own.literal = own.portions[0].values[:1] if own.portions else []
        # The later entries are mishearings of the same talk, so they bring in no further slot.
        slots = [each.slot for each in first.mentions]
        read = [first, *[self._read(e, turn, scene, piece, gathering, slots) for e in others]]

        said, confidence = gathering.slots, utterance.confidence
        for slot in [s for s in self._verifying if s in said and said[s].has_guesses]:
            said[slot] = Said(asked=True, has_guesses=True)
        heard = self._listener.hear(said, scene, evidence, utterance)
        if not (scene.keypad and scene.asked):
            self._listener.overhear(first.entry, first.mentions, scene, confidence, said, heard)
        replies = [(each.reply, each.entry.weight) for each in read]
        spoken, observations = groups_of(replies, turn.prompt, utterance), {}
        for slot, own in said.items():
            for given in filter(None, [each.leaders for each in heard.get(slot, [])[:1]]):
                spoken.append(Group(Shape((slot,)), [[*given]], [*given.values()]))
            if denied := self._listener.denied(slot, own, confidence):
                p = DENIAL_ACCURACY * min(sum([each.weight for each in own.denied]), 1.0)
                spoken.append(Group(Shape(denied=(((slot, denied),),)), [], [p]))
            if views := self._views(turn.number, slot, own, heard.get(slot, [])):
                joins = any(each.joins == slot for each in read)
                last = replace(views[-1], piece=own.piece, unfinished=own.unfinished, joins=joins)
                if own.unfinished and own.asked:  # the start of a value is near to no whole one
                    last = replace(last, stated=max(last.stated, _PLAINLY))
                observations[slot] = [*views[:-1], last]
        namesake = tells_of_relatives(first.entry, self._names(first.mentions), self._language)
        signals = signals_of(first.entry, scene, observations)
        return Reading(spoken, observations, *signals, first.household, namesake)

    def _read(
        self,
        entry: Entry,
        turn: Turn,
        scene: Scene,
        piece: Piece | None,
        gathering: Gathering,
        slots: list[str] | None,
    ) -> _Read:
        keyed = keyed_reply(entry, turn.prompt) if scene.keypad else {}
        if keyed or self._point(entry, scene, gathering):
            return _Read(entry._replace(words=[]), [], keyed)
        mentions, joins = self._finder.mentions(entry, scene, slots), ""
        if piece and (longer := joined(entry, mentions, piece, scene, self._marker, self._finder)):
            (entry, mentions), joins = longer, piece.slot
        mentions, household = self._without_echo(entry, mentions, scene), ""
        if scene.for_other or "for_other" in entry.roles:
            own = own_names(entry, self._names(mentions), self._language)
            household = surname_in(entry, own[0], self._language) if own else ""
            entry, mentions = without(entry, own, "talk"), [m for m in mentions if m not in own]
        changed = self._changed(gathering.add(entry, mentions), scene)
        reply = reply_of(entry, mentions, changed, turn.prompt)
        return _Read(entry, mentions, reply, joins, household)

    def _names(self, mentions: list[Mention]) -> list[Mention]:
        return [each for each in mentions if self._types[each.slot].personal]

    def _point(self, entry: Entry, scene: Scene, gathering: Gathering) -> bool:
        for slot in scene.asked:
            offered = scene.options.get(slot, [])
            value = by_place(entry, offered, self._language) if offered else ""
            if value := value or self._parts[slot].having(entry, offered):
                gathering.point(slot, value, entry.weight)
                return True
        return False

    def _without_echo(self, entry: Entry, mentions: list[Mention], scene: Scene) -> list[Mention]:
        """A question that holds the value just read out is the system's own, or asks it back."""
        if "ask" not in entry.roles or not scene.confirmed:
            return mentions
        text = "".join([word.digits or word.text for word in entry.words])

        def is_echo(mention: Mention) -> bool:
            kind, value = self._types[mention.slot], scene.confirmed.get(mention.slot)
            if value is None:
                return False
            return value in mention.found.values[:1] or (kind.by_sound and kind.key(value) in text)

        return [each for each in mentions if not is_echo(each)]

    def _changed(self, given: dict[str, list[str]], scene: Scene) -> set[str]:
        def differs(slot: str, value: str) -> bool:
            kind, old = self._types[slot], scene.confirmed.get(slot)
            return old is None or kind.key(value) != kind.key(old)

        return {slot for slot, values in given.items() if any(differs(slot, v) for v in values)}

    def _views(self, turn: int, slot: str, said: Said, heard: list[Heard]) -> list[Observation]:
        matcher, stored = self._matchers[slot], slot in self._stored
        if said.has_guesses and not said.portions:
            return [Observation(turn, matcher.known.type.name, echo=0.0, stated=_PLAINLY)]
        if not heard and said.portions and not matcher.known.size:
            # A value of the right form, but one that the slot's rules or the lack of a clock hide.
            chance, channel = min(said.chance, SUREST), said.portions[0].channel
            return [Observation(turn, channel, stated=chance, change=chance * said.corrects)]
        views = []
        for each in heard:
            best = max(each.leaders.values(), default=0.0) if matcher.known.size else each.stated
            meant = 2 * best if said.asked or best > _PLAINLY else best
            change = min(meant, SUREST if stored else REPLACED) * said.corrects
            sayable = may_be_read_back(each.leaders, stored, LEAST_HEARD)
            if stored and sayable:
                sayable = self._verbatim(sayable, slot, said)
            views.append(each.observation(turn, matcher, sayable, change))
        return views

    def _verbatim(self, values: tuple[str, ...], slot: str, said: Said) -> tuple[str, ...]:
        """Reading out a near miss would tell the caller what the directory holds."""
        kind = self._types[slot]
        literal = [*map(kind.key, said.literal)]
        return tuple([value for value in values if kind.key(value) in literal])
