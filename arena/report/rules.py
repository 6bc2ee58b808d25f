"""The rules in force, in words that people at a table can agree on."""

from arena.game.rules import Rules, combinations
from arena.game.scoring import FACES
from arena.report import tables

_WORDS = {3: "Three", 4: "Four", 5: "Five", 6: "Six"}


def sets_table(rules: Rules) -> tuple[list[str], list[list[str]]]:
    """What a set of each face is worth as one combination."""
    worth = combinations(rules)
    rows = [
        [f"{word} alike", *(_points(worth.get((face,) * size, 0)) for face in FACES)]
        for size, word in _WORDS.items()
        if size <= rules.dice
    ]
    lone = ["One", *(_points(worth.get((face,), 0)) for face in FACES)]
    return ["Dice", *(f"{face}s" for face in FACES)], [lone, *rows]


def other_combinations(rules: Rules) -> list[list[str]]:
    five = {"Straight 1 to 5": rules.low_straight, "Straight 2 to 6": rules.high_straight}
    six = {
        "Straight 1 to 6": rules.straight,
        "Three pairs": rules.three_pairs,
        "Four alike and a pair": rules.four_and_pair,
        "Two triples": rules.two_triples,
    }
    scoring = five | six if rules.dice == 6 else five
    return [[name, f"{points:,}"] for name, points in scoring.items() if points]


def sentences(rules: Rules) -> list[str]:
    """These include the five points that traditional descriptions leave open."""
    end = "everyone else gets one more turn" if rules.final_round else "that player wins at once"
    said = [
        f"Play with {rules.dice} dice. Every kept die must score, and part of a set may be kept.",
        "A throw in which nothing scores loses the turn's points.",
        "When all the dice are kept, they "
        + ("must all be thrown again." if rules.must_roll_hot_dice else "may all be thrown again."),
        f"A player's first bank must be at least {rules.entry:,}." if rules.entry else "",
        f"Every bank must be at least {rules.min_bank:,}." if rules.min_bank else "",
        f"When a player has banked {rules.target:,} or more (exactly that counts), {end}.",
        "The highest score wins, and a tie is a draw.",
    ]
    if rules.dice == 6:
        wins = "win on the spot, with no final round" if rules.six_ones_wins else "are only points"
        said.append(f"Six 1s in one throw {wins}.")
        pairs = "score as shown" if rules.four_and_pair else "are not three pairs"
        said.append(f"Four alike and a pair {pairs}.")
    said.append(f"A game ends after {rules.max_rounds:,} rounds at the latest.")
    return [sentence for sentence in said if sentence]


def as_text(rules: Rules) -> str:
    parts = [tables.plain(*sets_table(rules), "lrrrrrr")]
    if others := other_combinations(rules):
        parts.append(tables.plain(["Combination", "Points"], others, "lr"))
    return "\n\n".join([*parts, "\n".join(f"- {sentence}" for sentence in sentences(rules))])


def _points(points: int) -> str:
    return f"{points:,}" if points else "-"
