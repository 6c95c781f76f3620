"""Everything that a command works on, wired together once: settings, stores and clients."""

import os
from collections.abc import Callable, Mapping
from contextlib import AbstractContextManager
from dataclasses import dataclass, field, fields
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from newsdigest.clock import Clock
from newsdigest.config import Settings, default_home, load_settings
from newsdigest.store.blobs import Blobs, FolderBlobs
from newsdigest.store.lease import hold_lease
from newsdigest.store.sqlite import SqliteTable
from newsdigest.store.table import Tables
from newsdigest.usage import Usage

# The clients are slow to import, so each is imported only by the commands that use it.
if TYPE_CHECKING:
    from newsdigest.embeddings import Embedder
    from newsdigest.llm import Llm
    from newsdigest.mail.gmail import Gmail
    from newsdigest.stack import Stack


def _key_from_environment() -> str | None:
    return os.environ.get("OPENAI_API_KEY")


@dataclass(frozen=True)
class Workspace:
    settings: Settings
    tables: Tables
    blobs: Blobs
    home: Path  # on this machine; with a stack it holds only what can be made again
    stack: str | None = None
    openai_key: Callable[[], str | None] = _key_from_environment
    usage: Usage = field(default_factory=Usage)
    clock: Clock = field(default_factory=Clock)

    @cached_property
    def llm(self) -> "Llm | None":
        """None when there is no key: every feature then runs without its LLM steps."""
        from newsdigest.llm import Llm

        key = self.openai_key()
        return Llm(key, self.settings, self.usage) if key else None

    @cached_property
    def embedder(self) -> "Embedder":
        from newsdigest.embeddings import Embedder

        return Embedder(self.settings.model_folder)

    @cached_property
    def gmail(self) -> "Gmail":
        """Raises `AuthError` when there is no token."""
        from newsdigest.mail.gmail import connect

        return connect(self.tables, self.settings, self.usage, self.clock, self.command("auth"))

    def lease(self) -> AbstractContextManager[Callable[[], None]]:
        """Hold this to change the mailbox."""
        local = isinstance(self.blobs, FolderBlobs)
        return hold_lease(self.tables.state, self.clock, self.home / "run.lock" if local else None)

    def command(self, words: str) -> str:
        """What the user would type to run `words` on this same data."""
        return f"newsdigest {words}" + (f" --stack {self.stack}" if self.stack else "")


def local_workspace(home: Path | None = None) -> Workspace:
    home = home or default_home()
    tables = Tables(*(SqliteTable(home / "state.db", table.name) for table in fields(Tables)))
    return Workspace(load_settings(home), tables, FolderBlobs(home), home)


def aws_stores(table_names: Mapping[str, str], bucket: str, usage: Usage) -> tuple[Tables, Blobs]:
    """`table_names` gives the DynamoDB table for each field of `Tables`."""
    from newsdigest.store.aws import client
    from newsdigest.store.dynamodb import DynamoTable
    from newsdigest.store.s3 import BucketBlobs

    dynamodb = client("dynamodb")
    tables = Tables(**{role: DynamoTable(dynamodb, name, usage) for role, name in table_names.items()})
    return tables, BucketBlobs(client("s3"), bucket)


def open_workspace(stack: str | None = None) -> Workspace:
    """The user's local data, or a deployed stack's."""
    if stack is None:
        return local_workspace()
    from newsdigest.stack import CONFIG, find_stack

    home, found = default_home(), find_stack(stack)
    # The bucket's name tells apart stacks of one name in other accounts and regions.
    scratch = home / "stacks" / found.bucket
    return stack_workspace(found, scratch, load_settings(home) if (home / CONFIG).exists() else None)


def stack_workspace(stack: "Stack", home: Path, settings: Settings | None = None) -> Workspace:
    """Without `settings`, those in the stack's copy of config.toml apply."""
    from newsdigest.stack import deployed_settings, read_key

    usage = Usage()
    tables, blobs = aws_stores(stack.tables, stack.bucket, usage)
    settings = settings or deployed_settings(blobs)
    settings = settings.model_copy(update={"timezone": settings.timezone or stack.time_zone})
    return Workspace(
        settings, tables, blobs, home, stack.name, lambda: _key_from_environment() or read_key(stack), usage
    )
