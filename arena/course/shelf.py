"""The shelf keeps a bots folder in step with its list of hand-ins.

Each person's code in the folder is that of the hand-in that counts.
"""

import glob
import shutil
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import msgspec

from arena.config.course.hand_ins import rules
from arena.config.course.hand_ins.changing import Change, changing
from arena.config.course.hand_ins.code import code_at
from arena.config.course.hand_ins.file import read_imports
from arena.config.course.hand_ins.records import (
    REPLACED,
    Download,
    HandIn,
    Imported,
    Imports,
    Route,
    State,
)
from arena.config.course.people import People, Person, by_todays_ids, folder_for
from arena.config.settings import Settings
from arena.course.ownership import owns_folder
from arena.errors import ArenaError
from arena.files import is_clutter, shown
from arena.store.store import timestamp
from arena.text import file_name, fold, unused_name

_MAX_REASON = 1000


class CannotPut(Exception):
    """One person's code cannot be put in the bots folder. The message says why."""


class Shelf:
    """The bots folder, while nobody else changes or copies it."""

    def __init__(self, folder: Path, roster: tuple[Person, ...] | None, change: Change) -> None:
        imports = read_imports(folder)
        self.folder = folder
        self.change = change
        self._roster = roster
        self.imported = by_todays_ids(roster, imports)
        self.downloads = imports.downloads
        self._taken_names = {fold(each.folder) for each in imports.people}
        steps = [each.step for person in imports.people for each in person.hand_ins]
        self.step = 1 + max([*steps, *(each.step for each in self.downloads)], default=0)
        """The hand-ins that are added now get this step."""
        self._places = self._places_by_owner()

    @property
    def imports(self) -> Imports:
        """Return the whole list of hand-ins as it stands now, ready to be saved."""
        return Imports(people=list(self.imported.values()), downloads=self.downloads)

    @property
    def people(self) -> People:
        return People.of(self._roster, self.imports)

    def entry(self, person: Person) -> Imported:
        """Return the person's part of the list of hand-ins, and begin one if there is none."""
        entry = self.imported.setdefault(fold(person.id), Imported(person.id, person.name))
        entry.id = person.id
        entry.name = person.name
        return entry

    def hand_ins_of(self, person: Person) -> list[HandIn]:
        entry = self.imported.get(fold(person.id))
        return entry.hand_ins if entry else []

    def path_of(self, person: Person) -> Path | None:
        """Return where the person's code lies, if there is any."""
        places = self._places[fold(person.id)]
        return places[0] if places else None

    def add(self, person: Person, hand_in: HandIn) -> None:
        """Add a hand-in to the list. If it is taken, its code must be in the folder by now."""
        stamped = msgspec.structs.replace(
            hand_in, step=self.step, time=hand_in.time or timestamp(), why=hand_in.why[:_MAX_REASON]
        )
        self.entry(person).hand_ins.append(stamped)

    def add_download(self, id_: str, uploads: tuple[str, ...]) -> None:
        """Record a download as the latest, by its own hash and those of its uploads."""
        self.downloads.append(Download(id_, self.step, uploads))

    def notice_hand_edits(self, keep_copies: bool = True) -> None:
        """Add a hand-in for everyone whose code has been added, edited or removed by hand.

        With `keep_copies`, the code is also copied to `.edited`.
        """
        for person in self.people.by_id.values():
            if self._roster is not None or self.entry(person).folder:
                edited = self._notice_hand_edit(person)
                if edited and keep_copies:
                    self.change.keep_copy(edited)
        self.step += 1

    def put(self, person: Person, staged: Path, over_own_file: bool = False) -> Path | None:
        """Move a person's new code from `staged` into the bots folder.

        Return where the earlier code is kept, if there was any.

        Code that was put there by hand is replaced only with `over_own_file`. Raises `CannotPut`.
        """
        entry = self.entry(person)
        earlier = self._places[fold(person.id)]
        name = entry.folder or self._unused_name(person)
        path = self.folder / file_name(name)
        if not entry.folder:
            self._refuse_to_cover(path, allowed=earlier if over_own_file else [])
        kept = {}
        try:
            for old in earlier:
                kept[old] = self.change.keep(old)
            self.change.move(staged, path)
        except OSError as error:
            for old, place_now in kept.items():
                self.change.move(place_now, old)
            raise CannotPut(f"{shown(path)} cannot be replaced: {error.strerror}") from None
        entry.folder = name
        self._taken_names.add(fold(name))
        self._places[fold(person.id)] = [path]
        return kept[earlier[0]] if earlier else None

    def withdraw(self, person: Person, uploads: tuple[str, ...]) -> None:
        """Record that some uploads are someone else's. Whatever they replaced counts again."""
        before = rules.counting(self.hand_ins_of(person))
        self.add(person, HandIn(state=State.WITHDRAWN, step=self.step, uploads=uploads))
        after = rules.counting(self.hand_ins_of(person))
        if after == before:
            return
        for path in self._places.pop(fold(person.id), ()):
            self.change.keep(path)
        kept = self._kept_with(person, after.code) if after else None
        if kept:
            staged = self.change.new_folder()
            shutil.copytree(kept, staged, dirs_exist_ok=True)
            self.put(person, staged)
        self._notice_hand_edit(person)

    def _unused_name(self, person: Person) -> str:
        """Choose a name for a person's folder. It is not taken until the folder is there."""
        name = unused_name(folder_for(person), self._taken_names)
        self._taken_names.remove(fold(name))  # `unused_name` has just added it.
        return name

    def _refuse_to_cover(self, path: Path, allowed: list[Path]) -> None:
        """Raise if something that Arena did not put there has the name of a new folder."""
        for there in (path, path.with_name(f"{path.name}.py")):
            if there.exists() and there not in allowed:
                place = f"{self.folder.name}/{there.name}"
                raise CannotPut(f"{place} is there already, and was not imported. Move it away")

    def _notice_hand_edit(self, person: Person) -> Path | None:
        """Add a hand-in if the person's code has been edited, and return where that code lies."""
        counting = rules.counting(self.hand_ins_of(person))
        path = self.path_of(person)
        if path is None:
            if counting:
                self.add(person, HandIn(state=State.REMOVED, step=self.step, route=Route.HAND))
            return None
        code = code_at(path)
        if counting and counting.code == code:
            return None
        edit = HandIn(state=State.TAKEN, step=self.step, route=Route.HAND, code=code)
        if counting:  # Mending a late hand-in does not make it punctual.
            edit = msgspec.structs.replace(edit, late=counting.late, plays=counting.plays)
        self.add(person, edit)
        return path

    def _places_by_owner(self) -> defaultdict[str, list[Path]]:
        """List each person's files and folders. The first is the one that plays."""
        places = defaultdict[str, list[Path]](list)
        people = self.people
        by_folder = {file_name(e.folder): id_ for id_, e in self.imported.items() if e.folder}
        for path in sorted(self.folder.iterdir()):
            owner = people.owner(path.name)
            if path.name in by_folder:  # That person may have left the roster.
                places[by_folder[path.name]].append(path)
            elif owner and not is_clutter(path):
                places[fold(owner.id)].append(path)
        return places

    def _kept_with(self, person: Person, code: str) -> Path | None:
        """Find an earlier folder of the person's in `.replaced`, by the hash of its code.

        `code` is that `code_hash`. Return None if no such folder is kept.
        """
        name = glob.escape(file_name(self.entry(person).folder))
        kept = sorted((self.folder / REPLACED).glob(f"*/{name}"))
        return next((path for path in kept if code_at(path) == code), None)


@contextmanager
def open_shelf(settings: Settings) -> Iterator[Shelf]:
    """Lock the bots folder for a change, and save the list when the block ends.

    The list is read anew, since the site may be taking uploads meanwhile. If the block raises or is
    killed, neither the folder nor the list is changed.
    """
    folder = settings.submissions_dir
    with changing(folder) as change:
        shelf = Shelf(folder, settings.course.people.roster, change)
        shelf.notice_hand_edits()
        yield shelf
        if shelf.imported or shelf.downloads:
            change.save(shelf.imports)


def with_hand_edits(settings: Settings, write: bool = True) -> Settings:
    """Return the settings with a list of hand-ins that has caught up with the bots folder."""
    folder = settings.submissions_dir
    people = settings.course.people
    if not (people.by_id and folder.is_dir()):
        return settings
    if not owns_folder(settings):  # Its hand-ins are another class's.
        return settings.with_course(people=People(people.roster))
    if write:
        # Where the list cannot be written, the edits are noticed again by the next command.
        with suppress(OSError, ArenaError):
            with open_shelf(settings) as shelf:
                people = shelf.people
            return settings.with_course(people=people, has_hand_ins=True)
    shelf = Shelf(folder, people.roster, Change(folder))
    shelf.notice_hand_edits(keep_copies=False)
    return settings.with_course(people=shelf.people)
