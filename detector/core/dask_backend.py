"""joblib's link to a Dask cluster.

joblib's own Dask backend waits for ever on a task that Dask gives up on, and runs everything
locally while the cluster has a single thread. This one does neither.
"""

import logging
from collections.abc import Callable, Iterator
from concurrent.futures import CancelledError, Future
from contextlib import contextmanager
from typing import Any

from distributed import Client, KilledWorker
from joblib import ParallelBackendBase

from detector.core.errors import DetectorError

CONNECT_SECONDS = 10
FIRST_WORKER_SECONDS = 60

_log = logging.getLogger("detector")


@contextmanager
def connect(address: str) -> Iterator[Client]:
    """A client of the scheduler at `address`, once that has a worker."""
    if not address.strip():
        raise DetectorError("the scheduler's address is empty; give one like tcp://HOST:8786")
    # On losing its scheduler the client logs pages of tracebacks, which our one line replaces.
    logging.getLogger("distributed.client").setLevel(logging.CRITICAL)
    try:
        client = Client(address, timeout=CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError, RuntimeError, TypeError) as error:
        cause = str(error).partition("\n")[0]
        raise DetectorError(f"{address}: cannot reach a Dask scheduler: {cause}") from error
    with client:
        if not client.nthreads():
            _log.info("Waiting for a worker to join %s.", address)
            try:
                client.wait_for_workers(1, timeout=FIRST_WORKER_SECONDS)
            except TimeoutError:
                raise DetectorError(f"{address}: has no worker; start `dask worker`") from None
        threads = client.nthreads()
        _log.info("Cluster: %d workers, %d threads.", len(threads), sum(threads.values()))
        yield client


class DaskBackend(ParallelBackendBase):
    """Each task carries its own inputs, so Dask can run it again when a worker dies."""

    supports_retrieve_callback = True

    def __init__(self, client: Client) -> None:
        super().__init__(nesting_level=0)
        self._address = client.scheduler.address
        self._executor = client.get_executor(pure=False)
        self._client = client

    def effective_n_jobs(self, n_jobs: int) -> int:
        with self._explained():
            # With one job, joblib would pass the backend by.
            return max(sum(self._client.nthreads().values()), 2)

    def submit(self, func: Callable[[], Any], callback: Callable[[Future], None]) -> Future:
        try:
            future = self._executor.submit(func)
        except Exception as error:
            # joblib submits from callbacks, where nobody would see a raised error.
            future = Future()
            future.set_exception(error)
        future.add_done_callback(callback)
        return future

    def retrieve_result_callback(self, out: Future) -> Any:
        with self._explained():
            return out.result()

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except KilledWorker as error:
            cause = "one task killed every worker that tried it; they may need more memory"
            raise DetectorError(f"{self._address}: {cause}") from error
        except (CancelledError, OSError) as error:
            raise DetectorError(f"{self._address}: lost the scheduler") from error
        except Exception as error:
            cause = str(error).partition("\n")[0]
            raise DetectorError(f"{self._address}: the cluster failed: {cause}") from error
