import time

import pytest
from botocore.awsrequest import AWSResponse

from newsdigest.errors import StoreError
from newsdigest.store.aws import client
from newsdigest.store.dynamodb import DynamoTable
from newsdigest.usage import Usage

ROWS = {str(n): {"n": n} for n in range(5)}


@pytest.fixture
def dynamodb(aws, monkeypatch):
    monkeypatch.setattr(time, "sleep", lambda _: None)
    return client("dynamodb")


@pytest.fixture
def usage():
    return Usage()


@pytest.fixture
def table(aws, dynamodb, usage):
    return DynamoTable(dynamodb, aws.tables["state"], usage)


def test_unprocessed_items_and_keys_are_sent_again(dynamodb, table, usage, monkeypatch):
    write, get = dynamodb.batch_write_item, dynamodb.batch_get_item

    def write_one(**request):
        [(name, (first, *rest))] = request["RequestItems"].items()
        return write(RequestItems={name: [first]}) | {"UnprocessedItems": {name: rest} if rest else {}}

    def get_one(**request):
        [(name, wanted)] = request["RequestItems"].items()
        first, *rest = wanted["Keys"]
        return get(RequestItems={name: {"Keys": [first]}}) | {"UnprocessedKeys": {name: {"Keys": rest}} if rest else {}}

    monkeypatch.setattr(dynamodb, "batch_write_item", write_one)
    monkeypatch.setattr(dynamodb, "batch_get_item", get_one)
    table.put_many("p", ROWS)

    assert {key: row.value for key, row in table.get_many("p", ROWS).items()} == ROWS
    assert usage.as_json()["dynamodb_calls"] == 10


def test_items_that_are_never_processed_are_an_error(dynamodb, table, monkeypatch):
    monkeypatch.setattr(dynamodb, "batch_write_item", lambda **request: {"UnprocessedItems": request["RequestItems"]})

    with pytest.raises(StoreError, match="kept throttling"):
        table.put_many("p", ROWS)


def test_a_throttled_call_is_retried(dynamodb, table):
    def throttle(request, **_):
        if not refusals:
            return None
        reply = AWSResponse(request.url, 400, {}, None)
        reply._content = b'{"__type": "%s"}' % refusals.pop()
        return reply

    refusals = [b"ProvisionedThroughputExceededException", b"ThrottlingException"]
    dynamodb.meta.events.register("before-send", throttle)

    version = table.put("p", "k", {}, expected=None)

    assert (refusals, table.query("p")["k"].version) == ([], version)


def test_a_conditional_write_repeated_after_a_lost_reply_succeeds(dynamodb, table, monkeypatch):
    put = dynamodb.put_item
    monkeypatch.setattr(dynamodb, "put_item", lambda **request: put(**request) and put(**request))

    version = table.put("p", "k", {}, expected=table.put("p", "k", {}, expected=None))

    assert table.query("p")["k"].version == version
