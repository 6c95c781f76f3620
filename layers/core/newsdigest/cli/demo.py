"""`newsdigest demo`: see a digest before setting anything up."""

import click

from newsdigest.cli.common import json_option
from newsdigest.cli.runs import print_report, progress_bar


@click.command()
@json_option
def demo(as_json: bool) -> None:
    """Make a digest from a week of invented mail. It needs no account, and leaves your own data alone."""
    from newsdigest.demo import run_demo

    with progress_bar() as watch:
        report = run_demo(watch)
    print_report(report, as_json)
