"""What the workbench's commands share."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import cycle, islice

from arena.arguments import argument
from arena.catalog.catalog import numbered
from arena.catalog.discovery import Finder
from arena.config.choices import BotChoice, pick
from arena.config.spec import RunSpec, Settings, open_finder
from arena.errors import InputError
from arena.hosting.entrant import Entrant
from arena.store.store import Store
from arena.text import count
from arena.tournament.runner import FinishedRun, play


@dataclass(frozen=True)
class Session:
    settings: Settings
    finder: Finder
    store: Store

    def play(self, spec: RunSpec) -> FinishedRun:
        return play(spec, self.store, self.finder.launcher)

    def fill_table(self, bots: Sequence[BotChoice], against: Sequence[BotChoice]) -> list[Entrant]:
        """These bots, and then their `opponents`."""
        if len(bots) + len(against) == self.settings.players:
            return pick(self.finder, *bots, *against)  # Namesakes then go by their files.
        others = self.opponents(len(bots), against)
        return numbered([*pick(self.finder, *bots), *others])

    def opponents(self, seated: int, against: Sequence[BotChoice]) -> list[Entrant]:
        """`against`, repeated until the table is full. By default `Optimal`."""
        players = self.settings.players
        free = players - seated
        if len(against) > free:
            raise InputError(
                f"A table of {players} has {count(free, 'seat')} for opponents, not "
                f"{len(against)}. Give {argument('players', seated + len(against))}."
            )
        named = [pick(self.finder, each)[0] for each in against or ["Optimal"]]
        return list(islice(cycle(named), free))


@contextmanager
def open_session(
    settings: Settings, stored: bool = True, mentions: str | None = None
) -> Iterator[Session]:
    """If `stored`, its runs are kept, so that the games that they point to can be replayed."""
    path = settings.store_path if stored else None
    with open_finder(settings, mentions) as finder, Store(path, create=True) as store:
        yield Session(settings, finder, store)
