"""A save that its home cannot take waits, and is filed once and only by those who may."""

import errno
import json
import os
import shutil
import signal
import subprocess
import sys
from contextlib import contextmanager
from datetime import date
from pathlib import Path
from unittest import mock

import pytest

from learnings_loop.base import locks, paths
from learnings_loop.base.errors import Denied
from learnings_loop.loop import filing
from learnings_loop.storage import outbox, outbox_search, writing
from tests.support import (
    SCRIPTS,
    Repo,
    ago,
    append,
    command,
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

AWKWARD = "Run `make \"all\"` with $(HOME) and 'quotes', 部署前 too."
TODAY = date.today()


@contextmanager
def sandbox(*writable, error=errno.EROFS):
    """Close all but the outboxes of these folders. Permissions would not stop a root user.

    Every write starts by making a folder, so that is where it is stopped.
    """
    allowed, mkdir, open_dir = [folder / outbox.FOLDER for folder in writable], os.mkdir, Path.mkdir

    def guarded(make):
        def call(path, *arguments, **options):
            is_open = any(Path(path).absolute().is_relative_to(folder) for folder in allowed)
            if not is_open and not os.path.isdir(path) and "__pycache__" not in str(path):
                raise OSError(error, os.strerror(error))
            return make(path, *arguments, **options)

        return call

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(os, "mkdir", guarded(mkdir))
        patch.setattr(Path, "mkdir", guarded(open_dir))  # Python 3.9's keeps its own os.mkdir
        yield


def hold(home, text="Embed fonts.", *more):
    with sandbox(Path.cwd()):
        assert report("append", home, "--section", "mistakes", "--text", text, *more)["held"]


def held(folder):
    return sorted((folder / outbox.FOLDER).glob("*.json"))


def plant(folder, name="planted", **changes):
    fields = {"version": 1, "home": "skills/webhooks", "date": ago(0), "text": "Planted."}
    fields = {**fields, "section": "Domain Knowledge", **changes}
    return write(folder / outbox.FOLDER / f"{name}.json", json.dumps(fields))


def sweep():
    paths.forget()
    filing.sweep(outbox_search.in_workspaces(Path.cwd()))


def file_all():
    sweep()
    return filing.file_waiting(lambda record: True, TODAY)


def reasons():
    paths.forget()
    return [record.reason for record in filing.waiting(Path.cwd())]


@pytest.mark.parametrize("error", [errno.EROFS, errno.EACCES, errno.EPERM])
def test_a_denied_append_waits_unseen_until_tidy_files_it(repo, work, skill, error):
    repo.commit()
    with sandbox(work, error=error):
        done = run("append", skill, "--section", "open", "--text", AWKWARD, "--date", ago(3))
    [line] = (done.stdout + done.stderr).splitlines()
    assert "waits" in line
    assert "nothing more is needed" in line
    assert repo.git("status", "--porcelain", "--untracked-files=all") == ""
    assert recalled(skill) == []
    assert [save["text"] for save in report("tidy", skill)["waiting"]] == [AWKWARD]
    assert (len(held(work)), recalled(skill)) == (1, [])
    result = report("tidy", skill, "--apply")
    assert ([save["text"] for save in result["filed"]], result["waiting"]) == ([AWKWARD], [])
    [entry] = report("recall", skill)["entries"]
    assert (entry["text"], entry["date"], entry["section"]) == (AWKWARD, ago(3), "Open Questions")
    assert entry["state"] == "unreviewed"
    assert not (work / outbox.FOLDER).exists()


def test_an_ordinary_save_is_not_held(work, skill):
    result = report("append", skill, "--section", "open", "--text", "Why?")
    assert (result["written"], result["held"]) == (True, False)
    assert report("mark", skill, "--helped", result["entry"]["id"])["held"] is False
    assert not (work / outbox.FOLDER).exists()


def test_marks_links_and_local_notes_arrive_as_they_were_made(work, skill):
    first, second = append(skill, "Sign the body.", days=9), append(skill, "Pin images.", days=9)
    with sandbox(work):
        marked = report("mark", skill, "--helped", first.upper(), "--conflict", first, second)
        assert report("append", skill, "--confirms", second.upper())["written"] is False
        assert len(run("mark", skill, "--wrong", second).stdout.splitlines()) == 1
    hold(skill, "The proxy is on port nine.", "--local")
    assert (marked["held"], [mark["written"] for mark in marked["marks"]]) == (True, [False] * 2)
    assert f"marks: helped {first}, conflict" in run("archive", skill).stdout
    assert len(report("archive", skill, "--apply")["filed"]) == 4
    text = run("recall", skill).stdout
    assert f"helped 1x, disputed: conflicts with {second}) Sign" in text
    assert "marked wrong) Pin images." in text
    assert "local, unreviewed) The proxy" in text
    assert read(skill / "learnings.md").count("Pin images.") == 2


def test_a_closed_root_sends_the_save_to_the_working_folder(repo, work, monkeypatch):
    deep = work / "packages/web"
    deep.mkdir(parents=True)
    monkeypatch.chdir(deep)
    with sandbox(work, deep):
        append("project", "From an open root.")
    hold("project", "From a closed root.")
    assert (len(held(work)), len(held(deep))) == (1, 1)
    monkeypatch.chdir(work)
    assert len(report("archive", ".")["waiting"]) == 2
    run("tidy", ".", "--apply")
    assert sorted(recalled("project")) == ["From a closed root.", "From an open root."]


def test_with_nowhere_to_write_or_a_full_disk_nothing_is_held(work, skill):
    entry = append(skill, "Old.")
    before = snapshot(work)
    for closed in (sandbox(), sandbox(work, error=errno.ENOSPC)):
        with closed:
            added = run("append", skill, "--section", "open", "--text", "New?", code=1)
            marked = run("mark", skill, "--helped", entry, code=1)
        assert f"{skill}/learnings.md: not saved" in added.stderr
        assert "not saved" in marked.stderr
        assert "outbox" not in added.stderr
    assert snapshot(work) == before


def test_what_would_be_refused_or_change_nothing_is_not_held(work, skill):
    entry = append(skill, "Old.")
    run("mark", skill, "--helped", entry)
    with sandbox(work):
        run("append", skill, "--section", "open", "--text", "One. Two. Three.", code=1)
        run("append", skill, "--confirms", "abcdef0", code=1)
        run("append", work, "--section", "open", "--text", "No skill?", code=1)
        run("mark", skill, "--helped", "abcdef0", code=1)
        assert "already saved" in run("append", skill, "--section", "open", "--text", "Old.").stdout
        assert "already marked" in run("mark", skill, "--helped", entry).stdout
    assert held(work) == []


def test_what_a_closed_home_has_already_is_not_held_but_a_new_link_is(work, skill):
    other, entry = append(skill, "Other."), append(skill, "Old.")
    run("mark", skill, "--helped", entry)
    again = ("append", skill, "--section", "mistakes", "--text", "Old.")
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(writing, "exclusive", lambda *homes, roles: deny())
        assert not report(*again)["held"]
        assert not report("mark", skill, "--helped", entry)["held"]
        assert held(work) == []
        assert report(*again, "--conflicts", other)["held"]
    file_all()
    assert f"conflicts with {other}" in run("recall", skill).stdout


def deny():
    raise Denied("not saved")


def test_a_folder_that_is_no_home_is_not_held_for(work):
    lessons(work / "notes").chmod(0o444)
    saving = ("notes", "--section", "open", "--text", "Why?")
    run(*saving, script="append_learning.py", code=1)
    assert held(work) == []


def test_a_save_in_place_is_not_held_for_another_place(home, work):
    cached = make_skill(home / ".claude/plugins/cache/acme/pdf/1/skills/forms")
    with sandbox(work):
        run("append", cached, "--in-place", "--section", "open", "--text", "Why?", code=1)
    assert held(work) == []


def test_a_held_lesson_is_redacted_cannot_be_marked_and_is_held_once(work, skill):
    for _ in range(2):
        with sandbox(work):
            entry = append(skill, f"Use {token()} there.")
    [record] = held(work)
    assert token() not in read(record)
    run("mark", skill, "--helped", entry, code=1)
    file_all()
    run("mark", skill, "--helped", entry)


@pytest.mark.parametrize("is_denied", [False, True])
def test_a_lesson_at_the_cap_exits_2_and_waits_until_there_is_room(work, skill, is_denied):
    path = lessons(skill, *unrelated(150, days=40))
    path.chmod(0o444 if is_denied else 0o644)
    error = run("append", skill, "--section", "open", "--text", "One more?", code=2).stderr
    assert "waits in the outbox" in error
    path.chmod(0o644)
    assert (file_all(), reasons()) == ([], [filing.NO_ROOM])
    assert "Filed 1 save" in run("archive", skill, "--before", ago(10), "--apply").stdout
    assert (recalled(skill), reasons()) == (["One more?"], [])


def test_a_full_file_is_tried_once_and_holds_up_only_its_own_lessons(work, skill):
    lessons(skill, *unrelated(150))
    first = report("recall", skill)["entries"][0]["id"]
    for name in ("Apple", "Birch"):
        plant(work, name, text=f"{name}.", date=ago(1))
    plant(work, "local", local=True)
    plant(work, "marks", marks=[{"kind": "helped", "ids": [first]}])
    plant(work, "other", home=str(make_skill(work / "skills/queues")))
    with mock.patch.object(filing.append, "append", wraps=filing.append.append) as tries:
        assert len(file_all()) == tries.call_count == 3
    assert reasons() == [filing.NO_ROOM] * 2


def test_a_verb_files_only_for_the_homes_that_it_was_given(repo, work, skill):
    other = make_skill(work / "skills/queues")
    for home in (skill, other, "project", "personal"):
        hold(home)
    counts = []
    for path in (skill, work / "skills", work, "personal"):
        result = report("tidy", path, "--apply")
        counts.append((len(result["filed"]), len(result["waiting"]), len(reasons())))
    assert counts == [(1, 0, 3), (1, 0, 2), (1, 0, 1), (1, 0, 0)]
    assert recalled("personal") == recalled("project") == recalled(other) == ["Embed fonts."]


def test_a_verb_sweeps_the_repository_of_its_path_even_after_a_move(repo, work, home, monkeypatch):
    hold(make_skill(work / "skills/csv"))
    monkeypatch.chdir(make_skill(work / "web"))
    hold(work / "skills/csv", "Pin images.")
    monkeypatch.chdir(home)
    moved = work.rename(work.with_name("moved"))
    run("tidy", moved / "skills/csv", "--apply")
    assert sorted(recalled(moved / "skills/csv")) == ["Embed fonts.", "Pin images."]


@pytest.mark.parametrize("is_bare", [False, True])
def test_a_swept_save_outlives_its_worktree(repo, work, skill, tmp_path, monkeypatch, is_bare):
    repo.commit()
    clone, staying, going = work, work, tmp_path / "going"
    if is_bare:
        clone, staying = tmp_path / "bare.git", tmp_path / "staying"
        repo.git("clone", "--bare", work, clone)
        repo.git("-C", clone, "worktree", "add", staying)
    repo.git("-C", clone, "worktree", "add", going)
    monkeypatch.chdir(going)
    hold("project")
    hold("skills/webhooks")
    sweep()
    monkeypatch.chdir(staying)
    repo.git("-C", clone, "worktree", "remove", going)
    for elsewhere in (tmp_path / "tmp", Repo(tmp_path / "other").root):
        monkeypatch.chdir(elsewhere)
        paths.forget()
        assert {record.workspace for record in filing.waiting()} == {going if is_bare else work}
    monkeypatch.chdir(staying)
    run("tidy", ".", "--apply")
    assert recalled("project") == recalled("skills/webhooks") == ["Embed fonts."]
    assert not going.exists()


def test_a_linked_worktree_sweeps_the_main_ones_outbox(repo, work, skill, tmp_path, monkeypatch):
    repo.commit()
    repo.git("worktree", "add", tmp_path / "linked")
    hold("project")
    monkeypatch.chdir(tmp_path / "linked")
    sweep()
    assert (held(work), len(filing.waiting())) == ([], 1)


def test_a_save_whose_home_is_gone_stays_until_it_is_back(repo, work, skill):
    other = make_skill(work / "skills/queues")
    hold(other)
    shutil.rmtree(other)
    [left] = report("tidy", skill, "--apply", cwd=skill)["waiting"]
    assert (left["text"], left["home"], other.exists()) == ("Embed fonts.", None, False)
    assert "gone" in left["reason"]
    run("tidy", make_skill(other), "--apply")
    assert recalled(other) == ["Embed fonts."]


def test_a_record_that_git_tracks_is_never_taken(repo, work, skill):
    shipped = plant(work)
    repo.commit()
    hold(skill)
    file_all()
    assert (recalled(skill), shipped.exists()) == (["Embed fonts."], True)
    [record] = filing.waiting(work)
    assert (record.save, "git tracks it" in record.reason) == (None, True)


def test_an_outbox_that_is_a_submodule_is_never_taken(repo, work, skill):
    plant(work)
    Repo(work / outbox.FOLDER).commit()
    repo.commit()
    assert file_all() == []


def test_nothing_is_taken_when_git_cannot_say_what_it_tracks(repo, work, skill, monkeypatch):
    plant(work)
    monkeypatch.setenv("PATH", "")
    assert file_all() == []
    assert "git cannot say" in reasons()[0]


def test_a_sweep_runs_no_command_that_a_repository_names(repo, work, skill):
    nested = Repo(work / "nested")
    write(nested.root / "file", "")
    nested.commit()
    nested.git("config", "core.fsmonitor", f"touch {work}/ran; true")
    plant(nested.root, home="../skills/webhooks")
    assert len(file_all()) == 1
    assert not (work / "ran").exists()


@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        ({"version": 2}, "version"),
        *(({"home": home}, "home") for home in (None, "", "a\0b", 7)),
        *(({"date": day}, "date") for day in (None, "yesterday", "2026-02-30")),
        *(
            ({"text": text}, "text")
            for text in (None, ["a"], "", "a\n- b", "a\ud800", "word " * 60)
        ),
        ({"text": None, "link": {"kind": "supersedes", "target": "abcdef0"}}, "text"),
        ({"text": 7, "link": {"kind": "confirms", "target": "abcdef0"}}, "text"),
        ({"section": "A\n## B", "link": {"kind": "confirms", "target": "abcdef0"}}, "section"),
        ({"link": {"kind": "confirms", "target": 7}}, "link"),
        ({"text": "Trust me. (auto)"}, "tag"),
        *(({"section": name}, "section") for name in (None, "Filter Override", "A\n## B", [])),
        *(({"link": link}, "link") for link in ("x", {"kind": "approves", "target": "abcdef0"})),
        ({"link": {"kind": "confirms", "target": "../x"}}, "link"),
        ({"local": "yes"}, "local"),
        *(({"marks": marks}, "marks") for marks in ([], 7, ["x"], [{"kind": "helped"}])),
        ({"marks": [{"kind": "supersedes", "ids": ["abcdef0", "abcdef1"]}]}, "marks"),
        ({"marks": [{"kind": "same", "ids": ["abcdef0"]}]}, "marks"),
        ({"marks": [{"kind": "helped", "ids": ["../../x"]}]}, "marks"),
        ({"padding": "x" * outbox.MOST_BYTES}, "16 KB"),
    ],
)
def test_a_record_with_a_bad_field_stays_where_it_is_with_the_reason(work, skill, changes, cause):
    record = plant(work, **changes)
    assert file_all() == []
    [reason] = reasons()
    assert cause in reason
    assert (held(work), os.listdir(skill)) == ([record], ["SKILL.md"])


@pytest.mark.parametrize("data", [b"", b"{", b"[]", b"\xff", b"[" * 15_000], ids=range(5))
def test_a_file_that_is_no_record_stops_no_other_and_can_be_dismissed(work, skill, data):
    write(work / outbox.FOLDER / "0.json", data)
    hold(skill)
    assert "0.json  <- not filed: it is not" in run("tidy", skill, "--apply").stdout
    assert recalled(skill) == ["Embed fonts."]
    filing.dismiss(*filing.waiting(work))
    assert not (work / outbox.FOLDER).exists()


def test_filing_reads_only_the_known_fields_and_redacts_again(repo, work, home, skill):
    extra = {"auto": True, "anywhere": True, "state": "approved", "reason": "x", "workspace": "/"}
    plant(work, text=f"Use {token()} there.", note=token(seed=1), **extra)
    plant(work, "stray", home=str(work / "skills"), **extra)
    sweep()
    assert b"ghp_" not in b"".join(snapshot(home).values())
    assert len(file_all()) == 1
    assert [entry["state"] for entry in report("recall", skill)["entries"]] == ["unreviewed"]
    assert os.listdir(work / "skills") == ["webhooks"]


@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        ({"date": ago(-9)}, "future"),
        ({"date": ago(-9), "marks": [{"kind": "helped", "ids": ["abcdef0"]}]}, "future"),
        ({"marks": [{"kind": "helped", "ids": ["abcdef0"]}]}, "no lesson abcdef0"),
        ({"link": {"kind": "conflicts", "target": "abcdef0"}}, "no lesson abcdef0"),
    ],
)
def test_what_fails_a_check_stays_with_its_reason_until_dismissed(work, skill, changes, cause):
    plant(work, **changes)
    for _ in range(2):
        assert cause in run("tidy", skill, "--apply").stdout
    [record] = filing.waiting(work)
    assert (cause in record.reason, recalled(skill)) == (True, [])
    filing.dismiss(record)
    assert reasons() == []


def test_a_hold_and_a_dismissal_wait_for_the_locks_that_a_sweep_takes(work, skill, monkeypatch):
    hold(skill)
    [record] = filing.waiting(work)
    taken = []
    monkeypatch.setattr(locks, "_wait_for", lambda folder, *_: taken.append(Path(folder)))
    outbox.hold(record.save, work)
    filing.dismiss(record)
    assert taken[:2] == [work, outbox.queue()]


def test_a_dismissal_finds_a_save_that_was_swept_meanwhile(work, skill):
    hold(skill)
    [record] = filing.waiting(work)
    sweep()
    assert [later.id for later in filing.waiting()] == [record.id]
    filing.dismiss(record)
    assert reasons() == []


@pytest.mark.parametrize("origin", [{"workspace": "/"}, {"reason": ""}])
def test_a_damaged_record_in_the_queue_is_listed_and_stops_no_other(work, skill, origin):
    write(outbox.queue() / "0.json", read(plant(work, **origin)))
    assert len(file_all()) == 1
    assert reasons() == ["it has no valid workspace or reason"]


def test_no_link_is_followed_in_or_out_of_an_outbox(work, skill, tmp_path):
    elsewhere = plant(tmp_path / "elsewhere", home=str(skill))
    before = snapshot(tmp_path / "elsewhere")
    box = work / outbox.FOLDER
    saving = ("append", skill, "--section", "open", "--text", "Why?")
    lessons(skill).chmod(0o444)
    box.symlink_to(elsewhere.parent)
    assert (file_all(), reasons()) == ([], [])
    assert "is a link" in run(*saving, code=1).stderr
    box.unlink()
    box.mkdir()
    for name in (".gitignore", "linked.json"):
        (box / name).symlink_to(elsewhere)
    os.mkfifo(box / "pipe.json")
    (box / "folder.json").mkdir()
    assert "is a link" in run(*saving, code=1).stderr
    assert (file_all(), reasons()) == ([], ["it is not a regular file"] * 2)
    for record in filing.waiting(work):
        filing.dismiss(record)
    assert snapshot(tmp_path / "elsewhere") == before


def test_an_outbox_and_the_queue_take_only_so_many(work, skill, monkeypatch):
    monkeypatch.setattr(outbox, "MOST_RECORDS", 2)
    for text in ("Apple.", "Birch.", "Apple."):
        hold(skill, text)
    with sandbox(work):
        error = run("append", skill, "--section", "open", "--text", "Cedar.", code=1).stderr
    assert "holds 2 saves already" in error
    plant(work)
    for _ in range(2):
        sweep()
        assert (len(filing.waiting()), len(held(work))) == (2, 1)
    assert [len(file_all()), len(file_all())] == [2, 1]


def test_only_so_much_of_an_outbox_is_read_but_all_of_the_queue(work, skill, monkeypatch):
    for days in range(3):
        plant(work, str(days), date=ago(days))
    monkeypatch.setattr(outbox, "_MOST_LISTED", 2)
    assert len(reasons()) == 2
    sweep()
    assert [str(record.save.date) for record in file_all()] == [ago(2), ago(1), ago(0)]


def test_an_outbox_that_cannot_be_emptied_is_not_taken(work, skill, monkeypatch):
    hold(skill)
    monkeypatch.setattr(os, "access", lambda path, mode: False)  # root may write anywhere
    sweep()
    assert (len(held(work)), outbox.queue().exists()) == (1, False)


def test_with_nothing_waiting_no_queue_is_made(work, home, skill):
    write(work / outbox.FOLDER / ".gitignore", "*\n")
    assert (file_all(), outbox.queue().exists()) == ([], False)


def test_a_save_that_is_too_large_to_read_back_is_not_held(work, skill):
    entry = append(skill, "Old.")
    with sandbox(work):
        assert "16 KB" in run("mark", skill, "--helped", *[entry] * 400, code=1).stderr


def test_a_verb_finds_an_outbox_anywhere_in_the_repository(repo, work, skill, monkeypatch):
    write(work / ".gitignore", "build\n")
    Repo(work / "vendor/lib")
    places = ["a/b/c/d/e/f", "build/out/debug", "vendor/lib", "web/node_modules/x"]
    for name in places:
        (work / name).mkdir(parents=True, exist_ok=True)
        monkeypatch.chdir(work / name)
        with sandbox(Path.cwd(), work / "web"):
            append(skill, f"From {name} too.")
    monkeypatch.chdir(skill)
    assert len(reasons()) == len(report("tidy", skill, "--apply")["filed"]) == len(places)


def test_the_hook_searches_below_a_runs_start_while_it_has_time(repo, work, home, monkeypatch):
    near = [plant(work / name).parent for name in ("a", ".")]
    below = plant(work / "a/b").parent
    plant(work / "z")
    plant(work / "a/node_modules/x")
    (work / "a/link").symlink_to(plant(home / "notes").parents[1])
    assert outbox_search.of_run(work / "a", work / "a") == [*near, below]
    assert outbox_search.in_workspaces(home) == []
    monkeypatch.setattr(outbox_search, "_SECONDS_FROM_A_ROOT", 0)
    assert outbox_search.of_run(work, work / "a") == near[::-1]


def test_forgetting_erases_the_same_words_from_saves_that_wait(work, home, skill):
    entry = append(skill, "Acme pays late.", days=9)
    hold(skill, "Acme pays late.", "--date", ago(1))
    sweep()
    hold(skill, "Acme pays late.")
    hold(skill)
    plant(work, "marks", marks=[{"kind": "helped", "ids": [append(skill, "Kept.")]}])
    run("review", skill, "--forget", entry)
    assert b"Acme" not in b"".join({**snapshot(work), **snapshot(home)}.values())
    plant(work, text="Acme pays late.")  # as when the decision came from another machine
    for listing in (("candidates",), ("review", skill), ("archive", skill)):
        done = run(*listing)
        assert "Embed fonts." in done.stdout + done.stderr
        assert "Acme" not in done.stdout + done.stderr
    assert {record.save.text for record in file_all()} == {"Embed fonts.", None}
    assert held(work) == outbox.records(outbox.queue()) == []


def test_a_queue_that_cannot_be_written_stops_no_verb_and_loses_nothing(work, home, skill):
    hold(skill)
    write(outbox.queue(), "")
    assert "were not filed" in run("tidy", skill, "--apply").stderr
    assert len(held(work)) == 1


def test_the_queue_is_private_and_hidden_from_git(work, home, skill):
    dotfiles = Repo(home)
    dotfiles.commit()
    hold(skill)
    sweep()
    assert [file.stat().st_mode & 0o077 for file in outbox.records(outbox.queue())] == [0]
    assert dotfiles.git("status", "--porcelain") == ""


def test_several_filers_at_once_file_each_save_once(work, skill):
    texts = [text for _, text in unrelated(6)]
    for text in texts:
        hold(skill, text)
    tidying = command("tidy", skill, "--apply", "--json")
    filers = [subprocess.Popen(tidying, stdout=subprocess.PIPE) for _ in range(3)]
    reports = [json.loads(filer.communicate()[0]) for filer in filers]
    assert sorted(save["text"] for done in reports for save in done["filed"]) == sorted(texts)
    assert [read(skill / "learnings.md").count(text) for text in texts] == [1] * 6
    assert reasons() == []


@pytest.mark.parametrize("nth", [1, 2, 3, 4])
def test_a_kill_before_a_record_is_deleted_files_nothing_twice(work, skill, nth):
    entry = append(skill, "Old.")
    hold(skill)
    with sandbox(work):
        run("mark", skill, "--helped", entry)
    program = (
        f"import os, sys; sys.path.insert(0, {str(SCRIPTS)!r})\n"
        "from learnings_loop.storage import outbox\n"
        f"real, left = outbox.remove, iter(range({nth - 1}))\n"
        "outbox.remove = lambda f: os.kill(os.getpid(), 9) if next(left, -1) < 0 else real(f)\n"
        "from learnings_loop.cli import main; main()"
    )
    killed = subprocess.run([sys.executable, "-c", program, "tidy", skill, "--apply"])
    assert killed.returncode == -signal.SIGKILL
    file_all()
    assert read(skill / "learnings.md").count("Embed fonts.") == 1
    assert (len(os.listdir(skill / "learnings.marks")), reasons()) == (1, [])


def test_a_save_stays_with_its_clone_when_another_takes_its_worktrees_path(repo, work, tmp_path):
    other, tree = Repo(tmp_path / "other"), tmp_path / "review"
    for clone in (repo, other):
        clone.commit()
    repo.git("worktree", "add", tree)
    os.chdir(tree)
    hold("project")
    os.chdir(work)
    assert f"held in {tree}" in run("tidy", "project", "--apply").stdout  # with no hook
    repo.git("worktree", "remove", tree)
    other.git("worktree", "add", tree)
    os.chdir(tree)
    run("tidy", "project", "--apply")
    assert recalled("project") == []
    os.chdir(work)
    run("tidy", "project", "--apply")
    assert recalled("project") == ["Embed fonts."]


def test_a_save_for_a_plugins_skill_outlives_its_update(repo, home):
    cache = home / ".claude/plugins/cache/market/tools"
    hold(make_skill(cache / "1.0/skills/pdf"))
    (cache / "1.0").rename(cache / "1.1")
    run("tidy", cache / "1.1/skills/pdf", "--apply")
    assert recalled(cache / "1.1/skills/pdf") == ["Embed fonts."]


def test_a_save_whose_repository_was_renamed_is_still_shown(repo, work):
    hold("project")
    sweep()
    os.chdir(work.rename(work.with_name("renamed")))
    assert "append it where it belongs" in run("tidy", "project").stdout
