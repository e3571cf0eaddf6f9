"""A team's quarter of pull requests, with real git and real commands, merged as GitHub merges.

Three people open 36 pull requests of work and 11 of weekly review. In each of the first kind, an
agent runs once or twice: it recalls one home's lessons, marks some and may append one. A second
experiment lets three branches append to one section of 30 lessons. The same seed gives the same
schedule and lessons to any release.
"""

import argparse
import json
import os
import random
import statistics
import subprocess
import sys
import tempfile
from datetime import date, timedelta
from pathlib import Path
from typing import NamedTuple

FIRST_MONDAY = date(2026, 1, 5)  # ids depend on dates, so the quarter is a fixed one
WORKING_DAYS, WORK_REQUESTS, REVIEWS = 65, 36, 11
SKILLS = ("skills/deploy", "skills/webhooks", "skills/imports")
SECTIONS = {"mistakes": 5, "domain": 3, "patterns": 2}  # with their weights


class Request(NamedTuple):
    number: int
    author: int
    kind: str  # "work" or "review"
    opened: int  # working days into the quarter
    merged: int


class Outcome(NamedTuple):
    request: Request
    files: int  # changed ones, besides code
    conflicts: list[str]


class Team:
    """A repository that stands for GitHub, and a clone of it for each of three people."""

    def __init__(self, toolkit, folder, rng):
        self.script, self.rng = toolkit / "scripts/learnings.py", rng
        self.hub = folder / "hub"
        self.clones = [folder / f"clone{number}" for number in range(3)]
        self.saved = []
        self.env = {"PATH": os.environ["PATH"], "HOME": str(folder), "GIT_CONFIG_NOSYSTEM": "1"}
        self.env["PYTHONPYCACHEPREFIX"] = str(folder.parent / "bytecode")
        (folder / ".gitconfig").write_text("[user]\nname = Test\nemail = test@example.invalid\n")
        self.git(folder, "init", "--initial-branch=main", "hub")
        # GitHub runs no driver that .gitattributes names, not even git's own `union`.
        (self.hub / ".git/info").mkdir(exist_ok=True)
        (self.hub / ".git/info/attributes").write_text("* merge=text\n")

    def call(self, folder, command, check=True):
        done = subprocess.run(command, cwd=folder, env=self.env, capture_output=True, text=True)
        if check and done.returncode:
            raise RuntimeError(f"{command} failed:\n{done.stdout}{done.stderr}")
        return done.stdout

    def git(self, folder, *arguments, check=True):
        return self.call(folder, ["git", *arguments], check)

    def learnings(self, folder, *arguments, check=True):
        return self.call(folder, [sys.executable, self.script, *arguments], check)

    def commit(self, folder):
        self.git(folder, "add", "--all")
        self.git(folder, "commit", "--allow-empty", "--message", "Change")

    def sentence(self):
        words = ("".join(self.rng.choices("bcdfgklmnprst", k=6)) for _ in range(5))
        return " ".join(words).capitalize() + "."

    def set_up(self, skills, lessons, sections):
        """Wire the homes, give each some lessons, and clone. The project's home is the first."""
        has_project = "personal" in self.learnings(self.hub, "import", "--help")
        project = "project" if has_project else "skills/project-notes"  # as people did before
        homes = [project, *skills]
        for home in homes:
            if home != "project":
                (self.hub / home).mkdir(parents=True)
                head = f"---\nname: {Path(home).name}\ndescription: Does one job.\n---\n"
                (self.hub / home / "SKILL.md").write_text(head)
            self.learnings(self.hub, "wire", home, "--apply")
            for section in sections:
                share = lessons * sections[section] // sum(sections.values())
                source = self.hub.parent / "lessons.md"
                source.write_text(
                    "".join(f"- [2025-12-01] {self.sentence()}\n" for _ in range(share))
                )
                self.learnings(
                    self.hub, "import", source, "--into", home, "--section", section, "--apply"
                )
        self.commit(self.hub)
        for clone in self.clones:
            self.git(self.hub, "clone", ".", clone)
        return homes

    def branch(self, request):
        clone = self.clones[request.author]
        self.git(clone, "fetch")
        self.git(clone, "checkout", "--no-track", "-b", f"pr{request.number}", "origin/main")
        return clone

    def push(self, clone):
        self.commit(clone)
        self.git(clone, "push", "origin", "HEAD")

    def append(self, clone, home, section, day):
        self.saved.append(text := self.sentence())
        self.learnings(clone, "append", home, "--section", section, "--text", text, "--date", day)

    def recall(self, clone, home):
        said = self.learnings(clone, "recall", home, "--budget", "99999", "--json")
        return sorted(json.loads(said)["entries"], key=lambda entry: entry["text"])

    def merge(self, request):
        """Merge a pull request. A conflict is counted, and then settled as its author would."""
        branch = f"pr{request.number}"
        changed = self.git(self.hub, "diff", "--name-only", "--no-renames", f"main...{branch}")
        self.git(self.hub, "merge", "--no-ff", "--no-commit", branch, check=False)
        conflicts = self.git(self.hub, "diff", "--name-only", "--diff-filter=U").splitlines()
        if conflicts:
            self.learnings(self.hub, "merge", "--resolve")
        self.git(self.hub, "commit", "--message", f"Merge {branch}")  # fails while one is left
        files = [name for name in changed.splitlines() if not name.endswith(".py")]
        return Outcome(request, len(files), conflicts)

    def check_nothing_is_lost(self):
        stored = "".join(path.read_text() for path in self.hub.rglob("learnings*.md"))
        if lost := [text for text in self.saved if text not in stored]:
            raise RuntimeError(f"{len(lost)} lessons were lost")


def schedule(rng):
    """Work stays open for one to five working days, and a review from Friday to Monday."""
    starts = sorted(rng.randrange(WORKING_DAYS - 5) for _ in range(WORK_REQUESTS))
    spans = [("work", day, day + rng.randint(1, 5)) for day in starts]
    spans += [("review", 5 * week + 9, 5 * week + 10) for week in range(REVIEWS)]
    spans.sort(key=lambda span: span[1])
    return [Request(number, number % 3, *span) for number, span in enumerate(spans, 1)]


def work(team, clone, homes, day):
    """Two thirds of real lessons belong to no skill, so two thirds of runs use the project's."""
    rng = team.rng
    for _ in range(rng.randint(1, 2)):
        home = homes[0] if rng.random() < 2 / 3 else rng.choice(homes[1:])
        recalled = team.recall(clone, home)
        if helped := rng.sample(recalled, min(rng.randint(0, 3), len(recalled))):
            ids = [entry["id"] for entry in helped]
            team.learnings(clone, "mark", home, "--helped", *ids, "--date", day)
        if rng.random() < 0.7:
            [section] = rng.choices(list(SECTIONS), list(SECTIONS.values()))
            team.append(clone, home, section, day)
    (clone / f"change{rng.getrandbits(32)}.py").write_text("pass\n")


def review(team, clone, homes):
    """Decide on up to three unreviewed lessons of each home, and tidy it."""
    for home in homes:
        unreviewed = [entry for entry in team.recall(clone, home) if not entry["approved"]]
        for entry in team.rng.sample(unreviewed, min(3, len(unreviewed))):
            action = "--approve" if team.rng.random() < 0.75 else "--reject"
            team.learnings(clone, "review", home, action, entry["id"])
        team.learnings(clone, "tidy", home, "--apply")


def quarter(team, lessons):
    requests = schedule(team.rng)
    homes = team.set_up(SKILLS, lessons, SECTIONS)
    outcomes = []
    for today in range(WORKING_DAYS):
        day = FIRST_MONDAY + timedelta(weeks=today // 5, days=today % 5)
        outcomes += [team.merge(request) for request in requests if request.merged == today]
        for request in (request for request in requests if request.opened == today):
            clone = team.branch(request)
            if request.kind == "work":
                work(team, clone, homes, str(day))
            else:
                review(team, clone, homes)
            team.push(clone)
    team.check_nothing_is_lost()
    return sorted(outcomes)


def three_branches(team, rounds):
    """Each round starts again from the same 30 lessons, with three new ones."""
    [home] = team.set_up((), 30, {"mistakes": 1})
    start = team.git(team.hub, "rev-parse", "HEAD").strip()
    outcomes = []
    for first in range(0, 3 * rounds, 3):
        requests = [Request(first + author, author, "work", 0, 1) for author in range(3)]
        for request in requests:
            clone = team.branch(request)
            team.append(clone, home, "mistakes", str(FIRST_MONDAY))
            team.push(clone)
        outcomes += map(team.merge, requests)
        team.check_nothing_is_lost()
        team.saved.clear()
        team.git(team.hub, "reset", "--hard", start)
    return outcomes


def summary(outcomes):
    conflicted = sum(bool(outcome.conflicts) for outcome in outcomes)
    files = [outcome.files for outcome in outcomes]
    return (
        f"{conflicted} of {len(outcomes)} conflicted ({conflicted / len(outcomes):.0%}); "
        f"files: median {statistics.median(files):g}, most {max(files)}"
    )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--toolkit", type=Path, default=Path(__file__).parents[2], metavar="FOLDER")
    parser.add_argument("--seeds", type=int, nargs="+", default=[1, 2, 3, 4, 5], metavar="N")
    parser.add_argument("--lessons", type=int, default=30, help="in each home at the start")
    parser.add_argument("--rounds", type=int, default=20, help="of three branches, for each seed")
    args = parser.parse_args()
    quarters, branches = [], []
    with tempfile.TemporaryDirectory() as temporary:

        def team(seed):
            folder = Path(tempfile.mkdtemp(dir=temporary))
            return Team(args.toolkit.resolve(), folder, random.Random(seed))

        for seed in args.seeds:
            quarters += (outcomes := quarter(team(seed), args.lessons))
            print(f"seed {seed}: {summary(outcomes)}")
            for request, files, conflicts in outcomes:
                said = f"conflict in {', '.join(conflicts)}" if conflicts else "merged"
                print(
                    f"  #{request.number:<2} {request.kind:<6} files: {files:<2} {said}", flush=True
                )
            if args.rounds:
                branches += three_branches(team(seed), args.rounds)
    for kind in ("work", "review"):
        print(f"{kind}: {summary([o for o in quarters if o.request.kind == kind])}")
    if branches:
        print(f"three branches: {summary(branches)}")


if __name__ == "__main__":
    main()
