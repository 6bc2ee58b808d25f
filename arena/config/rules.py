"""The `rules` of a tournament file."""

from typing import Any

from arena.config.parsing import Value
from arena.game.patterns import Combinations
from arena.game.playable import check_playable
from arena.game.rules import (
    CHOICES,
    OPTIONS,
    PRESETS,
    SIX_DICE_OPTIONS,
    Rules,
    read_combinations,
)
from arena.news import note
from arena.text import fold_key

_MISSING_RULES = {
    "taking over the previous player's dice": (
        *("piggyback", "piggybacking", "take_over", "takeover", "take_over_dice", "inherit_dice"),
        *("steal", "stealing", "high_stakes", "continue_turn"),
    ),
    "confirming a set with another throw": (
        *("confirm", "confirm_set", "confirm_sets", "confirm_triples", "must_confirm"),
        "confirmation",
    ),
    "adding to a set from an earlier throw": (
        *("add_to_set", "add_to_sets", "add_to_triple", "extend_set", "extend_sets", "add_on"),
        "build_on",
    ),
    "equal turns for all": ("equal_turns", "equal_rounds", "finish_round", "same_turns"),
    "hitting the target exactly": ("exact_target", "exact", "exactly", "exact_finish", "overshoot"),
}
"""House rules that Arena does not have, with the keys that people may try for them."""


def read_rules(value: Value) -> Rules:
    """A preset's name, or a mapping of `preset` and options."""
    for key, _ in value.pairs() if value.is_mapping else ():
        refuse_missing_rule(key)
    parts = value.mapping(("preset", *OPTIONS)) if value.is_mapping else {"preset": value}
    preset = parts["preset"].text() if "preset" in parts else "danish"
    options = {key: _option(key, part) for key, part in parts.items() if key != "preset"}
    patterns = options.pop("combinations", None)
    with value.blamed(parts):
        rules = Rules.preset(preset, **options)
    if patterns is not None:
        options["combinations"] = _combinations(patterns, rules.dice)
    with value.blamed(parts):
        rules = Rules.preset(preset, **options)
        check_playable(rules)
    _check_effects(rules, parts)
    return rules


def refuse_missing_rule(key: Value) -> None:
    """Raise if the key asks for a house rule that Arena does not have."""
    for rule, keys in _MISSING_RULES.items():
        if fold_key(key.text()) in keys:
            raise key.mistake(
                f"Arena has no '{key.text()}': the house rule of {rule} is not covered yet."
            )


def _option(key: str, value: Value) -> Any:
    if OPTIONS[key] is Combinations:
        return value
    if OPTIONS[key] is str:
        return value.choice(CHOICES[key])
    return value.truth() if OPTIONS[key] is bool else _points(value)


def _points(value: Value) -> int:
    return 0 if fold_key(value.text()) in ("off", "no", "false") else value.whole()


def _combinations(value: Value, cup: int) -> Combinations:
    """Read a line at a time, so that a mistake names its own."""
    found = Combinations()
    for key, points in value.pairs():
        if ":" in key.text():
            raise key.mistake(f"Put a space after the colon in '{key.text()}'.")
        written = {key.text(): _points(points)}
        with key.blamed():
            entry = read_combinations(written, cup)
        for pattern in entry.keys() & found.keys():
            raise key.mistake(f"The pattern '{key.text()}' is given twice, as {pattern}.")
        if set(key.text().lower()) - set("123456abcdefuvwxyz "):
            said = f"'{key.text()}' is read as the pattern {min(entry)}, a letter for each die."
            note(f"Warning: {key.mistake(said)}")
        found = Combinations({**found, **entry})
    return found


def _check_effects(rules: Rules, parts: dict[str, Value]) -> None:
    """Say so where an option was given that changes nothing."""
    # A script's `Rules` lists every option, and those that it has from a preset were not typed.
    is_whole = parts.keys() >= OPTIONS.keys()
    typed = [
        key
        for key in OPTIONS
        if key in parts
        and not (is_whole and any(getattr(p, key) == getattr(rules, key) for p in PRESETS.values()))
    ]
    if "extra_die" in typed and rules.more_of_a_kind != "step":
        mistake = parts["extra_die"].mistake("extra_die needs `more_of_a_kind: step`.")
        if not is_whole:
            raise mistake
        note(f"Warning: {mistake} It has no effect.")
    for key in SIX_DICE_OPTIONS if rules.dice == 5 else ():
        if key in typed and getattr(rules, key):
            hint = " See low_straight and high_straight." if key == "straight" else ""
            mistake = parts[key].mistake(f"{key} needs six dice, and has no effect.{hint}")
            note(f"Warning: {mistake}")
