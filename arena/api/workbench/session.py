"""The session that the workbench's commands share: settings, a finder of bots and a store."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from itertools import cycle, islice
from pathlib import Path

from arena.api.finding import open_finder
from arena.arguments import argument
from arena.config.file import read_settings
from arena.config.settings import Settings
from arena.entrants.catalog import numbered
from arena.entrants.choices import BotChoice, pick, with_isolation_for
from arena.entrants.discovery import Finder
from arena.entrants.params import missing_params
from arena.errors import InputError
from arena.files import Location
from arena.game.entrant import Entrant
from arena.game.rules import Rules
from arena.news import note
from arena.report import summary
from arena.report.logs import write_logs
from arena.store.store import Store
from arena.text import count, fold
from arena.tournament.runner import FinishedRun, play
from arena.tournament.spec import RunSpec

Rivals = Sequence[Sequence[Entrant]]
"""For each table that a bot is tried at, this has the bots in the other seats."""


@dataclass(frozen=True)
class Session:
    settings: Settings
    finder: Finder
    store: Store
    remarks: list[str] = field(default_factory=list)
    """These lines are printed when the session ends, and so after its result."""

    def play(self, spec: RunSpec) -> FinishedRun:
        return play(spec, self.store, self.finder.launcher)

    def remark_on(self, finished: FinishedRun) -> None:
        """Write a run's logs, and add to the `remarks` that are printed when the session ends.

        The new remarks name any bot that plays only approximately, the faults, and the logs' files.
        """
        view = finished.view
        hint = summary.replay_hint(self.store, finished.run)
        caveats = {row.note: row.bot for row in view.results.standings if row.note}
        self.remarks.extend(f"{bot} is {caveat}." for caveat, bot in caveats.items())
        self.remarks.extend(summary.fault_lines(view.outcome.faults, hint))
        self.remarks.extend(write_logs(finished.logs, self.store, finished.run.id))

    def fill_table(self, bots: Sequence[BotChoice], against: Sequence[BotChoice]) -> list[Entrant]:
        """Return a full table: these bots first, and then their `opponents`."""
        if len(bots) + len(against) == self.settings.players:
            return pick(self.finder, *bots, *against)  # Namesakes then go by their files.
        others = self.opponents(len(bots), against)
        return numbered([*pick(self.finder, *bots), *others])

    def opponents(self, seated: int, against: Sequence[BotChoice]) -> list[Entrant]:
        """Return the bots for the free seats: `against` repeated, or by default `Optimal`."""
        players = self.settings.players
        free = players - seated
        if len(against) > free:
            raise InputError(
                f"A table of {players} has {count(free, 'seat')} for opponents, not "
                f"{len(against)}. Give {argument('players', seated + len(against))}."
            )
        choices = against or ["Optimal"]
        named = [pick(self.finder, choice)[0] for choice in choices]
        return list(islice(cycle(named), free))

    def rivals(self, against: Sequence[BotChoice], field: Sequence[BotChoice]) -> Rivals:
        """Return the opponents at each table that a bot is tried at.

        Without a `field` there is one table. With one, there is a table for each of its bots, and
        they fill the seats evenly.
        """
        if against and field:
            raise InputError(f"Give {argument('against')} or {argument('field')}, and not both.")
        if not field:
            return [self.opponents(1, against)]
        bots = []
        for choice in field:
            bots += [bot for bot in self._bot_or_group(choice) if not missing_params(bot)]
        if not bots:
            raise InputError(f"{argument('field')} has no bots.")
        free = self.settings.players - 1
        return [list(islice(cycle(bots), at, at + free)) for at in range(len(bots))]

    def _bot_or_group(self, choice: BotChoice) -> Sequence[Entrant]:
        """Return the bots of the group `all`, `folder` or `builtin`, or else the chosen bot."""
        if isinstance(choice, str) and fold(choice) in ("all", "folder", "builtin"):
            return self.finder.catalog.group(choice) or []
        return pick(self.finder, choice)


@contextmanager
def open_session(
    rules: Rules | Location | None,
    bots: Sequence[BotChoice] = (),
    *,
    stored: bool = False,
    store: Path | None = None,
    seed: object = None,
    workers: int | None = None,
    **keys: object,
) -> Iterator[Session]:
    """Yield a session for a command or a script, and print its remarks when it ends.

    `keys` replace the tournament file's, unless they are None. If the session is `stored`, its
    runs are kept, so that the games that they point to can be replayed.
    """
    is_isolation_given = keys.get("isolation") is not None
    settings = with_isolation_for(bots, read_settings(rules, **keys), is_isolation_given)
    settings = replace(
        settings, seed=None if seed is None else str(seed), workers=workers, store=store
    )
    with (
        open_finder(settings) as finder,
        Store(settings.store_path if stored else None, create=True) as opened_store,
    ):
        session = Session(settings, finder, opened_store)
        yield session
    note(*session.remarks)
