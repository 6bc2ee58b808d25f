"""An upload never goes to the wrong person."""

import random
import re
import shlex
import unicodedata
from pathlib import Path

import pytest

from arena.config.course.people import People, Person
from arena.contest.intake.downloads import uploads_in
from arena.contest.intake.files import File
from tests.contest.course import bot, imported, roster, zipped

ROSTER = """Id;Name;Canvas ID;Moodle ID
1;Anna Jensen
2;Anna Jensen
3;Bo Øster;x7Q;880
4;Group_7;4104
7;The Rollers;4107
8;Cy Li;58;58
4102;Bo Dahl
9;Default group
10;Marie Berg
"""
MOODLE = "_assignsubmission_file/b.py"


def owners(club, *names):
    """By each name: the id, or else the status."""
    download = zipped({name: bot(top=f"# {name}") for name in names} | {"README.txt": ""})
    receipts, found = imported(club, download), {}
    for id_ in (each["id"] for each in receipts.values() if each["status"] == "new"):
        for file in Path("bots").glob(f"{id_}/*.py"):
            found |= {name: id_ for name in names if f"# {name}\n" in file.read_text()}
    return [found.get(name) or receipts[name.split("/")[0]]["status"] for name in names]


@pytest.mark.parametrize(
    "expected",
    [
        {f"Anna Jensen_5{MOODLE}": "held"},
        {f"Nobody_3{MOODLE}": "unmatched"},
        {f"Participant_3{MOODLE}": "held"},
        {f"Participant_880{MOODLE}": "3"},
        {f"Deltager_880{MOODLE}": "3"},
        {f"Anna Berg_58{MOODLE}": "held"},
        {f"Marie Berg_58{MOODLE}": "10"},
        {f"Participant_4104{MOODLE}": "held"},
        {f"Default group{MOODLE}": "9"},
        {f"Anne-Marie Berg_5{MOODLE}": "held"},
        {f"Hold A-Marie Berg_5{MOODLE}": "10", f"The Rollers-Ida Holm_6{MOODLE}": "7"},
        {f"Bo Dahl_5{MOODLE}": "held", f"Bo Dahl_6{MOODLE}": "held"},
        {"anon_x7Q_12_b.py": "3"},
        {"LATE_anon_x7Q_9002_b.py": "3"},
        {"jensenanna_2_12_b.py": "2"},
        {"jensenanna_3_12_b.py": "held"},
        {"group_7_4104_9004_bot.py": "4"},
        {"group_7_4105_9004_bot.py": "4"},
        {"group_7_4107_9004_bot.py": "held"},
        {"stranger_58_4999_9004_bot.py": "held"},
        {"licy_58_9004_20270301_bot.py": "8"},
        {"licy_59_9004_bot.py": "held"},
        {"hansenlars_4102_1_bot.py": "held", "dahlbo_977_2_bot.py": "4102"},
        {"hansenlars_4102_1_bot.py": "held"},
        {"dahlboerik_4102_1_bot.py": "4102"},
        {"ØSTER, BO.py": "3"},
        {"1.py": "1"},
        {"4102_bot.py": "4102"},
        {"4102 Marie Berg.py": "held"},
    ],
    ids=" ".join,
)
def test_whose_an_upload_is(club, expected):
    club.write("tournaments/people.csv", ROSTER)
    club.tournament(roster="people.csv")
    assert owners(club, *expected) == list(expected.values())


@pytest.mark.parametrize("files", [(9004, 9005), (12, 13)])
def test_without_a_roster_groups_are_senders_whichever_member_sends(club, files):
    club.tournament()
    names = f"monday_1_4101_{files[0]}_bot.py", f"friday_1_4102_{files[1]}_bot.py"
    assert owners(club, *names) == ["4101", "4102"]
    later = imported(
        club, zipped({"monday_1_4107_9100_bot.py": bot(50), "x_2_4102_9101_b.py": bot()})
    )
    assert [each["status"] for each in later.values()] == ["missing", "changed", "held"]


def test_a_late_anonymous_sender_is_one_person(club):
    club.tournament()
    own = {
        "LATE_anon_Zq81k_9002_bot.py": bot(top="import util"),
        "LATE_anon_Zq81k_9003_util.py": "",
    }
    (receipt,) = imported(club, zipped(own)).values()
    assert (receipt["id"], receipt["status"], receipt["late"]) == ("anon_Zq81k", "new", True)


@pytest.mark.parametrize("kind", ["text", "link"])
def test_a_text_entry_is_someones_but_has_no_bot(club, kind):
    roster(club, "4101,Ann Alder")
    receipt = imported(club, zipped({f"alderann_4101_{kind}.html": "Hi"}))["4101"]
    assert receipt["status"] == "refused" and "no bot" in receipt["remarks"][0]


def test_the_printed_flag_settles_it_and_is_remembered(club):
    roster(club, "1,Marie Berg", "2,Bo")
    first = zipped({f"Anne-Marie Berg_5{MOODLE}": bot(100), f"Bo_6{MOODLE}": bot()})
    (said,) = imported(club, first)[f"Anne-Marie Berg_5{MOODLE}"[:-5]]["remarks"]
    assert not Path("bots/1").exists()
    assert imported(club, first, *shlex.split(said.partition("Give ")[2]))["1"]["status"] == "new"
    assert (
        imported(club, zipped({f"Anne-Marie Berg_77{MOODLE}": bot(200)}))["1"]["status"]
        == "changed"
    )


def test_an_answer_for_a_namesake_holds_only_for_that_number_and_can_be_changed(club):
    roster(club, "1,Bo", "2,Bo")
    imported(club, zipped({"1.py": bot(50), "x.txt": ""}))
    download, name = zipped({f"Bo_5{MOODLE}": bot(100)}), f"Bo_5{MOODLE}"[:-5]
    assert imported(club, download, "--assign", f"{name}=1")["1"]["status"] == "changed"
    assert imported(club, download, "--assign", f"{name}=2")["2"]["status"] == "new"
    assert Path("bots/1/1.py").read_text() == bot(50) and not Path("bots/1/b.py").exists()
    later = imported(club, zipped({f"Bo_6{MOODLE}": bot(200)}))
    assert [each["status"] for each in later.values()] == ["missing", "missing", "held"]


@pytest.mark.parametrize(
    ("flag", "value", "said"),
    [
        ("--assign", "1.py", "takes UPLOAD=ID"),
        ("--assign", "2.py=1", "has no '2.py'"),
        ("--assign", "1.py=3", "Nobody on the roster"),
        ("--main", "2=bot.py", "nothing that is 2's"),
        ("--main", "1=bot.py", "no file, or more than one, called"),
        ("--skip", "1=x", "takes ID=CELL"),
        ("--skip", "1=2", "No notebook runs"),
    ],
)
def test_a_decision_that_cannot_be_obeyed_changes_nothing(club, flag, value, said):
    file = roster(club, "1,Anna", "2,Bo")
    club.write("download/1.py", bot())
    words = "import", "download", "--tournament", file, flag, value
    assert said in club.cli(*words, status=2).stderr and not list(Path("bots").iterdir())


FIRST = re.findall(r"\w+", "Ann Bo Cy Ida Lars Marie Søren Åse Jürgen Zoë Noah Omar Wei Li Kim Liv")
LAST = re.findall(r"\w+", "Alder Berg Dahl Holm Jensen Kjær Lund Møller Novak Park Ross Singh Vang")
AWKWARD = [
    *(
        "Anne-Marie Berg",
        "Marie Berg",
        "Anne Marie Berg",
        "Li",
        "Anon",
        "Late Bo",
        "王伟",
        "O'Neil, Pat",
    ),
    *(
        "Group",
        "Group 7",
        "Group_7",
        "Team 1 2",
        "Team 12",
        "monday_1",
        "friday_1",
        "Participant 3",
    ),
]
OWN_NAMES = [
    "bot.py",
    "bot-1.py",
    "2_bot.py",
    "20270301_bot.py",
    "12_34_bot.py",
    "my bot_LATE_1_2_x.py",
]


def as_canvas_has_it(name, is_group):
    if is_group:
        return re.sub(r"\W+", "_", name.lower())
    first, _, last = name.rpartition(" ")
    return re.sub(r"[\W_]", "", unicodedata.normalize("NFC", last + first).lower())


def a_class(rng, platform, has_numbers):
    """Its roster, and a download whose files each hold the id of their true sender."""
    ordinary = rng.sample([f"{first} {last}" for first in FIRST for last in LAST], 25)
    names = ordinary + rng.sample(AWKWARD, 8) + rng.sample(ordinary[:5], 2)
    ids, numbers = (list(map(str, rng.sample(range(1, 60), len(names)))) for _ in range(2))
    people, files = [], []
    for name, id_, number in zip(names, ids, numbers):
        # A stranger cannot be told from an absent namesake, nor `Group 7` from the user 7, `Group`.
        letters = [sorted(re.sub(r"[\W_]", "", each)) for each in (name, *names)]
        is_stranger = letters.count(letters[0]) == 2 and "7" not in name and rng.random() < 0.15
        given = {f"{platform}_id": number} if has_numbers else {}
        people += [] if is_stranger else [Person(id_, name, **given)]
        is_group = bool(re.search(r"\d", name))
        for own in rng.sample(OWN_NAMES, rng.choice([0, 1, 1, 1, 2, 3])):
            if platform == "canvas":
                sender = as_canvas_has_it(name, is_group) + rng.choice(["", "_LATE"])
                parts = (f"{sender}_{number}_{rng.randrange(1, 9999)}_{own}",)
            else:
                folder = f"{name.replace('_', ' ')}_{number}_assignsubmission_file"
                parts = rng.choice([(folder, own), (f"{folder}_{own}",)])
            is_ordinary = name in ordinary[5:] and not is_stranger
            files.append(File.of(parts, f"{id_} {is_ordinary}".encode()))
    return People(tuple(people)), files


@pytest.mark.parametrize("has_numbers", [True, False])
@pytest.mark.parametrize("platform", ["canvas", "moodle"])
def test_no_upload_goes_to_the_wrong_person_and_few_need_a_decision(platform, has_numbers):
    taken = []
    for seed in range(100):
        people, files = a_class(random.Random(seed), platform, has_numbers)
        for upload in uploads_in(files, people, False, {}):
            for file in upload.files:
                id_, is_ordinary = file.read().decode().split()
                assert not upload.person or upload.person.id == id_, (seed, upload.names)
                taken += [bool(upload.person)] * (is_ordinary == "True")
    assert sum(taken) >= (0.95 if has_numbers else 0.3) * len(taken) > 500


def test_a_slip_in_assign_replaces_nobodys_own_upload(club):
    club.write("people.csv", "id,name\ns1,Anna Holm\ns2,Bo Jensen")
    file = club.tournament(roster="../people.csv")
    names = [
        f"{name}_assignsubmission_file"
        for name in ("Anna Holm_1", "Evie_2", "Bo Jensen_3", "Bo Jensen_4")
    ]
    club.write("d.zip", zipped({f"{name}/b.py": bot(100 * at) for at, name in enumerate(names)}))
    words = "import", "d.zip", "--tournament", file
    assert "Anna Holm_1" in club.cli(*words, "--assign", f"{names[1]}=s1", status=2).stderr
    both = "--assign", f"{names[2]}=s2", "--assign", f"{names[3]}=s2"
    assert "only one can be" in club.cli(*words, *both, status=2).stderr
    assert not list(club.root.glob("bots/*/b.py"))
