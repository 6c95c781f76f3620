"""The command line. Each command parses, calls and reports, and imports what it needs only when it runs."""

import atexit
import gc
import io
import json
import os
import sys
from collections.abc import Sequence
from functools import cache
from importlib import import_module
from itertools import takewhile

import click

from newsdigest.errors import NewsdigestError, UsageError

# Each command is the function of its name, in this module of the package.
MODULES = {
    "ask": "ask",
    "auth": "auth",
    "demo": "demo",
    "deploy": "deploy",
    "doctor": "doctor",
    "init": "init",
    "invoke": "deploy",
    "key": "key",
    "mcp": "mcp",
    "preferences": "preferences",
    "run": "runs",
    "runs": "runs",
    "schedule": "schedule",
    "search": "search",
    "senders": "senders",
    "serve": "serve",
    "setup": "setup",
    "show": "show",
    "undo": "runs",
}


class Commands(click.Group):
    """Imports only the command that is asked for. A mistyped one needs them all, to find the nearest."""

    def list_commands(self, context: click.Context) -> list[str]:
        return list(MODULES)

    def get_command(self, context: click.Context, name: str) -> click.Command | None:
        for each in [name] if name in MODULES else MODULES:
            self.add_command(getattr(import_module(f"newsdigest.cli.{MODULES[each]}"), each))
        return self.commands.get(name)


@click.group(cls=Commands, context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100})
@click.version_option(package_name="newsdigest")
def newsdigest() -> None:
    """One digest of your newsletters, and a tidy inbox."""


@cache
def _tune_process() -> None:
    # NumPy would start a thread for each core, and between our small products they spin on cores that embedding needs.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    # Pydantic would read the metadata of every installed package, in search of plugins.
    os.environ.setdefault("PYDANTIC_DISABLE_PLUGINS", "1")
    # Imports make many objects and no garbage. So look for garbage less often, and not at exit.
    gc.set_threshold(50_000)
    atexit.register(gc.freeze)


def main(arguments: Sequence[str] | None = None) -> int:
    """Run a command and return its exit status: 0 for success, 1 for failure, 2 for wrong usage."""
    arguments = sys.argv[1:] if arguments is None else arguments
    as_json = "--json" in takewhile(lambda word: word != "--", arguments)
    if isinstance(sys.stdout, io.TextIOWrapper):  # subjects hold characters that a legacy locale cannot print
        sys.stdout.reconfigure(errors="replace")
    _tune_process()
    failure: NewsdigestError
    try:
        return int(newsdigest.main(arguments, "newsdigest", standalone_mode=False) or 0)
    except click.UsageError as error:
        if not as_json:
            error.show()
            return 2
        failure = UsageError(error.format_message())
    except click.Abort:
        failure = NewsdigestError("Interrupted. Nothing is lost: run the same command again.")
    except NewsdigestError as error:
        failure = error
    except OSError as error:
        failure = NewsdigestError(str(error))
    except Exception as error:
        if as_json:  # a bug: programs still get their one object, and people the traceback
            click.echo(json.dumps(NewsdigestError(f"Unexpected {type(error).__name__}: {error}").as_json()))
        raise
    click.echo(json.dumps(failure.as_json()) if as_json else f"Error: {failure}", err=not as_json)
    return 2 if isinstance(failure, UsageError) else 1
