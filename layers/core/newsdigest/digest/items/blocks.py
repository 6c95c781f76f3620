"""The paragraphs of an issue, in one form whether they came from HTML or from text."""

import re
from dataclasses import dataclass

from newsdigest.digest.links import clean_url, is_tracker, unwrap

INVISIBLE = re.compile(
    "[\x00-\x08\x0e-\x1f\x7f-\x9f\u00ad\u034f\u200b\u200c\u200e\u200f\u202a-\u202e\u2060-\u2069\u2800\ufeff]"
)
PAID_LINK = re.compile(
    r"[?&]utm_(?:medium|source|campaign|content|term)=(?:[^&]{0,60}[-_+.])?"
    r"(?:sponsor(?:ed|ship)?|paid|cpc|affiliate|advertorial)(?![a-z])",
    re.IGNORECASE,
)


@dataclass(frozen=True)
class Link:
    url: str  # cleaned
    label: str  # empty where the text does not say which words were linked
    tracker: bool = False
    paid: bool = False  # its parameters said that it is an advertisement


@dataclass(frozen=True)
class Block:
    text: str  # empty for a bare link
    links: tuple[Link, ...] = ()
    rank: int = 0  # how large a heading it is, or 0 for none
    lead: str = ""  # its opening words, if they are bold or linked
    depth: int = 0  # how many lists it is inside
    quoted: bool = False  # a quotation or code, which never starts an item
    parted: bool = False  # a rule comes before it


def make_link(address: str, label: str) -> Link | None:
    target = unwrap(address)
    url = clean_url(target)
    return Link(url, tidy(label), is_tracker(url), bool(PAID_LINK.search(target))) if url else None


def tidy(text: str) -> str:
    return " ".join(INVISIBLE.sub("", text).split())
