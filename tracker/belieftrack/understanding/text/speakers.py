"""Whose name is it? A caller who speaks for someone else may give their own as well."""

from belieftrack.languages import Language
from belieftrack.slot_types.name_parts import pieces_of
from belieftrack.understanding.text.mentions import Mention
from belieftrack.understanding.text.roles import Entry

_REACH = 5  # in words, of an introduction


def own_names(entry: Entry, names: list[Mention], language: Language) -> list[Mention]:
    """Those that come before "calling for …", or after "my name is" and the like."""
    roles, texts = [word.role for word in entry.words], [word.text for word in entry.words]
    turn = roles.index("for_other") if "for_other" in roles else 0
    return [
        each
        for each in names
        for start in [each.found.start]
        if start < turn
        or language.introduction.search(" ".join(texts[max(start - _REACH, 0) : start]))
    ]


def surname_in(entry: Entry, name: Mention, language: Language) -> str:
    pieces = pieces_of(entry.words[name.found.start : name.found.end], language)
    return pieces[-1].text if pieces[1:] else ""


def tells_of_relatives(entry: Entry, names: list[Mention], language: Language) -> bool:
    """Whether a name has a "Jr." or the like, or stands beside talk of a daughter, say."""
    after = [word for each in names for word in entry.words[each.found.end :][:2]]
    has_kin = names and any(word.stem in language.kin for word in entry.words)
    return bool(has_kin) or any(word.text in language.suffixes for word in after)
