"""The blob seam, and its local form: files in a folder."""

import os
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Protocol

from newsdigest.errors import NotFoundError, StoreError


class Blobs(Protocol):
    def get(self, name: str) -> bytes:
        """Raises `NotFoundError` if there is none."""

    def put(self, name: str, data: bytes) -> None:
        """Readers see all of it or none."""

    def names(self, folder: str) -> list[str]:
        """The full names directly inside `folder`, sorted."""

    def delete(self, name: str) -> None: ...

    def locate(self, name: str) -> str:
        """A path or an s3:// address to show the user."""


class FolderBlobs:
    def __init__(self, root: Path) -> None:
        self._root = root

    def get(self, name: str) -> bytes:
        with self._file(name) as path:
            try:
                return path.read_bytes()
            except FileNotFoundError:
                raise NotFoundError(f"{path} does not exist.") from None

    def put(self, name: str, data: bytes) -> None:
        with self._file(name) as path:
            self._root.mkdir(mode=0o700, parents=True, exist_ok=True)
            path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
            handle, draft = tempfile.mkstemp(dir=path.parent, prefix=".")
            try:
                with os.fdopen(handle, "wb") as file:
                    file.write(data)
                    file.flush()
                    os.fsync(handle)
                Path(draft).replace(path)
            finally:
                Path(draft).unlink(missing_ok=True)

    def names(self, folder: str) -> list[str]:
        with self._file(folder) as path:
            return sorted(f"{folder}/{file.name}" for file in path.glob("[!.]*") if file.is_file())

    def delete(self, name: str) -> None:
        with self._file(name) as path:
            path.unlink(missing_ok=True)
            with suppress(OSError):  # as in a bucket, a folder lasts only while it holds something
                path.parent.rmdir()

    def locate(self, name: str) -> str:
        return str(self._root / name)

    @contextmanager
    def _file(self, name: str) -> Iterator[Path]:
        try:
            yield self._root / name
        except OSError as error:
            raise StoreError(f"Could not use {self._root / name}: {error.strerror}.") from error
