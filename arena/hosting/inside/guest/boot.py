"""While the guest is built, this stands in for `encodings`, the first module that Python imports.

Python's own import lists folders and reads their dates. Those differ from machine to machine, and
would leave another memory behind, in which the same work takes other fuel. This only opens files.
"""

import _frozen_importlib_external as machinery
import io
import sys

_ROOTS = ["/python", "/world", "/0", "/bundled"]
"""In these folders, componentize-py puts the library, its bindings, our code and its helpers."""


class _Loader(machinery.SourceFileLoader):
    def get_code(self, name: str | None) -> "Any":
        """Compile the module from its source, without looking for cached bytecode or a date."""
        with io.FileIO(self.path) as file:
            source = file.read()
        return compile(source, self.path, "exec", dont_inherit=True)


class _Finder:
    @staticmethod
    def find_spec(name: str, path: "Any" = None, target: object = None) -> "Any":
        """Find a module by trying to open each file that it could be, so no folder is listed."""
        last = name.rpartition(".")[2]
        for folder in path or _ROOTS:
            for file in (f"{folder}/{last}/__init__.py", f"{folder}/{last}.py"):
                try:
                    io.FileIO(file).close()
                except OSError:
                    continue
                return machinery.spec_from_file_location(name, file, loader=_Loader(name, file))
        return None


TYPE_CHECKING = False  # Nothing can be imported yet.
if TYPE_CHECKING:
    from typing import Any

if __name__ == "encodings":
    sys.meta_path[-1] = _Finder
    del sys.modules["encodings"]
    __import__("encodings")
