"""Measure how much of a newsletter is on each of the reader's topics, with the embedding model."""

import re
import tomllib
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cache, lru_cache
from importlib import resources

import numpy as np
from more_itertools import chunked, divide

from newsdigest.config import catch_all
from newsdigest.embeddings import Embedder, Vectors
from newsdigest.text.sentences import clip
from newsdigest.triage.examine import Examined
from newsdigest.triage.passages import Passage

STRETCH = 3  # sentences that are placed together, as one alone often names no subject
STRETCHES, STRETCH_LENGTH = 20, 300  # how many are sampled from an issue, and the characters of each
GLANCE = 7  # at a glance, no more than so many of those
SYNONYM = 0.8  # the cosine from which a part of a description names a subject
LISTING = re.compile(r"[,;/&:]|\b(?:and|or)\b")


@dataclass(frozen=True)
class Subject:
    """One table of `subjects.toml`, whose opening comment explains the fields."""

    description: str
    phrases: Sequence[str]
    names: Sequence[str] = ()
    foreign: Sequence[str] = ()


@dataclass(frozen=True)
class Rival:
    """A subject that none of the reader's topics names."""

    name: str


@dataclass(frozen=True)
class Landmarks:
    """Phrases, each with what it stands for."""

    vectors: Vectors
    topics: list[str | Rival]
    foreign: dict[str, re.Pattern[str]]  # by topic


def topic_shares(mail: Examined, topics: Mapping[str, str], *, at_a_glance: bool = False) -> dict[str, float]:
    """For each topic that it touches, the share of its text that is nearer to that than to any other subject.

    Half the share of the largest other subject is taken off, since a newsletter that keeps returning to that is likely
    to be about it. Its sender's name and its subject line then move each share a little up or down.
    """
    embedder = mail.embedder
    landmarks = _landmarks(tuple(topics.items()), embedder)
    every = list(chunked(mail.substance, STRETCH))
    stretches = [part[len(part) // 2] for part in map(list, divide(STRETCHES, every)) if part]
    stretches = stretches[:: 1 + len(stretches) // GLANCE] if at_a_glance else stretches
    votes = Counter(_topics_of(stretches, landmarks, embedder))
    rival = max((count for each, count in votes.items() if isinstance(each, Rival)), default=0)
    is_english = not mail.passages[0].is_foreign
    [heading] = embedder.embed([f"{mail.message.name}: {mail.message.subject}"])
    return {
        topic: round((count - rival / 2) / len(stretches) + (_lead(topic, heading, landmarks) if is_english else 0), 2)
        for topic, count in votes.items()
        if isinstance(topic, str)
    }


@cache
def subjects() -> dict[str, Subject]:
    tables = tomllib.loads(resources.files(__package__).joinpath("subjects.toml").read_text(encoding="utf-8"))
    return {name: Subject(**table) for name, table in tables.items()}


def _topics_of(
    stretches: Sequence[Sequence[Passage]], landmarks: Landmarks, embedder: Embedder
) -> Iterator[str | Rival | None]:
    english = []
    for stretch in stretches:
        text = " ".join(passage.text for passage in stretch)
        if all(passage.is_foreign for passage in stretch):
            yield next((topic for topic, words in landmarks.foreign.items() if words.search(text)), None)
        else:
            english.append(clip(text, STRETCH_LENGTH))
    yield from (landmarks.topics[int(np.argmax(landmarks.vectors @ vector))] for vector in embedder.embed(english))


def _lead(topic: str, vector: Vectors, landmarks: Landmarks) -> float:
    """How much nearer it is to this topic than to any other subject; about 0.2 at most, either way."""
    nearness, is_its = landmarks.vectors @ vector, np.array([each == topic for each in landmarks.topics])
    return float(nearness.max(where=is_its, initial=0) - nearness.max(where=~is_its, initial=0))


@lru_cache(maxsize=4)
def _landmarks(topics: tuple[tuple[str, str], ...], embedder: Embedder) -> Landmarks:
    described = {name: words for name, words in topics if name != catch_all(dict(topics))}
    phrases: dict[str, str | Rival] = {}
    foreign = {name: _parts(words) for name, words in described.items()}
    for (name, subject), topic in zip(subjects().items(), _takers(described, embedder), strict=True):
        phrases |= dict.fromkeys(subject.phrases, topic or Rival(name))
        if topic:
            foreign[topic] += subject.foreign
    phrases |= {words: name for name, words in described.items()}
    patterns = {name: _any_of(words) for name, words in foreign.items()}
    return Landmarks(embedder.embed(list(phrases)), list(phrases.values()), patterns)


def _takers(topics: Mapping[str, str], embedder: Embedder) -> list[str | None]:
    """For each subject, the topic whose description names it, if any does."""
    parts = [(name, part) for name, words in topics.items() for part in _parts(words)]
    vectors = embedder.embed([part for _, part in parts])
    takers = []
    for subject in subjects().values():
        nearness = (vectors @ embedder.embed([*_parts(subject.description), *subject.names]).T).max(axis=1)
        takers.append(parts[int(nearness.argmax())][0] if (nearness >= SYNONYM).any() else None)
    return takers


def _parts(description: str) -> list[str]:
    return [part.strip() for part in LISTING.split(description) if part.strip()] or [description]


def _any_of(words: Sequence[str]) -> re.Pattern[str]:
    """Initials count only in capitals and alone, since "ai" is a word in French and Italian."""
    either = (f"{re.escape(word)}(?![A-Za-z])" if word.isupper() else f"(?i:{re.escape(word)})" for word in words)
    return re.compile(f"(?<![A-Za-z])(?:{'|'.join(either)})")
