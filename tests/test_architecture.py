import ast
import sys
from graphlib import TopologicalSorter
from importlib.util import resolve_name

import pytest

from tests.support import ROOT, SCRIPTS, write

PACKAGE = SCRIPTS / "learnings_loop"
LAYERS = [
    *("cli", "commands", "ui", "extraction", "hook", "clients", "routing", "instincts"),
    *("loop", "model", "storage", "skills", "matching", "redaction", "base"),
]


def imports(path):
    return [
        node
        for node in ast.walk(ast.parse(path.read_text("utf-8")))
        if isinstance(node, (ast.Import, ast.ImportFrom))
    ]


def imported_names(path, package):
    """The full dotted name of all that a module of `package` imports, however it is spelled."""
    for node in imports(path):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        else:
            module = resolve_name("." * node.level + (node.module or ""), package)
            yield from (f"{module}.{alias.name}" for alias in node.names)


def layers_used(path, package):
    names = (name.split(".") for name in imported_names(path, package))
    return {parts[1] for parts in names if parts[0] == "learnings_loop" and len(parts) > 1}


@pytest.mark.parametrize("layer", LAYERS[1:])
def test_imports_point_only_downward(layer):
    allowed = {*LAYERS[LAYERS.index(layer) :], "__version__"}
    for path in (PACKAGE / layer).rglob("*.py"):
        package = ".".join(path.parent.relative_to(SCRIPTS).parts)
        assert layers_used(path, package) <= allowed, path


@pytest.mark.parametrize(
    "line",
    [
        "import learnings_loop.ui.output",
        "from learnings_loop.ui import output",
        "from learnings_loop import ui",
        "from ..ui.output import say",
        "from .. import ui",
    ],
)
def test_the_layer_check_sees_every_form_of_import(line, work):
    assert layers_used(write(work / "module.py", line), "learnings_loop.base") == {"ui"}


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


def test_no_modules_import_each_other_in_a_ring():
    """Imports inside functions count too."""
    paths = {
        ".".join(path.relative_to(SCRIPTS).with_suffix("").parts): path
        for path in PACKAGE.rglob("*.py")
    }
    graph = {}
    for module, path in paths.items():
        names = list(imported_names(path, module.rpartition(".")[0]))
        graph[module] = {*names, *(name.rpartition(".")[0] for name in names)} & paths.keys()
    assert len(list(TopologicalSorter(graph).static_order())) == len(paths)
