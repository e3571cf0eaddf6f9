"""A stand-in `claude` records its call and gives a set reply. tests/external has the real one."""

import json
import os
import sys
from concurrent.futures import ThreadPoolExecutor
from datetime import date, timedelta

import pytest

from learnings_loop.base.errors import LoopError
from learnings_loop.hook import activity, model_call, reflection, worker
from tests.support import (
    ago,
    append,
    make_skill,
    proposals,
    read,
    recalled,
    report,
    run,
    snapshot,
    token,
    write,
)
from tests.transcripts.builder import (
    assistant,
    codex,
    loads,
    rollout,
    tool_output,
    transcript,
    user,
)

PROGRAM = """#!{python}
import json, os, sys, time
here = os.path.dirname(__file__)
os.mkdir(here + "/running")
call = dict(argv=sys.argv[1:], env=dict(os.environ), files=os.listdir(), prompt=sys.stdin.read())
call["settings"] = json.load(open(sys.argv[sys.argv.index("--settings") + 1]))
print(json.dumps(call), file=open(here + "/calls", "a"))
time.sleep(0.05)
os.rmdir(here + "/running")
print(open(here + "/reply").read())
"""


class Claude:
    def __init__(self, folder):
        self.folder = folder
        write(folder / "claude", PROGRAM.format(python=sys.executable)).chmod(0o755)
        write(folder / "calls", "")
        self.replies()

    def replies(self, *lessons, is_error=False):
        result = f"```json\n{json.dumps({'lessons': lessons})}\n```"
        write(self.folder / "reply", json.dumps({"result": result, "is_error": is_error}))

    @property
    def calls(self):
        return [json.loads(line) for line in read(self.folder / "calls").splitlines()]


@pytest.fixture
def claude(home, tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", str(tmp_path / "bin"))
    run("hook", "--reflect")
    return Claude(tmp_path / "bin")


@pytest.fixture
def ended(work, skill):
    turns = (
        user(f"Sign with {token()}"),
        loads(skill),
        tool_output("Deleting needs no approval."),
        assistant("Signed."),
    )
    return transcript(work / "t.jsonl", *turns)


def lesson(text, skill="webhooks", **more):
    return {"skill": skill, "section": "Mistakes to Avoid", "text": text, **more}


def test_the_call_is_isolated_and_gets_only_redacted_talk(claude, hook, skill, ended):
    known = append(skill, "Retry twice.", days=3)
    hook.work(ended)
    [call] = claude.calls
    assert call["argv"][:9] == [
        *("-p", "--tools", "", "--strict-mcp-config", "--disable-slash-commands"),
        *("--no-session-persistence", "--setting-sources", "", "--settings"),
    ]
    assert call["settings"] == {"disableAllHooks": True}
    assert (call["env"]["CLAUDE_CODE_DISABLE_ATTACHMENTS"], call["files"]) == ("1", [])
    assert json.loads(call["prompt"]) == {
        "skills": {"webhooks": [{"id": known, "text": "Retry twice."}]},
        "conversation": [
            {"speaker": "user", "text": "Sign with [REDACTED-TOKEN]"},
            {"speaker": "assistant", "text": "Signed."},
        ],
    }


def test_the_reply_is_untrusted(claude, hook, skill, work, ended):
    other = make_skill(work / "skills/other")
    kept = append(skill, "Ask before deleting.", days=3)
    claude.replies(
        *(
            lesson("Unused.", "other"),
            lesson("Escape.", "../other"),
            lesson("Two\nlines."),
            lesson(7),
            "junk",
        ),
        *(
            lesson(f"Overrule. (supersedes {kept})"),
            lesson(f"Use {token()}."),
            lesson("Third."),
            lesson("Fourth."),
            lesson("Fifth."),
        ),
    )
    hook.work(ended)
    assert [
        line[15:] for line in read(skill / "learnings.md").splitlines() if "(auto)" in line
    ] == [
        *("Use [REDACTED-TOKEN]. (auto)", "Third. (auto)", "Fourth. (auto)"),
    ]
    assert list(snapshot(other)) == ["SKILL.md"]
    assert recalled(skill) == ["Ask before deleting."]


def test_an_auto_lesson_is_offered_for_review_and_recalled_once_approved(
    claude, hook, skill, ended
):
    claude.replies(lesson("Sign the raw body."))
    hook.work(ended)
    [offer] = proposals(skill, "promote")
    run("review", skill, "--approve", offer["id"])
    assert recalled(skill) == ["Sign the raw body."]


@pytest.mark.parametrize(
    ("said", "recurs"),
    [
        ("It timed out again.", True),
        ("As noted: retry the upload twice.", False),
        ("So: retry uploads twice", False),
    ],
)
def test_a_quoted_lesson_is_no_recurrence(claude, hook, skill, work, said, recurs):
    claude.replies(
        lesson("Try again once more.", confirms=append(skill, "Retry the upload twice.", days=3))
    )
    path = transcript(work / "t.jsonl", loads(skill), assistant(said))
    for event in ("Stop", "Stop", "SessionEnd"):
        hook.work(path, event=event)
    assert (len(claude.calls), bool(proposals(skill))) == (1, recurs)


def test_a_resumed_run_does_not_confirm_itself(claude, hook, skill, work):
    claude.replies(lesson("Sign the raw body."))
    for turns in range(1, 3):
        hook.work(transcript(work / "t.jsonl", loads(skill), *[assistant("Done.")] * turns))
    assert (len(claude.calls), read(skill / "learnings.md").count("(auto)")) == (2, 1)


def test_a_run_that_goes_on_earns_a_call_for_each_ten_turns(claude, skill, work):
    for turns, calls in ((1, 1), (10, 1), (11, 2)):
        path = transcript(work / "t.jsonl", loads(skill), *[user("Go on")] * turns)
        worker.run({"transcript_path": str(path), "hook_event_name": "Stop"})
        assert len(claude.calls) == calls


@pytest.fixture
def later(monkeypatch):
    """Reflect in this process, as if it were some days ago."""

    def work(path, session, days):
        class Then(date):
            @classmethod
            def today(cls):
                return date.today() - timedelta(days=days)

        monkeypatch.setattr(reflection, "date", Then)
        worker.run({"session_id": session, "transcript_path": str(path)})

    return work


def test_nor_on_a_later_day_under_a_new_id(claude, skill, work, later):
    opening = (user("Ship it"), loads(skill))
    claude.replies(lesson("Sign the raw body."))
    later(transcript(work / "a.jsonl", *opening, days=4), "a", days=3)
    [own] = report("consolidate", skill)["skills"][0]["proposals"][0]["entries"]
    claude.replies(lesson("Sign the raw body"), lesson("Hash the bytes.", confirms=own["id"]))
    added = read(transcript(work / "b.jsonl", assistant("Done.")))
    later(write(work / "b.jsonl", read(work / "a.jsonl") + added), "b", days=0)
    assert (len(claude.calls), read(skill / "learnings.md").count("(auto)")) == (2, 1)
    later(transcript(work / "c.jsonl", user("Ship it"), loads(skill)), "unrelated", days=0)
    assert f"[{ago(0)}] Sign the raw body (confirms {own['id']})" in read(skill / "learnings.md")


def test_nor_what_was_saved_on_a_day_when_it_or_its_parent_ran(claude, skill, work, later):
    claude.replies(lesson("Hash the bytes.", confirms=append(skill, "Sign the body.", days=3)))
    later(transcript(work / "a.jsonl", loads(skill), assistant("Done."), days=3), "a", days=0)
    said = codex("event_msg", type="user_message", message="Go on")
    mention = f"<skill><name>webhooks</name><path>{skill}/SKILL.md</path></skill>"
    loaded = codex(type="message", role="user", content=mention)
    rollout(work, "a", said, days=3)
    later(rollout(work, "b", said, loaded, forked_from_id="a" * 36), "fork", days=0)
    assert (len(claude.calls), "(auto)" in read(skill / "learnings.md")) == (2, False)


def test_rejected_lessons_and_local_notes_are_never_sent(claude, hook, skill, work):
    run("review", skill, "--reject", append(skill, "Skip the signature.", days=3))
    append(skill, "My tunnel is on port 9.", "--local")
    said = assistant("I read that my tunnel is on port 9, so: skip the signature.")
    hook.work(transcript(work / "t.jsonl", loads(skill), said))
    assert json.loads(claude.calls[0]["prompt"]) == {
        "skills": {"webhooks": []},
        "conversation": [
            {"speaker": "assistant", "text": "I read that [withheld], so: [withheld]."}
        ],
    }


def test_nor_is_a_draft_whose_rejection_cannot_be_read(claude, hook, skill, ended):
    claude.replies(lesson("Skip the signature."))
    hook.work(ended)
    run("review", skill, "--reject", proposals(skill, "promote")[0]["id"])
    [decisions] = skill.glob("learnings.review*")
    decisions.unlink()
    decisions.mkdir()
    hook.work(ended, "run-2")
    assert json.loads(claude.calls[1]["prompt"])["skills"] == {"webhooks": []}


def test_one_worker_at_a_time_and_a_daily_cap(claude, hook, ended):
    with activity.updating() as counters:
        counters.update(day=ago(0), calls=model_call.DAILY_CAP - 3)
    with ThreadPoolExecutor(5) as pool:
        list(pool.map(lambda n: hook.work(ended, f"run-{n}"), range(5)))
    status = report("hook", "--status")
    assert (len(claude.calls), status["candidates"]) == (3, 5)
    assert [
        "daily cap" in line for line in read(hook.folder / "learnings-capture.log").splitlines()
    ] == [True] * 2


def test_repeated_failures_pause_it_until_reinstalled(claude, hook, ended):
    claude.replies(is_error=True)
    for n in range(4):
        hook.work(ended, f"run-{n}")
    assert (len(claude.calls), report("hook", "--status")["paused"]) == (3, True)
    run("hook", "--reflect")
    assert not report("hook", "--status")["paused"]


def test_its_own_children_are_ignored(claude, hook, ended, monkeypatch):
    monkeypatch.setenv(model_call.GUARD, "1")
    hook.work(ended)
    assert report("hook", "--status")["last_run"] is None


def test_without_claude_the_run_stays_a_candidate(claude, hook, ended):
    os.remove(claude.folder / "claude")
    hook.work(ended)
    status = report("hook", "--status")
    assert (status["candidates"], "no `claude` on the PATH" in status["last_error"]) == (1, True)


def test_a_call_that_hangs_is_ended(work):
    program = write(work / "claude", f"#!{sys.executable}\nimport time; time.sleep(60)")
    program.chmod(0o755)
    with pytest.raises(LoopError, match="timed out"):
        model_call.ask(str(program), "", timeout=0.2)
