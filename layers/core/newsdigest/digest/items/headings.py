"""Clear away the small furniture of a layout, and find the headings that its markup does not show."""

import re
from dataclasses import replace

from newsdigest.digest.items.blocks import CERTAIN, GUESSED, Block
from newsdigest.digest.items.wording import (
    FUNCTION_WORDS,
    ends_sentence,
    is_section_name,
    leans_back,
    undecorated,
    words,
)

PROSE = 70  # characters: a shorter line after a title may be just another entry of a list
BUTTON = re.compile(
    r"(?:read|learn|see|find out|view|continue|keep|watch|listen|try|get|check (?:it )?out|click|explore|download|start"
    r"|register|book|claim|apply|visit|dive into|play|join|sign up|request|shop|full (?:story|article)|details|more"
    r"|link|source|forward|tweet|youtube)\b"
)
COUNTER = re.compile(r"[\d,.]+[km]? (?:likes|stars|downloads|upvotes|points|views|retweets|shares)|must read")
MONTH = r"(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]{0,6}\.?"
BYLINE = re.compile(
    rf"(?:read(?:ing)? time:? .{{1,20}}|\d+ min(?:ute)?s?(?: read| by .{{1,40}})?|[\d,.]+k?|by(?: [^ ]+){{1,4}}"
    rf"|(?:[a-z]+day,? |[a-z]{{3}},? )?(?:{MONTH} \d\d?|\d\d? {MONTH})(?:,? \d{{4}}(?:, \d\d:.{{1,40}})?)?)"
)
CREDIT = re.compile(
    r"(?:/ ?(?:getty|reuters|afp|ap\b|bloomberg|unsplash|shutterstock)|getty images|illustration\.?$)"
    r"|^(?:photo|image|illustration)s?(?: source| credits?)?(?::| by| via)|\((?:source:|image courtesy|credit:)"
    r"|^your browser does not support"
)
# A link blog's entries: "Link 2026-01-13 Title:", or "Title - 2026-01-13".
DATED = re.compile(r"[A-Za-z]{3,9} \d{4}-\d\d-\d\d(?: (.{1,200}?):?)?|(.{10,200}) - \d{4}-\d\d-\d\d")
MARKER = re.compile(r"[▸►•‣◦] ?")
READING_TIME = re.compile(r"\(\d+ min(?:ute)? (?:read|video|listen)\)$", re.IGNORECASE)


def mark_headings(blocks: list[Block]) -> list[Block]:
    blocks = _fold(blocks)
    marked_up = sum(block.rank not in (0, CERTAIN) for block in blocks) >= 2 or any(b.rank > CERTAIN for b in blocks)
    # Backwards, as a line is a heading by what follows it.
    for index in reversed(range(len(blocks) - 1)):
        block, following = blocks[index], blocks[index + 1]
        if not (block.rank or block.quoted or block.depth > 1) and len(block.text) <= 220:
            above = blocks[index - 1] if index else None
            blocks[index] = _as_heading(block, above, following, marked_up)
    return blocks


def _fold(blocks: list[Block]) -> list[Block]:
    """Drop what only decorates, handing its links and its meaning to the block that it belongs to."""
    kept: list[Block] = []
    parted = numbered = False
    for block in blocks:
        bare = undecorated(block.text).lower() if len(block.text) < 250 else block.text
        last = kept[-1] if kept else None
        if block.quoted and len(bare) > 2 and not CREDIT.search(bare[:250]):
            kept.append(block)
        elif last and (_is_button(block, bare) or (not bare and block.links)):
            if len(last.links) < 100:
                kept[-1] = replace(last, links=last.links + block.links, linked=True, button=bare or last.button)
        elif last and COUNTER.fullmatch(bare):
            kept[-1] = replace(last, rank=last.rank or CERTAIN) if len(last.text) < 200 else last
        elif not any(map(str.isalnum, bare)):
            parted = parted or len(block.text) > 2
        elif len(bare) < 250 and (BYLINE.fullmatch(bare) or CREDIT.search(bare)) and not _is_title(block):
            numbered = bare.isdigit() and len(bare) < 3
        elif last and last.depth and last.lead == last.text and _is_blurb(block, last):
            kept[-1] = replace(last, text=f"{last.text} {block.text}", links=last.links + block.links)
        else:
            if marker := MARKER.match(block.text):
                block = replace(block, text=block.text[marker.end() :], lead="", rank=0, depth=1)
            if numbered and len(block.text) < 200 and len(block.text.split()) > 5:
                block = replace(block, rank=block.rank or CERTAIN)
            kept.append(replace(block, parted=True) if parted else block)
            parted = numbered = False
    return kept


def _is_button(block: Block, bare: str) -> bool:
    pointing = block.text.endswith(("→", "»", ">"))
    if len(bare) > 60 or not (block.linked or pointing or (block.text.isupper() and len(bare) < 25)):
        return False
    count = len(bare.split())
    return bool(BUTTON.match(bare)) and (
        count <= 4 or (not block.rank and not block.depth and (block.is_link or pointing))
    )


def _is_title(block: Block) -> bool:
    return block.rank >= CERTAIN and len(block.text.split()) > 2


def _is_blurb(block: Block, title: Block) -> bool:
    return (
        block.depth == title.depth
        and not block.lead
        and not block.rank
        and ends_sentence(block.text[-200:]) | block.linked
    )


def _as_heading(block: Block, above: Block | None, following: Block, marked_up: bool) -> Block:
    text = block.text
    if dated := DATED.fullmatch(text):
        return replace(block, text=dated[1] or dated[2] or "Note", rank=CERTAIN, lead="", lead_linked=block.linked)
    if READING_TIME.search(text) or (following.text.startswith("…") and following.text.endswith("…")):
        return replace(block, rank=CERTAIN)
    if is_section_name(text) and not (block.linked or block.depth or text.endswith(".")):
        return replace(block, rank=GUESSED) if not text.endswith(":") or len(text.split()) > 2 else block
    if not _has_title_shape(block):
        return block
    if following.rank:  # a label above a title
        after_list = above is not None and not above.rank and not ends_sentence(above.text) and not above.button
        label = len(text.split()) <= 4 and not block.linked and (text.isupper() or not after_list)
        return replace(block, rank=GUESSED) if label or (block.is_link and text.isupper()) else block
    if block.depth and (marked_up or following.depth or not text[:1].isupper()):
        return block
    described = len(following.text) >= PROSE or ends_sentence(following.text) or ": " in following.text[:20]
    if block.is_link and described and not following.is_link and len(text.split()) > 2:
        return replace(block, rank=GUESSED)
    if marked_up or not described or (text.endswith(":") and not block.parted) or _in_list(block, above):
        return block
    return replace(block, rank=CERTAIN if block.parted and text.endswith(":") else GUESSED)


def _has_title_shape(block: Block) -> bool:
    text = undecorated(block.text)
    said = words(text)
    if not said or len(said) > 18 or text.endswith((",", ";", "\\")) or said[-1] in FUNCTION_WORDS - {"about"}:
        return False
    if (
        text.split()[0].islower()
        or text[0] in '@"“—–-$('
        or (". " in text and not block.is_link and " vs. " not in text)
    ):
        return False
    capitals = sum(word[0].isupper() for word in text.split())
    if ends_sentence(text):
        return not text.endswith(".") and len(said) > 2 and capitals > 0.7 * len(said)
    return not (block.linked and not block.is_link and len(said) > 8 and leans_back(text))


def _in_list(block: Block, above: Block | None) -> bool:
    """Whether this is only the last line of a list that has no bullets."""
    if above is None or above.rank or above.button or above.depth or block.parted or len(block.text.split()) <= 3:
        return False
    listed = not ends_sentence(above.text) and not above.linked and len(above.text) > 25 and above.text[-1] != ":"
    return listed and len(block.text) > 45
