"""The samples were written by the real clients, against a scripted model."""

import pytest

from learnings_loop.transcripts.corrections import classify
from learnings_loop.transcripts.runs import open_run
from tests.support import SAMPLES, write

WRONG = "No, that's wrong: the delimiter is a semicolon."
BOTH = {"csv-import", "release-notes"}


def events(pattern, kind=None):
    found = open_run(min(SAMPLES.glob(pattern))).events()
    return [event for event in found if kind in (None, event.kind)]


@pytest.mark.parametrize(
    ("pattern", "skills", "corrections", "outcomes"),
    [
        (
            "claude-2.1.358/interactive/*.jsonl",
            BOTH,
            [WRONG, "Actually, use tabs instead.", "Don't create files, just print it."],
            [("release-notes", True), ("", False)],
        ),
        (
            "claude-2.1.358/foreground-agent/*.jsonl",
            {"release-notes"},
            [],
            [("release-notes", True)],
        ),
        ("claude-2.1.358/plugin-skill/*.jsonl", {"reflect"}, [], []),
        ("claude-2.1.358/escape-excerpt.jsonl", set(), [], []),
        ("claude-2.1.76/*.jsonl", BOTH, [WRONG], [("release-notes", True)]),
        ("codex-0.177.4/interactive/*", BOTH, [WRONG], [("csv-import", True)]),
        ("codex-0.177.4/default-model/*", {"csv-import"}, [], [("", True)]),
        ("codex-0.144.5/*", BOTH, [WRONG], []),
    ],
)
def test_each_sample(pattern, skills, corrections, outcomes):
    assert {event.skill for event in events(pattern, "skill")} == skills
    assert [event.text for event in events(pattern, "correction")] == corrections
    assert [(event.skill, event.succeeded) for event in events(pattern, "outcome")] == outcomes


def test_only_typed_prompts_count_and_each_once():
    assert [event.text for event in events("claude-2.1.358/interactive/*.jsonl", "prompt")] == [
        *("Import data.csv please", "Delegate the row check", "Delegate the broken check"),
        *("Use a skill that is missing", "Work slowly", "Create a marker file"),
    ]
    assert [event.text for event in events("codex-0.177.4/interactive/*", "prompt")] == [
        *(
            "Import data.csv with $csv-import",
            "Write the changelog",
            "Delegate the row check",
            "Think slowly",
        ),
    ]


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


@pytest.mark.parametrize(
    ("text", "kind"),
    [
        *(
            (text, "prompt")
            for text in (
                "no errors in the log",
                "Great, next do the footer",
                "No, thanks.",
                "Don't forget the docs",
                "Now stop the server",
                "Is that wrong?",
            )
        ),
        *(
            (text, "correction")
            for text in (
                "No, use uv here",
                "That’s not what I asked for",
                "You forgot the tests",
                "Non, utilise pnpm",
                "Use uv, not pip",
                "Stop adding comments",
            )
        ),
    ],
)
def test_corrections(text, kind):
    assert classify(text, in_reply=True).kind == kind


def test_an_opening_instruction_is_no_correction():
    assert classify("Never touch the vendor folder.", in_reply=False).kind == "prompt"
