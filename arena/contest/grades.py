"""One row for each person, for the grade book."""

from typing import Any

from arena.catalog.people import Person
from arena.config.attendance import DISQUALIFIED, EARLIER_PLAYS, MISSING
from arena.events import note
from arena.history.history import Counted, History
from arena.history.seasons import counted_editions, load_season
from arena.report.season import left_out_line
from arena.stats.results import Standing
from arena.text import fold


def grades(history: History, edition: str | None) -> list[dict[str, Any]]:
    """Over the season, or of one edition. Without editions, of the latest run."""
    is_season = bool(edition is None and history.editions())
    runs = counted_editions(history) if is_season else [history.counted(history.chosen(edition))]
    season = load_season(history, runs) if is_season else None
    if season and season.left_out:
        note(left_out_line(season))
    places = {row.bot: row for row in (season.standings if season else runs[0].results.standings)}
    rows = []
    for person, label in everyone(history, runs):
        own = [next((r for r in run.results.standings if r.bot == label), None) for run in runs]
        reasons = {
            run.run.edition: why_not(history, run, person) for run, row in zip(runs, own) if not row
        }
        place = places.get(label)
        row = {"id": person.id, "name": person.name, "alias": person.alias}
        figures: dict[str, Any] = {"rank": place and place.rank, "elo": place and place.elo}
        if season and season.best_editions:
            figures["points"] = getattr(place, "points", None)
        figures |= _totals([each for each in own if each])
        if any(run.results.estimated for run in runs):
            figures["estimated"] = True
        if season:
            figures |= {
                f"rank in {r.run.edition}": each and each.rank for r, each in zip(runs, own)
            }
            missed = [f"{name}: {why}" for name, why in reasons.items() if any(own)]
            refused = (each.run for each in runs if person.id in each.run.setup.refused)
            missed += [f"{run.edition}: {EARLIER_PLAYS}" for run in refused]
            figures["missed"] = "; ".join(missed)
        rows.append(row | figures | {"reason": "" if any(own) else [*reasons.values()][-1]})
    return rows


def why_not(history: History, counted: Counted, person: Person) -> str:
    """Why someone is not in a run's standings."""
    if history.names.identity(person.name, person.id) in history.out:
        return DISQUALIFIED
    setup = counted.run.setup
    absent = {fold(id_): why for id_, why in setup.absent.items()}
    if absent.get(fold(person.id)) == DISQUALIFIED:
        return "was disqualified when it was played"
    return absent.get(fold(person.id), "joined later" if setup.labels and person.id else MISSING)


def everyone(history: History, runs: list[Counted]) -> list[tuple[Person, str]]:
    """With their names in the standings. Without a roster, every bot of the folder is someone."""
    people = history.people
    found = {people.label(person): person for person in people.by_id.values()}
    for run in runs if people.roster is None else ():
        for stored, name in run.names.items():
            if not run.run.setup.made_from[stored].built_in:
                found.setdefault(name, Person(run.run.setup.ids.get(stored, ""), name))
    return [(person, label) for label, person in found.items()]


def _totals(rows: list[Standing]) -> dict[str, Any]:
    totals: dict[str, Any] = {"games": sum(row.games for row in rows)}
    for column in ("win_rate", "adjusted_win_rate", "given_away"):
        known = [row for row in rows if getattr(row, column) is not None and row.games]
        total = sum(getattr(row, column) * row.games for row in known)
        totals[column] = round(total / sum(row.games for row in known), 6) if known else None
    return totals | {"faults": sum(row.faults for row in rows)}
