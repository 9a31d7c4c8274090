"""Small domains, and calls made of raw text."""

import random
from collections import deque
from functools import cache

import msgspec

from belieftrack import Directory, Domain, Tracker, decode_event, encode
from belieftrack.domain import DomainSpec
from tests.calls import request

TYPES = {"first": "name", "last": "name", "postcode": "code", "born": "date", "account": "digits"}
PEOPLE = [
    ("Geoffrey", "O'Neill", "MK0 5ZH", "1971-05-15", "07744231"),
    ("John", "Smith", "LS2 9JT", "1984-12-03", "55120987"),
    ("John", "Smyth", "BD7 1DP", "1962-03-12", "31415926"),
    ("Shane", "Walsh", "YO10 5DD", "1990-07-21", "27182818"),
    ("Shayne", "Walsh", "NE1 7RU", "2001-01-09", "16180339"),
    ("Zoë", "García-López", "CB2 1TN", "1955-10-30", "14142135"),
    ("Thomas", "Lee", "G12 8QQ", "1948-02-28", ""),
    ("Lee", "Thomas", "EH8 9YL", "1977-11-11", "66260701"),
]


def crowd(size, seed=0):
    """Other customers, with names that nobody in the tests has."""
    rng = random.Random(seed)

    def name():
        return "".join(rng.choice("bdfgklmnprstv") + rng.choice("aeiou") for _ in range(3)).title()

    def code():
        return "{}{}{} {}{}{}".format(*(rng.choice(some) for some in ("ABDW", "AFRX", "1346") * 2))

    firsts, lasts = ([name() for _ in range(size // 4)] for _ in range(2))
    return [
        (
            rng.choice(firsts),
            rng.choice(lasts),
            code(),
            f"{rng.randrange(1930, 2005)}-{rng.randrange(1, 13):02}-{rng.randrange(1, 29):02}",
            f"{rng.randrange(10**8):08}",
        )
        for _ in range(size)
    ]


def directory_tracker(
    rows=None, types=TYPES, language="en", model=None, user=None, unlisted=0.05, **slots
):
    """By default PEOPLE, whose ids count from 1, and then a crowd."""
    rows = rows or PEOPLE + crowd(400)
    listed = {
        slot: {"column": slot, "type": kind} | slots.get(slot, {}) for slot, kind in types.items()
    }
    spec = {
        "language": language,
        "directory": {"source": "", "unlisted": unlisted},
        "slots": slots | listed,
    }
    spec["user"] = user or {}
    directory = Directory.from_columns(dict(zip(types, zip(*rows, strict=True), strict=True)))
    return Tracker(Domain(msgspec.convert(spec, DomainSpec), directory), model)


def form_tracker(language="en", **slots):
    return Tracker(Domain(msgspec.convert({"language": language, "slots": slots}, DomainSpec)))


def said(number, system, texts, dialog_id="c1", **fields):
    """A whole turn. `system` is acts or the names of slots asked for; `texts` are split at |."""
    acts = request(*system.split()) if isinstance(system, str) else system
    nbest = [{"text": text} for text in texts.split("|")] if isinstance(texts, str) else texts
    event = {"type": "asr_result", "dialog_id": dialog_id, "turn": number, "system": acts}
    return decode_event(encode(event | {"nbest": nbest} | fields))


def talk(tracker, *turns):
    """The last belief. Each turn is what `said` takes after the number, with any fields last."""
    state = None
    for number, (system, texts, *fields) in enumerate(turns):
        state, [belief] = tracker.step(state, said(number, system, texts, **dict(*fields)))
    return belief


@cache
def _watched(tracker):
    turns = deque(maxlen=1)
    return Tracker(tracker.domain, tracker.model, lambda turn, _: turns.append(turn)), turns


def turn_of(tracker, system, texts, **fields):
    """A first turn, as the tracker understood it."""
    watched, turns = _watched(tracker)
    watched.step(None, said(0, system, texts, **fields))
    return turns[0]


def understood(tracker, system, texts, **fields):
    """The likeliest value of each slot, and any answer or denial, that has over half."""
    acts = {}
    for group in turn_of(tracker, system, texts, **fields).spoken:
        if group.p[0] > 0.5 and group.shape.slots:
            acts[group.shape.slots[0]] = group.columns[0][0]
        elif group.p[0] > 0.5:
            acts["answer" if group.shape.answer else "not"] = (
                group.shape.answer or group.shape.denied[0][0][1]
            )
    return acts


def leaders(belief):
    """Each slot's first value, where it has over half."""
    firsts = {
        slot: concept.values[0] for slot, concept in belief.concepts.items() if concept.values
    }
    return {slot: first.value for slot, first in firsts.items() if first.p > 0.5}


def followed(tracker, slots, *texts, **fields):
    """The beliefs of a call that opens with a request, and then follows the advice."""
    state, system, beliefs = None, slots, []
    for number, text in enumerate(texts):
        state, [belief] = tracker.step(state, said(number, system, text, **fields))
        system = [belief.advice]
        beliefs.append(belief)
    return beliefs
