"""What a digest holds, between its composing and its rendering."""

from dataclasses import dataclass, field
from datetime import date
from typing import Any


@dataclass(frozen=True)
class Source:
    publication: str
    message_id: str
    gmail_id: str | None = None


@dataclass(frozen=True)
class Story:
    title: str
    summary: str
    url: str | None
    sources: tuple[Source, ...]


@dataclass(frozen=True)
class Digest:
    stories: tuple[Story, ...] = ()  # in reading order: the main stories, then the briefs
    unique_stories: dict[str, int] = field(default_factory=dict)  # by message id: those no other publication had
    memory: dict[str, Any] = field(default_factory=dict)  # JSON by which later digests know these stories again


@dataclass(frozen=True)
class Footer:
    """What the run did, for the digest to own up to."""

    mode: str  # weekly, cleanup or historical
    first_day: date
    last_day: date
    issues_read: int
    publications: int
    archived: tuple[tuple[str, int], ...]  # sender's name and count, most first
    failures: tuple[str, ...]  # one sentence each
    cost_usd: float
    undo_command: str | None  # None when nothing really moves (files, a dry run): `archived` is then what would
    account: str | None = None  # the Gmail address, for links to messages


@dataclass(frozen=True)
class Rendered:
    subject: str
    html: str
    text: str
