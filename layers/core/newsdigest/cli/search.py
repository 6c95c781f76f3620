"""`newsdigest search`: find items in the library, or messages in the live mailbox."""

import shlex
from typing import TYPE_CHECKING

import click

from newsdigest.cli.common import json_option, print_json, say, stack_option, workspace
from newsdigest.cli.free_text import FreeTextCommand
from newsdigest.cli.show import say_marked, show_command
from newsdigest.errors import UsageError
from newsdigest.text.characters import visible
from newsdigest.text.display import counted

if TYPE_CHECKING:
    from newsdigest.search.results import Found, Hit


@click.command(cls=FreeTextCommand)
@click.argument("query", nargs=-1, required=True)
@click.option("--limit", type=int, default=10, show_default=True, metavar="N", help="Results to show.")
@click.option("--page", metavar="PAGE", help="Carry on from an earlier search, with the page that it gave.")
@click.option("--live", "--gmail", is_flag=True, help="Search the live mailbox instead of the library.")
@click.option("--rerank", is_flag=True, help="Let the LLM put the best results in order.")
@click.option("--fresh", is_flag=True, help="Expand the query anew, ignoring the cache.")
@click.option("--explain", is_flag=True, help="Show each stage of the search.")
@json_option
@stack_option
def search(
    query: tuple[str, ...],
    limit: int,
    page: str | None,
    live: bool,
    rerank: bool,
    fresh: bool,
    explain: bool,
    as_json: bool,
    stack: str | None,
) -> None:
    """Find anything that a run has read, by its words or by what you remember of it.

    QUERY is in Gmail's syntax. Put it in single quotes, to keep the shell out of it.

    \b
      newsdigest search 'that thing about a model deleting its own tests'
      newsdigest search 'from:signal newer_than:3m "open weights" -funding'
    """
    text = " ".join(query)
    if live:
        from newsdigest.search.mailbox import search_live

        if rerank or fresh:
            raise UsageError("--rerank and --fresh are for the library; the mailbox gives its newest matches first.")
        found = search_live(workspace(stack), text, limit=limit, page=page, explain=explain)
    else:
        from newsdigest.embeddings import preload

        preload()
        from newsdigest.search.engine import search as search_library

        found = search_library(
            workspace(stack), text, limit=limit, page=page, fresh=fresh, llm_rerank=rerank, explain=explain
        )
    if as_json:
        print_json(found.as_json())
    else:
        _show(found, stack)


def _show(found: "Found", stack: str | None) -> None:
    for stage in found.stages:
        say("\n  ".join((stage.name, *stage.lines)) + "\n")
    for note in found.notes:
        say(f"Note: {note}\n")
    if not found.results:
        say("No more results." if found.close else "Nothing found.")
    elif not found.close:
        say("Nothing matches well. These come nearest:\n")
    for hit in found.results:
        _show_hit(hit, stack, weak=found.close and not hit.close)
    if found.suggestions:
        say("\nBroader searches that find something:")
    for each in found.suggestions:
        hits = f"{each.hits}+ hits" if each.more else counted(each.hits, "hit")
        say(f"  {shlex.quote(each.query)}\n      {each.reason} ({hits})")
    if found.tally:
        say(f"{found.tally}.")
    if found.previous_page:
        say(f"To go back, add --page {found.previous_page}")
    if found.next_page:
        say(f"For more, add --page {shlex.quote(found.next_page)}")


def _show_hit(hit: "Hit", stack: str | None, weak: bool) -> None:
    click.secho(visible(hit.title), bold=True)
    say(f"  {hit.publication}, {hit.date:%Y-%m-%d}" + " (a weaker match)" * weak)
    say_marked(hit.snippet, hit.highlights, indent="  ")
    if hit.url:
        say(f"  {hit.url}")
    if hit.key:
        say(f"  {show_command(hit.key, hit.item, stack)}")
    say()
