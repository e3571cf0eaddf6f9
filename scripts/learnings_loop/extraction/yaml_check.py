"""What a YAML parser would refuse or misread in frontmatter that our own reader forgives.

`agentskills validate` is stricter, in ways that do not stop Codex loading a skill. It refuses
keys outside the standard, `[a, b]` lists, and `---` inside a value.
"""

from __future__ import annotations

import re
from collections.abc import Iterator

from ..skills.frontmatter import ANCHOR, BLOCK, QUOTED, Frontmatter, Written, quote

_COMMENTS = r"(?:\s+#.*(?!.))*"
_ESCAPE = r"""\\(?:[0abtnvfre "/\\N_LP\t\n]|x[0-9a-fA-F]{2}|u[0-9a-fA-F]{4}|U[0-9a-fA-F]{8})"""
_SIGN = r"""[,\[\]{}#&*!|>'"%@`]|[-?:](?:\s|$)"""  # no plain value starts with one
_FLOW_TOKEN = (
    rf"(?s)(?P<gap>\s+(?:#[^\n]*)?)|(?P<quoted>{QUOTED})"
    rf"|(?P<plain>(?!{_SIGN}|:)(?:[^\s,\[\]{{}}:?]|:(?![\s,\[\]{{}}])|\s+(?=[^\s#]))+)|."
)
_CONTROL = "[\x00-\x08\x0b\x0c\x0e-\x1f\x7f-\x84\x86-\x9f\ufffe\uffff]"
_DEEPEST = 20
_LONGEST_SHOWN = 1200


def faults(head: Frontmatter) -> Iterator[tuple[int, str]]:
    """Pairs of a line's number and a message that says how to mend it."""
    yield from head.faults
    for value in head.written:
        text = "\n".join(value.lines).strip()
        if re.search(_CONTROL, "".join(value.lines)):
            yield value.line, "YAML allows no control character; remove it"
        elif re.fullmatch(BLOCK, value.lines[0]):
            yield from _block_faults(value)
        elif text and (cause := _cause(value.key, text)):
            yield value.line, f"{cause}: {_mend(value)}"


def _block_faults(value: Written) -> Iterator[tuple[int, str]]:
    header, *lines = value.lines
    if re.match(r".[+-]?\d", header):  # a digit sets the margin itself
        return
    first = next(filter(None, lines), "")
    margin = max(1, len(first) - len(first.lstrip(" ")))
    for number, line in enumerate(lines, value.line + 1):
        if line[:margin].strip(" ") and not line.lstrip(" ").startswith("#"):
            yield number, "YAML needs each line of a block indented by spaces, as far as its first"
            return


def _cause(key: str, text: str) -> str | None:
    """Why YAML would refuse or misread the value `text`, or None if it would not."""
    if re.match(ANCHOR, text):  # the reader has warned
        return None
    if text[0] in "\"'":
        if not (quoted := re.fullmatch(rf"({QUOTED}){_COMMENTS}", text.replace("\\\n", ""))):
            return "YAML needs a value that opens with a quote to end with it, and hold no other"
        return "YAML reads `\\` in quotes as an escape" if _has_bad_escape(quoted[1]) else None
    if text[0] in "[{":
        if _is_flow(text) and key != "description":
            return None
        meant = "" if key == "description" else "; if it is one, quote its items, and if not"
        return f"YAML takes a value that opens with `{text[0]}` for a list or a map{meant}"
    if re.match(_SIGN, text):
        return f"YAML cannot read an unquoted value that opens with {text[0]!r}"
    content, *comment = re.split(r"\s#", text, maxsplit=1)
    if re.search(r":(?:\s|$)", content):
        return "YAML cannot read an unquoted `: ` in a value"
    if any(line.startswith("\t") for line in content.split("\n")):
        return "YAML allows no tab in an indent"
    is_cut = not re.fullmatch(_COMMENTS, text[len(content.rstrip()) :])
    if comment and (is_cut or (key == "description" and re.search(r"\S[ \t]+#", text))):
        return "YAML drops what follows an unquoted ` #`"
    return None


def _has_bad_escape(quoted: str) -> bool:
    return quoted[0] == '"' and "\\" in re.sub(_ESCAPE, "", quoted)


def _is_flow(text: str) -> bool:
    """Tell whether `text` is a valid `[list]` or `{map}`, by reducing each value in it to `v`."""
    shape = "".join(
        "v" if token["plain"] or (token["quoted"] and not _has_bad_escape(token[0])) else token[0]
        for token in re.finditer(_FLOW_TOKEN, text)
        if not token["gap"]
    )
    items = r"(?:v(?::v?)?(?:,v(?::v?)?)*,?)?"
    for _ in range(_DEEPEST):
        shape = re.sub(rf"\[{items}\]|\{{{items}\}}", "v", shape)
    return shape == "v"


def _mend(value: Written) -> str:
    text = " ".join(filter(None, map(str.strip, value.lines)))
    if len(text) > _LONGEST_SHOWN:
        return "put the whole value in quotes"
    if text[0] == text[-1] and text[0] in "\"'" and len(text) > 1:
        text = text[1:-1]
    lead = f"{value.key}:" if value.key else "-"
    return f"quote it, as {lead} {quote(text)}"
