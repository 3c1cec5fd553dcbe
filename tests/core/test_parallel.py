import itertools
import signal
import threading
import time
import warnings
from concurrent.futures import wait
from functools import partial

import numpy as np
import pytest
from threadpoolctl import threadpool_info, threadpool_limits

from detector.core.errors import DetectorError
from detector.core.parallel import Stop, Turns, cluster, each, in_background, merged, serial_blas


@pytest.mark.parametrize("workers", [None, 1, 3])
@pytest.mark.parametrize("count", [0, 1, 36, 200])
def test_results_keep_their_order(workers, count):
    def uneven(number):
        time.sleep(0.001 * (number % 7 == 0))
        return number**2

    assert list(each(uneven, range(count), workers=workers)) == [n**2 for n in range(count)]


@pytest.mark.parametrize("workers", [0, -5])
def test_no_workers_is_refused(workers):
    with pytest.raises(DetectorError, match="1 or more"):
        list(each(str, range(3), workers=workers))


def test_workers_run_at_the_same_time():
    meeting = threading.Barrier(3, timeout=30)
    assert sorted(each(lambda _: meeting.wait(), range(3), workers=3)) == [0, 1, 2]


def test_a_slow_caller_holds_the_workers_back_and_may_stop_quietly():
    endless = itertools.count()
    results = each(str, endless, workers=2)
    with warnings.catch_warnings(action="error"):
        assert next(results) == "0"
        time.sleep(0.1)
        results.close()
    assert next(endless) <= 25


@pytest.mark.parametrize("workers", [1, 2])
def test_an_error_waits_for_earlier_results(workers):
    def invert(number):
        time.sleep(0.05 * (number == 1))
        return 1 / number

    def cut_short():
        yield from (1, 2)
        raise EOFError

    for items, error in (([1, 2, 0, "x"], ZeroDivisionError), (cut_short(), EOFError)):
        results = each(invert, items, workers=workers)
        assert [next(results), next(results)] == [1, 0.5]
        with pytest.raises(error):
            next(results)


def test_loops_side_by_side_leave_blas_alone():
    def blas_threads():
        np.ones((2, 2)) @ np.ones(2)
        return {pool["num_threads"] for pool in threadpool_info() if pool["user_api"] == "blas"}

    with threadpool_limits(2):
        before = blas_threads()
        for _ in zip(each(abs, range(3), workers=2), each(abs, range(3), workers=2), strict=True):
            assert blas_threads() == before
        with serial_blas():
            assert blas_threads() <= {1}
        assert blas_threads() == before


def test_turns_are_taken_in_order_and_no_more_at_once_than_allowed():
    turns, order = Turns(1), []

    def work(name):
        for _ in range(5):
            with turns.take():
                order.append(name)
                time.sleep(0.005)
                order.append(name)

    with turns.take():
        working = [in_background(partial(work, name)) for name in "abc"]
        while len(turns._queue) < 4:
            time.sleep(0.001)
    wait(working)
    assert order[::2] == order[1::2] and set(order[:6]) == set("abc")


@pytest.mark.parametrize("end", ["leave", "error", "ctrl-c"])
def test_merged_lanes_finish_their_work_however_the_loop_ends(end):
    stop, finished, got = Stop(), [], []

    def lane(name):
        for step in itertools.takewhile(lambda _: not stop, itertools.count()):
            if (name, step, end) == ("a", 5, "error"):
                raise EOFError
            if (name, step, end) == ("a", 5, "ctrl-c"):
                signal.raise_signal(signal.SIGINT)
            yield name, step
            time.sleep(0.001)
        yield name, "last"
        finished.append(name)

    values = merged([lane("a"), lane("b")], stop)
    if end == "leave":
        next(values)
        values.close()
    else:
        with pytest.raises(EOFError if end == "error" else KeyboardInterrupt):
            got.extend(values)
        assert ("b", "last") in got
    assert sorted(finished) == (["b"] if end == "error" else ["a", "b"])


def test_no_progress_bar_without_a_terminal(capsys):
    with cluster(None):
        assert list(each(abs, [-1], "Working")) == [1]
    assert capsys.readouterr() == ("", "")
