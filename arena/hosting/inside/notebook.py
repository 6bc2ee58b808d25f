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
import shlex
import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from types import ModuleType, SimpleNamespace
from typing import Any

from arena.hosting.inside.passing_over import Guard, unavailable

SKIP_MARK = "# arena: skip"
HEADING = "# arena: cell "
"""Then comes its number, and perhaps ` timeit`."""
CELL_NAME = r'([^/\\"]+), cell (\d+)'
"""How a cell's name ends where a traceback has a file's."""

_PLAYS_GAMES = ("run", "load", "duel", "evaluate", "check", "review", "tune")
_OPENS_WINDOWS = ("tkinter", "turtle", "pygame", "webbrowser")
_CHANGES_NOTHING = {
    *("matplotlib", "load_ext", "reload_ext", "autoreload", "config"),
    *("pinfo", "pinfo2", "who", "whos"),
}


def run(package: str, starter: str, main: str, home: str) -> tuple[ModuleType, list[str]]:
    """The notebook as a module, and what was passed over. Both paths start beside `starter`."""
    root, parts = os.path.dirname(os.path.abspath(starter)), main.split("/")
    for depth in range(len(parts)):
        sys.path.insert(0, os.path.join(root, *parts[:depth]))
    os.chdir(os.path.join(root, home))
    module = sys.modules[f"{package}.notebook"] = ModuleType(f"{package}.notebook")
    module.__file__, passed_over = os.path.join(root, *parts), list[str]()
    with _nobody_at_the_keyboard():
        _Shell(vars(module), passed_over).run_notebook(module.__file__)
    return module, list(dict.fromkeys(passed_over))


class _Shell:
    """What `get_ipython()` gives. IPython writes its own commands as calls of these methods."""

    def __init__(self, names: dict[str, Any], passed_over: list[str]) -> None:
        self._names, self._passed_over, self._flags = names, passed_over, 0
        self._guard = Guard(names, self._tell)
        given = {"display": print, "get_ipython": lambda: self}
        names["__builtins__"] = vars(builtins) | given | self._guard.helpers

    def run_notebook(self, path: str) -> None:
        with open(f"{path}.py", encoding="utf-8") as file:
            _, *parts = re.split(rf"(?m)^{HEADING}(\d+)( timeit)?\n", file.read())
        for number, is_timed, code in zip(parts[::3], parts[1::3], parts[2::3]):
            (self._copy() if is_timed else self)._run(code, f"{path}, cell {number}")

    getoutput = staticmethod(unavailable("A shell command"))

    def system(self, command: str) -> None:
        self._tell(f"!{command}: shell lines are not run")

    def rewrite(self, name: str) -> None:
        """Arena's own. An import writes each file before any cell runs."""
        raise RuntimeError(f"%%writefile cannot change {name} after an earlier cell has used it")

    def run_line_magic(self, name: str, line: str) -> None:
        if name == "run":
            self._run_file(shlex.split(line.replace("\\", "/"), comments=True))
        elif name == "timeit":
            code = re.sub(r"^(-[nrp] ?\d+ +|-[tcqo] +)*", "", line)
            self._copy()._run(code, "%timeit")
        elif name == "cd" and os.path.isdir(line.strip("'\" ")):
            os.chdir(line.strip("'\" "))
        elif name in ("env", "set_env") and (found := re.fullmatch(r"(\w+)[= ]+(.*)", line)):
            os.environ[found[1]] = found[2]
        elif name not in _CHANGES_NOTHING:
            self._tell(f"%{name} is not run")

    def run_cell_magic(self, name: str, line: str, cell: str) -> None:
        self._tell(f"a %%{name} cell is not run")

    def _run_file(self, words: list[str]) -> None:
        """A script has names of its own, which then become the notebook's."""
        name = next((word for word in words if not word.startswith("-")), "")
        path = os.path.abspath(name if name.lower().endswith((".py", ".ipynb")) else f"{name}.py")
        if path.lower().endswith(".ipynb"):
            self.run_notebook(path)
            return
        given = self._names if "-i" in words else {}
        shell = _Shell(given | {"__name__": "__main__", "__file__": path}, self._passed_over)
        with open(path, encoding="utf-8-sig", errors="replace") as file:
            shell._run(file.read(), path)
        self._names |= {key: each for key, each in shell._names.items() if key[:2] != "__"}

    def _copy(self) -> "_Shell":
        """The names that timed code sets are forgotten."""
        shell = _Shell(dict(self._names), self._passed_over)
        shell._guard.unset |= self._guard.unset
        return shell

    def _run(self, code: str, name: str) -> None:
        linecache.cache[name] = len(code), None, code.splitlines(keepends=True), name
        tree = ast.parse(code, name)
        for node in ast.walk(tree):
            match node:
                case ast.Compare(left=ast.Name(id="__name__")):
                    node.left = ast.copy_location(ast.Constant("__main__"), node.left)
        for node in list(tree.body):
            if isinstance(node, ast.ImportFrom) and node.module == "__future__":
                tree.body.remove(node)  # It holds for the later cells too.
                self._flags |= sum(getattr(__future__, n.name).compiler_flag for n in node.names)
        exec(compile(self._guard.guarded(tree), name, "exec", self._flags, True), self._names)

    def _tell(self, what: str) -> None:
        """With the line of the notebook that is running."""
        frame: Any = sys._getframe()
        while frame.f_back and not re.search(f"{CELL_NAME}$", frame.f_code.co_filename):
            frame = frame.f_back
        line = self._guard.line or frame.f_lineno
        self._passed_over.append(
            f"{os.path.basename(frame.f_code.co_filename)}, line {line}: {what}"
        )


@contextmanager
def _nobody_at_the_keyboard() -> Iterator[None]:
    """Nor at the screen. Afterwards all is as it was, since this may be Arena's own process."""
    keyboard = unavailable("Reading the keyboard")
    changes: list[tuple[Any, dict[str, Any]]] = [
        (vars(sys.modules["arena"]), {n: unavailable(f"arena.{n}") for n in _PLAYS_GAMES}),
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
