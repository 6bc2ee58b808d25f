"""Importing a download: one subfolder of the bots folder for each person."""

import tempfile
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal

from arena.catalog.people import (
    Imported,
    People,
    Person,
    folder_for,
    importing_lock,
    read_imports,
    unused_name,
    write_imports,
)
from arena.contest.downloads import Upload, uploads_in
from arena.contest.files import File, Refused, in_folder, in_zip
from arena.contest.matching import owners_of
from arena.contest.submission import Submission, prepare
from arena.errors import InputError
from arena.events import Progress, emit, task
from arena.text import file_name, fold

Status = Literal["new", "changed", "unchanged", "missing", "refused", "unmatched"]

_SUBMITTED = (".py", ".ipynb", ".zip", ".yaml")


@dataclass(frozen=True)
class Receipt:
    """What became of one person's upload, or of an upload that is nobody's."""

    status: Status
    id: str
    name: str
    """For an upload that is nobody's, its name in the download."""
    remarks: list[str] = field(default_factory=list)


def import_download(source: Path, bots_dir: Path, people: People) -> list[Receipt]:
    """A submission that is refused leaves the person's earlier one in place."""
    if source.resolve().is_relative_to(bots_dir.resolve()):
        raise InputError(f"{source} is in the bots folder, where every bot could read it. Move it.")
    if bots_dir.resolve().is_relative_to(source.resolve()):
        raise InputError(f"{source} holds the bots folder. Give the download a folder of its own.")
    receipts = []
    with _files_of(source) as files:
        uploads = uploads_in(files, people, is_zip=source.is_file())
        by_person: dict[str, tuple[Person, list[Upload]]] = {}
        for upload, owner in zip(uploads, owners_of(uploads, people)):
            if isinstance(owner, Person) and people.roster is None and _is_stray(upload):
                owner = "it is not a submission"
            if isinstance(owner, Person):
                by_person.setdefault(fold(owner.id), (owner, []))[1].append(upload)
            else:
                receipts.append(Receipt("unmatched", "", upload.shown, [owner]))
        with task("Importing", "people", len(by_person)):
            for person, own in by_person.values():
                receipts.append(_import_one(person, own, bots_dir, people))
                emit(Progress(1))
    for id_, person in people.by_id.items():
        if id_ not in by_person:
            stays = _kept_remark(people.imported.get(id_), bots_dir)
            receipts.append(Receipt("missing", person.id, person.name, stays))
    return sorted(receipts, key=lambda each: (not each.id, fold(each.name), each.id))


@contextmanager
def _files_of(source: Path) -> Iterator[list[File]]:
    if not source.exists():
        raise InputError(f"There is no file or folder {source}.")
    try:
        if source.is_dir():
            yield in_folder(source)
        else:
            with zipfile.ZipFile(source) as archive:
                yield in_zip(archive)
    except zipfile.BadZipFile:
        raise InputError(
            f"{source} is not a folder or a whole zip archive. Download it again; or for one "
            "person's file, give the folder that it is in."
        ) from None
    except Refused as error:
        raise InputError(f"{source} cannot be imported: {error}.") from None


def _is_stray(upload: Upload) -> bool:
    """Such as a README beside the submissions."""
    return upload.system == "plain" and not any(f.suffix in _SUBMITTED for f in upload.files)


def install(
    person: Person, submission: Submission, bots_dir: Path, people: People, uploaded: bool = False
) -> Status:
    """Make it the person's subfolder of the bots folder. Raises `Refused`."""
    with _imports(bots_dir, people) as imported:
        name, before = folder_of(person, imported), imported.get(fold(person.id))
        if not (before and before.folder):
            _check_vacant(bots_dir, name)
        folder = bots_dir / file_name(name)
        status: Status = "changed" if folder.exists() else "new"
        if folder.exists() and _contents_of(folder) == submission.files:
            status, uploaded = "unchanged", uploaded or bool(before and before.uploaded)
        # Written first, so that after a kill no folder is without its owner.
        _remember(Imported(person.id, person.name, name, "", uploaded), bots_dir, imported)
        if status != "unchanged":
            _replace(folder, submission)
        return status


def folder_of(person: Person, imported: dict[str, Imported]) -> str:
    """The person's subfolder, or the one that a first submission will get."""
    before, taken = imported.get(fold(person.id)), {fold(e.folder) for e in imported.values()}
    return before.folder if before and before.folder else unused_name(folder_for(person), taken)


def _import_one(person: Person, uploads: list[Upload], bots_dir: Path, people: People) -> Receipt:
    try:
        files = [file for upload in uploads for file in upload.files]
        submission = prepare(files, renamed=uploads[0].system == "canvas")
        status = install(person, submission, bots_dir, people)
        before = people.imported.get(fold(person.id))
        if status == "changed" and before and before.uploaded:
            submission.remarks.append("it replaces what was uploaded to the site")
        return Receipt(status, person.id, person.name, submission.remarks)
    except Refused as error:
        with _imports(bots_dir, people) as imported:
            before = imported.get(fold(person.id))
            entry = Imported(person.id, person.name, refused=str(error))
            if before:
                entry.folder, entry.uploaded = before.folder, before.uploaded
            _remember(entry, bots_dir, imported)
        remarks = [str(error), *_kept_remark(before, bots_dir)]
        return Receipt("refused", person.id, person.name, remarks)


@contextmanager
def _imports(bots_dir: Path, people: People) -> Iterator[dict[str, Imported]]:
    """Read anew, since the site may be taking uploads meanwhile."""
    bots_dir.mkdir(parents=True, exist_ok=True)
    with importing_lock(bots_dir, to_write=True):
        yield People.of(people.roster, read_imports(bots_dir)).imported


def _remember(entry: Imported, bots_dir: Path, imported: dict[str, Imported]) -> None:
    if imported.get(fold(entry.id)) != entry:
        imported[fold(entry.id)] = entry
        write_imports(bots_dir, imported)


def _check_vacant(bots_dir: Path, name: str) -> None:
    for path in (bots_dir / file_name(name), bots_dir / file_name(f"{name}.py")):
        if path.exists():
            raise Refused(
                f"{bots_dir.name}/{path.name} is there already, and was not imported. Move it away"
            )


def _kept_remark(before: Imported | None, bots_dir: Path) -> list[str]:
    is_there = before and before.folder and (bots_dir / file_name(before.folder)).exists()
    return ["the earlier submission stays"] if is_there else []


def _contents_of(folder: Path) -> dict[str, tuple[bytes, bool]]:
    return {str(f.path): (b"" if f.is_link else f.read(), f.runnable) for f in in_folder(folder)}


def _replace(folder: Path, submission: Submission) -> None:
    """The new files are all written before the old ones are moved away."""
    with tempfile.TemporaryDirectory(prefix=".importing-", dir=folder.parent) as scratch:
        submission.write(Path(scratch, "new"))
        if folder.exists():
            folder.rename(Path(scratch, "old"))
        Path(scratch, "new").rename(folder)
