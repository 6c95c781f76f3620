"""Tell an AI newsletter's issues from the receipts, codes and notes that come from the same address."""

import re

from newsdigest.mail.message import Message
from newsdigest.triage.keep import has_list_headers, is_threaded, why_personal, why_secret
from newsdigest.triage.topic import text_of, topic_of
from newsdigest.triage.wording import AMOUNT, PARTICULAR, REFERENCE, fold, languages_of

LONG = 300  # words; receipts and sign-in mail are shorter
OPENING = 600  # characters in which a short notice has come to its point

TO_THE_READER = re.compile(r"\b(?:you|your|du|dir|dich|vous|tu|te|ti|você|je)\b[^.!?]{0,120}\?|\blet me know\b")


def why_not_an_issue(message: Message) -> str | None:
    if reason := why_personal(message):
        return reason
    subject, snippet = fold(message.subject), fold(message.snippet)
    if reason := why_secret(f"{subject}. {snippet}"):
        return reason

    text = text_of(message.body) if message.body else message.snippet
    if topic_of(text).words >= LONG:
        return _why_long_notice(subject, snippet, text)
    if is_threaded(message) and not has_list_headers(message):
        return "a reply or a forward"
    # A receipt names the publication, which says nothing of what the message is about.
    topic = topic_of(text.replace(message.name, " ") if message.name else text)
    on_topic = bool(topic.terms or topic.different_hints >= 2)
    opening = fold(text[:OPENING])
    if _is_notice(subject, opening, on_topic) or why_secret(opening):
        return "a notice about your own affairs"
    if not has_list_headers(message) and TO_THE_READER.search(opening):
        return "a note to you"
    return None


def _why_long_notice(subject: str, snippet: str, text: str) -> str | None:
    """Small print or a list of posts can make a receipt long. An issue's subject may say anything."""
    for language in languages_of(f"{subject} {snippet}"):
        in_subject = language.certain.search(subject) or language.your_account.search(subject)
        in_snippet = language.certain.search(snippet.replace(subject, " "))  # issues open by repeating their title
        if (in_subject and in_snippet) or ((in_snippet or language.certain.search(subject)) and _is_sparse(text)):
            return "a notice about your own affairs"
    return None


def _is_sparse(text: str) -> bool:
    return topic_of(text).density < 1


def _is_notice(subject: str, opening: str, on_topic: bool) -> bool:
    both = f"{subject}. {opening}"
    if not on_topic and (REFERENCE.search(both) or (AMOUNT.search(both) and PARTICULAR.search(both))):
        return True
    for language in languages_of(both):
        if language.certain.search(opening) or language.your_account.search(opening):
            return True
        about_account = language.certain.search(subject) or language.your_account.search(subject)
        if about_account and (not on_topic or language.told.search(opening) or AMOUNT.search(opening)):
            return True
    return False
