"""What a line's words say about it: whether it is a headline, a section's name or a part of a story."""

import re

from newsdigest.text.characters import fold, undecorated
from newsdigest.text.tokens import COMMON, tokens, words


def phrases(*patterns: str, any_case: bool = True) -> re.Pattern[str]:
    """Finds any of them as whole words, with either apostrophe. Without `any_case`, it is three times as fast."""
    either = "|".join(patterns).replace("'", "['’]")
    return re.compile(rf"(?<![^\s(])(?:{either})(?![a-z])", re.IGNORECASE if any_case else 0)


FIELD = re.compile(r"[A-Z][A-Za-z]{1,12}(?: [A-Za-z]{1,12})?: ")  # such as "Authors: "
# A section's name says what kind of thing is in it.
SECTION_WORD = re.compile(
    r"news|headlines|links|hits|bits|bytes|bites|briefs?|briefly|briefing|roundup|recap|rundown|radar|signals"
    r"|stor(?:y|ies)|tools?|releases|launches|updates|research|papers?|repos?|resources|reads|reading|watching"
    r"|listening|funding|deals|misc(?:ellaneous)?|elsewhere|else|highlights?|picks|recommendations|recs|developments|tutorials"
    r"|articles|videos|podcasts|tweets|spotlight|announcements|finds|icymi|missed|tidbits|snippets|bonus"
)
SECTION_FILLER = re.compile(
    r"top|quick|latest|last|week(?:ly)?|today|daily|day|big|best|everything|case|worth|trending"
)
NEWS_VERB = re.compile(
    r"(?:launch|releas|announc|unveil|introduc|shipp?|rais|acquir|open-sourc|publish|debut|add|expand|roll|upgrad"
    r"|partner|sign|invest|secur|clos|hir|su|dropp?|committ?|reveal|bann?|open|confirm|propos|join|fil)(?:e?s|ed)"
    r"|buys|bought|cuts|wins|won|plans|reportedly|gave|said|says|took"
)
# These lean on the sentence before them.
LEANING = phrases(
    r"it(?:'?s)?|this|that(?:'s)?|these|those|they(?:'re)?|their|he|she|his|her|but|and|so|however|still|yet|then",
    r"instead|because|if|while|here(?:'s)?|both|such|which",
)
# The parts of one story, as many publications label them.
STORY_PART = re.compile(
    r"(?:why (?:it|this|that) matters(?: \w+){0,3}|why (?:you should|we) care|how it works|what's (?:new|next)"
    r"|(?:here's )?what happened|(?:the )?(?:details|big picture|bottom line|takeaways?|context|results?)|our take"
    r"|key (?:\w+ )?(?:features|points|takeaways|insights?|findings|details|facts|results)|summary|tl;?dr"
    r"|between the lines|zoom (?:in|out)|yes,? but|go deeper|read more|sources?|background|conclusions?"
    r"|step \d+|final thoughts|references|footnotes)(?: ?[:?–—-]|$)"
)
CHATTY = phrases("you|your|we|our|us|i|my|me|here|let's")


def keywords(text: str) -> set[str]:
    return set(words(text))


def topics(subject: str) -> list[set[str]]:
    """The keywords of each thing that a subject lists."""
    return [keywords(topic) for topic in re.split(r"[,;|+] ", subject)[:10]]


def is_section_name(text: str) -> bool:
    """Such as "Quick hits" or "Everything else in science today": a kind of thing, and at most one other word."""
    if len(text) > 60 or re.search(r"\w \d", text):
        return False
    every = tokens(text.partition(" (")[0])
    said = [word for word in every if len(word) > 2 and not (word in COMMON or SECTION_FILLER.fullmatch(word))]
    others = [word for word in said if not SECTION_WORD.fullmatch(word)]
    return len(others) < min(len(said), 2 if len(every) < 6 else 1) and not is_news(text)


def is_story_part(text: str) -> bool:
    return bool(STORY_PART.match(fold(undecorated(text[:60]))))


def is_news(text: str) -> bool:
    """Whether it opens as news does: a name, and soon a verb such as "launches"."""
    opening = undecorated(text[:120]).split()[:9]
    if len(opening) < 3 or opening[0].islower() or opening[0] in ("Our", "My"):
        return False
    if opening[0].lower() in COMMON and opening[1].islower():
        return False
    for word in opening[1:-1]:
        if NEWS_VERB.fullmatch(fold(word)):
            return True
        if word.endswith((".", ":", "?")) or word in ("is", "are", "was", "were", "that", "the", "of", "we", "I"):
            break
    return False


def is_chatty(text: str) -> bool:
    """Whether the writer speaks of themselves or to the reader."""
    return bool(CHATTY.search(text))


def leans_back(text: str) -> bool:
    return bool(LEANING.match(undecorated(text[:30]))) or text.startswith(("@", "(", "—", "--", "…"))
