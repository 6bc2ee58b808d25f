"""Asking today's version of a bot about the positions of a stored game."""

from dataclasses import dataclass, replace
from pathlib import Path
from textwrap import indent

import numpy as np

from arena.api.finding import open_finder
from arena.config.file import read_settings
from arena.config.settings import Settings
from arena.entrants.choices import bots_in, pick
from arena.entrants.discovery import Finder
from arena.errors import InputError
from arena.game.entrant import Entrant
from arena.game.limits import Isolation
from arena.game.records import Trace
from arena.game.story import Step, describe, seats_in, throws_of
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
    """The move that was made in a position then, and the one that the bot makes now."""

    position: str
    then: str
    now: str
    fault: str | None
    printed: str = ""
    """This is what the bot printed while it decided."""
    throw: int | None = None
    """This is the throw's number in the game, counted from 1."""


@dataclass(frozen=True)
class Answers:
    game: str
    bot: str
    seat: int
    """Seats are counted from 1 here."""
    answers: list[Answer]

    def for_the_viewer(self) -> dict[int, dict[str, str]]:
        """Return what the bot printed at each throw, and its move if that has changed.

        The keys are the throws' places in the game, counted from 0.
        """
        return {
            answer.throw - 1: {
                "printed": printable_lines(answer.printed + (answer.fault or "")),
                "now": "" if answer.now == answer.then else answer.now,
            }
            for answer in self.answers
            if answer.throw
        }

    def __str__(self) -> str:
        lines = []
        for answer in self.answers:
            lines += _lines_on(answer)
        changed = sum(answer.now != answer.then for answer in self.answers)
        faults = count(sum(bool(answer.fault) for answer in self.answers), "fault")
        where = f"{count(len(self.answers), 'position')} of game {self.game}"
        lines.append(printable(f"{self.bot} was asked about {where}: {changed} changed, {faults}."))
        if any(answer.then not in (answer.now, "forfeit") for answer in self.answers):
            lines.append(
                "Answers also change if the bot uses the global `random` or module-level state."
            )
        return "\n".join(lines)


def _lines_on(answer: Answer) -> list[str]:
    """Return the lines that show an answer. There are none if it is unchanged and silent."""
    is_same = answer.now == answer.then and not answer.fault
    if is_same and not answer.printed:
        return []
    lines = [answer.position]
    lines += [f"    > {line}" for line in printable_lines(answer.printed).splitlines()]
    if is_same:
        lines.append(f"    move: {answer.now}")
    else:
        lines.append(f"    then: {answer.then}")
        lines.append(f"    now:  {answer.now}")
    if answer.fault:
        lines.append(indent(printable_lines(answer.fault), "    "))
    return lines


def replay_bot(
    game: StoredGame,
    labels: Labels,
    store: Path,
    choice: str,
    seat: int | None,
    isolation: str | None,
) -> Answers:
    """Ask today's version of a bot about each position that one seat had in a stored game.

    The game goes on as recorded, whatever the bot answers now. Its `rng` is what it was.
    """
    with open_finder(_settings_for(game, store, isolation)) as finder:
        bot = _todays_bot(finder, game, labels, choice)
        place = _seat_to_ask(game, labels, bot, seat)
        played = game.run.entrants.get(game.seated[place])
        if played and played.source.closed_book and bot.source.in_folder:
            bot = replace(bot, source=replace(bot.source, closed_book=True))
        rerun = rerun_of(finder.launcher, game, game.seated[place], bot)
        answers = answers_in(rerun, game.deals.index(game.deal), game.trace, place)
        note(*printable_lines("".join(rerun.aside)).splitlines())
        if not any(answer.fault for answer in answers):
            answers += _elsewhere_in_the_call(rerun, game, place)
    return Answers(game.id, bot.name, place + 1, answers)


def _settings_for(game: StoredGame, store: Path, isolation: str | None) -> Settings:
    """Return the settings for asking a bot again, which follow those of the game's run."""
    setup = game.run.setup
    settings = read_settings(None, isolation=isolation)
    settings = replace(settings, expects_handed_in=setup.has_roster, rules=setup.rules, store=store)
    if setup.isolation is Isolation.WASM:
        settings = replace(settings, limits=setup.limits).with_default(Isolation.WASM)
    elif setup.isolation.is_sandbox:
        settings = settings.with_default(default_sandbox())
    else:
        settings = settings.with_default(Isolation.NONE)
    if setup.bots_dir and Path(setup.bots_dir).is_dir():
        settings = replace(settings, bots_dir=Path(setup.bots_dir))
    return settings


def answers_in(rerun: Rerun, game: int, trace: Trace, seat: int) -> list[Answer]:
    """Return the bot's answers in one game of the rerun's batch, up to where it breaks down.

    Raises:
        InputError: The bot does not load, or breaks down after its last answer.
    """
    throws = enumerate(throws_of(trace, rerun.launcher.hosting.rules), start=1)
    asked = [(number, throw) for number, throw in throws if throw.seat == seat and throw.asked]
    calls: list[Call] = []
    breakdown = None
    try:
        calls.extend(rerun.calls(np.array([game])))  # The calls before a failure are kept.
    except BotProcessFailed as failure:
        breakdown = f"{failure.fault.message}\n{failure.fault.traceback}".strip()
        if not rerun.aside or len(calls) == len(asked):
            name = rerun.batch.players[rerun.player].name
            raise InputError(f"{name} failed: {breakdown}") from None
    answers = [_answer(number, throw, call) for (number, throw), call in zip(asked, calls)]
    if breakdown and len(calls) < len(asked):
        number, throw = asked[len(calls)]
        answers.append(
            Answer(repr(throw.position), throw.words(), "forfeit", breakdown, "", number)
        )
    return answers


def rerun_of(launcher: Launcher, game: StoredGame, key: str, bot: Entrant) -> Rerun:
    """Return a rerun of the game's batch, with `bot` in the place of the entrant with this key."""
    run = game.run
    players = tuple(replace(bot, fixed_key=player) for player in game.players)
    batch = Batch(
        run.seed_of(game.match),
        game.match.stage,
        players,
        game.batch.rotation,
        game.deals,
        run.setup.same_dice,
    )
    return Rerun(launcher, batch, records_of(game.match, game.batch), game.players.index(key))


def _answer(number: int, throw: Step, call: Call) -> Answer:
    """Return the move that was made at a step, beside what the bot answered now in `call`.

    `number` is the throw's number in the game, counted from 1.
    """
    fault = None
    if call.forfeits:
        first, _ = call.forfeits[0]
        fault = first.traceback or first.message
    now = "forfeit" if fault else describe(throw.position, call.now[0])
    return Answer(repr(throw.position), throw.words(), now, fault, call.printed, number)


def _elsewhere_in_the_call(rerun: Rerun, game: StoredGame, seat: int) -> list[Answer]:
    """Look in the batch's other games for the position that made this seat forfeit.

    A call about many positions forfeits all their games when one of them fails. Return a list with
    the answer for the position that still fails, or an empty list.
    """
    if seat not in seats_in(game.trace.games["forfeited"][0]):
        return []
    for fault in game.faults_of(seat):
        if fault.among <= 1:
            continue
        failing = rerun.failing_position(fault)
        if failing:
            game_in_batch, view = failing
            other_game = f"{game.run.id}.{game.id_of(game_in_batch)}"
            position = f"{view!r}  # In game {other_game}, in the same batch."
            return [Answer(position, "forfeit", "forfeit", fault.traceback or fault.message)]
    return []


def _todays_bot(finder: Finder, game: StoredGame, labels: Labels, choice: str) -> Entrant:
    """Return today's version of the chosen bot.

    If the choice names an entrant of the game, the bot gets the parameters that it had then.
    """
    entrants = [key for key in game.seated if key in game.run.entrants]
    keys = keys_called(choice, entrants, game.run, labels)
    if not keys or choice.lower().endswith(".py"):
        return pick(finder, choice)[0]
    then = game.run.entrants[keys[0]].entrant
    file = (finder.settings.bots_dir or Path.cwd()) / then.source.location
    candidates = bots_in(finder, file) if file.exists() else finder.catalog.find(then.info.name)
    in_same_file = [bot for bot in candidates if bot.source.location == then.source.location]
    if in_same_file:
        candidates = in_same_file
    bot = next((bot for bot in candidates if bot.info.name == then.info.name), candidates[0])
    return replace(bot, name=labels[keys[0]], params=then.params)


def _seat_to_ask(game: StoredGame, labels: Labels, bot: Entrant, seat: int | None) -> int:
    """Return the seat, from 0, whose positions the bot gets. `seat` is as typed, from 1."""
    if seat is None:
        own_seat = _seat_that_fits(game, labels, bot)
        if own_seat is not None:
            return own_seat
    elif 1 <= seat <= len(game.seated):
        return seat - 1
    seats = ", ".join(f"{at} for {labels[key]}" for at, key in enumerate(game.seated, start=1))
    raise InputError(f"Say whose positions {bot.name} should get, with --seat: {seats}.")


def _seat_that_fits(game: StoredGame, labels: Labels, bot: Entrant) -> int | None:
    """Return the one seat that had the bot's label, or else its file, or else its class's name."""
    names = (bot.name, bot.name.rpartition("@")[0])
    same_label = []
    same_file = []
    same_class = []
    for seat, key in enumerate(game.seated):
        if labels[key] in names:
            same_label.append(seat)
        entrant = game.run.entrants.get(key)
        if entrant is None:  # A person sat there.
            continue
        if entrant.source.location == bot.source.location:
            same_file.append(seat)
        if entrant.info.name == bot.info.name:
            same_class.append(seat)
    for seats in (same_label, same_file, same_class):
        if len(seats) == 1:
            return seats[0]
    return None
