"""Where a decision's CPU time goes in the long match."""

import time
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager

from arena import Bot, Rules
from arena.game.referee import Referee
from arena.hosting.batches import Batch
from arena.hosting.seats import take_seat
from arena.results.rows import StoredBatch, StoredMatch
from arena.results.tally import Tally
from arena.tournament.choices import pick
from arena.tournament.file import read_setting
from arena.tournament.scorekeeper import Scorekeeper
from arena.tournament.venue import Venue
from benchmarks.bots.bulk import Bulk
from benchmarks.bots.plain import Plain
from benchmarks.measure import Bench, Rows

DEALS = range(5000)


def breakdown(bench: Bench) -> Rows:
    """Three parts are timed in this process; what the whole run takes beyond them is the rest."""
    for bot in (Plain, Bulk):
        whole = bench.match(bot.name, cores=1)
        start_up = bench.match(bot.name, cores=1, games=2).cpu
        parts = min((_in_process(bot) for _ in range(5)), key=lambda each: sum(each.values()))
        parts["start-up and page"] = start_up / whole.results["decisions"]
        parts["pipes, forks and store"] = 1 / whole.rate - sum(parts.values())
        shown = ", ".join(f"{part} {1e9 * seconds:,.0f}" for part, seconds in parts.items())
        yield f"{bot.name} bots, ns a decision", f"{1e9 / whole.rate:,.0f}: {shown}", ""


def _in_process(bot: type[Bot]) -> dict[str, float]:
    seconds: dict[str, float] = defaultdict(float)

    @contextmanager
    def timed(part: str) -> Iterator[None]:
        began = time.process_time()
        yield
        seconds[part] += time.process_time() - began

    with Venue(read_setting(None, isolation="none")) as venue:
        bots = pick(venue, (bot, {"points": 350}), (bot, {"points": 500}))
        batch = Batch("1", 1, tuple(bots), 0, DEALS)
        seats = [take_seat(venue.host, batch.seating(Rules(), seat)) for seat in (0, 1)]
        referee = Referee(Rules(), 2, bytes(16), DEALS)
        for seat in seats:
            seat.load()
        while not referee.finished:
            for place, seat in enumerate(seats):
                with timed("referee"):
                    positions = referee.positions(place)
                with timed("the bot and its views"):
                    moves = seat.ask(positions)[0] if positions.size else b""
                with timed("referee"):
                    referee.play(moves)
    names = tuple(each.name for each in bots)
    notes = dict.fromkeys(("seconds", "logs", "faults"), ())
    stored = StoredBatch(0, 0, referee.records().to_bytes(), notes)
    for _ in ("loading the compiled code", "measuring"):
        scorekeeper, seconds["replay for the standings"] = Scorekeeper(Rules(), None, bots), 0
        with timed("replay for the standings"):
            scorekeeper.add(StoredMatch(0, 1, names, 1, len(DEALS)), [stored], Tally(names))
    return {part: spent / scorekeeper.decisions for part, spent in seconds.items()}
