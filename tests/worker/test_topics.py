import pytest

from belieftrack_worker.cluster.connection import ClusterError, Connection
from belieftrack_worker.cluster.topics import Topics, create_topics, prepare_topics
from belieftrack_worker.processes import free_port


def make(connection, name, partitions):
    with connection.admin() as admin:
        create_topics(admin, {name: {}}, partitions)
        admin.wait_for_topics([name])


def test_missing_topics_are_created_once(connection, topics):
    assert prepare_topics(connection, topics, 2) == dict.fromkeys(topics.settings, 2)
    assert prepare_topics(connection, topics, 5) == dict.fromkeys(topics.settings, 2)


def test_new_topics_follow_the_count_of_an_existing_input(connection, topics):
    make(connection, topics.asr_results, 3)
    assert prepare_topics(connection, topics, 12)[topics.changelog] == 3


def test_unequal_partition_counts_are_refused_by_name(connection, topics):
    make(connection, topics.system_actions, 1)
    make(connection, topics.asr_results, 2)
    with pytest.raises(ClusterError, match=r"system-actions has 1, .*asr-results has 2"):
        prepare_topics(connection, topics)


def test_an_unreachable_broker_is_named():
    address = f"127.0.0.1:{free_port()}"
    with pytest.raises(ClusterError, match=f"Cannot reach Kafka at {address}: connection refused"):
        prepare_topics(Connection(address, timeout=0.1), Topics())


def test_one_live_broker_in_the_list_is_enough(broker):
    assert Connection(f"127.0.0.1:{free_port()}, {broker.address}").check() is None


@pytest.mark.parametrize("brokers", ["", "localhost", "kafka://localhost:9092", "localhost:0"])
def test_a_misspelt_broker_is_refused(brokers):
    with pytest.raises(ClusterError, match="HOST:PORT"):
        Connection(brokers).check()
