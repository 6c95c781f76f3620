"""The two sources that runs have left behind: the library and past digests."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from functools import partial
from pathlib import Path

from newsdigest.ask.sources.search import (
    LIMIT,
    Findings,
    PassedOverError,
    Result,
    SourceRequest,
    SubjectQuery,
    most_alike,
)
from newsdigest.ask.sources.sieve import sift
from newsdigest.background import in_background, result_by, side_by_side
from newsdigest.errors import NewsdigestError, NotFoundError
from newsdigest.library.shards import FOLDER
from newsdigest.pipeline import run_files
from newsdigest.search import documents
from newsdigest.search.engine import search
from newsdigest.search.index import Index, with_index
from newsdigest.search.query import DATE_FIELDS, Query, Term, parse
from newsdigest.store.blobs import Blobs
from newsdigest.store.runs import Run, list_runs
from newsdigest.store.table import Json
from newsdigest.workspace import Workspace

DIGESTS_READ = 60  # older stories are still in the library
MAIL = ("message", "email", "thread")


def sender_names(home: Path, blobs: Blobs, timeout: float) -> list[str]:
    """None if the library cannot be read, which its search will report."""
    with suppress(NewsdigestError):
        if blobs.names(FOLDER):
            return result_by(in_background(partial(with_index, home, blobs, documents.sender_names)), timeout)
    return []


def search_library(space: Workspace, request: SourceRequest) -> list[Findings]:
    if not space.blobs.names(FOLDER):
        raise PassedOverError

    def find(wanted: SubjectQuery) -> Findings:
        query = wanted.query if wanted.query.parts else parse("in:anywhere")
        found = search(space, query, limit=LIMIT, fresh=wanted.analysis.bypasses_caches)
        hits = {(hit.key, hit.item): hit for hit in found.results}
        # The answer to a short question seldom repeats its words, but it does stand near the name.
        for words in wanted.attempts[1:] if wanted.analysis.entities else []:
            near = search(space, Query((*map(Term, words), *query.conditions)), limit=LIMIT, searches=[]).results
            for hit in near:
                hits.setdefault((hit.key, hit.item), replace(hit, close=False))
        results = [
            Result(
                *("library", hit.title, hit.text, hit.url, hit.message_id, hit.publication, hit.date, hit.address),
                passage=hit.snippet,
                close=hit.close,
                key=hit.key,
                item=hit.item,
            )
            for hit in hits.values()
        ]
        return Findings(results, found.notes)

    return side_by_side(find, request.wanted, len(request.wanted))


def search_digests(space: Workspace, request: SourceRequest) -> list[Findings]:
    runs = [run for run in list_runs(space.tables.state) if run.subject and run.counts["stories"]]
    if not runs:
        raise PassedOverError
    runs.sort(key=lambda run: run.end, reverse=True)
    stories = {
        Result(
            "digests", story["title"], story["summary"], story["url"], None, "your digest", run.end, types=MAIL
        ): story
        for run in runs[:DIGESTS_READ]
        for story in _stories(space.blobs, run)
    }

    def find(wanted: SubjectQuery, index: Index) -> Findings:
        dates = [part for part in wanted.filters if isinstance(part, Term) and part.field in DATE_FIELDS]
        alike = most_alike(sift([*stories], dates, wanted.now).results, wanted)
        origins = documents.origins(index, [stories[each] for each in alike])
        credited = [_credited(each, found, wanted) for each, found in zip(alike, origins, strict=True)]
        # What a digest cannot be filtered by, the library can, so that is not worth a note.
        return Findings(sift(credited, wanted.query.conditions, wanted.now).results)

    return with_index(space.home, space.blobs, lambda index: [find(wanted, index) for wanted in request.wanted])


def _stories(blobs: Blobs, run: Run) -> Iterator[Json]:
    with suppress(NotFoundError):  # the user has cleared out old runs
        yield from run_files.read_stories(blobs, run)


def _credited(story: Result, origins: list[documents.Origin], wanted: SubjectQuery) -> Result:
    """Under the name of the publication whose words they are. Words that none of them wrote stay the digest's."""
    origin = next((each for each in origins if each.quoted), origins[0])
    if origin.quoted:
        story = replace(story, author=origin.publication, date=origin.date, address=origin.address)
    return replace(
        story,
        message_id=origin.message_id,
        key=origin.key,
        item=origin.item,
        date=story.date and story.date.astimezone(wanted.now.tzinfo),
        also_in=tuple(dict.fromkeys(each.publication for each in origins)),
    )
