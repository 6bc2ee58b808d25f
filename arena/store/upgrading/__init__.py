"""This package brings what versions 1 to 4 of the store hold to the shape of version 5.

Nothing outside this package knows the older shapes. It works on plain JSON, so that it goes on
giving version 5 when today's records change. What is damaged is left as it is.
"""

from pathlib import Path

from arena.store.upgrading.runs import Rows, upgrade_ladders, upgrade_run
from arena.store.upgrading.seasons import split_seasons


def upgrade_runs(rows: Rows, store: Path | None) -> None:
    """Upgrade the seasons, runs and ladders of a store whose tables are up to date already.

    `rows` runs a query.
    """
    split_seasons(rows, store.absolute().parent.resolve() if store else Path())
    for (run,) in rows("SELECT id FROM runs"):
        upgrade_run(rows, run)
    upgrade_ladders(rows)
