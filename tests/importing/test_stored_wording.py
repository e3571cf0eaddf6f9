"""What release 0.2.0 imported, and what a person then forgot, does not arrive again."""

import json

import pytest

from tests.support import ROOT, read, report, write

CASES = json.loads(read(ROOT / "tests/stored/imports-0.2.0.json"))
# 0.2.0 joined an index's line to its note, and dropped a list's lead-in when it was given a unit.
REWORDED = ("an index", "an index and its notes", "topics, as items")


@pytest.mark.parametrize("name", CASES)
def test_a_second_import_adds_nothing(name, work, skill):
    case = CASES[name]
    for file, text in case["sources"].items():
        write(work / "source" / file, text)
    fresh = report("import", *case["arguments"], "--into", skill)["entries"]
    assert len(fresh) >= len(case["texts"]) > 0
    if name not in REWORDED:
        assert [entry["text"] for entry in fresh] == case["texts"]
    for file, text in case["stored"].items():
        write(skill / file, text)
    assert report("import", *case["arguments"], "--into", skill)["entries"] == []
