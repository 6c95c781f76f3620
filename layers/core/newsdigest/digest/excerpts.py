"""Tell a story in its sources' own words: the best title, excerpt and link among its mentions."""

import math
import re
from collections import Counter
from collections.abc import Iterator

from more_itertools import unique_everseen

from newsdigest.digest import events, terms
from newsdigest.digest.grouping import centre
from newsdigest.digest.mention import Group, Mention
from newsdigest.digest.model import Story
from newsdigest.digest.prose import clip, is_web_link, sentences, without_references
from newsdigest.digest.ranking import Candidate

MAX_EXCERPT = 240
STRETCH = 1.3  # one sentence may run this far over a limit, rather than be cut
MAX_BRIEF = 110  # title and excerpt together
MAX_LINK = 1000
QUOTABLE = 8  # mentions in which an excerpt is looked for
STARTS = 14  # sentences into an item at which an excerpt may start

# The writer speaking to subscribers, rather than about the story.
_GREETING = re.compile(
    r"(?:hi|hey|hello|dear|greetings|howdy|welcome|happy \w+day|good (?:morning|afternoon|evening)|thanks for"
    r"|thank you|reminder|p\.?s|read more|click here)\b",
    re.IGNORECASE,
)
_PITCH = re.compile(
    r"\b(?:please subscribe|subscribe (?:now|here|today)|your subscription"
    r"|(?:becom\w+ an?|our|my) (?:\w+ )?subscribers?|(?:this|today['’]s|my|our) newsletter)\b",
    re.IGNORECASE,
)
_LABEL = re.compile(
    r"^(?:\[[A-Z ]{3,20}\]|Summary|Driving the \w+|TL;?DR|What['’]s new|What happened|The news): ", re.IGNORECASE
)
_LEANS_BACK = re.compile(r"(?:It|Its|They|Their|He|She|That|These|Those|But|And|So|Also|However|Instead|Then|Yet)\b")
_PERSONAL = re.compile(r"\b(?:I|[Mm]y|me|[Ww]e|[Oo]ur|[Yy]ou['’]ve|Let['’]s|subscribers|Last time)\b|\B@\w|\?$")
_WHOLE = re.compile(r"[.!?…。！？][\"”’)]?$")


def quote_story(candidate: Candidate, *, brief: bool = False) -> Story:
    mentions = best_first(candidate.mentions)
    title = mentions[0].title
    if not brief:
        summary = excerpt(candidate, MAX_EXCERPT)
    else:  # a title of a few words seldom says what happened
        summary = excerpt(candidate, MAX_BRIEF - len(title)) if len(title) < 30 else ""
    return Story(
        title=title,
        summary=summary,
        url=_link(mentions),
        sources=tuple(unique_everseen((mention.source for mention in mentions), key=lambda s: s.message_id)),
        follow_up=bool(candidate.told),
        brief=brief,
    )


def best_first(group: Group) -> list[Mention]:
    """By how well each one's title would head the story: it says what the others say, as news, and cleanly."""
    core, middle = _core(group), centre(group)

    def merit(mention: Mention) -> float:
        return (
            _weight(mention.title_words, core)
            + 0.25 * any(word in core for word in terms.words(mention.title.partition(" ")[0]))  # subject first
            + 0.25 * events.is_news(mention.title)
            + 0.5 * float(mention.vector @ middle)
            + 0.4 * mention.prominence
            - mention.flaws
        )

    return sorted(group, key=lambda mention: (-merit(mention), mention.order))


def excerpt(candidate: Candidate, limit: int) -> str:
    """The run of sentences that best adds to the title. It is empty if the sources say no more than that."""
    mentions = best_first(candidate.mentions)[:QUOTABLE]
    core, lead = _core(candidate.mentions), mentions[0]

    def merit(mention: Mention, start: int, run: list[str]) -> float:
        text = " ".join(run)
        words = frozenset(terms.words(text))
        return (
            _weight(words - lead.title_words, core)
            + 0.5 * _on_subject(text, lead)
            + 0.6 * _on_subject(run[0], lead)
            + 0.5 * min(1, len(text) / (0.6 * limit))
            + 0.2 * events.is_news(run[0])
            + 0.8 * float(mention.vector @ lead.vector)
            + 2 * any(sentence in news for sentence in run for news in candidate.news)
            - 0.2 * bool(start)
            - 0.015 * start
            - 0.3 * bool(start and (_LEANS_BACK.match(text) or len(run[0]) < 30))
            - 0.18 * sum(bool(_PERSONAL.search(sentence)) for sentence in run)
            - 0.25 * (len(text) > STRETCH * limit or not _WHOLE.search(text))
            - 0.15 * (text.startswith("…") or text.count("“") != text.count("”"))
        )

    options = [(m, start, run) for m in mentions for start, run in enumerate(_runs(_quotable(m.text, lead), limit))]
    return clip(" ".join(max(options, key=lambda option: merit(*option))[2]), int(STRETCH * limit)) if options else ""


def _on_subject(text: str, lead: Mention) -> float:
    """The share of the title's words that it has, up to a half: beyond that it only repeats them."""
    return min(0.5, len(lead.title_words.intersection(terms.words(text))) / (len(lead.title_words) + 1))


def _quotable(text: str, lead: Mention) -> list[str]:
    """The sentences that are about the story, less what its title has said."""
    paragraphs = [paragraph for paragraph in without_references(text).split("\n\n") if not _PITCH.search(paragraph)]
    found = [_LABEL.sub("", sentence) for sentence in sentences("\n\n".join(paragraphs))]
    found = [_continued(lead.title, s) for s in found if not _GREETING.match(s) and _adds_to(lead.title_words, s)]
    return [sentence for sentence in found if _WHOLE.search(sentence) or len(sentence) > 80] or found


def _continued(title: str, sentence: str) -> str:
    """When the title is the start of the sentence, the excerpt picks up where the title stops."""
    head = title.removesuffix("…")
    if sentence.startswith(f"{head}: "):
        first, space, rest = sentence.removeprefix(f"{head}: ").partition(" ")
        return (first.capitalize() if first.islower() else first) + space + rest
    if len(head) > 60 and sentence.startswith((f"{head} ", f"{head},")):
        return "…" + sentence[len(head) :].lstrip(" ,-–—")
    return f"…{sentence}" if sentence.startswith("(") and not sentence.endswith(")") else sentence


def _adds_to(said: frozenset[str], sentence: str) -> bool:
    words = set(terms.words(sentence))
    return len(words - said) > 0.3 * len(words) or bool(terms.figures(sentence) - said and words - said)


def _runs(found: list[str], limit: int) -> Iterator[list[str]]:
    """From each of the first sentences, as many as fit."""
    for start in range(min(len(found), STARTS)):
        run = [found[start]]
        for sentence in found[start + 1 :]:
            if len(" ".join([*run, sentence])) > limit or not (_WHOLE.search(sentence) and _WHOLE.search(run[-1])):
                break
            run.append(sentence)
        yield run


def _core(group: Group) -> dict[str, float]:
    """The words that several mentions use, with weights that add up to 1."""
    uses = Counter(word for mention in group for word in mention.words)
    titles = Counter(word for mention in group for word in mention.title_words)
    shared = {word: (count + titles[word]) ** 2 for word, count in uses.items() if count > 1}
    total = sum(shared.values())
    return {word: weight / total for word, weight in shared.items()}


def _weight(words: frozenset[str], core: dict[str, float]) -> float:
    return math.fsum(core.get(word, 0) for word in words)


def _link(mentions: list[Mention]) -> str | None:
    """The article, or else the issue on the web. A tracker comes last, as it may identify the subscriber."""
    cited = Counter(link for link, _ in {(mention.article, mention.publication) for mention in mentions})

    def merit(mention: Mention) -> float:
        """Best is a page that several cite and whose address spells out the title."""
        spelled = len(mentions[0].title_words.intersection(terms.words(mention.article or "")))
        outside = mention.article != mention.issue_url
        return cited[mention.article] + 0.4 * min(spelled, 3) + 0.5 * outside + 0.6 * (mention is mentions[0])

    links = [mention.article for mention in sorted(mentions, key=merit, reverse=True)]
    links += [mention.issue_url for mention in mentions] + [mention.url for mention in mentions]
    return next((link for link in links if link and len(link) <= MAX_LINK and is_web_link(link)), None)
