"""What each bot printed is written to a file beside the store."""

import shutil
from collections.abc import Mapping
from pathlib import Path

from arena.files import shown, write_file
from arena.store.store import Store
from arena.text import count, printable, printable_lines, slug


def write_logs(logs: Mapping[str, str], store: Store, run: int) -> list[str]:
    """Write a file for each bot's log. `logs` maps a bot's label to what it printed.

    Returns a line that says where the files are, or no line if none was written.
    """
    if store.path is None:
        return []
    delete_logs(store.path, run)
    folder = _log_folder(store.path, run)
    files: list[Path] = []
    for index, (name, log) in enumerate(sorted(logs.items())):
        stem = slug(name)
        if any(file.stem.lower() == stem.lower() for file in files):
            stem = f"{stem}-{index}"
        path = folder / f"{stem}.log"
        write_file(path, printable_lines(log) + "\n", private=True)
        files.append(path)
    if not files:
        return []
    place = files[0] if len(files) == 1 else folder
    return [printable(f"What {count(len(files), 'bot')} printed is in {shown(place)}")]


def delete_logs(store: Path, run: int) -> None:
    shutil.rmtree(_log_folder(store, run), ignore_errors=True)


def _log_folder(store: Path, run: int) -> Path:
    return store.parent / "logs" / f"{store.stem}-run-{run}"
