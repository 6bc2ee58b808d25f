"""A game at the keyboard, between people and bots."""

import secrets
from collections.abc import Sequence
from contextlib import ExitStack
from dataclasses import replace
from pathlib import Path

import click

from arena.catalog.catalog import numbered
from arena.cli.person import HELP, ask_person
from arena.config.choices import pick
from arena.config.file import Tournament, read_setting
from arena.errors import ArenaError, InputError
from arena.game import moves
from arena.game.referee import Referee
from arena.game.rules import MAX_PLAYERS
from arena.game.scoring import spell
from arena.game.story import throws_of
from arena.game.views import view_at
from arena.hosting.batches import Batch
from arena.hosting.entrant import Entrant, Source
from arena.hosting.faults import Breakdown
from arena.hosting.seats import Seat, take_seat
from arena.report.replay import game_verdict, result_of
from arena.solver.cache import solution_for
from arena.store.models import Run, StoredBatch, StoredMatch
from arena.store.store import Store
from arena.text import printable
from arena.tournament.reuse import setup_of
from arena.tournament.venue import Venue


def play_game(
    people: Sequence[str],
    bots: Sequence[str],
    setting: str | None,
    seed: str | None,
    store: Path | None,
) -> None:
    if not 2 <= len(people) + len(bots) <= MAX_PLAYERS:
        raise InputError(f"A table seats 2 to {MAX_PLAYERS}.")
    tournament = read_setting(setting)
    tournament = replace(tournament, limits=replace(tournament.limits, game_seconds=3600))
    with Venue(tournament, 1) as venue, ExitStack() as stack:
        humans = [Entrant(name, Source("object", ""), name) for name in people]
        players = [*humans, *pick(venue, *bots)]
        seated = tuple(numbered([replace(each, name=printable(each.name)) for each in players]))
        if any(bot.needs_solution for bot in seated):
            solution_for(tournament.rules)
        batch = Batch(seed or secrets.token_hex(16), 1, seated, 0, range(1))
        game = _Game(tournament, batch)
        for seat in range(len(people), len(seated)):
            game.bots[seat] = take_seat(venue.host, batch.seating(tournament.rules, seat))
            stack.callback(game.bots[seat].close)
        try:
            game.play()
        except EOFError:
            click.echo("\nYou left the table. Goodbye.")
            return
    game.sum_up(game.store(store or tournament.store_path))


class _Game:
    def __init__(self, tournament: Tournament, batch: Batch) -> None:
        self.bots: dict[int, Seat] = {}
        self._tournament, self._batch, self._rules = tournament, batch, tournament.rules
        self._names = tuple(each.name for each in batch.seated)
        self._referee = Referee(self._rules, len(self._names), batch.key, batch.deals)
        self._told, self._turn = 0, (0, 0)

    def play(self) -> None:
        for seat, bot in self.bots.items():
            try:
                bot.load()
            except Breakdown as breakdown:
                raise InputError(f"{self._names[seat]} did not load: {breakdown}") from None
        click.echo(f"{' v '.join(self._names)}, to {self._rules.target:,}.\n{HELP}")
        referee = self._referee
        self._narrate()
        while not referee.finished:
            seat = int(referee.to_move[0])
            referee.play(self._bot_move(seat) if seat in self.bots else self._own_move(seat))
            self._narrate()
        click.echo(f"\n{result_of(self._names, referee.games[0])}")

    def store(self, path: Path) -> str:
        """Store the game, and return the words that lead to it."""
        bots = [self._batch.seated[seat] for seat in self.bots]
        setup = setup_of(replace(self._tournament, players=len(self._names)), bots)
        new = Run("play", "", " v ".join(self._names), None, "", self._batch.seed, setup)
        try:
            with Store(path, create=True) as store:
                run, _ = store.begin(new, resume=False, seed_is_drawn=False)
                ((match, _),) = store.schedule(
                    run, [("", StoredMatch(0, 1, self._names, 1, 1))], False
                )
                records = self._referee.records().to_bytes()
                store.add_batch(match, StoredBatch(0, 0, records, {}), chancy=True, of=1)
                store.finish(run, matches=1, games=1, outcome={})
        except ArenaError as error:
            return f"The game could not be kept. {error}"
        return f"See it again: arena replay {run.id}.1.1"

    def sum_up(self, closing: str) -> None:
        trace = self._referee.records().trace(self._rules)
        if solution := solution_for(self._rules, len(self._names)):
            for seat in sorted({0, 1} - self.bots.keys()):
                click.echo(game_verdict(self._names[seat], seat, trace, solution))
        else:
            click.echo("Luck and mistakes are known only for two players, under solvable rules.")
        click.echo(closing)

    def _own_move(self, seat: int) -> bytes:
        view = view_at(self._referee.positions(seat).tolist(), self._rules)
        self._announce(seat, view.round, self._referee.games[0]["scores"].tolist(), view.last_turn)
        stake = f"  ({view.turn_points:,} at stake)" if view.turn_points else ""
        click.echo(f"  {click.style(spell(view.dice), bold=True)}{stake}")
        return bytes([ask_person(view)])

    def _bot_move(self, seat: int) -> bytes:
        try:
            codes, forfeits = self.bots[seat].ask(self._referee.positions(seat))
        except Breakdown as breakdown:
            codes, forfeits = bytes([moves.FORFEIT]), [(breakdown.fault, [0])]
        for fault, _ in forfeits:
            click.echo(printable(f"{self._names[seat]} forfeits: {fault.message}"))
        return codes

    def _narrate(self) -> None:
        """Tell the throws since last time, but for those that a person has just seen."""
        story = throws_of(self._referee.records().trace(self._rules, finished=False), self._rules)
        for at, throw in enumerate(story[self._told :], start=self._told):
            before = story[at - 1].scores if at else [0] * len(self._names)
            self._announce(throw.seat, throw.view.round, before, throw.view.last_turn)
            if throw.seat in self.bots or not throw.asked:
                click.echo(f"  {spell(throw.view.dice):<13}{throw.words()}")
        self._told = len(story)

    def _announce(self, seat: int, round_: int, scores: Sequence[int], last_turn: bool) -> None:
        if (round_, seat) != self._turn:
            self._turn = round_, seat
            standing = ", ".join(f"{name} {score:,}" for name, score in zip(self._names, scores))
            last = " Last turn!" if last_turn else ""
            click.echo(f"\nRound {round_}: {self._names[seat]} to throw ({standing}).{last}")
