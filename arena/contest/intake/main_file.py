"""This module finds the file that has a submission's bot, and the folder that it was run in."""

import ast
import posixpath
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import PurePosixPath

from arena.contest.intake.files import File, NeedsChoice, Refused, check_safe
from arena.contest.intake.python_code import CODE, Classes, Code, Reader
from arena.entrants.folder import MANIFEST
from arena.text import fingerprint, listed

_PASSED_OVER = re.compile(
    r"(?i)(.*/)?((tests?|old|backup)/.*|(test_[^/]*|[^/]*_test|conftest)\.\w+)"
)
EXAMPLES = {
    *("0b0f9163e2e2", "3bb5a4f57a57", "631b4e6e72a2", "a7d8f7766fcf", "b5a7fff1d298"),
    *("ba0180965889", "c4ac992fd2db", "ceaff02f9571", "d6a6855335c4", "f2de9e28a4f1"),
    *("1d227c6f9b65", "ba97e3fa3f06"),
}
"""This has the `example_hash` of each bot that Arena ships or has in its tutorial, or once had."""

_BOT, _NEAR_BOT, _SET_ASIDE, _NO_BOT = range(4)
"""These are the ranks of candidates, the best first. Tests, backups and examples are set aside."""


@dataclass
class Candidate:
    """A file that may have the submission's bot."""

    file: File
    label: str
    """A person chooses it by this name."""
    writer: File | None = None
    """This is the notebook whose `%%writefile` makes it, if any does."""
    classes: list[str] = field(default_factory=list)
    bases: list[str] = field(default_factory=list)
    """These are the bots in it that one of its `classes` inherits from."""
    shows_a_bot: bool = True
    """Whether it has a bot, or one may be in a part that cannot be read."""
    lists_its_bots: bool = False
    """Whether it says itself, by `arena_bots`, which classes play."""
    is_chosen: bool = False
    chosen_class: str = ""
    passed_over: list[str] = field(default_factory=list)
    """These are the other files that have a bot."""
    rank: int = _BOT
    """The candidate with the best rank is taken. If several have it, someone must choose."""


def main_file(files: Sequence[File], read: Reader, chosen: str) -> Candidate:
    """Find the file with the bot. That is the `chosen` one, if it is there.

    Raises `NeedsChoice` if several files could be the bot, and `Refused` if none could.
    """
    candidates = _candidates(files, read)
    if not candidates:
        names = listed(str(file.path) for file in files) or "nothing"
        raise Refused(
            f"it has no bot: no .py file, notebook, archive or {MANIFEST}. It holds {names}"
        )
    named = _named_by(chosen, candidates)
    candidates = named or candidates
    best_rank = min(each.rank for each in candidates)
    best = _without_copies([each for each in candidates if each.rank == best_rank], read)
    if len(best) == 1:
        passed_over = []
        if best_rank < _SET_ASIDE:
            passed_over = [c.label for c in candidates if c.rank == _SET_ASIDE and c.classes]
        return replace(best[0], is_chosen=bool(named), passed_over=passed_over)
    labels = sorted(each.label for each in best)
    if best_rank >= _NO_BOT:
        raise Refused(f"none of its files has a class that inherits from Bot: {listed(labels)}")
    raise NeedsChoice(f"several of its files could be the bot: {listed(labels, 10)}", labels)


def _named_by(chosen: str, candidates: Sequence[Candidate]) -> list[Candidate]:
    """List the candidates that a choice can mean. An exact match shuts out the others."""
    fitting = [each for each in candidates if is_chosen(each.label, chosen)]
    exact = [each for each in fitting if each.label == chosen]
    named = exact or fitting
    if len(named) == 1 and named[0].rank >= _NO_BOT:
        # A notebook may do no more than write its bot.
        named += [each for each in candidates if each.writer is named[0].file]
    return named


def _without_copies(candidates: Sequence[Candidate], read: Reader) -> list[Candidate]:
    """Where several candidates have the same code, keep the one with the shortest label."""
    by_code: dict[object, Candidate] = {}
    for candidate in sorted(candidates, key=lambda each: (len(each.label), each.label)):
        by_code.setdefault(_code_key(candidate, read), candidate)
    return list(by_code.values())


def candidates_in(files: Sequence[File], read: Reader) -> list[str]:
    """List all that could be the bot, each as `FILE:CLASS`, or as `FILE` if no class is seen."""
    found = []
    for each in _candidates(files, read):
        if each.rank == _BOT:
            classes = (*each.classes, *each.bases)
            found += [f"{each.label}:{name}" for name in classes] or [each.label]
    return sorted(found)


def hold_if_any_is_new(candidates: Sequence[str], earlier: Sequence[str]) -> None:
    """Raise `NeedsChoice` if a candidate has appeared since the remembered choice was made.

    That choice was made among the candidates of its time, and says nothing of others.
    """
    new = [each for each in candidates if each not in earlier]
    if new and len(candidates) > 1:
        raise NeedsChoice(
            f"the earlier choice has lapsed, since {listed(new)} could now be the bot too",
            _shortest_choices(candidates),
        )


def _shortest_choices(candidates: Sequence[str]) -> list[str]:
    """Drop the class from `FILE:CLASS` wherever the file has no other."""
    files = [re.sub(r":\w+$", "", each) for each in candidates]
    return [file if files.count(file) == 1 else each for file, each in zip(files, candidates)]


def is_chosen(path: str, chosen: str) -> bool:
    """Whether a choice names this path. The choice may have more or fewer of the folders."""
    path = f"/{path}".casefold()
    chosen = f"/{chosen}".replace("\\", "/").casefold()
    return chosen != "/" and (path.endswith(chosen) or chosen.endswith(path))


def example_hash(code: bytes) -> str:
    """Hash a bot's code. Line endings, blank lines and the names of classes do not count."""
    lines = code.decode("utf-8-sig", errors="replace").splitlines()
    return fingerprint([re.sub(r"^class \w+", "", e.rstrip()) for e in lines if e.strip()])[:12]


def home_of(files: Sequence[File], read: Reader, main: PurePosixPath) -> str:
    """Find the folder that the author ran the bot in: where most of its paths lead to files."""
    outlines = (read(file).outline for file in files if file.suffix in CODE)
    texts = {text.replace("\\", "/") for outline in outlines for text in outline.texts}
    paths = {str(each) for file in files for each in (file.path, *file.path.parents[:-1])}

    def count_reached_from(folder: PurePosixPath) -> int:
        """Count the submission's paths that the code's strings lead to from this folder."""
        targets = {posixpath.normpath(f"{folder}/{text}") for text in texts}
        return len((targets & paths) - {str(folder)})

    return str(max(main.parents, key=count_reached_from))


def written_by(book: File, read: Reader) -> list[File]:
    """List the files that a notebook makes with `%%writefile`. Raises `Refused`."""
    notebook = read(book).notebook
    texts = notebook.written.items() if notebook else ()
    files = [File.of(book.parts[:-1] + p, text.encode(errors="replace")) for p, text in texts]
    check_safe(files)
    return files


def _candidates(files: Sequence[File], read: Reader) -> list[Candidate]:
    """List and rank each Python file, notebook and `bot.yaml`, and what notebooks write."""
    sent = [file for file in files if file.suffix in CODE or file.parts[-1] == MANIFEST]
    candidates = [Candidate(file, str(file.path)) for file in sent]
    candidates += _written_candidates(files, read)
    classes = Classes([read(each.file) for each in candidates if each.file.suffix in CODE])
    notebooks = {file.parts[-1]: file for file in sent if file.parts[-1].endswith(".ipynb")}
    for candidate in candidates:
        if candidate.file.suffix in CODE:
            _note_its_bots(candidate, classes, notebooks, read)
        if _PASSED_OVER.fullmatch(candidate.label) or _is_an_example(candidate.file, read):
            candidate.rank = max(candidate.rank, _SET_ASIDE)
    return candidates


def _written_candidates(files: Sequence[File], read: Reader) -> Iterator[Candidate]:
    """Yield the Python files that notebooks write. If a path is taken, the label names both."""
    taken = {file.parts for file in files}
    books = [file for file in files if file.suffix == ".ipynb"]
    for book in books:
        for file in written_by(book, read):
            if file.suffix == ".py":
                label = f"{book.path}:{file.path.name}" if file.parts in taken else str(file.path)
                taken.add(file.parts)
                yield Candidate(file, label, writer=book)


def _note_its_bots(
    candidate: Candidate, classes: Classes, notebooks: Mapping[str, File], read: Reader
) -> None:
    """Fill in a candidate's classes and rank. The notebooks that it gives to `%run` count too."""
    code = read(candidate.file)
    included = []
    if code.notebook:
        names = [PurePosixPath(path).name for path in code.notebook.runs]
        included = [read(notebooks[name]) for name in names if name in notebooks]
    for part in (code, *included):
        playing, bases = classes.bots_in(part)
        candidate.classes += playing
        candidate.bases += bases
    candidate.lists_its_bots = _lists_bots(code)
    candidate.shows_a_bot = (
        bool(candidate.classes) or code.may_hide_a_class or candidate.lists_its_bots
    )
    if not candidate.shows_a_bot:
        candidate.rank = _NEAR_BOT if classes.has_a_near_bot(code) else _NO_BOT


def _is_an_example(file: File, read: Reader) -> bool:
    """Whether a file is one of Arena's example bots, unchanged.

    In a notebook only the cells that run count, since Jupyter rewrites the rest as it saves.
    """
    notebook = read(file).notebook if file.suffix in CODE else None
    code = "\n".join(notebook.cells.values()).encode(errors="replace") if notebook else file.read()
    return example_hash(code[:100_000]) in EXAMPLES


def _lists_bots(code: Code) -> bool:
    """Whether the code defines `arena_bots`, and so says itself which classes play."""
    return any(
        getattr(node, "name", "") == "arena_bots" for tree in code.trees for node in tree.body
    )


def _code_key(candidate: Candidate, read: Reader) -> object:
    """Return a key that copies in one folder share, such as a notebook and its export."""
    file = candidate.file
    if file.suffix not in CODE or read(file).may_hide_a_class:
        return file.parts[:-1], file.read()
    try:
        return file.parts[:-1], tuple(
            ast.dump(node) for tree in read(file).trees for node in tree.body
        )
    except RecursionError:
        return file.parts
