"""The functions as Lambda would call them, in this process."""

import json
import uuid
from types import SimpleNamespace

import pytest

from functions.digest import app as digest
from newsdigest.mail.token import VARIABLES, Token, save_token
from newsdigest.workspace import open_workspace


@pytest.fixture
def deployed(aws, gmail, openai, monkeypatch):
    """A stack that is set up, with its secrets in their stores and not in the environment. Gives its workspace."""
    aws.deploy()
    for name, value in aws.function_environment.items():
        monkeypatch.setenv(name, value)
    for name in (*VARIABLES, "OPENAI_API_KEY"):
        monkeypatch.delenv(name)
    aws.client("ssm").put_parameter(Name=aws.outputs["KeyParameter"], Value="sk-fake", Type="SecureString")
    space = open_workspace(aws.stack)
    save_token(space.tables.tokens, Token(*(gmail.environment[name] for name in VARIABLES)))
    return space


@pytest.fixture
def invoke():
    def call(event, seconds=900, request_id=None, function=digest):
        context = SimpleNamespace(
            aws_request_id=request_id or str(uuid.uuid4()), get_remaining_time_in_millis=lambda: seconds * 1000
        )
        return json.loads(json.dumps(function.handler(event, context)))

    return call
