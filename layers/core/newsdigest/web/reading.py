"""Read the library: its issues by publication and month, one issue whole, and the sources of a digest."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence

from flask import Blueprint, render_template, request, url_for

from newsdigest.pipeline import run_files
from newsdigest.pipeline.reports import run_with_digest
from newsdigest.search import documents
from newsdigest.search.index import with_index
from newsdigest.store.account import bound_account
from newsdigest.text.quotations import Span, locate
from newsdigest.web.display import marked, paginate
from newsdigest.web.state import space

pages = Blueprint("reading", __name__, url_prefix="/library")

MAX_MARK = 1000  # characters of a passage in an address


@pages.app_template_global()
def reading_url(key: str, item: int | None = None, mark: str = "", query: str = "", page: str | None = None) -> str:
    """Where to read an item with a passage marked. `query` and `page` are the search to go back to."""
    return url_for(
        "reading.issue",
        key=key,
        item=item,
        mark=mark[:MAX_MARK] or None,
        q=query or None,
        page=page,
        _anchor="found" if mark or item is not None else None,
    )


@pages.get("")
def browse() -> str:
    zone, publication, month = space().settings.zone, request.args.get("publication", ""), request.args.get("month", "")
    held, notes = with_index(
        space().home, space().blobs, lambda index: (documents.list_issues(index, zone), index.faults)
    )
    return render_template(
        "browse.html",
        publications=documents.publications(held),
        months=Counter(each.date.date().replace(day=1) for each in held),
        page=paginate(documents.narrowed(held, publication, month)),
        notes=notes,
    )


@pages.get("/<key>")
def issue(key: str) -> str:
    _, found = with_index(space().home, space().blobs, lambda index: documents.read_issue(index, key))
    mark, asked = request.args.get("mark", "")[:MAX_MARK], request.args.get("item", type=int)
    place = documents.place_of(found, mark, asked) if mark else None
    spans = [] if place is None else locate(mark, found.items[place].text)
    return render_template(
        "issue.html",
        issue=found,
        date=found.date.astimezone(space().settings.zone),
        original=documents.original_link(found, bound_account(space().tables.state)),
        chosen=asked if place is None else place,
        spans=spans,
        paragraphs=_paragraphs,
        best_link=documents.best_link,
    )


@pages.get("/digest/<run_id>")
def sources(run_id: str) -> str:
    run = run_with_digest(space(), run_id)
    stories = run_files.read_stories(space().blobs, run)
    origins = with_index(space().home, space().blobs, lambda index: documents.origins(index, stories))
    return render_template("sources.html", run=run, stories=list(zip(stories, origins, strict=True)))


def _paragraphs(text: str, spans: Sequence[Span]) -> Iterator[list[tuple[str, bool]]]:
    """The pieces of each paragraph, and whether each is marked."""
    for paragraph in re.finditer(r".+(?:\n.+)*", text):
        start, end = paragraph.span()
        inside = [
            (max(first, start) - start, min(last, end) - start) for first, last in spans if first < end and last > start
        ]
        if paragraph[0].strip():
            yield list(marked(paragraph[0], inside))
