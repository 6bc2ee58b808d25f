"""Correcting an edition, so that only what was corrected changes."""

from collections.abc import Collection, Sequence
from dataclasses import replace
from typing import Any

from arena.arguments import argument
from arena.catalog.catalog import Catalog
from arena.catalog.discovery import Finder
from arena.catalog.folder import NotLoaded
from arena.catalog.versions import fingerprint
from arena.config.file import FORMAT_KEYS, TournamentFile
from arena.config.lineup import excluded_from, line_up
from arena.errors import InputError
from arena.events import note
from arena.history.history import History
from arena.history.kept import entrants_of, restore_code
from arena.history.names import person_in
from arena.hosting.entrant import Entrant
from arena.parsing import Value
from arena.store.models import Run
from arena.text import fold, listed, suggest
from arena.tournament.reuse import with_documents

EVERYTHING = "all"
"""As `--update`, it takes the whole file and all the code as they are today."""


def followed_run(history: History, edition: str | None, update: Sequence[str]) -> Run | None:
    """The edition's latest run, if the edition is to be played as it was."""
    if update and edition is None:
        raise InputError(
            f"{argument('update')} needs {argument('edition')}. "
            "Any other run has today's code already."
        )
    if update:
        run: Run | None = history.chosen(edition)
    else:
        earlier = history.editions()[:-1]
        run = next((run for run in earlier if fold(run.edition or "") == fold(edition or "")), None)
    return None if EVERYTHING in map(fold, update) else run


def settings_then(
    history: History, run: Run, file: TournamentFile, given: Collection[str]
) -> TournamentFile:
    """The file with the edition's own settings, where it has only moved on with the season.

    A setting that is `given` as a flag, or was edited since the last edition, is a correction.
    """
    then, last = _settings_of(history, run), _settings_of(history, history.editions()[-1])
    written, kept, corrected = dict(file.written), dict[str, Any](), []
    for key in then:
        now = getattr(file.settings, key)
        now = -(-now // file.settings.players) * file.settings.players if key == "games" else now
        if now == then[key] or now is None:
            continue
        if key in given or now != last[key]:
            corrected.append(key)
        else:
            kept[key] = then[key]
    formats = run.setup.format, history.editions()[-1].setup.format
    today = file.format_keys
    if formats[0] is not None and formats[0] != today:
        is_correction = formats[1] != today or not set(given).isdisjoint(
            ("format", "options", *FORMAT_KEYS)
        )
        corrected += ["format"] if is_correction else []
        if not is_correction:
            written = {key: value for key, value in written.items() if key not in today}
            written |= {key: Value.of_text(text, key) for key, text in formats[0].items()}
    own = [*kept, *(["format"] if written != file.written else [])]
    if own:
        everything = argument("update", EVERYTHING)
        note(f"{run.edition} keeps its own {', '.join(own)}; `{everything}` takes the file's.")
    if corrected:
        note(f"Warning: this changes the {', '.join(corrected)} of {run.edition}.")
    return replace(file, settings=replace(file.settings, **kept), written=written)


def _settings_of(history: History, run: Run) -> dict[str, Any]:
    results = history.store.results(run, history.store.outcome(run))
    setup = run.setup
    found = {
        "rules": setup.rules,
        "players": setup.players,
        "limits": setup.limits,
        "same_dice": setup.same_dice,
    }
    return found | {"seed": run.seed, "games": results.matches[0].games, "rank_by": results.rank_by}


def field_then(
    history: History,
    run: Run,
    file: TournamentFile,
    finder: Finder,
    update: Sequence[str],
) -> Catalog:
    """The edition's entrants with the code that they had, but for those to `update`."""
    names, field = history.names, line_up(file, finder)
    today = {names.identity(bot.name, bot.person): bot for bot in field.bots}
    kept = {bot.name: bot for bot in entrants_of(run)}
    identities = {
        name: names.identity(name, kept[name].person) if kept else names.in_run(run, name)
        for name in kept or run.setup.bots
    }
    updated = _updated(history, update, today, identities, finder.catalog)
    dropped = _newly_excluded(history, file, finder)
    bots, lost = [], []
    for name, identity in identities.items():
        bot = today.get(identity)
        if identity not in updated:
            bot = _as_it_was(history, run, name, kept.get(name), bot)
        if bot and identity not in dropped:
            if bot is not today.get(identity):
                restore_code(history.store, finder.launcher.hosting.snapshot, bot)
            label, person = names.label(identity, name), bot.person or person_in(identity)
            dice_name = kept[name].key if kept else name
            bots.append(replace(bot, name=label, person=person, dice_name=dice_name))
        elif not (identity in updated or identity in dropped or identity in history.out):
            lost.append(name)
    bots += [today[each] for each in updated if each not in identities.values()]
    later = today.keys() - {*identities.values(), *updated}
    _explain(
        run,
        lost,
        later=[bot.name for each, bot in today.items() if each in later],
        updated=[today[each].name for each in updated if each in today],
    )
    present = {bot.source.location for bot in bots}
    failed = history.store.results(run, history.store.outcome(run)).not_loaded
    return Catalog(
        bots, [NotLoaded(e["file"], e["error"]) for e in failed if e["file"] not in present]
    )


def _newly_excluded(history: History, file: TournamentFile, finder: Finder) -> set[str]:
    """The identities of those that played in the last edition, and that the file now excludes."""
    names, last = history.names, history.editions()[-1]
    excluded = {names.identity(bot.name, bot.person) for bot in excluded_from(file, finder)}
    return excluded & {names.in_run(last, name) for name in last.setup.bots}


def _explain(run: Run, lost: list[str], later: list[str], updated: list[str]) -> None:
    """Raise if some entrants' code is `lost`. `later` are those who joined after the edition."""
    one, everything = argument("update", "NAME"), argument("update", EVERYTHING)
    if lost:
        raise InputError(
            f"{run.edition} is to be played with the code that it had, so that nothing else "
            f"changes. The store does not hold that code for {listed(lost)}, and it has changed "
            f"or is gone. Put it back, or give `{one}` for each to take today's code, or "
            f"`{everything}`."
        )
    again = f"{run.edition} is played again with the entrants and the code that it had"
    if updated:
        note(f"{again}, but with today's code for {listed(updated)}.")
    else:
        note(f"{again}. `{one}` takes a bot's current code.")
    if later:
        note(f"`{one}` can also enter one who was not in it: {listed(later)}.")


def _updated(
    history: History,
    update: Sequence[str],
    today: dict[str, Entrant],
    identities: dict[str, str],
    catalog: Catalog,
) -> list[str]:
    """The identities of those to update. One whose code is gone leaves the edition."""
    found = []
    for text in update:
        identity = history.names.typed(text)
        if identity not in today:
            catalog.check_loaded(text)
            if identity not in identities.values():
                known = [*(bot.name for bot in today.values()), *identities]
                written = Value.of(text, argument("update"))
                raise written.mistake(f"There is no entrant '{text}'.{suggest(text, known)}")
            note(f"Warning: {text} has no code today, and so leaves the edition.")
        found.append(identity)
    return list(dict.fromkeys(found))


def _as_it_was(
    history: History, run: Run, name: str, kept: Entrant | None, today: Entrant | None
) -> Entrant | None:
    """From the run itself; or else the same version today, or in any other run."""
    if kept and (kept.source.in_folder or kept.source.built_in):
        return kept
    version = fingerprint(kept.identity) if kept else run.setup.bots[name]
    if today and version in (fingerprint(today.identity), with_documents(today)):
        return today
    others = (bot for other in history.runs if other.is_readable for bot in entrants_of(other))
    usable = (bot for bot in others if bot.source.in_folder or bot.source.built_in)
    return next((bot for bot in usable if fingerprint(bot.identity) == version), None)
