"""Broader questions to offer when nothing answers."""

from collections.abc import Iterator
from itertools import islice

from more_itertools import unique_everseen

from newsdigest.ask.rules import TOP_STORIES
from newsdigest.ask.rules.wording import has_substance
from newsdigest.ask.sources.search import Wanted
from newsdigest.errors import NewsdigestError
from newsdigest.library.shards import FOLDER
from newsdigest.search.library import search
from newsdigest.search.query import DATE_FIELDS, Query
from newsdigest.workspace import Workspace

OFFERED = 3
TRIED = 6


def broader_questions(space: Workspace, wanted: Wanted) -> list[str]:
    """Those that the library has something on. Failing that, some that another source might."""
    candidates = [each for each in unique_everseen(_loosened(wanted), key=str.casefold) if each != str(wanted.query)]
    found = list(islice((query for query in candidates[:TRIED] if _finds_something(space, query)), OFFERED))
    return found or [*candidates[:2], TOP_STORIES]


def _loosened(wanted: Wanted) -> Iterator[str]:
    """Without the dates, without any filter, and then with fewer words."""
    undated = wanted.query.rewrite(lambda term: None if term.field in DATE_FIELDS else term)
    phrases = (" ".join(wanted.names), *wanted.names, *(name.split()[0] for name in wanted.names))
    words = [word for word in wanted.keywords if has_substance(word)]
    fewer = (" ".join(words[-2:]), " ".join(words[:2]), *sorted(words, key=len, reverse=True))
    unfiltered = Query(tuple(part for part in wanted.query.parts if part not in wanted.filters))
    yield from filter(None, (str(undated), str(unfiltered), *phrases, *fewer))


def _finds_something(space: Workspace, query: str) -> bool:
    try:
        return bool(space.blobs.names(FOLDER)) and search(space, query, limit=1, searches=[]).close
    except NewsdigestError:
        return False
