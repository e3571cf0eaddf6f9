"""The one frontmatter reader. Real skills hold invalid YAML, so this reads what they mean.

Scalars stay strings, a value runs from its key's colon to the end of the line, and syntax
that is not understood costs one key and a warning, not the file.
"""

from __future__ import annotations

import json
import re
from typing import NamedTuple, Union

from ..base import files, markdown

Value = Union[str, list["Value"], dict[str, "Value"]]
_KEY = r"""("[^"]*"|'[^']*'|[^\s:#"'\[{-][^:]*|-[^\s:][^:]*):(?:\s+|$)"""
_QUOTED = r""""(?:[^"\\]|\\.)*"|'(?:[^']|'')*'"""
_DEEPEST = 20


class Frontmatter(NamedTuple):
    fields: dict[str, Value]
    body: str
    body_line: int  # of the body's first line, counted from 1
    warnings: list[tuple[int, str]]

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
        return Frontmatter({}, "".join(lines), 1, warnings)
    start, end = span
    reader = _Reader([line.rstrip() for line in lines[:end]], start + 1)
    return Frontmatter(reader.mapping(0, 0), "".join(lines[end + 1 :]), end + 2, reader.warnings)


def strings(value: Value | None) -> list[str]:
    """A list of strings, from a list or from comma-separated text."""
    items = value.split(",") if isinstance(value, str) else value if isinstance(value, list) else []
    return [item.strip() for item in items if isinstance(item, str) and item.strip()]


def quote(text: str) -> str:
    """`text` as a valid YAML scalar. Some readers cut the file at any `---`, so that is escaped."""
    escaped = (
        c if c.isprintable() else f"\\U{ord(c):08x}" for c in json.dumps(text, ensure_ascii=False)
    )
    return "".join(escaped).replace("---", "-\\x2d-").replace("---", "-\\x2d-")


def scalar(text: str) -> str:
    """`text` unquoted where every YAML reader would take it for that string."""
    plain = re.fullmatch(r"[A-Za-z](?:[\w ,./()]|-(?!-))*(?<! )", text, re.ASCII)
    typed = text.lower() in ("true", "false", "yes", "no", "on", "off", "null", "y", "n")
    return text if plain and not typed else quote(text)


class _Reader:
    def __init__(self, lines: list[str], at: int) -> None:
        self.lines, self.at = lines, at
        self.warnings: list[tuple[int, str]] = []

    def _next(self) -> tuple[int, str] | None:
        """The indent and text of the next line that says something."""
        while self.at < len(self.lines):
            text = self.lines[self.at].strip()
            if text and not text.startswith("#"):
                return markdown.indent_of(self.lines[self.at]), text
            self.at += 1
        return None

    def mapping(self, indent: int, depth: int) -> dict[str, Value]:
        fields: dict[str, Value] = {}
        while (line := self._next()) and line[0] >= indent:
            key = re.match(_KEY, line[1])
            self.at += 1
            if key is None:
                self.warnings.append((self.at, "not a `key: value` line, so it is skipped"))
                continue
            name = key[1].strip("\"' ").lower()
            if name in fields:
                self.warnings.append(
                    (self.at, f"the key '{name}' is repeated; the last one counts")
                )
            fields[name] = self._value(line[1][key.end() :], line[0], depth)
        return fields

    def _value(self, text: str, indent: int, depth: int) -> Value:
        number = self.at
        if not text or text.startswith("#"):
            below = self._next()
            is_item = below is not None and (below[1] + " ").startswith("- ")
            if below is None or below[0] < indent + (not is_item):
                return ""
            if depth < _DEEPEST and is_item:
                return self._sequence(below[0], depth + 1)
            if (
                depth < _DEEPEST
                and re.match(_KEY, below[1])
                and " " not in below[1].partition(":")[0]
            ):
                return self.mapping(indent + 1, depth + 1)
            text = ""
        more = self._continuation(indent)
        if re.fullmatch(r"[|>][+\d-]{0,2}(?:\s+#.*)?", text):
            margin = min((markdown.indent_of(line) for line in more if line), default=0)
            block = "\n".join(line[margin:] for line in more).strip("\n")
            return (
                block
                if text[0] == "|"
                else re.sub(r"(?<=.)\n(?=\S)", " ", block).replace("\n\n", "\n")
            )
        text = " ".join(filter(None, map(str.strip, [text, *more])))
        if re.match(r"&\w+|\*\w+$|!!?\w+", text):
            self.warnings.append((number, "YAML anchors and tags are not supported; read as text"))
        return _inline(text)

    def _continuation(self, indent: int) -> list[str]:
        start = self.at
        while self.at < len(self.lines) and (
            not self.lines[self.at] or markdown.indent_of(self.lines[self.at]) > indent
        ):
            self.at += 1
        return self.lines[start : self.at]

    def _sequence(self, indent: int, depth: int) -> list[Value]:
        items: list[Value] = []
        while (line := self._next()) and line[0] == indent and (line[1] + " ").startswith("- "):
            self.at += 1
            items.append(self._value(line[1][1:].strip(), indent, depth) if line[1] != "-" else "")
        return items


def _inline(text: str) -> Value:
    if text.startswith("{"):
        try:
            return _as_strings(json.loads(text))
        except (ValueError, RecursionError):
            return text
    if flow := re.fullmatch(r"\[(.*)\](?:\s+#[^\]]*)?", text):
        items = re.findall(rf"\s*({_QUOTED}|[^,]+)", flow[1])
        if not any("]" in item and item[0] not in "\"'" for item in items):
            return [_scalar(item.strip()) for item in items if item.strip()]
    return _scalar(text)


def _as_strings(value: object) -> Value:
    if isinstance(value, dict):
        return {str(key).lower(): _as_strings(item) for key, item in value.items()}
    return [_as_strings(item) for item in value] if isinstance(value, list) else str(value)


def _scalar(text: str) -> str:
    quoted = re.fullmatch(rf"({_QUOTED})(?:\s+#.*)?", text) if text[:1] in "\"'" else None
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
