"""Split an issue of a newsletter into its items."""

import re

from newsdigest.digest.items.blocks import Block
from newsdigest.digest.items.from_html import read_html
from newsdigest.digest.items.from_text import read_text
from newsdigest.library.issue import Issue, Item
from newsdigest.mail.message import Message


def split_issue(message: Message) -> Issue:
    assert message.body is not None
    blocks = read_html(message.body.html) or read_text(message.body.text)
    sections: list[list[Block]] = [[Block(message.subject)]]
    for block in blocks:
        if block.rank:
            sections.append([block])
        elif not re.search("(?i)unsubscribe", block.text):
            sections[-1].append(block)
    items = []
    for head, *rest in sections:
        text = "\n\n".join(block.text for block in rest)
        links = tuple(link.url for block in (head, *rest) for link in block.links)
        if len(text) > 40 and "sponsor" not in head.text.lower():
            items.append(Item(head.text, text, links[0] if links else None, links))
    return Issue(
        message_id=message.message_id,
        publication=message.name.rpartition(" from ")[2] or message.address,
        address=message.address,
        subject=message.subject,
        date=message.date,
        items=tuple(items),
        to=message.headers.get("to", ""),
        labels=tuple(sorted(message.labels)),
        has_attachment=message.body.has_attachment,
    )
