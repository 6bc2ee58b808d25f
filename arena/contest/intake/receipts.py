"""An import gives a receipt for each person, and for each upload that is nobody's."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, field
from typing import Literal

from arena.config.course.hand_ins import rules
from arena.config.course.people import People, Person
from arena.contest.intake.decisions import flags
from arena.contest.intake.downloads import Upload
from arena.text import did_you_mean, fold, name_and_id

Status = Literal[
    "new", "changed", "unchanged", "missing", "held", "refused", "unmatched", "set aside"
]

EARLIER_STAYS = "the earlier submission stays"
_MAX_HINTS = 30


@dataclass(frozen=True)
class Receipt:
    """A receipt tells what became of one person's upload, or of an upload that is nobody's."""

    status: Status
    id: str
    name: str
    """This is the person's name. An upload that is nobody's has its name in the download."""
    remarks: list[str] = field(default_factory=list)
    late: bool = False
    plays: str = ""
    """This names the class and the file that now play for this person."""
    to_settle: bool = False
    """Whether the remarks name something that the organiser may have to settle."""


def for_unmatched_uploads(
    uploads: Sequence[Upload], senders: Collection[str], people: People
) -> list[Receipt]:
    """Make a receipt for each upload that is nobody's, with the `--assign` that would settle it.

    `senders` are the folded ids of those who have an upload of their own.
    """
    receipts = []
    for at, upload in enumerate(uploads):
        name = upload.names[0]
        choices = sorted(upload.choices, key=lambda each: each.id)
        status: Status = "held" if choices or upload.evidence.is_anonymous else "unmatched"
        why = _why_nobodys(upload, choices, people, with_hint=at < _MAX_HINTS)
        ids = [person.id for person in choices]
        if upload.has_rival:
            ids = [id_ for id_ in ids if fold(id_) not in senders]
        if upload.evidence.new_id:
            ids.append(upload.evidence.new_id)
        settle = flags("--assign", [f"{name}={id_}" for id_ in ids or ["ID"]])
        remarks = [f"{why} Give {settle}"]
        receipts.append(Receipt(status, "", name, remarks, upload.late, to_settle=True))
    return receipts


def for_missing_people(
    unmatched: Sequence[Upload], senders: Collection[str], people: People
) -> list[Receipt]:
    """Make a receipt for each person who has no upload in the download."""
    possible = {person for upload in unmatched for person in upload.choices}
    receipts = []
    for id_, person in people.by_id.items():
        if id_ in senders:
            continue
        counting = rules.counting(people.hand_ins_of(id_))
        remarks = []
        if person in possible:
            remarks.append("an upload that is held may be theirs")
        if counting:
            remarks.append(EARLIER_STAYS)
        plays = counting.plays if counting else ""
        receipts.append(Receipt("missing", person.id, person.name, remarks, plays=plays))
    return receipts


def _why_nobodys(upload: Upload, choices: Sequence[Person], people: People, with_hint: bool) -> str:
    """Say why an upload was given to nobody. `choices` are the people whose it may be.

    With `with_hint`, a similar name on the roster is suggested.
    """
    who = " or ".join(name_and_id(each.name, each.id) for each in choices[:10])
    if upload.has_rival:
        return f"another sender seems to be {who} too."
    if choices:
        return f"it could be {who}, but that is not certain."
    if upload.evidence.is_anonymous:
        return "it is anonymous."
    if people.roster is None:
        return "it is not a submission, or has no name that a person could have."
    names = [each.name for each in people.roster] if with_hint else []
    near = did_you_mean(upload.evidence.reading.name, names)
    return f"nobody on the roster has that id or name.{near}"
