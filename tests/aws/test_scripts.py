"""The decisions in `make build` and `make local`. Docker is never started: stand-ins take its place and SAM's."""

import json
import sys

import pytest

from scripts.build_layer import check_size
from tests.aws import local


def program(path, script):
    path.write_text(f"#!/bin/sh\n{script}\n")
    path.chmod(0o755)
    return path


def test_a_build_over_240_mib_fails(tmp_path):
    with (tmp_path / "sparse").open("wb") as file:
        file.truncate(240 * 2**20)
    check_size([tmp_path])
    (tmp_path / "more").write_text("x")
    with pytest.raises(SystemExit, match="over the limit of 240 MiB"):
        check_size([tmp_path])


@pytest.mark.parametrize(
    ("platform", "docker", "runner"),
    [
        ("darwin", "echo Docker Desktop", "docker"),
        ("linux", "echo Docker Desktop", "docker"),
        ("linux", "echo Debian", "emulator"),
        ("linux", "exit 1", "emulator"),
        ("linux", None, "emulator"),
    ],
)
def test_docker_is_used_where_it_runs_and_can_reach_the_fakes(tmp_path, monkeypatch, platform, docker, runner):
    if docker:
        program(tmp_path / "docker", docker)
    monkeypatch.setenv("PATH", str(tmp_path))
    monkeypatch.setattr(sys, "platform", platform)
    assert local.choose_runner() == runner


def test_a_container_is_pointed_at_the_fakes_and_never_at_the_shells_own_services(tmp_path, monkeypatch):
    template = {"Globals": {"Function": {"Environment": {}}}, "Parameters": {"Architecture": {}}}
    (tmp_path / "template.yaml").write_text(json.dumps(template))
    monkeypatch.setenv("AWS_PROFILE", "real")
    sam = program(tmp_path / "sam", 'echo "a log line"; echo "[$(cat), \\"$OPENAI_BASE_URL$AWS_PROFILE\\"]"')

    reply = local.invoke_in_docker(tmp_path, {"OPENAI_BASE_URL": "http://127.0.0.1:1/v1"}, {"mode": "cleanup"}, sam)

    assert reply == [{"mode": "cleanup"}, ""]
    assert "http://host.docker.internal:1/v1" in (tmp_path / "local-template.json").read_text()
