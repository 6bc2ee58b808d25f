"""Which of a submission's files has its bot, and the folder that it was run in."""

import ast
import posixpath
import re
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from pathlib import PurePosixPath

from arena.contest.intake.files import File, Held, Refused, check_safe
from arena.contest.intake.python_code import CODE, Classes, Code, Reader
from arena.entrants.folder import MANIFEST
from arena.text import fingerprint, listed

_PASSED_OVER = re.compile(
    r"(?i)(.*/)?((tests?|old|backup)/.*|(test_[^/]*|[^/]*_test|conftest)\.\w+)"
)
EXAMPLES = {
    *("0b0f9163e2e2", "3bb5a4f57a57", "631b4e6e72a2", "a7d8f7766fcf", "b5a7fff1d298"),
    *("ba0180965889", "c4ac992fd2db", "ceaff02f9571", "d6a6855335c4", "f2de9e28a4f1"),
}
"""The `example_hash` of each bot that Arena ships or prints in its tutorial, or once did."""


@dataclass
class Candidate:
    file: File
    label: str
    """What a person calls it to choose it."""
    writer: File | None = None
    """The notebook whose `%%writefile` makes it."""
    classes: list[str] = field(default_factory=list)
    bases: list[str] = field(default_factory=list)
    """The bots in it that one of its `classes` inherits from."""
    shows_a_bot: bool = True
    """Whether it has a bot, or one may be in a part that cannot be read."""
    lists_its_bots: bool = False
    """Whether it says itself, by `arena_bots`, which classes play."""
    is_chosen: bool = False
    only: str = ""
    """The one of its classes that has been chosen."""
    passed_over: list[str] = field(default_factory=list)
    """The other files that have a bot."""
    rank: int = 0
    """Of the first rank that has any, one is taken, and several are held."""


def main_file(files: Sequence[File], read: Reader, chosen: str) -> Candidate:
    """The one that is `chosen`, if it is there. Raises `Held` if several could be the bot."""
    candidates = _candidates(files, read)
    if not candidates:
        names = listed(str(file.path) for file in files) or "nothing"
        raise Refused(
            f"it has no bot: no .py file, notebook, archive or {MANIFEST}. It holds {names}"
        )
    named = [each for each in candidates if is_chosen(each.label, chosen)]
    named = [each for each in named if each.label == chosen] or named
    if (
        len(named) == 1 and named[0].rank >= _NO_BOT
    ):  # A notebook may do no more than write its bot.
        named += [each for each in candidates if each.writer is named[0].file]
    candidates = named or candidates
    best = min(each.rank for each in candidates)
    found = sorted(
        (each for each in candidates if each.rank == best), key=lambda e: (len(e.label), e.label)
    )
    distinct = {_same_code(each, read): each for each in reversed(found)}
    labels = sorted(each.label for each in distinct.values())
    if len(labels) == 1:
        aside = [e.label for e in candidates if e.rank == _SET_ASIDE > best and e.classes]
        return replace(next(iter(distinct.values())), is_chosen=bool(named), passed_over=aside)
    if best >= _NO_BOT:
        raise Refused(f"none of its files has a class that inherits from Bot: {listed(labels)}")
    raise Held(f"several of its files could be the bot: {listed(labels, 10)}", labels)


def candidates_in(files: Sequence[File], read: Reader) -> list[str]:
    """List all that could be the bot, each as `FILE:CLASS`, or as `FILE` if no class is seen."""
    found = []
    for each in _candidates(files, read):
        if each.rank == _BOT:
            classes = (*each.classes, *each.bases)
            found += [f"{each.label}:{name}" for name in classes] or [each.label]
    return sorted(found)


def hold_if_any_is_new(candidates: Sequence[str], earlier: Sequence[str]) -> None:
    """A remembered choice was made among the candidates of its time, and says nothing of others."""
    new = [each for each in candidates if each not in earlier]
    if new and len(candidates) > 1:
        raise Held(
            f"the earlier choice has lapsed, since {listed(new)} could now be the bot too",
            _shortest_choices(candidates),
        )


def _shortest_choices(candidates: Sequence[str]) -> list[str]:
    """A file with one class is chosen by its name alone."""
    files = [re.sub(r":\w+$", "", each) for each in candidates]
    return [file if files.count(file) == 1 else each for file, each in zip(files, candidates)]


def is_chosen(path: str, chosen: str) -> bool:
    """A choice may have more or fewer of the folders."""
    path, chosen = f"/{path}".casefold(), f"/{chosen}".replace("\\", "/").casefold()
    return chosen != "/" and (path.endswith(chosen) or chosen.endswith(path))


def example_hash(code: bytes) -> str:
    """Line endings, blank lines and the names of classes do not count."""
    lines = code.decode("utf-8-sig", errors="replace").splitlines()
    return fingerprint([re.sub(r"^class \w+", "", e.rstrip()) for e in lines if e.strip()])[:12]


def home_of(files: Sequence[File], read: Reader, main: PurePosixPath) -> str:
    """The folder that its author ran it in: the one from which its paths lead to its files."""
    outlines = (read(file).outline for file in files if file.suffix in CODE)
    texts = {text.replace("\\", "/") for outline in outlines for text in outline.texts}
    paths = {str(each) for file in files for each in (file.path, *file.path.parents[:-1])}

    def found_from(folder: PurePosixPath) -> int:
        found = {posixpath.normpath(f"{folder}/{text}") for text in texts}
        return len(found & paths - {str(folder)})

    return str(max(main.parents, key=found_from))


def written_by(book: File, read: Reader) -> list[File]:
    notebook = read(book).notebook
    texts = notebook.written.items() if notebook else ()
    files = [File.of(book.parts[:-1] + p, text.encode(errors="replace")) for p, text in texts]
    check_safe(files)
    return files


_BOT, _NEAR_BOT, _SET_ASIDE, _NO_BOT = range(4)


def _candidates(files: Sequence[File], read: Reader) -> list[Candidate]:
    own = [file for file in files if file.suffix in CODE or file.parts[-1] == MANIFEST]
    found, taken = [Candidate(file, str(file.path)) for file in own], {f.parts for f in files}
    for book in (file for file in own if file.suffix == ".ipynb"):
        for file in (each for each in written_by(book, read) if each.suffix == ".py"):
            label = f"{book.path}:{file.path.name}" if file.parts in taken else str(file.path)
            found.append(Candidate(file, label, book))
            taken.add(file.parts)
    code = {id(each): read(each.file) for each in found if each.file.suffix in CODE}
    classes, by_name = Classes(list(code.values())), {f.parts[-1]: f for f in own}
    for each in found:
        if id(each) in code:
            one = code[id(each)]
            runs = (
                PurePosixPath(name).name for name in (one.notebook.runs if one.notebook else ())
            )
            parts = [
                one,
                *(read(by_name[n]) for n in runs if n in by_name and n.endswith(".ipynb")),
            ]
            for playing, bases in map(classes.bots_in, parts):
                each.classes += playing
                each.bases += bases
            each.lists_its_bots = _lists_bots(one)
            each.shows_a_bot = bool(each.classes) or one.may_hide_a_class or each.lists_its_bots
            if not each.shows_a_bot:
                each.rank = _NEAR_BOT if classes.has_a_near_bot(one) else _NO_BOT
        if _PASSED_OVER.fullmatch(each.label) or _is_an_example(each.file, read):
            each.rank = max(each.rank, _SET_ASIDE)
    return found


def _is_an_example(file: File, read: Reader) -> bool:
    """Of a notebook only the cells that run count, since Jupyter rewrites the rest as it saves."""
    notebook = read(file).notebook if file.suffix in CODE else None
    code = "\n".join(notebook.cells.values()).encode(errors="replace") if notebook else file.read()
    return example_hash(code[:100_000]) in EXAMPLES


def _lists_bots(code: Code) -> bool:
    return any(
        getattr(node, "name", "") == "arena_bots" for tree in code.trees for node in tree.body
    )


def _same_code(candidate: Candidate, read: Reader) -> object:
    """Equal for copies in one folder, such as a notebook and its export."""
    file = candidate.file
    if file.suffix not in CODE or read(file).may_hide_a_class:
        return file.parts[:-1], file.read()
    try:
        return file.parts[:-1], tuple(
            ast.dump(node) for tree in read(file).trees for node in tree.body
        )
    except RecursionError:
        return file.parts
