import pytest
from click.testing import CliRunner

from belieftrack_worker.cli import main
from belieftrack_worker.cluster.topics import create_topics, partition_counts, prepare_topics
from belieftrack_worker.processes import free_port

DOMAIN = """
[directory]
source = "customers.csv"
{directory}
[slots.last]
column = "last"
[slots.city]
column = "city"
"""


@pytest.fixture
def doctor(tmp_path, broker, topics):
    def run(*arguments, directory='id = "id"', rows="1,Smith,Leeds\n2,Jones,York\n"):
        (tmp_path / "customers.csv").write_text("id,last,city\n" + rows)
        (tmp_path / "domain.toml").write_text(DOMAIN.format(directory=directory))
        kafka = ["--brokers", broker.address, "--prefix", topics.prefix]
        result = CliRunner().invoke(main, ["doctor", f"{tmp_path}/domain.toml", *kafka, *arguments])
        lines = [line.split(maxsplit=2) for line in result.stdout.splitlines()]
        assert result.exit_code == any(level == "fail" for level, *_ in lines), result.exception
        return lines

    return run


def problems(lines):
    return [line for line in lines if line[0] != "ok"]


def test_a_sound_set_up_passes_and_is_left_alone(doctor, connection, topics):
    lines = doctor()
    subjects = ["domain", "model", "broker", "topics", "permissions"]
    assert [line[:2] for line in lines] == [["ok", subject] for subject in subjects]
    with connection.admin() as admin:
        assert partition_counts(admin, list(topics.settings)) == {}
    prepare_topics(connection, topics, 1)
    assert not problems(doctor())


def test_every_fault_is_found_in_one_run(doctor):
    down = f"127.0.0.1:{free_port()}"
    options = ["--model", __file__, "--brokers", down, "--registry-url", f"http://{down}"]
    lines = doctor(*options, "--connect-timeout=0.1", directory="misspelt = 1")
    subjects = ["domain", "model", "broker", "registry"]
    assert [line[:2] for line in lines] == [["fail", subject] for subject in subjects]


def test_a_missing_language_file_is_laid_on_the_domain(tmp_path):
    (tmp_path / "domain.toml").write_text("language = 'ours.toml'\n[slots.reason]")
    options = ["--brokers", f"127.0.0.1:{free_port()}", "--connect-timeout=0.1"]
    outcome = CliRunner().invoke(main, ["doctor", f"{tmp_path}/domain.toml", *options])
    domain, model, _ = (line.split(maxsplit=2) for line in outcome.stdout.splitlines())
    assert (domain[:2], model[:2]) == (["fail", "domain"], ["ok", "model"])
    assert "ours.toml" in domain[2]


def test_a_risky_domain_is_warned_of(doctor):
    lines = problems(doctor(directory="unlisted = 0", rows="1,Smith,\n2,Jones,\n3,Shah,York\n"))
    assert [text.split(". ")[-1] for *_, text in lines] == [
        "Set `id` in [directory] to a column of stable ids",
        "Set `unlisted` in [directory] above 0",
        "Check its `column`",
    ]


def test_badly_made_topics_are_named(doctor, connection, topics):
    compacted, for_ever = {"cleanup.policy": "compact"}, {"retention.ms": -1}
    with connection.admin() as admin:
        create_topics(admin, {topics.asr_results: compacted, topics.beliefs: for_ever}, 1)
        create_topics(admin, {topics.changelog: {}}, 2)
        admin.wait_for_topics([topics.asr_results, topics.beliefs, topics.changelog])
    found = "\n".join(text for *_, text in problems(doctor()))
    assert f"{topics.asr_results} has 1, {topics.changelog} has 2" in found
    assert f"{topics.asr_results} drops a call's earlier turns" in found
    assert f"{topics.beliefs} keeps callers' data for ever" in found
    assert f"{topics.changelog} keeps every old state" in found
