"""Mail that a weekly or cleanup run adds to its period, and mail that it leaves to others."""

from collections.abc import Sequence
from contextlib import suppress
from datetime import timedelta

from newsdigest.errors import NotFoundError
from newsdigest.mail.mailbox import Mailbox, Window
from newsdigest.pipeline import run_files
from newsdigest.pipeline.elsewhere import digests_from_elsewhere, sorted_by
from newsdigest.pipeline.request import weekly_runs
from newsdigest.store.blobs import Blobs
from newsdigest.store.runs import Run

# A mailbox can index mail late, and its clock is not ours. Looking twice is free, as the ledger skips what is settled.
OVERLAP = timedelta(days=1)
SPAM_KEPT = timedelta(days=30)


def late_arrivals(mailbox: Mailbox, run: Run, history: Sequence[Run]) -> list[str]:
    """Inbox mail from before the run's period. Mail that is rescued from Spam keeps its old date."""
    if not run.follows_on:
        return []
    starts = [each.start for each in weekly_runs(history) if each.done]
    # The last run's own period is looked at again too, in case a wrong clock made it claim days that were yet to come.
    start = max(min(starts), min(run.start - SPAM_KEPT, starts[0]))
    return mailbox.ids(Window(start, run.start), inbox_only=True) if start < run.start else []


def dealt_with_elsewhere(mailbox: Mailbox, run: Run, history: Sequence[Run]) -> set[str]:
    """What another installation has sorted. If that is in the inbox, it was kept there or has been put back."""
    if not (digests := digests_from_elsewhere(mailbox, history)):
        return set()
    ids, earliest = mailbox.moved_back(), run.start - SPAM_KEPT
    listed: list[Window] = []
    for period in filter(None, map(sorted_by, digests)):
        window = Window(max(period.start, earliest), period.end)
        if window.start < window.end and not any(w.start <= window.start and window.end <= w.end for w in listed):
            ids.update(mailbox.ids(window, inbox_only=False))
            listed.append(window)
    return ids


def held_by_open_runs(blobs: Blobs, run: Run, history: Sequence[Run]) -> set[str]:
    """A preview does not plan again for mail that an open run has its own plan for."""
    ids: set[str] = set()
    for other in history:
        if run.dry_run and other.id in run.earlier:
            with suppress(NotFoundError):
                entries = run_files.read_plan(blobs, other)
                ids.update(entry.id for entry in entries)
    return ids
