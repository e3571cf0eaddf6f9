"""The audit page in headless Chromium."""

import shutil
import subprocess

import pytest

from tests.support import lessons, make_skill, read, run, token, unrelated

pytestmark = pytest.mark.external

HOSTILE = "Close </script><img src=x onerror=\"document.title='run'\"> $tag <!-- first."


@pytest.fixture
def browse(work, monkeypatch):
    from playwright.sync_api import sync_playwright

    def open_page(scheme="light"):
        run("audit", "lib", "--html", "audit.html", code=1)
        page = browser.new_page(color_scheme=scheme)
        page.on("request", lambda request: events.append(request.url))
        page.on("pageerror", lambda error: events.append(str(error)))
        page.on("console", lambda message: events.append(message.text))
        page.goto((work / "audit.html").as_uri())
        return page

    monkeypatch.delenv("TMPDIR")  # too long for Chromium's socket
    events = []
    lessons(
        make_skill(work / "lib/<b>odd"), (9, f"{HOSTILE} {token()}"), (2, f"{HOSTILE} {token()}")
    )
    lessons(make_skill(work / "lib/big"), *unrelated(140))
    lessons(make_skill(work / "lib/small"), *unrelated(9))
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        yield open_page
    assert events == [(work / "audit.html").as_uri()], "no error, and nothing else was fetched"


def names(page):
    return page.locator("tbody tr:not([hidden]) th").all_text_contents()


def test_lesson_text_stays_text_and_the_command_approves(browse, work):
    page = browse()
    assert f"{HOSTILE} [REDACTED-TOKEN]" in page.inner_text("#decisions")
    assert (page.locator("img, b:has-text('odd')").count(), page.title()[:9]) == (0, "Learnings")
    assert token() not in read(work / "audit.html")
    subprocess.run(page.locator("code").first.inner_text(), shell=True, check=True)
    assert "seen 2x" in read(work / "lib/<b>odd/learnings.consolidated.md")


def test_search_sorting_and_theme_work_by_keyboard(browse):
    page = browse("dark")
    dark = page.evaluate("getComputedStyle(document.body).backgroundColor")
    page.keyboard.type("/sma")
    assert names(page) == ["small"]
    page.keyboard.press("Escape")
    page.keyboard.press("Tab")
    page.keyboard.press("Enter")
    assert page.evaluate("getComputedStyle(document.body).backgroundColor") != dark
    page.get_by_role("button", name="Raw").press("Enter")
    assert names(page) == ["big", "small", "<b>odd"]
    page.keyboard.press("Enter")
    assert names(page) == ["<b>odd", "small", "big"]


def test_1400_skills(browse, work):
    for i in range(1397):
        lessons(make_skill(work / f"lib/skill-{i}"), (100, "An old lesson."))
    page = browse()
    assert len(names(page)) == 1400
    page.fill("#search", "skill-1234")
    assert names(page) == ["skill-1234"]
    assert page.locator("#later article:visible").count() == 1
