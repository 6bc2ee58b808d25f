"""Asking today's version of a bot about the positions of a stored game."""

from contextlib import closing
from dataclasses import dataclass, replace
from itertools import zip_longest
from pathlib import Path
from textwrap import indent

import numpy as np

from arena.catalog.discovery import Finder
from arena.config.choices import bots_in, pick
from arena.config.file import read_settings
from arena.config.spec import open_finder
from arena.errors import InputError
from arena.events import note
from arena.game import moves, observed
from arena.game.batch_bot import positions_of
from arena.game.limits import Isolation
from arena.game.story import Throw, seats_in, throws_of
from arena.hosting.entrant import Entrant, SeatSpec
from arena.hosting.failures import BotProcessFailed
from arena.hosting.launchers import Launcher
from arena.hosting.observing import observations_of
from arena.hosting.seats.base import Seat
from arena.store.games import StoredGame
from arena.text import count, fold, printable, printable_lines
from arena.workbench.failed_call import failing_position, seat_spec_in


@dataclass(frozen=True)
class Answer:
    position: str
    then: str
    now: str
    fault: str | None


@dataclass(frozen=True)
class Answers:
    game: str
    bot: str
    seat: int
    """From 1."""
    answers: list[Answer]

    def __str__(self) -> str:
        lines = []
        for each in self.answers:
            if each.now != each.then or each.fault:
                lines += [each.position, f"    then: {each.then}", f"    now:  {each.now}"]
                lines += [indent(printable_lines(each.fault), "    ")] if each.fault else []
        changed = sum(each.now != each.then for each in self.answers)
        faults = count(sum(bool(each.fault) for each in self.answers), "fault")
        where = f"{count(len(self.answers), 'position')} of game {self.game}"
        lines.append(printable(f"{self.bot} was asked about {where}: {changed} changed, {faults}."))
        if any(each.then not in (each.now, "forfeit") for each in self.answers):
            lines.append(
                "Answers also change if the bot uses the global `random` or module-level state."
            )
        return "\n".join(lines)


def replay_bot(
    game: StoredGame, store: Path, choice: str, seat: int | None, isolation: str | None
) -> Answers:
    """The game goes on as recorded, whatever the bot answers now. Its `rng` is what it was."""
    setup, settings = game.run.setup, read_settings(None, isolation=isolation or "none")
    if isolation is None and setup.isolation is Isolation.SANDBOX:
        note("Warning: this game was sandboxed. Without `--isolation sandbox`, the bot is not.")
    then = Path(setup.bots_dir) if setup.bots_dir else None
    folder = then if then and then.is_dir() else settings.bots_dir
    with open_finder(replace(settings, rules=setup.rules, bots_dir=folder, store=store)) as finder:
        bot = _today(finder, game, choice)
        place = _seat(game, bot, seat)
        spec = seat_spec_in(game, game.seated[place], bot)
        asked = [t for t in throws_of(game.trace, setup.rules) if t.seat == place and t.asked]
        launcher = finder.launcher
        with launcher.shared_generators(spec.seed), closing(launcher.seat(spec)) as player:
            try:
                player.load()
                answers = _ask_in_order(player, game, place, asked)
            except BotProcessFailed as failure:
                fault = failure.fault
                raise InputError(f"{bot.name} failed: {fault.message}\n{fault.traceback}") from None
        if not any(answer.fault for answer in answers):
            answers += _elsewhere_in_the_call(launcher, game, place, spec)
    return Answers(game.id, bot.name, place + 1, answers)


def _elsewhere_in_the_call(
    launcher: Launcher, game: StoredGame, seat: int, spec: SeatSpec
) -> list[Answer]:
    """If this game was forfeited with many others, the position that still fails, if one does."""
    forfeited = seat in seats_in(game.trace.games["forfeited"][0])
    for fault in game.faults_of(seat) if forfeited else ():
        guilty = failing_position(launcher, game, spec, fault) if fault.among > 1 else None
        if guilty:
            place = f"{guilty[1]!r}  # In game {game.run.id}.{guilty[0]}, in the same batch."
            return [Answer(place, "forfeit", "forfeit", fault.traceback or fault.message)]
    return []


def _ask_in_order(player: Seat, game: StoredGame, seat: int, asked: list[Throw]) -> list[Answer]:
    """A bot that observes is told what it was told then, also of the moves that it made then."""
    number, answers = game.deals.index(game.deal), []
    told = observations_of(game.trace, np.array([seat]), None)
    told[moves.GAME] = number
    own_moves = (told[observed.KIND] == observed.MOVED) & (told[observed.PLAYER] == 0)
    for throw, part in zip_longest(asked, np.split(told, np.flatnonzero(own_moves), axis=1)):
        if player.observes:
            player.tell(np.ascontiguousarray(part))
        answers += [_ask(player, throw, number)] if throw else []
    return answers


def _ask(player: Seat, throw: Throw, game: int) -> Answer:
    codes, forfeits = player.ask(positions_of([throw.view], [game]))
    for fault, _ in forfeits:
        return Answer(repr(throw.view), throw.words(), "forfeit", fault.traceback or fault.message)
    return Answer(repr(throw.view), throw.words(), moves.describe(throw.view, codes[0]), None)


def _today(finder: Finder, game: StoredGame, choice: str) -> Entrant:
    """An entrant of the game is rebuilt with the parameters that it had."""
    ids = game.run.setup.ids
    name = next((n for n in game.seated if fold(choice) in (fold(n), fold(ids.get(n, n)))), "")
    recipe = game.run.setup.made_from.get(name)
    if not recipe or choice.lower().endswith(".py"):
        return pick(finder, choice)[0]
    file = (finder.folder or Path.cwd()) / recipe.location
    candidates = bots_in(finder, file) if file.exists() else finder.catalog.find(recipe.bot)
    same = [bot for bot in candidates if bot.source.location == recipe.location] or candidates
    bot = next((bot for bot in same if bot.info.name == recipe.bot), same[0])
    return replace(bot, name=name, params=recipe.params)


def _seat(game: StoredGame, bot: Entrant, seat: int | None) -> int:
    if seat is not None and 1 <= seat <= len(game.seated):
        return seat - 1
    recipes = [game.run.setup.made_from.get(name) for name in game.seated]
    for fits in (
        [name in (bot.name, bot.name.rpartition("@")[0]) for name in game.seated],
        [each is not None and each.location == bot.source.location for each in recipes],
        [each is not None and each.bot == bot.info.name for each in recipes],
    ):
        if seat is None and fits.count(True) == 1:
            return fits.index(True)
    seats = ", ".join(f"{at} for {name}" for at, name in enumerate(game.seated, start=1))
    raise InputError(f"Say whose positions {bot.name} should get, with --seat: {seats}.")
