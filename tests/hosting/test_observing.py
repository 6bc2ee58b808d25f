"""`Bot.observe`, wherever a bot plays."""

import json

import pytest

from arena import Rules
from arena.envs.gym import GymEnv
from tests.club import SHORT, needs

WATCHER = """
def __init__(self):
    self.seen = []

def observe(self, e):
    self.seen.append([e.kind, e.player, e.dice, e.move and e.move.bank])
    if e.kind == "end":
        print("GAME", json.dumps([self.seen, e.scores, e.winners]))
"""
UP_TO_DATE = "assert self.seen[-1][:3] == ['throw', 0, view.dice]"


def expected(club, game, bot):
    """Return what the replay says, as that bot should have heard it."""
    story = json.loads(club.cli("replay", game, "--output", "json").stdout)
    own_seat = story["bots"].index(bot)
    players = len(story["bots"])
    seen = []
    for throw in story["throws"]:
        player = (throw["seat"] - own_seat) % players
        seen.append(["throw", player, throw["dice"], None])
        if throw["kind"] in ("move", "forfeit"):
            seen.append([throw["kind"], player, throw["dice"], throw["bank"]])
    winners = sorted((seat - own_seat) % players for seat in story["winners"])
    return [
        [*seen, ["end", None, [], None]],
        story["scores"][own_seat:] + story["scores"][:own_seat],
        winners,
    ]


def heard(text):
    return [json.loads(line[5:]) for line in text.splitlines() if line.startswith("GAME")]


@pytest.mark.parametrize(("players", "isolation"), [(2, "none"), (3, "process")])
def test_it_hears_everything_in_order_and_nothing_early(club, capsys, players, isolation):
    club.bot("Watcher", UP_TO_DATE, "import json", WATCHER)
    club.bot("Frail", "assert view.round < 4")
    bots = ["Watcher", "Frail", "Daredevil"][:players]
    results = club.run(bots=bots, players=players, games=6, isolation=isolation)
    logs = "".join(log.read_text() for log in club.root.glob("results/logs/*/*"))
    games = heard(logs + capsys.readouterr().err)
    wanted = [expected(club, f"1.{game}", "Watcher") for game in range(1, 7)]
    assert (
        sorted(games, key=str) == sorted(wanted, key=str) and not results.standing("Watcher").faults
    )
    again = club.cli("replay", "1.2", "--bot", "Watcher")
    assert "0 changed, 0 faults" in again.stdout and heard(again.stderr) == [wanted[1]]


def test_an_opponent_in_an_environment_or_at_the_keyboard_observes(club, capsys):
    club.bot("Watcher", UP_TO_DATE, "import json", WATCHER)
    env = GymEnv("Watcher", Rules(**SHORT))
    for seed in (1, None):
        env.reset(seed=seed)
        while not env.step(1)[2]:
            pass
    env.close()
    said = capsys.readouterr().err
    assert len(heard(said)) == 2 and "forfeits" not in said
    words = ("play", "Watcher", "--rules", club.tournament())
    assert "forfeit" not in club.cli(*words, input="all b\n" * 99).stdout


@pytest.mark.parametrize(
    ("body", "faults"),
    [
        ("assert e.kind != 'move'", 6),
        ("assert e.kind != 'end'", 0),
        ("e.kind == 'end' and os._exit(3)", 6),
    ],
)
def test_a_failure_in_observe(club, body, faults):
    club.bot("Frail", top="import os", members=f"def observe(self, e): {body}")
    results = club.run(bots=["Frail", "Timid"], games=6, rules=SHORT | {"target": 5000})
    assert results.standing("Frail").faults == faults
    if not faults:
        assert "observe failed" in (club.root / "results/logs/arena-run-1/Frail.log").read_text()


def test_observe_is_the_hook_whatever_else_calls_it(club):
    model = "class Model:\n    def observe(self, view): pass"
    members = "self_model = Model()\ndef observe(self, event): print('heard')"
    club.write(
        "bots/both.py",
        model + "\n" + club.bot("Both", "self.self_model.observe(view)", "", members).read_text(),
    )
    club.bot("Wrong", members="def observe(self): pass")
    club.bot("Lazy", members="def observe(self, event): yield")
    club.bot("Later", members="async def observe(self, event): pass")
    results = club.run(bots=["folder", "Timid"])
    assert ["def observe(self, event)" in e["error"] for e in results.not_loaded] == [True] * 3
    assert not results.faults
    assert "heard" in next((club.root / "results/logs").rglob("Both*")).read_text()


def test_a_batch_bot_and_a_program_observe(club):
    needs("node")
    club.write(
        "bots/bulk.py",
        """
        from arena import BatchBot
        class Bulk(BatchBot):
            last = {}
            def observe(self, event):
                self.last[event.game] = event
            def decide_batch(self, views):
                assert [self.last[game].view.score for game in views.game] == list(views.score)
                return 0, views.can_bank(0)
        """,
    )
    club.write("bots/js/bot.yaml", "command: node bot.js")
    club.write(
        "bots/js/bot.js",
        """
        const last = {};
        const move = (p) =>
          ({keep: String(last[p.game].dice) === String(p.dice) ? 0 : 99, bank: true});
        require("readline").createInterface({input: process.stdin}).on("line", (line) => {
          const {events, positions} = JSON.parse(line);
          for (const e of events ?? []) (last[e.game] = e).winners && console.error("OVER");
          const ready = events ? {observed: true} : {ready: true, observe: true};
          console.log(JSON.stringify(positions ? {moves: positions.map(move)} : ready));
        });
        """,
    )
    assert not club.run(games=10).faults
    assert (club.root / "results/logs/arena-run-1/js.log").read_text().count("OVER") == 10
