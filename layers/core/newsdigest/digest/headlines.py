"""Make a headline of an item's title, and judge whether it would read as one away from its issue."""

import re

from newsdigest.digest.prose import clip, sentences, without_references

MAX_TITLE = 150

# "Deep Dive #12: " and "[The Letter] " name a series, not the story.
_SERIES = re.compile(r"^(?:[^:#]{0,40}#\d{1,4}: |\[[^\]]{1,20}\] )(?=\S+ \S+ \S)")
_FLAWS = (
    # A greeting or a teaser, and a list of several stories.
    (0.6, r"^(?:hi|hey|hello|dear|welcome|good (?:morning|afternoon|evening)|plus|also|p\.?s)\b"),
    (0.6, r"^(?:[^,]{1,30} [^, ]{1,20}, (?:and )?(?=(?-i:[a-z]?[A-Z]))){2}\S+ \S"),
    (0.5, r"^(?:[@\[(]|\d{1,2}\.\d{1,2} )"),  # a quoted post, an aside or a numbered section
    (0.4, r"^(?:this|these|that|those|it|its|they|he|she|both|and|but|so|from|to)\b"),  # leans on what came before
    (0.3, r"\b(?-i:I|[Mm]y|me|[Oo]ur|[Ww]e)\b"),
    (0.3, r"\s@\w"),
    (0.3, r"(?:…|[:,]|\b(?:a|an|the|and|or|of|to|with|for|by))$"),  # cut short
    (0.3, r"^\S+(?: \S+){0,2}$"),  # a label
    (0.15, r"^.{120}"),
)
_PATTERNS = [(cost, re.compile(pattern, re.IGNORECASE)) for cost, pattern in _FLAWS]


def headline(title: str, text: str) -> str:
    """An entry in a list is titled by its first few words; the whole sentence is better, if it fits."""
    title = clip(without_references(title), 2 * MAX_TITLE)
    first = next(iter(sentences(without_references(text[: 2 * MAX_TITLE]))), "")
    cut = title.endswith("…") or first[len(title) :].startswith((" ", ","))
    if cut and first.startswith(title.removesuffix("…")) and len(first) <= MAX_TITLE and len(title) > 30:
        title = first.removesuffix(".")
    return clip(_SERIES.sub("", title) or first, MAX_TITLE) or "Untitled"


def flaws(title: str) -> float:
    """From 0, for a headline that stands by itself, to 1."""
    return min(1, sum(cost for cost, pattern in _PATTERNS if pattern.search(title)))
