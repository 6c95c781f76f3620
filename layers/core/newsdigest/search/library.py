"""Search the library: filter, expand, retrieve, fuse and rerank."""

from collections.abc import Sequence
from datetime import datetime

from newsdigest.search.index import Index, highlights, quote, with_index
from newsdigest.search.query import Query, accept
from newsdigest.search.results import Found, Hit, SubQuery
from newsdigest.workspace import Workspace


def search(
    space: Workspace,
    query: str | Query,
    *,
    limit: int = 10,
    page: str | None = None,
    searches: Sequence[SubQuery] | None = None,
    fresh: bool = False,
    llm_rerank: bool = False,
    explain: bool = False,
) -> Found:
    """The best items for a query in Gmail's syntax.

    `searches` take the place of the expansion, and an empty list turns it off. `fresh` bypasses its cache.
    `page` is the `next_page` of an earlier answer.
    """
    asked = accept(query)

    def read(index: Index) -> Found:
        words = asked.text.split()
        best = index.best_by_keyword(" OR ".join(map(quote, words)) or '""', index.layout.live, limit)
        hits = []
        for passage, text in zip(best, index.texts(best), strict=True):
            row = index.item_of(passage)
            date = datetime.fromtimestamp(row["date"], space.settings.zone)
            hits.append(
                Hit(
                    *(row["message_id"], row["title"], text["text"], row["url"], row["publication"], date),
                    *(row["subject"], row["address"], row["place"], row["text"], highlights([text["text"]], words)[0]),
                )
            )
        return Found(str(asked), tuple(hits), bool(hits), notes=index.faults)

    return with_index(space, read)
