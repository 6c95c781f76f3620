"""Tell a story in one source's own words. Its title, summary and link all come from the same item."""

import re
from collections import Counter
from dataclasses import dataclass

import numpy as np
from more_itertools import unique_everseen

from newsdigest.digest.model import Story
from newsdigest.embeddings import Embedder
from newsdigest.stories import events
from newsdigest.stories.headline import MAX_SUMMARY, is_quotable, leans_back, paragraphs, restates
from newsdigest.stories.mention import SCANNED, Cluster, Mention
from newsdigest.stories.rank import Candidate
from newsdigest.text import tokens
from newsdigest.text.references import is_web_link

MAX_LINK = 1000  # characters
NEW_WORDS = 0.3  # the share of a sentence's words that the title must lack
TELLS_ITSELF = 7  # words, in a brief's title that needs no summary

# News is told at the start. A sentence's merit is its cosine with the title.
NEWS_SENTENCES = 6
SHORTEST = 30  # characters
NEAR = 0.2  # with less, it is about something else
LATER = -0.15  # for each sentence before it
NAMES_IT = 0.15

# An argument may be anywhere. A sentence's merit is its cosine with the title and the essay as a whole.
ESSAY_SENTENCES = 60
SHORTEST_ARGUMENT = 70
CLAIM = 0.08
FAR_IN = -0.15  # for one that has ESSAY_SENTENCES before it

_CLAIM = re.compile(
    r"\b(?:because|should|must|means|argues?|I think|I believe|not|no longer|rather than|than)\b|n['’]t\b"
)
_SECOND_HALF = re.compile(r"[:;] (\w)(.+)")


@dataclass(frozen=True)
class _Sentence:
    text: str
    place: int  # among those that add to the title
    following: str  # in the same paragraph
    continues_title: bool  # which was taken from that paragraph


def quote_story(story: Candidate, embedder: Embedder, *, brief: bool) -> Story:
    lead = story.mentions[0]
    asks = lead.headline.startswith(("Why ", "What ", "How "))
    tells_itself = not asks and (events.is_reported(lead.headline) or len(lead.headline.split()) >= TELLS_ITSELF)
    wanted = story.is_essay or not (brief and tells_itself)
    return Story(
        title=lead.headline,
        summary=_summary(story, embedder, brief=brief) if wanted else "",
        url=_first_link([lead.article, lead.issue_url, lead.item.url]),
        sources=tuple(unique_everseen((each.source for each in story.mentions), key=lambda source: source.message_id)),
        topic=story.topic,
        quoted=lead.source,
        minutes=max(1, round(tokens.reading_minutes(lead.item.text))) if story.is_essay else None,
        follow_up=bool(story.told),
        brief=brief,
    )


def story_link(mentions: Cluster) -> str | None:
    """The article that most publications give, or else an issue on the web. A tracker may identify the reader."""
    cited = Counter(link for link, _ in {(mention.article, mention.publication) for mention in mentions})
    # A big story gathers side stories, so between equals it is the one whose title is most like the first's.
    best = sorted(mentions, key=lambda each: (-cited[each.article], -len(each.title_words & mentions[0].title_words)))
    links = [mention.article for mention in best]
    return _first_link([*links, *(each.issue_url for each in mentions), *(each.item.url for each in mentions)])


def _first_link(links: list[str | None]) -> str | None:
    return next((link for link in links if link and len(link) <= MAX_LINK and is_web_link(link)), None)


def _summary(story: Candidate, embedder: Embedder, *, brief: bool) -> str:
    """One or two whole sentences that stand by themselves and add to the title, or else nothing."""
    lead = story.mentions[0]
    text = _beyond_title(lead, story.news)
    start = next((each for each in text if each.text in story.news and len(each.text) <= MAX_SUMMARY), None)
    start = start or (_argument if story.is_essay else _lede)(lead, text, embedder)
    if not start:
        return ""
    goes_on = not brief and is_quotable(start.following, lead.item, MAX_SUMMARY - len(start.text))
    is_aside = story.is_essay and len(start.following) < SHORTEST
    return f"{start.text} {start.following}" if goes_on and not is_aside else start.text


def _beyond_title(lead: Mention, news: frozenset[str]) -> list[_Sentence]:
    found: list[_Sentence] = []
    title_words = set(tokens.words(lead.headline))
    for paragraph in paragraphs(lead.item.text[:SCANNED]):
        added = (each if each in news else _addition(each, lead.headline, title_words) for each in paragraph)
        kept = list(filter(None, added))
        has_title = not found and restates(paragraph[0], lead.headline)
        for text, following in zip(kept, [*kept[1:], ""], strict=False):
            found.append(_Sentence(text, len(found), following, has_title and not found))
    return found


def _addition(sentence: str, title: str, title_words: set[str]) -> str:
    """The sentence, if it says more than the title. Of "TITLE: more", the second half."""
    if sentence.startswith(title) and (half := _SECOND_HALF.fullmatch(sentence, len(title))):
        return half[1].upper() + half[2]
    words = set(tokens.words(sentence))
    adds = len(words - title_words) > NEW_WORDS * len(words)
    return sentence if adds and not (len(title.split()) >= TELLS_ITSELF and restates(sentence, title)) else ""


def _lede(lead: Mention, text: list[_Sentence], embedder: Embedder) -> _Sentence | None:
    """The first may lean on the title. A later one must stand alone."""
    starts = [
        each
        for each in text[:NEWS_SENTENCES]
        if is_quotable(each.text, lead.item)
        and not (each.place and (leans_back(each.text) or len(each.text) < SHORTEST))
    ]
    if not starts:
        return None
    names = lead.title_words & lead.proper
    title, *vectors = embedder.embed([lead.headline, *(each.text for each in starts)])
    merits = {
        each: near + LATER * each.place + NAMES_IT * (not names.isdisjoint(tokens.words(each.text)))
        for each, near in zip(starts, np.array(vectors) @ title, strict=True)
        if near >= NEAR or each.continues_title
    }
    return max(merits, key=merits.__getitem__, default=None)


def _argument(lead: Mention, text: list[_Sentence], embedder: Embedder) -> _Sentence | None:
    """The sentence that is nearest to all the others, best if it makes a claim."""
    starts = [
        each
        for each in text
        if len(each.text) >= SHORTEST_ARGUMENT and is_quotable(each.text, lead.item) and not leans_back(each.text)
    ][:ESSAY_SENTENCES]
    if not starts:
        return _lede(lead, text, embedder)
    vectors = embedder.embed([lead.headline, *(each.text for each in starts)])
    whole = vectors.sum(axis=0) / np.linalg.norm(vectors.sum(axis=0))
    merits = {
        each: near + CLAIM * bool(_CLAIM.search(each.text)) + FAR_IN * min(each.place / ESSAY_SENTENCES, 1)
        for each, near in zip(starts, vectors[1:] @ (vectors[0] + whole) / 2, strict=True)
    }
    return max(merits, key=merits.__getitem__)
