import itertools
import threading
import time
import warnings

import numpy as np
import pytest
from threadpoolctl import threadpool_info, threadpool_limits

from detector.core.errors import DetectorError
from detector.core.parallel import cluster, each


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


def test_blas_has_one_thread_only_while_work_runs():
    def blas_threads(_=None):
        np.ones((2, 2)) @ np.ones(2)
        return {pool["num_threads"] for pool in threadpool_info() if pool["user_api"] == "blas"}

    with threadpool_limits(2):
        before = blas_threads()
        assert all(threads <= {1} for threads in each(blas_threads, range(2), workers=2))
        assert blas_threads() == before


def test_no_progress_bar_without_a_terminal(capsys):
    with cluster(None):
        assert list(each(abs, [-1], "Working")) == [1]
    assert capsys.readouterr() == ("", "")
