"""Take the filters and dates out of a question, whether typed as operators or said in words."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime

from newsdigest.ask.analysis import TimeLimits
from newsdigest.ask.rules import wording
from newsdigest.ask.rules.periods import find_period
from newsdigest.search.query import Group, Part, Query, Term, parse

_NAME = r"(?:the )?((?:[\w&.'-]{1,30} ){0,3}?[\w&.-]{1,30}?)"
_END = r"(?= (?:about|on|only|instead|please)\b|[,?.!]? *$|, )"
# Ways of naming who wrote something. They count only if the name is that of a newsletter.
_BYLINES = tuple(
    re.compile(pattern, re.IGNORECASE)
    for pattern in (
        rf"(?:(?<=\bdid )|(?<=\bdoes )|(?<=\bhas )|(?<=\bis )){_NAME}(?: newsletter)?(?= (?:been |have to )?"
        r"(?:say|said|saying|write|written|writing|think|report|reported|cover|covered|mention)\b)"
        r"(?: (?:been |have to )?\w+)",
        rf"\b(?:according to|from|in|by) {_NAME}(?: newsletter)?{_END}",
        rf"^(?:only|just) {_NAME}{_END}",
    )
)


@dataclass(frozen=True)
class Limits:
    rest: str  # the question without them
    filters: list[str]
    period: TimeLimits


def take_limits(text: str, now: datetime, publications: Mapping[str, str], sources: Sequence[str]) -> Limits:
    text, filters = typed_filters(text)
    period, text = find_period(text, now.date())
    text = " ".join(text.split())
    found = wording.EXCLUDES.search(text)
    if found and wording.names_in(f"of {text[found.end() :]}") == [name := text[found.end() :].strip("?.! ")]:
        senders = _addresses(name, publications)
        filters += [f"-from:{each}" for each in senders] or [str(Term(name, negated=True, phrase=True))]
        text = text[: found.start()]
    for name in sources:
        text, count = re.subn(rf"\b(?:in|from|on|search) (?:my |our |the )?{re.escape(name)}\b", " ", text, flags=re.I)
        filters += [str(Term(name, "in"))] * bool(count)
    for found in (found for pattern in _BYLINES for found in pattern.finditer(text)):
        if addresses := _addresses(found[1], publications):
            filters.append(" OR ".join(str(Term(address, "from")) for address in addresses))
            said = " the newsletters say " if found.re is _BYLINES[0] else " "
            text = text.replace(found[0], said)
            break
    return Limits(re.sub(r" (?=[?.,!](?: |$))", "", " ".join(text.split())), filters, period)


def typed_filters(text: str) -> tuple[str, list[str]]:
    """The text without its operators, and those operators."""
    query = parse(text.rstrip("?"))
    filters = [part for part in query.parts if _is_filter(part)]
    if not filters:
        return text, []
    rest = Query(tuple(part for part in query.parts if part not in filters))
    return str(rest) + "?" * text.endswith("?"), [str(Query((_unpunctuated(part),))) for part in filters]


def _is_filter(part: Part) -> bool:
    return part.negated or (all(map(_is_filter, part.parts)) if isinstance(part, Group) else bool(part.field))


def _unpunctuated(part: Part) -> Part:
    """In a sentence, an operator may be followed by a comma."""
    if isinstance(part, Group):
        return part
    return Term(part.value.rstrip(",.?!") or part.value, part.field, part.negated, part.phrase)


def _addresses(name: str, publications: Mapping[str, str]) -> list[str]:
    """Those of the newsletters that go by this name."""
    words = re.findall(r"[^\W\d_]+", name.casefold())
    if not wording.has_substance(name) or any(map(str.isdigit, name)):
        return []

    def goes_by(sender: str) -> bool:
        whole = "".join(words) in (sender.replace(" ", ""), sender.removeprefix("the ").replace(" ", ""))
        # One word of a longer name counts only as its capitalised start: "in technology" names no newsletter.
        part = f" {' '.join(words)} " in f" {sender} " and (
            len(words) > 1 or sender.removeprefix("the ").startswith(words[0])
        )
        return whole or (part and (len(words) > 1 or name[0].isupper()))

    return sorted({address for sender, address in publications.items() if words and goes_by(sender)})
