"""The rules in force, in words that people at a table can agree on."""

from arena.game.bot import View
from arena.game.patterns import shape_of
from arena.game.rules import Rules, combinations, least_bank
from arena.game.scoring import FACES, Keep
from arena.report import tables

_WORDS = {1: "One", 2: "Two", 3: "Three", 4: "Four", 5: "Five", 6: "Six"}
_NAMES = {
    "12345": "Straight 1 to 5",
    "23456": "Straight 2 to 6",
    "abcdef": "Straight 1 to 6",
    "aabbcc": "Three pairs",
    "aaabbb": "Two triples",
}


def sets_table(rules: Rules) -> tuple[list[str], list[list[str]]]:
    """What a set of each face is worth as one combination."""
    worth = combinations(rules)
    rows = [
        [f"{word} alike", *(_points(worth.get((face,) * size, 0)) for face in FACES)]
        for size, word in _WORDS.items()
        if 2 < size <= rules.dice or (size == 2 and any((face, face) in worth for face in FACES))
    ]
    lone = ["One", *(_points(worth.get((face,), 0)) for face in FACES)]
    return ["Dice", *(f"{face}s" for face in FACES)], [lone, *rows]


def other_combinations(rules: Rules) -> list[list[str]]:
    """All but the sets of one face, as a name and its points."""
    named = {
        "12345": rules.low_straight,
        "23456": rules.high_straight,
        "abcdef": rules.straight,
        "aabbcc": rules.three_pairs,
        "aaaabb": rules.four_and_pair,
        "aaabbb": rules.two_triples,
    }
    own = {"abcdef" if key == "123456" else key: n for key, n in rules.combinations.items()}
    if "abcde" in own:
        named["12345"] = named["23456"] = 0
    shown = {
        pattern: points
        for pattern, points in (named | own).items()
        if len(pattern) <= rules.dice and len(set(pattern)) > 1
    }
    # Exact dice that are worth nothing are an exception to a pattern of letters, if one fits them.
    shapes = {
        shape_of(pattern) for pattern, points in shown.items() if pattern.isalpha() and points
    }
    rows = [
        [_NAMES.get(pattern) or _name_of(pattern), f"{points:,}"]
        for pattern, points in shown.items()
        if points or (pattern in own and pattern.isdigit() and shape_of(pattern) in shapes)
    ]
    return rows + ([["A full cup with nothing", f"{rules.no_score:,}"]] if rules.no_score else [])


def _name_of(pattern: str) -> str:
    if pattern.isdigit():
        return " ".join(pattern)
    sizes = shape_of(pattern)
    sets = [f"{_WORDS[size].lower()} alike" for size in sizes if size > 2]
    sets += {0: [], 1: ["a pair"], 2: ["two pairs"]}[sizes.count(2)]
    lone = sizes.count(1)
    if lone:
        others = f"{_WORDS[lone].lower()} {'other' if sets else 'different'} face"
        sets.append(others + ("s" if lone > 1 else ""))
    return " and ".join(sets).capitalize()


def sentences(rules: Rules) -> list[str]:
    """These include the five points that traditional descriptions leave open."""
    end = "everyone else gets one more turn" if rules.final_round else "that player wins at once"
    no_score = (
        f"But a full cup in which nothing scores is worth {rules.no_score:,}, and is kept whole."
    )
    penalty = (
        f"The third bust in a row costs {rules.bust_penalty:,}, down to a score of 0. A bank or "
        "the penalty starts the count again."
    )
    said = [
        f"Play with {rules.dice} dice. Every kept die must score, and part of a set may be kept.",
        "A throw in which nothing scores loses the turn's points.",
        no_score if rules.no_score else "",
        penalty if rules.bust_penalty else "",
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
        scores = rules.combinations.get("aaaabb", rules.four_and_pair)
        pairs = "score as shown" if scores else "are not three pairs"
        said.append(f"Four alike and a pair {pairs}.")
    said.append(f"A game ends after {rules.max_rounds:,} rounds at the latest.")
    return [sentence for sentence in said if sentence]


def why_no_bank(view: View, keep: Keep) -> str:
    least = least_bank(view.rules, view.entered)
    if view.total(keep) < least:
        return f"{view.total(keep):,} is not enough to bank: it takes {least:,}"
    return "hot dice must be thrown again"


def as_text(rules: Rules) -> str:
    parts = [tables.plain(*sets_table(rules), "lrrrrrr")]
    if others := other_combinations(rules):
        parts.append(tables.plain(["Combination", "Points"], others, "lr"))
    return "\n\n".join([*parts, "\n".join(f"- {sentence}" for sentence in sentences(rules))])


def _points(points: int) -> str:
    return f"{points:,}" if points else "-"
