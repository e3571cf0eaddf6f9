"""How much the redactor catches, how much it damages, and how its time grows."""

import json
import random
from itertools import count
from pathlib import Path

from learnings_loop.redaction import clean
from tests.benchmarks import redaction_cases
from tests.benchmarks.harness import best_time
from tests.benchmarks.redaction_scoring import Rate, score

TUNED_ON = ("dev", "second", "third", "fourth")
SEEN = ("chat", "review")  # harder sets: a few rules were mended after their first score
UNSEEN = ("journal",)  # its figure means something only while no rule is fitted to its sentences
_RUNS = count()  # makes each text new to the redactor's cache
AWKWARD = (
    *("a", "A1b2", "0", "1 ", "-", '"', "'a", "@", "a@", "a@b.", "a.", "/home/", "+1 ", "\u200ba"),
    *("password=", 'token="', "password is ", "--token ", "://a:", "Bearer ", "eyJ", "sk-", "$2b$"),
    *("Cookie: a=b; ", "mysql -x ", "key=a,", "DE12 ", "(", "-----BEGIN PRIVATE KEY-----"),
    *("<token>", "a\n", "password is\n", 'password="\n', "[REDACTED-TOKEN]a", "aaa8Q~."),
)


def cases(name, seeds):
    if name == "dev":
        return [case for seed in range(seeds) for case in redaction_cases.generate(seed)]
    lines = (Path(__file__).parent / f"data/redaction_{name}.jsonl").read_text("utf-8").splitlines()
    return [
        redaction_cases._fill(row["kind"], row["template"], rng)
        for rng in map(random.Random, range(seeds))
        for row in map(json.loads, lines)
    ]


def changed_lines(paths):
    """Of real text that is taken to hold no secret: lines changed, and lines that are not blank."""
    texts = [path.read_text("utf-8", "replace") for path in paths]
    pairs = [pair for text in texts for pair in zip(text.splitlines(), clean(text).splitlines())]
    return Rate(sum(a != b for a, b in pairs), sum(bool(a.strip()) for a, _ in pairs))


def report(bench):
    if bench.library:
        yield "library, lines changed", changed_lines(Path(bench.library).rglob("*.md"))
    for name in (*UNSEEN, *SEEN, *TUNED_ON):
        result = score(cases(name, seeds=5), clean)
        yield (
            f"{name} set, five seeds",
            (
                f"credentials {result.credential_recall}, personal {result.recall('pii.')}, "
                f"harmless changed {result.benign_damage}"
            ),
        )
    slowest = max(AWKWARD, key=lambda unit: _seconds(unit, 64_000))
    small, large = (_seconds(slowest, size) for size in (6_400, 64_000))
    yield (
        f"slowest of {len(AWKWARD)} awkward inputs ({slowest!r})",
        f"6.4 KB {small:.3f} s, 64 KB {large:.3f} s",
    )


def _seconds(unit, size):
    text = (unit * size)[:size]
    return best_time(lambda: clean(f"{next(_RUNS)} {text}"))
