"""The review on a real terminal."""

import os
import pty
import select
import subprocess

import pytest

from tests.support import (
    ago,
    append,
    approved,
    command,
    lessons,
    make_skill,
    recalled,
    run,
    unrelated,
)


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
    for walk in opened:
        walk.process.kill()
        walk.process.wait()
        os.close(walk.master)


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


def test_help_explains_the_keys_that_are_offered_and_decides_nothing(skill, terminal):
    lessons(skill, (9, "Cache the token."), (3, "Never cache the token."))
    walk = terminal("review", skill)
    said = walk.press("?")
    assert "approve that one, and reject the others" in said
    for absent in ("[b]ack", "[A]pprove", "[R]eject", "[m]ove"):
        assert absent not in walk.screen + said
    assert "a does nothing here; press one of: 1 2 o e r d" in walk.press("a")
    walk.press("AbRq", until="0 decisions saved, 1 left.")


def test_editing_starts_from_the_words_and_a_refused_text_is_not_lost(skill, terminal):
    append(skill, "Embed fonts.")
    walk = terminal("review", skill)
    walk.press("e", until="Embed fonts.")
    walk.press(" Always. Really.\n", until="3 sentences")
    erase_word, backspace, home, right = "\x17", "\x7f", "\x01", "\x1b[C"
    walk.press(f"{erase_word}{backspace}{home}{right * 6}café \n", until="1 decision saved")
    assert recalled(skill, "--approved") == ["Embed café fonts. Always."]


def test_a_local_note_is_never_offered_for_approval(skill, terminal):
    shared = append(skill, "Use port 80.", days=9)
    run("review", skill, "--approve", shared)
    append(skill, "Use the proxy here.", "--local", "--conflicts", shared)
    screen = terminal("review", skill).screen
    assert "keep only [1] " in screen
    assert not any(label in screen for label in ("[e]dit", "[o]pen"))


def test_a_key_moves_a_lesson_and_back_returns_it(skill, repo, terminal):
    lessons(skill, (2, "Deploy from live."), (1, "Embed fonts."))
    walk = terminal("review", repo.root)
    walk.press("m", until="> ")
    assert "not saved" in walk.press("nowhere\n")
    walk.press("m", until="> ")
    walk.press("project\n")
    assert (recalled("project"), recalled(skill)) == (["Deploy from live."], ["Embed fonts."])
    walk.press("b")
    assert (recalled("project"), len(recalled(skill))) == ([], 2)


def test_back_takes_a_moved_lesson_off_the_queue_of_its_new_home(skill, repo, terminal):
    append("project", "Deploy from live.")
    walk = terminal("review", repo.root)
    walk.press("m", until="> ")
    walk.press(f"{skill}\n")
    assert "[1/1] 1 left in project" in walk.press("b")


def test_at_the_cap_it_offers_the_least_used_to_make_room(skill, terminal):
    rows = [(100, "Long forgotten."), *unrelated(59)]
    lessons(skill, *rows, name="learnings.consolidated.md")
    lessons(skill, (2, "Embed fonts."), (1, "Pin images."))
    walk = terminal("review", skill)
    offer = walk.press("a")
    assert offer.index("1. ") < offer.index("Long forgotten.") < offer.index("2. ")
    assert "[1/2]" in walk.press("b")
    walk.press("a")
    walk.press("1")
    kept = recalled(skill, "--approved")
    assert (len(kept), "Embed fonts." in kept, "Long forgotten." in kept) == (60, True, False)
    walk.press("b")
    assert "Long forgotten." in recalled(skill, "--approved")


def test_since_hides_the_old_but_an_unsettled_lesson_comes_first_with_retiring(skill, terminal):
    run("review", skill, "--approve", append(skill, "Embed fonts.", days=50))
    (skill / "learnings.consolidated.md").unlink()
    append(skill, "Quote paths.", days=40)
    append(skill, "Pin images.")
    walk = terminal("review", skill, "--since", ago(7))
    assert all(words in walk.screen for words in ("hides 1 older", "[1/2]", "UNSETTLED"))
    assert walk.screen.index("re[t]ire") < walk.screen.index("[a]pprove")
    assert "[d]ismiss" not in walk.screen
    walk.press("t", until="> ")
    assert "Pin images." in walk.press("\n")


def test_a_paste_of_two_lines_is_text_and_never_keys(skill, terminal):
    lessons(skill, *unrelated(3))
    walk = terminal("review", skill)
    walk.press("\x1b[200~Approve\x1b[201~")
    walk.press("e", until="> ")
    walk.press("\x15\x1b[200~Wait for the lock,\nAnd rerun.\x1b[201~\n", until="[2/3]")
    assert recalled(skill, "--approved") == ["Wait for the lock, And rerun."]


def test_back_does_not_undo_a_decision_that_someone_has_replaced(skill, terminal):
    lesson = append(skill, "Embed fonts.", days=2)
    append(skill, "Pin images.")
    walk = terminal("review", skill)
    walk.press("a")
    run("review", skill, "--reject", lesson)
    assert "decided on that lesson since" in walk.press("b")
    assert recalled(skill) == ["Pin images."]
