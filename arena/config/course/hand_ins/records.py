"""These are the records of the list of hand-ins. Their fields are the keys of the stored JSON."""

from enum import StrEnum
from typing import Literal

from msgspec import Struct

REPLACED = ".replaced"
"""This folder in the bots folder holds all the code that an import or an upload has replaced."""
EDITED = ".edited"
"""This one holds a copy of each hand edit, as it was when Arena noticed it."""


class Route(StrEnum):
    """A route is the way by which a hand-in reached Arena."""

    DOWNLOAD = "download"
    FILE = "file"
    SITE = "site"
    HAND = "by hand"
    UNKNOWN = ""


class State(StrEnum):
    """A state says what became of a hand-in when it arrived."""

    TAKEN = "taken"
    HELD = "held"
    REFUSED = "refused"
    SET_ASIDE = "set aside"
    """Its person had handed in since its download was first imported."""
    REMOVED = "removed"
    """The person's code was taken out of the bots folder by hand."""
    WITHDRAWN = "withdrawn"
    """The uploads turned out to be someone else's, so earlier hand-ins of them are void."""


class HandIn(Struct, frozen=True, omit_defaults=True, kw_only=True):
    """This is one import, upload or hand edit. A field is empty where older data cannot say."""

    state: State
    step: int
    """Each change to the list has the next number, which orders different people's hand-ins."""
    time: str = ""
    route: Route = Route.UNKNOWN
    download_name: str = ""
    download: str = ""
    """This is the `id` of the download or the single file that it came in."""
    uploads: tuple[str, ...] = ()
    """This has a hash of each upload that it is made of. Only the organiser can join several."""
    code: str = ""
    """This is the `code_hash` of its files, as they lie or would lie in the bots folder."""
    late: bool = False
    why: str = ""
    """This says why it was held or refused."""
    plays: str = ""
    """This names the class and the file that play, in words."""
    main: str = ""
    """This is the file, and perhaps the class, that the organiser chose with `--main`."""
    candidates: tuple[str, ...] = ()
    """These are all that could have been the bot when `main` was chosen."""
    skipped: tuple[str, ...] = ()
    """This has a hash of each cell that the organiser left out with `--skip`."""

    @property
    def source(self) -> str:
        """Return the download's name, `site` or `by hand`."""
        if self.route in (Route.SITE, Route.HAND):
            return self.route.value
        return self.download_name


class MoodleUpload(Struct, frozen=True):
    """This is an upload from Moodle, which numbers people anew in each assignment."""

    upload: str
    """This is its hash."""
    sender: str
    """This is `Name_number`, as in the download."""
    assignment: int
    """An assignment is known by the step at which it was first imported."""


class Imported(Struct, omit_defaults=True):
    """One person's part of the list."""

    id: str
    name: str
    folder: str = ""
    """This is the person's subfolder. It is empty until Arena has put code in the bots folder."""
    senders: list[str] = []
    """The organiser has given these senders' uploads to this person with `--assign`."""
    moodle: str = ""
    """Earlier releases kept only this `Name_number`, from the last download from Moodle."""
    hand_ins: list[HandIn] = []
    """The oldest comes first. Hand-ins are only ever added."""
    moodle_uploads: list[MoodleUpload] = []


class Download(Struct, frozen=True, omit_defaults=True):
    """A whole download that was not old when it was imported."""

    id: str
    """This is a hash of all its uploads."""
    step: int
    uploads: tuple[str, ...] = ()


class Imports(Struct):
    """The whole list."""

    version: Literal[2] = 2
    people: list[Imported] = []
    downloads: list[Download] = []
    """The latest comes last."""
