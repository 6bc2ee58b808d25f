"""Where batches are played on this machine."""

from concurrent.futures import Future, ThreadPoolExecutor

from arena.hosting.batches import Batch, PlayedBatch
from arena.hosting.launchers import Host
from arena.hosting.table import play_batch


class Executor:
    """Plays each batch at once, in the calling thread, where a debugger can reach it."""

    capacity = 1
    """How many batches are worth having under way."""
    environment: tuple[str, ...] = ()
    """Whatever else decides a match, besides what this machine has installed."""

    def __init__(self, host: Host) -> None:
        self._host = host

    def submit(self, batch: Batch) -> Future[PlayedBatch]:
        future: Future[PlayedBatch] = Future()
        future.set_result(play_batch(self._host, batch))
        return future

    def check(self) -> None:
        """Raise if what is under way can never finish."""

    def close(self) -> None:
        """Drop what is under way."""


class Threads(Executor):
    """A worker is a thread: bots think in their own processes, and the referee frees the GIL."""

    def __init__(self, host: Host) -> None:
        super().__init__(host)
        self.capacity = 2 * host.workers + 2
        self._pool = ThreadPoolExecutor(host.workers)

    def submit(self, batch: Batch) -> Future[PlayedBatch]:
        return self._pool.submit(play_batch, self._host, batch)

    def close(self) -> None:
        self._host.dismiss(self._pool)


def executor_for(host: Host, cluster: str | None) -> Executor:
    if cluster:
        from arena.tournament.cluster import Cluster

        return Cluster(host, cluster)
    return Executor(host) if host.isolation == "none" else Threads(host)
