"""Tell what kind of passage a sentence is, by its likeness to labelled examples in meaning and in wording.

This is a kernel ridge regression. `scripts/fit_passages.py` fits it, and stores it in `passages.npz`. A second fit
goes by wording alone. It is less sure, but needs no embedding, which is most of the cost of reading a long issue.
"""

import re
import threading
from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache
from importlib import resources
from itertools import pairwise

import numpy as np
from more_itertools import chunked, flatten
from numpy.typing import NDArray

from newsdigest.embeddings import Embedder, Vectors
from newsdigest.text.tokens import tokens

# A passage that is like no example gets these scores. Unfamiliar text leans towards a notice, as doubt means keep.
PRIOR = {"notice": 0.35, "private": 0.0, "advert": 0.2, "story": 0.35, "frame": 0.1, "foreign": 0.3}
MEANING, WORDING = 1.5, 0.7  # how quickly an example loses its say with distance in each
FOREIGN_DOUBT = 0.3  # added to a passage that is not in English, where more notices are missed
PRONOUNS = frozenset({"you", "your", "yours", "we", "our", "us"})

WORD_LENGTH = 6  # a word's first letters stand for all its forms, in any language
UNSPACED = "\u3040"  # from here on, in Japanese, Chinese and Korean, each character counts as a word
MARKS = frozenset("%$€£?!:")
STORED_SCALE = 400  # vectors are stored as bytes; no part of one comes near 127 / 400
AT_ONCE = 200  # passages, to bound the memory that a long issue takes
DIGIT = re.compile(r"\d")

Numbers = NDArray[np.uint16]

_loading = threading.Lock()


@dataclass(frozen=True)
class Passage:
    """Each score is near 1 if the passage is of that kind, and near 0 if not."""

    text: str
    notice: float  # it tells the reader of their own affairs
    private: float  # and those are their health or their children
    advert: float  # it sells, nags or announces a product
    story: float  # it is what a publication writes
    frame: float  # it is a greeting, a menu, a footer or small print
    foreign: float  # it is not in English, the one language that the embedding model reads well

    @property
    def is_foreign(self) -> bool:
        return self.foreign > 0.5

    @property
    def is_frame(self) -> bool:
        return self.frame >= max(self.notice, self.advert, self.story)

    @property
    def is_about_others(self) -> bool:
        """It speaks neither of the reader nor of its sender. That can be told only in English."""
        return not self.is_foreign and PRONOUNS.isdisjoint(tokens(self.text))

    @property
    def doubt(self) -> float:
        return self.notice + FOREIGN_DOUBT * self.is_foreign


class Examples:
    def __init__(self, vectors: Vectors, features: Sequence[str], counts: Numbers, holders: Numbers) -> None:
        """`holders` has the numbers of the examples with each feature in turn, and `counts` how many those are."""
        self._vectors = vectors
        self._places = {feature: place for place, feature in enumerate(features)}
        self._starts = [0, *np.cumsum(counts).tolist()]
        self._holders = holders
        self._sizes = np.sqrt(np.bincount(holders, minlength=len(vectors)), dtype=np.float32)

    def likeness(self, texts: Sequence[str], vectors: Vectors) -> Vectors:
        """A row for each text and a column for each example, from near 0 up to 1."""
        likeness: Vectors = np.exp(MEANING * (vectors @ self._vectors.T - 1) + WORDING * (self.wording(texts) - 1))
        return likeness

    def wording(self, texts: Sequence[str]) -> Vectors:
        """As `likeness`, by the share of features that they have in common."""
        wording = np.zeros((len(texts), len(self._vectors)), dtype=np.float32)
        for row, (places, size) in zip(wording, map(self.known_features, texts), strict=True):
            shared = [self._holders[self._starts[place] : self._starts[place + 1]] for place in places]
            row += np.bincount(np.concatenate(shared), minlength=len(row)) / size
        wording /= self._sizes
        return wording

    def known_features(self, text: str) -> tuple[list[int], float]:
        """The places of those that some example has, of which there is always one, and the size of all together."""
        features = _features(text)
        return sorted(self._places[each] for each in features if each in self._places), len(features) ** 0.5

    def by_feature(self, weights: Vectors) -> Vectors:
        """`wording` is a sum over features, so weights for the examples come to a weight for each feature."""
        return np.add.reduceat((weights / self._sizes[:, None])[self._holders], self._starts[:-1])


class Classifier:
    def __init__(self, examples: Examples, weights: Vectors, wording_weights: Vectors) -> None:
        """The weights have a row for each example, and a column for each of `PRIOR`."""
        self._examples = examples
        self._weights = weights
        self._feature_weights = examples.by_feature(wording_weights)

    def classify(self, texts: Sequence[str], embedder: Embedder) -> list[Passage]:
        return _passages(texts, lambda some: self._examples.likeness(some, embedder.embed(some)) @ self._weights)

    def skim(self, texts: Sequence[str]) -> list[Passage]:
        return _passages(texts, self._by_wording)

    def _by_wording(self, texts: Sequence[str]) -> Vectors:
        places, sizes = zip(*map(self._examples.known_features, texts), strict=True)
        starts = np.cumsum([0, *map(len, places[:-1])])
        scores: Vectors = np.add.reduceat(self._feature_weights[list(flatten(places))], starts) / np.c_[list(sizes)]
        return scores


def fitted_classifier() -> Classifier:
    with _loading:
        return _load()


def index_features(texts: Sequence[str]) -> tuple[list[str], Numbers, Numbers]:
    """What `Examples` needs to know of their wording. It is stored, as it takes far longer to make than to load."""
    holders = defaultdict(list)
    for number, text in enumerate(texts):
        for feature in sorted(_features(text)):
            holders[feature].append(number)
    counts = np.array([len(each) for each in holders.values()], np.uint16)
    return list(holders), counts, np.array(list(flatten(holders.values())), np.uint16)


@cache
def _load() -> Classifier:
    with resources.files(__package__).joinpath("passages.npz").open("rb") as file, np.load(file) as stored:
        features, vectors = stored["features"].tobytes().decode().split("\n"), stored["vectors"].astype(np.float32)
        examples = Examples(vectors / STORED_SCALE, features, stored["counts"], stored["holders"])
        return Classifier(examples, stored["weights"], stored["wording_weights"])


def _passages(texts: Sequence[str], score: Callable[[Sequence[str]], Vectors]) -> list[Passage]:
    rows = (row for some in chunked(texts, AT_ONCE) for row in (score(some) + list(PRIOR.values())).tolist())
    return [Passage(text, *row) for text, row in zip(texts, rows, strict=True)]


def _features(text: str) -> set[str]:
    """Its words and pairs of words, with numbers known only by their shape. These carry who does what to whom."""
    found = tokens(DIGIT.sub("0", text))
    if max(found, default="") >= UNSPACED:
        found = list(flatten(token if token >= UNSPACED else [token] for token in found))
    words = ["^", *[token[:WORD_LENGTH] for token in found]]
    return {*words, *map(" ".join, pairwise(words)), *MARKS.intersection(text)}
