"""Cut items into passages that the model can take, and give each a vector."""

import re
from dataclasses import dataclass

import numpy as np

from newsdigest.embeddings import Embedder, Vectors
from newsdigest.library.issue import Issue, Item

PASSAGE_LENGTH = 600


@dataclass(frozen=True, eq=False)
class Embedded:
    """An issue with a vector for each passage. Every item has at least one, its lead."""

    issue: Issue
    vectors: Vectors
    owners: tuple[int, ...]  # for each vector, the index of its item

    @property
    def leads(self) -> Vectors:
        """One row per item: the vector of its title and opening."""
        return self.vectors[np.unique(self.owners, return_index=True)[1]]


def embed_issue(issue: Issue, embedder: Embedder) -> Embedded:
    owned = [(index, passage) for index, item in enumerate(issue.items) for passage in passages(item)]
    return Embedded(issue, embedder.embed([passage for _, passage in owned]), tuple(index for index, _ in owned))


def passages(item: Item) -> list[str]:
    first, *rest = (item.text[start:end].strip() for start, end in spans(item))
    return [f"{item.title}. {first}", *rest]


def spans(item: Item) -> list[tuple[int, int]]:
    """Where each passage starts and ends in the item's text. They do not overlap, and there is at least one."""
    cuts = [0]
    while len(item.text) - cuts[-1] > PASSAGE_LENGTH:
        breaks = [found.end() for found in re.finditer(r"\s", item.text[cuts[-1] : cuts[-1] + PASSAGE_LENGTH])]
        cuts.append(cuts[-1] + (breaks[-1] if breaks else PASSAGE_LENGTH))
    return list(zip(cuts, [*cuts[1:], len(item.text)], strict=True))
