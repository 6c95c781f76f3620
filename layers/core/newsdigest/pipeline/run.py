"""Take a job through its stages, writing down each one so that any later call can carry on."""

import math
from collections.abc import Callable
from contextlib import ExitStack, suppress
from dataclasses import replace
from typing import Any

from newsdigest.config import Settings
from newsdigest.errors import BusyError, ConflictError, NewsdigestError, StoreError
from newsdigest.mail.files.mailbox import FileMailbox
from newsdigest.mail.mailbox import Mailbox
from newsdigest.pipeline import finish, run_files
from newsdigest.pipeline.entry import count_entries
from newsdigest.pipeline.freeze import earlier_stories, freeze
from newsdigest.pipeline.gather import gather
from newsdigest.pipeline.reports import report
from newsdigest.pipeline.request import Request
from newsdigest.pipeline.resume import new_run, retried_run, sweep
from newsdigest.pipeline.shelve import head_start, shelve
from newsdigest.pipeline.steering import steer
from newsdigest.pipeline.undo import notice_returns
from newsdigest.store.account import bind_account
from newsdigest.store.answers import Answers
from newsdigest.store.runs import UNDER_WAY, Run, bind_trigger, list_runs, run_for_trigger, save_run
from newsdigest.store.spending import Spending
from newsdigest.store.table import Json
from newsdigest.workspace import Workspace

WRITER_READS, WRITER_WRITES = 80_000, 12_000  # tokens, in a heavy week
WRITER_AT_MOST = 0.75  # of the spending cap

Watcher = Callable[[str, int, int], None]  # what is going on; messages read so far; messages in all


def _unwatched(step: str, read: int, total: int) -> None:
    pass


def run_job(space: Workspace, request: Request, watch: Watcher = _unwatched) -> Json:
    """Do the whole job, and give its report."""
    return report(space, advance(space, request, watch=watch))


def advance(
    space: Workspace,
    request: Request,
    *,
    trigger: str | None = None,
    deadline: float = math.inf,
    watch: Watcher = _unwatched,
) -> Run:
    """Work until the run is done or the deadline has passed. Every call gets at least one step further.

    Calls with one `trigger` share one run, so a job can be carried on and a repeated event does nothing twice.
    `BusyError` and `RetryLaterError` mean that the same call should be made again later.
    """
    state = space.tables.state
    space.usage.reset()
    watch("Listing messages", 0, 0)
    with ExitStack() as resources:
        files = FileMailbox(request.mail, space.clock.now(), resources) if request.mail else None
        mailbox: Mailbox = files or space.mailbox
        resources.enter_context(mailbox.session())
        changes_mailbox = not (files or request.dry_run)
        renew = resources.enter_context(space.lease()) if changes_mailbox else lambda: None

        if not files and not space.check_account() and changes_mailbox:
            bind_account(state, space.mailbox.account)

        history = sweep(space)
        wanted = new_run(space, request, history, files.newest if files else None)
        run = run_for_trigger(state, trigger) if trigger else None
        if run and run.done:
            return run
        run = run if run and run.stage != "abandoned" else retried_run(wanted, history)

        # What an earlier run promised comes first, and moves the start of a weekly run.
        open_runs = [other for other in history if other.changes_mailbox and other.stage in UNDER_WAY and other != run]
        earlier = {}
        for other in reversed(open_runs) if not files else ():
            if changes_mailbox:
                other = Job(space, other, renew, watch).advance(mailbox, math.inf)
                space.usage.reset()
                wanted = new_run(space, request, list_runs(state, dry_runs=True))
            earlier[other.id] = other.counts["archived"]
        if earlier or not run:
            run = save_run(state, run or wanted, earlier=(run or wanted).earlier | earlier)
        if trigger:
            bind_trigger(state, trigger, run)
        return Job(space, run, renew, watch).advance(mailbox, deadline)


class Job:
    """One run, as this call works on it."""

    def __init__(self, space: Workspace, run: Run, renew_lease: Callable[[], None], watch: Watcher) -> None:
        self._space = space
        self._run = run
        self._renew_lease = renew_lease
        self._watch = watch
        self._spending = Spending(space.tables.state, run.id)
        self._steps = 0  # taken by this call

    def advance(self, mailbox: Mailbox, deadline: float) -> Run:
        usage = self._space.usage
        usage.add(**self._run.usage)  # the spending cap is for the whole job, and for what a killed call had spent
        usage.add(cost_usd=max(self._spending.at_most - usage.cost_usd, 0))
        try:
            if self._run.stage == "reading" and self._read(mailbox, deadline):
                self._write()
            if self._run.stage in UNDER_WAY:
                self._finish(deadline)
        except BaseException as error:
            with suppress(BusyError, StoreError):  # the first failure is the one to report
                self._save(error=str(error) if isinstance(error, NewsdigestError) else type(error).__name__)
            raise
        return self._run

    def _read(self, mailbox: Mailbox, deadline: float) -> bool:
        """Whether the digest can be written now."""
        clock = self._space.clock
        if self._run.is_live:
            self._notice(*steer(self._space, self._run))
        if self._run.tidies:
            notice_returns(self._space)
            if mailbox.why_unmovable:
                self._notice(f"Nothing is archived, as {mailbox.why_unmovable}.")
            if self._run.mode == "weekly":
                self._save(end=clock.now())
        self._set_aside(_writers_share(self._space.settings))
        for chunks, progress in enumerate(gather(self._space, self._run, mailbox, lambda: deadline - clock.time())):
            self._notice(progress.notice)
            self._save(counts={"messages": progress.total, "read": progress.read})
            self._watch("Reading messages", progress.read, progress.total)
            if chunks and clock.time() >= deadline:
                return False
        return True

    def _write(self) -> None:
        self._watch("Writing the digest", 0, 0)
        self._set_aside(0)
        earlier, faults = earlier_stories(self._space, self._run)
        self._notice(*faults)
        with head_start(self._space, self._run):
            subject, counts = freeze(self._space, self._run, earlier)
        self._save(stage="frozen", subject=subject, counts=counts)
        self._steps += 1

    def _finish(self, deadline: float) -> None:
        space = self._space
        self._watch("Delivering" if self._run.changes_mailbox else "Saving", 0, 0)
        if self._run.changes_mailbox and self._run.subject and self._run.stage != "delivered":
            # Recording only after sending would repeat a digest, and only before would lose one. So do both, and look.
            if self._run.stage == "frozen" or not finish.has_arrived(space.mailbox, self._run):
                self._save(stage="delivering")
                finish.deliver(space, self._run)
            self._save(stage="delivered")

        plan = run_files.file_name(self._run, "messages")
        entries = run_files.read_entries(space.blobs, plan)
        if self._run.changes_mailbox and (checked := finish.archive(space, entries)) != entries:
            entries = checked
            run_files.write_entries(space.blobs, plan, entries)
        if not self._run.dry_run:
            finish.settle(space, self._run, entries)
        self._run = replace(self._run, counts=self._run.counts | count_entries(entries))
        if self._shelve(deadline):
            self._save(stage="done")
            if not self._run.dry_run:
                Answers(space.tables.state, space.clock).forget_old()

    def _shelve(self, deadline: float) -> bool:
        """Whether it is complete. It comes last, as it takes most of the processor time and only search needs it."""
        for progress in shelve(self._space, self._run):
            self._notice(progress.notice)
            self._watch("Making the issues searchable", progress.read, progress.total)
            if progress.may_stop:
                self._save()
                if self._steps and self._space.clock.time() >= deadline:
                    return False
                self._steps += 1
        return True

    def _set_aside(self, dollars: float) -> None:
        if llm := self._space.llm:
            llm.budget.set_aside, llm.budget.journal = dollars, self._spending.raise_to

    def _notice(self, *sentences: str) -> None:
        """Stored with the next save."""
        self._run = replace(self._run, notices=list(dict.fromkeys(filter(None, (*self._run.notices, *sentences)))))

    def _save(self, error: str | None = None, **changes: Any) -> None:
        """Also the point at which a run that has lost its lease finds out, and stops."""
        self._renew_lease()
        usage, now = self._space.usage.as_json(), self._space.clock.now()
        try:
            self._run = save_run(self._space.tables.state, self._run, usage=usage, updated=now, error=error, **changes)
        except ConflictError as conflict:
            raise BusyError(f"Another process has taken over run {self._run.id}.") from conflict
        if not error:  # after one, calls may still be in flight
            self._spending.clear()


def _writers_share(settings: Settings) -> float:
    """The dollars that sorting and reading must leave for the digest itself."""
    needed = settings.price_of(settings.writer_model).cost(WRITER_READS, WRITER_WRITES)
    return min(needed, WRITER_AT_MOST * settings.spending_cap)
