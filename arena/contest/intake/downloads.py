"""This module sorts a download into one upload for each sender, and says whose each is."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import cached_property
from hashlib import sha256

from arena.config.course.hand_ins.records import Route
from arena.config.course.hand_ins.rules import without_withdrawn
from arena.config.course.people import People, Person
from arena.contest.intake.archives import is_archive
from arena.contest.intake.files import File, Refused, check_safe, escapes
from arena.contest.intake.matching import RosterMatcher, SenderEvidence, SenderMatcher
from arena.contest.intake.senders import Reading, readings_of
from arena.errors import InputError
from arena.text import fingerprint, fold, name_and_id, suggest


@dataclass
class Upload:
    """An upload is all that one sender has in a download."""

    evidence: SenderEvidence
    names: list[str] = field(default_factory=list)
    """These are the names of its files or folders in the download."""
    files: list[File] = field(default_factory=list)
    """These have the names that their sender gave them."""
    late: bool = False
    person: Person | None = None
    choices: set[Person] = field(default_factory=set)
    """If it is nobody's yet, these are the people whose it may be."""
    has_rival: bool = False
    """Whether another sender's upload points to the same person."""
    lasting_sender: str = ""
    """Its sender is known by this in the next download too."""
    is_assigned: bool = False
    """Whether the organiser has said whose it is."""

    @cached_property
    def hashed(self) -> str:
        """Return the hash by which the list of hand-ins knows this upload.

        If the files are over a limit or unsafe, their contents are not read, and are left out of
        it.
        """
        contents = [repr((file.parts, file.canvas_number, file.size)) for file in self.files]
        with suppress(Refused):
            check_safe(self.files)
            contents = [f"{c} {sha256(f.read()).hexdigest()}" for c, f in zip(contents, self.files)]
        return fingerprint(self.evidence.reading.sender, sorted(contents))


def uploads_in(
    files: Sequence[File], people: People, is_packed: bool, assigned: Mapping[str, Person]
) -> list[Upload]:
    """Sort a download's files into uploads, and give each upload its person where that is clear.

    `assigned` maps names of the download's files or folders to the people that `--assign` gave.
    """
    while _is_wrapped(files, people, is_packed):
        files = [replace(file, parts=file.parts[1:]) for file in files]
        is_packed = False
    uploads = _by_sender(files, people)
    _set_lasting_senders(uploads)
    _follow_earlier_imports(uploads, people)
    _follow_assignments(uploads, assigned)
    _hold_rivals(uploads)
    return uploads


def _set_lasting_senders(uploads: Sequence[Upload]) -> None:
    """Give each upload the key by which its sender will be known in the next download too.

    The key leaves out a number that changes, unless the name alone is ambiguous.
    """
    namesakes = Counter(_without_number(upload.evidence.reading) for upload in uploads)
    for upload in uploads:
        evidence = upload.evidence
        sender = _without_number(evidence.reading)
        if namesakes[sender] > 1 or len(evidence.by_name) > 1 or evidence.is_anonymous:
            sender = evidence.reading.sender
        upload.lasting_sender = sender


def _follow_earlier_imports(uploads: Sequence[Upload], people: People) -> None:
    """Give uploads to those whom earlier imports decided on, and stray files to nobody."""
    id_by_sender = {}
    id_by_single_file = {}
    for id_, imported in people.imported.items():
        for sender in imported.senders:
            id_by_sender[sender] = id_
        for hand_in in without_withdrawn(imported.hand_ins):
            if hand_in.route is Route.FILE:
                id_by_single_file.update(dict.fromkeys(hand_in.uploads, id_))
    for upload in uploads:
        reading = upload.evidence.reading
        id_ = id_by_sender.get(reading.sender) or id_by_sender.get(upload.lasting_sender, "")
        if person := people.by_id.get(id_):
            upload.person = person
            upload.is_assigned = True
        elif people.roster is None and _is_stray(upload):
            upload.person = None
            upload.choices = set()
        elif reading.platform == "plain" and upload.hashed in id_by_single_file:
            # A single file that was assigned stays its person's, though its name is forgotten.
            upload.person = people.by_id.get(id_by_single_file[upload.hashed], upload.person)


def _follow_assignments(uploads: Sequence[Upload], assigned: Mapping[str, Person]) -> None:
    """Obey `--assign`. Raises `InputError` at an unknown name, or where two uploads clash."""
    by_name = {fold(name): upload for upload in uploads for name in upload.names}
    named = []
    for name, person in assigned.items():
        upload = by_name.get(fold(name.rstrip("/\\")))
        if upload is None:
            known = (known_name for each in uploads for known_name in each.names)
            raise InputError(f"--assign: The download has no '{name}'.{suggest(name, known)}")
        upload.person = person
        upload.is_assigned = True
        named.append(upload)
    for upload in named:
        _refuse_clash(upload, uploads)


def _by_sender(files: Sequence[File], people: People) -> list[Upload]:
    """Gather the download's top files and folders into one upload for each sender."""
    files_by_top = defaultdict[str, list[File]](list)
    for file in files:
        files_by_top[file.parts[0]].append(file)
    readings_by_top = {
        top: readings_of(top, is_folder=len(inside[0].parts) > 1)
        for top, inside in sorted(files_by_top.items())
    }
    matcher_class = SenderMatcher if people.roster is None else RosterMatcher
    matcher = matcher_class(people, readings_by_top.values())
    clear_senders = {each[0].sender for each in readings_by_top.values() if len(each) == 1}
    uploads: dict[str, Upload] = {}
    for top, readings in readings_by_top.items():
        evidence = matcher.weigh(readings)
        # A name with several readings is likely from a sender whom another name shows clearly.
        likely = [each for each in readings if each.sender in clear_senders]
        if likely and not (evidence.is_certain or evidence.has_two_names):
            evidence = matcher.weigh(likely)
        reading = evidence.reading
        upload = uploads.setdefault(reading.sender, Upload(evidence, person=evidence.person))
        if upload.person != evidence.person:
            upload.person = None
        upload.choices |= evidence.choices
        upload.late |= reading.late
        upload.names.append(top)
        upload.files += [_as_its_sender_named_it(file, reading) for file in files_by_top[top]]
    return list(uploads.values())


def _as_its_sender_named_it(file: File, reading: Reading) -> File:
    """Take off what the platform put before a file's name, or the sender's folder around it."""
    parts = file.parts[1:]
    if reading.file:
        parts = (reading.file, *parts)
    return replace(file, parts=parts or file.parts, canvas_number=reading.canvas_number)


def _refuse_clash(named: Upload, uploads: Sequence[Upload]) -> None:
    """Raise if a slip in `--assign` would push out an upload that is plainly that person's."""
    person = named.person
    assert person
    who = name_and_id(person.name, person.id)
    others = [upload for upload in uploads if upload.person == person and upload is not named]
    for other in others:
        if "plain" == named.evidence.reading.platform == other.evidence.reading.platform:
            continue
        both = f"{named.names[0]} and {other.names[0]}"
        if not other.is_assigned and person not in named.choices:
            raise InputError(
                f"--assign: {other.names[0]} is {who}'s own upload, and {named.names[0]} would "
                "take its place. Give one of them to someone else, or assign both to join them."
            )
        if other.is_assigned and {f.parts for f in named.files} & {f.parts for f in other.files}:
            raise InputError(
                f"--assign: {both} have files of the same name, so only one can be {who}'s. "
                "Give the other to someone else."
            )


def _hold_rivals(uploads: Sequence[Upload]) -> None:
    """Make uploads nobody's where several senders point to the same person.

    An upload that was assigned keeps its person. If none was, so does the only certain one. Two
    senders are two people, unless both are plain names or the organiser says otherwise.
    """
    by_person = defaultdict[str, list[Upload]](list)
    for upload in uploads:
        if upload.person:
            by_person[fold(upload.person.id)].append(upload)
    for rivals in by_person.values():
        if len(rivals) == 1 or all(each.evidence.reading.platform == "plain" for each in rivals):
            continue
        kept = [upload for upload in rivals if upload.is_assigned]
        certain = [upload for upload in rivals if upload.evidence.is_certain]
        if not kept and len(certain) == 1:
            kept = certain
        for upload in rivals:
            if upload not in kept:
                upload.person = None
                upload.has_rival = True


def _without_number(reading: Reading) -> str:
    """Return the sender, without its number if that changes from one assignment to the next."""
    if reading.platform == "moodle" or reading.is_canvas_group:
        return reading._replace(number="").sender
    return reading.sender


def _is_stray(upload: Upload) -> bool:
    """Whether an upload has a plain name and no code, like a README beside the submissions."""
    return upload.evidence.reading.platform == "plain" and not any(
        file.suffix in (".py", ".ipynb", ".yaml") or is_archive(file.parts[-1])
        for file in upload.files
    )


def _is_wrapped(files: Sequence[File], people: People, is_packed: bool) -> bool:
    """Whether all the files lie in one top folder that is the download itself, and nobody's own."""
    tops = {file.parts[0] for file in files}
    if len(tops) != 1 or escapes(tuple(tops)) or any(len(file.parts) == 1 for file in files):
        return False
    names = {fold(name) for each in people.by_id.values() for name in (each.id, each.name)}

    def is_someones(parts: tuple[str, ...]) -> bool:
        """Whether a path begins with a name from a platform, or with a person's id or name."""
        reading = readings_of(parts[0], len(parts) > 1)[0]
        return reading.platform != "plain" or fold(reading.name) in names

    inner = {file.parts[1:3] for file in files}
    return not is_someones(files[0].parts) and (is_packed or any(map(is_someones, inner)))
