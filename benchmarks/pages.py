"""How long the dashboard's pages take with 5,000 senders and 200 runs, beside a dashboard with one run.

python -m benchmarks.pages
"""

import random
import re
import statistics
import subprocess
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from datetime import UTC, datetime, timedelta
from pathlib import Path

import requests

from benchmarks.measure import NEWSDIGEST, environment, measure, table
from newsdigest.pipeline.run_files import file_name
from newsdigest.store.runs import load_run, new_run_id, save_run
from newsdigest.store.senders import Verdict, load_senders, save_verdicts
from newsdigest.store.tallies import DAYS_COUNTED, Sighting, record_sightings
from newsdigest.workspace import Workspace, local_workspace
from tests.fakes.week import benchmark_week, write_mbox

SENDERS, RUNS, MESSAGES_A_DAY = 5000, 200, 150
REPEATS = 20
TARGET_MS = 200


def main() -> None:
    with tempfile.TemporaryDirectory() as scratch:
        home = Path(scratch, "home")
        mbox = write_mbox(Path(scratch, "week.mbox"), benchmark_week(datetime.now(UTC)))
        run = measure([NEWSDIGEST, "run", "--mail", mbox, "--json"], {"NEWSDIGEST_HOME": home}).json["run"]
        key = measure([NEWSDIGEST, "search", "--json", "model"], {"NEWSDIGEST_HOME": home}).json["results"][0]["key"]
        pages = {
            "Overview": "/",
            "Runs": "/runs",
            "A run's 500 messages": f"/runs/{run}?show=all",
            "A digest": f"/runs/{run}/digest",
            "Senders": "/senders",
            "Senders, filtered and sorted": "/senders?q=example&verdict=bulk&sort=-messages&page=3",
            "Search": "/search?q=open+model+for+coding",
            "Browse": "/library",
            "An issue": f"/library/{key}",
            "A digest's sources": f"/library/digest/{run}",
            "Ask": "/ask",
            "Set-up": "/setup",
            "Diagnostics": "/diagnostics",
        }
        small = _time_pages(home, pages)
        grow(local_workspace(home), run)
        large = _time_pages(home, pages)
    rows = []
    for name, (first, *rest) in large.items():
        usual, median = statistics.median(small[name][1:]), statistics.median(rest)
        rows.append((name, usual, median, median / usual, max(rest), first))
    print(table(("Page", "One run, ms", "Full, ms", "Ratio", "Slowest, ms", "First visit, ms"), rows))
    print(f"\nMedians of {REPEATS} visits over HTTP, after a first. The target is {TARGET_MS} ms.")


def grow(space: Workspace, run_id: str) -> None:
    """Copies of the run for earlier weeks, and invented senders who all have mail on record."""
    rng, state = random.Random(0), space.tables.state
    run = load_run(state, run_id)
    for weeks in range(1, RUNS):
        started = run.started - timedelta(weeks=weeks)
        copy = save_run(state, replace(run, version=None), id=new_run_id(started), started=started, number=-weeks)
        space.blobs.put(file_name(copy, "messages"), space.blobs.get(file_name(run, "messages")))
    addresses = [f"news@sender{n}.example" for n in range(SENDERS - len(load_senders(space.tables).in_force()))]
    kinds = rng.choices(("ai", "bulk", "keep"), (1, 12, 7), k=len(addresses))
    verdicts = [
        Verdict(address, "", kind, "llm", rng.random(), "a shop's offers and order updates", run.started)
        for address, kind in zip(addresses, kinds, strict=True)
    ]
    save_verdicts(space.tables, verdicts)
    days = [f"{run.started - timedelta(days=back):%Y-%m-%d}" for back in range(DAYS_COUNTED)]
    senders = addresses + rng.choices(addresses, k=DAYS_COUNTED * MESSAGES_A_DAY - len(addresses))
    record_sightings(state, (Sighting(rng.choice(days), each, "", f"<{n}>", 1) for n, each in enumerate(senders)))


def _time_pages(home: Path, pages: dict[str, str]) -> dict[str, list[float]]:
    with _dashboard(home) as address, requests.Session() as session:
        path = re.search(r'data-address="(.*?)/"', session.get(address).text)[1]
        root = address.partition("/?")[0] + path

        def visit(page: str) -> float:
            start = time.perf_counter()
            session.get(root + page).raise_for_status()
            return (time.perf_counter() - start) * 1000

        return {name: [visit(page) for _ in range(REPEATS + 1)] for name, page in pages.items()}


@contextmanager
def _dashboard(home: Path) -> Iterator[str]:
    command, variables = [NEWSDIGEST, "serve", "--no-browser"], environment({"NEWSDIGEST_HOME": home})
    with subprocess.Popen(command, env=variables, stdout=subprocess.PIPE, text=True) as server:
        try:
            yield server.stdout.readline().split()[-1]
        finally:
            server.terminate()


if __name__ == "__main__":
    main()
