"""`newsdigest ask`: an answer with citations."""

import click

from newsdigest.cli.common import json_option, print_json, say, stack_option, workspace
from newsdigest.cli.free_text import FreeTextCommand
from newsdigest.cli.show import show_command


@click.command(cls=FreeTextCommand)
@click.argument("words", metavar="QUESTION", nargs=-1, required=True)
@click.option("--new", is_flag=True, help="Forget the earlier turns, and start a new conversation.")
@json_option
@stack_option
def ask(words: tuple[str, ...], new: bool, as_json: bool, stack: str | None) -> None:
    """Answer a question from your newsletters and connected sources.

    Follow-ups may refer to earlier answers: "how much does it cost?", "open the second one", "check again".
    """
    from newsdigest.embeddings import preload

    preload()
    from newsdigest.ask import ask as answer

    reply = answer(workspace(stack), " ".join(words), new=new)
    if as_json:
        print_json(reply.as_json())
        return
    if reply.analysis.was_resolved and reply.searched:
        say(f"Taken as: {reply.analysis.resolved_query}\n")
    say(reply.answer)
    if reply.citations:
        say("\nSources:")
    for number, citation in enumerate(reply.citations, 1):
        say(f"[{number}] {citation.title} ({citation.source})" + (f"\n    {citation.url}" if citation.url else ""))
        if citation.key:
            say(f"    {show_command(citation.key, citation.item, stack)}")
    for note in reply.notes:
        say(f"\nNote: {note}")
