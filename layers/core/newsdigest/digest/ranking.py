"""Score each story by its independent coverage, its prominence and the reader's interests."""

import math
import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Self

from newsdigest.config import Settings
from newsdigest.digest import terms
from newsdigest.digest.grouping import centre
from newsdigest.digest.likeness import Likeness
from newsdigest.digest.mention import Group, Mention
from newsdigest.embeddings import Embedder

# A score is in publications: one that gives a story middling prominence adds 1.
ECHO = 0.5
ANNOUNCEMENT = 0.3
INTEREST = 1.0
SAME_ISSUE = 0.08  # for each higher story that also rests on one issue alone
SAME_SUBJECT = 0.6  # what is left of a score when a higher story is about the same release

ANNOUNCES = re.compile(
    r"\b(?:launch|releas|announc|introduc|unveil|ship(?:s|ped)|debut|publish|open[- ]?sourc|roll(?:s|ed) out"
    r"|rais(?:es|ed)|acquir|buys|invest(?:s|ed|ing)|partners|signs|sue[sd]\b|bans\b|drops|adds)|[$€£]\d",
    re.IGNORECASE,
)


@dataclass(frozen=True, eq=False)
class Candidate:
    """A story that may get into the digest."""

    mentions: Group
    score: float = 0
    told: str = ""  # for a follow-up, what an earlier digest said

    @property
    def publications(self) -> int:
        return len({mention.publication for mention in self.mentions})

    def joined(self, other: Self) -> Self:
        return replace(self, mentions=self.mentions + other.mentions, told=self.told or other.told)


class Interests:
    """The reader's interests and products, matched by their words or by their meaning."""

    def __init__(self, settings: Settings, embedder: Embedder) -> None:
        topics = [*settings.interests, *settings.products]
        self._words = [words for topic in topics if (words := set(terms.words(topic)))]
        self._vectors = embedder.embed(topics) if topics else None

    def match(self, group: Group) -> float:
        """From 0 to 1."""
        if self._vectors is None:
            return 0
        if any(words <= mention.words for words in self._words for mention in group):
            return 1
        # A topic of a word or two is seldom nearer than 0.5 to a paragraph about it.
        return min(1, max(0, (float((self._vectors @ centre(group)).max()) - 0.25) / 0.25))


def scored(candidates: Sequence[Candidate], likeness: Likeness, interests: Interests) -> list[Candidate]:
    """The stories of one period, best first."""
    echoes = _echoes([candidate.mentions for candidate in candidates], likeness)
    return by_score(
        [
            replace(c, score=_coverage(c.mentions) + ECHO * echo + INTEREST * interests.match(c.mentions))
            for c, echo in zip(candidates, echoes, strict=True)
        ]
    )


def by_score(candidates: Sequence[Candidate]) -> list[Candidate]:
    return sorted(candidates, key=lambda candidate: (-candidate.score, candidate.mentions[0].order))


def varied(ranked: Sequence[Candidate]) -> list[Candidate]:
    """Rank again, so that neither one long issue nor one big release fills the digest."""
    issues: Counter[str] = Counter()
    releases: set[tuple[str, str]] = set()
    rescored = []
    for candidate in ranked:
        score = candidate.score
        subjects = {mention.versions[0] for mention in candidate.mentions if mention.versions}
        if subjects & releases:
            score *= SAME_SUBJECT
        releases |= subjects
        if candidate.publications == 1:
            issue = candidate.mentions[0].source.message_id
            score -= SAME_ISSUE * issues[issue]
            issues[issue] += 1
        rescored.append(replace(candidate, score=score))
    return by_score(rescored)


def _coverage(group: Group) -> float:
    """Each publication counts once, however often it returns to the story."""
    weights: dict[str, float] = defaultdict(float)
    for mention in group:
        weights[mention.publication] = max(weights[mention.publication], 0.6 + 0.8 * mention.prominence)
    return math.fsum(weights.values()) + ANNOUNCEMENT * any(map(_announces, group))


def _announces(mention: Mention) -> bool:
    return bool(ANNOUNCES.search(f"{mention.title} {mention.text[:100]}"))


def _echoes(groups: Sequence[Group], likeness: Likeness) -> list[float]:
    """How much other publications bring up, in passing, a name in each story's titles.

    A name that heads many stories, as a large company's does, says little about any one of them.
    """
    headed = [{name for mention in group for name in mention.title_names} for group in groups]
    stories = Counter(name for names in headed for name in names)
    speakers: dict[str, set[str]] = defaultdict(set)
    for group in groups:
        for mention in group:
            for name in mention.names & stories.keys():
                speakers[name].add(mention.publication)
    echoes = []
    for group, names in zip(groups, headed, strict=True):
        own = {mention.publication for mention in group}
        proper = [name for name in names if " " in name or name in likeness.names]
        echoes.append(max((math.log2(1 + len(speakers[name] - own)) / stories[name] for name in proper), default=0))
    return echoes
