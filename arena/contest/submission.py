"""Laying out what someone handed in as a subfolder of the bots folder. Nothing of it is run."""

import errno
import re
from codecs import BOM_UTF8
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path, PurePosixPath

from arena.catalog.folder import MANIFEST, is_clutter, read_names
from arena.catalog.programs import PROGRAM_STARTS, WINDOWS_SCRIPT
from arena.contest import notebooks
from arena.contest.files import File, Refused, check_safe, in_folder, on_disk, unzipped
from arena.contest.main_file import home_of, main_file, with_bots
from arena.contest.python_code import bot_classes, parsed
from arena.text import file_name, listed

STARTER = Path(__file__).with_name("starter.py.txt")
"""The `__init__.py` of a Python submission. Stored code has it, so it uses nothing of ours."""

Contents = dict[str, tuple[bytes, bool]]
"""By path: a file's bytes, and whether it is a program."""

_CODE = (".py", ".ipynb")
_COPY_MARK = re.compile(r"(-\d{1,3}| ?\(\d{1,3}\))(?=\.\w+$)")
_MAX_NESTING = 3
_BAD_NAMES = (errno.ENAMETOOLONG, errno.EEXIST, errno.ENOTDIR, errno.EISDIR, errno.EINVAL)


@dataclass
class Submission:
    files: Contents
    remarks: list[str]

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


def prepare(files: Sequence[File], renamed: bool) -> Submission:
    """Raises `Refused`. `renamed` says that a second upload's name has gained a number."""
    remarks: list[str] = []
    check_safe(files)
    files = _unpacked(_latest(files, renamed, remarks))
    files = _with_mentioned_names(files)
    if any(file.parts[-1] == MANIFEST for file in files):
        program = _unwrapped(files, set())
        if any(file.parts == (MANIFEST,) for file in program):
            return Submission(_with_scripts_repaired(_contents(program)), remarks)
    if any(file.parts == ("__init__.py",) and is_starter(file.read()) for file in files):
        return Submission(_contents(files), remarks)  # It has been imported before.
    files = _with_notebooks_converted(files, remarks)
    imported = {name for f in files if f.suffix == ".py" for name in read_names(f.read())[0]}
    files = _unwrapped(files, imported)
    if any(file.parts == ("__init__.py",) for file in files):  # Ours takes that place.
        files = [replace(file, parts=("package", *file.parts)) for file in files]
    main = main_file(files)
    module = main.path.with_name(re.sub(r"\.", "_", main.path.stem) + ".py")
    files = [replace(file, parts=module.parts) if file is main else file for file in files]
    starter = STARTER.read_text(encoding="utf-8").replace("MAIN", ascii(str(module)))
    starter = starter.replace("HOME", ascii(home_of(files, module)))
    return Submission(_contents([*files, File.of(("__init__.py",), starter.encode())]), remarks)


def files_at(path: Path) -> list[File]:
    """A folder's files; or a file, with the helpers and the data beside it that its code names."""
    if path.is_dir():
        return in_folder(path)
    if path.suffix.lower() not in (*_CODE, ".zip") and (path.parent / MANIFEST).is_file():
        return in_folder(path.parent)  # It is part of a program.
    files = [on_disk(path.resolve(), (path.name,))]
    others = [each for each in path.parent.iterdir() if each != path and not is_clutter(each)]
    for file in files:
        code = file.read().decode(errors="replace") if file.suffix in (".py", ".ipynb") else ""
        for each in [each for each in others if is_named(each.name, code)]:
            others.remove(each)
            inside = in_folder(each) if each.is_dir() else [on_disk(each.resolve(), ())]
            files += [replace(found, parts=(each.name, *found.parts)) for found in inside]
    return files


def is_starter(code: bytes) -> bool:
    """Whether this is an `__init__.py` that an import wrote."""
    pattern = re.escape(STARTER.read_text(encoding="utf-8").encode())
    return bool(re.fullmatch(pattern.replace(rb"MAIN,\ HOME", rb"'[^'\n]*', '[^'\n]*'"), code))


def _latest(files: Sequence[File], renamed: bool, remarks: list[str]) -> list[File]:
    """Of code and archives that Canvas has numbered, the last upload under the first name."""
    if not renamed:
        return list(files)
    latest: dict[tuple[str, ...], File] = {}
    for file in files:
        parts = file.parts
        if len(parts) == 1 and file.suffix in (*_CODE, ".zip", ".yaml"):
            parts = (_COPY_MARK.sub("", parts[0]),)
        if parts in latest:
            remarks.append(f"{file.path} replaces the earlier {latest[parts].path}")
        latest[parts] = file
    return [replace(file, parts=parts) for parts, file in latest.items()]


def _unpacked(files: list[File]) -> list[File]:
    """Every zip archive is opened, but those that the code names, which are its data."""
    for depth in range(_MAX_NESTING + 1):
        code = _code_of(files)
        archives = [f for f in files if f.suffix == ".zip" and not is_named(f.path.name, code)]
        if not archives:
            break
        if depth == _MAX_NESTING:
            raise Refused(f"its archives lie more than {_MAX_NESTING} deep within each other")
        for archive in archives:
            files = [file for file in files if file is not archive] + unzipped(archive)
            check_safe(files)
    return [File.of(file.parts, file.read(), file.runnable) for file in files]


def _with_mentioned_names(files: list[File]) -> list[File]:
    """`weights-1.npy` and `utils (2).py` get back the names that the code knows them by."""
    code, taken = _code_of(files), {file.parts for file in files}
    manifests = "".join(f.read().decode(errors="replace") for f in files if f.parts[-1] == MANIFEST)
    named: dict[tuple[str, ...], File] = {}
    for file in files:
        *folder, name = file.parts
        first = _COPY_MARK.sub("", name)
        is_wanted = is_named(first, code + manifests) and not is_named(name, code + manifests)
        parts = (*folder, first) if is_wanted and (*folder, first) not in taken else file.parts
        if parts == file.parts and parts in named and named[parts].read() != file.read():
            raise Refused(f"it holds two different files called {file.path}")
        named[parts] = replace(file, parts=parts)
    return list(named.values())


def _code_of(files: Sequence[File]) -> str:
    return "\n".join(file.read().decode(errors="replace") for file in files if file.suffix in _CODE)


def is_named(name: str, code: str) -> bool:
    """As a file, or for a module in an import."""
    pattern = rf"(?<![\w-]){re.escape(name)}\b"
    if name.endswith(".py"):
        pattern += rf"|\b(import|from)\s[\w\s,.]{{0,200}}?\b{re.escape(name[:-3])}\b"
    return bool(re.search(pattern, code))


def _with_notebooks_converted(files: list[File], remarks: list[str]) -> list[File]:
    """A notebook counts only if no .py file holds the bot, as it does after an export."""
    others = [file for file in files if file.suffix != ".ipynb"]
    books = [file for file in files if file.suffix == ".ipynb"]
    if books and with_bots(others) and not _inherits_from(books, others):
        remarks.append(
            f"{listed(str(book.path) for book in books)} is not used, since a .py file has the bot"
        )
        return others
    for book in books:
        converted = notebooks.convert(book.path.name, book.read())
        stem = book.path.stem
        made = {
            f"{stem}_notebook.py"
            if _has(others, book.parts[:-1] + (f"{stem}.py",)) or f"{stem}.py" in converted.written
            else f"{stem}.py": converted.code
        }
        for name, text in (converted.written | made).items():
            parts = book.parts[:-1] + PurePosixPath(name).parts
            if not _has(others, parts):
                others.append(File.of(parts, text.encode(errors="replace")))
        if converted.left_out:
            cells = listed(map(str, converted.left_out))
            remarks.append(
                f"code cells of {book.path} that the bot does not need are left out: {cells}"
            )
    check_safe(others)
    return others


def _has(files: Sequence[File], parts: tuple[str, ...]) -> bool:
    return any(file.parts == parts for file in files)


def _inherits_from(books: Sequence[File], files: Sequence[File]) -> bool:
    """Whether a notebook has a class that builds on a bot of these files."""
    trees = [parsed(file.read()) for file in files if file.suffix == ".py"]
    code = _code_of(books)
    return any(
        re.search(rf"class \w+\([\w.]*\b{name}\)", code)
        for name in bot_classes(filter(None, trees))
    )


def _unwrapped(files: list[File], imported: set[str]) -> list[File]:
    """Without the folders that hold everything, unless the code imports one by its name."""
    while len({file.parts[0] for file in files}) == 1 and all(len(f.parts) > 1 for f in files):
        if files[0].parts[0] in imported:
            break
        files = [replace(file, parts=file.parts[1:]) for file in files]
    return files


def _contents(files: Sequence[File]) -> Contents:
    """Only a program's files keep their mode, so that another way of packing changes nothing."""
    is_program = _has(files, (MANIFEST,))
    return {str(file.path): (file.read(), file.runnable and is_program) for file in files}


def _with_scripts_repaired(program: Contents) -> Contents:
    """Windows, a browser and a course platform all drop the mode of what `bot.yaml` runs."""
    repaired = {}
    for path, (data, runnable) in program.items():
        if f"./{path}".encode() in program[MANIFEST][0]:
            if WINDOWS_SCRIPT.match(data):
                data = data.removeprefix(BOM_UTF8).replace(b"\r\n", b"\n")
            repaired[path] = data, runnable or data.startswith(PROGRAM_STARTS)
    return program | repaired
