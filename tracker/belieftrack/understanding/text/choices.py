"""Pointing at a value: by its place among the options, or by some of its words."""

from belieftrack.languages import Language
from belieftrack.languages.words import Phrasing
from belieftrack.slot_types import SlotType
from belieftrack.slot_types.phrase import Phrase
from belieftrack.understanding.text.roles import Entry


def by_place(entry: Entry, options: list[str], language: Language) -> str:
    """As "the second one", or of two "not the first"."""
    phrasing = Phrasing([word.text for word in entry.words])
    *places, last = language.choices
    for pattern, option in [*zip(places, options, strict=False), (last, options[-1])]:
        if match := pattern.search(phrasing.text):
            own = phrasing.places(*match.span())
            roles = {word.role for at, word in enumerate(entry.words) if at not in own}
            if roles.isdisjoint(["", "or"]) and "wait" not in entry.roles:
                others = [each for each in options if each != option]
                return _only(others) if "not" in roles else option
    return ""


class Parts:
    """The one value of a phrase that has all the words said, as in "the blue one"."""

    def __init__(self, kind: SlotType, values: list[str]) -> None:
        self._kind = kind
        self._listed = self._contents(values)

    def having(self, entry: Entry, options: list[str]) -> str:
        if not (options or self._listed):
            return ""
        said = {self._kind.language.sound(w.text) for w in entry.words if not w.role}
        if not said or "not" in entry.roles:
            return ""
        offered = [value for value, own in self._contents(options).items() if said <= own]
        # With no choice put to them, a caller must give over half of a value's words.
        listed = [v for v, own in self._listed.items() if said <= own and 2 * len(said) > len(own)]
        whole = any(said == own for own in self._listed.values())
        return "" if whole else _only(offered or listed)

    def _contents(self, values: list[str]) -> dict[str, set[str]]:
        kind = self._kind
        return {v: set(kind.content(v)) for v in values} if isinstance(kind, Phrase) else {}


def _only(values: list[str]) -> str:
    return values[0] if len(values) == 1 else ""
