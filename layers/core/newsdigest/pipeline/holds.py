"""Reasons to leave a message in the inbox that have nothing to do with what it says."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from datetime import datetime

from newsdigest.errors import NotFoundError
from newsdigest.pipeline import run_files
from newsdigest.pipeline.entry import Entry
from newsdigest.pipeline.scope import OVERLAP
from newsdigest.store.ledger import owed_ids
from newsdigest.store.runs import Run, list_runs
from newsdigest.store.senders import Senders, load_senders
from newsdigest.workspace import Workspace


def apply_holds(space: Workspace, run: Run, entries: list[Entry]) -> list[Entry]:
    """The plan, less the archiving that must not happen."""
    if not (run.tidies and any(entry.archived for entry in entries)):
        return entries
    unmovable, owed = space.mailbox.why_unmovable, set(owed_ids(space.tables.state))
    promised = {} if run.dry_run else _shown_as_staying(space)
    senders = load_senders(space.tables) if promised else Senders()

    def why_held(entry: Entry) -> str | None:
        if unmovable:
            return unmovable
        if run.follows_on and datetime.fromisoformat(entry.date) < run.start - OVERLAP and entry.id not in owed:
            return "you moved it to the inbox"
        if entry.id in promised:
            verdict = senders.verdict(entry.address, entry.edition)
            if not (verdict and verdict.by_user and verdict.decided > promised[entry.id]):
                return "the preview showed it staying"
        return None

    return [_staying(entry, why) if entry.archived and (why := why_held(entry)) else entry for entry in entries]


def standing_previews(history: Sequence[Run]) -> list[Run]:
    """The previews of the mailbox that no run of the same mode has followed yet, newest first."""
    previews, followed = [], set()
    for run in (each for each in history if each.tidies and each.done):
        if not run.dry_run:
            followed.add(run.mode)
        elif run.mode not in followed:
            previews.append(run)
    return previews


def _shown_as_staying(space: Workspace) -> dict[str, datetime]:
    """For each such message, when the latest preview to show it began."""
    shown: dict[str, datetime | None] = {}
    for preview in reversed(standing_previews(list_runs(space.tables.state, dry_runs=True))):
        with suppress(NotFoundError):
            entries = run_files.read_plan(space.blobs, preview)
            shown |= {entry.id: None if entry.archived else preview.started for entry in entries}
    return {id: when for id, when in shown.items() if when}


def _staying(entry: Entry, why: str) -> Entry:
    if entry.outcome == "digest":
        return replace(entry, archived=False, reason=f"{entry.reason}; it stays, as {why}")
    return replace(entry, archived=False, outcome="keep", reason=why)
