from belieftrack.messages import DialogEnd
from tests.worker.rig import replayed, wait_until


def dialogs_in_changelog(rig):
    latest = {record.key: record.value for record in rig.reader(rig.topics.changelog).read()}
    return {key for key, value in latest.items() if value and key.startswith(b"call-")}


def test_ended_and_abandoned_dialogs_leave_the_table_and_the_changelog(rig, domain, calls):
    first = rig.worker(domain)
    rig.send(calls(10) + [event for event in calls(5, seed=1) if not isinstance(event, DialogEnd)])
    rig.settle()
    wait_until(lambda: (first.metric("stored_dialogs"), first.metric("live_dialogs")) == (15, 5))
    assert len(dialogs_in_changelog(rig)) == 15
    first.stop()

    second = rig.worker(domain, "--dialog-ttl", 0.5)
    rig.send(calls(5, seed=2))
    wait_until(lambda: second.metric("expired_dialogs_total") == 20)
    wait_until(lambda: second.metric("stored_dialogs") == second.metric("live_dialogs") == 0)
    wait_until(lambda: not dialogs_in_changelog(rig))
    rig.compact()
    assert not any(b"call-" in (r.value or b"") for r in rig.reader(rig.topics.changelog).read())


def test_a_stale_disk_does_not_bring_an_expired_dialog_back(rig, domain, tracker, calls):
    events = calls(1)
    stale = rig.worker(domain, "--turn-wait", 600)
    rig.send(events[1:])
    rig.settle()
    stale.stop()

    other = rig.worker(domain, "--dialog-ttl", 0.5)
    rig.send(events[:1])
    wait_until(lambda: other.metric("expired_dialogs_total") and not dialogs_in_changelog(rig))
    other.stop()
    rig.configure(rig.topics.changelog, delete_retention_ms=0)
    wait_until(
        lambda: (
            rig.compact()
            or not any(
                record.key.startswith(b"call-")
                for record in rig.reader(rig.topics.changelog).read()
            )
        )
    )

    stale.command += ["--turn-wait", 0.01]
    stale.start()
    wait_until(lambda: stale.metric("expired_dialogs_total"))
    assert rig.settle() == replayed(tracker, events)
