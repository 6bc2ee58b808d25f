"""The failing statements of a notebook that are passed over, since they cannot change its bot."""

import ast
import builtins
import sys
from collections.abc import Callable, Iterator
from traceback import walk_tb
from types import ModuleType
from typing import Any, NoReturn

REMARK = "arena_remark"
"""The attribute of a notebook's error that names what else in the notebook may explain it."""

_HANDLER = "try:\n    pass\nexcept Exception:\n    if not _arena_passes_over({}):\n        raise"
_SIMPLE = (ast.Import, ast.ImportFrom, ast.Assert, ast.Raise, ast.Expr, ast.Assign, ast.AnnAssign)
_PRINTS = ("print", "display")
_HARMLESS = vars(builtins).keys() - {"setattr", "delattr", "exec", "eval", "next"}


class Unavailable(RuntimeError):
    """A call that would play games, read the keyboard or run a shell command."""


def unavailable(what: str) -> Callable[..., NoReturn]:
    def refuse(*_: object, **__: object) -> NoReturn:
        raise Unavailable(f"{what} cannot run in a submission")

    vars(refuse)["is_unavailable"] = True
    return refuse


def why_unset(error: BaseException) -> BaseException | None:
    """If it is for want of a name that a passed-over statement sets, what that statement raised."""
    frames = [frame for frame, _ in walk_tb(error.__traceback__)]
    helper = frames[-1].f_builtins.get("_arena_passes_over") if frames else None
    guard = getattr(helper, "__self__", None)
    if isinstance(error, NameError) and isinstance(guard, Guard):
        return guard.unset.get(str(error.name))
    return None


def is_arenas_doing(error: BaseException) -> bool:
    """Whether it comes of something that a submission lacks, but that its author may have had."""
    if isinstance(error, Unavailable | ImportError | OSError | MemoryError):
        return True
    return why_unset(error) is not None


class Guard:
    def __init__(self, names: dict[str, Any], tell: Callable[[str], None]) -> None:
        """`names` are the notebook's. `tell` hears of each statement that is passed over."""
        self._names, self._tell, self._statements = names, tell, list[Any]()
        self.helpers = {"_arena_passes_over": self._passes_over}
        self.unset = dict[str, BaseException]()
        """The names that those statements would have set, each with the cause."""
        self.line = 0
        """That of the statement that is being told of."""

    def guarded(self, block: Any, is_meant_to_fail: bool = False) -> Any:
        """Not within a function, a class, a `try` or a `while`, which might then never end.

        In code that `is_meant_to_fail`, an `assert` or a `raise` is not passed over either.
        """
        for part in ("body", "orelse"):
            statements = (e for node in getattr(block, part, ()) for e in _one_import_each(node))
            vars(block)[part] = [self._guarded(node, is_meant_to_fail) for node in statements]
        return block

    def _guarded(self, node: ast.stmt, is_meant_to_fail: bool) -> Any:
        if isinstance(node, ast.If | ast.For | ast.With):
            return self.guarded(node, is_meant_to_fail)
        if not isinstance(node, _SIMPLE):
            return node
        if is_meant_to_fail and isinstance(node, ast.Assert | ast.Raise):
            return node
        wrapper: Any = ast.parse(_HANDLER.format(len(self._statements))).body[0]
        for each in ast.walk(wrapper):
            ast.copy_location(each, node)
        self._statements.append(node)
        wrapper.body = [node]
        return wrapper

    def _passes_over(self, number: int) -> bool:
        node, error = self._statements[number], sys.exc_info()[1]
        assert error
        if isinstance(node, ast.Import | ast.ImportFrom):
            passes = _is_missing(node, error)
        else:
            passes = isinstance(node, ast.Assert | ast.Raise) or self._is_idle(node, error)
        if not passes or not self._names.keys().isdisjoint(_names_set_by(node)):
            return False
        self.unset |= dict.fromkeys(_names_set_by(node), why_unset(error) or error)
        self.line = node.lineno
        self._tell(f"{type(error).__name__}: {error}".removesuffix(": "))
        self.line = 0
        if isinstance(error, NameError) and isinstance(node, ast.Expr | ast.Assign):
            self._work_out_arguments(node.value)
        return True

    def _is_idle(self, node: Any, error: BaseException) -> bool:
        """Whether it failed at a call that cannot run, and would have changed nothing."""
        targets = getattr(node, "targets", [node.target] if hasattr(node, "target") else [])
        changed = [
            n for t in targets for n in ast.walk(t) if isinstance(n, ast.Attribute | ast.Subscript)
        ]
        if not self._failed_by_itself(error) or not all(map(self._cannot_run, changed)):
            return False
        is_printed = isinstance(node.value, ast.Call) and _dotted(node.value.func) in _PRINTS
        return is_printed or all(
            self._is_harmless(c, bool(targets)) for c in self._calls(node.value)
        )

    def _failed_by_itself(self, error: BaseException) -> bool:
        """A function that fails may have done half its work."""
        frames = [frame for frame, _ in walk_tb(error.__traceback__)]
        is_own = all(f.f_code.co_name[0] == "<" or f.f_globals is globals() for f in frames)
        is_unset = isinstance(error, NameError) and self._is_unset(str(error.name))
        return is_own and (is_unset or isinstance(error, Unavailable))

    def _calls(self, node: ast.AST) -> Iterator[ast.Call]:
        """Those that could have run."""
        if not self._cannot_run(node):
            if isinstance(node, ast.Call):
                yield node
            for child in ast.iter_child_nodes(node):
                yield from self._calls(child)

    def _is_harmless(self, call: ast.Call, sets_a_name: bool) -> bool:
        root = _dotted(call.func).partition(".")[0]
        if root in self._names:
            return sets_a_name and isinstance(self._names[root], ModuleType)
        return root in _HARMLESS

    def _cannot_run(self, node: ast.AST) -> bool:
        """Whether it begins with something unavailable or unset, like `arena.duel(a, b).winner`."""
        *_, first = chain = list(_chain(node))
        if not isinstance(first, ast.Name):
            return False
        found = self._names.get(first.id, self._names["__builtins__"].get(first.id))
        for link in reversed(chain[:-1]):
            if isinstance(link, ast.Call) and first.id == "get_ipython" and link.func is first:
                found = found()
            elif isinstance(link, ast.Attribute):
                found = getattr(found, link.attr, None)
            else:
                break
        return self._is_unset(first.id) or getattr(found, "is_unavailable", None) is True

    def _is_unset(self, name: str) -> bool:
        """After `from missing import *`, any unknown name may be."""
        is_unknown = name not in self._names and name not in self._names["__builtins__"]
        return is_unknown and not self.unset.keys().isdisjoint((name, "*"))

    def _work_out_arguments(self, node: ast.expr) -> None:
        """Python gave up `plt.plot(train())` at `plt`, but its author's bot was trained."""
        calls = (each for each in _chain(node) if isinstance(each, ast.Call))
        for call in reversed(list(calls)) if self._cannot_run(node) else ():
            for argument in (*call.args, *(each.value for each in call.keywords)):
                whole = ast.copy_location(ast.Tuple([argument], ast.Load()), argument)
                file = sys._getframe(2).f_code.co_filename
                try:
                    eval(compile(ast.Expression(whole), file, "eval"), self._names)
                except (NameError, Unavailable) as error:
                    if not self._failed_by_itself(error):
                        raise


def _one_import_each(node: ast.stmt) -> list[ast.stmt]:
    if isinstance(node, ast.Import):
        return [ast.copy_location(ast.Import([each]), node) for each in node.names]
    return [node]


def _is_missing(node: ast.Import | ast.ImportFrom, error: BaseException) -> bool:
    """The very module, and not one that it imports in its turn."""
    module = node.names[0].name if isinstance(node, ast.Import) else node.module
    return isinstance(error, ModuleNotFoundError) and f"{module}.".startswith(f"{error.name}.")


def _names_set_by(node: ast.stmt) -> set[str]:
    if isinstance(node, ast.Import | ast.ImportFrom):
        return {(each.asname or each.name).partition(".")[0] for each in node.names}
    targets = [*getattr(node, "targets", ()), *filter(None, [getattr(node, "target", None)])]
    names = (each for target in targets for each in ast.walk(target) if isinstance(each, ast.Name))
    return {each.id for each in names if isinstance(each.ctx, ast.Store)} - {"_"}


def _chain(node: ast.AST) -> Iterator[ast.AST]:
    """From `a.b(1)[2]` down to `a`."""
    yield node
    if isinstance(node, ast.Attribute | ast.Subscript | ast.Call):
        yield from _chain(node.func if isinstance(node, ast.Call) else node.value)


def _dotted(node: ast.AST) -> str:
    """Empty unless it is a name, with or without dots."""
    if isinstance(node, ast.Attribute) and _dotted(node.value):
        return f"{_dotted(node.value)}.{node.attr}"
    return node.id if isinstance(node, ast.Name) else ""
