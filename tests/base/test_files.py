"""No lesson is lost to parallel writers, kills or failed writes."""

import os
import resource
import signal
import subprocess
import sys

import pytest

from tests.support import (
    SCRIPTS,
    append,
    command,
    lessons,
    make_skill,
    read,
    report,
    run,
    unrelated,
    write,
)


def killed_at(call, *arguments, nth=1):
    """Run a command that dies as it makes its nth `os.<call>`."""
    program = (
        f"import os, sys; sys.path.insert(0, {str(SCRIPTS)!r})\n"
        f"real, calls = os.{call}, []\n"
        "def fatal(*a):\n"
        "    calls.append(a)\n"
        f"    return os.kill(os.getpid(), 9) if len(calls) == {nth} else real(*a)\n"
        f"os.{call} = fatal\n"
        "from learnings_loop.cli import main; main()"
    )
    done = subprocess.run([sys.executable, "-c", program, *map(str, arguments)])
    assert done.returncode == -signal.SIGKILL


def limit_file_size():
    resource.setrlimit(resource.RLIMIT_FSIZE, (4096, 4096))


@pytest.mark.parametrize("has_manifest", [True, False])
def test_32_parallel_appends_all_survive(work, has_manifest):
    skill = make_skill(work / "s") if has_manifest else work
    texts = [text for _, text in unrelated(32)]
    writers = [
        subprocess.Popen(command("append", skill, "--section", "domain", "--text", text))
        for text in texts
    ]
    assert [writer.wait() for writer in writers] == [0] * 32
    assert sorted(
        line[15:] for line in read(skill / "learnings.md").splitlines() if line[:1] == "-"
    ) == sorted(texts)
    assert set(os.listdir(skill)) <= {"SKILL.md", "learnings.md"}


@pytest.mark.parametrize("call", ["fsync", "replace"])
def test_a_killed_writer_leaves_the_file_whole_and_blocks_nobody(skill, repo, call):
    before = read(lessons(skill, (1, "Old.")))
    repo.commit()
    killed_at(call, "append", skill, "--section", "mistakes", "--text", "New.")
    assert read(skill / "learnings.md") == before
    assert repo.git("status", "--porcelain") == ""
    append(skill, "Next.")
    assert sorted(os.listdir(skill)) == ["SKILL.md", "learnings.md"]


def test_a_kill_while_wiring_leaves_skill_md_whole(work):
    skill = make_skill(work / "s", wired=False)
    before = read(skill / "SKILL.md")
    killed_at("replace", "wire", skill, "--apply")
    assert read(skill / "SKILL.md") == before


def test_a_kill_midway_through_archive_loses_and_doubles_nothing(skill):
    lessons(skill, (200, "Old one."), (1, "Fresh advice."))
    killed_at("replace", "archive", skill, "--apply", nth=2)
    assert "Old one." in read(skill / "learnings.md")
    [proposal] = report("consolidate", skill)["skills"][0]["proposals"]
    assert (proposal["kind"], len(proposal["entries"])) == ("age-out", 1)
    run("archive", skill, "--apply")
    assert "Old one." not in read(skill / "learnings.md")
    assert read(skill / "learnings.archive.md").count("Old one.") == 1


@pytest.mark.parametrize("hard_linked", [False, True])
def test_a_failed_write_says_so_and_changes_nothing(skill, work, hard_linked, monkeypatch):
    monkeypatch.setenv("PYTHONDONTWRITEBYTECODE", "1")
    path = lessons(skill, *unrelated(101))
    before = read(path)
    assert 3900 < len(before) < 4096
    if hard_linked:
        os.link(path, work / "other")
    arguments = ("append", skill, "--section", "mistakes", "--text", "word " * 45)
    assert "not saved" in run(*arguments, code=1, preexec_fn=limit_file_size).stderr
    assert read(path) == before
    assert sorted(os.listdir(skill)) == ["SKILL.md", "learnings.md"]


def test_a_read_only_file_is_not_worked_around(skill):
    path = lessons(skill, (1, "Old."))
    path.chmod(0o444)
    error = run("append", skill, "--section", "open", "--text", "New?", code=1).stderr
    assert "not saved: the file is read-only" in error
    assert "New?" not in read(path)


def test_mode_bom_line_ends_and_links_are_kept(skill, work):
    target = write(
        work / "shared/learnings-team.md", "\ufeff## Open Questions\r\n\r\n- [2026-01-01] A?\r\n"
    )
    target.chmod(0o640)
    (skill / "learnings.md").symlink_to(target)
    before = read(target)
    run("append", skill, "--section", "open", "--text", "B?", "--date", "2026-01-02")
    assert read(target) == before + "- [2026-01-02] B?\r\n"
    assert (skill / "learnings.md").is_symlink()
    assert target.stat().st_mode & 0o777 == 0o640
    os.link(target, work / "twin")
    append(skill, "Seen through the hard link.")
    assert "hard link" in read(work / "twin")


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (b"# T\n- \xff\n", "learnings.md:2: not valid UTF-8"),
        ("- a".encode("utf-16-le"), "UTF-16"),
        (b"x" * (8 * 2**20 + 1), "8 MB"),
    ],
    ids=["invalid byte", "utf-16", "too large"],
)
def test_an_unreadable_file_is_named_and_kept(skill, data, cause):
    path = write(skill / "learnings.md", data)
    assert cause in run("append", skill, "--section", "open", "--text", "B?", code=2).stderr
    assert cause in run("audit", skill, code=1).stdout
    assert path.read_bytes() == data
