"""What kind of event a headline reports, by the verbs and nouns that news is written in."""

import re

_KINDS = {
    "release": r"launch\w*|releas\w+|introduc\w+|unveil\w*|ship(?:s|ped)|debut\w*|open[- ]?sourc(?:es|ed)"
    r"|roll(?:s|ed) out|arrives|is (?:here|out)|adds",
    "advice": r"how to|guide|tutorial|tips|^using|101|basics|explained",
    "money": r"rais(?:es|ed)|funding|valuation|valued|invest(?:s|ed|ing|ors?|ments?)?|series [a-h]|ipo"
    r"|go(?:es|ing)? public|(?:market|public) listing",
    "takeover": r"acqui(?:res?|red|sition)|buys|bought|takeover|merger",
    "law": r"sue[sd]|lawsuits?|court|judge|fined|antitrust|settles|subpoena\w*|bans|banned"
    r"|regulators?|investigat(?:es|ion)|inquiry|accus(?:es|ed)",
    "partnership": r"partner(?:s|ed|ship)|teams? up|joins forces|alliance|contract|signs (?:\S{1,20} ){0,3}deal"
    r"|licens(?:es|ing)|licen[cs]e (?:their|its)",
    "prices": r"price (?:cuts?|rises?|war)|(?:cuts|lowers|slashes|halves) (?:\S{1,20} ){0,3}prices?",
    "premises": r"factory|campus|data cent(?:re|er)|headquarters|(?:opens?|new) (?:\S{1,20} ){0,2}(?:office|plant)",
    "results": r"revenues?|earnings|profits?|quarterly",
    "people": r"lay(?:s|ing)? ?offs?|laid off|let go|job cuts|hires|appoints|resign\w*|steps down|quits|departs|ousts"
    r"|leaves|is leaving|poaches|new (?:ceo|chief)|cuts (?:\S{1,20} ){0,3}(?:jobs|staff|workforce)",
    "failure": r"outages?|downtime|breach\w*|leak(?:s|ed)?|hack(?:ed|ers)|recalls|vulnerabilit\w+|post-?mortem"
    r"|shuts down|(?:goes|went|knock(?:s|ed)(?: \S{1,20}){1,5}) offline",
}
# These two are for text in lower case, as ignoring case is several times slower.
_KIND = re.compile(r"\b(?:" + "|".join(rf"(?:{words})\b(?P<{kind}>)" for kind, words in _KINDS.items()) + ")")
_OTHER_NEWS = re.compile(
    r"\b(?:announc(?:es|ed)|publish(?:es|ed)|sign(?:s|ed)|commit(?:s|ted)|added|drops|agree[sd]|deal|close[sd]|lands|secures|took|takes)\b"
)
# A word in -s is a verb, unless it ends as plurals do or a verb comes next: "Storm warnings", "Chip sales could".
_VERB = re.compile(
    r"(?!has|was|does)[a-z]{2,20}s (?:an?|the|its|for|to|\$?\d\S{0,12}) "
    r"|(?![a-z]{0,20}(?:ers|ors|ions|ents|ols|els|ings|ies|ss|us|ics|ews) )[a-z]{3,20}s "
    r"(?!(?:are|were|have|will|can|could|may|might|should|do|get|go|of|and|in|on|that|with|from)\b)"
)
_DEVELOPMENT = re.compile(
    r"\b(?:now|again|no longer|updat\w+|expand\w*|extend\w*|cuts?|drops|delay\w*|pull(?:s|ed)|paus\w+|halt\w*|revers\w+"
    r"|withdr\w+|confirm\w*|den(?:ies|ied)|respon(?:ds|ded)|admit\w*|fix(?:es|ed)|approv\w+|comes to|gains|gets)\b",
    re.IGNORECASE,
)


def kinds(headline: str) -> frozenset[str]:
    """Two headlines about one company, of different kinds, are two stories."""
    return frozenset(str(match.lastgroup) for match in _KIND.finditer(headline.lower()))


def is_reported(text: str) -> bool:
    """Whether it says anywhere that something happened, as advice and opinion do not."""
    text = text.lower()
    return any(match.lastgroup != "advice" for match in _KIND.finditer(text)) or bool(_OTHER_NEWS.search(text))


def is_development(text: str) -> bool:
    """Whether it is worded as a change to something known."""
    return bool(_DEVELOPMENT.search(text))


def actor(headline: str) -> str:
    """Who acts, when that is the first word: the capital there does not show that it is a name, but the verb does."""
    first, _, rest = headline.partition(" ")
    return first if _KIND.match(rest.lower()) or _OTHER_NEWS.match(rest.lower()) or _VERB.match(rest) else ""
