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


def toolkit() -> Path:
    """The folder that holds `scripts` and `assets`, in a checkout and in an installed wheel."""
    return Path(os.path.realpath(__file__)).parents[3]


def asset(name: str) -> str:
    return (toolkit() / "assets" / name).read_text("utf-8")
