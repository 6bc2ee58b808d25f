"""The guest has no disk. Python's functions for files ask the host, which serves a fixed few.

So a bot sees the same names, order and dates on every system. Whatever goes round these functions
finds nothing at all.
"""

import builtins
import errno
import io
import os
import stat
import sys
from collections.abc import Callable, Iterator
from typing import Any, NoReturn

_CHANGE_FOLDERS = ("mkdir", "rmdir", "remove", "unlink", "rename", "replace", "link", "symlink")
_CHANGE_FILES = ("chmod", "utime", "truncate")
_MAX_READ_BYTES = 2**20

_ask: Callable[[str, str], str]
_cwd = "/"


def install(ask: Callable[[str, str], str]) -> None:
    """Replace Python's functions for files with ones that read from the host through `ask`.

    This must happen before the import of any module that keeps them under names of its own.
    """
    global _ask
    _ask = ask
    replacements: dict[str, Any] = {
        "stat": _stat,
        "lstat": _stat,
        "listdir": _listdir,
        "scandir": _Scan,
        "getcwd": lambda: _cwd,
        "chdir": _chdir,
        "access": _access,
        "open": _os_open,
    }
    replacements |= dict.fromkeys(_CHANGE_FOLDERS + _CHANGE_FILES, _refuse)
    for module in (os, sys.modules["posix"]):
        vars(module).update(replacements)
    for module in (builtins, io, sys.modules["_io"]):
        vars(module)["open"] = _open
    sqlite: Any = __import__("_sqlite3")
    sqlite.connect = _in_memory(sqlite.connect)


def path_for_host(path: str) -> str:
    """Return a path as it is sent to the host: as text with one character for each byte."""
    return os.fsencode(path).decode("latin-1")


def _absolute(path: Any) -> str:
    return os.path.normpath(os.path.join(_cwd, os.fsdecode(path)))


def _failure(number: int, path: object) -> OSError:
    """Return the `OSError` that the system would raise for this error number and path."""
    if hasattr(path, "__fspath__"):
        path = os.fspath(path)
    return OSError(number, os.strerror(number), path)


def _refuse(path: object, *_: object, **__: object) -> NoReturn:
    """Raise the error of a read-only file system. This stands in for every call that writes."""
    raise _failure(errno.EROFS, path)


def _size(path: Any) -> int:
    """Return a file's size, or -1 for a folder. Raises `FileNotFoundError`."""
    size = _ask("size", path_for_host(_absolute(path)))
    if not size:
        raise _failure(errno.ENOENT, path)
    return int(size)


def _stat(path: Any, **_: object) -> os.stat_result:
    """Stand in for `os.stat`. Everything is read-only, and has the same fixed date."""
    size = _size(path)
    identity = hash(_absolute(path))
    mode = stat.S_IFDIR | 0o555 if size < 0 else stat.S_IFREG | 0o444
    times = dict.fromkeys(("st_atime_ns", "st_mtime_ns", "st_ctime_ns"), 10**18)
    return os.stat_result((mode, identity, 0, 1, 0, 0, max(size, 0), 10**9, 10**9, 10**9), times)


def _access(path: Any, mode: int, **_: object) -> bool:
    """Stand in for `os.access`: whatever exists may be used, but not written to."""
    return not mode & os.W_OK and os.path.exists(path)


def _folder(path: Any) -> str:
    """Return the absolute path of a folder, or raise `OSError` if it is not one."""
    if _size(path) >= 0:
        raise _failure(errno.ENOTDIR, path)
    return _absolute(path)


def _chdir(path: Any) -> None:
    global _cwd
    _cwd = _folder(path)


def _listdir(path: Any = ".") -> list[str]:
    """Stand in for `os.listdir`, by asking the host for the folder's names."""
    listing = _ask("list", path_for_host(_folder(path)))  # A slash follows each name.
    return os.fsdecode(listing.encode("latin-1")).split("/")[:-1]


class _Entry:
    def __init__(self, folder: str, name: str) -> None:
        self.name = name
        self.path = os.path.join(folder, name)

    def __fspath__(self) -> str:
        return self.path

    def stat(self, **_: object) -> os.stat_result:
        return _stat(self)

    def is_dir(self, **_: object) -> bool:
        return _size(self) < 0

    def is_file(self, **_: object) -> bool:
        return _size(self) >= 0

    def is_symlink(self) -> bool:
        return False

    is_junction = is_symlink


class _Scan(Iterator[_Entry]):
    def __init__(self, path: Any = ".") -> None:
        self._entries = iter([_Entry(os.fsdecode(path), name) for name in _listdir(path)])

    def __next__(self) -> _Entry:
        return next(self._entries)

    def __enter__(self) -> "_Scan":
        return self

    def close(self, *_: object) -> None:
        pass

    __exit__ = close


class _File(io.RawIOBase):
    mode = "rb"

    def __init__(self, path: Any) -> None:
        self.name = os.fspath(path)
        self._at = 0
        self._end = _size(path)
        self._path = path_for_host(_absolute(path))
        if self._end < 0:
            raise _failure(errno.EISDIR, path)

    def readable(self) -> bool:
        return True

    seekable = readable

    def seek(self, offset: int, whence: int = 0) -> int:
        origins = (0, self._at, self._end)  # These are SEEK_SET, SEEK_CUR and SEEK_END.
        self._at = max(origins[whence] + offset, 0)
        return self._at

    def readinto(self, buffer: Any) -> int:
        """Fill the buffer with the file's next bytes from the host, and return how many came."""
        wanted = f"{self._at} {min(len(buffer), _MAX_READ_BYTES)} {self._path}"
        data = _ask("read", wanted).encode("latin-1") if self._at < self._end else b""
        buffer[: len(data)] = data
        self._at += len(data)
        return len(data)


def _open(
    file: Any,
    mode: str = "r",
    buffering: int = -1,
    encoding: str | None = None,
    errors: str | None = None,
    newline: str | None = None,
    closefd: bool = True,
    opener: object = None,
) -> Any:
    """Stand in for the builtin `open`. It opens a file by its path, and only for reading."""
    if isinstance(file, int):
        raise _failure(errno.EBADF, file)
    if set(mode) & set("wax+"):
        _refuse(file)
    reader = io.BufferedReader(_File(file))
    return reader if "b" in mode else io.TextIOWrapper(reader, encoding, errors, newline)


def _os_open(path: Any, flags: int, *_: object, **__: object) -> NoReturn:
    """Stand in for `os.open`, which always fails here: raise the error that best says why."""
    if flags & (os.O_WRONLY | os.O_CREAT):
        _refuse(path)
    _size(path)
    raise OSError(errno.ENOTSUP, "Here a bot must use open() in place of os.open()")


def _in_memory(connect: Any) -> Callable[..., Any]:
    """Wrap SQLite's `connect` so that it opens a copy of a database file in memory.

    In the guest, SQLite cannot open a file by itself.
    """

    def connect_to_copy(database: Any, *arguments: Any, **options: Any) -> Any:
        name = os.fsdecode(database)
        if options.get("uri"):
            name = name.removeprefix("file:").partition("?")[0]
        if not os.path.isfile(name):
            return connect(database, *arguments, **options)
        connection = connect(":memory:", *arguments, **options)
        with _open(name, "rb") as file:
            connection.deserialize(file.read())
        return connection

    return connect_to_copy
