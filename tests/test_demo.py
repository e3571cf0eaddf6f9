import re
import subprocess
import sys

from tests.support import ROOT, snapshot


def test_four_commands_deliver_a_lesson_that_keeps_one_id(home):
    before = snapshot(home)
    printed = subprocess.check_output([sys.executable, ROOT / "assets/demo.py"], encoding="utf-8")
    steps = printed.split("$ learnings ")[1:]
    assert [step.split()[0] for step in steps[:4]] == ["wire", "append", "review", "recall"]
    assert "(mistake) Run the tests with TZ=UTC" in steps[3]
    ids = re.findall(r"\b([0-9a-f]{7})\b.*TZ=UTC", printed)
    assert len(ids) > 3
    assert set(ids) == set(re.findall(r"saved (\w+)", steps[1]))
    assert snapshot(home) == before
