"""Find out who sends the user mailings, and read the latest few from each."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import partial

from more_itertools import chunked, map_reduce

from newsdigest.background import side_by_side
from newsdigest.embeddings import model_files
from newsdigest.extract.content import read_content
from newsdigest.mail.mailbox import Window
from newsdigest.mail.message import Message, Unreadable
from newsdigest.mail.mime import unless_unreadable
from newsdigest.pipeline.request import MONTH
from newsdigest.pipeline.run import Watcher
from newsdigest.pipeline.scope import OVERLAP
from newsdigest.store.scopes import Scope
from newsdigest.store.senders import Senders, load_senders
from newsdigest.text.display import counted, day
from newsdigest.triage.examine import Examined, examine
from newsdigest.triage.judge import SEVERAL
from newsdigest.triage.keep import keep_by_headers
from newsdigest.triage.sort import sender_of
from newsdigest.workspace import Workspace

SECONDS = 180  # at most, on a slow server or under Gmail's quota; a busy mailbox is surveyed over fewer days
MAX_SENDERS = 200  # the busiest; runs judge the rest
AT_ONCE = 50  # messages, between two reports of progress


@dataclass(frozen=True)
class Source:
    """One sender of mailings. An address is several if it sends under several names."""

    scope: Scope
    messages: list[Message]  # headers, newest first
    samples: list[Examined]  # the latest few, read whole; none if the user keeps its mail

    @property
    def name(self) -> str:
        return self.messages[0].name or self.scope.address


@dataclass(frozen=True)
class Survey:
    sources: list[Source]  # busiest first
    summary: str


def survey_mailbox(space: Workspace, watch: Watcher) -> Survey:
    """Other folders count too, as filters and earlier runs take mailings out of the inbox. No LLM is asked."""
    mailbox, now, senders = space.mailbox, space.clock.now(), load_senders(space.tables)
    watch("Getting the embedding model", 0, 0)
    model_files(space.settings.model_folder)
    watch("Listing messages", 0, 0)
    with mailbox.session():
        ids = mailbox.ids(Window(now - MONTH, now + OVERLAP), inbox_only=False)[: int(mailbox.readable_in(SECONDS))]
        headers = (each for some in _watched(ids, "Finding senders", watch) for each in mailbox.headers(some))
        received = [each for each in headers if isinstance(each, Message) and each.is_input]
        sent = _by_sender([each for each in received if _may_be_a_mailing(each, senders)])
        wanted = [m.id for messages in sent.values() for m in messages[:SEVERAL] if not _is_kept(m, senders)]
        read: dict[str, Examined] = {}
        for some in _watched(wanted, "Reading a few from each", watch, AT_ONCE // 5):
            whole = [each for each in mailbox.bodies(some) if isinstance(each, Message)]
            examined = side_by_side(partial(_examine, space), whole)
            read |= {each.message.id: each for each in examined if isinstance(each, Examined)}
    sources = [Source(scope, mail, [read[m.id] for m in mail if m.id in read]) for scope, mail in sent.items()]
    if not received:
        return Survey([], f"There is no mail from the last {MONTH.days} days.")
    since = day(min(each.date for each in received).astimezone(space.settings.zone))
    mailings = sum(len(source.messages) for source in sources)
    return Survey(
        sources, f"Of {counted(len(received), 'message')} since {since}, {mailings:,} came from mailing lists."
    )


def _by_sender(mailings: Sequence[Message]) -> dict[Scope, list[Message]]:
    sent = map_reduce(sorted(mailings, key=lambda message: message.date, reverse=True), sender_of)
    return dict(sorted(sent.items(), key=lambda pair: -len(pair[1]))[:MAX_SENDERS])


def _may_be_a_mailing(message: Message, senders: Senders) -> bool:
    """Even from a sender that the user keeps, so that they can change their mind."""
    verdict = senders.verdict(message.address, message.edition)
    return not keep_by_headers(message, verdict if verdict and verdict.kind != "keep" else None)


def _is_kept(message: Message, senders: Senders) -> bool:
    return bool(keep_by_headers(message, senders.verdict(message.address, message.edition)))


def _examine(space: Workspace, message: Message) -> Examined | Unreadable:
    return unless_unreadable(message.id, lambda: examine(message, read_content(message), space.embedder))


def _watched(ids: Sequence[str], step: str, watch: Watcher, size: int = AT_ONCE) -> Iterator[list[str]]:
    for number, some in enumerate(chunked(ids, size)):
        watch(step, number * size, len(ids))
        yield some
