"""This module lays out what someone handed in as a subfolder of the bots folder.

None of the submission's code is run.
"""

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
from arena.contest.intake.file_names import original_name, portable, renumbered
from arena.contest.intake.files import (
    File,
    NeedsChoice,
    Refused,
    check_safe,
    composed,
    in_folder,
    on_disk,
)
from arena.contest.intake.main_file import (
    Candidate,
    candidates_in,
    hold_if_any_is_new,
    home_of,
    is_chosen,
    main_file,
    written_by,
)
from arena.contest.intake.notebooks import Notebook
from arena.contest.intake.python_code import CODE, Reader, syntax_error_in
from arena.entrants.folder import MANIFEST
from arena.entrants.needed_files import brought_along
from arena.entrants.programs import PROGRAM_STARTS, WINDOWS_SCRIPT
from arena.entrants.size import TooLarge, to_leave_out
from arena.entrants.starter import authors_bytes, main_of_starter, starter_for
from arena.errors import InputError
from arena.hosting.inside.notebook_marks import HEADING
from arena.text import file_name, from_file_name, listed

Contents = dict[str, tuple[bytes, bool]]
"""This maps each file's path to its bytes, and to whether it is a program."""

_ONLY_THIS_CLASS = "\n\ndef arena_bots():  # Added by `arena import`.\n    return [{}]\n"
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
    """This is what the organiser decided about a person's earlier upload."""

    main: str = ""
    candidates: tuple[str, ...] = ()
    """These are all that could have been the bot when `main` was chosen."""
    skipped: tuple[str, ...] = ()
    """These are the hashes of the cells that are not to run."""


_NOTHING_DECIDED = Remembered()


@dataclass
class Submission:
    """This is a submission, laid out in memory, with what there is to tell about it."""

    files: Contents
    plays: str
    """This names the class and the file that play, in words."""
    remarks: list[str] = field(default_factory=list)
    chosen: str = ""
    """This is the name of the file with the bot, if that is the one that was asked for."""
    classes: list[str] = field(default_factory=list)
    """If the file has several bots, and so cannot load, this has a `FILE:CLASS` for each."""
    cells: dict[str, list[str]] = field(default_factory=dict)
    """This maps each notebook that runs to its code cells' hashes. The bot's own comes first."""
    skipped: list[str] = field(default_factory=list)
    """These are the hashes of the cells that the organiser has left out."""
    candidates: list[str] = field(default_factory=list)
    """If the bot was chosen, these are all that could have been it."""
    bases: list[str] = field(default_factory=list)
    """This has a `FILE:CLASS` for each bot that is passed over as the playing bot's base class."""
    file_without_a_bot: str = ""
    """If no bot can be seen in it, this is the file that would be loaded."""
    syntax_error: str = ""
    """If Python cannot read the file with the bot, this says where."""
    too_large: str = ""
    """If it is over `size_kb`, this says by how much."""

    def held_to(self, size_kb: int | None) -> "Submission":
        """Return the submission with a note if it is over `size_kb`, or will lose files to fit.

        Its files stay as they are.
        """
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
        """Write its files in a folder. Raises `Refused` if one cannot have its name there."""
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


@dataclass
class _Opened:
    """These are a submission's files, with archives opened and added numbers taken off."""

    files: list[File]
    remarks: list[str]
    new_paths: dict[str, str]
    """This maps the path under which a file was sent to its path without the added number."""
    unclear: list[str]
    """The code needs one of these files, and no rule says which."""

    def as_sent(self, label: str) -> str:
        """Return the name under which a file was sent."""
        old_paths = {new: old for old, new in self.new_paths.items()}
        return old_paths.get(label, label)


def prepare(
    files: Sequence[File], main: str = "", earlier: Remembered = _NOTHING_DECIDED
) -> Submission:
    """Find the bot among the files that someone handed in, and lay them out so that it loads.

    `main` is `FILE` or `FILE:CLASS`, if someone says now where the bot is. Raises `Refused`, or
    `NeedsChoice` if it is not clear which code is meant.
    """
    check_safe(files)
    read = Reader(earlier.skipped)
    is_chosen_now = bool(main)
    main, chosen_class = _file_and_class(main or earlier.main)
    opened = _opened(files, read, main, is_chosen_now)
    by_path = {str(file.path): file for file in opened.files}
    if "__init__.py" in by_path and (started := main_of_starter(by_path["__init__.py"].read())):
        # It has been imported before, and so is laid out already.
        return Submission(_contents(opened.files), f"the bot in {started}")
    if MANIFEST in by_path:
        return replace(_program(opened.files, by_path[MANIFEST], read), remarks=opened.remarks)

    if not (is_chosen_now or any(is_chosen(path, main) for path in by_path)):
        main = original_name(main)
    bot = main_file(opened.files, read, opened.new_paths.get(main, main))
    candidates = candidates_in(opened.files, read) if bot.is_chosen else []
    if not is_chosen_now:
        hold_if_any_is_new(candidates, earlier.candidates)
    if opened.unclear:
        raise NeedsChoice(
            f"its code needs one of {listed(opened.unclear)}. The one with the number of the "
            "bot's file would be taken, or else the last",
            [opened.as_sent(bot.label)],
        )

    submission = _submission_with(bot, chosen_class, opened, read)
    submission.candidates = candidates
    cells = {cell for hashes in submission.cells.values() for cell in hashes}
    submission.skipped = sorted(cells.intersection(earlier.skipped))
    return submission


def _file_and_class(choice: str) -> tuple[str, str]:
    """Split `FILE:CLASS`. The class is empty if the choice names only a file."""
    file, _, class_name = re.split(r"(:(?=\w+$)|$)", choice, maxsplit=1)
    return file, class_name


def _opened(files: Sequence[File], read: Reader, main: str, is_chosen_now: bool) -> _Opened:
    """Open a submission's archives, and undo the numbers in names such as `bot-1.py`.

    Folders that hold everything are taken off too.
    """
    files = [_in_memory(file) for file in files]
    outside = renumbered(files, read.names_used(files), main, is_chosen_now)
    files = [replace(file, canvas_number=0) for file in _unpacked(outside.files, read)]
    inside = renumbered(files, read.names_used(files), main, is_chosen_now)
    return _Opened(
        files=_unwrapped(inside.files, read.names_used(files)),
        remarks=outside.remarks + inside.remarks,
        new_paths=outside.new_paths | inside.new_paths,
        unclear=outside.unclear or inside.unclear,
    )


def _submission_with(
    bot: Candidate, chosen_class: str, opened: _Opened, read: Reader
) -> Submission:
    """Lay out the files around the bot's file, and note what is passed over or will not load."""
    name = opened.as_sent(bot.label)
    chosen = ""
    if bot.is_chosen and not chosen_class:
        chosen = name
    elif bot.is_chosen and chosen_class in (*bot.classes, *bot.bases):
        chosen = f"{name}:{chosen_class}"
        bot = replace(bot, classes=[chosen_class], bases=[], chosen_class=chosen_class)
    if bot.file.parts[-1] == MANIFEST:
        submission = _program(opened.files, bot.file, read)
    else:
        submission = _python(opened.files, bot, read)

    remarks = list(opened.remarks)
    if bot.passed_over:
        remarks.append(f"passed over: {listed(bot.passed_over)}")
    if bot.lists_its_bots:
        bot = replace(bot, classes=[], bases=[])
    if len(bot.classes) > 1:
        submission.classes = [f"{name}:{each}" for each in (*bot.classes, *bot.bases)]
    elif bot.bases:
        submission.bases = [f"{name}:{each}" for each in bot.bases]
        remarks.append(_remark_on_bases(bot))
    if not bot.shows_a_bot:
        submission.file_without_a_bot = name
    if bot.file.suffix == ".py" and not read(bot.file).trees:
        submission.syntax_error = syntax_error_in(bot.file)
    return replace(submission, remarks=remarks + submission.remarks, chosen=chosen)


def _remark_on_bases(bot: Candidate) -> str:
    """Tell which class of a file plays, and which are passed over as its base classes."""
    passed_over = "is passed over as its base class"
    if len(bot.bases) > 1:
        passed_over = "are passed over as its base classes"
    return (
        f"{listed(bot.classes)} plays, and {listed(bot.bases)} {passed_over}. A class whose name "
        "begins with an underscore never plays"
    )


def files_at(path: Path) -> tuple[list[File], str]:
    """Return the files to hand in for a path, and the name of the bot's file if that is known.

    A folder gives all its files. A file gives itself and what it brings along. Raises `Refused`.
    """
    if path.is_dir():
        return in_folder(path), ""
    files = [on_disk(path.resolve(), (path.name,))]
    read = Reader()
    if is_archive(path.name):
        return files, ""
    if files[0].suffix not in CODE and (path.parent / MANIFEST).is_file():
        return in_folder(path.parent), ""  # It is part of a program.
    check_safe(files)

    def read_notebook(book: Path) -> tuple[list[ast.Module], set[str]]:
        code = read(on_disk(book, (book.name,)))
        return code.trees, code.outline.texts

    for needed in brought_along(path, read_notebook):
        inside = in_folder(needed) if needed.is_dir() else [on_disk(needed.resolve(), ())]
        place = [composed(from_file_name(part)) for part in needed.relative_to(path.parent).parts]
        files += [replace(file, parts=(*place, *file.parts)) for file in inside]
    distinct = {file.parts: file for file in files}
    return list(distinct.values()), files[0].parts[0]


@contextmanager
def laid_out_copy(path: Path, name: str = "bot") -> Iterator[Path]:
    """Lay out a file or a folder as an import would, in a copy that lasts as long as the block."""
    with tempfile.TemporaryDirectory() as scratch:
        try:
            prepare(*files_at(path)).write(Path(scratch, name))
        except Refused as error:
            raise InputError(f"{path} cannot play: {error}.") from None
        yield Path(scratch, name)


def _in_memory(file: File) -> File:
    """Read a file now, and return a copy that gives those bytes without reading again."""
    data = file.read()
    return replace(file, read=lambda: data)


def _unpacked(files: list[File], read: Reader) -> list[File]:
    """Replace each archive by its files. An archive that the code names is data, and stays."""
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
            inside = unpacked(archive)
            files = [file for file in files if file is not archive]
            check_safe(files + inside)
            files += map(_in_memory, inside)
    return files


def _unwrapped(files: list[File], used: Collection[str]) -> list[File]:
    """Take off the folders that hold everything, unless the code imports one by its name."""
    while len({file.parts[0] for file in files}) == 1 and all(len(f.parts) > 1 for f in files):
        module = f"{files[0].parts[0]}.py"
        if module in used and not any(file.parts[1:] == (module,) for file in files):
            break  # No file in the folder has that name, so the import means the folder.
        files = [replace(file, parts=file.parts[1:]) for file in files]
    return files


def _python(files: list[File], bot: Candidate, read: Reader) -> Submission:
    """Lay out a Python bot: add an `__init__.py` that starts it, and turn notebooks into code."""
    if damage := read(bot.file).damage:
        raise damage
    files = _with_written_files(files, bot, read)
    main = next(file for file in files if file.parts == bot.file.parts)
    files = _importable(files, main)
    files = portable(files, read.names_used(files), files[0])
    main = files[0]
    starter = starter_for(str(main.path), home_of(files, read, main.path))
    laid_out = [file for file in files if file.suffix != ".ipynb"]
    laid_out.append(File.of(("__init__.py",), starter))

    submission = Submission({}, _what_plays(bot))
    for file, notebook in _notebooks_that_run(files, main, read):
        name = file.parts[-1]
        code = notebook.text.encode(errors="replace")
        laid_out.append(File.of((*file.parts[:-1], f"{name}.py"), code))
        submission.cells[name] = notebook.hashes
        if notebook.skipped:
            cells = listed(map(str, notebook.skipped), 20)
            submission.remarks.append(f"cells of {name} that are marked to skip: {cells}")
    if bot.chosen_class:
        laid_out = _with_only_one_class(laid_out, main, bot.chosen_class)
    check_safe(laid_out)
    return replace(submission, files=_contents(laid_out))


def _what_plays(bot: Candidate) -> str:
    """Name the class and the file that play, in words such as `Steady in bot.py`."""
    if bot.classes:
        return f"{' or '.join(bot.classes)} in {bot.label}"
    if bot.shows_a_bot:
        return f"the bot in {bot.label}"
    return f"the code in {bot.label}"


def _notebooks_that_run(
    files: list[File], main: File, read: Reader
) -> Iterator[tuple[File, Notebook]]:
    """If the bot is in a notebook, yield that one and the other notebooks that the code names."""
    if main.suffix != ".ipynb":
        return
    used = read.names_used(files)
    for file in files:
        if file.suffix == ".ipynb" and (file is main or file.parts[-1] in used):
            notebook = read(file).notebook
            if notebook:
                yield file, notebook


def _with_only_one_class(laid_out: list[File], main: File, class_name: str) -> list[File]:
    """Add an `arena_bots` to the bot's code, so that only the chosen class plays."""
    folder = main.parts[:-1]
    names = (main.parts[-1], f"{main.parts[-1]}.py")
    code = next(file for file in laid_out if file.parts[:-1] == folder and file.parts[-1] in names)
    added = _ONLY_THIS_CLASS.format(class_name)
    if main.suffix == ".ipynb":
        added = f"\n{HEADING}0{added}"  # It gets a cell of its own.
    extended = File.of(code.parts, code.read() + added.encode())
    return [extended if file is code else file for file in laid_out]


def _with_written_files(files: list[File], bot: Candidate, read: Reader) -> list[File]:
    """Add the files that notebooks make with `%%writefile`.

    Only what the bot's own notebook writes takes the place of a file that was handed in.
    """
    for book in [file for file in files if file.suffix == ".ipynb"]:
        written = {file.parts: file for file in written_by(book, read)}
        if book is bot.file or book is bot.writer:
            written.pop(book.parts, None)
            files = [file for file in files if file.parts not in written]
        present = {file.parts for file in files}
        files = files + [file for parts, file in written.items() if parts not in present]
    return files


def _importable(files: list[File], main: File) -> list[File]:
    """Return the files with `main` first, under paths that let Python import `main`.

    If the author has an `__init__.py` at the top, everything moves into a folder `package`, since
    Arena adds an `__init__.py` of its own.
    """
    has_init = any(file.parts == ("__init__.py",) for file in files)
    under = ("package",) if has_init else ()

    def moved(file: File) -> File:
        parts = list(file.parts)
        if main.suffix == ".py":  # No part of a module's path can have a dot in its name.
            for at, folder in enumerate(main.parts[:-1]):
                if file.parts[: at + 1] == main.parts[: at + 1] and len(parts) > at + 1:
                    parts[at] = folder.replace(".", "_")
            if file is main:
                parts[-1] = PurePosixPath(parts[-1]).stem.replace(".", "_") + ".py"
        return replace(file, parts=(*under, *parts))

    others = [file for file in files if file is not main]
    return [moved(file) for file in (main, *others)]


def _program(files: list[File], manifest: File, read: Reader) -> Submission:
    """Lay out the folder that has `bot.yaml`, and make the files that it runs executable again.

    Windows, a browser and a course platform all drop a file's mode.
    """
    folder = manifest.parts[:-1]
    inside = [
        replace(file, parts=file.parts[len(folder) :])
        for file in files
        if file.parts[: len(folder)] == folder and file.parts != folder
    ]
    moved_manifest = next(file for file in inside if file.parts == (MANIFEST,))
    contents: Contents = {}
    for file in portable(inside, read.names_used([moved_manifest]), moved_manifest):
        data = file.read()
        runnable = file.runnable
        if f"./{file.path}".encode() in manifest.read():
            if WINDOWS_SCRIPT.match(data):
                data = data.removeprefix(BOM_UTF8).replace(b"\r\n", b"\n")
            runnable = runnable or data.startswith(PROGRAM_STARTS)
        contents[str(file.path)] = data, runnable
    return Submission(contents, f"the program in {manifest.path}")


def _contents(files: Sequence[File]) -> Contents:
    """Read a Python bot's files and drop their modes, so that repacking them changes nothing."""
    return {str(file.path): (file.read(), False) for file in files}
