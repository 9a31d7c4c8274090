import pytest

from belieftrack import Tracker
from belieftrack.messages import Label
from belieftrack.offline.simulate import Noise, Script, simulate, write_domain
from tests.worker.rig import Rig


@pytest.fixture
def rig(connection, topics, tmp_path):
    with Rig(connection, topics, tmp_path) as rig:
        yield rig


@pytest.fixture(scope="session")
def domain(tmp_path_factory):
    return write_domain(tmp_path_factory.mktemp("domain"), 2_000)


@pytest.fixture(scope="session")
def tracker(domain):
    return Tracker.load(domain)


@pytest.fixture(scope="session")
def calls(tracker):
    """Calls of four turns: an action and a result for each, and then the end."""

    def calls(count, seed=0, one_event=False):
        events = simulate(tracker.domain, count, seed, Noise(length=5), Script(one_event=one_event))
        return [event for event in events if not isinstance(event, Label)]

    return calls
