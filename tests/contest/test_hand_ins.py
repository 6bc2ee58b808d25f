"""Every import adds hand-ins, and one rule says which of them counts."""

import json
import shlex
import signal
import subprocess
import sys
from pathlib import Path

import pytest

import arena
from arena.cli.starting import _notebook
from arena.config.course.hand_ins import rules
from arena.config.course.hand_ins.file import read_imports
from arena.config.course.hand_ins.records import Download, HandIn, State
from arena.config.file import read_tournament
from arena.contest.intake import uploads
from arena.hosting.snapshot import temporary_snapshot
from arena.store.store import Store
from tests.contest.course import bot, imported, notebook, roster, rows_of, zipped

ANN, BO, CY = "alderann_4101", "dahlbo_4102", "lundcy_4103"
WEEK_1 = {f"{ANN}_9001_bot.py": bot(100), f"{BO}_9002_bot.py": bot(150)}
WEEK_2 = {
    f"{ANN}_9101_bot-1.py": bot(500),
    f"{BO}_9102_bot-1.py": bot(550),
    f"{CY}_9103_bot-1.py": bot(600),
}
LATE = {"lundcy_LATE_4103_9003_bot.py": bot(200)}
SPARRING = "\nclass Reckless(MyBot):\n    pass\n"


@pytest.fixture(autouse=True)
def file(club):
    return roster(club, "4101,Ann Alder", "4102,Bo Dahl", "4103,Cy Lund", isolation="none", games=2)


def code(id_):
    return Path(f"bots/{id_}/bot.py").read_text()


def hand_ins(id_):
    return next(each for each in read_imports(Path("bots")).people if each.id == id_).hand_ins


def said(club, files, *flags, status=0):
    source = club.write("download.zip", zipped(files))
    return club.cli("import", source, *flags, status=status).output


def from_ann(files, first=9200):
    return zipped({f"{ANN}_{first + at}_{name}": files[name] for at, name in enumerate(files)})


def listed(*states):
    return [HandIn(state=state, step=at, uploads=(str(at),)) for at, state in enumerate(states)]


@pytest.mark.parametrize(
    ("states", "counts", "is_open"),
    [
        ([], None, None),
        ([State.TAKEN, State.TAKEN], 1, None),
        ([State.TAKEN, State.HELD], 0, 1),
        ([State.TAKEN, State.REFUSED, State.SET_ASIDE], 0, 1),
        ([State.TAKEN, State.SET_ASIDE], 0, None),
        ([State.REFUSED, State.TAKEN], 1, None),
        ([State.TAKEN, State.HELD, State.REMOVED], None, None),
        ([State.TAKEN, State.REMOVED, State.REFUSED], None, 2),
    ],
)
def test_which_hand_in_counts_and_which_is_unsettled(states, counts, is_open):
    found = rules.counting(listed(*states)), rules.unsettled(listed(*states))
    assert [each and each.step for each in found] == [counts, is_open]


def test_a_withdrawn_hand_in_is_as_if_it_had_never_been():
    own = [*listed(State.TAKEN, State.TAKEN), HandIn(state=State.WITHDRAWN, step=2, uploads=("1",))]
    assert rules.counting(own).step == 0 and not rules.has_handed_in_since(own, 0)
    assert rules.is_carried_over(own, Download("d", 1, ("1",)))
    assert not rules.is_carried_over(own, Download("d", 1, ("0",)))


def test_a_new_download_of_week_one_sets_nobody_back(club):
    imported(club, zipped(WEEK_1)), imported(club, zipped(WEEK_2))
    output = said(club, WEEK_1 | LATE)
    assert "This download is old" in output and "2 unchanged, 1 set aside." in output
    assert all(f"--again {id_}" in output for id_ in (4101, 4102, 4103))
    lists = Path("bots/.imported.json").read_bytes()
    for files in (WEEK_2, WEEK_1 | LATE, WEEK_1):
        imported(club, zipped(files))
        assert [code(id_) for id_ in (4101, 4102, 4103)] == [bot(500), bot(550), bot(600)]
    assert Path("bots/.imported.json").read_bytes() == lists
    assert [each.state for each in hand_ins("4103")] == [State.TAKEN, State.SET_ASIDE]


def test_a_late_upload_in_an_old_download_counts_for_someone_with_no_later_one(club):
    imported(club, zipped(WEEK_1)), imported(club, zipped({f"{ANN}_9101_bot-1.py": bot(500)}))
    assert imported(club, zipped(WEEK_1 | LATE))["4103"]["status"] == "new"
    assert (code(4101), code(4103)) == (bot(500), bot(200))


def upload_to_the_site(file, id_, text):
    with Store(Path("results/arena.db"), create=True, write=True) as store:
        upload = store.uploads.add("cup", id_, "bot.py", zipped({"bot.py": text}))
    with temporary_snapshot() as snapshot:
        uploads.check_upload(read_tournament(file), upload, snapshot)


@pytest.mark.parametrize("route", ["site", "mail"])
def test_a_late_upload_does_not_replace_code_that_came_another_way_since(club, file, route):
    imported(club, zipped(WEEK_1))
    if route == "site":
        upload_to_the_site(file, "4103", bot(600))
    else:
        imported(club, club.write("mail/bot.py", bot(600)), "--assign", "bot.py=4103")
    output = said(club, WEEK_1 | LATE)
    assert code(4103) == bot(600) and "1 set aside" in output and "--again 4103" in output
    assert "old" not in output
    imported(club, zipped(WEEK_1 | LATE), "--again", 4103)
    assert code(4103) == bot(200)


def test_a_download_replaces_code_that_came_from_the_site_before_it(club, file):
    upload_to_the_site(file, "4103", bot(600))
    imported(club, zipped(WEEK_1)), imported(club, zipped(WEEK_1 | LATE))
    assert code(4103) == bot(200)
    upload_to_the_site(file, "4103", bot(700))
    imported(club, zipped(WEEK_2))
    assert code(4103) == bot(600)


def test_a_held_upload_is_not_overtaken_by_an_old_one(club):
    held = {f"{CY}_9103_a.py": bot(600), f"{CY}_9104_b.py": bot(650)}
    imported(club, zipped(WEEK_1)), imported(club, zipped({f"{ANN}_9101_b.py": bot(500)} | held))
    assert imported(club, zipped(WEEK_1 | LATE))["4103"]["status"] == "set aside"


def test_again_goes_back_for_one_or_for_all_and_can_be_repeated(club):
    imported(club, zipped(WEEK_1)), imported(club, zipped(WEEK_2))
    for status in ("changed", "unchanged"):
        assert imported(club, zipped(WEEK_1), "--again", 4101)["4101"]["status"] == status
        assert (code(4101), code(4102), len(hand_ins("4101"))) == (bot(100), bot(550), 3)
    assert "--again 4101" in said(club, WEEK_2) and code(4101) == bot(100)
    output = said(club, WEEK_1 | LATE, "--again", "all")
    assert "Moved back to their upload in this download: Bo Dahl (4102), Cy Lund (4103)." in output
    assert [code(id_) for id_ in (4101, 4102, 4103)] == [bot(100), bot(150), bot(200)]


def test_going_back_past_a_held_upload_does_not_make_its_download_old(club):
    week_2 = {f"{ANN}_9101_bot-1.py": bot(500), f"{BO}_9102_bot-1.py": "N = 700"}
    for files in (WEEK_1, week_2, WEEK_1 | LATE):
        imported(club, zipped(files))
    imported(club, zipped(WEEK_1), "--again", 4102)
    imported(club, zipped(week_2 | {f"{CY}_9103_bot-1.py": bot(600)}))
    assert [code(id_) for id_ in (4101, 4102, 4103)] == [bot(500), bot(150), bot(600)]


def test_again_all_also_brings_back_a_refusal(club):
    week_2 = zipped({f"{ANN}_9101_bot-1.py": bot(500), f"{BO}_9102_report.pdf": ""})
    imported(club, zipped(WEEK_1)), imported(club, week_2)
    imported(club, zipped(WEEK_1), "--again", "all")
    assert not rules.unsettled(hand_ins("4102"))
    assert imported(club, week_2, "--again", "all")["4102"]["status"] == "refused"
    assert rules.unsettled(hand_ins("4102")) and code(4102) == bot(150)


def test_a_syntax_error_is_named_at_the_import(club):
    assert "bot.py has a syntax error in line 7" in said(club, {f"{ANN}_1_bot.py": bot("(")})


def test_again_is_refused_where_it_cannot_be_obeyed(club):
    files = {f"{ANN}_1_a.py": bot(), f"{ANN}_2_b.py": bot(50), f"{BO}_3_report.pdf": ""}
    for id_, cause in ((4101, "--main 4101=a.py"), (4102, "it has no bot"), (4103, "has nothing")):
        assert cause in said(club, files, "--again", id_, status=2)


def test_a_hand_edit_is_a_hand_in_that_a_repeated_upload_leaves_alone(club, file):
    imported(club, zipped(WEEK_1))
    before = hand_ins("4101")
    club.write("bots/4101/bot.py", bot(700))
    arena.run(file)
    assert hand_ins("4101")[:-1] == before and hand_ins("4101")[-1].source == "by hand"
    assert [each.read_text() for each in Path("bots/.edited").glob("*/4101/bot.py")] == [bot(700)]
    assert "replaced by hand. To make it count, give --again 4101" in said(club, WEEK_1)
    assert code(4101) == bot(700)
    said(club, WEEK_1, "--again", 4101)
    (kept,) = Path("bots/.replaced").glob("*/4101/bot.py")
    assert (code(4101), kept.read_text()) == (bot(100), bot(700))


def test_the_unchanged_share_one_line(club):
    said(club, WEEK_2)
    everyone = "Unchanged: Ann Alder (4101), Bo Dahl (4102), Cy Lund (4103).\n\n3 unchanged.\n"
    assert said(club, WEEK_2).startswith(everyone)


def test_a_changed_roster_gives_a_repeated_upload_to_its_owner(club):
    club.write("tournaments/people.csv", "id,name,canvas_id\ns1,A,4101\ns2,B,4102")
    imported(club, zipped({"1.py": "", "s1.py": bot(50)})), imported(club, zipped(WEEK_1))
    club.write("tournaments/people.csv", "id,name,canvas_id\ns1,A,\ns2,B,4102\ns3,C,4101")
    assert "is no longer A (s1)'s" in said(club, WEEK_1)
    assert (Path("bots/s1/s1.py").read_text(), code("s3")) == (bot(50), bot(100))


IN_MARKDOWN = json.dumps({"cells": [{"cell_type": "markdown", "source": bot()}]})


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("bot.py", "N = 700"),
        ("bot.ipynb", IN_MARKDOWN),
        ("bot.py", bot().replace("decide", "decde")),
        ("bot.py", bot() + bot(name="Second")),
    ],
)
def test_an_upload_that_will_not_load_replaces_no_bot_unasked(club, name, text):
    imported(club, zipped(WEEK_1))
    for flags in ((), ("--again", "all")):
        receipt = imported(club, from_ann({name: text}), *flags)["4101"]
        assert receipt["status"] == "held" and code(4101) == bot(100)
    flag = shlex.split(receipt["remarks"][0].partition("ive ")[2])[:2]
    assert imported(club, from_ann({name: text}), *flag)["4101"]["status"] == "changed"


@pytest.mark.parametrize(
    ("main", "later"),
    [
        ("v1.py", {"v1-1.py": bot(), "v2_final.py": bot(700)}),
        ("v1.py", {"v1.py": bot(), "old_try.py": bot(50) + bot(name="Final")}),
        ("v1.py", {"v1.py": bot() + SPARRING}),
        ("v1.py:MyBot", {"v1.py": bot() + bot(name="Final")}),
    ],
)
def test_a_remembered_main_lapses_when_a_new_candidate_appears(club, main, later):
    first = {"v1.py": bot(100), "old_try.py": bot(50)}
    imported(club, from_ann(first), "--main", f"4101={main}")
    same = imported(club, from_ann(first | {"v1.py": bot(200)}, 9300))["4101"]
    assert (same["status"], same["plays"]) == ("changed", "MyBot in v1.py")
    for _ in range(2):
        receipt = imported(club, from_ann(later, 9400))["4101"]
        assert receipt["status"] == "held" and "has lapsed" in receipt["remarks"][0]
    flag = shlex.split(receipt["remarks"][0].rpartition(" or ")[2])
    assert imported(club, from_ann(later, 9400), *flag)["4101"]["status"] == "changed"


def test_a_sparring_subclass_is_named_and_its_base_can_be_chosen(club, file):
    files = {f"{ANN}_9001_bot.py": bot() + SPARRING, f"{BO}_9002_bot.py": bot()}
    output = said(club, files)
    assert "Reckless plays, and MyBot is passed over" in output
    assert "--main 4101=bot.py:MyBot" in output
    said(club, files, "--main", "4101=bot.py:MyBot")
    arena.run(file)
    club.cli("feedback", file, "--to", "out")
    assert "What played is MyBot in bot.py" in Path("out/4101.html").read_text()


def test_the_handouts_notebook_is_passed_over_however_jupyter_has_saved_it(club):
    saved = json.loads(_notebook())
    saved["metadata"] = {"kernelspec": {"name": "python3"}}
    saved["cells"][1] |= {"execution_count": 3, "id": "a1"}
    files = {"my_bot.py": bot(650), "my_bot.ipynb": json.dumps(saved, indent=2, sort_keys=True)}
    assert imported(club, from_ann(files))["4101"]["plays"] == "MyBot in my_bot.py"
    saved["cells"][1]["source"].append("\nN = 1")
    files["my_bot.ipynb"] = json.dumps(saved)
    assert imported(club, from_ann(files, 9300))["4101"]["status"] == "held"


def test_one_persons_file_is_imported_by_its_name_or_by_assign(club):
    receipts = imported(club, club.write("mail/Bo Dahl.ipynb", notebook(bot())))
    assert [(id_, each["status"]) for id_, each in receipts.items()] == [("4102", "new")]
    path = club.write("mail/bot.py", bot(100))
    assert imported(club, path)["bot.py"]["status"] == "unmatched"
    assert imported(club, path, "--assign", "bot.py=4101")["4101"]["status"] == "new"
    assert imported(club, path)["4101"]["status"] == "unchanged"
    someone_elses = club.write("mail/bot.py", bot(200))
    assert imported(club, someone_elses)["bot.py"]["status"] == "unmatched"
    assert (code(4101), hand_ins("4101")[-1].source) == (bot(100), "bot.py")


def test_without_a_roster_a_team_with_another_sender_is_held(club):
    club.tournament()
    imported(club, zipped({"team7_4104_9004_bot.py": bot(100)}))
    later = zipped({"team7_4105_9100_bot.py": bot(200)})
    (remark,) = imported(club, later)["team7_4105_9100_bot.py"]["remarks"]
    assert "_bot.py=4104 or --assign team7_4105_9100_bot.py=4105" in remark
    imported(club, later, "--assign", "team7_4105_9100_bot.py=4104")
    receipts = imported(club, zipped({"team7_4105_9200_bot.py": bot(300)}))
    assert list(receipts) == ["4104"] and code(4104) == bot(300)


@pytest.mark.parametrize(
    ("name", "owner"),
    [
        ("anna_bot_400.py", None),
        ("my_bot_400.py", None),
        ("400_anna.py", None),
        ("anna_bot_1000.py", None),
        ("anna_bot_401.py", "401"),
        ("400_bot.py", "400"),
        ("bot_1000.py", "1000"),
    ],
)
def test_an_id_among_other_words_counts_only_if_nothing_speaks_against_it(club, name, owner):
    roster(club, "400,Bo Dahl", "401,Anna Berg", "1000,Cy Lund")
    receipts = imported(club, zipped({name: bot(), "README.txt": ""}))
    assert receipts[owner or name]["status"] == ("new" if owner else "held")


def test_a_roster_whose_names_have_moved_is_refused_until_it_is_settled(club, file):
    imported(club, zipped(WEEK_2))
    arena.run(file)
    club.write("tournaments/people.csv", "id,name\n4101,Bo Dahl\n4102,Cy Lund\n4103,Ann Alder")
    commands = [["run"], ["grades"], ["links"], ["import", "download.zip"], ["site", "--to", "a"]]
    for words in [*commands, ["feedback", "--to", "b"], ["check", "--all"]]:
        error = club.cli(*words, status=2).stderr
        assert "Bo Dahl from 4102 to 4101" in error and ".roster.json" in error
    assert "names have moved" in club.cli("report").stderr
    Path("bots/.roster.json").unlink()
    assert rows_of(club, "grades")[0]["name"] == "Bo Dahl"


def test_a_roster_may_have_names_corrected_and_namesakes_added(club, file):
    imported(club, zipped(WEEK_2))
    people = "4101,Ann Alder-Ny\n4102,Bo Dahl\n4104,Bo Dahl\n4105,Cy Lund"
    club.write("tournaments/people.csv", f"id,name\n{people}")
    assert len(arena.run(file).standings) == 2


KILLED = """
import os, sys
from arena.cli import main
left = int(sys.argv.pop(1))
def counted(call):
    def perhaps_killed(*given, **more):
        global left
        left -= 1
        if not left:
            os.kill(os.getpid(), 9)
        return call(*given, **more)
    return perhaps_killed
os.rename, os.replace, os.unlink = map(counted, (os.rename, os.replace, os.unlink))
main()
"""


def is_killed(steps, *words):
    """Run a command that is killed just before it renames or deletes a file for the nth time."""
    done = subprocess.run([sys.executable, "-c", KILLED, str(steps), *words], capture_output=True)
    assert done.returncode in (0, -signal.SIGKILL), done.stderr
    return bool(done.returncode)


@pytest.mark.slow
def test_a_killed_import_leaves_nothing_behind_and_is_whole_or_undone(club):
    imported(club, zipped(WEEK_1))
    club.write("week-2.zip", zipped(WEEK_2))
    steps, lengths = 1, []
    while is_killed(steps, "import", "week-2.zip"):
        club.cli("rules", "tournaments/cup.yaml")
        hidden = {path.name for path in Path("bots").glob(".*")}
        assert hidden <= {".imported.json", ".importing.lock", ".replaced", ".roster.json"}
        lengths.append(len(hand_ins("4101")))
        if lengths[-1] == 2:
            break
        assert (code(4101), code(4102)) == (bot(100), bot(150))
        assert not Path("bots/4103").exists() and not list(Path("bots/.replaced").glob("*/*"))
        steps += 1
    assert len(lengths) > 5 and lengths[-1] == 2
    assert [code(id_) for id_ in (4101, 4102, 4103)] == [bot(500), bot(550), bot(600)]


def test_what_an_earlier_release_left_behind_is_cleared_and_kept(club):
    imported(club, zipped(WEEK_1))
    club.write("bots/.importing-1a2b/3c/bot.py", ""), club.write("bots/.moving/4101/bot.py", "old")
    club.cli("bots", "tournaments/cup.yaml")
    assert not [*Path("bots").glob(".importing-*"), *Path("bots").glob(".moving")]
    assert [each.read_text() for each in Path("bots/.replaced").glob("*/4101/*")] == ["old"]


READS = bot(top="import os\nassert os.path.exists('w.txt')\nassert not os.path.exists({!r})")


@pytest.mark.parametrize("extra", ["report.pdf", "results/arena.db"])
def test_what_size_kb_does_not_count_is_not_given_to_the_bot(club, extra):
    file = roster(club, "4101,Ann Alder", "4102,Bo Dahl", limits={"size_kb": 100}, games=2)
    files = {"bot.py": READS.format(extra), "w.txt": "1", extra: "x" * 150_000}
    small = {"bot.py": bot(top="open('weights.md')"), "weights.md": "1"}
    output = said(club, {f"{ANN}_1_a.zip": zipped(files), f"{BO}_2_b.zip": zipped(small)})
    assert f"to fit size_kb, the bot does not get {extra}" in output
    results = arena.run(file, isolation="process", edition="1")
    assert len(results.standings) == 2 and not results.faults
    assert "Other code" not in club.cli("grades").stderr


@pytest.mark.parametrize(
    "table",
    [
        {f"t/{at:04}{'x' * 200}": "" for at in range(600)},
        {"results/table.bin": "x" * 150_000},
    ],
)
def test_a_table_is_over_size_kb_wherever_it_is_put(club, table):
    file = roster(club, "4101,Ann Alder", limits={"size_kb": 100}, bots=["all"], games=2)
    output = said(club, {f"{ANN}_1_a.zip": zipped({"bot.py": bot()} | table)})
    (failed,) = json.loads(club.cli("bots", file, "--output", "json").stdout)["not_loaded"]
    assert "size_kb allows 100" in failed["error"]
    assert f"it does not load, since {failed['error']}" in output
