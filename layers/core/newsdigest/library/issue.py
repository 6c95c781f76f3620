"""An issue of a newsletter, as it is kept after reading."""

from dataclasses import dataclass
from datetime import datetime
from typing import Any, Self


@dataclass(frozen=True)
class Item:
    """One piece of news, one link of a list, or one whole essay."""

    title: str
    text: str  # whole and plain, with a blank line between paragraphs
    url: str | None = None  # the article that it is about
    links: tuple[str, ...] = ()  # every cleaned link in it
    prominence: float = 0.5  # up to 1, the issue's lead; 0 marks an introduction, which is never a story


@dataclass(frozen=True)
class Issue:
    message_id: str
    publication: str
    address: str
    subject: str
    date: datetime
    items: tuple[Item, ...]
    url: str | None = None  # the issue on the web
    gmail_id: str | None = None  # None for mail read from files
    to: str = ""
    labels: tuple[str, ...] = ()  # as they were when it was read
    has_attachment: bool = False

    def as_json(self) -> dict[str, Any]:
        return vars(self) | {"date": self.date.isoformat(), "items": [vars(item) for item in self.items]}

    @classmethod
    def from_json(cls, stored: dict[str, Any]) -> Self:
        items = tuple(Item(**item | {"links": tuple(item["links"])}) for item in stored["items"])
        date, labels = datetime.fromisoformat(stored["date"]), tuple(stored["labels"])
        typed: dict[str, Any] = {"items": items, "date": date, "labels": labels}
        return cls(**stored | typed)
