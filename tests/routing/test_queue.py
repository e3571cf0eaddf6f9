import pytest

from tests.support import ago, report, run, token, write

OLD, NEW = f"{ago(15)} STALL csv-import — wrong delimiter", f"{ago(14)} STALL csv-import — late"
FIX = " → fix 1a2b3c4d5 → result"


@pytest.mark.parametrize(
    ("line", "state"),
    [
        (f"- {OLD}", "open"),
        (f"- {OLD}, as it uses a fixed width -> nothing loads", "open"),
        (f"- {NEW}", "recent"),
        (f"- {NEW}{FIX} verifier failed", "open"),
        (f"{OLD}{FIX} verifier failed {{deferred: user-decision {ago(3)}}}", "deferred"),
        (f"- {OLD}{FIX} verifier passed", "closed"),
        (f"- {OLD}{FIX} WIN {ago(1)}", "closed"),
        (f"- {OLD}{FIX} verifier failed{FIX} verifier passed", "closed"),
        (f"  * {OLD.lower()} -> FIX {'A' * 40} -> Result Verifier Passed.", "closed"),
        (f"- {OLD}{FIX} verifier passed, mostly", "awaiting"),
        (f"- {OLD}{FIX} WIN {ago(1)} once", "awaiting"),
        (f"- {OLD} → fix 1a2b3c → result verifier passed", "awaiting"),
        (f"- {NEW}{FIX} pending", "awaiting"),
        (f"- {OLD} → fix applied", "awaiting"),
        (f"- {OLD} FIXED by hand", "awaiting"),
        (f"- {OLD} → fix {'a' * 64} → result verifier passed", "closed"),
        (f"> - [ ] {OLD.replace('STALL', '[STALL]')}", "open"),
        (f"<!-- a --> <!-- b --> - {OLD} --> fix applied", "awaiting"),
    ],
)
def test_states(work, line, state):
    write(work / "routing-log.md", f"\ufeff# Log\r\n\r\n{line}\r\n")
    found = report("queue", code=int(state in ("open", "awaiting")))
    assert [
        name for name in ("open", "deferred", "awaiting", "closed", "recent") if found[name]
    ] == [state]


def test_the_report_and_the_nearest_log(repo, work):
    write(
        work / "skills/routing-log.md",
        f"- {OLD} {token()}\n{ago(9)} MISROUTE router-data / load a sheet — PDF "
        f"{{deferred: user-decision {ago(3)}}}\n"
        f"- {ago(2)} WIN csv-import — fine\n```\n- 2026-99-99 STALL example — in a fence\n```\n",
    )
    (work / "a/b").mkdir(parents=True)
    lines = run("--queue", script="consolidate.py", cwd=work / "a/b", code=1).stdout.splitlines()
    assert [line for line in lines if line and line[0] != " "] == [
        *("OPEN (1)", "DEFERRED (1)", "passed over 1 line of other classes"),
        "1 open, 1 deferred, 0 awaiting result",
    ]
    assert lines[1].endswith("[REDACTED-TOKEN] (15 days old)")
    assert lines[4].endswith("(waiting 3 days)")
    run("queue", "--days", 15)


@pytest.mark.parametrize(
    "line",
    [
        *(
            f"- {day} STALL a — b"
            for day in ("2026-02-30", "2026-3-2", "2 March 2026", ago(-1), "")
        ),
        f"- {OLD} {{deferred: user-decision soon}}",
        f"- {OLD}{FIX} WIN {ago(16)}",
    ],
)
def test_an_invalid_date_is_named_with_its_line(work, line):
    write(work / "routing-log.md", f"# Log\n{line}\n")
    assert "routing-log.md:2: invalid date" in run("queue", code=2).stderr


@pytest.mark.parametrize(
    "line",
    [
        *("- not-a-date STALL x", "not-a-date STALL x", "- ??? MISROUTE x", "1. TBD **STALL** x"),
        *("- last Tuesday STALL x", "Early in March STALL x — y", "- STALL x", "MISROUTE: x"),
        *("- STALL 2026-03-02 x", "- 2026-03-02STALL x", "2026-03-02,STALL,x"),
        *("| 2026-03-02 | STALL | x |", "| soon | STALL | x |", "### 2026-03-02 STALL x — y"),
        *(
            "- 2026-03-02 csv-import STALL — y",
            "- 2026-03-02 Mon STALL x",
            "\u200b- 2026-03-02 STALL",
        ),
        *("- 2026-03-02 10:30 PST STALL x", "- not-a-date `STALL` x"),
        *("- soon — STALL x", "- 2026-03-02 — csv-import STALL"),
        *(f"- 2026-03-02 {word} x — y" for word in ("STALLED", "stal", "MIS-ROUTE", "MISROTUE")),
    ],
)
def test_a_line_that_is_meant_as_a_lesson_is_never_passed_over(work, line):
    write(work / "routing-log.md", f"- {ago(1)} WIN a — b\n\n{line}\n")
    error = run("queue", code=2).stderr
    assert "routing-log.md:3: " in error
    assert "YYYY-MM-DD" in error


def test_notes_and_other_classes_are_passed_over(work):
    notes = [
        *(
            "# STALL log",
            "Each STALL needs a fix.",
            "- A MISROUTE — the wrong skill",
            "## 2026-03-02",
        ),
        *(
            "Classes: STALL, MISROUTE, WIN",
            "- STALL means that it stopped",
            "- `STALL`: it stopped",
        ),
        *("Format: `- YYYY-MM-DD STALL subject — text`", "- Builds stall often — beware"),
        *("Lines marked STALL block a release.", "<!-- - soon STALL x -->"),
        *(f"- 2026-03-02 {word} x — after the STALL" for word in ("win", "INSTALL", "STALE")),
    ]
    write(work / "routing-log.md", "\n".join(notes))
    assert report("queue")["other_lines"] == 3


def test_unusable_input_exits_2(work):
    assert "no routing log" in run("queue", code=2).stderr
    write(work / "routing-log.md", "# Log\n")
    assert "no dated line" in run("queue", code=2).stderr
    assert "--days" in run("queue", "--days", "-1", code=2).stderr
