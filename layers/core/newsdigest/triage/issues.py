"""Tell an AI newsletter's issues from the receipts, codes and notes that come from the same address."""

import re

from newsdigest.embeddings import Embedder
from newsdigest.mail.message import SNIPPET_LENGTH, Message
from newsdigest.triage.keep import has_list_headers, is_threaded, is_web_post, why_kept, why_personal, why_secret
from newsdigest.triage.likeness import bulkiness
from newsdigest.triage.topic import Topic, text_of, topic_of
from newsdigest.triage.wording import CURRENCY, REFERENCE, URL, Language, fold, is_english, languages_of

LONG = 1800  # bytes of text, about 300 words in any script; receipts and sign-in mail are shorter
FEW_LINES = 60  # words; too few for several stories, so a weaker sign of a notice will do
OPENING = 400  # characters in which a short notice has come to its point
SPARSE = 1.0  # a density of AI terms that a receipt's small print can reach
NEWSY = 3  # AI terms and hints; a notice may name its subject, but not this often
LIKE_A_NOTICE = -0.3  # bulkiness

NOTICE = "a notice about your own affairs"
# What a subscription might cost, unlike the sums in the news.
SMALL = r"(?<![\d.,])(?:\d{1,2}[,. ])?\d{1,3}(?:[.,]\d\d)?(?![.,]?\d)"
SCALE = r" ?(?:[kmbt]n?\b|[mbt]r?ill|mrd|mio|[万億亿]|/m\b|per mill)"
FEE = re.compile(rf"(?:{CURRENCY} ?{SMALL}|{SMALL} ?{CURRENCY})(?!{SCALE})")
TO_THE_READER = re.compile(r"\b(?:you|your|du|dir|dich|vous|tu|te|ti|você|je)\b[^.!?]{0,120}\?|\blet me know\b")
YOU = re.compile(r"\byou(?:rs?)?\b")


def why_not_an_issue(message: Message, embedder: Embedder) -> str | None:
    """Why this message from an AI newsletter's address must stay, or None if it is an issue."""
    if reason := why_personal(message):
        return reason
    subject, snippet = fold(message.subject), fold(message.snippet)
    text = text_of(message.body) if message.body else message.snippet
    if len(text.encode()) >= LONG or is_web_post(message):
        return _why_long_notice(subject, snippet, text)

    # A receipt names the publication, which says nothing of what the message is about.
    topic = topic_of(text.replace(message.name, " ") if message.name else text)
    opening = fold(text[:OPENING])
    if reason := why_secret(opening if topic.is_about_ai else f"{subject}. {opening}"):
        return reason
    if message.body is None and len(text) >= SNIPPET_LENGTH - 1 and not _may_concern_the_reader(subject, opening):
        return why_kept(message)  # the start of what is probably a long issue
    if _is_short_notice(subject, opening, topic) or _reads_like_a_notice(opening, topic, embedder):
        return NOTICE
    if message.body and message.body.has_attachment and topic.mentions < NEWSY:
        return NOTICE
    return "a note to you" if not has_list_headers(message) and _is_a_note(message, opening, topic) else None


def _why_long_notice(subject: str, snippet: str, text: str) -> str | None:
    """Small print or a list of posts can make a receipt long. An issue's subject may say anything."""
    opening = snippet.replace(subject, " ") if subject else snippet  # issues open by repeating their title
    for language in languages_of(f"{subject} {snippet}"):
        in_subject, in_opening = language.certain.search(subject), language.certain.search(opening)
        if in_opening and (in_subject or language.your_account.search(subject)):
            return NOTICE
        if (in_subject or in_opening or language.your_account.search(opening)) and topic_of(text).density < SPARSE:
            return NOTICE
    return why_secret(opening)


def _may_concern_the_reader(subject: str, opening: str) -> bool:
    both = f"{subject}. {opening}"
    fee = FEE.search(opening)  # at the very end, it may have lost its "million"
    return bool(fee and opening[fee.end() + len(" million") :]) or any(
        language.yours.search(both) for language in languages_of(both)
    )


def _is_short_notice(subject: str, opening: str, topic: Topic) -> bool:
    both = f"{subject}. {opening}"
    languages = languages_of(both)
    if any(language.certain.search(opening) for language in languages):
        return True
    if topic.mentions >= NEWSY:
        return False
    # A reference and a fee can be seen in any language.
    if not topic.is_about_ai and (REFERENCE.search(opening) or REFERENCE.match(subject)):
        return True
    if FEE.search(opening) and (topic.mentions if topic.words < FEW_LINES else topic.hints + topic.terms) <= 1:
        return True
    return any(_words_tell_of_a_notice(language, subject, opening, topic) for language in languages)


def _words_tell_of_a_notice(language: Language, subject: str, opening: str, topic: Topic) -> bool:
    if language.your_account.search(opening):
        return True
    in_subject, in_opening = (
        {found[0] for pattern in (language.grave, language.account) for found in pattern.finditer(text)}
        for text in (subject, opening)
    )
    if topic.words >= FEW_LINES and (topic.terms or topic.hints > 1) and not language.yours.search(opening):
        in_opening = set()  # several stories, none of them about the reader
    if in_opening and topic.mentions <= 2 and FEE.search(opening):
        return True
    if in_opening and topic.mentions <= 1 and len(in_subject | in_opening) >= 2:
        return True
    told = bool(language.told.search(opening))
    if language.certain.search(subject) or language.your_account.search(subject):
        return not topic.is_about_ai or bool(in_subject & in_opening) or (told and bool(language.yours.search(opening)))
    return bool(in_subject | in_opening) and told and not topic.is_about_ai


def _reads_like_a_notice(opening: str, topic: Topic, embedder: Embedder) -> bool:
    """News can sound like a notice too, so each sign of an issue raises the bar."""
    if topic.mentions >= NEWSY or not is_english(opening):
        return False
    if topic.words >= FEW_LINES and not YOU.search(opening):
        return False
    signs = topic.is_about_ai + (topic.mentions > 1) + (not YOU.search(opening))
    return bulkiness([opening], embedder)[0] < (1 + signs / 2) * LIKE_A_NOTICE


def _is_a_note(message: Message, opening: str, topic: Topic) -> bool:
    """Short mail with no list headers may be the author writing to this one reader."""
    if is_threaded(message) or TO_THE_READER.search(opening):
        return True
    links = len(URL.findall(f"{message.body.text} {message.body.html}")) if message.body else 0
    if links >= 2 or any(language.writing.search(opening) for language in languages_of(opening)):
        return False
    return not topic.is_about_ai or bool(YOU.search(opening) and re.search(r"\bi\b", opening))
