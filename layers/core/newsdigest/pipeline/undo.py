"""Mail that comes back to the inbox, moved by the user or by `undo`. It is never archived again."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from datetime import timedelta

from newsdigest.errors import NotFoundError, UsageError
from newsdigest.mail.mailbox import Window
from newsdigest.pipeline import run_files
from newsdigest.pipeline.entry import Entry
from newsdigest.pipeline.finish import record_of, window_around
from newsdigest.store.ledger import load_records, save_records
from newsdigest.store.runs import Run, list_runs, load_run, save_run
from newsdigest.store.senders import Verdict, save_verdicts
from newsdigest.store.table import Json
from newsdigest.workspace import Workspace

WATCHED = timedelta(days=37)  # a week past the reach of a cleanup


def notice_returns(space: Workspace) -> None:
    """Learn from what the user has moved back. Some ways of moving drop our label, so recent mail is listed too."""
    now = space.clock.now()
    in_inbox = space.mailbox.moved_back()
    in_inbox.update(space.mailbox.ids(Window(now - WATCHED, now), inbox_only=True))
    records = load_records(space.tables.state, in_inbox)
    moved = {id: record for id, record in records.items() if record.archived and not record.returned}
    addresses = {record.blames for record in moved.values() if record.blames}
    why = "you moved its mail back to the inbox"
    save_verdicts(space.tables, [Verdict(address, "", "keep", "moved", 1.0, why, now) for address in addresses])
    save_records(space.tables.state, {id: replace(record, returned=True) for id, record in moved.items()})


def undo_run(space: Workspace, run_id: str | None = None, message: str | None = None) -> Json:
    """Put back what a run archived; by default, the last run that archived anything.

    With `message`, an id or a Message-ID, only that one is put back, from whichever run archived it.
    """
    state = space.tables.state
    with space.lease():
        named = load_run(state, run_id) if run_id is not None else None
        if named and not named.changes_mailbox:
            raise UsageError(f"Run {named.id} changed nothing in the mailbox, so there is nothing to undo.")
        if message is None:
            run = named or last_to_archive(space)
            if not run:
                raise NotFoundError("No run has archived anything in the mailbox, so there is nothing to undo.")
            entries = [] if run.undone else archived_by(space, run)
        else:
            run, entries = _find_message(space, [named] if named else list_runs(state), message)
        if not entries:
            return {"run": run.id, "restored": 0}
        with space.mailbox.session():
            space.check_account()
            restored = put_back(space, entries)
        if message is None:
            save_run(state, run, undone=True)
        else:
            count_returns(space, run)
    return {"run": run.id, "restored": restored}


def put_back(space: Workspace, entries: Sequence[Entry]) -> int:
    """Returns how many moved. The caller holds the lease."""
    # What the user has deleted since is not listed, and so stays deleted.
    window = window_around(entries)
    away = set(space.mailbox.ids(window, inbox_only=False)) - set(space.mailbox.ids(window, inbox_only=True))
    # Recorded first, or a crash would make this look like the user's own move, which changes verdicts.
    save_records(space.tables.state, {entry.id: replace(record_of(entry), returned=True) for entry in entries})
    restored = [entry.id for entry in entries if entry.id in away]
    space.mailbox.restore(restored)
    return len(restored)


def count_returns(space: Workspace, run: Run) -> None:
    """Note on a run how much of its mail is back, after some was put back. An open run counts afresh as it finishes."""
    if run.done:
        records = load_records(space.tables.state, (entry.id for entry in archived_by(space, run)))
        returned = sum(record.returned for record in records.values())
        save_run(space.tables.state, run, counts=run.counts | {"returned": returned})


def archived_by(space: Workspace, run: Run) -> list[Entry]:
    entries = run_files.read_plan(space.blobs, run) if _has_archived(run) else []
    return [entry for entry in entries if entry.archived]


def _find_message(space: Workspace, runs: Sequence[Run], typed: str) -> tuple[Run, list[Entry]]:
    wanted = typed.strip().strip("<>")
    for run in runs:
        with suppress(NotFoundError):
            if found := [e for e in archived_by(space, run) if wanted in (e.id, e.message_id.strip("<>"))]:
                return run, found
    raise NotFoundError(f"No archived message has the id {typed[:80]!r}. `{space.command('runs RUN')}` lists them.")


def last_to_archive(space: Workspace) -> Run | None:
    return next(filter(_has_archived, list_runs(space.tables.state)), None)


def _has_archived(run: Run) -> bool:
    """Or may have begun to: archiving starts once the digest is delivered."""
    return run.changes_mailbox and run.stage in ("delivered", "done") and run.counts["archived"] > 0
