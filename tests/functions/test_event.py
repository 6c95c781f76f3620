import json
from datetime import date

import pytest

from functions.digest.app import handler
from functions.digest.event import read_event
from newsdigest.pipeline.request import Request
from tests.fakes.template import ROOT, resources

MARCH = {"mode": "historical", "startDate": "2026-03-01", "endDate": "2026-03-31"}


class Context:
    aws_request_id = "request-1"


def sample(name):
    return json.loads((ROOT / "events" / f"{name}.json").read_text())


@pytest.mark.parametrize(
    ("event", "request_"),
    [
        ({}, Request()),
        (sample("weekly"), Request()),
        (sample("scheduled"), Request()),
        (sample("dry-run"), Request(dry_run=True)),
        (sample("cleanup"), Request("cleanup")),
        (sample("historical"), Request("historical", date(2026, 3, 1), date(2026, 3, 31))),
        (sample("scheduled") | {"dryRun": True}, Request(dry_run=True)),
    ],
)
def test_events_are_read_and_survive_the_state_machine(event, request_):
    job = read_event(event, "request-1")
    later = read_event(job.next_event(), "request-2")
    assert job.request == later.request == request_
    assert (later.trigger, later.slice) == (job.trigger, 1)


@pytest.mark.parametrize(
    ("event", "field"),
    [
        ({"mode": "daily"}, "mode"),
        ({"mode": ["weekly"]}, "mode"),
        ({"dryRun": "true"}, "dryRun"),
        ({"dry_run": True}, "dry_run"),
        ({"startDate": "2026-03-01"}, "startDate"),
        ({"mode": "cleanup", "endDate": "2026-03-01"}, "endDate"),
        ({"mode": "historical", "startDate": "2026-03-01"}, "endDate"),
        (MARCH | {"startDate": "2026-02-30"}, "startDate"),
        (MARCH | {"endDate": 20260331}, "endDate"),
        (MARCH | {"startDate": "2026-04-01"}, "startDate"),
        ({"job": {"slice": 1}}, "job"),
        ({"scheduledTime": "x" * 5000}, "scheduledTime"),
    ],
)
def test_a_wrong_event_names_its_field_before_any_work(event, field):
    """There is no stack here, so any work would fail."""
    error = handler(event, Context)["error"]
    assert error["type"] == "WRONG_USAGE"
    assert error["message"].startswith(f"{field}: ")


@pytest.mark.parametrize("event", [None, "weekly", []])
def test_an_event_must_be_an_object(event):
    assert "JSON object" in handler(event, Context)["error"]["message"]


def test_a_misspelt_field_gets_a_suggestion():
    assert "Did you mean dryRun?" in handler({"dryrun": True}, Context)["error"]["message"]


def test_the_schedules_own_event_has_one_trigger_for_each_time():
    text = resources("AWS::Serverless::Function")["DigestFunction"]["Events"]["Weekly"]["Properties"]["Input"]

    def trigger(time, request_id, **more):
        return read_event(json.loads(text.replace("<aws.scheduler.scheduled-time>", time)) | more, request_id).trigger

    first = trigger("2026-03-02T07:00:00Z", "a")
    assert first == trigger("2026-03-02T07:00:00Z", "b")
    assert first != trigger("2026-03-09T07:00:00Z", "a")
    assert first != trigger("2026-03-02T07:00:00Z", "a", mode="cleanup")
    assert first != trigger("2026-03-02T07:00:00Z", "a", dryRun=True)
