"""What has been asked of each slot."""

from msgspec import Struct
from msgspec.structs import replace

from belieftrack.evidence import Turn
from belieftrack.evidence.observations import VOLUNTEERED

MAX_EXCUSES = 8  # so that every call ends
_CORRECTED = 0.8


class Asked(Struct, frozen=True, gc=False, array_like=True):
    attempts: int = 0  # the times it was asked for or volunteered
    spelled: bool = False
    confirms: int = 0  # since it was last asked for
    excused: int = 0  # the turns that cost it no attempt
    lacking: bool = False  # whether the caller said that they cannot give it


AdviceState = dict[str, Asked]
UNASKED = Asked()


def count_questions(before: AdviceState, turn: Turn) -> AdviceState:
    """It goes by what the system did say, so an application is free to ignore any advice."""
    prompt, asked, result = turn.prompt, before.copy(), turn.result
    if result.context and result.status == "ok" and not (result.nbest or result.interpretations):
        return before
    given = {
        s: views[-1] for s, views in turn.observations.items() if views[0].stated >= VOLUNTEERED
    }
    corrected = [slot for slot, view in given.items() if view.change >= _CORRECTED]
    for_other = "for_other" in turn.signals
    for slot in dict.fromkeys([*prompt.requested, *given, *turn.lacking]):
        earlier = asked.get(slot, UNASKED)
        is_free = slot in turn.unfinished or (slot in corrected and earlier.attempts > 0)
        is_free |= slot not in given and bool(corrected or is_aside(turn) or for_other)
        is_free &= earlier.excused < MAX_EXCUSES
        asked[slot] = Asked(
            earlier.attempts + (not is_free),
            earlier.spelled or (prompt.spell and not is_free) or turn.result.input == "dtmf",
            0 if slot in prompt.requested or (slot in corrected and is_free) else earlier.confirms,
            earlier.excused + is_free,
            slot in turn.lacking or (earlier.lacking and slot not in given),
        )
    for slot in prompt.confirmed if prompt.explicit else ():
        earlier = asked.get(slot, UNASKED)
        if earlier.excused < MAX_EXCUSES and (corrected or is_aside(turn)):
            asked[slot] = replace(earlier, excused=earlier.excused + (slot not in corrected))
        else:
            asked[slot] = replace(earlier, confirms=earlier.confirms + 1)
    return asked


def is_aside(turn: Turn) -> bool:
    """Whether the caller asked for time or for the question again."""
    return "wait" in turn.signals or "repeat" in turn.signals
