"""What a turn takes over from earlier ones: values to correct, and a value left half said."""

from itertools import dropwhile
from typing import NamedTuple

from msgspec.structs import replace

from belieftrack.evidence import Evidence, Turn
from belieftrack.evidence.background import Background
from belieftrack.languages.words import split_words
from belieftrack.messages import Choose
from belieftrack.slot_types.base import Form
from belieftrack.understanding.text.mentions import Finder, Mention, Scene
from belieftrack.understanding.text.roles import Entry, Marker

_LONGEST_PAUSE = 3  # in turns, such as those of a "hang on"


class Piece(NamedTuple):
    slot: str
    text: str
    unprompted: bool  # whether the system has said nothing since


def scene_of(turn: Turn, evidence: Evidence, background: Background) -> Scene:
    """With no word from the system, the caller is still answering the last question."""
    prompt, held, latest = turn.prompt, {}, ("", -1)
    for slot, heard in evidence.items():
        for each in heard.observations:
            if each.said:
                held[slot] = each.said[0]
            if each.piece and each.turn > latest[1]:
                latest = slot, each.turn
    asked = prompt.requested
    if not prompt.acts and latest[0] and turn.number - latest[1] <= _LONGEST_PAUSE:
        asked = (latest[0],)
    options = {act.slot: [*filter(None, act.options)] for act in prompt.acts if type(act) is Choose}
    keypad = turn.result.input == "dtmf"
    held, today = held | prompt.confirmed, background.today
    return Scene(asked, prompt.confirmed, held, today, keypad, options, background.for_other)


def going_on(turn: Turn, evidence: Evidence, scene: Scene) -> Piece | None:
    """The start of a value that is due, if nothing else has been heard since."""
    for slot in filter(evidence.__contains__, scene.asked):
        for last in evidence[slot].observations[-1:]:
            recent = turn.number - last.turn <= _LONGEST_PAUSE
            if last.piece and recent and (last.unfinished or not turn.prompt.acts):
                turns = [o.turn for heard in evidence.values() for o in heard.observations[-1:]]
                if max(turns) == last.turn:
                    return Piece(slot, last.piece, not turn.prompt.acts)
    return None


def joined(
    entry: Entry,
    mentions: list[Mention],
    piece: Piece,
    scene: Scene,
    marker: Marker,
    finder: Finder,
) -> tuple[Entry, list[Mention]] | None:
    """The entry with the piece before it, unless the caller has begun again."""
    start = split_words(piece.text, marker.language)
    rest = [replace(w) for w in dropwhile(lambda w: w.role in ("yes", "talk", "wait"), entry.words)]
    symbols = [
        "".join([w.digits or w.text for w in words if not w.role]) for words in (start, rest)
    ]
    if not rest or (len(symbols[0]) > 2 and symbols[1].startswith(symbols[0])):
        return None
    rest[0].gap = " "
    longer = marker.mark(start + rest, entry.weight, scene.asked)
    found = finder.mentions(longer, scene)
    own = [each.found for each in mentions if each.slot == piece.slot]
    stands_alone = any(each.values and not each.unfinished for each in own)
    best_form = max([Form.BARE, *[each.found.form for each in mentions]])
    for slot, whole in [each[:2] for each in found]:
        if slot == piece.slot and whole.start < len(start) < whole.end:
            gains = whole.values and (piece.unprompted or whole.form > best_form)
            if gains or (not stands_alone and (whole.values or whole.unfinished)):
                return longer, found
    return None
