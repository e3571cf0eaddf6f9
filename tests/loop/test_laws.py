"""Three clones append, mark, decide, archive, tidy and merge, in a seeded random order."""

import itertools
import os
import random
import re
import shutil
from contextlib import suppress
from datetime import date, timedelta
from pathlib import Path

import pytest

from learnings_loop.base.errors import Refusal
from learnings_loop.loop import archive, review, tidy
from learnings_loop.loop.append import Request as Append
from learnings_loop.loop.append import append
from learnings_loop.loop.gather import gather
from learnings_loop.loop.mark import mark
from learnings_loop.loop.recall import recall
from learnings_loop.model.choices import Request
from learnings_loop.model.resolve import resolve
from learnings_loop.skills.home import Home
from learnings_loop.storage import sections, writing
from learnings_loop.storage.entry import Link
from learnings_loop.storage.memory import read
from learnings_loop.storage.merge import merge
from tests.support import make_skill, snapshot, write

TEXTS = [
    *(f"Stream files {word} 5 MB." for word in ("under", "over")),
    *(f"Delete a branch with `git branch {flag}`." for flag in ("-d", "-D")),
    *("Quote paths in scripts.", "Always quote the paths in scripts.", "Quote paths in scripts"),
    *(f"Fact {word}." for word in "alpha bravo charlie delta echo".split()),
]
SEEDS = int(os.environ.get("LAW_SEEDS", "8"))


def state(skill):
    """What a person could observe, with no trace of file order."""
    lessons = resolve(read(skill))
    return {
        (
            lesson.state,
            frozenset(entry.identity for entry in lesson.sightings),
            frozenset(entry.words for entry in lesson.lines),
            lesson.is_disputed,
            frozenset(lesson.helped),
        )
        for lesson in lessons
        if lesson.sightings or lesson.lines
    }


def approved(skill):
    return {words for row in state(skill) if row[0] == "approved" for words in row[2]}


def proposed(skill, today):
    [inbox] = gather([read(skill)], today)
    return sorted(proposal.id for proposal in inbox.proposals)


def merged(base, ours, theirs):
    """Two trees as git merges them: by the driver where both changed a file."""
    tree = {}
    for name in {*ours, *theirs}:
        old, a, b = (side.get(name) for side in (base, ours, theirs))
        if len({a, b, old}) < 3:
            data = b if a == old else a
        else:
            assert "marks" not in name, "marks must merge with no driver"
            texts = ((one or b"").decode() for one in (old, a, b))
            data = merge(Path(name), *texts).encode()
        if data is not None:
            tree[name] = data
    return tree


def checkout(skill, tree):
    shutil.rmtree(skill.folder, ignore_errors=True)
    for name, data in tree.items():
        write(skill.folder / name, data)
    return skill


class Team:
    def __init__(self, work, seed):
        self.rng, self.today, self.work = random.Random(seed), date(2026, 1, 1), work
        self.clones = [Home.at(make_skill(work / name / "s")) for name in "abc"]
        self.hub = snapshot(self.clones[0].folder)
        self.bases = dict.fromkeys(self.clones, self.hub)
        self.written, self.decided = set(), 0

    def keys(self, skill, count=1):
        keys = sorted(key for key, one in resolve(read(skill)).by_key.items() if one.sightings)
        return self.rng.sample(keys, count) if len(keys) >= count else None

    def append(self, skill):
        kind, target = self.rng.choice(["confirms", "conflicts", "supersedes"]), self.keys(skill)
        link = Link(kind, target[0]) if target and self.rng.random() < 0.4 else None
        request = Append(self.rng.choice(TEXTS), self.rng.choice(sections.ALL[:3]), link=link)
        self.written.add(append(skill, request, self.today).entry.identity)

    def mark(self, skill):
        kind = self.rng.choice(["helped", "helped", "wrong", "same", "conflict"])
        before = {row[:3] for row in state(skill) if row[0] != "superseded"}
        if keys := self.keys(skill, 2 if kind in ("same", "conflict") else 1):
            with suppress(Refusal):
                mark(skill, [(kind, keys)], self.today)
        assert {row[:3] for row in state(skill)} >= before

    def archive(self, skill):
        before = state(skill)
        cut = self.today if self.rng.random() < 0.3 else None
        writing.write(archive.plan(resolve(read(skill)), self.today, cut)[0])
        assert state(skill) == before

    def tidy(self, skill):
        before, raw = state(skill), skill.file("learnings.md")
        if raw.exists():
            write(raw, raw.read_text().replace("\n- [", "\n* [", 1))
        writing.write(tidy.plan(resolve(read(skill)), self.today))
        assert state(skill) == before

    def decide(self, skill):
        action = self.rng.choice(["approve"] * 4 + ["reject", "retire", "dismiss", "move", "join"])
        if not (keys := self.keys(skill, 2 if action == "join" else 1)):
            return
        text = f"Joined {self.rng.randrange(99)}." if action == "join" else None
        request = Request("approve" if text else action, tuple(keys), text)
        to = Home.at(make_skill(skill.folder.with_name("other"))) if action == "move" else None
        before, files = (state(skill), proposed(skill, self.today)), snapshot(skill.folder)
        try:
            done = review.apply([skill], [request], self.today, to)
        except Refusal as refusal:
            assert re.search("is unsettled|which this call decides|has this as", str(refusal))
            assert snapshot(skill.folder) == files
            return
        self.decided += done.call is not None
        if request.action == "approve":
            assert resolve(read(skill)).find(keys[0]).state == "approved"
        if done.call and (to or self.rng.random() < 0.4):
            review.undo([skill], None, self.today)
            assert (state(skill), proposed(skill, self.today)) == before
            assert not (to and state(to))

    def merge(self, skill):
        ours = snapshot(skill.folder)
        sides = [checkout(Home.at(self.work / "x/s"), self.hub), skill]
        before = [resolve(read(side)) for side in sides]
        mirrored = checkout(sides[0], merged(self.bases[skill], self.hub, ours))
        self.hub = self.bases[skill] = merged(self.bases[skill], ours, self.hub)
        checkout(skill, self.hub)
        assert state(skill) == state(mirrored)
        after = resolve(read(skill))
        for side in before:  # what one side approved stays so, unless the other decided on it
            known = {decision.id for decision in side.memory.decisions}
            for lesson in (one for one in side if one.state == "approved"):
                now = after.by_key[lesson.wording.key]
                assert now.state == "approved" or any(d.id not in known for d in now.decisions)

    def check(self, skill):
        served = recall([resolve(read(skill))], budget=10**6)
        assert approved(skill) <= {e.words for item in served.items for e in item.lesson.entries}
        assert {item.lesson.state for item in served.items} <= {"approved", "unreviewed"}


@pytest.mark.parametrize("seed", range(SEEDS))
def test_no_lesson_is_lost_or_hidden_every_decision_undoes_and_merge_order_is_no_matter(
    work, seed, monkeypatch
):
    monkeypatch.setattr(os, "fsync", lambda _: None)  # only slow, here
    team = Team(work, seed)
    verbs = ["append"] * 4 + ["decide"] * 4 + ["mark"] * 2 + ["merge"] * 2 + ["archive", "tidy"]
    for _ in range(60):
        skill = team.rng.choice(team.clones)
        team.today += timedelta(days=team.rng.choice([0, 0, 1, 12]))
        getattr(team, team.rng.choice(verbs))(skill)
        team.check(skill)
    assert team.decided > 3
    outcomes = []
    for order in list(itertools.permutations(team.clones))[::2]:
        tree = team.hub
        for skill in order:
            tree = merged(team.bases[skill], tree, snapshot(skill.folder))
        outcomes.append(state(checkout(Home.at(work / "x/s"), tree)))
    assert outcomes[0] == outcomes[1] == outcomes[2]
    assert {one for _, sightings, *_ in outcomes[0] for one in sightings} == team.written
