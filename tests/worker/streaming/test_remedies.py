"""Each scenario runs with its remedy, where all must be well, and without it, where it must not."""

import signal
import time

import confluent_kafka
import psutil
import pytest
from msgspec.structs import replace

from belieftrack import Tracker, encode
from belieftrack.offline.simulate import write_domain
from tests.worker.rig import Rig, compare, replayed, wait_until


def remedies(*names):
    cases = [[], *([f"without_{name}"] for name in names)]
    return pytest.mark.parametrize("removed", cases, ids=lambda case: "".join(case) or "with")


@pytest.fixture
def rig(connection, topics, tmp_path):
    with Rig(connection, topics, tmp_path, partitions=1) as rig:
        yield rig


@remedies("handover")
def test_a_graceful_restart_with_a_backlog_repeats_nothing(rig, domain, tracker, calls, removed):
    events = calls(150)
    rig.send(events)
    first = rig.worker(domain, altered=["is_slow", "commits_rarely", *removed])
    rig.beliefs.read(1)
    first.stop()
    second = rig.worker(domain)
    assert rig.settle() == replayed(tracker, events)
    assert second.metric("turns_total") > 0
    assert bool(second.metric("repeated_events_total")) == bool(removed)


@remedies("pausing")
def test_a_first_worker_passes_over_none_of_its_backlog(rig, domain, tracker, calls, removed):
    events = calls(5)
    rig.send(events)
    # Something to restore, so that recovery lasts for a few fetches.
    for number in range(3):
        rig.producer.send(rig.topics.changelog, bytes(900_000), b"filler-%d" % number).get()
    rig.worker(domain, altered=removed)
    missing, _ = compare(rig.settle(), replayed(tracker, events))
    assert bool(missing) == bool(removed)


@remedies("waiting_for_sends", "stored_beliefs")
def test_a_belief_that_was_stuck_on_its_way_is_sent_by_the_next_owner(
    rig, domain, tracker, calls, removed
):
    events = calls(5)
    rig.send(events)
    first = rig.worker(domain, "--session-timeout", 2, altered=["beliefs_never_arrive", *removed])
    wait_until(lambda: first.metric("stage_seconds_count", stage="store"))
    if removed == ["without_waiting_for_sends"]:
        rig.settle()
    time.sleep(0.5)
    first.kill()
    rig.worker(domain)
    missing, _ = compare(rig.settle(), replayed(tracker, events))
    assert bool(missing) == bool(removed)


@remedies("waiting_for_the_last_batch")
def test_a_stuck_belief_is_not_dropped_by_the_dialogs_next_turn(
    rig, domain, tracker, calls, removed
):
    events = calls(1)
    rig.send(events[:2])
    first = rig.worker(domain, "--session-timeout", 2, altered=["publishing_hangs", *removed])
    wait_until(lambda: first.metric("turns_total") and first.metric("events_total"))
    rig.send(events[2:])
    time.sleep(1)
    first.kill()
    rig.worker(domain)
    missing, _ = compare(rig.settle(), replayed(tracker, events))
    assert bool(missing) == bool(removed)


@remedies("exit_on_refusal")
def test_a_refused_send_is_not_committed(rig, domain, tracker, calls, removed):
    events = calls(5)
    rig.configure(rig.topics.beliefs, max_message_bytes=100)
    rig.send(events)
    worker = rig.worker(domain, altered=removed)
    if removed:
        assert not rig.settle()
        return
    assert worker.process.wait(60) == 1
    last_line = worker.log.read_text().splitlines()[-1]
    assert last_line.startswith(f"Error: Kafka did not take a write to {rig.topics.beliefs}")
    rig.configure(rig.topics.beliefs, max_message_bytes=1_000_000)
    worker.start()
    assert rig.settle() == replayed(tracker, events)


def depose(rig, zombie, successor_domain, during, after, removed):
    """Freeze `zombie` as it writes `during`, let another worker get past that, and thaw it."""
    zombie.process.send_signal(signal.SIGUSR1)
    rig.send(during)
    wait_until(lambda: psutil.Process(zombie.process.pid).status() == psutil.STATUS_STOPPED)
    successor = rig.worker(successor_domain, altered=removed)
    rig.send(after)
    rig.settle()
    successor.stop()
    rebalances = zombie.log.read_text().count("Serving partitions")
    zombie.thaw()
    wait_until(lambda: zombie.log.read_text().count("Serving partitions") > rebalances)
    return successor


@remedies("epochs")
def test_a_frozen_worker_cannot_spoil_a_compacted_changelog(rig, domain, tracker, calls, removed):
    turns = calls(1, one_event=True)[:4]
    options = ("--session-timeout", 2, "--turn-wait", 0.1)
    zombie = rig.worker(domain, *options, altered=["freezes_before_a_write", *removed])
    rig.send(turns[:1])
    rig.settle()
    depose(rig, zombie, domain, turns[1:2], turns[2:3], removed)
    zombie.stop()
    rig.compact()
    zombie.wipe()
    zombie.start()
    rig.send(turns[3:])
    assert (rig.collect(4) == replayed(tracker, turns)) == (not removed)


@remedies("confirmation")
def test_a_frozen_worker_publishes_nothing_from_an_old_directory(
    rig, domain, calls, tmp_path, removed
):
    newer = write_domain(tmp_path / "newer", 3_000)
    turns = calls(1, one_event=True)[:1]
    zombie = rig.worker(
        domain, "--session-timeout", 2, altered=["freezes_before_a_write", *removed]
    )
    depose(rig, zombie.wait_ready(), newer, turns, [], [])
    assert (rig.settle() == replayed(Tracker.load(newer), turns)) == (not removed)


def test_a_repeat_is_the_original_though_the_directory_has_changed(
    rig, domain, tracker, calls, tmp_path
):
    events = calls(5)
    rig.send(events)
    first = rig.worker(domain, altered=["never_commits"])
    expected = replayed(tracker, events)
    rig.assert_beliefs(expected)
    first.stop()
    rig.worker(write_domain(tmp_path / "newer", 3_000))
    assert rig.settle() == expected
    assert len(rig.beliefs.records) > len(expected)
    assert len({(r.value, *r.headers) for r in rig.beliefs.records}) == len(expected)


@remedies("read_committed")
def test_an_aborted_event_is_not_applied(rig, domain, tracker, calls, removed):
    [kept, aborted, *_] = calls(1, one_event=True)
    settings = {"bootstrap.servers": rig.connection.brokers, "transactional.id": rig.topics.prefix}
    producer = confluent_kafka.Producer(settings)
    producer.init_transactions()
    for event, end in (
        (replace(aborted, turn=0), producer.abort_transaction),
        (kept, producer.commit_transaction),
    ):
        producer.begin_transaction()
        producer.produce(rig.topics.asr_results, encode(event))
        producer.flush()
        end()
    rig.worker(domain, altered=removed)
    assert (rig.settle() == replayed(tracker, [kept])) == (not removed)
