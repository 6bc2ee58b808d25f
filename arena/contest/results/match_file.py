"""A participant's file of her matches. It holds their moves, and nobody else's id or code."""

import json
from collections.abc import Iterable
from pathlib import Path
from typing import Any, Literal

import msgspec
import numpy as np
from msgspec import Struct

from arena.errors import InputError
from arena.game.dice import table_seed
from arena.game.limits import Limits
from arena.game.records import Records
from arena.game.rules import Rules
from arena.game.seats import rotated
from arena.history.digests import Schedule, code_of
from arena.history.view import RunView
from arena.store.models import Attempt

VERSION = 2
"""A file has the version of its run's digest."""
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
    opened: dict[int, dict[int, int]] = {}
    attempts: dict[int, list[Attempt]] = {}
    """By a batch's place in `records`; see `BatchNotes`. The attempts are its own bot's."""


class MatchFile(Struct):
    """Bots go by their keys, on which the dice depend."""

    kind: Literal["arena matches"]
    version: Literal[1, 2]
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
    later_seeds: dict[str, str] = {}
    sealed_code: str = ""
    """With `params`, it gives its own bot's hash in `code`."""
    closed_book: bool = False
    runtime: str = ""
    location: str = ""
    """Under isolation `wasm`. The name of its bot's file or folder has a part in the fuel."""

    def seed_of(self, bots: Iterable[str]) -> str:
        return table_seed(self.seed, self.later_seeds, bots)


def match_file(view: RunView, key: str, schedule: Schedule, digest: str) -> str:
    """The file of the entrant with this key."""
    run, setup, own, filed = view.run, view.run.setup, view.run.entrants[key], []
    for match in (match for match in view.matches if key in match.bots):
        batches = [each for rotations in view.store.batches(match.id) for each in rotations]
        records = [each.records for each in batches]
        totals = totals_of(list(map(Records.from_bytes, records)), setup.rules)
        filed.append(FiledMatch(match.number, match.stage, match.deals, totals, records))
        for at, batch in enumerate(batches):
            notes, player = batch.notes, rotated(match.bots, batch.rotation).index(key)
            if notes.opened:
                filed[-1].opened[at] = notes.opened
            if attempts := [each for each in notes.attempts if each.player == player]:
                filed[-1].attempts[at] = attempts
    file = MatchFile(
        kind="arena matches",
        version=setup.digest_version,
        arena=setup.engine,
        tournament=run.name,
        edition=run.edition,
        seed=run.seed,
        rules=setup.options,
        limits=setup.limits,
        bot=key,
        params=own.params,
        names=dict(view.labels),
        code=code_of(run),
        schedule=schedule,
        digest=digest,
        matches=filed,
        not_counted=sorted(
            {each.number for each in filed} & {each.number for each in view.removed}
        ),
        same_dice=setup.same_dice,
        later_seeds=run.later_seeds,
        sealed_code=own.sealed_code,
        closed_book=own.source.closed_book,
        runtime=setup.runtime,
        location=own.source.location if setup.runtime else "",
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
        return msgspec.convert(data, MatchFile, str_keys=True)
    except OSError as error:
        raise InputError(f"{path} cannot be read: {error.strerror}.") from None
    except InputError:
        raise
    except (ValueError, TypeError, KeyError, msgspec.ValidationError, RecursionError) as error:
        raise InputError(
            f"{path} is not a whole file of matches, as `arena feedback` writes them: {error}."
        ) from None
