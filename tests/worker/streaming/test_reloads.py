import psycopg

from belieftrack import Model, Tracker, encode
from belieftrack.concepts import ConceptModel
from belieftrack.messages.codec import decode_belief
from tests.calls import chances, inform, request, result
from tests.domain.postgres import postgres_server
from tests.worker.rig import wait_until

DOMAIN = """
[directory]
source = "people.csv"
id = "id"
[slots.first]
column = "first"
[slots.last]
column = "last"
"""
ROWS = ["id,first,last", "a,Ann,Lee", "b,Ann,Ray", "c,Bo,Ray"]


def test_a_live_call_moves_to_each_directory_and_model_that_loads(rig, tmp_path):
    domain, people, model = (tmp_path / name for name in ("domain.toml", "people.csv", "model"))
    domain.write_text(DOMAIN)
    people.write_text("\n".join(ROWS))
    model.write_bytes(Model().to_json())
    worker = rig.worker(domain, "--model", model, "--reload-interval", 0.1)
    states = [None]

    def next_turn(tracker):
        """The listings in the belief, which must be the one that this tracker gives."""
        number = len(states) - 1
        event = result(number, request("first"), (0.8, inform(first="Ann")))
        state, [belief] = tracker.step(states[-1], event)
        states.append(state)
        rig.send([event])
        record = rig.beliefs.read(number + 1)[-1]
        assert record.value == encode(belief)
        names = {
            "directory": tracker.domain.directory.fingerprint,
            "model": f"{tracker.model.fingerprint}-{tracker.domain.fingerprint}",
        }
        assert {name: dict(record.headers)[name].decode() for name in names} == names
        assert worker.metric("version_info", **names) == 1
        return {listing.id for listing in decode_belief(record.value).listings}

    first = Tracker.load(domain, model)
    assert {"a", "b"} <= next_turn(first)

    people.write_text("id,surname\n1,Lee\n")
    wait_until(lambda: worker.metric("reload_failed"))
    assert "people.csv" in worker.log.read_text()
    assert {"a", "b"} <= next_turn(first)

    people.write_text("\n".join([ROWS[0], "d,Ann,Fox", *ROWS[2:]]))
    model.write_bytes(Model(concepts=ConceptModel(m=1)).to_json())
    wait_until(lambda: worker.metric("reloads_total", outcome="ok"))
    second = Tracker.load(domain, model)
    assert second.model.fingerprint != first.model.fingerprint
    listings = next_turn(second)
    assert "a" not in listings
    assert {"b", "d"} <= listings
    assert not worker.metric("reload_failed")

    domain.write_text(DOMAIN + "[advice]\nrisk = 0.2")
    wait_until(lambda: worker.metric("reloads_total", outcome="ok") == 2)
    next_turn(Tracker.load(domain, model))
    before, after = (dict(record.headers) for record in rig.beliefs.records[-2:])
    assert before["directory"] == after["directory"]
    assert before["model"] != after["model"]
    assert worker.metric("rebalances_total") == 1


def test_a_customer_erased_from_postgresql_leaves_a_live_call(rig, tmp_path):
    with postgres_server() as address, psycopg.connect(address, autocommit=True) as db:
        db.execute("CREATE TABLE people (id text, first text, last text)")
        db.execute("INSERT INTO people VALUES ('a', 'Ann', 'Lee'), ('b', 'Ann', 'Ray')")
        domain = tmp_path / "domain.toml"
        domain.write_text(DOMAIN.replace('"people.csv"', f'"{address}"\ntable = "people"'))
        worker = rig.worker(domain, "--reload-interval", 0.1)
        rig.send([result(0, request("first"), (0.8, inform(first="Ann")))])
        rig.beliefs.read(1)
        db.execute("DELETE FROM people WHERE id = 'a'")
        wait_until(lambda: worker.metric("reloads_total", outcome="ok"))
        rig.send([result(1, request("first"), (0.8, inform(first="Ann")))])
        beliefs = [decode_belief(record.value) for record in rig.beliefs.read(2)]
    assert [set(chances(belief)) for belief in beliefs] == [{"a", "b"}, {"b"}]
    assert "SECRET" not in worker.log.read_text()
