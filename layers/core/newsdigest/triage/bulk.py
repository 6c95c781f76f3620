"""Tell, without an LLM, whether a message is plainly bulk: it must show that it is, and show no sign of a notice."""

import re
import unicodedata
from collections.abc import Sequence

from newsdigest.embeddings import Embedder
from newsdigest.mail.message import Message
from newsdigest.triage.keep import is_threaded, is_web_post
from newsdigest.triage.likeness import bulkiness
from newsdigest.triage.wording import (
    PARTICULAR,
    PRICE,
    REFERENCE,
    UNSPACED,
    WORD,
    Language,
    fold,
    languages_of,
    sentences,
)

# The least bulkiness that is asked of a snippet and of each sentence in it.
LEAST_FOR_ALL = -0.1
LEAST_FOR_OFFER = -0.35
LEAST_FOR_SLOGAN, SLOGAN = -0.1, 9  # a sentence of so few words can tell little
LEAST_FOR_REST = 0.1

# Outside an offer, a figure, a day or a refusal is likely to be a fact that the reader needs.
FACT = re.compile(
    r"\d|\b(?:(?:mon|tues|wednes|thurs|fri|satur|sun)days?|tonight|noon|o'clock|next month|within|no|not|never"
    r"|in an? (?:hour|day|week)|rather than|until|before|after|ends?|stops?|because|however|separately)\b|, so\b"
)
PRICE_CUT = re.compile(rf"\d ?%|\dx\d|折|半額|{PRICE}")
SIGN_OFF = re.compile(r"\D{,25}!")

# Even the newsletters of these senders can carry something that the reader must act on.
INSTITUTION = re.compile(
    r"school|primary|academy|nursery|college|universit|schule|kita\b|[ée]cole|colegio|escola|scuola|学校|学园"
    r"|clinic|clínic|klinik|praxis|hospital|surgery|dental|medical|council|\bcity of|county|housing|residents"
    r"|\b(?:pta|hoa|hr|gov|gouv|gob|edu|nhs|billing|security|alerts?|payroll|receipts?|invoices?)\b"
)


def why_bulk(message: Message, embedder: Embedder) -> str | None:
    """The evidence, or None if there is too little or there is any doubt."""
    subject, snippet = fold(message.subject), fold(message.snippet)
    text, parts = f"{subject}. {snippet}", sentences(snippet)
    languages = languages_of(text)
    if not (parts and languages) or _headers_give_doubt(message) or not _is_all_in(languages[0], subject, snippet):
        return None
    if any(_words_give_doubt(language, subject, snippet) for language in languages):
        return None

    # A notice may open or close with an offer, so one sentence that is not accounted for is enough to keep it.
    language = languages[0]
    if language.code == "en":  # the only one that the embedding model reads
        plain = (is_web_post(message) or _is_marked(language, text)) and _is_plain_english(language, snippet, embedder)
    else:
        plain = _is_plain_elsewhere(language, subject, parts)
    if not plain:
        return None
    return "advertising or a nag" if language.selling.search(text) else "a newsletter"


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
    anywhere = (PARTICULAR, REFERENCE, language.certain, language.grave, language.your_account)
    if any(pattern.search(f"{subject}. {snippet}") for pattern in anywhere):
        return True
    if language.told.search(snippet) or language.yours.search(snippet):
        return True
    if language.told.search(subject) and len(language.selling.findall(snippet)) < 2:
        return True
    # "Order by midnight" and "free delivery" are harmless only where something is plainly being sold or written up.
    borrowed = language.account.search(subject) or language.yours.search(subject)
    if borrowed and not _is_marked(language, snippet):
        return True
    return any(language.account.search(part) and not language.selling.search(part) for part in sentences(snippet))


def _is_plain_english(english: Language, snippet: str, embedder: Embedder) -> bool:
    parts = sentences(snippet)
    whole, *scores = bulkiness([snippet, *parts], embedder)
    return whole >= LEAST_FOR_ALL and all(
        _is_harmless(english, part, score) for part, score in zip(parts, scores, strict=True)
    )


def _is_harmless(english: Language, sentence: str, score: float) -> bool:
    if english.selling.search(sentence):
        # "Try", "offer" and "is back" have other uses, so with a fact and no price they prove less.
        unproven = FACT.search(sentence) and not PRICE_CUT.search(sentence)
        return score >= (LEAST_FOR_SLOGAN if unproven else LEAST_FOR_OFFER)
    # The score of a foreign sentence means nothing.
    words, common = WORD.findall(sentence), set(english.common.findall(sentence))
    is_english = len(words) < 3 or len("".join(common)) >= 3 or english.writing.search(sentence)
    least = LEAST_FOR_SLOGAN if len(words) <= SLOGAN else LEAST_FOR_REST
    return bool(is_english) and score >= least and not FACT.search(sentence)


def _is_plain_elsewhere(language: Language, subject: str, parts: Sequence[str]) -> bool:
    """With only words to go on, every sentence but a cheery last one must show what it is."""
    if len(parts) > 2 and SIGN_OFF.fullmatch(parts[-1]) and not _is_marked(language, parts[-1]):
        parts = parts[:-1]
    if all(language.writing.search(part) for part in parts):
        return len(parts) >= 2
    return all(language.selling.search(part) for part in parts) and bool(PRICE_CUT.search(" ".join([subject, *parts])))


def _is_marked(language: Language, text: str) -> bool:
    return bool(language.selling.search(text) or language.writing.search(text))
