"""The samples were written by the real clients, against a scripted model."""

import json
from pathlib import Path

import pytest

from learnings_loop.clients.transcripts.runs import open_run, recent
from tests.support import SAMPLES, write
from tests.transcripts.builder import (
    assistant,
    bash,
    call,
    codex_call,
    codex_item,
    loads,
    rollout,
    tool_output,
    transcript,
    user,
)

BOTH = {"csv-import", "release-notes"}


def events(pattern, kind=None):
    found = open_run(min(SAMPLES.glob(pattern))).events()
    return [event for event in found if kind in (None, event.kind)]


@pytest.mark.parametrize(
    ("pattern", "skills", "outcomes", "failures"),
    [
        ("claude-2.1.358/interactive/*.jsonl", BOTH, [("release-notes", True), ("", False)], 1),
        ("claude-2.1.358/foreground-*/*.jsonl", {"release-notes"}, [("release-notes", True)], 0),
        ("claude-2.1.358/plugin-skill/*.jsonl", {"reflect"}, [], 0),
        ("claude-2.1.358/escape-excerpt.jsonl", set(), [], 0),
        ("claude-2.1.76/*.jsonl", BOTH, [("release-notes", True)], 1),
        ("codex-0.177.4/interactive/*", BOTH, [("csv-import", True)], 1),
        ("codex-0.177.4/default-model/*", {"csv-import"}, [("", True)], 0),
        ("codex-0.144.5/*", BOTH, [], 1),
    ],
)
def test_each_sample(pattern, skills, outcomes, failures):
    assert {event.skill for event in events(pattern, "skill")} == skills
    assert all(event.folder for event in events(pattern, "skill"))
    assert [(event.skill, event.succeeded) for event in events(pattern, "outcome")] == outcomes
    assert [event.text for event in events(pattern, "command")].count("cat missing.csv") == failures
    failed = [event.text.strip() for event in events(pattern, "failure")]
    assert failed == ["cat: missing.csv: No such file or directory"] * failures


def test_all_that_was_typed_counts_and_each_once():
    wrong = "No, that's wrong: the delimiter is a semicolon."
    assert [event.text for event in events("claude-2.1.358/interactive/*.jsonl", "prompt")] == [
        *("Import data.csv please", wrong, "/release-notes v1.2", "Delegate the row check"),
        *("Delegate the broken check", "Use a skill that is missing", "Work slowly"),
        *("Actually, use tabs instead.", "Create a marker file"),
        "Don't create files, just print it.",
    ]
    assert [event.text for event in events("claude-2.1.76/*.jsonl", "prompt")] == [
        *("Import data.csv please", wrong, "/release-notes v1.2", "Delegate the row check")
    ]
    assert [event.text for event in events("codex-0.177.4/interactive/*", "prompt")] == [
        *("Import data.csv with $csv-import", wrong, "Write the changelog"),
        *("Delegate the row check", "Think slowly"),
    ]


def queue(operation, content=None):
    return {"type": "queue-operation", "operation": operation, "content": content}


def slash(name, typed=""):
    return user(f"<command-name>/{name}</command-name>\n<command-args>{typed}</command-args>")


def answered(answer):
    asked = {"question": "Which?", "options": [{"label": "Fast, but rough"}, {"label": "Slow"}]}
    result = {"questions": [asked], "answers": {"Which?": answer}}
    return {**tool_output("Answered."), "toolUseResult": result}


NOTICE = "<task-notification><task-id>a</task-id></task-notification>"
MID_TURN = {"type": "attachment", "attachment": {"type": "queued_command", "prompt": "A"}}
REFUSED = "The user doesn't want to proceed with this tool use. So the user said:\nA"


@pytest.mark.parametrize(
    ("records", "typed"),
    [
        ([{**user("Implement this plan: B"), "planContent": "B"}], []),
        ([queue("enqueue", "A"), queue("remove")], ["A"]),
        ([queue("enqueue", "A"), queue("remove", "A"), MID_TURN], ["A"]),
        ([queue("enqueue", "A"), queue("dequeue"), user("A")], ["A"]),
        ([queue("enqueue", "B"), queue("popAll"), queue("enqueue", "A"), queue("remove")], ["A"]),
        ([queue("enqueue", NOTICE), queue("enqueue", "A"), *[queue("remove")] * 3], ["A"]),
        ([slash("ship", "to <b>staging</b>"), slash("clear")], ["/ship to <b>staging</b>"]),
        ([answered("Slow"), answered("Fast, but rough, Slow"), answered("A")], ["A"]),
        (bash("rm x", REFUSED), ["A"]),
        (bash("cat x", f"Exit code 1\n{REFUSED}"), []),
        ([user("<ide_selection>B</ide_selection>\n<system-reminder>C</system-reminder>A")], ["A"]),
    ],
)
def test_what_a_person_typed_outside_a_prompt(work, records, typed):
    run = open_run(transcript(work / "t.jsonl", assistant("Hello"), *records))
    assert [event.text for event in run.events() if event.kind == "prompt"] == typed


@pytest.mark.parametrize(
    ("records", "uses"),
    [
        ([slash("ship"), {**user("Ship it."), "isMeta": True}], [("ship", "")]),
        ([slash("ship"), loads("/s/ship")], [("ship", "/s/ship")]),
        ([slash("model"), user("<local-command-stdout>Set</local-command-stdout>")], []),
        ([slash("clear"), user("Next")], []),
        (call("Skill", {"skill": "ship"}, "Launching"), [("ship", "")]),
        ([*call("Skill", {"skill": "kit:ship"}, "Launching"), loads("/s/v2")], [("v2", "/s/v2")]),
        (call("Skill", {"skill": "ship"}, "Unknown skill", failed=True), []),
    ],
)
def test_a_command_is_a_skill_unless_it_is_the_client_s_own(work, records, uses):
    run = open_run(transcript(work / "t.jsonl", *records, assistant("Done")))
    assert [(use.skill, use.folder) for use in run.events() if use.kind == "skill"] == uses


def test_a_slow_command_of_codex_fails_once_in_either_format(work):
    started = codex_call({"cmd": "make"}, "Process running with session ID 7\nOutput:\n")
    polled = codex_call({"session_id": 7}, "Process exited with code 2\nOutput:\nno", "write_stdin")
    item = {"id": "c", "command": ["sh", "-lc", "make"], "aggregated_output": "no"}
    ended = codex_item(type="CommandExecution", exit_code=2, **item)
    for records in ([*started, *polled], [*started, ended, *polled]):
        run = open_run(rollout(work, "a", *records))
        assert [event[:2] for event in run.events()] == [("command", "make"), ("failure", "no")]


def test_each_folder_is_walked_once_for_all_of_a_runs_sub_agents(home, monkeypatch):
    sessions, spawns = home / ".codex/sessions", []
    for thread in "bcd":
        rollout(sessions / "02", thread, *codex_call({"cmd": f"make {thread}"}, ""))
        answer = json.dumps({"agent_id": thread * 36})
        spawns += codex_call({"message": "Build it"}, answer, "spawn_agent")
    run = open_run(rollout(sessions / "01", "a", *spawns))
    walked, rglob = [], Path.rglob
    monkeypatch.setattr(Path, "rglob", lambda *given: walked.append(given) or rglob(*given))
    assert [event.text for event in run.events()] == ["make b", "make c", "make d"]
    assert [folder for folder, _ in walked] == [sessions / "01", sessions]


def test_folders_are_absolute_and_a_read_counts_once():
    assert [e.folder for e in events("codex-0.177.4/default-model/*", "skill")] == [
        "/home/dev/project/.agents/skills/csv-import"
    ]
    assert events("codex-0.144.5/*", "skill")[1].folder == "/home/dev/.agents/skills/release-notes"


def test_a_forked_sub_agent_does_not_repeat_its_parent():
    assert [event.kind for event in events("codex-0.177.4/default-model/*d9c5*")] == ["assistant"]


@pytest.mark.parametrize("pattern", ["claude-2.1.358/plugin-skill/*.jsonl", "codex-0.144.5/*"])
def test_unknown_huge_and_half_written_lines_are_skipped(work, pattern):
    data = min(SAMPLES.glob(pattern)).read_bytes()
    noise = (
        b'{"type":"future"}\n[1]\n\xff\n{"type":"user","message":7}\n"' + b"x" * 9_000_000 + b'"\n'
    )
    assert list(
        open_run(write(work / "t.jsonl", data + noise + b'{"type":"us')).events()
    ) == events(pattern)


def test_archived_runs_are_read_and_compressed_ones_reported(home):
    archive = home / ".codex/archived_sessions"
    paths = [rollout(home / ".codex/sessions/2026", "a"), rollout(archive, "b", days=1)]
    write(archive / f"{paths[1].name}.zst", b"has been unpacked")
    compressed, problems = write(archive / "rollout-c.jsonl.zst", b"\x28\xb5\x2f\xfd"), []
    assert [run.path for run in recent([], problems=problems)] == paths
    assert [(problem.file, problem.code) for problem in problems] == [(compressed, "compressed")]
