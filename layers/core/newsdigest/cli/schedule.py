"""`newsdigest schedule`: have runs start by themselves on this machine."""

import shlex
import sys
from datetime import time
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from newsdigest.cli.common import json_option, print_json, say, stack_option, workspace
from newsdigest.errors import UsageError
from newsdigest.schedule.cadence import DAYS, Cadence, parse_days, parse_time

if TYPE_CHECKING:
    from newsdigest.workspace import Workspace


def typed_days(typed: str) -> tuple[int, ...]:
    """For an option or a prompt, which asks again only after click's own error."""
    try:
        return parse_days(typed)
    except UsageError as error:
        raise click.BadParameter(str(error)) from None


def typed_time(typed: str) -> time:
    try:
        return parse_time(typed)
    except UsageError as error:
        raise click.BadParameter(str(error)) from None


@click.command()
@click.argument("action", type=click.Choice(["show", "install", "remove", "run"], case_sensitive=False), default="show")
@click.option("--days", "--day", type=typed_days, metavar="DAYS", help="daily, weekdays or mon,thu. At first, Monday.")
@click.option("--at", "--hour", type=typed_time, metavar="TIME", help="Such as 7:30, in your time zone. At first, 7.")
@click.option("--home", type=click.Path(path_type=Path), hidden=True, help="For a scheduler, which sets no variables.")
@json_option
@stack_option
def schedule(
    action: str, days: tuple[int, ...] | None, at: time | None, home: Path | None, as_json: bool, stack: str | None
) -> None:
    """Show, install or remove the schedule of runs on this machine.

    `run` is what the scheduler calls every hour: it starts a run only if one is due.
    """
    from newsdigest.config import default_home

    if stack is not None and (action != "show" or days or at):
        raise click.UsageError(f"A stack's schedule is set by `make deploy STACK={stack} DAY=mon,thu HOUR=7`.")
    if (days or at) and action != "install":
        raise click.UsageError("--days and --at go with `newsdigest schedule install`.")
    if home and action != "run":
        raise click.UsageError("--home goes with `schedule run`. Set NEWSDIGEST_HOME instead.")
    if action == "run":
        _run(home or default_home(), as_json)
    elif action == "remove":
        _remove(default_home(), as_json)
    elif stack is not None:
        _show_stack(workspace(stack), as_json)
    else:
        space = workspace(None)
        print_schedule(space, install(space, days, at) if action == "install" else [], as_json)


def print_schedule(space: "Workspace", notes: list[str], as_json: bool) -> None:
    """This machine's schedule, with the notes that installing it gave."""
    from newsdigest.schedule.environment import PREFIX
    from newsdigest.schedule.launcher import crontab_line, tick_command
    from newsdigest.schedule.status import schedule_status

    if not (status := schedule_status(space)):
        if as_json:
            print_json({"installed": False})
        else:
            say("Nothing is scheduled on this machine. Try `newsdigest schedule install --days mon,thu --at 7:30`.")
        return
    plan, command = status.plan, tick_command(space.home, status.plan)
    if as_json:
        print_json(
            {"installed": True, "scheduler": plan.scheduler, **_cadence_as_json(plan.cadence)}
            | {"next_run": None if status.is_off else status.next_run.isoformat(), "due": status.is_due}
            | {"problem": status.problem, "notes": notes, "variables": sorted(plan.variables)}
            | {"files": list(map(str, status.files)), "command": command, "crontab": crontab_line(space.home, plan)}
        )
        return
    say(status.summary)
    say(status.problem or status.outlook)
    if status.files:
        say(f"It is started by {plan.scheduler}: {status.files[-1]}")
    elif not plan.scheduler:
        say("\nThere is no systemd or launchd to install it in, so you must start it. Add this with `crontab -e`:\n")
        say(f"    {crontab_line(space.home, plan)}\n\nOr have any other scheduler call this every hour:\n")
        say(f"    {shlex.join(command)}\n")
    if overrides := sorted(name for name in plan.variables if name.upper().startswith(PREFIX)):
        say(f"These override config.toml, as they were when you installed it: {', '.join(overrides)}.")
    for note in notes:
        say(note)


def install(space: "Workspace", days: tuple[int, ...] | None, at: time | None) -> list[str]:
    """What is not given stays as it was."""
    from newsdigest.schedule.install import install_schedule
    from newsdigest.schedule.plan import load_plan

    before = plan.cadence if (plan := load_plan(space.home)) else Cadence()
    return install_schedule(space, Cadence(days or before.days, at or before.at))


def _remove(home: Path, as_json: bool) -> None:
    from newsdigest.schedule.install import remove_schedule

    removed = remove_schedule(home)
    if as_json:
        print_json({"installed": False, "removed": removed})
    else:
        say("Removed the schedule. Your data, login and key stay." if removed else "Nothing was scheduled.")


def _run(home: Path, as_json: bool) -> None:
    from newsdigest.clock import Clock
    from newsdigest.schedule.tick import tick

    run = tick(home, Clock())
    if as_json:
        print_json({"run": run.id if run else None})
    elif sys.stdout.isatty():  # cron would mail whatever is printed
        say(f"Run {run.id} is done." if run else "No run is due. `newsdigest run` starts one anyway.")


def _show_stack(space: "Workspace", as_json: bool) -> None:
    from newsdigest.doctor import deployed

    found = deployed.live_schedule(space)
    status, detail = deployed.schedule(space)
    if not as_json:
        say(detail)
        return
    cadence, when = deployed.cadence_of(found), deployed.next_time(found, space.clock.now())
    print_json(
        {"installed": bool(found), "scheduler": "aws", **(_cadence_as_json(cadence) if cadence else {})}
        | {"next_run": when.isoformat() if when else None, "problem": None if status == "ok" else detail}
    )


def _cadence_as_json(cadence: Cadence) -> dict[str, Any]:
    return {"days": [DAYS[day] for day in cadence.days], "at": f"{cadence.at:%H:%M}"}
