"""The two questions that triage puts to the LLM, and all that it is shown of the mail."""

import re
from collections.abc import Mapping, Sequence
from datetime import datetime
from typing import Literal, TypeVar

from more_itertools import chunked
from pydantic import BaseModel

from newsdigest.errors import LlmError
from newsdigest.llm import Llm
from newsdigest.mail.message import Message
from newsdigest.store.senders import Verdict
from newsdigest.triage.wording import URL

PER_CALL = 50
SAMPLES = 3  # messages shown for each sender
MAX_SUBJECT, MAX_NAME, MAX_REASON = 120, 60, 120  # characters

ADDRESS = re.compile(r"(?<![\w.+-])[\w.+-]{1,64}@[\w.-]+")
DIGIT_GROUPS = re.compile(r"\d(?:[ .-]?\d){3,}")
NAMED_CODE = re.compile(r"((?i:code|c[oó]digo|pin|password)\W{1,3}(?:is\W{1,3})?)[A-Z\d][A-Z\d-]{2,}\b")
TOKEN = re.compile(r"[A-Za-z\d]+(?:[_-][A-Za-z\d]+)*")

JUDGE = """Classify each e-mail sender from its name and samples (subject, opening words), in any language. \
Answer once per id.
ai: a newsletter or publication mainly about artificial intelligence or machine learning. Not a company that \
advertises its own AI product, nor general or tech news that sometimes covers AI.
bulk: any other newsletter, or a shop, service or network that sends advertising or nags. Choose this even if it also \
sends receipts or alerts, as each message is checked later.
keep: a person, employer, school, clinic, public body or discussion list, or a sender of nothing but personal notices.
Give a confidence from 0 to 1, and a reason of at most ten words that quotes nothing from the mail."""

CONFIRM = """Decide which e-mails can leave the inbox unread. Under each sender's name are rows of id, subject and \
opening words, in any language; [number], [code] and [link] are masks. Judge each row alone, and answer once per id.
archive: nothing but advertising, a newsletter, or a social or app nag, even if it borrows words such as order, \
security, account or urgent.
keep: anything about the reader's own affairs, even if dressed as an offer: a message from a person, work, school, a \
bill, receipt, refund, renewal, price or terms change, expiring credit, recall, breach, sign-in, delivery, booking, \
ticket, health, appointment or official notice.
Hiding one needed message is far worse than leaving ten advertisements. If unsure, keep."""


class SenderAnswer(BaseModel):
    id: int
    kind: Literal["ai", "bulk", "keep"]
    confidence: float
    reason: str


class SenderKinds(BaseModel):
    senders: list[SenderAnswer]


class MessageAnswer(BaseModel):
    id: int
    action: Literal["archive", "keep"]


class ArchiveChoices(BaseModel):
    messages: list[MessageAnswer]


Row = TypeVar("Row", SenderAnswer, MessageAnswer)
Shown = tuple[str, str, str]  # name, subject and snippet, masked


def judge_senders(senders: Sequence[Sequence[Message]], llm: Llm, now: datetime) -> list[Verdict | LlmError]:
    """One result for each sender, given as its messages."""
    batches = list(chunked(senders, PER_CALL))
    data = [{"senders": [_sender(id, messages) for id, messages in enumerate(batch, 1)]} for batch in batches]
    results: list[Verdict | LlmError] = []
    for batch, reply in zip(batches, llm.ask_each(SenderKinds, JUDGE, data, max_tokens=80 * PER_CALL), strict=True):
        answers = _in_order(reply if isinstance(reply, LlmError) else reply.senders, len(batch))
        for messages, answer in zip(batch, answers, strict=True):
            results.append(answer if isinstance(answer, LlmError) else _verdict(messages[0], answer, now))
    return results


def confirm_archiving(messages: Sequence[Message], llm: Llm) -> list[bool | LlmError]:
    """For each message, whether it may be archived."""
    # A sender's mail goes together, so that its name is sent once, and so is a message that it repeats.
    shown = [(_name(message), *_shown(message)) for message in messages]
    batches = list(chunked(sorted(set(shown)), PER_CALL))
    replies = llm.ask_each(ArchiveChoices, CONFIRM, [_by_sender(batch) for batch in batches], max_tokens=30 * PER_CALL)
    results: dict[Shown, bool | LlmError] = {}
    for batch, reply in zip(batches, replies, strict=True):
        answers = _in_order(reply if isinstance(reply, LlmError) else reply.messages, len(batch))
        for row, answer in zip(batch, answers, strict=True):
            results[row] = answer if isinstance(answer, LlmError) else answer.action == "archive"
    return [results[row] for row in shown]


def mask(text: str) -> str:
    """Hide links, addresses, codes and numbers of four digits or more."""
    text = ADDRESS.sub("[address]", URL.sub("[link]", text))
    text = NAMED_CODE.sub(r"\1[code]", text)
    text = TOKEN.sub(lambda token: "[code]" if _is_code(token[0]) else token[0], text)
    return DIGIT_GROUPS.sub("[number]", text)


def _is_code(token: str) -> bool:
    """Letters with digits, as in QX7L2M, but not a short name such as GPT-5 or 14B."""
    return bool(sum(map(str.isalnum, token)) >= 5 and re.search(r"\d", token) and re.search("[A-Za-z]", token))


def _sender(id: int, messages: Sequence[Message]) -> Mapping[str, object]:
    first = messages[0]
    return {
        "id": id,
        "from": f"{_name(first)} <{DIGIT_GROUPS.sub('[number]', first.address)}>",
        "samples": [_shown(message) for message in messages[:SAMPLES]],
    }


def _by_sender(batch: Sequence[Shown]) -> Mapping[str, object]:
    rows: dict[str, list[tuple[int, str, str]]] = {}
    for id, (name, subject, text) in enumerate(batch, 1):
        rows.setdefault(name, []).append((id, subject, text))
    return rows


def _name(message: Message) -> str:
    return mask(message.name or message.address.rpartition("@")[2])[:MAX_NAME]


def _shown(message: Message) -> tuple[str, str]:
    return mask(message.subject)[:MAX_SUBJECT], mask(message.snippet)


def _in_order(rows: Sequence[Row] | LlmError, count: int) -> list[Row | LlmError]:
    """The answers for ids 1 to `count`. An id answered in two different ways has no answer."""
    if isinstance(rows, LlmError):
        return [rows] * count
    missing = LlmError("the model gave no clear answer on it")
    by_id: dict[int, Row | LlmError] = {}
    for row in rows:
        by_id[row.id] = row if by_id.get(row.id, row) == row else missing
    return [by_id.get(id, missing) for id in range(1, count + 1)]


def _verdict(message: Message, answer: SenderAnswer, now: datetime) -> Verdict:
    confidence = answer.confidence if 0 <= answer.confidence <= 1 else 0
    reason = "".join(filter(str.isprintable, " ".join(mask(answer.reason).split())))[:MAX_REASON]
    return Verdict(message.address, message.edition, answer.kind, "llm", confidence, reason, now)
