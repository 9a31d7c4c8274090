"""Vendors' results to N-best lists."""

import re
from collections.abc import Callable
from urllib.parse import parse_qsl

import orjson
from msgspec.structs import replace

from belieftrack.errors import EventError
from belieftrack.messages import AsrResult
from belieftrack.understanding.vendors import readers
from belieftrack.understanding.vendors.heard import Heard, join
from belieftrack.understanding.vendors.nlsml import nlsml
from belieftrack.understanding.vendors.node import Node

Reader = Callable[[Node], Heard]

# Each vendor's name, the other spellings of it in lower case without punctuation, and its reader.
_VENDORS: list[tuple[str, str, Reader]] = [
    ("google", "(google|gcp).*", readers.google),
    ("azure", "(ms)?(azure|microsoft).*", readers.azure),
    ("lex", "(amazon|aws)?lex.*", readers.lex),
    ("transcribe", "(amazon|aws)?transcribe.*", readers.transcribe),
    ("amazon", "amazon|aws", readers.amazon),
    ("deepgram", "deepgram.*", readers.deepgram),
    ("vosk", "vosk.*", readers.vosk),
    ("whisper", "(openai|faster)?whisper.*|openai", readers.whisper),
    ("twilio", "twilio.*", readers.twilio),
    ("mrcp", "(uni)?mrcp.*|nlsml", nlsml),
]


def read_vendor(result: AsrResult) -> AsrResult:
    """The same result with `raw` read into the fields that any other sender would have set.

    `raw` is one message, or a list of all the messages of the turn.
    """
    if result.vendor is None and result.raw is None:
        return result
    if result.raw is None:
        if result.nbest or result.interpretations or result.status != "ok" or not result.final:
            return replace(result, vendor=None)
        raise EventError("A result with a `vendor` needs `raw` - at `$.raw`")
    read, raw = _reader(result.vendor or ""), Node(result.raw, "$.raw")
    whole_turn = isinstance(result.raw, list)
    messages = [read(_unpack(node, read)) for node in (raw.entries() if whole_turn else [raw])]
    settled = [heard for heard in messages if heard.final or (whole_turn and heard.pieces)]
    first = next((heard for heard in settled if heard.pieces), settled[0] if settled else Heard())
    nbest = join([piece for heard in settled for piece in heard.pieces], first.score_type)
    return replace(
        result,
        vendor=None,
        raw=None,
        nbest=nbest,
        score_type=first.score_type,
        status=result.status if nbest or result.status != "ok" else first.if_empty,
        input="dtmf" if result.input == "dtmf" else first.input,
        final=result.final and bool(settled or not messages),
    )


def _reader(vendor: str) -> Reader:
    name = re.sub("[^a-z0-9]", "", vendor.lower())
    for _, spellings, reader in _VENDORS:
        if re.fullmatch(spellings, name):
            return reader
    names = ", ".join(name for name, _, _ in _VENDORS)
    raise EventError(f"Expected one of {names} - at `$.vendor`")


def _unpack(message: Node, read: Reader) -> Node:
    """Several SDKs give a result as a string of JSON, and Twilio posts a form."""
    if not isinstance(message.value, str) or read is nlsml:
        return message
    if read is readers.twilio and not message.text().startswith("{"):
        return Node(dict(parse_qsl(message.value, keep_blank_values=True)), message.path)
    try:
        return Node(orjson.loads(message.value), message.path)
    except orjson.JSONDecodeError:
        raise message.fault("Expected an object, or a string of JSON") from None
