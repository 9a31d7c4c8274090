"""E-mail addresses."""

import re
from datetime import date
from typing import NamedTuple

from rapidfuzz.distance import Levenshtein

from belieftrack.languages.language import meanings
from belieftrack.languages.lattice import one_by_one, one_of
from belieftrack.languages.names import is_common
from belieftrack.languages.symbols import lower, unaccented
from belieftrack.languages.words import Word
from belieftrack.slot_types.base import Channel, Form, Found, Hearing, SlotType, as_lines
from belieftrack.slot_types.edits import edit_part, is_denied
from belieftrack.slot_types.spelling import Hint, resembles, spelled_letter

_ADDRESS = re.compile(r"[a-z0-9_+-]+(?:\.[a-z0-9_+-]+)*@(?:[a-z0-9-]+\.)+[a-z]{2,}")
_NOT_IN_ONE = re.compile(r"[^\w@.+\n-]+")
_WRITTEN = frozenset(["", ".", "_", "-"])  # what may stand between the words of a chunk
_SPELLED = re.compile(r"\w(?:-\w){2,}|\w(?:\.\w){2,}")

# The kinds of chunk: the @, a mark, letters or digits, a word, a word of ordinary talk, a filler,
# and a pause. A chunk with a dot written in it is in capitals.
_PART = r"(?:[wcl]|f(?=m)|(?<=m)f)"
_LOCAL = rf"{_PART}(?:,?m,?{_PART}|{_PART}|,l|(?<=l),w|,?f{{1,3}},?(?=lll)|(?<=l),?f,?(?=l))*"
_DOMAIN = r"[wclfm]*?(?:W|m(?:l+|[wcf]))(?:,?m(?:l+|[wcf]))*|[wcl]{1,6}"
_WHOLE = re.compile(rf"(?P<local>{_LOCAL}),?@,?(?P<domain>{_DOMAIN})?".replace("[wcl]", "[wWcl]"))
_BEGUN = re.compile(rf"(?P<local>{_LOCAL})m?$".replace("[wcl]", "[wWcl]"))


class Chunk(NamedTuple):
    """Words that are written as one, such as "maria.lopez84"."""

    kind: str
    text: str
    start: int
    end: int


class Email(SlotType):
    """In lower case, with no accents."""

    name, audible, alphabet, least_novel, fickle = "email", 0.7, 26, 0.9, 0.003
    wordy = in_pieces = has_spelling = True

    def _prepare(self) -> None:
        self._marks = meanings(self.language.file.email.marks) | {"@": "@", "+": "+"}
        self._domains = self.language.file.email.domains.split()

    def keys(self, values: list[str], sound: bool = False) -> str:
        return _NOT_IN_ONE.sub("", unaccented(lower(as_lines(values))))

    def allows(self, value: str, today: date | None = None) -> bool:
        return bool(_ADDRESS.fullmatch(value)) and super().allows(value)

    def find(self, words: list[Word], hearing: Hearing) -> list[Found]:
        chunks = self._chunks(words)
        kinds, found, at = "".join([chunk.kind for chunk in chunks]), [], 0
        while match := _WHOLE.search(kinds, at):
            local = chunks[match.start() : match.end("local")]
            written = words[chunks[kinds.index("@", match.start())].start].text == "@"
            while written and local[1:] and local[0].kind == "c" and local[1].kind != "m":
                del local[0]  # the "use" of "use ann@example.com"
            domain = "".join([c.text for c in chunks[slice(*match.span("domain"))]])
            values = [f"{_joined(local)}@{each}" for each in self._domains_like(domain, written)]
            # The first "at" of "reach me at ann at example dot com" is not the address's.
            is_early = kinds[match.end() :].lstrip(",").startswith("@")
            at = kinds.index("@", match.start()) + 1 if is_early else match.end()
            start, end = local[0].start, chunks[match.end() - 1].end
            if values and not is_early:
                found.append(self._allowed(Found(start, end, values, Form.SHOWN), hearing))
            elif hearing.due and end == len(words):
                found.append(Found(start, end, [], unfinished=True))
        match = _BEGUN.search(kinds) if hearing.due and not found else None
        if match and (match[0][1:] or not hearing.held):  # one word is a remark on what was held
            return [Found(chunks[match.start()].start, len(words), [], unfinished=True)]
        return found

    def is_attempted(self, words: list[Word]) -> bool:
        return any(word.text in self._marks or word.is_letter for word in words)

    def lattices(self, words: list[Word], values: list[str], channel: Channel) -> list[str]:
        if values:
            return [one_of(values)]
        return [one_by_one("".join([c.text for c in self._chunks(words) if c.kind not in " f"]))]

    def amend(self, value: str, words: list[Word], hearing: Hearing) -> Found | None:
        """A part of what stands before the @, or all that follows it."""
        local, chunks = value.partition("@")[0], self._chunks(words)
        kinds = "".join([chunk.kind for chunk in chunks])
        if re.search("[wWl],?@", kinds):
            return None
        for match in re.finditer(rf"(?=[wWc])(?:{_DOMAIN})", kinds):
            own = chunks[match.start() : match.end()]
            domains = self._domains_like("".join([chunk.text for chunk in own]), written=False)
            if domains and not is_denied(words, own[0].start):
                values = [f"{local}@{each}" for each in domains]
                return self._allowed(Found(own[0].start, own[-1].end, values, Form.SHOWN), hearing)
        edit = edit_part(local, words, self.language, letters=True)
        return edit and edit._replace(values=[each + value[len(local) :] for each in edit.values])

    def respell(self, value: str, hint: Hint) -> list[str]:
        local, at, domain = value.partition("@")
        changed = [] if hint.allows(local) else hint.respellings(local, self.language)
        return [*filter(self.allows, [each.lower() + at + domain for each in changed])]

    def _chunks(self, words: list[Word]) -> list[Chunk]:
        starts = [
            at
            for at, word in enumerate(words)
            if not at or word.gap not in _WRITTEN or {word.text, words[at - 1].text} & {"@", "+"}
        ]
        chunks = []
        for start, end in zip(starts, [*starts[1:], len(words)], strict=True):
            if start and words[start].after_pause:
                chunks.append(Chunk(",", "", start, start))
            chunks.append(Chunk(*self._chunk(words, start, end), start, end))
        return chunks

    def _chunk(self, words: list[Word], start: int, end: int) -> tuple[str, str]:
        word, own = words[start], words[start:end]
        text = unaccented("".join([w.gap * (w is not word) + (w.digits or w.text) for w in own]))
        if own[1:]:
            if _SPELLED.fullmatch(text) or text.replace("-", "").isdigit():
                return "l", re.sub("[-.]", "", text)
            return "W" if "." in text else "w", text
        if mark := self._marks.get(word.text):
            return "@" if mark == "@" else "m", mark
        if symbols := word.digits or spelled_letter(words, start, self.language):
            is_article = word.role and words[end:] and words[end].text not in self._marks
            return "f" if is_article and not (word.digits or words[end].is_letter) else "l", symbols
        is_written = any(each.text == "@" and not each.gap for each in words[end : end + 1])
        if word.role and not is_written:
            return "f" if word.role in ("filler", "again") else " ", text
        return "c" if is_common(word.text, self.language) else "w", text

    def _domains_like(self, heard: str, written: bool) -> list[str]:
        """A provider may be named without its ending, or be misheard."""
        if heard in self._domains:
            return [heard]
        if "." not in heard:
            return [d for d in self._domains if heard in (d.partition(".")[0], d.replace(".", ""))][
                :1
            ]
        like = self.language.sound_alike
        near = [d for d in self._domains if like(d, heard) or resembles(d, heard, 0.88)][:1]
        return [heard, *near] if written else [*near, heard]


def _joined(chunks: list[Chunk]) -> str:
    """Words that are then spelled count once, as they were spelled."""
    kinds, parts = "".join([chunk.kind for chunk in chunks]), list[str]()
    for match in re.finditer(r"l(?:,?f?,?l)*|(?<=m)f|f(?=m|$)|[^,f]", kinds):
        text = "".join(
            [
                c.text
                for c in chunks[match.start() : match.end()]
                if c.kind != "f" or len(match[0]) == 1
            ]
        )
        letters = text.rstrip("0123456789") if match[0][0] == "l" else ""
        distances = [
            (Levenshtein.normalized_distance("".join(parts[-count:]), letters), count)
            for count in range(1, min(len(parts), 3) + 1)
            if len(letters) > 2 and parts[-count][0].isalpha()
        ]
        if distances and min(distances)[0] <= 0.4:
            del parts[-min(distances)[1] :]
        parts.append(text)
    return "".join(parts)
