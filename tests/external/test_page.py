"""The audit page in headless Chromium."""

import shutil
import subprocess

import pytest

from tests.support import (
    ago,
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


@pytest.fixture
def browse(work, monkeypatch):
    from playwright.sync_api import sync_playwright

    def open_page(**options):
        run("audit", "lib", "--html", "audit.html", code=1)
        page = browser.new_page(**options)
        page.on("request", lambda request: events.append(request.url))
        page.on("pageerror", lambda error: events.append(str(error)))
        page.on("console", lambda message: events.append(message.text))
        page.goto((work / "audit.html").as_uri())
        return page

    monkeypatch.delenv("TMPDIR")  # too long for Chromium's socket
    events = []
    odd = make_skill(work / "lib/<b>odd one")
    lessons(odd, (9, f"{HOSTILE} {token()}"), (2, f"{HOSTILE} {token()}"))
    lessons(make_skill(work / "lib/big"), *unrelated(140))
    old = ("Keep this.", "Drop that.", "Cache the token.", "Never cache the token.")
    lessons(make_skill(work / "lib/small"), *((200 - i, text) for i, text in enumerate(old)))
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        yield open_page
    assert set(events) == {(work / "audit.html").as_uri()}, "no error, and nothing else was fetched"


def names(page):
    return page.locator("tbody:not([hidden]) th").all_text_contents()


def choose(page, text, action):
    page.locator("#inbox .lesson", has_text=text).last.get_by_role("button", name=action).click()


def test_choices_survive_a_reload_and_the_saved_plan_applies(browse, work, home):
    page = browse()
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
    with page.expect_download() as download:
        page.get_by_role("button", name="Save").click()
    download.value.save_as(home / download.value.suggested_filename)
    subprocess.run(page.inner_text("#apply"), shell=True, check=True, cwd=home)
    assert sorted(recalled(work / "lib/small")) == ["Cache it for a minute.", "Keep this."]
    assert recalled(work / "lib/<b>odd one", "--approved") == [f"{HOSTILE} [REDACTED-TOKEN]"]
    assert browse().inner_text("#decided") == "0 decided"


def test_a_secret_comes_first_and_each_command_mends_its_finding_from_any_folder(
    browse, work, home
):
    write(make_skill(work / "lib/a") / "learnings.md", f"* {ago(1)}: Homeless.\n")
    write(make_skill(work / "lib/b") / "learnings.md", "# Lessons\n\n1. Pin it.\n2. Quote it.\n")
    lessons(make_skill(work / "lib/c", wired=False), (1, "Unwired."))
    page = browse()
    assert page.locator("article .tag").first.text_content() == "secret"
    assert "140 of 150 raw lessons" in page.text_content("#findings")
    for line in page.locator("main .command code").all_text_contents():
        subprocess.run(line, shell=True, cwd=home, capture_output=True)
    assert {skill["status"] for skill in report("audit", "lib")["skills"]} == {"ok"}


def test_it_works_by_keyboard(browse):
    page = browse(color_scheme="dark")
    dark = page.evaluate("getComputedStyle(document.body).backgroundColor")
    page.keyboard.type("/tidy")
    assert page.locator("article:visible").count() == 0, "commands are not searched"
    page.fill("#search", "small")
    assert names(page) == ["small"]
    page.keyboard.press("Enter")
    page.keyboard.type("rajt")
    actions = [line.split()[0] for line in page.input_value("#plan").splitlines()]
    assert actions == ["reject", "approve", "retire", "#"]
    page.get_by_role("button", name="small").press("Enter")
    assert f"seen on {ago(200)}" in page.inner_text("#skills")
    page.fill("#search", "")
    page.get_by_role("button", name="Light or dark").press("Enter")
    assert page.evaluate("getComputedStyle(document.body).backgroundColor") != dark
    page.get_by_role("button", name="Raw").press("Enter")
    assert names(page) == ["big", "small", "<b>odd one"]


def test_it_fits_a_phone(browse):
    page = browse(viewport={"width": 390, "height": 800})
    page.get_by_role("button", name="small").click()
    edges = (
        "[...document.querySelectorAll('td, th, button')].map(n => n.getBoundingClientRect().right)"
    )
    assert max(page.evaluate(edges)) <= page.evaluate("document.documentElement.scrollWidth") == 390


def test_1400_skills(browse, work):
    for i in range(1397):
        lessons(make_skill(work / f"lib/skill-{i}"), (100, "An old lesson."))
    page = browse()
    assert len(names(page)) == 1400
    page.fill("#search", "skill-1234")
    assert names(page) == ["skill-1234"]
    assert page.locator("#inbox article:visible").count() == 1
