"""This module makes one row for each person, for the gradebook."""

from collections.abc import Mapping
from typing import Any

from arena.contest.results.assessment import Assessment
from arena.contest.results.grading import assess
from arena.contest.results.measuring import forfeits_in
from arena.course.history import History
from arena.course.seasons import edition_views, load_season
from arena.history.view import RunView
from arena.news import note
from arena.report.season import groups_line, left_out_line
from arena.stats.grading import Points
from arena.stats.groups import group_marks
from arena.stats.results import Standing
from arena.store.entrants import EARLIER_PLAYS

Row = dict[str, Any]


def grades(history: History, edition: str | None) -> list[tuple[Assessment, Row]]:
    """Return each person's assessment and row.

    The results in a row are those of the season, of one edition, or else of the latest run, if any.
    """
    results = _Results(history, edition)
    is_graded = bool(history.settings.course.grading)
    rows = []
    for assessment in assess(history, edition, results.views):
        row = results.row_of(assessment)
        if is_graded:
            grade = assessment.grade
            row |= grade.points._asdict() if grade else dict.fromkeys(Points._fields)
            row["reason"] = assessment.reason
            if not results.has_editions:
                row["late"] = assessment.late
        row |= _hand_in_columns(assessment, is_graded)
        rows.append((assessment, row))
    return rows


class _Results:
    """The tournament's results, which stand beside the grades."""

    def __init__(self, history: History, edition: str | None) -> None:
        """Load the standings of the `edition`, or else of the season, or else of the latest run.

        A tournament with `grading` need not have been played, and then has no standings.
        """
        self._history = history
        self._season = None
        self.has_editions = bool(history.editions())
        self.views: list[RunView] = []
        self._places: dict[str, Any] = {}
        self._groups: Mapping[str, int] = {}
        if self.has_editions and edition is None:
            self.views = edition_views(history)
            self._season = load_season(history, self.views)
            self._places = {row.bot: row for row in self._season.standings}
            self._groups = self._season.groups
            if self._season.left_out:
                note(left_out_line(self._season))
        elif history.runs or edition or not history.settings.course.grading:
            self.views = [history.view(history.chosen(edition))]
            standings = self.views[0].ranking.standings
            self._places = {row.bot: row for row in standings}
            self._groups = group_marks(standings)
        if self._groups:
            note(groups_line(self._groups))

    def row_of(self, assessment: Assessment) -> Row:
        """Return the columns that tell who a person is, and how their bot did in the runs."""
        person = assessment.person
        label = assessment.label
        views = self.views
        standings = [_standing_in(view, label) for view in views]
        played = [each for each in standings if each]
        absences = {
            view.run.edition: self._history.absence(view.run, person)
            for view, standing in zip(views, standings)
            if standing is None
        }
        place = self._places.get(label)
        row: Row = {"id": person.id, "name": person.name, "alias": person.alias}
        row["rank"] = place.rank if place else None
        row["elo"] = place.elo if place else None
        if self._season and self._season.by_points:
            row["points"] = getattr(place, "points", None)
        row |= _totals(played)
        if any(view.ranking.estimated for view in views):
            row["estimated"] = True
        entries = {v.run.edition: v.entrants[label] for v in views if label in v.entrants}
        if self._season:
            for view, standing in zip(views, standings):
                row[f"rank in {view.run.edition}"] = standing.rank if standing else None
            missed = [f"{name}: {why}" for name, why in absences.items()] if played else []
            missed += [f"{name}: {EARLIER_PLAYS}" for name, e in entries.items() if e.refused]
            row["missed"] = "; ".join(missed)
        row["reason"] = str(list(absences.values())[-1]) if absences and not played else ""
        row["close_to_next"] = place.close_to_next if place else None
        row["wasted"] = _wasted(played)
        row["late"] = any(each.late for each in entries.values())
        if self._groups:
            row["group"] = self._groups.get(label)
        return row


def _hand_in_columns(assessment: Assessment, is_graded: bool) -> Row:
    """Return the columns that tell of a person's hand-in, and of its forfeits in the grading."""
    hand_in = assessment.hand_in
    grade = assessment.grade
    row: Row = {
        "handed_in": hand_in.time if hand_in else "",
        "source": hand_in.source if hand_in else "",
        "code": hand_in.code if hand_in else "",
        "carried_over": assessment.is_carried_over,
    }
    if is_graded:
        row["forfeits"] = forfeits_in(grade.measure) if grade else None
    return row


def _standing_in(view: RunView, label: str) -> Standing | None:
    return next((row for row in view.ranking.standings if row.bot == label), None)


def _totals(rows: list[Standing]) -> Row:
    """Add up a bot's standings in several runs. Its rates are weighted by their games."""
    totals: Row = {"games": sum(row.games for row in rows)}
    for column in ("win_rate", "adjusted_win_rate", "given_away"):
        known = [row for row in rows if getattr(row, column) is not None and row.games]
        total = sum(getattr(row, column) * row.games for row in known)
        totals[column] = round(total / sum(row.games for row in known), 6) if known else None
    return totals | {"faults": sum(row.faults for row in rows)}


def _wasted(rows: list[Standing]) -> float | None:
    """Average a bot's figure `wasted` over several runs, weighted by the games without a fault."""
    known = [(row.wasted, row.games - row.faults) for row in rows if row.wasted is not None]
    total = sum(share * games for share, games in known)
    return round(total / sum(games for _, games in known), 6) if known else None
