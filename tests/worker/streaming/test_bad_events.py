import random

import confluent_kafka
import orjson
from msgspec.structs import replace

from belieftrack import EventError, Tracker, decode_event, encode
from belieftrack.limits import MAX_EVENT_BYTES, MAX_STATE_BYTES
from belieftrack.messages import AsrResult
from tests.calls import confirm, inform, request, result
from tests.worker.rig import replayed, wait_until

MARKER = "Zyxqvw"
DOMAIN = """
[directory]
source = "people.csv"
id = "id"
[slots.first]
column = "first"
type = "name"
[slots.reason]
values = ["billing"]
"""
ODD_VALUES = [
    *(None, True, -1, 2**63, 1e308, -1e308, 0.5, "", MARKER, MARKER * 50, "\0", f"\n{MARKER}"),
    *([], {}, [MARKER], {MARKER: MARKER}, {MARKER: [1]}, [[MARKER]], [{"act": MARKER}]),
]


def seeds():
    """Good events of each kind, with the marker wherever a caller's words can be."""
    heard = orjson.loads(encode(result(0, confirm(first=MARKER), (0.5, inform(first=MARKER)))))
    head = {"dialog_id": "", "turn": 0}
    yield heard | {"nbest": [{"text": MARKER, "score": 0.4}], "features": {"duration": 1.5}}
    yield head | {"type": "system_action", "acts": confirm(reason=MARKER) + request("first")}
    yield heard | {
        "vendor": "deepgram",
        "raw": {"channel": {"alternatives": [{"transcript": MARKER}]}},
    }
    yield head | {"type": "label", "listing": MARKER, "values": {"first": MARKER}}
    yield head | {"type": "turn_timeout", "missing": "system_action"}
    yield {"type": "dialog_end", "dialog_id": "", "turns": 0}


def spoil(value, chance):
    """Change one part, anywhere in it."""
    if not value or not isinstance(value, dict | list) or chance.random() < 0.15:
        return chance.choice(ODD_VALUES)
    spoilt = value.copy()
    place = chance.choice(list(value) if isinstance(value, dict) else range(len(value)))
    match chance.randrange(6):
        case 0:
            del spoilt[place]
        case 1 if isinstance(value, dict):
            spoilt[MARKER] = spoilt.pop(place)
        case _:
            spoilt[place] = spoil(value[place], chance)
    return spoilt


def spoilt_events(tracker, chance):
    """Each with whether a new dialog refuses it. Those that it takes are merely odd."""
    good = list(seeds())
    while True:
        event = chance.choice(good) | {"dialog_id": f"{MARKER}-{chance.getrandbits(64)}"}
        data = orjson.dumps(spoil(event, chance))
        if chance.random() < 0.3:
            cut = chance.randrange(len(data))
            data = data[:cut] + chance.randbytes(chance.randrange(3)) + data[cut + 2 :]
        try:
            decoded = decode_event(data)
            tracker.step(None, decoded)
        except EventError:
            yield data, True
        else:
            if decoded.dialog_id == event["dialog_id"] and chance.random() < 0.05:
                yield data, False


def test_a_hundred_thousand_bad_events_crash_nothing_and_leak_nothing(rig, tmp_path):
    domain, people = tmp_path / "domain.toml", tmp_path / "people.csv"
    domain.write_text(DOMAIN)
    people.write_text(f"id,first\n{MARKER}1,{MARKER}\n{MARKER}2,Bo\n")
    worker = rig.worker(domain, "--reload-interval", 0.1, altered=["has_a_bug"])
    tracker, bad = Tracker.load(domain), 0
    producer = confluent_kafka.Producer(
        {"bootstrap.servers": rig.connection.brokers, "queue.buffering.max.messages": 0}
    )
    for data, refused in spoilt_events(tracker, random.Random(0)):
        producer.produce(rig.topics.inputs[bad % 2], data, MARKER if bad % 3 else None)
        if (bad := bad + refused) == 100_000:
            break
    producer.produce(rig.topics.asr_results, None, MARKER)
    producer.flush()
    good = [result(0, request("first"), (0.9, inform(first=MARKER)))]
    rig.send([AsrResult(f"poison-{MARKER}", 0), *good])
    assert rig.settle()["c1", 0] == replayed(tracker, good)["c1", 0]
    assert worker.metric("dead_letters_total", reason="invalid") == bad + 1
    assert worker.metric("dead_letters_total", reason="internal") == 1

    people.write_text(f"id,first\n{MARKER},Ann\n{MARKER},Bo\n")
    wait_until(lambda: worker.metric("reload_failed"))
    causes = {dict(letter.headers)["cause"].decode() for letter in rig.dead_letters.read(bad + 2)}
    assert len(causes) > 100
    told = [worker.get("/metrics")[1], worker.log.read_text(), *causes]
    assert not [text for text in told if MARKER.lower() in text.lower()]
    assert worker.stop() == 0


def test_nothing_is_too_large_to_get_past(rig, domain, tracker, calls):
    rig.configure(rig.topics.asr_results, max_message_bytes=8_000_000)
    rig.configure(rig.topics.dead_letters, max_message_bytes=1_000_000)
    worker = rig.worker(domain, "--turn-wait", 600)
    over, far_over = b" " * (MAX_EVENT_BYTES + 1), b" " * 3_000_000
    for value in (over, far_over):
        rig.producer.send(rig.topics.asr_results, value, b"large").get()
    # One event releases more beliefs than a dialog's record could hold.
    turns = [replace(turn, dialog_id="long" * 60) for turn in calls(1, one_event=True)[:4]]
    burst = [replace(turns[number % 4], turn=number) for number in (*range(1, 800), 0)]
    rig.send(burst)
    expected = replayed(tracker, burst)
    assert sum(len(belief) for [belief] in expected.values()) > MAX_STATE_BYTES
    assert rig.settle() == expected

    whole, cut = rig.dead_letters.read(2)
    assert whole.value == over
    assert far_over.startswith(cut.value)
    assert dict(cut.headers)["original_bytes"] == b"%d" % len(b"large" + far_over)
    assert worker.is_ready()
