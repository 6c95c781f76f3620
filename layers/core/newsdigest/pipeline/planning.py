"""Decide which run a request means: one that is already open, or a new one."""

from collections.abc import Sequence
from datetime import datetime, timedelta

from newsdigest.pipeline import papers
from newsdigest.pipeline.request import Request, period, weekly_start
from newsdigest.store.runs import Run, forget_run, new_run_id, save_run
from newsdigest.workspace import Workspace

FRESH = timedelta(days=1)  # within this, the same request again is a retry rather than a new job


def new_run(space: Workspace, request: Request, history: Sequence[Run], newest: datetime | None = None) -> Run:
    """Not yet stored. `newest` is the time of the newest message in a set of files."""
    now = space.clock.now()
    since, follows_on = (None, False) if request.mail else weekly_start(history)
    window = period(request, newest or now, space.settings.zone, since)
    return Run(
        id=new_run_id(now),
        mode=request.mode,
        source="files" if request.mail else "gmail",
        dry_run=request.dry_run,
        start=window.start,
        end=window.end,
        started=now,
        updated=now,
        follows_on=follows_on and request.mode == "weekly",
    )


def retried_run(wanted: Run, history: Sequence[Run]) -> Run | None:
    """The open run that `wanted` repeats. Taking it up, instead of adding another, makes one digest and not two."""
    for run in history:
        same_period = run.mode != "historical" or (run.start, run.end) == (wanted.start, wanted.end)
        is_open = run.stage not in ("done", "abandoned") and wanted.started - run.updated < FRESH
        if run.writes_to_gmail and wanted.writes_to_gmail and run.mode == wanted.mode and same_period and is_open:
            return run
    return None


def sweep(space: Workspace, history: Sequence[Run]) -> None:
    """Clear away old previews, and runs that were given up before they had changed anything."""
    for run in history:
        if space.clock.now() - run.updated < FRESH or not (run.dry_run or run.stage == "reading"):
            continue
        papers.discard(space.blobs, [papers.parts_folder(run), papers.shards_folder(run), f"runs/{run.id}"])
        for suffix in ("html", "txt"):
            space.blobs.delete(papers.digest_name(run, suffix))
        if run.dry_run:
            forget_run(space.tables.state, run)
        else:
            save_run(space.tables.state, run, stage="abandoned")
