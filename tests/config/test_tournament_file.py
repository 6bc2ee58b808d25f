import pytest

import arena
from arena import InputError, Rules
from arena.api.finding import open_finder
from arena.config.file import read_tournament
from arena.entrants.lineup import line_up


def read(club, text):
    return read_tournament(club.write("cup.yaml", text)).settings


@pytest.mark.parametrize(
    "written",
    [
        "10.000",
        "10,000",
        "10 000",
        "10_000",
        '"10000"',
        "'10.000'",
        "10\u00a0000",
        "10.000,00",
        "1e4",
    ],
)
@pytest.mark.parametrize(
    "form", ["rules:\n  target: {}\n  entry: 500", "rules: {{target: {}, entry: 500}}"]
)
def test_ten_thousand(club, written, form):
    assert read(club, form.format(written)).rules == Rules(entry=500)


def test_values_mean_what_people_mean(club):
    cup = read(
        club,
        """
        Name: No
        SEED: 2026-12-25
        games: 010
        Rules: {Preset: Kingdom Come, entry: 1.000, min-bank: 300, final round: Yes, straight: off}
        limits: {move_seconds: 0,5, game_seconds: 0.125, memory_mb: 1,024}
        isolation: None
        rank-by: Adjusted_Win_Rate
        exclude:
        """,
    )
    assert (cup.name, cup.seed, cup.games, cup.isolation) == ("No", "2026-12-25", 10, "none")
    changes = {"entry": 1000, "min_bank": 300, "final_round": True, "straight": 0}
    assert cup.rules == Rules.preset("kingdom-come", **changes)
    assert list(vars(cup.limits).values()) == [0.5, 0.125, 30, 1024, None]


@pytest.mark.parametrize(
    "encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "cp1252"]
)
@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r"])
def test_files_as_editors_save_them(club, encoding, newline):
    (club.root / "æøå").mkdir()
    text = "name: Blåbærgrød  \nbots_dir: æøå\nrules:\n\tentry:\u00a0500\n".replace("\n", newline)
    cup = read(club, text.encode(encoding))
    assert (cup.name, cup.bots_dir.name, cup.rules.entry) == ("Blåbærgrød", "æøå", 500)


def test_a_pasted_block_with_tabs_among_spaces(club):
    text = b"```yaml\nrules:\n  entry: 500\n\tdice: 5\n```\n"
    assert read(club, text).rules == Rules(entry=500, dice=5)


def test_every_key_is_optional(club):
    cup = read(club, "# nothing\n")
    assert (cup.name, cup.games, cup.rules, cup.seed) == ("cup", 1000, Rules(), None)


def test_anchors_and_merges(club):
    assert read(
        club, "rules: {<<: {entry: &n 500, dice: 5}, min_bank: *n, dice: 6}"
    ).rules == Rules(entry=500, min_bank=500)


def sweep(size):
    return f"bots: {{bot: Threshold, sweep: {{points: {list(range(size))}}}}}"


BOMB = "a: &a [x, x, x, x, x, x, x, x, x]\n" + "".join(
    f"{new}: &{new} [{', '.join([f'*{old}'] * 9)}]\n" for old, new in zip("abcdefghi", "bcdefghij")
)


@pytest.mark.parametrize(
    ("text", "line", "cause"),
    [
        ("name: x\ngmes: 4", 2, "Did you mean 'games'"),
        ("games: 4\nGames: 5", 2, "given twice, first on line 1"),
        ("rules:\n  min_bank: 300\n  min-bank: 350", 3, "given twice"),
        ("rules:\n  dice: 6\n  entri: 500", 3, "Did you mean 'entry'"),
        ("rules:\n  dice: 6\n  entry: 520", 3, "multiple of 50"),
        ("rules: dansh", 1, "Did you mean 'danish'"),
        ("rules:\ntarget: 5000", 2, "belongs under `rules:`"),
        ("games: many", 1, "whole number"),
        ("games: 2,5", 1, "whole number"),
        ("games: 1e99", 1, "10,000,000"),
        ("players: 9", 1, "from 2 to 8"),
        ("limits: {move_seconds: 1.500}", 1, "can mean 1500 or 1.5"),
        ("limits:\n  move_seconds: 0", 2, "above 0"),
        ("isolation: sandbx", 1, "Did you mean 'sandbox'"),
        ("format: swis", 1, "Did you mean 'swiss'"),
        ("analysis: maybe", 1, "true or false"),
        ("name: [a, b]", 1, "single value"),
        ("- games", 1, "key: value"),
        ("games: 2\nname: Cup: final", 2, "in quotes"),
        ("bots: [Timid\ngames: 4", 1, "bracket"),
        ("games: 2\n---\ngames: 4", 3, "second document"),
        ("games: 2\nname: a\x07", 2, "not plain text"),
        ("bots_dir: nowhere", 1, "no folder nowhere"),
        ("bots:\n- Timid\n- Granma", 3, "Did you mean 'Grandma'"),
        ("bots: Timid, Grandma", 1, "the list"),
        ("bots: [Timid]", 1, "needs 2 bots"),
        ("exclude: [Randm]", 1, "Did you mean 'Random'"),
        ("bots:\n- {bot: Threshold, params: {pints: 3}}", 2, "Did you mean 'points'"),
        ("bots:\n- {bot: Threshold, params: {points: lots}}", 2, "must be a number"),
        ("bots:\n- {bot: Timid, params: {points: 3}}", 2, "takes no parameters"),
        ("bots:\n- {name: X}", 2, "needs `bot:`"),
        ("bots:\n- {bot: Threshold, sweep: {points: [500, 1,000]}}", 2, "one number or two"),
        ("bots:\n- {bot: Threshold, sweep: {points: []}}", 2, "not 0"),
        ("bots:\n- Timid\n- {bot: Random, name: timid}", 3, "Two different bots"),
        ("games: 2\nrounds: 3", 2, "format: swiss"),
        ("format: swiss\nplayers: 3", 2, "needs 2 players"),
        ("format: knockout\nplayers: 4", 2, "needs 2 players"),
        ("format: swiss\nrounds: 8", 2, "at most 7 rounds"),
        ("format: gauntlet", 1, "challengers"),
        ("players: 3\ntables: 2", 2, "at least 3 tables"),
        (sweep(2001), 1, "2,000 entrants"),
        (
            f"players: 4\n{sweep(99)}",
            1,
            "tables: N.*swiss",
        ),
        (
            f"games: 10.000.000\n{sweep(20)}",
            1,
            "limit",
        ),
        (BOMB, 6, "aliases expanded"),
        ("bots: &a [*a]", 1, "aliases expanded"),
        ("bots: " + "[" * 50, 1, "levels"),
    ],
    ids=lambda value: str(value)[:30],
)
def test_a_mistake_names_file_line_and_cause(club, text, line, cause):
    with pytest.raises(InputError, match=rf"cup.yaml, line {line}: .*{cause}"):
        arena.run(club.write("cup.yaml", text))
    assert not (club.root / "results").exists()


def test_the_command_line_exits_with_2_and_no_traceback(club):
    club.write("huge.yaml", "#" * 1_000_001)
    assert "limit" in club.cli("run", "huge.yaml", status=2).stderr
    assert "Did you mean 'huge.yaml'" in club.cli("run", "hug.yaml", status=2).stderr
    assert "cannot be read" in club.cli("run", "bots", status=2).stderr
    assert "--games" in club.cli("run", club.tournament(), "--games", "0", status=2).stderr


def entrants(club, text, **overrides):
    file = read_tournament(club.write("cup.yaml", "isolation: none\n" + text), overrides)
    with open_finder(file.settings) as finder:
        return {bot.name: bot.params for bot in line_up(file, finder).bots}


def test_params_sweeps_groups_and_exclusions(club):
    club.example("steady")
    found = entrants(
        club,
        "bots:\n- FOLDER\n- grandma\n- Grandma\n"
        "- {bot: threshold, name: Bold, params: {Points: 1.000}}\n"
        "- {bot: Threshold, sweep: {points: [300,400, '500']}}\nexclude: threshold(points=400)",
    )
    assert found == {
        "Steady": {},
        "Grandma": {},
        "Bold": {"points": 1000},
        "Threshold(points=300)": {"points": 300},
        "Threshold(points=500)": {"points": 500},
    }


@pytest.mark.parametrize(
    ("parameter", "written", "meant"),
    [
        ("x=None", "10.000", 10_000),
        ("x=None", "0,5", 0.5),
        ("x=None", "'007'", "007"),
        ("x=None", "[1, two, {3: true}]", [1, "two", {3: True}]),
        ("x=None", "1.500", "can mean 1500 or 1.5"),
        ("x=None", "no", "a word or a truth"),
        *((f"x={default}", "1.500", "can mean") for default in (1, 49, 50, 350)),
        *((f"x={default}", "2.000", 2000) for default in (49, 50)),
        *((f"x={default}", "1,5", 1.5) for default in (49, 50)),
        *((f"x={default}", "lots", "must be a number") for default in (49, 50)),
        ("x: int = 350", "1.500", 1500),
        ("x: int | str = 350", "lots", "lots"),
        ("x=350", "null", None),
        ("x: float = 1", "1.000", "can mean"),
        ("x: float = 1", "1,25", 1.25),
        ("x=''", "No", "No"),
        ("x: str = ''", "10.000", "10.000"),
        ("x=True", "no", False),
        ("**more", "1 000", 1000),
    ],
)
def test_params_are_read_as_the_bot_expects(club, parameter, written, meant):
    club.bot("Fussy", members=f"def __init__(self, {parameter}): pass")
    text = f"bots:\n- bot: Fussy\n  name: F\n  params:\n    x: {written}"
    if isinstance(meant, str) and " " in meant:
        with pytest.raises(InputError, match=f"line 6: .*{meant}"):
            entrants(club, text)
    else:
        assert repr(entrants(club, text)["F"]["x"]) == repr(meant)


def test_the_bots_folder_is_found_beside_the_file_then_its_folder_then_here(club):
    file = club.write("a/b/cup.yaml", "")
    for home in ("", "a", "a/b"):
        (club.root / home / "bots").mkdir(exist_ok=True)
        assert read_tournament(file).settings.results_dir == club.root / home / "results"
