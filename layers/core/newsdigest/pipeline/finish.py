"""The steps that follow the freeze. Each is safe to repeat, so a run can stop anywhere and be taken up again."""

from collections.abc import Sequence
from dataclasses import replace
from datetime import datetime, timedelta
from email.message import EmailMessage
from email.utils import format_datetime, formataddr

from newsdigest.errors import MailboxError
from newsdigest.mail.mailbox import Mailbox, Window
from newsdigest.mail.message import OWN_ADDRESS, RUN_HEADER, SORTED_HEADER, digest_message_id
from newsdigest.pipeline import run_files
from newsdigest.pipeline.elsewhere import sorted_header
from newsdigest.pipeline.entry import Entry, held_back
from newsdigest.pipeline.reports import read_digest
from newsdigest.pipeline.subscriptions import sightings
from newsdigest.store.ledger import Record, load_records, save_records, update_owed
from newsdigest.store.runs import Run, list_runs
from newsdigest.store.senders import load_senders
from newsdigest.store.tallies import record_sightings
from newsdigest.workspace import Workspace


def deliver(space: Workspace, run: Run) -> None:
    """The caller has recorded the attempt, and made sure that no earlier one got through."""
    message = EmailMessage()
    message["From"] = formataddr(("newsdigest", OWN_ADDRESS))
    message["To"] = space.mailbox.account
    message["Reply-To"] = space.mailbox.account  # so that a reply, which steers the next run, goes to no one else
    message["Subject"] = run.subject
    message["Date"] = format_datetime(space.clock.now())
    message["Message-ID"] = digest_message_id(run.id)
    message["Auto-Submitted"] = "auto-generated"
    message[RUN_HEADER] = run.id
    message[SORTED_HEADER] = sorted_header(run, list_runs(space.tables.state))
    message.set_content(read_digest(space, run, "txt"), cte="quoted-printable")
    message.add_alternative(read_digest(space, run, "html"), subtype="html", cte="quoted-printable")
    try:
        space.mailbox.deliver(message.as_bytes())
    except MailboxError:
        if not has_arrived(space.mailbox, run):  # perhaps only the reply was lost
            raise


def has_arrived(mailbox: Mailbox, run: Run) -> bool:
    """No run delivers while an earlier one is open, so its digest would be among the newest."""
    return any(digest.digest_of == run.id for digest in mailbox.digests())


def archive(space: Workspace, entries: Sequence[Entry]) -> list[Entry]:
    """Archive what the plan says, less what the user has touched since. Returns the entries as they came out."""
    planned = [entry for entry in entries if entry.archived]
    if not planned:
        return list(entries)
    window = window_around(planned)
    senders = load_senders(space.tables)
    records = load_records(space.tables.state, (entry.id for entry in planned))
    # Such a message was archived by an earlier attempt. If it is in the inbox, the user moved it back.
    taken = space.mailbox.archived_by_us(window)
    inbox, starred = set(space.mailbox.ids(window, inbox_only=True)), space.mailbox.starred(window)

    def recheck(entry: Entry) -> Entry:
        if not entry.archived or entry.id in taken:
            return entry
        if records.get(entry.id, Record()).returned:
            return held_back(entry, "put back by you")
        if entry.id not in inbox:
            return replace(entry, archived=False, reason=f"{entry.reason}; you had already moved it")
        if entry.id in starred:
            return held_back(entry, "starred")
        verdict = senders.verdict(entry.address, entry.edition)
        if verdict and verdict.by_user and (verdict.kind == "keep" or (verdict.topic and entry.finding != "issue")):
            return held_back(entry, f"you have since set its sender to {verdict.kind}")
        if entry.archive_kind not in space.settings.archive:
            return held_back(entry, "the archive setting has since changed")
        return entry

    checked = [recheck(entry) for entry in entries]
    space.mailbox.archive([entry.id for entry in checked if entry.archived and entry.id not in taken])
    return checked


def settle(space: Workspace, run: Run, entries: Sequence[Entry]) -> None:
    """Record each message as handled, or as owed another try, and count it to its sender."""
    state = space.tables.state
    if run.tidies:
        records = {entry.id: record_of(entry) for entry in entries if entry.finding != "undecided"}
        returned = {id for id, record in load_records(state, records).items() if record.returned}
        save_records(state, {id: record for id, record in records.items() if id not in returned})
        update_owed(state, run.id, [entry.id for entry in entries if entry.finding == "undecided"], records)
    unique = run_files.read_json(space.blobs, run_files.file_name(run, "digest"))["unique_stories"]
    record_sightings(state, sightings(run, entries, unique))


def record_of(entry: Entry) -> Record:
    ours = entry.archived and entry.finding == "bulk" and entry.our_verdict
    return Record(read=entry.finding == "issue", archived=entry.archived, blames=entry.address if ours else None)


def window_around(entries: Sequence[Entry]) -> Window:
    """Listing a period costs far less than asking after each message."""
    dates = [datetime.fromisoformat(entry.date) for entry in entries]
    return Window(min(dates) - timedelta(minutes=1), max(dates) + timedelta(minutes=1))
