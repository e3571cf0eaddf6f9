"""Whole commands, at the usual size and at ten times that."""

import json
import os
import random
import shutil
import time
from functools import partial

from learnings_loop.routing import receipts
from learnings_loop.storage import marks
from tests.benchmarks import matching
from tests.support import (
    ROOT,
    SAMPLES,
    Repo,
    ago,
    in_process,
    lessons,
    make_skill,
    read,
    report,
    run,
    write,
)

SCALES = (1, 10)


def real_length_lessons(count, seed=0):
    """About 220 characters, which is the median in a real library."""
    texts = [
        row["text"]
        for name in matching.TUNED_ON
        for row in matching.rows(name)
        if row["text"].isascii()
    ]
    rng = random.Random(seed)
    return [
        (rng.randrange(200), " ".join(rng.sample(texts, 3))[:220].rstrip()) for _ in range(count)
    ]


def library(folder, count):
    """Shaped like a real one: 22 KB of SKILL.md and two or three lessons a skill."""
    for i in range(count):
        rows = real_length_lessons(100, seed=i)
        body = "".join(f"## Part {n}\n\n- {text}\n" for n, (_, text) in enumerate(rows[3:]))
        skill = make_skill(folder / f"skill-about-{i}x", json.dumps(rows[3][1][:160]), body=body)
        lessons(skill, *rows[: 2 + (i % 3 == 0)])
        shutil.copy(ROOT / "assets/learnings.template.md", skill / "learnings.consolidated.md")
    return folder


def core(bench):
    skill = make_skill(bench.folder / "one")
    for size, text in (
        (30, "Send the webhook signature in the header, not the body."),
        (149, "Use tabs."),
    ):
        reset = partial(lessons, skill, *real_length_lessons(size))
        cost = bench.learnings(
            "append", skill, "--section", "mistakes", "--text", text, before=reset, runs=60
        )
        yield f"append to {size} lessons", cost
    for scale in SCALES:
        lessons(skill, *real_length_lessons(150 * scale))
        yield f"dry run on {150 * scale} lessons", bench.learnings("consolidate", skill)
    yield from _recall_and_review(bench)
    libraries = {
        f"{139 * n} skills": library(bench.folder / f"library{n}", 139 * n) for n in SCALES
    }
    for name, folder in (
        libraries | ({"--library": bench.library} if bench.library else {})
    ).items():
        for verb in ("audit", "consolidate", "check"):
            runs = 3 if name.startswith("1390") else 15
            yield f"{verb}, {name}", bench.learnings(verb, folder, ok=(0, 1), runs=runs)


def side_by_side(bench):
    """The four jobs that must stay quick, timed in turn with the toolkit that --against names."""
    if not bench.against:
        return
    skill = make_skill(bench.folder / "compared")
    text = "Send the webhook signature in the header, not the body."
    audited = bench.library or library(bench.folder / "compared-library", 139)
    for name, size, arguments in (
        ("append", 30, ("append", skill, "--section", "mistakes", "--text", text)),
        ("recall", 150, ("recall", skill)),
        ("dry run", 150, ("consolidate", skill)),
        ("audit", 0, ("audit", audited)),
    ):
        reset = partial(lessons, skill, *real_length_lessons(size))
        options = {"before": reset, "ok": (0, 1), "runs": 5}
        scripts = [toolkit / "scripts/learnings.py" for toolkit in (bench.against, ROOT)]
        rounds = [
            [bench.measure(script, *arguments, **options).seconds for script in scripts]
            for _ in range(8)
        ]
        theirs, ours = map(min, zip(*rounds))
        yield name, f"{theirs:.3f} s there, {ours:.3f} s here, {ours / theirs:.2f}x"


def _recall_and_review(bench):
    skill = make_skill(bench.folder / "used")
    lessons(skill, *real_length_lessons(150))
    yield "recall of 150 lessons", bench.learnings("recall", skill, runs=60)
    yield "plan for 150 lessons", bench.learnings("review", skill, "--plan")
    ids = [entry["id"] for entry in report("recall", skill, "--budget", 10**6)["entries"]]
    run("review", skill, "--approve", *ids[:25])
    yield "a year of marks by five people", year_of_marks(skill, ids[:40])
    for archived in (0, 1500, 15_000):
        rows = real_length_lessons(archived, seed=1)
        lessons(skill, *((200 + days, text) for days, text in rows), name="learnings.archive.md")
        size, runs = f"25 approved, a year of marks, {archived} archived", 3 if archived else 15
        yield f"recall, {size}", bench.learnings("recall", skill, runs=30)
        yield f"recall with a query, {size}", bench.learnings("recall", skill, "retry", runs=runs)
        yield f"mark, {size}", bench.learnings("mark", skill, "--helped", ids[0])
        yield f"plan, {size}", bench.learnings("review", skill, "--plan", runs=runs)
        undo = partial(in_process, ["review", skill, "--undo", ids[30]], "")
        yield (
            f"approve, {size}",
            bench.learnings("review", skill, "--approve", ids[30], before=undo, runs=runs),
        )
        for verb in ("audit", "archive", "tidy"):
            yield f"{verb}, {size}", bench.learnings(verb, skill, ok=(0, 1), runs=2)


def year_of_marks(skill, ids):
    """Each person credits one to three lessons a day, the first far more often. Tidied weekly."""
    rng, folder = random.Random(0), skill / "learnings.marks"
    weights = [1 / rank for rank in range(1, len(ids) + 1)]
    most = 0
    for days in range(364, -1, -1):
        for _ in range(5):
            used = rng.choices(ids, weights, k=rng.randint(1, 3))
            run("mark", skill, "--helped", *used, "--date", ago(days))
        most = max(most, len(os.listdir(folder)))
        if days % 7 == 0:
            in_process(["tidy", skill, "--apply"], "")
    size = sum(path.stat().st_size for path in folder.iterdir())
    return (
        f"{len(marks.load(folder))} marks in {len(os.listdir(folder))} files "
        f"({most} at most), {size / 1000:.0f} KB"
    )


def routing(bench):
    closed = " → fix 1a2b3c4d5 → result verifier passed"
    for scale in SCALES:
        rows = (
            f"- {ago(i % 400)} {'WIN' if i % 2 else 'STALL'} skill-{i} — wrong "
            f"delimiter{closed * (i % 20 > 0)}\n"
            for i in range(10_000 * scale)
        )
        log = write(bench.folder / "log.md", "".join(rows))
        yield (
            f"queue, {10_000 * scale} lines",
            bench.learnings("queue", "--log", log, ok=(1,), runs=2),
        )
    for scale in SCALES:
        root = _closed_lessons(bench.folder / f"repository{scale}", 20 * scale)
        yield (
            f"verify, {20 * scale} receipts",
            bench.learnings("lesson", "verify", cwd=root, runs=2),
        )


def _closed_lessons(root, count):
    repo, lines = Repo(root), []
    for i in range(count):
        key = f"{ago(30)} STALL skill-{i}"
        digests = {f"src/{i}/{n}.py": receipts.sha256(f"{i} {n}".encode()) for n in range(5)}
        for n, name in enumerate(digests):
            write(root / name, f"{i} {n}")
        commit = repo.commit(f"Fix\n\nLesson-Ref: {key}")
        receipts.record(root.resolve(), key, commit, digests, ["true"], 0)
        lines.append(f"- {key} — stalled → fix {commit[:9]} → result verifier passed\n")
    return write(root / "routing-log.md", "".join(lines)).parent


def capture(bench):
    bench.learnings("hook", runs=1)
    launcher = bench.folder / "home/.agents/hooks/learnings_capture.py"
    for runtime, pattern in (
        ("Claude Code", "claude-2.1.358/interactive/*.jsonl"),
        ("Codex", "codex-0.177.4/interactive/*"),
    ):
        sample = min(SAMPLES.glob(pattern)).read_bytes()
        for scale in SCALES:
            path = write(bench.folder / "run.jsonl", sample * (20_000_000 * scale // len(sample)))
            event = json.dumps({"session_id": "s", "transcript_path": str(path)})
            cost = bench.measure(launcher, "--work", event, runs=2)
            if launcher.with_name("learnings-capture.log").exists():
                raise RuntimeError("the worker failed")
            yield (
                f"read a {20 * scale} MB {runtime} transcript",
                f"{cost}, {20 * scale / cost.seconds:.0f} MB/s",
            )
    yield from _hook(bench)


def _hook(bench):
    """As a client starts it, in a project with 50 skills for each client."""
    project = bench.folder / "project"
    for i in range(50):
        make_skill(project / f".claude/skills/s{i}")
        make_skill(project / f".agents/skills/s{i}")
    taught = project / ".claude/skills/s0"
    lessons(taught, *real_length_lessons(25), name="learnings.consolidated.md")
    settings = json.loads(read(bench.folder / "home/.claude/settings.json"))
    arguments = settings["hooks"]["SessionEnd"][0]["hooks"][0]["args"]
    served = partial(shutil.rmtree, bench.folder / "home/.agents/hooks/learnings-runs", True)
    load = {"hook_event_name": "PostToolUse", "tool_name": "Skill"}
    for name, event, before in (
        (
            "for a shell command",
            {**load, "tool_name": "Bash", "tool_input": {"command": "ls"}},
            None,
        ),
        ("at the start, with no lessons", {"hook_event_name": "SessionStart"}, None),
        (
            "at a sub-agent's start",
            {"hook_event_name": "SubagentStart", "agent_type": "Plan"},
            None,
        ),
        ("at the end of a turn", {"hook_event_name": "Stop"}, None),
        ("for a skill with no lessons", {**load, "tool_input": {"skill": "s1"}}, None),
        (
            "for a slash command with no lessons",
            {"hook_event_name": "UserPromptExpansion", "command_name": "s1"},
            None,
        ),
        (
            "for a $name with no lessons, in Codex",
            {"hook_event_name": "UserPromptSubmit", "prompt": "Use $s1"},
            None,
        ),
        ("delivering 25 lessons", {**load, "tool_input": {"skill": "s0"}}, served),
        # Each call leaves a worker running, which would slow the next on a small machine.
        ("at the end of a run", {"hook_event_name": "SessionEnd"}, partial(time.sleep, 0.3)),
    ):
        stdin = json.dumps({**event, "session_id": "s", "cwd": str(project)}).encode()
        yield f"hook {name}", bench.measure(*arguments, stdin=stdin, before=before, cwd=project)
    time.sleep(1)


def mining(bench):
    for scale in SCALES:
        records = (
            {
                "timestamp": "2026-03-02T10:00:00Z",
                "agent_type": f"agent-{i % 20}",
                "model": "sonnet",
                "outcome": "success" if i % 11 else "failure",
                "pattern_used": "sequential",
                "skill": f"skill-{i % 7}",
                "description": f"Load vendor list {i}",
                "error_summary": "",
                "duration_seconds": 15,
            }
            for i in range(10_000 * scale)
        )
        path = write(
            bench.folder / "outcomes", "".join(json.dumps(r, indent=2) + "\n" for r in records)
        )
        yield (
            f"mine {10_000 * scale} outcomes",
            bench.learnings("mine", "outcomes", path, runs=2, cwd=bench.folder),
        )
