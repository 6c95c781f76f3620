"""Work on a thread of its own."""

import threading
import time
from collections import deque
from collections.abc import Callable, Iterable
from concurrent.futures import CancelledError, Future, wait
from functools import partial
from typing import Any, TypeVar

from newsdigest.errors import NewsdigestError

Input = TypeVar("Input")
Result = TypeVar("Result")

AT_ONCE = 4


def in_background(work: Callable[[], Result], name: str | None = None) -> Future[Result]:
    """On a daemon thread. A pool's would keep the process alive after Ctrl-C, for as long as the work hangs."""
    result: Future[Result] = Future()

    def run() -> None:
        try:
            result.set_result(work())
        except BaseException as error:  # whoever waits must hear of every way of failing
            result.set_exception(error)

    threading.Thread(target=run, name=name, daemon=True).start()
    return result


def side_by_side(work: Callable[[Input], Result], inputs: Iterable[Input], at_once: int = AT_ONCE) -> list[Result]:
    """`map`, a few at a time, so that Python has something to do for one while the others wait for a model."""
    results: list[Result] = []
    pending: deque[Future[Result]] = deque()
    for each in inputs:
        if len(pending) == at_once:
            results.append(pending.popleft().result())
        pending.append(in_background(partial(work, each)))
    return results + [each.result() for each in pending]


class InTurn:
    """Jobs that run in the background, one after another. None starts after one has failed, or after `stop`."""

    def __init__(self) -> None:
        self._jobs: list[Future[Any]] = []
        self._stopped = threading.Event()

    def add(self, work: Callable[[], Result], *, after: Iterable[Future[Any]] = ()) -> Future[Result]:
        self._jobs = [job for job in self._jobs if not job.done() or job.exception()]  # results may be large
        before = [*self._jobs[-1:], *after]

        def in_turn() -> Result:
            for job in before:
                job.result()
            if self._stopped.is_set():
                raise CancelledError
            return work()

        job = in_background(in_turn)
        self._jobs.append(job)
        return job

    def check(self) -> None:
        """Raises if a job has failed so far."""
        for job in filter(Future.done, self._jobs):
            job.result()

    def finish(self) -> None:
        wait(self._jobs)
        self.check()

    def stop(self, *, patiently: bool = False) -> None:
        """`patiently` waits for the job that has started."""
        self._stopped.set()
        if patiently:
            wait(self._jobs)


def result_by(pending: Future[Result], timeout: float, started: float | None = None) -> Result:
    """Wait until `timeout` seconds after `started`, a time on the monotonic clock, or after now."""
    spent = 0 if started is None else time.monotonic() - started
    if not wait([pending], max(timeout - spent, 0)).done:
        raise NewsdigestError(f"it did not answer within {timeout:g} s")
    return pending.result()
