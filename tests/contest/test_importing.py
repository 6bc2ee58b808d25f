import stat
import sys
import tarfile
import zipfile
from pathlib import Path
from textwrap import dedent

import pytest

import arena
from arena.contest.intake import files
from tests.contest.course import (
    bot,
    canvas,
    forms,
    imported,
    moodle,
    notebook,
    roster,
    rows_of,
    tarred,
    zipped,
)
from tests.test_smoke import PROGRAM

FORMS = forms(400)


def statuses(receipts):
    return {key: each["status"] for key, each in receipts.items()}


def tree(club):
    return {
        p: (p.read_bytes(), p.stat().st_mtime_ns)
        for p in club.root.glob("bots/**/*")
        if p.is_file() and p.suffix != ".lock"
    }


@pytest.mark.parametrize("system", ["canvas", "canvas again", "moodle", "moodle prefix", "folder"])
@pytest.mark.slow
def test_every_form_plays_as_its_author_ran_it(club, system):
    people = {f"Søren Å{'a' * at}": str(1000 + at) for at in range(len(FORMS))}
    file = roster(club, *(f"{id_},{name}" for name, id_ in people.items()), games=2)
    own = dict(zip(people, FORMS.values()))
    if system == "folder":
        for name, handed_in in own.items():
            for each, contents in handed_in.items():
                club.write(f"download/{people[name]}/{each}", contents)
    download = {
        "canvas": canvas({("x", people[name]): each for name, each in own.items()}),
        "canvas again": canvas({("x", people[name]): each for name, each in own.items()}, True),
        "moodle": moodle(own),
        "moodle prefix": moodle(own, joint="_"),
        "folder": club.root / "download",
    }[system]
    assert set(statuses(imported(club, download)).values()) == {"new"}
    before = tree(club)
    assert (
        set(statuses(imported(club, download)).values()) == {"unchanged"} and tree(club) == before
    )
    club.write("bots/reference.py", bot(400, name="Reference"))
    results = arena.run(file, format="gauntlet", challengers="Reference", games=20, report=False)
    assert not (results.not_loaded or results.faults) and len(results.standings) == len(FORMS) + 1
    assert {match.win_rates for match in results.matches} == {(0.5, 0.5)}


def test_it_says_who_is_new_changed_missing_and_unmatched(club):
    roster(club, "1,Anna Jensen", "2,Bo Lærke", "3,Cy", "4,Dorte")
    helper = FORMS["helper"]
    imported(club, canvas({("jensenanna", 1): helper, ("laerkebo", 77): helper, ("cy", 3): helper}))
    second = {("jensenanna", 1): helper, ("lrkebo", 77): forms(500)["helper"], ("dorte", 4): helper}
    receipts = imported(club, canvas(second | {("stranger", 99): {"bot.py": bot()}}, again=True))
    assert list(statuses(receipts).values()) == [
        "unchanged",
        "changed",
        "missing",
        "new",
        "unmatched",
    ]
    assert receipts["3"]["remarks"] == ["the earlier submission stays"]
    said = club.cli("import", "download.zip", "--tournament", "tournaments/cup.yaml").stdout
    assert "Cy (3)" in said and "3 unchanged, 1 missing, 1 unmatched." in said


def test_the_later_of_two_uploads_counts(club):
    club.tournament()
    imported(club, zipped({"a_1_20_bot-1.py": bot(500), "a_1_9_bot.py": bot(100)}))
    assert "500" in (club.root / "bots/1/bot.py").read_text()


def test_without_a_roster_a_sender_stays_one_person(club):
    club.tournament()
    for week, first in ((1, 100), (2, 555)):
        imported(
            club,
            moodle(
                {
                    "Anna Å": {f"v{week}.py": bot(100 * week, name=f"V{week}")},
                    "Bo": FORMS["weights"],
                },
                first=first,
            ),
        )
        club.run(edition=f"week-{week}", isolation="none")
    assert sorted(row["bot"] for row in rows_of(club, "league", "--output", "csv")) == [
        "Anna Å",
        "Bo",
    ]


def link():
    entry = zipfile.ZipInfo("secret.py")
    entry.external_attr = (stat.S_IFLNK | 0o777) << 16
    return entry


def tar_link():
    entry = tarfile.TarInfo("secret.py")
    entry.type, entry.linkname = tarfile.LNKTYPE, "/etc/passwd"
    return entry


def nested(depth):
    return zipped({f"{depth}.zip": nested(depth - 1)} if depth else {"bot.py": bot()})


@pytest.mark.parametrize(
    ("archive", "cause"),
    [
        (zipped({"bot.py": bot(), "../../evil.py": ""}), "leads out of its folder"),
        (zipped({"bot.py": bot(), "..\\..\\evil.py": ""}), "leads out of its folder"),
        (zipped({"bot.py": bot(), "/tmp/evil.py": ""}), "leads out of its folder"),
        (zipped({"bot.py": bot(), "C:evil.py": ""}), "leads out of its folder"),
        (zipped({"bot.py": bot(), link(): "/etc/passwd"}), "is a link"),
        (zipped({f"{n}.txt": "" for n in range(files.MAX_FILES + 1)}), "the limit is 2,000"),
        (zipped({"bot.py": bot(), "zeros": bytes(3_000_000)}), "the limit is 2 MB"),
        (nested(5), "more than 3 deep"),
        (zipped({"bot.py": bot()})[:-30], "is damaged"),
        (zipped({"report.pdf": ""}), "no .py file"),
        (zipped({"a.ipynb": notebook("%%writefile .\n1", bot())}), "needs the name of one file"),
        (zipped({"a.ipynb": notebook("%%writefile \ud800/\n1")}), "needs the name of one file"),
        (zipped({"bot.py": bot(), "d/" * 1500 + "x": ""}), "folders deep"),
        (zipped({"a.tgz": tarred({"bot.py": bot(), "../evil.py": ""})}), "leads out"),
        (zipped({"a.tgz": tarred({"bot.py": bot(), "/tmp/evil.py": ""})}), "leads out"),
        (zipped({"a.tgz": tarred({"bot.py": bot(), tar_link(): ""})}), "is a link"),
        (zipped({"a.tar.xz": tarred({".zeros": "0" * 3_000_000}, "xz")}), "the limit is 2 MB"),
        (zipped({"a.tgz": tarred({"bot.py": bot()})[:-30]}), "is damaged"),
        (zipped({f"{n}.zip": zipped({}) for n in range(51)}), "more than 50 archives"),
        (
            zipped(
                {
                    "bot.py": bot(top="'a.txt', 'A.txt'; x = 'a.txt', 'A.txt'"),
                    "a.txt": "1",
                    "A.txt": "2",
                }
            ),
            "cannot tell",
        ),
        (zipped({"a.ipynb": "{"}), "not a Jupyter notebook"),
        (zipped({"a.ipynb": notebook("%%writefile ../../evil.py\n1", bot())}), "leads out"),
        (zipped({"bot.py": bot(), "x" * 300: ""}), "cannot have its name"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_bad_archive_is_refused_for_that_person_alone(club, monkeypatch, archive, cause):
    monkeypatch.setattr(files, "MAX_BYTES", 2_000_000)
    roster(club, "1,Anna", "2,Bo")
    imported(club, moodle({"Anna": {"bot.py": bot(150)}}))
    receipts = imported(club, moodle({"Anna": {"a.zip": archive}, "Bo": {"bot.py": bot()}}))
    assert (
        statuses(receipts) == {"1": "refused", "2": "new"} and cause in receipts["1"]["remarks"][0]
    )
    assert "150" in (club.root / "bots/1/bot.py").read_text()
    assert not list(club.root.parent.rglob("evil.py"))


def test_nothing_is_run_and_no_link_is_followed(club):
    club.tournament()
    club.write("download/anna.py", bot(top=f"open({str(club.root / 'ran')!r}, 'w')"))
    club.write("download/bo/bot.py", bot())
    (club.root / "download/bo/data").symlink_to(club.root / "tournaments")
    assert statuses(imported(club, club.root / "download")) == {"anna": "new", "bo": "refused"}
    assert not (club.root / "ran").exists()


def test_a_folder_made_by_hand_is_not_replaced(club):
    roster(club, "s1,Anna")
    club.write("bots/s1/__init__.py", "mine")
    assert imported(club, moodle({"Anna": {"b.py": bot()}}))["s1"]["status"] == "refused"
    assert (club.root / "bots/s1/__init__.py").read_text() == "mine"


@pytest.mark.parametrize(
    ("source", "cause"),
    [
        ("none.zip", "There is no file"),
        ("bot.txt", "is not a zip archive"),
        (".", "holds the bots"),
    ],
)
def test_a_wrong_source_is_explained(club, source, cause):
    club.write("bot.txt", bot())
    assert cause in club.cli("import", source, status=2).stderr


@pytest.mark.slow
def test_check_all_gives_the_tournaments_verdicts(club):
    handed_in = {
        "Fine": bot(),
        "Copy": '"""Mine."""\n' + bot(name="Other").replace("    def", "    # Think.\n\n    def"),
        "Library": bot(top="import no_such_library"),
        "Asks": bot(top="input('Name? ')"),
        "Raises": bot("1 / 0"),
        "Two": bot() + bot(name="Second"),
        "Cheat": bot(50),
    }
    file = roster(club, *(f"s-{n},{n}" for n in [*handed_in, "Away"]), disqualified="s-Cheat")
    imported(club, moodle({name: {"bot.py": code} for name, code in handed_in.items()}))
    words = ("check", "--all", "--tournament", file, "--games", 4)
    rows = {row["name"]: row for row in rows_of(club, *words, "--output", "csv", status=1)}
    assert {name: row["verdict"] for name, row in rows.items()} == {
        **dict.fromkeys(["Fine", "Copy"], "ok"),
        **dict.fromkeys(["Library", "Asks", "Two"], "not loaded"),
        **{"Raises": "faults", "Cheat": "disqualified", "Away": "missing"},
    }
    assert "is not installed" in rows["Library"]["reason"] and "input()" in rows["Asks"]["reason"]
    assert not any(row["alike"] for row in rows.values())  # Anyone could have written those.
    errors = sorted(each["error"] for each in arena.run(file, games=2, report=False).not_loaded)
    assert errors == sorted(r["reason"] for r in rows.values() if r["verdict"] == "not loaded")


def test_a_roster_that_comes_later_finds_the_same_people(club):
    uploads = {"Anna Å": {"b.py": bot(300)}, "Bo": {"b.py": bot(600), "old/b.py": bot(50)}}
    club.tournament()
    imported(club, moodle(uploads))
    club.run(edition="1", isolation="none")
    file = roster(club, "s1,Anna Å", "s2,Bo,Ace", isolation="none")
    receipts = imported(club, moodle(uploads | {"Bo": {"report.pdf": ""}}))
    assert statuses(receipts) == {"s1": "unchanged", "s2": "refused"}
    assert not arena.run(file, edition="2").not_loaded
    grades = rows_of(club, "grades", file)
    assert [(row["id"], row["games"]) for row in grades] == [("s1", "40"), ("s2", "40")]
    assert "the latest was refused" in grades[1]["missed"]
    club.cli("feedback", file, "--to", "out")
    assert "the latest was refused" in (club.root / "out/s2.html").read_text()


def test_without_a_roster_namesakes_are_not_guessed_at(club):
    club.tournament()
    both = {f"Bo_{n}_assignsubmission_file/b.py": bot() for n in (1, 2)}
    assert set(statuses(imported(club, zipped(both))).values()) == {"held"}
    imported(club, zipped({"Cy Li.py": bot(), "bo.py": bot()}))
    again = imported(club, zipped({"Cy_Li (1).py": bot(50), "bo.py": bot()}))
    assert statuses(again) == {"bo": "unchanged", "Cy Li": "changed"}


def test_a_file_without_a_bot_is_blamed_by_its_own_name(club):
    file = roster(club, "1,One", bots=["folder", "Timid", "Random"])
    club.write("download/1/mine.py", "from arena import Bot\nif False:\n    class Mine(Bot): pass")
    imported(club, club.root / "download")
    (problem,) = arena.run(file, report=False).not_loaded
    assert "mine.py defines no Bot subclass" in problem["error"]


@pytest.mark.parametrize(("mark", "newline"), [("", "\n"), ("", "\r\n"), ("\ufeff", "\n")])
def test_a_script_that_was_zipped_on_windows_runs(club, mark, newline):
    script = f"{mark}#!{sys.executable}\n{dedent(PROGRAM)}".replace("\n", newline)
    own = {"bot.yaml": "command: ./play ./data", "play": script, "data": "1", "other": script}
    file = roster(club, "s1,Anna", bots=["folder", "Timid"], games=2)
    imported(club, moodle({"Anna": {"bot.zip": zipped(own)}}))
    assert [p.name for p in club.root.glob("bots/s1/*") if p.stat().st_mode & 0o100] == ["play"]
    results = arena.run(file)
    assert len(results.standings) == 2 and not results.faults


def kept(club, name):
    return [path.read_text() for path in sorted(club.root.glob(f"bots/.replaced/*/{name}"))]


def test_a_download_that_was_imported_before_rolls_nobody_back(club):
    roster(club, "1,Anna", "2,Bo", "3,Cy")
    first = {"Anna": {"bot.py": bot(100)}, "Bo": {"bot.py": bot(200)}}
    imported(club, moodle(first))
    club.write("bots/2/bot.py", bot(250)), club.write("bots/2/notes.txt", "mine")
    imported(club, moodle(first | {"Anna": {"bot.py": bot(150)}, "Cy": {"bot.py": bot()}}))
    before = {path: found for path, found in tree(club).items() if path.suffix != ".json"}
    receipts = imported(club, moodle(first))
    assert statuses(receipts) == {"1": "unchanged", "2": "unchanged", "3": "missing"}
    assert "imported before" in receipts["1"]["remarks"][0] and before.items() <= tree(club).items()
    receipts = imported(club, moodle(first | {"Bo": {"bot.py": bot(300)}}, first=500))
    assert "kept in bots/.replaced/" in receipts["2"]["remarks"][0].replace("\\", "/")
    assert (kept(club, "2/bot.py"), kept(club, "2/notes.txt")) == ([bot(250)], ["mine"])
    assert kept(club, "1/bot.py") == [bot(100), bot(150)]


@pytest.mark.parametrize("failing", [1, 2, 3])
def test_a_failing_rename_leaves_a_whole_submission(club, monkeypatch, failing):
    roster(club, "1,Anna", "2,Bo")
    imported(club, moodle({"Anna": {"bot.py": bot(100)}}))
    rename, calls = Path.rename, []

    def fail_once(path, to):
        calls.append(path)
        if len(calls) == failing:
            raise PermissionError(13, "Permission denied")
        return rename(path, to)

    monkeypatch.setattr(Path, "rename", fail_once)
    download = moodle({"Anna": {"bot.py": bot(200)}, "Bo": {"bot.py": bot()}})
    was_taken = failing == 3
    assert statuses(imported(club, download)) == {
        "1": "changed" if was_taken else "refused",
        "2": "refused" if was_taken else "new",
    }
    assert Path("bots/1/bot.py").read_text() == bot(200 if was_taken else 100)
    imported(club, download)
    assert Path("bots/1/bot.py").read_text() == bot(200) and Path("bots/2/bot.py").exists()
    assert bot(100) in [path.read_text() for path in club.root.glob("bots/.*/**/bot.py")]


def test_a_kill_between_the_two_renames_is_undone(club):
    file = roster(club, "1,Anna", bots=["folder", "Timid"], isolation="none")
    imported(club, moodle({"Anna": {"bot.py": bot(100)}}))
    Path("bots/.moving").mkdir(), Path("bots/1").rename("bots/.moving/1")
    assert arena.run(file).standing("Anna")


def test_names_that_windows_or_macos_cannot_keep_are_changed(club):
    file = roster(club, "con,Anna", "aux,Bo", isolation="none")
    own = {"aux.py": bot("int(open('w.txt').read())"), "w.txt": "400", "W.TXT": "", "a?.md": ""}
    imported(
        club, moodle({"Anna": {"a.zip": zipped(own)}, "Bo": {"it's v1.2/b.py": bot(), "x.md": ""}})
    )
    names = [path.name for path in Path("bots/idcon").iterdir()]
    assert sorted(names) == ["2-W.TXT", "__init__.py", "a_.md", "the-aux.py", "w.txt"]
    results = arena.run(file)
    assert results.matches[0].win_rates == (0.5, 0.5) and not results.faults


def test_a_folder_that_is_too_deep_or_has_bare_returns_harms_nobody_else(club):
    file = roster(club, "1,Anna", "2,Bo", "3,Cy", isolation="none")
    club.write("download/1/" + "d/" * 100 + "bot.py", bot())
    club.write("download/2/bot.py", bot().replace("\n", "\r").encode())
    club.write("download/3/b.ipynb", notebook(f"!ls\n{bot()}".replace("\n", "\r")))
    assert statuses(imported(club, club.root / "download")) == {
        "1": "refused",
        "2": "new",
        "3": "new",
    }
    assert arena.run(file).matches[0].win_rates == (0.5, 0.5)


def test_a_download_may_be_a_tar_archive(club):
    roster(club, "1,Anna")
    source = club.write("all.tar.bz2", tarred({"all/1/bot.py": bot()}, "bz2"))
    assert statuses(imported(club, source)) == {"1": "new"}


def test_lateness_reaches_the_grades_and_stays_with_its_edition(club):
    file = roster(club, "1,Ann Alder", "2,Bo Dahl", isolation="none")
    download = {"alderann_LATE_1_91_bot.py": bot(), "dahlbo_2_92_bot.py": bot()}
    said = club.cli("import", club.write("d.zip", zipped(download)), "--tournament", file).stdout
    assert "Ann Alder (1), late: MyBot in bot.py\n" in said
    assert [each["late"] for each in imported(club, zipped(download)).values()] == [True, False]
    arena.run(file, edition="1")
    imported(club, zipped({"alderann_1_93_bot-1.py": bot(500), "dahlbo_2_92_bot.py": bot()}))
    arena.run(file, edition="2"), arena.run(file, edition="1")
    for flags, late in [([], "True"), (["--edition", 1], "True"), (["--edition", 2], "False")]:
        assert [row["late"] for row in rows_of(club, "grades", file, *flags)] == [late, "False"]


def test_settling_an_earlier_download_rolls_nobody_else_back(club):
    roster(club, "1,Anna", "2,Bo")
    first = moodle({"Anna": {"bot.py": bot(100)}, "Nickname": {"bot.py": bot()}})
    imported(club, first), imported(club, moodle({"Anna": {"bot.py": bot(200)}}, first=950))
    receipts = imported(club, first, "--assign", "Nickname_901_assignsubmission_file_=2")
    assert statuses(receipts) == {"1": "unchanged", "2": "new"}
    assert Path("bots/1/bot.py").read_text() == bot(200)
