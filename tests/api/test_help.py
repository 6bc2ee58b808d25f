"""What `help` shows of the public names."""

import dataclasses
import inspect
import re
import typing

import pytest

import arena
import arena.envs

FUNCTIONS = ["run", "load", "duel", "evaluate", "check", "review", "tune", "solve"]
PUBLIC = [getattr(arena, name) for name in arena.__all__]
RECORDS = [each for each in PUBLIC if dataclasses.is_dataclass(each)] + [arena.Review]
BUILT = [arena.Move, arena.Format, arena.envs.GymEnv, arena.envs.VectorEnv, arena.envs.ZooEnv]


def arguments_of(public):
    return [name for name in inspect.signature(public).parameters if not name.startswith("_")]


@pytest.mark.parametrize("public", [*(getattr(arena, n) for n in FUNCTIONS), *RECORDS, *BUILT])
def test_each_argument_or_field_is_explained(public):
    explained = re.findall(r"^    ([a-z_]+): ", inspect.getdoc(public), re.MULTILINE)
    assert sorted(explained) == sorted(arguments_of(public))


@pytest.mark.parametrize("name", FUNCTIONS)
def test_each_keyword_has_a_type_that_is_short_to_read(name):
    function = getattr(arena, name)
    hints = typing.get_type_hints(function)
    assert list(hints) == [*arguments_of(function), "return"] and typing.Any not in hints.values()
    assert max(len(str(each)) for each in inspect.signature(function).parameters.values()) < 100
