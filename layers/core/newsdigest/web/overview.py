"""The Overview: the latest digest, how things stand, and the recent weeks."""

from collections import Counter
from collections.abc import Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from datetime import date, datetime, timedelta, tzinfo
from functools import partial

from flask import Blueprint, render_template

from newsdigest.errors import NotFoundError
from newsdigest.pipeline import run_files
from newsdigest.pipeline.reports import run_with_digest, still_archived
from newsdigest.store.blobs import Blobs
from newsdigest.store.runs import Run, list_runs
from newsdigest.web.health import is_due
from newsdigest.web.runs import SANDBOX
from newsdigest.web.state import RunMail, dashboard, space

pages = Blueprint("overview", __name__)

WEEKS = 12
READERS = 8  # threads, as a stack's files are a network call each


@dataclass
class Week:
    monday: date
    messages: int = 0
    archived: int = 0
    cost: float = 0.0


@pages.get("/")
def index() -> str:
    runs, now = list_runs(space().tables.state), space().clock.now()
    try:
        latest = run_with_digest(space())
    except NotFoundError:
        latest = None
    recent = [run for run in runs if run.started > now - timedelta(weeks=WEEKS)]
    return render_template(
        "overview.html",
        latest=latest,
        last_run=runs[0] if runs else None,
        weeks=by_week(recent, _mail_of(recent), now, space().settings.zone),
        due=_needs_checking(runs),
        sandbox=SANDBOX,
    )


def by_week(runs: Sequence[Run], mail: Mapping[str, RunMail], now: datetime, zone: tzinfo) -> list[Week]:
    """Oldest first, each run in the week that it began. One that stopped adds its cost, but no mail.

    A message that several runs read is counted with the one that archived it, or else with the first.
    """

    def monday(when: datetime) -> date:
        day = when.astimezone(zone).date()
        return day - timedelta(day.weekday())

    weeks = {day: Week(day) for day in (monday(now) - timedelta(weeks=back) for back in reversed(range(WEEKS)))}
    shown = [(run, week) for run in reversed(runs) if (week := weeks.get(monday(run.started)))]
    counted = {mark for run, _ in shown if run.done for mark in mail[run.id].archived}
    for run, week in shown:
        week.cost += run.usage.get("cost_usd", 0)
        if run.done:
            week.archived += still_archived(run)
            week.messages += len(mail[run.id].archived) + len(mail[run.id].taken_in - counted)
            counted |= mail[run.id].taken_in
    return list(weeks.values())


def _mail_of(runs: Sequence[Run]) -> dict[str, RunMail]:
    known = dashboard().mail_of
    unread = {run.id: run for run in runs if run.done and run.id not in known}
    with ThreadPoolExecutor(READERS) as pool:
        known.update(zip(unread, pool.map(partial(_read_mail, space().blobs), unread.values()), strict=True))
    return known


def _read_mail(blobs: Blobs, run: Run) -> RunMail:
    try:
        entries = run_files.read_plan(blobs, run)
    except NotFoundError:  # the user has cleared out old runs, and only their counts are left
        marks = [hash((run.id, number)) for number in range(run.counts["messages"])]
        return RunMail(frozenset(marks), frozenset(marks[: still_archived(run)]))
    # Not by the mailbox's ids, which an export of the same mail lacks. Some senders use one Message-ID many times.
    times = Counter[tuple[str, str]]()
    archived: dict[int, bool] = {}
    for entry in entries:
        if entry.finding != "ignored":
            name = (entry.message_id or entry.id, entry.subject)
            times[name] += 1
            archived[hash((name, times[name]))] = entry.archived and run.changes_mailbox
    return RunMail(frozenset(archived), frozenset(mark for mark in archived if archived[mark]))


def _needs_checking(runs: Sequence[Run]) -> bool:
    """A fault may have been mended in a terminal, and a run from elsewhere may have met a new one."""
    health = dashboard().health
    if not (health and dashboard().schedule) or health.token.status != "ok":
        return True
    return is_due(health) or any(run.error and run.updated > health.at for run in runs[:1])
