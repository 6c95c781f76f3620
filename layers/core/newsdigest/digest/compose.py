"""From a stream of issues to a digest."""

from collections import Counter
from collections.abc import Iterable, Sequence
from typing import Any

from newsdigest.config import Settings
from newsdigest.digest.mention import Mention, mentions_in
from newsdigest.digest.model import Digest, Story
from newsdigest.embeddings import Embedder
from newsdigest.library.passages import Embedded
from newsdigest.llm import Llm

MAIN_STORIES = 20
BRIEFS = 15


def compose_digest(
    issues: Iterable[Embedded],
    *,
    settings: Settings,
    llm: Llm | None,
    embedder: Embedder,
    earlier: Sequence[dict[str, Any]],
) -> Digest:
    groups: list[list[Mention]] = []
    for mention in sorted((mention for issue in issues for mention in mentions_in(issue)), key=lambda m: m.order):
        home = next((group for group in groups if group[0].vector @ mention.vector > 0.7), None)
        if home is None:
            groups.append(home := [])
        home.append(mention)
    groups.sort(key=lambda group: -len({m.publication for m in group}) - max(m.prominence for m in group))
    stories = tuple(
        Story(
            group[0].title,
            group[0].text[:280] if place < MAIN_STORIES else "",
            group[0].url,
            tuple(dict.fromkeys(m.source for m in group)),
            brief=place >= MAIN_STORIES,
        )
        for place, group in enumerate(groups[: MAIN_STORIES + BRIEFS])
    )
    unique = Counter(group[0].source.message_id for group in groups if len({m.publication for m in group}) == 1)
    return Digest(stories, dict(unique), left_out=len(groups) - len(stories))
