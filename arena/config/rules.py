"""This module reads the `rules` of a tournament file."""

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

_OTHER_NAMES_FOR_TAKE_OVER = (
    *("piggyback", "piggybacking", "takeover", "take_over_dice", "inherit_dice"),
    *("steal", "stealing", "high_stakes", "continue_turn"),
)
_MISSING_RULES = {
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
"""These are house rules that Arena does not have, with the keys that people may try for them."""


def read_rules(value: Value) -> Rules:
    """Read rules that are written as a preset's name, or as a mapping of `preset` and options."""
    if value.is_mapping:
        for key, _ in value.pairs():
            refuse_missing_rule(key)
        parts = value.mapping(("preset", *OPTIONS))
    else:
        parts = {"preset": value}
    preset = parts["preset"].text() if "preset" in parts else "danish"
    options = {key: _read_option(key, part) for key, part in parts.items() if key != "preset"}
    # The combinations can only be read once the other options have settled the number of dice.
    combinations = options.pop("combinations", None)
    with value.blamed(parts):
        rules = Rules.preset(preset, **options)
    if combinations is not None:
        options["combinations"] = _read_combinations(combinations, rules.dice)
    with value.blamed(parts):
        rules = Rules.preset(preset, **options)
        check_playable(rules)
    _check_effects(rules, parts)
    return rules


def refuse_missing_rule(key: Value) -> None:
    """Raise if the key asks for a house rule that Arena does not have, or has by another name."""
    if fold_key(key.text()) in _OTHER_NAMES_FOR_TAKE_OVER:
        raise key.mistake(
            f"Arena has no '{key.text()}'. To let the next player take over the banker's points "
            "and dice, write `take_over: true` under `rules`."
        )
    for rule, keys in _MISSING_RULES.items():
        if fold_key(key.text()) in keys:
            raise key.mistake(
                f"Arena has no '{key.text()}': the house rule of {rule} is not covered yet."
            )


def _read_option(key: str, value: Value) -> Any:
    """Read an option as the type that it has. The combinations are left to be read later."""
    if OPTIONS[key] is Combinations:
        return value
    if OPTIONS[key] is str:
        return value.choice(CHOICES[key])
    if OPTIONS[key] is bool:
        return value.truth()
    return _read_points(value)


def _read_points(value: Value) -> int:
    """Read a rule's whole number. The words off, no and false mean 0."""
    if fold_key(value.text()) in ("off", "no", "false"):
        return 0
    return value.whole()


def _read_combinations(value: Value, dice: int) -> Combinations:
    """Read the combinations one at a time, so that an error names the right line."""
    combinations = Combinations()
    for key, points in value.pairs():
        pattern = key.text()
        if ":" in pattern:
            raise key.mistake(f"Put a space after the colon in '{pattern}'.")
        written = {pattern: _read_points(points)}
        with key.blamed():
            entry = read_combinations(written, dice)
        repeated = entry.keys() & combinations.keys()
        if repeated:
            raise key.mistake(f"The pattern '{pattern}' is given twice, as {repeated.pop()}.")
        unusual_letters = set(pattern.lower()) - set("123456abcdefuvwxyz ")
        if unusual_letters:
            warning = f"'{pattern}' is read as the pattern {min(entry)}, a letter for each die."
            note(f"Warning: {key.mistake(warning)}")
        combinations = Combinations({**combinations, **entry})
    return combinations


def _check_effects(rules: Rules, parts: dict[str, Value]) -> None:
    """Warn of, or refuse, an option that was given but changes nothing."""
    # A script's `Rules` lists every option, and those that it has from a preset were not typed.
    lists_every_option = parts.keys() >= OPTIONS.keys()
    typed = [key for key in OPTIONS if key in parts]
    if lists_every_option:
        typed = [key for key in typed if not _is_as_in_a_preset(rules, key)]
    if "extra_die" in typed and rules.more_of_a_kind != "step":
        mistake = parts["extra_die"].mistake("extra_die needs `more_of_a_kind: step`.")
        if not lists_every_option:
            raise mistake
        note(f"Warning: {mistake} It has no effect.")
    # The remaining options lack an effect only in a game with five dice.
    if rules.dice != 5:
        return
    for key in SIX_DICE_OPTIONS:
        if key in typed and getattr(rules, key):
            hint = " See low_straight and high_straight." if key == "straight" else ""
            mistake = parts[key].mistake(f"{key} needs six dice, and has no effect.{hint}")
            note(f"Warning: {mistake}")


def _is_as_in_a_preset(rules: Rules, option: str) -> bool:
    """Whether the rules have the same value for this option as at least one preset has."""
    return any(getattr(preset, option) == getattr(rules, option) for preset in PRESETS.values())
