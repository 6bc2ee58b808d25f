"""Telling whose an upload is. In doubt it is nobody's, since a wrong guess would go unnoticed."""

import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import replace

from arena.catalog.people import People, Person
from arena.contest.downloads import Upload
from arena.text import fold, suggest

_DANISH = ({"æ": "ae", "ø": "oe", "å": "aa"}, {"æ": "ae", "ø": "o", "å": "a", "ß": "ss"})

_COPY = re.compile(r" ?\(\d+\)$")
"""What a browser adds to a second download's name."""


def owners_of(uploads: Sequence[Upload], people: People) -> list[Person | str]:
    """For each upload its person, or why it has none. Without a roster, senders become people."""
    if people.roster is None:
        return _senders(uploads, people)
    by_id, by_name = defaultdict[str, set[Person]](set), defaultdict[str, set[Person]](set)
    for person in people.roster:
        for each in person.other_ids:
            by_id[fold(each)].add(person)
        for spelling in _spellings(person.name):
            by_name[spelling].add(person)
    found = [_match(upload, people, by_id, by_name) for upload in uploads]
    # Two senders are two people, even if the roster has only one of their name.
    senders = Counter(who for (who, _), upload in zip(found, uploads) if upload.system != "plain")
    return [
        f"another sender is called {who.name} too. {_ADVICE}"
        if isinstance(who, Person) and senders[who] > 1 and not is_sure
        else who
        for who, is_sure in found
    ]


_ADVICE = "Give the roster a column canvas_id or moodle_id, or name the file after the id"


def _match(
    upload: Upload, people: People, by_id: dict[str, set[Person]], by_name: dict[str, set[Person]]
) -> tuple[Person | str, bool]:
    """The person or the reason, and whether an id said so."""
    user, name = fold(upload.user), fold(upload.name)
    listed = (
        by_id.get(user) or by_id.get(user.removeprefix("anon_")) or by_id.get(f"participant {user}")
    )
    if listed and len(listed) == 1:
        return min(listed, key=repr), True
    # Moodle's number is not the person's, and may equal someone's id by chance.
    ids = {"canvas": [user], "moodle": [f"participant_{user}"], "plain": [name]}[upload.system]
    if upload.system == "plain" and name not in people.by_id:
        ids = re.split(r"[\s_.()-]+", name)
        ids = [each for each in ids if len(each) > 2 or not each.isdigit()]  # Not the 2 of bot-2.
    with_id = {people.by_id[each] for each in ids if each in people.by_id}
    with_name = by_name.get(_letters(name), set())
    if len(with_id) == 1 and (with_id <= with_name or not with_name or upload.system == "plain"):
        return with_id.pop(), True
    if with_id or len(with_name) > 1:
        either = " or ".join(sorted(f"{each.name} ({each.id})" for each in with_id | with_name))
        return f"it could be {either}. {_ADVICE}", False
    if with_name:
        return min(with_name, key=repr), False
    if not name:
        return f"it is anonymous. {_ADVICE}", False
    near = suggest(upload.name, (each.name for each in people.by_id.values()))
    return f"nobody on the roster has that id or name.{near * ('Did you' in near)}".strip(
        "."
    ), False


def _senders(uploads: Sequence[Upload], people: People) -> list[Person | str]:
    namesakes = Counter(fold(upload.name) for upload in uploads if upload.system == "moodle")
    found: list[Person | str] = []
    known = {re.sub(r"[\s_]+", " ", id_): each.id for id_, each in people.by_id.items()}
    for upload in uploads:
        id_ = upload.user if upload.system == "canvas" else upload.name
        if upload.system == "moodle" and not upload.name:
            id_ = f"Participant_{upload.user}"
        elif upload.system == "moodle" and namesakes[fold(upload.name)] > 1:
            found.append("two senders have that name. It takes a roster with a column moodle_id")
            continue
        elif upload.system == "plain":
            id_ = _COPY.sub("", id_)
            id_ = known.setdefault(re.sub(r"[\s_]+", " ", fold(id_)), id_)
        person = people.by_id.get(fold(id_), Person(id_, upload.name if upload.user else id_))
        person = replace(person, name=person.name or id_)
        found.append(person if 0 < len(id_.strip()) <= 100 else "its name cannot be a person's")
    return found


def _spellings(name: str) -> set[str]:
    """As downloads may have it: with any of its words first, and with or without accents."""
    words = re.split(r"[\s,]+", fold(name))
    orders = [_letters("".join(words[at:] + words[:at])) for at in range(len(words))]
    plain = {order.translate(str.maketrans(table)) for order in orders for table in _DANISH}
    unaccented = {unicodedata.normalize("NFKD", each) for each in plain}
    ascii_only = {each.encode("ascii", "ignore").decode() for each in (*orders, *unaccented)}
    return {*orders, *(each for each in ascii_only if 2 * len(each) > len(orders[0]))} - {""}


def _letters(name: str) -> str:
    return re.sub(r"[\W_]+", "", name)
