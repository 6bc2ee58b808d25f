"""The rule `take_over` in the commands for players."""

import json
import re

import pytest

from tests.club import SHORT

RULES = json.dumps(SHORT | {"take_over": True})


def test_a_person_is_asked_about_offers_and_the_game_replays(club, monkeypatch):
    at_offers = iter(["maybe", "help", "hint", "y", *["n"] * 99])

    def typed(prompt):
        print(prompt)
        return next(at_offers) if prompt.startswith("Take over") else "all b"

    monkeypatch.setattr("builtins.input", typed)
    said = club.cli("play", "Daredevil", "Timid", "--rules", RULES, "--seed", 3).stdout
    offer = re.search(r"Take over (.*)\? \[y/n\]", said)[1]
    assert "No: type y or n" in said and "Type y to begin" in said
    assert re.search(rf"decline {offer} +~\d", said) and re.search(r"  offer +take over \d", said)
    story = json.loads(club.cli("replay", "1.1.1", "--output", "json").stdout)
    answers = [step for step in story["throws"] if step["seat"] == 0 and "offer" in step]
    assert answers[0]["move"] == f"take over {offer}"
    assert {step["kind"] for step in answers[1:]} == {"decline"}
    assert answers[0].keys() >= story["throws"][0].keys() - {"best", "better", "cost"}
    assert re.search(rf"You +offer +take over {offer}", club.cli("replay", "1.1.1").stdout)


def test_the_rules_tell_of_taking_over_only_where_it_holds(club):
    assert "take over" not in club.cli("rules").stdout
    said = club.cli("rules", "{take_over: true}").stdout
    assert "may take over" in said and "has banked before" in said and "final round too" in said
    said = club.cli("rules", "{preset: simple, take_over: true}").stdout
    assert "may take over" in said and "has banked before" not in said and "round too" not in said


@pytest.mark.parametrize("key", ["piggyback", "steal", "takeover"])
def test_another_name_for_the_rule_leads_to_its_own(club, key):
    said = " ".join(club.cli("rules", f"{{{key}: true}}", status=2).stderr.split())
    assert "write `take_over: true`" in said and "not covered" not in said


def test_check_tries_take_over_or_says_that_it_did_not(club):
    club.bot("Keen", members="def take_over(self, offer): return 1 / (offer.dice_left - 6)")
    club.write("bots/heir.py", "from arena.strategies import Chaser\nclass Heir(Chaser): pass")
    assert "take_over was not tried" in club.cli("check", "Keen", "--games", 20).stdout
    assert "take_over" not in club.cli("check", "Heir", "--games", 20).stdout
    club.bot("Keen", members="def take_over(self, offer):\n    if offer.points: return 'yes'")
    said = club.cli("check", "Keen", "--games", 20, "--rules", RULES, status=1).stdout
    assert "must return True or False, not 'yes'" in said and "keen.py" in said
    assert "Offer.of(" in said and "not tried" not in said


def test_check_finds_the_one_offer_that_breaks_a_batch_bot(club):
    club.write(
        "bots/bulk.py",
        """
        from arena import BatchBot
        class Bulk(BatchBot):
            def decide_batch(self, views):
                return 0, True
            def take_over_batch(self, offers):
                assert (offers.dice_left != 6).all()
                return False
        """,
    )
    said = club.cli("check", "Bulk", "--games", 100, "--rules", RULES, status=1).stdout
    assert re.search(r"Offer.of\(\d+, dice_left=6", said)
