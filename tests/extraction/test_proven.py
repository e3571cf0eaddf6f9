import pytest

from tests.support import ago, append, lessons, make_skill, report, run, snapshot, token

SIGNATURES = (
    "Verify the signature against the raw body, before any parsing.",
    "Compare signatures in constant time.",
    "After rotating a secret, accept both signatures for a day.",
)
PNPM = "Install packages with pnpm, because npm rewrites the lockfile."


def helpful(skill, text, *more, days=2):
    name = append(skill, text, *more, days=9)
    for day in range(days):
        run("mark", skill, "--helped", name, "--date", ago(day))
    return name


def mined():
    return report("mine", "lessons")["proposals"]


@pytest.fixture
def other(work):
    return make_skill(work / "skills/releases")


def test_several_lessons_on_one_subject_suggest_a_page(work, skill):
    ids = [helpful(skill, text) for text in SIGNATURES[:2]]
    helpful(skill, "Queue slow jobs and answer at once.")
    last = helpful(skill, SIGNATURES[2], days=1)
    assert mined() == []
    run("mark", skill, "--helped", last, "--date", ago(5))
    before = snapshot(work)
    [page] = mined()
    assert (page["route"], page["owner"], page["name"]) == ("reference", str(skill), "signature")
    assert sorted(page["ids"]) == sorted([*ids, last])
    assert "references/signature.md" in run("mine", "lessons", "webhooks").stdout
    assert report("mine", "failures")["from_lessons"] == [page]
    assert "references/signature.md" in run("mine", "failures").stdout
    assert snapshot(work) == before


def test_one_lesson_in_several_skills_suggests_a_rule(skill, other):
    helpful(skill, PNPM)
    assert mined() == []
    lessons(other, (3, f"Always install packages with pnpm: npm rewrites the lockfile {token()}"))
    [rule] = mined()
    assert (rule["route"], sorted(rule["skills"])) == ("rule", ["releases", "webhooks"])
    assert token() not in str(rule)


def test_a_relapse_is_evidence(skill, other):
    name = append(skill, PNPM, days=9)
    append(other, PNPM, days=9)
    run("review", skill, "--approve", name)
    assert mined() == []
    append(skill, PNPM)
    assert "relapsed" in str(mined()[0]["evidence"])


@pytest.mark.parametrize("fate", ["rejected", "retired", "wrong", "local", "opposite", "copy"])
def test_what_is_no_second_skill(work, skill, other, fate):
    helpful(skill, "Always run the migrations before the deploy.")
    text = f"{'Never' if fate == 'opposite' else 'Always'} run the migrations before the deploy."
    other = make_skill(work / ".agents/skills/webhooks") if fate == "copy" else other
    name = helpful(other, text, *["--local"] * (fate == "local"))
    if fate in ("rejected", "retired"):
        run("review", other, "--reject" if fate == "rejected" else "--retire", name)
    elif fate == "wrong":
        run("mark", other, "--wrong", name)
    assert mined() == []
