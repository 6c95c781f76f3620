"""An item as one publication's mention of a story, with what is needed to match, rank and quote it."""

from dataclasses import dataclass
from datetime import datetime

from newsdigest.digest import terms
from newsdigest.digest.links import is_tracker
from newsdigest.digest.model import Source
from newsdigest.embeddings import Vectors
from newsdigest.library.passages import Embedded

OPENING = 400  # characters that say what an item is about; further on it compares and digresses
KEPT = 2400  # characters kept for quoting


@dataclass(frozen=True, eq=False)
class Mention:
    source: Source
    date: datetime
    position: int  # in its issue
    title: str
    text: str
    length: int  # of the whole text
    url: str | None
    issue_url: str | None
    prominence: float
    vector: Vectors
    title_words: frozenset[str]
    words: frozenset[str]  # of the title and opening
    versions: tuple[tuple[str, str], ...]  # in the title

    @property
    def publication(self) -> str:
        return self.source.publication.casefold()

    @property
    def order(self) -> tuple[datetime, str, int]:
        return self.date, self.source.message_id, self.position

    @property
    def article(self) -> str | None:
        return self.url if self.url and not is_tracker(self.url) else None


Group = tuple[Mention, ...]  # the mentions of one story


def mentions_in(embedded: Embedded) -> list[Mention]:
    issue = embedded.issue
    if not issue.items:
        return []
    source = Source(issue.publication, issue.message_id, issue.gmail_id)
    return [
        Mention(
            source=source,
            date=issue.date,
            position=position,
            title=item.title,
            text=item.text[:KEPT],
            length=len(item.text),
            url=item.url,
            issue_url=issue.url,
            prominence=item.prominence,
            vector=vector,
            title_words=frozenset(terms.words(item.title)),
            words=frozenset(terms.words(f"{item.title} {item.text[:OPENING]}")),
            versions=tuple(terms.versions(item.title)),
        )
        for position, (item, vector) in enumerate(zip(issue.items, embedded.leads, strict=True))
    ]
