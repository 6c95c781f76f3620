"""Sort messages: the keep rules, then a verdict on each sender, then a check of each message that it nominates."""

from collections.abc import Sequence
from datetime import datetime

from more_itertools import map_reduce

from newsdigest.embeddings import Embedder
from newsdigest.errors import LlmError
from newsdigest.llm import Llm
from newsdigest.mail.message import Message
from newsdigest.store.senders import Senders, Verdict
from newsdigest.triage.bulk import why_bulk
from newsdigest.triage.decision import Decision
from newsdigest.triage.issues import why_not_an_issue
from newsdigest.triage.keep import looks_bulk, why_kept
from newsdigest.triage.local import Read, judge_locally
from newsdigest.triage.questions import confirm_archiving, judge_senders

Sender = tuple[str, str]  # address and edition


def sort_messages(
    messages: Sequence[Message],
    senders: Senders,
    *,
    llm: Llm | None,
    embedder: Embedder,
    read: Read,
    archiving: bool,
    now: datetime,
) -> tuple[dict[str, Decision], list[Verdict]]:
    """A decision for every message, by id, and the new verdicts for the caller to save.

    `read` fetches bodies. With `archiving` off, no message is checked for being safe to archive, so none is "bulk".
    """
    kept = {message.id: _kept(message, senders.verdict(*_sender(message))) for message in messages}
    samples = map_reduce((message for message in messages if not kept[message.id]), _sender)
    due = {sender: mail for sender, mail in samples.items() if _is_due(senders.verdict(*sender), llm, now)}

    failures: dict[Sender, LlmError] = {}
    if llm:
        results = dict(zip(due, judge_senders(list(due.values()), llm, now), strict=True))
        verdicts = [result for result in results.values() if isinstance(result, Verdict)]
        failures = {sender: result for sender, result in results.items() if isinstance(result, LlmError)}
    else:
        by_known = map_reduce(due, lambda sender: senders.verdict(*sender) is not None, due.__getitem__)
        verdicts = judge_locally(by_known.get(False, []), by_known.get(True, []), embedder, read, now)

    current = Senders([*senders, *verdicts])
    decisions: dict[str, Decision] = {}
    nominees: list[tuple[Message, Verdict]] = []
    for message in messages:
        verdict = current.verdict(*_sender(message))
        if verdict and verdict.kind == "ai":
            decisions[message.id] = _from_ai_sender(message, verdict)
        elif decision := kept[message.id]:
            decisions[message.id] = decision
        elif not verdict:
            decisions[message.id] = _unjudged(failures.get(_sender(message)))
        elif verdict.kind == "keep":
            decisions[message.id] = Decision("other", "its sender does not send bulk mail", verdict)
        elif not archiving:
            decisions[message.id] = Decision("other", "not an AI newsletter", verdict)
        else:
            nominees.append((message, verdict))
    return decisions | _check_nominees(nominees, llm, embedder), verdicts


def _sender(message: Message) -> Sender:
    return message.address, message.edition


def _kept(message: Message, verdict: Verdict | None) -> Decision | None:
    """The decision on mail that no prompt may show."""
    by_user = verdict is not None and verdict.by_user
    if verdict and by_user and verdict.kind == "keep":
        return Decision("protected", "you keep this sender's mail", verdict)
    if message.starred:
        return Decision("protected", "starred")
    if reason := why_kept(message) or (verdict and verdict.kind == "ai" and why_not_an_issue(message)):
        return Decision("other", reason)
    if not message.address or not (by_user or looks_bulk(message)):
        return Decision("other", "no sign of being bulk mail")
    return None


def _is_due(verdict: Verdict | None, llm: Llm | None, now: datetime) -> bool:
    """The LLM replaces the local classifier's verdicts, and never the other way round."""
    if verdict is None:
        return True
    if verdict.origin == "local":
        return llm is not None or verdict.is_stale(now)
    return llm is not None and verdict.is_stale(now)


def _from_ai_sender(message: Message, verdict: Verdict) -> Decision:
    if reason := why_not_an_issue(message):
        return Decision("protected", reason, verdict)
    return Decision("issue", "an AI newsletter", verdict)


def _unjudged(failure: LlmError | None) -> Decision:
    if failure:
        return Decision("undecided", f"its sender could not be judged: {failure}")
    return Decision("other", "too little is known of its sender")


def _check_nominees(
    nominees: Sequence[tuple[Message, Verdict]], llm: Llm | None, embedder: Embedder
) -> dict[str, Decision]:
    decisions = {}
    doubtful = []
    for message, verdict in nominees:
        if reason := why_bulk(message, embedder):
            decisions[message.id] = Decision("bulk", reason, verdict)
        elif llm:
            doubtful.append((message, verdict))
        else:
            decisions[message.id] = Decision("other", "from a bulk sender, but not plainly bulk itself", verdict)

    answers = confirm_archiving([message for message, _ in doubtful], llm) if llm else []
    for (message, verdict), answer in zip(doubtful, answers, strict=True):
        if isinstance(answer, LlmError):
            decisions[message.id] = Decision("undecided", f"it could not be checked: {answer}", verdict)
        elif answer:
            decisions[message.id] = Decision("bulk", "bulk mail, confirmed by the LLM", verdict)
        else:
            decisions[message.id] = Decision("other", "from a bulk sender, but it may concern you", verdict)
    return decisions
