"""`newsdigest run`, `runs` and `undo`."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from datetime import datetime
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from newsdigest.cli.common import json_option, print_json, print_table, say, stack_option, workspace
from newsdigest.text.display import counted

if TYPE_CHECKING:
    from newsdigest.store.runs import Mode

STORIES_SHOWN = 5


@click.command()
@click.option(
    "--mail",
    metavar="PATH",
    help="Read an mbox, a Takeout zip or tgz, a Maildir, an .eml or a folder of them instead of your mailbox.",
)
@click.option(
    "--mode",
    type=click.Choice(["weekly", "cleanup", "historical"], case_sensitive=False),
    help="weekly (the default): since the last run. cleanup: inbox mail 7 to 30 days old. historical: given days.",
)
@click.option("--start", metavar="DATE", help="The first day of a historical run, like 2026-03-01.")
@click.option("--end", metavar="DATE", help="Its last day.")
@click.option("--dry-run", is_flag=True, help="Show the plan, with reasons, and change nothing in the mailbox.")
@json_option
@stack_option
def run(
    mail: str | None,
    mode: "Mode | None",
    start: str | None,
    end: str | None,
    dry_run: bool,
    as_json: bool,
    stack: str | None,
) -> None:
    """Sort the inbox, archive bulk mail and deliver one digest."""
    from newsdigest.pipeline.request import Request, parse_day

    if mail == "":  # as an unset shell variable gives; it must not turn into a run on the mailbox
        raise click.UsageError("--mail needs a path.")
    request = Request(
        mode or ("historical" if start or end else "weekly"),
        parse_day(start, "--start") if start is not None else None,
        parse_day(end, "--end") if end is not None else None,
        dry_run,
        Path(mail).expanduser() if mail else None,
    )
    from newsdigest.embeddings import preload

    preload()
    space = workspace(stack)
    from newsdigest.pipeline.run import run_job

    with progress_bar() as watch:
        report = run_job(space, request, watch)
    print_report(report, as_json)
    if not as_json and report["source"] != "files" and not dry_run and report["counts"]["archived"]:
        say(f"To put the mail back: {space.command('undo ' + report['run'])}")


@click.command()
@click.argument("run_id", metavar="[RUN]", required=False)
@json_option
@stack_option
def runs(run_id: str | None, as_json: bool, stack: str | None) -> None:
    """List past runs, or show what RUN did with each message."""
    from newsdigest.pipeline.reports import report, summary
    from newsdigest.schedule.status import schedule_problem
    from newsdigest.store.runs import list_runs, load_run

    space = workspace(stack)
    if run_id:
        print_report(report(space, load_run(space.tables.state, run_id)), as_json, every_message=True)
        return
    summaries = [summary(space, each) for each in list_runs(space.tables.state)]
    if as_json:
        print_json({"runs": summaries})
    elif not summaries:
        say(f"No runs yet. `{space.command('run --dry-run')}` shows what one would do.")
    else:
        zone = space.settings.zone
        print_table(
            ("RUN", "STARTED", "MODE", "FROM", "MESSAGES", "STORIES", "ARCHIVED", "FAILED", "COST", "STATE"),
            (
                (
                    each["run"],
                    f"{datetime.fromisoformat(each['started']).astimezone(zone):%Y-%m-%d %H:%M}",
                    each["mode"],
                    each["source"],
                    *(each["counts"].get(name, "") for name in ("messages", "stories", "archived", "failed")),
                    f"${each['usage'].get('cost_usd', 0):.2f}",
                    _state(each),
                )
                for each in summaries
            ),
        )
    if problem := schedule_problem(space):
        click.echo(f"Warning: {problem}", err=True)


@click.command()
@click.argument("run_id", metavar="[RUN]", required=False)
@click.option("--message", metavar="ID", help="Put back only this one: its id from `runs RUN`, or its Message-ID.")
@json_option
@stack_option
def undo(run_id: str | None, message: str | None, as_json: bool, stack: str | None) -> None:
    """Put a run's mail back in the inbox for good. By default, the last run that archived any."""
    from newsdigest.pipeline.undo import undo_run

    result = undo_run(workspace(stack), run_id, message)
    if as_json:
        print_json(result)
    elif result["restored"]:
        say(f"Put back {counted(result['restored'], 'message')} from run {result['run']}.")
    else:
        say(f"Run {result['run']} has nothing left to put back.")


def print_report(report: dict[str, Any], as_json: bool, *, every_message: bool = False) -> None:
    if as_json:
        print_json(report)
        return
    if report["messages"] and (report["dry_run"] or every_message):
        in_order = sorted(report["messages"], key=lambda message: (message["outcome"], message["from"]))
        rows = (
            (
                m["outcome"],
                "leaves" if m["archived"] else "stays",
                m["from"][:48],
                m["subject"][:48],
                m["reason"],
                m["id"],
            )
            for m in in_order
        )
        print_table(("OUTCOME", "INBOX", "FROM", "SUBJECT", "REASON", "ID"), rows)
        say()
    print_outcome(report)


def print_outcome(report: dict[str, Any]) -> None:
    if not report["done"]:
        say(f"Run {report['run']}: {_state(report)}")
        return
    for number, story in enumerate(report["stories"][:STORIES_SHOWN], 1):
        publications = len({source["publication"] for source in story["sources"]})
        say(f"{number}. {story['title']} ({counted(publications, 'publication')})")
    if report["stories"]:
        say()
    for sentence in (*report.get("notices", ()), *report["failures"]):
        say(sentence)
    say(_totals(report))
    if report["digest"]:
        delivered = report["source"] != "files" and not report["dry_run"]
        say(f"{'The digest is in your inbox, and at' if delivered else 'Digest:'} {report['digest']}")


@contextmanager
def progress_bar() -> Iterator[Callable[[str, int, int], None]]:
    """On standard error, and only for a person."""
    if not sys.stderr.isatty():
        yield lambda step, read, total: None
        return
    from rich.console import Console
    from rich.progress import BarColumn, Progress, SpinnerColumn, TimeElapsedColumn

    columns = (SpinnerColumn(), "{task.description}", BarColumn(), TimeElapsedColumn())
    with Progress(*columns, console=Console(stderr=True), transient=True, redirect_stdout=False) as bar:
        task = bar.add_task("", total=None)

        def watch(step: str, read: int, total: int) -> None:
            if total:  # writing the digest is the last tenth
                bar.update(task, description=f"{step} ({read} of {total})", completed=read, total=total * 1.1)
            else:
                bar.update(task, description=step)

        yield watch


def _totals(report: dict[str, Any]) -> str:
    counts = report["counts"]
    if not counts["messages"]:
        return f"No {'' if report['mode'] == 'historical' else 'new '}mail in this period, so there is no digest."
    moved = "archived" if report["source"] != "files" and not report["dry_run"] else "would be archived"
    stories = counted(counts["stories"], "story", "stories")
    cost = f" Cost: ${report['usage']['cost_usd']:.3f}." if report["usage"]["llm_calls"] else ""
    return (
        f"{counted(counts['messages'], 'message')}: {counted(counts['issues'], 'issue')} gave {stories},"
        f" {counts['archive']} more {moved}, {counts['keep']} kept.{cost}"
    )


def _state(summary: dict[str, Any]) -> str:
    if summary["error"]:
        return f"stopped: {summary['error']}"
    return "undone" if summary["undone"] else str(summary["stage"])
