"""How surely two mentions are of one event, by their meaning, rare words, names, versions and links."""

import math
from collections import Counter, defaultdict
from collections.abc import Sequence

import numpy as np

from newsdigest.stories.mention import OPENING, Mention
from newsdigest.text import tokens

SAME_EVENT = 0.45

# What each kind of evidence adds to a similarity. The first two multiply a cosine.
MEANING = 0.55
WORDING = 0.6
EVENT_NAME = 0.06  # for each further publication that has the name, up to five
SAME_KIND = 0.15
SAME_VERSION = 0.2
SAME_ARTICLE = 0.3
OTHER_KIND = -0.15
OTHER_NAMES = -0.15
SIBLING = -0.5  # two products of one family, such as Pipit Voice and Pipit Code
SAME_ISSUE = -0.08  # its editor saw two stories
SAME_MAKER = -0.15  # a publication does not announce one thing twice, in different words

FIELD_WORDS = {"ai", "ml", "llm", "api", "gpu", "ceo", "ipo"}  # always in capitals, yet the name of nothing
EVENT_PUBLICATIONS = 3
TITLE_WEIGHT = 2.0
NAME_WEIGHT = 0.7  # plus its focus
# Rarity is reckoned as if so many unrelated items had been read too. Otherwise, in a thin
# week, the name of the story that everyone carried would look like a common word.
BACKGROUND = 300
SCATTERED, FOCUSED = 0.38, 0.52  # mean cosines between the items that have a name


class Similarity:
    """A measure fitted to a set of mentions, from which it learns which words are rare and which are names."""

    def __init__(self, mentions: Sequence[Mention]) -> None:
        mentions = sorted(mentions, key=lambda mention: mention.order)  # sums round the same way in any order of mail
        uses = Counter(word for mention in mentions for word in mention.words)
        lower = Counter(word for mention in mentions for word in tokens.lower_case(mention.opening))
        proper = {word for mention in mentions for word in mention.proper}
        self.names = {word for word in proper & uses.keys() - FIELD_WORDS if lower[word] <= uses[word] // 5}
        self._rarity = {word: math.log((len(mentions) + BACKGROUND) / count) for word, count in uses.items()}
        self._focus = _focus(mentions, self.names)
        self._events = _event_names(mentions, self.names)
        self._title_names = {mention: mention.title_words & self.names for mention in mentions}
        self._products = _products(mentions, self.names)
        self._weights = {mention: self._weigh(mention) for mention in mentions}

    def __call__(self, one: Mention, other: Mention) -> float:
        shared, same_issue = one.words & other.words, one.source.message_id == other.source.message_id
        ours, theirs = self._weights[one], self._weights[other]
        return (
            MEANING * float(one.vector @ other.vector)
            + WORDING * math.fsum([ours[word] * theirs[word] for word in shared])
            + EVENT_NAME * max(map(self._events.__getitem__, shared & self._events.keys()), default=0)
            + SAME_VERSION * bool(one.release and one.release == other.release)
            + SAME_ARTICLE * bool(one.article and one.article == other.article and not same_issue)
            + SAME_KIND * bool(one.deeds & other.deeds and shared & (self._title_names[one] | self._title_names[other]))
            + OTHER_KIND * bool(one.kinds and other.kinds and one.kinds.isdisjoint(other.kinds))
            + OTHER_NAMES * (self._has_own_name(one, other) and self._has_own_name(other, one))
            + SIBLING * self._are_siblings(one, other)
            + SAME_MAKER * self._only_the_maker(one, other)
            + SAME_ISSUE * same_issue
        )

    def _has_own_name(self, one: Mention, other: Mention) -> bool:
        """Whether the title names something that the other item never does."""
        return not self._title_names[one] - other.words <= other.names

    def _are_siblings(self, one: Mention, other: Mention) -> bool:
        ours, theirs = self._products[one] - other.names, self._products[other] - one.names
        return bool(ours and theirs) and any(a.split()[0] == b.split()[0] for a in ours for b in theirs)

    def _only_the_maker(self, one: Mention, other: Mention) -> bool:
        """Whether one publication has two headlines that open with the same name and share no other."""
        if one.publication != other.publication or one.release:
            return False
        first, second = (set(tokens.words(mention.item.title)[:1]) for mention in (one, other))
        return first == second == self._title_names[one] & self._title_names[other]

    def _weigh(self, mention: Mention) -> dict[str, float]:
        weights = {
            word: self._rarity[word]
            * (TITLE_WEIGHT if word in mention.title_words else 1)
            * (NAME_WEIGHT + self._focus[word] if word in self.names else 1)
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


def _focus(mentions: Sequence[Mention], names: set[str]) -> dict[str, float]:
    """From 0, for a large company's name, found in all sorts of items, to 1, for one that marks a single story."""
    vectors = defaultdict(list)
    for mention in mentions:
        for name in (mention.words | mention.names) & names:
            vectors[name].append(mention.vector)
    focus = {}
    for name, rows in vectors.items():
        total, count = np.sum(rows, axis=0, dtype=np.float64), len(rows)
        mean_cosine = (float(np.square(total).sum()) - count) / (count * (count - 1)) if count > 1 else 1
        focus[name] = float(np.interp(mean_cosine, (SCATTERED, FOCUSED), (0, 1)))
    return focus


def _products(mentions: Sequence[Mention], names: set[str]) -> dict[Mention, set[str]]:
    """The two-word names in each title. Many titles are all capitals, so two publications' prose must have them."""
    written = {(name, each.publication) for each in mentions for name in tokens.names(each.item.text[:OPENING])}
    users = Counter(name for name, _ in written if " " in name and name.split()[0] in names and not name[-1].isdigit())
    return {each: {name for name in tokens.names(each.item.title) if users[name] > 1} for each in mentions}


def _event_names(mentions: Sequence[Mention], names: set[str]) -> dict[str, int]:
    """Names that several publications bring up once each, and never in headlines on different things.

    A company in the news twice shows it: in two items of one publication, two kinds of event or two versions.
    """
    users = defaultdict(list)
    for mention in mentions:
        for name in mention.words & names:
            users[name].append(mention)
    return {
        name: min(5, len(group) - 1)
        for name, group in users.items()
        if len(group) == len({mention.publication for mention in group}) >= EVENT_PUBLICATIONS
        and len(name) > 3  # not an abbreviation
        and any(name in mention.title_words for mention in group)
        and len({mention.kinds for mention in group if mention.kinds}) <= 1
        and len({mention.release for mention in group if mention.release}) <= 1
    }
