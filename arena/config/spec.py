"""The contest that a tournament file describes, checked before anything is played."""

import random
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import partial
from typing import Any

from arena.catalog.catalog import Roster
from arena.config.file import FORMAT_KEYS, Tournament
from arena.config.lineup import line_up
from arena.errors import InputError
from arena.formats.base import MAX_MATCHES, Format, check_schedule
from arena.hosting.entrant import Entrant, NotLoaded
from arena.parsing import Value
from arena.plugins import manager as plugins
from arena.text import count, fold_key, suggest
from arena.tournament.venue import Venue

MAX_GAMES = 1_000_000_000


@dataclass(frozen=True, kw_only=True)
class Contest:
    """Who plays and how. A check, a duel and a review are contests too."""

    bots: Sequence[Entrant]
    format_name: str
    make_format: Callable[[random.Random], Format]
    kind: str = "run"
    not_loaded: Sequence[NotLoaded] = ()
    options: dict[str, Any] = field(default_factory=dict)
    edition: str | None = None
    fresh: bool = False
    cluster: str | None = None


def contest_of(venue: Venue) -> Contest:
    tournament = venue.tournament
    written, known = tournament.written, plugins.formats()
    name = written["format"].choice(known) if "format" in written else "round-robin"
    entrants = line_up(tournament, venue.roster)
    options = _options(tournament, name, known[name], entrants)
    make = partial(known[name], [bot.name for bot in entrants.bots], tournament.players, options)
    with tournament.top.blamed(written):
        if tournament.players not in known[name].table_sizes:
            sizes = " or ".join(map(str, known[name].table_sizes))
            message = (
                f"The format {name} needs {sizes} players at a table, not {tournament.players}."
            )
            raise InputError(message, "players")
        if len(entrants.bots) < tournament.players:
            broken = "".join(f" {e.file} did not load: {e.error}." for e in entrants.not_loaded[:3])
            have = count(len(entrants.bots), "bot")
            raise InputError(
                f"A table needs {tournament.players} bots, not {have}.{broken}", "bots"
            )
        matches = make(random.Random(0)).match_count() or 1
        check_schedule(matches)
        if (games := matches * tournament.games) > MAX_GAMES:
            raise InputError(f"That is {games:,} games, and the limit is {MAX_GAMES:,}.", "games")
    return Contest(
        bots=entrants.bots,
        format_name=name,
        make_format=make,
        not_loaded=entrants.not_loaded,
        options=options,
    )


def _options(
    tournament: Tournament, name: str, format_: type[Format], entrants: Roster
) -> dict[str, Any]:
    written = {key: tournament.written[key] for key in FORMAT_KEYS if key in tournament.written}
    if "options" in tournament.written:
        written |= {
            fold_key(value.key): value for _, value in tournament.written["options"].pairs()
        }
    options: dict[str, Any] = {}
    for key, value in written.items():
        if key not in format_.takes:
            owners = [other for other, each in plugins.formats().items() if key in each.takes]
            hint = (
                f" Did you mean `format: {owners[0]}`?" if owners else suggest(key, format_.takes)
            )
            raise value.mistake(f"The format {name} takes no '{key}'.{hint}")
        if key == "challengers":
            options[key] = list(
                dict.fromkeys(n for each in value.items() for n in _names(each, entrants))
            )
        elif key == "seeding":
            options[key] = value.choice(("listed", "random"))
        else:
            options[key] = value.whole(1, MAX_MATCHES) if key in FORMAT_KEYS else value.anything()
    return options


def _names(entry: Value, entrants: Roster) -> list[str]:
    name = entry.text()
    with entry.blamed():
        return [bot.name for bot in entrants.group(name) or entrants.find(name)]
