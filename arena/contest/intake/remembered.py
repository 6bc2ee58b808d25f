"""The organiser's earlier `--main` and `--skip` hold for a person's next upload too."""

from contextlib import suppress
from pathlib import Path

from arena.config.course.hand_ins.records import HandIn, Imported, Route, State
from arena.config.course.hand_ins.rules import without_withdrawn
from arena.contest.intake.files import Refused, in_folder
from arena.contest.intake.main_file import candidates_in
from arena.contest.intake.python_code import Reader
from arena.contest.intake.submission import Remembered
from arena.text import file_name


def remembered_for(person: Imported, bots_dir: Path, uploads: tuple[str, ...] = ()) -> Remembered:
    """Return the decisions that hold for the uploads with these hashes.

    Uploads that were taken before keep their own decisions. Others get those of the last import.
    """
    imported = [
        each
        for each in without_withdrawn(person.hand_ins)
        if each.state is State.TAKEN and each.route not in (Route.SITE, Route.HAND)
    ]
    if not imported:
        return Remembered()
    same_uploads = [
        each for each in imported if uploads and sorted(each.uploads) == sorted(uploads)
    ]
    hand_in = (same_uploads or imported)[-1]
    return Remembered(hand_in.main, _candidates_of(hand_in, person, bots_dir), hand_in.skipped)


def _candidates_of(hand_in: HandIn, person: Imported, bots_dir: Path) -> tuple[str, ...]:
    """Return the candidates among which a hand-in's `main` was chosen.

    Older data has a choice without its candidates. They are then read from the person's folder.
    """
    if hand_in.main and not hand_in.candidates and person.folder:
        with suppress(Refused, OSError):
            found = candidates_in(in_folder(bots_dir / file_name(person.folder)), Reader())
            return tuple(each.replace(".ipynb.py", ".ipynb") for each in found)
    return hand_in.candidates
