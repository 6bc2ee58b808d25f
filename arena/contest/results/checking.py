"""This module checks everyone's submission at once, just as the tournament would take it."""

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
from arena.store.entrants import EARLIER_PLAYS, Absence, Reason
from arena.text import count, fold, name_and_id

Word = Literal["ok", "faults", "not loaded", "missing", "disqualified", "not entered"]


@dataclass(frozen=True)
class Verdict:
    id: str
    """The id is empty for a submission that is no person's."""
    name: str
    verdict: Word
    reason: str = ""
    games: int = 0
    faults: int = 0
    alike: list[str] = field(default_factory=list)
    plays_like: list[str] = field(default_factory=list)
    """Its code or its moves are like those of the people in `alike`, and of these shipped bots."""


_VERDICTS: dict[Reason, Word] = {
    Reason.MISSING: "missing",
    Reason.REMOVED: "missing",
    Reason.WAITING: "missing",
    Reason.DISQUALIFIED: "disqualified",
    Reason.NOT_ENTERED: "not entered",
}


def check_all(session: Session, file: TournamentFile) -> tuple[list[Verdict], list[str]]:
    """Return a verdict for everyone, and a line for each group that is alike."""
    # It is the code of today that is checked, so nothing stands in for it.
    file = replace(file, settings=file.settings.with_course(stand_in=False))
    course_field = field_of(file, session.finder, history_of(session.settings, session.store))
    people = session.settings.course.people
    bots = [bot for bot in course_field.entrants if bot.source.in_folder]
    likes, positions = likenesses(session.finder, [*bots, *course_field.barred])

    def name_of(bot: Entrant) -> str:
        return people.by_id[fold(bot.person)].name if bot.person else bot.name

    def who(group: Iterable[Entrant]) -> list[str]:
        return sorted(name_and_id(name_of(bot), bot.person) for bot in group)

    def with_likes(verdict: Verdict, bot: Entrant) -> Verdict:
        """Add to a verdict the other entrants and the shipped bots that this bot is like."""
        own = [each for each in likes if any(other is bot for other in each.bots)]
        others = {other.key: other for each in own for other in each.bots if other is not bot}
        shipped = [each.shipped for each in own if each.shipped]
        return replace(verdict, alike=who(others.values()), plays_like=shipped)

    verdicts = []
    checks = check_bots(session, bots) if bots else []
    for bot, check in zip(bots, checks):
        verdict = _verdict_on_play(bot, name_of(bot), check, course_field.entry_of(bot).refused)
        verdicts.append(with_likes(verdict, bot))
    for bot in course_field.barred:
        verdicts.append(with_likes(Verdict(bot.person, name_of(bot), "disqualified"), bot))
    barred = {bot.person for bot in course_field.barred}
    for absence in course_field.absent:
        if absence.person not in barred:
            verdicts.append(_verdict_on_absence(absence, people.by_id[fold(absence.person)].name))
    strays = (each for each in course_field.not_loaded if not people.owner(each.file))
    verdicts += [Verdict("", each.file, "not loaded", each.error) for each in strays]
    verdicts.sort(key=lambda each: (not each.id, fold(each.name), each.id))
    return verdicts, likeness_lines(likes, positions, who)


def _verdict_on_absence(absence: Absence, name: str) -> Verdict:
    """Make the verdict for a person who has no bot to check, with the reason for that."""
    reason = absence.detail if absence.reason is Reason.NOT_LOADED else str(absence)
    return Verdict(absence.person, name, _VERDICTS.get(absence.reason, "not loaded"), reason)


def _verdict_on_play(bot: Entrant, name: str, check: Check, refused: str) -> Verdict:
    """Judge a bot's games. `refused` says why its person's latest hand-in is not the one here."""
    reasons = [
        f"forfeited {count(fault.count, 'game')} {cause_of(fault)}" for fault in check.faults[:3]
    ]
    if refused:
        reasons.append(f"{EARLIER_PLAYS}: {refused}")
    passed_over = bot.info.passed_over
    reasons += [f"passed over {each}" for each in passed_over[:3]]
    if len(passed_over) > 3:
        reasons.append(f"and {len(passed_over) - 3} more")
    forfeits = sum(fault.count for fault in check.faults)
    word: Word = "ok" if check else "faults"
    return Verdict(bot.person, name, word, "; ".join(reasons), check.games, forfeits)
