"""Gmail's search, as far as the fake needs it: word-wise matching, groups, OR and negation."""

import re
import time
from datetime import datetime
from zoneinfo import ZoneInfo

TOKEN = re.compile(r'-?(?:\w+:)?\(|\)|-?(?:\w+:)?"[^"]*"|[^\s()]+')
DAYS = {"d": 1, "m": 30, "y": 365}


def compile_query(query):
    """A function from a stored message to whether it matches."""
    return group(TOKEN.findall(query)[::-1], "")


def group(tokens, field):
    clauses = []
    while tokens and (token := tokens.pop()) != ")":
        if token == "OR" and clauses and tokens:
            clauses[-1].append(term(tokens.pop(), tokens, field))
        else:
            clauses.append([term(token, tokens, field)])
    return lambda mail: all(any(test(mail) for test in clause) for clause in clauses)


def term(token, tokens, field):
    negated, named, value = re.fullmatch(r"(-?)(?:(\w+):)?(.*)", token, re.DOTALL).groups()
    field = (named or field).lower()
    test = group(tokens, field) if value == "(" else operator(field, value.strip('"').lower())
    return (lambda mail: not test(mail)) if negated else test


def operator(field, value):
    if field in ("after", "before", "newer_than", "older_than"):
        limit = time.time() - int(value[:-1]) * DAYS[value[-1]] * 86400 if "than" in field else moment(value)
        return lambda mail: (mail.time >= limit) == (field in ("after", "newer_than"))
    if field in ("in", "is", "label", "category"):
        name = {"drafts": "draft"}.get(value, f"category_{value}" if field == "category" else value)
        if name in ("read", "anywhere"):
            return lambda mail: name == "anywhere" or "UNREAD" not in mail.labels
        return lambda mail: words(name) in map(words, mail.label_names)
    if field == "has":
        return lambda mail: b"content-disposition: attachment" in mail.raw.lower()
    wanted = words(value)
    if field in ("from", "to", "subject"):
        return lambda mail: wanted in mail.header_words[field]
    return lambda mail: wanted in mail.all_words


def moment(value):
    """Gmail reads a date as Pacific midnight."""
    if value.isdecimal():
        return int(value)
    return datetime(*map(int, re.split("[/-]", value)), tzinfo=ZoneInfo("America/Los_Angeles")).timestamp()


def words(text):
    return " " + " ".join(re.findall(r"[^\W_]+", text.lower())) + " "
