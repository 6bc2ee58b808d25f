"""The rules in force, in words that people at a table can agree on."""

from arena.game.patterns import shape_of
from arena.game.rules import PRESETS, Rules, combinations
from arena.game.scoring import FACES
from arena.language import _, number
from arena.report import tables


def sets_table(rules: Rules) -> tuple[list[str], list[list[str]]]:
    """What a set of each face is worth as one combination."""
    worth = combinations(rules)
    rows = [
        [_alike(size).capitalize(), *(_points(worth.get((face,) * size, 0)) for face in FACES)]
        for size in range(2, rules.dice + 1)
        if size > 2 or any((face, face) in worth for face in FACES)
    ]
    lone = [_word(1).capitalize(), *(_points(worth.get((face,), 0)) for face in FACES)]
    return [_("Dice"), *(_("{face}s", face=face) for face in FACES)], [lone, *rows]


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
        [_name_of(pattern), number(points)]
        for pattern, points in shown.items()
        if points or (pattern in own and pattern.isdigit() and shape_of(pattern) in shapes)
    ]
    return rows + (
        [[_("A full cup with nothing"), number(rules.no_score)]] if rules.no_score else []
    )


def _word(size: int) -> str:
    return (_("one"), _("two"), _("three"), _("four"), _("five"), _("six"))[size - 1]


def _alike(size: int) -> str:
    return _("{number} alike", number=_word(size))


def _name_of(pattern: str) -> str:
    names = {
        "12345": _("Straight 1 to 5"),
        "23456": _("Straight 2 to 6"),
        "abcdef": _("Straight 1 to 6"),
        "aabbcc": _("Three pairs"),
        "aaabbb": _("Two triples"),
    }
    if pattern in names or pattern.isdigit():
        return names.get(pattern, " ".join(pattern))
    sizes = shape_of(pattern)
    sets = [_alike(size) for size in sizes if size > 2]
    sets += [[], [_("a pair")], [_("two pairs")]][sizes.count(2)]
    if (lone := sizes.count(1)) == 1:
        sets.append(_("one other face"))
    elif lone and sets:
        sets.append(_("{number} other faces", number=_word(lone)))
    elif lone:
        sets.append(_("{number} different faces", number=_word(lone)))
    return _(" and ").join(sets).capitalize()


def sentences(rules: Rules) -> list[str]:
    """These include the five points that traditional descriptions leave open."""
    said = _of_a_turn(rules) + _of_the_game(rules)
    return [sentence for sentence in said if sentence]


def _of_a_turn(rules: Rules) -> list[str]:
    no_score = _(
        "But a full cup in which nothing scores is worth {points}, and is kept whole.",
        points=rules.no_score,
    )
    penalty = _(
        "The third bust in a row costs {points}, down to a score of 0. A bank or the penalty "
        "starts the count again.",
        points=rules.bust_penalty,
    )
    return [
        _(
            "Throw {n} dice, and keep some. Every kept die must score, and part of a set may be "
            "kept. Then throw the rest, or bank: the turn ends, and its points join your score.",
            n=rules.dice,
        ),
        _("Throws never combine: a set or a straight must fall in one throw."),
        _("A throw in which nothing scores is a bust: the turn ends, and its points are lost."),
        no_score if rules.no_score else "",
        penalty if rules.bust_penalty else "",
        _hot_dice(rules),
        _("A player's first bank must be at least {points}.", points=rules.entry)
        * bool(rules.entry),
        _("Every bank must be at least {points}.", points=rules.min_bank) * bool(rules.min_bank),
    ]


def _hot_dice(rules: Rules) -> str:
    """Returns the rule on hot dice. Danish has no name for them, and says that all six score."""
    if rules.must_roll_hot_dice:
        return _("When all the dice are kept, you have hot dice: they must all be thrown again.")
    if rules.dice == 6:
        return _("six|When all the dice are kept, you have hot dice: they may all be thrown again.")
    return _("When all the dice are kept, you have hot dice: they may all be thrown again.")


def _of_the_game(rules: Rules) -> list[str]:
    end = (
        _("everyone else gets one more turn")
        if rules.final_round
        else _("that player wins at once")
    )
    said = [
        _(
            "When a player has banked {target} or more (exactly that counts), {end}.",
            target=rules.target,
            end=end,
        ),
        _("The highest score wins, and a tie is a draw."),
    ]
    if rules.dice == 6:
        said += [
            _("Six 1s in one throw win on the spot, with no final round.")
            if rules.six_ones_wins
            else _("Six 1s in one throw are only points."),
            _("Four alike and a pair score as shown.")
            if rules.combinations.get("aaaabb", rules.four_and_pair)
            else _("Four alike and a pair are not three pairs."),
        ]
    return [*said, _("A game ends after {n} rounds at the latest.", n=rules.max_rounds)]


def title_of(rules: Rules) -> str:
    return _("{rules}, to {target} points", rules=name_of_rules(rules), target=rules.target)


def name_of_rules(rules: Rules) -> str:
    """Returns the name of the preset that these rules are, or else "House rules"."""
    preset = next((name for name, each in PRESETS.items() if each == rules), "")
    own_names = {"": _("House rules"), "danish": _("Danish rules"), "simple": _("Simple rules")}
    return own_names.get(preset) or _("{preset} rules", preset=preset.capitalize())


def as_text(rules: Rules) -> str:
    parts = [tables.plain(*sets_table(rules), "lrrrrrr")]
    if others := other_combinations(rules):
        parts.append(tables.plain(["Combination", "Points"], others, "lr"))
    return "\n\n".join([*parts, "\n".join(f"- {sentence}" for sentence in sentences(rules))])


def _points(points: int) -> str:
    return number(points) if points else "-"
