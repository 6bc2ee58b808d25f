"""Running an imported notebook, cell by cell. Stored code calls `run`, so it stays where it is.

An import keeps `bot.ipynb` as `bot.ipynb.py`: its cells as Python, each under a heading.
"""

import __future__

import ast
import builtins
import getpass
import linecache
import os
import re
import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from traceback import walk_tb
from types import ModuleType, SimpleNamespace
from typing import Any

from arena.hosting.inside.magics import capturing, script_of, split_options, words_of
from arena.hosting.inside.notebook_marks import (
    CELL_NAME,
    HEADING,
    MAY_FAIL,
    SKIP_MARK,
    STRICT,
    TIMED,
)
from arena.hosting.inside.passing_over import Guard, is_arenas_doing, unavailable
from arena.hosting.inside.tracebacks import REMARK, why_unset

__all__ = ["CELL_NAME", "HEADING", "MAY_FAIL", "SKIP_MARK", "TIMED", "run"]

_PLAYS_GAMES = ("run", "load", "duel", "evaluate", "check", "review", "tune")
_OPENS_WINDOWS = ("tkinter", "turtle", "pygame", "webbrowser")
_CHANGES_NOTHING = {
    *("matplotlib", "load_ext", "reload_ext", "autoreload", "config"),
    *("pinfo", "pinfo2", "who", "whos"),
}
_SOMETHING_IS_MISSING = (NameError, AttributeError, TypeError, ImportError, OSError)
"""These errors can follow when a command has not made its name, its value or its file."""


def run(package: str, starter: str, main: str, home: str) -> tuple[ModuleType, list[str]]:
    """Run a notebook, and return it as a module, with a list of what was passed over.

    `main` is the notebook's path, and `home` is the folder to run it in. Both are relative to the
    folder of the file `starter`.
    """
    root = os.path.dirname(os.path.abspath(starter))
    parts = main.split("/")
    for depth in range(len(parts)):
        sys.path.insert(0, os.path.join(root, *parts[:depth]))
    os.chdir(os.path.join(root, home))
    module = sys.modules[f"{package}.notebook"] = ModuleType(f"{package}.notebook")
    module.__file__ = os.path.join(root, *parts)
    passed_over: list[str] = []
    not_run: list[str] = []
    with _nobody_at_the_keyboard():
        try:
            _Shell(vars(module), passed_over, not_run).run_notebook(module.__file__)
        except _SOMETHING_IS_MISSING as error:
            if not_run and not why_unset(error):
                vars(error).setdefault(REMARK, f"earlier, at {not_run[-1]}")
            raise
    return module, list(dict.fromkeys(passed_over))


class _Shell:
    """Runs cells, and is what `get_ipython()` returns in them.

    IPython writes its own commands as calls of these methods.
    """

    def __init__(self, names: dict[str, Any], passed_over: list[str], not_run: list[str]) -> None:
        """Make a shell whose cells have `names` as their globals.

        All that is skipped is added to `passed_over`. Magics and shell lines go in `not_run` too.
        """
        self._names = names
        self._future_flags = 0
        self._passed_over = passed_over
        self._not_run = not_run
        self._guard = Guard(names, self._tell)
        given = {"display": print, "get_ipython": lambda: self}
        names["__builtins__"] = vars(builtins) | given | self._guard.helpers

    def run_notebook(self, path: str) -> None:
        """Run the cells of the notebook at `path`, which are stored as Python in `path`.py.

        The words after the number in a cell's heading are its marks, which say how to run it.
        """
        with open(f"{path}.py", encoding="utf-8") as file:
            _, *parts = re.split(rf"(?m)^{HEADING}(\d+)((?: \S+)*)\n", file.read())
        for number, words, code in zip(parts[::3], parts[1::3], parts[2::3]):
            marks = words.split()
            name = f"{path}, cell {number}"
            if STRICT in marks:
                self._guard.is_strict = True
            shell = self._copy() if TIMED in marks else self
            with capturing(marks, self._names):
                if MAY_FAIL in marks:
                    shell._run_until_it_fails(code, name)
                else:
                    shell._run(code, name)

    getoutput = staticmethod(unavailable("A shell command"))

    def system(self, command: str) -> None:
        """Record that a `!command` line is not run. IPython would give it to a shell."""
        self._tell_not_run(f"!{command}: shell lines are not run")

    def rewrite(self, name: str) -> None:
        """Refuse a `%%writefile` that would change a file which an earlier cell has used.

        This method is Arena's own, not IPython's. An import writes each file before any cell runs.
        """
        raise RuntimeError(f"%%writefile cannot change {name} after an earlier cell has used it")

    def run_line_magic(self, name: str, line: str) -> None:
        """Carry out a `%name` line if Arena can, and otherwise record that it is not run.

        A magic that cannot change the bot, such as `%matplotlib`, is skipped in silence.
        """
        if name == "run":  # Earlier imports stored this, and their scripts get no arguments.
            words = words_of(line)
            file = next((word for word in words if not word.startswith("-")), "")
            self._run_file(file, shares_names="-i" in words, may_exit=False)
        elif name == "timeit":
            options, code = split_options(name, line)
            self._copy()._run(code, "%timeit")
            if re.search(r"-[tcq]*[ov]", "".join(options)):
                self._tell_not_run("%timeit gives no timings")
        elif name == "cd" and os.path.isdir(line.strip("'\" ")):
            os.chdir(line.strip("'\" "))
        elif name in ("env", "set_env") and (setting := re.fullmatch(r"(\w+)[= ]+(.*)", line)):
            os.environ[setting[1]] = setting[2]
        elif name not in _CHANGES_NOTHING:
            self._tell_not_run(f"%{name} is not run")

    def run_cell_magic(self, name: str, line: str, cell: str) -> None:
        self._tell_not_run(f"a %%{name} cell is not run")

    def run_script(self, line: str) -> None:
        """Run the script of a `%run` line with its arguments, as IPython does.

        `arena import` writes a call of this method in place of the line.
        """
        arguments, shares_names = script_of(line)
        earlier = sys.argv
        sys.argv = arguments
        try:
            self._run_file(arguments[0], shares_names, may_exit=True)
        finally:
            sys.argv = earlier

    def _run_file(self, name: str, shares_names: bool, may_exit: bool) -> None:
        """Run a script or a notebook for `%run`, and give this notebook the names that it sets.

        A script sees this notebook's names only with `shares_names`. With `may_exit`, it may end by
        `sys.exit(0)`.
        """
        if not name.lower().endswith((".py", ".ipynb")):
            name += ".py"
        path = os.path.abspath(name)
        if path.lower().endswith(".ipynb"):
            self.run_notebook(path)
            return
        given = self._names if shares_names else {}
        names = given | {"__name__": "__main__", "__file__": path}
        shell = self._with_names(names)
        with open(path, encoding="utf-8-sig", errors="replace") as file:
            code = file.read()
        try:
            shell._run(code, path)
        except SystemExit as ending:
            if ending.code or not may_exit:
                raise
        self._names |= {key: value for key, value in shell._names.items() if key[:2] != "__"}

    def _copy(self) -> "_Shell":
        """Return a shell with a copy of the names, so that those which timed code sets are lost."""
        shell = self._with_names(dict(self._names))
        shell._guard.unset |= self._guard.unset
        return shell

    def _with_names(self, names: dict[str, Any]) -> "_Shell":
        """Return a shell for the same notebook, whose code has other globals."""
        shell = _Shell(names, self._passed_over, self._not_run)
        shell._guard.is_strict = self._guard.is_strict
        return shell

    def _run_until_it_fails(self, code: str, name: str) -> None:
        """Run a cell that its author expects to fail. As in Jupyter, its failure ends only it."""
        try:
            self._run(code, name, is_meant_to_fail=True)
        except Exception as error:
            if is_arenas_doing(error):
                vars(error)[REMARK] = f"the tag {MAY_FAIL} does not cover what a submission lacks"
                raise
            frames = walk_tb(error.__traceback__)
            lines = [line for frame, line in frames if frame.f_code.co_filename == name]
            line = lines[0] if lines else getattr(error, "lineno", 1)
            self._passed_over.append(
                f"{os.path.basename(name)}, line {line}: the rest of a cell that is tagged "
                f"{MAY_FAIL}, after {type(error).__name__}: {error}".removesuffix(": ")
            )

    def _run(self, code: str, name: str, is_meant_to_fail: bool = False) -> None:
        """Run a cell's code, passing over the statements that fail harmlessly.

        `name` is what tracebacks show in place of a file's name.
        """
        linecache.cache[name] = len(code), None, code.splitlines(keepends=True), name
        tree = ast.parse(code, name)
        _pretend_to_be_main(tree)
        for node in list(tree.body):
            if isinstance(node, ast.ImportFrom) and node.module == "__future__":
                tree.body.remove(node)  # It holds for the later cells too.
                self._future_flags |= sum(
                    getattr(__future__, feature.name).compiler_flag for feature in node.names
                )
        tree = self._guard.guarded(tree, is_meant_to_fail)
        exec(compile(tree, name, "exec", self._future_flags, dont_inherit=True), self._names)

    def _tell_not_run(self, what: str) -> None:
        """Record that a magic or a shell line was not run, which may explain a later error."""
        self._tell(what)
        self._not_run.append(self._passed_over[-1])

    def _tell(self, what: str) -> None:
        """Record something that was passed over, with the cell and the line that are running."""
        frame: Any = sys._getframe()
        while frame.f_back and not re.search(f"{CELL_NAME}$", frame.f_code.co_filename):
            frame = frame.f_back
        line = self._guard.line or frame.f_lineno
        self._passed_over.append(
            f"{os.path.basename(frame.f_code.co_filename)}, line {line}: {what}"
        )


def _pretend_to_be_main(tree: ast.Module) -> None:
    """Make `if __name__ == "__main__"` hold, as it does in Jupyter."""
    for node in ast.walk(tree):
        match node:
            case ast.Compare(left=ast.Name(id="__name__")):
                node.left = ast.copy_location(ast.Constant("__main__"), node.left)


@contextmanager
def _nobody_at_the_keyboard() -> Iterator[None]:
    """Make the keyboard, the screen and the functions that play games unavailable.

    Afterwards all is as it was, since this may be Arena's own process.
    """
    keyboard = unavailable("Reading the keyboard")
    changes: list[tuple[Any, dict[str, Any]]] = [
        (vars(sys.modules["arena"]), {name: unavailable(f"arena.{name}") for name in _PLAYS_GAMES}),
        (vars(builtins), {"input": unavailable("input()"), "breakpoint": keyboard}),
        (vars(getpass), {"getpass": keyboard}),
        (vars(sys), {"stdin": SimpleNamespace(read=keyboard, readline=keyboard, isatty=bool)}),
        (sys.modules, dict.fromkeys((*_OPENS_WINDOWS, "IPython"))),  # They seem to be missing.
        (os.environ, {"MPLBACKEND": "agg"}),
    ]
    with ExitStack() as undo:
        for holder, values in changes:
            for key, value in values.items():
                if key in holder:
                    undo.callback(holder.__setitem__, key, holder[key])
                else:
                    undo.callback(holder.pop, key, None)
                holder[key] = value
        yield
