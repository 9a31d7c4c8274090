"""Sends each event of the example calls to Kafka, and shows the beliefs that come back."""

import time
from typing import Any

import orjson
from kafka import KafkaConsumer, TopicPartition
from rich.console import Console
from rich.text import Text

from belieftrack import Belief, Domain, Event, decode_event
from belieftrack.messages import AsrResult, Label, SystemAction, decode_belief
from belieftrack.offline.logs import numbered_lines
from belieftrack_worker.cluster.sender import Sender
from belieftrack_worker.cluster.topics import Topics
from belieftrack_worker.demo import EXAMPLE
from belieftrack_worker.demo.stack import Stack
from belieftrack_worker.terminal import belief_view, nbest_view, speech_view

_ANSWER_SECONDS = 60


def play(stack: Stack, console: Console, pause: float) -> None:
    domain, topics = Domain.load(EXAMPLE / "domain.toml"), Topics()
    console.print(
        f"\nThree callers, and a directory of {len(domain.directory or ())} customers. The worker "
        "gets each prompt and what was heard, and answers with who is calling and what to say "
        "next. The prompts here are scripted."
    )
    settings = stack.connection.client_arguments() | {"auto_offset_reset": "earliest"}
    with Sender(stack.connection, topics) as sender, KafkaConsumer(**settings) as consumer:
        consumer.assign([TopicPartition(topics.beliefs, 0)])
        for _, line in numbered_lines(EXAMPLE / "calls.jsonl"):
            event = decode_event(line)
            _narrate(event, orjson.loads(line), console, pause)
            sender.send(event)
            if isinstance(event, AsrResult):
                console.print(belief_view(_next_belief(consumer, stack), domain))
                time.sleep(2 * pause)


def _narrate(event: Event, fields: dict[str, Any], console: Console, pause: float) -> None:
    """`title` and `caption` are for the reader only: they are not sent to the worker."""
    if "title" in fields:
        console.print()
        console.rule(Text(fields["title"], "bold"))
    match event:
        case SystemAction():
            console.print("", speech_view("system", fields["caption"]))
            time.sleep(pause / 2)
        case AsrResult():
            console.print(speech_view("caller", fields["caption"]), nbest_view(event))
            time.sleep(pause)
        case Label():
            truth = f"listing {event.listing}" if event.listing else "not in the directory"
            console.print("", speech_view("truth", f"The caller is {truth}"))
            time.sleep(pause)


def _next_belief(consumer: Any, stack: Stack) -> Belief:
    deadline = time.monotonic() + _ANSWER_SECONDS
    while not (polled := consumer.poll(timeout_ms=200, max_records=1)):
        stack.check_worker(deadline)
    [[record]] = polled.values()
    return decode_belief(record.value)
