import json
import os

from learnings_loop.skills import plugins
from tests.support import append, make_skill, write


def cached(client, version, entry="pdf", name=None):
    root = client / "plugins/cache/acme" / entry / version
    write(root / ".claude-plugin/plugin.json", json.dumps({"name": name or entry}))
    return make_skill(root / "skills/forms")


def folders(name):
    return [skill.folder for skill in plugins.named(name)]


def test_an_orphaned_version_is_never_chosen(home):
    current, old = cached(home / ".claude", "2.0"), cached(home / ".claude", "1.0")
    write(old.parents[1] / ".orphaned_at", "1")
    os.utime(current.parents[1], (0, 0))
    assert folders("pdf:forms") == folders("forms") == [current]
    write(current.parents[1] / ".orphaned_at", "1")
    assert folders("pdf:forms") == []


def test_the_version_installed_for_this_project_outranks_the_users(home, work, monkeypatch):
    mine, here, _ = (cached(home / ".claude", version) for version in ("1", "2", "3"))
    installs = [
        {"installPath": str(here.parents[1]), "projectPath": str(work)},
        {"installPath": str(mine.parents[1])},
    ]
    registry = json.dumps({"plugins": {"pdf@acme": installs}})
    write(home / ".claude/plugins/installed_plugins.json", registry)
    assert folders("pdf:forms") == [here]
    monkeypatch.chdir(home)
    assert folders("pdf:forms") == [mine]


def test_a_plugin_and_its_skills_go_by_their_declared_names_too(home):
    skill = cached(home / ".codex", "1", name="papers")
    write(skill / "SKILL.md", "\ufeff---\r\nname: fill\r\n---\r\n")
    assert folders("papers:fill") == folders("pdf:forms") == [skill]
    assert folders("other:forms") == []


def test_a_plugin_in_both_clients_is_one_skill(home):
    first, _ = cached(home / ".claude", "1"), cached(home / ".codex", "1")
    assert folders("pdf:forms") == [first]


def test_a_variable_moves_claude_codes_plugins(home, work, monkeypatch):
    cached(home / ".claude", "1")
    moved = make_skill(work / "elsewhere/cache/acme/pdf/2/skills/forms")
    monkeypatch.setenv("CLAUDE_CODE_PLUGIN_CACHE_DIR", str(work / "elsewhere"))
    assert folders("pdf:forms") == [moved]


def test_a_plugins_own_skill_outranks_an_example_of_the_same_name(home):
    skill = cached(home / ".claude", "1")
    make_skill(make_skill(skill.with_name("authoring")) / "examples/forms")
    make_skill(skill.parents[1] / "forms")
    assert folders("pdf:forms") == [skill]


def test_a_local_marketplace_is_loaded_in_place(home, work):
    copy, source = cached(home / ".claude", "1"), make_skill(work / "src/skills/forms")
    listing = {"plugins": [{"name": "pdf", "source": "./src"}]}
    write(work / ".claude-plugin/marketplace.json", json.dumps(listing))
    known = {"acme": {"source": {"source": "directory"}, "installLocation": str(work)}}
    write(home / ".claude/plugins/known_marketplaces.json", json.dumps(known))
    assert folders("pdf:forms") == [source]
    append(copy, "Flatten the form before signing.")
    assert folders("pdf:forms") == [copy]
