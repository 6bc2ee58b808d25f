"""The folders of a site and of feedback, and where private files may lie.

In a folder that the organiser has named, Arena chooses the files' names. So it replaces and removes
only what it wrote itself.
"""

import io
import os
import re
import zipfile
from collections.abc import Collection, Iterator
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

_OURS = '<meta name="generator" content="Arena">'
_MATCHES = b'{"kind": "arena matches"'
_OUR_ZIP = b"Feedback by Arena"
_PRIVATE = '<footer class="wrap note">This page is for '
_OF_A_SITE = f'<a href="{INDEX}">← Season</a>'
_STAMP = re.compile(r'<meta name="arena-(?:site|feedback)" content="(\w+) (\w*)">')


@dataclass(frozen=True)
class _Written:
    """What a file that Arena wrote says of itself."""

    kind: Literal["private", "site", "page"]
    title: str = ""
    tournament: str = ""
    store: str = ""
    """This and `tournament` are hashes. They are empty if the page does not say."""


class SiteFolder:
    """The folder that `arena site` publishes a tournament in."""

    def __init__(self, path: Path, history: History) -> None:
        self.path, self._history = path, history

    def has_page_of(self, history: History) -> bool:
        """Whether the front page is that tournament's. One without a stamp goes by its title."""
        front = _written(self.path / INDEX)
        if front is None or front.tournament:
            return bool(front and front.tournament == _hash_of(history.season or ""))
        names = {run.name for run in history.runs}
        return front.title in names or front.title.rpartition(" · ")[0] in names

    def check(self, pages: Collection[str], finals: Collection[History]) -> None:
        """Raise unless these pages can be written. The site of one of its `finals` gives way."""
        _refuse_bots_folder(self.path, self._history.settings)
        for page in pages:
            _refuse_other_than(("site", "page"), self.path / page)
        front, store = _written(self.path / INDEX), _hash_of(self._history.store.secret)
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
        for file in _private_files(self.path):
            raise InputError(
                f"{shown(file)} is private, and would be published with the site. Move the "
                "feedback out of that folder, or choose another with --to."
            )

    def write(self, page: str, html: str) -> None:
        write_file(self.path / page, _stamped(html, "site", self._history))

    def remove_all_but(self, pages: Collection[str]) -> list[Path]:
        """Returns the site's pages that it removed. The folder's other files stay."""
        removed = []
        for path in sorted(self.path.glob("*.html")):
            found = _written(path)
            is_kept = any(_is_same(path, self.path / page) for page in pages)
            if found and found.kind == "site" and not is_kept:
                path.unlink()
                removed.append(path)
        return removed


class PrivateFolder:
    """The folder that `arena feedback` writes in."""

    def __init__(self, path: Path, history: History) -> None:
        self.path, self._history = path, history

    def check(self, files: Collection[str]) -> None:
        """Raise unless these files can be written, and be read by nobody else."""
        _refuse_public_place(self.path, self._history.settings)
        for file in files:
            _refuse_other_than(("private",), self.path / file)
        season, store = _hash_of(str(self._history.season)), _hash_of(self._history.store.secret)
        for found in filter(None, map(_written, self.path.glob("*.html"))):
            is_ours = found.tournament in ("", season) and found.store in ("", store)
            if found.kind == "private" and not is_ours:
                raise InputError(
                    f"{shown(self.path)} holds the feedback of another tournament, whose people "
                    "may have the same ids. Choose another folder with --to, or empty this one."
                )

    def write(self, file: str, text: str) -> None:
        is_page = file.endswith(".html")
        text = _stamped(text, "feedback", self._history) if is_page else text
        write_file(self.path / file, text, private=True)


class PrivateZip:
    """The zip that `arena feedback` writes for Moodle."""

    def __init__(self, path: Path, history: History) -> None:
        self.path, self._history, self._data = path, history, io.BytesIO()
        self._archive = zipfile.ZipFile(self._data, "w", zipfile.ZIP_DEFLATED)
        self._archive.comment = _OUR_ZIP

    def check(self, files: Collection[str]) -> None:
        """It must not take the place of a download."""
        _refuse_public_place(self.path, self._history.settings)
        if start_of(self.path) and not self.path.read_bytes().endswith(_OUR_ZIP):
            raise InputError(f"{shown(self.path)} was not written by Arena, so it is not replaced.")

    def write(self, file: str, text: str) -> None:
        self._archive.writestr(file, text.encode(errors="replace"))

    def save(self) -> None:
        self._archive.close()
        write_file(self.path, self._data.getvalue(), private=True)


def write_sheet(path: Path, data: bytes, settings: Settings, read: Path | None = None) -> None:
    """Grades or links. It may replace the sheet that was `read` to make it."""
    _refuse_public_place(path, settings)
    if path.suffix.lower() != ".csv" and not (read and _is_same(path, read)):
        raise InputError(f"{shown(path)} must have a name that ends in .csv.")
    if (
        settings.course.roster
        and _is_same(path, settings.course.roster)
        and not (read and _is_same(path, read))
    ):
        raise InputError(f"{shown(path)} is the roster, so it is not replaced.")
    write_file(path, data, private=True)


def _refuse_public_place(path: Path, settings: Settings) -> None:
    real = path.resolve()
    for folder in (real, *real.parents):
        front = _written(folder / INDEX)
        if front and front.kind == "site":
            raise InputError(
                f"{shown(folder)} holds the published site, and this is private. "
                "Choose a place outside it with --to."
            )
    _refuse_bots_folder(path, settings)


def _stamped(html: str, kind: str, history: History) -> str:
    stamp = f"{_hash_of(str(history.season))} {_hash_of(history.store.secret)}"
    return html.replace(_OURS, f'{_OURS}\n<meta name="arena-{kind}" content="{stamp}">', 1)


def _refuse_bots_folder(path: Path, settings: Settings) -> None:
    bots_dir = settings.bots_dir
    if bots_dir and path.resolve().is_relative_to(bots_dir.resolve()):
        raise InputError(
            f"{shown(path)} is in the bots folder, where it would count as a part of the bots, and "
            "every bot could read it. Choose another folder with --to."
        )


def _refuse_other_than(kinds: tuple[str, ...], path: Path) -> None:
    found = _written(path)
    is_empty = os.path.isfile(path) and not path.stat().st_size  # noqa: PTH113
    if os.path.exists(path) and not is_empty and not (found and found.kind in kinds):  # noqa: PTH110
        what = "is another kind of Arena's pages" if found else "was not written by Arena"
        raise InputError(
            f"{shown(path)} {what}, so it is not replaced. "
            "Move it, or choose another folder with --to."
        )


def _private_files(folder: Path) -> Iterator[Path]:
    for path in (*folder.rglob("*.html"), *folder.rglob("*.matches.json")):
        found = _written(path)
        if found and found.kind == "private":
            yield path


def _written(path: Path) -> _Written | None:
    """None if there is no such file, or Arena did not write it."""
    start = start_of(path)
    if start.startswith(_MATCHES):
        return _Written("private")
    if _OURS.encode() not in start:
        return None
    html = path.read_text(encoding="utf-8", errors="replace")
    stamp, title = _STAMP.search(html), re.search("<title>(.*?)</title>", html)
    if _PRIVATE in html:
        return _Written("private", "", *(stamp.groups() if stamp else ()))
    is_of_a_site = stamp or path.name == INDEX or _OF_A_SITE in html
    kind: Literal["site", "page"] = "site" if is_of_a_site else "page"
    return _Written(kind, unescape(title[1]) if title else "", *(stamp.groups() if stamp else ()))


def _is_same(one: Path, other: Path) -> bool:
    """Some file systems spell a name in their own way."""
    return one.exists() and other.exists() and one.samefile(other)


def _hash_of(text: str) -> str:
    return text and one_way("site", text).hex()[:16]
