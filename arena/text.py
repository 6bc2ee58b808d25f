"""Names and messages: comparing them as people do, and keeping other people's text harmless."""

import os
import re
import unicodedata
from collections.abc import Iterable

# Control characters, lone surrogates, and the marks that break lines or reverse their direction.
_UNPRINTABLE = re.compile(
    "[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff\ufffe\uffff]",
)


def fold(name: str) -> str:
    """The form in which names are compared: no letter case, and one way to write å."""
    return unicodedata.normalize("NFKC", name).strip().casefold()


def fold_key(key: str) -> str:
    """As `fold`, and `min-bank`, `min bank` and `min_bank` are the same."""
    return re.sub(r"[-_\s]+", "_", fold(key))


def printable(text: str) -> str:
    """One line that cannot steer a terminal: control characters are spelt out."""
    return _UNPRINTABLE.sub(lambda found: ascii(found[0])[1:-1], text)


def printable_lines(text: str) -> str:
    """As `printable`, keeping the line breaks."""
    return "\n".join(printable(line) for line in text.expandtabs(4).splitlines())


def shorten(text: str, most: int) -> str:
    """Cut the middle, since names that are alike often differ at one end."""
    return text if len(text) <= most else f"{text[: most // 2]}…{text[most // 2 + 1 - most :]}"


def did_you_mean(word: str, known: Iterable[str]) -> str:
    """A sentence, with a leading space, that offers the nearest known word, if one is near."""
    from difflib import get_close_matches

    spellings = {fold_key(each): each for each in known}
    close = get_close_matches(fold_key(word), spellings, n=1)
    return f" Did you mean '{spellings[close[0]]}'?" if close else ""


def suggest(word: str, known: Iterable[str]) -> str:
    """As `did_you_mean`; and if none is near, it lists them."""
    names = list({fold_key(each): each for each in known}.values())
    more = ", ..." if len(names) > 24 else "."
    return did_you_mean(word, names) or f" Choose from: {', '.join(names[:24])}{more}" * bool(names)


def count(number: int, noun: str) -> str:
    """`1 game`, `2,000 games`, `3 matches`, `4 dice`."""
    plural = "dice" if noun == "die" else noun + ("es" if noun.endswith("ch") else "s")
    return f"{number:,} {noun if number == 1 else plural}"


def slug(name: str) -> str:
    """A safe file name for any text. Different texts get different names."""
    from hashlib import sha256

    plain = re.sub(r"[^\w-]+", "-", name).strip("-")[:50]
    if plain != name or not name:
        plain = f"{plain}-{sha256(ascii(name).encode()).hexdigest()[:6]}".lstrip("-")
    return file_name(plain)


def file_name(name: str) -> str:
    """A name for a file, written in UTF-8 even where the locale knows only ASCII."""
    return os.fsdecode(name.encode(errors="surrogateescape"))


def from_file_name(name: str) -> str:
    """The reverse of `file_name`. Bytes that are not UTF-8 become U+FFFD."""
    return name.encode(errors="surrogateescape").decode(errors="replace")


def listed(names: Iterable[str], most: int = 5) -> str:
    """The first few names, with commas between."""
    names = list(names)
    return ", ".join(names[:most]) + (" and others" if len(names) > most else "")


def listed_in_full(names: Iterable[str]) -> str:
    """All the names, for a message on which someone must act for each of them."""
    return ", ".join(names)


def unused_name(name: str, taken: set[str]) -> str:
    """`Anna`, or else `Anna (2)` and so on. Its folded form joins `taken`."""
    unused, copy = name, 1
    while fold(unused) in taken:
        copy += 1
        unused = f"{name} ({copy})"
    taken.add(fold(unused))
    return unused


def fingerprint(*parts: object) -> str:
    """Stored versions and keys depend on it, so the formula stays as it is."""
    from hashlib import sha256

    return sha256(ascii(parts).encode()).hexdigest()[:32]


def name_and_id(name: str, id_: str) -> str:
    """`Anna (4101)`, or the name alone where the id adds nothing."""
    return name if id_ in ("", name) else f"{name} ({id_})"
