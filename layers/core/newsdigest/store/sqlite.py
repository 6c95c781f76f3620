"""Tables in one SQLite file that only its owner can read."""

import json
import secrets
import sqlite3
from collections.abc import Iterable, Iterator, Mapping
from contextlib import closing, contextmanager
from pathlib import Path

from newsdigest.errors import ConflictError, StoreError
from newsdigest.store.table import FORMAT, Json, Row, read_row

SCHEMA = """CREATE TABLE IF NOT EXISTS rows (
    name TEXT, pk TEXT, sk TEXT, format INTEGER, value TEXT, version TEXT, PRIMARY KEY (name, pk, sk)
) WITHOUT ROWID"""
SELECT = "SELECT sk, format, value, version FROM rows WHERE name = ? AND pk = ?"
REPLACE = "INSERT OR REPLACE INTO rows VALUES (?, ?, ?, ?, ?, ?)"


class SqliteTable:
    def __init__(self, path: Path, name: str) -> None:
        self._path = path
        self._name = name

    def get_many(self, partition: str, keys: Iterable[str]) -> dict[str, Row]:
        return self._select("AND sk IN (SELECT value FROM json_each(?))", partition, json.dumps(list(keys)))

    def query(self, partition: str, *, last: int | None = None) -> dict[str, Row]:
        newest_first = self._select("ORDER BY sk DESC LIMIT ?", partition, -1 if last is None else last)
        return dict(reversed(newest_first.items()))

    def put(self, partition: str, key: str, value: Json, *, expected: str | None) -> str:
        version = secrets.token_hex(8)
        with self._transaction() as database:
            database.execute("BEGIN IMMEDIATE")
            current = database.execute(f"{SELECT} AND sk = ?", (self._name, partition, key)).fetchone()
            if (current[-1] if current else None) != expected:
                raise ConflictError(f"Another process changed {partition} {key} first.")
            database.execute(REPLACE, (self._name, partition, key, FORMAT, json.dumps(value), version))
        return version

    def put_many(self, partition: str, values: Mapping[str, Json]) -> None:
        version = secrets.token_hex(8)
        rows = ((self._name, partition, key, FORMAT, json.dumps(value), version) for key, value in values.items())
        with self._transaction() as database:
            database.executemany(REPLACE, rows)

    def delete(self, partition: str, keys: Iterable[str]) -> None:
        with self._transaction() as database:
            database.executemany(
                "DELETE FROM rows WHERE name = ? AND pk = ? AND sk = ?", ((self._name, partition, key) for key in keys)
            )

    def _select(self, clause: str, partition: str, argument: object) -> dict[str, Row]:
        with self._transaction() as database:
            found = database.execute(f"{SELECT} {clause}", (self._name, partition, argument))
            return {key: read_row(*row) for key, *row in found}

    @contextmanager
    def _transaction(self) -> Iterator[sqlite3.Connection]:
        """A connection per call costs microseconds, and lets any thread use the table."""
        try:
            if not self._path.exists():
                self._path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
                self._path.touch(mode=0o600)
            with closing(sqlite3.connect(self._path, timeout=30)) as database, database:
                database.execute(SCHEMA)
                yield database
        except (sqlite3.Error, OSError) as error:
            raise StoreError(f"Could not use {self._path}: {error}.") from error
