"""An item as one publication's mention of a story, with what is needed to match and rank it."""

from dataclasses import dataclass
from datetime import datetime
from functools import cached_property

from newsdigest.embeddings import Vectors
from newsdigest.library.issue import Issue, Item
from newsdigest.library.passages import Embedded
from newsdigest.stories import events
from newsdigest.stories.headline import headline, is_poor
from newsdigest.text import tokens
from newsdigest.text.figures import figures
from newsdigest.text.references import is_web_link
from newsdigest.text.sentences import ends_sentence
from newsdigest.text.urls import is_tracker

OPENING = 400  # characters that say what an item is about; further on it compares and digresses
FIRST_WORDS = 150  # characters in which an item with a playful title names its subject
LONGEST_LABEL = 60  # characters
SCANNED = 20_000  # characters searched for names


@dataclass(frozen=True)
class Source:
    publication: str
    message_id: str
    gmail_id: str | None = None
    item: int = 0  # its index in the issue


@dataclass(frozen=True, eq=False)
class Mention:
    source: Source
    item: Item
    date: datetime
    topic: str
    read_by_model: bool
    article: str | None  # the item's link, unless it is a tracker
    issue_url: str | None
    vector: Vectors
    opening: str  # the title and the start of the text
    words: frozenset[str]  # of the opening
    title_words: frozenset[str]
    proper: frozenset[str]  # the words of the opening that are written as names are
    names: frozenset[str]  # anywhere in the item
    versions: tuple[tokens.Version, ...]  # in the title
    release: tokens.Version | None  # the version that it is about
    kinds: frozenset[str]  # of event, by the title
    deeds: frozenset[str]  # and by its first words too, less the kinds that most items are of

    @cached_property
    def publication(self) -> str:
        return self.source.publication.casefold()

    @cached_property
    def headline(self) -> str:
        return self.item.title if self.read_by_model else headline(self.item)

    @cached_property
    def has_poor_headline(self) -> bool:
        return not self.read_by_model and is_poor(self.headline, self.item)

    @property
    def order(self) -> tuple[datetime, str, int]:
        return self.date, self.source.message_id, self.source.item


Cluster = tuple[Mention, ...]  # the mentions of one story


def mentions_in(embedded: Embedded) -> list[Mention]:
    issue = embedded.issue
    vectors = embedded.leads if issue.items else ()
    return [mention_of(issue, index, vectors[index]) for index, item in enumerate(issue.items) if _is_story(item)]


def mention_of(issue: Issue, index: int, vector: Vectors) -> Mention:
    item = issue.items[index]
    opening, subject = (f"{item.title}. {item.text[:length]}" for length in (OPENING, FIRST_WORDS))
    return Mention(
        source=Source(issue.publication, issue.message_id, issue.gmail_id, index),
        item=item,
        date=issue.date,
        topic=issue.topic,
        read_by_model=issue.read_by_model,
        article=item.url if item.url and is_web_link(item.url) and not is_tracker(item.url) else None,
        issue_url=issue.url,
        vector=vector,
        opening=opening,
        words=frozenset(tokens.words(opening)) | figures(opening),
        title_words=frozenset(tokens.words(item.title)),
        proper=frozenset(tokens.proper(opening)).union(filter(str.isalpha, tokens.words(events.actor(item.title)))),
        names=frozenset(tokens.names(f"{item.title}. {item.text[:SCANNED]}")),
        versions=tuple(tokens.versions(item.title)),
        release=tokens.release(subject),
        kinds=events.kinds(item.title),
        deeds=events.kinds(subject) - {"release", "advice"},
    )


def _is_story(item: Item) -> bool:
    """A heading or a caption has no link and no text of its own, and reports nothing."""
    if item.kind == "introduction" or not item.title.strip():
        return False
    if item.url or ends_sentence(item.text) or len(item.title) > LONGEST_LABEL or events.is_reported(item.title):
        return True
    return not set(tokens.words(item.title)).issuperset(tokens.words(item.text[:OPENING]))
