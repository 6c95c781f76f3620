"""Tables in DynamoDB, with string keys `pk` and `sk`."""

import json
import secrets
from collections.abc import Iterable, Mapping
from typing import Any

from more_itertools import chunked
from tenacity import Retrying, stop_after_attempt, wait_random_exponential

from newsdigest.errors import ConflictError, StoreError
from newsdigest.store.aws import aws_errors
from newsdigest.store.table import FORMAT, Json, Row, read_row
from newsdigest.usage import Usage

# https://docs.aws.amazon.com/amazondynamodb/latest/developerguide/Constraints.html
KEYS_PER_GET = 100
ITEMS_PER_WRITE = 25


class DynamoTable:
    def __init__(self, client: Any, name: str, usage: Usage) -> None:
        self._client = client
        self._name = name
        self._usage = usage

    def get_many(self, partition: str, keys: Iterable[str]) -> dict[str, Row]:
        rows: dict[str, Row] = {}
        for some in chunked(dict.fromkeys(keys), KEYS_PER_GET):
            wanted = {"Keys": [_key(partition, key) for key in some], "ConsistentRead": True}
            for reply in self._batch("batch_get_item", wanted, "UnprocessedKeys"):
                rows |= _rows(reply["Responses"].get(self._name, []))
        return rows

    def query(self, partition: str, *, last: int | None = None) -> dict[str, Row]:
        request = {
            "TableName": self._name,
            "KeyConditionExpression": "pk = :pk",
            "ExpressionAttributeValues": {":pk": {"S": partition}},
            "ScanIndexForward": False,
            "ConsistentRead": True,
        }
        rows: dict[str, Row] = {}
        while last is None or len(rows) < last:  # a page ends at 1 MB
            page = self._call("query", **request, **({} if last is None else {"Limit": last - len(rows)}))
            rows |= _rows(page["Items"])
            if "LastEvaluatedKey" not in page:
                break
            request["ExclusiveStartKey"] = page["LastEvaluatedKey"]
        return dict(reversed(rows.items()))

    def put(self, partition: str, key: str, value: Json, *, expected: str | None) -> str:
        item = _item(partition, key, value)
        # The SDK repeats a write whose reply was lost; finding our own version there is a success.
        self._call(
            "put_item",
            TableName=self._name,
            Item=item,
            ConditionExpression=f"{'version = :old' if expected else 'attribute_not_exists(pk)'} OR version = :new",
            ExpressionAttributeValues={":new": item["version"]} | ({":old": {"S": expected}} if expected else {}),
        )
        return str(item["version"]["S"])

    def put_many(self, partition: str, values: Mapping[str, Json]) -> None:
        self._write({"PutRequest": {"Item": _item(partition, key, value)}} for key, value in values.items())

    def delete(self, partition: str, keys: Iterable[str]) -> None:
        self._write({"DeleteRequest": {"Key": _key(partition, key)}} for key in dict.fromkeys(keys))

    def _write(self, requests: Iterable[Json]) -> None:
        for some in chunked(requests, ITEMS_PER_WRITE):
            self._batch("batch_write_item", some, "UnprocessedItems")

    def _batch(self, method: str, work: object, leftover: str) -> list[Json]:
        """A throttled batch succeeds and hands back what it did not do, which the SDK does not retry."""
        replies: list[Json] = []

        def send() -> bool:
            remaining = replies[-1][leftover] if replies else {self._name: work}
            replies.append(self._call(method, RequestItems=remaining))
            return not replies[-1].get(leftover)

        finished = Retrying(
            retry=lambda attempt: bool(attempt.outcome and not attempt.outcome.result()),
            wait=wait_random_exponential(0.05, max=5),
            stop=stop_after_attempt(12),
            retry_error_callback=lambda _: False,
        )(send)
        if not finished:
            raise StoreError(f"DynamoDB kept throttling {self._name}. Run again in a few minutes.")
        return replies

    def _call(self, method: str, **request: object) -> Json:
        self._usage.add(dynamodb_calls=1)
        with aws_errors(f"use the table {self._name}"):
            try:
                reply: Json = getattr(self._client, method)(**request)
            except self._client.exceptions.ConditionalCheckFailedException as error:
                raise ConflictError(f"Another process changed a row of {self._name} first.") from error
        return reply


def _key(partition: str, key: str) -> Json:
    return {"pk": {"S": partition}, "sk": {"S": key}}


def _item(partition: str, key: str, value: Json) -> Json:
    fields = {"format": {"N": str(FORMAT)}, "value": {"S": json.dumps(value)}, "version": {"S": secrets.token_hex(8)}}
    return _key(partition, key) | fields


def _rows(items: list[Json]) -> dict[str, Row]:
    return {i["sk"]["S"]: read_row(int(i["format"]["N"]), i["value"]["S"], i["version"]["S"]) for i in items}
