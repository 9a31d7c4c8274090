"""The fixtures are our own, in the shapes that each vendor's documentation and SDK give."""

import json
import math

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from belieftrack import Domain, EventError, Tracker, decode_event
from belieftrack.domain import DomainSpec, Slot
from belieftrack.understanding.vendors import read_vendor


def event(vendor, raw, **more):
    fields = {"type": "asr_result", "dialog_id": "c", "turn": 0, "vendor": vendor, "raw": raw}
    return decode_event(json.dumps(fields | more))


def read(vendor, raw, **more):
    return read_vendor(event(vendor, raw, **more))


def alternatives(*entries):
    return {"alternatives": [{"transcript": text, "confidence": p} for text, p in entries]}


def live(text, **flags):
    return {"type": "Results", "channel": alternatives((text, 0.9)), **flags}


def streamed(partial):
    items = [{"Confidence": 0.5}, {"Confidence": 1.0}, {"Type": "punctuation", "Confidence": 0}]
    result = {"IsPartial": partial, "Alternatives": [{"Transcript": "Ann Lee.", "Items": items}]}
    return {"Transcript": {"Results": [result]}}


def xml(*parses, namespace="urn:ietf:params:xml:ns:mrcpv2"):
    body = "".join(
        f'<interpretation confidence="{p}">{text}</interpretation>' for text, p in parses
    )
    return (
        f'\n<?xml version="1.0" encoding="ISO-8859-1"?><result xmlns="{namespace}">{body}</result>'
    )


AZURE = [
    {"Confidence": 0.2, "Lexical": "", "ITN": "", "Display": ""},
    {"Confidence": 0.7, "Lexical": "flat two", "ITN": "flat 2", "Display": "Flat 2."},
    {"Confidence": 0.9, "Lexical": "flat too"},
]
LEX = [
    {"transcription": "ann", "transcriptionConfidence": 0.9},
    {"transcription": "anne", "transcriptionConfidence": {"score": 0.8}},
]
SEGMENT = {"alternatives": [{"transcript": "Ann", "items": [{"confidence": "0.75"}]}]}
BATCH = {
    "transcripts": [{"transcript": "Ann."}],
    "items": [
        {"type": "pronunciation", "alternatives": [{"confidence": "0.5"}]},
        {"type": "punctuation", "alternatives": [{"confidence": "0.0"}]},
    ],
}
WHISPER = [
    {"text": " Ann Lee.", "avg_logprob": math.log(0.5), "no_speech_prob": 0.9},
    {"text": " Thanks for watching!", "avg_logprob": -1.4, "no_speech_prob": 0.9},
]
FLUX = {"type": "TurnInfo", "transcript": "ann", "words": [{"confidence": 0.5}]}

LISTS = [
    ("google", {"results": [alternatives(("a", 0.8), ("b", 0.0))]}, [("a", 0.8), ("b", None)]),
    ("google", {"is_final": True, **alternatives((" a", 0.8))}, [("a", 0.8)]),
    (
        "google",
        {
            "results": [
                alternatives(("a", 1), ("b", 0), ("c", 0)),
                alternatives((" x", 0.5), ("y", 0)),
            ]
        },
        [("a x", 0.75), ("b x", None), ("a y", None), ("c x", None)],
    ),
    (
        "google",
        {
            "results": [
                {"isFinal": True, **alternatives(("a", 0.8))},
                {"stability": 0.1, **alternatives(("b", 0))},
            ]
        },
        [("a", 0.8)],
    ),
    (
        "azure",
        {"RecognitionStatus": "Success", "NBest": AZURE},
        [("flat 2", 0.7), ("flat too", 0.9)],
    ),
    ("azure", '{"RecognitionStatus": 0, "DisplayText": "Ann."}', [("Ann.", None)]),
    ("lex", {"inputTranscript": "ann", "transcriptions": LEX}, [("ann", 0.9), ("anne", 0.8)]),
    ("aws", {"inputTranscript": "ann"}, [("ann", None)]),
    ("aws", streamed(partial=False), [("Ann Lee.", 0.75)]),
    ("transcribe", {"TranscriptEvent": streamed(partial=False)}, [("Ann Lee.", 0.75)]),
    ("transcribe", {"results": {"segments": [SEGMENT, SEGMENT], **BATCH}}, [("Ann Ann", 0.75)]),
    ("transcribe", {"results": BATCH}, [("Ann.", 0.5)]),
    ("deepgram", live("ann", is_final=True, speech_final=True), [("ann", 0.9)]),
    (
        "deepgram",
        live("ann", is_final=True, speech_final=False, from_finalize=True),
        [("ann", 0.9)],
    ),
    ("deepgram", {"results": {"channels": [alternatives(("ann", 0.9))]}}, [("ann", 0.9)]),
    ("deepgram", {**FLUX, "event": "EndOfTurn"}, [("ann", 0.5)]),
    (
        "deepgram",
        [
            live("and", is_final=False),
            live("ann", is_final=True, speech_final=False),
            live("lee", is_final=True, speech_final=False),
            {"type": "UtteranceEnd", "channel": [0, 1]},
        ],
        [("ann lee", 0.9)],
    ),
    ("vosk", '{"text": "[unk] ann", "result": [{"conf": 0.5}]}', [("ann", 0.5)]),
    ("vosk", [{"alternatives": [{"text": " a", "confidence": 200.5}]}] * 2, [("a a", 401.0)]),
    ("whisper", {"text": "ignored", "segments": WHISPER}, [("Ann Lee.", 0.5)]),
    ("whisper", {"text": " Ann."}, [("Ann.", None)]),
    ("twilio", {"SpeechResult": "Ann.", "Confidence": "0.75"}, [("Ann.", 0.75)]),
    ("twilio", "CallSid=CA1&SpeechResult=Zo%C3%AB+O%27Neill", [("Zoë O'Neill", None)]),
    (
        "mrcp",
        xml(
            ("<instance>Z</instance><input>Zoë &amp;\n co</input>", 0.5),
            ("<instance>b</instance>", 1),
        ),
        [("Zoë & co", 0.5), ("b", 1.0)],
    ),
    (
        "mrcp",
        xml(
            ("<input><input>a</input><input>b</input></input>", 75),
            ("<input>c</input>", 1),
            namespace="",
        ),
        [("a b", 0.75), ("c", 0.01)],
    ),
]


@pytest.mark.parametrize(("vendor", "raw", "expected"), LISTS)
def test_a_final_result_becomes_a_list(vendor, raw, expected):
    result = read(vendor, raw)
    assert [(entry.text, entry.score) for entry in result.nbest] == expected
    assert (result.final, result.status, result.input) == (True, "ok", "speech")
    assert result.score_type == ("log" if (expected[0][1] or 0) > 1 else "confidence")
    assert result.vendor is result.raw is None


@pytest.mark.parametrize(
    ("vendor", "raw"),
    [
        ("google", {"results": [{"is_final": False, **alternatives(("a", 0))}]}),
        ("google", {"results": [{"stability": 0.01, **alternatives(("a", 0))}]}),
        ("google", {"speechEventType": "END_OF_SINGLE_UTTERANCE"}),
        ("azure", {"Text": "a", "Offset": 0}),
        ("azure", {"RecognitionStatus": "EndOfDictation"}),
        ("transcribe", streamed(partial=True)),
        ("transcribe", {"Transcript": {"Results": []}}),
        ("deepgram", live("a", is_final=False, speech_final=False)),
        ("deepgram", live("a", is_final=True, speech_final=False)),
        ("deepgram", {"type": "SpeechStarted", "channel": [0]}),
        ("deepgram", {**FLUX, "event": "EagerEndOfTurn"}),
        ("vosk", {"partial": ""}),
        ("vosk", [{"partial": "a"}]),
        ("twilio", {"UnstableSpeechResult": "a"}),
    ],
)
def test_an_interim_result_changes_nothing(vendor, raw):
    tracker = Tracker(Domain(DomainSpec({"reason": Slot(values=["billing"])})))
    asked = decode_event('{"type": "system_action", "dialog_id": "c", "turn": 0, "acts": []}')
    state, _ = tracker.step(None, asked)
    assert tracker.step(state, event(vendor, raw)) == (state, [])
    assert len(tracker.step(state, event("vosk", {"text": "billing"}))[1]) == 1


@pytest.mark.parametrize(
    ("vendor", "raw", "status"),
    [
        ("google", {}, "no_match"),
        ("google", {"totalBilledTime": "2s"}, "no_match"),
        ("google", {"error": {"code": 11}}, "error"),
        ("azure", {"RecognitionStatus": "NoMatch"}, "no_match"),
        ("azure", {"RecognitionStatus": "BabbleTimeout"}, "no_match"),
        ("azure", {"RecognitionStatus": "InitialSilenceTimeout"}, "no_input"),
        ("azure", {"RecognitionStatus": 2}, "no_input"),
        ("azure", {"RecognitionStatus": "TooManyRequests"}, "error"),
        ("lex", {"inputTranscript": ""}, "no_input"),
        ("deepgram", live("", is_final=True, speech_final=True), "no_match"),
        ("vosk", {"text": ""}, "no_match"),
        ("whisper", {"segments": WHISPER[1:]}, "no_input"),
        ("twilio", {"CallSid": "CA1"}, "no_input"),
        ("mrcp", xml(("<input><noinput/></input>", 0)), "no_input"),
        ("mrcp", xml(("<input><nomatch>rejected</nomatch></input>", 0)), "no_match"),
    ],
)
def test_nothing_heard_uses_up_the_turn(vendor, raw, status):
    result = read(vendor, raw)
    assert (result.nbest, result.status, result.final) == ([], status, True)


@pytest.mark.parametrize(
    ("vendor", "raw"),
    [
        ("lex", {"inputMode": "DTMF", "inputTranscript": "07"}),
        ("twilio", {"Digits": "07"}),
        ("mrcp", xml(('<input mode="dtmf">dtmf-0 dtmf-7</input>', 100))),
    ],
)
def test_keypad_digits(vendor, raw):
    result = read(vendor, raw)
    assert (result.input, result.nbest[0].text.replace(" ", "")) == ("dtmf", "07")


@pytest.mark.parametrize(
    ("spelling", "vendor"),
    [
        ("Google_V2", "google"),
        ("Microsoft Azure", "azure"),
        ("amazon-lex-v2", "lex"),
        ("AWS Transcribe", "transcribe"),
        ("faster-whisper", "whisper"),
        ("twilio_gather", "twilio"),
        ("NLSML", "mrcp"),
        ("MRCPv2", "mrcp"),
    ],
)
def test_spellings_of_a_vendor(spelling, vendor):
    raw = next(raw for name, raw, _ in LISTS if name == vendor)
    assert read(spelling, raw) == read(vendor, raw)


def test_the_senders_own_fields_stand():
    result = read("vosk", {"text": "1"}, final=False, input="dtmf", features={"barge_in": True})
    assert (result.final, result.input, result.features) == (False, "dtmf", {"barge_in": True})
    assert read("vosk", None, nbest=[{"text": "a"}]).nbest[0].text == "a"


ENTITIES = '<!DOCTYPE r [<!ENTITY a "SECRET"><!ENTITY b "&a;&a;">]><result>&b;</result>'
CHANNELS = [{"channelTag": tag, **alternatives(("SECRET", 1))} for tag in (1, 2)]


@pytest.mark.parametrize(
    ("vendor", "raw", "message"),
    [
        ("SECRET", {}, r"one of google, .*`\$.vendor`"),
        (None, {}, r"`\$.vendor`"),
        ("google", None, r"needs `raw`"),
        ("google", "SECRET", r"string of JSON - at `\$.raw`"),
        ("google", {"text": "SECRET"}, "Not a result of this vendor"),
        ("google", {"results": CHANNELS}, r"channels.*`\$.raw.results\[1\].channelTag`"),
        ("google", alternatives((["SECRET"], 1)), r"`\$.raw.alternatives\[0\].transcript`"),
        ("google", alternatives(*[("SECRET", 1)] * 1001), "at most 1000"),
        ("deepgram", {"results": {"channels": CHANNELS}}, "several audio channels"),
        (
            "transcribe",
            {"results": {**BATCH, "channel_labels": {"channels": [BATCH, BATCH]}}},
            "several audio channels",
        ),
        ("vosk", alternatives(("SECRET", 1)), "has no `text`"),
        ("whisper", {"segments": [{"text": "SECRET" * 400}] * 2}, "length <= 4000"),
        ("twilio", {"SpeechResult": "a", "Confidence": "SECRET"}, r"`\$.raw.Confidence`"),
        ("twilio", {"SpeechResult": "a", "Confidence": "nan"}, "finite"),
        ("mrcp", ENTITIES, "DOCTYPE"),
        ("mrcp", "<result>&SECRET;</result>", "malformed at line 1"),
        ("mrcp", "<SECRET/>", "Not NLSML"),
        ("mrcp", xml(("", "SECRET")), r"interpretation\[0\]/@confidence"),
    ],
)
def test_errors_name_the_field_and_never_the_words(vendor, raw, message):
    with pytest.raises(EventError, match=message) as caught:
        read(vendor, raw)
    assert "SECRET" not in str(caught.value)


JUNK = st.sampled_from([None, True, -1, 1e308, 10**400, "", "x", "\0", [], [[]], {}, {"a": 1}])


def spoil(data, value):
    """The same JSON with one part, at any depth, replaced."""
    if not value or not isinstance(value, dict | list) or data.draw(st.integers(0, 5)) == 0:
        return data.draw(JUNK)
    key = data.draw(st.sampled_from(list(value if isinstance(value, dict) else range(len(value)))))
    copy = value.copy()
    copy[key] = spoil(data, value[key])
    return copy


@settings(max_examples=600, derandomize=True, deadline=None)
@given(st.sampled_from(LISTS), st.data())
def test_a_damaged_result_is_read_or_refused(case, data):
    vendor, raw, _ = case
    try:
        result = read(vendor, spoil(data, raw))
    except EventError:
        return
    assert all(entry.text and math.isfinite(entry.score or 0) for entry in result.nbest)
