import pytest

from learnings_loop.base import lookup
from learnings_loop.base.errors import LoopError

THINGS = [("csv", "May"), ("CSV", "May 2"), ("csv  import", "May"), ("pdf", "May"), ("pdf", "June")]


def find(part):
    return lookup.find(part, THINGS, lambda t: t[0], noun="things", hint="see it", label=" ".join)


@pytest.mark.parametrize(
    ("part", "position"), [("csv", 0), ("CSV", 1), (" Csv Import", 2), ("imp", 2), ("pdf june", 4)]
)
def test_a_whole_name_comes_before_a_part(part, position):
    assert find(part) == THINGS[position]


@pytest.mark.parametrize(
    ("part", "message"),
    [
        ("xml", "no things match 'xml'; see it"),
        (" ", "no things match ' '; see it"),
        ("pdf", "2 things match 'pdf'; give more of one:\n  pdf May\n  pdf June"),
    ],
)
def test_none_or_several_is_an_error(part, message):
    with pytest.raises(LoopError) as error:
        find(part)
    assert str(error.value) == message
