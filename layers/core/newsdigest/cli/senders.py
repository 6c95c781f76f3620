"""`newsdigest senders`: see and correct the verdicts."""

from typing import TYPE_CHECKING

import click

from newsdigest.cli.common import json_option, print_json, print_table, say, stack_option, workspace

if TYPE_CHECKING:
    from newsdigest.store.senders import Kind


@click.group()
@json_option
@stack_option
@click.pass_context
def senders(context: click.Context, as_json: bool, stack: str | None) -> None:
    """See and correct what each sender is taken for."""
    # Options may come before the subcommand too.
    context.default_map = {name: {"as_json": as_json, "stack": stack} for name in senders.commands}


@senders.command("list")
@json_option
@stack_option
def list_(as_json: bool, stack: str | None) -> None:
    """Show every verdict, with the sender's messages and the stories that no other publication had."""
    from newsdigest.store.tallies import list_senders

    rows = list_senders(workspace(stack).tables)
    if as_json:
        print_json({"senders": rows})
    elif not rows:
        say("No senders yet. They appear after the first `newsdigest run`.")
    else:
        print_table(
            ("ADDRESS", "EDITION", "VERDICT", "SURE", "MESSAGES", "UNIQUE STORIES", "REASON"),
            (
                (
                    row["address"],
                    row["edition"],
                    row["verdict"],
                    f"{row['confidence']:.0%}",
                    row["messages"],
                    row["unique_stories"] if row["verdict"] == "ai" else "",
                    row["reason"],
                )
                for row in rows
            ),
        )


@senders.command("set")
@click.argument("verdict", type=click.Choice(["ai", "bulk", "keep"], case_sensitive=False))
@click.argument("addresses", nargs=-1, required=True)
@json_option
@stack_option
def set_(verdict: "Kind", addresses: tuple[str, ...], as_json: bool, stack: str | None) -> None:
    """Give addresses your own verdict, which always wins and never expires."""
    from newsdigest.store.senders import set_senders

    space = workspace(stack)
    changed = [each.address for each in set_senders(space.tables, verdict, addresses, space.clock.now())]
    if as_json:
        print_json({"verdict": verdict, "addresses": changed})
    else:
        say("\n".join(f"{address}: {verdict}" for address in changed))


@senders.command()
@click.argument("addresses", nargs=-1, required=True)
@json_option
@stack_option
def forget(addresses: tuple[str, ...], as_json: bool, stack: str | None) -> None:
    """Drop every verdict on addresses, so that the next run judges them afresh."""
    from newsdigest.store.senders import forget_senders

    forgotten = forget_senders(workspace(stack).tables, addresses)
    if as_json:
        print_json({"forgotten": forgotten})
    else:
        say("\n".join(f"{address}: forgotten" for address in forgotten) or "There was no verdict to forget.")
