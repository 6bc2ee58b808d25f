"""This module puts the rules in force into words that people at a table can agree on."""

from arena.game.patterns import shape_of
from arena.game.rules import PRESETS, Rules, combinations
from arena.game.scoring import FACES
from arena.language import _, number
from arena.report import tables


def sets_table(rules: Rules) -> tuple[list[str], list[list[str]]]:
    """Return the headers and rows of a table of what a set of each face is worth."""
    worth = combinations(rules)

    def row(name: str, size: int) -> list[str]:
        cells = [_points_cell(worth.get((face,) * size, 0)) for face in FACES]
        return [name.capitalize(), *cells]

    has_pairs = any((face, face) in worth for face in FACES)
    smallest_set = 2 if has_pairs else 3
    rows = [row(_number_word(1), 1)]
    rows += [row(_alike(size), size) for size in range(smallest_set, rules.dice + 1)]
    headers = [_("Dice"), *(_("{face}s", face=face) for face in FACES)]
    return headers, rows


def other_combinations(rules: Rules) -> list[list[str]]:
    """Return the name and the points of each combination that is not a set of one face."""
    custom = {
        "abcdef" if pattern == "123456" else pattern: points
        for pattern, points in rules.combinations.items()
    }
    worth = _mixed_patterns(rules, custom)
    scoring_shapes = {
        shape_of(pattern) for pattern, points in worth.items() if pattern.isalpha() and points
    }
    rows = []
    for pattern, points in worth.items():
        # Exact dice that are worth nothing are listed if a pattern of letters would score them.
        is_exception = (
            pattern in custom and pattern.isdigit() and shape_of(pattern) in scoring_shapes
        )
        if points or is_exception:
            rows.append([_pattern_name(pattern), number(points)])
    if rules.no_score:
        rows.append([_("A full cup with nothing"), number(rules.no_score)])
    return rows


def _mixed_patterns(rules: Rules, custom: dict[str, int]) -> dict[str, int]:
    """Return the points of each pattern that has several faces and can be thrown.

    The `custom` patterns take the place of the rules' named options.
    """
    named = {
        "12345": rules.low_straight,
        "23456": rules.high_straight,
        "abcdef": rules.straight,
        "aabbcc": rules.three_pairs,
        "aaaabb": rules.four_and_pair,
        "aaabbb": rules.two_triples,
    }
    if "abcde" in custom:
        named["12345"] = named["23456"] = 0
    return {
        pattern: points
        for pattern, points in (named | custom).items()
        if len(pattern) <= rules.dice and len(set(pattern)) > 1
    }


def _number_word(size: int) -> str:
    """Spell out a number from one to six."""
    words = (_("one"), _("two"), _("three"), _("four"), _("five"), _("six"))
    return words[size - 1]


def _alike(size: int) -> str:
    return _("{number} alike", number=_number_word(size))


def _pattern_name(pattern: str) -> str:
    """Return what players call a pattern, such as "Three alike and a pair" for `aaabb`."""
    names = {
        "12345": _("Straight 1 to 5"),
        "23456": _("Straight 2 to 6"),
        "abcdef": _("Straight 1 to 6"),
        "aabbcc": _("Three pairs"),
        "aaabbb": _("Two triples"),
    }
    if pattern in names:
        return names[pattern]
    if pattern.isdigit():
        return " ".join(pattern)
    sizes = shape_of(pattern)
    parts = [_alike(size) for size in sizes if size > 2]
    pairs = sizes.count(2)
    if pairs == 1:
        parts.append(_("a pair"))
    elif pairs == 2:
        parts.append(_("two pairs"))
    singles = sizes.count(1)
    if singles == 1:
        parts.append(_("one other face"))
    elif singles and parts:
        parts.append(_("{number} other faces", number=_number_word(singles)))
    elif singles:
        parts.append(_("{number} different faces", number=_number_word(singles)))
    return _(" and ").join(parts).capitalize()


def sentences(rules: Rules) -> list[str]:
    """Return the rules as sentences. They settle the five points that tradition leaves open."""
    return _turn_sentences(rules) + _game_sentences(rules)


def _turn_sentences(rules: Rules) -> list[str]:
    lines = [
        _(
            "Throw {n} dice, and keep some. Every kept die must score, and part of a set may be "
            "kept. Then throw the rest, or bank: the turn ends, and its points join your score.",
            n=rules.dice,
        ),
        _("Throws never combine: a set or a straight must fall in one throw."),
        _("A throw in which nothing scores is a bust: the turn ends, and its points are lost."),
    ]
    if rules.no_score:
        no_score = _(
            "But a full cup in which nothing scores is worth {points}, and is kept whole.",
            points=rules.no_score,
        )
        lines.append(no_score)
    if rules.bust_penalty:
        penalty = _(
            "The third bust in a row costs {points}, down to a score of 0. A bank or the penalty "
            "starts the count again.",
            points=rules.bust_penalty,
        )
        lines.append(penalty)
    lines.append(_hot_dice(rules))
    if rules.entry:
        lines.append(_("A player's first bank must be at least {points}.", points=rules.entry))
    if rules.min_bank:
        lines.append(_("Every bank must be at least {points}.", points=rules.min_bank))
    if rules.take_over:
        lines += _take_over_sentences(rules)
    return lines


def _take_over_sentences(rules: Rules) -> list[str]:
    lines = [
        _(
            "After a bank, the next player may take over: begin with the banked points at stake, "
            "and throw the dice that were left. If all were kept, that is the full cup."
        ),
        _(
            "The banker keeps the points either way. Whoever takes over and then banks scores all "
            "that is at stake, and the next player may take that over."
        ),
    ]
    if rules.final_round:
        lines.append(_("Taking over is allowed in the final round too."))
    if rules.entry:
        lines.append(_("Only a player who has banked before may take over."))
    return lines


def _hot_dice(rules: Rules) -> str:
    """Return the rule on hot dice. Danish has no name for them, and says that all six score."""
    if rules.must_roll_hot_dice:
        return _("When all the dice are kept, you have hot dice: they must all be thrown again.")
    if rules.dice == 6:
        return _("six|When all the dice are kept, you have hot dice: they may all be thrown again.")
    return _("When all the dice are kept, you have hot dice: they may all be thrown again.")


def _game_sentences(rules: Rules) -> list[str]:
    if rules.final_round:
        end = _("everyone else gets one more turn")
    else:
        end = _("that player wins at once")
    lines = [
        _(
            "When a player has banked {target} or more (exactly that counts), {end}.",
            target=rules.target,
            end=end,
        ),
        _("The highest score wins, and a tie is a draw."),
    ]
    if rules.dice == 6:
        if rules.six_ones_wins:
            lines.append(_("Six 1s in one throw win on the spot, with no final round."))
        else:
            lines.append(_("Six 1s in one throw are only points."))
        if rules.combinations.get("aaaabb", rules.four_and_pair):
            lines.append(_("Four alike and a pair score as shown."))
        else:
            lines.append(_("Four alike and a pair are not three pairs."))
    lines.append(_("A game ends after round {n} at the latest.", n=rules.max_rounds))
    return lines


def title_of(rules: Rules) -> str:
    return _("{rules}, to {target} points", rules=name_of_rules(rules), target=rules.target)


def name_of_rules(rules: Rules) -> str:
    """Return the name of the preset that these rules are, or else "House rules"."""
    preset = next((name for name in PRESETS if PRESETS[name] == rules), None)
    if preset is None:
        return _("House rules")
    if preset == "danish":
        return _("Danish rules")
    if preset == "simple":
        return _("Simple rules")
    if preset == "kingdom-come":
        return _("Kingdom-come rules")
    return _("{preset} rules", preset=preset.capitalize())


def as_text(rules: Rules) -> str:
    """Return the rules for the terminal: tables of what scores, and then a list of sentences."""
    headers, rows = sets_table(rules)
    parts = [tables.plain(headers, rows, "lrrrrrr")]
    if others := other_combinations(rules):
        parts.append(tables.plain(["Combination", "Points"], others, "lr"))
    parts.append("\n".join(f"- {sentence}" for sentence in sentences(rules)))
    return "\n\n".join(parts)


def _points_cell(points: int) -> str:
    return number(points) if points else "-"
