"""`newsdigest init`: from nothing to a scheduled digest."""

import shutil
import sys
from collections.abc import Sequence
from dataclasses import replace
from datetime import time
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, cast

import click

from newsdigest.cli import dialogue
from newsdigest.cli.auth import ask_for_password, confirm_server, unnamed_server
from newsdigest.cli.common import say, workspace
from newsdigest.cli.dialogue import ask, heading, is_interactive, paragraph, until_right
from newsdigest.cli.init_mail import review_senders, settle_topics
from newsdigest.cli.runs import print_outcome
from newsdigest.cli.schedule import install, print_schedule, typed_days, typed_time
from newsdigest.errors import AuthError, LlmError, NewsdigestError, UsageError
from newsdigest.providers import PROVIDERS, ProviderName
from newsdigest.schedule.cadence import Cadence, parse_days, parse_time
from newsdigest.text.display import counted

if TYPE_CHECKING:
    from newsdigest.mail.imap.hosts import Proposal
    from newsdigest.workspace import Workspace

NO_LLM = "none"
LLM_CHOICES = click.Choice([*PROVIDERS, NO_LLM], case_sensitive=False)


@click.command()
@click.option("--address", default="", metavar="ADDRESS", help="Your e-mail address.")
@click.option("--server", default="", metavar="HOST", help="Its IMAP server: HOST[:PORT], or imaps://USER@HOST[:PORT].")
@click.option("--provider", type=LLM_CHOICES, metavar="NAME", help=f"The LLM: {', '.join(PROVIDERS)} or {NO_LLM}.")
@click.option("--topic", "topics", multiple=True, metavar="NAME[=WORDS]", help="A topic. Give it once for each.")
@click.option("--sender", "verdicts", multiple=True, metavar="ADDRESS=VERDICT", help="A topic, bulk or keep.")
@click.option("--accept", is_flag=True, help="Take the proposed topics, and the proposed verdicts as your own.")
@click.option("--run/--no-run", default=None, help="After the preview, deliver the digest and archive.")
@click.option(
    "--schedule/--no-schedule", default=None, help="Have runs start by themselves. --days or --at implies it."
)
@click.option("--days", type=typed_days, metavar="DAYS", help="daily, weekdays or mon,thu. At first, Monday.")
@click.option("--at", type=typed_time, metavar="TIME", help="Such as 7:30, in your time zone. At first, 7.")
@click.option("--stack", hidden=True)
def init(
    address: str,
    server: str,
    provider: str | None,
    topics: tuple[str, ...],
    verdicts: tuple[str, ...],
    accept: bool,
    run: bool | None,
    schedule: bool | None,
    days: tuple[int, ...] | None,
    at: time | None,
    stack: str | None,
) -> None:
    """Set up: connect a mailbox, choose topics and senders, and get a first digest.

    It asks for whatever the options leave open, and can be run again. With no terminal it asks nothing: the password
    comes from NEWSDIGEST_IMAP_PASSWORD, a key from its provider's variable, and only --run changes the mailbox.
    """
    from newsdigest.store.scopes import parse_scope

    if stack is not None:
        raise click.UsageError(f"init sets up this machine. A stack is set up by `make deploy STACK={stack}`.")
    if schedule is False and (days or at):
        raise click.UsageError("--days and --at cannot go with --no-schedule.")
    if not all("=" in each for each in verdicts):
        raise click.UsageError("Write --sender like news@example.com=bulk.")
    given = {parse_scope(who): kind for who, _, kind in (each.rpartition("=") for each in verdicts)}

    # Each step opens the workspace afresh, to see what the one before has stored.
    _ = workspace(None).settings.zone
    paragraph("Your mailbox is only read until you agree to a run. Ctrl-C stops, and what you have answered is kept.")
    heading("1/5 Mailbox")
    paragraph(_connect(workspace(None), address, server))
    heading("2/5 LLM")
    paragraph(_choose_llm(workspace(None), provider))
    heading("3/5 Topics")
    from newsdigest.onboarding.survey import survey_mailbox

    with dialogue.progress() as watch:
        survey = survey_mailbox(workspace(None), watch)
    settle_topics(workspace(None), survey, topics, accept)
    heading("4/5 Senders")
    review_senders(workspace(None), survey, given, accept)
    heading("5/5 First digest")
    _first_digest(workspace(None), run)
    say()
    _schedule(workspace(None), True if days or at else schedule, days, at)
    heading("From here")
    paragraph("`newsdigest serve` opens the dashboard, and `newsdigest init` goes through this again.")
    say(f"Settings: {workspace(None).home / 'config.toml'}")
    if not shutil.which("newsdigest") and (activate := Path(sys.prefix, "bin/activate")).exists():
        say(f"To have that command in a shell: source {activate}")


def _connect(space: "Workspace", address: str, server: str) -> str:
    """Gives a sentence on how the mailbox stands."""
    from newsdigest.mail.imap.login import PASSWORD_VARIABLE, password_from_environment
    from newsdigest.onboarding.mailbox import check_connection, find_server

    proposal = find_server(space, address, server)
    password = password_from_environment(proposal.server) if proposal else ""
    try:
        if proposal and password and not proposal.is_guess:
            return _log_in(space, proposal, password)
        if _is_connected_to(space, proposal, asked=bool(address or server)):
            with dialogue.waiting("Logging in"):
                return check_connection(space)
    except AuthError as error:
        if not (is_interactive() and error.is_about_imap):
            raise
        dialogue.complain(error)
    if is_interactive():
        return _ask_for_login(space, proposal, server)
    if not proposal:
        raise click.UsageError("There is no terminal to ask at. Give your address with --address.")
    if proposal.is_guess:
        raise unnamed_server(proposal)
    raise click.UsageError(f"There is no terminal to ask at. Put the password in {PASSWORD_VARIABLE}.")


def _is_connected_to(space: "Workspace", proposal: "Proposal | None", *, asked: bool) -> bool:
    from newsdigest.mail.imap.login import Login

    try:
        known = space.credentials()
    except AuthError:  # the variable names a server for which there is no password yet
        return False
    if isinstance(known, Login):
        return bool(proposal and (known.address, known.server) == (proposal.address, proposal.server))
    return bool(known) and not asked


def _ask_for_login(space: "Workspace", proposal: "Proposal | None", server: str) -> str:
    proposal = proposal or until_right(partial(_ask_for_address, None, server))
    while True:
        if proposal.is_guess:
            proposal = until_right(partial(confirm_server, proposal))
        try:
            return _log_in(space, proposal, ask_for_password(proposal))
        except NewsdigestError as error:
            dialogue.complain(error)
        # From the start, as a slip in the address looks just like a wrong password.
        proposal = until_right(partial(_ask_for_address, proposal, server))


def _ask_for_address(before: "Proposal | None", server: str) -> "Proposal":
    from newsdigest.mail.imap.hosts import propose

    found = propose(ask("Your e-mail address", before.address if before else None), server)
    if before and found.address == before.address and found.server != before.server:
        return replace(before, is_guess=True)  # the server that they named is offered again
    return found


def _log_in(space: "Workspace", proposal: "Proposal", password: str) -> str:
    from newsdigest.onboarding.mailbox import connect

    with dialogue.waiting("Logging in"):
        return connect(space, proposal.login(password))


def _choose_llm(space: "Workspace", given: str | None) -> str:
    """Gives a sentence on what is used."""
    from newsdigest.onboarding.llm import what_an_llm_does

    if not is_interactive():
        if not (given or space.llm_access()):
            return "No LLM. --provider chooses one."
        return _try_llm(space, given or space.settings.provider, refused=())
    if not given:
        paragraph(what_an_llm_does(space))
    refused: list[str] = []
    while True:
        choice = given if given and not refused else until_right(partial(_ask_for_provider, space))
        try:
            return _try_llm(space, choice, refused)
        except (LlmError, UsageError) as error:
            dialogue.complain(error)
            refused.append(choice)


def _try_llm(space: "Workspace", choice: str, refused: Sequence[str]) -> str:
    """A key is asked for if none is known, or if the known one has been refused."""
    from newsdigest.onboarding.llm import choose_llm, choose_no_llm, needs_key

    if choice == NO_LLM:
        return choose_no_llm(space)
    provider, key = cast("ProviderName", choice), ""
    own = PROVIDERS[provider]
    if is_interactive() and own.key_variable and (needs_key(space, provider) or provider in refused):
        key = ask(f"{own.title} key, from {own.key_page} (hidden)", "", hidden=True)
    with dialogue.waiting(f"Trying {own.title}"):
        return choose_llm(space, provider, key)


def _ask_for_provider(space: "Workspace") -> str:
    default = space.settings.provider if space.llm_access() else NO_LLM
    typed = ask(f"Which one? {', '.join(PROVIDERS)} or {NO_LLM}", default).lower()
    if typed not in LLM_CHOICES.choices:
        raise UsageError("Type one of those names.")  # not quoted, as it may be a key that was pasted too soon
    return typed


def _first_digest(space: "Workspace", wanted: bool | None) -> None:
    from newsdigest.pipeline.request import Request
    from newsdigest.pipeline.run import run_job

    with dialogue.progress() as watch:
        preview = run_job(space, Request(dry_run=True), watch)
    print_outcome(preview)
    leaving = preview["counts"]["archived"]
    plan = ["deliver this digest"] * bool(preview["digest"]) + [f"archive {counted(leaving, 'message')}"] * bool(
        leaving
    )
    if plan and not wanted:
        say(f"Each message, with its reason: newsdigest runs {preview['run']}")
    if plan and wanted is None and is_interactive():
        say("\nNothing is ever deleted or marked as read.")
        wanted = dialogue.agrees(f"{' and '.join(plan).capitalize()} now?")
    if not (plan and wanted):
        say("The mailbox is as it was." + " `newsdigest run` does it." * bool(plan))
        return
    with dialogue.progress() as watch:
        done = run_job(workspace(None), Request(), watch)
    for sentence in (*done["notices"], *done["failures"]):
        if sentence not in (*preview["notices"], *preview["failures"]):
            say(sentence)
    if done["digest"]:
        say("The digest is in your inbox.")
    if archived := done["counts"]["archived"]:
        say(f"Archived {counted(archived, 'message')}. `newsdigest undo` puts them back.")


def _schedule(space: "Workspace", wanted: bool | None, days: tuple[int, ...] | None, at: time | None) -> None:
    from newsdigest.schedule.plan import load_plan

    plan = load_plan(space.home)
    before = plan.cadence if plan else Cadence()
    if wanted is None and not plan and is_interactive() and (wanted := dialogue.agrees("Do this on a schedule?")):
        days = until_right(lambda: parse_days(ask("Which days? daily, weekdays or mon,thu", "Monday")))
        at = until_right(lambda: parse_time(ask("At what time?", f"{before.at:%H:%M}")))
    if not (wanted or plan):
        say("Nothing is scheduled. `newsdigest schedule install` changes that.")
        return
    with dialogue.waiting("Scheduling"):
        notes = install(space, days, at) if wanted else []
    print_schedule(space, notes, as_json=False)
