"""Decide where each item starts: which sections are stories, which are lists, and which are an essay's chapters."""

from collections import Counter
from dataclasses import dataclass, replace
from itertools import pairwise, permutations
from statistics import fmean, median
from typing import Literal

from more_itertools import map_reduce, split_when

from newsdigest.extract.ads.sponsors import Sponsors
from newsdigest.extract.ads.unlabelled import is_ad, is_house_heading, without_pitches
from newsdigest.extract.blocks import GUESSED, Block, length
from newsdigest.extract.entries import ARGUMENT, is_list, is_marked_list, split_list, without_trailer
from newsdigest.extract.masthead import Masthead, names_subject
from newsdigest.extract.sections import INTRODUCTION, Section, blocks_of, read_sections, with_subsections
from newsdigest.extract.wording import is_news, is_story_part, keywords
from newsdigest.text.characters import undecorated
from newsdigest.text.tokens import share, words
from newsdigest.text.urls import is_home_page

LONG_READ = 2000
LONG_LIST = 6  # paragraphs with links; a story may have fewer
HOUSE_SECTION = 700  # the most under one of the headings that follow a heading such as "Jobs"

# How often one part's commonest words come up in the other parts. Roundups are mostly near 0.15, and essays near 0.45.
THEME_WORDS = 5
ONE_THEME = 0.3
LOOSE_THEME = 0.2  # enough where few parts link to anything
FEW = 0.35
SOME_LISTS = 0.25  # of the sections under headings of one size; then the doubtful ones are lists too


@dataclass(frozen=True)
class Piece:
    """The blocks of one item."""

    kind: Literal["introduction", "essay", "story", "entry"]
    heading: Block | None
    body: list[Block]
    is_main: bool = False  # it is what the issue is called after, so the issue on the web is its link


def outline(blocks: list[Block], masthead: Masthead, sponsors: Sponsors) -> list[Piece]:
    opening, sections = read_sections(blocks)
    sections = _without_ads(with_subsections(sections), sponsors)
    top = Section(Block(""), opening)
    # A story that the subject is named after starts afresh, unless it comes far into an essay.
    may_be_named = not masthead.title and length(opening) < LONG_READ
    named = [s for s in sections if may_be_named and names_subject(s.heading, masthead.subject)]
    runs = split_when([top, *sections], lambda above, section: section in named[:1] or _are_apart(above, section))
    top, *sections = [section for run in runs for section in ([_joined(run)] if _is_essay(run) else run)]

    listing = map_reduce(sections, lambda s: s.heading.rank, lambda s: _is_list(s, among_lists=False), fmean)
    pieces: list[Piece] = []
    for section in sections:
        if _is_list(section, among_lists=listing[section.heading.rank] >= SOME_LISTS):
            pieces += _entries(section.body, sponsors, expected=not is_list(section.body, expected=False))
        elif not _is_filler(section):
            kind: Literal["essay", "story"] = "essay" if _reads_as_essay(section) else "story"
            pieces.append(Piece(kind, section.heading, section.body, is_main=kind == "essay" and section in named))
    pieces = _opening(top, masthead, sponsors, alone=not pieces, has_subject=not named) + pieces
    return [replace(piece, body=without_pitches(piece.body)) for piece in pieces]


def _without_ads(sections: list[Section], sponsors: Sponsors) -> list[Section]:
    kept = []
    house: Block | None = None  # a heading such as "Jobs", which the next few short sections may come under
    for section in sections:
        heading, body = section.heading, section.body
        if house and (section.is_named or section.under_name or heading.rank >= house.rank > GUESSED):
            house = None
        house = next((label for label in section.labels if is_house_heading(label.text, sponsors.publication)), house)
        if house and (length(body) < HOUSE_SECTION or heading.linked) and not is_news(heading.text):
            continue
        house = None
        judged_by_entry = _is_list(section, among_lists=False)
        if not is_house_heading(heading.text, sponsors.publication) and (
            judged_by_entry or not is_ad([heading, *body], sponsors)
        ):
            kept.append(section)
    return kept


def _are_apart(above: Section, section: Section) -> bool:
    """Whether two neighbours are surely not chapters of one essay."""
    listed = any(each.is_named and is_list(each.body, expected=True) for each in (above, section))
    return listed or section.under_name or section.heading.certain or (section.is_named and not _is_prose(section))


def _is_essay(run: list[Section]) -> bool:
    """Chapters keep to one theme and run on for paragraphs, and few have the marks of a story."""
    first, *rest = run
    opening = 0 if first.heading.text else length(first.body)
    begun = opening >= ARGUMENT
    if not rest or first.under_name or first.is_named:
        return False
    if fmean(_looks_separate(s) or (s.heading.is_link and not begun) for s in rest) >= FEW:
        return False
    leads = opening > INTRODUCTION or length(first.body) >= LONG_READ
    if leads and not any(block.linked for section in rest for block in blocks_of(section)):
        return True  # a roundup would have somewhere to send the reader
    parts = [section for section in run if length(section.body) > INTRODUCTION]
    if len(parts) < (2 if begun else 3):
        return False
    unlinked = fmean(any(block.linked for block in part.body[:2]) for part in parts) < FEW
    prose = begun or median(len(part.body) for part in parts) > 1
    return prose and _theme([blocks_of(part) for part in parts]) >= (LOOSE_THEME if unlinked else ONE_THEME)


def _theme(parts: list[list[Block]]) -> float:
    counts = [Counter(w for block in part for w in words(block.text) if len(w) > 2) for part in parts[:40]]
    themes = [({word for word, _ in count.most_common(THEME_WORDS)}, set(count)) for count in counts]
    return fmean(share(commonest, other) for (commonest, _), (_, other) in permutations(themes, 2))


def _looks_separate(section: Section) -> bool:
    heading, body = section.heading, section.body
    return (
        is_news(heading.text)
        or undecorated(heading.text) != heading.text
        or (len(body) <= 2 and any(block.links for block in body))
        or is_list(body, expected=False)
        or any(is_story_part(block.text) and not block.rank for block in body)
    )


def _joined(run: list[Section]) -> Section:
    first, *chapters = run
    body = [*first.body, *(block for chapter in chapters for block in blocks_of(chapter))]
    return replace(first, body=body, has_chapters=True)


def _is_list(section: Section, among_lists: bool) -> bool:
    """`among_lists` says that other headings of its size have lists under them."""
    heading, body = section.heading, section.body
    if section.has_chapters or heading.certain or is_news(heading.text):
        return False
    if section.is_named:
        return is_list(body, expected=True)
    all_linked = among_lists and all(block.linked or block.quoted for block in body)
    if not section.has_headline:
        return is_list(body, expected=all_linked)
    if heading.linked and heading.rank > GUESSED and not any(is_home_page(link.url) for link in heading.links):
        return False  # what is under a link to an article are its details
    return _is_plainly_list(body, LONG_LIST) or (all_linked and len(body) > 2 and is_list(body, expected=True))


def _is_plainly_list(body: list[Block], fewest: int = 0) -> bool:
    """Where prose is to be expected, paragraphs that all have links must also be on different themes."""
    entries = split_list(body, expected=False)[1]
    return is_list(body, expected=False) and (
        is_marked_list(entries) or (len(entries) >= fewest and _theme(entries) < LOOSE_THEME)
    )


def _entries(body: list[Block], sponsors: Sponsors, expected: bool) -> list[Piece]:
    """A list that is mostly advertising is all advertising."""
    entries = without_trailer(split_list(body, expected)[1])
    kept = [entry for entry in entries if not is_ad(entry, sponsors)]
    return [Piece("entry", None, entry) for entry in kept] if 2 * len(kept) >= len(entries) else []


def _opening(top: Section, masthead: Masthead, sponsors: Sponsors, alone: bool, has_subject: bool) -> list[Piece]:
    """What comes before the first story: a list, the issue's main piece, a letter, or only an introduction."""
    body, size = top.body, length(top.body)
    if not top.has_chapters and _is_plainly_list(body):
        above = Section(top.heading, split_list(body, expected=False)[0])
        return _opening(above, masthead, sponsors, False, has_subject) + _entries(body, sponsors, expected=False)
    if not body:
        return []
    said = keywords(" ".join(block.text for block in body))
    on_subject = has_subject and share(keywords(masthead.subject), said) >= 0.5
    is_main = alone or (on_subject and size >= ARGUMENT)
    heading = (masthead.title or Block(masthead.subject)) if is_main else None
    if size >= LONG_READ or (is_main and top.has_chapters):
        return [Piece("essay", heading, body, is_main)]
    if is_main or (is_news(body[0].text) and body[0].linked):
        return [Piece("story", heading, body, is_main)]
    return [Piece("introduction", None, body)] if size >= INTRODUCTION and not is_ad(body, sponsors) else []


def _reads_as_essay(section: Section) -> bool:
    reports = is_news(section.heading.text) or any(is_story_part(block.text) for block in section.body)
    return section.has_chapters or (length(section.body) >= 2 * LONG_READ and not reports)


def _is_prose(section: Section) -> bool:
    return any(min(len(a.text), len(b.text)) > 200 and not b.depth for a, b in pairwise(section.body))


def _is_filler(section: Section) -> bool:
    """A line that went with a picture, or that introduces the next section."""
    label = section.is_named or (section.heading.rank == GUESSED and not section.has_headline)
    informs = any(block.linked or is_news(block.text) for block in blocks_of(section))
    return label and not informs and length(section.body) < 100
