"""What the bots printed, as a file for each beside the store."""

import shutil
from collections.abc import Mapping
from pathlib import Path

from arena.files import shown, write_file
from arena.store.store import Store
from arena.text import count, printable, printable_lines, slug


def write_logs(logs: Mapping[str, str], store: Store, run: int) -> list[str]:
    """`logs` are by label. Returns a line that says where, if any bot printed."""
    if store.path is None:
        return []
    delete_logs(store.path, run)
    folder = _folder_of(store.path, run)
    files: list[Path] = []
    for at, (name, log) in enumerate(sorted(logs.items())):
        taken = any(file.stem.lower() == slug(name).lower() for file in files)
        files.append(folder / (f"{slug(name)}-{at}.log" if taken else f"{slug(name)}.log"))
        write_file(files[-1], printable_lines(log) + "\n", private=True)
    if not files:
        return []
    place = files[0] if len(files) == 1 else folder
    return [printable(f"What {count(len(files), 'bot')} printed is in {shown(place)}")]


def delete_logs(store: Path, run: int) -> None:
    shutil.rmtree(_folder_of(store, run), ignore_errors=True)


def _folder_of(store: Path, run: int) -> Path:
    return store.parent / "logs" / f"{store.stem}-run-{run}"
