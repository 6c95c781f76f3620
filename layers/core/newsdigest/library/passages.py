"""Cut items into passages of a sentence or two, and give each a vector."""

import re
from dataclasses import dataclass

import numpy as np

from newsdigest.embeddings import Embedder, Vectors
from newsdigest.library.issue import Issue, Item

# A vector blurs whatever it is given, so a half-remembered detail is found best in a sentence or two.
# The lead is longer, as it also stands for the whole item when stories are merged.
LEAD_LENGTH = 280
PASSAGE_LENGTH = 150
SHORTEST = 30

# Shards store a vector for each passage and not where it starts, so these cuts are part of their format.
# `text.sentences` would not do: a new release of its library could move them.
SENTENCE_END = re.compile(r"[.!?]['\"”’)]? |[。！？\n]")
SPACE = re.compile(r"\s")


@dataclass(frozen=True, eq=False)
class Embedded:
    """An issue with a vector for each item's lead and, once it is in the library, for each other passage."""

    issue: Issue
    vectors: Vectors
    owners: tuple[int, ...]  # for each vector, the index of its item

    @property
    def leads(self) -> Vectors:
        """One row per item: the vector of its title and opening."""
        return self.vectors[np.unique(self.owners, return_index=True)[1]]


def embed_leads(issue: Issue, embedder: Embedder) -> Embedded:
    """All that a digest needs, at a fraction of the cost of what search needs."""
    leads = [passages(item)[0] for item in issue.items]
    return Embedded(issue, embedder.embed(leads), tuple(range(len(leads))))


def embed_passages(read: Embedded, embedder: Embedder) -> Embedded:
    """Add the vectors that `embed_leads` left out."""
    further = further_passages(read.issue)
    vectors = embedder.embed([passage for texts in further for passage in texts])
    starts = np.cumsum([0, *map(len, further)])[:-1]
    owners = tuple(index for index, texts in enumerate(further) for _ in range(1 + len(texts)))
    return Embedded(read.issue, np.insert(vectors, starts, read.leads, axis=0), owners)


def embed_issue(issue: Issue, embedder: Embedder) -> Embedded:
    return embed_passages(embed_leads(issue, embedder), embedder)


def further_passages(issue: Issue) -> list[list[str]]:
    """For each item, all but its lead."""
    return [passages(item)[1:] for item in issue.items]


def passages(item: Item) -> list[str]:
    first, *rest = (item.text[start:end].strip() for start, end in spans(item))
    return [f"{item.title}. {first}", *rest]


def spans(item: Item) -> list[tuple[int, int]]:
    """Where each passage starts and ends in the item's text. They do not overlap, and there is at least one."""
    cuts, length = [0], LEAD_LENGTH
    while len(item.text) - cuts[-1] > length * 3 // 2:
        if (cut := _cut(item.text, cuts[-1], length)) > len(item.text) - SHORTEST:
            break
        cuts.append(cut)
        length = PASSAGE_LENGTH
    return list(zip(cuts, [*cuts[1:], len(item.text)], strict=True))


def _cut(text: str, start: int, length: int) -> int:
    """The end of the sentence nearest to `length` characters on, or failing that, of the word."""
    for boundary in (SENTENCE_END, SPACE):
        if ends := [found.end() for found in boundary.finditer(text, start + length // 2, start + length * 2)]:
            return min(ends, key=lambda end: abs(end - start - length))
    return start + length
