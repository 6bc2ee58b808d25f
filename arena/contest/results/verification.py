"""This module checks a file of matches with nothing but that file."""

import hashlib
from collections.abc import Iterator
from dataclasses import dataclass

from arena.contest.results.match_file import FiledMatch, MatchFile, totals_of
from arena.errors import ArenaError, DamagedData, InputError
from arena.game.dice import dice_key
from arena.game.playable import check_playable
from arena.game.records import Records
from arena.game.rules import Rules
from arena.history.digests import DigestedSettings, match_digest, run_digest
from arena.store.entrants import published_hash


class Disproved(ArenaError):
    """Something that the file claims is not so."""


@dataclass(frozen=True)
class Sums:
    games: int
    wins: int
    forfeits: int


@dataclass(frozen=True)
class Verified:
    """This is what the file's own bot did, for comparing with the published page."""

    bot: str
    code: str
    digest: str
    matches: int
    games: int
    wins: int
    forfeits: int
    not_counted: list[str]
    """These matches are sound, but are left out of those sums, as the page leaves them out."""
    played: Sums
    """These are the sums with no match left out."""
    params: str
    unchecked: list[str]
    """These fields rest on the file's word, since the digest does not cover them."""


def verify(file: MatchFile) -> Verified:
    """Check a file's games and its digest. Raises `Disproved` at the first thing that is wrong."""
    rules = rules_of(file)
    _verify_schedule(file)
    for match in file.matches:
        _verify_match(file, match, rules)
    _verify_digest(file, rules)
    dropped = [match for match in file.matches if match.number in file.not_counted]
    counted = _sums(file, [match for match in file.matches if match.number not in file.not_counted])
    unchecked = ["bot"]
    if file.version == 1:
        unchecked.append("params")
    if dropped:
        unchecked += ["not_counted", "games", "wins", "forfeits"]
    return Verified(
        bot=file.names[file.bot],
        code=file.code[file.bot],
        digest=file.digest,
        matches=len(file.matches),
        games=counted.games,
        wins=counted.wins,
        forfeits=counted.forfeits,
        not_counted=[_who_met(file, match) for match in dropped],
        played=_sums(file, file.matches),
        params=file.params,
        unchecked=unchecked,
    )


def _verify_schedule(file: MatchFile) -> None:
    """Raise `Disproved` unless the file's matches, names and hashes agree with its schedule."""
    due = [number for number, (bots, _) in enumerate(file.schedule, start=1) if file.bot in bots]
    if not due or [match.number for match in file.matches] != due:
        raise Disproved("The file's matches are not those that its schedule gives this bot.")
    scheduled = {bot for bots, _ in file.schedule for bot in bots}
    if file.names.keys() != file.code.keys() or not scheduled.issubset(file.code):
        raise Disproved("The file's names, code hashes and schedule are not of the same bots.")


def _verify_digest(file: MatchFile, rules: Rules) -> None:
    """Raise `Disproved` unless the run's digest follows from what the file says of the run."""
    settings = DigestedSettings(
        file.version, file.arena, file.edition, file.seed, file.later_seeds, rules, file.limits
    )
    if run_digest(settings, file.code, file.schedule) != file.digest:
        raise Disproved("The digest does not follow from the settings, the code and the matches.")
    if file.version > 1 and published_hash(file.sealed_code, file.params) != file.code[file.bot]:
        raise Disproved("The bot's parameters are not those that the digest was made from.")


def _verify_match(file: MatchFile, match: FiledMatch, rules: Rules) -> None:
    """Replay a match's records, and raise `Disproved` unless they give its totals and digest."""
    title = f"Match {match.number} ({_who_met(file, match)})"
    try:
        totals = totals_of(list(batches_of(file, match)), rules)
    except DamagedData:
        raise Disproved(f"{title} has an illegal move, or a game that does not end.") from None
    except Disproved as error:
        raise Disproved(f"{title}: {error}") from None
    if totals != match.totals:
        raise Disproved(f"{title} claims {match.totals}, but its games add up to {totals}.")
    hashes = (hashlib.sha256(each).hexdigest() for each in match.records)
    if match_digest(match.stage, match.deals, hashes) != file.schedule[match.number - 1][1]:
        raise Disproved(f"{title} is not the one that the digest was made from.")


def _who_met(file: MatchFile, match: FiledMatch) -> str:
    """Name the bots of a match, as in `Anna v Bo`."""
    return " v ".join(file.names[bot] for bot in file.schedule[match.number - 1][0])


def _sums(file: MatchFile, matches: list[FiledMatch]) -> Sums:
    """Add up what the file's own bot did in these matches."""
    games = wins = forfeits = 0
    for match in matches:
        bots, _ = file.schedule[match.number - 1]
        place = bots.index(file.bot)
        games += match.totals.games
        wins += match.totals.wins[place]
        forfeits += match.totals.forfeits[place]
    return Sums(games, wins, forfeits)


def rules_of(file: MatchFile) -> Rules:
    """Return the rules of a file of matches. Raises `InputError` if they cannot be played here."""
    try:
        rules = Rules(**file.rules)
    except TypeError as error:
        raise InputError(f"The file has rules that this Arena does not know ({error}).") from None
    check_playable(rules)
    return rules


def batches_of(file: MatchFile, match: FiledMatch) -> Iterator[Records]:
    """Yield the records of a match's batches.

    Raises `Disproved` unless each has the dice of the seed, and together they have every deal once
    in every rotation.
    """
    bots, _ = file.schedule[match.number - 1]
    key = dice_key(file.seed_of(bots), match.stage, () if file.same_dice else bots)
    deals = range(0)
    for at, data in enumerate(match.records):
        batch = Records.from_bytes(data)
        if batch.key != key:
            raise Disproved("its dice do not follow from the seed.")
        if at % len(bots) == 0:  # The first rotation begins the next deals.
            deals = range(deals.stop, deals.stop + len(batch))
        if (batch.players, batch.first_deal, len(batch)) != (len(bots), deals.start, len(deals)):
            raise Disproved("some of its games are missing, or are there twice.")
        yield batch
    if not match.records or len(match.records) % len(bots) or deals.stop != match.deals:
        raise Disproved("some of its games are missing.")
