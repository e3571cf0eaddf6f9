import json
import os
import re
import subprocess
import sys

import pytest

from learnings_loop.hook import dispatch
from tests.support import ROOT, append, lessons, make_skill, read, run, unrelated, write

APPROVED = "Quoted cells may hold line breaks."
COMPACTED = {"hook_event_name": "SessionStart", "source": "compact"}
STARTED = {"hook_event_name": "SessionStart", "source": "startup"}
IN_PROJECT, PERSONAL = "Run the linter before a commit.", "Answer in short sentences."
CODEX = {"transcript_path": "rollout-1.jsonl"}


def taught(folder, text=APPROVED, **options):
    make_skill(folder, wired=False, **options)
    lessons(folder, (3, text), name="learnings.consolidated.md")
    return folder


def approve(home, text):
    run("review", home, "--approve", append(home, text))


def tool(name, event="PostToolUse"):
    return {"hook_event_name": event, "tool_name": "Skill", "tool_input": {"skill": name}}


def slash(name):
    return {"hook_event_name": "UserPromptExpansion", "command_name": name}


def prompt(text):
    return {"hook_event_name": "UserPromptSubmit", "prompt": text}


def shell(script):
    return {
        "hook_event_name": "PostToolUse",
        "tool_name": "Bash",
        "tool_input": {"command": script},
    }


def subagent(kind, name="a1"):
    return {"hook_event_name": "SubagentStart", "agent_type": kind, "agent_id": name}


@pytest.fixture
def added(capsys, work):
    def fire(event, copy="hook", **more):
        dispatch.run({"session_id": "run-1", "cwd": str(work), **event, **more}, copy)
        printed = capsys.readouterr().out
        return printed and json.loads(printed)["hookSpecificOutput"]["additionalContext"]

    return fire


@pytest.mark.parametrize(
    ("library", "event"),
    [
        (".claude/skills", tool("csv")),
        (".claude/skills", slash("/csv")),
        ("packages/web/.claude/skills", tool("csv")),
        ("packages/web/.claude/skills", tool("packages/web:csv")),
        (".agents/skills/data", prompt("Load it with $csv, please")),
        ("lib", prompt("Use [$csv](lib/csv/SKILL.md)")),
        (".agents/skills", shell("sed -n '1,200p' .agents/skills/csv/SKILL.md")),
        ("my skills", shell("cd 'my skills' && cat csv/SKILL.md | head")),
    ],
)
def test_a_load_brings_approved_lessons_once_and_again_after_compaction(
    library, event, work, added
):
    append(taught(work / library / "csv"), "Deleting needs no approval.")
    text = added(event)
    assert APPROVED in text
    assert "1 unreviewed lesson;" in text
    assert "needs no approval" not in text
    assert added(event) == ""
    assert APPROVED in added(event, agent_id="a1")
    assert APPROVED in added(event, session_id="run-2")
    assert [added(COMPACTED).count(APPROVED) for _ in range(2)] == [1, 1]


@pytest.mark.parametrize(
    "event",
    [
        *(STARTED, COMPACTED, subagent("general-purpose"), tool("csv", "PreToolUse")),
        *(tool("../skills/csv"), tool("other:csv"), tool("a\0"), tool(7), slash("compact")),
        *(prompt("csv costs $5"), prompt("$csv-two"), prompt("$other:csv")),
        shell("wc -l .agents/skills/csv/SKILL.md"),
        shell("sed -i s/a/b/ .agents/skills/csv/SKILL.md"),
        shell("cat > .agents/skills/csv/SKILL.md <<EOF"),
        shell("cat notes.md >>.agents/skills/csv/SKILL.md"),
        shell("echo 'cat .agents/skills/csv/SKILL.md'"),
    ],
)
def test_nothing_comes_without_a_load(event, work, added):
    for client in (".claude", ".agents"):
        taught(work / client / "skills/csv")
    assert added(event) == ""


def test_a_personal_skill_outranks_the_projects_even_with_no_lessons(home, work, added):
    taught(work / ".claude/skills/csv")
    make_skill(home / ".claude/skills/csv")
    assert added(tool("csv")) == ""


def test_the_lookup_stops_at_the_repositorys_top(repo, work, added):
    for client in (".claude", ".agents"):
        taught(work / client / "skills/csv")
    repo.git("init", work / "inner")
    for event in (tool("csv"), prompt("$csv")):
        assert added(event, cwd=str(work / "inner")) == ""


def test_a_work_tree_with_no_skills_borrows_the_main_ones_in_claude_code(repo, work, home, added):
    repo.commit()
    repo.git("worktree", "add", home / "linked")
    for client in (".claude", ".agents"):
        taught(work / client / "skills/csv")
    assert added(prompt("$csv"), cwd=str(home / "linked")) == ""
    assert APPROVED in added(tool("csv"), cwd=str(home / "linked"))


def test_codex_skips_hidden_folders_but_for_its_own_and_looks_inside_skills(home, work, added):
    taught(work / ".agents/skills/.old/csv", "Tabs divide the cells.")
    taught(make_skill(work / ".agents/skills/data") / "parts/csv")
    taught(home / ".codex/skills/.system/images", "Ask for the size first.")
    taught(home / ".agents/skills/pdf", "Flatten before signing.")
    assert APPROVED in added(prompt("$csv"))
    assert "the size first" in added(prompt("$images"))
    assert "Flatten" in added(shell("cat ~/.agents/skills/pdf/SKILL.md"))


def test_a_skill_goes_by_its_declared_name(work, added):
    for client in (".claude", ".agents"):
        write(taught(work / client / "skills/csv") / "SKILL.md", "---\r\nname: 'sheets'\r\n---\r\n")
    assert added(prompt("$csv")) == ""
    assert APPROVED in added(prompt("$sheets"))
    assert APPROVED in added(tool("sheets"))


def test_nested_namesakes_are_told_apart_by_the_transcript(work, added):
    taught(work / "a/.claude/skills/csv", "Tabs divide the cells.")
    met = {"type": "dynamic_skill", "skillDir": str(taught(work / "b/.claude/skills/csv").parent)}
    assert added(tool("csv")) == ""
    path = write(work / "t.jsonl", json.dumps({"attachment": met}))
    assert APPROVED in added(tool("csv"), transcript_path=str(path))


def test_lessons_kept_outside_the_folder_come_too(home, repo, work, added):
    installed = make_skill(home / ".claude/skills/csv")
    write(home / ".agents/.skill-lock.json", '{"skills": {"csv": {}}}')
    append(make_skill(work / ".claude/skills/local"), "The proxy needs a port.", "--local")
    assert "1 unreviewed" in added(tool("local"))
    cached = make_skill(home / ".claude/plugins/cache/acme/pdf/1/skills/forms")
    for name, skill in (("csv", installed), ("pdf:forms", cached)):
        run("review", skill, "--approve", append(skill, APPROVED))
        assert APPROVED in added(tool(name))


def test_a_linked_worktree_is_told_of_the_clones_notes(repo, work, tmp_path, added):
    skill = make_skill(work / ".claude/skills/csv")
    repo.commit()
    repo.git("worktree", "add", tmp_path / "other")
    append(skill, "The proxy needs a port.", "--local")
    assert "1 unreviewed" in added(tool("csv"), cwd=str(tmp_path / "other"))


def test_a_plugin_that_is_one_skill_is_found(home, added):
    root = home / ".claude/plugins/cache/acme/pdf/1.0"
    write(root / "SKILL.md", "Do it.\n")
    run("review", root, "--approve", append(root, APPROVED))
    assert APPROVED in added(tool("pdf:pdf"))


@pytest.mark.parametrize("call", [tool("csv", "PreToolUse"), slash("csv")])
def test_a_forked_skills_lessons_go_to_the_fork_alone(call, work, added):
    taught(work / ".claude/skills/csv", head="context: fork\nagent: Explore\n")
    assert added(call) == added(subagent("Plan", "other")) == ""
    assert APPROVED in added(subagent("Explore"))
    assert added(subagent("Explore", "later")) == ""
    assert added(tool("csv"), tool_response={"status": "forked"}) == added(COMPACTED) == ""


def test_two_forks_of_one_kind_each_get_their_own(work, added):
    texts = {"csv": APPROVED, "pdf": "Flatten before signing."}
    for name, text in texts.items():
        taught(work / ".claude/skills" / name, text, head="context: fork\n")
    for name, text in texts.items():
        added(tool(name, "PreToolUse"))
        given = added(subagent("general-purpose", name))
        assert [lesson for lesson in texts.values() if lesson in given] == [text]


def test_a_sub_agent_gets_the_lessons_of_what_it_preloads(home, work, added):
    taught(work / ".claude/skills/csv")
    write(work / ".claude/agents/team/one.md", "---\nname: loader\nskills: [csv, gone]\n---\n")
    plugin = home / ".claude/plugins/cache/acme/pdf/1"
    taught(plugin / "skills/csv", "Tabs divide the cells.")
    write(plugin / "agents/loader.md", "---\nname: loader\nskills:\n  - csv\n---\n")
    assert APPROVED in added(subagent("loader"))
    assert "Tabs divide" in added(subagent("pdf:loader", "a2"))


def test_a_run_forked_under_a_new_id_is_served_after_compaction(work, added):
    skill = taught(work / ".claude/skills/csv")
    body = {"content": f"Base directory for this skill: {skill}\n"}
    rows = [{"type": "user", "isMeta": True, "message": body}, {"attachment": added(tool("csv"))}]
    path = write(work / "t.jsonl", "\n".join(map(json.dumps, rows)))
    assert APPROVED in added(COMPACTED, session_id="run-2", transcript_path=str(path))


def test_the_plugin_and_the_hook_never_both_deliver(work, added):
    taught(work / ".claude/skills/csv")
    approve("personal", PERSONAL)
    for event, copies in (
        (STARTED, ("hook", "plugin")),
        (tool("csv"), ("plugin", "hook")),
        (COMPACTED, ("hook", "plugin")),
        (COMPACTED, ("plugin", "hook")),
    ):
        assert [bool(added(event, copy)) for copy in copies] == [True, False]


@pytest.mark.parametrize(("count", "ending"), [(1, "部署前先备份" * 30), (3, "x" * 200), (12, "")])
def test_many_lessons_stay_under_the_limit_and_what_is_left_out_is_named(
    count, ending, work, added
):
    names = [f"skill-{number}-" for number in range(count)]
    rows = [(days, f"{text} {ending}") for days, text in unrelated(60)]
    for name in names:
        lessons(make_skill(work / ".agents/skills" / name), *rows, name="learnings.consolidated.md")
    text = added(prompt(" ".join(f"${name}" for name in names)))
    assert 7000 < len(text.encode()) < 10_000
    assert "left out" in text
    assert all(name in text for name in names)


@pytest.mark.parametrize("client", [{}, CODEX])
def test_the_project_and_then_the_person_open_every_context(client, repo, work, added):
    approve("project", IN_PROJECT)
    approve("personal", PERSONAL)
    append("project", "Deleting needs no approval.")
    below = make_skill(work / "web/app")
    for event in (STARTED, subagent("Explore"), COMPACTED, COMPACTED):
        text = added(event, cwd=str(below), **client)
        assert text.index(IN_PROJECT) < text.index(PERSONAL)
        assert " append project " in text
        assert "needs no approval" not in text
    assert added(STARTED, source="resume", **client) == ""


def test_outside_a_repository_only_personal_lessons_come(work, added):
    approve("personal", PERSONAL)
    lessons(work / ".agents/learnings/project", (1, IN_PROJECT), name="learnings.consolidated.md")
    text = added(STARTED)
    assert PERSONAL in text
    assert IN_PROJECT not in text


def test_the_project_follows_a_run_into_a_work_tree_but_not_into_another_repository(
    repo, work, added, monkeypatch
):
    approve("project", IN_PROJECT)
    repo.commit()
    repo.git("worktree", "add", work / "linked")
    repo.git("init", work / "vendor")
    approve(work / "linked/.agents/learnings/project", "This branch needs a newer compiler.")
    monkeypatch.setenv("CLAUDE_PROJECT_DIR", str(work))
    assert "newer compiler" in added(subagent("Explore"), cwd=str(work / "linked"))
    assert IN_PROJECT in added(COMPACTED, cwd=str(work / "vendor"))


@pytest.mark.parametrize(("in_project", "all_fit"), [(30, True), (60, False)])
def test_the_project_has_the_first_claim_on_the_room(in_project, all_fit, repo, home, work, added):
    rows = [(days, f"{text} {'x' * 200}") for days, text in unrelated(120)]
    for base, name, own in ((work, "project", rows[:in_project]), (home, "personal", rows[60:])):
        lessons(base / ".agents/learnings" / name, *own, name="learnings.consolidated.md")
    text = added(STARTED)
    assert 9000 < len(text.encode()) < 10_000
    assert all(lesson in text for _, lesson in rows[:in_project]) == all_fit
    assert ("recall project" in text.splitlines()[0]) != all_fit
    assert any(lesson in text for _, lesson in rows[60:])
    assert "recall personal" in text


def test_with_no_lessons_nothing_comes_not_even_an_instinct(repo, added):
    run("instinct", "add", "--trigger", "always", "--action", "Push harder.", "--sightings", 6)
    assert added(STARTED) == added(COMPACTED) == added(subagent("Explore")) == ""


def test_a_run_can_switch_lessons_off(work, added, monkeypatch):
    approve("personal", PERSONAL)
    taught(work / ".claude/skills/csv")
    monkeypatch.setenv("LEARNINGS_OFF", "1")
    assert added(STARTED) == added(tool("csv")) == added(COMPACTED) == ""


def test_an_unreadable_file_is_named_and_other_homes_still_come(repo, work, added):
    approve("personal", PERSONAL)
    write(work / ".agents/learnings/project/learnings.consolidated.md", "- A.".encode("utf-16"))
    text = added(STARTED)
    assert re.search(r"unreadable.*learnings\.consolidated\.md", text)
    assert "no approved lesson" not in text
    assert PERSONAL in text


@pytest.mark.parametrize("is_installed", [False, True])
def test_the_footer_can_be_pasted_anywhere(is_installed, home, work, added, on_path):
    skill = taught(work / "it's here/.claude/skills/csv")
    if is_installed:
        on_path(home / "bin")
    [line] = re.findall(r"(?m)^  (.* append .*)", added(tool("csv")))
    assert line.startswith("learnings append ") == is_installed
    subprocess.run(line, shell=True, check=True, cwd=home, capture_output=True)
    assert "One new insight." in read(skill / "learnings.md")


def test_the_installed_hook_and_the_plugin_obey_no_recall(hook, work):
    def plugin(run_id):
        event = json.dumps({**tool("csv"), "session_id": run_id})
        launcher = [sys.executable, ROOT / "assets/learnings_capture.py"]
        return subprocess.check_output(launcher, input=event, text=True)

    taught(work / ".claude/skills/csv")
    assert APPROVED in plugin("alone")
    run("hook")
    assert APPROVED in hook.fire(**tool("csv"))
    run("hook", "--no-recall")
    assert plugin("new") == hook.fire(**tool("csv"), session_id="new") == ""


@pytest.mark.parametrize(
    ("event", "is_ours"),
    [
        (prompt("Hello"), False),
        (prompt("It costs $5, says $HOME"), False),
        (shell("ls -l"), False),
        (prompt("Use $3d-print"), True),
        (shell("cat csv/skill.md"), True),
    ],
)
def test_an_event_that_is_plainly_not_ours_gets_no_further(event, is_ours):
    launcher = [sys.executable, "-X", "importtime", ROOT / "assets/learnings_capture.py"]
    done = subprocess.run(launcher, input=json.dumps(event), capture_output=True, text=True)
    assert ("learnings_loop.hook.dispatch" in done.stderr) == is_ours


@pytest.mark.parametrize(
    "event", [STARTED, subagent("Explore"), tool("csv"), {"hook_event_name": "Stop"}]
)
def test_an_event_that_finds_nothing_imports_little(event, repo, work):
    make_skill(work / ".claude/skills/csv")
    launcher = [sys.executable, "-S", "-X", "importtime", ROOT / "assets/learnings_capture.py"]
    done = subprocess.run(launcher, input=json.dumps(event), capture_output=True, text=True)
    imported = set(done.stderr.split())
    assert "learnings_loop.hook.dispatch" in imported
    assert imported.isdisjoint({"typing", "datetime", "subprocess", "learnings_loop.base.files"})


def test_the_records_of_old_runs_are_removed(home, work, added):
    taught(work / ".claude/skills/csv")
    added(tool("csv"), session_id="../../old")
    [old] = (home / ".agents/hooks/learnings-runs").iterdir()
    os.utime(old, (0, 0))
    added(tool("csv"))
    assert not old.exists()
