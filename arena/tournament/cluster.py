"""Sending batches to a Dask cluster. The bots' files travel with them."""

import logging
import time
from concurrent.futures import Future
from contextlib import ExitStack
from typing import Any
from uuid import uuid4

from arena.catalog import versions
from arena.errors import ArenaError, InputError
from arena.hosting.batches import Batch, PlayedBatch
from arena.hosting.launchers import Host
from arena.tournament import remote
from arena.tournament.executors import Executor

_CONNECT_SECONDS = 10
_DESERTED_SECONDS = 60

# As text, so that it also runs on a worker that has no Arena, or one too old to know the question.
_QUESTION = "__import__('arena.tournament.remote', fromlist=['']).introduce()"


class Cluster(Executor):
    def __init__(self, host: Host, address: str) -> None:
        super().__init__(host)
        if host.isolation == "none":
            raise InputError("--cluster needs isolation process or sandbox.")
        try:
            from distributed import Client
        except ImportError:
            raise ArenaError(
                "--cluster needs Dask: install Arena with the extra [cluster]."
            ) from None
        self._address, self._bundles = address, dict[str, Any]()
        self._job = remote.Job(
            uuid4().hex, remote.version(), host.rules, host.limits, host.isolation
        )
        logging.getLogger("distributed").setLevel(logging.CRITICAL)
        try:
            self._client = Client(address, timeout=_CONNECT_SECONDS, set_as_default=False)
        except (OSError, ValueError, TypeError, RuntimeError) as error:
            unset = "ssl_context" in str(error)
            cause = "the DASK_DISTRIBUTED__COMM__TLS settings are missing" if unset else error
            raise ArenaError(f"No Dask scheduler can be reached at {address}: {cause}") from None
        with ExitStack() as undo:
            undo.callback(self._client.close)
            self._meet_workers()
            undo.pop_all()
        self._executor = self._client.get_executor(pure=False)
        self._last_staffed = time.monotonic()

    def submit(self, batch: Batch) -> Future[PlayedBatch]:
        digests = sorted({bot.source.digest for bot in batch.seated if bot.source.in_folder})
        for digest in digests:
            if digest not in self._bundles:
                # As a task's result, not scattered data, so that it outlives a dead worker.
                packed = remote.pack(self._host.snapshot(digest))
                self._bundles[digest] = self._client.submit(bytes, packed, pure=False)
        bundles = [self._bundles[digest] for digest in digests]
        sent = self._executor.submit(
            remote.play, remote.Parcel(self._job, batch, digests), *bundles
        )
        result: Future[PlayedBatch] = Future()
        sent.add_done_callback(lambda done: self._relay(done, result))
        return result

    def check(self) -> None:
        try:
            threads = sum(self._client.nthreads().values()) if self._client.scheduler else 0
        except (OSError, RuntimeError):
            threads = 0
        if threads:
            self.capacity, self._last_staffed = 2 * threads + 2, time.monotonic()
        elif time.monotonic() - self._last_staffed > _DESERTED_SECONDS:
            raise ArenaError(f"The cluster at {self._address} has no workers. Run again to resume.")

    def close(self) -> None:
        self._client.close()

    def _meet_workers(self) -> None:
        try:
            self._client.wait_for_workers(1, timeout=_DESERTED_SECONDS)
        except TimeoutError:
            raise ArenaError(f"The scheduler at {self._address} has no workers.") from None
        answers = self._client.run(eval, _QUESTION, {}, on_error="return")
        for worker, answer in answers.items():
            theirs = answer[0] if isinstance(answer, tuple | list) else "no such Arena"
            remote.check_version(f"The worker {worker}", theirs, self._job.version)
        self.environment = tuple(
            sorted({each[1] for each in answers.values()} - {versions.packages()})
        )
        self.check()

    def _relay(self, done: Future[PlayedBatch], result: Future[PlayedBatch]) -> None:
        try:
            result.set_result(done.result())
        except ArenaError as error:
            result.set_exception(error)
        except BaseException as error:
            message = f"The cluster at {self._address} failed: {error!r}. Run again to resume."
            result.set_exception(ArenaError(message))
