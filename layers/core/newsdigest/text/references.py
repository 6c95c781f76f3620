"""Addresses that stand in running text, of which mail clients would make links that nobody has cleaned."""

import re

_WEB_LINK = re.compile(r"https?://[^\s/<>\"]\S*", re.IGNORECASE)
_SCHEME = r"https?://|ftp://|\bwww\.|\bmailto:|\bjavascript:(?=\S)"
ADDRESS = re.compile(_SCHEME, re.IGNORECASE)
_REFERENCE = re.compile(
    rf" ?[(\[<]?(?:{_SCHEME})(?:\S*[^\s.,;!?])?|,? (?:per|via) @\w+(?:(?:, | and )@\w+){{0,5}}",
    re.IGNORECASE,
)
_ANY_ADDRESS = re.compile(
    rf"(?:{_SCHEME})\S+|(?<![^\s(<\[\"])(?:[^\s@]{{1,80}}@[\w-]+(?:\.[\w-]+)+|[\w.-]+\.[a-z]{{2,}}/\S*[?=]\S*)",
    re.IGNORECASE,
)


def without_addresses(text: str) -> str:
    """With a mark for each web or e-mail address, as either may say who the reader is."""
    return _ANY_ADDRESS.sub("[address]", text) if "@" in text or "/" in text else text


def is_web_link(url: str) -> bool:
    return bool(_WEB_LINK.fullmatch(url))


def without_references(text: str) -> str:
    """Take out addresses, and "via @someone"."""
    return "\n".join(_REFERENCE.sub("", line) if _may_refer(line) else line for line in text.split("\n"))


def _may_refer(line: str) -> bool:
    """Few lines do, and this is far quicker to find out than by `_REFERENCE`."""
    return any(map(line.lower().__contains__, ("://", "www.", "mailto:", "javascript:", "@")))
