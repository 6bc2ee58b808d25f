"""Passing over the failing statements of a notebook that cannot change its bot."""

import ast
import builtins
import sys
from collections.abc import Callable, Iterator
from traceback import walk_tb
from types import ModuleType
from typing import Any, NoReturn

from arena.hosting.inside.tracebacks import UNSET_NAMES, why_unset

_HANDLER = "try:\n    pass\nexcept Exception:\n    if not _arena_passes_over({}):\n        raise"
_SIMPLE = (ast.Import, ast.ImportFrom, ast.Assert, ast.Raise, ast.Expr, ast.Assign, ast.AnnAssign)
_PRINTS = ("print", "display")
_HARMLESS = vars(builtins).keys() - {"setattr", "delattr", "exec", "eval", "next"}


class Unavailable(RuntimeError):
    """Raised by a call that would play games, read the keyboard or run a shell command."""


def unavailable(what: str) -> Callable[..., NoReturn]:
    """Return a function that raises `Unavailable`, to stand in for the one that `what` names."""

    def refuse(*_: object, **__: object) -> NoReturn:
        raise Unavailable(f"{what} cannot run in a submission")

    vars(refuse)["is_unavailable"] = True
    return refuse


def is_arenas_doing(error: BaseException) -> bool:
    """Whether an error comes of something that a submission lacks, but its author may have had."""
    if isinstance(error, Unavailable | ImportError | OSError | MemoryError):
        return True
    return why_unset(error) is not None


class Guard:
    """Wraps a notebook's statements in handlers, which pass over those that fail harmlessly."""

    def __init__(self, names: dict[str, Any], tell: Callable[[str], None]) -> None:
        """Guard a notebook whose globals are `names`. `tell` hears of all that is passed over."""
        self._names = names
        self._tell = tell
        self._statements: list[Any] = []
        self.unset: dict[str, BaseException] = {}
        """This maps each name that a passed-over statement would have set to what it raised."""
        self.helpers = {"_arena_passes_over": self._passes_over, UNSET_NAMES: self.unset}
        """These must be among the notebook's builtins."""
        self.line = 0
        """This is the line of the statement that `tell` is hearing of, and otherwise 0."""
        self.is_strict = False
        """Unless this is set, any failure of an `assert` or a `raise` is passed over."""

    def guarded(self, block: Any, is_meant_to_fail: bool = False) -> Any:
        """Wrap each simple statement of a block in a handler, and return the block.

        Nothing is wrapped within a function, a class, a `try` or a `while`, which might then never
        end. In code that `is_meant_to_fail`, an `assert` or a `raise` is not wrapped either.
        """
        for part in ("body", "orelse"):
            statements = []
            for node in getattr(block, part, ()):
                statements += _one_import_each(node)
            vars(block)[part] = [
                self._guarded_statement(node, is_meant_to_fail) for node in statements
            ]
        return block

    def _guarded_statement(self, node: ast.stmt, is_meant_to_fail: bool) -> Any:
        """Return the statement in a `try` whose handler asks `_passes_over`, if it is simple.

        An `if`, a `for` or a `with` gets its inner statements wrapped. Any other stays as it is.
        """
        if isinstance(node, ast.If | ast.For | ast.With):
            return self.guarded(node, is_meant_to_fail)
        if not isinstance(node, _SIMPLE):
            return node
        if is_meant_to_fail and isinstance(node, ast.Assert | ast.Raise):
            return node
        wrapper: Any = ast.parse(_HANDLER.format(len(self._statements))).body[0]
        for part in ast.walk(wrapper):
            ast.copy_location(part, node)
        self._statements.append(node)
        wrapper.body = [node]
        return wrapper

    def _passes_over(self, number: int) -> bool:
        """Decide whether to pass over the statement that has just failed, and if so record it."""
        node = self._statements[number]
        error = sys.exc_info()[1]
        assert error
        if not self._may_pass_over(node, error):
            return False
        names = _names_set_by(node)
        if not self._names.keys().isdisjoint(names):  # An older value would stay in force.
            return False
        self.unset |= dict.fromkeys(names, why_unset(error) or error)
        self.line = node.lineno
        self._tell(f"{type(error).__name__}: {error}".removesuffix(": "))
        self.line = 0
        if isinstance(error, NameError) and isinstance(node, ast.Expr | ast.Assign):
            self._work_out_arguments(node.value)
        if isinstance(error, NameError) and isinstance(node, ast.Assert) and self.is_strict:
            self._work_out_arguments(_first_operand(node.test))
        return True

    def _may_pass_over(self, node: ast.stmt, error: BaseException) -> bool:
        """Whether a statement that raised this error can be left out without changing the bot."""
        if isinstance(node, ast.Import | ast.ImportFrom):
            return _is_missing(node, error)
        if isinstance(node, ast.Assert | ast.Raise):
            return not self.is_strict or self._leaves_no_work_undone(node, error)
        return self._is_idle(node, error)

    def _leaves_no_work_undone(self, node: ast.Assert | ast.Raise, error: BaseException) -> bool:
        """Whether a failed `assert` or a `raise` has run to its end, or had nothing to change."""
        if _came_from_a_function(error):
            return False
        if isinstance(node, ast.Raise) or isinstance(error, AssertionError):
            return True
        for part in ast.walk(node.test):
            if isinstance(part, ast.NamedExpr):
                return False
        calls = self._runnable_calls(node.test)
        return all(self._is_harmless(call, sets_a_name=False) for call in calls)

    def _is_idle(self, node: Any, error: BaseException) -> bool:
        """Whether a statement failed at a call that cannot run, and would have changed nothing."""
        if not self._failed_by_itself(error):
            return False
        targets = _targets_of(node)
        for target in targets:
            for part in ast.walk(target):
                changes_an_object = isinstance(part, ast.Attribute | ast.Subscript)
                if changes_an_object and not self._cannot_run(part):
                    return False
        if isinstance(node.value, ast.Call) and _dotted(node.value.func) in _PRINTS:
            return True
        calls = self._runnable_calls(node.value)
        return all(self._is_harmless(call, sets_a_name=bool(targets)) for call in calls)

    def _failed_by_itself(self, error: BaseException) -> bool:
        """Whether the statement itself met something unset or unavailable.

        It does not count if a function that it called did, since that may have done half its work.
        """
        if _came_from_a_function(error):
            return False
        if isinstance(error, NameError) and self._is_unset(str(error.name)):
            return True
        return isinstance(error, Unavailable)

    def _runnable_calls(self, node: ast.AST) -> Iterator[ast.Call]:
        """Yield the calls within an expression that could have run."""
        if not self._cannot_run(node):
            if isinstance(node, ast.Call):
                yield node
            for child in ast.iter_child_nodes(node):
                yield from self._runnable_calls(child)

    def _is_harmless(self, call: ast.Call, sets_a_name: bool) -> bool:
        """Whether a call can be left out without changing anything.

        That holds for most builtins, and for a module's function if the statement `sets_a_name`,
        since it is then taken to be called only for its value.
        """
        root = _dotted(call.func).partition(".")[0]
        if root in self._names:
            return sets_a_name and isinstance(self._names[root], ModuleType)
        return root in _HARMLESS

    def _cannot_run(self, node: ast.AST) -> bool:
        """Whether an expression begins with something unavailable or unset.

        An example is `arena.duel(a, b).winner`.
        """
        first, *links = reversed(list(_chain(node)))
        if not isinstance(first, ast.Name):
            return False
        value = self._names.get(first.id, self._names["__builtins__"].get(first.id))
        for link in links:
            if isinstance(link, ast.Call) and first.id == "get_ipython" and link.func is first:
                value = value()
            elif isinstance(link, ast.Attribute):
                value = getattr(value, link.attr, None)
            else:
                break
        return self._is_unset(first.id) or getattr(value, "is_unavailable", None) is True

    def _is_unset(self, name: str) -> bool:
        """Whether a name is missing because a statement was passed over.

        After `from missing import *`, that may hold for any unknown name.
        """
        if name in self._names or name in self._names["__builtins__"]:
            return False
        return name in self.unset or "*" in self.unset

    def _work_out_arguments(self, node: ast.expr) -> None:
        """Evaluate the arguments of the calls that Python gave up before it came to them.

        Python gives up `plt.plot(train())` at `plt`, but its author's bot was trained.
        """
        if not self._cannot_run(node):
            return
        file = sys._getframe(2).f_code.co_filename  # That frame is the cell's.
        calls = [link for link in _chain(node) if isinstance(link, ast.Call)]
        for call in reversed(calls):
            keyword_values = [keyword.value for keyword in call.keywords]
            for argument in call.args + keyword_values:
                # A starred argument is an expression only within a tuple.
                in_tuple = ast.copy_location(ast.Tuple([argument], ast.Load()), argument)
                try:
                    eval(compile(ast.Expression(in_tuple), file, "eval"), self._names)
                except (NameError, Unavailable) as error:
                    if not self._failed_by_itself(error):
                        raise


def _came_from_a_function(error: BaseException) -> bool:
    """Whether an error arose in a function that the statement called, and not in the statement."""
    for frame, _ in walk_tb(error.__traceback__):
        is_named_function = not frame.f_code.co_name.startswith("<")
        if is_named_function and frame.f_globals is not globals():
            return True
    return False


def _first_operand(test: ast.expr) -> ast.expr:
    """Return the part of a condition that Python works out first, such as `a()` in `a() > 1`."""
    match test:
        case ast.Compare(left=first) | ast.UnaryOp(operand=first) | ast.BoolOp(values=[first, *_]):
            return _first_operand(first)
    return test


def _one_import_each(node: ast.stmt) -> list[ast.stmt]:
    """Split `import a, b` into a statement for each module. Leave any other statement whole."""
    if isinstance(node, ast.Import):
        return [ast.copy_location(ast.Import([alias]), node) for alias in node.names]
    return [node]


def _is_missing(node: ast.Import | ast.ImportFrom, error: BaseException) -> bool:
    """Whether the imported module itself is missing, and not one that it imports in its turn."""
    module = node.names[0].name if isinstance(node, ast.Import) else node.module
    return isinstance(error, ModuleNotFoundError) and f"{module}.".startswith(f"{error.name}.")


def _names_set_by(node: ast.stmt) -> set[str]:
    """Return the names that an import or an assignment sets. The name `_` does not count."""
    if isinstance(node, ast.Import | ast.ImportFrom):
        return {(alias.asname or alias.name).partition(".")[0] for alias in node.names}
    names = set()
    for target in _targets_of(node):
        for part in ast.walk(target):
            if isinstance(part, ast.Name) and isinstance(part.ctx, ast.Store):
                names.add(part.id)
    return names - {"_"}


def _targets_of(node: ast.stmt) -> list[ast.expr]:
    """Return what a simple statement assigns to."""
    if isinstance(node, ast.Assign):
        return node.targets
    if isinstance(node, ast.AnnAssign):
        return [node.target]
    return []


def _chain(node: ast.AST) -> Iterator[ast.AST]:
    """Yield an expression and what it is built on: `a.b(1)[2]`, `a.b(1)`, `a.b` and `a`."""
    yield node
    if isinstance(node, ast.Call):
        yield from _chain(node.func)
    elif isinstance(node, ast.Attribute | ast.Subscript):
        yield from _chain(node.value)


def _dotted(node: ast.AST) -> str:
    """Return the text of a name such as `a` or `a.b`, or "" for any other expression."""
    if isinstance(node, ast.Attribute) and _dotted(node.value):
        return f"{_dotted(node.value)}.{node.attr}"
    return node.id if isinstance(node, ast.Name) else ""
