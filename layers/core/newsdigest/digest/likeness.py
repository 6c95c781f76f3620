"""How surely two mentions are of one event, by their meaning, rare words, versions and links."""

import math
from collections import Counter, defaultdict
from collections.abc import Sequence

from newsdigest.digest.mention import Mention

SAME_EVENT = 0.5

MEANING, WORDING = 0.55, 0.6
SAME_VERSION = 0.2
SAME_ARTICLE = 0.3
TITLE_WEIGHT = 2.0
NAME_WEIGHT = 1.5
# Rarity is reckoned as if so many unrelated items had been read too. Otherwise, in a thin
# week, the name of the story that everyone carried would look like a common word.
BACKGROUND = 300


class Likeness:
    """A measure fitted to a set of mentions, from which it learns which words are rare and which are names."""

    def __init__(self, mentions: Sequence[Mention]) -> None:
        uses = Counter(word for mention in mentions for word in mention.words)
        lower = Counter(word for mention in mentions for word in mention.words - mention.capitalised)
        self.names = {word for word, count in uses.items() if lower[word] <= count // 5 and not word[0].isdigit()}
        self.rarity = {word: math.log((len(mentions) + BACKGROUND) / count) for word, count in uses.items()}
        self._weights = {mention: self._weigh(mention) for mention in mentions}
        self._standing = _standing_links(mentions)

    def __call__(self, one: Mention, other: Mention) -> float:
        ours, theirs = self._weights[one], self._weights[other]
        wording = sum(ours[word] * theirs[word] for word in one.words & other.words)
        score = MEANING * float(one.vector @ other.vector) + WORDING * wording
        if one.versions and one.versions[:1] == other.versions[:1]:
            score += SAME_VERSION
        if one.article and one.article == other.article and one.article not in self._standing:
            score += SAME_ARTICLE
        return score

    def _weigh(self, mention: Mention) -> dict[str, float]:
        weights = {
            word: self.rarity[word]
            * (TITLE_WEIGHT if word in mention.title_words else 1)
            * (NAME_WEIGHT if word in self.names else 1)
            for word in mention.words
        }
        length = math.hypot(*weights.values())
        return {word: weight / length for word, weight in weights.items()}


def clash(one: Mention, other: Mention) -> bool:
    """Whether their titles are about different versions, or different versioned products."""
    if not (one.versions and other.versions):
        return False
    return one.versions[0] not in other.versions and other.versions[0] not in one.versions


def _standing_links(mentions: Sequence[Mention]) -> set[str]:
    """A link on several items of one issue is the issue's own page or a home page, and says nothing of an event."""
    uses: dict[str, Counter[str]] = defaultdict(Counter)
    for mention in mentions:
        if mention.article:
            uses[mention.article][mention.source.message_id] += 1
    return {link for link, issues in uses.items() if max(issues.values()) > 2}
