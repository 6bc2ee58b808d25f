"""Sending tasks to a Dask cluster. The bots' files travel with them."""

import logging
import time
import warnings
from collections import Counter
from collections.abc import Callable, Iterator
from concurrent.futures import Future
from contextlib import ExitStack, contextmanager, suppress
from ipaddress import ip_address
from typing import Any
from urllib.parse import urlsplit
from uuid import uuid4

from arena.arguments import argument
from arena.entrants import fingerprints
from arena.errors import ArenaError, InputError, Interrupted
from arena.hosting.batches import Batch
from arena.tournament import remote
from arena.tournament.executors import Executor, Result
from arena.tournament.worker import Worker

_CONNECT_SECONDS = 10
_NO_WORKERS_SECONDS = 60

# As text, so that it also runs on a worker that has no Arena, or one too old to know the question.
_QUESTION = "__import__('arena.tournament.remote', fromlist=['']).introduce()"


class Cluster(Executor):
    """An executor that has the workers of a Dask cluster do the tasks."""

    def __init__(self, worker: Worker, address: str) -> None:
        """Connect to the Dask scheduler at `address`, and check that its workers can be used."""
        super().__init__(worker)
        if worker.launcher.in_this_process:
            raise InputError(f"{argument('cluster')} needs isolation process, sandbox or wasm.")
        try:
            from distributed import Client
        except ImportError:
            raise ArenaError(
                f"{argument('cluster')} needs Dask: install Arena with the extra [cluster]."
            ) from None
        _refuse_plain_text(address, "scheduler")
        self._address = address
        self._bundle_by_file: dict[str, Any] = {}
        self._threads_by_worker: dict[str, int] = {}
        self._worker_by_task: dict[Future[Any], str] = {}
        hosting = worker.launcher.hosting
        self._terms = remote.RunTerms(
            id=uuid4().hex,
            version=remote.version(),
            rules=hosting.rules,
            limits=hosting.limits,
            isolation=hosting.isolation,
            runtime=worker.launcher.runtime,
            analysis=worker.analysis,
        )
        _silence_dask()
        try:
            self._client = Client(address, timeout=_CONNECT_SECONDS, set_as_default=False)
        except (OSError, ValueError, TypeError, RuntimeError) as error:
            lacks_tls = "ssl_context" in str(error)
            cause = "the DASK_DISTRIBUTED__COMM__TLS settings are missing" if lacks_tls else error
            raise ArenaError(f"No Dask scheduler can be reached at {address}: {cause}") from None
        with ExitStack() as undo, self._explaining_errors():
            undo.callback(self.close)
            self._check_workers()
            undo.pop_all()

    def submit(self, method: Callable[..., Result], *arguments: object) -> Future[Result]:
        """Have a worker of the cluster call a method of `Worker`, and send it any bots' files."""
        bots = arguments[0].players if isinstance(arguments[0], Batch) else ()
        remote_task = remote.RemoteTask(self._terms, (method, arguments), bots)
        digests = sorted({bot.source.digest for bot in bots if bot.source.in_folder})
        result: Future[Result] = Future()
        with self._explaining_errors():
            bundles = {bundle for digest in digests for bundle in self._bundles_of(digest)}
            executor = self._client.get_executor(
                pure=False, workers=self._choose_worker(result), allow_other_workers=True
            )
            sent = executor.submit(remote.do_task, remote_task, *bundles)
        sent.add_done_callback(lambda done: self._relay(done, result))
        return result

    def check(self) -> None:
        """Update `size` and `capacity` from the cluster's threads, which come and go.

        Raise `Interrupted` if the cluster has had no workers for `_NO_WORKERS_SECONDS`.
        """
        with self._explaining_errors():
            self._threads_by_worker = self._client.nthreads()
        for address in self._threads_by_worker:
            _refuse_plain_text(address, "worker")
        threads = sum(self._threads_by_worker.values())
        if threads:
            self.size = threads
            self.capacity = 2 * threads + 2
            self._last_had_workers = time.monotonic()
        elif time.monotonic() - self._last_had_workers > _NO_WORKERS_SECONDS:
            raise Interrupted(f"The cluster at {self._address} has no workers.")

    def close(self) -> None:
        with suppress(Exception):  # The scheduler may be gone.
            self._client.close(timeout=_CONNECT_SECONDS)

    def _choose_worker(self, task: Future[Any]) -> str | None:
        """Assign the task to the least busy worker, and return that worker's address.

        Dask would prefer the workers that have the files, and leave newcomers idle.
        """
        self._worker_by_task = {
            other: worker for other, worker in self._worker_by_task.items() if not other.done()
        }
        threads = self._threads_by_worker
        if not threads:
            return None
        load = Counter(self._worker_by_task.values())
        least_busy = min(threads, key=lambda worker: load[worker] / threads[worker])
        self._worker_by_task[task] = least_busy
        return least_busy

    def _bundles_of(self, digest: str) -> Iterator[Any]:
        """Yield the bundles that hold a bot's files, sending those files that are not yet sent.

        Each file is sent once, however many bots share it.
        """
        snapshot = self._worker.launcher.hosting.snapshot
        for names in snapshot.parts_of(digest):
            unsent = [name for name in names if name not in self._bundle_by_file]
            if unsent:
                # As a task's result, not scattered data, so that it outlives a dead worker.
                with warnings.catch_warnings(action="ignore", category=UserWarning):
                    bundle = self._client.submit(bytes, snapshot.pack(unsent), pure=False)
                self._bundle_by_file |= dict.fromkeys(unsent, bundle)
            yield from (self._bundle_by_file[name] for name in names)

    def _check_workers(self) -> None:
        """Wait for a worker, check every worker's version, and note what they have installed."""
        try:
            self._client.wait_for_workers(1, timeout=_NO_WORKERS_SECONDS)
        except TimeoutError:
            raise ArenaError(f"The scheduler at {self._address} has no workers.") from None
        answers = self._client.run(eval, _QUESTION, {}, on_error="return")
        for worker, answer in answers.items():
            theirs = answer[0] if isinstance(answer, tuple | list) else "no such Arena"
            remote.check_version(f"The worker {worker}", theirs, self._terms.version)
        installed = {packages for _, packages in answers.values()}
        self.environment = tuple(sorted(installed - {fingerprints.packages()}))
        self._last_had_workers = time.monotonic()
        self.check()

    def _relay(self, done: Future[Result], result: Future[Result]) -> None:
        """Pass the result or the error of Dask's future on to the one that `submit` returned."""
        try:
            with self._explaining_errors():
                result.set_result(done.result())
        except ArenaError as error:
            result.set_exception(error)

    @contextmanager
    def _explaining_errors(self) -> Iterator[None]:
        """Turn Dask's errors within the block into `Interrupted`.

        Nearly every kind is caught, since Dask raises all kinds when it loses its scheduler.
        """
        try:
            yield
        except (ArenaError, KeyboardInterrupt):
            raise
        except BaseException as error:
            cause = f"{type(error).__name__}: {error}".splitlines()[0].removesuffix(": ")
            raise Interrupted(
                f"The cluster at {self._address} failed, or its scheduler is gone ({cause})."
            ) from None


def _refuse_plain_text(address: str, role: str) -> None:
    """Raise `InputError` if a scheduler or a worker is on another machine, and has no TLS.

    If Dask's own setting on encryption is given, it decides, whichever way it is set.
    """
    import dask.config

    if dask.config.get("distributed.comm.require-encryption", None) is not None:
        return
    scheme, _, place = address.rpartition("://")
    if scheme in ("tls", "wss", "inproc") or _is_on_this_machine(place):
        return
    raise InputError(
        f"The {role} at {address} is not on loopback, and has no TLS. Anyone on the network could "
        "read the bots and the dice, and run code on the cluster. Start the cluster with TLS, and "
        "give a tls:// address. If you trust everyone on the network, set "
        "DASK_DISTRIBUTED__COMM__REQUIRE_ENCRYPTION=False instead."
    )


def _is_on_this_machine(place: str) -> bool:
    """Whether a `host:port` is on loopback."""
    with suppress(ValueError):
        host = urlsplit(f"//{place}").hostname or ""
        return host == "localhost" or ip_address(host).is_loopback
    return False


def _silence_dask() -> None:
    """Keep the loggers of Dask and Tornado from printing tracebacks."""
    for name in list(logging.root.manager.loggerDict):
        if name.startswith(("distributed", "tornado")):
            logging.getLogger(name).setLevel(logging.CRITICAL)
