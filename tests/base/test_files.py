"""No lesson is lost to parallel writers, kills or failed writes."""

import os
import re
import resource
import shutil
import signal
import subprocess
import sys
import zlib

import pytest

from tests.support import (
    SCRIPTS,
    append,
    command,
    in_process,
    lessons,
    make_skill,
    read,
    recalled,
    report,
    run,
    snapshot,
    token,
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
        subprocess.Popen(
            command(skill, "--section", "domain", "--text", text, script="append_learning.py")
        )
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


@pytest.fixture
def library(work):
    """Two skills, and for each command that writes several files, its arguments."""
    a, b = make_skill(work / "lib/a"), make_skill(work / "lib/b")
    lessons(a, (200, f"Old, with {token()}."), (3, "Fresh advice."), (2, "Noise."))
    noise, fresh, old = (entry["id"] for entry in report("recall", a)["entries"])
    run("review", a, "--reject", old, "--approve", fresh)
    run("mark", a, "--helped", fresh)
    return {
        "archive": ("archive", a, "--apply"),
        "tidy": ("tidy", a, "--apply"),
        "decide": ("review", a, "--approve", noise, "--retire", fresh),
        "move": ("review", a, "--move", fresh, "--to", b),
        "mark": ("mark", a, "--helped", noise, "--wrong", fresh),
    }


def settled(folder):
    """The files once each skill has been read, less the decisions' clock and the random names."""
    run("recall", folder)
    return sorted(
        (re.sub(r"\w+\.txt", "", name), re.sub(rb'"(call|id)": [^,}]+', b"", data))
        for name, data in snapshot(folder).items()
    )


@pytest.mark.parametrize("fault", [KeyboardInterrupt, OSError], ids=["kill", "full disk"])
@pytest.mark.parametrize("verb", ["archive", "tidy", "decide", "move", "mark"])
def test_a_command_is_all_or_nothing_wherever_it_stops(work, library, verb, fault, monkeypatch):
    folder, real = work / "lib", os.replace
    monkeypatch.setattr(os, "fsync", lambda _: None)
    shutil.copytree(folder, work / "before")
    before = settled(folder)
    run(*library[verb])
    after, outcomes = settled(folder), []
    while after not in outcomes[-2:-1]:
        shutil.rmtree(folder)
        shutil.copytree(work / "before", folder)
        allowed = iter(range(len(outcomes)))

        def failing(*arguments, allowed=allowed):
            if next(allowed, None) is None:
                raise fault(28, "No space left on device")
            real(*arguments)

        with monkeypatch.context() as patch:
            patch.setattr(os, "replace", failing)
            in_process(library[verb], "")
        outcomes.append(settled(folder))
        assert outcomes[-1] in (before, after)
    assert outcomes[0] == before != after


def test_a_fault_that_lasts_once_the_change_counts_is_reported(work, library, monkeypatch):
    real = os.replace

    def failing(source, target):
        if str(target).endswith("learnings.md"):
            raise OSError(28, "No space left on device")
        real(source, target)

    with monkeypatch.context() as patch:
        patch.setattr(os, "replace", failing)
        assert "not yet in place" in run(*library["move"], code=1).stderr
    assert recalled(work / "lib/b", "--approved") == ["Fresh advice."]


def test_drafts_that_never_counted_are_cleared_by_the_next_reader(work, library):
    killed_at("replace", *library["move"])
    assert "Fresh advice." in recalled(work / "lib/a")
    assert recalled(work / "lib/b") == []
    assert b"Fresh advice" not in b"".join(snapshot(work / "lib/b").values())


def test_a_kill_between_two_files_is_finished_by_the_next_reader(work, library):
    killed_at("replace", *library["move"], nth=3)
    assert "Fresh advice." in read(work / "lib/a/learnings.md")
    assert recalled(work / "lib/a") == ["Noise."]
    assert recalled(work / "lib/b", "--approved") == ["Fresh advice."]
    assert not list(work.rglob(".learnings-staging"))


def test_an_approval_that_a_kill_and_an_edit_cut_short_still_stands(skill):
    entry = append(skill, "Apple.")
    killed_at("replace", "review", skill, "--approve", entry, nth=3)
    write(skill / "learnings.reviews.jsonl", "\n")
    assert recalled(skill, "--approved") == ["Apple."]


def test_running_an_undo_again_after_a_kill_does_not_undo_two(skill):
    for text in ("Apple.", "Birch."):
        run("review", skill, "--approve", append(skill, text))
    killed_at("replace", "review", skill, "--undo", nth=2)
    run("review", skill, "--undo", code=1)
    assert recalled(skill, "--approved") == ["Apple."]


def test_an_edit_made_after_a_kill_is_never_overwritten(work, library):
    killed_at("replace", *library["archive"], nth=3)
    raw = work / "lib/a/learnings.md"
    write(raw, read(raw) + "- [2026-01-01] By hand.\n")
    assert "By hand." in recalled(raw.parent)
    run(*library["archive"])
    assert read(raw.with_name("learnings.archive.md")).count("Fresh advice.") == 1


def test_a_planted_journal_writes_nothing_but_its_own_learnings_files(skill, work):
    staging = skill / ".learnings-staging"
    write(staging / "put.SKILL.md", "Planted.")
    write(staging / "put.learnings.md", "Planted.")
    checksum = zlib.crc32((skill / "SKILL.md").read_bytes())
    write(staging / "journal", f"SKILL.md\0{checksum}\0../../learnings.md\0" + "0")
    append(skill, "Fine.")
    assert b"Planted" not in b"".join(snapshot(work).values())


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
    assert report("append", skill, "--section", "open", "--text", "New?")["held"]
    assert "not saved: the file is read-only" in run("tidy", skill, "--apply").stdout
    assert "New?" not in read(path)


def test_mode_bom_line_ends_and_links_are_kept(skill, work):
    target = write(
        make_skill(work / "shared") / "learnings.md",
        "\ufeff## Open Questions\r\n\r\n- [2026-01-01] A?\r\n",
    )
    target.chmod(0o640)
    (skill / "learnings.md").symlink_to(target)
    before = read(target)
    run("append", skill, "--section", "open", "--text", "B?", "--date", "2026-01-02")
    assert read(target) == before + "- [2026-01-02] B?\r\n"
    assert (skill / "learnings.md").is_symlink()
    assert target.stat().st_mode & 0o777 == 0o640
    os.link(target, work / "twin")
    append(skill, "The file stays whole, and the hard link is given up.")
    assert "hard link" in read(target)
    assert "hard link" not in read(work / "twin")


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
