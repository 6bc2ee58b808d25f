"""This module lists the keys that a tournament file can have."""

from dataclasses import fields
from pathlib import Path

from arena.config.parsing import Value
from arena.config.places import path_in
from arena.config.rules import refuse_missing_rule
from arena.game.limits import Limits
from arena.game.rules import OPTIONS
from arena.text import fold_key

Written = dict[str, Value]
"""This is what a file has under each of its keys."""

FORMAT_KEYS = ("challengers", "rounds", "tables", "seeding", "tiebreaks")
KEYS = (
    *("name", "rules", "bots", "exclude", "bots_dir", "name_by", "format", "players", "games"),
    *("seed", "isolation", "limits", "analysis", "rank_by", "aliases", "options", *FORMAT_KEYS),
    *("roster", "disqualified", "best_editions", "same_dice", "deadline", "formerly"),
    *("closed_book", "grading", "yardsticks", "stand_in"),
)
COURSE_KEYS = (
    *("roster", "disqualified", "aliases", "best_editions", "deadline", "formerly", "grading"),
    "stand_in",
)


def keys_in(top: Value) -> Written:
    """Return what a file has under each of its keys. Raises `InputError` at an unknown key.

    A rule or a limit at the top level is a common slip, so it gets advice of its own.
    """
    parent_keys = dict.fromkeys(OPTIONS, "rules")
    parent_keys |= {limit.name: "limits" for limit in fields(Limits)}
    for key, value in top.pairs():
        refuse_missing_rule(key)
        parent = parent_keys.get(fold_key(value.key))
        if parent:
            raise key.mistake(
                f"'{value.key}' belongs under `{parent}:`. Did you mean to indent it?"
            )
    return top.mapping(KEYS)


def sources_in(path: Path | None, written: Written) -> list[Path]:
    """List the files that entries such as `{top: 8, of: FILE}` name."""
    if "bots" not in written:
        return []
    sources = []
    for entry in written["bots"].items():
        if not entry.is_mapping:
            continue
        for _, value in entry.pairs():
            if fold_key(value.key) == "of":
                sources.append(path_in(value, path))
    return sources
