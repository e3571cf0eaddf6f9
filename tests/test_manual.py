"""The commands in the README and the references run, in the order in which a page gives them."""

import json
import os
import re
import shlex
import subprocess
import sys

import pytest

from learnings_loop import __version__
from learnings_loop.cli import VERBS
from tests.support import ROOT, command, make_skill, read, report, write

PAGES = [ROOT / "README.md", ROOT / "SKILL.md", *sorted(ROOT.glob("references/*.md"))]
# These need a package index or a client, and tests/external runs them; or they are this suite.
ELSEWHERE = ("pipx ", "uv ", "python3 -m pip ", "git clone ", "claude ", "codex ", "sh tests/")
BENCHMARKS = "python3 tests/benchmarks/"


def blocks(page, language):
    return re.findall(rf"(?ms)^```{language}\n(.*?)^```", read(page))


def commands(page):
    lines = "".join(blocks(page, "sh")).replace("\\\n", "").splitlines()
    lines += re.findall(r"run: (learnings .*)", "".join(blocks(page, "yaml")))
    return [line for line in lines if not line.startswith((*ELSEWHERE, BENCHMARKS))]


@pytest.fixture
def follow(repo, home, monkeypatch):
    """Run a page in a project with one skill. `ID` stands for the id that was printed last."""
    for name, words in (("learnings", command()), ("python3", [sys.executable])):
        write(home / "bin" / name, f'#!/bin/sh\nexec {shlex.join(words)} "$@"\n').chmod(0o755)
    monkeypatch.setenv("PATH", f"{home / 'bin'}{os.pathsep}{os.environ['PATH']}")
    monkeypatch.setenv("EDITOR", "sed -i.bak s/^skip/approve/")
    for folder in ("scripts", "assets"):
        (repo.root / folder).symlink_to(ROOT / folder)

    def run_page(page):
        is_wired = page.name not in ("README.md", "first-month.md", "wiring.md")
        make_skill(repo.root / "skills/webhooks", wired=is_wired)
        if is_wired:
            report("wire", "skills", "--apply")
        write(repo.root / "tasks/lessons.md", "## Pin the image\n\nA floating tag broke it.\n")
        repo.commit()
        said = ""
        for line in commands(page):
            ids = re.findall(r"(?:saved|approved) ([0-9a-f]{7}) ", said)
            line = re.sub(r"\bID\b", "".join(ids[-1:]), line)
            line = re.sub(r" SKILL\b", " skills/webhooks", line)
            done = subprocess.run(line, shell=True, input="", capture_output=True, encoding="utf-8")
            assert done.returncode == 0, f"{line}\n{done.stdout}{done.stderr}"
            said += done.stdout
        return said

    return run_page


EXPECTED = {
    "README.md": "(mistake) Run the tests with TZ=UTC",
    "first-month.md": "(mistake, helped 1x) Edit schema.yaml",
    "SKILL.md": "marked helped",
    "audit.md": "status=ok",
    "capture.md": "resolves: yes",
    "commands.md": "raw=1/150",
    "changelog.md": "status=ok",
    "consolidation.md": "retired",
    "extraction.md": "header-check is ready to be active",
    "format.md": "(fact, local, unreviewed) This laptop's proxy",
    "hook.md": "resolves: yes",
    "import.md": "refreshed webhooks",
    "instincts.md": "0.3  global",
    "recipes.md": "1 receipt: all verified",
    "redaction.md": blocks(ROOT / "references/redaction.md", "text")[0],
    "routing-lessons.md": "1 receipt: all verified",
    "wiring.md": "removed webhooks",
}


@pytest.mark.parametrize("page", list(filter(commands, PAGES)), ids=lambda page: page.name)
def test_a_page_can_be_followed(page, follow):
    if page.name == "recipes.md":  # its release check needs a closed lesson
        follow(page.with_name("routing-lessons.md"))
    assert EXPECTED[page.name] in follow(page)


def test_the_readme_shows_what_the_demo_prints():
    def shape(text):
        return re.sub(r"\d{4}-\d\d-\d\d|\b[0-9a-f]{7}\b", "…", text).splitlines()

    printed = subprocess.check_output([sys.executable, ROOT / "assets/demo.py"], encoding="utf-8")
    assert set(shape(blocks(ROOT / "README.md", "text")[0])) <= set(shape(printed))


def test_the_example_draft_makes_a_skill():
    [example] = blocks(ROOT / "references/extraction.md", "json")
    assert report("draft", "-", "--apply", stdin=example)["created"]


def test_every_verb_is_shown_and_every_page_is_listed():
    manual = "".join(map(read, PAGES))
    for verb in (verb for verbs in VERBS.values() for verb in verbs):
        assert f"learnings {verb}" in manual or f"`{verb}`" in manual
    for page in PAGES[2:]:
        assert f"(references/{page.name})" in read(ROOT / "README.md")


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_no_blank_line_breaks_a_table(page):
    assert not re.search(r"\|\n\n\|.*\n(?!\|-)", read(page))


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_resolve(page):
    for name, anchor in re.findall(r"\]\(([^)#]*)#?([^)]*)\)", read(page)):
        text = (page.parent / name if name else page).read_text("utf-8", "replace")
        titles = re.findall(r"(?m)^#+ (.*)", text.lower())
        assert anchor in ("", *(re.sub(r"[^\w -]", "", t).replace(" ", "-") for t in titles)), name


def test_one_version_everywhere():
    for client in ("claude", "codex"):
        assert json.loads(read(ROOT / f".{client}-plugin/plugin.json"))["version"] == __version__
    assert f'version: "{__version__}"' in read(ROOT / "SKILL.md")
    assert f"## {__version__}" in read(ROOT / "references/changelog.md")


def test_the_plugin_names_its_root_in_the_one_spelling_that_both_clients_accept():
    assert json.loads(read(ROOT / ".claude-plugin/plugin.json"))["skills"] == "./."
