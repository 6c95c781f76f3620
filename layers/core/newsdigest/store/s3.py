"""Blobs in an S3 bucket."""

from typing import Any

from newsdigest.errors import NotFoundError
from newsdigest.store.aws import aws_errors


class BucketBlobs:
    def __init__(self, client: Any, bucket: str) -> None:
        self._client = client
        self._bucket = bucket

    def get(self, name: str) -> bytes:
        with aws_errors(f"read {self.locate(name)}"):
            try:
                return bytes(self._client.get_object(Bucket=self._bucket, Key=name)["Body"].read())
            except self._client.exceptions.NoSuchKey:
                raise NotFoundError(f"{self.locate(name)} does not exist.") from None

    def put(self, name: str, data: bytes) -> None:
        with aws_errors(f"write {self.locate(name)}"):
            self._client.put_object(Bucket=self._bucket, Key=name, Body=data)

    def names(self, folder: str) -> list[str]:
        with aws_errors(f"list {self.locate(folder)}"):
            paginator = self._client.get_paginator("list_objects_v2")
            pages = paginator.paginate(Bucket=self._bucket, Prefix=f"{folder}/", Delimiter="/")
            return sorted(entry["Key"] for page in pages for entry in page.get("Contents", []))

    def delete(self, name: str) -> None:
        with aws_errors(f"delete {self.locate(name)}"):
            self._client.delete_object(Bucket=self._bucket, Key=name)

    def locate(self, name: str) -> str:
        return f"s3://{self._bucket}/{name}"
