"""An import adds a hand-in for each person in a download, and a subfolder to the bots folder."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager
from pathlib import Path

from arena.config.course.hand_ins import rules
from arena.config.course.hand_ins.records import HandIn, Route, State
from arena.config.course.people import Person
from arena.config.settings import Settings
from arena.contest.intake import receipts
from arena.contest.intake.archives import in_archive
from arena.contest.intake.decisions import Decisions
from arena.contest.intake.delivery import Delivery
from arena.contest.intake.downloads import Upload, uploads_in
from arena.contest.intake.files import File, Refused, in_folder, on_disk
from arena.contest.intake.moodle_uploads import remember_moodle_uploads
from arena.contest.intake.python_code import CODE
from arena.contest.intake.receipts import Receipt
from arena.contest.intake.repeats import step_of_first_import, step_of_old_download
from arena.course.shelf import Shelf, open_shelf
from arena.errors import InputError
from arena.news import Progress, emit, note, task
from arena.text import fingerprint, fold, from_file_name, listed_in_full, name_and_id

MAX_TAR_BYTES = 2_000_000_000
"""A download that is a tar archive is unpacked in memory, and may have this size."""


def import_download(source: Path, settings: Settings, decisions: Decisions) -> list[Receipt]:
    """Import a download or one person's file. All of it is taken in, or none."""
    _refuse_overlap(source, settings.submissions_dir)
    route = Route.FILE if _is_one_persons_file(source) else Route.DOWNLOAD
    with _files_of(source) as files, open_shelf(settings) as shelf:
        people = shelf.people
        uploads = uploads_in(files, people, source.is_file(), decisions.assigned)
        by_person = _by_person(uploads)
        decisions = decisions.for_people(list(by_person), people)
        _withdraw_from_others(uploads, shelf, has_roster=people.roster is not None)
        _remember_senders(by_person, route, shelf)
        arrival = HandIn(
            state=State.TAKEN,
            step=shelf.step,
            route=route,
            download_name=from_file_name(source.resolve().name),
            download=fingerprint(sorted(each.hashed for each in uploads))[:12],
        )
        size_kb = settings.limits.size_kb
        deliveries = []
        with task("Importing", "people", len(by_person)):
            for person, theirs in by_person.items():
                deliveries.append(Delivery(person, theirs, arrival, decisions, shelf, size_kb))
                emit(Progress(1))
        repeats = [each.repeat for each in deliveries if each.repeat]
        known_since = step_of_first_import(repeats)
        old_since = step_of_old_download(repeats)
        remember_moodle_uploads(by_person, route, shelf, known_since)
        all_receipts = [each.take_in(known_since, old_since) for each in deliveries]
        unmatched = [each for each in uploads if not each.person]
        senders = {fold(person.id) for person in by_person}
        all_receipts += receipts.for_unmatched_uploads(unmatched, senders, people)
        if route is Route.DOWNLOAD:
            all_receipts += receipts.for_missing_people(unmatched, senders, shelf.people)
            is_new = old_since is None and all(e.id != arrival.download for e in shelf.downloads)
            if by_person and (is_new or decisions.is_all_again):
                shelf.add_download(arrival.download, tuple(each.hashed for each in uploads))
    _tell_of_going_back(deliveries, is_old=old_since is not None, route=route, decisions=decisions)
    return sorted(all_receipts, key=lambda each: (not each.id, fold(each.name), each.id))


def _refuse_overlap(source: Path, bots_dir: Path) -> None:
    """Raise if the download lies in the bots folder, or the bots folder in the download."""
    if source.resolve().is_relative_to(bots_dir.resolve()):
        raise InputError(f"{source} is in the bots folder, where every bot could read it. Move it.")
    if bots_dir.resolve().is_relative_to(source.resolve()):
        raise InputError(f"{source} holds the bots folder. Give the download a folder of its own.")


def _is_one_persons_file(source: Path) -> bool:
    return source.is_file() and source.suffix.lower() in CODE


@contextmanager
def _files_of(source: Path) -> Iterator[list[File]]:
    """List the files of a folder, an archive or a single file, to be read within the block."""
    if not source.exists():
        raise InputError(f"There is no file or folder {source}.")
    with ExitStack() as stack:
        try:
            if source.is_dir():
                files = in_folder(source)
            elif _is_one_persons_file(source):
                files = [on_disk(source.resolve(), (source.name,))]
            else:
                archive = stack.enter_context(source.open("rb"))
                files = in_archive(archive, source.name, MAX_TAR_BYTES)
        except OSError as error:
            raise InputError(f"{source} cannot be read: {error.strerror}.") from None
        except Refused as error:
            raise InputError(
                f"{source} cannot be imported: {error}. Give a whole download as an archive or a "
                "folder, or one person's .py file or notebook."
            ) from None
        yield files


def _by_person(uploads: Sequence[Upload]) -> dict[Person, list[Upload]]:
    """Group the uploads that are someone's. Ids that fold alike are one person's."""
    people: dict[str, Person] = {}
    by_person = defaultdict[Person, list[Upload]](list)
    for upload in uploads:
        if upload.person:
            person = people.setdefault(fold(upload.person.id), upload.person)
            by_person[person].append(upload)
    return by_person


def _withdraw_from_others(uploads: Sequence[Upload], shelf: Shelf, has_roster: bool) -> None:
    """Take an upload from its earlier person, if `--assign` or the roster now names another."""
    settled = {
        upload.hashed: upload
        for upload in uploads
        if upload.person and (has_roster or upload.is_assigned)
    }
    for id_, entry in list(shelf.imported.items()):
        hand_ins = rules.without_withdrawn(entry.hand_ins)
        for hashes in dict.fromkeys(hand_in.uploads for hand_in in hand_ins):
            for hashed in hashes:
                upload = settled.get(hashed)
                if upload and upload.person and fold(upload.person.id) != id_:
                    _withdraw(upload, hashes, Person(entry.id, entry.name), shelf)


def _withdraw(upload: Upload, hashes: tuple[str, ...], person: Person, shelf: Shelf) -> None:
    """Void a person's hand-ins that were made of these `hashes`, and tell the organiser.

    `upload` is the one among them that has turned out to be someone else's.
    """
    shelf.withdraw(person, hashes)
    now = "Their earlier code counts again" if shelf.path_of(person) else "They now have no code"
    note(
        f"{upload.names[0]} is no longer {name_and_id(person.name, person.id)}'s. {now}. To give "
        "two people the same file, import a copy of it under another name."
    )


def _remember_senders(by_person: Mapping[Person, list[Upload]], route: Route, shelf: Shelf) -> None:
    """Note the senders whom `--assign` has named, so that the next download knows them too.

    The name of a single file is not remembered, since the next `bot.py` may be anyone's.
    """
    for person, uploads in by_person.items():
        for upload in uploads:
            reading = upload.evidence.reading
            entry = shelf.entry(person)
            keys = {upload.lasting_sender, reading.sender}
            if not upload.is_assigned or not keys.isdisjoint(entry.senders):
                continue
            if route is Route.FILE and reading.platform == "plain":
                continue
            for other in shelf.imported.values():
                other.senders = [each for each in other.senders if each not in keys]
            entry.senders.append(upload.lasting_sender)


def _tell_of_going_back(
    deliveries: Sequence[Delivery], is_old: bool, route: Route, decisions: Decisions
) -> None:
    """Tell the organiser whose later code `--again` has replaced with an upload from this download.

    If there is nobody, and an old download was imported without `--again`, say that it has replaced
    nobody's later code. A download `is_old` if another has replaced some of its uploads.
    """
    people = [each.person for each in deliveries if each.went_back]
    if people:
        names = listed_in_full(name_and_id(each.name, each.id) for each in people)
        note(f"Moved back to their upload in this download: {names}.")
    elif is_old and route is Route.DOWNLOAD and not (decisions.again or decisions.is_all_again):
        note(
            "This download is old, since another has replaced some of its uploads. It sets nobody "
            "back. To make all of it count, give --again all."
        )
