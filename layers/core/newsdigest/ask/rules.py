"""Analyse a question without an LLM. A follow-up is never reworded: what it refers to is set beside it."""

import re
from collections import Counter
from collections.abc import Sequence

from newsdigest.ask import wording
from newsdigest.ask.analysis import (
    Action,
    Analysis,
    ContentReference,
    Context,
    DataRequirements,
    Kind,
    PriorContext,
    Relationship,
    TimeLimits,
)
from newsdigest.ask.limits import Limits, period_near, take_limits
from newsdigest.ask.turns import Turn, last_cited, last_search
from newsdigest.ask.wording import names_in, subject_of, subjects_of
from newsdigest.search.query import DATE_FIELDS
from newsdigest.text.sentences import clip

TOP_STORIES = "What are the top stories in the latest digest?"
STANDS_ALONE = 4  # a question with this many words of its own needs no earlier one, whatever its pronouns
DETAIL = 2  # one with no name and at most this many is about the last answer

PLACES = ("first", "second", "third", "fourth", "fifth", "sixth")
_NUMBERED = re.compile(
    rf"\b(?:the )?({'|'.join(PLACES)}) (?:one|result|source|link|story|article)\b|(?:^|^open |#|\[)([1-9])\]?(?=\W*$)",
    re.IGNORECASE,
)
WANTS = {
    "factual": "a direct answer to",
    "exploratory": "an overview for",
    "find": "to find one thing:",
}


def analyse_by_rule(question: str, turns: Sequence[Turn], context: Context) -> Analysis:
    text = typed = wording.POLITE.sub("", question.replace("’", "'"))
    options = turns[-1].analysis.options if turns else []
    if (place := _place(text)) is not None and place < len(options):
        text, turns = options[place], []
    limits = take_limits(text, context)
    analysis = _follow_up(limits, turns, context) or _standing_alone(text, limits)
    analysis.was_resolved = analysis.resolved_query != typed
    analysis.action_needed = action = _action(text, analysis, limits, turns)
    analysis.mode = "code" if action == "execute_code" else "chat"
    analysis.source_hints = [
        name for name in (*context.settings.sources, "digests") if name.rstrip("s") in text.lower()
    ]
    if action == "unclear":
        analysis.clarifying_question, analysis.options = clarification(turns, context)
    prices = bool(wording.PRICE.search(analysis.resolved_query))
    at_once = "right now" in text or bool(wording.VERIFIES.search(text))
    live = prices or at_once or bool(wording.LATELY.search(text))
    analysis.data_requirements = DataRequirements(
        needs_current_prices=prices,
        needs_product_urls=prices,
        needs_live_data=live,
        freshness_required="< 1 hour" if at_once else "< 24 hours" if live else "any",
    )
    analysis.user_purpose = (
        f"The reader wants {WANTS[analysis.question_kind]} “{clip(analysis.resolved_query, 200).rstrip('?.!')}”."
        f" It {'follows on from an earlier turn' if analysis.prior_context.continues_topic else 'is a new topic'}."
    )
    analysis.reasoning = "By rule, from the wording of the question."
    return analysis


def clarification(turns: Sequence[Turn], context: Context) -> tuple[str, list[str]]:
    """A question to ask back, and options that can each be asked as they stand."""
    topics = [clip(citation.title, 80) for citation in last_cited(turns)] or context.settings.interests
    options = [*(f"Tell me about {topic}" for topic in topics[:3]), TOP_STORIES, "What happened this month?"]
    return "I can't tell what that refers to. Which do you mean?", options[:4]


def _action(text: str, analysis: Analysis, limits: Limits, turns: Sequence[Turn]) -> Action:
    if wording.RUNS_CODE.search(text):
        return "execute_code"
    if wording.PROFILE.search(text) or wording.RECALLS.search(text):
        return "recall_memory"
    if wording.REWORKS.search(text):
        return "answer_from_context" if last_cited(turns) else "unclear"
    if not analysis.prior_context.continues_topic:
        dangles = _points_back(limits.rest) or wording.VERIFIES.search(text) or _place(text) is not None
        if dangles or not (analysis.subjects or limits or wording.NEWS.search(text)):
            return "unclear"
    return "navigate_to_site" if wording.NAVIGATES.search(text) else "live_search"


def _standing_alone(text: str, limits: Limits) -> Analysis:
    subjects = subjects_of(limits.rest)
    return Analysis(
        resolved_query=text,
        question_kind=_kind(limits.rest) if subjects else "exploratory",
        subjects=subjects,
        entities=names_in(limits.rest),
        filters=limits.filters,
        time_limits=limits.period,
    )


def _kind(text: str) -> Kind:
    if wording.FINDS.search(text) or wording.NAVIGATES.search(text):
        return "find"
    is_topic = subject_of(text) == text and len(text.split()) < STANDS_ALONE
    return "exploratory" if is_topic or wording.EXPLORES.search(text) or wording.NEWS.search(text) else "factual"


def _follow_up(limits: Limits, turns: Sequence[Turn], context: Context) -> Analysis | None:
    text = limits.rest
    if not (last := last_search(turns)):
        return None
    if wording.VERIFIES.search(text):
        return _after(last, "verification", last.analysis.model_copy())
    if (place := _place(text)) is not None:
        return _about_citation(text, place, turns)
    earlier, change = last.analysis, wording.CHANGES.search(text)
    own = wording.CHANGES.sub("", text).strip("?.! ")
    names, subject = names_in(own), subject_of(own)
    if limits and not subject and (change or not own):
        return _changed(last, limits, context)
    if change and subject and (own in names or not earlier.entities):
        return _changed(last, limits, context, own)
    is_general = limits or wording.NEWS.search(text)
    is_detail = earlier.entities and wording.THE_DETAIL.search(text) and len(subject.split()) <= DETAIL
    if _points_back(text) or (not names and (change or (not is_general and (is_detail or not subject)))):
        return _continued(last, limits, own)
    return None


def _points_back(text: str) -> bool:
    """Whether it has a pronoun that nothing in it could stand for."""
    pronoun = wording.POINTS_BACK.search(text)
    if not pronoun or len(subject_of(text).split()) >= STANDS_ALONE + len(" ".join(names_in(text)).split()):
        return False
    before = text[: pronoun.start()]
    return (
        not names_in(before) and len(subject_of(before).split()) < 2 and not re.search(r"\bit \w+ (?:that|to)\b", text)
    )


def _changed(last: Turn, limits: Limits, context: Context, other: str = "") -> Analysis:
    """The last question again, with new limits in place of their like, and perhaps about some `other` thing."""
    earlier = last.analysis
    text = take_limits(earlier.resolved_query, context).rest
    fields = {each.partition(":")[0] for each in limits.filters}
    fields |= set() if limits.period == TimeLimits() else set(DATE_FIELDS)
    filters = [each for each in earlier.filters if each.partition(":")[0] not in fields] + limits.filters
    period = earlier.time_limits if fields.isdisjoint(DATE_FIELDS) else period_near(limits, earlier.time_limits)
    analysis = earlier.model_copy(update={"filters": filters, "time_limits": period})
    if other:
        old = next((each for each in (*earlier.entities, *earlier.subjects) if each in text), None)
        text = text.replace(old, other) if old else other
        analysis.subjects, analysis.entities = subjects_of(text), names_in(text)
    if earlier.filters:  # a sender's name has been taken out of the sentence
        text = " and ".join(analysis.subjects)
    analysis.resolved_query = " ".join([text, *filters, *(f"{side}:{day}" for side, day in period if day)]).strip()
    return _after(last, "modification", analysis)


def _continued(last: Turn, limits: Limits, text: str) -> Analysis | None:
    """More about what the last question named. If it named nothing, then about what was found."""
    earlier = last.analysis
    asked_for_one = earlier.question_kind != "exploratory" or not earlier.subjects
    found = [each.title for each in last.citations[:1] if asked_for_one]
    # A name that was typed in lower case is known by its capitals in what was found.
    written = (name for each in last.citations for name in (*names_in(each.title), *names_in(each.quote)))
    typed = Counter(name for name in written if name.lower() in earlier.resolved_query.lower())
    names = earlier.entities[:1] or [name for name, _ in typed.most_common(1)]
    if not (topic := next(iter([*names, *found, *earlier.subjects]), None)):
        return None
    analysis = _standing_alone(f"{limits.rest} (about {topic})", limits)
    analysis.subjects = [subject_of(f"{topic} {subject_of(text)}")]
    analysis.entities = names
    return _after(last, "continuation", analysis)


def _about_citation(text: str, place: int, turns: Sequence[Turn]) -> Analysis | None:
    # "Open the first one" cites a single result, and "the second one" then still means the list before it.
    lists = (turn for turn in reversed(turns) if turn.analysis.action_needed != "navigate_to_site")
    if not (turn := next((turn for turn in lists if place < len(turn.citations)), None)):
        return None
    title, aspect = (
        turn.citations[place].title.rstrip("…"),
        subject_of(_NUMBERED.sub("", wording.NAVIGATES.sub("", text))),
    )
    analysis = Analysis(
        resolved_query=f"{text} (about “{title}”)",
        question_kind="factual" if aspect else "find",
        subjects=[subject_of(f"{title} {aspect}".replace('"', ""))],
        content_reference=ContentReference(title=title, content_type="article", source_turn=turn.number),
    )
    return _after(turn, "continuation", analysis)


def _after(turn: Turn, relationship: Relationship, analysis: Analysis) -> Analysis:
    purpose = turn.analysis.user_purpose
    analysis.prior_context = PriorContext(continues_topic=True, prior_turn_purpose=purpose, relationship=relationship)
    return analysis


def _place(text: str) -> int | None:
    """Of the citation or option that it points at, from 0. "The first story about robots" points at none."""
    if not (found := _NUMBERED.search(text)) or names_in(text) or len(subject_of(text[found.end() :]).split()) > 1:
        return None
    return PLACES.index(found[1].lower()) if found[1] else int(found[2]) - 1
