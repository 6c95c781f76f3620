"""Each function's role allows every AWS call that the function makes, and nothing that it does not."""

from contextlib import contextmanager
from fnmatch import fnmatchcase

import pytest
from botocore.client import BaseClient

from functions.health import app as health
from tests.fakes.template import ACCOUNT, REGION, resources


@pytest.fixture
def recording(monkeypatch):
    @contextmanager
    def record(calls):
        send = BaseClient._make_api_call

        def spy(client, operation, request):
            calls.update(needed(client.meta.service_model.signing_name, operation, request))
            return send(client, operation, request)

        with monkeypatch.context() as patch:
            patch.setattr(BaseClient, "_make_api_call", spy)
            yield

    return record


def needed(service, operation, request):
    """The actions and resources that IAM checks for a call."""
    action, place = f"{service}:{operation}", f"arn:aws:{service}:{REGION}:{ACCOUNT}"
    match service:
        case "dynamodb":
            return [(action, f"{place}:table/{name}") for name in request.get("RequestItems") or [request["TableName"]]]
        case "s3" if operation == "ListObjectsV2":
            return [("s3:ListBucket", f"arn:aws:s3:::{request['Bucket']}")]
        case "s3":
            return [(action, f"arn:aws:s3:::{request['Bucket']}/{request['Key']}")]
        case "ssm":
            return [(action, f"{place}:parameter{request['Name']}")]
    return [(action, request.get("TopicArn") or request.get("stateMachineArn") or "*")]


def compare(calls, role):
    """The calls that the role would deny, and its grants that no call used."""
    (policy,) = [each for each in resources("AWS::IAM::Role")[role]["Policies"] if each["PolicyName"] == "code"]
    grants = {
        (action, resource)
        for statement in policy["PolicyDocument"]["Statement"]
        for action in listed(statement["Action"])
        for resource in listed(statement["Resource"])
    }
    used = {
        (call, grant) for call in calls for grant in grants if call[0] == grant[0] and fnmatchcase(call[1], grant[1])
    }
    return calls - {call for call, _ in used}, grants - {grant for _, grant in used}


def listed(value):
    return value if isinstance(value, list) else [value]


def test_the_digest_functions_role_fits_its_calls(invoke, week, gmail, deployed, clock, recording):
    calls, today = set(), str(clock.now().date())
    with deployed.lease(), recording(calls):
        invoke({})
    with recording(calls):
        invoke({"dryRun": True})
        invoke({})
        for stored in gmail.mail.values():  # the user moves everything back
            stored.labels.add("INBOX")
        clock.sleep(8 * 86400)
        invoke({"mode": "cleanup"})
        invoke({"mode": "historical", "startDate": "2026-03-01", "endDate": today})
        gmail.refresh_token = "another"
        invoke({})
    assert compare(calls, "DigestRole") == (set(), set())


def test_the_health_functions_role_fits_its_calls(invoke, gmail, aws, recording):
    calls = set()
    with recording(calls):
        invoke({}, function=health)
        gmail.refresh_token = "another"
        invoke({}, function=health)
    # Never called, but it is what lets S3 say that config.toml is absent.
    assert compare(calls, "HealthRole") == (set(), {("s3:ListBucket", f"arn:aws:s3:::{aws.bucket}")})
