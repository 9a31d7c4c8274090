"""Advice on who is calling.

A listing is accepted once the chance that it is wrong is at most the risk. The share of calls that
end in a wrong accept is the mean of that chance over accepts, so it is at most the risk too,
however many turns a call has and whatever is asked. A slot that differs is asked for again first.
"""

from itertools import islice
from math import log2

import numpy as np

from belieftrack.advice.questions import Questions
from belieftrack.advice.standing import Standing
from belieftrack.domain import Directory, Domain
from belieftrack.evidence.callers import telling_namesakes
from belieftrack.messages import Accept, Advice, Confirm, GiveUp, Request
from belieftrack.partitions import Head
from belieftrack.partitions.head import LISTINGS, NEGLIGIBLE

YES_ODDS = 20  # about what a yes multiplies the odds by
# Give up at this belief in an unlisted caller; or at the second, once everything has been asked.
SURELY_UNLISTED, LIKELY_UNLISTED = 0.99, 0.95
PLAUSIBLE = 0.25  # what differs from a less likely listing is no reason to ask again
_LEAST_SHARE = 0.05  # a slot that bears on less of the doubt is not worth a turn
_ALIKE_TAIL = 0.1  # of the rows beyond the head, the share that differ where all in it agree
_RETOLD = 0.4  # what a further attempt tells, beside the one before
_TINY = 1e-12
_UNLISTED, _DUPLICATES, _EXHAUSTED = GiveUp("unlisted"), GiveUp("duplicates"), GiveUp("exhausted")
_UNVERIFIED = GiveUp("unverified")


class Identity:
    def __init__(self, domain: Domain, questions: Questions, risk: float) -> None:
        directory = domain.directory
        assert directory is not None
        self._questions, self._risk = questions, risk
        self._asked_with = {slot: slots for slots in questions.listed for slot in slots}
        names = [slot for slot in self._asked_with if domain.types[slot].personal]
        telling = [slot for slot in telling_namesakes(domain) if slot in self._asked_with]
        self._of_namesakes = [*filter(None, (names, telling[:1]))]
        self._bits = {s: _bits(directory, s) * domain.types[s].audible for s in directory.slots}

    def advise(self, standing: Standing) -> Advice:
        head, questions = standing.head, self._questions
        if not head.listings:
            return _UNLISTED
        first = head.listings[0]
        differing = [s for s in self._asked_with if standing.agreement.get(s) == "differs"]
        if 1 - first.p <= self._risk and not differing:
            return self._accept(standing)
        for slot in differing if first.p >= PLAUSIBLE else ():
            if questions.can_request(slot, standing):
                return questions.request(self._asked_with[slot], slot, standing, alike=False)
        if head.unlisted >= LIKELY_UNLISTED and self._has_had_a_chance(standing):
            return _UNLISTED
        for slots in self._of_namesakes if standing.background.namesake else ():
            is_new = not any(standing.asked(slot).attempts for slot in slots)
            if is_new and questions.can_request(slots[0], standing):
                return Request(self._asked_with[slots[0]].copy())
        return self._ask(standing, max(1 - first.p, _TINY))

    def _accept(self, standing: Standing) -> Advice:
        """A calling number and a claim can both be false, so the caller must say something."""
        if not standing.is_sure(self._risk):
            return _UNVERIFIED
        if standing.agreement:
            return Accept(standing.head.listings[0].id)
        left = [s for s in self._questions.listed if self._questions.can_request(s[0], standing)]
        return Request(left[0].copy()) if left else _EXHAUSTED

    def _has_had_a_chance(self, standing: Standing) -> bool:
        """Nobody is turned away on the answer to one question."""
        attempts = [standing.asked(slots[0]).attempts for slots in self._questions.listed]
        return sum(attempts) > 1 and (standing.head.unlisted >= SURELY_UNLISTED or all(attempts))

    def _ask(self, standing: Standing, doubt: float) -> Advice:
        head, least = standing.head, _LEAST_SHARE * doubt
        slots, slot, separable = self._most_telling(standing, least)
        if not separable:
            return _DUPLICATES if len(head.listings) > 1 and doubt > self._risk else _EXHAUSTED
        if not slots:
            ending = _UNLISTED if head.unlisted > 0.5 else _EXHAUSTED
            return self._confirm(list(head.marginals), standing, least) or ending
        yes_suffices = doubt <= self._risk * YES_ODDS * (1 - doubt)
        if yes_suffices and (confirm := self._confirm(slots, standing, doubt / 2)):
            return confirm
        return self._questions.request(slots, slot, standing, self._rivals_sound_alike(slot, head))

    def _most_telling(self, standing: Standing, least: float) -> tuple[list[str], str, bool]:
        """The best question left, its most doubtful slot, and whether any slot bears on the doubt.

        A slot tells its bits, times the belief in callers whose value is not the leading one, and
        less for each earlier attempt.
        """
        head = standing.head
        listed, strangers = 1 - head.unlisted, head.unlisted
        crowded = len(head.listings) == LISTINGS and head.listings[-1].p > NEGLIGIBLE
        best: list[str] = []
        best_focus, best_gain, separable = "", 0.0, False
        for slots in self._questions.listed:
            gain, most, focus = 0.0, 0.0, ""
            for slot in slots:
                marginal, attempts = head.marginals[slot], standing.asked(slot).attempts
                rivals = listed - next(iter(marginal.values()), 0.0)
                if not attempts and crowded and len(marginal) == 1:
                    rivals *= _ALIKE_TAIL
                if rivals + strangers < least:
                    continue
                separable = True
                if not self._questions.can_request(slot, standing):
                    continue
                # A stranger who matched this slot once will mostly match it again.
                matched = standing.agreement.get(slot) == "same"
                exposed = rivals + strangers * (_RETOLD**2 if matched else 1)
                gain += self._bits[slot] * exposed * _RETOLD**attempts
                if not focus or rivals > most:
                    most, focus = rivals, slot
            if gain > best_gain:
                best, best_focus, best_gain = slots, focus, gain
        return best, best_focus, separable

    def _confirm(self, slots: list[str], standing: Standing, least: float) -> Confirm | None:
        """Read back a likely value that the caller said, if a yes would rule out enough rivals."""
        head = standing.head
        for slot in slots:
            value, p = next(iter(head.marginals[slot].items()), ("", 0.0))
            if (
                p >= 0.5
                and 1 - head.unlisted - p >= least
                and self._questions.can_confirm(slot, value, standing)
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
