"""A participant's file of her matches. It holds their moves, and nobody's code or id."""

import json
from pathlib import Path
from typing import Any, Literal

import msgspec
import numpy as np
from msgspec import Struct

from arena.errors import InputError
from arena.game.limits import Limits
from arena.game.records import Records
from arena.game.rules import Rules
from arena.history.digests import Schedule, code_of
from arena.history.history import Counted
from arena.history.kept import params_as_text, params_of
from arena.store.models import StoredMatch
from arena.store.store import Store

VERSION = 1
MAX_BYTES = 1_000_000_000


class Totals(Struct):
    """What a match's games add up to. The lists follow its bots."""

    games: int
    wins: list[int]
    draws: int
    forfeits: list[int]
    points: list[int]


class FiledMatch(Struct):
    number: int
    stage: int
    deals: int
    totals: Totals
    records: list[bytes]
    """Those of its batches, by first deal and then by rotation."""


class MatchFile(Struct):
    """Bots go by their keys, on which the dice depend."""

    kind: Literal["arena matches"]
    version: int
    arena: str
    tournament: str
    edition: str | None
    seed: str
    rules: dict[str, Any]
    limits: Limits
    bot: str
    """Whose file it is."""
    params: str
    names: dict[str, str]
    code: dict[str, str]
    """A hash of each bot's code and parameters."""
    schedule: Schedule
    digest: str
    matches: list[FiledMatch]
    same_dice: bool = False
    not_counted: list[int] = []
    """The numbers of its matches against someone who has since been disqualified."""


def match_file(
    store: Store,
    counted: Counted,
    name: str,
    matches: list[StoredMatch],
    schedule: Schedule,
    digest: str,
) -> str:
    """The file of the entrant that was stored as `name`, with its `matches`."""
    run, setup, filed = counted.run, counted.run.setup, []
    for match in matches:
        records = list(store.records(match.id))
        totals = totals_of(list(map(Records.from_bytes, records)), setup.rules)
        filed.append(FiledMatch(match.number, match.stage, match.deals, totals, records))
    file = MatchFile(
        kind="arena matches",
        version=VERSION,
        arena=setup.engine,
        tournament=run.name,
        edition=run.edition,
        seed=run.seed,
        rules=setup.options,
        limits=setup.limits,
        bot=setup.keys.get(name, name),
        params=params_as_text(params_of(run, name)),
        names={setup.keys.get(then, then): now for then, now in counted.names.items()},
        code=code_of(run),
        schedule=schedule,
        digest=digest,
        matches=filed,
        not_counted=sorted(
            {m.number for m in matches} - {m.number for m in counted.results.matches}
        ),
        same_dice=setup.same_dice,
    )
    return json.dumps(msgspec.to_builtins(file)) + "\n"


def totals_of(batches: list[Records], rules: Rules) -> Totals:
    """By playing every game again. An illegal move or an unfinished game is `DamagedData`."""
    players, games, draws = batches[0].players, 0, 0
    sums = np.zeros((3, players), dtype=np.int64)
    for at, batch in enumerate(batches):
        for part in batch.parts():
            ends, seats = part.trace(rules).games, part.seats_by_bot(at % players)
            leads, out = (ends[bits][:, None] >> seats & 1 for bits in ("winners", "forfeited"))
            is_draw = leads.sum(axis=1, keepdims=True) > 1
            sums += np.sum([leads * ~is_draw, out, np.take_along_axis(ends["scores"], seats, 1)], 1)
            games, draws = games + len(ends), draws + int(is_draw.sum())
    wins, forfeits, points = sums.tolist()
    return Totals(games, wins, draws, forfeits, points)


def read_match_file(path: Path) -> MatchFile:
    try:
        if path.stat().st_size > MAX_BYTES:
            raise InputError(f"{path} is larger than the limit of {MAX_BYTES // 10**6:,} MB.")
        data = json.loads(path.read_bytes())
        if (
            isinstance(data, dict)
            and data.get("kind") == "arena matches"
            and data["version"] > VERSION
        ):
            raise InputError(f"{path} was written by a newer Arena. Upgrade to check it.")
        return msgspec.convert(data, MatchFile)
    except OSError as error:
        raise InputError(f"{path} cannot be read: {error.strerror}.") from None
    except InputError:
        raise
    except (ValueError, TypeError, KeyError, msgspec.ValidationError, RecursionError) as error:
        raise InputError(
            f"{path} is not a whole file of matches, as `arena feedback` writes them: {error}."
        ) from None
