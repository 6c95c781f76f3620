"""Tell a list of separate news from the paragraphs of one story, and split it into entries."""

import re

from newsdigest.digest.items.blocks import Block, length
from newsdigest.digest.items.wording import ends_sentence, is_news, is_story_part, leans_back, undecorated

RUN_IN = re.compile(r"([^\s:][^:]{2,110}?): (?=[^\sa-z]|[a-z]{1,3}[A-Z])")
SHOUTED = re.compile(r"([^a-z]{12,160}?) [—–-] ")


def is_list(body: list[Block], expected: bool) -> bool:
    """Whether most of a section is separate news. Less proof is needed where its heading leads one to expect it."""
    blocks = [block for block in body if not _is_label(block)]
    if not blocks or any(is_story_part(block.text) for block in blocks if not block.depth):
        return False
    if not expected:
        starts = [b for b in blocks if b.linked and (is_news(b.text) or (b.lead_linked and len(run_in(b).split()) > 3))]
        return len(starts) >= 3 and length(starts) > 0.6 * length(blocks)
    starts = [block for block in blocks if _announces(block) or (block.depth and block.linked)]
    if len(starts) < 2:
        return False
    opens = starts[0] is blocks[0] or (starts[0] is blocks[1] and len(blocks[0].text) < 300)
    return (opens and len(starts) >= len(blocks) / 5) or length(starts) > 0.6 * length(blocks)


def split_list(body: list[Block]) -> list[list[Block]]:
    """Each entry with the paragraphs that go on from it."""
    blocks = [block for block in body if not _is_label(block)]
    bulleted = any(block.depth for block in blocks)
    # Where entries have titles, a paragraph without one is a comment on the entry above.
    titled = sum(bool(run_in(block)) for block in blocks) >= max(2, len(blocks) / 5) and bool(run_in(blocks[0]))
    entries: list[list[Block]] = []
    for block in blocks:
        first = entries[-1][0] if entries else None
        if first is None:
            starts = True
        elif block.quoted or is_story_part(block.text) or 0 < first.depth < block.depth:
            starts = False
        elif block.depth:
            starts = bool(first.depth) or _announces(block) or block.linked
        elif titled or bulleted:
            starts = _announces(block) and (
                bool(run_in(block)) or not run_in(first) or (block.linked and len(first.text) < 400)
            )
        else:
            starts = _announces(block) or (block.linked and not leans_back(block.text) and not first.text.endswith(":"))
        if starts or block.parted:
            entries.append([block])
        else:
            entries[-1].append(block)
    return entries


def run_in(block: Block) -> str:
    """The title that a paragraph opens with, if it has one: set off by bold, a link, capitals or a colon."""
    lead, rest = block.lead, block.text[len(block.lead) :].lstrip()
    opening = undecorated(rest[:10])[:1]
    if (
        lead
        and (lead.endswith((":", ".", "?", "!", "”")) or not opening.islower() or rest.startswith("by "))
        and opening not in (",", "’", "'")
    ):
        return "" if lead.startswith("@") else lead
    found = SHOUTED.match(block.text) or RUN_IN.match(block.text)
    return (
        found[1] if found and len(found[1].split()) <= 12 and ". " not in found[1] and not leans_back(found[1]) else ""
    )


def _announces(block: Block) -> bool:
    if block.quoted or block.text.startswith("@"):
        return False
    title = run_in(block)
    return is_news(block.text) or (bool(title) and (block.linked or bool(block.lead)) and not is_story_part(block.text))


def _is_label(block: Block) -> bool:
    """Such as "Google news:", which only groups the entries under it."""
    text = undecorated(block.text) if len(block.text) < 45 else ""
    bare = text.endswith(":") or (block.lead == block.text and not ends_sentence(text))
    return bool(text) and bare and not block.linked and len(text.split()) <= 3
