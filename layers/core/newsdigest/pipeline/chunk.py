"""Work through one chunk of messages. Fetching, examining, sorting and reading issues each go at their own pace."""

from collections.abc import Iterable, Iterator, Sequence
from concurrent.futures import Future
from dataclasses import dataclass
from functools import partial

from more_itertools import chunked, constrained_batches, flatten, map_reduce

from newsdigest.background import InTurn, side_by_side
from newsdigest.extract.content import read_content
from newsdigest.library.passages import Embedded
from newsdigest.mail.mailbox import Mailbox, Window
from newsdigest.mail.message import Message, Unreadable
from newsdigest.mail.mime import unless_unreadable
from newsdigest.pipeline.entry import Entry, entry_for, entry_for_unreadable
from newsdigest.pipeline.issues import IssueMail, NotAnIssue, Reading, read_issues
from newsdigest.store.runs import Run
from newsdigest.store.senders import Senders, remember_verdicts
from newsdigest.triage.decision import Decision
from newsdigest.triage.examine import Examined, examine
from newsdigest.triage.sort import Triage, sender_of
from newsdigest.workspace import Workspace


@dataclass(frozen=True)
class Expected:
    """The ids of known senders' messages. Their bodies will be wanted, so reading headers first would be a waste."""

    issues: frozenset[str]
    bulk: frozenset[str]

    def __contains__(self, id: str) -> bool:
        return id in self.issues or id in self.bulk


def is_archiving_bulk(space: Workspace, run: Run) -> bool:
    return run.mode != "historical" and "bulk" in space.settings.archive


class Chunk:
    def __init__(self, space: Workspace, run: Run, mailbox: Mailbox, senders: Senders) -> None:
        self._space = space
        self._run = run
        self._mailbox = mailbox
        self._senders = senders
        self._known = Senders(senders)  # a copy for the other threads, as sorting changes the original
        archiving = is_archiving_bulk(space, run)
        issues_leave = run.mode != "historical" and "digested" in space.settings.archive
        self._triage = Triage(space.settings.topics, archiving, space.llm, space.clock.now(), issues_leave)
        self._entries: dict[str, Entry] = {}
        self._headers: dict[str, Message] = {}  # to name a message whose body cannot be read
        self._readings: list[tuple[list[IssueMail], Future[list[Reading]]]] = []
        self._examining, self._sorting, self._reading = InTurn(), InTurn(), InTurn()

    def read(self, ids: Sequence[str], expected: Expected) -> tuple[list[Entry], list[Embedded]]:
        """An entry for every id, and the issues among them.

        Only this thread talks to the mailbox, and it does little else, as Gmail's quota cannot be saved up for later.
        """
        try:
            for batch in self._batches(ids, expected):
                self._sorting.check()
                fetched = list(self._mailbox.bodies(batch))
                examined = self._examining.add(partial(self._examine_ahead, fetched))
                self._sorting.add(partial(self._sort, fetched, examined), after=[examined])
            self._sorting.finish()
            issues = [issue for batch, readings in self._readings for issue in self._collect(batch, readings.result())]
        except BaseException as error:
            self._examining.stop()
            self._reading.stop()
            # Sorting stores verdicts, which it should not do once the lease is given up. But Ctrl-C waits for nothing.
            self._sorting.stop(patiently=not isinstance(error, KeyboardInterrupt))
            raise
        return [self._entries[id] for id in ids], issues

    def _batches(self, ids: Sequence[str], expected: Expected) -> Iterator[list[str]]:
        """The messages to be read whole. Likely issues go first, to be read during the waits."""
        size = self._space.settings.batch_size
        yield from chunked((id for id in ids if id in expected.issues), size)
        unknown = self._unsettled(self._mailbox.headers([id for id in ids if id not in expected]), self._known)
        self._headers = {message.id: message for message in unknown}
        by_sender = map_reduce(self._headers.values(), sender_of, lambda message: message.id)
        yield from (list(flatten(sent)) for sent in constrained_batches(by_sender.values(), size, strict=False))
        yield from chunked((id for id in ids if id in expected.bulk), size)

    def _unsettled(self, fetched: Iterable[Message | Unreadable], senders: Senders) -> Iterable[Message]:
        """Those that have to be read whole. The rest get their entries."""
        for each in fetched:
            if isinstance(each, Unreadable):
                self._entries[each.id] = entry_for_unreadable(each, self._headers.get(each.id))
            elif not self._is_input(each, senders):
                self._entries[each.id] = Entry(each.id, "ignored")
            elif decision := self._triage.by_headers(each, senders):
                self._record(each, decision)
            else:
                yield each

    def _examine_ahead(self, fetched: Sequence[Message | Unreadable]) -> dict[str, Examined | Unreadable]:
        """What `_sort` is likely to want, by id. This decides nothing, as verdicts may change before then."""
        inputs = (each for each in fetched if isinstance(each, Message) and self._is_input(each, self._known))
        likely = [each for each in inputs if not self._triage.by_headers(each, self._known)]
        return dict(zip((each.id for each in likely), side_by_side(self._examine, likely), strict=True))

    def _sort(self, fetched: Sequence[Message | Unreadable], ahead: Future[dict[str, Examined | Unreadable]]) -> None:
        mail = []
        for message in self._unsettled(fetched, self._senders):
            examined = ahead.result().get(message.id) or self._examine(message)
            if isinstance(examined, Unreadable):
                self._entries[message.id] = entry_for_unreadable(examined, message)
            else:
                mail.append(examined)
        result = self._triage.sort(mail, self._senders)
        remember_verdicts(self._space.tables, self._senders, result.verdicts, current=self._run.tidies)
        issues = []
        for each in mail:
            decision = result.decisions[each.message.id]
            self._record(each.message, decision)
            if decision.topic:
                issues.append(IssueMail(each.message, each.content, decision.topic))
        if issues:
            self._readings.append((issues, self._reading.add(partial(read_issues, self._space, self._run, issues))))

    def _examine(self, message: Message) -> Examined | Unreadable:
        return unless_unreadable(message.id, lambda: examine(message, read_content(message), self._space.embedder))

    def _is_input(self, message: Message, senders: Senders) -> bool:
        if not message.is_input:
            return False
        if self._run.mode == "historical":
            return message.date in Window(self._run.start, self._run.end)
        return message.in_inbox or senders.is_read(message.address)

    def _record(self, message: Message, decision: Decision) -> None:
        """Mail outside the inbox was listed only in case it is an issue. A sender's leaving is still news."""
        stray = self._run.tidies and not message.in_inbox and decision.finding in ("bulk", "other")
        ignored = Entry(message.id, "ignored", sender_news=decision.sender_news)
        self._entries[message.id] = ignored if stray else entry_for(message, decision)

    def _collect(self, batch: Sequence[IssueMail], readings: Sequence[Reading]) -> Iterable[Embedded]:
        for mail, reading in zip(batch, readings, strict=True):
            if isinstance(reading, Embedded):
                yield reading
            elif isinstance(reading, NotAnIssue):
                self._entries[mail.message.id] = entry_for(mail.message, Decision("protected", reading.reason))
            else:
                self._entries[mail.message.id] = entry_for_unreadable(reading, mail.message)
