"""Whatever happens in a course, the right code plays, is graded and reaches the gradebook."""

import csv
import io
import os
import random
import re
from collections import Counter
from dataclasses import dataclass, replace
from pathlib import Path

import pytest

import arena
from arena.cli import cli
from arena.config.file import read_tournament
from arena.contest.intake import uploads
from arena.contest.results import grading
from arena.entrants.stored import stored_manifest
from arena.hosting.snapshot import temporary_snapshot
from arena.store.store import Store
from tests.contest.course import bot, imported, roster, rows_of, zipped

NAMES = {"11": "ann", "12": "bo", "13": "cy", "14": "dan"}
STORE = Path("results/arena.db")
SHEET = "id,name,G\n" + "".join(f"{id_},{name},\n" for id_, name in NAMES.items())
POINTS = (100, 300, 500, 750, 1000, 1500)
"""A bot is known by where it banks."""


@dataclass(frozen=True)
class Upload:
    person: str
    number: int
    points: int | None
    """None if it has no bot."""


@dataclass(frozen=True)
class Standing:
    """What counts for a person: the code, what brought it, and whether a refusal has followed."""

    points: int | None = None
    came: object = None
    is_open: bool = False
    last_step: int = 0


class Model:
    def __init__(self):
        self.now = dict.fromkeys(NAMES, Standing())
        self.step, self.first_seen, self.replaced = 0, {}, set()
        self.taken = set()
        self.last_upload, self.downloads, self.editions = {}, [], {}
        self.taken_on_the_site, self.as_first_played = {}, {}

    def hand_in(self, person, points, upload=None):
        now = replace(self.now[person], is_open=True, last_step=self.step)
        taken = Standing(points, upload or self.step, False, self.step)
        self.now[person] = taken if points else now
        self.last_upload[person] = upload
        if points and upload:
            for each, first_seen in self.first_seen.items():
                is_newer = self.first_seen[upload] > first_seen
                if each.person == person and (is_newer or each in self.taken):
                    self.replaced.add(each)
            self.taken.add(upload)
            self.replaced.discard(upload)
            self.taken_on_the_site.pop(person, None)

    def download(self, own, again, seen):
        old = min((self.first_seen[each] for each in own if each in self.replaced), default=None)
        known = min(self.first_seen.get(each, self.step) for each in own)
        for each in own:
            is_new = each not in self.first_seen
            self.first_seen.setdefault(each, self.step)
            if each.person == again:
                if self.last_upload.get(again) != each:
                    self.hand_in(again, each.points, each)
            elif (is_new and old and self.now[each.person].last_step > old) or (
                is_new and not old and self.taken_on_the_site.get(each.person, 0) > known
            ):
                seen["set aside"] += 1
            elif is_new:
                self.hand_in(each.person, each.points, each)
        if not old and all(set(own) != earlier for _, earlier in self.downloads):
            self.downloads.append((self.step, set(own)))

    def is_from_an_old_download(self, came):
        return isinstance(came, Upload) and all(came not in own for _, own in self.downloads)

    def graded(self, person):
        """The points of the code that is graded, and whether its cell is filled."""
        now = self.now[person]
        if self.editions:
            *earlier, then = (each[person] for each in self.editions.values())
            is_carried_over = bool(earlier) and earlier[-1].came == then.came
            first = list(self.as_first_played.values())[-1][person]
            is_carried_over |= self.is_from_an_old_download(then.came) and first.came == then.came
            is_open = then.is_open or then.points != now.points
            return then.points, bool(then.points) and not (is_open or is_carried_over)
        step, latest = self.downloads[-1]
        is_earlier = now.last_step < step or self.is_from_an_old_download(now.came)
        is_carried_over = is_earlier and all(each.person != person for each in latest)
        return now.points, bool(now.points) and not (now.is_open or is_carried_over)


class Course:
    """It does everything both for real and to the model."""

    def __init__(self, club, file, seed):
        self.club, self.file, self.rng = club, file, random.Random(seed)
        self.model, self.weeks, self.seen = Model(), [], Counter()

    def upload_of(self, person):
        points = self.rng.choice(POINTS) if self.rng.random() < 0.8 else None
        return Upload(person, 1000 + self.model.step, points)

    def new_download(self):
        people = self.rng.sample(sorted(NAMES), self.rng.randint(2, 4))
        self.weeks.append([self.upload_of(person) for person in people])
        self.imports(self.weeks[-1])

    def repeated_download(self):
        self.imports(self.rng.choice(self.weeks))

    def download_anew(self):
        """An earlier week, with one upload more or one that has changed."""
        new = self.upload_of(self.rng.choice(sorted(NAMES)))
        self.imports([e for e in self.rng.choice(self.weeks) if e.person != new.person] + [new])

    def go_back(self):
        own = self.rng.choice(self.weeks)
        self.imports(own, next((each.person for each in own if each.points), None))

    def imports(self, own, again=None):
        files = {
            f"{NAMES[e.person]}_{e.person}_{e.number}_{'bot.py' if e.points else 'a.pdf'}": bot(
                e.points
            )
            for e in own
        }
        self.club.write("d.zip", zipped(files))
        words = ["import", "d.zip", *(["--again", again] if again else [])]
        if self.weeks[1:] and self.rng.random() < 0.4:
            if not is_saved_despite_a_kill(words, self.rng.randint(1, 6)):
                self.seen["undone"] += 1
                return
        else:
            self.club.cli(*words)
        self.model.download(own, again, self.seen)

    def upload_to_the_site(self):
        sent = self.upload_of(self.rng.choice(sorted(NAMES)))
        code = bot(sent.points or "1 / 0")
        with Store(STORE, write=True) as store:
            upload = store.uploads.add("cup", sent.person, "bot.py", zipped({"bot.py": code}))
        with temporary_snapshot() as snapshot:
            uploads.check_upload(read_tournament(self.file), upload, snapshot)
        self.model.hand_in(sent.person, sent.points)
        if sent.points:
            self.model.taken_on_the_site[sent.person] = self.model.step

    def edit_by_hand(self):
        person, points = self.rng.choice(sorted(NAMES)), self.rng.choice(POINTS)
        if self.model.now[person].points not in (None, points):
            self.club.write(f"bots/{person}/bot.py", bot(points))
            self.model.hand_in(person, points)

    def play_an_edition(self):
        name = f"week-{self.model.step}"
        self.model.editions[name] = dict(self.model.now)
        self.model.as_first_played[name] = dict(self.model.now)
        self.plays(name)

    def correct_an_edition(self):
        person = self.rng.choice(sorted(NAMES))
        if self.model.editions and self.model.now[person].points:
            name = self.rng.choice(list(self.model.editions))
            self.model.editions[name][person] = self.model.now[person]
            self.plays(name, update=person)

    def plays(self, name, **more):
        arena.run(self.file, edition=name, report=False, **more)
        with Store(STORE) as store:
            entrants = [each for each in store.run().setup.entrants if each.person]
            played = {each.person: stored_points(store, each) for each in entrants}
        then = self.model.editions[name]
        assert played == {person: each.points for person, each in then.items() if each.points}

    def check(self, grade_of):
        grades = {row["id"]: row["grade"] for row in rows_of(self.club, "grades")}
        sheet = self.club.cli("grades", "--into", "g.csv", "--column", "G").stdout
        for row in csv.DictReader(io.StringIO(sheet)):
            points, is_filled = self.model.graded(row["id"])
            assert grades[row["id"]] == grade_of.get(points, "")
            assert row["G"] == (f"{float(grade_of[points]):.2f}" if is_filled else "")
            self.seen["filled" if is_filled else "empty"] += 1
            path = Path("bots", row["id"], "bot.py")
            in_folder = points_in(path.read_text()) if path.exists() else None
            assert in_folder == self.model.now[row["id"]].points
        assert not Path("bots/.importing").exists()


def points_in(code):
    return int(re.search(r">= (\d+)", code)[1])


def stored_points(store, entrant):
    manifest = stored_manifest(store, entrant.source.digest)
    with store.code.open(manifest[f"{entrant.person}/bot.py"]) as code:
        return points_in(code.read().decode())


def is_saved_despite_a_kill(words, renames):
    """Run a command in a child that dies before its nth rename, and tell if the list was saved."""
    if child := os.fork():
        return os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]) == 0
    done = []

    def counted(rename):
        def perhaps_killed(source, target):
            if len(done) + 1 == renames:
                os._exit(Path("bots/.imported.json").absolute() not in done)
            done.append(Path(target).absolute())
            rename(source, target)

        return perhaps_killed

    try:
        os.rename, os.replace = counted(os.rename), counted(os.replace)
        cli.main(words, standalone_mode=False)
    finally:
        os._exit(0)


def grades_by_points(club, keys):
    """Grade each of the bots once, in a class of its own that shares the season's dice."""
    roster(club, *(f"p{points},P{points}" for points in POINTS), **keys, bots_dir="../others")
    Path("others").mkdir()
    imported(club, zipped({f"p{points}/bot.py": bot(points) for points in POINTS}))
    return dict(zip(POINTS, (row["grade"] for row in rows_of(club, "grades"))))


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(int(os.environ.get("ARENA_TEST_COURSES", 4))))
def test_the_product_agrees_with_a_plain_model(club, monkeypatch, seed):
    monkeypatch.setattr(grading, "GAMES", 400)
    monkeypatch.setattr(uploads, "GAMES", 2)
    keys = {"isolation": "none", "games": 2, "grading": {"Optimal": 100}}
    keys["bots"] = ["folder", "Timid", "Random"]
    grade_of = grades_by_points(club, keys)
    assert len(set(grade_of.values())) >= len(POINTS) - 1
    file = roster(club, *(f"{id_},{name}" for id_, name in NAMES.items()), **keys)
    club.write("g.csv", SHEET)
    course = Course(club, file, seed)
    without_editions = [
        *(course.new_download, course.repeated_download, course.go_back),
        *(course.download_anew, course.download_anew),
        *(course.upload_to_the_site, course.edit_by_hand),
    ]
    editions = [course.play_an_edition, course.correct_an_edition]
    events = [course.new_download, *course.rng.choices(without_editions, k=25)]
    events += course.rng.choices(without_editions + 2 * editions, k=25)
    for event in events:
        course.model.step += 1
        event()
        course.check(grade_of)
    assert course.model.editions and set(course.seen) == {"set aside", "undone", "filled", "empty"}
