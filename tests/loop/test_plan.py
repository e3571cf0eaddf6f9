import pytest

from tests.support import append, approved, make_skill, read, recalled, run, snapshot


@pytest.fixture
def library(work):
    a, b = make_skill(work / "lib/a"), make_skill(work / "lib/deep/two words")
    for days, text in enumerate(["Embed fonts.", "Glyphs vanish # often.", "Noise.", "Later."]):
        append(a, text, days=9 - days)
    append(b, "Ancient.", days=200)
    run("archive", b, "--apply")
    return work / "lib"


def plan(library, *actions):
    """The plan's lines, each with the next action."""
    lines = [n for n in run("review", library, "--plan").stdout.splitlines() if n[:4] == "skip"]
    assert len(lines) == 5
    return [action + line[4:] for action, line in zip(actions, lines)]


@pytest.mark.parametrize(
    "saved", ["{}", "\ufeff{}", "\n# Mine\n\n{}"], ids=["plain", "bom", "title"]
)
@pytest.mark.parametrize("end", ["\n", "\r\n"], ids=["lf", "crlf"])
def test_one_plan_decides_a_library_and_one_undo_takes_it_back(library, saved, end):
    before = run("review", library, "--plan").stdout
    lines = plan(library, "reword", "join", "Reject", "dismiss", "approve")
    lines[0] = lines[0].replace("Embed fonts.", "Embed fonts, or glyphs vanish.")
    run("review", library, "--from", "-", stdin=saved.format(end.join(lines) + end))
    assert recalled(library) == ["Embed fonts, or glyphs vanish.", "Ancient.", "Later."]
    assert "\nskip" not in run("review", library, "--plan").stdout
    run("review", library, "--undo")
    assert run("review", library, "--plan").stdout == before


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ("approve", "aprove", "not one of"),
        ("approve a ", "approve ../a ", "no skill"),
        ("approve a ", "approve ", "ACTION SKILL ID TEXT"),
        ("Noise.", "Something harmless.", "not that of"),
        ("approve", "join", "`join` needs"),
    ],
)
def test_a_bad_line_is_refused_by_its_number_and_nothing_changes(library, old, new, cause):
    lines = plan(library, "approve", "skip", "approve")
    lines[2] = lines[2].replace(old, new)
    before = snapshot(library)
    error = run("review", library, "--from", "-", stdin="\n".join(lines), code=1).stderr
    assert ("line 3: " in error, cause in error, snapshot(library)) == (True, True, before)


@pytest.mark.parametrize("since", ["--approve", "--reject", "--forget"])
def test_a_line_that_someone_decided_since_is_out_of_date(library, since):
    lines = plan(library, "approve", "reject")
    run("review", library, since, lines[1].split()[2])
    before = snapshot(library)
    assert (
        "line 2: " in run("review", library, "--from", "-", stdin="\n".join(lines), code=1).stderr
    )
    assert snapshot(library) == before


def test_edit_applies_what_the_editor_saves_and_keeps_a_refused_plan(library, work, monkeypatch):
    monkeypatch.setenv("EDITOR", "sed -i.bak s/^skip/aprove/")
    kept = work / run("review", library, "--edit", code=1).stderr.split()[-1]
    assert "\naprove a " in read(kept)
    monkeypatch.setenv("EDITOR", "sed -i.bak s/^skip/approve/")
    run("review", library, "--edit")
    assert len(approved(library / "a")) == 4


@pytest.mark.parametrize("since", [("mark", "--wrong"), ("review", "--dismiss")])
def test_a_line_whose_lesson_was_disputed_or_dismissed_since_is_out_of_date(library, since):
    text = run("review", library, "--plan").stdout.replace("\nskip", "\napprove", 1)
    run(since[0], library / "a", since[1], plan(library, "skip")[0].split()[2])
    assert "out of date" in run("review", library, "--from", "-", stdin=text, code=1).stderr
