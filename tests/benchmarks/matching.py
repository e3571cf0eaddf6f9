"""Score the weekly proposals against model-labelled lessons, one file a skill.

PAIRS may name more sets of the same shape, separated as in PATH.
"""

import json
import os
from collections import Counter
from datetime import date, timedelta
from itertools import combinations
from pathlib import Path

from learnings_loop.matching.similarity import rank
from learnings_loop.model.proposals import propose
from learnings_loop.model.resolve import resolve
from learnings_loop.skills.home import Home
from learnings_loop.storage.memory import read

DATA = Path(__file__).parent / "data"
TUNED_ON = ("dev", "second", "third")  # the speed benchmarks draw their lessons from these
SEEN = (*TUNED_ON, "fourth", "fifth")
# The sets named `unseen_*` mean something only while no rule is fitted to their sentences.
RATIOS = {
    "promotions right": ("right", "promotions"),
    "opposites promoted as one": ("merged", "conflicts"),
    "near copies promoted": ("near promoted", "near"),
    "near copies shown": ("near shown", "near"),
    "reported conflicts real": ("real", "reports"),
    "conflicts reported": ("reported", "conflicts"),
    "conflicts shown": ("conflicts shown", "conflicts"),
    "repeated lessons shown": ("repeats shown", "repeats"),
    "of those on several days": ("recurring shown", "recurring"),
    "related pairs right": ("pairs right", "pairs"),
    "related proposals wholly right": ("related right", "related"),
    "twin in top three": ("twins", "rewordings"),
}


def rows(name):
    return _load(DATA / f"pairs_{name}.jsonl")


def _load(path):
    return [json.loads(line) for line in path.read_text("utf-8").splitlines()]


def count(labelled, folder):
    """A tally for each skill. Rows without a date get one each, in their order."""
    skills = {}
    for row in labelled:
        day = date(2026, 1, 1) + timedelta(days=len(skills.get(row["skill"], ())))
        skills.setdefault(row["skill"], []).append({"date": str(day), **row})
    return {skill: _tally(own, _proposed(own, folder / skill)) for skill, own in skills.items()}


def _proposed(labelled, folder):
    folder.mkdir(parents=True)
    bullets = (f"- [{row['date']}] {row['text']}\n" for row in labelled)
    (folder / "learnings.md").write_text("".join(bullets), "utf-8")
    today = date.fromisoformat(max(row["date"] for row in labelled))
    proposals = propose(resolve(read(Home.at(folder))), today)
    copies = {}  # a line that is there twice is one entry
    for at, row in enumerate(labelled):
        copies.setdefault((row["date"], row["text"]), set()).add(at)

    def positions(proposal):
        found = (labelled[entry.line - 1] for entry in proposal.entries)
        return {at for row in found for at in copies[row["date"], row["text"]]}

    return {
        kind: [positions(proposal) for proposal in proposals if proposal.kind == kind]
        for kind in ("promote", "conflict", "related")
    }


def _tally(labelled, proposed):
    """`proposed` has, for each kind, the positions of the rows in each proposal."""

    def same(i, j):
        return labelled[i]["group"] == labelled[j]["group"]

    def opposed(i, j):
        a, b = labelled[i], labelled[j]
        return a["contradicts"] == b["group"] or b["contradicts"] == a["group"]

    def pure(members):
        return all(same(i, min(members)) for i in members)

    together = {
        kind: {pair for members in found for pair in combinations(sorted(members), 2)}
        for kind, found in proposed.items()
    }
    shown = set().union(*together.values())
    # Copies of one text would flatter the figure, so each pair of texts counts once.
    related = {
        frozenset((labelled[i]["text"], labelled[j]["text"])): same(i, j)
        for i, j in together["related"] - together["promote"]
        if labelled[i]["text"] != labelled[j]["text"]
    }
    tally = Counter(
        {
            "promotions": len(proposed["promote"]),
            "right": sum(map(pure, proposed["promote"])),
            "reports": len(proposed["conflict"]),
            "real": sum(
                any(opposed(*pair) for pair in combinations(members, 2))
                for members in proposed["conflict"]
            ),
            "related": len(proposed["related"]),
            "related right": sum(map(pure, proposed["related"])),
            "pairs": len(related),
            "pairs right": sum(related.values()),
        }
    )

    def meets(i, pairs, wanted):
        return any(i in pair and wanted(*pair) for pair in pairs)

    texts = [row["text"] for row in labelled]
    for i, row in enumerate(labelled):
        group = [j for j in range(len(labelled)) if same(i, j)]
        if len(group) > 1 and i == group[0]:
            found = any(meets(j, shown, same) for j in group)
            tally.update({"repeats": 1, "repeats shown": found})
            if len({labelled[j]["date"] for j in group}) > 1:
                tally.update({"recurring": 1, "recurring shown": found})
        if row["relation"] == "near" and texts.count(row["text"]) == 1:
            tally["near"] += 1
            tally["near promoted"] += meets(i, together["promote"], same)
            tally["near shown"] += meets(i, shown, same)
        if row["contradicts"]:
            tally["conflicts"] += 1
            tally["merged"] += meets(i, together["promote"], opposed)
            tally["reported"] += meets(i, together["conflict"], opposed)
            tally["conflicts shown"] += meets(i, shown, opposed)
        if row["relation"] == "reworded":
            top = [j for _, j in rank(row["text"], texts) if j != i][:3]
            tally.update(rewordings=1, twins=any(same(i, j) for j in top))
    return tally


def figures(tallies):
    """Each figure as its part and its whole."""
    total = sum(tallies, Counter())
    return {name: (total[part], total[whole]) for name, (part, whole) in RATIOS.items()}


def report(bench):
    outside = filter(None, os.environ.get("PAIRS", "").split(os.pathsep))
    for path in [*sorted(DATA.glob("pairs_*.jsonl")), *map(Path, outside)]:
        tallies = count(_load(path), bench.folder / path.stem)
        for name, (part, whole) in figures(tallies.values()).items():
            share = f" ({part / whole:.0%})" if whole else ""
            yield f"{path.stem.removeprefix('pairs_')}: {name}", f"{part} of {whole}{share}"
