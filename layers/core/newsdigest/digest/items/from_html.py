"""Read what a person would see in an HTML part, as blocks."""

import re
from dataclasses import dataclass, replace
from itertools import groupby, takewhile

from selectolax.lexbor import LexborNode

from newsdigest.digest.items.blocks import Block, make_link, tidy
from newsdigest.mail.markup import parse_html

UNSEEN_TAGS = {"script", "style", "title", "head", "template", "noscript", "svg", "select", "iframe", "-comment"}
BLOCK_TAGS = {
    *("p", "div", "table", "tr", "td", "th", "ul", "ol", "li", "dl", "dt", "dd", "blockquote", "pre", "hr", "center"),
    *("section", "article", "header", "footer", "figure", "figcaption", "h1", "h2", "h3", "h4", "h5", "h6"),
}
HEADING_SIZES = {"h1": 32, "h2": 24, "h3": 19, "h4": 16, "h5": 14, "h6": 12}
HIDDEN = re.compile(
    r"(?:^|;)(?:display:none|visibility:hidden|opacity:0(?:\.0+)?|max-height:0(?:px)?(?=.*overflow:hidden))(?:[;!]|$)"
)
FONT_SIZE = re.compile(r"(?:^|;)font-size:(\d{1,3})(?:\.\d+)?(px|pt|;|!|$)")


@dataclass(frozen=True)
class Look:
    """What a node inherits."""

    size: int = 16
    bold: bool = False
    heading: int = 0
    href: str = ""
    depth: int = 0
    quoted: bool = False


def read_html(markup: str) -> list[Block]:
    blocks: list[Block] = []
    runs: list[tuple[str, Look]] = []

    def flush() -> None:
        if runs and (block := _block(runs)):
            blocks.append(block)
        runs.clear()

    body = parse_html(markup).body
    stack: list[tuple[LexborNode | None, Look]] = [(body, Look())]
    while stack:
        node, look = stack.pop()
        if node is None or node.tag == "br":
            flush()
        elif node.tag == "-text":
            if look.size > 2:
                runs.append((node.text_content or "", look))
        elif node.tag not in UNSEEN_TAGS and (inner := _look(node, look)):
            if node.tag in BLOCK_TAGS:
                flush()
                stack.append((None, look))
            stack.extend((child, inner) for child in reversed(list(node.iter(include_text=True))))
    flush()
    return blocks


def _look(node: LexborNode, look: Look) -> Look | None:
    attributes, tag = node.attributes, node.tag or ""
    style = "".join((attributes.get("style") or "")[:2000].lower().split())
    if "hidden" in attributes or HIDDEN.search(style):
        return None
    if size := FONT_SIZE.search(style):
        look = replace(look, size=int(size[1]))
    if tag in HEADING_SIZES:
        return replace(look, heading=HEADING_SIZES[tag])
    if tag in ("b", "strong"):
        return replace(look, bold=True)
    if tag == "a":
        return replace(look, href=attributes.get("href") or "")
    if tag == "li":
        return replace(look, depth=look.depth + 1)
    return look


def _block(runs: list[tuple[str, Look]]) -> Block | None:
    text = tidy("".join(words for words, _ in runs))
    if not text:
        return None
    look = next(look for words, look in runs if tidy(words))
    lead = tidy("".join(words for words, _ in takewhile(lambda run: run[1].bold or not run[0].strip(), runs)))
    labelled = groupby(runs, key=lambda run: run[1].href)
    links = [make_link(href, "".join(words for words, _ in group)) for href, group in labelled if href]
    rank = look.heading or (16 if lead == text else 0)
    return Block(text, tuple(filter(None, links)), rank, lead, look.depth)
