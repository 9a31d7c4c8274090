"""What a yes, a no and a denial mean. Each is about a combination of values."""

from math import prod

from belieftrack.evidence.turn import Combination, Group, Prompt, Shape, Turn

# A no casts doubt on what was heard, however well: a value was at most this sure before it.
SUREST_ALONE, SUREST_AMONG_OTHERS = 0.3, 0.9
_LEAST = 1e-9

Verdicts = dict[Combination, tuple[float, float]]  # the probabilities of a yes and of a no


def answers(groups: list[Group]) -> tuple[float, float]:
    """The probabilities of a yes and of a no."""
    yes = no = 0.0
    for group in groups:
        if group.shape.answer == "yes" and not group.shape.about:
            yes += sum(group.p)
        elif group.shape.answer == "no":
            no += sum(group.p)
    return yes, no


def subject(shape: Shape, confirmed: dict[str, str]) -> dict[str, str]:
    """The values that an action's yes or no is about."""
    if shape.answer == "yes":
        # In "yes, Smythe" the value that the caller gives outranks the one that was put to them.
        return {s: confirmed[s] for s in shape.about or confirmed if s not in shape.slots}
    return confirmed if shape.answer else {}


def actions_of(turn: Turn) -> list[Group]:
    """The turn's list of user actions: the sender's, or else the yes or no in its text."""
    if turn.parsed or not turn.prompt.confirmed:
        return turn.parsed
    yes, no = answers(turn.spoken)
    if not yes + no:
        return []
    yes, no = _either(yes, no)
    return [Group(Shape(answer="yes"), [], [yes]), Group(Shape(answer="no"), [], [no])]


def verdicts_of(prompt: Prompt, *views: list[Group]) -> Verdicts:
    """What the caller said of each combination. Views of one utterance count once."""
    verdicts: Verdicts = {}
    for groups in views:
        heard: Verdicts = {}
        for group in groups:
            if not (group.shape.answer or group.shape.denied):
                continue
            shape, p = group.shape, sum(group.p)
            about = [pair for pair in subject(shape, prompt.confirmed).items() if pair[1]]
            # A no is to the slots that it corrects, or else to all.
            about = [pair for pair in about if pair[0] in shape.slots] or about
            said = dict.fromkeys(shape.denied, False) | {tuple(about): shape.answer == "yes"}
            for combination in filter(None, said):
                yes, no = heard.get(combination, (0.0, 0.0))
                heard[combination] = (yes + p, no) if said[combination] else (yes, no + p)
        for combination, (yes, no) in heard.items():
            earlier = verdicts.get(combination, (0.0, 0.0))
            verdicts[combination] = max(yes, earlier[0]), max(no, earlier[1])
    return verdicts


def ratios_of(
    verdicts: Verdicts, beliefs: dict[tuple[str, str], float], wrong: float
) -> dict[str, tuple[dict[str, float], dict[str, float]]]:
    """For each slot's values, the answers' likelihood ratios, and the doubt that they cast besides.

    The caller gives the wrong answer with the chance `wrong`.
    """
    slots: dict[str, tuple[dict[str, float], dict[str, float]]] = {}
    for combination, (yes, no) in verdicts.items():
        if_right, if_wrong = _either(yes + wrong * (no - yes), no + wrong * (yes - no))
        for slot, value in combination:
            # Under a no, one value is right after all if another of them is wrong.
            others = [
                min(beliefs[pair], SUREST_AMONG_OTHERS) for pair in combination if pair[0] != slot
            ]
            at_stake = 1.0 if yes > no else prod(others)
            ratios, doubts = slots.setdefault(slot, ({}, {}))
            ratios[value] = ratios.get(value, 1.0) * (1 + at_stake * (if_right / if_wrong - 1))
            excess = _odds(beliefs[slot, value]) / _odds(
                SUREST_AMONG_OTHERS if others else SUREST_ALONE
            )
            doubts[value] = min(doubts.get(value, 1.0), max(excess, 1.0) ** min(yes - no, 0.0))
    return slots


def _odds(p: float) -> float:
    return p / max(1 - p, 1e-15)


def _either(yes: float, no: float) -> tuple[float, float]:
    """What the two leave of 1 tells nothing, so it is shared evenly."""
    unheard = max(1 - yes - no, _LEAST) / 2
    return yes + unheard, no + unheard
