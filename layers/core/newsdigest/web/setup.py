"""The set-up pages: the steps of `newsdigest init`, one to a page."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Generic

from flask import Blueprint, current_app, flash, redirect, render_template, request, url_for
from flask.typing import ResponseReturnValue

from newsdigest.config import NOT_TOPICS
from newsdigest.errors import AuthError, ConfigError, NewsdigestError, UsageError
from newsdigest.mail.imap.hosts import propose
from newsdigest.onboarding.config_file import overriding_variable
from newsdigest.onboarding.llm import choose_llm, choose_no_llm, what_an_llm_does
from newsdigest.onboarding.mailbox import check_connection, connect, find_server
from newsdigest.onboarding.senders import WHAT_VERDICTS_DO, Proposed, confirm, correct, propose_verdicts
from newsdigest.onboarding.survey import Survey, survey_mailbox
from newsdigest.onboarding.topics import Topic, choose_topics, propose_topics
from newsdigest.pipeline.reports import report
from newsdigest.pipeline.request import Request
from newsdigest.pipeline.run import Watcher
from newsdigest.providers import PROVIDERS
from newsdigest.schedule.cadence import Cadence, parse_days, parse_time
from newsdigest.schedule.install import install_schedule
from newsdigest.schedule.launcher import crontab_line
from newsdigest.schedule.status import schedule_status
from newsdigest.store.runs import load_run
from newsdigest.web.jobs import start_job
from newsdigest.web.runs import SANDBOX
from newsdigest.web.state import Result, RunProgress, Task, dashboard, space
from newsdigest.workspace import Workspace

pages = Blueprint("setup", __name__, url_prefix="/setup")


@dataclass(frozen=True)
class Work(Generic[Result]):
    progress: RunProgress
    task: Task[Result]


@dataclass
class Found:
    """What the long steps have found. The user's answers are stored as they are given, and not here."""

    survey: Work[tuple[Survey, list[Topic]]] | None = None
    senders: Work[Proposed] | None = None
    schedule_notes: list[str] = field(default_factory=list)


@pages.before_request
def only_for_this_machine() -> None:
    if stack := dashboard().opened.stack:
        raise UsageError(f"These pages set up this machine. A stack is set up by `make deploy STACK={stack}`.")


@pages.get("")
def mailbox(problem: NewsdigestError | None = None) -> str:
    """First the address, which tells what to say about the password."""
    address, proposal, connected = request.values.get("address", ""), None, False
    try:
        proposal = find_server(space(), address)
        connected = not address and space().credentials() is not None
    except (UsageError, AuthError, ConfigError) as error:
        problem = problem or error
    return render_template(
        "setup/mailbox.html", address=address, proposal=proposal, connected=connected, problem=problem
    )


@pages.post("")
def log_in() -> ResponseReturnValue:
    form = request.form
    try:
        if "password" in form:
            flash(connect(space(), propose(form["address"], form["server"]).login(form["password"])))
        else:
            flash(check_connection(space()))
    except NewsdigestError as error:
        return mailbox(error), 400
    dashboard().health = dashboard().checkup = None  # they spoke of the old login
    _found().survey = _found().senders = None
    return redirect(url_for(".llm"), 303)


@pages.get("/llm")
def llm(problem: NewsdigestError | None = None) -> str:
    in_use = space().settings.provider if space().llm_access() else ""
    return render_template(
        "setup/llm.html",
        providers=PROVIDERS,
        in_use=in_use,
        chosen=request.form.get("provider", in_use),
        lede=what_an_llm_does(space()),
        problem=problem,
    )


@pages.post("/llm")
def set_llm() -> ResponseReturnValue:
    provider = next((name for name in PROVIDERS if name == request.form["provider"]), None)
    try:
        if provider:
            key = request.form.get("key", "").strip() if PROVIDERS[provider].key_variable else ""
            flash(choose_llm(space(), provider, key))
        else:
            flash(choose_no_llm(space()))
    except NewsdigestError as error:
        return llm(error), 400
    return look()


@pages.post("/look")
def look() -> ResponseReturnValue:
    def work(workspace: Workspace, watch: Watcher) -> tuple[Survey, list[Topic]]:
        survey = survey_mailbox(workspace, watch)
        watch("Finding topics", 0, 0)
        return survey, propose_topics(workspace, survey)

    _found().survey = _start(_found().survey, work)
    return redirect(url_for(".topics"), 303)


@pages.get("/topics")
def topics(problem: NewsdigestError | None = None) -> str:
    work = _found().survey
    if not (work and work.task.result):
        return _waiting(work, ".look", "Look through my mail")
    survey, proposed = work.task.result
    variable = overriding_variable("topics")
    return render_template("setup/topics.html", survey=survey, proposed=proposed, variable=variable, problem=problem)


@pages.post("/topics")
def set_topics() -> ResponseReturnValue:
    form = request.form
    chosen = {name: form.get(f"about-{name}", "") for name in form.getlist("topic")}
    if form.get("name") or form.get("about"):
        chosen[form.get("name", "")] = form.get("about", "")
    try:
        if not overriding_variable("topics"):
            choose_topics(space(), chosen)
    except NewsdigestError as error:
        return topics(error), 400
    if (work := _found().survey) and work.task.result:  # the page is to show this choice, should they come back to it
        survey = work.task.result[0]
        work.task.result = survey, propose_topics(dashboard().open(), survey)
    return judge()


@pages.post("/judge")
def judge() -> ResponseReturnValue:
    work = _found().survey
    if not (work and work.task.result):
        return look()
    survey = work.task.result[0]
    _found().senders = _start(_found().senders, lambda workspace, watch: propose_verdicts(workspace, survey, watch))
    return redirect(url_for(".senders"), 303)


@pages.get("/senders")
def senders() -> str:
    work = _found().senders
    if not work or work.task.result is None:
        return _waiting(work, ".judge", "Find my senders")
    kinds = [*space().settings.topics, *NOT_TOPICS]
    return render_template("setup/senders.html", proposed=work.task.result, kinds=kinds, lede=WHAT_VERDICTS_DO)


@pages.post("/senders")
def set_senders() -> ResponseReturnValue:
    """Only the senders that were on the page count as confirmed."""
    work, form = _found().senders, request.form
    if not work or work.task.result is None:
        return redirect(url_for(".senders"), 303)
    shown = [each for each in work.task.result.senders if str(each.scope) in form]
    confirm(space(), [correct(space(), each, form[str(each.scope)]) for each in shown])
    _found().senders = None  # it is out of date now
    return preview()


@pages.post("/preview")
def preview() -> ResponseReturnValue:
    if not start_job(Request(dry_run=True)):
        flash("Another run is under way. Try again when it is done.")
    return redirect(url_for(".digest"), 303)


@pages.get("/digest")
def digest(problem: NewsdigestError | None = None) -> str:
    job = dashboard().job
    work = Work(job.progress, job.task) if job and job.request == Request(dry_run=True) else None
    if not (work and work.task.result):
        return _waiting(work, ".preview", "Preview a digest")
    run = load_run(space().tables.state, work.task.result)
    return render_template(
        "setup/digest.html",
        run=run,
        report=report(space(), run),
        status=schedule_status(space()),
        sandbox=SANDBOX,
        problem=problem,
    )


@pages.post("/digest")
def finish() -> ResponseReturnValue:
    form, job = request.form, dashboard().job
    if not (job and job.request == Request(dry_run=True) and job.task.result):  # nothing is done unpreviewed, or twice
        return redirect(url_for(".done"), 303)
    try:
        if "schedule" in form:
            _found().schedule_notes = install_schedule(
                space(), Cadence(parse_days(form["days"]), parse_time(form["at"]))
            )
            dashboard().schedule = None
    except NewsdigestError as error:
        return digest(error), 400
    if "run" in form:
        start_job(Request())
    return redirect(url_for(".done"), 303)


@pages.get("/done")
def done() -> str:
    job, status = dashboard().job, schedule_status(space())
    work = Work(job.progress, job.task) if job and job.request == Request() else None
    if work and not work.task.result:
        return _waiting(work, "runs.retry", "Try again")
    return render_template(
        "setup/done.html",
        run=load_run(space().tables.state, work.task.result) if work and work.task.result else None,
        status=status,
        crontab=crontab_line(space().home, status.plan) if status and not status.plan.scheduler else None,
        notes=_found().schedule_notes if status else [],
    )


def _found() -> Found:
    found: Found = current_app.extensions.setdefault("setup", Found())
    return found


def _start(earlier: Work[Result] | None, work: Callable[[Workspace, Watcher], Result]) -> Work[Result]:
    """A double click starts it once."""
    if earlier and earlier.task.running:
        return earlier
    progress, workspace = RunProgress(), dashboard().open()
    return Work(progress, Task(lambda: work(workspace, progress.watch)))


def _waiting(work: Work[Result] | None, start: str, label: str) -> str:
    """For a step with no result: it is under way, has failed, or has not been started."""
    return render_template("setup/waiting.html", work=work, start=url_for(start), label=label)
