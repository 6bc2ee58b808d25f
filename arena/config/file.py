"""The tournament file."""

from collections.abc import Callable, Mapping
from dataclasses import asdict, dataclass, field, fields, is_dataclass, replace
from pathlib import Path
from typing import Any

from arena.errors import InputError
from arena.game.limits import ISOLATIONS, Limits
from arena.game.rules import MAX_PLAYERS, MORE_OF_A_KIND, OPTIONS, PRESETS, Rules
from arena.parsing import Value, parse_yaml, read_yaml
from arena.stats.standings import RANK_BY
from arena.text import fold_key, suggest

MAX_GAMES_A_MATCH = 10_000_000
FORMAT_KEYS = ("challengers", "rounds", "tables", "seeding")
KEYS = (
    *("name", "rules", "bots", "exclude", "bots_dir", "name_by", "format", "players", "games"),
    *("seed", "isolation", "limits", "analysis", "rank_by", "aliases", "options", *FORMAT_KEYS),
)


@dataclass(frozen=True, kw_only=True)
class Tournament:
    """The settings. Those that need the bots to be known wait in `written`."""

    path: Path | None = None
    name: str = "Arena"
    rules: Rules = field(default_factory=Rules)
    bots_dir: Path | None = None
    name_by: str = "class"
    players: int = 2
    games: int = 1000
    seed: str | None = None
    isolation: str = "process"
    limits: Limits = field(default_factory=Limits)
    analysis: bool = True
    rank_by: str = "win_rate"
    aliases: dict[str, str] = field(default_factory=dict)
    written: dict[str, Value] = field(default_factory=dict)
    top: Value = field(default_factory=lambda: Value.of({}, "arena"))

    @property
    def stem(self) -> str:
        return self.path.stem if self.path else ""

    @property
    def results_dir(self) -> Path:
        if self.bots_dir:
            return self.bots_dir.parent / "results"
        home = self.path.parent if self.path else Path.cwd()
        return (home.parent if home.name == "tournaments" else home) / "results"

    @property
    def store_path(self) -> Path:
        return self.results_dir / "arena.db"


def read_tournament(path: Path | None, overrides: Mapping[str, Any] | None = None) -> Tournament:
    """With no path, the defaults for the current directory. Overrides replace the file's keys."""
    if path and not path.exists():
        near = [
            str(file) for at in (path.parent, Path("tournaments")) for file in at.glob("*.y*ml")
        ]
        raise InputError(f"There is no file {path}.{suggest(str(path), near)}")
    top = read_yaml(path, str(path)) if path else Value.of({}, "arena")
    written = _keys(top)
    for key, value in (overrides or {}).items():
        if key not in KEYS:
            raise InputError(f"There is no setting '{key}'.{suggest(key, KEYS)}")
        written.pop(key, None)
        if value is not None:
            plain = asdict(value) if is_dataclass(value) and not isinstance(value, type) else value
            written[key] = replace(Value.of(plain, f"--{key.replace('_', '-')}"), key=key)
    path = path and path.absolute()
    readers: dict[str, Any] = {
        "name": Value.name,
        "rules": read_rules,
        "name_by": lambda value: value.choice(("class", "file")),
        "players": lambda value: value.whole(2, MAX_PLAYERS),
        "games": lambda value: value.whole(1, MAX_GAMES_A_MATCH),
        "seed": Value.name,
        "isolation": lambda value: value.choice(ISOLATIONS),
        "limits": _limits,
        "analysis": Value.truth,
        "rank_by": lambda value: value.choice(RANK_BY),
        "aliases": lambda value: {old.name(): new.name() for old, new in value.pairs()},
    }
    settings = {key: read(written[key]) for key, read in readers.items() if key in written}
    settings.setdefault("name", path.stem if path else "Arena")
    bots_dir = _bots_dir(path, written.get("bots_dir"))
    return Tournament(path=path, bots_dir=bots_dir, written=written, top=top, **settings)


def read_setting(rules: Rules | str | Path | None, **overrides: Any) -> Tournament:
    """What `--rules` names: a tournament file, a preset, or `{preset: simple, target: 5000}`."""
    overrides = {key: value for key, value in overrides.items() if value is not None}
    if isinstance(rules, str) and rules.lstrip().startswith("{"):
        rules = read_rules(parse_yaml(rules, "--rules", has_lines=False))
    if isinstance(rules, str) and (rules.lower().endswith((".yaml", ".yml")) or _is_file(rules)):
        rules = Path(rules)
    if isinstance(rules, Path):
        return replace(read_tournament(rules, overrides), analysis=True, rank_by="win_rate")
    return read_tournament(
        None, overrides | {"rules": Rules.preset(rules) if isinstance(rules, str) else rules}
    )


def read_rules(value: Value) -> Rules:
    parts = value.mapping(("preset", *OPTIONS)) if value.is_mapping else {"preset": value}
    preset = parts["preset"].text() if "preset" in parts else "danish"
    readers: dict[type, Callable[[Value], object]] = {
        int: Value.whole,
        bool: Value.truth,
        str: lambda each: each.choice(MORE_OF_A_KIND),
    }
    options: dict[str, Any] = {}
    for key, part in parts.items():
        if key != "preset":
            turned_off = OPTIONS[key] is int and fold_key(part.text()) in ("off", "no", "false")
            options[key] = 0 if turned_off else readers[OPTIONS[key]](part)
    with value.blamed(parts):
        return Rules.preset(preset, **options)


def _is_file(name: str) -> bool:
    return name not in PRESETS and len(name) < 250 and Path(name).is_file()


def _keys(top: Value) -> dict[str, Value]:
    """A rule or a limit at the top level is a common slip, and deserves its own advice."""
    homes = dict.fromkeys(OPTIONS, "rules") | {each.name: "limits" for each in fields(Limits)}
    for key, value in top.pairs():
        if home := homes.get(fold_key(value.key)):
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
    home = path.parent.resolve() if path else Path.cwd()
    if written is None:
        near = (home, home.parent if path or home.name == "bots" else home, Path.cwd())
        return next((at / "bots" for at in near if (at / "bots").is_dir()), None)
    folder = home / Path(written.text().replace("\\", "/")).expanduser()
    try:
        if folder.is_dir():
            return folder.resolve()
    except OSError:
        pass
    raise written.mistake(f"There is no folder {written.text()}, seen from {home}.")
