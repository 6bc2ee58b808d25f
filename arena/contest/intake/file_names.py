"""A submission's files get the names that its code knows, and that every system can keep."""

import itertools
import re
import sys
from collections import defaultdict
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field, replace

from arena.config.course.people import is_reserved
from arena.contest.intake.files import File, Refused
from arena.contest.intake.main_file import is_chosen
from arena.text import fold, listed

_BY_CANVAS = re.compile(
    r"^([^.]*)(-(?:[1-7]|[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}))(\..*|)$", re.S
)
_BY_OTHERS = re.compile(r"^(.*?)(-\d{1,3}| ?\(\d{1,3}\))((?:\.tar)?\.\w+)$", re.S)


@dataclass
class Renumbered:
    """These are a submission's files without the numbers that Canvas or a browser has added."""

    files: list[File] = field(default_factory=list)
    remarks: list[str] = field(default_factory=list)
    unclear: list[str] = field(default_factory=list)
    """The code needs one of these files, and no rule says which."""
    new_paths: dict[str, str] = field(default_factory=dict)
    """This maps the path under which a file was sent to its new path."""


def renumbered(
    files: Sequence[File], used: Collection[str], main: str, is_chosen_now: bool
) -> Renumbered:
    """Take the added numbers off names such as `bot-1.py`, and keep one version of each file.

    `used` are the names that the code uses. The versions that have the same number as `main` go
    with that file. Where Canvas has numbered the versions in order, that holds only for a `main`
    that is chosen now, and not for one that is remembered.
    """
    versions_by_path = defaultdict[tuple[str, ...], list[File]](list)
    for file in sorted(files, key=lambda file: file.canvas_number):
        name = file.parts[-1]
        if name not in used:
            name = original_name(name)
        versions_by_path[*file.parts[:-1], name].append(file)
    main_name = next((file.parts[-1] for file in files if is_chosen(str(file.path), main)), "")
    result = Renumbered()
    for parts, versions in versions_by_path.items():
        is_used = parts[-1] in used
        kept = _version_to_keep(versions, is_used, main_name, is_chosen_now)
        if kept is None:
            result.files += versions
            if is_used and not _are_identical(versions) and _has_added_numbers(versions):
                result.unclear += [str(file.path) for file in versions]
            continue
        result.files.append(replace(kept, parts=parts))
        result.new_paths[str(kept.path)] = "/".join(parts)
        others = [str(file.path) for file in versions if file is not kept]
        if others:
            result.remarks.append(f"{kept.path} is used, and not {listed(others)}")
    return result


def _version_to_keep(
    versions: Sequence[File], is_used: bool, main_name: str, is_chosen_now: bool
) -> File | None:
    """Choose the version of a file that gets its original name. None leaves all as they are."""
    is_from_canvas = _is_from_canvas(versions)
    if len(versions) == 1:
        return versions[0] if is_used or is_from_canvas else None
    numbers = [_added_number(file.parts[-1]) for file in versions]
    is_in_order = is_from_canvas and numbers == ["", *(f"-{n}" for n in range(1, len(versions)))]
    follows_main = is_chosen_now if is_in_order else is_used
    if main_name and follows_main and _has_added_numbers(versions):
        number = _added_number(main_name)
        return versions[numbers.index(number)] if number in numbers else versions[-1]
    if is_in_order or (is_used and _are_identical(versions)):
        return versions[-1]
    return None


def _are_identical(versions: Sequence[File]) -> bool:
    return len({file.read() for file in versions}) == 1


def _is_from_canvas(group: Sequence[File]) -> bool:
    """Whether all these files were uploaded to Canvas by themselves, and not in a folder."""
    return all(file.canvas_number and len(file.parts) == 1 for file in group)


def _has_added_numbers(versions: Sequence[File]) -> bool:
    """Whether Canvas or a browser numbered these files.

    Where an archive has the original name too, the numbers are the author's own.
    """
    return _is_from_canvas(versions) or all(_added_number(file.parts[-1]) for file in versions)


def original_name(name: str) -> str:
    """Return a file's name without the number that Canvas or a browser may have added."""
    return _split(name)[0]


def _added_number(name: str) -> str:
    """Return the `-1` of a name such as `bot-1.py`, or "" if the name has no such number."""
    return _split(name)[1]


def _split(name: str) -> tuple[str, str]:
    """Split a name such as `bot-1.py` into the original name and the added `-1`."""
    if len(name) < 300:
        match = _BY_CANVAS.match(name) or _BY_OTHERS.match(name)
        if match and match[1]:
            return match[1] + match[3], match[2]
    return name, ""


def portable(files: Sequence[File], used: Collection[str], main: File) -> list[File]:
    """Rename the files whose names Windows forbids, or macOS cannot tell apart.

    A name that the code uses is not changed. `main` comes first in the result. Raises `Refused`.
    """
    taken: dict[str, File] = {}
    for file in sorted(files, key=lambda f: (f is not main, f.parts[-1] not in used, f.parts)):
        name = file.parts[-1]
        parts = tuple(map(_allowed, file.parts))
        if parts != file.parts and name in used:
            if sys.platform == "win32":
                raise Refused(f"Windows cannot have a file called {file.path}. Rename it")
            parts = file.parts
        twin = taken.get(fold("/".join(parts)))
        if twin and twin.parts == file.parts:
            if twin.read() == file.read():
                continue
            raise Refused(f"it holds two different files called {file.path}")
        if twin and name in used:
            raise Refused(f"Windows and macOS cannot tell {file.path} from {twin.path}. Rename one")
        if twin:
            numbered = ((*parts[:-1], f"{n}-{parts[-1]}") for n in itertools.count(2))
            parts = next(path for path in numbered if fold("/".join(path)) not in taken)
        taken[fold("/".join(parts))] = replace(file, parts=parts)
    return list(taken.values())


def _allowed(name: str) -> str:
    """Change a file's or a folder's name into one that Windows allows."""
    name = re.sub(r'[<>:"|?*\x01-\x1f]|[. ]$', "_", name)
    return f"the-{name}" if is_reserved(name) else name
