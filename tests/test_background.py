import threading
from concurrent.futures import CancelledError

import pytest

from newsdigest.background import InTurn, side_by_side


def test_work_side_by_side_keeps_its_order_and_its_limit():
    three, running, most = threading.Barrier(3), set(), []

    def square(number):
        running.add(number)
        most.append(len(running))
        three.wait(10)
        running.remove(number)
        return number**2

    assert side_by_side(square, range(9), 3) == [number**2 for number in range(9)]
    assert max(most) == 3


def test_a_failure_side_by_side_reaches_the_caller():
    with pytest.raises(ZeroDivisionError):
        side_by_side(lambda number: 1 / number, [2, 0, 1])


def test_jobs_in_turn_end_at_the_first_failure():
    jobs, done = InTurn(), []
    for number in (2, 1, 0, 4):
        jobs.add(lambda number=number: done.append(4 // number))

    with pytest.raises(ZeroDivisionError):
        jobs.finish()
    assert done == [2, 4]


def test_a_job_that_has_started_is_waited_for_and_the_next_never_starts():
    jobs, started, go_on = InTurn(), threading.Event(), threading.Event()
    first, second = jobs.add(lambda: started.set() or go_on.wait(10)), jobs.add(lambda: "ran")
    started.wait(10)

    jobs.check()
    jobs.stop()
    assert not first.done()
    go_on.set()
    jobs.stop(patiently=True)

    assert first.result(0) is True
    with pytest.raises(CancelledError):
        second.result(0)
