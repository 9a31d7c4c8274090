from uuid import uuid4

import pytest

from belieftrack_worker.broker import LocalBroker
from belieftrack_worker.cluster.connection import Connection
from belieftrack_worker.cluster.topics import Topics


@pytest.fixture(scope="session")
def broker(tmp_path_factory):
    """One Kafka for each test process. A test that stops a broker must start its own."""
    local = LocalBroker(tmp_path_factory.mktemp("kafka"))
    local.start()
    yield local
    local.kill()


@pytest.fixture
def connection(broker):
    return Connection(broker.address)


@pytest.fixture
def topics():
    """Names that no other test uses. The topics are not yet created."""
    return Topics(f"test-{uuid4().hex[:8]}")
