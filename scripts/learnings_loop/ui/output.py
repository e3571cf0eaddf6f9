"""Printing. Results go to stdout, diagnostics to stderr, and stored text stays text."""

from __future__ import annotations

import os
import sys
from collections.abc import Iterable
from pathlib import Path

from ..base import locations, paths
from ..base.errors import Finding
from ..base.text import count as count
from ..base.text import quoted as shell_word
from ..base.text import shorten, squeezed, visible
from ..redaction import redact
from ..redaction.spans import USER
from ..storage.entry import Entry
from ..storage.wording import shown

_COLOURS = {"bold": 1, "dim": 2, "red": 31, "green": 32, "yellow": 33}


def harmless(text: str) -> str:
    """`text` without the characters that would steer a terminal or hide words from a reader."""
    return visible(text, keep="\n\t", mark="\ufffd")


def path(file: Path) -> str:
    """A path on one line. A name can hold a line break, and so forge a line."""
    return visible(str(file), mark="\ufffd")


def _is_coloured() -> bool:
    return sys.stdout.isatty() and not os.environ.get("NO_COLOR")


def say(text: str = "", style: str = "") -> None:
    text = harmless(text)
    print(f"\033[{_COLOURS[style]}m{text}\033[0m" if style and _is_coloured() else text)


def emphasis(text: str) -> str:
    return f"\033[1;4m{text}\033[0m" if _is_coloured() else f"«{text}»"


def warn(text: str) -> None:
    print(harmless(text), file=sys.stderr)


def error(cause: object) -> None:
    """Its further lines are indented, so that no name in it can start a line."""
    first, *rest = without_secrets(str(cause)).split("\n")
    warn("\n".join([f"error: {first}", *(f"  {line.lstrip()}" for line in rest)]))


def warn_all(problems: Iterable[Finding], prefix: str = "") -> None:
    for problem in problems:
        warn(prefix + finding_line(problem))


def remind_to_add(created: Iterable[Path]) -> None:
    """`git commit -a` would take the lessons' removal from one file, and leave out the new one."""
    if in_git := [quoted(file) for file in created if paths.root_of(file.parent)]:
        warn(f"note: `git commit -a` leaves new files out, so first: git add {' '.join(in_git)}")


def finding_line(finding: Finding) -> str:
    """A finding as it may be printed. Only these two kinds quote a file, and need the redactor."""
    return (
        without_secrets(str(finding)) if finding.code in ("bad-date", "refused") else str(finding)
    )


def without_secrets(message: str) -> str:
    """A message that quotes input, redacted. Paths keep their user name, so that they open."""
    return redact(message, keep=(USER,)).text


def as_json(value: object) -> None:
    import json

    print(json.dumps(value, indent=2, default=str))


def report(json: bool, value: object, text: str) -> None:
    """Print one result, in the form that was asked for."""
    if json:
        as_json(value)
    else:
        say(text)


def diff(file: Path, before: str, after: str, unspoken: Iterable[str] = ()) -> None:
    """Show a change. Each side is masked whole, since a secret may run over two lines."""
    from difflib import unified_diff

    sides = [
        text.removeprefix("\ufeff").replace("\r\n", "\n").removesuffix("\n")
        for text in (before, after)
    ]
    old, new = (text.split("\n") if text else [] for text in sides)
    masked: dict[str, str] = {}
    for text in sides:
        for line, safe in zip(text.split("\n"), without_secrets(text).split("\n")):
            masked[line] = safe if safe != line else masked.get(line, line)
    hush = [" ".join(text.split()[:8]) for text in unspoken]
    for number, line in enumerate(unified_diff(old, new, path(file), path(file), n=1, lineterm="")):
        if number < 2 or line[0] == "@":
            say(line, "bold" if number < 2 else "")
        else:
            is_hushed = any(text in squeezed(line) for text in hush)
            text = "(a rejected or forgotten lesson)" if is_hushed else masked[line[1:]]
            say(line[0] + text, {"+": "green", "-": "red"}.get(line[0], ""))


def quoted(value: object) -> str:
    """`value` as one word of a shell command. `~` keeps the user's name out of a shared report."""
    own, text = f"{locations.home()}/", str(value)
    return "~/" + shell_word(text[len(own) :]) if text.startswith(own) else shell_word(text)


def invocation() -> str:
    """How the user runs the toolkit, for commands that they can paste."""
    script = Path(os.path.abspath(sys.argv[0]))
    if script.suffix != ".py":
        return "learnings"
    entry = script if script.name == "__main__.py" else script.with_name("learnings.py")
    return f"{'python' if os.name == 'nt' else 'python3'} {quoted(entry)}"


def entry_line(entry: Entry, longest: int) -> str:
    text = shorten(shown(entry.words), longest)
    if entry.tags.auto:
        text += " (auto)"
    return f"{entry.id} [{entry.date or 'undated'}] {text}".rstrip()


def entry_json(entry: Entry, text: str | None = None) -> dict[str, object]:
    link = entry.tags.link
    return {
        "id": entry.id,
        "date": entry.date,
        "section": entry.section,
        "text": shown(entry.words) if text is None else text,
        "file": entry.file,
        "line": entry.line,
        "link": link._asdict() if link else None,
        "auto": entry.tags.auto,
    }


def finding_json(finding: Finding) -> dict[str, object]:
    return {**finding._asdict(), "message": without_secrets(finding.message)}
