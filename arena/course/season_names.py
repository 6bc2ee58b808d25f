"""This module decides which row of the season each bot goes on with, as it is about to play.

A bot keeps the row that its own file had. The choice is stored with the run, so no later change to
anyone's files can split a row.
"""

from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import replace

import yaml

from arena.config.course.people import People
from arena.course.history import History
from arena.entrants.catalog import Catalog
from arena.entrants.copying import own_hash
from arena.entrants.discovery import Finder
from arena.entrants.field import Field
from arena.entrants.stored import stored_manifest
from arena.game.entrant import Entrant
from arena.history.lineages import Lineage, lineage_of, own_name
from arena.store.entrants import StoredEntrant
from arena.store.models import Run
from arena.text import fold, printable, unused_name


class _Rows:
    """These are the rows of a season so far, and the files that they have come from."""

    def __init__(self, editions: Sequence[Run]) -> None:
        self.by_lineage: dict[Lineage, str] = {}
        self.last_entrant: dict[str, StoredEntrant] = {}
        """This maps each row's folded name to the entrant that last played for it."""
        self.by_file = defaultdict[str, list[StoredEntrant]](list)
        """This lists the entrants that each file has given, the latest last."""
        self.editions = defaultdict[str, set[int]](set)
        """This maps each row's folded name to the runs in which it has an entrant."""
        self.peoples: set[str] = set()
        """These are the folded names of the rows that have become a person's."""
        self._last_from: dict[str, list[StoredEntrant]] = {}
        for run in editions:
            if not run.is_readable:
                continue
            bots = (*run.setup.entrants, *run.setup.barred)
            self._last_from |= {bot.source.location: [] for bot in bots}
            for bot in bots:
                self._last_from[bot.source.location].append(bot)
                self.by_lineage[lineage_of(bot)] = _row_of(bot)
                self.last_entrant[bot.id.text] = bot
                self.by_file[bot.source.location].append(bot)
                self.editions[bot.id.text].add(run.id)
                self.peoples.update(map(fold, bot.earlier_names))

    def continued_by(self, bot: Entrant) -> str | None:
        """Return the row that this bot of this file has had, if any."""
        lineage = lineage_of(bot)
        if lineage in self.by_lineage:
            return self.by_lineage[lineage]
        earlier = self.by_file.get(bot.source.location)
        if not earlier:
            return None
        last = earlier[-1]
        # A bot that is named after its file gets its class's name too, if the file has a namesake.
        has_gained_a_namesake = last.name == bot.source.family and own_name(bot) != bot.name
        has_lost_a_namesake = bot.name == bot.source.family and own_name(last) != last.name
        if last.person or has_gained_a_namesake or has_lost_a_namesake:
            return _row_of(last)
        return None

    def namesakes_of(self, bot: Entrant) -> list[StoredEntrant]:
        """List the last entrant of each row whose bot had this one's own name, in any file."""
        name = lineage_of(bot).own_name
        entrants = self.last_entrant.values()
        return [then for then in entrants if not then.person and lineage_of(then).own_name == name]

    def last_from(self, file: str) -> list[StoredEntrant]:
        """List the entrants that a file gave in the last edition that had it."""
        return self._last_from.get(file, [])

    def before_the_roster(self, bot: Entrant, people: People) -> tuple[str, ...]:
        """Return the rows that a file named after a person had, while it was no person's.

        Two rows that played in one edition cannot be joined. The later one is then taken, and of
        two that are equally late, the one with the class that plays today.
        """
        owner = people.by_id.get(fold(bot.person))
        files = [file for file in self.by_file if owner and people.owner(file) == owner]
        earlier = [then for file in files for then in self.by_file[file] if not then.person]

        def preference(then: StoredEntrant) -> tuple[int, bool]:
            return max(self.editions[then.id.text]), then.info.name == bot.info.name

        played_in = set(self.editions.get(bot.id.text, ()))
        names = []
        for then in sorted(earlier, key=preference, reverse=True):
            editions = self.editions[then.id.text]
            if self.last_entrant[then.id.text].source.location in files and played_in.isdisjoint(
                editions
            ):
                names.append(_row_of(then))
                played_in |= editions
        return tuple(names)


def with_season_names(lineup: Catalog, finder: Finder, history: History) -> Catalog:
    """Return the line-up with each bot's row in the season."""
    rows = _Rows(history.editions())
    catalog = finder.catalog
    files_today = {bot.source.location for bot in (*catalog.bots, *lineup.bots)}
    files_today |= {failure.file for failure in catalog.not_loaded}

    def may_go_on_from(bot: Entrant, then: StoredEntrant) -> bool:
        """Whether a bot may have the row of an earlier one with its name, from another file."""
        if then.source.location in files_today:
            return False
        if not _is_named_after_its_class(bot) or bot.source.family == then.source.family:
            return True
        # Two people may well choose the same name, so only the same code shows a renamed file.
        now = finder.launcher.hosting.snapshot.manifest(bot.source.digest)
        before = stored_manifest(history.store, then.source.digest)
        return own_hash(now, bot.source.location) == own_hash(before, then.source.location)

    names = _names_by_label(lineup.bots, rows, may_go_on_from)
    bots = []
    for bot in lineup.bots:
        if bot.person:
            bot = replace(bot, earlier_names=rows.before_the_roster(bot, history.people))
        elif fold(names.get(bot.name, bot.name)) != fold(bot.name):
            bot = replace(bot, season_name=names[bot.name])
        bots.append(bot)
    return lineup.with_only(bots, lineup.not_loaded)


def _is_named_after_its_class(bot: Entrant) -> bool:
    """Whether a bot of the folder has a name that its author chose, and not the organiser."""
    return bot.source.in_folder and own_name(bot).partition("(")[0] == bot.info.name


def _names_by_label(
    bots: Sequence[Entrant], rows: _Rows, may_go_on_from: Callable[[Entrant, StoredEntrant], bool]
) -> dict[str, str]:
    """Choose a row for each bot that is neither a person's nor built in.

    A bot whose file has been renamed keeps its row. Any other new bot gets the row of its label. If
    that row is someone else's, the bot gets a new one, with its file's name in front.
    """
    taken = {bot.id.text for bot in bots if bot.person or bot.source.built_in}
    unnamed = [bot for bot in bots if not (bot.person or bot.source.built_in)]
    names = {}
    # If two files have had the same row, the one that had it first keeps it.
    arrival = {lineage: order for order, lineage in enumerate(rows.by_lineage)}
    for bot in sorted(unnamed, key=lambda bot: arrival.get(lineage_of(bot), len(arrival))):
        name = rows.continued_by(bot)
        if name and fold(name) not in taken:
            names[bot.name] = unused_name(name, taken)
    taken |= rows.peoples
    for bot in unnamed:
        if bot.name in names:
            continue
        renamed = [
            then
            for then in rows.namesakes_of(bot)
            if then.id.text not in taken and may_go_on_from(bot, then)
        ]
        holder = rows.last_entrant.get(fold(bot.name))
        is_anothers = holder is not None and holder.source.location != bot.source.location
        name = bot.name
        if len(renamed) == 1:
            name = _row_of(renamed[0])
        elif is_anothers or fold(name) in taken:
            unavailable = taken | rows.last_entrant.keys()
            name = unused_name(f"{bot.source.family}.{own_name(bot)}", unavailable)
        names[bot.name] = unused_name(name, taken)
    return names


def renaming_lines(field: Field, history: History, edition: str | None) -> list[str]:
    """Tell of each new bot that has the file or the name of one that has left the season.

    Only the organiser knows whether they are one bot, so the lines give the `aliases` that say so.
    """
    bots = field.entrants
    ids = history.expecting(bots).ids
    others = [run for run in history.editions() if fold(run.edition or "") != fold(edition or "")]
    rows = _Rows(others)
    known = {ids.today(bot.id) for entrants in rows.by_file.values() for bot in entrants}
    playing = {ids.today(bot.id) for bot in bots}
    newcomers = defaultdict[str, list[Entrant]](list)
    for bot in bots:
        if bot.source.in_folder and ids.today(bot.id) not in known:
            newcomers[bot.source.location].append(bot)
    lines = []
    aliases = dict(history.settings.course.aliases)
    gone = known - playing - history.disqualified.keys()
    broken = {failure.file for failure in field.not_loaded}
    for file, come in newcomers.items():
        left = [bot for bot in rows.last_from(file) if ids.today(bot.id) in gone]
        if not left:
            left = [
                then
                for then in rows.namesakes_of(come[0])
                if ids.today(then.id) in gone and then.source.location not in broken
            ]
        if len(come) == len(left) == 1:
            old = ids.latest(_row_of(left[0]))
            new = _row_of(come[0])
            aliases[old] = new
            old_file = left[0].source.location
            lines.append(printable(f"{old} of {old_file} has left, and {new} of {file} is new."))
    if not lines:
        return []
    written = yaml.safe_dump(aliases, default_flow_style=True, allow_unicode=True, width=10**6)
    advice = "If those are the same bot, put this line in the tournament file:"
    return [*lines, advice, printable(f"    aliases: {written.strip()}")]


def _row_of(bot: Entrant | StoredEntrant) -> str:
    """Return the name that the season knows an entrant by, before any alias."""
    return bot.person or bot.season_name or bot.name
