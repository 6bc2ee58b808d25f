"""Where a run's tasks are done on this machine.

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
from arena.hosting.process import can_fork, environment, python_command
from arena.hosting.spawning import APART
from arena.news import note
from arena.tournament.worker import HUNG_UP, Task, Worker, serve

Result = TypeVar("Result")

_SPARE_FILES = 64


class Executor:
    """Does each task at once, in the calling thread, where a debugger can reach it."""

    size = 1
    """How many tasks can be under way at the same time."""
    capacity = 1
    """How many are worth having submitted."""
    environment: tuple[str, ...] = ()
    """Whatever else decides a match, besides what this machine has installed."""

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
        """Raise if what is under way can never finish."""

    def close(self) -> None:
        """Drop what is under way."""


@dataclass(frozen=True)
class _WorkerProcess:
    tasks: IO[bytes]
    results: IO[bytes]
    process: psutil.Process


class Processes(Executor):
    """A process for each worker, and a thread here that waits for it.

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
        self._threads, self._lock = ThreadPoolExecutor(self.size), threading.Lock()
        self._closed, self._has_begun, self._field = False, False, (entrants, players)

    def submit(self, method: Callable[..., Result], *arguments: object) -> Future[Result]:
        """The first task starts the workers, so a run with nothing to do has none."""
        if not self._has_begun:
            self._has_begun, forks = True, can_fork() and threading.active_count() == 1
            if forks:
                self._worker.launcher.prepare_to_fork(self._field[0])
            self._worker.warm_up(*self._field)
            for _ in range(self.size if forks else 0):
                self._idle.put(self._fork())
        return self._threads.submit(self._call, (method, arguments))

    def close(self) -> None:
        self._threads.shutdown(wait=False, cancel_futures=True)
        with self._lock:
            self._closed = True
        for each in self._started:
            with suppress(OSError):
                each.tasks.close()
        processes = [each.process for each in self._started]
        for process in psutil.wait_procs(processes, timeout=5)[1]:
            process.kill()
            process.wait()
        self._threads.shutdown()
        for each in self._started:
            each.results.close()

    def _call(self, task: Task) -> Any:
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
        (their_tasks, tasks), (results, their_results) = os.pipe(), os.pipe()
        pid = os.fork()
        if pid == 0:
            gc.freeze()  # Or the collector would touch, and so copy, every page.
            others = (pipe.fileno() for w in self._started for pipe in (w.tasks, w.results))
            for fd in (tasks, results, *others):
                os.close(fd)
            serve(self._worker, os.fdopen(their_tasks, "rb"), os.fdopen(their_results, "wb"))
        os.close(their_tasks)
        os.close(their_results)
        pipes = os.fdopen(tasks, "wb"), os.fdopen(results, "rb")
        self._started.append(_WorkerProcess(*pipes, psutil.Process(pid)))
        return self._started[-1]

    def _spawn(self) -> _WorkerProcess:
        command, pipe = python_command("tournament.worker"), subprocess.PIPE
        with self._lock:
            if self._closed:
                raise ArenaError("The run is over.")
            process = psutil.Popen(command, env=environment(), stdin=pipe, stdout=pipe, **APART)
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
    """Each worker takes two of this process's open files."""
    if sys.platform == "win32":
        return workers
    import resource

    limit = resource.getrlimit(resource.RLIMIT_NOFILE)[0]
    most = max((limit - _SPARE_FILES) // 2, 1) if limit > 0 else workers
    if workers > most:
        note(f"The limit of {limit} open files allows {most} workers. `ulimit -n` raises it.")
    return min(workers, most)
