import pytest

from arena import Format, InputError, Rules, hookimpl
from arena.plugins import manager


@pytest.fixture
def install(monkeypatch):
    """Stands in for pip. tests/test_installing.py installs a plugin for real."""

    def install(**plugins):
        modules = {
            name: type(name, (), {f.__name__: staticmethod(f) for f in hooks})
            for name, hooks in plugins.items()
        }
        monkeypatch.setattr(manager, "_installed", lambda: (modules, {}))

    return install


def pub():
    @hookimpl
    def arena_rule_presets():
        return {"pub": Rules(target=3000)}

    return [arena_rule_presets]


@pytest.mark.parametrize("style", ["wrapper", "hookwrapper"])
def test_a_wrapper_sees_every_answer_once_and_may_change_them(install, style):
    seen = []

    @hookimpl(**{style: True})
    def arena_rule_presets():
        outcome = yield
        answers = outcome if style == "wrapper" else outcome.get_result()
        seen.append({name for answer in answers for name in answer})
        answers.append({"added": Rules(target=500)})
        return answers

    install(pub=pub(), wraps=[arena_rule_presets])
    assert Rules.preset("added").target == 500
    assert seen == [{"danish", "farkle", "simple", "kingdom-come", "zilch", "pub"}]


def test_a_wrapper_can_filter_the_bots_and_wraps_each_notice_once(install, club):
    calls = []

    @hookimpl(wrapper=True)
    def arena_bots():
        return [[bot for bot in bots if bot.name < "H"] for bots in (yield)]

    @hookimpl(wrapper=True)
    def arena_match_finished(match):
        calls.append(match.number)
        return (yield)

    install(pub=pub(), wraps=[arena_bots, arena_match_finished])
    assert {row.bot for row in club.run(bots="all").standings} == {"Chaser", "Daredevil", "Grandma"}
    assert calls == [1, 2, 3]


@pytest.mark.parametrize("when", ["before", "after"])
def test_a_wrapper_that_fails_is_named_and_passed_over(install, capsys, when):
    @hookimpl(wrapper=True)
    def arena_rule_presets():
        assert when != "before"
        yield
        raise ValueError

    install(pub=pub(), sulks=[arena_rule_presets])
    assert Rules.preset("pub").target == 3000
    assert "The plugin sulks failed in arena_rule_presets" in capsys.readouterr().err


def test_a_plugins_format_gives_arenas_keys_its_own_meaning(install, club):
    seen = []

    class Snake(Format):
        takes = ("seeding", "rounds", "challengers")

        def next_stage(self, played):
            seen.append(self.options)
            return [] if played else [self.bots]

    @hookimpl
    def arena_formats():
        return {"snake": Snake}

    install(snake=[arena_formats])
    keys = {"bots": ["Timid", "Random"], "format": "snake"}
    club.run(options={"seeding": "snake", "rounds": 0}, challengers="timid", **keys)
    assert seen[0] == {"seeding": "snake", "rounds": 0, "challengers": ["Timid"]}
    with pytest.raises(InputError, match="seeding cannot be 'snake'"):
        club.run(**keys | {"format": "knockout", "options": {"seeding": "snake"}})


def test_a_plugin_cannot_replace_a_preset(install, capsys):
    @hookimpl
    def arena_rule_presets():
        return {"Zilch": Rules(target=500), "short": Rules(target=500)}

    install(old=[arena_rule_presets])
    assert Rules.preset("zilch").target == 10_000 and Rules.preset("short").target == 500
    assert "cannot supply 'Zilch'" in capsys.readouterr().err
