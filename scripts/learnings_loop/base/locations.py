"""Folders outside any project. They follow the environment at run time."""

import os
from pathlib import Path


def home() -> Path:
    return Path(os.environ.get("HOME") or Path.home()).absolute()


def claude() -> Path:
    return Path(os.environ.get("CLAUDE_CONFIG_DIR") or home() / ".claude").absolute()


def codex() -> Path:
    return Path(os.environ.get("CODEX_HOME") or home() / ".codex").absolute()


def agents() -> Path:
    return home() / ".agents"


def package() -> Path:
    """The folder of `learnings_loop`. Python can run it by path: it has a `__main__.py`."""
    return Path(os.path.realpath(__file__)).parents[1]


def toolkit() -> Path:
    """The folder that holds `assets`: the package in a wheel, else the top of the checkout."""
    return package() if (package() / "assets").is_dir() else package().parents[1]


def asset(name: str) -> str:
    return (toolkit() / "assets" / name).read_text("utf-8")
