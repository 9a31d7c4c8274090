import time

from belieftrack import decode_event, encode
from belieftrack.messages import AsrResult, SystemAction, TurnTimeout
from belieftrack_worker.routing import home_partition
from tests.worker.rig import replayed, wait_until


def timeouts_written(rig):
    records = [record for topic in rig.topics.inputs for record in rig.reader(topic).read()]
    return [r for r in records if isinstance(decode_event(r.value), TurnTimeout)]


def test_a_missing_event_is_timed_out_and_dead_lettered_when_it_comes(rig, domain, tracker, calls):
    worker, events = rig.worker(domain, "--turn-wait", 0.5).wait_ready(), calls(1)
    result, action = events.pop(7), events.pop(2)  # the last result, and the second action
    rig.send(events)
    expected = replayed(tracker, events)
    rig.assert_beliefs(expected)

    key = action.dialog_id.encode()
    home = home_partition(key, rig.partitions)
    assert [
        (r.topic, r.partition, r.key, decode_event(r.value)) for r in timeouts_written(rig)
    ] == [
        (rig.topics.system_actions, home, key, TurnTimeout(action.dialog_id, 1, "system_action")),
        (rig.topics.asr_results, home, key, TurnTimeout(action.dialog_id, 3, "asr_result")),
    ]
    rig.send([action, result])
    assert rig.settle() == expected
    assert {letter.value for letter in rig.dead_letters.read()} == {encode(action), encode(result)}
    assert worker.metric("late_events_total") == worker.metric("turn_timeouts_total") == 2


def test_the_next_owner_takes_over_a_wait(rig, domain, tracker, calls):
    first, events = rig.worker(domain, "--turn-wait", 600), calls(1)[1:]
    rig.send(events)
    assert not rig.settle()
    wait_until(lambda: first.metric("waiting_dialogs") == 1)
    first.stop()
    rig.worker(domain, "--turn-wait", 0.1, "--dialog-ttl", 0.1)
    rig.assert_beliefs(replayed(tracker, events))


def test_a_backlog_causes_no_timeout(rig, domain, tracker, calls):
    events = calls(150)
    rig.send(event for event in events if isinstance(event, AsrResult))
    rig.send(event for event in events if not isinstance(event, AsrResult))
    rig.worker(domain, "--turn-wait", 0.01, "--dialog-ttl", 0.01, altered=["is_slow"])
    assert rig.settle() == replayed(tracker, events)
    assert not timeouts_written(rig)


def test_a_backlog_in_the_worker_that_must_reroute_causes_no_timeout(rig, domain, tracker, calls):
    options = ("--turn-wait", 0.1, "--session-timeout", 60)
    awake, stalled = rig.worker(domain, *options), rig.worker(domain, *options)
    rig.wait_balanced(awake, stalled)
    stalled.freeze()
    elsewhere = stalled.partitions()[0]
    events = calls(20)
    rig.send([event for event in events if isinstance(event, SystemAction)], partition=elsewhere)
    rig.send(event for event in events if not isinstance(event, SystemAction))
    wait_until(lambda: awake.metric("waiting_dialogs"))
    time.sleep(1.5)
    stalled.thaw()
    assert rig.settle() == replayed(tracker, events)
    assert not timeouts_written(rig)
