"""What makes two runs or two matches the same: the grounds for resuming and for reuse."""

import json
import shutil
from collections.abc import Mapping, Sequence
from dataclasses import asdict
from pathlib import Path
from typing import Any

from arena.catalog import versions
from arena.catalog.versions import fingerprint
from arena.config.file import Tournament
from arena.config.spec import Contest
from arena.hosting.entrant import Entrant
from arena.store.models import StoredMatch


def plan_of(tournament: Tournament, contest: Contest) -> str:
    """An interrupted run is resumed by a later one with the same plan."""
    format_ = contest.format_name, sorted(contest.options.items())
    settings = _settings(tournament)
    return fingerprint(contest.kind, settings, format_, tournament.games, tournament.seed)


def setup_of(tournament: Tournament, bots: Sequence[Entrant]) -> dict[str, Any]:
    """What is stored with a run, to replay its games and to know its bots again."""
    return _settings(tournament) | {
        "engine": versions.engine(),
        "aliases": tournament.aliases,
        "bots_dir": tournament.bots_dir and str(tournament.bots_dir),
        "bots": {bot.name: fingerprint(bot.identity) for bot in bots},
        "made_from": {bot.name: _recipe(bot) for bot in bots},
    }


def environment_of(tournament: Tournament, elsewhere: tuple[str, ...]) -> str:
    """All but the bots and the dice. `elsewhere` is what other machines have installed."""
    code = versions.engine(), versions.python(), versions.packages(), elsewhere
    return fingerprint(code, tournament.rules, tournament.limits, tournament.isolation)


def meeting_of(match: StoredMatch, seed: str, bots: Mapping[str, Entrant]) -> str:
    """The same bots on the same dice."""
    seated = [(name, bots[name].identity) for name in match.bots]
    return fingerprint(seated, seed, match.stage, match.deals)


def key_of(match: StoredMatch, seed: str, bots: Mapping[str, Entrant], environment: str) -> str:
    """Everything that decides a match."""
    programs = [_interpreter(bots[name]) for name in match.bots]
    return fingerprint(environment, programs, meeting_of(match, seed, bots))


def _settings(tournament: Tournament) -> dict[str, Any]:
    return {
        "rules": asdict(tournament.rules),
        "players": tournament.players,
        "limits": asdict(tournament.limits),
        "isolation": tournament.isolation,
    }


def _recipe(bot: Entrant) -> dict[str, Any]:
    """Enough to find today's version of a bot again."""
    source, params = bot.source, json.loads(json.dumps(bot.params, default=repr, skipkeys=True))
    place = {"location": source.location, "built_in": source.built_in}
    return place | {"bot": bot.own_name, "params": params}


def _interpreter(bot: Entrant) -> object:
    """Changes when the program that runs a bot in another language is upgraded."""
    command = bot.source.command
    found = shutil.which(command[0]) if command and "/" not in command[0] else None
    return found and (Path(found).stat().st_size, Path(found).stat().st_mtime_ns)
