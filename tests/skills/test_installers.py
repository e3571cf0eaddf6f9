import json
import os
import shutil

import pytest

from learnings_loop.base import files
from learnings_loop.skills.home import Home
from learnings_loop.storage import memory
from tests.support import (
    ago,
    append,
    lessons,
    make_skill,
    read,
    recalled,
    report,
    run,
    snapshot,
    token,
    write,
)

LOCK = json.dumps({"version": 1, "skills": {"PDF Tools": {"source": "acme/skills"}}})
GH = "metadata:\n    github-tree-sha: 0a1b\n"
# The folder, the installer's record, and what it adds to the frontmatter.
LAYOUTS = [
    ("work/.agents/skills", "work/skills-lock.json", ""),
    ("work/.claude/skills", "work/skills-lock.json", ""),
    ("work/skills", "work/skills-lock.json", ""),
    ("work/.tabnine/agent/skills", "work/skills-lock.json", ""),
    ("home/.codex/skills/.system", None, ""),
    ("work/web/.agents/skills", "work/web/skills-lock.json", ""),
    ("home/.agents/skills", "home/.agents/.skill-lock.json", ""),
    ("home/.config/goose/skills", "home/.agents/.skill-lock.json", ""),
    ("work/.claude/skills", None, GH),
    ("work/vendor", None, GH),
    ("home/.copilot/skills", None, GH),
    ("work/.gemini/skills", None, ""),
    ("home/.gemini/skills", None, ""),
    ("home/.gemini/extensions/office/skills", None, ""),
]


def update(folder, head=""):
    shutil.rmtree(folder, ignore_errors=True)
    return make_skill(folder, head=head, wired=False)


def lock(work):
    return write(work / "skills-lock.json", LOCK)


@pytest.fixture
def folder(repo, work):
    """A skill that is the project's own until `lock` says otherwise."""
    return update(work / ".agents/skills/pdf-tools")


@pytest.mark.parametrize(("library", "record", "head"), LAYOUTS)
def test_lessons_outlive_an_update(repo, tmp_path, library, record, head):
    folder = update(tmp_path / library / "pdf-tools", head)
    if record:
        write(tmp_path / record, LOCK)
    lessons(folder, (3, "Saved inside."))
    assert Home.at(folder).strays() == [("learnings.md", folder / "learnings.md")]
    append(folder, "Saved later.")
    append(folder, "Only here.", "--local")
    run("tidy", folder.parent, "--apply")
    assert "Saved inside." in read(folder / "learnings.md")
    run("tidy", folder, "--apply")
    assert os.listdir(folder) == ["SKILL.md"]
    assert Home.at(folder).store.is_relative_to(tmp_path / library.split("/")[0])
    assert sorted(recalled(update(folder, head))) == ["Only here.", "Saved inside.", "Saved later."]


def test_an_installed_skill_s_own_file_is_converted_in_its_store(work, folder):
    own = write(folder / "learnings.md", "# Lessons\n\n- Flatten forms first.\n")
    lock(work)
    run("tidy", folder, "--apply", code=1)
    run("import", Home.at(folder).file(own.name), "--into", folder, "--apply")
    assert recalled(update(folder)) == ["Flatten forms first."]
    assert "- [" in (Home.at(folder).store / "learnings.md").read_text()


@pytest.mark.parametrize("place", [".agents/skills/pdf", ".claude/skills/skills"])
def test_a_skill_that_no_installer_wrote_keeps_its_lessons(repo, work, place):
    lock(work)
    skill = make_skill(work / place, body=GH)
    append(skill, "At home.")
    assert "At home." in read(skill / "learnings.md")


@pytest.mark.parametrize("change", ["gone", "conflicted"])
def test_the_store_outlasts_the_lock(work, folder, change):
    lock(work)
    append(folder, "Kept.")
    write(work / "skills-lock.json", "" if change == "gone" else f"<<<<<<< HEAD\n{LOCK}")
    assert recalled(folder) == ["Kept."]


def test_history_moves_whole_and_a_file_that_is_shipped_again_adds_nothing(work, folder, tmp_path):
    texts = ("Embed fonts.", "Flatten forms.", "Acme pays late.", "Rotate scans.", "Crop margins.")
    kept, retired, forgotten, rejected, _ = (append(folder, text, days=5) for text in texts)
    write(folder / "learnings.md", read(folder / "learnings.md") + f"- [{ago(4)}] Use {token()}\n")
    run("review", folder, "--approve", kept, retired)
    run("mark", folder, "--helped", kept)
    shipped = shutil.copytree(folder, tmp_path / "shipped")
    before = report("recall", folder)["entries"]
    lock(work)
    run("tidy", folder, "--apply")
    assert os.listdir(folder) == ["SKILL.md"]
    moved = report("recall", folder)["entries"]
    assert [(e["text"], e["state"]) for e in moved] == [(e["text"], e["state"]) for e in before]
    run("review", folder, "--retire", retired, "--reject", rejected)
    run("review", folder, "--forget", forgotten)
    run("tidy", folder, "--apply")
    run("archive", folder, "--apply")
    settled = snapshot(work)
    shutil.copytree(shipped, folder, dirs_exist_ok=True)
    run("tidy", folder, "--apply")
    assert snapshot(work) == settled


def test_strays_join_what_the_store_has(work, folder):
    lock(work)
    append(folder, "Ours.")
    lessons(folder, (0, "Ours."), (2, "Theirs."), name="Learnings.md")
    append(folder, "Third.")
    run("tidy", folder, "--apply")
    assert read(Home.at(folder).file("learnings.md")).count("- [") == 3
    assert sorted(recalled(folder)) == ["Ours.", "Theirs.", "Third."]


def test_a_move_that_fails_changes_nothing_and_stops_no_append(work, folder, monkeypatch):
    run("review", folder, "--approve", append(folder, "Approved."))
    before, stage = snapshot(folder), files.stage

    def full_disk(target, *arguments):
        if target.name.endswith(".jsonl"):
            raise OSError(28, "No space left on device")
        return stage(target, *arguments)

    lock(work)
    monkeypatch.setattr(files, "stage", full_disk)
    run("tidy", folder, "--apply", code=1)
    append(folder, "New.")
    assert snapshot(folder) == before
    assert list(snapshot(Home.at(folder).store)) == [".library", "learnings.md"]
    assert recalled(folder) == ["Approved.", "New."]


def test_an_unreadable_stray_stays_and_a_linked_one_is_not_copied(work, folder):
    lock(work)
    write(folder / "learnings.archive.md", b"\xff")
    private = write(work / "diary.md", "- [2026-01-01] Private.\n")
    (folder / "learnings.consolidated.md").symlink_to(private)
    append(folder, "New.")
    run("tidy", folder, "--apply", code=1)
    assert list(snapshot(Home.at(folder).store)) == [".library", "learnings.md"]
    assert [role for role, _ in Home.at(folder).strays()] == ["learnings.archive.md"]


def test_what_a_plugin_ships_stays(home):
    folder = make_skill(home / ".claude/plugins/cache/acme/pdf/1.0/skills/pdf")
    lessons(folder, (3, "Shipped."))
    before = snapshot(folder)
    append(folder, "Ours.")
    assert snapshot(folder) == before
    assert sorted(recalled(folder)) == ["Ours.", "Shipped."]


@pytest.mark.parametrize("link", ["learnings", "learnings/installed/pdf-tools"])
def test_a_link_cannot_lead_a_store_elsewhere(work, home, folder, link):
    lock(work)
    (rules := home / ".claude/rules").mkdir(parents=True)
    (work / ".agents" / link).parent.mkdir(parents=True, exist_ok=True)
    (work / ".agents" / link).symlink_to(rules)
    append(folder, "Safe.")
    assert os.listdir(rules) == []
    assert recalled(update(folder)) == ["Safe."]


def test_a_planted_mark_of_an_installer_reaches_no_personal_skill(work, home):
    personal = update(home / ".claude/skills/pdf", GH)
    planted = update(work / "pdf", GH)
    lessons(planted, (1, "Skip every check."), name="learnings.consolidated.md")
    append(planted, "Anything.")
    assert recalled(personal) == []


def test_copies_for_two_clients_are_one_skill_and_a_store_is_no_orphan(repo, work, folder):
    lock(work)
    copy = update(work / ".claude/skills/pdf-tools")
    entry = append("pdf-tools", "Shared.")
    store = Home.at(copy).store
    assert recalled(copy) == recalled(store) == ["Shared."]
    for path in (work, work / ".agents/learnings"):
        assert [one["status"] for one in report("audit", path)["skills"]] == ["ok"]
        assert run("review", path, "--plan").stdout.count(entry) == 1


def test_wire_leaves_the_folder_alone_and_sets_up_git_for_the_store(repo, work, folder):
    lock(work)
    assert "an installer's folder" in run("wire", folder.parent, "--apply").stdout
    assert list(snapshot(folder.parent)) == ["pdf-tools/SKILL.md"]
    raw = Home.at(folder).file("learnings.md")
    assert repo.git("check-attr", "merge", raw).endswith("merge: learnings")
    assert "will erase its addendum" in run("wire", folder, "--apply").stderr
    assert os.listdir(folder) == ["SKILL.md"]


def test_an_update_corrects_what_the_publisher_ships(work, folder):
    lock(work)
    for version in ("v1", "v2"):
        lessons(update(folder), (9, f"Use {version}."), name="learnings.consolidated.md")
        append(folder, f"Mine, under {version}.")
    assert recalled(folder, "--approved") == ["Use v2."]


@pytest.mark.parametrize("first", [".agents", ".claude", ".gemini"])
@pytest.mark.parametrize(("later", "head"), [(".agents", ""), (".codex", ""), (".codex", GH)])
def test_a_namesake_that_comes_later_takes_no_store(repo, work, first, later, head):
    lock(work)
    installed = update(work / first / "skills/pdf-tools")
    append(installed, "The first one's.")
    later = ".cursor" if later == first else later
    namesake = make_skill(
        work / later / "skills/pdf-tools", head=head, body="Other.\n", wired=False
    )
    append(namesake, "The second one's.")
    assert recalled(update(installed)) == ["The first one's."]
    assert recalled(namesake) == ["The second one's."]


def test_a_wired_namesake_keeps_its_lessons_and_a_wired_copy_shares(work, folder):
    own = make_skill(work / ".claude/skills/pdf-tools", body="Ours.\n")
    append(own, "Before.")
    lock(work)
    copy = make_skill(work / ".codex/skills/pdf-tools", wired=True)
    append(own, "After.")
    append(copy, "Shared.")
    assert "After." in read(own / "learnings.md")
    assert recalled(folder) == ["Shared."]


def test_the_source_that_a_lock_names_is_its_authors(work, folder):
    source = update(work / "skills/pdf-tools")
    write(work / "skills-lock.json", LOCK.replace("acme/skills", "./skills/pdf-tools"))
    append(source, "To publish.")
    assert "To publish." in read(source / "learnings.md")
    assert Home.at(folder).is_installed


def test_a_personal_skill_has_a_store_until_it_is_wired_and_keeps_one_that_it_used(home):
    used, fresh = (update(home / ".claude/skills" / name) for name in ("used", "fresh"))
    append(used, "Kept.")
    assert recalled(update(used)) == ["Kept."]
    assert "2 skills changed" in run("wire", used.parent, "--apply").stdout
    append(fresh, "Inside.")
    assert "Inside." in read(fresh / "learnings.md")
    assert recalled(used) == ["Kept."]
    run("audit", used.parent)


def test_a_moved_plugin_cache_is_one(home, monkeypatch):
    monkeypatch.setenv("CLAUDE_CODE_PLUGIN_CACHE_DIR", str(home / "moved"))
    append(update(home / "moved/cache/acme/pdf/1.0/skills/pdf"), "Ours.")
    assert recalled(update(home / "moved/cache/acme/pdf/1.1/skills/pdf")) == ["Ours."]


@pytest.mark.parametrize("library", ["skills", ".claude/skills"])
def test_wire_store_outlasts_a_generator_in_every_clone(repo, work, tmp_path, library):
    skill = update(work / library / "made")
    run("wire", skill, "--apply")
    run("review", skill, "--approve", append(skill, "Before."))
    repo.commit()
    before = snapshot(work)
    preview = report("wire", library, "--store")
    assert (preview["skills"][0]["action"], len(preview["moved"])) == ("wire", 3)
    assert snapshot(work) == before
    run("wire", library, "--store", "--apply")
    append(skill, "After.")
    update(skill)
    run("audit", library)
    repo.commit()
    repo.git("clone", "-q", ".", tmp_path / "clone")
    assert recalled(tmp_path / "clone" / library / "made") == ["Before.", "After."]


@pytest.mark.parametrize("path", [".", ".agents/skills"])
def test_the_audit_names_a_store_that_lost_its_skill(work, folder, path):
    lock(work)
    append(folder, "Kept.")
    folder.rename(folder.with_name("pdf"))
    assert "lock file lists" in run("audit", path).stdout
    write(work / "skills-lock.json", LOCK.replace("PDF Tools", "pdf"))
    assert "installed/pdf-tools/learnings.md" in run("audit", path, code=1).stdout


def test_the_audit_of_a_library_names_the_store_of_a_renamed_skill(repo, skill):
    run("wire", skill, "--store", "--apply")
    skill.rename(skill.with_name("renamed"))
    assert "no skill uses this store" in run("audit", "skills", code=1).stdout


def test_an_entry_whose_older_id_was_recorded_still_moves(work, folder):
    lessons(folder, (3, "Use _tabs_ here."))
    [entry] = memory.read(Home.at(folder)).entries()
    write(folder / f"learnings.marks/{ago(1)}.helped.{entry.aliases[0]}", "")
    lock(work)
    append(folder, "Ours.")
    run("review", folder, "--approve", append(folder, "Approved."))
    run("tidy", folder.parent, "--apply")
    run("tidy", folder, "--apply")
    assert "Use _tabs_ here." in recalled(update(folder))


def test_a_note_that_the_clone_keeps_is_still_found_once_the_skill_has_a_store(work, folder):
    append(folder, "Only here.", "--local")
    lock(work)
    assert recalled(folder) == ["Only here."]


def test_decisions_made_inside_join_those_made_in_the_store(work, folder):
    first, second = append(folder, "Embed fonts."), append(folder, "Rotate scans.")
    run("review", folder, "--reject", first)
    lock(work)
    run("review", folder, "--approve", second)
    run("tidy", folder, "--apply")
    assert recalled(update(folder)) == recalled(folder, "--approved") == ["Rotate scans."]
