"""The answer to a read-back. A yes counts only if nothing else in its clause qualifies it."""

from collections.abc import Iterator
from itertools import dropwhile, pairwise

from belieftrack.evidence import Group, Prompt, Shape
from belieftrack.languages.words import Word
from belieftrack.matching.attempt import USUAL_CONFIDENCE
from belieftrack.understanding.text.mentions import Mention, without
from belieftrack.understanding.text.roles import Entry
from belieftrack.understanding.text.utterance import Utterance

ANSWER_ACCURACY = 0.99
# The chance that the caller means no, by the weakest sign of it that they gave.
PLAIN_NO, PARTLY, UNSURE, HINTED = 1.0, 0.8, 0.7, 0.4
UNEXPLAINED = 0.25  # on a yes, for each word beside it that has no role
IN_PASSING = 0.7  # on a yes to what was only repeated
_KEYS = {"1": "yes", "2": "no"}
_NO_ANSWER = frozenset(["ask", "wait", "repeat", "agent", "or", "fix", "noise"])

Reply = dict[tuple[str, ...], tuple[float, float]]  # the slots that it is about -> its yes and no


def reply_of(entry: Entry, mentions: list[Mention], changed: set[str], prompt: Prompt) -> Reply:
    """`changed` are the slots to which the entry gives another value than the one read out."""
    if not prompt.confirmed and entry.roles.isdisjoint(["yes", "no"]):
        return {}
    confirmed, words = tuple(prompt.confirmed), without(entry, mentions).words
    changed_here = tuple([slot for slot in confirmed if slot in changed])
    reply: Reply = {}
    for start, end, about in _clauses(entry, mentions, confirmed):
        own = [each for each in mentions if start <= each.found.start < end]
        elsewhere = any(
            start <= c.start < end and c.slots.isdisjoint(confirmed) for c in entry.cues
        )
        corrects_another = elsewhere or any(m.named and m.slot not in confirmed for m in own)
        corrects_another |= bool(entry.hint and changed - {*confirmed})
        repeated = [each for each in own if each.slot in confirmed and each.slot not in changed]
        yes, no = _verdict(words[start:end], prompt.explicit)
        if any(each.denied for each in repeated):
            yes, no = 0.0, PLAIN_NO
        if confirmed and not about and (changed_here or (no and corrects_another)):
            continue  # it is the corrected slot that the no is for, and the yes is for no slot
        is_repeated = not changed and any(m.found.values and not m.denied for m in repeated)
        if no == PLAIN_NO and len(confirmed) == 1 and is_repeated:
            continue  # a no, and then the very value that was read out
        if yes and confirmed and (entry.hint or "part" in entry.roles) and changed <= {*confirmed}:
            yes, no = 0.0, PARTLY * (not (about or is_repeated))
        if elsewhere and not own:
            yes *= UNEXPLAINED
        if yes or no:
            earlier = reply.get(about or confirmed, (1.0, 0.0))
            reply[about or confirmed] = min(yes, earlier[0]), max(no, earlier[1])
    doubted = [slots for slots, (_, no) in reply.items() if no]
    reply = {
        slots: answer
        for slots, answer in reply.items()
        if answer[1] or not any({*slots} & {*each} for each in [*doubted, changed_here])
    }
    return reply | {(slot,): (0.0, PLAIN_NO) for slot in changed_here}


def keyed_reply(entry: Entry, prompt: Prompt) -> Reply:
    answer = _KEYS.get("".join([word.text for word in entry.words])) if prompt.explicit else None
    return {tuple(prompt.confirmed): (answer == "yes", answer == "no")} if answer else {}


def groups_of(
    replies: list[tuple[Reply, float]], prompt: Prompt, utterance: Utterance
) -> list[Group]:
    """The entries' replies, each with its weight, as user acts."""
    masses: dict[Shape, float] = {}
    accuracy = ANSWER_ACCURACY * min(utterance.confidence / USUAL_CONFIDENCE, 1.0)
    for reply, weight in replies:
        for slots, (yes, no) in reply.items():
            answers = yes * (not utterance.cut_short), no  # what was not read may hold a "but"
            about = () if len(slots) == len(prompt.confirmed) else slots
            refusal = (
                Shape(denied=(tuple([(s, prompt.confirmed[s]) for s in about]),))
                if about
                else Shape(answer="no")
            )
            for shape, p in zip((Shape(answer="yes", about=about), refusal), answers, strict=True):
                masses[shape] = masses.get(shape, 0.0) + weight * accuracy * p
    return [Group(shape, [], [p]) for shape, p in masses.items() if p]


def _verdict(words: list[Word], explicit: bool) -> tuple[float, float]:
    roles = [word.role for word in words]
    loose = [word for word in words if not word.role]
    # A "not" that goes with a value is that value's own business.
    said = [role for role in roles if role != "filler"]
    denies = [
        after for role, after in pairwise([*said, "end"]) if role == "not" and after != "value"
    ]
    if not explicit and "lacks" in roles:
        return 0.0, 0.0
    if "no" in roles or "yes" in denies:
        return 0.0, PLAIN_NO
    if not explicit:
        return IN_PASSING * (set(said) <= {"yes", "talk", "value", "called"} and "yes" in said), 0.0
    if denies:
        return 0.0, UNSURE if "unsure" in denies else HINTED if loose else PLAIN_NO
    if "unsure" in roles or "lacks" in roles:
        return 0.0, UNSURE
    if "but" in roles:
        return 0.0, PARTLY if "yes" in roles or not loose else HINTED
    # A caller who asked for time and then said yes has had it.
    if "yes" not in roles or not _NO_ANSWER.isdisjoint([*dropwhile("wait".__eq__, said)]):
        return 0.0, 0.0
    if any(word.digits or word.is_letter for word in loose) or "not" in roles:
        return 0.0, HINTED
    return UNEXPLAINED ** len(loose), 0.0


def _clauses(
    entry: Entry, mentions: list[Mention], confirmed: tuple[str, ...]
) -> Iterator[tuple[int, int, tuple[str, ...]]]:
    """The whole entry, unless it takes the slots of a read-back one by one."""
    words = entry.words
    cues = [cue for cue in entry.cues if not cue.slots.isdisjoint(confirmed)]
    if len(confirmed) < 2 or not cues:
        yield 0, len(words), ()
        return
    cuts = {at for at, word in enumerate(words) if word.role == "but" or word.after_pause}
    for one, other in pairwise(cues):
        answered = [at + 1 for at in range(one.end, other.start) if words[at].role in ("yes", "no")]
        answered += [m.found.end for m in mentions if one.end <= m.found.start < other.start]
        if answered and cuts.isdisjoint(range(max(answered), other.start + 1)):
            cuts.add(max(answered))
    for start, end in pairwise(sorted({0, *cuts, len(words)})):
        named = {slot for cue in cues if start <= cue.start < end for slot in cue.slots}
        about = tuple([slot for slot in confirmed if slot in named])
        # A "but" between two slots qualifies only the one after it.
        answers = any(word.role in ("yes", "no") for word in words[start:end])
        yield start + (words[start].role == "but" and bool(about) and answers), end, about
