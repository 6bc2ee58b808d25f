"""The evidence of whose an upload is. docs/importing.md states the rules."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field

from arena.config.course.people import People, Person
from arena.contest.intake.senders import Reading
from arena.text import fold

_DANISH = ({"æ": "ae", "ø": "oe", "å": "aa"}, {"æ": "ae", "ø": "o", "å": "a", "ß": "ss"})
_BLIND = {
    *("participant", "deltager", "deltagare", "deltaker", "osallistuja", "teilnehmerin"),
    *("teilnehmer", "deelnemer", "participante", "partecipante", "uczestnik"),
}
"""What Moodle calls everyone under blind marking."""


@dataclass
class Evidence:
    """What one reading of a name points to."""

    reading: Reading
    by_name: set[Person] = field(default_factory=set)
    by_number: set[Person] = field(default_factory=set)
    doubtful: set[Person] = field(default_factory=set)
    """Those to whom something points, and something else does not."""
    is_anonymous: bool = False
    has_two_names: bool = False
    """Whether it can be read as the name of one person, and as that of another."""
    new_id: str = ""
    """Without a roster, the id that its sender gets if that is none of the `doubtful`."""

    @property
    def person(self) -> Person | None:
        """The one to whom it points, if nothing contradicts that."""
        both = self.by_name & self.by_number
        found = both or self.by_name | self.by_number
        return next(iter(found)) if len(found) == 1 and (both or not self.doubtful) else None

    @property
    def is_certain(self) -> bool:
        return len(self.by_name & self.by_number) == 1

    @property
    def choices(self) -> set[Person]:
        return self.by_name | self.by_number | self.doubtful


class Roster:
    """Weighs the names of one download against the roster."""

    def __init__(self, people: People, download: Collection[Sequence[Reading]]) -> None:
        self._by_id, self._blind = people.by_id, set(_BLIND)
        self._by_name = defaultdict[str, set[Person]](set)
        self._by_word = defaultdict[str, set[Person]](set)
        self._by_number = defaultdict[tuple[str, str], set[Person]](set)
        for person in people.by_id.values():
            word, number = word_and_number(fold(person.moodle_id))
            self._blind |= {_letters(word)} - {""}
            self._by_number["canvas", fold(person.canvas_id)].add(person)
            self._by_number["moodle", number].add(person)
            for spelling in _spellings(person.name):
                self._by_name[spelling].add(person)
            for word in _words(person.name):
                self._by_word[word].add(person)
        clear = {each[0].sender: each[0] for each in download if len(each) == 1}.values()
        canvas = [each for each in clear if each.platform == "canvas"]
        moodle = [each for each in clear if each.platform == "moodle"]
        listed = sum(each.number in self._by_id for each in canvas)
        self._ids_may_be_from_canvas = all(
            fold(person.id) == number for person, number in self._known_by_name(canvas)
        )
        self._ids_are_from_canvas = self._ids_may_be_from_canvas and 2 * listed > max(
            len(canvas), 2
        )
        self._moodle_ids_are_current = all(
            not person.moodle_id or person in self._by_number["moodle", number]
            for person, number in self._known_by_name(moodle)
        )
        names = [each.name for each in moodle if each.number]
        self._names_have_groups = all("-" in name for name in names) and (
            len(names) > 1 or any(re.match(r"[^-]*\d", name) for name in names)
        )

    def weigh(self, readings: Sequence[Reading]) -> Evidence:
        """Of the reading that is meant. Where they disagree, it points to no one person."""
        of = {"canvas": self._of_canvas, "moodle": self._of_moodle, "plain": self._of_plain}
        weighed = [of[each.platform](each) for each in readings]
        usual = max(weighed, key=lambda each: each.reading.canvas_number)
        telling = [each for each in weighed if each.by_name]
        if len(telling) > 1:  # A shorter name is a part of the longer one, and so tells less.
            telling = (
                telling[-1:]
                if telling[-1].is_certain and not any(e.is_certain for e in telling[:-1])
                else telling
            )
        elif not telling and usual.by_number and len(weighed) == 2:
            telling = [usual]
        if len(weighed) == 1 or not any(each.choices for each in weighed):
            return usual
        if len(telling) == 1:
            # `team_7_4104_9004_bot.py` is not from the user 7, nor from someone called Team.
            found = telling[0]
            is_longest = found is weighed[-1] or found.reading.number == weighed[-1].reading.number
            if found.is_certain or is_longest or (found.by_name and found is usual):
                return found
        everyone = set[Person]().union(*(each.choices for each in weighed))
        return Evidence(usual.reading, doubtful=everyone, has_two_names=len(telling) > 1)

    def _of_canvas(self, reading: Reading) -> Evidence:
        number, named = fold(reading.number), self._named(reading.name)
        found = Evidence(reading, is_anonymous=not reading.name)
        bare = number.removeprefix("anon_")
        for each in (number, *([] if bare.isdigit() else [bare])):
            found.by_number |= self._by_number["canvas", each]
        # A group's number is that of any of its members.
        others = {p for p in named - found.by_number if p.canvas_id and not reading.is_canvas_group}
        found.by_name, found.doubtful = named - others, others
        listed = self._by_id.get(number)
        if listed and not listed.canvas_id and not found.by_number:
            fits = listed in named or (not named and _fits(reading.name, listed.name))
            is_clear = fits and (len(named) == 1 or self._ids_may_be_from_canvas)
            counts = is_clear or found.is_anonymous or self._ids_are_from_canvas
            (found.by_number if counts else found.doubtful).add(listed)
        if not named:
            found.by_name = {each for each in found.by_number if _fits(reading.name, each.name)}
        return found

    def _of_moodle(self, reading: Reading) -> Evidence:
        """Its number is for one assignment, so it only tells namesakes or the nameless apart."""
        numbered = self._by_number["moodle", reading.number] if reading.number else set()
        if _letters(fold(reading.name)) in self._blind:
            listed = self._named(f"{reading.name} {reading.number}")
            return Evidence(reading, listed, numbered, is_anonymous=True)
        found, name = Evidence(reading, self._named(reading.name)), reading.name
        # Older versions write `Group-Full Name`.
        halves = (half for at, c in enumerate(name) if c == "-" for half in (name[:at], name[at:]))
        in_part = set[Person]().union(*map(self._named, halves))
        if self._names_have_groups:
            found.by_name |= in_part
        if not found.by_name:
            found.doubtful = in_part | numbered
        elif self._moodle_ids_are_current:
            found.by_number = found.by_name & numbered
        return found

    def _of_plain(self, reading: Reading) -> Evidence:
        name = fold(reading.name)
        if name in self._by_id:
            return Evidence(reading, by_number={self._by_id[name]})
        words = re.split(r"[\s_.()-]+", name)
        ids = {w for w in words if w in self._by_id and (len(w) > 2 or not w.isdigit())}  # bot-2
        rest = " ".join(word for word in words if word not in ids)
        named = self._named(name) or self._named(rest)
        found = Evidence(reading, named, {self._by_id[each] for each in ids})
        if not named and len(ids) == 1:
            found.doubtful = self._against_an_id(ids.pop(), words)
        return found

    def _against_an_id(self, id_: str, words: Sequence[str]) -> set[Person]:
        """List those whom a name could mean, if an id among its words does not settle that.

        The 400 of `anna_bot_400.py` may be an id, or it may be where Anna banks.
        """
        person, others = self._by_id[id_], [word for word in words if word != id_]
        spellings = _words(" ".join(others))
        named = set[Person]().union(*(self._by_word.get(word, ()) for word in spellings))
        if person in named:
            return set()
        is_small_number = id_.isdigit() and len(id_) < 4 and words[0] != id_
        return {person, *named} if named or is_small_number else set()

    def _named(self, name: str) -> set[Person]:
        return set(self._by_name.get(_letters(fold(name)), ()))

    def _known_by_name(self, readings: Sequence[Reading]) -> list[tuple[Person, str]]:
        named = ((self._named(each.name), each.number) for each in readings)
        return [(found.pop(), number) for found, number in named if len(found) == 1]


class Senders:
    """Without a roster, each sender is a person. One who has sent before stays the same person."""

    def __init__(self, people: People, download: Collection[Sequence[Reading]]) -> None:
        self._by_id = people.by_id
        self._spelt = {_spaced(each.id): each for each in people.by_id.values()}
        self._groups = {fold(each.name): each for each in people.by_id.values() if "_" in each.name}
        self._names = defaultdict[str, set[str]](set)
        self._absent_by_name = defaultdict[str, set[Person]](set)
        numbers = {reading.number for readings in download for reading in readings}
        for each in people.by_id.values():
            if each.id.isdigit() and each.id not in numbers:
                self._absent_by_name[fold(each.name)].add(each)
        for readings in download:
            self._names[readings[0].number].add(readings[0].name)

    def weigh(self, readings: Sequence[Reading]) -> Evidence:
        reading = max(readings, key=self._likelihood)
        name, id_ = reading.name, reading.name
        if reading.platform == "canvas":
            id_ = reading.number
        elif reading.platform == "moodle" and is_blind(name):
            name = id_ = f"Participant_{reading.number}"
        if not 0 < len(id_.strip()) <= 100:
            return Evidence(reading)
        if reading.is_canvas_group and fold(name) in self._groups:
            return Evidence(reading, {self._groups[fold(name)]})
        # A group has the number of whichever member sends, but this may be a namesake too.
        is_new_number = reading.platform == "canvas" and _spaced(id_) not in self._spelt
        if is_new_number and fold(name) in self._absent_by_name:
            return Evidence(reading, doubtful=set(self._absent_by_name[fold(name)]), new_id=id_)
        person = self._spelt.setdefault(_spaced(id_), Person(id_, name[:100] or id_))
        is_anothers = fold(person.name) != fold(name) and "_" in name + person.name
        if reading.platform == "canvas" and name and is_anothers:
            return Evidence(reading, doubtful={person})
        return Evidence(reading, {person})

    def _likelihood(self, reading: Reading) -> tuple[bool, bool, int]:
        """A number has one name, and the numbers of files are the larger ones."""
        known = self._by_id.get(fold(reading.number))
        has_sent = bool(known and known.name == reading.name) or fold(reading.name) in self._groups
        return has_sent, len(self._names[reading.number]) < 2, reading.canvas_number


def word_and_number(identifier: str) -> tuple[str, str]:
    """Split Moodle's `Participant 501`. Its translations have no space, as in `Deltager501`."""
    word = identifier.rstrip("0123456789")
    return word.rstrip(" _"), identifier[len(word) :]


def is_blind(name: str) -> bool:
    """Whether this is what Moodle calls everyone under blind marking."""
    return _letters(fold(name)) in _BLIND


def names_agree(one: str, other: str) -> bool:
    """Whether two names can be one person's, give or take middle names, initials and accents."""
    if not _spellings(one).isdisjoint(_spellings(other)):
        return True
    fewer, more = sorted((re.findall(r"\w+", fold(name)) for name in (one, other)), key=len)
    if all(any(_is_same_word(word, each) for each in more) for word in fewer):
        return True
    return len(fewer) == 1 and (_fits(one, other) or _fits(other, one))


def _is_same_word(one: str, other: str) -> bool:
    if 1 in (len(one), len(other)):
        return one[0] == other[0]
    return not _spellings(one).isdisjoint(_spellings(other))


def _words(name: str) -> set[str]:
    """Spell each word of a name in every way, but for initials and numbers."""
    words = re.findall(r"[^\W\d_]{2,}", fold(name))
    return set[str]().union(*map(_spellings, words))


def _fits(written: str, name: str) -> bool:
    """Whether a name from Canvas is this one, give or take a middle name."""
    letters, words = _letters(fold(written)), re.split(r"[\s,]+", name.strip())
    ends = _spellings(words[0]), _spellings(words[-1])
    return len(words) > 1 and any(
        first in letters.replace(last, " ", 1)
        for first in ends[0]
        for last in ends[1]
        if last in letters
    )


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


def _spaced(id_: str) -> str:
    return re.sub(r"[\s_]+", " ", fold(id_))
