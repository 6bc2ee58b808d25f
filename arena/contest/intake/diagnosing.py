"""This module loads a person's code on the site, and finds out more about what goes wrong in it.

The try of a draft and the check of a version both use it, so they tell their author the same.
"""

import re
import tempfile
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

from arena.config.course.hand_ins.records import Imported
from arena.config.course.people import People, Person, folder_for
from arena.contest.intake.submission import Submission
from arena.course.catalog import course_catalog_of
from arena.entrants.discovery import Finder
from arena.entrants.folder import NotLoaded
from arena.entrants.params import missing_params
from arena.game.entrant import Entrant
from arena.game.faults import ILLEGAL_MOVE, TIMEOUT, Fault
from arena.hosting.batches import Batch
from arena.hosting.launchers import Launcher
from arena.hosting.playing import play_batch
from arena.store.models import RunFault
from arena.text import file_name, fold

_EARLY_SECONDS = 3.0
"""Code that has not loaded by then is reported at once, and then given its whole limit."""


def bot_of(finder: Finder, person: Person, submission: Submission) -> Entrant | NotLoaded:
    """Load a submission as if it lay in its person's folder, or say why it does not load.

    It gets the shared files, and nobody else's submission.
    """
    people = finder.settings.course.people
    folder = people.imported_of(person.id).folder or folder_for(person)
    people = People(people.roster, {fold(person.id): Imported(person.id, person.name, folder)})
    with tempfile.TemporaryDirectory(dir=finder.launcher.hosting.snapshot.root) as scratch:
        path = Path(scratch, file_name(folder))
        submission.write(path)
        catalog = course_catalog_of(finder.in_place_of(path), finder.settings.name_by, people)
    if catalog.not_loaded:
        failed = catalog.not_loaded[0]
        return replace(failed, traceback=_without_starter(failed.traceback, folder))
    lacks = missing_params(catalog.bots[0])
    return NotLoaded(folder, f"{lacks}. Give it a default") if lacks else catalog.bots[0]


def load_with_early_word(
    finder: Finder, person: Person, submission: Submission, tell_early: Callable[[Fault, str], None]
) -> Entrant | NotLoaded:
    """Load a submission as `bot_of` does, and call `tell_early` if that takes long.

    Nothing tells an endless loop from slow work but waiting. So `tell_early` gets a fault that says
    where the code is busy, and what it has printed. The code is then loaded again with all the time
    that the limits allow.
    """
    launcher = finder.launcher
    limits = finder.settings.limits
    if limits.load_seconds <= _EARLY_SECONDS:
        return bot_of(finder, person, submission)
    launcher.describe_seconds = _EARLY_SECONDS
    bot = bot_of(finder, person, submission)
    launcher.describe_seconds = limits.load_seconds
    if not isinstance(bot, NotLoaded):
        return bot
    if bot.fault is None or bot.fault.kind != TIMEOUT:
        return bot
    message = (
        f"It has not loaded after {_EARLY_SECONDS:g} s. Look for a loop that never ends. "
        f"If it is only slow, it has {limits.load_seconds:g} s, and its result will appear here."
    )
    tell_early(replace(bot.fault, message=message), bot.log)
    return bot_of(finder, person, submission)


def at_its_return(launcher: Launcher, batch: Batch, illegal: RunFault) -> RunFault:
    """Play an illegal move's batch again, and return the fault with the line of its `return`.

    The line is 0 if the bot makes no illegal move this time.
    """
    played = play_batch(launcher, replace(batch, watches_returns=True))
    for fault in played.notes.faults:
        if fault.kind == ILLEGAL_MOVE:
            return replace(
                illegal,
                message=fault.message,
                file=fault.file,
                line=fault.line,
                position=fault.position,
            )
    return replace(illegal, line=0)


def _without_starter(traceback: str, folder: str) -> str:
    """Take Arena's `__init__.py` out of a traceback, since the author did not write it."""
    starter = re.escape(f'  File "bots/{folder}/__init__.py"')
    return re.sub(rf"(?m)^{starter}.*\n(    .*\n)*", "", traceback)
