"""Asking a Python bot about positions. Every way of running one goes through here."""

import inspect
import sys
from array import array
from collections.abc import Callable, MutableSequence, Sequence
from copy import deepcopy
from types import CodeType, FrameType
from typing import TYPE_CHECKING, Any, NoReturn

from arena.game import moves
from arena.game.bot import Bot, IllegalMove, Move, seeded_bot
from arena.game.entrant import PlayOrder
from arena.game.faults import EXCEPTION, ILLEGAL_MOVE, MEMORY, Fault
from arena.game.rules import Rules
from arena.game.views import by_column, view_maker
from arena.hosting.inside.loading import NoBot, Workspace, is_batched
from arena.hosting.inside.tracebacks import fault_of, locate

if TYPE_CHECKING:
    from arena.game.packed import Array

Forfeits = list[tuple[Fault, list[int]]]
"""Faults, each with the games that it cost."""

NO_GAME = -1
_OBSERVATIONS = b"\xff" * 4
"""What a request begins with if it holds observations, and not positions."""
_FORGOTTEN = b"\xfe" * 4
"""What it begins with if it holds the games to `forget`."""
WATCH_RETURNS = b"\xfd" * 4
"""The request to note, from now on, at which line each of the bot's decisions returns."""


class _Failed:
    """Takes the place of a game's instance whose `observe` raised."""

    def __init__(self, error: BaseException) -> None:
        self.error, self.is_raised = error, False

    def decide(self, view: object) -> NoReturn:
        self.is_raised = True
        raise self.error


class Answerer:
    """A loaded bot, with an instance for each game that it has been asked about."""

    def __init__(
        self,
        order: PlayOrder,
        rules: Rules,
        workspace: Workspace,
        raise_if_interrupted: Callable[[BaseException], None],
        marker: MutableSequence[int] | None = None,
    ) -> None:
        """An exception is the bot's fault, unless `raise_if_interrupted` raises at it.

        `marker[0]` shows the game being decided, for whoever finds this process dead.
        """
        self._order, self._rules, self._folder = order, rules, workspace.folder
        self.marker = [NO_GAME] if marker is None else marker
        self._raise_if_interrupted = raise_if_interrupted
        self._rows = moves.row_count(order.players)
        self._views_of = view_maker(rules, self._rows)
        self._arguments = ((), order.params)
        self._params_can_change = any(
            isinstance(v, list | dict | tuple) for v in order.params.values()
        )
        self._class = workspace.bot(order.bot)
        Bot._arena_players = order.players
        self._class.load(rules)
        self._instances: list[Any] = [None] * order.games
        self._restarts = [0] * order.games
        self._batch_bot: Any = None
        if is_batched(self._class):
            from arena.game.batch_bot import batch_asker  # A plain bot's process has no NumPy.

            self._batch_bot = self._build(f"{order.seed}/all")
            self._ask_all = batch_asker(self._batch_bot, rules, self._rows)
        self._known: dict[object, Fault] = {}
        self._logged: set[Fault] = set()
        self._has_observed = False
        self._last_return = 0

    def forget(self, games: Sequence[int]) -> None:
        """New games take the places of these."""
        for game in games:
            self._instances[game] = None
            self._restarts[game] += 1

    def answer(self, positions: bytes) -> tuple[bytes, Forfeits]:
        """A move for each of the referee's positions, given as `decide_request` gives them."""
        if positions[:4] == _OBSERVATIONS:
            self._observe(positions[4:])
            return b"", []
        if positions[:4] == _FORGOTTEN:
            self.forget(array("i", positions[4:]))
            return b"", []
        if positions[:4] == WATCH_RETURNS:
            self._watch_returns()
            return b"", []
        if self._batch_bot is not None:
            return self._answer_all(positions)
        codes: list[int] = []
        forfeits: dict[Fault, list[int]] = {}
        instances, marker = self._instances, self.marker
        for game, view in self._views_of(positions):
            marker[0] = game
            try:
                bot = instances[game]
                if bot is None:
                    seed = self._order.game_seed(game, self._restarts[game])
                    bot = instances[game] = self._build(seed)
                move = bot.decide(view)
                # Most moves take the first keep, and need no search.
                if type(move) is Move and move.keep is view.keeps[0] and type(move.bank) is bool:
                    codes.append(move.bank)
                else:
                    codes.append(moves.encode(view, move))
            except BaseException as error:
                self._raise_if_interrupted(error)
                codes.append(moves.FORFEIT)
                fault = self._fault(error)
                forfeits.setdefault(fault, []).append(game)
                if fault.kind == MEMORY:  # Only this game is lost; the others are played again.
                    asked = len(positions) // (4 * self._rows)
                    return bytes(codes).ljust(asked, bytes([moves.FORFEIT])), [(fault, [game])]
        marker[0] = NO_GAME
        return bytes(codes), list(forfeits.items())

    def _observe(self, data: bytes) -> None:
        """An exception costs the game at the bot's next move in it, if there is one."""
        from arena.game.observed import events_in

        self._has_observed = True
        for event in events_in(data, self._rules, self._order.players):
            game = self.marker[0] = event.game
            try:
                if self._batch_bot is None and self._instances[game] is None:
                    seed = self._order.game_seed(game, self._restarts[game])
                    self._instances[game] = self._build(seed)
                bot = self._instances[game] if self._batch_bot is None else self._batch_bot
                if not isinstance(self._instances[game], _Failed):
                    bot.observe(event)
            except BaseException as error:
                self._raise_if_interrupted(error)
                self._instances[game] = _Failed(error)
            if event.kind == "end" and isinstance(self._instances[game], _Failed):
                self._log_once(self._instances[game])
        self.marker[0] = NO_GAME

    def _log_once(self, failed: "_Failed") -> None:
        fault = self._fault(failed.error)
        if not (failed.is_raised or fault in self._logged):
            self._logged.add(fault)
            print(f"observe failed after the bot's last move, at no cost:\n{fault.traceback}")

    def _answer_all(self, positions: bytes) -> tuple[bytes, Forfeits]:
        try:
            for game in self._games_in(positions) if self._has_observed else ():
                if self._instances[game] is not None:
                    self._instances[game].decide(None)
            codes = self._ask_all(positions)
        except BaseException as error:
            self._raise_if_interrupted(error)
            games = self._games_in(positions)
            return bytes([moves.FORFEIT]) * len(games), [(self._fault(error), games)]
        if moves.FORFEIT not in codes:
            return codes, []
        answers = zip(self._games_in(positions), codes)
        lost = [game for game, code in answers if code == moves.FORFEIT]
        return codes, [(self._fault(IllegalMove(moves.NO_SUCH_KEEP)), lost)]

    def _games_in(self, positions: bytes) -> list[int]:
        """Of a `BatchBot`'s request, whose first row they are."""
        return array("i", positions[: len(positions) // self._rows]).tolist()

    def _build(self, seed: str) -> Bot:
        # What one game does to a list must not reach the next.
        arguments = deepcopy(self._arguments) if self._params_can_change else self._arguments
        return seeded_bot(self._class, seed, arguments)

    def _fault(self, error: BaseException) -> Fault:
        """The first fault from the same lines, as describing each would be slow."""
        if isinstance(error, MemoryError):
            self._instances[:] = [None] * len(self._instances)
        if isinstance(error, IllegalMove):
            key: object = IllegalMove
        else:
            lines, frame = [], error.__traceback__
            while frame:
                lines.append((frame.tb_frame.f_code.co_filename, frame.tb_lineno))
                frame = frame.tb_next
            key = (type(error), frozenset(lines))
        if key not in self._known:
            self._known[key] = (
                self._illegal(error) if key is IllegalMove else fault_of(error, self._folder)
            )
        return self._known[key]

    def _deciding_code(self) -> CodeType | None:
        method = getattr(self._class, "decide" if self._batch_bot is None else "decide_batch")
        return getattr(inspect.unwrap(method), "__code__", None)

    def _watch_returns(self) -> None:
        """A move is found illegal only after its method has ended, when no traceback can tell."""
        code = self._deciding_code()

        def trace(frame: FrameType, event: str, _: object) -> Any:
            if frame.f_code is not code:
                return None
            frame.f_trace_lines = False
            if event == "return":
                self._last_return = frame.f_lineno
            return trace

        sys.settrace(trace)

    def _illegal(self, error: BaseException) -> Fault:
        """Place an illegal move at its `return` if those are watched, or else at its method."""
        code = self._deciding_code()
        places = [(code.co_filename, self._last_return or code.co_firstlineno)] if code else []
        return Fault(ILLEGAL_MOVE, str(error), "", *locate(places, self._folder))


def decide_request(positions: "Array", batched: bool) -> bytes | memoryview:
    """A `BatchBot` reads positions row by row, and a plain bot column by column."""
    return positions.data.cast("B") if batched else by_column(positions)


def forget_request(games: Sequence[int]) -> bytes:
    return _FORGOTTEN + array("i", games).tobytes()


def observe_request(observations: "Array") -> bytes:
    """The request that tells a bot of these."""
    return _OBSERVATIONS + by_column(observations)


def loading_fault(error: BaseException, folder: str) -> Fault:
    return Fault(EXCEPTION, str(error)) if isinstance(error, NoBot) else fault_of(error, folder)
