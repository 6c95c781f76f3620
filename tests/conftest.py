"""Every test gets an empty home, and SDKs that can reach nothing but loopback."""

import gc
import json
import os
import sqlite3
from contextlib import ExitStack, suppress
from dataclasses import dataclass
from functools import cache, lru_cache
from unittest.mock import patch
from urllib.request import getproxies

import pytest
from hypothesis import settings

from newsdigest.aws.workspace import open_stack
from newsdigest.cli import main
from newsdigest.clock import Clock
from newsdigest.mail.gmail.token import VARIABLES
from newsdigest.triage.passages import Classifier
from newsdigest.workspace import local_workspace
from tests.fakes.clock import simulated_clock
from tests.fakes.desktop import FakeDesktop
from tests.fakes.dovecot import Dovecot, why_missing
from tests.fakes.gmail import FakeGmail
from tests.fakes.gmail_imap import FakeGmailImap
from tests.fakes.imap_proxy import ImapProxy
from tests.fakes.openai import FakeOpenAI

settings.register_profile("seeded", derandomize=True, max_examples=150, deadline=None, database=None)
settings.load_profile("seeded")

NOWHERE = "http://127.0.0.1:9"
LOOPBACK = {
    "AWS_EC2_METADATA_DISABLED": "true",
    "AWS_ACCESS_KEY_ID": "testing",
    "AWS_SECRET_ACCESS_KEY": "testing",
    "AWS_DEFAULT_REGION": "us-east-1",
    "AWS_ENDPOINT_URL": NOWHERE,
    "AWS_CONFIG_FILE": os.devnull,
    "AWS_SHARED_CREDENTIALS_FILE": os.devnull,
    "OPENAI_BASE_URL": NOWHERE,
    "NEWSDIGEST_GMAIL_URL": NOWHERE,
    "NEWSDIGEST_TOKEN_URL": NOWHERE,
    "NO_GCE_CHECK": "true",
    "HF_HUB_DISABLE_TELEMETRY": "1",
    "SAM_CLI_TELEMETRY": "0",
    "TZ": "UTC",
}


def pytest_configure():
    """Done before any fixture, so that it covers those of every scope."""
    for name in list(os.environ):
        if name.startswith(("NEWSDIGEST_", "GMAIL_", "OPENAI_", "ANTHROPIC_", "GEMINI_", "OPENROUTER_", "AWS_")):
            del os.environ[name]
    os.environ.update(LOOPBACK)
    # The fakes are never behind a proxy. Told so, requests does not go through every variable at every call.
    os.environ["no_proxy"] = ",".join(["127.0.0.1", *filter(None, [getproxies().get("no")])])
    # For the workers and the commands that tests start. Idle BLAS threads spin, on cores that other workers need.
    os.environ["OPENBLAS_NUM_THREADS"] = "1"


def pytest_collection_finish():
    """Spares the garbage collector going through every imported module again and again."""
    gc.freeze()


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    """CI installs all that the tests need, so there a skipped test is a failure."""
    report = yield
    if report.skipped and not hasattr(report, "wasxfail") and os.environ.get("CI") == "true":
        report.outcome, report.longrepr = "failed", f"CI may skip nothing. {report.longrepr[-1]}"
    return report


@pytest.fixture(scope="session", autouse=True)
def unsynced_writes():
    """Databases and files wait for the disk at each write in case the power fails, which no test can bring about."""
    connect = sqlite3.connect

    def unsynced(path, *arguments, **options):
        database = connect(path, *arguments, **options)
        with suppress(sqlite3.DatabaseError):  # a damaged file is for the product to discover
            database.execute("PRAGMA synchronous = OFF")
            if str(path).endswith("state.db"):
                database.execute("PRAGMA journal_mode = MEMORY")
        return database

    with patch.object(sqlite3, "connect", unsynced), patch.object(os, "fsync", lambda _: None):
        yield


@pytest.fixture(scope="session", autouse=True)
def remembered_passages():
    """The real classifier scores each of the last few hundred messages once, however many runs read it."""
    classify = lru_cache(500)(Classifier.classify)
    with patch.object(Classifier, "classify", lambda self, texts, model: list(classify(self, tuple(texts), model))):
        yield


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    monkeypatch.setenv("NEWSDIGEST_HOME", str(tmp_path / "home"))
    return tmp_path / "home"


@pytest.fixture
def space(home):
    """The local workspace. Ask for it after the fixtures that set variables."""
    return local_workspace(home)


@pytest.fixture
def serve(monkeypatch):
    """Start a fake, and point the product at it."""
    started = []

    def start(fake):
        started.append(fake.start())
        for name, value in fake.environment.items():
            monkeypatch.setenv(name, value)
        return fake

    yield start
    for fake in started:
        fake.stop()


@pytest.fixture
def openai(serve):
    return serve(FakeOpenAI())


@pytest.fixture
def clock(monkeypatch):
    """Every workspace opened from now on shares this clock, on which waiting takes no time."""
    clock = simulated_clock()
    monkeypatch.setattr(Clock, "__init__", lambda self: self.__dict__.update(vars(clock)))
    return clock


@pytest.fixture
def gmail(serve, clock):
    """An empty mailbox under the real quota."""
    return serve(FakeGmail(quota=6000, clock=clock))


@pytest.fixture(scope="session")
def dovecots():
    """Gives the server of a flavour, which is started when it is first asked for."""
    if reason := why_missing():
        pytest.skip(reason)
    with ExitStack() as servers:
        yield cache(lambda flavour: servers.enter_context(Dovecot(flavour)))


@pytest.fixture
def dovecot(request, dovecots):
    """A real IMAP server's empty mailbox, as its owner sees it. Parametrize it indirectly for another flavour."""
    with dovecots(getattr(request, "param", "modern")).mailbox() as mailbox:
        yield mailbox


@pytest.fixture
def imap(dovecot, serve, clock):
    """Points the product at `dovecot`, through a proxy that notes each command and fails on request."""
    return serve(ImapProxy(dovecot.port))


@pytest.fixture
def gmail_imap(gmail, serve):
    """Points the product at `gmail`'s mail by IMAP. Without these variables it is back on the API."""
    return serve(FakeGmailImap(gmail))


@pytest.fixture
def desktop(tmp_path, monkeypatch):
    """Every test that installs a schedule needs this, or it would install it for whoever runs the tests."""
    fake = FakeDesktop(tmp_path / "desktop")
    for name, value in fake.environment.items():
        monkeypatch.setenv(name, value)
    monkeypatch.setattr("newsdigest.schedule.schedulers.IS_MAC", False)
    return fake


@pytest.fixture(scope="session")
def moto_server():
    from tests.fakes.aws import FakeAws  # moto takes a second to import

    fake = FakeAws().start()
    yield fake
    fake.stop()


@pytest.fixture
def aws(moto_server, monkeypatch):
    """The template's tables and bucket, empty. After `aws.deploy()`, `--stack` finds them as `aws.stack`."""
    for name, value in moto_server.environment.items():
        monkeypatch.setenv(name, value)
    yield moto_server
    moto_server.reset()


@pytest.fixture
def deployed(aws, gmail, openai, monkeypatch):
    """The workspace of a stack that is set up: its secrets are in their stores, and not in the environment."""
    for name in (*VARIABLES, "OPENAI_API_KEY"):
        monkeypatch.delenv(name)
    aws.deploy().store_secrets(gmail, openai)
    return open_stack(aws.stack)


@dataclass
class Outcome:
    status: int
    out: str
    err: str

    @property
    def json(self):
        return json.loads(self.out)


@pytest.fixture
def cli(capsys):
    """Run the real command in this process."""

    def call(*arguments):
        capsys.readouterr()
        status = main([str(argument) for argument in arguments])
        return Outcome(status, *capsys.readouterr())

    return call
