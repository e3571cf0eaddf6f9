"""The one frontmatter reader. Real skills hold invalid YAML, so this reads what they mean.

Scalars stay strings, a value runs from its key's colon to the end of the line, and syntax
that is not understood costs one key and a warning, not the file. What a strict parser
would stumble on is kept beside the fields, for `check`.
"""

from __future__ import annotations

import json
import re

from ..base import files, markdown
from ..base.records import TYPE_CHECKING, NamedTuple

if TYPE_CHECKING:  # `typing` would add a tenth to the time of a hook that reads a frontmatter
    from typing import TypeAlias

Value: TypeAlias = "str | list[Value] | dict[str, Value]"
# Patterns: a quoted scalar, the header of a block scalar, an anchor or tag, and a key.
QUOTED = r""""(?:[^"\\]|\\.)*"|'(?:[^']|'')*'"""
BLOCK = r"[|>](?:[+-]?[1-9]?|[1-9][+-])(?:\s+#.*)?"
ANCHOR = r"&\w+|\*\w+$|!!?\w+"
_KEY = r"""("[^"]*"|'[^']*'|(?:[^\s:#"'\[{-]|-[^\s:])(?:[^:#]|:(?=\S)|(?<=\S)#)*):(?:\s+|$)"""
_LONGEST_QUOTE = 50  # lines, where they are not indented
_DEEPEST = 20


class Written(NamedTuple):
    """The lines of one scalar or inline value, exactly as the file has them."""

    line: int
    key: str  # "" for an item of a list
    lines: list[str]


class Frontmatter(NamedTuple):
    fields: dict[str, Value]
    body: str
    body_line: int  # of the body's first line, counted from 1
    warnings: list[tuple[int, str]]  # what could not be read
    faults: list[tuple[int, str]]  # what was read, though a client would refuse it
    written: list[Written]

    def get(self, key: str) -> Value | None:
        """A field at the top level or under `metadata`."""
        metadata = self.fields.get("metadata")
        return self.fields.get(key, metadata.get(key) if isinstance(metadata, dict) else None)

    def text(self, key: str) -> str:
        value = self.get(key)
        return value.strip() if isinstance(value, str) else ""


def parse(text: str) -> Frontmatter:
    lines = markdown.split_lines(text.removeprefix(files.BOM))
    span = markdown.frontmatter_span(lines)
    if span is None:
        opens = bool(lines) and lines[0].rstrip() == "---"
        warnings = [(1, "the frontmatter never closes; end it with a `---` line")] if opens else []
        return Frontmatter({}, "".join(lines), 1, warnings, [], [])
    start, end = span
    reader = _Reader([line.rstrip() for line in lines[:end]], start + 1)
    if start or text.startswith(files.BOM):
        what = "blank lines" if start else "byte order mark (BOM)"
        reader.faults.append((1, f"Codex needs `---` at the very start; remove the {what}"))
    fields, body = reader.mapping(0, 0), "".join(lines[end + 1 :])
    return Frontmatter(fields, body, end + 2, reader.warnings, reader.faults, reader.written)


def strings(value: Value | None) -> list[str]:
    """A list of strings, from a list or from comma-separated text."""
    if not isinstance(value, (str, list)):
        return []
    items = value.split(",") if isinstance(value, str) else value
    return [item.strip() for item in items if isinstance(item, str) and item.strip()]


def quote(text: str) -> str:
    """`text` as a valid YAML scalar. Some readers cut the file at any `---`, so that is escaped."""
    as_json = json.dumps(text, ensure_ascii=False)
    escaped = "".join(c if c.isprintable() else f"\\U{ord(c):08x}" for c in as_json)
    return re.sub(r"(?<=-)-(?=-)", r"\\x2d", escaped)


def scalar(text: str) -> str:
    """`text` unquoted where every YAML reader would take it for that string."""
    is_plain = re.fullmatch(r"[A-Za-z](?:[\w ,./()]|-(?!-))*(?<! )", text, re.ASCII)
    is_keyword = text.lower() in ("true", "false", "yes", "no", "on", "off", "null", "y", "n")
    return text if is_plain and not is_keyword else quote(text)


class _Line(NamedTuple):
    indent: int
    text: str


class _Reader:
    """Reads nested maps and lists by their indents. `at` is the index of the next line."""

    def __init__(self, lines: list[str], at: int) -> None:
        self.lines, self.at = lines, at
        self.warnings: list[tuple[int, str]] = []
        self.faults: list[tuple[int, str]] = []
        self.written: list[Written] = []

    def _peek(self) -> _Line | None:
        """The indent and text of the next line that is no blank or comment."""
        while self.at < len(self.lines):
            text = self.lines[self.at].strip()
            if text and not text.startswith("#"):
                return _Line(markdown.indent_of(self.lines[self.at]), text)
            self.at += 1
        return None

    def _take(self, margin: int) -> None:
        """Step past a key or an item, and note a fault unless it is indented by `margin`."""
        line = self.lines[self.at]
        self.at += 1
        if line.lstrip(" ").startswith("\t"):
            self.faults.append((self.at, "YAML allows no tab in an indent; use spaces"))
        elif markdown.indent_of(line) != margin:
            self.faults.append((self.at, f"YAML needs this line indented by {margin} spaces"))

    def mapping(self, indent: int, depth: int) -> dict[str, Value]:
        fields: dict[str, Value] = {}
        first = self._peek()
        while first and (line := self._peek()) and line.indent >= indent:
            key = re.match(_KEY, line.text)
            self._take(first.indent)
            if key is None:
                self.warnings.append((self.at, "not a `key: value` line, so it is skipped"))
                continue
            spelled = key[1].strip("\"' ")
            name = spelled.lower()
            if name in fields:
                self.warnings.append((self.at, f"the key '{name}' is repeated; keep one"))
            if key[1][0] in "*@`%|>,]}":
                self.faults.append((self.at, f"YAML needs this key quoted, as {quote(spelled)}"))
            elif not depth and name != spelled and name in ("name", "description"):
                self.faults.append((self.at, f"clients read this key only as `{name}`; respell it"))
            fields[name] = self._value(name, line.text[key.end() :], line.indent, depth)
        return fields

    def _value(self, key: str, text: str, indent: int, depth: int) -> Value:
        """The value that starts with `text`, the rest of the line just taken, or below it."""
        number = self.at
        if not text or text.startswith("#"):
            below = self._peek()
            is_item = below is not None and _is_item(below.text)
            # A list's dashes may stand directly under its key.
            least_indent = indent if is_item and key else indent + 1
            if below is None or below.indent < least_indent:
                return ""
            if depth < _DEEPEST and is_item:
                return self._sequence(below.indent, depth + 1)
            is_prose = key == "description" and not depth  # even with a colon in it
            if depth < _DEEPEST and re.match(_KEY, below.text) and not is_prose:
                return self.mapping(indent + 1, depth + 1)
            text, self.at = below.text, self.at + 1
        more = self._continuation(text, indent)
        self.written.append(Written(number, key, [text, *more]))
        if re.fullmatch(BLOCK, text):
            margin = min((markdown.indent_of(line) for line in more if line), default=0)
            block = "\n".join(line[margin:] for line in more).strip("\n")
            if text[0] == "|":
                return block
            return re.sub(r"(?<=.)\n(?=\S)", " ", block).replace("\n\n", "\n")
        if text[0] not in "\"'":  # outside quotes, these are comments
            more = [line for line in more if not line.lstrip().startswith("#")]
        text = " ".join(line.strip() for line in [text, *more] if line)
        if re.match(ANCHOR, text):
            self.warnings.append((number, "YAML anchors and tags are not supported; read as text"))
        return _inline(text)

    def _continuation(self, text: str, indent: int) -> list[str]:
        """The lines that are indented further, and those up to a closing quote or bracket."""
        start = self.at
        if text[0] in "\"'" and not re.match(QUOTED, text):
            ahead = "\n".join([text, *self.lines[start : start + _LONGEST_QUOTE]])
            closed = re.match(rf"(?s)(?:{QUOTED})(?=\n|\Z| +#)", ahead)
            self.at += closed[0].count("\n") if closed else 0
        closers = ("]", "}", "#") if text[0] in "[{" else ()
        while self.at < len(self.lines):
            line = self.lines[self.at]
            is_inside = markdown.indent_of(line) > indent or line.lstrip().startswith(closers)
            if line and not is_inside:
                break
            self.at += 1
        return self.lines[start : self.at]

    def _sequence(self, indent: int, depth: int) -> list[Value]:
        items: list[Value] = []
        while (line := self._peek()) and line.indent == indent and _is_item(line.text):
            self._take(indent)
            text = line.text[1:].lstrip()
            if depth < _DEEPEST and (_is_item(text) or re.match(_KEY, text)):
                self.at -= 1  # a list or a map starts on this line: read it again without its dash
                self.lines[self.at] = text.rjust(indent + len(line.text))
                text = ""
            items.append(self._value("", text, indent, depth))
        return items


def _is_item(text: str) -> bool:
    return text == "-" or text.startswith("- ")


def _inline(text: str) -> Value:
    """A `{map}` that is valid JSON, a flat `[list]`, or else a scalar."""
    if text.startswith("{"):
        try:
            return _as_strings(json.loads(text))
        except (ValueError, RecursionError):
            return text
    if flow := re.fullmatch(r"\[(.*)\](?:\s+#[^\]]*)?", text):
        items = re.findall(rf"\s*({QUOTED}|[^,]+)", flow[1])
        if not any("]" in item and item[0] not in "\"'" for item in items):
            return [_scalar(item.strip()) for item in items if item.strip()]
    return _scalar(text)


def _as_strings(value: object) -> Value:
    if isinstance(value, dict):
        return {str(key).lower(): _as_strings(item) for key, item in value.items()}
    return [_as_strings(item) for item in value] if isinstance(value, list) else str(value)


def _scalar(text: str) -> str:
    quoted = re.fullmatch(rf"({QUOTED})(?:\s+#.*)?", text) if text[:1] in "\"'" else None
    if quoted is None:
        return re.sub(r"^([\w.-]+)\s+# .*", r"\1", text)  # after one word, it is a comment
    if text[0] == "'":
        return quoted[1][1:-1].replace("''", "'")
    escape = r"\\(?:x([0-9a-fA-F]{2})|u([0-9a-fA-F]{4})|U(00(?:0[0-9a-fA-F]|10)[0-9a-fA-F]{4})|(.))"
    unescaped = re.sub(escape, _unescape, quoted[1][1:-1])
    return unescaped.encode("utf-16", "surrogatepass").decode("utf-16", "replace")


def _unescape(match: re.Match[str]) -> str:
    if match[4] is None:
        return chr(int(match[1] or match[2] or match[3], 16))
    known = dict(zip('bfnrt"\\/', '\b\f\n\r\t"\\/'))
    return known.get(match[4], match[0])
