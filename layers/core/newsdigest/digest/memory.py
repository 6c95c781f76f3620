"""Remember the stories that were delivered, so that one returns only with something new."""

import re
from collections.abc import Sequence
from datetime import UTC, datetime
from typing import Any

import numpy as np

from newsdigest.digest import terms
from newsdigest.digest.excerpts import best_first
from newsdigest.digest.grouping import NEAR, centre
from newsdigest.digest.likeness import SAME_EVENT, Likeness, clash
from newsdigest.digest.mention import OPENING, Group, Mention, mentions_in
from newsdigest.digest.prose import clip, sentences
from newsdigest.digest.ranking import Candidate
from newsdigest.embeddings import DIMENSIONS, Embedder
from newsdigest.errors import StoreError
from newsdigest.library.issue import Issue, Item
from newsdigest.library.passages import Embedded

FORMAT = 1
KNOWN_WORDS = 120  # per story
KNOWN_FIGURES = 40
NEW_WORDS = 0.6  # the share of a sentence's words that must be new for it to be news without a new figure
FEWEST_NEW_WORDS = 5
RETOLD = 0.75  # a mention this near in meaning only puts the story in other words

_YEAR = re.compile(r"(?:19|20)\d\d")


def remember(shown: Sequence[Candidate]) -> dict[str, Any]:
    """Text rather than vectors: it is no larger, and outlives a change of model."""
    return {"format": FORMAT, "stories": [_record(best_first(candidate.mentions)) for candidate in shown]}


def _record(mentions: list[Mention]) -> dict[str, Any]:
    lead = mentions[0]
    words = dict.fromkeys(word for mention in mentions for word in sorted(mention.words - lead.words))
    texts = [mention.opening for mention in mentions] + [mention.text for mention in mentions]
    figures = dict.fromkeys(figure for text in texts for figure in sorted(terms.figures(text, counts=True)))
    return {
        "title": lead.title,
        "text": lead.text[:OPENING],
        "url": lead.article if len(lead.article or "") <= 200 else None,
        "words": " ".join(list(words)[:KNOWN_WORDS]),
        "figures": " ".join(list(figures)[:KNOWN_FIGURES]),
    }


class Memory:
    """The stories of earlier digests, as mentions to compare this week's with."""

    def __init__(self, earlier: Sequence[dict[str, Any]], embedder: Embedder) -> None:
        if any(memory.get("format", FORMAT) != FORMAT for memory in earlier):
            raise StoreError("An earlier digest was made by a newer version of newsdigest. Upgrade this one.")
        self._records = [record for memory in earlier for record in memory.get("stories", ())]
        items = tuple(Item(record["title"], record["text"], record["url"]) for record in self._records)
        leads = [f"{item.title}. {item.text}" for item in items]
        self._vectors = embedder.embed(leads) if leads else np.empty((0, DIMENSIONS), np.float32)
        # Each stands alone, or a link that follow-ups share would pass for an issue's own page.
        self.mentions = [
            mentions_in(
                Embedded(Issue(str(n), "", "", "", datetime.min.replace(tzinfo=UTC), (item,)), self._vectors[[n]], (0,))
            )[0]
            for n, item in enumerate(items)
        ]

    def what_is_new(self, group: Group, likeness: Likeness) -> Candidate | None:
        """The whole group if it is a new story, its mentions that add something if it is an old one, or else None."""
        near = np.flatnonzero(self._vectors @ centre(group) >= NEAR).tolist()
        same = [index for index in near if _is_same(self.mentions[index], group, likeness)]
        if not same:
            return Candidate(group)
        words = {word for i in same for word in (*self.mentions[i].words, *self._records[i]["words"].split())}
        figures = {figure for i in same for figure in self._records[i]["figures"].split()}
        news = {
            mention: _news(mention, words, figures, float((self._vectors[same] @ mention.vector).max()))
            for mention in group
        }
        if not any(news.values()):
            return None
        told = clip(self.mentions[same[0]].opening, 200)
        return Candidate(tuple(filter(news.get, group)), told=told, news=frozenset().union(*news.values()))


def _is_same(old: Mention, group: Group, likeness: Likeness) -> bool:
    return any(likeness(old, mention) >= SAME_EVENT and not clash(old, mention) for mention in group)


def _news(mention: Mention, words: set[str], figures: set[str], nearness: float) -> set[str]:
    """The opening sentences that tell something new.

    A new figure is a new fact. New words may be only another writer's, so they count when the meaning
    has moved too, or when they are a whole sentence added to a text that is otherwise the old one.
    """
    opening = [sentence for sentence in sentences(mention.text) if sentence[:40] in mention.text[:OPENING]]
    reworded = nearness >= RETOLD and not any(set(terms.words(sentence)) <= words for sentence in opening)
    news = set()
    for sentence in (mention.title, *opening):
        used = set(terms.words(sentence))
        fresh = len(used - words) >= max(FEWEST_NEW_WORDS, NEW_WORDS * len(used))
        if (fresh and not reworded) or not all(map(_YEAR.fullmatch, terms.figures(sentence) - figures)):
            news.add(sentence)
    return news
