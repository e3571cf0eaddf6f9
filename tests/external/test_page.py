"""The audit page in headless Chromium."""

import json
import shutil
import subprocess

import pytest

from learnings_loop.base.errors import Refusal
from learnings_loop.storage import wording
from tests.support import (
    ago,
    append,
    lessons,
    make_skill,
    read,
    recalled,
    report,
    run,
    token,
    unrelated,
    write,
)

pytestmark = pytest.mark.external

HOSTILE = "Close </script><img src=x onerror=\"document.title='run'\"> $tag <!-- first."


@pytest.fixture(scope="module")
def browser():
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=shutil.which("chromium"))


@pytest.fixture
def browse(browser, work):
    """Write a page and open it in a new tab. The tabs of one test share their storage."""
    context, events = browser.new_context(viewport={"width": 1000, "height": 700}), []

    def open_page(*arguments, name="audit.html", code=0):
        if arguments:
            run("audit", *arguments, "--html", name, code=code)
        page = context.new_page()
        page.on("request", lambda request: events.append(request.url))
        page.on("pageerror", lambda error: events.append(str(error)))
        page.on("console", lambda message: events.append(message.text))
        page.goto((work / name).as_uri())
        return page

    yield open_page
    context.close()
    own = {path.as_uri() for path in work.glob("*.html")}
    assert set(events) <= own, "no error, and nothing else was fetched"


@pytest.fixture
def library(browse, work):
    odd = make_skill(work / "lib/<b>odd one")
    lessons(odd, (9, f"{HOSTILE} {token()}"), (2, f"{HOSTILE} {token()}"))
    lessons(make_skill(work / "lib/big"), *unrelated(140))
    old = ("Keep this.", "Drop that.", "Cache the token.", "Never cache the token.")
    lessons(make_skill(work / "lib/small"), *((200 - i, text) for i, text in enumerate(old)))
    return lambda: browse("lib", code=1)


def names(page):
    return page.locator("tbody:not([hidden]) th").all_text_contents()


def row(page, text):
    return page.locator("#inbox .lesson", has_text=text).last


def choose(page, text, action, words=None):
    row(page, text).get_by_role("button", name=action).click()
    if words is not None:
        row(page, text).get_by_role("textbox").fill(words)


def offered(page, text):
    return row(page, text).locator("button b").all_text_contents()


def planned(page):
    """The action and the words of each line of the plan."""
    lines = [line.split(" ", 3) for line in page.input_value("#plan").splitlines()]
    return [(line[0], line[3]) for line in lines if line[0] != "#"]


def apply(page, folder):
    """Save the plan and run the page's command on it."""
    with page.expect_download() as download:
        page.get_by_role("button", name="Save").click()
    download.value.save_as(folder / download.value.suggested_filename)
    return subprocess.check_output(page.inner_text("#apply"), shell=True, cwd=folder, text=True)


def test_each_choice_is_kept_or_shown_as_changed_after_agents_worked(browse, skill):
    texts = [text for _, text in unrelated(12)]
    ids = [append(skill, text, days=5) for text in texts]
    page = browse(skill)
    for number, text in enumerate(texts[2:]):
        choose(page, text, "approve" if number % 2 else "reject")
    choose(page, texts[0], "reword", "Typed with care.")
    choose(page, texts[1], "reword", "Typed with more care.")
    run("mark", skill, "--wrong", ids[0], ids[2], "--helped", ids[4])
    append(skill, "Embed fonts.", "--supersedes", ids[1])
    append(skill, "Pin images.", "--supersedes", ids[3])
    page = browse(skill)
    page.reload()
    assert {words for _, words in planned(page)} == set(texts[4:])
    assert page.inner_text("#attention") == "4 changed"
    assert "Changed since you chose" in row(page, texts[0]).inner_text()
    superseded = page.locator("#changed article", has_text="Typed with more care.")
    assert "superseded" in superseded.inner_text()
    superseded.get_by_role("button", name="Discard").click()
    page.locator("#changed article", has_text="Typed with care.").get_by_text("Keep my").click()
    assert page.inner_text("#attention") == "2 changed"
    apply(page, skill)
    assert "Typed with care." in recalled(skill, "--approved")


def test_a_changed_page_an_older_page_and_a_second_tab_keep_the_other_choices(browse, skill, repo):
    other = make_skill(skill.parent / "other")
    append(skill, "Embed fonts.")
    marked = append(other, "Pin images.")
    repo.commit()
    repo.git("checkout", "-qb", "topic")
    browse("skills", name="older.html").close()
    append(other, "Quote paths.")
    run("mark", other, "--wrong", marked)
    first, second = browse("skills"), browse()
    choose(first, "Embed fonts", "approve")
    choose(second, "Pin images", "reject")
    choose(first, "Quote paths", "approve")
    second.locator("#decided", has_text="3 decided").wait_for()
    assert len(planned(browse("skills", "--changed", name="branch.html"))) == 2
    older = browse(name="older.html")
    assert planned(older) == [("approve", "Embed fonts.")]
    assert older.is_visible("#older")
    assert not older.is_visible("#changed")
    assert planned(browse(skill, name="one.html")) == [("approve", "Embed fonts.")]
    assert len(planned(browse("skills"))) == 3


def test_choices_outlast_the_pages_own_tidy_command(browse, skill, home):
    write(
        skill / "learnings.md",
        f"* {ago(3)}: Homeless.\n\n## Mistakes to Avoid\n\n- [{ago(2)}] Never log {token()}.\n"
        f"- [{ago(2)}] Embed\u200b fonts.\n",
    )
    lessons(skill, (9, f"Keep {token(seed=1)} apart."), name="learnings.consolidated.md")
    run("mark", skill, "--wrong", *(entry["id"] for entry in report("recall", skill)["entries"]))
    page = browse(skill, code=1)
    choose(page, "apart.", "retire")
    for text, action in (("Homeless", "reject"), ("Never log", "approve"), ("Embed", "approve")):
        choose(page, text, action)
    before = planned(page)
    for line in page.locator("main .command code").all_text_contents():
        subprocess.run(line, shell=True, cwd=home, capture_output=True)
    page = browse(skill)
    assert (len(before), sorted(planned(page))) == (4, sorted(before))
    apply(page, home)
    assert len(recalled(skill, "--approved")) == 2


def test_one_key_approves_a_promotion_as_one_lesson_in_the_chosen_words(browse, skill):
    first = append(skill, "Embed every font, or glyphs vanish.", days=9)
    append(skill, "Always embed every font, or glyphs vanish.", "--confirms", first)
    append(skill, "Pin images.")
    page = browse(skill)
    page.keyboard.type("ja")
    assert [action for action, _ in planned(page)] == ["approve", "join"]
    assert "Pin images" in page.inner_text(":focus")
    choose(page, "Always embed", "approve")
    apply(page, skill)
    assert recalled(skill, "--approved") == ["Always embed every font, or glyphs vanish."]
    assert len(recalled(skill)) == 2


def test_a_rewording_survives_enter_and_a_and_a_bad_one_stays_out_of_the_plan(browse, skill):
    lessons(skill, (2, "Embed fonts."), (1, "Pin images."))
    page = browse(skill)
    page.keyboard.type("je")
    assert page.input_value(":focus") == "Embed fonts."
    page.keyboard.type(" Always.\naa")
    assert planned(page) == [("reword", "Embed fonts. Always."), ("approve", "Pin images.")]
    row(page, "Embed").get_by_role("textbox").press("End")
    page.keyboard.type(" Really.")
    assert "3 sentences" in row(page, "Embed").inner_text()
    assert page.inner_text("#attention") == "1 unfinished"
    apply(page, skill)
    assert recalled(skill, "--approved") == ["Pin images."]
    assert row(browse(skill), "Embed").get_by_role("textbox").input_value().endswith("Really.")


def test_the_page_and_the_review_refuse_the_same_wordings(browse, skill):
    def is_refused(text):
        try:
            wording.as_lesson(text)
        except Refusal:
            return True
        return False

    texts = [
        *("", " ", "ab " * 80, "ab " * 81, "😀" * 240, "One. Two.", "One. Two! Three?"),
        *(
            "Use e.g. tabs, i.e. not spaces, etc. Always.",
            "Run `a. B. C. D` first.",
            "Wait... Go. On.",
        ),
        *(
            "一。二。三。",
            "一。二。",
            "A\ttab.",
            "Zero\u200bwidth.",
            "a\u200db",
            "👩\u200d💻 Pair.",
        ),
        *("Run `a  b`.", "Two  spaces.", "Pin it (auto)", "Pin it (confirms 5d217fe)", "Pin (it)"),
        *(
            "(Superseded) Pin it.",
            "Pin it (seen 2x since 2026-03-02)",
            "Use x. or y. or z. here",
            "Pin (id 5d217fe, seen 2x since 2026-03-02) it",
        ),
    ]
    page = browse(skill)
    refused = page.evaluate("texts => texts.map(text => problemWithText(text) !== '')", texts)
    assert dict(zip(texts, refused)) == {text: is_refused(text) for text in texts}


def test_j_after_the_plan_comes_back_to_the_same_place_in_view(browse, skill):
    lessons(skill, *unrelated(25))
    page = browse(skill)
    page.keyboard.type("j" * 15 + "a")
    place = page.inner_text(":focus")
    page.keyboard.type("p")
    assert page.is_visible("#plan")
    page.keyboard.type("j")
    box = page.locator(":focus").bounding_box()
    assert page.inner_text(":focus") == place
    assert 0 < box["y"] < box["y"] + box["height"] <= page.locator("footer").bounding_box()["y"]


@pytest.mark.parametrize("earlier", [[], [("reject", "Cache the token.")]])
def test_leaving_a_join_gives_the_other_lesson_its_choice_back(browse, skill, earlier):
    lessons(skill, (9, "Cache the token."), (2, "Never cache the token."))
    page = browse(skill)
    for action, _ in earlier:
        page.locator("#inbox .lesson").first.get_by_role("button", name=action).click()
    choose(page, "Never cache", "join")
    assert planned(page) == [], "neither side's words can stand for both"
    page.locator("input:focus").fill("Cache it for a minute.")
    assert [action for action, _ in planned(page)] == ["reword", "join"]
    page.reload()
    choose(page, "Never cache", "approve")
    assert planned(page) == [*earlier, ("approve", "Never cache the token.")]


def test_after_a_plan_it_says_to_write_the_page_again_and_keeps_what_came_later(
    browse, skill, home
):
    for text in ("Embed fonts.", "Pin images.", "Quote paths.", "Use tabs.", "Log less."):
        append(skill, text)
    page = browse(skill)
    choose(page, "Embed fonts", "reword", "Embed every font.")
    choose(page, "Pin images", "reject")
    choose(page, "Log less", "dismiss")
    assert not page.is_visible("#again")
    apply(page, home)
    choose(page, "Quote paths", "approve")
    page.reload()
    assert "write the page again" in page.inner_text("#again")
    subprocess.run(page.inner_text("#rewrite"), shell=True, check=True, cwd=home)
    page.reload()
    assert (page.is_visible("#again"), page.is_visible("#changed")) == (False, False)
    assert planned(page) == [("approve", "Quote paths.")]
    apply(page, home)
    assert sorted(recalled(skill, "--approved")) == ["Embed every font.", "Quote paths."]


def test_the_findings_are_one_link_from_the_top(library, work):
    lessons(make_skill(work / "lib/unwired", wired=False), *unrelated(20, days=100))
    page = library()
    link = page.locator("nav").get_by_role("link", name="Findings")
    assert link.bounding_box()["y"] < 200
    link.click()
    assert 0 < page.locator("#findings article").first.bounding_box()["y"] < 600


def test_the_choices_that_the_page_of_0_2_0_left_are_taken_over(browse, skill):
    texts = ("Embed fonts.", "Pin images.", "Quote paths.")
    kept, typed, marked = (append(skill, text) for text in texts)
    run("mark", skill, "--wrong", marked)
    page = browse("skills")
    old = {
        f"webhooks {kept}": {"action": "reject", "state": "unreviewed "},
        f"webhooks {typed}": {"action": "reword", "state": "unreviewed ", "text": "Pin digests."},
        f"webhooks {marked}": {"action": "approve", "state": "unreviewed "},
    }
    name = f"learnings learnings review {skill.parent} --from learnings-plan.txt"
    page.evaluate("([name, old]) => localStorage.setItem(name, old)", [name, json.dumps(old)])
    page.reload()
    assert sorted(planned(page)) == [("reject", "Embed fonts."), ("reword", "Pin digests.")]
    assert "Quote paths." in page.inner_text("#changed")
    choose(page, "Embed fonts", "skip")
    page.reload()
    assert len(planned(page)) == 1


def test_the_period_is_drawn_by_week(browse, skill):
    used = append(skill, "Embed fonts.", days=14)
    for text in ("Pin images.", "Quote paths."):
        append(skill, text)
    run("mark", skill, "--helped", used, "--date", ago(7))
    page = browse(skill, "--since", ago(21))
    added = page.locator("[data-count=added] [role=cell]")
    assert added.all_text_contents() == ["", "1", "", "2"]
    heights = [bar.bounding_box()["height"] for bar in added.locator("i").all()]
    assert heights[3] == 2 * heights[1] > 0
    assert page.locator("[data-count=helped] [role=cell]").all_text_contents() == ["", "", "1", ""]
    assert "agents' own account" in page.inner_text("#period")
    assert "(helped 1x) Embed fonts." in page.inner_text("#period")


def test_choices_survive_a_reload_and_the_saved_plan_applies(library, work, home):
    page = library()
    assert f"{HOSTILE} [REDACTED-TOKEN]" in page.inner_text("#inbox")
    assert (page.locator("img, b:has-text('odd')").count(), page.title()[:9]) == (0, "Learnings")
    assert token() not in read(work / "audit.html")
    for text, action in (("Close", "approve"), ("Keep this", "approve"), ("Drop that", "reject")):
        choose(page, text, action)
    page.locator("#inbox .lesson").first.get_by_role("button", name="reword").click()
    page.locator("#inbox input").fill("Cache it for a minute.")
    choose(page, "Never cache", "join")
    page.reload()
    assert page.inner_text("#decided") == "5 decided"
    apply(page, home)
    assert sorted(recalled(work / "lib/small")) == ["Cache it for a minute.", "Keep this."]
    assert recalled(work / "lib/<b>odd one", "--approved") == [f"{HOSTILE} [REDACTED-TOKEN]"]
    assert library().inner_text("#drawer summary").strip() == "Plan: 0 decided"


def test_a_secret_comes_first_and_each_command_mends_its_finding_from_any_folder(
    library, work, home
):
    write(make_skill(work / "lib/a") / "learnings.md", f"* {ago(1)}: Homeless.\n")
    write(make_skill(work / "lib/b") / "learnings.md", "# Lessons\n\n1. Pin it.\n2. Quote it.\n")
    lessons(make_skill(work / "lib/c", wired=False), (1, "Unwired."))
    page = library()
    assert page.locator("article .tag").first.text_content() == "secret"
    assert "140 of 150 raw lessons" in page.text_content("#findings")
    for line in page.locator("main .command code").all_text_contents():
        subprocess.run(line, shell=True, cwd=home, capture_output=True)
    assert {skill["status"] for skill in report("audit", "lib")["skills"]} == {"ok"}


def test_it_works_by_keyboard(library):
    page = library()
    page.emulate_media(color_scheme="dark")
    page.reload()
    dark = page.evaluate("getComputedStyle(document.body).backgroundColor")
    page.keyboard.type("/tidy")
    assert page.locator("article:visible").count() == 0, "commands are not searched"
    page.fill("#search", "small")
    assert names(page) == ["small"]
    page.keyboard.press("Enter")
    page.keyboard.type("rajt")
    assert [action for action, _ in planned(page)] == ["reject", "approve", "retire"]
    page.get_by_role("button", name="small").press("Enter")
    assert f"seen on {ago(200)}" in page.inner_text("#skills")
    page.fill("#search", "")
    page.get_by_role("button", name="Light or dark").press("Enter")
    assert page.evaluate("getComputedStyle(document.body).backgroundColor") != dark
    page.get_by_role("button", name="Raw").press("Enter")
    assert names(page) == ["big", "small", "<b>odd one"]


def test_it_fits_a_phone(library):
    page = library()
    page.set_viewport_size({"width": 390, "height": 800})
    page.get_by_role("button", name="small").click()
    edges = (
        "[...document.querySelectorAll('td, th, button')].map(n => n.getBoundingClientRect().right)"
    )
    assert max(page.evaluate(edges)) <= page.evaluate("document.documentElement.scrollWidth") == 390


def test_1400_skills(library, work):
    for i in range(1397):
        lessons(make_skill(work / f"lib/skill-{i}"), (100, "An old lesson."))
    page = library()
    assert len(names(page)) == 1400
    page.fill("#search", "skill-1234")
    assert names(page) == ["skill-1234"]
    assert page.locator("#inbox article:visible").count() == 1


def test_a_card_offers_only_what_applies_and_says_what_it_does(browse, skill):
    lessons(skill, (300, "Use tabs."), name="learnings.consolidated.md")
    run("review", skill, "--approve", append(skill, "Embed fonts."))
    path = skill / "learnings.consolidated.md"
    write(path, "".join(line for line in read(path).splitlines(True) if "Embed" not in line))
    append(skill, "Pin images.")
    page = browse(skill)
    assert page.locator("#inbox h3 .tag").all_text_contents() == ["unsettled", "idle", "new"]
    assert "line" in page.locator("#inbox h3").first.inner_text(), "it says what disagrees"
    assert offered(page, "Embed fonts")[0] == "retire"
    assert "dismiss" not in offered(page, "Embed fonts")
    assert offered(page, "Pin images") == ["approve", "reword", "reject", "dismiss", "move"]
    assert all(page.locator("#inbox .choices small").all_inner_texts())
    for text in ("Embed fonts", "Use tabs", "Pin images"):
        for action in set(offered(page, text)) - {"move"}:
            choose(page, text, action)
            run("review", skill, "--from", "-", stdin=page.input_value("#plan"))
            run("review", skill, "--undo")
        choose(page, text, "skip")


def test_a_lesson_moves_to_another_home(browse, skill, repo, home):
    other = make_skill(skill.parent / "odd name")
    for text in ("Deploy from live.", "Embed fonts.", "Write tersely."):
        append(skill, text)
    append("personal", "Use tabs.")
    page = browse("skills", "personal")
    choose(page, "Use tabs", "reject")
    for text, label in (("Deploy", "project"), ("Embed", "odd name"), ("Write", "personal")):
        choose(page, text, "move")
        assert page.inner_text("#attention") == "1 unfinished"
        row(page, text).get_by_role("combobox").select_option(label=label)
    apply(page, home)
    assert [recalled(where) for where in ("project", other, "personal", skill)] == [
        ["Deploy from live."],
        ["Embed fonts."],
        ["Write tersely."],
        [],
    ]
    assert browse("skills").text_content("#attention") == ""


def test_it_warns_before_a_plan_passes_the_cap(browse, skill):
    lessons(skill, *unrelated(60), name="learnings.consolidated.md")
    append(skill, "Embed fonts.")
    page = browse(skill)
    choose(page, "Embed fonts", "approve")
    assert page.inner_text("#attention") == "over the cap"
    page.get_by_role("button", name="webhooks").click()
    page.locator("#skills .lesson").first.get_by_role("button", name="retire").click()
    assert page.text_content("#attention") == ""
    apply(page, skill)


def test_a_lesson_that_an_approval_took_along_gets_its_typed_words_back(browse, skill):
    append(skill, "Always install packages with pnpm.", days=3)
    append(skill, "Always install the packages with pnpm.")
    page = browse(skill)
    choose(page, "install the packages", "reword", "Typed with care.")
    choose(page, "install packages", "approve")
    choose(page, "install packages", "skip")
    apply(page, skill)
    assert recalled(skill, "--approved") == ["Typed with care."]


def test_a_choice_that_someone_carried_out_differently_is_shown_as_changed(browse, skill, repo):
    other = make_skill(skill.with_name("other"))
    append(other, "Pin images.")
    moved, reworded = append(skill, "Embed fonts."), append(skill, "Use tabs.")
    page = browse(skill.parent)
    choose(page, "Use tabs", "approve")
    choose(page, "Embed fonts", "move")
    row(page, "Embed fonts").locator("select").select_option("project")
    run("review", skill, "--move", moved, "--to", other)
    run("review", skill, "--approve", reworded, "--text", "Never use tabs.")
    assert browse(skill.parent).locator("#changes article").count() == 2
