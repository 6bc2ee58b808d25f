"""Checking everyone's submission at once, just as the tournament would take it."""

from dataclasses import dataclass, field, replace
from typing import Literal

from arena.catalog.catalog import Catalog, numbered
from arena.config.attendance import (
    DISQUALIFIED,
    EARLIER_PLAYS,
    MISSING,
    why_absent,
    without_disqualified,
)
from arena.config.file import TournamentFile
from arena.config.lineup import line_up
from arena.config.spec import RunSpec
from arena.config.stored import history_of
from arena.contest.alike import alike_groups
from arena.hosting.entrant import Entrant
from arena.report.summary import cause_of
from arena.text import count, fold
from arena.workbench.check import rivals_for
from arena.workbench.session import Session


@dataclass(frozen=True)
class Verdict:
    id: str
    """Empty for a submission that is no person's."""
    name: str
    verdict: Literal["ok", "faults", "not loaded", "missing", "disqualified", "not entered"]
    reason: str = ""
    games: int = 0
    faults: int = 0
    alike: list[str] = field(default_factory=list)
    """Those who handed in the same code."""


def check_all(session: Session, file: TournamentFile) -> list[Verdict]:
    """Each entrant from the bots folder plays the built-in bots that `arena check` uses."""
    catalog, history = session.finder.catalog, history_of(session.settings, session.store)
    entered, barred = without_disqualified(file, line_up(file, session.finder), catalog, history)
    bots, people = [bot for bot in entered.bots if bot.source.in_folder], catalog.people
    groups = alike_groups([*bots, *barred], session.finder.launcher.hosting.snapshot)
    verdicts = dict(zip((bot.name for bot in bots), _played(session, bots)))
    verdicts |= {
        bot.name: Verdict(bot.person, _name(bot, catalog), "disqualified") for bot in barred
    }
    for group in groups:
        for bot in group:
            others = [verdicts[each.name] for each in group if each is not bot]
            alike = [f"{each.name} ({each.id})" if each.id else each.name for each in others]
            verdicts[bot.name] = replace(verdicts[bot.name], alike=alike)
    found, barred_ids = list(verdicts.values()), {bot.person for bot in barred}
    for id_, why in why_absent(entered, catalog, history).items():
        if id_ not in barred_ids:
            found.append(_absent(id_, people.by_id[fold(id_)].name, why))
    strays = (each for each in entered.not_loaded if not people.owner(each.file))
    found += [Verdict("", each.file, "not loaded", each.error) for each in strays]
    return sorted(found, key=lambda each: (not each.id, fold(each.name), each.id))


def _name(bot: Entrant, catalog: Catalog) -> str:
    return catalog.people.by_id[fold(bot.person)].name if bot.person else bot.name


def _absent(id_: str, name: str, why: str) -> Verdict:
    if why in (DISQUALIFIED, MISSING):
        return Verdict(id_, name, "missing" if why == MISSING else "disqualified", why)
    if why.startswith("not entered"):
        return Verdict(id_, name, "not entered", why)
    return Verdict(id_, name, "not loaded", why.removeprefix("did not load: "))


def _played(session: Session, bots: list[Entrant]) -> list[Verdict]:
    if not bots:
        return []
    settings = replace(session.settings, analysis=False)
    rivals = numbered([*bots, *rivals_for(settings.players)])[len(bots) :]
    spec = RunSpec.at_tables(settings, "check", [(bot, *rivals) for bot in bots])
    finished, verdicts = session.play(spec), []
    for bot in bots:
        row = finished.results.standing(bot.name)
        causes = [
            f"forfeited {count(fault.count, 'game')} {cause_of(fault)}"
            for fault in finished.outcome.faults
            if fault.bot == bot.name
        ]
        refused = session.finder.people.refusal(bot.person)
        name = _name(bot, session.finder.catalog)
        reason = "; ".join(causes[:3] + ([f"{EARLIER_PLAYS}: {refused}"] if refused else []))
        verdicts.append(
            Verdict(bot.person, name, "faults" if causes else "ok", reason, row.games, row.faults)
        )
    return verdicts
