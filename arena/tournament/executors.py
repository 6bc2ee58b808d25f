"""Where batches are played on this machine."""

from collections import deque
from concurrent.futures import Future, ThreadPoolExecutor

from arena.hosting.batches import Batch, PlayedBatch
from arena.hosting.host import Host
from arena.hosting.machine import keep_to, usable_cores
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
    """A worker is a thread: bots think in their own processes, and the referee frees the GIL.

    A worker and its bots take turns, and waking another core for each turn costs several times
    what the message does. So while there is a batch for every core, each keeps to its own.
    """

    def __init__(self, host: Host) -> None:
        super().__init__(host)
        self.capacity = 2 * host.workers + 2
        self._pool = ThreadPoolExecutor(host.workers)
        self._cores = usable_cores()
        self._free_cores = deque(self._cores)
        self._under_way: list[Future[PlayedBatch]] = []

    def submit(self, batch: Batch) -> Future[PlayedBatch]:
        self._under_way = [future for future in self._under_way if not future.done()]
        crowded = len(self._under_way) >= self._host.workers == len(self._cores)
        play = self._play_on_one_core if crowded else play_batch
        self._under_way.append(self._pool.submit(play, self._host, batch))
        return self._under_way[-1]

    def _play_on_one_core(self, host: Host, batch: Batch) -> PlayedBatch:
        core = self._free_cores.pop()
        try:
            keep_to([core])
            return play_batch(host, batch)
        finally:
            keep_to(self._cores)
            self._free_cores.append(core)

    def close(self) -> None:
        self._host.dismiss(self._pool)


def executor_for(host: Host, cluster: str | None) -> Executor:
    if cluster:
        from arena.tournament.cluster import Cluster

        return Cluster(host, cluster)
    return Executor(host) if host.isolation == "none" else Threads(host)
