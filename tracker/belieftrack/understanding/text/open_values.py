"""Values for slots that list none: whatever the words say, in the type's standard form."""

from belieftrack.understanding.text.language import Language
from belieftrack.understanding.text.lattice import Lattices
from belieftrack.understanding.text.model import Channel
from belieftrack.understanding.text.quantities import FINDERS, Found
from belieftrack.understanding.text.words import Word


def find_open(
    words: list[Word], kind: str, channel: Channel, language: Language, lattices: Lattices
) -> list[Found]:
    """The values of this type among the words, in the order spoken."""
    if kind in FINDERS:
        return FINDERS[kind](words, language)
    if channel not in ("name", "phrase"):
        run = lattices.dictated(words, "digits" if kind == "digits" else "code")
        case = {"name": str.title, "phrase": str.lower}.get(kind, str.upper)
        return [run._replace(values=[case(run.values[0])])] if run else []
    places = [
        at for at, word in enumerate(words) if word.text and word.text not in language.fillers
    ]
    if kind == "name":
        return [Found(at, at + 1, [words[at].text.title()]) for at in places]
    if not places:
        return []
    phrase = " ".join(word.text for word in words[places[0] : places[-1] + 1] if word.text)
    return [Found(places[0], places[-1] + 1, [phrase])]


def share_out(found: list[Found], kind: str, position: int, count: int) -> Found | None:
    """What falls to one of `count` slots of a type that were asked for together."""
    if position >= len(found):
        return None
    if position < count - 1:
        return found[position]
    if kind != "name":
        return found[-1]  # of two, the later is the caller's correction
    name = " ".join(each.values[0] for each in found[position:])
    return Found(found[position].start, found[-1].end, [name])
