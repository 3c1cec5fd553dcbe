"""A real scheduler and real worker processes, on loopback."""

import itertools
import os
import signal
import socket
import time

import numpy as np
import pytest

from detector import Config, evaluate, load_dataset, train
from detector.core.errors import DetectorError
from detector.core.parallel import cluster, each
from detector.demo import render_clip, write_mot
from tests.clusters import local_cluster


@pytest.fixture(scope="module")
def running_cluster():
    with local_cluster(2, threads_per_worker=1) as running:
        yield running


@pytest.fixture
def dask_cluster(running_cluster):
    """Dask replaces the workers that earlier tests killed."""
    running_cluster.wait_for_workers(2, timeout=60)
    return running_cluster


def test_work_is_shared_out_only_inside_the_block(dask_cluster):
    def process(_):
        time.sleep(0.01)
        return os.getpid()

    with cluster(dask_cluster.scheduler_address):
        assert set(each(process, range(30))) == {w.pid for w in dask_cluster.workers.values()}
    assert set(each(process, range(4))) == {os.getpid()}


def test_a_cluster_trains_the_same_model_though_a_worker_is_killed(
    dask_cluster, tmp_path, monkeypatch
):
    from detector.core.dask_backend import DaskBackend

    dataset = load_dataset(write_mot(render_clip(5, size=(320, 240), step=30), tmp_path))
    config = Config().updated(stages=Config().stages[:2], training={"rounds": 1})
    local = train(dataset, config)

    results, retrieve = itertools.count(1), DaskBackend.retrieve_result_callback

    def kill_part_way(backend, future):
        if next(results) == 10:  # in the first round of mining
            os.kill(dask_cluster.workers[0].pid, signal.SIGKILL)
        return retrieve(backend, future)

    monkeypatch.setattr(DaskBackend, "retrieve_result_callback", kill_part_way)
    with cluster(dask_cluster.scheduler_address):
        remote = train(dataset, config)
        assert next(results) > 10
        scores = evaluate(remote, dataset).scores

    assert remote.card == local.card
    for ours, theirs in zip(local.stages, remote.stages, strict=True):
        assert np.array_equal(ours.weights, theirs.weights)
        assert np.array_equal(ours.biases, theirs.biases)
    assert np.array_equal(scores, evaluate(local, dataset).scores)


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
