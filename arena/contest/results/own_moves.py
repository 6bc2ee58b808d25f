"""Asking a participant's own bot about every position of her matches."""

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
    """What asking the bot again has shown."""

    own_moves: int = 0
    """How many it made again."""
    confirmed_faults: int = 0
    """The games that it forfeited again, timeouts included."""
    unconfirmed_faults: int = 0
    why_unconfirmed: str = ""


def verify_moves(file: MatchFile, choice: str, settings: Settings) -> OwnMoves:
    """Raises `Disproved` at the first move that the bot does not make again.

    It is asked in the tournament's order and with its seeds, so that chance plays no part.
    """
    if file.runtime and runtime.is_installed():
        settings = settings.with_default(Isolation.WASM)
    with open_launcher(Rules(), Limits(), settings.isolation) as launcher:
        here = launcher.runtime
    is_exact = bool(here) and here == file.runtime
    limits, found = file.limits if is_exact else _wider_limits(file), OwnMoves()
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
                _Batch(file, match, at, records, launcher, bot).replay(found, is_exact)
                emit(Progress(1))
    if found.unconfirmed_faults:
        found.why_unconfirmed = _why_unconfirmed(file.runtime, here)
    return found


def _why_unconfirmed(then: str, here: str) -> str:
    if not then:
        return "only isolation wasm counts time in a way that can be repeated"
    if then == here:
        return "the file does not show a limit that was counted in fuel, as when a bot has slept"
    now = f"this is {here}" if here else "this is another isolation"
    if not runtime.is_installed():
        now = f"for that, {runtime.INSTALL}"
    return f"that needs the runtime that played, {then}; {now}"


def _wider_limits(file: MatchFile) -> Limits:
    """The participant's machine may be slower than the tournament's."""
    times = ("move_seconds", "game_seconds", "load_seconds")
    return replace(
        file.limits, **{key: min(10 * getattr(file.limits, key), 86_400) for key in times}
    )


@contextmanager
def _bot(choice: str, settings: Settings, file: MatchFile) -> Iterator[tuple[Launcher, Entrant]]:
    """A file or a folder is taken as `arena import` would take it, under the name that it had."""
    path, name = (
        Path(choice),
        file.location if re.fullmatch(r"\w[\w. -]*", file.location) else "bot",
    )
    with ExitStack() as stack, open_finder(settings) as finder:
        if path.is_file() and path.name == name:
            bot = only_bot_of(bots_in(finder, path.absolute()), choice)
        elif path.exists():
            copy = stack.enter_context(laid_out_copy(path, name.removesuffix(".py")))
            bot = only_bot_of(bots_in(finder, copy, origin=path), choice)
        else:
            (bot,) = pick(finder, choice)
        yield finder.launcher, bot


class _Batch:
    """The others make their recorded moves."""

    def __init__(
        self,
        file: MatchFile,
        match: FiledMatch,
        at: int,
        records: Records,
        launcher: Launcher,
        bot: Entrant,
    ) -> None:
        rotation, self._match = at % records.players, match
        keys = rotated(file.schedule[match.number - 1][0], rotation)
        deals = range(records.first_deal, records.first_deal + len(records))
        players = tuple(replace(bot, fixed_key=key) for key in keys)
        batch = Batch(file.seed_of(keys), match.stage, players, rotation, deals, file.same_dice)
        self._rerun = Rerun(
            launcher, batch, records, keys.index(file.bot), match.opened.get(at, {})
        )
        self._attempts = match.attempts.get(at, [])

    def replay(self, found: OwnMoves, is_exact: bool) -> None:
        """Unless it `is_exact`, a forfeit may have been for time, and so not happen again."""
        rerun, again = self._rerun, set[int]()
        records, rules = rerun.records, rerun.launcher.hosting.rules
        seats = records.seats(rerun.batch.rotation)[:, rerun.player]
        lost = {*np.flatnonzero(records.trace(rules).games["forfeited"] >> seats & 1).tolist()}
        if any(
            b"".join(rerun.games[at : at + 1])[n - 1 : n] != _FORFEIT
            for at, n in rerun.opened.items()
        ):
            raise Disproved(f"Match {self._match.number} leaves out moves that no forfeit follows.")
        for number, attempt in enumerate(self._attempts if is_exact else (), start=1):
            again |= self._lost_again(attempt, is_last=number == MAX_FAILURES)
        if not rerun.is_absent:
            try:
                with closing(rerun.calls(with_forfeits=is_exact)) as calls:
                    for call in calls:
                        self._compare(call)
                        found.own_moves += int(np.sum(call.then != moves.FORFEIT))
                        again |= {*call.positions[moves.GAME, call.then == moves.FORFEIT].tolist()}
            except BotProcessFailed as failure:
                raise InputError(f"The bot broke down: {failure.fault.message}") from None
        found.confirmed_faults += len(lost & again)
        found.unconfirmed_faults += len(lost - again)

    def _lost_again(self, attempt: Attempt, is_last: bool) -> set[int]:
        """The games that its failure costs, when the batch is played up to there once more."""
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
            is_over = (
                records.trace(rerun.launcher.hosting.rules, finished=False).games["seat"].min()
                == NOBODY
            )
            is_all = failure.final or failure.game is None or is_last or is_over
            return set(range(len(records))) if is_all else {failure.game or 0}
        raise Disproved(
            f"The file is sound, but in match {self._match.number} its bot passed a limit or "
            "crashed, and this bot does not."
        )

    def _compare(self, call: Call) -> None:
        batch, (positions, then, now, *_) = self._rerun.batch, call
        for at in np.flatnonzero(now != then)[:1]:
            game = batch.deals[positions[moves.GAME, at]] * len(batch.players) + batch.rotation + 1
            view = view_at(positions, self._rerun.launcher.hosting.rules, at)
            was, does = (
                "forfeit" if c == moves.FORFEIT else describe(view, c) for c in (then[at], now[at])
            )
            raise Disproved(
                "The file is sound, but this bot does not make its moves. In game "
                f"{self._match.number}.{game}, at {view!r}, the move was to {was}; "
                f"this bot would {does}."
            )
