"""`check` beside PyYAML and the Agent Skills validator, on generated frontmatter.

Needs PyYAML and skills-ref. PEER_CASES sets how many are generated, and PEER_SEED which.
"""

import os
import random
import subprocess
import sys
from pathlib import Path

import pytest

from tests.support import report, write

pytestmark = pytest.mark.external

CASES, SEED = int(os.environ.get("PEER_CASES", "600")), int(os.environ.get("PEER_SEED", "0"))
WORDS = ["Load", "rows", "when", "it", "fails", "café", "日本語", "v1.2", "a:b", "C#", "x-y"] * 5
SIGNS = [
    *("when:", ":", "#12", "# note", "it's", '"so"', "'so'", '"', "'", "[a]", "[", "]", "{b.c}"),
    *("`cmd`", "@me", "*.md", "%d", "a,", ",", "-", "why?", "|", ">", "\\d", "\\n", "http://x/y#z"),
]


def prose(rng):
    return " ".join(rng.choices(WORDS + SIGNS * rng.choice([0, 1, 1]), k=rng.randint(1, 5)))


def value(rng, pad, depth=0):
    """What follows a key's colon, well or badly written."""
    a, b, inner = prose(rng), prose(rng), pad + "  "
    askew = rng.choice([inner] * 8 + [pad + " ", inner + " ", pad + "\t"])
    texts = [f" {a}"] * 4 + [
        *(f' "{a}"', f" '{a}'", f' "{a}" # {b}', f' "{a}\n{inner}{b}"', f" {a}\n{inner}{b}"),
        *(f"\n{inner}{a}", f" |\n{inner}{a}\n{askew}{b}", f" >-\n{inner}{a}\n\n{askew}{b}"),
    ]
    if not depth or rng.random() < 0.5 or depth > 2:
        return rng.choice(texts)
    one, two = value(rng, inner, depth + 1), value(rng, inner, depth + 1)
    return rng.choice(
        [
            *(f" [{a}, {b}]", f' ["{a}", b]', f" {{k: {a}, l: [b]}}", f" [\n{inner}{a},\n{pad}]"),
            *(f"\n{inner}- {a}\n{askew}- {b}", f"\n{pad}- {a}\n{pad}- {b}"),
            *(f"\n{inner}k:{one}\n{askew}l m:{two}", f"\n{pad}- k:{one}\n{askew}l:{two}"),
        ]
    )


def library(work, make):
    """Each generated skill's folder and frontmatter, with what `check` says of that."""
    rng, made = random.Random(SEED), {}
    for number in range(CASES):
        folder = work / f"job{number}"
        made[folder] = make(rng, folder.name)
        write(folder / "SKILL.md", f"---\n{made[folder]}---\nBody.\n")
    said = {}
    for finding in report("check", work, code=1)["findings"]:
        if finding["code"] == "frontmatter":
            said.setdefault(Path(finding["file"]).parent, []).append(finding["message"])
    assert CASES / 10 < len(said) < CASES * 9 / 10
    return [(folder, head, said.get(folder, [])) for folder, head in made.items()]


def loaded(head):
    import yaml

    try:
        return yaml.load(head, yaml.BaseLoader)
    except yaml.YAMLError:
        return None


def any_keys(rng, name):
    if rng.random() < 0.5:
        return f"name: {name}\ndescription:{value(rng, '')}\n"
    return f"name: {name}\nextra:{value(rng, '', 1)}\ndescription: Fine.\n"


def is_only_cut(said):
    """YAML and the validator take the rest of such a description for a comment."""
    return bool(said) and all("drops what follows" in message for message in said)


def test_check_refuses_what_pyyaml_cannot_read(work):
    differ = []
    for _, head, said in library(work, any_keys):
        description = (loaded(head) or {}).get("description")
        is_read = isinstance(description, str) and bool(description.strip())
        if is_read == bool(said) and not is_only_cut(said):
            differ.append((head, said))
    assert differ == []


def test_the_advised_quoting_mends_a_description(work):
    def one_line(rng, name):
        return f"name: {name}\ndescription: {prose(rng)}\n"

    advice = [m for _, _, said in library(work, one_line) for m in said if "quote it, as " in m]
    assert len(advice) > CASES / 10
    for message in advice:
        assert isinstance(loaded(message.partition("quote it, as ")[2])["description"], str)


def standard_keys(rng, name):
    name = rng.choice([name] * 20 + [name.title(), f"{name}-", "a--b", "other", "a_b", ""])
    description = rng.choice([value(rng, "")] * 10 + [" " + "a" * n for n in (0, 1024, 1025)])
    more = ["", "license: MIT\n", "name: again\n", f"metadata:\n  k: {prose(rng)}\n"]
    more += [f"compatibility: {'a' * n}\n" for n in (500, 501)]
    return f"name: {name}\ndescription:{description}\n{rng.choice(more + [''] * 6)}"


def test_check_agrees_with_the_agent_skills_validator(work):
    from skills_ref import validate

    cases, differ = library(work, standard_keys), []
    for folder, head, said in cases:
        try:
            errors = validate(folder)
        except AttributeError:  # it fails on some comments
            continue
        # It reads a subset of YAML that has no `[a, b]`, where clients read the whole.
        is_subset = not said and "disallowed" in str(errors)
        if bool(errors) != bool(said) and not is_only_cut(said) and not is_subset:
            differ.append((head, said, errors))
    assert differ == []
    command = [Path(sys.executable).with_name("agentskills"), "validate"]
    for folder, _, _ in cases[:6]:
        code = subprocess.run([*command, folder], capture_output=True).returncode
        assert code == bool(validate(folder))
