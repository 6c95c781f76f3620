"""How time and memory grow with the mail: ten weeks' worth at once, a 2 GB mbox, and a job of 20,000 messages."""

import json
import mmap
import sys
import tempfile
import time
from collections.abc import Iterator
from dataclasses import replace
from datetime import UTC, date, datetime, timedelta
from pathlib import Path

import click

from benchmarks.mailboxes import dovecot, fill
from benchmarks.measure import NEWSDIGEST, Measured, measure, table
from newsdigest.clock import Clock
from tests.fakes.gmail import FakeGmail
from tests.fakes.openai import FakeOpenAI
from tests.fakes.week import Mail, benchmark_week, write_mbox

SEED = 7  # not the week that anything was tuned on
QUOTA = 6000
SLICE_SECONDS = 600


@click.group(help=__doc__, chain=True)
def main() -> None:
    pass


@main.command()
def weeks() -> None:
    """A first weekly run on Gmail, with no quota, at one and at ten times the week."""
    runs = {}
    for scale in (1, 10):
        with FakeGmail() as gmail, FakeOpenAI() as llm:
            gmail.fill(benchmark_week(datetime.now(UTC), scale=scale, seed=SEED))
            runs[f"{len(gmail.mail):,} messages"] = measure(
                [NEWSDIGEST, "run", "--json"], gmail.environment | llm.environment
            )
    report_growth("Weekly run on Gmail", runs)


@main.command()
@click.option("--megabytes", default=2000)
def mbox(megabytes: int) -> None:
    """A weekly run on an export of years of mail, and on a tenth of it. Both hold the same last week."""
    runs = {}
    with tempfile.TemporaryDirectory() as scratch:
        for size in (megabytes // 10, megabytes):
            path = write_mbox(Path(scratch, "mail.mbox"), years_of_mail(size * 10**6))
            runs[f"{size:,} MB"] = measure([NEWSDIGEST, "run", "--json", "--mail", path])
    report_growth("Weekly run on an mbox", runs)


@main.command()
@click.option("--messages", default=20_000)
def historical(messages: int) -> None:
    """A historical job in slices of ten minutes, under the real quota, on a clock that skips every wait."""
    now, weeks = datetime.now(UTC), messages / 500
    first = (now - timedelta(weeks=weeks, days=1)).date()
    with tempfile.NamedTemporaryFile() as skipped:
        skipped.truncate(8)
        with FakeGmail(QUOTA, clock=shared_clock(skipped.name)) as gmail, FakeOpenAI() as llm:
            gmail.fill(benchmark_week(now, scale=weeks, seed=SEED, days=7 * weeks))
            command = [sys.executable, "-m", "benchmarks.scale", "job", skipped.name, first]
            run = measure(command, gmail.environment | llm.environment)
    figures = {
        "Messages reported": run.json["counts"]["messages"],
        "Issues read": run.json["counts"]["issues"],
        "Slices": run.json["slices"],
        "Simulated minutes": run.json["seconds"] / 60,
        "Minutes that the quota alone forces": float(-(-gmail.units // QUOTA) - 1),
        "Refused calls": gmail.refused,
        "Digests delivered": len(gmail.digests),
        "Digest's HTML (KB)": len(gmail.digests[0].parsed.get_body(["html"]).get_content().encode()) / 1000,
        "LLM cost ($)": run.json["usage"]["cost_usd"],
        "Real seconds": run.seconds,
        "Peak memory (MB)": run.peak_mb,
    }
    click.echo(table([f"Historical job of {messages:,} messages", ""], figures.items()) + "\n")


@main.command()
@click.option("--messages", default=30_000)
def imap(messages: int) -> None:
    """A first weekly run on a real Dovecot, whose inbox holds the benchmark's week and all the weeks before it."""
    weeks = messages / 500
    with dovecot() as (owner, login), FakeOpenAI() as llm:
        fill(owner, benchmark_week(datetime.now(UTC), scale=weeks, seed=SEED, days=7 * weeks))
        init = measure([NEWSDIGEST, "init", "--provider", "none", "--accept", "--no-run", "--no-schedule"], login)
        run = measure([NEWSDIGEST, "run", "--json"], login | llm.environment)
    figures = {
        "Messages taken in": run.json["counts"]["messages"],
        "Issues read": run.json["counts"]["issues"],
        "Wall time (s)": run.seconds,
        "Peak memory (MB)": run.peak_mb,
        "`init` with no key, up to its preview (s)": init.seconds,
    }
    click.echo(table([f"First run on an IMAP inbox of {messages:,} messages", ""], figures.items()) + "\n")


@main.command(hidden=True)
@click.argument("skipped")
@click.argument("first")
def job(skipped: str, first: str) -> None:
    """The child process of `historical`. Like the Lambda, it opens a new workspace for each slice."""
    from newsdigest.pipeline.request import Request
    from newsdigest.pipeline.run import advance
    from newsdigest.workspace import local_workspace

    clock = shared_clock(skipped)
    request, started = Request("historical", date.fromisoformat(first), clock.now().date()), clock.time()
    for slices in range(1, 1000):
        space = replace(local_workspace(), clock=clock)
        if (run := advance(space, request, trigger="job", deadline=clock.time() + SLICE_SECONDS)).done:
            click.echo(json.dumps(run.as_json() | {"slices": slices, "seconds": clock.time() - started}))
            return


def shared_clock(path: str) -> Clock:
    """The time skipped so far is kept in a file, so that the job and the fake Gmail agree on it."""
    with Path(path).open("r+b") as file:
        skipped = memoryview(mmap.mmap(file.fileno(), 8)).cast("d")

    def sleep(seconds: float) -> None:
        skipped[0] += seconds

    return Clock(lambda: time.time() + skipped[0], sleep)


def years_of_mail(size: int) -> Iterator[Mail]:
    """Week after week, going back from now, until there are `size` bytes."""
    now = datetime.now(UTC)
    for week in range(10_000):
        for mail in benchmark_week(now - timedelta(days=8 * week), seed=SEED + week):
            if (size := size - len(mail.raw)) < 0:
                return
            yield mail


def report_growth(title: str, runs: dict[str, Measured]) -> None:
    small, large = runs.values()
    rows = [
        ["Wall time (s)", small.seconds, large.seconds, large.seconds / small.seconds],
        ["Peak memory (MB)", small.peak_mb, large.peak_mb, large.peak_mb / small.peak_mb],
    ]
    click.echo(table([title, *runs, "Ratio"], rows) + "\n")


if __name__ == "__main__":
    main()
