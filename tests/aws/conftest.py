"""The builds that the slow tests share."""

import os
import subprocess

import pytest

from tests.aws.processes import ARCHITECTURE, quiet_sam, without_docker
from tests.fakes.template import ROOT


@pytest.fixture(scope="session")
def tool_environment(tmp_path_factory):
    folder = tmp_path_factory.mktemp("sam")
    return quiet_sam(folder) | without_docker(folder)


@pytest.fixture(scope="session")
def make(tool_environment):
    """Run a target as a user would, and give what it printed."""

    def call(*arguments, succeeds=True):
        done = subprocess.run(
            ["make", "--no-print-directory", *arguments],
            cwd=ROOT,
            env=os.environ | tool_environment,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
        )
        print(done.stdout)
        assert (done.returncode == 0) == succeeds
        return done.stdout

    return call


@pytest.fixture(scope="session")
def build(make):
    """For this machine's architecture, so that it can be run."""
    make("build", f"ARCHITECTURE={ARCHITECTURE}")
    return ROOT / ".aws-sam" / ARCHITECTURE
