"""Make explicit what a follow-up refers to: "it", "the second one", "and the price?"."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from newsdigest.ask.analysis import Kind, Relationship
from newsdigest.ask.reply import Citation
from newsdigest.ask.rules import wording
from newsdigest.ask.rules.wording import content_words, has_substance, names_in, subject_of
from newsdigest.ask.turns import Turn

PLACES = {"first": 1, "second": 2, "third": 3, "fourth": 4, "fifth": 5, "sixth": 6, "last": 0, "top": 1}
_ONE = r"(?:one|result|source|link|item|story|article|citation|option|quote|passage)"
_NUMBERED = re.compile(
    rf"\b(?:the )?({'|'.join(PLACES)}|\d(?=st|nd|rd|th))(?:st|nd|rd|th)? {_ONE}\b(?! (?:about|on|of|from|in|to)\b)"
    rf"|\bthe ({'|'.join(PLACES)})(?=\W*$)|(?:\b(?:number|source|result|link|option) |(?<!\w)#"
    r"|\[)(\d)\b(?![.,]\d)\]?|^(?:open )?(\d)\W*$",
    re.IGNORECASE,
)
_PRONOUN = re.compile(
    r"\b(?:(?:its|their|his|her)\b|(?-i:[Ii]t)(?:'s)?\b|(?:they|them|he|she|him)\b(?:'re)?"
    r"|(?:that|this|the same) (?:one|model|company|startup|tool|paper|article|story|deal|product|post|link"
    r"|video|thread)\b"
    r"(?! (?:about|on|where|that|which|from|by)\b)"
    r"|(?:that|this|those|these)(?=\W*$| (?:is|was|mean|cost|compare|work|happen|matter|come|do|affect|so"
    r"|about|for|in|with)\b))",
    re.IGNORECASE,
)
_DUMMY = re.compile(
    r"\bit(?:'s| is)? (?:\w+ )?(?:true|possible|worth|safe|ok|legal|better|takes?|costs?) (?:that|to|for|\w+ing)\b"
    r"|\bwas it that\b",
    re.IGNORECASE,
)
_CLAUSE = re.compile(r"[,;?.:] |\b(?:and|that|when|if|because|after|before|where|while|but|so|about|had|has)\b")
# Properties, which a question cannot be about without an owner.
_ASPECT = re.compile(
    r"\b(?:the|any|what|which|what about) (?:\w+ )?(?:prices?|pricing|costs?|licen[cs]e|benchmarks?|scores?"
    r"|results|date|size|valuation"
    r"|round|investors|founders?|ceo|window|downsides?|catch|risks?|reactions?|criticisms?|limitations|alternatives"
    r"|competitors|features|weights|deal|company|model|paper|authors?|reasons?)\b",
    re.IGNORECASE,
)


@dataclass(frozen=True)
class Resolved:
    text: str
    relationship: Relationship = "new_topic"
    turn: Turn | None = None  # the one that it builds on
    cited: Citation | None = None  # the result that it points at
    swap: tuple[str, str] = ("", "")  # a name of that turn, and the one to put in its place
    repeats: bool = False  # whether it is that turn's question again, perhaps with other filters
    dangling: bool = False  # whether it points at something that is not there
    kind: Kind | None = None


def resolve(text: str, turns: Sequence[Turn], has_limits: bool) -> Resolved:
    """`text` has lost its filters and dates; `has_limits` says whether there were any."""
    last = last_topic(turns)
    if wording.VERIFIES.search(text):
        return _verified(text, last)
    if found := _NUMBERED.search(text):
        return _numbered(text, found, turns, has_limits)
    subject = subject_of(wording.NARROWS.sub("", wording.SWAPS.sub("", text)))
    pronoun = _outward_pronoun(text)
    if not last:
        lost = (
            bool(pronoun or _leans_on_topic(text, subject)) and not names_in(text) and len(content_words(subject)) < 3
        )
        return Resolved(text, dangling=lost and not (has_limits and not pronoun))

    earlier = last.analysis
    adjusts = wording.SWAPS.search(text) or wording.NARROWS.search(text)
    if has_limits and not has_substance(subject) and (adjusts or not (content_words(text) or wording.ASKS.match(text))):
        return Resolved(earlier.resolved_query, "modification", last, repeats=True)
    if pronoun:
        return _with_pronoun_replaced(text, pronoun, last)
    if has_substance(subject) and (adjusts or text.lower().startswith("and ")) and not _asks_anew(text):
        return _adjusted(text, subject, last)
    about_news = wording.WHATS_NEW.search(text) or has_limits
    leans = _leans_on_topic(text, subject) or (not has_substance(subject) and not about_news and _asks_for_more(text))
    if leans and (topic := _topic(last, whole=not has_substance(subject))):
        return Resolved(_said_of(text, topic), "continuation", last)
    shared = {name.lower() for name in names_in(text)} & {name.lower() for name in earlier.entities}
    return Resolved(text, "continuation", last) if shared else Resolved(text)


def last_topic(turns: Sequence[Turn]) -> Turn | None:
    """The latest turn that searched. A refusal or a question in between does not change the topic."""
    return next((turn for turn in reversed(turns) if turn.analysis.action_needed == "live_search"), None)


def chosen_option(text: str, turns: Sequence[Turn]) -> str | None:
    """The option picked in reply to a clarifying question."""
    found = _NUMBERED.fullmatch(text.strip(".!? "))
    options = turns[-1].analysis.options if turns and turns[-1].analysis.action_needed == "unclear" else []
    return options[_place(found) - 1] if found and options and _place(found) <= len(options) else None


def numbered_citation(text: str, turn: Turn) -> Citation | None:
    found = _NUMBERED.search(text)
    return turn.citations[_place(found) - 1] if found and max(_place(found), 1) <= len(turn.citations) else None


def _place(found: re.Match[str]) -> int:
    word = next(filter(None, found.groups())).lower()
    return int(word) if word.isdigit() else PLACES[word]


def _verified(text: str, last: Turn | None) -> Resolved:
    rest = wording.VERIFIES.sub(" ", text)
    if has_substance(subject_of(rest)) and (names_in(f"of {rest}") or not last):
        return Resolved(" ".join(rest.split()).strip(",:; "), "verification" if last else "new_topic", last)
    if not last:
        return Resolved(text, dangling=True)
    return Resolved(last.analysis.resolved_query, "verification", last, repeats=True)


def _numbered(text: str, found: re.Match[str], turns: Sequence[Turn], has_limits: bool) -> Resolved:
    if found[0].lower().endswith("top story") or (has_limits and not turns):
        return Resolved(text)
    # "Open the first one" cites a single result, and "now the second" still means the list before it.
    lists = [turn for turn in turns if turn.citations and turn.analysis.action_needed != "navigate_to_site"]
    turn = next((each for each in lists[:-3:-1] if numbered_citation(text, each)), None)
    if not turn or not (cited := numbered_citation(text, turn)):
        rest = text.replace(found[0], " ")
        return Resolved(text, dangling=not names_in(rest) and len(content_words(subject_of(rest))) < 3)
    title = cited.title.replace('"', "").rstrip("…")
    return Resolved(f"{text[: found.start()]}“{title}”{text[found.end() :]}", "continuation", turn, cited)


def _outward_pronoun(text: str) -> re.Match[str] | None:
    """The first pronoun, unless the question itself says what it stands for."""
    found = _PRONOUN.search(text)
    if not found or _DUMMY.search(text):
        return None
    before = text[: found.start()]
    subject = subject_of(before)
    has_noun = bool(names_in(before)) or (has_substance(subject) and len(content_words(subject)) > 1)
    if has_noun and (_is_possessive(found[0]) or _CLAUSE.search(before) or len(content_words(subject)) > 3):
        return None
    return None if has_substance(subject) and re.search(r"(?:,| and) ", before) else found


def _is_possessive(pronoun: str) -> bool:
    return pronoun.lower() in ("its", "their", "his", "her")


def _with_pronoun_replaced(text: str, pronoun: re.Match[str], last: Turn) -> Resolved:
    word = pronoun[0].lower()
    rest = subject_of(text.replace(pronoun[0], " ", 1))
    topic = _topic(last, whole=not has_substance(rest), person=word.startswith(("the", "he", "she", "hi")))
    if not topic:
        return Resolved(text, dangling=True)
    ending = "'s" if _is_possessive(word) else {"it's": " is", "they're": " are"}.get(word, "")
    before, after = text[: pronoun.start()], text[pronoun.end() :]
    if not has_substance(rest) and _PRONOUN.search(after):  # "Why did they do that?"
        after = f"{after.rstrip('?')}: {_topic(last, whole=True)}?"
    return Resolved(f"{before}{topic}{ending}{after}", "continuation", last)


def _topic(turn: Turn, *, whole: bool = False, person: bool = False) -> str:
    """What a turn was about: its whole subject, or just the name that further questions would be asked of."""
    earlier = turn.analysis
    if not earlier.subjects:
        return turn.citations[0].title if turn.citations else ""
    names, subject = earlier.entities, earlier.subjects[0]
    if not names or (not person and (whole or earlier.question_kind != "factual") and len(subject.split()) < 7):
        return subject
    products = [name for name in names if any(map(str.isdigit, name))]
    return names[0] if person or not products else products[0]


def _asks_anew(text: str) -> bool:
    question = wording.POLITE.sub("", text)
    return bool(wording.ASKS.match(question)) and not wording.SWAPS.match(question)


def _adjusted(text: str, subject: str, last: Turn) -> Resolved:
    """ "What about Torvane?" asks the same of another name. "What about the price?" asks more of the same name."""
    earlier, kind = last.analysis, last.analysis.question_kind
    if wording.NARROWS.search(text):
        return Resolved(f"{_topic(last, whole=True)} {subject}", "modification", last, kind=kind)
    is_variant = re.search(r"\bthe \S+ (?:version|variant|edition|tier|one)\b", text)
    new_names = not is_variant and names_in(f"of {subject}")
    if new_names and (old := _topic(last)) and old in earlier.resolved_query:
        return Resolved(
            earlier.resolved_query.replace(old, subject), "modification", last, swap=(old, subject), repeats=True
        )
    if new_names or re.search(r"\b(?:instead|meant|same)\b", text, re.I):
        return Resolved(subject, "modification", last, kind=kind)
    return Resolved(_said_of(text, _topic(last)), "continuation", last, kind="factual")


def _said_of(text: str, topic: str) -> str:
    words = text.rstrip("?.! ")
    if has_substance(subject_of(text)):
        return f"{words} for {topic}?"
    return (
        f"{words}: {topic}?"
        if re.fullmatch(r"(?:and |for |by |since )?(?:wh(?!at)\w+|how ?\w*)", words, re.I)
        else f"Tell me more about {topic}"
    )


def _leans_on_topic(text: str, subject: str) -> bool:
    owned = re.search(r"\b(?:of|for|in|on|from|at|with|we|our|my)\b", text, re.I)
    return bool(_ASPECT.search(text)) and not (owned or names_in(text)) and len(content_words(subject)) <= 2


def _asks_for_more(text: str) -> bool:
    return bool(
        re.search(r"\b(?:more|else|why|how|when|who|where|details?|elaborate|continue|go on|expand)\b", text, re.I)
    )
