"""Holding a bot in the guest to its limits, by counting fuel.

Telling the host of each move would take ten times as long as a plain bot's move. So requests are
first answered in one go, on no more fuel than one move may have. If that fails, a new instance
is given the same requests, which brings it to the same state, and then each move is watched.
"""

import math
import signal
import sys
import threading
from collections.abc import Callable
from concurrent.futures import Future
from dataclasses import dataclass, replace

from arena.game.faults import CRASH, KILLED, PROTOCOL, Fault
from arena.game.limits import Limits, sleep_limit
from arena.hosting.failures import BotProcessFailed, overran, used_up_pool
from arena.hosting.inside.child import LENGTH
from arena.hosting.inside.guest.serving import FOLDER, QUICK, WATCHED
from arena.hosting.inside.tracebacks import locate
from arena.hosting.link import Link, Reply, Stopped, Take
from arena.hosting.wasm.instance import FUEL_A_SECOND, Instance, Trapped
from arena.hosting.wasm.runtime import STACK_BYTES
from arena.text import printable

_QUICK_SECONDS, _QUICK_SECONDS_A_MOVE = 0.05, 0.0001
"""A bot that needs more than this for a request is slow enough to be watched."""
_MAX_KEPT_BYTES = 100_000_000
"""Of earlier requests."""
_MAX_RETRACED_SECONDS = 30
"""A timeout's line is found by running all again, and so only if that takes no longer."""
_TRACED_SECONDS = 0.5
_STACK_LOCK = threading.Lock()


@dataclass(frozen=True)
class _Request:
    data: bytes
    seconds: float
    moves: int
    pool: float
    """The seconds for all its games, or infinity while it loads."""
    way: str


class _Run:
    """An instance, and what it has used of its limits."""

    def __init__(self, instance: Instance) -> None:
        self.instance = instance
        self.loading: tuple[int, float] | None = None
        """The fuel and the sleep that loading took, once that is over."""
        self.moves = 0
        """How many have begun, of all the requests."""
        self.game: int | None = None
        self.is_pool_first = (False, False)
        """Whether the pool ends before this move's own limit: of fuel, and of sleep."""
        self.traced = math.inf
        """The number of the move whose lines to follow."""

    def serve(self, request: _Request) -> bytes:
        """Raises `Trapped`."""
        instance, last = self.instance, self.moves + request.moves + 1
        if self.loading is None and request.pool < math.inf:
            self.loading = instance.used, instance.asleep

        def begin_move(game: int) -> bool:
            if request.way == QUICK or self.moves >= last:  # It is the bot that says so.
                instance.charge()
                return False
            self.moves, self.game = self.moves + 1, game if game >= 0 else None
            is_traced = self.moves == self.traced
            self._allow(request, min(request.seconds, _TRACED_SECONDS if is_traced else math.inf))
            return is_traced

        instance.on_move, self.game = begin_move, None
        quick = _QUICK_SECONDS + request.moves * _QUICK_SECONDS_A_MOVE
        self._allow(request, min(request.seconds, quick if request.way == QUICK else math.inf))
        return instance.serve(request.way, request.data)

    def _allow(self, request: _Request, seconds: float) -> None:
        instance, (fuel_before, sleep_before) = self.instance, self.loading or (0, 0.0)
        fuel = seconds * FUEL_A_SECOND, fuel_before + request.pool * FUEL_A_SECOND - instance.used
        sleep = instance.asleep + sleep_limit(seconds), sleep_before + sleep_limit(request.pool)
        self.is_pool_first = fuel[1] < fuel[0], sleep[1] < sleep[0]
        instance.refuel(int(min(fuel)))
        instance.may_sleep = min(sleep)


class GuestLink(Link):
    is_repeatable = True

    def __init__(
        self,
        new_instance: Callable[[], Instance],
        rules: bytes,
        limits: Limits,
        stopped: threading.Event,
    ) -> None:
        super().__init__(limits, FOLDER)
        self._new_instance, self._stopped = new_instance, stopped
        self._pool, self._way, self._seconds = math.inf, WATCHED, (0.0, 0.0)
        self._earlier = [_Request(rules, 1, 0, math.inf, QUICK)]
        self._kept_bytes = 0
        self._run: _Run | None = None
        self._may_run_here = _may_run_here()

    def loaded(self, games: int) -> None:
        self._pool, self._way = games * self.limits.game_seconds, QUICK

    def exchange(self, request: bytes, take: Take[Reply], seconds: float, moves: int = 0) -> Reply:
        asked = _Request(request[LENGTH.size :], seconds, moves, self._pool, self._way)
        try:
            is_short = asked.way == QUICK and self._may_run_here
            reply, rest = take(self._answer(asked) if is_short else self._patiently(asked))
            if reply is None or rest:
                raise BotProcessFailed(
                    Fault(PROTOCOL, "broke the protocol: its reply is not whole")
                )
            return reply
        except BotProcessFailed:
            self.end()
            raise

    def end(self) -> tuple[float, float]:
        run, self._run = self._run, None
        if run:
            used = run.instance.used
            loading = run.loading[0] if run.loading else used
            self._seconds = loading / FUEL_A_SECOND, (used - loading) / FUEL_A_SECOND
            run.instance.close()
        return self._seconds

    def _patiently(self, request: _Request) -> bytes:
        """Nothing can interrupt an instance. So it runs in a thread, which can be left behind."""
        answer: Future[bytes] = Future()

        def work() -> None:
            try:
                answer.set_result(self._answer(request))
            except BaseException as error:
                answer.set_exception(error)

        thread = threading.Thread(target=work, daemon=True)
        with _STACK_LOCK:
            usual = threading.stack_size(2 * STACK_BYTES)
            thread.start()
            threading.stack_size(usual)
        try:
            while thread.is_alive():
                if self._stopped.is_set():
                    raise Stopped
                thread.join(0.05)
        except BaseException:
            self._run = None  # The thread has it.
            raise
        return answer.result()

    def _answer(self, request: _Request) -> bytes:
        if self._stopped.is_set():
            raise Stopped
        run = self._run = self._run or self._caught_up()
        printed: list[bytes] = []
        run.instance.on_print = self.note if request.way == WATCHED else printed.append
        try:
            reply = run.serve(request)
        except Trapped:
            if request.way == WATCHED:
                raise self._failure(run, request) from None
            self.end()
            self._way = WATCHED
            return self._patiently(replace(request, way=WATCHED))
        self.note(b"".join(printed))
        self._kept_bytes += len(request.data)
        if self._kept_bytes > _MAX_KEPT_BYTES:
            self._earlier, self._way = [], WATCHED
        else:
            self._earlier.append(request)
        return reply

    def _caught_up(self) -> _Run:
        run = _Run(self._new_instance())
        try:
            for request in self._earlier:
                run.serve(request)
        except Trapped:  # It cannot be the bot: that has been through all this before.
            raise BotProcessFailed(Fault(KILLED, "the machine ran out of memory")) from None
        return run

    def _failure(self, run: _Run, request: _Request) -> BotProcessFailed:
        instance = run.instance
        asleep = instance.asleep > instance.may_sleep
        fault, final = Fault(CRASH, instance.crash), False
        if asleep or instance.is_out_of_fuel:
            final = run.is_pool_first[asleep]
            one = overran(request.seconds, request.pool == math.inf, asleep)
            fault = replace(
                used_up_pool(self.limits, asleep) if final else one, repeatable=not asleep
            )
        if (
            self._earlier
            and instance.used <= (_MAX_RETRACED_SECONDS + request.seconds) * FUEL_A_SECOND
        ):
            self.end()
            fault = self._with_line(fault, request, run.moves)
        return BotProcessFailed(fault, None if final else run.game, final)

    def _with_line(self, fault: Fault, request: _Request, move: int) -> Fault:
        """Traced lines take far more fuel, so this is a line that it came to on its way."""
        run = self._caught_up()
        run.traced = move
        try:
            run.serve(request)
            return fault  # Tracing has changed its course.
        except Trapped:
            if run.moves != move or not run.instance.line:
                return fault
        finally:
            run.instance.close()
        file, line = locate([run.instance.line], FOLDER)
        file, line = printable(file[:200]), abs(line) % 10**7
        return replace(
            fault, file=file, line=line, traceback=f'  File "bots/{file}", line {line}\n'
        )


def _may_run_here() -> bool:
    """In a worker's main thread. Another may have a small stack, or lose a Ctrl-C."""
    if sys.platform == "win32" or threading.current_thread() is not threading.main_thread():
        return False
    import resource

    has_room = not 0 <= resource.getrlimit(resource.RLIMIT_STACK)[0] < 1.5 * STACK_BYTES
    return has_room and signal.getsignal(signal.SIGINT) is signal.SIG_IGN
