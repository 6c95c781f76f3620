"""AWS clients that retry alike and fail with our errors."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import boto3
from botocore.config import Config
from botocore.exceptions import BotoCoreError, ClientError

from newsdigest.errors import StoreError


def client(service: str) -> Any:
    """Standard mode retries throttling, 5xx and lost connections, with backoff."""
    with aws_errors(f"reach {service}"):
        config = Config(retries={"mode": "standard", "max_attempts": 8}, connect_timeout=10)
        return boto3.client(service, config=config)


@contextmanager
def aws_errors(action: str) -> Iterator[None]:
    try:
        yield
    except (BotoCoreError, ClientError) as error:
        raise StoreError(f"Could not {action}: {error}") from error
