"""Decide where each item starts: which headings are stories, which are an essay's own, and which only name a section."""

import re
from dataclasses import dataclass, field
from typing import Literal

from newsdigest.digest.items.ads import Sponsors, is_ad, is_house_heading
from newsdigest.digest.items.blocks import CERTAIN, GUESSED, Block, length
from newsdigest.digest.items.entries import is_list, split_list
from newsdigest.digest.items.wording import is_news, is_section_name, is_story_part, keywords, share, undecorated

ESSAY_OPENING = 600  # characters before the first subheading; a roundup's hello is shorter
ESSAY_LABEL = re.compile(
    r"(?:\w+ )?(?:editorial|essay|deep dive|opinion|top story(?=:)|feature|long read)(?::|$)", re.I
)


@dataclass
class Piece:
    """The blocks of one item."""

    kind: Literal["opening", "essay", "story", "entry"]
    heading: Block | None
    body: list[Block] = field(default_factory=list)


@dataclass(frozen=True)
class Section:
    heading: Block
    body: list[Block]
    labels: tuple[Block, ...]  # headings above it with nothing of their own


def outline(blocks: list[Block], subject: str, sponsors: Sponsors, publication: str) -> list[Piece]:
    opening, sections = _sections(blocks, subject)
    pieces = _open(opening, sections, subject)
    current = pieces[0] if pieces and pieces[0].kind == "essay" else None
    in_roundup = in_house = False
    for section in sections:
        heading, body = section.heading, section.body
        named = is_section_name(heading.text) and not heading.is_link
        if section.labels or named:
            in_house = any(is_house_heading(label.text, publication) for label in section.labels)
        if in_house or is_ad(heading, [] if named or is_list(body, in_roundup) else body, sponsors, publication):
            in_house = in_house and heading.rank == GUESSED
            continue
        departs = named or any(is_section_name(label.text) for label in section.labels)
        if current and _continues(current, section, subject, departs):
            current.body += [*section.labels, heading, *body]
            continue
        in_roundup = in_roundup or departs
        if _is_roundup(section, named, in_roundup):
            pieces += [Piece("entry", None, entry) for entry in split_list(body)]
            current = None
        else:
            announced = any(ESSAY_LABEL.match(undecorated(block.text)) for block in (heading, *section.labels[-1:]))
            current = Piece("essay" if announced else "story", heading, list(body))
            pieces.append(current)
    return [p for p in pieces if p.kind != "entry" or not is_ad(None, p.body, sponsors, publication)]


def _sections(blocks: list[Block], subject: str) -> tuple[list[Block], list[Section]]:
    """What comes before the first heading, and then each heading with what is under it."""
    groups: list[list[Block]] = [[]]
    for block in blocks:
        last = groups[-1]
        subtitle = len(groups) > 1 and len(last) == 1 and _is_subtitle(block, last[0])
        if block.rank and not subtitle:
            groups.append([block])
        else:
            last.append(block)
    opening, sections = groups[0], list[Section]()
    labels: list[Block] = []
    title = keywords(subject)
    top = max((group[0].rank for group in groups[2:]), default=0)
    for index, (heading, *body) in enumerate(groups[1:]):
        said = keywords(heading.text)
        # The issue's own title, as opposed to a first story that the subject is named after.
        if (
            not sections
            and index < 3
            and length(opening) < 300
            and min(share(said, title), share(title, said)) > 0.8
            and (heading.rank > top or heading.rank == GUESSED or length(body) > 2 * ESSAY_OPENING)
            and not (is_news(heading.text) and length(body) < ESSAY_OPENING and body and heading.rank <= top)
            and not (heading.is_link and length(body) < ESSAY_OPENING)
        ):
            opening, labels = body, []
        elif body or _stands_alone(heading):
            sections.append(Section(heading, body, tuple(labels)))
            labels = []
        else:
            labels.append(heading)
    return opening, sections


def _is_subtitle(block: Block, title: Block) -> bool:
    headline = (
        title.is_link
        or is_news(title.text)
        or (len(title.text.split()) > 5 and not block.is_link and not is_news(block.text))
    )
    return (
        GUESSED < block.rank < title.rank
        and headline
        and not is_section_name(title.text)
        and not is_section_name(block.text)
    )


def _stands_alone(heading: Block) -> bool:
    """A headline with nothing under it is still news."""
    count = len(heading.text.split())
    return not is_section_name(heading.text) and (
        (heading.linked and count > 2) or (count > 5 and (heading.rank > GUESSED or is_news(heading.text)))
    )


def _open(opening: list[Block], sections: list[Section], subject: str) -> list[Piece]:
    if not opening:
        return []
    if is_list(opening, expected=False) or (
        all(block.linked for block in opening[1:])
        and is_list(opening, expected=True)
        and length(opening) < 400 * len(opening)
    ):
        return [Piece("entry", None, entry) for entry in split_list(opening)]
    # The subject says whether the issue is about its opening or about a story further down.
    title = keywords(subject)
    elsewhere = any(share(title, keywords(s.heading.text)) >= 0.5 and is_news(s.heading.text) for s in sections[:50])
    return [
        Piece(
            "essay" if not sections or (length(opening) >= ESSAY_OPENING and not elsewhere) else "opening",
            None,
            opening,
        )
    ]


def _continues(current: Piece, section: Section, subject: str, departs: bool) -> bool:
    """Whether a heading is a subheading of the item above."""
    heading = section.heading
    rank = current.heading.rank if current.heading else 0
    if is_story_part(heading.text) and not section.labels:
        return True
    if departs:
        return (
            current.kind == "story"
            and GUESSED < heading.rank < rank
            and not section.labels
            and not is_list(section.body, True)
            and not any(b.linked for b in section.body)
        )
    if heading.is_link and len(heading.text.split()) > 2:
        return False
    if heading.rank < rank and not (section.labels and max(label.rank for label in section.labels) >= rank):
        # A heading over a line of introduction and then headlines was a section's name after all.
        assert current.heading
        return (
            is_news(current.heading.text)
            or length(current.body[:20]) > 300
            or not (is_news(heading.text) or is_list(section.body, False))
        )
    if current.kind != "essay" or (rank > GUESSED and heading.rank >= rank):
        return False
    own_story = (
        is_news(heading.text)
        or (heading.rank == CERTAIN and (heading.lead_linked or heading.text.endswith(":")))
        or any(label.text.isupper() for label in section.labels)
        or any(is_story_part(block.text) and "matters" in block.text[:25] for block in section.body)
        or _is_listed_in(subject, heading.text)
    )
    return not own_story and not is_list(
        section.body, expected=current.heading is not None and sum(is_news(b.text) for b in section.body) > 1
    )


def _is_listed_in(subject: str, heading: str) -> bool:
    topics = re.split(r"[,;|+] ", subject)
    said = keywords(heading)
    return len(topics) > 2 and any(len(keywords(topic) & said) >= 2 for topic in topics)


def _is_roundup(section: Section, named: bool, in_roundup: bool) -> bool:
    heading, body = section.heading, section.body
    if named:
        return (
            is_list(body, expected=True)
            or all(block.depth or block.linked or len(block.text) < 250 for block in body)
            or sum(is_news(block.text) for block in body) > 1
        )
    if is_news(heading.text) or heading.is_link or heading.lead_linked:
        return False
    return is_list(body, expected=in_roundup and heading.rank < CERTAIN)
