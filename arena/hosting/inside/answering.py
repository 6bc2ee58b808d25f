"""Asking a Python bot about positions. Every way of running one goes through here."""

import inspect
from array import array
from collections.abc import MutableSequence, Sequence
from copy import deepcopy
from typing import Any, NoReturn

from arena.game import moves
from arena.game.bot import Bot, IllegalMove, Move
from arena.game.faults import EXCEPTION, ILLEGAL_MOVE, MEMORY, Fault
from arena.game.rules import Rules
from arena.game.views import Positions, view_maker
from arena.hosting.entrant import PlayOrder
from arena.hosting.inside.loading import NoBot, Workspace, is_batched
from arena.hosting.inside.tracebacks import fault_of, locate

Forfeits = list[tuple[Fault, list[int]]]
"""Faults, each with the games that it cost."""

NO_GAME = -1
OBSERVATIONS = b"\xff" * 4
"""What a request begins with if it holds observations, and not positions."""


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
        marker: MutableSequence[int] | None = None,
        let_through: tuple[type[BaseException], ...] = (),
    ) -> None:
        """`marker[0]` shows the game being decided, for whoever finds this process dead."""
        self._order, self._rules, self._folder = order, rules, workspace.folder
        self._marker = [NO_GAME] if marker is None else marker
        self._let_through = let_through
        self._rows, self._views_of = moves.row_count(order.players), view_maker(rules)
        self._arguments = ((), order.params)
        self._params_can_change = any(
            isinstance(v, list | dict | tuple) for v in order.params.values()
        )
        self._class = workspace.bot(order.bot)
        Bot._arena_players = order.players
        self._class.load(rules)
        self._instances: list[Any] = [None] * order.games
        self._restarts = [0] * order.games
        self._batch_bot: Any = self._build(f"{order.seed}/all") if is_batched(self._class) else None
        self._known: dict[object, Fault] = {}
        self._logged: set[Fault] = set()
        self._has_observed = False

    def forget(self, games: Sequence[int]) -> None:
        """New games take the places of these."""
        for game in games:
            self._instances[game] = None
            self._restarts[game] += 1

    def answer(self, positions: bytes) -> tuple[bytes, Forfeits]:
        """A move for each column of the referee's positions, given as their bytes."""
        if positions[:4] == OBSERVATIONS:
            self._observe(positions[4:])
            return b"", []
        if self._batch_bot is not None:
            return self._answer_all(positions)
        rows = _rows_of(positions, self._rows)
        codes: list[int] = []
        forfeits: dict[Fault, list[int]] = {}
        instances, marker = self._instances, self._marker
        for game, view in zip(rows[moves.GAME], self._views_of(rows)):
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
            except self._let_through:
                raise
            except BaseException as error:
                codes.append(moves.FORFEIT)
                fault = self._fault(error)
                forfeits.setdefault(fault, []).append(game)
                if fault.kind == MEMORY:  # The other games need not pay for this one's hoard.
                    codes += [moves.FORFEIT] * (len(rows[0]) - len(codes))
                    return bytes(codes), [(fault, [game])]
        marker[0] = NO_GAME
        return bytes(codes), list(forfeits.items())

    def _observe(self, data: bytes) -> None:
        """An exception costs the game at the bot's next move in it, if there is one."""
        from arena.game.observed import EXTRA_ROWS, events_in

        self._has_observed = True
        for event in events_in(_rows_of(data, self._rows + EXTRA_ROWS), self._rules):
            game = self._marker[0] = event.game
            try:
                if self._batch_bot is None and self._instances[game] is None:
                    seed = self._order.game_seed(game, self._restarts[game])
                    self._instances[game] = self._build(seed)
                if not isinstance(self._instances[game], _Failed):
                    (self._instances[game] if self._batch_bot is None else self._batch_bot).observe(
                        event
                    )
            except self._let_through:
                raise
            except BaseException as error:
                self._instances[game] = _Failed(error)
            if event.kind == "end" and isinstance(self._instances[game], _Failed):
                self._log_once(self._instances[game])
        self._marker[0] = NO_GAME

    def _log_once(self, failed: "_Failed") -> None:
        fault = self._fault(failed.error)
        if not (failed.is_raised or fault in self._logged):
            self._logged.add(fault)
            print(f"observe failed after the bot's last move, at no cost:\n{fault.traceback}")

    def _answer_all(self, data: bytes) -> tuple[bytes, Forfeits]:
        import numpy as np

        from arena.game.batch import NO_SUCH_KEEP, Views, encode_all

        positions = np.frombuffer(data, dtype=np.int32).reshape(self._rows, -1)
        games, views = positions[moves.GAME], Views(positions, self._rules)
        try:
            for game in games.tolist() if self._has_observed else ():
                if self._instances[game] is not None:
                    self._instances[game].decide(None)
            codes = encode_all(views, self._batch_bot.decide_batch(views))
        except self._let_through:
            raise
        except BaseException as error:
            return bytes([moves.FORFEIT]) * len(games), [(self._fault(error), games.tolist())]
        answer = codes.tobytes()
        if moves.FORFEIT not in answer:
            return answer, []
        lost = games[codes == moves.FORFEIT].tolist()
        return answer, [(self._fault(IllegalMove(NO_SUCH_KEEP)), lost)]

    def _build(self, seed: str) -> Bot:
        params = self._order.params
        if self._params_can_change:
            params = deepcopy(params)  # What one game does to a list must not reach the next.
        bot = self._class.__new__(self._class, **params)
        # This frees the copy that `__new__` made, so that more instances fit in the CPU's cache.
        object.__setattr__(bot, "_arena_arguments", self._arguments)
        object.__setattr__(bot, "_arena_seed", seed)
        self._class.__init__(bot, **params)
        return bot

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

    def _illegal(self, error: BaseException) -> Fault:
        method = getattr(self._class, "decide" if self._batch_bot is None else "decide_batch")
        code = getattr(inspect.unwrap(method), "__code__", None)
        places = [(code.co_filename, code.co_firstlineno)] if code else []
        return Fault(ILLEGAL_MOVE, str(error), "", *locate(places, self._folder))


def _rows_of(data: bytes, rows: int) -> Positions:
    """As arrays, which are quicker to make and go through than lists or memoryviews."""
    numbers = array("i", data)
    width = len(numbers) // rows
    return [numbers[width * row : width * (row + 1)] for row in range(rows)]


def loading_fault(error: BaseException, folder: str) -> Fault:
    return Fault(EXCEPTION, str(error)) if isinstance(error, NoBot) else fault_of(error, folder)
