"""Two clones live through an ordinary month of git and editors, in a seeded random order.

The laws are checked against the files themselves, with none of the model's help.
"""

import json
import os
import random
import re
import subprocess

import pytest

from tests.support import Repo, append, make_skill, read, report, run, unrelated, write

SEEDS = int(os.environ.get("LAW_SEEDS", "4"))
FORMS = ("Pass *{}* on.", "Read https://example.com/{} first.", "Skip {}_* files.", "Try `{}`.")
RESPELLINGS = [  # what formatters do
    (r"\*(\w+)\*", r"_\1_"),
    (r" (https://\S+) ", r" <\1> "),
    (r"(\w)_\* ", r"\1\\_\\* "),
    (r"(?m)^- (\[.{10}\] \w+) ", r"* \1\n  "),
]


class Clone:
    def __init__(self, repo, team):
        self.repo, self.team, self.rng = repo, team, team.rng
        self.skill = repo.root / "skills/s"

    def file(self, name):
        path = self.skill / f"learnings{name}"
        return read(path) if path.exists() else ""

    def present(self):
        """The id and the one rare word of each lesson that is still in this clone's raw files."""
        text = self.file(".md") + self.file(".archive.md")
        return [(lesson, word) for lesson, word in self.team.words.items() if word in text]

    def standing(self, lesson):
        """The verdicts in the file that name the lesson, and that no other decision replaces."""
        records = list(map(json.loads, self.file(".reviews.jsonl").splitlines()))
        undos = [record for record in records if record["action"] == "undo"]
        undone = {name for undo in undos for name in undo["replaces"]}
        counted = [record for record in records if record["id"] not in undone]
        replaced = {name for record in counted for name in record.get("replaces", ())}
        return {
            record["action"]
            for record in counted
            if record["id"] not in replaced and record["action"] != "undo"
            if any(key.startswith(lesson) for key in record["entries"])
        }

    def check(self):
        served = report("recall", self.skill)["entries"]
        recalled = " ".join(entry["text"] for entry in served)
        plan = run("review", self.skill, "--plan").stdout
        for lesson, word in self.present():
            is_turned_down = not self.standing(lesson).isdisjoint({"reject", "retire"})
            assert word in recalled or is_turned_down or f" {lesson} " in plan, word
            assert not (is_turned_down and word in recalled), word
            assert [entry["id"] for entry in served if word in entry["text"]] in ([], [lesson])
            self.team.turned_down += is_turned_down

    def try_git(self, *arguments):
        done = subprocess.run(["git", *arguments], cwd=self.repo.root, capture_output=True)
        return done.returncode == 0

    def append(self):
        word = self.team.unused.pop()
        text = self.rng.choice(FORMS).format(word)
        self.team.words[append(self.skill, text, days=self.rng.randrange(9))] = word

    def mark(self):
        for lesson, _ in self.present()[-2:]:
            run("mark", self.skill, "--helped", lesson)

    def decide(self):
        for lesson, word in self.rng.sample(self.present(), 1) if self.present() else ():
            flag = self.rng.choice(["--approve", "--approve", "--reject", "--retire"])
            run("review", self.skill, flag, lesson)  # never refused
            served = report("recall", self.skill, "--approved")["entries"]
            assert any(word in entry["text"] for entry in served) == (flag == "--approve")

    def upkeep(self):
        run("archive", self.skill, "--apply")
        run("tidy", self.skill, "--apply")

    def edit_a_line(self):
        text = self.file(".consolidated.md")
        for line in re.findall(r"(?m)^- \[.*\(id .*\n", text)[-1:]:
            edited = self.rng.choice(["", line.replace(" (id ", " Really. (id ")])
            write(self.skill / "learnings.consolidated.md", text.replace(line, edited))

    def format(self):
        pattern, replacement = self.rng.choice(RESPELLINGS)
        for path in self.skill.glob("learnings*.md"):
            write(path, re.sub(pattern, replacement, read(path)))

    def add_a_heading(self):
        text = self.file(".md")
        if text and "###" not in text:
            write(self.skill / "learnings.md", text.replace("Avoid\n", "Avoid\n\n### Auth\n"))

    def commit(self):
        self.repo.commit()

    def commit_tracked(self):
        self.repo.git("commit", "-a", "--allow-empty", "-m", "Only what git tracks")

    def restore(self):
        name = self.rng.choice([".", "learnings.consolidated.md", "learnings.reviews.jsonl"])
        self.repo.git("restore", self.skill / name)

    def revert(self):
        self.commit()
        if not self.try_git("revert", "--no-edit", "HEAD"):
            self.repo.git("reset", "--hard")

    def pull(self):
        self.commit()
        [other] = [clone for clone in self.team.clones if clone is not self]
        self.repo.git("fetch", other.repo.root, "main")
        self.repo.git("merge", self.rng.choice(["--squash", "--no-edit"]), "FETCH_HEAD")
        self.commit()


class Team:
    def __init__(self, work, seed):
        self.rng, self.words, self.turned_down = random.Random(seed), {}, 0
        self.unused = [text.split()[0] for _, text in unrelated(60)]
        first = Repo(work / "a")
        run("wire", make_skill(first.root / "skills/s"), "--apply")
        first.commit()
        first.git("clone", "-q", ".", work / "b")
        run("wire", work / "b/skills", "--apply")
        self.clones = [Clone(first, self), Clone(Repo(work / "b"), self)]


@pytest.mark.parametrize("seed", range(SEEDS))
def test_each_lesson_is_recalled_decided_or_in_the_inbox_and_no_rejected_one_is_recalled(
    work, seed, monkeypatch
):
    monkeypatch.setattr(os, "fsync", lambda _: None)  # only slow, here
    team = Team(work, seed)
    steps = ["append"] * 3 + ["decide"] * 5 + ["format", "edit_a_line", "pull"] * 2
    steps += ["mark", "upkeep", "add_a_heading", "commit", "commit_tracked", "restore", "revert"]
    for clone in team.clones * 3:
        clone.append()
    for _ in range(2):
        for step in team.rng.sample(steps, len(steps)):
            clone = team.rng.choice(team.clones)
            getattr(clone, step)()
            clone.check()
    assert team.turned_down
