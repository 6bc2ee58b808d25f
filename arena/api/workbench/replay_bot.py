"""Asking today's version of a bot about the positions of a stored game."""

from dataclasses import dataclass, replace
from pathlib import Path
from textwrap import indent

import numpy as np

from arena.api.finding import open_finder
from arena.config.file import read_settings
from arena.entrants.choices import bots_in, pick
from arena.entrants.discovery import Finder
from arena.errors import InputError
from arena.game.entrant import Entrant
from arena.game.limits import Isolation
from arena.game.records import Trace
from arena.game.story import Throw, describe, seats_in, throws_of
from arena.hosting.asking_again import Call, Rerun
from arena.hosting.batches import Batch
from arena.hosting.failures import BotProcessFailed
from arena.hosting.isolator import default_sandbox
from arena.hosting.launchers import Launcher
from arena.news import note
from arena.store.entrants import Labels
from arena.store.games import StoredGame, keys_called, records_of
from arena.text import count, printable, printable_lines


@dataclass(frozen=True)
class Answer:
    position: str
    then: str
    now: str
    fault: str | None
    printed: str = ""
    """While it decided."""
    throw: int | None = None
    """Its number in the game, from 1."""


@dataclass(frozen=True)
class Answers:
    game: str
    bot: str
    seat: int
    """From 1."""
    answers: list[Answer]

    def for_the_viewer(self) -> dict[int, dict[str, str]]:
        """By the throw's place, from 0: what the bot printed, and its move if that has changed."""
        return {
            each.throw - 1: {
                "printed": printable_lines(each.printed + (each.fault or "")),
                "now": "" if each.now == each.then else each.now,
            }
            for each in self.answers
            if each.throw
        }

    def __str__(self) -> str:
        lines = []
        for each in self.answers:
            is_same = each.now == each.then and not each.fault
            if each.printed or not is_same:
                lines.append(each.position)
                lines += [f"    > {line}" for line in printable_lines(each.printed).splitlines()]
                lines += [f"    then: {each.then}", f"    now:  {each.now}"] * (not is_same)
                lines += [f"    move: {each.now}"] * is_same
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
    game: StoredGame,
    labels: Labels,
    store: Path,
    choice: str,
    seat: int | None,
    isolation: str | None,
) -> Answers:
    """The game goes on as recorded, whatever the bot answers now. Its `rng` is what it was."""
    setup, settings = game.run.setup, read_settings(None, isolation=isolation)
    settings = replace(settings, expects_handed_in=setup.has_roster, rules=setup.rules, store=store)
    if setup.isolation is Isolation.WASM:
        settings = replace(settings, limits=setup.limits).with_default(Isolation.WASM)
    else:
        settings = settings.with_default(
            default_sandbox() if setup.isolation.is_sandbox else Isolation.NONE
        )
    then = Path(setup.bots_dir) if setup.bots_dir else None
    with open_finder(
        replace(settings, bots_dir=then if then and then.is_dir() else settings.bots_dir)
    ) as finder:
        bot = _today(finder, game, labels, choice)
        place = _seat(game, labels, bot, seat)
        played = game.run.entrants.get(game.seated[place])
        if played and played.source.closed_book and bot.source.in_folder:
            bot = replace(bot, source=replace(bot.source, closed_book=True))
        rerun = rerun_of(finder.launcher, game, game.seated[place], bot)
        answers = answers_in(rerun, game.deals.index(game.deal), game.trace, place)
        note(*printable_lines("".join(rerun.aside)).splitlines())
        if not any(answer.fault for answer in answers):
            answers += _elsewhere_in_the_call(rerun, game, place)
    return Answers(game.id, bot.name, place + 1, answers)


def answers_in(rerun: Rerun, game: int, trace: Trace, seat: int) -> list[Answer]:
    """For one of its games, up to where the bot breaks down. It must be able to load."""
    throws = enumerate(throws_of(trace, rerun.launcher.hosting.rules), start=1)
    asked = {number: t for number, t in throws if t.seat == seat and t.asked}
    calls, broke = list[Call](), None
    try:
        calls.extend(rerun.calls(np.array([game])))
    except BotProcessFailed as failure:
        broke = f"{failure.fault.message}\n{failure.fault.traceback}".strip()
        if not rerun.aside or len(calls) == len(asked):
            raise InputError(f"{rerun.batch.players[rerun.player].name} failed: {broke}") from None
    answers = list(map(_answer, asked, asked.values(), calls))
    for number, throw in list(asked.items())[len(calls) :][: bool(broke)]:
        answers.append(Answer(repr(throw.view), throw.words(), "forfeit", broke, "", number))
    return answers


def rerun_of(launcher: Launcher, game: StoredGame, key: str, bot: Entrant) -> Rerun:
    """This game's batch, with a bot in the place that the entrant with this key had."""
    run, players = game.run, tuple(replace(bot, fixed_key=each) for each in game.players)
    place = game.match.stage, players, game.batch.rotation, game.deals
    batch = Batch(run.seed_of(game.match), *place, run.setup.same_dice)
    return Rerun(launcher, batch, records_of(game.match, game.batch), game.players.index(key))


def _answer(number: int, throw: Throw, call: Call) -> Answer:
    fault = next((each.traceback or each.message for each, _ in call.forfeits), None)
    now = "forfeit" if fault else describe(throw.view, call.now[0])
    return Answer(repr(throw.view), throw.words(), now, fault, call.printed, number)


def _elsewhere_in_the_call(rerun: Rerun, game: StoredGame, seat: int) -> list[Answer]:
    """If this game was forfeited with many others, the position that still fails, if one does."""
    forfeited = seat in seats_in(game.trace.games["forfeited"][0])
    for fault in game.faults_of(seat) if forfeited else ():
        guilty = rerun.failing_position(fault) if fault.among > 1 else None
        if guilty:
            other = f"{game.run.id}.{game.id_of(guilty[0])}"
            place = f"{guilty[1]!r}  # In game {other}, in the same batch."
            return [Answer(place, "forfeit", "forfeit", fault.traceback or fault.message)]
    return []


def _today(finder: Finder, game: StoredGame, labels: Labels, choice: str) -> Entrant:
    """An entrant of the game is rebuilt with the parameters that it had."""
    keys = keys_called(
        choice, (key for key in game.seated if key in game.run.entrants), game.run, labels
    )
    if not keys or choice.lower().endswith(".py"):
        return pick(finder, choice)[0]
    then = game.run.entrants[keys[0]].entrant
    file = (finder.settings.bots_dir or Path.cwd()) / then.source.location
    candidates = bots_in(finder, file) if file.exists() else finder.catalog.find(then.info.name)
    same = [bot for bot in candidates if bot.source.location == then.source.location] or candidates
    bot = next((bot for bot in same if bot.info.name == then.info.name), same[0])
    return replace(bot, name=labels[keys[0]], params=then.params)


def _seat(game: StoredGame, labels: Labels, bot: Entrant, seat: int | None) -> int:
    if seat is not None and 1 <= seat <= len(game.seated):
        return seat - 1
    then = [game.run.entrants.get(key) for key in game.seated]
    for fits in (
        [labels[key] in (bot.name, bot.name.rpartition("@")[0]) for key in game.seated],
        [each is not None and each.source.location == bot.source.location for each in then],
        [each is not None and each.info.name == bot.info.name for each in then],
    ):
        if seat is None and fits.count(True) == 1:
            return fits.index(True)
    seats = ", ".join(f"{at} for {labels[key]}" for at, key in enumerate(game.seated, start=1))
    raise InputError(f"Say whose positions {bot.name} should get, with --seat: {seats}.")
