"""Judge senders without an LLM, by how much of what they write is about AI."""

from collections.abc import Callable, Mapping, Sequence
from datetime import datetime
from statistics import mean

from newsdigest.embeddings import Embedder
from newsdigest.mail.message import Message
from newsdigest.store.senders import Kind, Verdict
from newsdigest.triage.issues import why_not_an_issue
from newsdigest.triage.likeness import likeness
from newsdigest.triage.topic import text_of, topic_of
from newsdigest.triage.wording import URL

Read = Callable[[Sequence[Message]], Mapping[str, Message]]

BODIES = 2  # read per unknown sender, at most
LIKE_AI = 0.3  # the likeness at which a body is worth reading
AI_DENSITY = 2.0
SHORT = 120  # words; too few for a density to mean much


def judge_locally(
    unknown: Sequence[Sequence[Message]],
    known: Sequence[Sequence[Message]],
    embedder: Embedder,
    read: Read,
    now: datetime,
) -> list[Verdict]:
    """Each sequence holds one sender's messages. A sender whose mail settles nothing gets no verdict."""
    verdicts = []
    promising = []
    for messages in unknown:
        if may_be_ai(messages, embedder):
            promising.append(messages[:BODIES])
        else:
            verdicts.append(_verdict(messages, "bulk", len(messages) > 1, now))

    wanted = [message for messages in promising for message in messages if message.body is None]
    bodies = read(wanted) if wanted else {}
    for messages in (*promising, *known):
        whole = [bodies.get(message.id, message) for message in messages[:BODIES]]
        if whole := [message for message in whole if message.body and not why_not_an_issue(message)]:
            score = mean(map(ai_score, whole))
            verdicts.append(
                _verdict(whole, "ai" if score >= 1 else "bulk", len(whole) > 1 and not 0.5 < score < 1.5, now)
            )
    return verdicts


def may_be_ai(messages: Sequence[Message], embedder: Embedder) -> bool:
    texts = [URL.sub("", f"{message.name}: {message.subject}. {message.snippet}") for message in messages[:5]]
    if any(topic.terms or topic.different_hints >= 2 for topic in map(topic_of, texts)):
        return True
    return max(likeness(embedder.embed(texts[:BODIES]), "ai", embedder)) >= LIKE_AI


def ai_score(message: Message) -> float:
    assert message.body
    topic = topic_of(f"{message.subject}. {text_of(message.body)}")
    return topic.density / AI_DENSITY


def _verdict(messages: Sequence[Message], kind: Kind, sure: bool, now: datetime) -> Verdict:
    reason = "writes mostly about AI" if kind == "ai" else "sends bulk mail that is not mainly about AI"
    return Verdict(messages[0].address, messages[0].edition, kind, "local", 0.8 if sure else 0.6, reason, now)
