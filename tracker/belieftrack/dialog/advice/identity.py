"""Advice on who is calling.

A listing is accepted once the chance that it is wrong is at most the risk. The share of calls that
end in a wrong accept is the mean of that chance over accepts, so it is at most the risk too,
however many turns a call has and whatever is asked. That rests on calibrated beliefs, so two known
ways in which they flatter a listing are undone first: too few strangers, and repeated errors.
One slot that differs is likelier a mishearing than a customer's relative, but asking again is
cheap. So whatever the odds, nobody is accepted against their own word.
"""

from itertools import islice
from math import log2

import numpy as np
from msgspec import Struct

from belieftrack.dialog.advice.notes import UNTOUCHED, Notes
from belieftrack.dialog.advice.questions import Questions
from belieftrack.domain import Directory, Domain
from belieftrack.evidence import ERRORS_REPEAT, Misfits
from belieftrack.messages import Accept, Advice, Confirm, GiveUp
from belieftrack.partitions import Head
from belieftrack.partitions.head import LISTINGS, NEGLIGIBLE

YES_ODDS = 20  # about what a yes multiplies the odds by
# Give up at this belief in an unlisted caller; or at the second, once everything has been asked.
SURELY_UNLISTED, LIKELY_UNLISTED = 0.99, 0.95
# Roughly how much of a value survives the telephone. Other types have a small vocabulary.
_AUDIBLE = {"name": 0.7, "code": 0.7, "phrase": 0.8}
_LEAST_SHARE = 0.05  # a slot that bears on less of the doubt is not worth a turn
_ALIKE_TAIL = 0.1  # of the rows beyond the head, the share that differ where all in it agree
_RETOLD = 0.4  # what a further attempt tells, beside the one before
_TINY = 1e-12
_UNLISTED, _DUPLICATES, _EXHAUSTED = GiveUp("unlisted"), GiveUp("duplicates"), GiveUp("exhausted")


class Lead(Struct, frozen=True, gc=False, array_like=True):
    listing: str
    odds: float  # against it
    flattery: float  # the factor by which repeated parses have lowered those odds unduly


class Identity:
    def __init__(self, domain: Domain, questions: Questions, risk: float) -> None:
        directory, source = domain.directory, domain.spec.directory
        assert directory is not None
        assert source is not None
        self._questions, self._odds = questions, risk / (1 - risk)
        self._directory = directory
        # Weighs the unlisted caller as if strangers were twice as common as the domain says.
        self._wariness = 2 * (1 - source.unlisted) / max(1 - 2 * source.unlisted, 0.5)
        self._bits = {
            name: _bits(directory, name) * _AUDIBLE.get(slot.type, 1.0)
            for name, slot in domain.spec.listed_slots.items()
        }

    def advise(
        self, before: Lead | None, notes: Notes, echo: bool, head: Head, misfits: Misfits
    ) -> tuple[Lead | None, Advice]:
        if not head.listings:
            return None, _UNLISTED
        first, unlisted = head.listings[0], head.unlisted
        doubt = max(1 - first.p + (self._wariness - 1) * unlisted, _TINY)
        odds, flattery = doubt / max(first.p, _TINY), 1.0
        if before and before.listing == first.id:
            flattery = before.flattery
            if echo:
                flattery *= max(before.odds / odds * ERRORS_REPEAT, 1.0)
        lead = Lead(first.id, odds, flattery)
        sure = odds * flattery <= self._odds
        refusals = self._refusals(notes, head.rows[0]) if sure or first.p > 0.5 else {}
        if sure:
            misfits = self._other_parses(notes, head) | misfits
        if refusals or (sure and misfits):
            objection = self._object(notes, misfits | refusals)
            if objection and (sure or objection is not _EXHAUSTED):
                return lead, objection
        if sure:
            return lead, Accept(first.id)
        if unlisted >= LIKELY_UNLISTED and self._has_had_a_chance(notes, unlisted):
            return lead, _UNLISTED
        return lead, self._ask(notes, head, doubt, odds * flattery <= self._odds * YES_ODDS)

    def _refusals(self, notes: Notes, row: int) -> Misfits:
        return {
            slot: "far"
            for slot, note in notes.items()
            if note.refused and note.refused == self._directory.row_values(row).get(slot)
        }

    def _other_parses(self, notes: Notes, head: Head) -> Misfits:
        """The slots that were last parsed, firmly, as another value than a sure listing's.

        An error in speech may well repeat, so only a value that was spelled too is a far miss.
        """
        misfits: Misfits = {}
        for slot, marginal in head.marginals.items():
            note, (value, p) = notes.get(slot, UNTOUCHED), next(iter(marginal.items()), ("", 0.0))
            if note.firm and p > 0.5 and note.last != value:
                alike = self._questions.sound_alike(slot, value, note.last)
                misfits[slot] = "far" if note.spelled and not alike else "near"
        return misfits

    def _object(self, notes: Notes, misfits: Misfits) -> Advice | None:
        """Ask again where the caller's word is against the row. Only a near miss may remain."""
        questions, ending = self._questions, None
        for slots in questions.listed:
            for slot in filter(misfits.__contains__, slots):
                note = notes.get(slot, UNTOUCHED)
                if questions.can_request(slot, note):
                    return questions.request(slots, slot, note, alike=False)
                if misfits[slot] == "far":
                    ending = _EXHAUSTED
        return ending

    def _has_had_a_chance(self, notes: Notes, unlisted: float) -> bool:
        """Nobody is turned away on the answer to one question."""
        attempts = [notes.get(slots[0], UNTOUCHED).attempts for slots in self._questions.listed]
        return sum(attempts) > 1 and (unlisted >= SURELY_UNLISTED or all(attempts))

    def _ask(self, notes: Notes, head: Head, doubt: float, yes_suffices: bool) -> Advice:
        least = _LEAST_SHARE * doubt
        slots, slot, separable = self._most_telling(notes, head, least)
        if not separable:
            return _DUPLICATES
        if not slots:
            ending = _UNLISTED if head.unlisted > 0.5 else _EXHAUSTED
            return self._confirm(list(head.marginals), notes, head, least) or ending
        if yes_suffices and (confirm := self._confirm(slots, notes, head, doubt / 2)):
            return confirm
        alike = self._rivals_sound_alike(slot, head)
        return self._questions.request(slots, slot, notes.get(slot, UNTOUCHED), alike)

    def _most_telling(self, notes: Notes, head: Head, least: float) -> tuple[list[str], str, bool]:
        """The best question left, its most doubtful slot, and whether any slot bears on the doubt.

        A slot tells its bits, times the belief in callers whose value is not the leading one, and
        less for each earlier attempt.
        """
        listed, strangers = 1 - head.unlisted, self._wariness * head.unlisted
        crowded = len(head.listings) == LISTINGS and head.listings[-1].p > NEGLIGIBLE
        best: list[str] = []
        best_focus, best_gain, separable = "", 0.0, False
        for slots in self._questions.listed:
            gain, most, focus = 0.0, 0.0, ""
            for slot in slots:
                marginal, note = head.marginals[slot], notes.get(slot)
                leader = next(iter(marginal), "")
                rivals = listed - marginal.get(leader, 0.0)
                if note is None and crowded and len(marginal) == 1:
                    rivals *= _ALIKE_TAIL
                if rivals + strangers < least:
                    continue
                separable = True
                if note is None:
                    gain += self._bits[slot] * (rivals + strangers)
                elif self._questions.can_request(slot, note):
                    # A stranger who matched this slot once will mostly match it again.
                    exposed = rivals + strangers * (_RETOLD**2 if note.last == leader else 1)
                    gain += self._bits[slot] * exposed * _RETOLD**note.attempts
                else:
                    continue
                if not focus or rivals > most:
                    most, focus = rivals, slot
            if gain > best_gain:
                best, best_focus, best_gain = slots, focus, gain
        return best, best_focus, separable

    def _confirm(self, slots: list[str], notes: Notes, head: Head, least: float) -> Confirm | None:
        """Read back a likely value that the caller said, if a yes would rule out enough rivals."""
        for slot in slots:
            value, p = next(iter(head.marginals[slot].items()), ("", 0.0))
            note = notes.get(slot, UNTOUCHED)
            if (
                p >= 0.5
                and 1 - head.unlisted - p >= least
                and self._questions.can_confirm(value, note)
                and not self._rivals_sound_alike(slot, head)
            ):
                return Confirm({slot: value})
        return None

    def _rivals_sound_alike(self, slot: str, head: Head) -> bool:
        if len(marginal := head.marginals[slot]) < 2:
            return False
        (value, p), (rival, rival_p) = islice(marginal.items(), 2)
        share = rival_p / max(1 - head.unlisted - p, _TINY)
        return self._questions.need_spelling(slot, value, rival, share)


def _bits(directory: Directory, slot: str) -> float:
    """How rarely two customers share the slot's value. An empty cell is shared with everyone."""
    codes = directory.code_range(slot)
    shares = directory.index.masses[codes.start : codes.stop] / directory.total_weight
    blank = float(directory.shares(slot, [""])[0])
    if blank >= 1:
        return 0.0
    shared = max(np.square(shares).sum() - blank**2, _TINY) / (1 - blank) ** 2
    # One more bit, since even a value that all customers share can expose a stranger.
    return (1 - blank) * (1 - log2(shared))
