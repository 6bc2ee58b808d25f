"""The tournament file."""

import os
from collections.abc import Mapping
from dataclasses import asdict, dataclass, fields, is_dataclass, replace
from pathlib import Path
from typing import Any

from arena.arguments import argument
from arena.catalog.people import People, read_imports
from arena.config.deadline import read_deadline
from arena.config.roster import read_roster
from arena.config.rules import read_rules, refuse_missing_rule
from arena.config.spec import Settings
from arena.errors import InputError
from arena.files import Location, shown
from arena.game.limits import Isolation, Limits
from arena.game.rules import MAX_PLAYERS, OPTIONS, PRESETS, Rules
from arena.parsing import Value, parse_yaml, read_yaml
from arena.stats.standings import RANK_BY
from arena.text import file_name, fold_key, from_file_name, suggest

MAX_GAMES_A_MATCH = 10_000_000
FORMAT_KEYS = ("challengers", "rounds", "tables", "seeding", "tiebreaks")
KEYS = (
    *("name", "rules", "bots", "exclude", "bots_dir", "name_by", "format", "players", "games"),
    *("seed", "isolation", "limits", "analysis", "rank_by", "aliases", "options", *FORMAT_KEYS),
    *("roster", "disqualified", "best_editions", "same_dice", "deadline"),
)


@dataclass(frozen=True)
class TournamentFile:
    """A file that has been read as far as it can be without knowing the bots."""

    settings: Settings
    written: dict[str, Value]
    top: Value

    @property
    def mentions(self) -> str:
        """The text of its `bots`, where a parameter may name a file."""
        return self.written["bots"].all_text() if "bots" in self.written else ""

    @property
    def format_keys(self) -> dict[str, str]:
        """Those that choose the format and its options, each as a line of YAML."""
        keys = ("format", "options", *FORMAT_KEYS)
        return {key: self.written[key].as_text() for key in keys if key in self.written}


def read_tournament(
    path: Path | None, overrides: Mapping[str, Any] | None = None
) -> TournamentFile:
    """With no path, the defaults for the current directory. Overrides replace the file's keys."""
    if path and not path.exists():
        near = [
            str(file) for at in (path.parent, Path("tournaments")) for file in at.glob("*.y*ml")
        ]
        raise InputError(f"There is no file {path}.{suggest(str(path), near)}")
    top = read_yaml(path, str(path)) if path else Value.of({}, "arena")
    written = _keys(top)
    for key, value in (overrides or {}).items():
        written.pop(key, None)
        if value is not None:
            plain = asdict(value) if is_dataclass(value) and not isinstance(value, type) else value
            written[key] = Value.of(plain, argument(key))
    path = path and path.absolute()
    readers: dict[str, Any] = {
        "name": Value.name,
        "rules": read_rules,
        "name_by": lambda value: value.choice(("class", "file")),
        "players": lambda value: value.whole(2, MAX_PLAYERS),
        "games": lambda value: value.whole(1, MAX_GAMES_A_MATCH),
        "seed": Value.name,
        "isolation": lambda value: Isolation(value.choice([each.value for each in Isolation])),
        "limits": _limits,
        "analysis": Value.truth,
        "same_dice": Value.truth,
        "rank_by": lambda value: value.choice(RANK_BY),
        "aliases": lambda value: {old.name(): new.name() for old, new in value.pairs()},
        "disqualified": lambda value: tuple(each.name() for each in value.items()),
        "deadline": read_deadline,
        "best_editions": lambda value: value.whole(1, 1000),
    }
    settings = {key: read(written[key]) for key, read in readers.items() if key in written}
    settings.setdefault("name", from_file_name(path.stem) if path else "Arena")
    bots_dir = _bots_dir(path, written.get("bots_dir"))
    roster = _roster(path, written)
    people = People.of(
        read_roster(roster, str(shown(roster))) if roster else None, read_imports(bots_dir)
    )
    for each in written["disqualified"].items() if "disqualified" in written else ():
        with each.blamed():
            people.named(each.text())  # It must not be the name of two.
    settings |= {"path": path, "bots_dir": bots_dir, "roster": roster, "people": people}
    return TournamentFile(Settings(**settings), written, top)


def path_in(written: Value, file: Path | None) -> Path:
    """A path that a tournament file gives, relative to that file."""
    return _home(file) / Path(file_name(written.text()).replace("\\", "/")).expanduser()


def file_in(written: Value, file: Path | None) -> Path:
    """As `path_in`, for a file that must be there."""
    path = path_in(written, file)
    if not os.path.isfile(path):  # noqa: PTH113 (Path's own test raises at a long name.)
        raise written.mistake(f"There is no file {written.text()}, seen from {_home(file)}.")
    return path


def _home(file: Path | None) -> Path:
    return file.parent.resolve() if file else Path.cwd()


def _roster(path: Path | None, written: dict[str, Value]) -> Path | None:
    """A final without a roster has that of the tournament that it takes its field from."""
    if "roster" in written:
        return file_in(written["roster"], path)
    entries = (
        [each for each in written["bots"].items() if each.is_mapping] if "bots" in written else []
    )
    for _, value in (pair for entry in entries for pair in entry.pairs()):
        if fold_key(value.key) == "of" and os.path.isfile(path_in(value, path)):  # noqa: PTH113
            other = path_in(value, path)
            keys = _keys(read_yaml(other, str(shown(other))))
            return _roster(other, {key: keys[key] for key in keys.keys() & {"roster"}})
    return None


def read_settings(rules: Rules | Location | None, **overrides: object) -> Settings:
    """What `--rules` names: a tournament file, a preset, or `{preset: simple, target: 5000}`."""
    given = {key: value for key, value in overrides.items() if value is not None}
    if isinstance(rules, str) and rules.lstrip().startswith("{"):
        written = read_rules(parse_yaml(rules, argument("rules"), has_lines=False))
        return replace(read_tournament(None, given).settings, rules=written)
    if isinstance(rules, str) and (rules.lower().endswith((".yaml", ".yml")) or _is_file(rules)):
        rules = Path(rules)
    if isinstance(rules, os.PathLike):
        settings = read_tournament(Path(rules), given).settings
        return replace(settings, analysis=True, rank_by="win_rate")
    preset = Rules.preset(rules) if isinstance(rules, str) else rules
    return read_tournament(None, given | {"rules": preset}).settings


def _is_file(name: str) -> bool:
    return name not in PRESETS and len(name) < 250 and Path(name).is_file()


def _keys(top: Value) -> dict[str, Value]:
    """A rule or a limit at the top level is a common slip, and deserves its own advice."""
    homes = dict.fromkeys(OPTIONS, "rules") | {each.name: "limits" for each in fields(Limits)}
    for key, value in top.pairs():
        refuse_missing_rule(key)
        home = homes.get(fold_key(value.key))
        if home:
            raise key.mistake(f"'{value.key}' belongs under `{home}:`. Did you mean to indent it?")
    return top.mapping(KEYS)


def _limits(value: Value) -> Limits:
    parts = value.mapping([each.name for each in fields(Limits)])
    numbers: dict[str, Any] = {
        key: part.whole() if key == "memory_mb" else part.decimal() for key, part in parts.items()
    }
    with value.blamed(parts):
        return Limits(**numbers)


def _bots_dir(path: Path | None, written: Value | None) -> Path | None:
    home = _home(path)
    if written is None:
        near = (home, home.parent if path or home.name == "bots" else home, Path.cwd())
        return next((at / "bots" for at in near if (at / "bots").is_dir()), None)
    folder = path_in(written, path)
    try:
        if folder.is_dir():
            return folder.resolve()
    except OSError:
        pass
    raise written.mistake(f"There is no folder {written.text()}, seen from {home}.")
