"""How surely two mentions are of one event, by their meaning, rare words, names, versions and links."""

import math
from collections import Counter, defaultdict
from collections.abc import Sequence

from newsdigest.digest.mention import Mention

SAME_EVENT = 0.5

# What each kind of evidence adds to a likeness. The first two multiply a cosine.
MEANING = 0.55
WORDING = 0.6
SECOND_NAME = 0.14
SAME_VERSION = 0.2
SAME_ARTICLE = 0.3
OTHER_KIND = -0.15
SAME_ISSUE = -0.1  # its editor saw two stories, and one writer's items are alike in style

TITLE_WEIGHT = 2.0
NAME_WEIGHT = 1.5
# Rarity is reckoned as if so many unrelated items had been read too. Otherwise, in a thin
# week, the name of the story that everyone carried would look like a common word.
BACKGROUND = 300
HOUSEHOLD, RARE = math.log(15), math.log(55)  # names that one item in so many has


class Likeness:
    """A measure fitted to a set of mentions, from which it learns which words are rare and which are names."""

    def __init__(self, mentions: Sequence[Mention]) -> None:
        uses = Counter(word for mention in mentions for word in mention.words)
        lower = Counter(word for mention in mentions for word in mention.lower_case)
        proper = {word for mention in mentions for word in mention.proper}
        self.names = {word for word in proper & uses.keys() if lower[word] <= uses[word] // 5}
        self._rarity = {word: math.log((len(mentions) + BACKGROUND) / count) for word, count in uses.items()}
        self._weights = {mention: self._weigh(mention) for mention in mentions}
        self._standing = _standing_links(mentions)

    def __call__(self, one: Mention, other: Mention) -> float:
        shared = one.words & other.words
        ours, theirs = self._weights[one], self._weights[other]
        return (
            MEANING * float(one.vector @ other.vector)
            + WORDING * math.fsum(ours[word] * theirs[word] for word in shared)
            + SECOND_NAME * self._second_name(shared & self.names, one.names)
            + SAME_VERSION * bool(one.release and one.release == other.release)
            + SAME_ARTICLE * bool(one.article and one.article == other.article and one.article not in self._standing)
            + OTHER_KIND * bool(one.kinds and other.kinds and one.kinds.isdisjoint(other.kinds))
            + SAME_ISSUE * (one.source == other.source)
        )

    def _second_name(self, shared: frozenset[str], phrases: frozenset[str]) -> float:
        """From 0 to 1. One rare name in common may be just the company; a second is its product or its partner."""
        if len(shared) < 2:
            return 0
        # "Halden Labs" is one name.
        distinct = [word for word in shared if not any(f"{before} {word}" in phrases for before in shared)]
        rare = math.fsum(_share((self._rarity[word] - HOUSEHOLD) / (RARE - HOUSEHOLD)) for word in distinct)
        return _share(rare - 1)

    def _weigh(self, mention: Mention) -> dict[str, float]:
        weights = {
            word: self._rarity[word]
            * (TITLE_WEIGHT if word in mention.title_words else 1)
            * (NAME_WEIGHT if word in self.names else 1)
            for word in sorted(mention.words)
        }
        length = math.hypot(*weights.values())
        return {word: weight / length for word, weight in weights.items()}


def clash(one: Mention, other: Mention) -> bool:
    """Whether they are about two versions of a product, or are headed by two different releases."""
    if not (one.release and other.release) or one.release == other.release:
        return False
    if one.release.name == other.release.name:
        return True
    headed = one.release in one.versions and other.release in other.versions
    return headed and one.release.number != other.release.number


def _standing_links(mentions: Sequence[Mention]) -> set[str]:
    """A link on several items of one issue is the issue's own page or a home page, and says nothing of an event."""
    uses: dict[str, Counter[str]] = defaultdict(Counter)
    for mention in mentions:
        if mention.article:
            uses[mention.article][mention.source.message_id] += 1
    return {link for link, issues in uses.items() if max(issues.values()) > 2}


def _share(value: float) -> float:
    return min(1, max(0, value))
