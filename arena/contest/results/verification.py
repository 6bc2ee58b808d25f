"""Checking a file of matches with nothing but that file."""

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
    played: Sums
    """The sums with no match left out."""
    params: str
    unchecked: list[str]
    """The fields that rest on the file's word, since the digest does not cover them."""


def verify(file: MatchFile) -> Verified:
    """Raises `Disproved` with the first thing that is wrong."""
    rules = rules_of(file)
    own = [number for number, (bots, _) in enumerate(file.schedule, start=1) if file.bot in bots]
    if not own or [match.number for match in file.matches] != own:
        raise Disproved("The file does not hold just the matches that its schedule gives this bot.")
    if not file.names.keys() == file.code.keys() >= {b for bots, _ in file.schedule for b in bots}:
        raise Disproved("The file's names, code hashes and schedule are not of the same bots.")
    for match in file.matches:
        _verify_match(file, match, rules)
    seeds = file.seed, file.later_seeds
    terms = DigestedSettings(file.version, file.arena, file.edition, *seeds, rules, file.limits)
    if run_digest(terms, file.code, file.schedule) != file.digest:
        raise Disproved("The digest does not follow from the settings, the code and the matches.")
    if file.version > 1 and published_hash(file.sealed_code, file.params) != file.code[file.bot]:
        raise Disproved("The bot's parameters are not those that the digest was made from.")
    dropped = [match for match in file.matches if match.number in file.not_counted]
    counted = _sums(file, [each for each in file.matches if each.number not in file.not_counted])
    unchecked = ["bot", *(["params"] if file.version == 1 else [])]
    return Verified(
        bot=file.names[file.bot],
        code=file.code[file.bot],
        digest=file.digest,
        matches=len(own),
        **vars(counted),
        not_counted=[_who_met(file, match) for match in dropped],
        played=_sums(file, file.matches),
        params=file.params,
        unchecked=unchecked + (["not_counted", *vars(counted)] if dropped else []),
    )


def _verify_match(file: MatchFile, match: FiledMatch, rules: Rules) -> None:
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
    return " v ".join(file.names[bot] for bot in file.schedule[match.number - 1][0])


def _sums(file: MatchFile, matches: list[FiledMatch]) -> Sums:
    own = [(m.totals, file.schedule[m.number - 1][0].index(file.bot)) for m in matches]
    return Sums(
        games=sum(totals.games for totals, _ in own),
        wins=sum(totals.wins[at] for totals, at in own),
        forfeits=sum(totals.forfeits[at] for totals, at in own),
    )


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
    key, deals = dice_key(file.seed_of(bots), match.stage, () if file.same_dice else bots), range(0)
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
