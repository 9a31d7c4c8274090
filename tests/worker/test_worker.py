import pytest

from belieftrack import Tracker
from belieftrack.offline.simulate import simulate, write_domain
from tests.worker.rig import Rig, replayed, wait_until


@pytest.fixture
def rig(connection, topics, tmp_path):
    with Rig(connection, topics, tmp_path) as rig:
        yield rig


def test_generated_calls_through_two_workers_give_the_beliefs_of_replay(rig, tmp_path):
    domain = write_domain(tmp_path / "domain", 20_000)
    tracker = Tracker.load(domain)
    workers = [rig.worker(domain), rig.worker(domain)]
    events = list(simulate(tracker.domain, 500))
    expected = replayed(tracker, events)
    wait_until(lambda: all(w.is_ready() and w.metric("assigned_partitions") == 2 for w in workers))
    rig.send(events)
    rig.assert_beliefs(expected)
    assert len(rig.beliefs.records) == len(expected)
    assert all(worker.metric("turns_total") > 100 for worker in workers)
    assert [worker.stop() for worker in workers] == [0, 0]
    print(workers[0].log.read_text())
