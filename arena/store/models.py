"""What the store holds, row by row. The columns are explained in `database`."""

from dataclasses import dataclass
from typing import Any

from arena.store.owner import is_alive


@dataclass(frozen=True)
class Run:
    kind: str
    file: str
    name: str
    edition: str | None
    plan: str
    seed: str
    setup: dict[str, Any]
    id: int = 0
    owner: str = ""
    started: str = ""
    finished: str | None = None
    games: int | None = None

    @property
    def state(self) -> str:
        if self.finished:
            return "finished"
        return "running" if is_alive(self.owner) else "interrupted"


@dataclass(frozen=True)
class StoredMatch:
    id: int
    number: int
    bots: tuple[str, ...]
    stage: int
    deals: int


@dataclass(frozen=True)
class StoredBatch:
    first_deal: int
    rotation: int
    records: bytes
    notes: dict[str, Any]
