import shutil
import subprocess
import sys

import pytest

from learnings_loop.loop.stale import Gone, gone
from tests.support import SCRIPTS, Repo, write


def ask(folder, text):
    return gone({folder: [text]}).get((folder, text))


def add(repo, *names):
    for name in names:
        write(repo.root / name, f"The content of {name}.\n" * 5)
    return repo.commit()[:9]


def remove(repo, *names):
    repo.git("--literal-pathspecs", "rm", "-rq", "--", *names)
    return repo.commit()[:9]


def test_paths_as_people_cite_them(repo, skill):
    own, odd = "skills/webhooks/scripts/sign.py", "app/[id]/naïve page.tsx"
    names = ["tools/run.sh", "build/out", "Makefile", ".env.ci", "both.md", own, odd]
    add(repo, *names, "skills/webhooks/both.md", "tools/kept.sh")
    commit = remove(repo, *names)
    cases = {
        **dict.fromkeys(
            [
                *("Run `tools/run.sh`.", "Run tools/run.sh.", "Run ./tools/run.sh, then wait"),
                *("(see tools/run.sh:12-20).", "`tools/run.sh:3:1`", "**tools/run.sh**!"),
                *("[it](tools/run.sh#L3)", "`sh tools/run.sh --all`", "tools/run.sh's flags"),
                *("--with=tools/run.sh", "../../tools/run.sh", f"{repo.root}/tools/run.sh"),
                "tools/kept.sh and/or tools/never.sh, tools/run.sh and `Makefile`",
            ],
            "tools/run.sh",
        ),
        **dict.fromkeys(["Clear build/ first.", "Clear `build`."], "build"),
        **dict.fromkeys(["Use scripts/sign.py::main", f"Use {own}"], own),
        **dict.fromkeys([f"Edit `{odd}`", f'Edit "{odd}:4".'], odd),
        "The Makefile lies.": "Makefile",
        "Load .env.ci.": ".env.ci",
    }
    quiet = [
        *("The build is slow.", "tools/never.sh", "`tools/`", "both.md", "tools/*.sh", "`..`"),
        *("https://example.invalid/tools/run.sh", "other/tools/run.sh", "/tools/run.sh"),
        *("`:(glob)**`", "`--output=x/y`", "`a/\0b`", "../../../x.md", "a/" * 5000),
    ]
    found = gone({skill: [*cases, *quiet]})
    assert found == {(skill, text): Gone(path, commit, "") for text, path in cases.items()}
    assert gone({skill: quiet}) == {}  # few enough to reach git as pathspecs
    assert ask(skill, f"`{odd}`") == Gone(odd, commit, "")


def test_a_rename_names_the_new_place(repo, skill):
    add(repo, "a.md", "lib/x.py", "lib/deep/y.py", "old/1", "old/2", "old/3")
    for old, new in (("a.md", "b\n.md"), ("lib", "src"), ("old/1", "src/1")):
        repo.git("mv", old, new)
    commit = remove(repo, "old")
    assert ask(skill, "a.md") == Gone("a.md", commit, "b\n.md")
    assert ask(skill, "lib/") == Gone("lib", commit, "")
    assert ask(skill, "lib/deep/y.py").renamed_to == "src/deep/y.py"
    assert ask(skill, "old/") == Gone("old", commit, "")


def test_a_path_that_came_back_is_not_gone(repo, skill):
    add(repo, "a.md")
    remove(repo, "a.md")
    write(repo.root / "a.md", "untracked")
    assert ask(skill, "a.md") is None
    add(repo, "a.md")
    (repo.root / "a.md").unlink()  # as in a sparse checkout
    assert ask(skill, "a.md") is None
    last = repo.commit()[:9]
    assert ask(skill, "a.md").commit == last


def test_a_merge_is_named_only_for_what_it_removed_itself(repo, skill):
    add(repo, "by-side.md", "by-merge.md")
    repo.git("checkout", "-qb", "unmerged")
    add(repo, "elsewhere.md")
    remove(repo, "elsewhere.md")
    repo.git("checkout", "-qb", "side", "main")
    side = remove(repo, "by-side.md")
    add(repo, "dropped.md")
    repo.git("checkout", "-q", "main")
    add(repo, "other.md")
    repo.git("merge", "-q", "--no-commit", "side")
    repo.git("rm", "-qf", "by-merge.md", "dropped.md")
    merge = repo.commit()[:9]
    found = gone({skill: ["by-side.md", "by-merge.md", "dropped.md", "elsewhere.md"]})
    commits = {one.path: one.commit for one in found.values()}
    assert commits == {"by-side.md": side, "by-merge.md": merge, "dropped.md": merge}


def test_a_shallow_clone_knows_what_it_holds(repo, skill, tmp_path):
    add(repo, "early.md", "late.md")
    remove(repo, "early.md")
    late = remove(repo, "late.md")
    repo.git("clone", "-q", "--depth=2", repo.root.as_uri(), tmp_path / "shallow")
    folder = tmp_path / "shallow/skills/webhooks"
    assert ask(folder, "early.md, late.md") == Gone("late.md", late, "")


def test_without_an_answer_from_git_nothing_is_gone(repo, skill, tmp_path, monkeypatch):
    assert ask(Repo(tmp_path / "unborn").root, "a.md") is None
    add(repo, "a.md")
    remove(repo, "a.md")
    assert ask(skill, "a.md")
    monkeypatch.setenv("GIT_TEST_ASSUME_DIFFERENT_OWNER", "1")
    assert ask(skill, "a.md") is None


def test_a_library_costs_four_calls(repo, monkeypatch):
    folders = [repo.root / f"skills/s{n}" for n in range(40)]
    add(repo, *(f"{folder}/{name}" for folder in folders for name in ("SKILL.md", "a.md")))
    remove(repo, *(folder / "a.md" for folder in folders))
    calls, real = [], subprocess.run
    monkeypatch.setattr(subprocess, "run", lambda *a, **k: calls.append(a) or real(*a, **k))
    assert len(gone({folder: ["Read a.md"] for folder in folders})) == 40
    assert len(calls) == 4


@pytest.mark.parametrize(("text", "in_git"), [("Read SKILL.md first.", True), ("a/b.md", False)])
def test_git_is_not_started_in_vain(repo, skill, text, in_git):
    if not in_git:
        shutil.rmtree(repo.root / ".git")
    program = (
        "import sys, pathlib; from learnings_loop.loop.stale import gone;"
        "print(gone({pathlib.Path(sys.argv[1]): [sys.argv[2]]}), 'subprocess' in sys.modules)"
    )
    command = [sys.executable, "-S", "-c", program, skill, text]
    assert subprocess.check_output(command, cwd=SCRIPTS, text=True) == "{} False\n"
