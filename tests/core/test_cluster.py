"""A real scheduler and real worker processes, on loopback."""

import logging
import os
import signal
import socket
import time

import pytest

from detector.core.errors import DetectorError
from detector.core.parallel import cluster, each


@pytest.fixture(scope="module")
def running_cluster():
    distributed = pytest.importorskip("distributed", reason="the dask extra is not installed")
    with distributed.LocalCluster(
        n_workers=2,
        threads_per_worker=1,
        host="127.0.0.1",
        dashboard_address="127.0.0.1:0",
        scheduler_kwargs={"dashboard": False},
        silence_logs=logging.CRITICAL,
    ) as running:
        yield running


@pytest.fixture
def dask_cluster(running_cluster):
    """Dask replaces the workers that earlier tests killed."""
    running_cluster.wait_for_workers(2, timeout=60)
    return running_cluster


def test_a_killed_worker_changes_no_result(dask_cluster):
    def square(number):
        time.sleep(0.01)
        return number**2, os.getpid()

    squares, workers = [], set()
    with cluster(dask_cluster.scheduler_address):
        for result, worker in each(square, range(100)):
            squares.append(result)
            workers.add(worker)
            if len(squares) == 30:
                assert len(workers) == 2
                os.kill(worker, signal.SIGKILL)
    assert squares == [number**2 for number in range(100)]
    assert os.getpid() not in workers
    assert set(each(lambda _: os.getpid(), range(4))) == {os.getpid()}


def test_errors_come_back_from_the_workers(dask_cluster):
    def refuse(name):
        raise DetectorError(f"{name}: not an image")

    with cluster(dask_cluster.scheduler_address):
        with pytest.raises(DetectorError, match=r"^a\.jpg: not an image$"):
            list(each(refuse, ["a.jpg", "b.jpg"]))
        with socket.socket() as unsendable, pytest.raises(DetectorError, match="cluster failed"):
            list(each(str, [*range(10), unsendable]))
        assert list(each(str, range(3))) == ["0", "1", "2"]


def test_a_task_that_kills_its_workers_is_an_error_and_not_a_hang(dask_cluster, monkeypatch):
    monkeypatch.setattr(dask_cluster.scheduler, "allowed_failures", 0)
    with cluster(dask_cluster.scheduler_address), pytest.raises(DetectorError, match="killed"):
        list(each(os._exit, [1]))


def test_a_scheduler_that_cannot_be_reached_is_named(monkeypatch):
    pytest.importorskip("distributed")
    monkeypatch.setattr("detector.core.dask_backend.CONNECT_SECONDS", 0.2)
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        address = f"tcp://127.0.0.1:{deaf.getsockname()[1]}"
        with pytest.raises(DetectorError, match=f"{address}: cannot reach"), cluster(address):
            pass
