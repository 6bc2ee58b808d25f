"""Sorting a download into one upload for each sender, and saying whose each is."""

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
from arena.contest.intake.matching import Evidence, Roster, Senders
from arena.contest.intake.senders import Reading, readings_of
from arena.errors import InputError
from arena.text import fingerprint, fold, name_and_id, suggest


@dataclass
class Upload:
    evidence: Evidence
    names: list[str] = field(default_factory=list)
    """Of its files or folders in the download."""
    files: list[File] = field(default_factory=list)
    """Under their own names."""
    late: bool = False
    person: Person | None = None
    choices: set[Person] = field(default_factory=set)
    """If it is nobody's yet, whose it may be."""
    has_rival: bool = False
    """Whether another sender's upload points to the same person."""
    lasting_sender: str = ""
    """What its sender is known by in the next download too."""
    is_assigned: bool = False
    """Whether the organiser has said whose it is."""

    @cached_property
    def hashed(self) -> str:
        """The hash that it is known by, which is stored. What is past the limits is not read."""
        contents = [repr((file.parts, file.canvas_number, file.size)) for file in self.files]
        with suppress(Refused):
            check_safe(self.files)
            contents = [f"{c} {sha256(f.read()).hexdigest()}" for c, f in zip(contents, self.files)]
        return fingerprint(self.evidence.reading.sender, sorted(contents))


def uploads_in(
    files: Sequence[File], people: People, is_packed: bool, assigned: Mapping[str, Person]
) -> list[Upload]:
    """`assigned` has people by the names of files or folders of the download."""
    while _is_wrapped(files, people, is_packed):
        files, is_packed = [replace(file, parts=file.parts[1:]) for file in files], False
    uploads = _by_sender(files, people)
    by_name = {fold(name): upload for upload in uploads for name in upload.names}
    decided = {s: id_ for id_, each in people.imported.items() for s in each.senders}
    handed_in_by = {
        hashed: id_
        for id_, each in people.imported.items()
        for hand_in in without_withdrawn(each.hand_ins)
        for hashed in hand_in.uploads
        if hand_in.route is Route.FILE
    }
    namesakes = Counter(_without_number(each.evidence.reading) for each in uploads)
    for upload in uploads:
        found, sender = upload.evidence, upload.evidence.reading.sender
        lasting = _without_number(found.reading)
        is_own = namesakes[lasting] == 1 and len(found.by_name) < 2 and not found.is_anonymous
        upload.lasting_sender = lasting if is_own else sender
        person = people.by_id.get(decided.get(sender) or decided.get(upload.lasting_sender, ""))
        if person:
            upload.person, upload.is_assigned = person, True
        elif people.roster is None and _is_stray(upload):
            upload.person, upload.choices = None, set()
        elif found.reading.platform == "plain" and upload.hashed in handed_in_by:
            # A single file that was assigned stays its person's, though its name is forgotten.
            upload.person = people.by_id.get(handed_in_by[upload.hashed], upload.person)
    for name, person in assigned.items():
        named = by_name.get(fold(name.rstrip("/\\")))
        if named is None:
            known = (each for upload in uploads for each in upload.names)
            raise InputError(f"--assign: The download has no '{name}'.{suggest(name, known)}")
        named.person, named.is_assigned = person, True
    for name in assigned:
        _refuse_clash(by_name[fold(name.rstrip("/\\"))], uploads)
    _hold_rivals(uploads)
    return uploads


def _by_sender(files: Sequence[File], people: People) -> list[Upload]:
    tops = defaultdict[str, list[File]](list)
    for file in files:
        tops[file.parts[0]].append(file)
    readings = {top: readings_of(top, len(own[0].parts) > 1) for top, own in sorted(tops.items())}
    scales = (Senders if people.roster is None else Roster)(people, readings.values())
    clear = {each[0].sender for each in readings.values() if len(each) == 1}
    uploads: dict[str, Upload] = {}
    for top, ways in readings.items():
        found, like_another = scales.weigh(ways), [each for each in ways if each.sender in clear]
        if like_another and not (found.is_certain or found.has_two_names):
            found = scales.weigh(like_another)
        reading = found.reading
        upload = uploads.setdefault(reading.sender, Upload(found, person=found.person))
        upload.person = upload.person if upload.person == found.person else None
        upload.choices |= found.choices
        upload.late |= reading.late
        upload.names.append(top)
        for file in tops[top]:
            parts = (*filter(None, [reading.file]), *file.parts[1:]) or file.parts
            upload.files.append(replace(file, parts=parts, canvas_number=reading.canvas_number))
    return list(uploads.values())


def _refuse_clash(named: Upload, uploads: Sequence[Upload]) -> None:
    """A slip in `--assign` must not push out an upload that is plainly that person's."""
    person = named.person
    assert person
    for other in (each for each in uploads if each.person == person and each is not named):
        if "plain" == named.evidence.reading.platform == other.evidence.reading.platform:
            continue
        both, who = f"{named.names[0]} and {other.names[0]}", name_and_id(person.name, person.id)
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
    """Two senders are two people, unless both are plain names or the organiser says otherwise."""
    by_person = defaultdict[str, list[Upload]](list)
    for upload in uploads:
        if upload.person:
            by_person[fold(upload.person.id)].append(upload)
    for own in by_person.values():
        if len(own) > 1 and any(each.evidence.reading.platform != "plain" for each in own):
            certain = [each for each in own if each.evidence.is_certain]
            kept = [each for each in own if each.is_assigned] or certain[: len(certain) == 1]
            for each in (each for each in own if each not in kept):
                each.person, each.has_rival = None, True


def _without_number(reading: Reading) -> str:
    """The sender, without the number where that changes from one assignment to the next."""
    changes = reading.platform == "moodle" or reading.is_canvas_group
    return (reading._replace(number="") if changes else reading).sender


def _is_stray(upload: Upload) -> bool:
    """Such as a README beside the submissions."""
    return upload.evidence.reading.platform == "plain" and not any(
        file.suffix in (".py", ".ipynb", ".yaml") or is_archive(file.parts[-1])
        for file in upload.files
    )


def _is_wrapped(files: Sequence[File], people: People, is_packed: bool) -> bool:
    """An archive's one top folder is the download itself, unless it is plainly someone's own."""
    tops = {file.parts[0] for file in files}
    if len(tops) != 1 or escapes(tuple(tops)) or any(len(file.parts) == 1 for file in files):
        return False
    names = {fold(name) for each in people.by_id.values() for name in (each.id, each.name)}

    def is_someones(parts: tuple[str, ...]) -> bool:
        reading = readings_of(parts[0], len(parts) > 1)[0]
        return reading.platform != "plain" or fold(reading.name) in names

    inner = {file.parts[1:3] for file in files}
    return not is_someones(files[0].parts) and (is_packed or any(map(is_someones, inner)))
