"""What every source is given, and what it gives back."""

import threading
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from functools import cached_property
from typing import NamedTuple

from newsdigest.ask.analysis import Analysis
from newsdigest.search.keywords import significant
from newsdigest.search.query import Part, Query, Term, parse
from newsdigest.text import tokens

LIMIT = 12  # results from one source for one subject


@dataclass(frozen=True)
class SubjectQuery:
    """One subject of a question, with the question's filters."""

    analysis: Analysis
    subject: str  # empty if the question is about the news in general
    filters: tuple[Part, ...]
    now: datetime

    @cached_property
    def query(self) -> Query:
        return Query((*parse(self.subject).parts, *self.filters))

    @cached_property
    def keywords(self) -> list[str]:
        return significant(parse(self.subject).text)

    @property
    def attempts(self) -> list[list[str]]:
        """For a source that demands every word: all the keywords, and then the likeliest few."""
        core = [word for word in self.keywords if word in " ".join(self.analysis.entities).split()] or self.keywords[
            -2:
        ]
        return [self.keywords] if core == self.keywords else [self.keywords, core]


@dataclass(frozen=True)
class Result:
    source: str
    title: str
    text: str
    url: str | None = None
    message_id: str | None = None
    author: str = ""
    date: datetime | None = None
    address: str = ""  # the author's
    place: str = ""  # a channel, folder or project
    types: tuple[str, ...] = ()  # the values of type: that it satisfies
    passage: str = ""  # where the source says that it matched
    close: bool | None = None  # the source's own judgement, if it makes one
    key: str | None = None  # the short name of its issue, if that is in the library
    item: int | None = None  # its place in that issue
    also_in: tuple[str, ...] = ()  # the other publications behind a digest's story


@dataclass(frozen=True)
class SourceRequest:
    """One source's part in a search."""

    wanted: Sequence[SubjectQuery]
    over: threading.Event = field(default_factory=threading.Event)  # set once nobody is waiting for it


class Findings(NamedTuple):
    """What one source has on one subject."""

    results: Sequence[Result]  # best first
    notes: Sequence[str] = ()  # sentences for the user


@dataclass(frozen=True)
class SearchSource:
    name: str
    kind: str
    timeout: float
    search: Callable[[SourceRequest], list[Findings]]  # for each subject


class PassedOverError(Exception):
    """The source is not set up, or has no part in this search. That is no failure; a message becomes a note."""


def plan(analysis: Analysis, now: datetime) -> list[SubjectQuery]:
    dates = [Term(day, side) for side, day in analysis.time_limits if day]
    filters = tuple(dict.fromkeys([*parse(" ".join(analysis.filters)).parts, *dates]))
    return [SubjectQuery(analysis, subject, filters, now) for subject in analysis.subjects or [""]]


def most_alike(results: Sequence[Result], wanted: SubjectQuery) -> list[Result]:
    """For a source with no ranking of its own: the results that hold the most of the subject's words."""
    stems = set(tokens.words(wanted.subject))

    def held(result: Result) -> int:
        return len(stems.intersection(tokens.words(f"{result.title} {result.text}")))

    scored = sorted(((held(result), result) for result in results), key=lambda pair: -pair[0])
    return [result for score, result in scored[:LIMIT] if score >= len(stems) / 3]
