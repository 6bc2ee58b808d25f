"""Offers under the rule `take_over`, for every kind of bot and wherever it plays."""

import json
import sys

import pytest

from arena.game import moves
from arena.store.models import BatchNotes, unpack
from tests.club import SHORT, needs, query

RULES = SHORT | {"take_over": True}

PLAIN = """
from arena import Bot, Move
class Taker(Bot):
    def decide(self, view):
        return Move(view.keeps[0], view.total(view.keeps[0]) >= 300)
    def take_over(self, offer):
        {}
"""
BATCHED = """
from arena import BatchBot
class Taker(BatchBot):
    def decide_batch(self, views):
        return 0, views.total(0) >= 300
    def {}(self, offer):
        {}
"""
PROGRAM = """
import json, sys
for line in sys.stdin:
    message = json.loads(line)
    if message["type"] == "start":
        reply = {ready}
    elif message["type"] == "decide":
        totals = [position["keeps"][0]["total"] for position in message["positions"]]
        reply = {{"moves": [{{"keep": 0, "bank": total >= 300}} for total in totals]}}
    elif message["type"] == "observe":
        print(*("EVENT " + json.dumps(event) for event in message["events"]), sep="\\n")
        reply = {{"observed": True}}
    else:
        offers = message["offers"]
        reply = {{"take_over": {answers}}}
    print(json.dumps(reply), flush=True)
"""
HABIT = "(offer.points * offer.dice_left + offer.score > 1200) ^ offer.last_turn"
PROGRAMS_HABIT = (
    '[(o["points"] * o["dice_left"] + o["score"] > 1200) ^ o["last_turn"] for o in offers]'
)


@pytest.fixture(autouse=True)
def _under_the_rule(club):
    club.usual |= {"rules": RULES, "bots": ["Taker", "Grandma"]}


def program(club, answers=PROGRAMS_HABIT, **ready):
    source = PROGRAM.format(ready={"ready": True} | ready, answers=answers)
    club.write("bots/taker/main.py", source)
    club.write("bots/taker/bot.yaml", f"name: Taker\ncommand: ['{sys.executable}', main.py]")


def records_of_a_run(club, **keys):
    """Play, and return the records. The bot and the store are then put out of the way."""
    results = club.run(**keys)
    assert not results.faults
    records = query(club, "SELECT records FROM batches ORDER BY match, rotation")
    aside = club.root / f"aside-{len(list(club.root.iterdir()))}"
    (club.root / "bots").rename(aside)
    (club.root / "results").rename(aside / "results")
    return [record for (record,) in records]


def first_fault(club):
    notes = query(club, "SELECT notes FROM batches")
    return next(fault for (each,) in notes for fault in unpack(each, BatchNotes).faults)


def steps(club, game):
    return json.loads(club.cli("replay", game, "--output", "json").stdout)


@pytest.mark.slow
@pytest.mark.parametrize("players", [2, 3])
def test_every_kind_of_bot_plays_the_same_games_in_every_isolation(club, players):
    needs("bwrap")
    club.usual |= {"players": players, "bots": ["Taker", "Grandma", "Random"][:players]}
    played = []
    for isolation in ("none", "process", "sandbox", "wasm"):
        club.write("bots/taker.py", PLAIN.format(f"return {HABIT}"))
        played.append(records_of_a_run(club, isolation=isolation, games=24))
    for method in ("take_over_batch", "take_over"):
        club.write("bots/taker.py", BATCHED.format(method, f"return {HABIT}"))
        played.append(records_of_a_run(club, games=24))
    program(club, take_over=True)
    played.append(records_of_a_run(club, games=24))
    assert all(records == played[0] for records in played)
    assert all(moves.TAKE_OVER in each and moves.DECLINE in each for each in played[0])


@pytest.mark.slow
def test_a_bot_that_knows_nothing_of_the_rule_declines(club):
    club.write("bots/taker.py", PLAIN.format("return False"))
    declining = records_of_a_run(club)
    club.write("bots/taker.py", PLAIN.format("pass").replace("take_over", "helper"))
    assert records_of_a_run(club) == declining
    club.write("bots/taker.py", BATCHED.format("helper", "pass"))
    assert records_of_a_run(club) == declining
    program(club, answers="1 / 0")  # It would crash at a message with offers.
    assert records_of_a_run(club) == declining


@pytest.mark.parametrize(
    ("body", "kind", "said"),
    [
        ("return 1 / 0", "exception", "division by zero"),
        ("return offer.dice", "exception", "Write `.dice_left`"),
        ("pass", "illegal move", "take_over must return True or False, not None"),
        ("return 'yes'", "illegal move", "not 'yes'"),
    ],
)
def test_a_fault_at_an_offer_forfeits_that_game_alone(club, body, kind, said):
    club.write(
        "bots/taker.py", PLAIN.format(f"if offer.round > 2: {body}\n        else: return True")
    )
    results = club.run()
    fault = first_fault(club)
    assert fault.kind == kind and said in fault.message
    assert fault.position.startswith("Offer.of(") and fault.line in (5, 6)
    forfeits = 0
    for game in range(1, 21):
        story = steps(club, f"1.{game}")
        seat = story["bots"].index("Taker")
        late = [s for s in story["throws"] if s["seat"] == seat and s["round"] > 2 and "offer" in s]
        assert [step["kind"] for step in late] == ["forfeit"] * len(story["forfeited"])
        forfeits += len(late)
    assert 0 < forfeits == results.standing("Taker").faults < 20


@pytest.mark.slow
@pytest.mark.parametrize("isolation", ["process", "wasm"])
def test_a_hang_at_an_offer_costs_the_game_as_one_at_a_throw_does(club, isolation):
    hangs = "while (offer.round, offer.dice_left, offer.points) == (2, 2, 300): pass"
    club.write("bots/taker.py", PLAIN.format(f"{hangs}\n        return True"))
    results = club.run(isolation=isolation, games=60, limits={"move_seconds": 0.2})
    fault = first_fault(club)
    assert fault.kind == "timeout" and fault.position.startswith("Offer.of(300, dice_left=2")
    assert 0 < results.standing("Taker").faults < 5


@pytest.mark.parametrize(
    ("body", "said"),
    [
        ("return [True] * 999", "shape (999,)"),
        ("return offer.points", "True or False"),
        ("pass", "True or False"),
        ("raise KeyError('lost')", "lost"),
    ],
)
def test_a_bad_answer_of_a_batch_bot_forfeits_the_games_of_that_call(club, body, said):
    club.write("bots/taker.py", BATCHED.format("take_over_batch", body))
    club.run()
    fault = first_fault(club)
    assert said in fault.message and fault.position.startswith("Offer.of(")
    for game in range(1, 21, 4):
        forfeits = [
            step for step in steps(club, f"1.{game}")["throws"] if step["kind"] == "forfeit"
        ]
        assert all("offer" in step for step in forfeits)


@pytest.mark.parametrize(
    ("answers", "said"),
    [
        ("True", "a list with true or false for each offer"),
        ("[None for o in offers]", "true or false, not null"),
        ("[[] for o in offers]", "true or false, not []"),
    ],
)
def test_a_bad_answer_of_a_program_is_an_illegal_move(club, answers, said):
    program(club, answers, take_over=True)
    club.run()
    fault = first_fault(club)
    assert fault.kind == "illegal move" and said in fault.message


def test_a_method_for_arrays_in_a_plain_bot_is_pointed_out(club, capsys):
    club.write("bots/taker.py", PLAIN.format("pass").replace("take_over", "take_over_batch"))
    assert not club.run().faults
    assert "its take_over_batch is never called" in capsys.readouterr().err


OBSERVING = """
    def observe(self, e):
        self.seen = getattr(self, "seen", [])
        self.seen.append([e.kind, e.player, e.offer and [e.offer.points, e.offer.dice_left]])
        if e.kind == "end":
            print("GAME", __import__("json").dumps(self.seen))
"""


def should_hear(story, with_offers):
    """Return the events of a game as the replay has them."""
    own_seat = story["bots"].index("Taker")
    events = []
    for step in story["throws"]:
        player = (step["seat"] - own_seat) % len(story["bots"])
        if "offer" not in step:
            events.append(["throw", player, None])
            if step["kind"] == "move":
                events.append(["move", player, None])
        elif with_offers:
            offer = [step["offer"]["points"], step["offer"]["dice_left"]]
            answer = "take_over" if step["take_over"] else "decline"
            events += [["offer", player, offer], [answer, player, offer]]
    return [*events, ["end", None, None]]


@pytest.mark.parametrize("kind", ["own", "none", "inherited"])
def test_only_a_bot_with_its_own_take_over_hears_of_offers(club, kind):
    source = {
        "own": PLAIN.format("return self.seen[-1] == ['offer', 0, [offer.points, 3]]"),
        "none": PLAIN.format("pass").replace("take_over", "helper"),
        "inherited": "from arena.strategies import Chaser\nclass Taker(Chaser):",
    }
    club.write("bots/taker.py", source[kind] + OBSERVING)
    assert not club.run(players=3, bots=["Taker", "Grandma", "Random"], games=6).faults
    log = next(club.root.glob("results/logs/*/Taker.log")).read_text()
    heard = [json.loads(line[5:]) for line in log.splitlines() if line.startswith("GAME")]
    wanted = [should_hear(steps(club, f"1.{game}"), kind == "own") for game in range(1, 7)]
    assert sorted(heard, key=str) == sorted(wanted, key=str)
    assert (["take_over", 0] in [event[:2] for game in heard for event in game]) == (kind == "own")
    assert "0 changed, 0 faults" in club.cli("replay", "1.2", "--bot", "Taker").stdout


@pytest.mark.parametrize("takes_over", [True, False])
def test_a_program_hears_of_offers_only_if_it_answers_them(club, takes_over):
    program(club, observe=True, take_over=takes_over)
    assert not club.run(games=2).faults
    log = next(club.root.glob("results/logs/*/Taker.log")).read_text()
    games = {}
    for event in (json.loads(line[6:]) for line in log.splitlines() if line.startswith("EVENT")):
        offer = [event["points"], event["dice_left"]] if "points" in event else None
        games.setdefault(event["game"], []).append([event["kind"], event.get("player"), offer])
    wanted = [should_hear(steps(club, f"1.{game}"), takes_over) for game in (1, 2)]
    assert sorted(games.values(), key=str) == sorted(wanted, key=str)


def test_asking_a_changed_bot_again_shows_its_new_answers(club):
    club.write("bots/taker.py", PLAIN.format("return False"))
    club.run()
    club.write("bots/taker.py", PLAIN.format("return True"))
    said = club.cli("replay", "1.1", "--bot", "Taker").stdout
    assert "Offer.of(" in said and "then: decline " in said and "now:  take over " in said
