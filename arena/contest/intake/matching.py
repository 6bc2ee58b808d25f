"""This module weighs the evidence of whose an upload is. docs/importing.md states the rules."""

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
"""Moodle calls everyone by one of these words under blind marking."""


@dataclass
class SenderEvidence:
    """This holds the people to whom one reading of a name points."""

    reading: Reading
    by_name: set[Person] = field(default_factory=set)
    by_number: set[Person] = field(default_factory=set)
    doubtful: set[Person] = field(default_factory=set)
    """Something points to these people, and something else does not."""
    is_anonymous: bool = False
    has_two_names: bool = False
    """Whether it can be read as the name of one person, and as that of another."""
    new_id: str = ""
    """Without a roster, its sender gets this id if that sender is none of the `doubtful`."""

    @property
    def person(self) -> Person | None:
        """Return the one person to whom it points, if nothing contradicts that."""
        pointed_to = self.by_name & self.by_number
        if not pointed_to and not self.doubtful:
            pointed_to = self.by_name | self.by_number
        return next(iter(pointed_to)) if len(pointed_to) == 1 else None

    @property
    def is_certain(self) -> bool:
        """Whether the name and the number agree on exactly one person."""
        return len(self.by_name & self.by_number) == 1

    @property
    def choices(self) -> set[Person]:
        """Return everyone to whom anything points, among whom the organiser may have to choose."""
        return self.by_name | self.by_number | self.doubtful


class RosterMatcher:
    """This weighs the names of one download against the roster."""

    def __init__(self, people: People, download: Collection[Sequence[Reading]]) -> None:
        """Index the roster by name and number, and work out what the download's numbers mean.

        `download` has, for each name in it, the ways in which that name can be read.
        """
        self._by_id = people.by_id
        self._blind = set(_BLIND)
        self._by_name = defaultdict[str, set[Person]](set)
        self._by_word = defaultdict[str, set[Person]](set)
        self._by_number = defaultdict[tuple[str, str], set[Person]](set)
        for person in people.by_id.values():
            word, number = word_and_number(fold(person.moodle_id))
            if blind_word := _letters(word):
                self._blind.add(blind_word)
            self._by_number["canvas", fold(person.canvas_id)].add(person)
            self._by_number["moodle", number].add(person)
            for spelling in _spellings(person.name):
                self._by_name[spelling].add(person)
            for word in _words(person.name):
                self._by_word[word].add(person)

        # The names that can be read in only one way show what the download's numbers mean.
        clear = {each[0].sender: each[0] for each in download if len(each) == 1}.values()
        canvas = [each for each in clear if each.platform == "canvas"]
        moodle = [each for each in clear if each.platform == "moodle"]
        listed = sum(each.number in self._by_id for each in canvas)
        self._ids_may_be_from_canvas = all(
            fold(person.id) == number for person, number in self._known_by_name(canvas)
        )
        most_are_listed = listed > 1 and 2 * listed > len(canvas)
        self._ids_are_from_canvas = self._ids_may_be_from_canvas and most_are_listed
        self._moodle_ids_are_current = all(
            not person.moodle_id or person in self._by_number["moodle", number]
            for person, number in self._known_by_name(moodle)
        )
        names = [each.name for each in moodle if each.number]
        self._names_have_groups = all("-" in name for name in names) and (
            len(names) > 1 or any(re.match(r"[^-]*\d", name) for name in names)
        )

    def weigh(self, readings: Sequence[Reading]) -> SenderEvidence:
        """Return the evidence of whose an upload is, given the ways in which its name can be read.

        Where the readings disagree, everyone to whom any of them points is doubtful.
        """
        weighed = [self._weigh_one(reading) for reading in readings]
        usual = max(weighed, key=lambda each: each.reading.canvas_number)
        if len(weighed) == 1 or not any(each.choices for each in weighed):
            return usual
        telling = _telling(weighed, usual)
        if len(telling) == 1:
            # `team_7_4104_9004_bot.py` is not from the user 7, nor from someone called Team.
            evidence = telling[0]
            is_longest = evidence.reading.number == weighed[-1].reading.number
            if evidence.is_certain or is_longest or (evidence.by_name and evidence is usual):
                return evidence
        everyone = set[Person]().union(*(each.choices for each in weighed))
        return SenderEvidence(usual.reading, doubtful=everyone, has_two_names=len(telling) > 1)

    def _weigh_one(self, reading: Reading) -> SenderEvidence:
        """Find the people to whom one reading of a name points, by the rules of its platform."""
        if reading.platform == "canvas":
            return self._weigh_canvas(reading)
        if reading.platform == "moodle":
            return self._weigh_moodle(reading)
        return self._weigh_plain(reading)

    def _weigh_canvas(self, reading: Reading) -> SenderEvidence:
        """Find the people to whom a name and a user's number from Canvas point.

        The number may be a `canvas_id`, or an id of the roster.
        """
        number = fold(reading.number)
        named = self._named(reading.name)
        evidence = SenderEvidence(reading, is_anonymous=not reading.name)
        evidence.by_number |= self._by_number["canvas", number]
        anonymous_id = number.removeprefix("anon_")
        if not anonymous_id.isdigit():
            evidence.by_number |= self._by_number["canvas", anonymous_id]
        if not reading.is_canvas_group:  # A group's number is that of any of its members.
            evidence.doubtful = {each for each in named - evidence.by_number if each.canvas_id}
        evidence.by_name = named - evidence.doubtful

        listed = self._by_id.get(number)
        if listed and not listed.canvas_id and not evidence.by_number:
            fits = listed in named or (not named and _fits(reading.name, listed.name))
            is_clear = fits and (len(named) == 1 or self._ids_may_be_from_canvas)
            if is_clear or evidence.is_anonymous or self._ids_are_from_canvas:
                evidence.by_number.add(listed)
            else:
                evidence.doubtful.add(listed)
        if not named:
            evidence.by_name = {p for p in evidence.by_number if _fits(reading.name, p.name)}
        return evidence

    def _weigh_moodle(self, reading: Reading) -> SenderEvidence:
        """Find the people to whom a name and a number from Moodle point.

        The number is for one assignment, so it only tells namesakes or the nameless apart.
        """
        name = reading.name
        numbered = self._by_number["moodle", reading.number] if reading.number else set()
        if _letters(fold(name)) in self._blind:
            listed = self._named(f"{name} {reading.number}")
            return SenderEvidence(reading, by_name=listed, by_number=numbered, is_anonymous=True)
        evidence = SenderEvidence(reading, by_name=self._named(name))
        named_in_part = set[Person]()
        for at, character in enumerate(name):
            if character == "-":  # Older versions write `Group-Full Name`.
                named_in_part |= self._named(name[:at]) | self._named(name[at:])
        if self._names_have_groups:
            evidence.by_name |= named_in_part
        if not evidence.by_name:
            evidence.doubtful = named_in_part | numbered
        elif self._moodle_ids_are_current:
            evidence.by_number = evidence.by_name & numbered
        return evidence

    def _weigh_plain(self, reading: Reading) -> SenderEvidence:
        """Find the people to whom a file's name points, where no platform wrote that name.

        It may hold an id, a person's name, or both.
        """
        name = fold(reading.name)
        if name in self._by_id:
            return SenderEvidence(reading, by_number={self._by_id[name]})
        words = re.split(r"[\s_.()-]+", name)
        # The 2 of `bot-2` is no id.
        ids = {w for w in words if w in self._by_id and (len(w) > 2 or not w.isdigit())}
        rest = " ".join(word for word in words if word not in ids)
        named = self._named(name) or self._named(rest)
        evidence = SenderEvidence(
            reading, by_name=named, by_number={self._by_id[id_] for id_ in ids}
        )
        if not named and len(ids) == 1:
            evidence.doubtful = self._against_an_id(ids.pop(), words)
        return evidence

    def _against_an_id(self, id_: str, words: Sequence[str]) -> set[Person]:
        """Return the people whom a file's name may mean, if an id among its words leaves doubt.

        The set is empty if the id settles whose the file is.

        The 400 of `anna_bot_400.py` may be an id, or it may be where Anna banks.
        """
        person = self._by_id[id_]
        others = [word for word in words if word != id_]
        spellings = _words(" ".join(others))
        named = set[Person]().union(*(self._by_word.get(word, ()) for word in spellings))
        if person in named:
            return set()
        is_small_number = id_.isdigit() and len(id_) < 4 and words[0] != id_
        return {person, *named} if named or is_small_number else set()

    def _named(self, name: str) -> set[Person]:
        """Return the people on the roster who have this name, in any of its spellings."""
        return set(self._by_name.get(_letters(fold(name)), ()))

    def _known_by_name(self, readings: Sequence[Reading]) -> list[tuple[Person, str]]:
        """List the person and the number of each reading whose name is just one person's."""
        known = []
        for reading in readings:
            named = self._named(reading.name)
            if len(named) == 1:
                known.append((named.pop(), reading.number))
        return known


def _telling(weighed: list[SenderEvidence], usual: SenderEvidence) -> list[SenderEvidence]:
    """Pick the readings that say something of whose a file is. The longest name comes last."""
    with_a_name = [each for each in weighed if each.by_name]
    if not with_a_name:
        return [usual] if usual.by_number and len(weighed) == 2 else []
    *shorter, longest = with_a_name
    if longest.is_certain and not any(each.is_certain for each in shorter):
        return [longest]  # A shorter name is a part of the longer one, and so tells less.
    return with_a_name


class SenderMatcher:
    """Without a roster, each sender is a person. One who has sent before stays the same person."""

    def __init__(self, people: People, download: Collection[Sequence[Reading]]) -> None:
        """Index the people of earlier imports, and the names and numbers in this download."""
        self._by_id = people.by_id
        self._by_spaced_id = {_spaced(each.id): each for each in people.by_id.values()}
        self._groups = {fold(each.name): each for each in people.by_id.values() if "_" in each.name}
        self._names_by_number = defaultdict[str, set[str]](set)
        self._absent_by_name = defaultdict[str, set[Person]](set)
        numbers = {reading.number for readings in download for reading in readings}
        for each in people.by_id.values():
            if each.id.isdigit() and each.id not in numbers:
                self._absent_by_name[fold(each.name)].add(each)
        for readings in download:
            self._names_by_number[readings[0].number].add(readings[0].name)

    def weigh(self, readings: Sequence[Reading]) -> SenderEvidence:
        """Return the evidence of the likeliest reading. A sender who is new becomes a person."""
        reading = max(readings, key=self._likelihood)
        name = id_ = reading.name
        if reading.platform == "canvas":
            id_ = reading.number
        elif reading.platform == "moodle" and is_blind(name):
            name = id_ = f"Participant_{reading.number}"
        if not 0 < len(id_.strip()) <= 100:
            return SenderEvidence(reading)
        if reading.is_canvas_group and fold(name) in self._groups:
            return SenderEvidence(reading, {self._groups[fold(name)]})
        # A group has the number of whichever member sends, but this may be a namesake too.
        is_new_number = reading.platform == "canvas" and _spaced(id_) not in self._by_spaced_id
        if is_new_number and fold(name) in self._absent_by_name:
            return SenderEvidence(
                reading, doubtful=set(self._absent_by_name[fold(name)]), new_id=id_
            )
        person = self._by_spaced_id.setdefault(_spaced(id_), Person(id_, name[:100] or id_))
        is_anothers = fold(person.name) != fold(name) and "_" in name + person.name
        if reading.platform == "canvas" and name and is_anothers:
            return SenderEvidence(reading, doubtful={person})
        return SenderEvidence(reading, {person})

    def _likelihood(self, reading: Reading) -> tuple[bool, bool, int]:
        """Return a key that is greatest for the reading that is most likely meant.

        A known sender counts most. Then, a user's number goes with only one name, and the numbers
        of files are larger than those of users.
        """
        known = self._by_id.get(fold(reading.number))
        has_sent = bool(known and known.name == reading.name) or fold(reading.name) in self._groups
        return has_sent, len(self._names_by_number[reading.number]) < 2, reading.canvas_number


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
    """Whether two words of names agree. An initial agrees with any word that begins with it."""
    if 1 in (len(one), len(other)):
        return one[0] == other[0]
    return not _spellings(one).isdisjoint(_spellings(other))


def _words(name: str) -> set[str]:
    """Spell each word of a name in every way, but for initials and numbers."""
    words = re.findall(r"[^\W\d_]{2,}", fold(name))
    return set[str]().union(*map(_spellings, words))


def _fits(written: str, name: str) -> bool:
    """Whether a name as Canvas has `written` it holds the first and the last word of `name`."""
    letters = _letters(fold(written))
    words = re.split(r"[\s,]+", name.strip())
    if len(words) < 2:
        return False
    first_names = _spellings(words[0])
    for last_name in _spellings(words[-1]):
        if last_name in letters:
            rest = letters.replace(last_name, " ", 1)
            if any(first_name in rest for first_name in first_names):
                return True
    return False


def _spellings(name: str) -> set[str]:
    """Spell a name as downloads may: with any of its words first, with or without accents."""
    words = re.split(r"[\s,]+", fold(name))
    orders = [_letters("".join(words[at:] + words[:at])) for at in range(len(words))]
    plain = {order.translate(str.maketrans(table)) for order in orders for table in _DANISH}
    unaccented = {unicodedata.normalize("NFKD", each) for each in plain}
    ascii_only = {each.encode("ascii", "ignore").decode() for each in (*orders, *unaccented)}
    mostly_kept = {each for each in ascii_only if 2 * len(each) > len(orders[0])}
    return {*orders, *mostly_kept} - {""}


def _letters(name: str) -> str:
    """Return only the letters and the digits of a name."""
    return re.sub(r"[\W_]+", "", name)


def _spaced(id_: str) -> str:
    """Fold an id, and treat its underscores as spaces."""
    return re.sub(r"[\s_]+", " ", fold(id_))
