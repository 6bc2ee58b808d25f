"""This module guards the folders of a site and of feedback, and where private files may lie.

In a folder that the organiser has named, Arena chooses the files' names. So it replaces and removes
only what it wrote itself.
"""

import io
import os
import re
import zipfile
from collections.abc import Collection
from dataclasses import dataclass
from html import unescape
from pathlib import Path
from typing import Literal

from arena.config.settings import Settings
from arena.course.history import History
from arena.errors import InputError
from arena.files import shown, write_file
from arena.game.dice import one_way
from arena.report.saving import start_of

INDEX = "index.html"

_GENERATOR_TAG = '<meta name="generator" content="Arena">'
_START_OF_A_MATCH_FILE = b'{"kind": "arena matches"'
_ZIP_COMMENT = b"Feedback by Arena"
_PRIVATE_FOOTER = '<footer class="wrap note">This page is for '
_LINK_TO_THE_SEASON = f'<a href="{INDEX}">← Season</a>'
_STAMP = re.compile(r'<meta name="arena-(?:site|feedback)" content="(\w+) (\w*)">')


@dataclass(frozen=True)
class _ArenaFile:
    """This is what a file that Arena wrote says of itself."""

    kind: Literal["private", "site", "page"]
    title: str = ""
    tournament: str = ""
    store: str = ""
    """This and `tournament` are hashes. They are empty if the page does not say."""


class SiteFolder:
    """The folder that `arena site` publishes a tournament in."""

    def __init__(self, path: Path, history: History) -> None:
        self.path = path
        self._history = history

    def has_page_of(self, history: History) -> bool:
        """Whether the folder's front page is that of the tournament with this history.

        A page that has no hash of its tournament is known by its title.
        """
        front = _arena_file_at(self.path / INDEX)
        if front is None:
            return False
        if front.tournament:
            return front.tournament == _hash_of(history.season or "")
        names = {run.name for run in history.runs}
        return front.title in names or front.title.rpartition(" · ")[0] in names

    def check(self, pages: Collection[str], finals: Collection[History]) -> None:
        """Raise unless these pages can be written without replacing or publishing the wrong files.

        The site of one of the tournament's `finals` may be replaced.
        """
        _refuse_bots_folder(self.path, self._history.settings)
        for page in pages:
            _refuse_other_than(("site", "page"), self.path / page)
        front = _arena_file_at(self.path / INDEX)
        store = _hash_of(self._history.store.secret)
        if front and not any(map(self.has_page_of, [self._history, *finals])):
            raise InputError(
                f"{shown(self.path)} holds the site of another tournament, {front.title}, so it "
                "is not replaced. Choose another folder with --to, or empty this one."
            )
        if front and front.store not in ("", store):
            raise InputError(
                f"The site in {shown(self.path)} was made from another store, so it is not "
                "replaced. Put that store back, or choose another folder with --to, or empty this "
                "one."
            )
        if file := _first_private_file(self.path):
            raise InputError(
                f"{shown(file)} is private, and would be published with the site. Move the "
                "feedback out of that folder, or choose another with --to."
            )

    def write(self, page: str, html: str) -> None:
        """Write a page, with the hashes that show which tournament and store it comes from."""
        write_file(self.path / page, _stamped(html, "site", self._history))

    def remove_all_but(self, pages: Collection[str]) -> list[Path]:
        """Remove the site's other pages, and return their paths. Other kinds of files stay."""
        removed = []
        for path in sorted(self.path.glob("*.html")):
            existing = _arena_file_at(path)
            is_kept = any(_is_same(path, self.path / page) for page in pages)
            if existing and existing.kind == "site" and not is_kept:
                path.unlink()
                removed.append(path)
        return removed


class PrivateFolder:
    """The folder that `arena feedback` writes in."""

    def __init__(self, path: Path, history: History) -> None:
        self.path = path
        self._history = history

    def check(self, files: Collection[str]) -> None:
        """Raise unless these files can be written, and be read by nobody else."""
        _refuse_public_place(self.path, self._history.settings)
        for file in files:
            _refuse_other_than(("private",), self.path / file)
        season = _hash_of(str(self._history.season))
        store = _hash_of(self._history.store.secret)
        for existing in filter(None, map(_arena_file_at, self.path.glob("*.html"))):
            is_ours = existing.tournament in ("", season) and existing.store in ("", store)
            if existing.kind == "private" and not is_ours:
                raise InputError(
                    f"{shown(self.path)} holds the feedback of another tournament, whose people "
                    "may have the same ids. Choose another folder with --to, or empty this one."
                )

    def write(self, file: str, text: str) -> None:
        """Write a file that only its owner can read. A page gets its tournament's hashes."""
        if file.endswith(".html"):
            text = _stamped(text, "feedback", self._history)
        write_file(self.path / file, text, private=True)


class PrivateZip:
    """The zip that `arena feedback` writes for Moodle."""

    def __init__(self, path: Path, history: History) -> None:
        self.path = path
        self._history = history
        self._data = io.BytesIO()
        self._archive = zipfile.ZipFile(self._data, "w", zipfile.ZIP_DEFLATED)
        self._archive.comment = _ZIP_COMMENT

    def check(self, files: Collection[str]) -> None:
        """Raise if the zip would be public, or would replace another file, such as a download."""
        _refuse_public_place(self.path, self._history.settings)
        if start_of(self.path) and not self.path.read_bytes().endswith(_ZIP_COMMENT):
            raise InputError(f"{shown(self.path)} was not written by Arena, so it is not replaced.")

    def write(self, file: str, text: str) -> None:
        self._archive.writestr(file, text.encode(errors="replace"))

    def save(self) -> None:
        self._archive.close()
        write_file(self.path, self._data.getvalue(), private=True)


def write_sheet(path: Path, data: bytes, settings: Settings, read: Path | None = None) -> None:
    """Write a private sheet of grades or links. It may replace the one that was `read` for it."""
    _refuse_public_place(path, settings)
    replaces_its_source = read is not None and _is_same(path, read)
    if not replaces_its_source:
        if path.suffix.lower() != ".csv":
            raise InputError(f"{shown(path)} must have a name that ends in .csv.")
        if settings.course.roster and _is_same(path, settings.course.roster):
            raise InputError(f"{shown(path)} is the roster, so it is not replaced.")
    write_file(path, data, private=True)


def _refuse_public_place(path: Path, settings: Settings) -> None:
    """Raise if a private file would lie within a published site, or in the bots folder."""
    real = path.resolve()
    for folder in (real, *real.parents):
        front = _arena_file_at(folder / INDEX)
        if front and front.kind == "site":
            raise InputError(
                f"{shown(folder)} holds the published site, and this is private. "
                "Choose a place outside it with --to."
            )
    _refuse_bots_folder(path, settings)


def _stamped(html: str, kind: str, history: History) -> str:
    """Add the hashes of the tournament and of its store to a page."""
    stamp = f"{_hash_of(str(history.season))} {_hash_of(history.store.secret)}"
    return html.replace(
        _GENERATOR_TAG, f'{_GENERATOR_TAG}\n<meta name="arena-{kind}" content="{stamp}">', 1
    )


def _refuse_bots_folder(path: Path, settings: Settings) -> None:
    bots_dir = settings.bots_dir
    if bots_dir and path.resolve().is_relative_to(bots_dir.resolve()):
        raise InputError(
            f"{shown(path)} is in the bots folder, where it would count as a part of the bots, and "
            "every bot could read it. Choose another folder with --to."
        )


def _refuse_other_than(kinds: tuple[str, ...], path: Path) -> None:
    """Raise if there is a file at `path`, unless it is empty or is Arena's and of these kinds."""
    existing = _arena_file_at(path)
    is_empty = os.path.isfile(path) and not path.stat().st_size  # noqa: PTH113
    if os.path.exists(path) and not is_empty and not (existing and existing.kind in kinds):  # noqa: PTH110
        what = "is another kind of Arena's pages" if existing else "was not written by Arena"
        raise InputError(
            f"{shown(path)} {what}, so it is not replaced. "
            "Move it, or choose another folder with --to."
        )


def _first_private_file(folder: Path) -> Path | None:
    for path in (*folder.rglob("*.html"), *folder.rglob("*.matches.json")):
        existing = _arena_file_at(path)
        if existing and existing.kind == "private":
            return path
    return None


def _arena_file_at(path: Path) -> _ArenaFile | None:
    """Read what a file says of itself. Return None if it is missing, or Arena did not write it."""
    start = start_of(path)
    if start.startswith(_START_OF_A_MATCH_FILE):
        return _ArenaFile("private")
    if _GENERATOR_TAG.encode() not in start:
        return None
    html = path.read_text(encoding="utf-8", errors="replace")
    stamp = _STAMP.search(html)
    tournament, store = stamp.groups() if stamp else ("", "")
    if _PRIVATE_FOOTER in html:
        return _ArenaFile("private", "", tournament, store)
    title_tag = re.search("<title>(.*?)</title>", html)
    title = unescape(title_tag[1]) if title_tag else ""
    if stamp or path.name == INDEX or _LINK_TO_THE_SEASON in html:
        return _ArenaFile("site", title, tournament, store)
    return _ArenaFile("page", title, tournament, store)


def _is_same(one: Path, other: Path) -> bool:
    """Whether two paths are one file. Some file systems spell a name in their own way."""
    return one.exists() and other.exists() and one.samefile(other)


def _hash_of(text: str) -> str:
    """Return a short hash by which a page can name a season or a secret without showing it."""
    return one_way("site", text).hex()[:16] if text else ""
