"""Which modules of the standard library give way to a submission's files of the same name.

An imported submission's folders come first on `sys.path`, as on its author's machine. But Python
never searches for a module that is loaded already, and each isolation has loaded other ones.
"""

import os
import sys

_NEVER_SHADOWED = """
    abc array ast bisect builtins codecs collections contextlib copy copyreg dataclasses datetime
    decimal difflib dis encodings enum errno fnmatch functools gc genericpath heapq importlib
    inspect io itertools json keyword linecache marshal math ntpath numbers opcode operator os
    pathlib pickle pkgutil posix posixpath random re reprlib select site stat string struct sys
    textwrap time token tokenize traceback types typing unicodedata warnings weakref zipimport
"""
"""Arena needs these to run a bot, so they are loaded before it in every isolation."""
_GIVE_WAY = frozenset(
    name for name in sys.stdlib_module_names - set(_NEVER_SHADOWED.split()) if name[0] != "_"
)


def shadowed_modules(submission: str) -> set[str]:
    """Return the names to take out of `sys.modules`, so that imports find the folder's files."""
    module_names: set[str] = set()
    for folder, _, files in os.walk(submission):
        module_names.update(name.removesuffix(".py") for name in files if name.endswith(".py"))
        if "__init__.py" in files and folder != submission:
            module_names.add(os.path.basename(folder))
    shadowed = module_names & _GIVE_WAY
    if not shadowed:
        return shadowed
    submodules = {name for name in sys.modules if name.partition(".")[0] in shadowed}
    return shadowed | submodules
