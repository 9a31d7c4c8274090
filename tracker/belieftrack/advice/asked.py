"""What has been asked of each slot."""

from msgspec import Struct

from belieftrack.evidence import Turn

_VOLUNTEERED = 0.1  # the least chance that a slot was given, for that to count as an attempt


class Asked(Struct, frozen=True, gc=False, array_like=True):
    attempts: int = 0  # the times it was asked for or volunteered
    spelled: bool = False
    confirms: int = 0  # since it was last asked for


AdviceState = dict[str, Asked]
UNASKED = Asked()


def count_questions(before: AdviceState, turn: Turn) -> AdviceState:
    """It goes by what the system did say, so an application is free to ignore any advice."""
    prompt, asked = turn.prompt, before.copy()
    given = [s for s, views in turn.observations.items() if views[0].stated >= _VOLUNTEERED]
    for slot in dict.fromkeys([*prompt.requested, *given]):
        earlier = asked.get(slot, UNASKED)
        spelled = earlier.spelled or prompt.spell or turn.result.input == "dtmf"
        confirms = 0 if slot in prompt.requested else earlier.confirms
        asked[slot] = Asked(earlier.attempts + 1, spelled, confirms)
    for slot in prompt.confirmed if prompt.explicit else ():
        earlier = asked.get(slot, UNASKED)
        asked[slot] = Asked(earlier.attempts, earlier.spelled, earlier.confirms + 1)
    return asked
