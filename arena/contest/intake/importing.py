"""Importing a download: one subfolder of the bots folder for each person."""

from collections.abc import Collection, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Literal

from arena.config.people import Imported, People, Person
from arena.contest.intake.archives import in_archive
from arena.contest.intake.decisions import Decisions, flags, hashes_of_cells
from arena.contest.intake.downloads import Upload, uploads_in
from arena.contest.intake.files import File, Held, Refused, in_folder
from arena.contest.intake.installing import Shelf, have_same_files, open_shelf, stage, staging
from arena.contest.intake.submission import Submission, prepare
from arena.errors import InputError
from arena.files import shown
from arena.news import Progress, emit, note, task
from arena.text import did_you_mean, fingerprint, fold, name_and_id

Status = Literal["new", "changed", "unchanged", "missing", "held", "refused", "unmatched"]

MAX_TAR_BYTES = 2_000_000_000
"""Of a whole download, which is unpacked in memory."""
_MAX_HINTS = 30


@dataclass(frozen=True)
class Receipt:
    """What became of one person's upload, or of an upload that is nobody's."""

    status: Status
    id: str
    name: str
    """For an upload that is nobody's, its name in the download."""
    remarks: list[str] = field(default_factory=list)
    late: bool = False
    plays: str = ""
    """The class and the file that now play for this person."""


@dataclass
class _Prepared:
    """One person's part of a download, before the bots folder is touched."""

    person: Person
    uploads: list[Upload]
    skipped: list[str] = field(default_factory=list)
    outcome: Submission | Refused = field(default_factory=Refused)
    """A submission's files are no longer in it, but in `staged`."""
    staged: Path = Path()

    @property
    def hashed(self) -> str:
        return "".join(each.hashed for each in self.uploads)


def import_download(
    source: Path, bots_dir: Path, people: People, decisions: Decisions
) -> list[Receipt]:
    """An upload that is held or refused leaves the person's earlier submission in place."""
    if source.resolve().is_relative_to(bots_dir.resolve()):
        raise InputError(f"{source} is in the bots folder, where every bot could read it. Move it.")
    if bots_dir.resolve().is_relative_to(source.resolve()):
        raise InputError(f"{source} holds the bots folder. Give the download a folder of its own.")
    with _files_of(source) as files, staging(bots_dir) as scratch:
        uploads = uploads_in(files, people, source.is_file(), decisions.assigned)
        owners: dict[str, _Prepared] = {}
        for upload, person in ((each, each.person) for each in uploads if each.person):
            owners.setdefault(fold(person.id), _Prepared(person, [])).uploads.append(upload)
        decisions = decisions.for_people([each.person for each in owners.values()], people)
        with task("Importing", "people", len(owners)):
            for each in owners.values():
                _prepare(each, people.imported_of(each.person.id), decisions, scratch)
                emit(Progress(1))
        download = fingerprint(sorted(each.hashed for each in uploads))[:12]
        with open_shelf(bots_dir, people) as shelf:
            receipts = _install_all(list(owners.values()), download, shelf)
            receipts += _of_the_rest(
                [each for each in uploads if not each.person], owners, people, shelf
            )
    return sorted(receipts, key=lambda each: (not each.id, fold(each.name), each.id))


@contextmanager
def _files_of(source: Path) -> Iterator[list[File]]:
    if not source.exists():
        raise InputError(f"There is no file or folder {source}.")
    with ExitStack() as stack:
        try:
            if source.is_dir():
                files = in_folder(source)
            else:
                files = in_archive(
                    stack.enter_context(source.open("rb")), source.name, MAX_TAR_BYTES
                )
        except OSError as error:
            raise InputError(f"{source} cannot be read: {error.strerror}.") from None
        except Refused as error:
            raise InputError(
                f"{source} cannot be imported: {error}. Give a whole download, or for one "
                "person's file the folder that it is in."
            ) from None
        yield files


def _prepare(own: _Prepared, before: Imported, decisions: Decisions, scratch: Path) -> None:
    """Raises `InputError` at a decision that cannot be obeyed."""
    files, id_ = [file for upload in own.uploads for file in upload.files], fold(own.person.id)
    main, own.skipped = decisions.main.get(id_, ""), before.skipped
    try:
        submission = prepare(files, main, before.main, own.skipped)
        if decisions.skip.get(id_):
            more = hashes_of_cells(decisions.skip[id_], submission, own.person.id)
            own.skipped = [*own.skipped, *more]
            submission = prepare(files, main, before.main, own.skipped)
        own.staged, own.outcome = stage(submission, scratch), replace(submission, files={})
    except Refused as error:
        own.outcome = error
    found = own.outcome
    if id_ in decisions.main and (
        isinstance(found, Held) or (isinstance(found, Submission) and not found.chosen)
    ):
        choices = f" Choose from: {', '.join(found.choices)}." if isinstance(found, Held) else ""
        raise InputError(f"--main: {own.person.id} has no one file called '{main}'.{choices}")
    if isinstance(found, Held) and decisions.skip.get(id_):
        raise InputError(
            f"--skip: First say which of {own.person.id}'s files has the bot, with --main."
        )


def _install_all(prepared: Sequence[_Prepared], download: str, shelf: Shelf) -> list[Receipt]:
    _remember_moodle(prepared, shelf)
    for own in prepared:
        _remember_senders(own, shelf)
        try:
            if isinstance(own.outcome, Submission):
                shelf.name_folder(own.person)
        except Refused as error:
            own.outcome = error
    shelf.save()
    return [_install(own, download, shelf) for own in prepared]


def _remember_moodle(prepared: Sequence[_Prepared], shelf: Shelf) -> None:
    """Moodle takes feedback back under these numbers, which are for one assignment."""
    readings = ((own.person, each.evidence.reading) for own in prepared for each in own.uploads)
    found = {person: each for person, each in readings if each.platform == "moodle" and each.number}
    for entry in shelf.imported.values() if found else ():
        entry.moodle = ""
    for person, each in found.items():
        shelf.entry(person).moodle = f"{each.name}_{each.number}"


def _remember_senders(own: _Prepared, shelf: Shelf) -> None:
    """An upload that had been given to someone else is taken back."""
    entry = shelf.entry(own.person)
    for upload in own.uploads:
        keys = {upload.lasting_sender, upload.evidence.reading.sender}
        if upload.is_assigned and keys.isdisjoint(entry.senders):
            for other in (each for each in shelf.imported.values() if each is not entry):
                other.senders = [each for each in other.senders if each not in keys]
                if other.upload == own.hashed and shelf.has(other) and not other.uploaded:
                    shelf.take_back(other)
                    note(f"{upload.names[0]} is no longer {name_and_id(other.name, other.id)}'s.")
            entry.senders, entry.downloads = [*entry.senders, upload.lasting_sender], []


def _install(own: _Prepared, download: str, shelf: Shelf) -> Receipt:
    entry, found = shelf.entry(own.person), own.outcome
    late, is_older = any(each.late for each in own.uploads), download in entry.downloads[:-1]
    is_known = download in entry.downloads
    entry.downloads = entry.downloads if is_known else [*entry.downloads, download]

    def receipt(status: Status, remarks: list[str]) -> Receipt:
        if isinstance(found, Submission) and found.classes:
            choose = flags("--main", [f"{entry.id}={each}" for each in found.classes])
            remarks = [*remarks, f"with several bots in one file it does not load. Give {choose}"]
        plays = entry.plays if shelf.has(entry) else ""
        return Receipt(status, entry.id, entry.name, remarks, late, plays)

    if isinstance(found, Submission):
        cells = {each for hashes in found.cells.values() for each in hashes}
        skipped = sorted(cells.intersection(own.skipped))
        is_decided = (found.chosen, skipped) == (entry.main, entry.skipped)
        is_same = shelf.has(entry) and have_same_files(shelf.path_of(entry), own.staged)
        is_taken = is_older or (entry.upload == own.hashed and is_decided)
        if is_taken and shelf.has(entry):
            if not is_older:
                entry.refused, entry.is_held = "", False
            stays = "it has been imported before, so what has taken its place since then stays"
            return receipt("unchanged", found.remarks if is_same else [stays])
        try:
            status, remarks = _put(own.staged, is_same, entry, shelf)
        except Refused as error:
            found = error
        else:
            entry.upload, entry.late, entry.plays = own.hashed, late, found.plays
            entry.main, entry.skipped, entry.refused, entry.is_held = (
                found.chosen,
                skipped,
                "",
                False,
            )
            return receipt(status, [*found.remarks, *remarks])
    if not is_known or not shelf.has(entry):
        entry.refused, entry.is_held = str(found), isinstance(found, Held)
    stays_too = ["the earlier submission stays"] * shelf.has(entry)
    if isinstance(found, Held):
        choose = flags("--main", [f"{entry.id}={each}" for each in found.choices])
        return receipt("held", [f"{found}. Give {choose}", *stays_too])
    return receipt("refused", [str(found), *stays_too])


def _put(staged: Path, is_same: bool, entry: Imported, shelf: Shelf) -> tuple[Status, list[str]]:
    if is_same:
        return "unchanged", []
    kept, was_uploaded = shelf.put(entry, staged), entry.uploaded
    entry.uploaded = False
    if kept is None:
        return "new", []
    what = "what was uploaded to the site" if was_uploaded else "what it replaces"
    return "changed", [f"{what} is kept in {shown(kept)}"]


def _of_the_rest(
    uploads: Sequence[Upload], owners: Collection[str], people: People, shelf: Shelf
) -> list[Receipt]:
    """For the uploads that are nobody's, and the people who have none."""
    receipts, possible = [], {person for upload in uploads for person in upload.choices}
    for at, upload in enumerate(uploads):
        name, choices = upload.names[0], sorted(upload.choices, key=lambda each: each.id)
        who = " or ".join(name_and_id(each.name, each.id) for each in choices[:10])
        status: Status = "held" if choices or upload.evidence.is_anonymous else "unmatched"
        if upload.has_rival:
            why = f"another sender seems to be {who} too."
        elif choices:
            why = f"it could be {who}, but that is not certain."
        elif upload.evidence.is_anonymous:
            why = "it is anonymous."
        elif people.roster is None:
            why = "it is not a submission, or has no name that a person could have."
        else:
            names = (each.name for each in people.roster) if at < _MAX_HINTS else ()
            near = did_you_mean(upload.evidence.reading.name, names)
            why = f"nobody on the roster has that id or name.{near}"
        ids = [each.id for each in choices if not upload.has_rival or fold(each.id) not in owners]
        settle = flags("--assign", [f"{name}={id_}" for id_ in ids or ["ID"]])
        receipts.append(Receipt(status, "", name, [f"{why} Give {settle}"], upload.late))
    for id_, person in people.by_id.items():
        if id_ not in owners:
            entry = shelf.imported.get(id_, Imported(id_, ""))
            remarks = ["an upload that is held may be theirs"] * (person in possible)
            remarks += ["the earlier submission stays"] * shelf.has(entry)
            plays = entry.plays if shelf.has(entry) else ""
            receipts.append(Receipt("missing", person.id, person.name, remarks, plays=plays))
    return receipts
