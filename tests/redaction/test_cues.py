import subprocess
import sys

from learnings_loop.redaction import clean, cues, redactor
from tests.benchmarks import redaction
from tests.support import SCRIPTS

DETECTORS = ["formats", "positions", "assignments", "personal", "prose", "tokens"]


def test_skipping_detectors_changes_no_result(monkeypatch):
    names = (*redaction.TUNED_ON, *redaction.SEEN)
    texts = [case["text"] for name in names for case in redaction.cases(name, 1)]
    # A few words at a time, so that one cue cannot cover for another.
    texts += [" ".join(text.split()[at : at + 4]) for text in texts[::2] for at in (1, 4)]
    screened = list(map(clean, texts))
    monkeypatch.setattr(cues, "detectors", lambda text: DETECTORS)
    redactor._mask_short_line.cache_clear()
    assert list(map(clean, texts)) == screened


def test_ordinary_technical_prose_loads_no_detector():
    text = "On 2026-03-02 — see docs/PostToolUse-v2.md: the cache key and token budget use max_age."
    program = f"import sys, learnings_loop.redaction as r; r.clean({text!a}); print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", program], cwd=SCRIPTS, text=True)
    assert "learnings_loop.redaction.cues" in loaded.split()
    assert not [name for name in DETECTORS if f"redaction.{name}" in loaded]
