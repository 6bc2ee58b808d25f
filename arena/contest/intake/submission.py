"""Laying out what someone handed in as a subfolder of the bots folder. Nothing of it is run."""

import ast
import errno
import re
import tempfile
from codecs import BOM_UTF8
from collections.abc import Collection, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from pathlib import Path, PurePosixPath

from arena.contest.intake.archives import is_archive, unpacked
from arena.contest.intake.file_names import first_name, portable, renumbered
from arena.contest.intake.files import File, Held, Refused, check_safe, composed, in_folder, on_disk
from arena.contest.intake.main_file import (
    Candidate,
    candidates_in,
    hold_if_any_is_new,
    home_of,
    is_chosen,
    main_file,
    written_by,
)
from arena.contest.intake.python_code import CODE, Reader, syntax_error_in
from arena.entrants.folder import MANIFEST
from arena.entrants.needed_files import brought_along
from arena.entrants.programs import PROGRAM_STARTS, WINDOWS_SCRIPT
from arena.entrants.size import TooLarge, to_leave_out
from arena.entrants.starter import authors_bytes, main_of_starter, starter_for
from arena.errors import InputError
from arena.hosting.inside.notebook import HEADING
from arena.text import file_name, from_file_name, listed

Contents = dict[str, tuple[bytes, bool]]
"""By path: a file's bytes, and whether it is a program."""

_ONLY = "\n\ndef arena_bots():  # Added by `arena import`.\n    return [{}]\n"
_MAX_NESTING = 3
_MAX_ARCHIVES = 50
_BAD_NAMES = (
    errno.ENAMETOOLONG,
    errno.EEXIST,
    errno.ENOTDIR,
    errno.EISDIR,
    errno.EINVAL,
    errno.EILSEQ,
)


@dataclass(frozen=True)
class Remembered:
    """What the organiser decided about a person's earlier upload."""

    main: str = ""
    candidates: tuple[str, ...] = ()
    """All that could have been the bot when `main` was chosen."""
    skipped: tuple[str, ...] = ()
    """A hash of each cell that is not to run."""


_NOTHING_DECIDED = Remembered()


@dataclass
class Submission:
    files: Contents
    plays: str
    """The class and the file, in words."""
    remarks: list[str] = field(default_factory=list)
    chosen: str = ""
    """What the file with the bot is called, if it is the one that was asked for."""
    classes: list[str] = field(default_factory=list)
    """If that file has several bots, and so cannot load: each as a choice."""
    cells: dict[str, list[str]] = field(default_factory=dict)
    """A hash of each code cell, by the name of each notebook that runs. The bot's comes first."""
    skipped: list[str] = field(default_factory=list)
    """The hashes of those cells that the organiser has left out."""
    candidates: list[str] = field(default_factory=list)
    """If the bot was chosen, all that could have been it."""
    bases: list[str] = field(default_factory=list)
    """The bots that are passed over since the one that plays inherits from them, as choices."""
    file_without_a_bot: str = ""
    """If no bot can be seen in it, the file that would be loaded."""
    syntax_error: str = ""
    """If Python cannot read the file with the bot, this says where."""
    too_large: str = ""
    """If it is over `size_kb`, by how much."""

    def held_to(self, size_kb: int | None) -> "Submission":
        """Return it with what `size_kb` will mean for it. Its files stay as they are."""
        if not size_kb:
            return self
        sizes = {name: len(data) for name, (data, _) in self.files.items()}
        if "__init__.py" in sizes:
            sizes["__init__.py"] = authors_bytes(self.files["__init__.py"][0])
        try:
            left_out = to_leave_out(sizes, size_kb)
        except TooLarge as error:
            return replace(self, too_large=str(error))
        if not left_out:
            return self
        remark = f"to fit size_kb, the bot does not get {listed(left_out)}"
        return replace(self, remarks=[*self.remarks, remark])

    def write(self, folder: Path) -> None:
        """Raises `Refused`."""
        try:
            for name, (data, runnable) in self.files.items():
                path = folder / file_name(name)
                path.parent.mkdir(parents=True, exist_ok=True)
                path.write_bytes(data)
                path.chmod(0o755 if runnable else 0o644)
        except OSError as error:
            if error.errno not in _BAD_NAMES:
                raise
            raise Refused(f"one of its files cannot have its name here: {error.strerror}") from None


def prepare(
    files: Sequence[File], main: str = "", earlier: Remembered = _NOTHING_DECIDED
) -> Submission:
    """`main` is the file with the bot, and perhaps `:CLASS`, if someone says so now.

    Raises `Refused`, or `Held` if it is not clear which code is meant.
    """
    check_safe(files)
    read, files = Reader(earlier.skipped), list(map(_in_memory, files))
    is_new = bool(main)
    main, _, own_class = re.split(r"(:(?=\w+$)|$)", main or earlier.main, maxsplit=1)
    sent = renumbered(files, read.names_used(files), main, is_new)
    files = [replace(file, canvas_number=0) for file in _unpacked(sent.files, read)]
    inside = renumbered(files, read.names_used(files), main, is_new)
    files, remarks = _unwrapped(inside.files, read.names_used(files)), sent.remarks + inside.remarks
    by_path, new_paths = {str(file.path): file for file in files}, sent.new_paths | inside.new_paths
    if "__init__.py" in by_path and (started := main_of_starter(by_path["__init__.py"].read())):
        return Submission(_contents(files), f"the bot in {started}")  # It has been imported before.
    if MANIFEST in by_path:
        return replace(_program(files, by_path[MANIFEST], read), remarks=remarks)
    if not (is_new or any(is_chosen(path, main) for path in by_path)):
        main = first_name(main)
    found = main_file(files, read, new_paths.get(main, main))
    candidates = candidates_in(files, read) if found.is_chosen else []
    if not is_new:
        hold_if_any_is_new(candidates, earlier.candidates)
    as_sent = {now: then for then, now in new_paths.items()}.get(found.label, found.label)
    if unclear := sent.unclear or inside.unclear:
        raise Held(
            f"its code needs one of {listed(unclear)}. The one with the number of the bot's file "
            "would be taken, or else the last",
            [as_sent],
        )
    chosen = ""
    if found.is_chosen and not own_class:
        chosen = as_sent
    elif found.is_chosen and own_class in (*found.classes, *found.bases):
        chosen = f"{as_sent}:{own_class}"
        found = replace(found, classes=[own_class], bases=[], only=own_class)
    is_program = found.file.parts[-1] == MANIFEST
    done = _program(files, found.file, read) if is_program else _python(files, found, read)
    if found.passed_over:
        remarks.append(f"passed over: {listed(found.passed_over)}")
    if found.lists_its_bots:
        found = replace(found, classes=[], bases=[])
    if len(found.classes) > 1:
        done.classes = [f"{as_sent}:{each}" for each in (*found.classes, *found.bases)]
    elif found.bases:
        done.bases = [f"{as_sent}:{each}" for each in found.bases]
        remarks.append(
            f"{listed(found.classes)} plays, and {listed(found.bases)} is passed over as its "
            "base class. A class whose name begins with an underscore never plays"
        )
    if not found.shows_a_bot:
        done.file_without_a_bot = as_sent
    if found.file.suffix == ".py" and not read(found.file).trees:
        done.syntax_error = syntax_error_in(found.file)
    cells = {each for hashes in done.cells.values() for each in hashes}
    done.skipped = sorted(cells.intersection(earlier.skipped))
    return replace(done, remarks=remarks + done.remarks, chosen=chosen, candidates=candidates)


def files_at(path: Path) -> tuple[list[File], str]:
    """A folder's files; or a file, with what it brings along and its name. Raises `Refused`."""
    if path.is_dir():
        return in_folder(path), ""
    files, read = [on_disk(path.resolve(), (path.name,))], Reader()
    if is_archive(path.name):
        return files, ""
    if files[0].suffix not in CODE and (path.parent / MANIFEST).is_file():
        return in_folder(path.parent), ""  # It is part of a program.
    check_safe(files)

    def read_notebook(book: Path) -> tuple[list[ast.Module], set[str]]:
        code = read(on_disk(book, (book.name,)))
        return code.trees, code.outline.texts

    for each in brought_along(path, read_notebook):
        inside = in_folder(each) if each.is_dir() else [on_disk(each.resolve(), ())]
        place = tuple(map(composed, map(from_file_name, each.relative_to(path.parent).parts)))
        files += [replace(found, parts=(*place, *found.parts)) for found in inside]
    return list({file.parts: file for file in files}.values()), files[0].parts[0]


@contextmanager
def laid_out_copy(path: Path, name: str = "bot") -> Iterator[Path]:
    """A file or a folder as an import would lay it out, for as long as the block lasts."""
    with tempfile.TemporaryDirectory() as scratch:
        try:
            prepare(*files_at(path)).write(Path(scratch, name))
        except Refused as error:
            raise InputError(f"{path} cannot play: {error}.") from None
        yield Path(scratch, name)


def _in_memory(file: File) -> File:
    data = file.read()
    return replace(file, read=lambda: data)


def _unpacked(files: list[File], read: Reader) -> list[File]:
    """Every archive is opened, but those that the code names, which are its data."""
    opened = 0
    for depth in range(_MAX_NESTING + 1):
        used = read.names_used(files)
        archives = [f for f in files if is_archive(f.parts[-1]) and f.parts[-1] not in used]
        opened += len(archives)
        if archives and depth == _MAX_NESTING:
            raise Refused(f"its archives lie more than {_MAX_NESTING} deep within each other")
        if opened > _MAX_ARCHIVES:
            raise Refused(f"it holds more than {_MAX_ARCHIVES} archives")
        for archive in archives:
            inside, files = unpacked(archive), [file for file in files if file is not archive]
            check_safe(files + inside)
            files += map(_in_memory, inside)
    return files


def _unwrapped(files: list[File], used: Collection[str]) -> list[File]:
    """Without the folders that hold everything, unless the code imports one by its name."""
    while len({file.parts[0] for file in files}) == 1 and all(len(f.parts) > 1 for f in files):
        if f"{files[0].parts[0]}.py" in used and not any(
            f.parts[1:] == (f"{f.parts[0]}.py",) for f in files
        ):
            break
        files = [replace(file, parts=file.parts[1:]) for file in files]
    return files


def _python(files: list[File], found: Candidate, read: Reader) -> Submission:
    main, damage = found.file, read(found.file).damage
    if damage:
        raise damage
    files = _with_written_files(files, found, read)
    main = next(file for file in files if file.parts == main.parts)
    files = _importable(files, main)
    files = portable(files, read.names_used(files), files[0])
    main, books = files[0], {f.parts: (f, read(f).notebook) for f in files if f.suffix == ".ipynb"}
    starter = starter_for(str(main.path), home_of(files, read, main.path))
    laid_out = [file for file in files if file.parts not in books] + [
        File.of(("__init__.py",), starter)
    ]
    classes = " or ".join(found.classes) or ("the bot" if found.shows_a_bot else "the code")
    done, used = Submission({}, f"{classes} in {found.label}"), read.names_used(files)
    for file, book in books.values():
        if book and (file is main or (main.parts in books and file.parts[-1] in used)):
            parts = (*file.parts[:-1], f"{file.parts[-1]}.py")
            laid_out.append(File.of(parts, book.text.encode(errors="replace")))
            done.cells[file.parts[-1]] = book.hashes
            if book.skipped:
                cells = listed(map(str, book.skipped), 20)
                done.remarks.append(f"cells of {file.parts[-1]} that are marked to skip: {cells}")
    if found.only:
        names = (main.parts[-1], f"{main.parts[-1]}.py")
        own = next(f for f in laid_out if f.parts[:-1] == main.parts[:-1] and f.parts[-1] in names)
        added = f"\n{HEADING}0" * (main.suffix == ".ipynb") + _ONLY.format(found.only)
        laid_out[laid_out.index(own)] = File.of(own.parts, own.read() + added.encode())
    check_safe(laid_out)
    return replace(done, files=_contents(laid_out))


def _with_written_files(files: list[File], found: Candidate, read: Reader) -> list[File]:
    """What the bot's own notebook writes takes the place of what was handed in."""
    for book in [file for file in files if file.suffix == ".ipynb"]:
        written = {file.parts: file for file in written_by(book, read)}
        if book is found.file or book is found.writer:
            written.pop(book.parts, None)
            files = [file for file in files if file.parts not in written]
        present = {file.parts for file in files}
        files = files + [file for parts, file in written.items() if parts not in present]
    return files


def _importable(files: list[File], main: File) -> list[File]:
    """With `main` first, under a name that can be imported, and with room for our starter."""
    under = ("package",) if any(file.parts == ("__init__.py",) for file in files) else ()

    def moved(file: File) -> File:
        parts = list(file.parts)
        for at, folder in enumerate(main.parts[:-1] if main.suffix == ".py" else ()):
            if file.parts[: at + 1] == main.parts[: at + 1] and len(parts) > at + 1:
                parts[at] = folder.replace(".", "_")
        if file is main and main.suffix == ".py":
            parts[-1] = PurePosixPath(parts[-1]).stem.replace(".", "_") + ".py"
        return replace(file, parts=(*under, *parts))

    return [moved(file) for file in (main, *(each for each in files if each is not main))]


def _program(files: list[File], manifest: File, read: Reader) -> Submission:
    """Windows, a browser and a course platform all drop the mode of what `bot.yaml` runs."""
    folder = manifest.parts[:-1]
    own = [
        replace(f, parts=f.parts[len(folder) :])
        for f in files
        if f.parts[: len(folder)] == folder and f.parts != folder
    ]
    first = next(file for file in own if file.parts == (MANIFEST,))
    contents: Contents = {}
    for file in portable(own, read.names_used([first]), first):
        data, runnable = file.read(), file.runnable
        if f"./{file.path}".encode() in manifest.read():
            if WINDOWS_SCRIPT.match(data):
                data = data.removeprefix(BOM_UTF8).replace(b"\r\n", b"\n")
            runnable = runnable or data.startswith(PROGRAM_STARTS)
        contents[str(file.path)] = data, runnable
    return Submission(contents, f"the program in {manifest.path}")


def _contents(files: Sequence[File]) -> Contents:
    """Only a program's files keep their mode, so that another way of packing changes nothing."""
    return {str(file.path): (file.read(), False) for file in files}
