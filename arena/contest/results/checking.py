"""Checking everyone's submission at once, just as the tournament would take it."""

from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from typing import Literal

from arena.api.workbench.check import check_bots
from arena.api.workbench.session import Session
from arena.config.file import TournamentFile
from arena.contest.results.likeness import likenesses
from arena.contest.results.likeness_groups import likeness_lines
from arena.course.field import field_of
from arena.course.opening import history_of
from arena.game.entrant import Entrant
from arena.report.summary import cause_of
from arena.stats.outcomes import Check
from arena.store.entrants import EARLIER_PLAYS, Reason
from arena.text import count, fold, name_and_id

Word = Literal["ok", "faults", "not loaded", "missing", "disqualified", "not entered"]


@dataclass(frozen=True)
class Verdict:
    id: str
    """Empty for a submission that is no person's."""
    name: str
    verdict: Word
    reason: str = ""
    games: int = 0
    faults: int = 0
    alike: list[str] = field(default_factory=list)
    plays_like: list[str] = field(default_factory=list)
    """The other people, and the bots that come with Arena, that its code or its moves are like."""


_VERDICTS: dict[Reason, Word] = {
    Reason.MISSING: "missing",
    Reason.REMOVED: "missing",
    Reason.WAITING: "missing",
    Reason.DISQUALIFIED: "disqualified",
    Reason.NOT_ENTERED: "not entered",
}


def check_all(session: Session, file: TournamentFile) -> tuple[list[Verdict], list[str]]:
    """A verdict for everyone, and a line for each group that is alike."""
    found = field_of(file, session.finder, history_of(session.settings, session.store))
    people = session.settings.course.people
    bots = [bot for bot in found.entrants if bot.source.in_folder]
    likes, positions = likenesses(session.finder, [*bots, *found.barred])

    def name_of(bot: Entrant) -> str:
        return people.by_id[fold(bot.person)].name if bot.person else bot.name

    def who(group: Iterable[Entrant]) -> list[str]:
        return sorted(name_and_id(name_of(bot), bot.person) for bot in group)

    def with_likes(verdict: Verdict, bot: Entrant) -> Verdict:
        own = [each for each in likes if any(other is bot for other in each.bots)]
        others = {other.key: other for each in own for other in each.bots if other is not bot}
        shipped = [each.shipped for each in own if each.shipped]
        return replace(verdict, alike=who(others.values()), plays_like=shipped)

    verdicts = [
        with_likes(_played(bot, name_of(bot), check, found.entry_of(bot).refused), bot)
        for bot, check in zip(bots, check_bots(session, bots) if bots else [])
    ]
    verdicts += [with_likes(Verdict(b.person, name_of(b), "disqualified"), b) for b in found.barred]
    barred = {bot.person for bot in found.barred}
    for each in (each for each in found.absent if each.person not in barred):
        reason = each.detail if each.reason is Reason.NOT_LOADED else str(each)
        name = people.by_id[fold(each.person)].name
        verdicts.append(
            Verdict(each.person, name, _VERDICTS.get(each.reason, "not loaded"), reason)
        )
    strays = (each for each in found.not_loaded if not people.owner(each.file))
    verdicts += [Verdict("", each.file, "not loaded", each.error) for each in strays]
    verdicts.sort(key=lambda each: (not each.id, fold(each.name), each.id))
    return verdicts, likeness_lines(likes, positions, who)


def _played(bot: Entrant, name: str, check: Check, refused: str) -> Verdict:
    causes = [f"forfeited {count(each.count, 'game')} {cause_of(each)}" for each in check.faults]
    passed_over = [f"passed over {each}" for each in bot.info.passed_over]
    more = [f"and {len(passed_over) - 3} more"] * (len(passed_over) > 3)
    earlier = [f"{EARLIER_PLAYS}: {refused}"] if refused else []
    reason = "; ".join(causes[:3] + earlier + passed_over[:3] + more)
    forfeits = sum(each.count for each in check.faults)
    return Verdict(bot.person, name, "ok" if check else "faults", reason, check.games, forfeits)
