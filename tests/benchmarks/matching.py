"""Score the weekly proposals against model-labelled lessons, one file a skill."""

import json
from collections import Counter
from datetime import date, timedelta
from itertools import combinations
from pathlib import Path

from learnings_loop.lessons.memory import Memory
from learnings_loop.lessons.proposals import Standing
from learnings_loop.matching.similarity import rank
from learnings_loop.skills.skill import Skill

TUNED_ON = ("dev", "second", "third")
HELD_OUT = "held_out"  # its figure means something only while no rule is fitted to its sentences


def rows(name):
    return list(
        map(
            json.loads,
            (Path(__file__).parent / f"data/pairs_{name}.jsonl").read_text("utf-8").splitlines(),
        )
    )


def count(name, folder):
    skills = {}
    for row in rows(name):
        skills.setdefault(row["skill"], []).append(row)
    return {skill: _count(labelled, folder / name / skill) for skill, labelled in skills.items()}


def _count(labelled, folder):
    today = date.today()
    folder.mkdir(parents=True)
    bullets = (
        f"- [{today - timedelta(days=len(labelled) - i)}] {row['text']}\n"
        for i, row in enumerate(labelled)
    )
    (folder / "learnings.md").write_text("".join(bullets), "utf-8")
    proposals = Standing(Memory(Skill.at(folder))).proposals(today)
    shown = {
        kind: [{e.line - 1 for e in p.entries} for p in proposals if p.kind == kind]
        for kind in ("promote", "conflict", "related")
    }
    tally = Counter(promotions=len(shown["promote"]), reports=len(shown["conflict"]))
    tally["right"] = sum(len({labelled[i]["group"] for i in one}) == 1 for one in shown["promote"])
    opposed = set()
    for (i, a), (j, b) in combinations(enumerate(labelled), 2):
        within = {kind: any({i, j} <= one for one in found) for kind, found in shown.items()}
        if a["group"] == b["group"]:
            tally.update(repeats=1, shown=within["promote"] or within["related"])
            if {a["relation"], b["relation"]} == {"base", "near"}:
                tally.update(near=1, found=within["promote"])
        elif a["contradicts"] == b["group"] or b["contradicts"] == a["group"]:
            opposed.add((i, j))
            tally["merged"] += within["promote"]
    true = [one for one in shown["conflict"] if any({i, j} <= one for i, j in opposed)]
    tally["true"] = len(true)
    texts = [row["text"] for row in labelled]
    for i, row in enumerate(labelled):
        if row["contradicts"]:
            tally.update(conflicts=1, reported=any(i in one for one in true))
        if row["relation"] == "reworded":
            others = labelled[:i] + labelled[i + 1 :]
            top = rank(row["text"], texts[:i] + texts[i + 1 :])[:3]
            tally.update(
                rewordings=1, twins=any(others[j]["group"] == row["group"] for _, j in top)
            )
    return tally


def figures(tallies):
    total = Counter()
    for tally in tallies:
        total.update(tally)
    ratios = {
        "promotions right": ("right", "promotions"),
        "near copies found": ("found", "near"),
        "conflicts merged": ("merged", "conflicts"),
        "conflict precision": ("true", "reports"),
        "conflict recall": ("reported", "conflicts"),
        "repeats shown": ("shown", "repeats"),
        "twin in top three": ("twins", "rewordings"),
    }
    return {name: total[part] / total[whole] for name, (part, whole) in ratios.items()}


def report(bench):
    for name in (*TUNED_ON, HELD_OUT):
        tallies = count(name, bench.folder)
        # The same figure with each skill left out shows whether one skill carries it.
        without = [
            figures(t for other, t in tallies.items() if other != skill) for skill in tallies
        ]
        for figure, value in figures(tallies.values()).items():
            spread = [one[figure] for one in without]
            yield (
                f"{name} set: {figure}",
                f"{value:.0%} ({min(spread):.0%} to {max(spread):.0%} with one skill left out)",
            )
