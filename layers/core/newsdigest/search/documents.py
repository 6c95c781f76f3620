"""Read what the library holds: its issues, an issue or an item whole, and where a quotation or a story came from."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime, tzinfo
from functools import cache

from newsdigest.errors import NotFoundError, UsageError
from newsdigest.library.issue import Issue, Item
from newsdigest.mail.gmail.links import message_link
from newsdigest.search.index import Index
from newsdigest.store.table import Json
from newsdigest.text.characters import unaccented
from newsdigest.text.quotations import locate
from newsdigest.text.sentences import clip
from newsdigest.text.tokens import words
from newsdigest.text.urls import is_tracker

PAGE_LENGTH = 12_000  # about 3,000 tokens
NAMESAKES_SHOWN = 5


@dataclass(frozen=True)
class Listed:
    """An issue, as a line of a list."""

    key: str
    message_id: str
    publication: str
    subject: str
    date: datetime
    topic: str
    items: int

    @property
    def month(self) -> str:
        return f"{self.date:%Y-%m}"


@dataclass(frozen=True)
class Origin:
    """One source of a story in a digest."""

    publication: str
    message_id: str
    key: str | None = None  # None unless its issue is in the library, which a preview's is not
    date: datetime | None = None
    address: str = ""
    item: int | None = None
    quoted: bool = False  # whether the story's summary, or its title if it has none, is this source's own words


def list_issues(index: Index, zone: tzinfo) -> list[Listed]:
    """Newest first."""
    return [
        Listed(key, message_id, publication, subject, datetime.fromtimestamp(date, zone), topic, items)
        for key, message_id, publication, subject, date, topic, items in index.listing()
    ]


def publications(issues: Sequence[Listed]) -> dict[str, int]:
    """With the number of their issues, most first."""
    counts = Counter(issue.publication for issue in issues)
    return dict(sorted(counts.items(), key=lambda entry: (-entry[1], unaccented(entry[0]))))


def sender_names(index: Index) -> list[str]:
    """The names of the publications, and of the people who send them: "Ada Byron" of "Ada Byron from The Ledger"."""
    pairs = set(zip(index.column("publication"), index.column("sender_name"), strict=True))
    people = (re.sub(r"\W*(?:\b(?:from|at)\W*)?$|^\W*by ", "", name.replace(each, "")) for each, name in pairs)
    return sorted({*(each for each, _ in pairs), *(name for name in people if " " in name)} - {""})


def narrowed(issues: Sequence[Listed], publication: str = "", month: str = "") -> list[Listed]:
    """`publication` is a whole name or, failing that, a part of one. `month` is like 2026-03, or a year."""
    wanted = unaccented(publication)
    named = [issue for issue in issues if unaccented(issue.publication) == wanted]
    named = named or [issue for issue in issues if wanted in unaccented(issue.publication)]
    return [issue for issue in named if issue.month.startswith(month)]


def read_issue(index: Index, name: str) -> tuple[str, Issue]:
    """The key and the issue. `name` is its key or its Message-ID, whose angle brackets may be left off."""
    name = name.strip().encode(errors="replace").decode()
    bare = name.strip("<>")
    if not (keys := index.keys(name) or index.keys(f"<{bare}>") or index.keys(bare)):
        raise NotFoundError(f"The library has no issue {name[:200]!r}. Take its name from a search result.")
    if len(keys) > 1:
        latest = ", ".join(f"{key} ({clip(index.issue(key).subject, 60)})" for key in keys[-NAMESAKES_SHOWN:])
        raise UsageError(f"{len(keys)} issues have that Message-ID. Name one by its key instead, such as {latest}.")
    return keys[0], index.issue(keys[0])


def item_of(issue: Issue, place: int) -> Item:
    if not 0 <= place < len(issue.items):
        raise NotFoundError(f"That issue has {len(issue.items)} items, numbered from 0; there is no item {place}.")
    return issue.items[place]


def place_of(issue: Issue, quotation: str, likeliest: int | None = None) -> int | None:
    """The item that it was quoted from. An issue that is read again may be numbered anew, so the words decide."""
    places = sorted(range(len(issue.items)), key=lambda place: place != likeliest)
    return next((place for place in places if locate(quotation, issue.items[place].text)), None)


def origins(index: Index, stories: Sequence[Json]) -> list[list[Origin]]:
    """For each story, as its run stored it. Who is quoted is checked in the issues, as older runs did not record it."""

    @cache  # an issue is the source of many stories
    def namesakes(message_id: str) -> list[tuple[str, Issue]]:
        return [(key, index.issue(key)) for key in reversed(index.keys(message_id))]

    def origin(story: Json, source: Json) -> Origin:
        found = [(issue, _origin(key, issue, story, source)) for key, issue in namesakes(source["message_id"])]
        if len(found) > 1:
            found.sort(key=lambda each: _fit(each[0], each[1], story), reverse=True)
        return found[0][1] if found else Origin(source["publication"], source["message_id"])

    return [[origin(story, source) for source in story["sources"]] for story in stories]


def _origin(key: str, issue: Issue, story: Json, source: Json) -> Origin:
    # Looking through every item of every source takes seconds, so that is left to runs that did not say who is quoted.
    credited = story.get("quoted", source)
    may_be_quoted = bool(credited) and credited["message_id"] == source["message_id"]
    quoted = place_of(issue, story["summary"], source.get("item")) if may_be_quoted else None
    if may_be_quoted and not story["summary"]:  # its title says it all
        quoted = next((place for place, item in enumerate(issue.items) if item.title == story["title"]), None)
    places = (quoted, source.get("item"), *_alike(issue, story))
    place = next((place for place in places if place in range(len(issue.items))), None)
    return Origin(issue.publication, issue.message_id, key, issue.date, issue.address, place, quoted is not None)


def _alike(issue: Issue, story: Json) -> list[int]:
    """The places of the items that have its title or its link."""
    return [
        place
        for place, item in enumerate(issue.items)
        if item.title == story["title"] or (story["url"] and story["url"] in (item.url, *item.links))
    ]


def _fit(issue: Issue, origin: Origin, story: Json) -> tuple[bool, bool, int]:
    """This decides between issues that share a Message-ID."""
    text = "" if origin.item is None else issue.items[origin.item].text
    return origin.quoted, bool(_alike(issue, story)), len(set(words(story["summary"])).intersection(words(text)))


def best_link(item_url: str | None, issue_url: str | None) -> str | None:
    """The item's own link, or else its issue's. A tracker comes last: it hides its target and names the subscriber."""
    return min(filter(None, (item_url, issue_url)), key=is_tracker, default=None)


def original_link(issue: Issue, account: str | None) -> str | None:
    """The message in the mailbox. Only Gmail has an address for it."""
    return message_link(issue.gmail_id, account) if issue.gmail_id else None


def issue_text(issue: Issue) -> str:
    blocks = (
        (f"## {place}. {item.title}", item.url and best_link(item.url, issue.url), item.text)
        for place, item in enumerate(issue.items)
    )
    return "\n\n".join(block for item in blocks for block in item if block)


def page_of(text: str, page: int) -> tuple[str, int]:
    """One page, counted from 1, and how many there are. Pages end at a line or a word, and join up to the whole."""
    cuts = [0]
    while len(text) - cuts[-1] > PAGE_LENGTH:
        earliest, latest = cuts[-1] + PAGE_LENGTH // 2, cuts[-1] + PAGE_LENGTH
        cuts.append(text.rfind("\n", earliest, latest) + 1 or text.rfind(" ", earliest, latest) + 1 or latest)
    if not 1 <= page <= len(cuts):
        raise UsageError(f"There is no page {page}: the pages are 1 to {len(cuts)}.")
    return text[cuts[page - 1] : [*cuts, len(text)][page]], len(cuts)
