"""The tournament file."""

import os
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import asdict, dataclass, fields, is_dataclass, replace
from datetime import datetime
from pathlib import Path
from typing import Any

from arena.arguments import argument
from arena.config.deadline import read_deadline
from arena.config.hand_ins.changing import undo_killed_change
from arena.config.hand_ins.file import read_imports
from arena.config.parsing import Value, parse_yaml, read_yaml
from arena.config.people import People
from arena.config.places import bots_dir_of, file_in, path_in
from arena.config.roster import read_roster
from arena.config.rules import read_rules, refuse_missing_rule
from arena.config.settings import Settings
from arena.errors import InputError
from arena.files import Location, shown
from arena.game.limits import Isolation, Limits
from arena.game.rules import MAX_PLAYERS, OPTIONS, PRESETS, Rules
from arena.stats.standings import RANK_BY
from arena.text import fold_key, from_file_name, listed, suggest

MAX_GAMES_A_MATCH = 10_000_000
FORMAT_KEYS = ("challengers", "rounds", "tables", "seeding", "tiebreaks")
KEYS = (
    *("name", "rules", "bots", "exclude", "bots_dir", "name_by", "format", "players", "games"),
    *("seed", "isolation", "limits", "analysis", "rank_by", "aliases", "options", *FORMAT_KEYS),
    *("roster", "disqualified", "best_editions", "same_dice", "deadline", "formerly"),
    *("closed_book", "grading"),
)
_HOW_TO_PLAY = (
    *("rules", "players", "games", "seed", "isolation", "limits", "closed_book", "same_dice"),
    *("rank_by", "format", "options", *FORMAT_KEYS),
)


@dataclass(frozen=True)
class TournamentFile:
    """A file that has been read as far as it can be without knowing the bots."""

    settings: Settings
    written: dict[str, Value]
    top: Value

    @property
    def in_the_file(self) -> dict[str, str]:
        """What the file itself says of how to play, without the flags that replace its keys."""
        own = _keys(self.top)
        return {key: own[key].as_text() for key in _HOW_TO_PLAY if key in own}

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
        "closed_book": Value.truth,
        "grading": _grading,
        "rank_by": lambda value: value.choice(RANK_BY),
        "aliases": lambda value: {old.name(): new.name() for old, new in value.pairs()},
        "disqualified": lambda value: tuple(each.name() for each in value.items()),
        "deadline": _deadline,
        "formerly": lambda value: _former_file(value, path),
        "best_editions": lambda value: value.whole(1, 1000),
    }
    settings = {key: read(written[key]) for key, read in readers.items() if key in written}
    settings.setdefault("name", from_file_name(path.stem) if path else "Arena")
    bots_dir = bots_dir_of(path, written.get("bots_dir"))
    lineage = _lineage(path, written)
    roster = next(
        (file_in(keys["roster"], file) for file, keys in lineage if "roster" in keys), None
    )
    for keys in (keys for _, keys in lineage[1:] if "aliases" in keys):
        settings["aliases"] = readers["aliases"](keys["aliases"]) | settings.get("aliases", {})
    for keys in (keys for _, keys in lineage[1:] if "closed_book" in keys):
        settings.setdefault("closed_book", keys["closed_book"].truth())
    undo_killed_change(bots_dir)
    people = People.of(
        read_roster(roster, str(shown(roster))) if roster else None, read_imports(bots_dir)
    )
    for key in written.keys() & {"disqualified", "exclude", "challengers"}:
        for each in written[key].items():
            with each.blamed():
                people.named(each.text(), lasting=True)
    settings |= {"path": path, "bots_dir": bots_dir, "roster": roster, "people": people}
    settings |= {"isolation_is_chosen": "isolation" in written, "expects_handed_in": bool(roster)}
    settings["final_of"] = tuple(_sources(path, written))
    return TournamentFile(Settings(**settings), written, top)


def tournament_files() -> list[Path]:
    """Those in the current directory and in tournaments/."""
    here, gathered = (
        sorted(at.glob("[!.]*.[yY]*[mM][lL]")) for at in (Path(), Path("tournaments"))
    )
    return [path for path in here if not _is_for_another_program(path)] + gathered


def only_tournament() -> Path:
    found = tournament_files()
    if not found:
        raise InputError(
            "There is no tournament file here or in tournaments/. Name one, go to your project's "
            "top folder, or start a project with `arena init`."
        )
    if len(found) > 1:
        raise InputError(f"Name the tournament: {listed(map(str, found), most=30)}.")
    return found[0]


def course_file() -> Path | None:
    """The only tournament file, if there is just one and it has a roster."""
    found = tournament_files()
    with suppress(InputError):
        if len(found) == 1 and "roster" in _keys(read_yaml(found[0], str(found[0]))):
            return found[0]
    return None


def _is_for_another_program(path: Path) -> bool:
    """It has a key that is not Arena's, and none that is but `name`."""
    with suppress(InputError):
        keys = {fold_key(value.key) for _, value in read_yaml(path, str(path)).pairs()} - {"name"}
        return bool(keys) and keys.isdisjoint(KEYS)
    return False


def _lineage(
    path: Path | None, written: dict[str, Value]
) -> list[tuple[Path | None, dict[str, Value]]]:
    """The file, and those that it takes its field from. A final has their people and book."""
    files, seen = [(path, written)], set[Path]()
    for file, keys in files:
        for other in () if "roster" in keys else _sources(file, keys):
            if os.path.isfile(other) and other.resolve() not in seen:  # noqa: PTH113
                seen.add(other.resolve())
                files.append((other, _keys(read_yaml(other, str(shown(other))))))
    return files


def sources_of(path: Path) -> list[Path]:
    """The files that a final takes its field from. Its other keys may have mistakes."""
    return _sources(path, _keys(read_yaml(path, str(shown(path)))))


def _sources(path: Path | None, written: dict[str, Value]) -> list[Path]:
    """The files that `{top: 8, of: FILE}` names."""
    entries = written["bots"].items() if "bots" in written else []
    values = (value for entry in entries if entry.is_mapping for _, value in entry.pairs())
    return [path_in(value, path) for value in values if fold_key(value.key) == "of"]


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


def _former_file(written: Value, path: Path | None) -> Path:
    former = path_in(written, path)
    if os.path.exists(former):  # noqa: PTH110
        raise written.mistake(
            f"{written.text()} is still there, and two files cannot share a season. "
            "`formerly` is for a file that has been moved or renamed."
        )
    return former


def _deadline(value: Value) -> datetime:
    text = value.text().strip()
    with value.blamed():
        return read_deadline(text)


def _grading(value: Value) -> dict[str, float]:
    """The lowest points first."""
    if not value.is_mapping or not value.pairs():
        raise value.mistake("Give bots with their points, as in {Grandma: 40, MaxScore: 100}.")
    found: dict[str, float] = {}
    for bot, points in value.pairs():
        if not 0 <= points.decimal() <= 10**6:
            raise points.mistake("Points are from 0 to 1,000,000.")
        if points.decimal() in found.values():
            raise points.mistake("Two bots cannot be worth the same points.")
        found[bot.name()] = points.decimal()
    return dict(sorted(found.items(), key=lambda pair: pair[1]))


def _limits(value: Value) -> Limits:
    parts = value.mapping([each.name for each in fields(Limits)])
    parts = {key: part for key, part in parts.items() if key != "size_kb" or not part.is_empty}
    numbers: dict[str, Any] = {
        key: part.whole() if key in ("memory_mb", "size_kb") else part.decimal()
        for key, part in parts.items()
    }
    with value.blamed(parts):
        return Limits(**numbers)
