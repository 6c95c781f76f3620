"""Tell, without an LLM, whether a message is plainly bulk: it must show that it is, and show no sign of a notice."""

import re
import unicodedata

from newsdigest.embeddings import Embedder
from newsdigest.mail.message import Message
from newsdigest.triage.keep import is_threaded, is_web_post
from newsdigest.triage.likeness import likeness
from newsdigest.triage.wording import PARTICULAR, REFERENCE, UNSPACED, WORD, Language, fold, languages_of, sentences

NOTICE_LIKENESS = 0.33  # below this, a sentence is like none of the examples
NOTICE_LEAD = 0.03  # by how much it may be nearer to a notice than to bulk mail

# Even the newsletters of these senders can carry something that the reader must act on.
INSTITUTION = re.compile(
    r"school|primary|academy|nursery|college|universit|schule|kita\b|[ée]cole|colegio|escola|scuola|学校|学园"
    r"|clinic|clínic|klinik|praxis|hospital|surgery|dental|medical|council|\bcity of|county|housing|residents"
    r"|\b(?:pta|hoa|hr|gov|gouv|gob|edu|nhs|billing|security|alerts?|payroll|receipts?|invoices?)\b"
)


def why_bulk(message: Message, embedder: Embedder) -> str | None:
    """The evidence, or None if there is too little or there is any doubt."""
    subject, snippet = fold(message.subject), fold(message.snippet)
    languages = languages_of(f"{subject} {snippet}")
    if not languages or _headers_give_doubt(message) or not _is_all_in(languages[0], subject, snippet):
        return None
    if any(_words_give_doubt(language, subject, snippet) for language in languages):
        return None
    evidence = _evidence(languages[0], subject, snippet) or ("a newsletter" if is_web_post(message) else None)
    if evidence and languages[0].code == "en" and _reads_like_a_notice(subject, snippet, embedder):
        return None
    return evidence


def _headers_give_doubt(message: Message) -> bool:
    headers = message.headers
    return bool(
        "IMPORTANT" in message.labels
        or is_threaded(message)
        or "cc" in headers
        or headers.get("auto-submitted", "no").lower() != "no"
        or headers.get("content-type", "").lower().startswith("multipart/mixed")  # perhaps an attachment
        or f"@{message.address.rpartition('@')[2]}" in headers.get("to", "").lower()  # the reader's workplace
        or INSTITUTION.search(message.sender.casefold())
    )


def _is_all_in(language: Language, subject: str, snippet: str) -> bool:
    """A notice in a language that has no rules here may come with a slogan in one that has."""
    scripts = {unicodedata.name(letter, "?").split()[0] for letter in set(subject + snippet) if letter.isalpha()}
    if language.code in UNSPACED:
        return scripts <= {"LATIN", "CJK", "HIRAGANA", "KATAKANA", "KATAKANA-HIRAGANA", "IDEOGRAPHIC"}
    return scripts <= {"LATIN"} and all(
        language.common.search(sentence) or len(WORD.findall(sentence)) < 6 for sentence in sentences(snippet)
    )


def _words_give_doubt(language: Language, subject: str, snippet: str) -> bool:
    text = f"{subject}. {snippet}"
    anywhere = (PARTICULAR, REFERENCE, language.certain, language.grave, language.told, language.yours)
    if any(pattern.search(text) for pattern in anywhere):
        return True
    # "Order by midnight" and "free delivery" are harmless only where something is plainly being sold.
    if language.account.search(subject) and not language.selling.search(snippet):
        return True
    return any(language.account.search(part) and not language.selling.search(part) for part in sentences(snippet))


def _evidence(language: Language, subject: str, snippet: str) -> str | None:
    parts = [subject, *sentences(snippet)]
    selling = sum(bool(language.selling.search(part)) for part in parts)
    writing = sum(bool(language.writing.search(part)) for part in parts)
    # A notice may end on an offer. The embedding model notices the rest, but only in English.
    if selling + writing < (1 if language.code == "en" else max(2, len(parts) / 2)):
        return None
    return "advertising" if selling >= writing else "a newsletter"


def _reads_like_a_notice(subject: str, snippet: str, embedder: Embedder) -> bool:
    vectors = embedder.embed([f"{subject}. {snippet}", *sentences(snippet)])
    pairs = zip(likeness(vectors, "notice", embedder), likeness(vectors, "bulk", embedder), strict=True)
    return any(notice > max(NOTICE_LIKENESS, bulk + NOTICE_LEAD) for notice, bulk in pairs)
