import pytest

from arena.text import shorten


@pytest.mark.parametrize(("most", "short"), [(1, "…"), (2, "a…"), (3, "a…e"), (5, "abcde")])
def test_a_shortened_text_is_never_longer_than_was_asked(most, short):
    assert shorten("abcde", most) == short
