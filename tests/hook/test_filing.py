"""At the end of a turn the hook takes what a sandbox held, and files only what it may."""

import json
import subprocess
import sys
from datetime import date

import pytest

from learnings_loop.base import paths
from learnings_loop.hook import dispatch
from learnings_loop.loop import filing
from learnings_loop.skills.home import Home
from learnings_loop.storage import outbox, sections
from tests.support import ROOT, Repo, make_skill, read, recalled, report, run, write
from tests.transcripts.builder import loads, transcript

TEXT = "Quote `$(pwd)` in 'every' script."


def hold(folder, start):
    """Leave a record as a sandboxed run in `start` does, or as an agent could forge one."""
    outbox.hold(outbox.Save(folder, date.today(), text=TEXT, section=sections.MISTAKES), start)


def waiting():
    return [record.save.home for record in filing.waiting()]


@pytest.fixture
def fire(work):
    def send(kind="Stop", **more):
        paths.forget()
        dispatch.run({"hook_event_name": kind, "session_id": "run-1", "cwd": str(work), **more})

    return send


def test_without_consent_a_save_is_only_queued_and_consent_then_files_it(repo, work, skill, hook):
    hold(skill, work)
    plugin = [sys.executable, ROOT / "assets/learnings_capture.py"]
    event = json.dumps({"hook_event_name": "Stop", "cwd": str(work)})
    assert subprocess.check_output(plugin, input=event, text=True) == ""
    assert not (work / outbox.FOLDER).exists()
    assert (recalled(skill), report("hook", "--status")["waiting"]) == ([], 1)
    run("hook", "--allow")
    assert hook.fire("Stop", cwd=skill) == ""
    assert (recalled(skill), waiting()) == ([TEXT], [])
    assert not (hook.folder / "learnings-capture.log").exists()


@pytest.mark.parametrize("seen_by", ["the hook", "the transcript"])
def test_consent_covers_the_project_its_skills_and_loaded_ones_alone(
    seen_by, repo, work, home, skill, fire
):
    run("hook", "--allow")
    loaded, idle = (make_skill(home / ".claude/skills" / name) for name in ("loaded", "idle"))
    other = Home.project(Repo(work / "vendor").root).folder
    allowed = [Home.project(work).folder, skill, loaded]
    refused = [Home.personal().folder, idle, other]
    for folder in (*allowed, *refused):
        hold(folder, work)
    if seen_by == "the hook":
        fire("PostToolUse", tool_name="Skill", tool_input={"skill": "loaded"}, agent_id="a1")
        fire()
    else:
        fire(transcript_path=str(transcript(work / "run.jsonl", loads(loaded))))
    assert [recalled(name) for name in ("project", skill, loaded)] == [[TEXT]] * 3
    assert sorted(waiting()) == sorted(refused)


@pytest.mark.parametrize("target", [".agents/learnings/personal", "library/idle"])
def test_a_link_in_the_workspace_leads_no_save_out_of_it(target, repo, work, home, skill, fire):
    run("hook", "--allow")
    make_skill(home / "library/idle")
    protected = write(home / target / "learnings.md", "# Lessons\n")
    (skill / "learnings.md").symlink_to(protected)
    (work / "shortcut").symlink_to(protected.parent)
    for folder in (skill, work / "shortcut"):
        hold(folder, work)
    fire()
    assert (read(protected), len(waiting())) == ("# Lessons\n", 2)


def test_the_users_home_is_no_workspace(home, fire):
    run("hook", "--allow")
    idle = make_skill(home / "library/idle")
    hold(idle, home)
    fire(cwd=str(home))
    assert waiting() == [idle]


def test_a_run_files_nothing_that_another_repository_held(repo, work, home, skill, fire):
    run("hook", "--allow")
    other = Repo(home / "other").root
    hold(skill, other)
    fire(cwd=str(other))
    fire()
    assert waiting() == [skill]


def test_what_there_is_no_time_to_file_waits_for_the_next_turn(repo, work, skill, fire):
    run("hook", "--allow")
    hold(skill, work)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("learnings_loop.hook.collecting._SECONDS", 0)
        fire()
    assert waiting() == [skill]
    fire()
    assert recalled(skill) == [TEXT]


def test_a_sub_agents_work_tree_takes_no_save_with_it(repo, work, fire):
    run("hook", "--allow")
    repo.commit()
    repo.git("worktree", "add", linked := work / ".claude/worktrees/agent-1")
    hold(Home.project(linked).folder, linked)
    fire("SubagentStop", cwd=str(linked))
    repo.git("worktree", "remove", linked)
    fire()
    assert recalled("project") == [TEXT]
