"""Printing. Results go to stdout, diagnostics to stderr, and stored text stays text."""

import os
import sys
from collections.abc import Iterable
from pathlib import Path

from ..base import homes
from ..base.errors import Finding
from ..lessons.entry import Entry
from ..redaction import clean, redact
from ..redaction.spans import USER

_COLOURS = {"bold": 1, "dim": 2, "red": 31, "green": 32, "yellow": 33}


def harmless(text: str) -> str:
    """`text` without the characters that would steer a terminal or hide words from a reader."""
    if text.isprintable():
        return text
    return "".join(
        c if c.isprintable() or c in "\n\t\u00a0\u200c\u200d" else "\ufffd" for c in text
    )


def say(text: str = "", style: str = "") -> None:
    text = harmless(text)
    if style and sys.stdout.isatty() and not os.environ.get("NO_COLOR"):
        text = f"\033[{_COLOURS[style]}m{text}\033[0m"
    print(text)


def warn(text: str) -> None:
    print(harmless(text), file=sys.stderr)


def warn_all(problems: Iterable[Finding]) -> None:
    for problem in problems:
        warn(without_secrets(str(problem)))


def without_secrets(message: str) -> str:
    """For messages that quote input. Paths keep their user name, or they could not be opened."""
    return redact(message, keep=(USER,)).text


def as_json(value: object) -> None:
    import json

    print(json.dumps(value, indent=2, default=str))


def report(json: bool, value: object, text: str) -> None:
    """One result, in the form that was asked for."""
    if json:
        as_json(value)
    else:
        say(text)


def diff(path: Path, before: str, after: str) -> None:
    """Show a change. A secret in the old text is masked here too."""
    from difflib import unified_diff

    old, new = (text.removeprefix("\ufeff").splitlines() for text in (before, after))
    lines = list(unified_diff(old, new, str(path), str(path), n=1, lineterm=""))
    masked = without_secrets("\n".join(line[1:] for line in lines[2:])).split("\n")
    for line in lines[:2]:
        say(line, "bold")
    for line, text in zip(lines[2:], masked):
        say(line[0] + text, {"+": "green", "-": "red"}.get(line[0], ""))


def quoted(value: object) -> str:
    """`value` as one word of a shell command. `~` keeps the user's name out of a shared report."""
    import shlex

    home, text = f"{homes.home()}/", str(value)
    return "~/" + shlex.quote(text[len(home) :]) if text.startswith(home) else shlex.quote(text)


def invocation() -> str:
    """How the user runs the toolkit, for commands that they can paste."""
    script = Path(sys.argv[0])
    return (
        f"python3 {quoted(script.with_name('learnings.py'))}"
        if script.suffix == ".py"
        else "learnings"
    )


def count(number: int, noun: str) -> str:
    return f"{number} {noun}{'' if number == 1 else 's'}"


def entry_line(entry: Entry, longest: int = 300) -> str:
    text = clean(entry.text)
    text = text if len(text) <= longest else text[: longest - 1].rstrip() + "…"
    return f"{entry.id} [{entry.date or 'undated'}] {text}{' (auto)' if entry.marks.auto else ''}"


def entry_json(entry: Entry) -> dict[str, object]:
    link = entry.marks.link
    return {
        "id": entry.id,
        "date": entry.date,
        "section": entry.section,
        "text": clean(entry.text),
        "file": entry.file,
        "line": entry.line,
        "link": link._asdict() if link else None,
        "auto": entry.marks.auto,
    }


def finding_json(finding: Finding) -> dict[str, object]:
    return {**finding._asdict(), "message": without_secrets(finding.message)}
