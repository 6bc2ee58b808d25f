"""A run's moves as data."""

import io
import json
import pickle
from dataclasses import asdict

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


def test_results_print_as_the_command_shows_them(club):
    bots = ["Timid", "Random", "Chaser", "Grandma", "Threshold"]
    file = club.tournament(bots=bots, format="swiss", games=4, disqualified=["Timid"])
    shown = club.cli("run", file, "--details").stdout.removesuffix("\n")
    assert "Ranked by match points" in shown and "Disqualified: Timid." in shown
    for results in (arena.load(), arena.run(file), arena.run(file, store=False, report=False)):
        assert str(results) == str(pickle.loads(pickle.dumps(results))) == shown
    table = results._repr_html_()
    assert "<th>points</th>" in table and "Disqualified: Timid" in table


def test_results_are_plain_data_to_asdict(club):
    club.run(bots=["Timid", "Random"], games=2)
    assert json.loads(json.dumps(asdict(arena.load())))["games"] == 2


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
