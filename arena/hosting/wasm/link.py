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

_QUICK_SECONDS = 0.05
_QUICK_SECONDS_A_MOVE = 0.0001
"""A bot that needs more for a request than these two allow is slow enough to be watched."""
_MAX_KEPT_BYTES = 100_000_000
"""Earlier requests are kept up to this size. After that, every move is watched."""
_MAX_RETRACED_SECONDS = 30
"""A fault's line is found by running all again, if that takes no longer than this."""
_TRACED_SECONDS = 0.5
_STACK_LOCK = threading.Lock()


@dataclass(frozen=True)
class _Request:
    data: bytes
    seconds: float
    moves: int
    pool: float
    """The bot has this many seconds for all its games. It is infinite while the bot loads."""
    way: str


class _Run:
    """Holds an instance, and counts what it has used of its limits."""

    def __init__(self, instance: Instance) -> None:
        self.instance = instance
        self.loading: tuple[int, float] | None = None
        """Once loading is over, this is the fuel and the sleep that it took."""
        self.moves = 0
        """This many moves have begun, in all the requests together."""
        self.game: int | None = None
        self.pool_limits_fuel = False
        """Whether the pool's fuel ends before that of this move does."""
        self.pool_limits_sleep = False
        """Whether the pool's sleep ends before that of this move does."""
        self.traced_move = math.inf
        """The lines of the move with this number are followed."""

    def serve(self, request: _Request) -> bytes:
        """Return the instance's reply to a request, within the limits. Raises `Trapped`."""
        instance = self.instance
        last_move = self.moves + request.moves + 1
        if self.loading is None and request.pool < math.inf:
            self.loading = instance.used, instance.asleep

        def begin_move(game: int) -> bool:
            """Give a move that begins its own fuel, and return whether to trace its lines."""
            # A bot can claim that a move begins, so only those that were asked for get fuel.
            if request.way == QUICK or self.moves >= last_move:
                instance.charge()
                return False
            self.moves += 1
            self.game = game if game >= 0 else None
            is_traced = self.moves == self.traced_move
            seconds = min(request.seconds, _TRACED_SECONDS) if is_traced else request.seconds
            self._allow(request, seconds)
            return is_traced

        instance.on_move = begin_move
        self.game = None
        seconds = request.seconds
        if request.way == QUICK:
            seconds = min(seconds, _QUICK_SECONDS + request.moves * _QUICK_SECONDS_A_MOVE)
        self._allow(request, seconds)
        return instance.serve(request.way, request.data)

    def _allow(self, request: _Request, seconds: float) -> None:
        """Give the instance fuel and sleep for `seconds`, or what is left for all games if less."""
        instance = self.instance
        loading_fuel, loading_sleep = self.loading or (0, 0.0)
        move_fuel = seconds * FUEL_A_SECOND
        pool_fuel = loading_fuel + request.pool * FUEL_A_SECOND - instance.used
        self.pool_limits_fuel = pool_fuel < move_fuel
        instance.refuel(int(min(move_fuel, pool_fuel)))
        move_sleep = instance.asleep + sleep_limit(seconds)
        pool_sleep = loading_sleep + sleep_limit(request.pool)
        self.pool_limits_sleep = pool_sleep < move_sleep
        instance.may_sleep = min(move_sleep, pool_sleep)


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
        self._new_instance = new_instance
        self._stopped = stopped
        self._pool = math.inf
        self._way = WATCHED
        self._seconds = (0.0, 0.0)
        self._earlier = [_Request(rules, seconds=1, moves=0, pool=math.inf, way=QUICK)]
        self._kept_bytes = 0
        self._run: _Run | None = None
        self._may_run_here = _may_run_here()

    def loaded(self, games: int) -> None:
        self._pool = games * self.limits.game_seconds
        self._way = QUICK

    def exchange(self, request: bytes, take: Take[Reply], seconds: float, moves: int = 0) -> Reply:
        """Have the instance answer a request, or end it and raise `BotProcessFailed`."""
        asked = _Request(request[LENGTH.size :], seconds, moves, self._pool, self._way)
        try:
            if asked.way == QUICK and self._may_run_here:
                received = self._answer(asked)
            else:
                received = self._answer_in_thread(asked)
            reply, rest = take(received)
            if reply is None or rest:
                raise BotProcessFailed(
                    Fault(PROTOCOL, "broke the protocol: its reply is not whole")
                )
            return reply
        except BotProcessFailed:
            self.end()
            raise

    def end(self) -> tuple[float, float]:
        run = self._run
        self._run = None
        if run:
            used = run.instance.used
            loading = run.loading[0] if run.loading else used
            self._seconds = loading / FUEL_A_SECOND, (used - loading) / FUEL_A_SECOND
            run.instance.close()
        return self._seconds

    def _answer_in_thread(self, request: _Request) -> bytes:
        """Return the bot's reply, worked out in a thread of its own.

        Nothing can interrupt an instance, but the thread can be left behind if the run is stopped.
        """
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
        """Return the bot's reply. If a quick try fails, try again and watch each move."""
        if self._stopped.is_set():
            raise Stopped
        run = self._run or self._caught_up_run()
        self._run = run
        printed: list[bytes] = []
        run.instance.on_print = self.note if request.way == WATCHED else printed.append
        try:
            reply = run.serve(request)
        except Trapped:
            if request.way == WATCHED:
                raise self._failure(run, request) from None
            self.end()
            self._way = WATCHED
            return self._answer_in_thread(replace(request, way=WATCHED))
        self.note(b"".join(printed))
        self._kept_bytes += len(request.data)
        if self._kept_bytes > _MAX_KEPT_BYTES:
            self._earlier = []
            self._way = WATCHED
        else:
            self._earlier.append(request)
        return reply

    def _caught_up_run(self) -> _Run:
        """Start a new instance, and bring it to the bot's state by repeating earlier requests."""
        run = _Run(self._new_instance())
        try:
            for request in self._earlier:
                run.serve(request)
        except Trapped:  # It cannot be the bot: that has been through all this before.
            raise BotProcessFailed(Fault(KILLED, "the machine ran out of memory")) from None
        return run

    def _failure(self, run: _Run, request: _Request) -> BotProcessFailed:
        """Return the error that says why an instance died while its moves were watched.

        It has the bot's line, if that can be found in time.
        """
        instance = run.instance
        asleep = instance.asleep > instance.may_sleep
        fault = Fault(CRASH, instance.crash)
        is_pool_empty = False
        if asleep or instance.is_out_of_fuel:
            is_pool_empty = run.pool_limits_sleep if asleep else run.pool_limits_fuel
            if is_pool_empty:
                fault = used_up_pool(self.limits, asleep)
            else:
                fault = overran(request.seconds, is_loading=request.pool == math.inf, asleep=asleep)
            fault = replace(fault, repeatable=not asleep)
        max_retraced_fuel = (_MAX_RETRACED_SECONDS + request.seconds) * FUEL_A_SECOND
        if self._earlier and instance.used <= max_retraced_fuel:
            self.end()
            fault = self._with_line(fault, request, run.moves)
        if is_pool_empty:
            return BotProcessFailed(fault, final=True)
        return BotProcessFailed(fault, run.game)

    def _with_line(self, fault: Fault, request: _Request, move: int) -> Fault:
        """Add a line to a fault, by running all again and tracing the move that failed.

        Traced lines take far more fuel, so the line is only one that the bot came to on its way.
        """
        run = self._caught_up_run()
        run.traced_move = move
        try:
            run.serve(request)
            return fault  # Tracing has changed its course.
        except Trapped:
            if run.moves != move or not run.instance.line:
                return fault
        finally:
            run.instance.close()
        file, line = locate([run.instance.line], FOLDER)
        file = printable(file[:200])  # The bot may have made up the file and the line.
        line = abs(line) % 10**7
        return replace(
            fault, file=file, line=line, traceback=f'  File "bots/{file}", line {line}\n'
        )


def _may_run_here() -> bool:
    """Whether an instance may run in this thread, which holds only for a worker's main thread.

    Another thread may have a small stack, or lose a Ctrl-C.
    """
    if sys.platform == "win32" or threading.current_thread() is not threading.main_thread():
        return False
    import resource

    stack_limit, _ = resource.getrlimit(resource.RLIMIT_STACK)
    has_room = stack_limit < 0 or stack_limit >= 1.5 * STACK_BYTES  # A negative one is no limit.
    return has_room and signal.getsignal(signal.SIGINT) is signal.SIG_IGN
