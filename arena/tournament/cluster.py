"""Sending tasks to a Dask cluster. The bots' files travel with them."""

import logging
import time
import warnings
from collections import Counter
from collections.abc import Callable, Iterator
from concurrent.futures import Future
from contextlib import ExitStack, contextmanager, suppress
from typing import Any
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
    def __init__(self, worker: Worker, address: str) -> None:
        super().__init__(worker)
        if worker.launcher.in_this_process:
            raise InputError(f"{argument('cluster')} needs isolation process, sandbox or wasm.")
        try:
            from distributed import Client
        except ImportError:
            raise ArenaError(
                f"{argument('cluster')} needs Dask: install Arena with the extra [cluster]."
            ) from None
        self._address, self._bundle_with = address, dict[str, Any]()
        self._threads: dict[str, int] = {}
        self._under_way: dict[Future[Any], str] = {}
        hosting = worker.launcher.hosting
        settings = (
            hosting.rules,
            hosting.limits,
            hosting.isolation,
            worker.launcher.runtime,
            worker.analysis,
        )
        self._terms = remote.RunTerms(uuid4().hex, remote.version(), *settings)
        for name in list(logging.root.manager.loggerDict):  # They would print tracebacks.
            if name.startswith(("distributed", "tornado")):
                logging.getLogger(name).setLevel(logging.CRITICAL)
        try:
            self._client = Client(address, timeout=_CONNECT_SECONDS, set_as_default=False)
        except (OSError, ValueError, TypeError, RuntimeError) as error:
            unset = "ssl_context" in str(error)
            cause = "the DASK_DISTRIBUTED__COMM__TLS settings are missing" if unset else error
            raise ArenaError(f"No Dask scheduler can be reached at {address}: {cause}") from None
        with ExitStack() as undo, self._explained():
            undo.callback(self.close)
            self._check_workers()
            undo.pop_all()

    def submit(self, method: Callable[..., Result], *arguments: object) -> Future[Result]:
        bots = arguments[0].players if isinstance(arguments[0], Batch) else ()
        request = remote.Request(self._terms, (method, arguments), bots)
        digests = sorted({bot.source.digest for bot in bots if bot.source.in_folder})
        result: Future[Result] = Future()
        with self._explained():
            bundles = {bundle for digest in digests for bundle in self._bundles_of(digest)}
            executor = self._client.get_executor(
                pure=False, workers=self._choose_worker(result), allow_other_workers=True
            )
            sent = executor.submit(remote.do, request, *bundles)
        sent.add_done_callback(lambda done: self._relay(done, result))
        return result

    def check(self) -> None:
        with self._explained():
            self._threads = self._client.nthreads()
        threads = sum(self._threads.values())
        if threads:
            self.size, self.capacity = threads, 2 * threads + 2
            self._last_had_workers = time.monotonic()
        elif time.monotonic() - self._last_had_workers > _NO_WORKERS_SECONDS:
            raise Interrupted(f"The cluster at {self._address} has no workers.")

    def close(self) -> None:
        with suppress(Exception):  # The scheduler may be gone.
            self._client.close(timeout=_CONNECT_SECONDS)

    def _choose_worker(self, task: Future[Any]) -> str | None:
        """The least busy. Dask would prefer those that have the files, and leave newcomers idle."""
        self._under_way = {each: at for each, at in self._under_way.items() if not each.done()}
        if not self._threads:
            return None
        load = Counter(self._under_way.values())
        self._under_way[task] = min(self._threads, key=lambda at: load[at] / self._threads[at])
        return self._under_way[task]

    def _bundles_of(self, digest: str) -> Iterator[Any]:
        """Each file is sent once, however many bots share it."""
        snapshot = self._worker.launcher.hosting.snapshot
        for names in snapshot.parts_of(digest):
            unsent = [name for name in names if name not in self._bundle_with]
            if unsent:
                # As a task's result, not scattered data, so that it outlives a dead worker.
                with warnings.catch_warnings(action="ignore", category=UserWarning):
                    bundle = self._client.submit(bytes, snapshot.pack(unsent), pure=False)
                self._bundle_with |= dict.fromkeys(unsent, bundle)
            yield from (self._bundle_with[name] for name in names)

    def _check_workers(self) -> None:
        try:
            self._client.wait_for_workers(1, timeout=_NO_WORKERS_SECONDS)
        except TimeoutError:
            raise ArenaError(f"The scheduler at {self._address} has no workers.") from None
        answers = self._client.run(eval, _QUESTION, {}, on_error="return")
        for worker, answer in answers.items():
            theirs = answer[0] if isinstance(answer, tuple | list) else "no such Arena"
            remote.check_version(f"The worker {worker}", theirs, self._terms.version)
        installed = {each[1] for each in answers.values()}
        self.environment = tuple(sorted(installed - {fingerprints.packages()}))
        self._last_had_workers = time.monotonic()
        self.check()

    def _relay(self, done: Future[Result], result: Future[Result]) -> None:
        try:
            with self._explained():
                result.set_result(done.result())
        except ArenaError as error:
            result.set_exception(error)

    @contextmanager
    def _explained(self) -> Iterator[None]:
        """Dask raises all kinds of error when it loses its scheduler."""
        try:
            yield
        except (ArenaError, KeyboardInterrupt):
            raise
        except BaseException as error:
            cause = f"{type(error).__name__}: {error}".splitlines()[0].removesuffix(": ")
            raise Interrupted(
                f"The cluster at {self._address} failed, or its scheduler is gone ({cause})."
            ) from None
