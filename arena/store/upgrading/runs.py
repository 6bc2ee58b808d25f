"""An older run knew its entrants by their names, and kept its tallies in several places."""

import json
import math
import re
import zlib
from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import Any

from arena.game.rules import Rules
from arena.game.scoring import spell
from arena.stats.tally import wasted_share
from arena.store.entrants import params_as_text, published_hash
from arena.store.models import pack, to_json
from arena.text import fold

Rows = Callable[..., Sequence[Any]]
Json = dict[str, Any]

DAMAGED = (ValueError, LookupError, TypeError, AttributeError, zlib.error)

_REASONS = {
    "handed in nothing": "missing",
    "refused": "refused",
    "did not load": "not loaded",
    "not entered in this tournament": "not entered",
    "joined later": "joined later",
    "disqualified": "disqualified",
}


def upgrade_run(rows: Rows, run: int) -> None:
    """Rewrite one run's setup and outcome, and move its tallies to the schedule."""
    query = (
        "SELECT kind, season, seed, started, CAST(setup AS BLOB), outcome FROM runs WHERE id = ?"
    )
    ((kind, season, seed, started, text, packed),) = rows(query, run)
    outcome = {}
    with suppress(*DAMAGED):
        outcome = _unpacked(packed)
    with suppress(*DAMAGED):
        old = json.loads(text)
        if kind == "play":  # Its match has names in place of keys.
            old["keys"] = {}
        setup = _setup(old, seed, outcome)
        for absence in setup["absent"]:
            _add_failed_uploads(rows, season, started, absence)
        rows("UPDATE runs SET setup = ? WHERE id = ?", to_json(setup), run)
        keys = {each["name"]: each["key"] for each in setup["entrants"]}
        if outcome:
            rows(
                "UPDATE runs SET outcome = ? WHERE id = ?", pack(_outcome(outcome, keys, old)), run
            )
            _move_tallies(rows, run, outcome, keys)


def upgrade_ladders(rows: Rows) -> None:
    """Move the tallies of the ladders' matches to the schedule, and rewrite their standings."""
    query = (
        "SELECT run, number, CAST(versions AS BLOB), bots FROM ladder_matches"
        " JOIN schedule USING (run, number) JOIN matches ON match = id"
    )
    for run, number, text, keys in rows(query):
        with suppress(*DAMAGED):
            old = json.loads(text)
            place = (run, number)
            tally = pack(_tally(old, json.loads(keys)))
            rows("UPDATE schedule SET tally = ? WHERE run = ? AND number = ?", tally, *place)
            versions = to_json(old[0]).encode()
            rows(
                "UPDATE ladder_matches SET versions = ? WHERE run = ? AND number = ?",
                versions,
                *place,
            )
    for season, packed in rows("SELECT season, board FROM ladders"):
        with suppress(*DAMAGED):
            board = _unpacked(packed)
            board["absent"] = {id_: _absence(id_, "", why) for id_, why in board["absent"].items()}
            board["standings"] = list(map(_standing, board["standings"]))
            board["players"] = len(board["matches"][0][1]["bots"]) if board["matches"] else 2
            rows("UPDATE ladders SET board = ? WHERE season = ?", pack(board), season)


def _setup(old: Json, seed: str, outcome: Json) -> Json:
    """Return an old setup in the shape of version 5."""
    kept = {each["name"]: each for each in old.get("entrants", [])}
    labels = old.get("labels", {})
    is_drawn = old.get("seed_is_drawn")
    if is_drawn is None:
        # The setup does not say, but a seed that Arena drew is 32 hexadecimal digits.
        is_drawn = bool(re.fullmatch("[0-9a-f]{32}", seed))
    return {key: old[key] for key in ("rules", "players", "limits", "isolation", "engine")} | {
        "same_dice": old.get("same_dice", False),
        "seed_is_drawn": is_drawn,
        "format": old.get("format"),
        "libraries": old.get("libraries", ""),
        "digest_version": 2 if old.get("sealed_code") else 1,
        "bots_dir": old["bots_dir"],
        "entrants": [_entrant(old, name, kept.get(name)) for name in old["bots"]],
        "barred": [
            _entrant(old, name, each) for name, each in kept.items() if name not in old["bots"]
        ],
        "absent": [_absence(id_, labels[id_], why) for id_, why in old.get("absent", {}).items()],
        "has_roster": old.get("has_roster", False),
        "aliases": old["aliases"],
        "disqualified": _disqualified(old, outcome),
        "best_editions": old.get("best_editions"),
    }


def _entrant(old: Json, name: str, kept: Json | None) -> Json:
    """Return the entrant called `name` in the `old` setup, in the shape of version 5.

    `kept` is the entrant's own record in that setup, if it had one. The old hash of a bot's code
    becomes its `season_version`, since it left out the documents that the bot did not seem to use.
    In the very first runs it left out none.
    """
    code = old["bots"].get(name, "")
    sealed = old.get("sealed_code", {}).get(name, "")
    is_barred = name not in old["bots"]
    has_code = kept is not None
    if kept is None:
        recipe = old["made_from"][name]
        kept = {
            "source": {
                "kind": "module" if recipe["built_in"] else "file",
                "location": recipe["location"],
            },
            "info": {"name": recipe["bot"]},
            "params": params_as_text(recipe["params"]),
        }
    source = dict(kept["source"])
    params = kept.get("params", "")
    source.pop("digest_with_documents", None)
    had_people = bool(old.get("has_roster") or old.get("labels"))
    source.setdefault("handed_in", had_people and source["kind"] in ("file", "program"))
    person = kept.get("person", "") or old.get("ids", {}).get(name, "")
    key = (kept.get("dice_name") or name) if is_barred else old.get("keys", {}).get(name, name)
    return {
        "key": key,
        "name": name,
        "person": person,
        "source": source,
        "info": kept["info"],
        "params": params,
        "version": old.get("with_documents", {}).get(name, code),
        "season_version": code,
        "same_versions": [code],
        "code_hash": published_hash(sealed, params) if sealed else code,
        "sealed_code": sealed,
        "later_seed": old.get("later_seeds", {}).get(key, ""),
        "refused": old.get("refused", {}).get(person, ""),
        "has_code": has_code,
    }


def _absence(id_: str, label: str, sentence: str) -> Json:
    """Return the record of an absence that an older release stored as a sentence."""
    words, _, detail = sentence.partition(": ")
    return {"person": id_, "name": label, "reason": _REASONS[words], "detail": detail}


def _add_failed_uploads(rows: Rows, season: str, started: str, absence: Json) -> None:
    """Change "missing" to "not accepted" if an upload of the person's had failed by then."""
    query = (
        "SELECT 1 FROM uploads WHERE person = ? AND state = 'failed' AND received <= ?"
        " AND season IN (?, (SELECT name FROM seasons WHERE place ISNULL"
        " AND stem = (SELECT stem FROM seasons WHERE name = ?)))"
    )
    if absence["reason"] != "missing":
        return
    if rows(query, fold(absence["person"]), started, season, season):
        absence["reason"] = "not accepted"


def _disqualified(old: Json, outcome: Json) -> list[Any]:
    """Return the id and the label of each of the disqualified.

    The old setup has them as they were typed, and the old results by their labels.
    """
    labels = old.get("labels", {})
    typed = old.get("disqualified", [])
    people = [id_ for id_, why in old.get("absent", {}).items() if why == "disqualified"]
    found = [[[True, fold(id_)], labels[id_]] for id_ in people]
    shown = (outcome.get("results") or {}).get("disqualified", [])
    others = [label for label in shown if label not in labels.values()]
    typed = [text for text in typed if fold(text) not in map(fold, (*labels, *labels.values()))]
    texts = typed if len(typed) == len(others) else others  # One who left the roster has an id.
    return found + [[[False, fold(text)], label] for text, label in zip(texts, others)]


def _outcome(old: Json, keys: dict[str, str], setup: Json) -> Json:
    """Return an old outcome with the entrants' keys in place of their names."""
    rules = Rules(**setup["rules"])
    results = old.get("results")
    for profile in old.get("profiles", {}).values():
        for example in (*profile["examples"].values(), *profile["mistakes"]):
            keeps = rules.keeps(tuple(example["dice"]))
            kept = (k for k in keeps if example["played"].startswith(f"keep {spell(k.dice)} and"))
            example["at_stake"] = example["turn_points"] + next((k.points for k in kept), 0)

    def keyed(rows: list[Json]) -> list[Json]:
        """Return the rows with each one's `bot` changed from a name to a key."""
        return [row | {"bot": keys[row["bot"]]} for row in rows]

    if results:
        results = results | {
            "standings": keyed(list(map(_standing, results["standings"]))),
            "matches": [
                match
                | {"bots": [keys[n] for n in match["bots"]], "winner": keys.get(match["winner"])}
                for match in results["matches"]
            ],
            "faults": keyed(results["faults"]),
            "stages": [
                [[keys[n] for n in table] for table in stage] for stage in results["stages"]
            ],
        }
    return {
        "results": results,
        "by_elo": old.get("by_elo", False),
        "profiles": {keys[name]: each for name, each in old.get("profiles", {}).items()},
        "faults": keyed(old.get("faults", [])),
        "highlights": old.get("highlights", {}),
    }


def _standing(row: Json) -> Json:
    """Return an old row of the standings with `wasted` added, the share of chances given away.

    That follows from the other figures only if the row was analysed and the bot forfeited nothing.
    Any other row is returned as it is.
    """
    if "wasted" in row or row["given_away"] is None or row["faults"]:
        return row
    return row | {
        "wasted": wasted_share((row["games"], row["given_away"], row["adjusted_win_rate"], 1, 0))
    }


def _move_tallies(rows: Rows, run: int, outcome: Json, keys: dict[str, str]) -> None:
    """Move a run's meetings and tallies from its outcome to the schedule.

    Only editions had them, and the first editions had only the meetings.
    """
    for number, (meeting, *_) in enumerate(outcome.get("evidence", []), start=1):
        rows("UPDATE schedule SET meeting = ? WHERE run = ? AND number = ?", meeting, run, number)
    for number, old in enumerate(outcome.get("tallies", []), start=1):
        tally = pack(_tally(old, [keys[name] for name in old[0]]))
        rows("UPDATE schedule SET tally = ? WHERE run = ? AND number = ?", tally, run, number)


def _tally(old: list[Any], keys: list[str]) -> list[Any]:
    """Return an old tally in the shape of version 5.

    Where a bot forfeited, it is not known what happened in the games that were cut short.
    """
    _, draws, by_bot, raw, adjusted = old
    # `by_bot` has rows for wins, draws, faults and what was given away. Version 5 has three more,
    # for the games that were cut short, and they are added where they are missing.
    unknown = [math.nan if faults else 0 for faults in by_bot[2]]
    return [keys, draws, (by_bot + [unknown] * 3)[:7], raw, adjusted]


def _unpacked(packed: bytes) -> Any:
    """Return the plain data in compressed JSON."""
    return json.loads(zlib.decompress(packed))
