"""Find the passage of each result that best answers the question, and judge whether it answers at all."""

import math
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np

from newsdigest.ask.sources.search import Result, Wanted
from newsdigest.ask.untrusted import readable
from newsdigest.digest import terms
from newsdigest.digest.prose import clip, is_web_link
from newsdigest.embeddings import Embedder, Vectors

QUOTE = 420  # characters
ENOUGH = 200  # a quote this long takes in no further sentence
TRIED = 3  # passages of one result that are compared by meaning
CONTEXT = 1500  # characters of a result that the LLM reads

MONEY = re.compile(r"[$€£¥] ?\d|\d ?(?:dollars|euros|cents|USD|EUR|GBP)\b")
PRICE = re.compile(
    r"[$€£¥] ?\d[\d,.]{0,12}+(?![\d ]?(?:[MBT]\b|bn\b|[mb]illion|trillion))|\d ?(?:dollars|euros|cents|USD|EUR|GBP)\b"
)
# How a question is put, what its answer looks like, and the question's words that such an answer need not repeat.
_SHAPES = (
    (r"\b(?:rais\w+|worth|valu\w+|pa(?:y|id)|invest\w*|spen\w+|funding)\b", MONEY, "raise worth value valuation pay"),
    (r"\bhow (?:much|many|long|big|large|fast|often)\b|\b(?:score|size|percent\w*)\b", re.compile(r"(?<![\w.-])\d"), "big long large size"),
    (r"\bwhy\b", re.compile(r"\b(?:because|since|due to|reason|so that|citing|caused?|in order to)\b", re.I), ""),
    (r"\bwhen\b", re.compile(r"\b(?:20\d\d|January|February|March|April|May|June|July|August|\w{3,6}ber|\w{3,6}day)\b"), ""),
)  # fmt: skip
_PRICE_WORDS = "price pricing priced cost charge expensive cheap per"


@dataclass(frozen=True, eq=False)
class Passage:
    result: Result  # with its text made safe to show
    quote: str
    vector: Vectors  # of the title and the quote
    relevance: float  # from 0 to about 1, comparable across sources
    answers: bool


def best_passages(results: Sequence[Result], wanted: Wanted, embedder: Embedder) -> list[Passage]:
    """One for each result that has any text."""
    readings = [reading for reading in map(_Reading.of, results) if reading.sentences]
    question = _Question.of(wanted, readings)
    tried = [sorted(reading.quotes(), key=lambda quote: -question.fit(reading, quote))[:TRIED] for reading in readings]
    texts = [reading.titled(quote) for reading, quotes in zip(readings, tried, strict=True) for quote in quotes]
    if not texts:
        return []
    asked, *vectors = embedder.embed([question.text, *texts])
    passages, places = [], dict.fromkeys((result.source for result in results), 0)
    for reading, quotes in zip(readings, tried, strict=True):
        own, vectors = vectors[: len(quotes)], vectors[len(quotes) :]
        similarities = [float(vector @ asked) * bool(wanted.subject) for vector in own]
        scores = [
            0.6 * near + 0.4 * question.fit(reading, each) for near, each in zip(similarities, quotes, strict=True)
        ]
        best, source = int(np.argmax(scores)), reading.result.source
        # A source's own order knows things that one passage does not show.
        standing = 1 / (1 + places[source] / 2)
        places[source] += 1
        relevance = scores[best] + 0.15 * standing if wanted.subject else standing * (1 if source == "digests" else 0.3)
        answers = not wanted.subject or question.is_answered(reading, quotes[best], similarities[best])
        passages.append(Passage(reading.result, quotes[best], own[best], relevance, answers))
    return passages


def context_of(passage: Passage) -> str:
    """The quote with as much around it as the LLM is given."""
    text = passage.result.text
    start = max(min(text.find(passage.quote[:60]) - CONTEXT // 3, len(text) - CONTEXT), 0)
    return text[start : start + CONTEXT]


@dataclass(frozen=True)
class _Reading:
    result: Result
    sentences: list[str]
    words: list[str]

    @classmethod
    def of(cls, result: Result) -> "_Reading":
        # The part of a long essay that matched may lie past what is read from the top.
        start = max(result.text.find(result.passage[:40]) - 5000, 0) if len(result.text) > 15_000 else 0
        title = clip(" ".join(readable(result.title)), 160) or "Untitled"
        found = readable(result.text[start:]) or readable(result.title)
        url = result.url if result.url and is_web_link(result.url) and result.url.isprintable() else None
        author = clip(" ".join(readable(result.author)), 80)
        safe = replace(result, title=title, text=" ".join(found), url=url, author=author)
        return cls(safe, found, terms.words(f"{title} {safe.text} {author}"))

    def quotes(self) -> Iterator[str]:
        """From each sentence, the run that makes a quote of readable length."""
        for start, run in enumerate(self.sentences):
            if run == self.result.title and len(self.sentences) > 1:
                continue
            for sentence in self.sentences[start + 1 : start + 6]:
                if len(run) >= ENOUGH or len(run) + len(sentence) >= QUOTE:
                    break
                run += f" {sentence}" if re.search(r"[.!?:;,…\"”)]$", run) else f" · {sentence}"
            yield run

    def titled(self, quote: str) -> str:
        return quote if self.result.title[:40] in quote else f"{self.result.title}. {quote}"


@dataclass(frozen=True)
class _Question:
    text: str
    weights: dict[str, float]  # of the subject's stems; they add up to 1
    names: list[list[str]]
    shape: re.Pattern[str] | None
    implied: frozenset[str]  # the stems that a passage of the right shape need not hold
    wanted: Wanted

    @classmethod
    def of(cls, wanted: Wanted, readings: Sequence[_Reading]) -> "_Question":
        analysis, held = wanted.analysis, [set(reading.words) for reading in readings]
        rarity = {
            stem: 1 + math.log((len(held) + 1) / (sum(stem in each for each in held) + 1)) / 3 for stem in wanted.stems
        }
        weights = {stem: weight / sum(rarity.values()) for stem, weight in rarity.items()}
        shapes = [(shape, words) for way, shape, words in _SHAPES if re.search(way, analysis.resolved_query, re.I)]
        if analysis.data_requirements.needs_current_prices:
            shapes = [(PRICE, _PRICE_WORDS)]
        shape, implied = shapes[0] if shapes and analysis.question_kind == "factual" else (None, "")
        is_whole = analysis.question_kind == "factual" and len(analysis.subjects) == 1 and not analysis.filters
        names = [words for name in wanted.names if (words := terms.words(name))]
        text = analysis.resolved_query if is_whole else wanted.subject
        return cls(text, weights, names, shape, frozenset(terms.words(implied)), wanted)

    def fit(self, reading: _Reading, quote: str) -> float:
        """What can be told without the model: the subject's words, the shape of an answer, and a clean start."""
        result = reading.result
        opens = reading.result.text.startswith(quote[:40])
        broad = self.wanted.analysis.question_kind != "factual" or self._aspect == set()
        return (
            0.45 * self._share(quote)
            + 0.15 * self._share(quote[: ENOUGH // 2])
            + 0.25 * self._share(reading.titled(quote))
            + 0.3 * self._has_shape(quote)
            + 0.1 * (quote[:50] in result.passage and quote[-50:] in result.passage)
            + (0.2 if broad else 0.05) * opens
            + 0.15 * (broad and self._share(result.title))
            - 0.15 * (len(quote) < 80)
            - 0.1 * (len(quote) > QUOTE or quote.endswith(("?", ":")) or not quote[0].isalnum() or quote[0].islower())
            - 0.05 * quote.count(" · ")
        )

    def is_answered(self, reading: _Reading, quote: str, similarity: float) -> bool:
        """Being about the right thing is not enough: a factual question also asks something of it."""
        result, analysis = reading.result, self.wanted.analysis
        if result.close is False or not all(_has_name(reading.words, name) for name in self.names):
            return False
        if analysis.data_requirements.needs_current_prices and not self._has_shape(quote):
            return False
        share = self._share(reading.titled(quote))
        if analysis.question_kind == "factual" and self.names and self._aspect:
            touched = self._held(reading.titled(quote)) & self._aspect
            if len(touched) < len(self._aspect) / 2 and similarity < (0.55 if touched else 0.7):
                return False
        if result.close:
            return similarity >= 0.3 or (share > 0.95 and (len(self.weights) < 3 or not self._aspect))
        in_whole = sum(self.weights.get(stem, 0) for stem in set(reading.words))
        return (share > 0.95 and similarity >= 0.15) or (in_whole >= 0.6 and similarity >= 0.35) or similarity >= 0.6

    @property
    def _aspect(self) -> set[str]:
        """What is asked about the names."""
        return set(self.weights).difference(*self.names)

    def _has_shape(self, text: str) -> bool:
        return bool(self.shape and self.shape.search(text))

    def _held(self, text: str) -> set[str]:
        return set(terms.words(text)) | (self.implied if self._has_shape(text) else set())

    def _share(self, text: str) -> float:
        return sum(self.weights.get(stem, 0) for stem in self._held(text))


def _has_name(words: list[str], name: list[str]) -> bool:
    """People are named by their last name and products by their version, so Pipit 5 is not Pipit 4."""
    numbered = [place for place, word in enumerate(name) if word[0].isdigit()]
    if not numbered:
        return name[-1] in words or "".join(name) in words or (len(name) > 2 and set(name[:-1]) <= set(words))
    core = name[max(numbered[0] - 1, 0) : numbered[0] + 1]
    return f" {' '.join(core)} " in f" {' '.join(words)} "
