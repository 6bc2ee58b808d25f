"""Giving a submission's files the names that its code knows, and that every system can keep."""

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
    """The files, with the numbers taken off that Canvas or a browser has added."""

    files: list[File] = field(default_factory=list)
    remarks: list[str] = field(default_factory=list)
    unclear: list[str] = field(default_factory=list)
    """Files of which the code needs one, and no rule says which."""
    new_paths: dict[str, str] = field(default_factory=dict)
    """By the old ones."""


def renumbered(files: Sequence[File], used: Collection[str], main: str, is_new: bool) -> Renumbered:
    """`used` are the names in the code. The files with the number of `main` go with that file.

    Where Canvas has numbered them in order, that takes a `main` that `is_new`, and not remembered.
    """
    groups, done = defaultdict[tuple[str, ...], list[File]](list), Renumbered()
    for file in sorted(files, key=lambda file: file.canvas_number):
        name = file.parts[-1]
        groups[*file.parts[:-1], name if name in used else _split(name)[0]].append(file)
    main = next((f.parts[-1] for f in files if is_chosen(str(f.path), main)), "")
    for parts, group in groups.items():
        kept = _one_of(group, parts[-1] in used, main, is_new)
        if kept is None:
            done.files += group
            if parts[-1] in used and len({f.read() for f in group}) > 1 and _is_loose(group):
                done.unclear += [str(file.path) for file in group]
            continue
        done.files.append(replace(kept, parts=parts))
        done.new_paths[str(kept.path)] = "/".join(parts)
        others = [str(file.path) for file in group if file is not kept]
        done.remarks += [f"{kept.path} is used, and not {listed(others)}"] if others else []
    return done


def _one_of(group: Sequence[File], is_used: bool, main: str, is_new: bool) -> File | None:
    """Of the files with one first name, the one that gets it. None leaves them all as they are."""
    marks, is_canvas = [_split(file.parts[-1])[1] for file in group], _is_from_canvas(group)
    if len(group) == 1:
        return group[0] if is_used or is_canvas else None
    in_order = is_canvas and marks == ["", *(f"-{n}" for n in range(1, len(group)))]
    if main and _is_loose(group) and (is_new if in_order else is_used):
        same = (file for file, mark in zip(group, marks) if mark == _split(main)[1])
        return next(same, group[-1])
    is_one = len({file.read() for file in group}) == 1
    return group[-1] if in_order or (is_one and is_used) else None


def _is_from_canvas(group: Sequence[File]) -> bool:
    return all(file.canvas_number and len(file.parts) == 1 for file in group)


def _is_loose(group: Sequence[File]) -> bool:
    """Beside the first name in an archive, the numbers are the author's own."""
    return _is_from_canvas(group) or all(_split(file.parts[-1])[1] for file in group)


def first_name(name: str) -> str:
    return _split(name)[0]


def _split(name: str) -> tuple[str, str]:
    """The first name, and the number that has been added."""
    found = len(name) < 300 and (_BY_CANVAS.match(name) or _BY_OTHERS.match(name))
    return (found[1] + found[3], found[2]) if found and found[1] else (name, "")


def portable(files: Sequence[File], used: Collection[str], main: File) -> list[File]:
    """`main` comes first. Names that Windows forbids or macOS cannot tell apart are changed, unless
    the code uses them.
    """
    taken: dict[str, File] = {}
    for file in sorted(files, key=lambda f: (f is not main, f.parts[-1] not in used, f.parts)):
        name, parts = file.parts[-1], tuple(map(_allowed, file.parts))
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
        free = (
            (parts, *((*parts[:-1], f"{n}-{parts[-1]}") for n in range(2, len(files) + 2)))
            if twin
            else (parts,)
        )
        parts = next(each for each in free if fold("/".join(each)) not in taken)
        taken[fold("/".join(parts))] = replace(file, parts=parts)
    return list(taken.values())


def _allowed(name: str) -> str:
    name = re.sub(r'[<>:"|?*\x01-\x1f]|[. ]$', "_", name)
    return f"the-{name}" if is_reserved(name) else name
