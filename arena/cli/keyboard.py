"""A game at the keyboard, between people and bots."""

import secrets
from collections.abc import Sequence
from contextlib import ExitStack, closing, suppress
from dataclasses import replace
from pathlib import Path

import click
import numpy as np

from arena.api.finding import open_finder
from arena.cli.person import HELP, ask_about_offer, ask_person
from arena.config.file import read_settings
from arena.entrants.catalog import numbered
from arena.entrants.choices import pick
from arena.entrants.field import Field
from arena.errors import ArenaError, InputError
from arena.game import moves
from arena.game.bot import Offer, Position
from arena.game.entrant import BotInfo, Entrant, Source
from arena.game.human import RefereedGame, check_seats
from arena.game.rules import PENALTY_BUSTS
from arena.game.scoring import spell
from arena.game.story import Answer
from arena.hosting.batches import Batch
from arena.hosting.failures import BotProcessFailed
from arena.hosting.seats.base import Seat
from arena.report.replay import result_of
from arena.report.summary import store_flag
from arena.report.verdicts import game_verdict
from arena.solver.cache import solution_for, solution_to_show
from arena.solver.round_cap import why_no_chances
from arena.text import printable
from arena.tournament.cautions import warn_of_bots
from arena.tournament.runner import store_game
from arena.tournament.spec import RunSpec


def play_game(
    people: Sequence[str],
    bots: Sequence[str],
    setting: str | None,
    seed: str | None,
    isolation: str | None,
    store: Path | None,
) -> None:
    """Play one game with the people in the first seats, store it, and say how they played."""
    check_seats(len(people), len(bots))
    settings = read_settings(setting, isolation=isolation)
    settings = replace(settings, limits=replace(settings.limits, game_seconds=3600), store=store)
    with open_finder(settings) as finder, ExitStack() as stack:
        humans = [Entrant(name, Source("object", ""), BotInfo("person")) for name in people]
        players = [*humans, *pick(finder, *bots)]
        players = [replace(player, name=printable(player.name)) for player in players]
        seated = tuple(numbered(players))
        names = [player.name for player in seated]
        rules = settings.rules
        spec = RunSpec.at_tables("play", settings, [seated])
        spec = replace(spec, field=Field(seated[len(people) :]))  # Only the bots are entrants.
        spec = spec.with_settings(
            name=" v ".join(names), isolation=finder.launcher.hosting.isolation
        )
        warn_of_bots(spec)
        if any(bot.info.needs_solution for bot in seated):
            solution_for(rules)
        batch = Batch(seed or secrets.token_hex(16), 1, seated, 0, range(1))
        seats = {}
        for seat in range(len(people), len(seated)):
            bot_seat = finder.launcher.seat(batch.seat_spec(rules, seat))
            seats[seat] = stack.enter_context(closing(bot_seat))
        game = RefereedGame(rules, names, batch.key)
        try:
            _Narrator(game, seats).play()
        except EOFError:
            click.echo("\nYou left the table. Goodbye.")
            return
    keys = tuple(player.key for player in seated)
    try:
        game_id = store_game(spec, batch.seed, keys, game.referee.records())
        last_line = f"See it again: arena replay {game_id}{store_flag(settings.store_path)}"
    except ArenaError as error:
        last_line = f"The game could not be kept. {error}"
    _print_verdicts(game, names[: len(people)])
    click.echo(last_line)


def _print_verdicts(game: RefereedGame, people: Sequence[str]) -> None:
    """Print the luck and the mistakes of each of the people, who have the first seats."""
    solution = solution_to_show(game.rules)
    if not solution:
        reason = why_no_chances(game.rules)
        click.echo(reason or "Luck and mistakes cannot be worked out under these rules.")
        return
    for seat, name in enumerate(people):
        click.echo("\n  ".join(game_verdict(name, seat, game.trace, solution)))


class _Narrator:
    """The narrator tells a game as it is played, and asks each player in turn."""

    def __init__(self, game: RefereedGame, bots: dict[int, Seat]) -> None:
        self._game = game
        self._bots = bots
        self._throws_told = 0
        self._announced_turn = (0, 0)
        """This is the round and the seat of the turn that was last announced."""

    def play(self) -> None:
        game = self._game
        for seat, bot in self._bots.items():
            try:
                bot.load()
            except BotProcessFailed as failure:
                raise InputError(f"{game.names[seat]} did not load: {failure}") from None
        click.echo(f"{' v '.join(game.names)}, to {game.rules.target:,}.\n{HELP}")
        self._narrate()
        while not game.is_over:
            if game.seat in self._bots:
                self._ask_bot()
            else:
                self._ask_person()
            self._narrate()
        for seat, bot in self._bots.items():
            with suppress(BotProcessFailed, OSError, ValueError):  # It may have broken down.
                bot.tell_endings(game.referee, np.array([seat]))
        click.echo(f"\n{result_of(game.names, game.state)}")

    def _ask_person(self) -> None:
        game = self._game
        view = game.position
        self._announce(game.seat, view, game.state["scores"].tolist())
        if isinstance(view, Offer):
            ask_about_offer(game, view)
            return
        stake = f"  ({view.turn_points:,} at stake)" if view.turn_points else ""
        click.echo(f"  {click.style(spell(view.dice), bold=True)}{stake}")
        ask_person(game)

    def _ask_bot(self) -> None:
        referee = self._game.referee
        seat = self._game.seat
        try:
            codes, forfeits = self._bots[seat].ask(
                referee, np.array([seat]), referee.positions(seat)
            )
        except BotProcessFailed as failure:
            codes = bytes([moves.FORFEIT])
            forfeits = [(failure.fault, [0])]
        for fault, _ in forfeits:
            click.echo(printable(f"{self._game.names[seat]} forfeits: {fault.message}"))
        self._game.play(codes[0])

    def _narrate(self) -> None:
        """Tell the throws since last time, except those that a person has just seen."""
        story = self._game.throws
        for at, throw in enumerate(story[self._throws_told :], start=self._throws_told):
            before = story[at - 1].scores if at else [0] * len(self._game.names)
            self._announce(throw.seat, throw.position, before)
            if throw.seat in self._bots or not throw.asked:
                on_the_table = "offer" if isinstance(throw, Answer) else spell(throw.view.dice)
                click.echo(f"  {on_the_table:<13}{throw.words()}")
        self._throws_told = len(story)

    def _announce(self, seat: int, view: Position, scores: Sequence[int]) -> None:
        """Say whose turn it is and what the scores are, once for each turn."""
        if (view.round, seat) == self._announced_turn:
            return
        self._announced_turn = view.round, seat
        names = self._game.names
        standing = ", ".join(f"{name} {score:,}" for name, score in zip(names, scores))
        line = f"\nRound {view.round}: {names[seat]} to throw ({standing})."
        if view.last_turn:
            line += " Last turn!"
        elif view.rules.bust_penalty and view.busts == PENALTY_BUSTS - 1:
            line += f" One more bust costs {view.rules.bust_penalty:,}."
        click.echo(line)
