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
    """One of a person's uploads, with what its check and its measuring found."""

    upload: StoredUpload
    report: Report | None
    measure: Measure | None
    has_files: bool

    @property
    def files(self) -> str:
        """Return the `own_hash` of the version's files, or nothing unless it was accepted."""
        return self.report.files if self.report and self.upload.state == "accepted" else ""


@dataclass(frozen=True)
class Played:
    """How a person did in an edition or a final. If they have no `row`, `reason` says why."""

    view: RunView
    row: Standing | None
    reason: str = ""
    version: int | None = None
    grade: Grade | None = None


def versions_of(now: Visit, person: Person) -> list[Version]:
    """Return the person's versions, the latest first."""
    uploads = now.store.uploads
    kept = uploads.with_files(now.season, fold(person.id))
    versions = []
    for upload in reversed(uploads.of(now.season, fold(person.id))):
        if upload.state == "waiting":  # Its report can still change.
            report = uploads.report(upload)
        else:
            key = upload.key, upload.state
            report = now.site.reports.get(key, partial(uploads.report, upload))
        measure = None
        if report and upload.state == "accepted":
            measure = figures_of_version(now.store, now.settings, now.season, report.files)
        versions.append(Version(upload, report, measure, upload.version in kept))
    return versions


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
    written_here |= {
        version.files for version in versions if version.upload.name == FROM_THE_EDITOR
    }
    latest = next(
        (version for version in versions if version.upload.state in ("waiting", "accepted")), None
    )
    if latest and latest.upload.state == "waiting":
        return latest.upload.name != FROM_THE_EDITOR
    if latest and latest.files not in written_here:
        return True
    return bool(playing) and playing not in written_here


def entrant_of(now: Visit, view: RunView, person: Person) -> tuple[str, StoredEntrant] | None:
    """Return the label and the entrant of the person's bot, if it is in the run's standings."""
    ids = seasons.ids_of(now, seasons.history_with(now, view.run))
    person_id = EntrantId.of(person.name, person.id)
    for row in view.ranking.standings:
        entrant = view.entrants[row.bot]
        if ids.today(entrant.id) == person_id:
            return row.bot, entrant
    return None


def played_by(now: Visit, person: Person, versions: list[Version]) -> list[Played]:
    """Return how the person did in version edition and final, the latest first.

    A final is there only if the person was in it.
    """
    overview = seasons.overview(now)
    played = []
    for view in overview.runs:
        if label_and_entrant := entrant_of(now, view, person):
            label, entrant = label_and_entrant
            version = _version_that_played(versions, _files_of(now, entrant), view.run)
            grade = grade_in(now, view.run, entrant)
            played.append(Played(view, view.ranking.standing(label), version=version, grade=grade))
        elif view in overview.own:
            played.append(Played(view, None, reason=str(now.history.absence(view.run, person))))
    return played[::-1]


def _version_that_played(versions: list[Version], files: str, run: Run) -> int | None:
    """Return the number of the latest version that has these files, if any has.

    A version that was received before the run started goes before any that came later.
    """
    uploads = [version.upload for version in versions if version.files == files]
    for upload in uploads:
        if datetime.fromisoformat(upload.received) <= datetime.fromisoformat(run.started):
            return upload.version
    return uploads[0].version if uploads else None


def grade_in(now: Visit, run: Run, entrant: StoredEntrant) -> Grade | None:
    """Return the grade that an entrant of this run has been given.

    A correction plays an edition again, as a new run. Until grades are given for that one, an
    earlier run's grade holds for everyone whose own code is the same.
    """
    graded = now.store.graded
    if graded.has_given(run.id):
        return graded.given(run.id, entrant.key)
    if not run.edition:
        return None
    for earlier in reversed(now.store.runs_of_same_edition(run)):
        if earlier.id < run.id and earlier.is_readable and graded.has_given(earlier.id):
            earlier_entrant = earlier.entrants.get(entrant.key)
            if earlier_entrant and _files_of(now, earlier_entrant) == _files_of(now, entrant):
                return graded.given(earlier.id, entrant.key)
    return None


def _files_of(now: Visit, entrant: StoredEntrant) -> str:
    """Return the `own_hash` of a stored entrant's files."""
    return own_hash(stored_manifest(now.store, entrant.source.digest), entrant.source.location)
