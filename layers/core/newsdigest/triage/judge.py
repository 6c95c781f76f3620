"""Judge a sender on its history: by the LLM if there is one, and else by what its mail has been about."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import datetime
from statistics import median

from newsdigest.config import DEFAULT_TOPICS, catch_all
from newsdigest.errors import LlmError
from newsdigest.store.answers import answer_key
from newsdigest.store.senders import CONFIDENT, Sample, Verdict
from newsdigest.text.sentences import clip
from newsdigest.triage.examine import Examined
from newsdigest.triage.masking import mask, shown_subject
from newsdigest.triage.questions import SenderAnswer
from newsdigest.triage.topics import topic_shares

HISTORY = 6  # messages remembered
SEVERAL = 3  # issues establish a publication, and it takes as many messages to put one out of the digest
MAINLY = 0.42  # the share of a newsletter that must be on a topic
MAINLY_OF_SEVERAL = 0.35  # less will do where several topics divide its stories between them
LITTLE = 0.1  # with a larger share at a glance, a newsletter on no topic gets a closer look
DOUBTFUL = 0.6  # the confidence of a verdict that is looked at again next week
MAX_REASON = 120  # characters


@dataclass(frozen=True)
class Dossier:
    """All that is known of one sender."""

    mail: Sequence[Examined]  # what it has just sent, less its notices
    old: Verdict | None  # ours
    history: tuple[Sample, ...]  # up to and including `mail`
    topics: Mapping[str, str]

    @property
    def topics_changed(self) -> bool:
        return bool(self.old and self.old.topics_key != topics_key(self.topics))


def open_dossier(
    mail: Sequence[Examined], old: Verdict | None, topics: Mapping[str, str], *, measure: bool = True
) -> Dossier:
    """Without `measure`, the topics of its new mail are not measured, which is most of the cost."""
    earlier = old.history if old else ()
    if old and old.topics_key != topics_key(topics):
        earlier = tuple(replace(sample, shares=None) for sample in earlier)
    latest = sorted(mail, key=lambda each: each.message.date)[-HISTORY:]
    if measure and old and earlier and earlier == old.history:
        new = _later_samples(latest, old, topics)
    else:
        new = [_sample(each, topics if measure else None) for each in latest]
    samples = {(each.date, each.subject): each for each in (*earlier, *new)}
    return Dossier(mail, old, tuple(samples[key] for key in sorted(samples)[-HISTORY:]), topics)


def needs_llm(dossier: Dossier, now: datetime) -> bool:
    """The LLM looks again while it has seen little, and when a sender sends something unlike before."""
    old, topics = dossier.old, dossier.topics
    if not old or old.origin == "local" or old.is_stale(now) or dossier.topics_changed:
        return True
    if dossier.history == old.history:
        return False
    before, after = ({_local_kind([each], topics) for each in history} for history in (old.history, dossier.history))
    drifted = _local_kind(dossier.history, topics) != _local_kind(old.history, topics)
    return len(old.history) < SEVERAL or drifted or bool(after - before)


def judge(dossier: Dossier, answer: SenderAnswer | LlmError | None, now: datetime) -> Verdict:
    """The verdict to store. `answer` is None if the LLM was not asked."""
    old = dossier.old
    if isinstance(answer, SenderAnswer):
        verdict = _llm_verdict(dossier, answer, now)
    elif not old or old.origin == "local" or dossier.topics_changed:
        verdict = _local_verdict(dossier, now)
    elif answer:
        return old  # with its old history, so that the question is still open next time
    else:
        verdict = old
    if old and old.topic and not verdict.topic and _is_too_soon(dossier, verdict):
        verdict = old
    newest = max((each.message for each in dossier.mail), key=lambda message: message.date)
    was_read, was_established = bool(old and old.topic), bool(old and old.established)
    issues = sum(sample.editorial for sample in dossier.history)
    return replace(
        verdict,
        address=newest.address,
        name=newest.name,
        history=dossier.history,
        topics_key=topics_key(dossier.topics),
        established=bool(verdict.topic) and (was_established or issues >= SEVERAL),
        turned=newest.date.isoformat() if bool(verdict.topic) != was_read else old.turned if old else "",
    )


def is_settled(verdict: Verdict | None, topics: Mapping[str, str], now: datetime) -> bool:
    """Whether its sender is known well enough that its mail need not be read just to judge it."""
    if not verdict or verdict.by_user:
        return bool(verdict)
    return len(verdict.history) >= SEVERAL and verdict.topics_key == topics_key(topics) and not verdict.is_stale(now)


def topics_key(topics: Mapping[str, str]) -> str:
    return "" if topics == DEFAULT_TOPICS else answer_key(topics)[:12]


def _later_samples(mail: Sequence[Examined], old: Verdict, topics: Mapping[str, str]) -> list[Sample]:
    """Of a sender with a history, measuring no more than it takes to see that it writes as it did."""

    def is_usual(sample: Sample) -> bool:
        return _local_kind([sample], topics) == old.kind

    def glance(each: Examined) -> Sample:
        sample = _sample(each, topics, at_a_glance=True)
        is_clear = is_usual(sample) and (old.topic or max((sample.shares or {}).values(), default=0) <= LITTLE)
        return sample if is_clear else _sample(each, topics)

    # Only in the digest does the newest issue speak for the rest, as a mistake there hides nothing.
    if old.established:
        if mail[-1].message.date.isoformat() <= old.history[-1].date and is_usual(old.history[-1]):
            return []
        if is_usual(newest := glance(mail[-1])):
            return [newest]
    return [glance(each) if len(old.history) >= SEVERAL else _sample(each, topics) for each in mail]


def _sample(mail: Examined, topics: Mapping[str, str] | None, *, at_a_glance: bool = False) -> Sample:
    shares = topic_shares(mail, topics, at_a_glance=at_a_glance) if topics and mail.is_editorial else None
    return Sample(mail.message.date.isoformat(), shown_subject(mail.message), mail.is_editorial, shares)


def _is_too_soon(dossier: Dossier, verdict: Verdict) -> bool:
    """One holiday essay must not put a publication out of the digest. New topics can, and so can a first LLM."""
    assert dossier.old
    overruled = dossier.topics_changed or (dossier.old.origin, verdict.origin) == ("local", "llm")
    return not overruled and len(dossier.history) < SEVERAL


def _local_kind(history: Sequence[Sample], topics: Mapping[str, str]) -> str:
    """A topic, if half its mail is newsletters and its typical issue is mainly about it. Otherwise "bulk"."""
    issues = [sample.shares for sample in history if sample.editorial and sample.shares is not None]
    if not issues or 2 * sum(sample.editorial for sample in history) < len(history):
        return "bulk"
    usual = {topic: median(shares.get(topic, 0) for shares in issues) for topic in topics}
    best = max(usual, key=usual.__getitem__)
    enough = MAINLY_OF_SEVERAL if len(topics.keys() - {catch_all(topics)}) > 1 else MAINLY
    return best if usual[best] >= enough else catch_all(topics) or "bulk"


def _local_verdict(dossier: Dossier, now: datetime) -> Verdict:
    kind, message = _local_kind(dossier.history, dossier.topics), dossier.mail[0].message
    if kind == "bulk":
        editorial = 2 * sum(sample.editorial for sample in dossier.history) >= len(dossier.history)
        reason = "a newsletter on none of your topics" if editorial else "sends advertising or nags"
    else:
        reason = "a newsletter on no other topic" if kind == catch_all(dossier.topics) else f"writes mainly on {kind}"
    confidence = CONFIDENT if len(dossier.history) >= SEVERAL else DOUBTFUL
    return Verdict(message.address, message.edition, kind, "local", confidence, reason, now)


def _llm_verdict(dossier: Dossier, answer: SenderAnswer, now: datetime) -> Verdict:
    kind: str = answer.kind
    if kind == "newsletter":
        named = answer.topic.lower()
        kind = named if named in dossier.topics else catch_all(dossier.topics) or "bulk"
    confidence = answer.confidence if 0 <= answer.confidence <= 1 else 0
    message = dossier.mail[0].message
    return Verdict(
        message.address, message.edition, kind, "llm", confidence, clip(mask(answer.reason), MAX_REASON), now
    )
