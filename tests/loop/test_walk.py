"""The review on a real terminal."""

import os
import pty
import select
import subprocess

import pytest

from tests.support import append, approved, command, lessons, make_skill, recalled, unrelated


class Terminal:
    def __init__(self, *arguments):
        self.master, slave = pty.openpty()
        self.process = subprocess.Popen(
            command(*arguments), stdin=slave, stdout=slave, stderr=slave
        )
        os.close(slave)
        self.screen = self.expect("\n> ")

    def expect(self, text):
        seen = b""
        while text.encode() not in seen:
            assert select.select([self.master], [], [], 30)[0], seen
            seen += os.read(self.master, 4096)
        return seen.decode()

    def press(self, keys, until="\n> "):
        os.write(self.master, keys.encode())
        return self.expect(until)


@pytest.fixture
def terminal():
    opened = []
    yield lambda *arguments: opened.append(Terminal(*arguments)) or opened[-1]
    for one in opened:
        one.process.kill()
        one.process.wait()
        os.close(one.master)


def test_one_key_a_decision_in_the_order_of_the_inbox(skill, terminal):
    lessons(
        skill,
        (200, "Ancient."),
        (1, "Rotate logs nightly."),
        *((days, "Pin runner images.") for days in (9, 5)),
        (9, "Cache the token."),
        (3, "Never cache the token."),
    )
    walk = terminal("review", skill)
    assert "[1/4]" in walk.screen
    assert "\x1b[1mCONFLICT" in walk.screen
    assert "PROMOTE" in walk.press("2")
    walk.press("e", until="> ")
    assert "NEW" in walk.press("\x15Pin images by digest.\n")
    assert "AGE OUT" in walk.press("\x1b[A\nr"), "an arrow and Enter decide nothing"
    assert "[3/4]" in walk.press("b")
    assert "Rotate logs nightly." in recalled(skill)
    walk.press("s")
    walk.press("t", until="> ")
    walk.press("the linter\n", until="3 decisions saved, 1 left.")
    assert [line[15:].partition(" (id ")[0] for line in approved(skill)] == [
        "Never cache the token.",
        "Pin images by digest.",
    ]


def test_a_skill_can_be_skipped_or_decided_at_once(work, terminal, monkeypatch):
    monkeypatch.setenv("NO_COLOR", "1")
    for name in "abc":
        lessons(make_skill(work / name), *unrelated(4))
    walk = terminal("review", work)
    assert "\x1b[1m" not in walk.screen
    assert "[5/12] 4 left" in walk.press("n")
    walk.press("r")
    walk.press("A")
    walk.press("R", until="4 left.")
    assert [(len(approved(work / n)), len(recalled(work / n))) for n in "abc"] == [
        (0, 4),
        (3, 3),
        (0, 0),
    ]


def test_appends_go_on_meanwhile_and_a_changed_item_is_shown_again(skill, terminal):
    lessons(skill, (9, "Use tabs."), (5, "Use tabs."))
    walk = terminal("review", skill)
    append(skill, "Use tabs.")
    again = walk.press("a")
    assert ("not saved" in again, "seen 3x" in again, approved(skill)) == (True, True, [])
    walk.press("a", until="1 decision saved")


def test_skipping_one_conflict_shows_the_next_and_the_rest_leaves_both_alone(skill, terminal):
    first = append(skill, "Apple.", days=9)
    for text in ("Birch.", "Cedar."):
        append(skill, text, "--conflicts", first)
    append(skill, "Dogwood.")
    walk = terminal("review", skill)
    assert "CONFLICT" in walk.press("s")
    walk.press("s")
    walk.press("A", until="1 decision saved")
    assert recalled(skill, "--approved") == ["Dogwood."]
