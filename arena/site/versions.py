"""A person's versions and editions, as the private page shows them."""

import hashlib
from dataclasses import dataclass
from datetime import datetime
from functools import partial

from arena.config.course.people import Person
from arena.contest.results.trying import DRAFT, figures_of_version
from arena.entrants.copying import own_hash
from arena.entrants.starter import starter_for
from arena.entrants.stored import stored_manifest
from arena.game.entrant import EntrantId
from arena.history.view import RunView
from arena.site import seasons
from arena.site.visits import Visit
from arena.stats.results import Standing
from arena.store.drafts import Draft
from arena.store.entrants import StoredEntrant
from arena.store.graded import Grade, Measure
from arena.store.models import Run
from arena.store.uploads import FROM_THE_EDITOR, Report, StoredUpload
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
            measure = figures_of_version(now.store, now.settings, now.season, report.files)
        found.append(Version(upload, report, measure, upload.version in kept))
    return found


def files_of_draft(draft: Draft) -> str:
    """Return the `own_hash` that the draft's files get if it is handed in."""
    files = {DRAFT: draft.code.encode(), "__init__.py": starter_for(DRAFT, ".")}
    manifest = {f"bot/{name}": hashlib.sha256(data).hexdigest() for name, data in files.items()}
    return own_hash(manifest, "bot")


def would_replace_files(draft: Draft, versions: list[Version], playing: str | None) -> bool:
    """Whether handing the draft in would replace a bot that was not written in the editor.

    `playing` is the `own_hash` of the person's code on the ladder. The latest version that has not
    been turned down counts too, since the ladder takes a moment to pick it up.
    """
    written_here = {files_of_draft(draft)}
    written_here |= {each.files for each in versions if each.upload.name == FROM_THE_EDITOR}
    latest = next((each for each in versions if each.upload.state in ("waiting", "accepted")), None)
    if latest and latest.upload.state == "waiting":
        return latest.upload.name != FROM_THE_EDITOR
    if latest and latest.files not in written_here:
        return True
    return bool(playing) and playing not in written_here


def entrant_of(now: Visit, view: RunView, person: Person) -> tuple[str, StoredEntrant] | None:
    """With its label, if it is in the standings."""
    ids = seasons.ids_of(now, seasons.history_with(now, view.run))
    own = EntrantId.of(person.name, person.id)
    ranked = ((row.bot, view.entrants[row.bot]) for row in view.ranking.standings)
    return next((pair for pair in ranked if ids.today(pair[1].id) == own), None)


def played_by(now: Visit, person: Person, versions: list[Version]) -> list[Played]:
    """The latest first. A final is there only if the person was in it."""
    overview, found = seasons.overview(now), []
    for view in overview.runs:
        if own := entrant_of(now, view, person):
            label, entrant = own
            files = _files_of(now, entrant)
            same = [each.upload for each in versions if each.files == files]
            earlier = [
                e
                for e in same
                if datetime.fromisoformat(e.received) <= datetime.fromisoformat(view.run.started)
            ]
            version = next((each.version for each in earlier + same), None)
            grade = grade_in(now, view.run, entrant)
            found.append(Played(view, view.ranking.standing(label), "", version, grade))
        elif view in overview.own:
            found.append(Played(view, None, str(now.history.absence(view.run, person))))
    return found[::-1]


def grade_in(now: Visit, run: Run, entrant: StoredEntrant) -> Grade | None:
    """Return the grade that an entrant of this run has been given.

    A correction plays an edition again, as a new run. Until grades are given for that one, an
    earlier run's grade holds for everyone whose own code is the same.
    """
    graded = now.store.graded
    if graded.has_given(run.id):
        return graded.given(run.id, entrant.key)
    for earlier in reversed(now.store.earlier_like(run) if run.edition else []):
        if earlier.id < run.id and earlier.is_readable and graded.has_given(earlier.id):
            then = earlier.entrants.get(entrant.key)
            if then and _files_of(now, then) == _files_of(now, entrant):
                return graded.given(earlier.id, entrant.key)
    return None


def _files_of(now: Visit, entrant: StoredEntrant) -> str:
    return own_hash(stored_manifest(now.store, entrant.source.digest), entrant.source.location)
