"""What can be told of a submission's Python code by reading it."""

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
    """A Python file or a notebook."""

    trees: list[ast.Module] = field(default_factory=list)
    """Of the file, or of each cell."""
    may_hide_a_class: bool = False
    """Whether one could be in a part that cannot be read."""
    notebook: Notebook | None = None
    damage: Refused | None = None

    @cached_property
    def classes(self) -> list[ast.ClassDef]:
        """Those that loading it defines. Of several with one name, the last."""
        nodes = (n for tree in self.trees for n in _run_on_loading(tree, bool(self.notebook)))
        return list({n.name: n for n in nodes if isinstance(n, ast.ClassDef)}.values())

    @cached_property
    def outline(self) -> Outline:
        found = outline_of_trees(self.trees)
        found.texts.update(self.notebook.runs if self.notebook else ())
        return found


class Reader:
    """It reads each file once."""

    def __init__(self, skipped: Collection[str] = ()) -> None:
        self._skipped, self._known = skipped, dict[tuple[str, bytes], Code]()

    def __call__(self, file: File) -> Code:
        key = file.suffix, file.read()
        if key not in self._known:
            self._known[key] = self._read(file)
        return self._known[key]

    def names_used(self, files: Iterable[File]) -> set[str]:
        """Of the files that some code imports or names, each without its folder."""
        texts = set[str]()
        for file in files:
            if file.suffix in CODE:
                outline = self(file).outline
                texts |= outline.texts | {f"{module}.py" for module in outline.imports}
            elif file.parts[-1] == MANIFEST:
                texts.update(re.split(r"[\s,'\"\[\]]+", file.read().decode(errors="replace")))
        return {text.replace("\\", "/").rpartition("/")[2] for text in texts}

    def _read(self, file: File) -> Code:
        code, sources = Code(), list[str | bytes]([file.read()])
        if file.suffix == ".ipynb":
            try:
                book = code.notebook = read_notebook(file.parts[-1], file.read(), self._skipped)
            except Refused as error:
                return Code(may_hide_a_class=True, damage=error)
            sources = list(book.cells.values())
        for source in sources:
            if tree := parsed(source):
                code.trees.append(tree)
            else:
                text = source if isinstance(source, str) else source.decode(errors="replace")
                code.may_hide_a_class |= bool(
                    re.search(r"(?m)^[ \t\ufeff]*class\s", text.replace("\r", "\n"))
                )
        return code


class Classes:
    """Those of all a submission's code. A base is known only by its name."""

    def __init__(self, code: Sequence[Code]) -> None:
        classes = [each for one in code for each in one.classes]
        nodes = (node for one in code for tree in one.trees for node in _run_on_loading(tree, True))
        imports = (node for node in nodes if isinstance(node, ast.ImportFrom))
        self._renamed = {e.asname: e.name for node in imports for e in node.names if e.asname}
        own = {each.name for each in classes} | _MIXED_IN
        # A base from elsewhere may be a bot that the teacher shares with everyone.
        self._foreign = {each for each in classes if _decides(each) and self._bases(each) - own}
        known = {"Bot", "BatchBot", *strategies.__all__, *(each.name for each in self._foreign)}
        self._bots = self._heirs(classes, known)
        self._deciding = self._heirs(
            classes, {*strategies.__all__, *(e.name for e in classes if _decides(e))}
        )

    def bots_in(self, code: Code) -> tuple[list[str], list[str]]:
        """Name the bots that would play, and those that are passed over as their base classes.

        A class that is unfinished or private is in neither list.
        """
        able = [
            each
            for each in code.classes
            if (self._bases(each) & self._bots or each in self._foreign)
            and (_decides(each) or self._bases(each) & self._deciding)
            and not (each.name.startswith("_") or _is_abstract(each))
        ]
        bases = {name for each in able for name in self._bases(each) - {each.name}}
        playing = [each.name for each in able if each.name not in bases]
        return playing, [each.name for each in able if each.name in bases]

    def has_a_near_bot(self, code: Code) -> bool:
        """Such as one that does not inherit from `Bot`, or has misspelt `decide`."""
        return any(_decides(each) or self._bases(each) & self._bots for each in code.classes)

    def _bases(self, definition: ast.ClassDef) -> set[str]:
        bases = (
            getattr(each, "value", each) if isinstance(each, ast.Subscript) else each
            for each in definition.bases
        )
        names = {getattr(base, "attr", None) or getattr(base, "id", "") for base in bases}
        return {self._renamed.get(name, name) for name in names}

    def _heirs(self, classes: Sequence[ast.ClassDef], names: set[str]) -> set[str]:
        """These names, and those of the classes that inherit from them."""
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
    """The statements. Unless it `is_main`, not those under `if __name__ == "__main__":`."""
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


def _decides(definition: ast.ClassDef) -> bool:
    named = (n for each in definition.body for n in (each, *getattr(each, "targets", ())))
    return any(
        getattr(n, "name", getattr(n, "id", "")) in ("decide", "decide_batch") for n in named
    )


def _is_abstract(definition: ast.ClassDef) -> bool:
    methods = (each for each in definition.body if isinstance(each, ast.FunctionDef))
    marks = (mark for method in methods for mark in method.decorator_list)
    return any(getattr(mark, "attr", getattr(mark, "id", "")) == "abstractmethod" for mark in marks)
