"""What the worker is compared with. Each runs as `-m MODULE NAME` with the worker's own options."""

import argparse
import sys

import numpy as np
from msgspec.structs import replace

from belieftrack import Domain, Tracker, encode, encode_state
from belieftrack_worker.cli import main as belieftrack
from belieftrack_worker.cluster.topics import DEFAULT_PARTITIONS, Topics
from benchmarks.dense import DenseUpdate
from benchmarks.kafka_speed.calls import typical_output


def worker_no_op(options):
    """The worker still validates each event, and decodes and encodes the state and the belief."""
    state, belief = typical_output(options.domain)
    Tracker.step = lambda self, before, event: (replace(state, applied=event.turn + 1), [belief])
    belieftrack(["worker", *sys.argv[2:]])


def faust_no_op(options):
    """Default settings, and raw bytes throughout."""
    import faust

    state, belief = typical_output(options.domain)
    state, belief, topics = encode_state(state), encode(belief), Topics(options.prefix)
    app = faust.App(
        topics.group,
        broker=f"kafka://{options.brokers}",
        store="rocksdb://",
        datadir=options.data_dir,
        topic_partitions=DEFAULT_PARTITIONS,
        web_enabled=False,
    )
    raw = {"key_type": bytes, "value_type": bytes}
    table, beliefs = app.Table("dialogs", **raw), app.topic(topics.beliefs, **raw)

    @app.agent(app.topic(topics.asr_results, **raw))
    async def track(stream):
        async for key, _ in stream.items():
            table.get(key)
            table[key] = state
            await beliefs.send(key=key, value=belief)

    faust.Worker(app, loglevel="warning").execute_from_commandline()


def quix_no_op(options):
    state, belief = typical_output(options.domain)
    stored, belief = encode_state(state), encode(belief)

    def track(event, state):
        state.get_bytes("dialog")
        state.set_bytes("dialog", stored)
        return belief

    _run_quix(options, track, "bytes")


def quix_dense(options):
    """A dense belief is too large to store, so the state is each turn's list. It names one row."""
    directory = Domain.load(options.domain).directory
    dense = DenseUpdate(directory)

    def track(event, state):
        entries = event["interpretations"]
        [slot] = entries[0]["acts"][0]["values"]
        values = [entry["acts"][0]["values"][slot] for entry in entries]
        _, size, heard, p, off_list = dense.prepare(slot, values, [entry["p"] for entry in entries])
        lists = [*state.get("lists", []), (slot, size, heard.tolist(), p.tolist(), off_list)]
        state.set("lists", lists)
        dense.reset()
        for slot, size, heard, p, off_list in lists:
            dense.multiply(slot, size, np.array(heard), p, off_list)
        row, chance = dense.top()
        listing = {"id": directory.listing_id(row), "p": float(chance)}
        return {"dialog_id": event["dialog_id"], "turn": event["turn"], "listings": [listing]}

    _run_quix(options, track, "json")


def _run_quix(options, track, coding):
    from quixstreams import Application

    topics = Topics(options.prefix)
    app = Application(
        options.brokers,
        consumer_group=topics.group,
        auto_offset_reset="earliest",
        state_dir=options.data_dir,
        loglevel="WARNING",
    )
    frame = app.dataframe(app.topic(topics.asr_results, value_deserializer=coding))
    frame.apply(track, stateful=True).to_topic(app.topic(topics.beliefs, value_serializer=coding))
    app.run()


if __name__ == "__main__":
    parser = argparse.ArgumentParser()
    for name in ("name", "domain", "--brokers", "--prefix", "--data-dir"):
        parser.add_argument(name)
    options, _ = parser.parse_known_args()
    globals()[options.name](options)
