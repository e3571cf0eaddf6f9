import ast
import sys

import pytest

from tests.support import ROOT, SCRIPTS

PACKAGE = SCRIPTS / "learnings_loop"
LAYERS = [
    *("cli", "commands", "extraction", "capture", "transcripts", "routing", "instincts"),
    *("importing", "lessons", "skills", "matching", "redaction", "base"),
]


def imports(path):
    return [
        node
        for node in ast.walk(ast.parse(path.read_text("utf-8")))
        if isinstance(node, (ast.Import, ast.ImportFrom))
    ]


@pytest.mark.parametrize("layer", LAYERS[1:])
def test_imports_point_only_downward(layer):
    used = {
        name.split(".")[0]
        for path in (PACKAGE / layer).glob("*.py")
        for node in imports(path)
        if getattr(node, "level", 0) > 1
        for name in ([node.module] if node.module else [alias.name for alias in node.names])
    }
    assert used <= set(LAYERS[LAYERS.index(layer) + 1 :])


def test_every_folder_is_a_layer():
    folders = {path.parent.name for path in PACKAGE.glob("*/*.py")}
    assert folders == set(LAYERS[1:])


@pytest.mark.skipif(sys.version_info < (3, 10), reason="3.9 has no list of its modules")
def test_the_package_imports_only_the_standard_library_and_itself():
    known = {*sys.stdlib_module_names, "learnings_loop"}
    for path in [*PACKAGE.rglob("*.py"), *(ROOT / "assets").glob("*.py")]:
        for node in imports(path):
            if not getattr(node, "level", 0):
                names = (
                    [node.module]
                    if isinstance(node, ast.ImportFrom)
                    else [a.name for a in node.names]
                )
                assert {name.split(".")[0] for name in names} <= known, path
