"""A run's moves as data."""

import io
import json
import pickle

import pandas
import pytest

import arena
from arena import InputError, Rules, View
from arena.strategies import Chaser
from tests.club import SHORT


@pytest.mark.parametrize("players", [2, pytest.param(3, marks=pytest.mark.slow)])
def test_the_moves_are_those_that_were_played(club, players):
    club.bot("Frail", "assert view.round < 3")
    results = club.run(bots=["Chaser", "Frail", "Timid"], players=players, analysis=True)
    moves = pandas.DataFrame(results.moves())
    assert len(moves) == results.decisions and moves.game.nunique() <= results.games
    for row in results.standings:
        own = moves[moves.bot == row.bot]
        assert own.forfeit.sum() == row.faults and len(
            results.moves(row.bot.lower())["game"]
        ) == len(own)
        assert own.cost.sum() / row.games == pytest.approx(row.given_away, abs=1e-4)
    for move in moves[moves.bot == "Chaser"].itertuples():
        others = [getattr(move, f"opponent_score_{n}") for n in range(1, players)]
        view = View.of(
            map(int, move.dice.split()), move.turn_points, move.score, others, Rules(**SHORT)
        )
        made = Chaser().decide(view)
        assert (made.dice, made.bank) == (tuple(map(int, move.keep.split())), move.bank)
    exported = pandas.read_csv(io.StringIO(club.cli("export", "--moves").stdout), dtype=str)
    assert list(exported) == list(moves) and list(exported.game) == list(moves.game)
    first = moves[moves.game == moves.game[0]]
    told = json.loads(club.cli("replay", moves.game[0], "--output", "json").stdout)["throws"]
    assert [t["bank"] for t in told if t["kind"] == "move"] == list(first.bank[~first.forfeit])


@pytest.mark.parametrize("analysis", [False, True])
def test_results_print_as_standings(club, analysis):
    club.bot("Broken", "1 / 0")
    results = club.run(name="Cup\x1b[2J", bots=["Timid", "Broken"], games=20, analysis=analysis)
    title, first, second = str(results).splitlines()
    assert title == "Cup\\x1b[2J: 20 games" and ("luck" in first) == analysis
    assert first.startswith("1. Timid wins 100.0% (") and "forfeit" not in first
    assert second.startswith("2. Broken wins 0.0% (") and second.endswith("forfeited 20 games")


def test_a_stored_run_loads_and_shows_as_a_table(club):
    results = club.run(bots=[{"bot": "Timid", "name": "<b>"}, "Random"])
    club.run(bots=["Chaser", "Random"])
    assert arena.load(1) == results and arena.load().run == 2
    assert "cost" not in pickle.loads(pickle.dumps(arena.load(1, "results/arena.db"))).moves()
    assert "<td>&lt;b&gt;</td>" in results._repr_html_()
    with pytest.raises(InputError, match="No bot called 'Nobody'"):
        results.moves("Nobody")
    with pytest.raises(InputError, match="not stored"):
        arena.run("tournaments/cup.yaml", store=False).moves()
