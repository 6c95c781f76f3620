"""Tell a story in its sources' own words: the best title, excerpt and link among its mentions."""

import re
from statistics import fmean

from more_itertools import unique_everseen

from newsdigest.digest.mention import Group, Mention
from newsdigest.digest.model import Story
from newsdigest.digest.prose import clip, is_web_link, sentences, without_addresses
from newsdigest.digest.ranking import ANNOUNCES, Candidate

MAX_TITLE = 130
MAX_EXCERPT = 280
MAX_BRIEF = 150  # title and excerpt together
MAX_LINK = 1000

# The writer speaking to subscribers, rather than about the story.
_CHATTER = re.compile(
    r"^(?:hi|hey|hello|dear|greetings|howdy|welcome|happy \w+day|good (?:morning|afternoon|evening)|thanks|thank you)\b"
    r"|\b(?:subscrib\w+|this (?:newsletter|issue|edition)|today's (?:newsletter|issue|edition)|read more|click here)\b",
    re.IGNORECASE,
)


def quote_story(candidate: Candidate, *, brief: bool = False) -> Story:
    mentions = best_first(candidate.mentions)
    title = _title(mentions[0])
    if brief:
        summary = excerpt(candidate, MAX_BRIEF - len(title)) if len(title.split()) < 6 else ""
    else:
        summary = excerpt(candidate, MAX_EXCERPT)
    return Story(
        title=title,
        summary=summary,
        url=_link(mentions),
        sources=tuple(unique_everseen((mention.source for mention in mentions), key=lambda s: s.message_id)),
        follow_up=bool(candidate.told),
        brief=brief,
    )


def best_first(group: Group) -> list[Mention]:
    """By how well each one's title would head the story."""
    return sorted(group, key=lambda mention: (-_title_merit(mention, group), mention.order))


def excerpt(candidate: Candidate, limit: int) -> str:
    mentions = best_first(candidate.mentions)
    for mention in mentions:
        chosen: list[str] = []
        for sentence in sentences(without_addresses(mention.text)):
            if _CHATTER.search(sentence):
                continue
            if chosen and len(" ".join([*chosen, sentence])) > limit:
                break
            chosen.append(sentence)
        if chosen:
            return clip(" ".join(chosen), limit)
    return ""


def _title(mention: Mention) -> str:
    return clip(without_addresses(mention.title), MAX_TITLE)


def _title_merit(mention: Mention, group: Group) -> float:
    typical = fmean(len(mention.title_words & other.words) for other in group[:12]) / (len(mention.title_words) + 2)
    return typical + 0.2 * bool(ANNOUNCES.search(mention.title)) + 0.2 * mention.prominence


def _link(mentions: list[Mention]) -> str | None:
    """The article, or else the issue on the web. A tracker comes last, as it may identify the subscriber."""
    links = [getattr(mention, kind) for kind in ("article", "issue_url", "url") for mention in mentions]
    return next((link for link in links if link and len(link) <= MAX_LINK and is_web_link(link)), None)
