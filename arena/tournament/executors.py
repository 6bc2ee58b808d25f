"""The executors that do a run's tasks on this machine.

On Linux the workers are forked from the coordinator, unless it has other threads. Otherwise each is
a new interpreter that never imports the calling script. With isolation `none` the coordinator does
the tasks itself. A worker plays one batch at a time, because switching among more bots' processes
takes more CPU time than it saves.
"""

import gc
import os
import pickle
import queue
import subprocess
import sys
import threading
from collections.abc import Callable, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass
from typing import IO, Any, TypeVar

import psutil

from arena.errors import ArenaError, Interrupted
from arena.game.entrant import Entrant
from arena.hosting.process import APART, can_fork, environment, python_command
from arena.news import note
from arena.text import count
from arena.tournament.worker import HUNG_UP, Task, Worker, serve

Result = TypeVar("Result")

_SPARE_FILES = 64


class Executor:
    """The plainest executor does each task at once in this thread, where a debugger reaches it."""

    size = 1
    """How many tasks can be under way at the same time."""
    capacity = 1
    """How many unfinished tasks are enough to keep the workers busy."""
    environment: tuple[str, ...] = ()
    """Fingerprints of what other machines have installed, since that also decides a match."""

    def __init__(self, worker: Worker) -> None:
        self._worker = worker

    def submit(self, method: Callable[..., Result], *arguments: object) -> Future[Result]:
        """Have some worker call one of `Worker`'s methods."""
        future: Future[Result] = Future()
        try:
            future.set_result(method(self._worker, *arguments))
        except ArenaError as error:
            future.set_exception(error)
        return future

    def check(self) -> None:
        """Raise an error if the tasks that are under way can never finish."""

    def close(self) -> None:
        """Drop the tasks that are under way."""


@dataclass(frozen=True)
class _WorkerProcess:
    tasks: IO[bytes]
    results: IO[bytes]
    process: psutil.Process


class Processes(Executor):
    """An executor with a process for each worker, and a thread here that waits for each.

    On Linux they are forked, and so share the libraries and compiled code that are loaded already.
    Forking is not safe beside other threads, so then, and elsewhere, each is a new interpreter.
    """

    def __init__(
        self, worker: Worker, size: int, entrants: Sequence[Entrant], players: int
    ) -> None:
        super().__init__(worker)
        self.size = _within_file_limit(size)
        self.capacity = 2 * self.size + 2
        self._started: list[_WorkerProcess] = []
        self._idle: queue.SimpleQueue[_WorkerProcess] = queue.SimpleQueue()
        self._threads = ThreadPoolExecutor(self.size)
        self._lock = threading.Lock()
        self._closed = False
        self._has_begun = False
        self._entrants = entrants
        self._players = players

    def submit(self, method: Callable[..., Result], *arguments: object) -> Future[Result]:
        """Queue a task. The first one starts the workers, so a run with nothing to do has none."""
        if not self._has_begun:
            self._has_begun = True
            self._begin()
        return self._threads.submit(self._call, (method, arguments))

    def close(self) -> None:
        """Drop the queued tasks and end the workers. Any that takes over five seconds is killed."""
        self._threads.shutdown(wait=False, cancel_futures=True)
        with self._lock:
            self._closed = True
        for worker in self._started:
            with suppress(OSError):
                worker.tasks.close()
        processes = [worker.process for worker in self._started]
        _, still_running = psutil.wait_procs(processes, timeout=5)
        for process in still_running:
            process.kill()
            process.wait()
        self._threads.shutdown()
        for worker in self._started:
            worker.results.close()

    def _begin(self) -> None:
        """Load the compiled code, and fork the workers if that is safe.

        If it is not, `_call` spawns each worker when it is first needed.
        """
        will_fork = can_fork() and threading.active_count() == 1
        if will_fork:
            self._worker.launcher.prepare_to_fork(self._entrants)
        self._worker.warm_up(self._entrants, self._players)
        if will_fork:
            for _ in range(self.size):
                self._idle.put(self._fork())

    def _call(self, task: Task) -> Any:
        """Have an idle or a new worker do the task, and return its result or raise its error."""
        try:
            worker = self._idle.get_nowait()
        except queue.Empty:
            worker = self._spawn()
        try:
            _send(worker, task)
            result = pickle.load(worker.results)
        except HUNG_UP:
            raise Interrupted("A worker's process was killed.") from None
        self._idle.put(worker)
        if isinstance(result, Exception):
            raise result
        return result

    def _fork(self) -> _WorkerProcess:
        """Start a worker as a fork of this process, with a pipe in each direction."""
        their_tasks, our_tasks = os.pipe()
        our_results, their_results = os.pipe()
        pid = os.fork()
        if pid == 0:
            gc.freeze()  # Or the collector would touch, and so copy, every page.
            os.close(our_tasks)
            os.close(our_results)
            for other in self._started:
                os.close(other.tasks.fileno())
                os.close(other.results.fileno())
            serve(self._worker, os.fdopen(their_tasks, "rb"), os.fdopen(their_results, "wb"))
        os.close(their_tasks)
        os.close(their_results)
        started = _WorkerProcess(
            os.fdopen(our_tasks, "wb"), os.fdopen(our_results, "rb"), psutil.Process(pid)
        )
        self._started.append(started)
        return started

    def _spawn(self) -> _WorkerProcess:
        """Start a worker in a new interpreter, and send it the run's settings."""
        command = python_command("tournament.worker")
        with self._lock:
            if self._closed:
                raise ArenaError("The run is over.")
            process = psutil.Popen(
                command, env=environment(), stdin=subprocess.PIPE, stdout=subprocess.PIPE, **APART
            )
            started = _WorkerProcess(process.stdin, process.stdout, process)
            self._started.append(started)
        worker = self._worker
        with suppress(OSError):  # If it has died, its first task will say so.
            _send(started, (worker.launcher.hosting, worker.analysis, worker.reviewed))
        return started


def _send(worker: _WorkerProcess, message: object) -> None:
    worker.tasks.write(pickle.dumps(message))
    worker.tasks.flush()


def _within_file_limit(workers: int) -> int:
    """Return how many of the workers the limit on open files allows. Each takes two files."""
    if sys.platform == "win32":
        return workers
    import resource

    limit, _ = resource.getrlimit(resource.RLIMIT_NOFILE)
    if limit <= 0:  # There is no limit.
        return workers
    most = max((limit - _SPARE_FILES) // 2, 1)
    if workers > most:
        allowed = count(most, "worker")
        note(f"The limit of {limit} open files allows {allowed}. `ulimit -n` raises it.")
    return min(workers, most)
