import socket
import subprocess
import sys
import time

import pytest
from kafka import KafkaConsumer, KafkaProducer, TopicPartition

from belieftrack import BeliefTrackError
from belieftrack_worker import jars
from belieftrack_worker.broker import BrokerError, LocalBroker
from belieftrack_worker.cluster.connection import Connection
from belieftrack_worker.cluster.topics import prepare_topics
from belieftrack_worker.processes import free_port


def listening(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


def test_a_killed_command_leaves_no_kafka_running_and_loses_no_data(tmp_path, topics):
    port, folder = free_port(), tmp_path / "kafka däta"
    connection = Connection(f"127.0.0.1:{port}")
    command = [sys.executable, "-m", "belieftrack_worker", "broker", f"--port={port}"]
    with subprocess.Popen([*command, f"--data-dir={folder}"], stderr=subprocess.PIPE) as process:
        try:
            printed = []
            assert any(b"is serving" in line or printed.append(line) for line in process.stderr), (
                printed
            )
            prepare_topics(connection, topics, 1)
            with KafkaProducer(**connection.client_arguments()) as producer:
                producer.send(topics.beliefs, b"kept").get()
        finally:
            process.kill()
    while listening(port):
        time.sleep(0.05)

    with LocalBroker(folder, port):
        arguments = connection.client_arguments()
        with KafkaConsumer(auto_offset_reset="earliest", **arguments) as consumer:
            consumer.assign([TopicPartition(topics.beliefs, 0)])
            assert next(consumer).value == b"kept"
    assert not listening(port)


def test_a_taken_port_is_refused(tmp_path, broker):
    with pytest.raises(BrokerError, match=f"{broker.address}: Address already in use"):
        LocalBroker(tmp_path, broker.port).start()


def test_a_folder_in_use_or_out_of_reach_is_refused(broker):
    with pytest.raises(BrokerError, match="Another broker is using"):
        LocalBroker(broker.data_dir).start()
    with pytest.raises(BrokerError, match="Not a directory"):
        LocalBroker(broker.log / "data").start()


def test_an_interrupted_download_leaves_no_part_of_a_jar(tmp_path, monkeypatch):
    def cut_short(artifact):
        (artifact.context.repo_cache / "org").mkdir(parents=True, exist_ok=True)
        (artifact.context.repo_cache / "org" / "half.jar").touch()
        raise ConnectionResetError("reset")

    monkeypatch.setattr(jars, "user_cache_path", lambda *_, **__: tmp_path)
    monkeypatch.setattr("jgo.maven.Artifact.resolve", cut_short)
    with pytest.raises(BeliefTrackError, match="Cannot download Apache Kafka"):
        jars.java_command("kafka.Kafka")
    assert all(path.suffix == ".lock" for path in tmp_path.iterdir())


def test_without_the_extra_the_message_names_it(tmp_path):
    code = "import sys; sys.modules['jgo'] = None; from belieftrack_worker.cli import main; main()"
    options = [f"--port={free_port()}", f"--data-dir={tmp_path}"]
    result = subprocess.run([sys.executable, "-c", code, "broker", *options], capture_output=True)
    assert result.returncode == 1
    assert result.stderr.startswith(b"Error: The local broker needs the extra `demo`")
