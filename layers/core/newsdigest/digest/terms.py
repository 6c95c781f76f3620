"""The words, versioned names and figures by which one piece of news is told from another."""

import re
import unicodedata
from decimal import Decimal
from functools import lru_cache

COMMON = frozenset(
    """a about after again against all also an and any are as at be because been before being between both but by can
    could did do does down during each even every few for from get gets got had has have he her here him his how i if
    in into is it its just like ll made make makes many may me might more most much must my new no nor not now of off
    on once one only or other our out over own per re really s same she should so some still such t than that the their
    them then there these they this those through to too under until up us ve very via vs was we were what when where
    which while who why will with without would yet you your""".split()  # noqa: SIM905
)
# Words that a number follows without being their version.
_COUNTED = frozenset(
    """january february march april june july august september october november december jan feb mar apr jun jul aug
    sep sept oct nov dec top part issue episode chapter step day week level no number page figure table""".split()  # noqa: SIM905
)
_SCALES = {"k": 3, "thousand": 3, "m": 6, "mn": 6, "million": 6, "b": 9, "bn": 9, "billion": 9, "t": 12, "trillion": 12}

_WORD = re.compile(r"[^\W\d_]+|\d+(?:[.,]\d+)*")
_VERSION = re.compile(
    r"\b([A-Za-z]{2,30})([ -][A-Zv]|[ -]|)(\d{1,3}(?:\.\d{1,3}){0,2}o?)"
    r"(?![\w%+]|[.,]\d| (?i:percent|thousand|million|billion|trillion|times)\b)"
)
_FIGURE = re.compile(
    r"(?<![\d.])(\d{1,3}(?:,\d{3}){1,6}(?!\d)|\d{1,30})((?:\.\d{1,30}){0,3})"
    r"(?:[ -]?(thousand|million|billion|trillion|bn|mn)\b|([kmbt])\b)?(%| ?per ?cent\b)?",
    re.IGNORECASE,
)
_DASHES = str.maketrans(dict.fromkeys("‐‑‒–−", "-") | {"’": "'"})


def words(text: str) -> list[str]:
    """The stems of the words that carry meaning, in order."""
    return [stem(word) for word in _WORD.findall(plain(text).casefold()) if word not in COMMON]


def capitalised(text: str) -> set[str]:
    """The stems of the words that have a capital letter."""
    return {stem(word.casefold()) for word in _WORD.findall(plain(text)) if not word.islower()}


def versions(text: str) -> list[tuple[str, str]]:
    """Each name with a version, in order: `Pipit-5.1`, `Pipit v5.1` and `Pipit5.1` all give `("pipit", "5.1")`."""
    found = []
    text = plain(text)
    for match in _VERSION.finditer(text):
        name, joint, number = match.groups()
        if name.islower() or name.lower() in COMMON or name.lower() in _COUNTED:
            continue
        # "Adds 3 tools" counts things; "Pipit 3" at the end of a phrase, or before a verb, is a version.
        if joint == " " and number.isdigit() and int(number) > 20:
            continue
        found.append((name.lower(), number.removesuffix(".0")))
    return found


def figures(text: str) -> set[str]:
    """Every number, in one spelling: `$900M`, `900 million` and `900,000,000` are the same figure."""
    found = set()
    for whole, fraction, word, letter, percent in _FIGURE.findall(plain(text)):
        number = whole.replace(",", "") + fraction
        if scale := (word or letter).lower():
            number = f"{Decimal('.'.join(number.split('.')[:2])).scaleb(_SCALES[scale]).normalize():f}"
        found.add(number.removesuffix(".0") + ("%" if percent else ""))
    return found


def plain(text: str) -> str:
    """Fold the typographic variants of letters, digits and hyphens."""
    return text if text.isascii() else unicodedata.normalize("NFKC", text).translate(_DASHES)


@lru_cache(maxsize=20_000)
def stem(word: str) -> str:
    """Enough to make `releases`, `released` and `releasing` one word."""
    for ending in ("ing", "ed", "es", "s", "e"):
        if word.endswith(ending) and len(word) - len(ending) >= 3 and not word.endswith("ss"):
            return word.removesuffix(ending)
    return word
