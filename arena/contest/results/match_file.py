"""A participant's file of matches holds their moves, and nobody else's id or code."""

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
from arena.history.digests import Schedule, published_hashes
from arena.history.view import RunView
from arena.store.models import Attempt, StoredMatch

VERSION = 2
"""A file has the version of its run's digest."""
MAX_BYTES = 1_000_000_000


class Totals(Struct):
    """This is what a match's games add up to. The lists are in the order of its bots."""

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
    """Each batch has its records here, ordered by first deal and then by rotation."""
    opened: dict[int, dict[int, int]] = {}
    attempts: dict[int, list[Attempt]] = {}
    """`opened` and `attempts` are as in `BatchNotes`, by the batch's place in `records`.

    Only the attempts of the file's own bot are there.
    """


class MatchFile(Struct):
    """This is the whole file. It knows bots by their keys, on which the dice depend."""

    kind: Literal["arena matches"]
    version: Literal[1, 2]
    arena: str
    tournament: str
    edition: str | None
    seed: str
    rules: dict[str, Any]
    limits: Limits
    bot: str
    """This is the key of the bot whose file it is."""
    params: str
    names: dict[str, str]
    code: dict[str, str]
    """This has a hash of each bot's code and parameters."""
    schedule: Schedule
    digest: str
    matches: list[FiledMatch]
    same_dice: bool = False
    not_counted: list[int] = []
    """These are the numbers of its matches against someone who has since been disqualified."""
    later_seeds: dict[str, str] = {}
    sealed_code: str = ""
    """This and `params` together give the hash that `code` has for the file's own bot."""
    closed_book: bool = False
    runtime: str = ""
    location: str = ""
    """This names its bot's file or folder under isolation `wasm`, where that affects the fuel."""

    def seed_of(self, bots: Iterable[str]) -> str:
        """Return the seed of the dice for a match between the bots with these keys."""
        return table_seed(self.seed, self.later_seeds, bots)


def match_file(view: RunView, key: str, schedule: Schedule, digest: str) -> str:
    """Return the text of the file of matches for the entrant with this key."""
    run = view.run
    setup = run.setup
    own = run.entrants[key]
    filed = [_filed_match(view, match, key) for match in view.matches if key in match.bots]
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
        code=published_hashes(run),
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


def _filed_match(view: RunView, match: StoredMatch, key: str) -> FiledMatch:
    """Return a stored match as it stands in the file of matches of the entrant with this key."""
    batches = [batch for rotations in view.store.batches(match.id) for batch in rotations]
    records = [batch.records for batch in batches]
    totals = totals_of(list(map(Records.from_bytes, records)), view.run.setup.rules)
    filed = FiledMatch(match.number, match.stage, match.deals, totals, records)
    for at, batch in enumerate(batches):
        if batch.notes.opened:
            filed.opened[at] = batch.notes.opened
        player = rotated(match.bots, batch.rotation).index(key)
        if attempts := [each for each in batch.notes.attempts if each.player == player]:
            filed.attempts[at] = attempts
    return filed


def totals_of(batches: list[Records], rules: Rules) -> Totals:
    """Add up a match by playing every game again from its records.

    Raises `DamagedData` at an illegal move or an unfinished game.
    """
    players = batches[0].players
    games = draws = 0
    wins, forfeits, points = np.zeros((3, players), dtype=np.int64)
    for at, batch in enumerate(batches):
        for part in batch.parts():
            ends = part.trace(rules).games
            # From here on, a row is a game and a column is a bot.
            seats = part.seats_by_bot(at % players)
            leads = (ends["winners"][:, None] >> seats) & 1
            has_forfeited = (ends["forfeited"][:, None] >> seats) & 1
            is_draw = leads.sum(axis=1) > 1
            wins += leads[~is_draw].sum(axis=0, dtype=np.int64)
            forfeits += has_forfeited.sum(axis=0, dtype=np.int64)
            points += np.take_along_axis(ends["scores"], seats, axis=1).sum(axis=0, dtype=np.int64)
            games += len(ends)
            draws += int(is_draw.sum())
    return Totals(games, wins.tolist(), draws, forfeits.tolist(), points.tolist())


def read_match_file(path: Path) -> MatchFile:
    """Read a file of matches. Raises `InputError` if it is damaged, too large or too new."""
    try:
        if path.stat().st_size > MAX_BYTES:
            raise InputError(f"{path} is larger than the limit of {MAX_BYTES // 10**6:,} MB.")
        data = json.loads(path.read_bytes())
        is_a_match_file = isinstance(data, dict) and data.get("kind") == "arena matches"
        if is_a_match_file and data["version"] > VERSION:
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
