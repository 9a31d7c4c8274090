"""Make calls with synthetic voices, a telephone line and Whisper: `python record.py FOLDER`."""

import argparse
import csv
import json
import shutil
import sys
from pathlib import Path

import numpy as np
import torch
from faker import Faker
from faker.providers.geo.en_US import Provider as Places
from huggingface_hub import hf_hub_download
from piper import PiperVoice
from scipy import signal
from transformers import GenerationMixin, WhisperForConditionalGeneration, WhisperProcessor

VOICES = [
    "en/en_US/ljspeech/medium/en_US-ljspeech-medium",
    "en/en_US/john/medium/en_US-john-medium",
]
DIGITS = ["zero", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine"]
# What is asked, and the ways in which callers answer.
QUESTIONS = [
    (["first", "last"], ["{first} {last}.", "It's {first} {last}.", "My name is {first} {last}."]),
    (["city"], ["{city}.", "I live in {city}.", "That's {city}."]),
    (["account"], ["{spoken}.", "It's {spoken}."]),
]
LINE_RATE, WHISPER_RATE, NOISE_DB, BEAMS = 8_000, 16_000, 20, 4


def invent_customers(count, rng):
    Faker.seed(0)
    fake = Faker("en_US")
    cities = sorted({place[2] for place in Places.land_coords if place[3] == "US"})
    return [
        {
            "first": fake.first_name(),
            "last": fake.last_name(),
            "city": cities[rng.integers(len(cities))],
            "account": f"{rng.integers(10**6):06}",
        }
        for _ in range(count)
    ]


def load_voice(name):
    model, config = (
        hf_hub_download("rhasspy/piper-voices", name + ending) for ending in (".onnx", ".onnx.json")
    )
    return PiperVoice.load(model, config)


def over_the_telephone(voice, text, rng):
    """300 to 3,400 Hz at 8 kHz, with noise and eight bits of mu-law, as Whisper's input."""
    audio = np.concatenate([chunk.audio_float_array for chunk in voice.synthesize(text)])
    audio = np.pad(signal.resample_poly(audio, LINE_RATE, voice.config.sample_rate), LINE_RATE // 4)
    audio += rng.normal(0, audio.std() / 10 ** (NOISE_DB / 20), len(audio))
    audio = signal.sosfilt(
        signal.butter(6, [300, 3_400], "band", fs=LINE_RATE, output="sos"), audio
    )
    levels = np.round(127 * np.log1p(255 * np.abs(audio).clip(max=1)) / np.log(256))
    audio = np.sign(audio) * (256 ** (levels / 127) - 1) / 255
    return signal.resample_poly(audio, WHISPER_RATE, LINE_RATE)


class Recogniser:
    def __init__(self, name):
        self.processor = WhisperProcessor.from_pretrained(name)
        self.model = WhisperForConditionalGeneration.from_pretrained(name)
        start = ["<|startoftranscript|>", "<|en|>", "<|transcribe|>", "<|notimestamps|>"]
        self.start = torch.tensor([self.processor.tokenizer.convert_tokens_to_ids(start)])

    def nbest(self, audio):
        """The beams with their log probabilities. Whisper's own `generate` keeps only the best."""
        sound = self.processor(audio, sampling_rate=WHISPER_RATE, return_tensors="pt")
        beams = GenerationMixin.generate(
            self.model,
            sound.input_features,
            decoder_input_ids=self.start,
            max_new_tokens=24,
            num_beams=BEAMS,
            num_return_sequences=BEAMS,
            length_penalty=0.0,
            output_scores=True,
            return_dict_in_generate=True,
        )
        texts = self.processor.batch_decode(beams.sequences, skip_special_tokens=True)
        scores = beams.sequences_scores.tolist()
        return [{"text": text, "score": score} for text, score in zip(texts, scores, strict=True)]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--calls", type=int, default=100)
    parser.add_argument("--customers", type=int, default=50_000)
    parser.add_argument("--model", default="openai/whisper-tiny")
    options = parser.parse_args()

    rng, folder = np.random.default_rng(0), options.folder
    customers = invent_customers(options.customers, rng)
    folder.mkdir(parents=True, exist_ok=True)
    shutil.copy(Path(__file__).with_name("domain.toml"), folder)
    with (folder / "customers.csv").open("w", encoding="utf-8", newline="") as file:
        table = csv.DictWriter(file, customers[0])
        table.writeheader()
        table.writerows(customers)

    voices, recogniser = [load_voice(name) for name in VOICES], Recogniser(options.model)
    with (folder / "calls.jsonl").open("w", encoding="utf-8", buffering=1) as file:
        for row, customer in enumerate(customers[: options.calls], 1):
            print(f"Call {row} of {options.calls}", end="\r", file=sys.stderr)
            call = {"dialog_id": f"call-{row}"}
            spoken = " ".join(DIGITS[int(digit)] for digit in customer["account"])
            for turn, (slots, answers) in enumerate(QUESTIONS):
                text = str(rng.choice(answers)).format(spoken=spoken, **customer)
                nbest = recogniser.nbest(over_the_telephone(voices[row % len(voices)], text, rng))
                asked = {"turn": turn, "system": [{"act": "request", "slots": slots}]}
                heard = {"nbest": nbest, "score_type": "log"}
                print(json.dumps({"type": "asr_result", **call, **asked, **heard}), file=file)
            print(json.dumps({"type": "label", **call, "listing": str(row)}), file=file)


if __name__ == "__main__":
    main()
