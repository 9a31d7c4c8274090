from click.testing import CliRunner
from kafka import KafkaProducer

from belieftrack import Domain, encode
from belieftrack.offline.logs import write_events
from belieftrack.offline.simulate import Noise, simulate, write_domain
from belieftrack_worker.cli import main
from belieftrack_worker.cluster.topics import prepare_topics
from belieftrack_worker.routing import home_input


def test_a_dialog_from_kafka_is_explained_as_from_a_file(tmp_path, broker, connection, topics):
    domain, calls = write_domain(tmp_path, 100), tmp_path / "calls.jsonl"
    events = list(simulate(Domain.load(domain), 3, noise=Noise(length=5)))
    write_events(calls, events)
    prepare_topics(connection, topics, 2)
    producer = KafkaProducer(bootstrap_servers=broker.address)
    for event in events:
        producer.send(topics.inputs[home_input(event)], encode(event), event.dialog_id.encode())
    producer.flush()
    producer.close()

    command = ["explain", str(domain), "--dialog", events[0].dialog_id]
    from_kafka = CliRunner().invoke(
        main, [*command, "--brokers", broker.address, "--prefix", topics.prefix]
    )
    assert "Partition tree" in from_kafka.stdout
    assert from_kafka.stdout == CliRunner().invoke(main, [*command, str(calls)]).stdout
