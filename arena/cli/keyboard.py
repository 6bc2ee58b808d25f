"""A game at the keyboard, between people and bots."""

import secrets
from collections.abc import Sequence
from contextlib import ExitStack, suppress
from dataclasses import replace
from pathlib import Path

import click
import numpy as np

from arena.catalog.catalog import numbered
from arena.cli.person import HELP, ask_person
from arena.config.choices import pick
from arena.config.file import read_settings
from arena.config.spec import RunSpec, open_finder
from arena.errors import ArenaError, InputError
from arena.game import moves
from arena.game.bot import View
from arena.game.referee import Referee
from arena.game.rules import MAX_PLAYERS, PENALTY_BUSTS, Rules
from arena.game.scoring import spell
from arena.game.story import throws_of
from arena.game.views import view_at
from arena.hosting.batches import Batch
from arena.hosting.entrant import BotInfo, Entrant, Source
from arena.hosting.failures import BotProcessFailed
from arena.hosting.observing import Observer
from arena.hosting.seats.base import Seat
from arena.report.replay import game_verdict, result_of
from arena.report.summary import store_flag
from arena.solver.cache import solution_for, warn_of_cap
from arena.text import printable
from arena.tournament.cautions import warn_of_bots
from arena.tournament.single_game import store_game


def play_game(
    people: Sequence[str],
    bots: Sequence[str],
    setting: str | None,
    seed: str | None,
    store: Path | None,
) -> None:
    if not 2 <= len(people) + len(bots) <= MAX_PLAYERS:
        raise InputError(f"A table seats 2 to {MAX_PLAYERS}.")
    settings = read_settings(setting)
    settings = replace(settings, limits=replace(settings.limits, game_seconds=3600), store=store)
    with open_finder(settings) as finder, ExitStack() as stack:
        humans = [Entrant(name, Source("object", ""), BotInfo("person")) for name in people]
        players = [*humans, *pick(finder, *bots)]
        seated = tuple(numbered([replace(each, name=printable(each.name)) for each in players]))
        names = tuple(each.name for each in seated)
        spec = replace(
            RunSpec.one_table(settings, "play", seated),
            entrants=seated[len(people) :],
            name=" v ".join(names),
            path=None,
            store=settings.store_path,
        )
        warn_of_bots(spec)
        warn_of_cap(spec.rules)
        if any(bot.info.needs_solution for bot in seated):
            solution_for(spec.rules)
        batch = Batch(seed or secrets.token_hex(16), 1, seated, 0, range(1))
        game = _Game(spec.rules, batch)
        for seat in range(len(people), len(seated)):
            game.bots[seat] = finder.launcher.seat(batch.seat_spec(spec.rules, seat))
            stack.callback(game.bots[seat].close)
        try:
            game.play()
        except EOFError:
            click.echo("\nYou left the table. Goodbye.")
            return
    try:
        stored = store_game(spec, batch.seed, names, game.referee.records())
        closing = f"See it again: arena replay {stored}{store_flag(spec.store_path)}"
    except ArenaError as error:
        closing = f"The game could not be kept. {error}"
    game.sum_up(closing)


class _Game:
    def __init__(self, rules: Rules, batch: Batch) -> None:
        self.bots: dict[int, Seat] = {}
        self._rules, self._names = rules, tuple(each.name for each in batch.players)
        self.referee = Referee(self._rules, len(self._names), batch.key, batch.deals)
        self._told, self._turn = 0, (0, 0)

    def play(self) -> None:
        for seat, bot in self.bots.items():
            try:
                bot.load()
            except BotProcessFailed as failure:
                raise InputError(f"{self._names[seat]} did not load: {failure}") from None
        click.echo(f"{' v '.join(self._names)}, to {self._rules.target:,}.\n{HELP}")
        referee = self.referee
        self._observers = {s: Observer(bot, 1) for s, bot in self.bots.items()}
        self._narrate()
        while not referee.finished:
            seat = int(referee.to_move[0])
            referee.play(self._bot_move(seat) if seat in self.bots else self._own_move(seat))
            self._narrate()
        for seat, observer in self._observers.items():
            with suppress(
                BotProcessFailed, OSError, ValueError
            ):  # It may have broken down already.
                observer.finish(referee, np.array([seat]))
        click.echo(f"\n{result_of(self._names, referee.games[0])}")

    def sum_up(self, closing: str) -> None:
        trace = self.referee.records().trace(self._rules)
        solution = solution_for(self._rules)
        if solution:
            for seat in sorted(range(len(self._names)) - self.bots.keys()):
                click.echo(game_verdict(self._names[seat], seat, trace, solution))
        else:
            click.echo("Luck and mistakes cannot be worked out under these rules.")
        click.echo(closing)

    def _own_move(self, seat: int) -> bytes:
        view = view_at(self.referee.positions(seat), self._rules)
        self._announce(seat, view, self.referee.games[0]["scores"].tolist())
        stake = f"  ({view.turn_points:,} at stake)" if view.turn_points else ""
        click.echo(f"  {click.style(spell(view.dice), bold=True)}{stake}")
        return bytes([ask_person(view)])

    def _bot_move(self, seat: int) -> bytes:
        try:
            positions = self.referee.positions(seat)
            self._observers[seat].before_asking(self.referee, np.array([seat]), positions)
            codes, forfeits = self.bots[seat].ask(positions)
        except BotProcessFailed as failure:
            codes, forfeits = bytes([moves.FORFEIT]), [(failure.fault, [0])]
        for fault, _ in forfeits:
            click.echo(printable(f"{self._names[seat]} forfeits: {fault.message}"))
        return codes

    def _narrate(self) -> None:
        """Tell the throws since last time, but for those that a person has just seen."""
        story = throws_of(self.referee.records().trace(self._rules, finished=False), self._rules)
        for at, throw in enumerate(story[self._told :], start=self._told):
            before = story[at - 1].scores if at else [0] * len(self._names)
            self._announce(throw.seat, throw.view, before)
            if throw.seat in self.bots or not throw.asked:
                click.echo(f"  {spell(throw.view.dice):<13}{throw.words()}")
        self._told = len(story)

    def _announce(self, seat: int, view: View, scores: Sequence[int]) -> None:
        if (view.round, seat) != self._turn:
            self._turn = view.round, seat
            standing = ", ".join(f"{name} {score:,}" for name, score in zip(self._names, scores))
            last = " Last turn!" if view.last_turn else ""
            if view.rules.bust_penalty and view.busts == PENALTY_BUSTS - 1 and not last:
                last = f" One more bust costs {view.rules.bust_penalty:,}."
            click.echo(f"\nRound {view.round}: {self._names[seat]} to throw ({standing}).{last}")
