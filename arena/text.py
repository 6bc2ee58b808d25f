"""Names and messages: comparing them as people do, and keeping other people's text harmless."""

import os
import re
import unicodedata
from collections.abc import Iterable

# Control characters, lone surrogates, and the marks that break lines or reverse their direction.
_UNPRINTABLE = re.compile(
    "[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff\ufffe\uffff]",
)
_MOST_CHOICES = 24


def fold(name: str) -> str:
    """Return the form in which names are compared: no letter case, and one way to write å."""
    return unicodedata.normalize("NFKC", name).strip().casefold()


def fold_key(key: str) -> str:
    """Fold a key as `fold` does, and also make `min-bank`, `min bank` and `min_bank` the same."""
    return re.sub(r"[-_\s]+", "_", fold(key))


def printable(text: str) -> str:
    """Spell out control characters, so that the text is one line and cannot steer a terminal."""
    return _UNPRINTABLE.sub(lambda match: ascii(match[0])[1:-1], text)


def printable_lines(text: str) -> str:
    """Make each line of a text `printable`, and keep the line breaks."""
    return "\n".join(printable(line) for line in text.expandtabs(4).splitlines())


def shorten(text: str, most: int) -> str:
    """Shorten a text to `most` characters.

    The middle is cut out, since names that are alike often differ at one end.
    """
    if len(text) <= most:
        return text
    head = most // 2
    tail = most - head - 1
    return f"{text[:head]}…{text[len(text) - tail :]}"


def did_you_mean(word: str, known: Iterable[str]) -> str:
    """Return a sentence, with a leading space, that offers the nearest known word.

    If no word is near, the text is empty.
    """
    from difflib import get_close_matches

    spellings = {fold_key(spelling): spelling for spelling in known}
    close = get_close_matches(fold_key(word), spellings, n=1)
    return f" Did you mean '{spellings[close[0]]}'?" if close else ""


def suggest(word: str, known: Iterable[str]) -> str:
    """Return a sentence, with a leading space, that offers the nearest known word or lists them.

    If no word is known, the text is empty.
    """
    names = list({fold_key(name): name for name in known}.values())
    if not names:
        return ""
    if question := did_you_mean(word, names):
        return question
    ending = ", ..." if len(names) > _MOST_CHOICES else "."
    return f" Choose from: {', '.join(names[:_MOST_CHOICES])}{ending}"


def count(number: int, noun: str) -> str:
    """Return a number with its noun: `1 game`, `2,000 games`, `3 matches`, `4 dice`."""
    return f"{number:,} {noun if number == 1 else _plural(noun)}"


def _plural(noun: str) -> str:
    if noun == "die":
        return "dice"
    if noun.endswith("ch"):
        return f"{noun}es"
    return f"{noun}s"


def slug(name: str) -> str:
    """Return a safe file name for any text. Different texts get different names."""
    from hashlib import sha256

    plain = re.sub(r"[^\w-]+", "-", name).strip("-")[:50]
    if plain != name or not name:
        plain = f"{plain}-{sha256(ascii(name).encode()).hexdigest()[:6]}".lstrip("-")
    return file_name(plain)


def file_name(name: str) -> str:
    """Return a text as a file name that is UTF-8 on disk, even if the locale knows only ASCII."""
    return os.fsdecode(name.encode(errors="surrogateescape"))


def from_file_name(name: str) -> str:
    """Return the text that `file_name` was given. Bytes that are not UTF-8 become U+FFFD."""
    return name.encode(errors="surrogateescape").decode(errors="replace")


def listed(names: Iterable[str], most: int = 5) -> str:
    """Join the first few names with commas, and say so if there are others."""
    names = list(names)
    first_names = ", ".join(names[:most])
    return f"{first_names} and others" if len(names) > most else first_names


def listed_in_full(names: Iterable[str]) -> str:
    """Join all the names with commas, for a message that asks for action on each of them."""
    return ", ".join(names)


def unused_name(name: str, taken: set[str]) -> str:
    """Return the first of `Anna`, `Anna (2)` and so on that is free, and mark it as taken.

    `taken` holds folded names.
    """
    unused = name
    copy = 1
    while fold(unused) in taken:
        copy += 1
        unused = f"{name} ({copy})"
    taken.add(fold(unused))
    return unused


def fingerprint(*parts: object) -> str:
    """Return a hash of the parts.

    Stored versions and keys depend on it, so the formula stays as it is.
    """
    from hashlib import sha256

    return sha256(ascii(parts).encode()).hexdigest()[:32]


def name_and_id(name: str, id_: str) -> str:
    """Return `Anna (4101)`, or the name alone where the id adds nothing."""
    return name if id_ in ("", name) else f"{name} ({id_})"
