from pathlib import Path

import psutil

from belieftrack import Tracker, encode
from belieftrack.messages import Accept, decode_belief
from belieftrack.offline.logs import read_events
from belieftrack.offline.simulate import simulate, write_domain
from belieftrack_worker.metrics import CATALOGUE
from belieftrack_worker.routing import home_partition
from tests.concepts.corpus import dstc2_folders
from tests.dialog import released
from tests.speech import said
from tests.worker.rig import Rig, replayed, wait_until


def through_two_workers(rig, domain, events_of):
    workers = [rig.worker(domain), rig.worker(domain)]
    tracker = Tracker.load(domain)
    events = list(events_of(tracker))
    expected = replayed(tracker, events)
    rig.wait_balanced(*workers)
    rig.send(events)
    rig.assert_beliefs(expected)
    rig.settle()
    assert len(rig.beliefs.records) == len(expected)
    assert not rig.dead_letters.read()
    assert all(worker.metric("turns_total") > len(expected) / 4 for worker in workers)
    assert not any(worker.metric("rerouted_events_total") for worker in workers)
    wait_until(lambda: sum(worker.metric("live_dialogs") for worker in workers) == 0)
    assert [worker.stop() for worker in workers] == [0, 0]
    return {dialog_id for dialog_id, _ in expected}


def test_generated_calls_give_the_beliefs_of_replay(rig, tmp_path):
    domain = write_domain(tmp_path / "domain", 20_000)
    assert len(through_two_workers(rig, domain, lambda t: simulate(t.domain, 500))) == 500


def test_real_calls_give_the_beliefs_of_replay(rig):
    _, folder = dstc2_folders()
    events = read_events(folder / "dev.jsonl")
    assert len(through_two_workers(rig, folder / "domain.toml", lambda _: events)) == 506


def test_a_call_that_the_first_release_began_goes_on_from_the_changelog(rig, tmp_path):
    home = home_partition(b"c1", rig.partitions)
    rig.producer.send(
        rig.topics.changelog, released.CALLS["text"]["record"], b"c1@1", partition=home
    ).get()
    rig.worker(released.write_domain(tmp_path))
    rig.send([said(2, "born", [])])
    [record] = rig.beliefs.read(1)
    assert decode_belief(record.value).advice == Accept("2")


def test_a_malformed_event_is_dead_lettered_and_the_next_is_served(rig, domain, tracker, calls):
    worker, events = rig.worker(domain), calls(1)
    key = events[0].dialog_id.encode()
    bad = encode(events[1]).replace(b'"turn":0', b'"turn":"first"')
    sent = rig.producer.send(rig.topics.asr_results, bad, key).get()
    rig.send(events)
    rig.assert_beliefs(replayed(tracker, events))

    [letter] = rig.dead_letters.read(1)
    assert (letter.key, letter.value) == (key, bad)
    assert dict(letter.headers) == {
        "cause": b"Expected `int`, got `str` - at `$.turn`",
        "origin": f"{rig.topics.asr_results}:{sent.partition}:0".encode(),
    }
    headers = dict(rig.beliefs.records[0].headers)
    assert headers["directory"].decode() == tracker.domain.directory.fingerprint
    assert headers["model"].decode() == f"{tracker.model.fingerprint}-{tracker.domain.fingerprint}"
    assert int(headers["event_time_ms"]) >= sent.timestamp
    assert int(headers["step_us"]) > 0
    rig.settle()
    assert worker.metric("dead_letters_total", reason="invalid") == 1
    assert worker.metric("event_to_belief_seconds_count") == worker.metric("turns_total") == 4
    assert worker.metric("stage_seconds_count", stage="step") == len(events)


def test_workers_share_a_data_dir_and_are_ready_with_no_partition(
    connection, topics, tmp_path, domain
):
    with Rig(connection, topics, tmp_path, partitions=1) as rig:
        shared = ("--data-dir", tmp_path / "shared")
        workers = [rig.worker(domain, *shared), rig.worker(domain, *shared)]
        wait_until(
            lambda: (
                sorted((w.is_ready(), w.metric("assigned_partitions")) for w in workers)
                == [(True, 0), (True, 1)]
            )
        )
        for worker in workers:
            assert worker.get("/healthz") == (200, "ok\n")
            page = worker.get("/metrics")[1]
            assert all(f"\n{metric.name}" in page for metric in CATALOGUE)
            sockets = psutil.Process(worker.process.pid).net_connections()
            listening = [tuple(s.laddr) for s in sockets if s.status == psutil.CONN_LISTEN]
            assert listening == [("127.0.0.1", worker.port)]
        assert {path.stat().st_mode & 0o777 for path in (tmp_path / "shared").iterdir()} == {0o700}


def test_liveness_fails_when_no_progress_is_made(rig, domain, calls):
    worker = rig.worker(domain, "--stall-timeout", 2, altered=["beliefs_never_arrive"]).wait_ready()
    idle_since = worker.metric("last_progress_timestamp_seconds")
    wait_until(lambda: worker.metric("last_progress_timestamp_seconds") > idle_since + 0.5)
    rig.send(calls(1))
    wait_until(lambda: worker.get("/healthz") == (503, "no progress\n"))
    assert worker.get("/readyz")[0] == 503


def test_a_disk_is_not_mistaken_for_that_of_topics_made_anew(
    connection, topics, tmp_path, domain, tracker, calls
):
    for _ in range(2):
        with Rig(connection, topics, tmp_path) as rig:
            worker = rig.worker(domain)
            rig.send(calls(3))
            rig.assert_beliefs(replayed(tracker, calls(3)))
            assert worker.stop() == 0
            rig.admin.delete_topics(list(topics.settings))
            wait_until(lambda: not set(topics.settings) & set(rig.admin.list_topics()))


def test_a_damaged_disk_is_rebuilt_from_the_changelog(rig, domain, tracker, calls):
    events = calls(20)
    worker = rig.worker(domain)
    rig.send(event for event in events if getattr(event, "turn", 4) < 2)
    rig.settle()
    worker.stop()
    # RocksDB notices the first when it opens the file, and the second only when it reads there.
    tables = sorted(worker.data_dir.rglob("*.sst"))
    tables[0].write_bytes(b"")
    tables[1].write_bytes(bytes(100) + tables[1].read_bytes()[100:])
    worker.start()
    assert worker.process.wait(60) == 1
    assert worker.log.read_text().count(" damaged") == 2
    worker.start()
    rig.send(event for event in events if getattr(event, "turn", 4) >= 2)
    rig.assert_beliefs(replayed(tracker, events))


def test_unequal_partition_counts_are_refused_by_name(rig, domain, tmp_path):
    rig.admin.create_partitions({rig.topics.asr_results: 5})
    worker = rig.worker(domain)
    assert worker.process.wait(60) == 1
    [line] = worker.log.read_text().splitlines()
    assert f"{rig.topics.asr_results} has 5" in line


def test_the_docs_list_the_catalogue():
    page = (Path(__file__).parents[3] / "docs" / "metrics.md").read_text()
    assert CATALOGUE.markdown() in page, "paste in `python -m belieftrack_worker.metrics`"
