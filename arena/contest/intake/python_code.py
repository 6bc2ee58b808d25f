"""This module tells what it can of a submission's Python code by reading it."""

import ast
import re
import warnings
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property

from arena import strategies
from arena.contest.intake.files import File, Refused
from arena.contest.intake.notebooks import Notebook, read_notebook
from arena.entrants.folder import MANIFEST, Outline, outline_of_trees, parsed

CODE = (".py", ".ipynb")
_MAX_CHECKED_BYTES = 2_000_000
_MIXED_IN = {"object", "ABC", "Protocol", "Generic", "NamedTuple"}


@dataclass
class Code:
    """This is a Python file or a notebook, as it has been parsed."""

    trees: list[ast.Module] = field(default_factory=list)
    """A file has one syntax tree, and a notebook has one for each cell."""
    may_hide_a_class: bool = False
    """Whether a class could be in a part that cannot be read."""
    notebook: Notebook | None = None
    damage: Refused | None = None

    @cached_property
    def classes(self) -> list[ast.ClassDef]:
        """List the classes that loading it defines. If several have one name, the last counts."""
        by_name = {}
        for tree in self.trees:
            for node in _run_on_loading(tree, is_main=bool(self.notebook)):
                if isinstance(node, ast.ClassDef):
                    by_name[node.name] = node
        return list(by_name.values())

    @cached_property
    def outline(self) -> Outline:
        """Return the code's imports, classes and strings. The strings include `%run`'s files."""
        outline = outline_of_trees(self.trees)
        if self.notebook:
            outline.texts.update(self.notebook.runs)
        return outline


class Reader:
    """A reader parses Python files and notebooks, and does so only once for each."""

    def __init__(self, skipped: Collection[str] = ()) -> None:
        """Make a reader that leaves out the notebook cells whose hashes are `skipped`."""
        self._skipped = skipped
        self._known: dict[tuple[str, bytes], Code] = {}

    def __call__(self, file: File) -> Code:
        """Return a Python file or a notebook as parsed code."""
        key = file.suffix, file.read()
        if key not in self._known:
            self._known[key] = self._read(file)
        return self._known[key]

    def names_used(self, files: Iterable[File]) -> set[str]:
        """Return the names of the files that the code imports or names, without their folders."""
        texts = set[str]()
        for file in files:
            if file.suffix in CODE:
                outline = self(file).outline
                texts |= outline.texts | {f"{module}.py" for module in outline.imports}
            elif file.parts[-1] == MANIFEST:
                texts.update(re.split(r"[\s,'\"\[\]]+", file.read().decode(errors="replace")))
        return {text.replace("\\", "/").rpartition("/")[2] for text in texts}

    def _read(self, file: File) -> Code:
        """Parse a file, or each cell of a notebook. Damage is noted, and does not raise."""
        code = Code()
        sources: list[str | bytes] = [file.read()]
        if file.suffix == ".ipynb":
            try:
                code.notebook = read_notebook(file.parts[-1], file.read(), self._skipped)
            except Refused as error:
                return Code(may_hide_a_class=True, damage=error)
            sources = list(code.notebook.cells.values())
        for source in sources:
            if tree := parsed(source):
                code.trees.append(tree)
            elif _has_a_class_line(source):
                code.may_hide_a_class = True
        return code


class Classes:
    """This knows which of a submission's classes are bots. A base is known only by its name."""

    def __init__(self, code: Sequence[Code]) -> None:
        """Work out which classes inherit from a bot, and which have or inherit a `decide`."""
        classes = [definition for file in code for definition in file.classes]
        self._renamed = _renamed_imports(code)
        deciding = [each for each in classes if _decides(each)]
        local_names = {each.name for each in classes} | _MIXED_IN
        # A base from elsewhere may be a bot that the teacher shares with everyone.
        self._with_foreign_base = {each for each in deciding if self._bases(each) - local_names}
        known_bots = {"Bot", "BatchBot", *strategies.__all__}
        known_bots.update(each.name for each in self._with_foreign_base)
        self._bots = self._heirs(classes, known_bots)
        known_to_decide = {*strategies.__all__, *(each.name for each in deciding)}
        self._deciding = self._heirs(classes, known_to_decide)

    def bots_in(self, code: Code) -> tuple[list[str], list[str]]:
        """Name the bots that would play, and those that are passed over as their base classes.

        A class that is unfinished or private is in neither list.
        """
        able = [each for each in code.classes if self._can_play(each)]
        bases = {name for each in able for name in self._bases(each) - {each.name}}
        playing = [each.name for each in able if each.name not in bases]
        return playing, [each.name for each in able if each.name in bases]

    def has_a_near_bot(self, code: Code) -> bool:
        """Whether a class is nearly a bot, such as one without `Bot` or without `decide`."""
        return any(_decides(each) or self._bases(each) & self._bots for each in code.classes)

    def _can_play(self, definition: ast.ClassDef) -> bool:
        """Whether a class is a bot with a `decide`, and is neither private nor abstract."""
        if definition.name.startswith("_") or _is_abstract(definition):
            return False
        bases = self._bases(definition)
        is_a_bot = bool(bases & self._bots) or definition in self._with_foreign_base
        return is_a_bot and (_decides(definition) or bool(bases & self._deciding))

    def _bases(self, definition: ast.ClassDef) -> set[str]:
        """Name a class's direct bases, as they were called before any `import ... as`."""
        names = set()
        for base in definition.bases:
            name = _last_name(base.value if isinstance(base, ast.Subscript) else base)
            names.add(self._renamed.get(name, name))
        return names

    def _heirs(self, classes: Sequence[ast.ClassDef], names: set[str]) -> set[str]:
        """Return these names, and those of all the classes that inherit from them."""
        children = defaultdict[str, set[str]](set)
        for each in classes:
            for base in self._bases(each):
                children[base].add(each.name)
        waiting = list(names)
        for name in waiting:
            waiting += children.pop(name, ())
        return set(waiting)


def syntax_error_in(file: File) -> str:
    """Say where Python cannot read a file. A very large file is data, and is not checked."""
    if file.size > _MAX_CHECKED_BYTES:
        return ""
    try:
        with warnings.catch_warnings(action="ignore"):
            ast.parse(file.read())
    except SyntaxError as error:
        return f"{file.path} has a syntax error in line {error.lineno or 1}"
    except (ValueError, RecursionError, MemoryError):
        return f"Python cannot read {file.path}"
    return ""


def _run_on_loading(tree: ast.AST, is_main: bool) -> Iterator[ast.AST]:
    """Yield the statements that run when code is loaded.

    Those under `if __name__ == "__main__":` run only if the code `is_main`.
    """
    waiting = list(ast.iter_child_nodes(tree))[::-1]
    while waiting:
        node = waiting.pop()
        yield node
        match node:
            case ast.If(test=ast.Compare(left=ast.Name(id="__name__"), ops=[ast.Eq()])) if (
                not is_main
            ):
                waiting += node.orelse[::-1]
            case ast.If() | ast.Try() | ast.ExceptHandler() | ast.With() | ast.For():
                waiting += list(ast.iter_child_nodes(node))[::-1]


def _has_a_class_line(source: str | bytes) -> bool:
    """Whether a line begins with `class`, in code that Python may be unable to parse."""
    text = source if isinstance(source, str) else source.decode(errors="replace")
    return bool(re.search(r"(?m)^[ \t\ufeff]*class\s", text.replace("\r", "\n")))


def _renamed_imports(code: Sequence[Code]) -> dict[str, str]:
    """Map each name that a `from ... import ... as` gives to the original name."""
    renamed: dict[str, str] = {}
    trees = [tree for file in code for tree in file.trees]
    for tree in trees:
        for node in _run_on_loading(tree, is_main=True):
            if isinstance(node, ast.ImportFrom):
                renamed.update({alias.asname: alias.name for alias in node.names if alias.asname})
    return renamed


def _last_name(node: ast.expr) -> str:
    """Return the `Bot` of `Bot` or of `arena.Bot`. Any other expression has no name."""
    if isinstance(node, ast.Attribute):
        return node.attr
    return node.id if isinstance(node, ast.Name) else ""


def _decides(definition: ast.ClassDef) -> bool:
    """Whether a class itself defines or assigns `decide` or `decide_batch`."""
    names = set()
    for statement in definition.body:
        names.add(getattr(statement, "name", ""))
        for target in getattr(statement, "targets", ()):
            names.add(getattr(target, "id", ""))
    return "decide" in names or "decide_batch" in names


def _is_abstract(definition: ast.ClassDef) -> bool:
    methods = (each for each in definition.body if isinstance(each, ast.FunctionDef))
    marks = (mark for method in methods for mark in method.decorator_list)
    return any(_last_name(mark) == "abstractmethod" for mark in marks)
