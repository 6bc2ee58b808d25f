"""This module asks a participant's own bot about every position of its matches."""

import re
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from arena.api.finding import open_finder
from arena.config.settings import Settings
from arena.contest.intake.submission import laid_out_copy
from arena.contest.results.match_file import FiledMatch, MatchFile
from arena.contest.results.verification import Disproved, batches_of, rules_of
from arena.entrants.choices import bots_in, only_bot_of, pick
from arena.errors import InputError
from arena.game import moves
from arena.game.entrant import Entrant
from arena.game.faults import MEMORY
from arena.game.limits import Isolation, Limits
from arena.game.records import Records
from arena.game.rules import Rules
from arena.game.seats import rotated
from arena.game.state import NOBODY
from arena.game.story import describe
from arena.game.views import view_at
from arena.hosting.asking_again import Call, Rerun
from arena.hosting.batches import Batch
from arena.hosting.failures import BotProcessFailed
from arena.hosting.launchers import Launcher, open_launcher
from arena.hosting.playing import MAX_FAILURES
from arena.hosting.wasm import runtime
from arena.news import Progress, emit, note, task
from arena.store.entrants import params_from_text
from arena.store.models import Attempt
from arena.text import count

_FORFEIT = bytes([moves.FORFEIT])


@dataclass
class OwnMoves:
    """This is what asking the bot again has shown."""

    own_moves: int = 0
    """It made so many of its moves again."""
    confirmed_faults: int = 0
    """It forfeited so many games again, timeouts included."""
    unconfirmed_faults: int = 0
    why_unconfirmed: str = ""


def verify_moves(file: MatchFile, choice: str, settings: Settings) -> OwnMoves:
    """Ask a bot for its moves again. Raises `Disproved` at the first that it does not repeat.

    It is asked in the tournament's order and with its seeds, so that chance plays no part.
    """
    if file.runtime and runtime.is_installed():
        settings = settings.with_default(Isolation.WASM)
    with open_launcher(Rules(), Limits(), settings.isolation) as launcher:
        here = launcher.runtime
    is_exact = bool(here) and here == file.runtime
    limits = file.limits if is_exact else _wider_limits(file)
    result = OwnMoves()
    settings = replace(settings, rules=rules_of(file), limits=limits, closed_book=file.closed_book)
    attempts = sum(len(each) for match in file.matches for each in match.attempts.values())
    if is_exact and attempts:
        note(f"The bot broke down {count(attempts, 'time')}. Repeating each takes some seconds.")
    batches = sum(len(match.records) for match in file.matches)
    with _bot(choice, settings, file) as (launcher, bot), task("", "batches", batches):
        source = replace(bot.source, closed_book=file.closed_book and bot.source.in_folder)
        bot = replace(bot, source=source, params=bot.params or params_from_text(file.params))
        for match in file.matches:
            for at, records in enumerate(batches_of(file, match)):
                _BatchReplay(file, match, at, records, launcher, bot).replay(result, is_exact)
                emit(Progress(1))
    if result.unconfirmed_faults:
        result.why_unconfirmed = _why_unconfirmed(file.runtime, here)
    return result


def _why_unconfirmed(then: str, here: str) -> str:
    """Say why some forfeits were not repeated. `then` and `here` name the two wasm runtimes."""
    if not then:
        return "only isolation wasm counts time in a way that can be repeated"
    if then == here:
        return "the file does not show a limit that was counted in fuel, as when a bot has slept"
    now = f"this is {here}" if here else "this is another isolation"
    if not runtime.is_installed():
        now = f"for that, {runtime.INSTALL}"
    return f"that needs the runtime that played, {then}; {now}"


def _wider_limits(file: MatchFile) -> Limits:
    """Allow ten times the time, since this machine may be slower than the one that played."""
    times = ("move_seconds", "game_seconds", "load_seconds")
    return replace(
        file.limits, **{key: min(10 * getattr(file.limits, key), 86_400) for key in times}
    )


@contextmanager
def _bot(choice: str, settings: Settings, file: MatchFile) -> Iterator[tuple[Launcher, Entrant]]:
    """Load the chosen bot.

    A file or a folder is taken as `arena import` would take it, under the name that it had.
    """
    path = Path(choice)
    name = file.location if re.fullmatch(r"\w[\w. -]*", file.location) else "bot"
    with ExitStack() as stack, open_finder(settings) as finder:
        if path.is_file() and path.name == name:
            bot = only_bot_of(bots_in(finder, path.absolute()), choice)
        elif path.exists():
            copy = stack.enter_context(laid_out_copy(path, name.removesuffix(".py")))
            bot = only_bot_of(bots_in(finder, copy, origin=path), choice)
        else:
            (bot,) = pick(finder, choice)
        yield finder.launcher, bot


class _BatchReplay:
    """This plays one batch again. The bot is asked, and the others make their recorded moves."""

    def __init__(
        self,
        file: MatchFile,
        match: FiledMatch,
        at: int,
        records: Records,
        launcher: Launcher,
        bot: Entrant,
    ) -> None:
        """Prepare to replay the batch whose `records` have the place `at` in a match."""
        self._match = match
        rotation = at % records.players
        keys = rotated(file.schedule[match.number - 1][0], rotation)
        deals = range(records.first_deal, records.first_deal + len(records))
        players = tuple(replace(bot, fixed_key=key) for key in keys)
        batch = Batch(file.seed_of(keys), match.stage, players, rotation, deals, file.same_dice)
        self._rerun = Rerun(
            launcher, batch, records, keys.index(file.bot), match.opened.get(at, {})
        )
        self._attempts = match.attempts.get(at, [])

    def replay(self, result: OwnMoves, is_exact: bool) -> None:
        """Compare the bot's moves with the records, and add the counts to `result`.

        Unless the runtime `is_exact`, a forfeit may have been for time, and so not happen again.
        """
        lost = self._forfeited_games()
        self._check_opened_games()
        lost_again = set[int]()
        if is_exact:
            for number, attempt in enumerate(self._attempts, start=1):
                lost_again |= self._lost_again(attempt, is_last=number == MAX_FAILURES)
        if not self._rerun.is_absent:
            try:
                with closing(self._rerun.calls(with_forfeits=is_exact)) as calls:
                    for call in calls:
                        self._compare(call)
                        is_forfeit = call.then == moves.FORFEIT
                        result.own_moves += int(np.sum(~is_forfeit))
                        lost_again.update(call.positions[moves.GAME, is_forfeit].tolist())
            except BotProcessFailed as failure:
                raise InputError(f"The bot broke down: {failure.fault.message}") from None
        result.confirmed_faults += len(lost & lost_again)
        result.unconfirmed_faults += len(lost - lost_again)

    def _forfeited_games(self) -> set[int]:
        """Return the places in the batch of the games that the records say the bot forfeited."""
        rerun = self._rerun
        seats = rerun.records.seats(rerun.batch.rotation)[:, rerun.player]
        ends = rerun.records.trace(rerun.launcher.hosting.rules).games
        return set(np.flatnonzero((ends["forfeited"] >> seats) & 1).tolist())

    def _check_opened_games(self) -> None:
        """Raise `Disproved` unless the moves that the bot is not asked about end in a forfeit."""
        for game, length in self._rerun.opened.items():
            # The numbers come from the file, and a slice is empty where an index would raise.
            game_moves = b"".join(self._rerun.games[game : game + 1])
            if game_moves[length - 1 : length] != _FORFEIT:
                number = self._match.number
                raise Disproved(f"Match {number} leaves out moves that no forfeit follows.")

    def _lost_again(self, attempt: Attempt, is_last: bool) -> set[int]:
        """Replay an attempt in which the bot broke down, and return the games lost by that.

        `is_last` says whether no further attempt was allowed. A failure that depends on the machine
        confirms no game. Raises `Disproved` if the bot does not break down again.
        """
        records = replace(self._rerun.records, moves=attempt.moves)
        rerun = replace(self._rerun, records=records, opened=attempt.opened, is_given_up=True)
        if len(rerun.games) != len(self._rerun.games):
            raise Disproved(
                f"In match {self._match.number}, an attempt has other games than its batch."
            )
        try:
            with closing(rerun.calls()) as calls:
                for call in calls:
                    for fault, games in call.forfeits:
                        if fault.kind == MEMORY:
                            raise BotProcessFailed(fault, games[0])
                    if moves.END not in call.then:
                        self._compare(call)
        except BotProcessFailed as failure:
            if failure.fault.machine_dependent:
                return set()
            games_so_far = records.trace(rerun.launcher.hosting.rules, finished=False).games
            is_over = games_so_far["seat"].min() == NOBODY
            if failure.final or failure.game is None or is_last or is_over:
                return set(range(len(records)))
            return {failure.game}
        raise Disproved(
            f"The file is sound, but in match {self._match.number} its bot passed a limit or "
            "crashed, and this bot does not."
        )

    def _compare(self, call: Call) -> None:
        """Raise `Disproved` at the first position where the bot does not make the recorded move."""
        differences = np.flatnonzero(call.now != call.then)
        if len(differences) == 0:
            return
        at = differences[0]
        batch = self._rerun.batch
        deal = batch.deals[call.positions[moves.GAME, at]]
        game = deal * len(batch.players) + batch.rotation + 1
        view = view_at(call.positions, self._rerun.launcher.hosting.rules, at)

        def in_words(move: int) -> str:
            return "forfeit" if move == moves.FORFEIT else describe(view, move)

        raise Disproved(
            "The file is sound, but this bot does not make its moves. In game "
            f"{self._match.number}.{game}, at {view!r}, the move was to {in_words(call.then[at])}; "
            f"this bot would {in_words(call.now[at])}."
        )
