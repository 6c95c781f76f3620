"""Make an item of a piece: its title, its text, its best link and its prominence."""

import re
from urllib.parse import urlsplit

from newsdigest.digest.items.blocks import Block, Link, length
from newsdigest.digest.items.entries import run_in
from newsdigest.digest.items.outline import ESSAY_LABEL, Piece
from newsdigest.digest.items.wording import (
    FUNCTION_WORDS,
    is_section_name,
    is_story_part,
    keywords,
    sentences,
    share,
    undecorated,
    words,
)
from newsdigest.digest.links import is_personal
from newsdigest.library.issue import Item

MAX_TITLE_LENGTH = 130
MIN_OPENING = 200  # characters; less than this before the first story is only a hello
NUMBERING = re.compile(r"(?:\d{1,2}[.)]|#\d{1,2}:?|\[[\d.]{1,4}\]|[*•]) +")
ANNOTATION = re.compile(
    r" ?[(\[](?:\d+ min(?:ute)?s?(?: \w+)?|github repo|website|video|pdf|link|paper|activity: \d+)[)\]]", re.IGNORECASE
)
CLAUSE_END = re.compile(r", (?!\d)|; |: | ?[—–] ?| - | \(| (?=(?:that|which|while|with|after|by|to|for|in) )")
NOT_AN_ARTICLE = re.compile(
    r"/(?:subscribe|signup|sign-up|upgrade|login|account|authors?|intent|sharer?|feedback|pricing|app-link|@[^/]*$)(?:[/.]|$)"
    r"|\.(?:png|jpe?g|gif|webp)$"
)
SOCIAL_HOSTS = ("x.com", "twitter.com", "linkedin.com", "bsky.app", "threads.net", "instagram.com", "wikipedia.org")


def compose(pieces: list[Piece], subject: str, issue_url: str | None) -> tuple[Item, ...]:
    items: dict[tuple[str, str], Item] = {}
    for piece in pieces:
        if piece.kind == "opening" and length(piece.body) < MIN_OPENING and len(pieces) > 1:
            continue
        title, text = _title_and_text(piece, subject, alone=len(pieces) == 1)
        if not title or (piece.kind == "entry" and _is_aside(piece, text)):
            continue
        blocks = [piece.heading, *piece.body] if piece.heading else piece.body
        links = [link for block in blocks for link in block.links if link.tracker or not is_personal(link.url)]
        urls = [link.url for link in links if not link.tracker] or [link.url for link in links]
        own_words = piece.kind in ("essay", "opening") and not (piece.heading and piece.heading.links)
        # An essay is not about the first thing that it cites.
        url = issue_url if own_words and (issue_url or len(text) > 1500) else _best_link(piece, links, title)
        ordered = tuple(dict.fromkeys(sorted(urls, key=lambda other: other != url)))
        prominence = _prominence(piece, title, text, len(items), subject)
        items.setdefault((title, text), Item(title, text, url, ordered, prominence))
    return tuple(items.values())


def _title_and_text(piece: Piece, subject: str, alone: bool) -> tuple[str, str]:
    paragraphs = [block.text for block in piece.body]
    if piece.heading:
        title = _cleaned(piece.heading.text)
        if label := ESSAY_LABEL.match(title):
            title = title[label.end() :].strip() or _cleaned(subject)
        paragraphs = paragraphs or [title]
        if _says_little(title, piece):
            title = _headline(paragraphs) or title
    elif piece.kind == "entry":
        title, paragraphs[0] = _entry_title(piece.body[0])
    else:
        listed = len(re.split(r"[,;|+] ", subject)) > 2 and not alone
        title = _cleaned(subject) if piece.kind == "essay" and not listed else ""
        if len(paragraphs) > 1 and _cleaned(paragraphs[0]) == title:
            del paragraphs[0]
        title = title or _headline(paragraphs)
    return _clipped(title, 2 * MAX_TITLE_LENGTH), "\n\n".join(paragraphs)


def _entry_title(block: Block) -> tuple[str, str]:
    """The entry's own title and the rest of it, or else its first sentence and all of it."""
    lead = run_in(block)
    title, rest = _cleaned(lead), block.text[len(lead) :].lstrip()
    if len(title.split()) < 3 or is_story_part(title) or is_section_name(title):
        return _headline([block.text]), block.text
    if note := ANNOTATION.match(rest):
        rest = rest[note.end() :]
    rest = rest.lstrip(":—–-.” ")
    return title, rest if len(rest) > 40 and not rest[0].islower() else block.text


def _says_little(title: str, piece: Piece) -> bool:
    """A column's standing name, or a bare product name, where the first sentence would say what happened."""
    if is_section_name(title) or is_story_part(title):
        return True
    if len(title.split()) > 2 or not piece.body or (piece.heading and piece.heading.is_link):
        return False
    named = share(keywords(title), keywords(piece.body[0].text[:300])) > 0.5
    return not named or len(piece.body[0].text) < MAX_TITLE_LENGTH


def _headline(paragraphs: list[str]) -> str:
    """The first sentence that is long enough to say something."""
    found = [sentence for paragraph in paragraphs[:2] for sentence in sentences(paragraph[:800])[:3]]
    sentence = next((sentence for sentence in found if len(sentence.split()) > 4), found[0] if found else "")
    label, colon, rest = sentence.partition(": ")
    if colon and (is_story_part(label) or is_section_name(label)):
        sentence = rest
    return _clipped(_cleaned(sentence), MAX_TITLE_LENGTH)


def _cleaned(title: str) -> str:
    title = ANNOTATION.sub("", undecorated(title.replace(" → ", " to "))).strip()
    if number := NUMBERING.match(title):
        title = title[number.end() :]
    title = title.rstrip(":,;—–- ") if title.endswith("..") else title.rstrip(":.,;—–- ")
    inner = title.removeprefix("“").removesuffix("”")
    return inner if title.startswith("“") and "”" not in inner else title


def _clipped(title: str, limit: int) -> str:
    """End at a clause if one ends in time, preferring punctuation to a preposition."""
    if len(title) <= limit:
        return title
    ends = [
        end
        for end in CLAUSE_END.finditer(title, 35, limit + 1)
        if title.count("(", 0, end.start()) == title.count(")", 0, end.start())
    ]
    marked = [end for end in ends if end[0] != " " and len(title[end.end() :].split(",")[0].split()) > 2]
    for end in reversed(marked or ends):
        if title[: end.start()].rpartition(" ")[2].lower() not in FUNCTION_WORDS:
            return title[: end.start()].rstrip(",") + ("" if marked else "…")
    return (title[:limit].rpartition(" ")[0] or title[:limit]) + "…"


def _is_aside(piece: Piece, text: str) -> bool:
    """A line that introduces a list or fills a gap in it."""
    first = piece.body[0]
    if any(block.linked for block in piece.body):
        return len(words(text[:100])) < 2
    return len(text) < 30 or (
        len(text) < 100
        and (text.endswith(":") or not (first.depth or first.lead or first.text[-1].isalnum() or first.text[-1] == "."))
    )


def _best_link(piece: Piece, links: list[Link], title: str) -> str | None:
    first = piece.heading or piece.body[0]
    titled = first.links[:1] if piece.heading or first.lead_linked else ()
    buttons = {block.links[-1] for block in piece.body if block.button and block.links}
    said = keywords(title)

    def merit(link: Link) -> tuple[bool, bool, float]:
        parts = urlsplit(link.url)
        host = (parts.hostname or "").removeprefix("www.")
        aside = host.endswith(SOCIAL_HOSTS) or not parts.path.strip("/")
        matches = len(said & keywords(f"{parts.path} {link.label}"[:300]))
        score = 4 * (link in titled) + 1.5 * (link in buttons) - 2 * aside + min(matches, 3) / 2 + (link is links[0])
        return not link.paid, not link.tracker, score

    candidates = [link for link in links[:40] if link in titled or not NOT_AN_ARTICLE.search(urlsplit(link.url).path)]
    return max(candidates, key=merit).url if candidates else None


def _prominence(piece: Piece, title: str, text: str, position: int, subject: str) -> float:
    if piece.kind == "opening":
        return 0.1
    said = keywords(title)
    topics = [keywords(topic) for topic in re.split(r"[,;|+] ", subject)[:10]]
    named = max(share(topic, said) * (len(topic & said) > 1 or len(topic) == 1) for topic in topics)
    score = 0.3 / (1 + position / 3) + 0.3 * min(len(text) / 2000, 1) ** 0.5 + 0.3 * min(named / 0.6, 1)
    return round(score + 0.1 * (piece.kind != "entry"), 2)
