"""The folders that bots run in. What a bot writes in one reaches no other batch.

Each has its own copies of the small files and read-only links to the rest, and is thrown away if
the bot has changed it. Root can normally write to read-only files, so on Linux a bot with linked
files loses that capability. Under root elsewhere or with isolation `none`, and on Windows, all
files are copied.
"""

import os
import shutil
import stat
import tempfile
import threading
from contextlib import suppress
from functools import lru_cache
from pathlib import Path

from arena.errors import ArenaError
from arena.hosting.snapshot import Snapshot, has_stamp, hash_of, stamp

COPIED_BYTES = 4_000_000
"""A bot's smallest files, up to this much, are its own copies. The rest are shared, read-only."""

Layout = dict[str, tuple[str, bool]]
"""A layout maps each file's path to its hash, and to whether the file is shared."""


class Folder:
    """Stands in for the bots folder, and changes its files as little as it can between bots."""

    def __init__(self, snapshot: Snapshot) -> None:
        self._snapshot = snapshot
        self.path = Path(tempfile.mkdtemp(dir=snapshot.root), "bots")
        self.layout: Layout = {}
        self._listing: dict[str, object] = {}

    @property
    def shares_files(self) -> bool:
        return any(shared for _, shared in self.layout.values())

    def fill(self, layout: Layout) -> None:
        """Remove and add files until the folder has this layout."""
        if layout == self.layout:
            return
        try:
            for name, _ in self.layout.items() - layout.items():
                (self.path / name).unlink()
                if "/" in name:
                    with suppress(OSError):  # It stops at a folder that is not empty.
                        os.removedirs((self.path / name).parent)
            for name, (file_hash, shared) in sorted(layout.items() - self.layout.items()):
                self._add(name, file_hash, shared)
        except OSError as error:
            raise ArenaError(f"The bots cannot be copied to {self.path}: {error}.") from None
        self._listing = _listing(self.path.parent)
        self.layout = layout

    def is_untouched(self) -> bool:
        """Whether every name, mode, size and time in the folder is still as `fill` left it."""
        try:
            return _listing(self.path.parent) == self._listing
        except OSError:
            return False

    def check_shared_files(self) -> None:
        """Raise `ArenaError` if some bot, in any folder, has changed one of the shared files."""
        for name, (file_hash, shared) in self.layout.items():
            if not shared:
                continue
            original = self._snapshot.path(file_hash)
            if not has_stamp(original, file_hash):
                if not file_hash.startswith(hash_of(original)):
                    raise ArenaError(
                        f"A bot made the shared file {name} writable and changed it. Nothing that "
                        "was played with it is kept. Run such bots with `isolation: sandbox`."
                    )
                stamp(original, file_hash, writable=False)

    def discard(self) -> None:
        shutil.rmtree(self.path.parent, ignore_errors=True)

    def _add(self, name: str, file_hash: str, shared: bool) -> None:
        """Put one of the snapshot's files in the folder: a link if `shared`, or else a copy."""
        file = self.path / name
        original = self._snapshot.path(file_hash)
        if not file.parent.is_dir():
            file.parent.mkdir(parents=True)
            for folder in file.parents[: name.count("/") + 1]:
                folder.chmod(0o755)  # The sandbox's user must get in, whatever our umask.
        if shared:
            with suppress(OSError):  # Some file systems have no links.
                file.hardlink_to(original)
                return
        shutil.copyfile(original, file)
        stamp(file, file_hash, writable=not shared)


class Folders:
    """Lends out folders, and makes only as many as bots play at once. Threads may share it."""

    def __init__(self, snapshot: Snapshot, copied_bytes: float) -> None:
        self._snapshot = snapshot
        self._copied_bytes = copied_bytes
        self._idle: list[Folder] = []
        self._lock = threading.Lock()
        self.layout_of = lru_cache(maxsize=64)(self._layout_of)

    def take(self, digest: str) -> Folder:
        """Return a folder with a bot's files, which nobody else uses until it is given back."""
        layout = self.layout_of(digest)
        with self._lock:
            self._idle.sort(key=lambda folder: folder.layout == layout, reverse=True)
            folder = self._idle.pop(0) if self._idle else Folder(self._snapshot)
        try:
            folder.fill(layout)
        except ArenaError:  # Windows cannot remove a file that is open, as in a virus scanner.
            folder.discard()
            folder = Folder(self._snapshot)
            folder.fill(layout)
        return folder

    def give_back(self, folder: Folder) -> None:
        """Keep a folder for the next bot, or throw it away if the last one has changed it.

        Raises `ArenaError` if a shared file has been changed.
        """
        folder.check_shared_files()
        if folder.is_untouched():
            with self._lock:
                self._idle.append(folder)
        else:
            folder.discard()

    def close(self) -> None:
        while self._idle:
            self._idle.pop().discard()

    def _layout_of(self, digest: str) -> Layout:
        """Lay out a bot's files. The smallest are copied, and those beyond the limit are shared."""
        files = []
        for name, file_hash in self._snapshot.manifest(digest).items():
            size = self._snapshot.path(file_hash).stat().st_size
            files.append((size, name, file_hash))
        layout = {}
        total = 0
        for size, name, file_hash in sorted(files):
            # Even a tiny file takes a whole block of the disk.
            total += max(size, 4096)
            is_shared = total > self._copied_bytes
            layout[name] = (file_hash, is_shared)
        return layout


def _listing(folder: Path | str) -> dict[str, object]:
    """Return the mode of everything within a folder, and each file's size and time as well."""
    listing: dict[str, object] = {}
    with os.scandir(folder) as entries:
        for entry in entries:
            status = entry.stat(follow_symlinks=False)
            if stat.S_ISDIR(status.st_mode):
                listing[entry.path] = status.st_mode
                listing |= _listing(entry.path)
            else:
                listing[entry.path] = status.st_mode, status.st_size, status.st_mtime_ns
    return listing
