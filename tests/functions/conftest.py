"""The functions as Lambda would call them, in this process."""

import json
import uuid
from types import SimpleNamespace

import pytest

from functions.digest import app as digest
from tests.fakes.week import benchmark_week


@pytest.fixture
def invoke(deployed, aws, monkeypatch):
    for name, value in aws.function_environment.items():
        monkeypatch.setenv(name, value)

    def call(event, seconds=900, request_id=None, function=digest):
        context = SimpleNamespace(
            aws_request_id=request_id or str(uuid.uuid4()), get_remaining_time_in_millis=lambda: seconds * 1000
        )
        return json.loads(json.dumps(function.handler(event, context)))

    return call


@pytest.fixture
def week(gmail, clock):
    """Two AI issues, six other bulk messages and two personal ones."""
    mails = list(benchmark_week(clock.now(), scale=0.02))
    for mail in mails:
        gmail.add(mail.raw, mail.date, mail.labels)
    return mails


@pytest.fixture
def printed(capsys, caplog):
    """Gives all that would have reached CloudWatch since the last call."""

    def read():
        text = "".join(capsys.readouterr()) + "\n".join(map(digest.logger.registered_formatter.format, ours()))
        caplog.clear()
        return text

    def ours():
        return [record for record in caplog.records if record.name != "werkzeug"]

    return read
