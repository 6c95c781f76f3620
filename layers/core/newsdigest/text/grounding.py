"""Decide whether the LLM's prose can be traced to the sources that it was written from."""

import re

from newsdigest.text import tokens
from newsdigest.text.figures import figures
from newsdigest.text.references import ADDRESS

MIN_SHARED_WORDS = 0.25  # a fair summary shares over half its words; one about something else, next to none

# Mail clients turn a bare domain into a link, so the model may not bring its own.
_DOMAIN = re.compile(r"(?<![\w-])[\w-]{1,63}\.[a-z]{2,24}\b")
_MARKUP = re.compile(r"</?[a-z!][^<>]{0,200}>|\]\(", re.IGNORECASE)


def is_supported(prose: str, sources: str) -> bool:
    return not unsupported(prose, sources)


def unsupported(prose: str, sources: str) -> str:
    """What is wrong, if the prose holds a link, or a figure, version or site that is not in the sources. Else ""."""
    if ADDRESS.search(prose):
        return "it holds a link"
    borrowed = _DOMAIN.findall(prose) + _MARKUP.findall(prose)
    lacking = [piece for piece in borrowed if piece.casefold() not in sources.casefold()]
    lacking += _other_figures(prose, sources) + _other_versions(prose, sources)
    return f"the sources do not have {', '.join(lacking)}" if lacking else ""


def is_about(prose: str, sources: str) -> bool:
    """A weak model mixes up ids, or rambles, without ever writing a wrong number."""
    return tokens.share(set(tokens.words(prose)), set(tokens.words(sources))) >= MIN_SHARED_WORDS


def _other_figures(prose: str, sources: str) -> list[str]:
    """Either text may be in a language that writes decimals with a comma, so each is read both ways."""
    if not (said := figures(prose)):
        return []
    known = figures(sources, counts=True) | figures(sources, counts=True, decimal_comma=True)
    return sorted(said - known) if figures(prose, decimal_comma=True) - known else []


def _other_versions(prose: str, sources: str) -> list[str]:
    """`Pipit 5.2` is wrong for `Pipit 5.1`, even if the sources have 5.2 of something else. So is `Wren 5.1`."""
    if not (said := set(tokens.versions(prose))):
        return []
    known, words = set(tokens.versions(sources)), set(tokens.words(sources))
    products, numbers = {name for name, _ in known}, {number for _, number in known}

    def is_wrong(name: str, number: str) -> bool:
        if name in products:  # "Pipit 5.1 and 5.2" names its product only once
            return not re.search(rf"(?:,|/| and| or) ?v?{re.escape(number)}(?!\.?\d)", sources)
        return name not in words and "." in number and number in numbers

    return sorted(" ".join(version) for version in said - known if is_wrong(*version))
