"""The refusals' words are the real clients'. tests/external drives those."""

import json
import shlex
import subprocess

import pytest

from learnings_loop.hook import state, worker
from tests.support import SCRIPTS, ago, append, make_skill, read, report, run, token
from tests.transcripts.builder import (
    bash,
    codex,
    codex_call,
    codex_item,
    loads,
    rollout,
    transcript,
    user,
)

TEXT = "Sign the raw body."
SAVE = f"learnings append skills/webhooks --section mistakes --text '{TEXT}'"
PROMPTED = "This command requires approval"
READ_ONLY = "error: learnings.md: not saved: Read-only file system."
CAPPED = "Exit code 2\nerror: learnings.md: not saved: 150 lessons is the cap of 150."


def offers(path):
    worker.run({"session_id": "run-1", "transcript_path": str(path)})
    rows = report("candidates", "show", "run-1")["unsaved"]
    assert report("candidates")["candidates"][0]["unsaved"] == len(rows)
    return rows


def texts(path):
    return [row["text"] for row in offers(path)]


def save(row):
    run(*shlex.split(row["command"])[2:])


@pytest.mark.parametrize(
    "script",
    [
        SAVE,
        f"{SAVE} 2>&1 | tail -3 # note",
        f"make && X=1 {SAVE} --json >/dev/null || true",
        f"bash -lc {shlex.quote(SAVE)}",
        f'cd skills/webhooks && learnings append . --sec=mist --text="{TEXT}"',
        f"(cd /; ls); cd skills\nlearnings append webhooks \\\n --sec mistakes --text $'{TEXT}'",
        f"python3 /a/learnings.py append skills/webhooks/SKILL.md --section mist --text '{TEXT}'",
        f"python3 '/a b/append_learning.py' --text '{TEXT}' --section mistakes skills/webhooks",
        f"S=$PWD/skills; cd /; learnings append \"${{S}}/webhooks\" --sec mist --text '{TEXT}'",
        f"L='python3 /a/learnings.py'; $L append skills/webhooks --section mist --text '{TEXT}'",
        f"learnings append skills/webhooks --section mist --text - <<'EOF' && ls\n{TEXT}\nEOF\nls",
        f"cat <<-E | learnings append skills/webhooks --section mistakes --text -\n\t{TEXT}\n\tE",
        f"learnings append skills/webhooks --section mistakes --text - <<< '{TEXT}'",
        f"echo '{TEXT}' |\n learnings append skills/webhooks --section mistakes --text -",
        f"printf '%s\\n' '{TEXT}' | learnings append skills/webhooks --section mistakes --text -",
        f"learnings append skills/webhooks --section mist --text \"$(cat <<'E'\n{TEXT}\nE\n)\"",
        f"{SAVE} --date $(date +%F)",
        f"learnings append skills/webhooks --section mistakes --text '- [{ago(2)}] {TEXT}'",
    ],
)
def test_each_spelling_gives_the_same_command(skill, work, script):
    [row] = offers(transcript(work / "t.jsonl", *bash(script, work, PROMPTED), days=2))
    assert shlex.split(row["command"])[2:] == [
        *("append", str(skill), "--section", "Mistakes to Avoid"),
        *("--text", TEXT, "--date", ago(2)),
    ]


@pytest.mark.parametrize(
    ("script", "output", "failed", "offered"),
    [
        (SAVE, CAPPED, True, True),
        (SAVE, f"Exit code 1\n{READ_ONLY}", True, True),
        (f"{SAVE} 2>&1 | tail", READ_ONLY, False, True),
        (SAVE, None, True, True),
        (SAVE, "saved 7807f9a in learnings.md", False, False),
        (f"make && {SAVE}", "Exit code 2\nmake: *** No targets.", True, False),
        (SAVE.replace("Sign", "Sign " * 60), PROMPTED, True, False),
        (SAVE.replace("mistakes", "nonsense"), PROMPTED, True, False),
        (SAVE.replace("webhooks", "missing"), PROMPTED, True, False),
        (SAVE.replace(f"'{TEXT}'", '"$LESSON"'), PROMPTED, True, False),
        (SAVE.replace(f"'{TEXT}'", "- < notes.txt"), PROMPTED, True, False),
        (SAVE[:-1], PROMPTED, True, False),
        (f"echo {SAVE}", PROMPTED, True, False),
        (f"cat > notes.md <<E\n{SAVE}\nE", PROMPTED, True, False),
        ("cat log", f"{SAVE}\n{READ_ONLY}", True, False),
    ],
)
def test_only_what_a_guard_refused_is_offered(skill, work, script, output, failed, offered):
    path = transcript(work / "t.jsonl", *bash(script, work, output, failed))
    assert texts(path) == [TEXT] * offered


def test_the_offer_is_redacted_safe_and_works_from_any_folder(skill, work, home):
    text = f"It's $(touch ran) `touch ran` with {token()}."
    script = f"learnings append webhooks --section mist --text {shlex.quote(text)}; touch ran"
    path = transcript(work / "t.jsonl", loads(skill), *bash(script, work, PROMPTED), days=3)
    offers(path)
    assert "touch" not in read(state.path(state.CANDIDATES))
    assert "0 corrections, 1 unsaved" in run("candidates").stdout
    shown = subprocess.check_output(
        ["python3", "learnings.py", "candidates", "show", "run"], cwd=SCRIPTS, text=True
    )
    [command] = [line for line in shown.splitlines() if " append " in line]
    subprocess.run(command, shell=True, check=True, cwd=home)
    saved = f"- [{ago(3)}] It's $(touch ran) `touch ran` with [REDACTED-TOKEN]."
    assert saved in read(skill / "learnings.md")
    assert (token() in shown, (home / "ran").exists(), offers(path)) == (False, False, [])


def test_what_was_saved_later_is_not_offered(skill, work):
    refused = bash(SAVE, work, PROMPTED)
    retried = bash(SAVE.replace("skills/webhooks", str(skill)), "/", "saved 7807f9a", False)
    assert texts(transcript(work / "t.jsonl", *refused, *retried)) == []
    path = transcript(work / "t.jsonl", *refused, *refused, days=2)
    append(skill, TEXT, days=5)
    assert texts(path) == [TEXT]
    append(skill, TEXT)
    assert texts(path) == []


def test_marks_are_offered_until_each_is_saved(skill, work):
    a, b = append(skill, TEXT, days=9), append(skill, "Retry twice.", days=9)
    script = f"learnings mark {skill} --helped {a} --helped {b} fffffff --conflict {a} {b}"
    path = transcript(work / "t.jsonl", *bash(script, work, PROMPTED), days=2)
    run("mark", skill, "--helped", b, "--date", ago(5))
    run("mark", skill, "--helped", a)
    [row] = offers(path)
    assert shlex.split(row["command"])[2:] == [
        *("mark", str(skill), "--helped", b, "--conflict", a, b, "--date", ago(2))
    ]
    save(row)
    assert offers(path) == []


def test_a_link_and_a_local_note_stay_what_they_were(skill, work):
    earlier = append(skill, "Retry twice.", days=9)
    script = f"learnings append {skill} --confirms {earlier}; {SAVE} --local; {SAVE}x --confirms 0"
    path = transcript(work / "t.jsonl", *bash(script, work, PROMPTED), days=2)
    for row in offers(path):
        save(row)
    assert f"[{ago(2)}] Retry twice. (confirms {earlier})" in read(skill / "learnings.md")
    assert (TEXT in read(skill / "learnings.local.md"), offers(path)) == (True, [])


@pytest.mark.parametrize(("decision", "days"), [("--reject", 5), ("--forget", 1)])
def test_what_a_person_turned_down_is_not_echoed(skill, work, decision, days):
    run("review", skill, decision, append(skill, TEXT, days=days))
    assert texts(transcript(work / "t.jsonl", *bash(SAVE, work, PROMPTED), days=2)) == []


def test_a_new_refusal_undoes_a_dismissal_and_comes_first(skill, work):
    offers(transcript(work / "t.jsonl", user("Hello")))
    run("candidates", "dismiss", "run-1")
    corrected = transcript(work / "u.jsonl", user("No, use uv here"))
    worker.run({"session_id": "other", "transcript_path": str(corrected)})
    assert texts(transcript(work / "t.jsonl", *bash(SAVE, work, PROMPTED))) == [TEXT]
    run("candidates", "dismiss", "run-1")
    assert [r["session_id"] for r in report("candidates")["candidates"]] == ["other"]


def test_a_sub_agent_in_a_worktree_that_is_gone(repo, work):
    skill = make_skill(work / ".claude/skills/webhooks")
    script = SAVE.replace("skills/", ".claude/skills/")
    transcript(work / "t/subagents/agent-a.jsonl", *bash(script, work / "trees/gone", PROMPTED))
    assert [row["skill"] for row in offers(transcript(work / "t.jsonl", user("Go")))] == [
        str(skill)
    ]


def executed(work, **outcome):
    command = ["/bin/bash", "-lc", SAVE]
    return codex_item(type="CommandExecution", command=command, cwd=work.as_uri(), **outcome)


def test_codex_with_and_without_a_record_of_the_command(skill, work):
    plain = f"await tools.exec_command({{cmd: {json.dumps(SAVE)}}});"
    built = (
        "const skill = 'webhooks'; // it's here\n"
        f"await tools.exec_command({{cmd: `{SAVE.replace('skills/webhooks', '${skill}')}`, "
        "workdir: 'skills'});"
    )
    computed = "run(`" + SAVE.replace(f"'{TEXT}'", "${JSON.stringify(t)}") + "`)"
    call, output = codex_call(plain, "Script completed\nOutput:\n")
    for records, offered in (
        (codex_call({"cmd": SAVE}, f"Process exited with code 1\nOutput:\n{READ_ONLY}"), True),
        (codex_call({"cmd": SAVE}, 'exec_command failed: Rejected("by user")'), True),
        (
            codex_call({"command": ["bash", "-lc", SAVE]}, f"Exit code: 1\n{READ_ONLY}", "shell"),
            True,
        ),
        (codex_call({"cmd": SAVE}, "Process exited with code 0\nOutput:\nsaved 7807f9a"), False),
        ([call, output], True),
        (codex_call(built, READ_ONLY), True),
        (codex_call(f"const t = '{TEXT}'; {computed}", READ_ONLY), True),
        (codex_call(f"const t = load(); {computed}", READ_ONLY), False),
        ([call, executed(work, status="failed"), output], True),
        ([call, executed(work, exit_code=2, aggregated_output=CAPPED), output], True),
        ([call, executed(work, exit_code=0, aggregated_output="saved 7807f9a"), output], False),
    ):
        assert texts(rollout(work, "a", *records, cwd=str(work))) == [TEXT] * offered, records


def test_a_codex_sub_agent_of_another_day_that_nobody_waited_for(skill, work, home):
    days = home / ".codex/sessions/2026/03"
    rollout(days / "03", "b", executed(work, status="failed"), thread_source="subagent")
    spawned = codex_call({"message": "Go"}, json.dumps({"agent_id": "b" * 36}), "spawn_agent")
    assert texts(rollout(days / "02", "a", *spawned)) == [TEXT]


def test_an_archived_run_stays_a_candidate_and_a_compressed_one_is_counted(home):
    said = codex("event_msg", type="user_message", message="No, use uv here")
    path = rollout(home / ".codex/sessions/2026/03/02", "a", said)
    offers(path)
    (home / ".codex/archived_sessions").mkdir()
    archived = path.rename(home / ".codex/archived_sessions" / path.name)
    assert "> No, use uv here" in run("candidates", "show", "run").stdout
    archived.rename(f"{archived}.zst")
    assert run("candidates").stdout.startswith("Skipped 1 compressed run.")
    assert "zstd -d" in run("candidates", "show", "run", code=2).stderr
