"""Past runs, as the fronts show them: summaries, reports and digests."""

from collections.abc import Sequence
from typing import Literal

from newsdigest.errors import NotFoundError
from newsdigest.pipeline import run_files
from newsdigest.pipeline.entry import describe_failures
from newsdigest.pipeline.request import CLOCK_SKEW
from newsdigest.store.runs import Run, list_runs, load_run
from newsdigest.store.table import Json
from newsdigest.text.display import counted
from newsdigest.workspace import Workspace


def summary(space: Workspace, run: Run) -> Json:
    """Ids and counts. Apart from `subject`, which is our own digest's, nothing in it comes from mail."""
    stored = run.as_json()
    shown = ("mode", "source", "dry_run", "stage", "undone", "started", "start", "end", "subject", "error")
    return {
        "run": run.id,
        "done": run.done,
        "digest": space.blobs.locate(run_files.digest_name(run)) if run.subject else None,
        **{name: stored[name] for name in (*shown, "counts", "usage")},
        "earlier_runs": [{"run": id, "archived": archived} for id, archived in run.earlier.items()],
    }


def report(space: Workspace, run: Run) -> Json:
    """The summary with every message and story, as `run --json` prints it."""
    if run.stage in ("reading", "abandoned"):
        return summary(space, run) | {"messages": [], "stories": [], "failures": [], "notices": _notices(space, run)}
    entries = run_files.read_plan(space.blobs, run)
    return summary(space, run) | {
        "messages": [entry.as_reported() for entry in entries if entry.finding != "ignored"],
        "stories": run_files.read_stories(space.blobs, run),
        "failures": describe_failures(entries, will_retry=run.tidies),
        "notices": _notices(space, run),
    }


def still_archived(run: Run) -> int:
    """How many messages a finished run took out of the inbox, less those that newsdigest has put back."""
    if run.undone or not (run.done and run.changes_mailbox):
        return 0
    return run.counts["archived"] - run.counts.get("returned", 0)


def run_after(preview: Run, history: Sequence[Run]) -> Run | None:
    """The first run to do what a preview planned, wherever it was started. It may be an older one, taken up again."""
    for run in reversed(history):
        same_mail = run.mode == preview.mode and (run.tidies or (run.start, run.end) == (preview.start, preview.end))
        is_later = run.number > preview.number or preview.updated < run.updated
        if run.changes_mailbox and run.stage != "abandoned" and same_mail and is_later:
            return run
    return None


def run_with_digest(space: Workspace, run_id: str | None = None) -> Run:
    """The named run, or the one whose digest has the latest stories."""
    if run_id:
        run = load_run(space.tables.state, run_id)
        if not run.subject:
            raise NotFoundError(f"Run {run.id} made no digest.")
        return run
    if not (runs := [run for run in list_runs(space.tables.state) if run.subject and run.counts["stories"]]):
        raise NotFoundError(f"There is no digest yet. `{space.command('run')}` makes one.")
    # By the mail that it covers, since a run of today may read last spring. A run from the future had a wrong clock.
    soon = space.clock.now() + CLOCK_SKEW
    return max(runs, key=lambda run: (run.mode != "historical", run.started <= soon, run.end))


def read_digest(space: Workspace, run: Run, form: Literal["html", "txt"]) -> str:
    return space.blobs.get(run_files.digest_name(run, form)).decode()


def _notices(space: Workspace, run: Run) -> list[str]:
    what = (
        "is still open. The next run first finishes it, and archives"
        if run.dry_run
        else "was finished first, and archived"
    )
    return [
        *(
            f"The interrupted run {id} {what} its {counted(archived, 'message')}: see `{space.command(f'runs {id}')}`."
            for id, archived in run.earlier.items()
        ),
        *run.notices,
    ]
