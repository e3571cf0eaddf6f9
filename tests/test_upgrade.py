"""A home and a repository that release 0.2.0 really set up, before and after the upgrade steps."""

import json
import re
import shlex
import sys

import pytest

from tests.support import ROOT, proposals, read, recalled, report, run, snapshot, write

STORED = json.loads(read(ROOT / "tests/stored/repository-0.2.0.json"))
SKILL = "skills/webhooks"


@pytest.fixture
def old(repo, home):
    for name, text in STORED["files"].items():
        write(repo.root / name, text)
    for name, text in json.loads(read(ROOT / "tests/stored/hook-0.2.0.json")).items():
        write(home / name, text.replace("@HOME@", str(home)).replace("@PYTHON@", sys.executable))
    repo.commit()
    return repo.root / SKILL


def served():
    entries = report("recall", SKILL)["entries"]
    return sorted([e["text"], e["state"], e["helped"], e["disputed"]] for e in entries)


def upgrade():
    """Run the changelog's newest steps."""
    steps = re.search(r"(?ms)^```sh\n(.*?)^```", read(ROOT / "references/changelog.md"))[1]
    for line in steps.splitlines():
        if line.startswith("learnings "):
            run(*shlex.split(line)[1:])


@pytest.mark.parametrize("is_upgraded", [False, True])
def test_lessons_keep_their_states_marks_and_ids(old, is_upgraded):
    if is_upgraded:
        upgrade()
    assert served() == STORED["recalled"]
    assert recalled("skills/other") == ["Logs rotate daily."]
    one_id = {}
    for shown, start in STORED["ids"].items():
        found = report("recall", SKILL, shown)["entries"][0]
        assert found["text"].startswith(start)
        assert found["id"] == one_id.setdefault(start, shown), "it is the first entry's"
    [deleted_by_hand] = proposals(old, "unsettled")
    assert deleted_by_hand["entries"][0]["text"] == "Quote paths."
    run("append", SKILL, "--section=open", "--text=Acme pays late.", code=1)


def test_after_the_upgrade_editors_and_formatters_change_nothing(old):
    upgrade()
    once = snapshot(old)
    run("tidy", ".", "--apply")
    assert snapshot(old) == once
    for path in old.glob("learnings*.md"):
        text = (
            read(path)
            .replace("_all_", "*all*")
            .replace("<https://ci.example.com>", "https://ci.example.com")
        )
        write(path, text.replace("### Auth", "### Security").replace("give pu", "give up"))
    expected = [[text.replace("give pu", "give up"), *rest] for text, *rest in STORED["recalled"]]
    assert served() == expected


def test_the_upgrade_closes_the_sandbox_and_puts_instincts_behind_the_gate(old, home):
    upgrade()
    settings = json.loads(read(home / ".claude/settings.json"))
    assert settings["sandbox"]["excludedCommands"] == ["docker *", "learnings mark *"]
    assert not (home / ".codex/rules/learnings-loop.rules").exists()
    assert report("hook", "--status")["allow"]
    assert recalled("personal") == recalled("project") == []
    run("instinct", "promote", "lint-first", "--to", "project")
    assert recalled("project", "--approved") == ["Before a commit: Run the linter."]


def test_the_sandbox_closes_even_where_only_the_clients_settings_came_along(old, home):
    (home / ".agents/hooks/learnings-capture.json").unlink()
    run("hook")
    settings = json.loads(read(home / ".claude/settings.json"))
    assert settings["sandbox"]["excludedCommands"] == ["docker *"]
