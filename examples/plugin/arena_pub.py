"""This is an example plugin. Install it beside Arena, which finds its hooks by its entry point."""

import sys
from collections.abc import Sequence
from itertools import pairwise

from arena import Bot, Format, Match, Move, Results, Rules, View, hookimpl


class Regular(Bot):
    """Has three throws a turn, then goes back to the bar."""

    throws = 0

    def decide(self, view: View) -> Move:
        keep = view.keeps[0]
        self.throws = self.throws + 1 if view.turn_points else 1
        enough = view.would_lead(keep) if view.last_turn else self.throws >= 3
        return Move(keep, bank=enough and view.can_bank(keep))


class Neighbours(Format):
    """Each bot meets the next one along the bar."""

    table_sizes = (2,)

    def next_stage(self, played: Sequence[Sequence[Match]]) -> list[tuple[str, str]]:
        return [] if played else list(pairwise(self.bots))


@hookimpl
def arena_bots() -> list[type[Bot]]:
    return [Regular]


@hookimpl
def arena_rule_presets() -> dict[str, Rules]:
    return {"pub": Rules(target=3000, entry=0)}


@hookimpl
def arena_formats() -> dict[str, type[Format]]:
    return {"neighbours": Neighbours}


@hookimpl
def arena_match_finished(match: Match) -> None:
    print(f"Pub: {match.winner or 'nobody'} takes match {match.number}.", file=sys.stderr)


@hookimpl
def arena_tournament_finished(results: Results) -> None:
    print(f"Pub: {results.standings[-1].bot} buys the next round.", file=sys.stderr)
