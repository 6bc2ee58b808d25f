"""A person's versions and editions, as the private page shows them."""

from dataclasses import dataclass
from datetime import datetime
from functools import partial

from arena.config.people import Person
from arena.contest.results.trying import version_key
from arena.entrants.copying import own_hash
from arena.entrants.stored import stored_manifest
from arena.game.entrant import EntrantId
from arena.history.view import RunView
from arena.site import seasons
from arena.site.visits import Visit
from arena.stats.results import Standing
from arena.store.entrants import StoredEntrant
from arena.store.graded import Grade, Measure
from arena.store.uploads import Report, StoredUpload
from arena.text import fold


@dataclass(frozen=True)
class Version:
    upload: StoredUpload
    report: Report | None
    measure: Measure | None
    has_files: bool

    @property
    def files(self) -> str:
        return self.report.files if self.report and self.upload.state == "accepted" else ""


@dataclass(frozen=True)
class Played:
    """An edition or a final."""

    view: RunView
    row: Standing | None
    reason: str = ""
    version: int | None = None
    grade: Grade | None = None


def versions_of(now: Visit, person: Person) -> list[Version]:
    """The latest first."""
    uploads, found = now.store.uploads, []
    kept = uploads.with_files(now.season, fold(person.id))
    for upload in reversed(uploads.of(now.season, fold(person.id))):
        key = upload.key, upload.state
        report = now.site.reports.get(key, partial(uploads.report, upload))
        measure = None
        if report and upload.state == "accepted":
            measure = now.store.graded.get(version_key(now.settings, now.season, report.files))
        found.append(Version(upload, report, measure, upload.version in kept))
    return found


def entrant_of(now: Visit, view: RunView, person: Person) -> tuple[str, StoredEntrant] | None:
    """With its label, if it is in the standings."""
    ids, own = seasons.history_with(now, view.run).ids, EntrantId.of(person.name, person.id)
    ranked = ((row.bot, view.entrants[row.bot]) for row in view.ranking.standings)
    return next((pair for pair in ranked if ids.today(pair[1].id) == own), None)


def played_by(now: Visit, person: Person, versions: list[Version]) -> list[Played]:
    """The latest first. A final is there only if the person was in it."""
    overview, found = seasons.overview(now), []
    for view in overview.runs:
        if own := entrant_of(now, view, person):
            label, (source, key) = own[0], (own[1].source, own[1].key)
            files = own_hash(stored_manifest(now.store, source.digest), source.location)
            same = [each.upload for each in versions if each.files == files]
            earlier = [
                e
                for e in same
                if datetime.fromisoformat(e.received) <= datetime.fromisoformat(view.run.started)
            ]
            version = next((each.version for each in earlier + same), None)
            grade = now.store.graded.given(view.run.id, key)
            found.append(Played(view, view.ranking.standing(label), "", version, grade))
        elif view in overview.own:
            found.append(Played(view, None, str(now.history.absence(view.run, person))))
    return found[::-1]
