"""Rerank the fused passages on local evidence, and judge whether each matches well."""

from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from newsdigest.embeddings import Vectors
from newsdigest.search.index import Index, Numbers, unit
from newsdigest.search.retrieval import Retrieved
from newsdigest.search.words import Keyword

Aligner = Callable[[Mapping[str, float], Sequence[str]], Vectors]

CANDIDATES = 300  # from the top of the fused list

# What the model may read for one query, in characters. It is most of a search's time.
READING = 6500
READS_PER_ITEM = 3

COVERAGE_WEIGHT = 0.25
VERBATIM_WEIGHT = 0.5
ALIGNMENT_WEIGHT = 2.0

CLOSE_ALIGNMENT = 0.42
CLOSE_SIMILARITY = 0.6
FULL_COVERAGE = 0.95


@dataclass(frozen=True)
class Evidence:
    """What is known about a passage, taken with its neighbours."""

    passage: int
    similarity: float = 0.0  # of its vector to the query's
    coverage: float = 0.0  # the share of the query's words that it holds, by rarity
    verbatim: bool = False  # whether it holds the whole query as written
    named: bool = True  # whether its item holds every name in the query
    alignment: float = 0.0  # word by word; only the likeliest passages are read for it
    required: bool = False  # whether it satisfies a query that is all conditions

    @property
    def score(self) -> float:
        lexical = COVERAGE_WEIGHT * self.coverage + VERBATIM_WEIGHT * self.verbatim
        return self.similarity + lexical + ALIGNMENT_WEIGHT * self.alignment

    @property
    def close(self) -> bool:
        """The same kind of news about someone else is near in meaning, and still not what was asked for."""
        if self.required or self.verbatim or self.coverage >= FULL_COVERAGE:
            return True
        return self.named and (self.alignment >= CLOSE_ALIGNMENT or self.similarity >= CLOSE_SIMILARITY)


def rerank(index: Index, retrieved: Retrieved, align: Aligner) -> list[Evidence]:
    """The best passage of each item, best first."""
    likeliest = sorted(_cheap_evidence(index, retrieved), key=lambda each: -each.score)
    texts = _worth_reading(index, likeliest)
    weights = {word.word: word.weight for words in retrieved.keywords for word in words}
    aligned = dict(zip(texts, align(weights, list(texts.values())).tolist(), strict=True))
    read = [replace(each, alignment=aligned[each.passage]) if each.passage in aligned else each for each in likeliest]
    best: dict[int, Evidence] = {}
    for each in sorted(read, key=lambda each: -each.score):
        best.setdefault(int(index.layout.item[each.passage]), each)
    return list(best.values())


def is_decisive(index: Index, retrieved: Retrieved) -> bool:
    """Whether some passage already holds every word of the query."""
    return any(each.verbatim or each.coverage >= FULL_COVERAGE for each in _cheap_evidence(index, retrieved))


def _cheap_evidence(index: Index, retrieved: Retrieved) -> list[Evidence]:
    passages = np.array(list(retrieved.fused())[:CANDIDATES], np.intp)
    windows = np.stack([index.layout.beside(passages, step) for step in (-1, 0, 1)])
    similarity = _blend(_similarities(index, windows, retrieved.vectors), len(passages))
    coverage = _blend([_coverage(windows, words) for words in retrieved.keywords if words], len(passages))
    named = np.ones(len(passages), np.bool_)
    for name in _names(retrieved.keywords[0] if retrieved.keywords else []):
        named &= np.isin(index.layout.item[passages], index.layout.item[name.passages])
    return [
        Evidence(passage, near, covered, passage in retrieved.verbatim, has_names)
        for passage, near, covered, has_names in zip(
            passages.tolist(), similarity, coverage, named.tolist(), strict=True
        )
    ]


def _similarities(index: Index, windows: Numbers, queries: Vectors) -> list[Vectors]:
    """Neighbours count for half, as a sentence often leans on them for its subject."""
    distinct, places = np.unique(windows, return_inverse=True)
    before, own, after = index.vectors(distinct)[places.reshape(windows.shape)]
    return list(queries @ unit(own + (before + after) / 2).T)


def _coverage(windows: Numbers, words: list[Keyword]) -> Vectors:
    held = np.array([np.isin(windows, word.passages).any(axis=0) for word in words], np.float32)
    weights = np.array([word.weight for word in words], np.float32)
    shares: Vectors = weights @ held / weights.sum()
    return shares


def _blend(scores: list[Vectors], size: int) -> list[float]:
    """Half for the first sub-query, which is the user's own, and half for whichever fits best."""
    blended: list[float] = ((scores[0] + np.max(scores, axis=0)) / 2).tolist() if scores else [0.0] * size
    return blended


def _names(words: list[Keyword]) -> list[Keyword]:
    """The capitalised words. If all are, it is a title or a habit, and tells nothing."""
    return [word for word in words if word.word != word.word.lower() and len(word.word) > 2]


def _worth_reading(index: Index, likeliest: list[Evidence]) -> dict[int, str]:
    """The text around the likeliest passages, without reading any twice, until the allowance is spent."""
    texts: dict[int, str] = {}
    covered: set[int] = set()
    reads: Counter[int] = Counter()
    left = READING
    for each in likeliest:
        item = int(index.layout.item[each.passage])
        if each.passage in covered or reads[item] == READS_PER_ITEM:
            continue
        window = index.layout.window(each.passage)
        texts[each.passage] = " ".join(f"{row['title']} {row['text']}".strip() for row in index.texts(window))
        covered.update(window.tolist())
        reads[item] += 1
        if (left := left - len(texts[each.passage])) <= 0:
            break
    return texts
