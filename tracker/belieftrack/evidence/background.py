"""What is known of a call besides the values that its caller gives."""

import re
from collections.abc import Iterator
from datetime import date

from msgspec import Struct
from msgspec.structs import replace

from belieftrack.domain import Domain
from belieftrack.evidence.observations import NO_EVIDENCE, Evidence
from belieftrack.evidence.pooling import Factor
from belieftrack.evidence.turn import Turn
from belieftrack.matching import Matcher
from belieftrack.messages import Context
from belieftrack.slot_types.name import Name

# The odds that the listing wanted is one that has the calling number, the one that is claimed, one
# with the surname of a caller who speaks for another, and one that has a known value.
OWN_TELEPHONE, AS_CLAIMED, SAME_SURNAME, KNOWN = 20.0, 9.0, 1.5, 1e12
_NUMBER = re.compile(r"\+?\d[\d ().-]{4,}\d")  # as in "sip:+16145550198@10.0.0.1"


class Background(Struct, frozen=True, gc=False, array_like=True):
    # From the application's context.
    today: date | None = None
    caller_id: str = ""
    known: dict[str, str] = {}
    claimed: str = ""
    guesses: dict[str, int] = {}  # the attempts made at each slot that verifies
    # From the caller's words. A restart forgets these.
    wants_agent: bool = False
    for_other: bool = False
    household: str = ""  # the surname of a caller who speaks for another
    namesake: bool = False  # whether a relative may well have the very same name

    def told(self, context: Context) -> "Background":
        return replace(
            self,
            today=context.now.date() if context.now else self.today,
            caller_id=self.caller_id if context.caller_id is None else context.caller_id,
            known={slot: value for slot, value in (self.known | context.known).items() if value},
            claimed=self.claimed if context.claimed is None else context.claimed,
        )

    def heard(self, turn: Turn) -> "Background":
        if not (turn.household or turn.namesake or "agent" in turn.signals):
            return self
        return replace(
            self,
            wants_agent=self.wants_agent or "agent" in turn.signals,
            household=turn.household or self.household,
            namesake=turn.namesake or self.namesake,
        )

    def for_another(self, evidence: Evidence, surnames: list[str]) -> "Background":
        """The caller may yet give their own name for the other's, so a name alone will not do."""
        own = [value for slot in surnames for value in evidence.get(slot, NO_EVIDENCE).posterior]
        return replace(self, for_other=True, namesake=True, household="".join(own[:1]))

    def restarted(self) -> "Background":
        return Background(self.today, self.caller_id, self.known, self.claimed, self.guesses)


def surnames_of(domain: Domain) -> list[str]:
    """The directory's slot for a surname, if it has one."""
    types = {slot: domain.types[slot] for slot in domain.spec.listed_slots}
    return [s for s, kind in types.items() if isinstance(kind, Name) and kind.part == "family"][:1]


class Priors:
    """How a background tilts the belief over rows. It is no evidence of what the caller said."""

    def __init__(self, domain: Domain, matchers: dict[str, Matcher]) -> None:
        assert domain.directory is not None
        self._directory, self._matchers = domain.directory, matchers
        self._phones = [s for s, slot in domain.spec.listed_slots.items() if slot.type == "phone"]
        self._surnames = surnames_of(domain)

    def factors(self, before: Background, after: Background) -> Iterator[Factor]:
        """Those that take the belief from one background to the other."""
        old, new = self._facts(before), self._facts(after)
        for fact in [*(each for each in old if each not in new), *new]:
            if (fact in old) != (fact in new):
                slot, ratios, stranger = self._factor(*fact)
                power = 1 if fact in new else -1
                yield Factor(slot, {v: r**power for v, r in ratios.items()}, stranger**power)

    def _facts(self, background: Background) -> list[tuple[str, str, float]]:
        facts = [(s, v, KNOWN) for s, v in background.known.items() if s in self._directory.slots]
        # A claim often comes from the number, and whoever forges one will forge both.
        if not background.claimed and (number := _NUMBER.search(background.caller_id)):
            facts += [(slot, number[0], OWN_TELEPHONE) for slot in self._phones]
        if background.household:
            facts += [(slot, background.household, SAME_SURNAME) for slot in self._surnames]
        return facts

    def _factor(self, slot: str, text: str, odds: float) -> Factor:
        values = self._matchers[slot].spellings(text)
        share = float(self._directory.shares(slot, values).sum()) if values else 1.0
        # A stranger has the surname or the known value as surely, but seldom a customer's number.
        stranger = 1.0 if odds == OWN_TELEPHONE else 1 + odds
        return Factor(slot, dict.fromkeys(values, 1 + odds / share), stranger)
