import random
import subprocess

import confluent_kafka
import orjson

from belieftrack import encode
from belieftrack_worker.jars import java_command
from belieftrack_worker.routing import home_input
from tests.worker.registry import MockRegistry
from tests.worker.rig import replayed, wait_until


def test_three_clients_feed_the_same_dialogs(rig, domain, tracker, calls):
    worker, events = rig.worker(domain, "--turn-wait", 600), calls(30)
    actions, results = rig.topics.inputs
    by_java = [event for event in events if home_input(event) and event.turn % 2]
    java = java_command(
        "org.apache.kafka.tools.ConsoleProducer",
        *("--bootstrap-server", rig.connection.brokers, "--topic", results),
        *("--reader-property", "parse.key=true"),
    )
    lines = b"".join(b"%b\t%b\n" % (event.dialog_id.encode(), encode(event)) for event in by_java)
    subprocess.run(java, input=lines, check=True, capture_output=True)
    rig.send(event for event in events if home_input(event) and not event.turn % 2)
    rig.settle()
    assert worker.metric("rerouted_events_total") == 0

    librdkafka = confluent_kafka.Producer({"bootstrap.servers": rig.connection.brokers})
    for event in events:
        if not home_input(event):
            librdkafka.produce(actions, encode(event), event.dialog_id)
    librdkafka.flush()
    rig.assert_beliefs(replayed(tracker, events))
    assert worker.metric("rerouted_events_total") > 50


def test_events_may_be_repeated_shuffled_keyless_or_on_the_wrong_topic(rig, domain, tracker, calls):
    workers = [rig.worker(domain), rig.worker(domain)]
    chance, events = random.Random(0), calls(100)
    rig.wait_balanced(*workers)
    for event in chance.sample(events * 2, 2 * len(events)):
        key = chance.choice([None, b"", b"another", event.dialog_id.encode()])
        rig.producer.send(chance.choice(rig.topics.inputs), encode(event), key)
    rig.producer.flush()
    expected = replayed(tracker, events)
    assert rig.settle() == expected
    assert len(rig.beliefs.records) == len(expected)
    assert sum(worker.metric("repeated_events_total") for worker in workers) == len(events)


def test_an_avro_event_outlasts_an_outage_of_its_registry(rig, domain, tracker, calls):
    events = calls(1, one_event=True)[:4]
    with MockRegistry() as registry:
        values = [registry.avro(orjson.loads(encode(event))) for event in events]
        registry.outage = 503
        worker = rig.worker(domain, "--registry-url", registry.url)
        for value in values:
            rig.producer.send(rig.topics.asr_results, value)
        wait_until(lambda: "gave no usable answer" in worker.log.read_text())
        registry.outage = None
        rig.assert_beliefs(replayed(tracker, events))
    assert not rig.dead_letters.read()
