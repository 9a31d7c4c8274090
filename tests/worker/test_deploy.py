"""The deployment files agree with the command line and with Kubernetes' schemas."""

import re
import subprocess
import sys
from pathlib import Path

import click
import pytest
import yaml
from kubernetes_validate import validate

from belieftrack_worker.cli import main
from belieftrack_worker.cluster.topics import DEFAULT_PARTITIONS
from belieftrack_worker.streaming.settings import Settings

ROOT = Path(__file__).parents[2]
FILES = [
    ROOT / "docker-compose.yml",
    ROOT / "deploy/Dockerfile",
    ROOT / "deploy/prometheus/prometheus.yml",
    *(ROOT / "deploy/kubernetes").iterdir(),
]
TEXT = "\n".join(path.read_text() for path in FILES)


def command(name):
    return main.get_command(click.Context(main), name)


def manifests(name):
    return list(yaml.safe_load_all((ROOT / "deploy/kubernetes" / name).read_text()))


def test_every_variable_is_an_option_of_the_worker():
    known = {option.envvar for option in command("worker").params} | {"BELIEFTRACK_CACHE_DIR"}
    assert set(re.findall(r"BELIEFTRACK_[A-Z_]+", TEXT)) <= known


def test_the_metrics_port_is_the_workers_default():
    ports = re.findall(r"(?:\bport\b|containerPort|EXPOSE)\W+(\d+)|:(\d+)/readyz", TEXT)
    assert {int(a or b) for a, b in ports} == {Settings.metrics_port}


@pytest.mark.parametrize("service", ["example", "worker", "calls"])
def test_a_service_runs_a_command_that_parses(service, tmp_path):
    for name in ("domain.toml", "calls.jsonl"):
        (tmp_path / name).touch()
    line = yaml.safe_load(FILES[0].read_text())["services"][service]["command"]
    name, *arguments = re.sub(" /domain", f" {tmp_path}", line).split()
    assert command(name).make_context(name, arguments).params


def test_the_image_needs_none_of_the_packages_that_it_leaves_out(tmp_path):
    modules = {"fonttools": "fontTools", "pillow": "PIL"}
    left_out = [modules.get(name, name) for name in re.search('LEAVE_OUT="(.*)"', TEXT)[1].split()]
    code = f"""
import sys
sys.modules.update(dict.fromkeys({left_out}))
import belieftrack_worker.streaming.worker
from belieftrack_worker.cli import main
main("simulate . --rows 50 --dialogs 1 --length 3 --text".split(), standalone_mode=False)
main("replay domain.toml calls.jsonl".split())
"""
    assert b'"listings"' in subprocess.check_output([sys.executable, "-c", code], cwd=tmp_path)


def test_the_manifests_fit_kubernetes_schemas():
    kinds = [
        validate(manifest, "1.32", strict=True) and manifest["kind"]
        for manifest in manifests("workers.yaml")
    ]
    assert kinds == ["StatefulSet", "PersistentVolumeClaim", "Service", "PodDisruptionBudget"]


def test_the_autoscaler_stops_at_a_worker_a_partition():
    [scaler] = manifests("autoscaling.yaml")
    assert scaler["spec"]["maxReplicaCount"] == DEFAULT_PARTITIONS
