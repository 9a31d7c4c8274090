"""Street addresses."""

import re

from belieftrack.languages.language import meanings
from belieftrack.languages.lattice import one_by_one
from belieftrack.languages.symbols import lower, symbols
from belieftrack.languages.words import OPEN_ROLES, Word
from belieftrack.slot_types.base import Channel, Form, Found, Hearing, SlotType, as_lines
from belieftrack.slot_types.spelling import as_written, without_respelled

# A word is a number, a kind of street, a direction, a unit, a letter, a filler, or part of a name.
_UNIT = r"(?:f?u(?:f?[nld]){1,4})"
_LINE = re.compile(
    rf"{_UNIT}?f?n+l?[wdnlsf]{{0,6}}?[wdnls]s(?:d(?![wn]))?{_UNIT}*"  # 1420 Maple Street
    rf"|(?P<name>s[wdl]{{1,4}})f?n+l?{_UNIT}*"  # ulica Długa 5
    rf"|(?P<loose>n+l?[wd]{{1,4}}{_UNIT}*|[wd]{{1,4}}(?:s|n+l?){_UNIT}*|n+$)"
)
_KEY_WORD = re.compile(r"[^\W\d_]+")


class Address(SlotType):
    """A street line, with its words written out."""

    name, audible, alphabet, least_novel, fickle = "address", 0.8, 20, 0.9, 0.003
    wordy = in_pieces = True

    def _prepare(self) -> None:
        language, words = self.language, self.language.file.address
        tables = {"d": words.directions, "u": words.units, "s": words.streets}
        self._kinds = {w: (k, m) for k, table in tables.items() for w, m in meanings(table).items()}
        numbers = language.cardinals | language.ordinals
        self._in_keys = {w: str(n) for w, n in numbers.items()}
        self._in_keys |= {w: m * (k != "u") for w, (k, m) in self._kinds.items()}
        self._in_keys |= dict.fromkeys(language.numbers.ordinal_marks.split()[1:], "")

    def keys(self, values: list[str], sound: bool = False) -> str:
        lines = lower(as_lines(values))
        lines = re.sub(r"(?<=\d)st\b", "", lines)
        return symbols(_KEY_WORD.sub(lambda word: self._in_keys.get(word[0], word[0]), lines))

    def find(self, words: list[Word], hearing: Hearing) -> list[Found]:
        kept = without_respelled(words, self.language)
        kinds = "".join([self._kind(kept, at) for at in range(len(kept))])
        found = []
        for match in _LINE.finditer(kinds):
            line = [word for _, word in kept[match.start() : match.end()]]
            start = kept[match.start()][0]
            end = kept[match.end()][0] if kept[match.end() :] else len(words)
            if set(match[0]) == {"n"}:
                found.append(Found(start, end, [], unfinished=True, merit=-3.0))
            else:
                form = Form.BARE if match["loose"] else Form.SHOWN
                each = Found(
                    start, end, [self._written(line, match[0])], form, merit=-2.0 * (not form)
                )
                found.append(self._allowed(each, hearing))
        return found

    def is_attempted(self, words: list[Word]) -> bool:
        return any(word.digits or word.text in self._kinds for word in words)

    def lattices(self, words: list[Word], values: list[str], channel: Channel) -> list[str]:
        heard = values or [" ".join([word.digits or word.text for word in words if not word.role])]
        return [one_by_one(self.key(heard[0]))]

    def amend(self, value: str, words: list[Word], hearing: Hearing) -> Found | None:
        """Another house number, kind of street or unit, said on its own."""
        kept = [*enumerate(words)]
        kinds = "".join([self._kind(kept, at) for at in range(len(words))])
        meant = re.sub(r"-f*[nsuld]+", lambda denied: " " * len(denied[0]), kinds)
        if (
            "w" in meant
            or not (part := re.search(rf"{_UNIT}|n+|s", meant))
            or _LINE.match(meant.strip(" f") + " ")
        ):
            return None
        new, street = self._written(words[part.start() : part.end()], part[0]), value.split(",")[0]
        if "u" in part[0]:
            changed = f"{street}, {new.lstrip(', ')}"
        elif "n" in part[0]:
            changed = re.sub(r"\d+", new, value, count=1)
        else:
            changed = " ".join([*street.split()[:-1], new]) + value[len(street) :]
        return Found(part.start(), part.end(), [changed], Form.SHOWN)

    def _kind(self, kept: list[tuple[int, Word]], at: int) -> str:
        word = kept[at][1]
        if word.role not in OPEN_ROLES:
            return " "
        if at and kept[at - 1][1].ordinal and not word.gap:
            return "w"
        if word.digits or (word.text in ("oh", "o") and at and kept[at - 1][1].digits):
            return "w" if word.ordinal else "n"
        if word.is_letter and at and (not word.gap or word.text not in self._kinds):
            return "f" if word.role and word.raw.islower() else "l"
        if word.text in self._kinds:
            return self._kinds[word.text][0]
        roles = {"": "w", "filler": "f", "not": "-"}
        return (
            "w" if word.raw.istitle() and at and not word.after_pause else roles.get(word.role, " ")
        )

    def _written(self, words: list[Word], kinds: str) -> str:
        street = kinds.rfind("s") if kinds.lstrip("f")[:1] != "s" else kinds.find("s")
        text, unit = "", ""
        for at, (word, kind) in enumerate(zip(words, kinds, strict=True)):
            before = kinds[:at].rstrip("f")[-1:]
            in_unit = "u" in kinds[:at] and not re.search("[ws]", kinds[:at].rpartition("u")[2])
            if kind == "f" and (before != "w" or in_unit):
                continue
            if kind == "n" or kind == "l" or (kind == "d" and in_unit and word.is_letter):
                piece = (
                    word.digits or (word.readings or ["0" if kind == "n" else word.text])[0].upper()
                )
                joins = before in ("n", "l") and not (
                    in_unit and kinds.lstrip("f")[0] == "u" and word.after_pause
                )
                text += " " * (not joins) + piece
            elif kind in "du" or at == street:
                text += (", " if kind == "u" else " ") + self._kinds[word.text][1]
            else:
                text += (
                    word.raw.lower()
                    if not word.gap
                    else " " + (word.raw if kind == "f" else as_written(word))
                )
        if kinds.lstrip("f")[:1] == "u" and (line := re.match(r", (\S+ \S+) (.+)", text)):
            unit, text = f", {line[1]}", line[2]
        return text.strip() + unit
