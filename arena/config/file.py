"""This module finds and reads the tournament file."""

import os
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import asdict, dataclass, fields, is_dataclass, replace
from pathlib import Path
from typing import Any

from arena.arguments import argument
from arena.config.keys import COURSE_KEYS, FORMAT_KEYS, KEYS, Written, keys_in, sources_in
from arena.config.marks import has_been_imported_to, is_a_clubs
from arena.config.parsing import Value, parse_yaml, read_yaml
from arena.config.places import bots_dir_of
from arena.config.rules import read_rules
from arena.config.settings import Settings
from arena.errors import InputError
from arena.files import Location, shown
from arena.game.limits import Isolation, Limits
from arena.game.rules import MAX_PLAYERS, PRESETS, Rules
from arena.stats.standings import RANK_BY
from arena.text import fold_key, from_file_name, listed, suggest

MAX_GAMES_A_MATCH = 10_000_000


@dataclass(frozen=True)
class TournamentFile:
    """This is a file that has been read as far as it can be without knowing the bots."""

    settings: Settings
    written: Written
    """This has the file's keys, with any that flags or keywords have replaced."""
    top: Value
    """This is the whole document, as it stands in the file."""

    @property
    def format_keys(self) -> dict[str, str]:
        """Return the keys that choose the format and its options, each as a line of YAML."""
        keys = ("format", "options", *FORMAT_KEYS)
        return {key: self.written[key].as_text() for key in keys if key in self.written}


def read_tournament(
    path: Path | None, overrides: Mapping[str, Any] | None = None
) -> TournamentFile:
    """Read a file, or with no path give the current directory's defaults.

    Each of the overrides replaces the file's key of that name, and None removes it.
    """
    top = _read_document(path)
    written = _with_overrides(keys_in(top), overrides or {})
    if path:
        path = path.absolute()
    values = {key: read(written[key]) for key, read in _READERS.items() if key in written}
    default_name = from_file_name(path.stem) if path else "Arena"
    values.setdefault("name", default_name)
    bots_dir = bots_dir_of(path, written.get("bots_dir"))
    if is_a_clubs(bots_dir):
        values.setdefault("name_by", "file")
    if _is_for_a_course(path, written, bots_dir):
        from arena.config.course.reading import read_course

        values |= read_course(path, written, bots_dir)
    is_chosen = "isolation" in written
    settings = Settings(**values, path=path, bots_dir=bots_dir, isolation_is_chosen=is_chosen)
    return TournamentFile(settings, written, top)


def read_settings(rules: Rules | Location | None, **overrides: object) -> Settings:
    """Read what `--rules` names: a tournament file, a preset, or options such as `{entry: 0}`."""
    given = {key: value for key, value in overrides.items() if value is not None}
    if isinstance(rules, str) and rules.lstrip().startswith("{"):
        typed_rules = read_rules(parse_yaml(rules, argument("rules"), has_lines=False))
        return replace(read_tournament(None, given).settings, rules=typed_rules)
    if isinstance(rules, str) and _names_a_file(rules):
        rules = Path(rules)
    if isinstance(rules, os.PathLike):
        settings = read_tournament(Path(rules), given).settings
        return replace(settings, analysis=True, rank_by="win_rate")
    preset = Rules.preset(rules) if isinstance(rules, str) else rules
    return read_tournament(None, given | {"rules": preset}).settings


def tournament_files() -> list[Path]:
    """List the tournament files in the current directory and in tournaments/."""
    pattern = "[!.]*.[yY]*[mM][lL]"
    here = [path for path in sorted(Path().glob(pattern)) if not _is_for_another_program(path)]
    return here + sorted(Path("tournaments").glob(pattern))


def only_tournament() -> Path:
    """Return the only tournament file. Raises `InputError` if there are none or several."""
    files = tournament_files()
    if not files:
        raise InputError(
            "There is no tournament file here or in tournaments/. Name one, go to your project's "
            "top folder, or start a project with `arena init`."
        )
    if len(files) > 1:
        raise InputError(f"Name the tournament: {listed(map(str, files), most=30)}.")
    return files[0]


def organisers_file() -> Path | None:
    """Return the only tournament file, if there is just one and it has a roster or is a club's."""
    files = tournament_files()
    if len(files) != 1:
        return None
    with suppress(InputError):
        written = keys_in(read_yaml(files[0], str(files[0])))
        if "roster" in written or is_a_clubs(bots_dir_of(files[0], written.get("bots_dir"))):
            return files[0]
    return None


def sources_of(path: Path) -> list[Path]:
    """List the files that a final takes its field from. Its other keys may have mistakes."""
    return sources_in(path, keys_in(read_yaml(path, str(shown(path)))))


def _read_document(path: Path | None) -> Value:
    """Read a tournament file's YAML. With no path, return an empty mapping."""
    if path is None:
        return Value.of({}, "arena")
    if not path.exists():
        nearby_files = [*path.parent.glob("*.y*ml"), *Path("tournaments").glob("*.y*ml")]
        raise InputError(f"There is no file {path}.{suggest(str(path), map(str, nearby_files))}")
    return read_yaml(path, str(path))


def _with_overrides(written: Written, overrides: Mapping[str, Any]) -> Written:
    """Put the overrides in place of a file's keys, and return `written`. None removes a key."""
    for key, value in overrides.items():
        written.pop(key, None)
        if is_dataclass(value) and not isinstance(value, type):
            value = asdict(value)
        if value is not None:
            written[key] = Value.of(value, argument(key))
    return written


def _is_for_a_course(path: Path | None, written: Written, bots_dir: Path | None) -> bool:
    """Whether a file has a course's key, is a final, or has a bots folder that was imported to."""
    if any(key in written for key in COURSE_KEYS) or sources_in(path, written):
        return True
    return bots_dir is not None and has_been_imported_to(bots_dir)


def _is_for_another_program(path: Path) -> bool:
    """Whether a YAML file has keys, and none of them but `name` is Arena's."""
    with suppress(InputError):
        top = read_yaml(path, str(path))
        keys = {fold_key(value.key) for _, value in top.pairs()}
        keys.discard("name")
        return bool(keys) and keys.isdisjoint(KEYS)
    return False


def _names_a_file(text: str) -> bool:
    """Whether what was given as `--rules` is a file's name, and not a preset's."""
    if text.lower().endswith((".yaml", ".yml")):
        return True
    return text not in PRESETS and len(text) < 250 and Path(text).is_file()


def _read_limits(value: Value) -> Limits:
    parts = value.mapping([limit.name for limit in fields(Limits)])
    if "size_kb" in parts and parts["size_kb"].is_empty:
        del parts["size_kb"]
    numbers: dict[str, Any] = {}
    for key, part in parts.items():
        if key in ("memory_mb", "size_kb"):
            numbers[key] = part.whole()
        else:
            numbers[key] = part.decimal()
    with value.blamed(parts):
        return Limits(**numbers)


def _read_isolation(value: Value) -> Isolation:
    names = [isolation.value for isolation in Isolation]
    return Isolation(value.choice(names))


_READERS: dict[str, Callable[[Value], Any]] = {
    "name": Value.name,
    "rules": read_rules,
    "name_by": lambda value: value.choice(("class", "file")),
    "players": lambda value: value.whole(2, MAX_PLAYERS),
    "games": lambda value: value.whole(1, MAX_GAMES_A_MATCH),
    "seed": Value.name,
    "isolation": _read_isolation,
    "limits": _read_limits,
    "analysis": Value.truth,
    "same_dice": Value.truth,
    "closed_book": Value.truth,
    "rank_by": lambda value: value.choice(RANK_BY),
}
"""This has the function that reads each of the keys that are settings."""
