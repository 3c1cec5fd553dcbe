import logging

import pytest


def local_cluster(workers=1, **options):
    """A real scheduler and worker processes, on loopback. Without Dask, the test is skipped."""
    distributed = pytest.importorskip("distributed", reason="the dask extra is not installed")
    return distributed.LocalCluster(
        n_workers=workers,
        host="127.0.0.1",
        dashboard_address="127.0.0.1:0",
        scheduler_kwargs={"dashboard": False},
        silence_logs=logging.CRITICAL,
        **options,
    )
