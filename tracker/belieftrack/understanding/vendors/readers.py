"""One function for each vendor that speaks JSON."""

from math import exp

from belieftrack.messages import Hypothesis
from belieftrack.messages.events import Status
from belieftrack.understanding.vendors.heard import INTERIM, Heard, Piece, mean
from belieftrack.understanding.vendors.node import Node

# In the order of the Speech SDK's enumeration, which some of its versions write as a number.
_AZURE_STATUSES: dict[str, Status | None] = {
    "Success": "no_match",
    "NoMatch": "no_match",
    "InitialSilenceTimeout": "no_input",
    "BabbleTimeout": "no_match",
    "Error": "error",
    "EndOfDictation": None,  # marks the end of the stream, and says nothing of a turn
}
# Whisper's own defaults for taking a segment to be silence, in which it invents words.
_NO_SPEECH_ABOVE, _LOG_PROBABILITY_BELOW = 0.6, -1.0
_SEVERAL_CHANNELS = "Holds several audio channels; send only the caller's"


def google(raw: Node) -> Heard:
    if raw["error"]["code"].value:
        return Heard(if_empty="error")
    results = [raw] if "alternatives" in raw else raw["results"].entries()
    if not results:
        if "speechEventType" in raw:
            return INTERIM
        if raw.value:
            raw.expect("results", "totalBilledTime", "requestId", "metadata")
        return Heard()
    settled = [result for result in results if _google_is_final(result)]
    pieces = [
        [
            # A confidence of 0.0 stands for none.
            Hypothesis(entry["transcript"].text(), entry["confidence"].number() or None)
            for entry in result["alternatives"].entries()
        ]
        for result in _one_channel(settled, "channelTag")
    ]
    return Heard(pieces) if settled else INTERIM


def _google_is_final(result: Node) -> bool:
    """Protobuf's JSON leaves out a false `isFinal`, and a batch result never has one."""
    final = result["isFinal"].flag()
    return not result["stability"].number() if final is None else final


def azure(raw: Node) -> Heard:
    raw.expect("RecognitionStatus", "NBest", "DisplayText", "Text")
    if "Text" in raw and "RecognitionStatus" not in raw:
        return INTERIM
    name = raw["RecognitionStatus"].value or "Success"
    if name in range(len(_AZURE_STATUSES)):
        name = list(_AZURE_STATUSES)[int(name)]
    status = _AZURE_STATUSES.get(str(name), "error")
    if status is None:
        return INTERIM
    entries = [
        # ITN has numbers as digits, so they are understood in any language.
        Hypothesis(
            entry["ITN"].text() or entry["Lexical"].text() or entry["Display"].text(),
            entry["Confidence"].number(),
        )
        for entry in raw["NBest"].entries()
    ]
    return Heard([entries or [Hypothesis(raw["DisplayText"].text())]], if_empty=status)


def lex(raw: Node) -> Heard:
    raw.expect("transcriptions", "inputTranscript")
    entries = []
    for entry in raw["transcriptions"].entries():
        confidence = entry["transcriptionConfidence"]
        score = confidence["score"] if isinstance(confidence.value, dict) else confidence
        entries.append(Hypothesis(entry["transcription"].text(), score.number()))
    return Heard(
        [entries or [Hypothesis(raw["inputTranscript"].text())]],
        if_empty="no_input",
        input="dtmf" if raw["inputMode"].text().upper() == "DTMF" else "speech",
    )


def transcribe(raw: Node) -> Heard:
    raw = raw.inside("TranscriptEvent")
    raw.expect("Transcript", "results")
    if "Transcript" in raw:
        results = raw["Transcript"]["Results"].entries()
        settled = [result for result in results if not result["IsPartial"].flag()]
        pieces = [_transcribe_piece(result) for result in _one_channel(settled, "ChannelId")]
        return Heard(pieces) if settled else INTERIM
    batch = raw["results"]
    batch.expect("segments", "transcripts")
    channels = batch["channel_labels"]["channels"]
    if sum(bool(channel["items"].entries()) for channel in channels.entries()) > 1:
        raise channels.fault(_SEVERAL_CHANNELS)
    if segments := batch["segments"].entries():
        return Heard([_transcribe_piece(segment) for segment in segments])
    score = mean(
        entry["confidence"].number()
        for word in _spoken_words(batch)
        for entry in word["alternatives"].entries()[:1]
    )
    texts = [entry["transcript"].text() for entry in batch["transcripts"].entries()]
    return Heard([[Hypothesis(text, score)] for text in texts])


def _transcribe_piece(result: Node) -> Piece:
    return [
        Hypothesis(
            entry["Transcript"].text(),
            mean(word["Confidence"].number() for word in _spoken_words(entry)),
        )
        for entry in result["Alternatives"].entries()
    ]


def _spoken_words(holder: Node) -> list[Node]:
    """Punctuation marks are items too, with a confidence of 0."""
    return [item for item in holder["Items"].entries() if item["Type"].text() != "punctuation"]


def amazon(raw: Node) -> Heard:
    return lex(raw) if "transcriptions" in raw or "inputTranscript" in raw else transcribe(raw)


def deepgram(raw: Node) -> Heard:
    raw.expect("channel", "results", "type")
    kind = raw["type"].text()
    if kind == "Error":
        return Heard(if_empty="error")
    if kind == "TurnInfo":
        score = mean(word["confidence"].number() for word in raw["words"].entries())
        ended = raw["event"].text() == "EndOfTurn"
        return Heard([[Hypothesis(raw["transcript"].text(), score)]]) if ended else INTERIM
    if "results" in raw:
        raw["results"].expect("channels")
        channels = [_deepgram_piece(channel) for channel in raw["results"]["channels"].entries()]
        spoken = [piece for piece in channels if any(entry.text for entry in piece)]
        if len(spoken) > 1:
            raise raw["results"]["channels"].fault(_SEVERAL_CHANNELS)
        return Heard(spoken)
    if kind not in ("", "Results") or raw["is_final"].flag() is False:
        return INTERIM
    ended = raw["speech_final"].flag() is not False or raw["from_finalize"].flag() is True
    return Heard([_deepgram_piece(raw["channel"])], final=ended)


def _deepgram_piece(channel: Node) -> Piece:
    return [
        Hypothesis(entry["transcript"].text(), entry["confidence"].number())
        for entry in channel["alternatives"].entries()
    ]


def vosk(raw: Node) -> Heard:
    raw.expect("alternatives", "text", "partial")
    if "partial" in raw:
        return INTERIM
    if "alternatives" in raw:
        entries = raw["alternatives"].entries()
        return Heard(
            [[Hypothesis(_vosk_text(e), e["confidence"].number()) for e in entries]], "log"
        )
    score = mean(word["conf"].number() for word in raw["result"].entries())
    return Heard([[Hypothesis(_vosk_text(raw), score)]])


def _vosk_text(holder: Node) -> str:
    holder.expect("text")
    return " ".join(word for word in holder["text"].text().split() if word != "[unk]")


def whisper(raw: Node) -> Heard:
    raw.expect("segments", "text")
    pieces = []
    for segment in raw["segments"].entries() or [raw]:
        log_probability = segment["avg_logprob"].number()
        quiet = (segment["no_speech_prob"].number() or 0.0) > _NO_SPEECH_ABOVE
        if not quiet or (log_probability or 0.0) > _LOG_PROBABILITY_BELOW:
            # A lone log score has no rival to be compared with; as a confidence it still tells.
            score = None if log_probability is None else exp(min(log_probability, 0.0))
            pieces.append([Hypothesis(segment["text"].text(), score)])
    return Heard(pieces, if_empty="no_input")


def twilio(raw: Node) -> Heard:
    if "UnstableSpeechResult" in raw or "StableSpeechResult" in raw:
        return INTERIM
    if raw.value:
        raw.expect("SpeechResult", "Digits", "CallSid")
    if digits := raw["Digits"].text():
        return Heard([[Hypothesis(digits)]], input="dtmf")
    # Twilio passes on Google's 0.0, which stands for none.
    entry = Hypothesis(raw["SpeechResult"].text(), raw["Confidence"].number() or None)
    return Heard([[entry]], if_empty="no_input")


def _one_channel(results: list[Node], key: str) -> list[Node]:
    for result in results:
        if result[key].value != results[0][key].value:
            raise result[key].fault(_SEVERAL_CHANNELS)
    return results
