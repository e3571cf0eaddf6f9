import json
import os
import re

import pytest

from tests.support import SAMPLES, make_skill, read, report, run, snapshot, token, write
from tests.transcripts.builder import loads, transcript, user


def recorded(skill, wins, losses=0, task="Load the vendor list {}"):
    results = ["success"] * wins + ["failure"] * losses
    records = (
        {"agent_type": "db-expert", "skill": skill, "outcome": r, "description": task.format(i)}
        for i, r in enumerate(results)
    )
    return "".join(json.dumps(record, indent=2) + "\n" for record in records)


def test_outcomes_rank_by_confidence_and_prefer_an_existing_skill(work):
    make_skill(work / "lib/csv-import")
    make_skill(work / "lib/reports", "Render the monthly sales chart.")
    text = (
        recorded("cut", 1)[30:]
        + recorded("tidy", 3)
        + recorded("csv-import", 6, 1)
        + recorded("plot", 10, 1, "Render sales chart {} " + token())
    )
    done = run("mine", "outcomes", write(work / "o", text), "--skills", "lib", "--json")
    found = json.loads(done.stdout)["proposals"]
    assert [(p["name"], p["confidence"], p["action"]) for p in found] == [
        *(
            ("reports", "high", "strengthen"),
            ("csv-import", "medium", "strengthen"),
            ("tidy", "low", "create"),
        ),
    ]
    assert "o:1: not a whole outcome record" in done.stderr
    assert found[2]["evidence"][0] == f"Load the vendor list 0 ({work / 'o'}:6)"
    assert token() not in done.stdout


def test_outcomes_that_do_not_qualify(work):
    path = write(
        work / "o",
        recorded("few", 2) + recorded("shaky", 3, 1) + recorded("same", 9, task="One task"),
    )
    assert "No skill created" in run("mine", "outcomes", path).stdout
    assert report("mine", "outcomes", path)["proposals"] == []
    assert [p["name"] for p in report("mine", "outcomes", path, "--threshold", 2)["proposals"]] == [
        "few"
    ]
    run("mine", "outcomes", path, "--threshold", 1, code=2)
    assert "No task outcomes" in run("mine", "outcomes", write(work / "empty", "")).stdout


def test_the_newest_recorder_file_is_the_default(tmp_path):
    os.utime(write(tmp_path / "tmp/.claude-task-outcomes-1", recorded("old", 3)), (0, 0))
    write(tmp_path / "tmp/.claude-task-outcomes-2", recorded("new", 3))
    assert [p["name"] for p in report("mine", "outcomes")["proposals"]] == ["new"]
    assert {"old", "new"} <= {p["name"] for p in report("mine", "outcomes", "--all")["proposals"]}
    assert "1 skill proposal waiting" in run("hook", "--status").stdout


def test_outcomes_from_transcripts():
    assert report("mine", "outcomes", "--transcripts", SAMPLES)["outcomes"] == 6


def delegated(work, agent, count):
    """A run in which a sub-agent of this type finished `count` different tasks."""
    records = []
    for number in range(count):
        task = {"subagent_type": agent, "description": f"Audit the schema of table {number}"}
        call = {"type": "tool_use", "id": f"call{number}", "name": "Agent", "input": task}
        result = {"type": "tool_result", "tool_use_id": f"call{number}", "content": "Done."}
        records.append({"type": "assistant", "message": {"content": [call]}})
        records.append({"type": "user", "message": {"content": [result]}})
    transcript(work / f"runs/{agent}.jsonl", user("Audit the tables"), *records)


def test_a_sub_agent_that_merely_finished_is_no_evidence(work):
    for agent in ("Explore", "general-purpose", "db-expert"):
        delegated(work, agent, 12)
    found = report("mine", "outcomes", "--transcripts", "runs")["proposals"]
    assert [(p["agent_type"], p["confidence"]) for p in found] == [("db-expert", "low")]
    judged = write(work / "o", recorded("", 3))
    [mixed] = report("mine", "outcomes", judged, "--transcripts", "runs")["proposals"]
    assert (mixed["successes"], mixed["confidence"]) == (15, "low")


def memory(folder, name, why, how, head="type: feedback"):
    write(
        folder / f"{name}.md",
        f"---\n{head}\n---\nAbout {name}.\n\n**Why:** {why}\n**How to apply:** {how}\n",
    )


def test_failures_group_by_cause_and_are_routed(work):
    folder = work / ".claude/agent-memory/db"
    memory(folder, "feedback_a", "A renamed column lost rows.", "Compare headers first.")
    memory(
        folder,
        "b",
        "Rows were lost after a column rename.",
        "Check the headers before loading.",
        "metadata:\n  type: feedback",
    )
    write(
        folder / "MEMORY.md",
        "## Feedback Memories\n- [a](feedback_a.md) renamed column headers\n- Imports. "
        "**Why:** a renamed column dropped rows. **How to apply:** diff the "
        "headers.\n## Other\n- Renamed column headers rows.\n",
    )
    for i, why in enumerate(
        [
            "배포 전에 마이그레이션을 실행하지 않아 장애 발생",
            "마이그레이션 누락으로 배포 후 장애가 났다",
            "배포할 때 마이그레이션을 빠뜨려 장애",
        ]
    ):
        memory(
            work / ".claude/agent-memory-local",
            f"feedback_k{i}",
            why,
            "1. 백업 2. 마이그레이션 실행 3. 배포",
        )
    memory(folder, "feedback_z", "The tone was too chatty.", "Be brief.")
    assert sorted((p["seen"], p["route"]) for p in report("mine", "failures")["proposals"]) == [
        (3, "new-skill"),
        (3, "rule"),
    ]
    make_skill(
        work / ".claude/skills/csv-import", "Load rows, and compare column headers for a rename."
    )
    run("mine", "failures", "--output", "out/report.md")
    assert "Route: extend the skill" in read(work / "out/report.md")
    run("mine", "failures", "--output", folder / "b.md", code=1)


def test_copies_of_one_memory_are_no_pattern(work):
    for agent in "abc":
        memory(
            work / ".claude/agent-memory" / agent,
            "feedback_a",
            "A renamed column lost rows.",
            "Compare headers.",
        )
    found = report("mine", "failures")
    assert (found["memories"], found["proposals"]) == (1, [])


def auto_memory(home, folder):
    return home / ".claude/projects" / re.sub(r"[^A-Za-z0-9]", "-", str(folder)) / "memory"


def test_auto_memory_is_found_from_anywhere_in_a_repository(
    work, home, repo, tmp_path, monkeypatch
):
    write(work / "src/my_app/a.py", "")
    repo.commit()
    repo.git("worktree", "add", "-q", tmp_path / "tree")
    for i, folder in enumerate((work, tmp_path / "tree", f"{work}-other")):
        memory(auto_memory(home, folder), "note", f"Cause {i}.", "Mend it.")
    for folder in (work, work / "src", tmp_path / "tree", tmp_path / "tree/src/my_app"):
        monkeypatch.chdir(home)
        assert report("mine", "failures", folder)["memories"] == 2
        monkeypatch.chdir(folder)
        assert report("mine", "failures")["memories"] == 2


def test_auto_memory_is_found_where_a_setting_moved_it(work, home, repo):
    places = (
        home / ".claude/settings.json",
        work / ".claude/settings.json",
        work / ".claude/settings.local.json",
    )
    for size, settings in enumerate(places, 1):
        write(settings, "\ufeff" + json.dumps({"autoMemoryDirectory": f"~/notes{size}"}))
        for i in range(size):
            memory(home / f"notes{size}", f"n{i}", f"Cause {size} {i}.", "Mend it.")
        assert report("mine", "failures")["memories"] == size
    write(settings, '{"autoMemoryDirectory": ')
    assert [problem["code"] for problem in report("mine", "failures")["skipped"]] == ["bad-json"]


def test_artifacts_give_a_bounded_brief_richest_first(work, tmp_path):
    link = work / ".oh-my-link"
    write(
        link / "history/import/CONTEXT.md", f"Vendor import with {token()}.\n" + "Detail. " * 9000
    )
    write(link / "history/import/WRAP-UP.md", "Changed `src/map.py`.")
    write(link / "plans/plan.md", "## Phase 1")
    write(
        link / "tasks/1.json",
        json.dumps(
            {"title": "Check headers", "file_scope": ["src/load.py", ".env", "../outside.txt"]}
        ),
    )
    write(link / "tasks/2.json", "{")
    for path in (
        work / "src/load.py",
        work / "src/map.py",
        work / ".env",
        tmp_path / "outside.txt",
    ):
        write(path, "content")
    found = report("mine", "artifacts")
    assert [part["kind"] for part in found["parts"]] == [
        "context",
        "plan",
        "wrap-up",
        "task",
        "file",
        "file",
    ]
    assert [problem["code"] for problem in found["skipped"]] == ["bad-json", "withheld", "withheld"]
    text = run("mine", "artifacts", "import").stdout
    assert len(text) < 13_000
    assert token() not in text
    assert all(f"- {gate}:" in text for gate in ("general", "non-obvious", "steps"))
    run("mine", "artifacts", "../other", code=2)


def test_no_artifacts_is_a_success():
    assert "No skill created" in run("mine", "artifacts").stdout


@pytest.fixture
def library(work):
    make_skill(
        work / "lib/validate",
        "Check the build: then report.",
        'triggers:\n  keywords:\n    - "valide"\n  patterns:\n    - "("\n    - "run.{0,9}tests"\n',
    )
    make_skill(work / "lib/git-sync", "Sync the repo.", "triggers: pull, git sync\n")
    make_skill(
        work / "lib/full",
        head=f"triggers:\n  keywords: [{', '.join(f'k{i}x' for i in range(10))}]\n",
    )
    return work / "lib"


def mine_triggers(work, *runs, days=0):
    for i, (prompt, skill) in enumerate(runs):
        transcript(
            work / f"runs/{days}-{i}.jsonl",
            user(prompt),
            *([loads(work / "lib" / skill)] if skill else []),
            days=days,
        )
    return report("mine", "triggers", "--skills", "lib", "--transcripts", "runs")["proposals"]


def test_triggers_are_proposed_with_their_score_and_evidence(work, library):
    before = snapshot(library)
    found = mine_triggers(
        work,
        *(
            (prompt, "validate")
            for prompt in (
                "Le build est cassé",
                "encore cassé, regarde",
                "tout est CASSÉ ce matin",
                "run the tests",
            )
        ),
        ("Please synchronise the build folder", "git-sync"),
        ("redraw the chart", "full"),
    )
    assert [(p["skill"], p["trigger"], p["score"], len(p["sessions"])) for p in found] == [
        ("validate", "cassé", round(3 + 2 + 1 - 5 / 30, 2), 3),
        ("git-sync", "build folder", 3.6, 1),
    ]
    text = run("mine", "triggers", "--skills", "lib", "--transcripts", "runs").stdout
    assert '\n    - "cassé"\n' in text
    assert snapshot(library) == before


@pytest.mark.parametrize("verb", ["import", "Exporting", "updates", "vérifie"])
def test_a_verb_is_a_trigger_only_with_its_object(work, library, verb):
    things = ("ledgers", "invoices", "payroll")
    found = mine_triggers(work, *((f"{verb} {thing}", "validate") for thing in things))
    assert {phrase["trigger"] for phrase in found} == {
        f"{verb.lower()} {thing}" for thing in things
    }


def test_no_trigger_from_old_empty_or_ambiguous_prompts(work, library):
    assert mine_triggers(work, ("the build is broken", "validate"), days=31) == []
    prompts = [
        ("can you do it please", "validate"),
        ("status report", "validate"),
        ("status report", "git-sync"),
        (f"use {token()}", "validate"),
    ]
    assert mine_triggers(work, *prompts) == []
