"""Time each command and MCP tool on the demo's week, and on 8,000 issues, 5,000 senders and 200 runs."""

import asyncio
import json
import shutil
import statistics
import tempfile
import time
from pathlib import Path

import click
from mcp import Client, StdioServerParameters

from benchmarks.measure import NEWSDIGEST, environment, measure, table
from benchmarks.pages import grow
from benchmarks.search import make_corpus
from newsdigest.demo import MAIL
from newsdigest.workspace import local_workspace
from tests.fakes.gmail import FakeGmail

REPEATS = 5
QUERY = "open model for coding"
QUESTION = "which company cut its prices?"


@click.command(help=__doc__)
@click.option("--issues", default=8000)
@click.option("--keep", type=click.Path(path_type=Path), help="A folder that benchmarks.search has kept its corpus in.")
def main(issues: int, keep: Path | None) -> None:
    with tempfile.TemporaryDirectory() as scratch:
        corpus = (keep or Path(scratch)) / f"{issues}-issues"
        if not (corpus / "corpus.json").exists():
            make_corpus(corpus, issues)
        homes = Path(scratch, "small"), Path(scratch, "large")
        runs = [
            measure([NEWSDIGEST, "run", "--mail", MAIL, "--json"], {"NEWSDIGEST_HOME": h}).json["run"] for h in homes
        ]
        shutil.copytree(corpus / "home/library", homes[1] / "library", dirs_exist_ok=True)
        grow(local_workspace(homes[1]), runs[1])
        small, large = (
            time_commands(home, run) | asyncio.run(time_tools(home)) for home, run in zip(homes, runs, strict=True)
        )
    rows = ([name, small[name], large[name], large[name] / small[name]] for name in small)
    click.echo(table(["", "Small, ms", "Large, ms", "Ratio"], rows))
    click.echo(f"\nMedians of {REPEATS} calls after a first, with no LLM. Each command is a new process.")


def time_commands(home: Path, run: str) -> dict[str, float]:
    key = measure([NEWSDIGEST, "search", "--json", QUERY], {"NEWSDIGEST_HOME": home}).json["results"][0]["key"]
    commands = {
        "--help": ["--help"],
        "senders list": ["senders", "list"],
        "senders set": ["senders", "set", "keep", "someone@news.example"],
        "senders forget": ["senders", "forget", "someone@news.example"],
        "runs": ["runs"],
        "runs RUN": ["runs", run],
        "preferences": ["preferences"],
        "schedule": ["schedule"],
        "show": ["show"],
        "show ISSUE": ["show", key],
        "search": ["search", QUERY],
        "ask": ["ask", "--new", QUESTION],
        "demo": ["demo"],
    }
    on_gmail = {"doctor": ["doctor"], "run, with no new mail": ["run"], "search --gmail": ["search", "--gmail", QUERY]}
    with FakeGmail() as gmail, tempfile.TemporaryDirectory() as scratch:
        local = {"NEWSDIGEST_HOME": home, "TMPDIR": scratch}
        times = {name: median_ms(words, local) for name, words in commands.items()}
        return times | {name: median_ms(words, local | gmail.environment) for name, words in on_gmail.items()}


def median_ms(words: list[str], variables: dict[str, object]) -> float:
    seconds = [measure([NEWSDIGEST, *words], variables).seconds for _ in range(REPEATS + 1)]
    return statistics.median(seconds[1:]) * 1000


async def time_tools(home: Path) -> dict[str, float]:
    server = StdioServerParameters(command=str(NEWSDIGEST), args=["mcp"], env=environment({"NEWSDIGEST_HOME": home}))
    async with Client(server) as client:

        async def timed(tool: str, arguments: dict[str, object]) -> float:
            start = time.perf_counter()
            result = await client.call_tool(tool, arguments)
            if result.is_error:
                raise RuntimeError(f"{tool} failed: {json.dumps(result.model_dump(mode='json'))}")
            return (time.perf_counter() - start) * 1000

        hit = (await client.call_tool("query", {"query": QUERY})).structured_content["results"][0]
        tools = {
            "query": {"query": QUERY},
            "get_item": {"message_id": hit["message_id"], "item": hit["item"]},
            "get_issue": {"message_id": hit["message_id"]},
            "get_digest": {"run": None},
            "status": {},
            "ask": {"question": QUESTION, "new": True},
        }
        return {
            f"MCP {tool}": statistics.median([await timed(tool, arguments) for _ in range(REPEATS + 1)][1:])
            for tool, arguments in tools.items()
        }


if __name__ == "__main__":
    main()
