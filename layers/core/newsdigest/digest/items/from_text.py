"""Read a text part as blocks."""

import re

from newsdigest.digest.items.blocks import Block, make_link, tidy

LINK = re.compile(r"\[([^\[\]]{0,300})\]\((https?://[^\s()]{1,2000})\)|[\[(<]? ?(https?://[^\s\])>]+) ?[\])>]?")


def read_text(text: str) -> list[Block]:
    notes = dict(re.findall(r"^\[(\d+)\] (http\S+)$", text, re.MULTILINE))
    text = re.sub(r"\[(\d+)\]", lambda found: notes.get(found[1], found[0]), text.partition("\nLinks:\n")[0])
    blocks = []
    for paragraph in text.split("\n\n" if "\n\n" in text else "\n"):
        links = [make_link(found[2] or found[3], found[1] or "") for found in LINK.finditer(paragraph)]
        words = tidy(LINK.sub(lambda found: found[1] or "", paragraph))
        heading = words.startswith("#") or (len(words) < 100 and words[-1:].isalnum())
        if words:
            blocks.append(Block(words.lstrip("# "), tuple(filter(None, links)), 20 if heading else 0))
    return blocks
