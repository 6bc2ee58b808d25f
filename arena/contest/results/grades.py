"""One row for each person, for the grade book."""

from typing import Any

from arena.config.people import Person
from arena.contest.results.grading import grade
from arena.history.history import History
from arena.history.seasons import edition_views, load_season
from arena.history.view import RunView
from arena.news import note
from arena.report.season import groups_line, left_out_line
from arena.stats.grading import Points
from arena.stats.groups import group_marks
from arena.stats.results import Standing
from arena.store.entrants import EARLIER_PLAYS
from arena.store.models import Run
from arena.text import listed


def grades(history: History, edition: str | None) -> list[tuple[Person, dict[str, Any]]]:
    """Over the season, or of one edition. Without editions, of the latest run."""
    is_season = bool(edition is None and history.editions())
    views = edition_views(history) if is_season else [history.view(history.chosen(edition))]
    season = load_season(history, views) if is_season else None
    if season and season.left_out:
        note(left_out_line(season))
    places = {row.bot: row for row in (season or views[0].ranking).standings}
    groups = season.groups if season else group_marks(views[0].ranking.standings)
    if groups:
        note(groups_line(groups))
    rows, last = [], history.view(history.chosen(edition))
    if later := _handed_in_after(history, last.run):
        note(
            f"Warning: {listed(later)} handed in after run {last.run.id}, and that code is not "
            "graded. To count it, run the tournament or its last edition again."
        )
    graded = grade(history, last) if history.settings.grading else None
    for person, label in everyone(history, views):
        own = [next((r for r in v.ranking.standings if r.bot == label), None) for v in views]
        reasons = {
            v.run.edition: history.absence(v.run, person) for v, r in zip(views, own) if not r
        }
        place, played = places.get(label), [each for each in own if each]
        row: dict[str, Any] = {"id": person.id, "name": person.name, "alias": person.alias}
        row |= {"rank": place and place.rank, "elo": place and place.elo}
        if season and season.best_editions:
            row["points"] = getattr(place, "points", None)
        row |= _totals(played)
        if any(view.ranking.estimated for view in views):
            row["estimated"] = True
        if season:
            row |= {f"rank in {v.run.edition}": each and each.rank for v, each in zip(views, own)}
            missed = [f"{name}: {why}" for name, why in reasons.items() if played]
            refused = (v.run for v in views if label in v.entrants and v.entrants[label].refused)
            row["missed"] = "; ".join(
                missed + [f"{run.edition}: {EARLIER_PLAYS}" for run in refused]
            )
        row["reason"] = "" if played else str([*reasons.values()][-1])
        row |= {"close_to_next": place and place.close_to_next, "wasted": _wasted(played)}
        row["late"] = any(v.entrants[label].late for v in views if label in v.entrants)
        row |= {"group": groups.get(label)} if groups else {}
        if graded is not None:
            found = graded.get(label) or str(history.absence(last.run, person))
            row |= (
                dict.fromkeys(Points._fields) | {"reason": found}
                if isinstance(found, str)
                else found.points._asdict()
            )
        rows.append((person, row))
    return rows


def _handed_in_after(history: History, run: Run) -> list[str]:
    """By an import or on the live site. If a later edition follows, it has that code."""
    if run.id != history.chosen(None).id:
        return []
    people = history.people
    return [
        people.label(person)
        for person in people.by_id.values()
        if people.imported_of(person.id).changed > run.started
    ]


def everyone(history: History, views: list[RunView]) -> list[tuple[Person, str]]:
    """With their labels. Without a roster, every bot of the folder is someone."""
    people = history.people
    found = {people.label(person): person for person in people.by_id.values()}
    for view in views if people.roster is None else ():
        for label, each in view.entrants.items():
            if not each.source.built_in:
                found.setdefault(label, Person(each.person, label))
    return [(person, label) for label, person in found.items()]


def _totals(rows: list[Standing]) -> dict[str, Any]:
    totals: dict[str, Any] = {"games": sum(row.games for row in rows)}
    for column in ("win_rate", "adjusted_win_rate", "given_away"):
        known = [row for row in rows if getattr(row, column) is not None and row.games]
        total = sum(getattr(row, column) * row.games for row in known)
        totals[column] = round(total / sum(row.games for row in known), 6) if known else None
    return totals | {"faults": sum(row.faults for row in rows)}


def _wasted(rows: list[Standing]) -> float | None:
    known = [(row.wasted, row.games - row.faults) for row in rows if row.wasted is not None]
    total = sum(share * games for share, games in known)
    return round(total / sum(games for _, games in known), 6) if known else None
