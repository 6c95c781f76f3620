"""Read the messages that triage took for issues: find the items of each, and give every item a vector."""

import threading
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

from newsdigest.background import AT_ONCE, side_by_side
from newsdigest.errors import LlmError
from newsdigest.extract import issue_of, split_issue
from newsdigest.extract.answer import checked_items
from newsdigest.extract.content import Content
from newsdigest.extract.masthead import read_masthead
from newsdigest.extract.prompt import INSTRUCTIONS, MAX_TOKENS, IssueItems, numbered, prompts
from newsdigest.extract.recurring import fingerprints
from newsdigest.library.issue import Issue
from newsdigest.library.passages import Embedded, embed_leads
from newsdigest.mail.message import Message, Unreadable
from newsdigest.mail.mime import unless_unreadable
from newsdigest.store.recurring import Fingerprints, recurring_blocks
from newsdigest.store.runs import Run
from newsdigest.workspace import Workspace

if TYPE_CHECKING:
    from newsdigest.llm import Llm


@dataclass(frozen=True)
class IssueMail:
    message: Message
    content: Content
    topic: str


@dataclass(frozen=True)
class NotAnIssue:
    """Read closely, it turned out to be something else. It stays in the inbox, and out of the library."""

    reason: str


Reading = Embedded | NotAnIssue | Unreadable


def read_issues(space: Workspace, run: Run, batch: Sequence[IssueMail]) -> list[Reading]:
    """One result for each. A failure to split is that message's own; a failure to embed stops the run."""
    recurring = recurring_blocks(space.tables.state, list(map(_fingerprints, batch)), remember=not run.dry_run)
    # One issue at a time, so that sorting does not queue behind them all, and they fill its waits for the LLM.
    embedding = threading.Lock()

    def read(place: int) -> Reading:
        mail = batch[place]
        result = unless_unreadable(mail.message.id, lambda: _read(space.llm, mail, recurring[place]))
        if not isinstance(result, Issue):
            return result
        with embedding:
            return embed_leads(result, space.embedder)

    # All of the batch is put to the model at once. The LLM client limits how many calls are in flight.
    return side_by_side(read, range(len(batch)), len(batch) if space.llm else AT_ONCE)


def _fingerprints(mail: IssueMail) -> Fingerprints:
    message = mail.message
    sender = f"{message.address} {message.edition}"
    return Fingerprints(sender, message.message_id, message.date, fingerprints(mail.content.blocks))


def _read(llm: "Llm | None", mail: IssueMail, recurring: frozenset[str]) -> Issue | NotAnIssue | Unreadable:
    failure = ""
    if llm and mail.content.text:
        try:
            return _read_by_model(llm, mail)
        except LlmError as error:
            failure = str(error)
    issue = split_issue(mail.message, mail.content, recurring)
    if not issue.items:
        return Unreadable(mail.message.id, "no stories could be read from it")
    return replace(issue, topic=mail.topic, model_failure=failure)


def _read_by_model(llm: "Llm", mail: IssueMail) -> Issue | NotAnIssue:
    """A prompt depends on this issue alone, so the answer that a preview paid for serves the run after it."""
    shown = numbered(*read_masthead(mail.message, mail.content))
    answers = []
    for answer in llm.ask_each(IssueItems, INSTRUCTIONS, prompts(shown), max_tokens=MAX_TOKENS, remember=True):
        if isinstance(answer, LlmError):
            raise answer
        answers.append(answer)
    if answers and not answers[0].is_issue:  # a later part may be nothing but ads and a footer
        return NotAnIssue("read whole by the LLM, it is not an issue of a newsletter")
    issue = issue_of(mail.message, shown.masthead, checked_items(shown, answers))
    if not issue.items:
        raise LlmError("the model found no items")
    return replace(issue, topic=mail.topic, read_by_model=True)
