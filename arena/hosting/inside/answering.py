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
from arena.game.views import by_column, offer_maker, view_maker
from arena.hosting.inside.loading import NoBot, Workspace, is_batched, knows_of_offers
from arena.hosting.inside.tracebacks import fault_of, locate

if TYPE_CHECKING:
    from arena.game.packed import Array

Forfeits = list[tuple[Fault, list[int]]]
"""These are faults, each with the games that it cost."""

NO_GAME = -1
_OBSERVATIONS = b"\xff" * 4
"""A request begins with this if it holds observations, and not positions."""
_FORGOTTEN = b"\xfe" * 4
"""A request begins with this if it holds the games to `forget`."""
_OFFERS = b"\xfc" * 4
"""A request begins with this if its positions are offers, and not throws."""
WATCH_RETURNS = b"\xfd" * 4
"""This request says to note, from now on, the line at which each decision returns."""


class _FailedInstance:
    """Takes the place of a game's instance whose `observe` raised."""

    def __init__(self, error: BaseException) -> None:
        self.error = error
        self.is_raised = False

    def decide(self, view: object) -> NoReturn:
        """Raise the error that `observe` raised earlier, so that the game is forfeited now."""
        self.is_raised = True
        raise self.error

    take_over = decide


class Answerer:
    """Holds a loaded bot, with an instance for each game that it has been asked about."""

    def __init__(
        self,
        order: PlayOrder,
        rules: Rules,
        workspace: Workspace,
        raise_if_interrupted: Callable[[BaseException], None],
        marker: MutableSequence[int] | None = None,
    ) -> None:
        """Load the bot that `order` names, and get ready to ask it for moves.

        An exception is the bot's fault, unless `raise_if_interrupted` raises at it.

        `marker[0]` shows the game being decided, for whoever finds this process dead.
        """
        self._order = order
        self._rules = rules
        self._folder = workspace.folder
        self.marker = [NO_GAME] if marker is None else marker
        self._raise_if_interrupted = raise_if_interrupted
        self._rows = moves.row_count(order.players)
        self._views_of = view_maker(rules, self._rows)
        self._arguments = ((), order.params)
        self._params_can_change = any(
            isinstance(value, list | dict | tuple) for value in order.params.values()
        )
        self._class = workspace.bot(order.bot)
        Bot._arena_players = order.players
        self._class.load(rules)
        self._instances: list[Any] = [None] * order.games
        self._restarts = [0] * order.games
        self._batch_bot: Any = None
        if is_batched(self._class):
            # A plain bot's process has no NumPy.
            from arena.game.batch_bot import batch_asker, offers_asker

            self._batch_bot = self._build(f"{order.seed}/all")
            self._ask_all = batch_asker(self._batch_bot, rules, self._rows)
            self._ask_about_offers = offers_asker(self._batch_bot, rules, self._rows)
        self._known_faults: dict[object, Fault] = {}
        self._logged_faults: set[Fault] = set()
        self._has_observed = False
        self._last_return = 0
        self._is_at_offers = False

    def forget(self, games: Sequence[int]) -> None:
        """Drop the instances of these games, because new games take their places."""
        for game in games:
            self._instances[game] = None
            self._restarts[game] += 1

    def answer(self, request: bytes) -> tuple[bytes, Forfeits]:
        """Answer a request with moves, and with the reasons for any forfeits among them.

        A `decide_request` or an `offers_request` gets a move for each position. Others get none.
        """
        if request[:4] == _OBSERVATIONS:
            self._observe(request[4:])
            return b"", []
        if request[:4] == _FORGOTTEN:
            self.forget(array("i", request[4:]))
            return b"", []
        if request[:4] == WATCH_RETURNS:
            self._watch_returns()
            return b"", []
        self._is_at_offers = request[:4] == _OFFERS
        if self._is_at_offers:
            return self._answer_offers(request[4:])
        if self._batch_bot is not None:
            return self._answer_all(request, self._ask_all)
        codes: list[int] = []
        forfeits: dict[Fault, list[int]] = {}
        instances = self._instances
        marker = self.marker
        for game, view in self._views_of(request):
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
                if fault.kind == MEMORY:
                    return self._filled_up(codes, request), [(fault, [game])]
        marker[0] = NO_GAME
        return bytes(codes), list(forfeits.items())

    def _answer_offers(self, offers: bytes) -> tuple[bytes, Forfeits]:
        """Ask the bot about some offers. A fault costs what it does at a throw."""
        if self._batch_bot is not None:
            return self._answer_all(offers, self._ask_about_offers)
        codes: list[int] = []
        forfeits: dict[Fault, list[int]] = {}
        instances = self._instances
        marker = self.marker
        for game, offer in offer_maker(self._rules, self._rows)(offers):
            marker[0] = game
            try:
                bot = instances[game]
                if bot is None:
                    seed = self._order.game_seed(game, self._restarts[game])
                    bot = instances[game] = self._build(seed)
                answer = bot.take_over(offer)
                if type(answer) is bool:  # The usual answer needs no call.
                    codes.append(moves.TAKE_OVER if answer else moves.DECLINE)
                else:
                    codes.append(moves.encode_answer(answer))
            except BaseException as error:
                self._raise_if_interrupted(error)
                codes.append(moves.FORFEIT)
                fault = self._fault(error)
                forfeits.setdefault(fault, []).append(game)
                if fault.kind == MEMORY:
                    return self._filled_up(codes, offers), [(fault, [game])]
        marker[0] = NO_GAME
        return bytes(codes), list(forfeits.items())

    def _filled_up(self, codes: list[int], positions: bytes) -> bytes:
        """Return the moves so far, with a forfeit for each of the remaining positions.

        This is for a bot that ran out of memory. Only that game is lost; the rest are played again.
        """
        asked = len(positions) // (4 * self._rows)
        return bytes(codes).ljust(asked, bytes([moves.FORFEIT]))

    def _observe(self, data: bytes) -> None:
        """Pass each event in `data` to the bot's `observe`.

        If that raises, the game is forfeited at the bot's next move in it, if there is one.
        """
        from arena.game.observed import events_in

        self._has_observed = True
        with_offers = self._rules.take_over and knows_of_offers(self._class)
        for event in events_in(data, self._rules, self._order.players, with_offers):
            game = self.marker[0] = event.game
            try:
                if self._batch_bot is None and self._instances[game] is None:
                    seed = self._order.game_seed(game, self._restarts[game])
                    self._instances[game] = self._build(seed)
                bot = self._instances[game] if self._batch_bot is None else self._batch_bot
                if not isinstance(self._instances[game], _FailedInstance):
                    bot.observe(event)
            except BaseException as error:
                self._raise_if_interrupted(error)
                self._instances[game] = _FailedInstance(error)
            if event.kind == "end" and isinstance(self._instances[game], _FailedInstance):
                self._log_once(self._instances[game])
        self.marker[0] = NO_GAME

    def _log_once(self, failed: _FailedInstance) -> None:
        """Print an error of `observe` that cost no game, unless that fault was printed before."""
        fault = self._fault(failed.error)
        if not failed.is_raised and fault not in self._logged_faults:
            self._logged_faults.add(fault)
            print(f"observe failed after the bot's last move, at no cost:\n{fault.traceback}")

    def _answer_all(
        self, positions: bytes, ask: Callable[[bytes], bytes]
    ) -> tuple[bytes, Forfeits]:
        """Ask a `BatchBot` about all the positions, in one call of `ask`."""
        try:
            if self._has_observed:
                for game in self._games_in(positions):
                    failed = self._instances[game]
                    if failed is not None:
                        failed.decide(None)  # This raises what `observe` raised.
            codes = ask(positions)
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
        """Return the games of a request to a `BatchBot`. They are its first row."""
        return array("i", positions[: len(positions) // self._rows]).tolist()

    def _build(self, seed: str) -> Bot:
        """Make an instance of the bot, with its parameters and a generator that has this seed."""
        # What one game does to a list must not reach the next.
        arguments = deepcopy(self._arguments) if self._params_can_change else self._arguments
        return seeded_bot(self._class, seed, arguments)

    def _fault(self, error: BaseException) -> Fault:
        """Return the fault for an error of the bot's.

        Describing is slow, so errors from the same lines share one fault. So do all illegal moves,
        and all illegal answers to offers.
        """
        if isinstance(error, MemoryError):
            # Free the memory that the games' instances hold.
            self._instances[:] = [None] * len(self._instances)
        if isinstance(error, IllegalMove):
            illegal = (IllegalMove, self._is_at_offers)
            if illegal not in self._known_faults:
                self._known_faults[illegal] = self._illegal(error)
            return self._known_faults[illegal]
        lines = []
        step = error.__traceback__
        while step:
            lines.append((step.tb_frame.f_code.co_filename, step.tb_lineno))
            step = step.tb_next
        key = (type(error), frozenset(lines))
        if key not in self._known_faults:
            self._known_faults[key] = fault_of(error, self._folder)
        return self._known_faults[key]

    def _deciding_code(self, at_offers: bool) -> CodeType | None:
        """Return the code object of the method that answers offers, or else of that for throws."""
        name = "take_over" if at_offers else "decide"
        method = getattr(self._class, name)
        if self._batch_bot is not None:
            batch_method = getattr(self._class, f"{name}_batch")
            # `BatchBot`'s own `take_over_batch` only passes each offer on to `take_over`.
            if getattr(batch_method, "__module__", "") != "arena.game.batch_bot":
                method = batch_method
        return getattr(inspect.unwrap(method), "__code__", None)

    def _watch_returns(self) -> None:
        """Note from now on the line at which each decision returns.

        A move is found illegal only after its method has ended, when no traceback can tell.
        """
        throws_code = self._deciding_code(at_offers=False)
        offers_code = self._deciding_code(at_offers=True)

        def trace(frame: FrameType, event: str, _: object) -> Any:
            if frame.f_code is not (offers_code if self._is_at_offers else throws_code):
                return None
            frame.f_trace_lines = False
            if event == "return":
                self._last_return = frame.f_lineno
            return trace

        sys.settrace(trace)

    def _illegal(self, error: BaseException) -> Fault:
        """Return the fault for an illegal move.

        Its line is that of the last `return` if those are watched, or else the method's first.
        """
        code = self._deciding_code(self._is_at_offers)
        places = [(code.co_filename, self._last_return or code.co_firstlineno)] if code else []
        return Fault(ILLEGAL_MOVE, str(error), "", *locate(places, self._folder))


def decide_request(positions: "Array", batched: bool) -> bytes | memoryview:
    """Return the request for moves. A `BatchBot` reads it by rows, and a plain bot by columns."""
    return positions.data.cast("B") if batched else by_column(positions)


def offers_request(offers: "Array", batched: bool) -> bytes:
    """Return the request for answers to offers, which are laid out as in `decide_request`."""
    return _OFFERS + decide_request(offers, batched)


def forget_request(games: Sequence[int]) -> bytes:
    """Return the request that tells a bot to drop its instances for these games."""
    return _FORGOTTEN + array("i", games).tobytes()


def observe_request(observations: "Array") -> bytes:
    """Return the request that tells a bot of these observations."""
    return _OBSERVATIONS + by_column(observations)


def loading_fault(error: BaseException, folder: str) -> Fault:
    """Return the fault for an error in loading a bot. A `NoBot` gives only its message."""
    return Fault(EXCEPTION, str(error)) if isinstance(error, NoBot) else fault_of(error, folder)
