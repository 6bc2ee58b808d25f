"""The rules for whose an upload is are tried on the names of files alone."""

import pytest

from arena.config.course.hand_ins.records import Imported
from arena.config.course.people import People, Person
from arena.contest.intake.matching import (
    RosterMatcher,
    SenderMatcher,
    is_blind,
    names_agree,
    word_and_number,
)
from arena.contest.intake.senders import readings_of

ANNA = Person("4101", "Anna Berg")
BO = Person("4102", "Bo Dahl")
CY = Person("400", "Cy Marie Holm")
CLASS = ANNA, BO, CY


def weigh(people, upload, *others):
    """Return the evidence about one upload, in a download that also has the others."""
    download = [readings_of(name, is_folder=False) for name in (upload, *others)]
    scales = SenderMatcher if people.roster is None else RosterMatcher
    return scales(people, download).weigh(download[0])


def verdict(roster, upload, *others):
    """Return the owner's id; or, if there is none, the set of ids that the upload could mean."""
    evidence = weigh(People(tuple(roster)), upload, *others)
    return evidence.person.id if evidence.person else {person.id for person in evidence.choices}


def canvas(name, number):
    return f"{name}_{number}_9001_bot.py"


def moodle(name, number):
    return f"{name}_{number}_assignsubmission_file_bot.py"


def known(*people):
    """Return those who have sent before, when there is no roster."""
    return People(None, {id_.lower(): Imported(id_, name) for id_, name in people})


@pytest.mark.parametrize(
    ("upload", "expected"),
    [
        ("4101.py", "4101"),
        ("400.py", "400"),
        ("Berg, Anna.py", "4101"),
        ("my_4101_bot.py", "4101"),
        ("4101 anna berg.py", "4101"),
        ("4102_anna_berg.py", {"4101", "4102"}),
        ("4101_4102.py", {"4101", "4102"}),
        ("4101_bo.py", {"4101", "4102"}),
        ("4101_anna_and_bo.py", "4101"),
        ("400_bot.py", "400"),
        ("my_bot_400.py", {"400"}),
        ("anna_bot_400.py", {"400", "4101"}),
        ("cy_bot_400.py", "400"),
        ("bot.py", set()),
    ],
)
def test_a_plain_name_needs_an_id_or_a_whole_name(upload, expected):
    assert verdict(CLASS, upload) == expected


def test_a_short_number_among_words_is_no_id():
    roster = [Person("12", "Anna Berg"), Person("ab", "Bo Dahl"), Person("x.y", "Cy Holm")]
    verdicts = [verdict(roster, name) for name in ("12.py", "bot-12.py", "bot-AB.py", "x.y.py")]
    assert verdicts == ["12", set(), "ab", "x.y"]


@pytest.mark.parametrize(
    "written", ["Søren Åby", "åbysøren", "soerenaaby", "SOREN_ABY", "bysren", "Åby, Søren"]
)
def test_a_name_matches_in_either_order_and_without_its_accents(written):
    assert verdict([Person("1", "Søren Åby"), BO], f"{written}.py") == "1"


def test_other_accents_may_be_dropped_but_not_most_of_a_name():
    roster = [Person("1", "José Weiß"), Person("2", "Ли Bo"), Person("3", "Kjær Bæk")]
    names = "joseweiss", "либо", "bo", "лиbo", "kjaerbaek"
    assert [verdict(roster, f"{name}.py") for name in names] == ["1", set(), set(), "2", "3"]


@pytest.mark.parametrize(
    ("upload", "expected"),
    [
        (canvas("berganna", 71), "4101"),
        (canvas("nickname", 71), "4101"),
        (canvas("berganna", 72), {"4101", "4102"}),
        (canvas("berganna", 99), {"4101"}),
        (canvas("holmcymarie", 71), {"400", "4101"}),
        (canvas("nickname", 4101), set()),
        (canvas("team_x", 99), "7"),
        (canvas("anon", 71), set()),
        (canvas("anon", "x7"), "8"),
    ],
)
def test_canvas_numbers_are_compared_with_canvas_ids(upload, expected):
    roster = [
        Person("4101", "Anna Berg", canvas_id="71"),
        Person("4102", "Bo Dahl", canvas_id="72"),
        Person("7", "Team X", canvas_id="73"),
        Person("8", "Di Eng", canvas_id="x7"),
        CY,
    ]
    assert verdict(roster, upload) == expected


@pytest.mark.parametrize(
    ("upload", "others", "expected"),
    [
        (canvas("berganna", 99), [], "4101"),
        (canvas("holmcy", 400), [], "400"),
        (canvas("holmcy", 400), [canvas("dahlbo", 99)], {"400"}),
        (canvas("berganna", 4101), [canvas("dahlbo", 99)], "4101"),
        (canvas("berganna", 4102), [], {"4101", "4102"}),
        (canvas("nickname", 400), [], {"400"}),
        (canvas("nickname", 400), [canvas("dahlbo", 4102)], "400"),
        (canvas("nickname", 400), [canvas("dahlbo", 4102), canvas("x", 1)], "400"),
        (
            canvas("nickname", 400),
            [canvas("dahlbo", 4102), canvas("x", 1), canvas("y", 2)],
            {"400"},
        ),
        (canvas("nickname", 400), [canvas("dahlbo", 4101)], {"400"}),
    ],
)
def test_a_canvas_number_is_an_id_only_if_the_name_or_the_download_says_so(
    upload, others, expected
):
    assert verdict(CLASS, upload, *others) == expected


def test_namesakes_are_told_apart_by_numbers_that_the_download_bears_out():
    roster = [
        Person("1", "Anna Berg", moodle_id="Participant 501"),
        Person("2", "Anna Berg", moodle_id="502"),
        Person("3", "Bo Dahl", moodle_id="503"),
        Person("4", "Cy Holm"),
    ]
    assert verdict(roster, canvas("berganna", 2), canvas("dahlbo", 3)) == "2"
    assert verdict(roster, canvas("berganna", 2), canvas("dahlbo", 9)) == {"1", "2"}
    anna = moodle("Anna Berg", 501)
    assert verdict(roster, anna, moodle("Bo Dahl", 503), moodle("Cy Holm", 504)) == "1"
    assert verdict(roster, anna, moodle("Bo Dahl", 603)) == {"1", "2"}


@pytest.mark.parametrize(
    ("upload", "others", "expected"),
    [
        (moodle("Bo Dahl", 501), [], "2"),
        (moodle("Someone Else", 501), [], {"1"}),
        (moodle("Participant", 501), [], "1"),
        (moodle("Uczen", 501), [], "1"),
        (moodle("Participant", 599), [], set()),
        (moodle("Deltager", 77), [], "3"),
        ("Participant_assignsubmission_file_bot.py", [], set()),
        (moodle("Team 1-Bo Dahl", 9), [], "2"),
        (moodle("Bo Dahl-Holm", 9), [], {"2"}),
        (moodle("Red-Bo Dahl", 9), [moodle("Blue-Anna Berg", 8)], "2"),
        (moodle("Red-Bo Dahl", 9), [moodle("Anna Berg", 8)], {"2"}),
    ],
)
def test_moodle_goes_by_names_and_under_blind_marking_by_numbers(upload, others, expected):
    roster = [Person("1", "Anna Berg", moodle_id="Uczen501"), Person("2", "Bo Dahl")]
    assert verdict([*roster, Person("3", "Deltager 77")], upload, *others) == expected


def test_the_evidence_says_when_an_upload_is_anonymous():
    uploads = moodle("Participant", 1), canvas("anon", "x7"), canvas("berganna", 1), "4101.py"
    anonymous = [weigh(People(CLASS), upload).is_anonymous for upload in uploads]
    assert anonymous == [True, True, False, False]


@pytest.mark.parametrize(
    ("roster", "expected"),
    [
        ([Person("a", "Team 7")], "a"),
        ([Person("a", "Anna Berg", canvas_id="4104")], "a"),
        ([Person("a", "Anna Berg", canvas_id="7")], {"a"}),
        ([Person("a", "Team")], {"a"}),
        ([Person("a", "Team", canvas_id="7")], "a"),
        ([Person("a", "Team"), Person("b", "Team 7")], {"a", "b"}),
        ([Person("a", "Team"), Person("b", "Team 7", canvas_id="4104")], "b"),
        (
            [Person("a", "Team", canvas_id="7"), Person("b", "Team 7", canvas_id="4104")],
            {"a", "b"},
        ),
        ([ANNA], set()),
    ],
)
def test_a_canvas_name_that_can_be_read_in_two_ways(roster, expected):
    """The sender is Team 7 with the number 4104, or Team with the number 7."""
    upload = "team_7_4104_9004_bot.py"
    assert verdict(roster, upload) == expected
    assert weigh(People(tuple(roster)), upload).has_two_names == (expected == {"a", "b"})


@pytest.mark.parametrize(
    ("upload", "person"),
    [
        (canvas("berganna", 71), Person("71", "berganna")),
        (canvas("anon", "x7"), Person("anon_x7", "anon_x7")),
        ("team_7_4104_9004_bot.py", Person("4104", "team_7")),
        (moodle("Bo Dahl", 501), Person("Bo Dahl", "Bo Dahl")),
        (moodle("Deltager", 501), Person("Participant_501", "Participant_501")),
        ("participant.py", Person("participant", "participant")),
        ("cy_holm.py", Person("Cy Holm", "Cy Holm")),
        (canvas("newname", 72), Person("72", "oldname")),
        (canvas("red_team", 99), Person("73", "red_team")),
        ("x" * 100 + ".py", Person("x" * 100, "x" * 100)),
        ("x" * 101 + ".py", None),
        (" .py", None),
    ],
)
def test_without_a_roster_each_sender_is_a_person(upload, person):
    people = known(("Cy Holm", "Cy Holm"), ("72", "oldname"), ("73", "red_team"))
    assert weigh(people, upload).person == person


def test_without_a_roster_a_known_name_under_a_new_number_is_held():
    people = known(("71", "berganna"))
    evidence = weigh(people, canvas("berganna", 72))
    assert (evidence.person, evidence.new_id) == (None, "72")
    assert evidence.doubtful == {Person("71", "berganna")}
    assert weigh(people, canvas("berganna", 72), canvas("berganna", 71)).person.id == "72"


def test_without_a_roster_a_group_does_not_take_over_its_senders_entry():
    evidence = weigh(known(("71", "berganna")), canvas("red_team", 71))
    assert (evidence.person, evidence.doubtful) == (None, {Person("71", "berganna")})


def test_without_a_roster_the_likeliest_reading_is_taken():
    upload = "bo_7_12_9004_bot.py"
    assert weigh(known(), upload).person.id == "12"
    assert weigh(known(("7", "bo")), upload).person.id == "7"
    upload = "team_7_9004_12_bot.py"
    assert weigh(known(), upload).person.id == "7"
    assert weigh(known(), upload, canvas("berganna", 7)).person.id == "9004"


def test_moodles_identifiers_are_a_word_and_a_number():
    identifiers = "Participant 501", "Deltager9876543210", "Participant_5", "Bo"
    assert [word_and_number(identifier) for identifier in identifiers] == [
        ("Participant", "501"),
        ("Deltager", "9876543210"),
        ("Participant", "5"),
        ("Bo", ""),
    ]
    assert is_blind("Teilnehmer/in")
    assert not is_blind("Bo")


@pytest.mark.parametrize(
    ("other", "agrees"),
    [
        ("holmcymarie", True),
        ("Cy M. Holm", True),
        ("Holm, Cy", True),
        ("holmcy", True),
        ("cyannaholm", True),
        ("Cy K. Holm", False),
        ("Cy Anna Holm", False),
        ("holmanna", False),
        ("cymarie", False),
    ],
)
def test_names_agree_but_for_middle_names_and_initials(other, agrees):
    assert names_agree(CY.name, other) == names_agree(other, CY.name) == agrees


@pytest.mark.parametrize(
    ("roster", "upload", "expected"),
    [
        ([ANNA, Person("4103", "Anna Berg")], "anna_berg_4103.py", "4103"),
        ([ANNA, Person("4103", "Berg")], "4101_berg.py", {"4101", "4103"}),
        ([ANNA], canvas("bergannamarie", 4101), "4101"),
        ([Person("1", "Anna")], canvas("annaanna", 1), {"1"}),
        ([Person("1", "Lin Linde Lin")], canvas("linlin", 1), "1"),
        ([Person("1", "Anna Berg", canvas_id="anon_x7")], canvas("anon", "x7"), "1"),
        ([Person("1", "Bo Dahl-Holm 2")], moodle("Bo Dahl-Holm 2", 9), "1"),
        ([BO], moodle("Bo Dahlgren", 9), set()),
        ([BO], moodle("Team 1-Bo Dahlgren", 9), set()),
        ([Person("1", "Team 1-Red")], moodle("Team 1-Red", 9), "1"),
        ([Person("1", "Bo", moodle_id="501")], moodle("-", 501), {"1"}),
        ([Person("1", "Team")], "team_7_7_9004_bot.py", "1"),
        ([Person("1", "???")], "!!!.py", set()),
    ],
)
def test_names_that_nearly_fit(roster, upload, expected):
    assert verdict(roster, upload) == expected


@pytest.mark.parametrize(
    ("roster", "expected"),
    [
        ([Person("a", "Team 7 8")], "a"),
        ([Person("a", "Team 7")], {"a"}),
        ([Person("a", "Team"), Person("b", "Team 7"), Person("c", "Team 7 8", "", "4104")], "c"),
        (
            [
                Person("a", "Team"),
                Person("b", "Team 7", "", "8"),
                Person("c", "Team 7 8", "", "4104"),
            ],
            {"a", "b", "c"},
        ),
    ],
)
def test_of_three_readings_the_longest_name_tells_most(roster, expected):
    assert verdict(roster, "team_7_8_4104_9004_bot.py") == expected


@pytest.mark.parametrize(
    "people",
    [
        People((Person("a", "Red"), Person("b", "Red 7"))),
        known(),
        known(("73", "red_7")),
        known(("71", "berganna")),
    ],
)
def test_the_evidence_keeps_the_reading_that_names_the_file(people):
    assert weigh(people, "red_7_71_9004_bot.py").reading.file == "bot.py"


def test_without_a_roster_only_a_new_canvas_number_is_doubted():
    people = known(("71", "berganna"), ("72", "berganna"))
    assert weigh(people, canvas("berganna", 71)).person.id == "71"
    assert weigh(people, "berganna.py").person.id == "berganna"
    assert weigh(people, canvas("berganna", 73)).reading.number == "73"
    assert weigh(people, canvas("x" * 101, 73)).person.name == "x" * 100
