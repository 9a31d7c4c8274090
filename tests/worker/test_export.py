import json

import pytest
from click.testing import CliRunner
from kafka import KafkaProducer

from belieftrack import Tracker, decode_event, encode
from belieftrack.messages import AsrResult, Label, SystemAction, TurnTimeout
from belieftrack.offline.simulate import Noise, simulate, write_domain
from belieftrack_worker.cli import main
from belieftrack_worker.cluster.export import dialog_events
from belieftrack_worker.cluster.framing import Registry
from belieftrack_worker.routing import home_partition
from tests.worker.registry import MockRegistry
from tests.worker.rig import Rig, replayed, wait_until


@pytest.fixture
def rig(connection, topics, tmp_path):
    with Rig(connection, topics, tmp_path, partitions=3) as rig:
        yield rig


@pytest.fixture
def run(broker, topics):
    def invoke(*arguments):
        kafka = ["--brokers", broker.address, "--prefix", topics.prefix]
        return CliRunner().invoke(main, [*map(str, arguments), *kafka])

    return invoke


def events_in(result):
    assert result.exit_code == 0, result.output
    return list(map(decode_event, result.stdout.splitlines()))


def test_replay_of_an_export_equals_the_workers_output(rig, run, tmp_path):
    domain = write_domain(tmp_path / "domain", 500)
    tracker = Tracker.load(domain)
    events = list(simulate(tracker.domain, 30, noise=Noise(length=5)))
    late = [event for event in events if isinstance(event, SystemAction)][1::10]
    prompt = [event for event in events if event not in late]
    half = next(n for n, e in enumerate(prompt) if e.dialog_id == late[len(late) // 2].dialog_id)
    rig.send(prompt[:half])
    rig.send(prompt[half:], key=None, partition=0)
    rig.producer.send(rig.topics.asr_results, b"{", b"broken")

    worker = rig.worker(domain, "--turn-wait", 0.3).wait_ready()
    rig.collect(sum(isinstance(event, AsrResult) for event in events))
    rig.send(late)
    assert len(rig.dead_letters.read(1 + len(late))) == 1 + len(late)
    assert worker.metric("rerouted_events_total") > 0

    result = run("export")
    exported = events_in(result)
    assert rig.published() == replayed(tracker, exported) != replayed(tracker, events)
    timeouts = [TurnTimeout(event.dialog_id, event.turn, "system_action") for event in late]
    assert sorted(map(encode, exported)) == sorted(map(encode, prompt + timeouts))
    assert any(isinstance(event, Label) for event in exported)
    assert f"left out {len(late)} late; left out 1 malformed" in result.stderr

    chosen = late[-1].dialog_id
    alone = [event for event in exported if event.dialog_id == chosen]
    assert dialog_events(rig.connection, rig.topics, Registry(), chosen) == alone


def test_an_event_that_no_worker_has_moved_comes_after_those_at_home(rig, run):
    home = home_partition(b"c1", 3)
    misplaced, placed = AsrResult("c1", 0, status="error"), AsrResult("c1", 0)
    rig.send([misplaced], partition=(home + 2) % 3)
    rig.send([placed])
    assert events_in(run("export")) == [placed, misplaced]


@pytest.mark.parametrize("codec", ["gzip", "snappy", "lz4", "zstd"])
def test_compressed_events_are_read_and_aborted_ones_are_not(rig, run, codec):
    kept = AsrResult("c1" * 100, 1, features={"a" * 500: 1})
    settings = {"compression_type": codec, "transactional_id": rig.topics.prefix}
    with KafkaProducer(**rig.connection.client_arguments(), **settings) as producer:
        producer.init_transactions()
        for event, end in [(AsrResult("c1", 0), "abort"), (kept, "commit")]:
            producer.begin_transaction()
            producer.send(rig.topics.asr_results, encode(event), event.dialog_id.encode()).get()
            getattr(producer, f"{end}_transaction")()
    assert wait_until(lambda: events_in(run("export"))) == [kept]


def test_framed_events_outlast_a_registry_outage(rig, run, tmp_path):
    domain = write_domain(tmp_path / "domain", 50)
    tracker = Tracker.load(domain)
    events = [e for e in simulate(tracker.domain, 1, noise=Noise(length=5)) if type(e) is not Label]
    with MockRegistry() as server:
        for event in events:
            fields = json.loads(encode(event))
            if isinstance(event, AsrResult):
                topic, value = rig.topics.asr_results, server.avro(fields)
            else:
                topic = rig.topics.system_actions
                value = b"\0\0\0\0\7" + json.dumps(fields, indent=2).encode()
            rig.producer.send(topic, value, event.dialog_id.encode()).get()

        server.outage = 503
        rig.worker(domain, "--registry-url", server.url, "--turn-wait", 0.3).wait_ready()
        wait_until(lambda: len(server.requests) >= 2)
        assert "HTTP 503" in run("export", "--registry-url", server.url).stderr
        server.outage = None
        rig.assert_beliefs(replayed(tracker, events))
        assert rig.dead_letters.read() == []
        exported = events_in(run("export", "--registry-url", server.url))
    assert sorted(map(encode, exported)) == sorted(map(encode, events))


def test_a_sent_file_is_exported_as_it_was(rig, run, tmp_path):
    lines = [encode(AsrResult(f"c{n}", 0)) for n in range(20)]
    (tmp_path / "bad.jsonl").write_bytes(b"\n".join([*lines, b"{}"]))
    (tmp_path / "good.jsonl").write_bytes(b"\n".join(lines))
    out = tmp_path / "out.jsonl"
    assert "line 21" in run("send", tmp_path / "bad.jsonl").stderr
    run("export", "--out", out)
    assert out.read_bytes() == b""
    assert run("send", tmp_path / "good.jsonl").exit_code == 0
    run("export", "--out", out)
    assert sorted(out.read_bytes().splitlines()) == sorted(lines)


def test_a_wrong_prefix_is_named(run, topics):
    assert f"There is no topic {topics.system_actions}" in run("export").stderr
