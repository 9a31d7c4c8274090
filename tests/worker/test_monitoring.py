"""The dashboard and the alert rules, against Prometheus itself."""

import json
import re
import shutil
import subprocess
import sys
from contextlib import suppress
from math import isfinite
from pathlib import Path
from urllib.parse import urlencode
from urllib.request import ProxyHandler, build_opener

import pytest
import yaml

from belieftrack import Domain
from belieftrack.offline.logs import write_events
from belieftrack.offline.simulate import Noise, simulate, write_domain
from belieftrack_worker.processes import Child, free_port
from deploy.grafana.build import TARGET, build
from tests.worker.rig import Rig, wait_until

ROOT = Path(__file__).parents[2]
PROMETHEUS = ROOT / "deploy/prometheus"
GROUPS = yaml.safe_load((PROMETHEUS / "alerts.yml").read_text())["groups"]
RULES = [rule for group in GROUPS for rule in group["rules"]]
needs_prometheus = pytest.mark.skipif(
    not (shutil.which("prometheus") and shutil.which("promtool")), reason="needs Prometheus"
)


def test_the_dashboard_is_what_its_source_builds():
    assert TARGET.read_text() == build(), "run python -m deploy.grafana.build"


def test_every_alert_has_a_test_and_a_runbook_entry():
    alerts = {rule["alert"]: rule["annotations"]["runbook"] for rule in RULES if "alert" in rule}
    tests = "".join(path.read_text() for path in PROMETHEUS.glob("*.test.yml"))
    entries = re.findall(r"^### (\w+)$", (ROOT / "docs/runbook.md").read_text(), re.MULTILINE)
    assert alerts.keys() == set(re.findall(r'alertname="(\w+)"', tests))
    assert alerts == {name: f"docs/runbook.md#{name.lower()}" for name in entries}


@needs_prometheus
def test_promtool_passes_the_rules():
    tests = sorted(PROMETHEUS.glob("*.test.yml"))
    subprocess.run(["promtool", "check", "config", PROMETHEUS / "prometheus.yml"], check=True)
    subprocess.run(["promtool", "test", "rules", *tests], check=True)


def start_prometheus(rig):
    """The shipped configuration, with the workers' addresses in place of DNS."""
    config = yaml.safe_load((PROMETHEUS / "prometheus.yml").read_text())
    config["global"]["scrape_interval"] = "500ms"
    config["rule_files"] = [str(PROMETHEUS / name) for name in config["rule_files"]]
    [job] = config["scrape_configs"]
    del job["dns_sd_configs"]
    job["static_configs"] = [{"targets": [f"127.0.0.1:{worker.port}" for worker in rig.workers]}]
    (rig.folder / "prometheus.yml").write_text(yaml.safe_dump(config))
    address = f"127.0.0.1:{free_port()}"
    command = [
        "prometheus",
        f"--config.file={rig.folder}/prometheus.yml",
        f"--storage.tsdb.path={rig.folder}/tsdb",
        f"--web.listen-address={address}",
    ]
    rig.callback(Child(command, rig.folder / "prometheus.log").stop, 0)

    def query(expression):
        url = f"http://{address}/api/v1/query?{urlencode({'query': expression})}"
        with suppress(OSError), build_opener(ProxyHandler({})).open(url) as response:
            values = (float(series["value"][1]) for series in json.load(response)["data"]["result"])
            return list(filter(isfinite, values))
        return []

    return query


@needs_prometheus
def test_every_panel_has_data_from_real_workers(connection, topics, tmp_path):
    domain, calls = write_domain(tmp_path / "domain", 500), tmp_path / "calls.jsonl"
    write_events(calls, simulate(Domain.load(domain), 20, noise=Noise(length=5)))
    panels = [panel for panel in json.loads(TARGET.read_text())["panels"] if panel["type"] != "row"]
    variables = {"$job": "belieftrack", "$instance": ".*", "$__rate_interval": "1m"}
    wanted = {
        re.sub(r"\$\w+", lambda found: variables[found[0]], target["expr"])
        for panel in panels
        for target in panel["targets"]
    }
    assert len(wanted) >= len(panels) - 2 > 20
    alerts = (re.findall(r"(?<![:\w])belieftrack_\w+(?:\{.*?\})?", rule["expr"]) for rule in RULES)
    wanted.update(*alerts)

    with Rig(connection, topics, tmp_path) as rig:
        workers = [rig.worker(domain), rig.worker(domain)]
        query = start_prometheus(rig)
        wait_until(lambda: all(worker.is_ready() for worker in workers))
        kafka = [f"--brokers={connection.brokers}", f"--prefix={topics.prefix}"]
        generator = [sys.executable, "-m", "belieftrack_worker", "send", calls, "--repeat"]
        rig.callback(Child([*generator, "--rate=200", *kafka], tmp_path / "send.log").stop, 0)
        # Both workers, and the generator's second round of new dialogs.
        wait_until(lambda: len(query("belieftrack_turns_total > 60")) == 2)
        assert [expression for expression in wanted if not query(expression)] == []
        assert query("sum(belieftrack_repeated_events_total)") == [0]
