"""What has been asked of each slot, and what the caller was heard to say."""

from msgspec import Struct
from msgspec.structs import replace

from belieftrack.domain import DomainSpec
from belieftrack.evidence import Turn, answers
from belieftrack.understanding.text import Language
from belieftrack.understanding.text.utterance import MAX_ENTRY_LENGTH
from belieftrack.understanding.text.words import tidy

_LEAST_HEARD = 0.1  # a less probable entry is the recogniser's noise, not something the caller said
_FIRM = 0.8  # below this, a parse is wrong too often to be worth a turn
_RUNNERS_UP, _REMEMBERED = 4, 12


class Note(Struct, frozen=True, gc=False, array_like=True):
    attempts: int = 0  # the times it was asked for or volunteered
    spelled: bool = False
    last: str = ""  # the value that led in the last attempt
    echoed: bool = False  # whether it had led in the attempt before too
    said: tuple[str, ...] = ()  # the only values that may be read out
    confirms: int = 0  # since it was last asked for
    refused: str = ""  # the value that got a no, until the slot is heard again or it gets a yes
    firm: bool = False  # whether `last` was a clear or repeated parse, that no answer has undone


Notes = dict[str, Note]
UNTOUCHED = Note()
Hearing = tuple[str, tuple[str, ...], bool]  # `last`, `said` and `firm`, from one turn


class NoteTaker:
    def __init__(self, spec: DomainSpec, language: Language) -> None:
        self._stored, self._language = frozenset(spec.listed_slots), language

    def add(self, before: Notes, turn: Turn) -> tuple[Notes, bool]:
        """The notes after a turn, and whether its parses only said again what earlier ones had."""
        prompt, notes, heard = turn.prompt, before.copy(), self._heard(turn)
        echoes = 0
        for slot in prompt.requested:
            heard.setdefault(slot, ("", (), False))
        for slot, (value, said, clear) in heard.items():
            note = notes.get(slot, UNTOUCHED)
            spelled = prompt.spell or turn.result.input == "dtmf"
            # Spelling and keying go wrong in other ways than speech does.
            echoed = value == note.last != "" and (note.spelled or not spelled)
            echoes += echoed
            if note.said:
                said = tuple(dict.fromkeys(said + note.said))[:_REMEMBERED]
            spelled |= note.spelled
            last, confirms = value or note.last, 0 if slot in prompt.requested else note.confirms
            refused, firm = note.refused, note.firm
            if value:
                refused, firm = "", clear or (echoed and bool(turn.parsed))
            notes[slot] = Note(
                note.attempts + 1, spelled, last, echoed, said, confirms, refused, firm
            )
        if prompt.confirmed:
            _note_answer(notes, turn, [s for s in prompt.confirmed if s in heard and heard[s][0]])
        only_values = bool(turn.parsed) and not turn.parsed[0].shape.answer
        return notes, only_values and 0 < echoes == len(heard)

    def _heard(self, turn: Turn) -> dict[str, Hearing]:
        """For each slot that was given, its leading value and those that may be read out.

        A stored value may be only if it would have been heard with no directory at all: as the
        sender's first parse, or word for word in the first text. Reading out a near miss or a
        runner-up that the directory favours would tell the caller what the directory holds.
        """
        heard: dict[str, Hearing] = {}
        for group in turn.parsed or turn.spoken:
            for place, slot in enumerate(group.shape.slots):
                if slot in heard or (group.p[0] < _LEAST_HEARD and self._is_noise(slot, turn)):
                    continue
                column, firm = group.columns[place], bool(turn.parsed) and group.p[0] >= _FIRM
                if slot not in self._stored:
                    # Any talk resembles some value a little, but a sender's parse is meant.
                    count = _RUNNERS_UP if turn.parsed else sum(p >= _LEAST_HEARD for p in group.p)
                    heard[slot] = column[0], tuple(column[: min(count, _RUNNERS_UP)]), firm
                elif turn.parsed or self._is_verbatim(column[0], turn):
                    heard[slot] = column[0], (column[0],), firm
                else:
                    heard[slot] = column[0], (), firm
        return heard

    def _is_noise(self, slot: str, turn: Turn) -> bool:
        return slot in self._stored or slot not in turn.prompt.requested

    def _is_verbatim(self, value: str, turn: Turn) -> bool:
        text = tidy(turn.result.nbest[0].text[:MAX_ENTRY_LENGTH], self._language)
        return f" {tidy(value, self._language)} " in f" {text} "


def _note_answer(notes: Notes, turn: Turn, corrected: list[str]) -> None:
    """A no is to the slots that it corrects, or else to all.

    A value that is refused on its own is not read out again, unless the caller gives it anew.
    """
    prompt, (yes, no) = turn.prompt, answers(turn.parsed or turn.spoken)
    for slot, value in prompt.confirmed.items():
        note = notes.get(slot, UNTOUCHED)
        said, refused = note.said, note.refused
        if no > max(yes, _LEAST_HEARD) and (slot in corrected or not corrected):
            refused = value
            if len(prompt.confirmed) == 1:
                said = tuple(each for each in said if each != value)
        elif yes > 0.5 and refused == value:
            refused = ""
        overruled = no > 0.5 if value == note.last else yes > 0.5
        firm = note.firm and (slot in corrected or not overruled)
        confirms = note.confirms + prompt.explicit
        if prompt.explicit or (refused, firm) != (note.refused, note.firm):
            notes[slot] = replace(note, said=said, confirms=confirms, refused=refused, firm=firm)
