"""Check each link that a run depends on, and say how to mend the broken ones."""

from datetime import datetime

from newsdigest.doctor import links
from newsdigest.doctor.check import Check, attempt
from newsdigest.doctor.links import last_weekly_run
from newsdigest.workspace import Workspace

__all__ = ["Check", "check_all", "last_weekly_run", "next_run", "token_health"]


def check_all(space: Workspace) -> list[Check]:
    """Calls Google, OpenAI and, only for a stack, AWS. A broken link hides none but those that hang on it."""
    checks = [attempt("tables", links.tables, space)]
    for name, link in (("credentials", links.credentials), ("token", links.token), ("scopes", links.scopes)):
        checks.append(attempt(name, link, space))
        if checks[-1].status == "broken":
            break
    checks += [attempt("model", links.language_model, space), attempt("embeddings", links.embeddings, space)]
    if space.stack:
        from newsdigest.doctor import deployed

        checks += [attempt(name, link, space) for name, link in deployed.LINKS.items()]
    return [*checks, attempt("runs", links.runs, space)]


def token_health(space: Workspace) -> Check:
    """Tries the token on Gmail, for one quota unit."""
    found = attempt("token", links.credentials, space)
    return found if found.status == "broken" else attempt("token", links.token, space)


def next_run(space: Workspace) -> datetime | None:
    """In the schedule's time zone. None without a stack, or if its schedule is off or no longer a weekly one."""
    if not space.stack:
        return None
    from newsdigest.doctor import deployed

    return deployed.next_time(deployed.weekly_schedule(space), space.clock.now())
