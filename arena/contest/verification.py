"""Checking a file of matches with nothing but that file."""

from collections.abc import Iterator
from dataclasses import dataclass

from arena.contest.match_file import FiledMatch, MatchFile, totals_of
from arena.errors import ArenaError, DamagedData, InputError
from arena.game.dice import dice_key
from arena.game.playable import check_playable
from arena.game.records import Records
from arena.game.rules import Rules
from arena.history.digests import Terms, match_digest, run_digest


class Disproved(ArenaError):
    """Something that the file claims is not so."""


@dataclass(frozen=True)
class Verified:
    """What the file's own bot did, for comparing with the published page."""

    bot: str
    code: str
    digest: str
    matches: int
    games: int
    wins: int
    forfeits: int
    not_counted: list[str]
    """Matches that are sound, but are left out of those sums, as the page leaves them out."""


def verify(file: MatchFile) -> Verified:
    """Raises `Disproved` with the first thing that is wrong."""
    rules, games, wins, forfeits = rules_of(file), 0, 0, 0
    own = [number for number, (bots, _) in enumerate(file.schedule, start=1) if file.bot in bots]
    if not own or [match.number for match in file.matches] != own:
        raise Disproved("The file does not hold just the matches that its schedule gives this bot.")
    if not file.names.keys() == file.code.keys() >= {b for bots, _ in file.schedule for b in bots}:
        raise Disproved("The file's names, code hashes and schedule are not of the same bots.")
    for match in file.matches:
        bots, digest = file.schedule[match.number - 1]
        title = f"Match {match.number} ({' v '.join(file.names[bot] for bot in bots)})"
        try:
            totals = totals_of(list(batches_of(file, match)), rules)
        except DamagedData:
            raise Disproved(f"{title} has an illegal move, or a game that does not end.") from None
        except Disproved as error:
            raise Disproved(f"{title}: {error}") from None
        if totals != match.totals:
            raise Disproved(f"{title} claims {match.totals}, but its games add up to {totals}.")
        if match_digest(match.stage, match.deals, match.records) != digest:
            raise Disproved(f"{title} is not the one that the digest was made from.")
        if match.number in file.not_counted:
            continue
        at = bots.index(file.bot)
        games += totals.games
        wins += totals.wins[at]
        forfeits += totals.forfeits[at]
    terms = Terms(file.arena, file.edition, file.seed, rules, file.limits)
    if run_digest(terms, file.code, file.schedule) != file.digest:
        raise Disproved("The digest does not follow from the settings, the code and the matches.")
    tables = (file.schedule[number - 1][0] for number in own if number in file.not_counted)
    dropped = [" v ".join(file.names[bot] for bot in bots) for bots in tables]
    name, code = file.names[file.bot], file.code[file.bot]
    return Verified(name, code, file.digest, len(own), games, wins, forfeits, dropped)


def rules_of(file: MatchFile) -> Rules:
    try:
        rules = Rules(**file.rules)
    except TypeError as error:
        raise InputError(f"The file has rules that this Arena does not know ({error}).") from None
    check_playable(rules)
    return rules


def batches_of(file: MatchFile, match: FiledMatch) -> Iterator[Records]:
    """Each with the dice of the seed, and together every deal once in every rotation."""
    bots, _ = file.schedule[match.number - 1]
    key, deals = dice_key(file.seed, match.stage, () if file.same_dice else bots), range(0)
    for at, data in enumerate(match.records):
        batch = Records.from_bytes(data)
        if batch.key != key:
            raise Disproved("its dice do not follow from the seed.")
        deals = deals if at % len(bots) else range(deals.stop, deals.stop + len(batch))
        if (batch.players, batch.first_deal, len(batch)) != (len(bots), deals.start, len(deals)):
            raise Disproved("some of its games are missing, or are there twice.")
        yield batch
    if not match.records or len(match.records) % len(bots) or deals.stop != match.deals:
        raise Disproved("some of its games are missing.")
