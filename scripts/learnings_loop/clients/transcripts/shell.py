"""Read the simple commands out of a POSIX shell script. Nothing is ever run.

Quotes, here-documents, pipes, `cd` and the script's own variables are followed. An expansion whose
value only the shell knew stays as it was written.
"""

from __future__ import annotations

import os
import re
from collections.abc import Iterator
from typing import NamedTuple

from ...base import locations

_DEEPEST = 3  # shells inside shells
_LONGEST_VALUE = 4096  # of a variable, so that `a=$a$a` cannot grow without end
_SHELLS = ("sh", "bash", "zsh", "dash")
_KEYWORDS = ("{", "!", "if", "then", "elif", "else", "do", "export", "env", "command", "exec")
_EXPANSION = (
    r"""\$\(\s*cat\s*<<-?\s*['"]?(?P<end>\w+)['"]?\n(?P<body>.*?)(?:\n\s*(?P=end)\s*\)|\Z)"""
    r"|\$\([^()]*\)|`[^`]*`|\$\{(?P<braced>\w+)\}|\$(?P<name>\w+)"
)
_IN_WORD = re.compile(
    rf"""'(?P<single>[^']*)'|\$'(?P<ansi>(?:[^'\\]|\\.)*)'|\\(?P<escaped>.)|{_EXPANSION}"""
    r"""|[^\s;&|<>()'"\\$`]+|\$""",
    re.S,
)
_IN_QUOTES = re.compile(rf"""\\(?P<escaped>[$`"\\\n])|{_EXPANSION}|[^"\\$`]+|[\\$`]""", re.S)
_OPERATOR = re.compile(
    r"(?:[^\S\n]|\\\n)*(?:#[^\n]*)?(\d?<<[<-]?|[\d&]?[<>]>?&?|&&|\|\||[;&|()\n])?"
)


class Command(NamedTuple):
    words: list[str]
    cwd: str
    stdin: str | None  # None unless the script spells it out


class _Simple:
    def __init__(self, piped: _Simple | None = None) -> None:
        self.words: list[str] = []
        self.given: str | None = None
        self.piped = piped

    @property
    def stdin(self) -> str | None:
        source = self.piped
        if self.given is not None or source is None:
            return self.given
        name, *rest = source.words or [""]
        if name == "echo":
            return " ".join(rest[rest[:1] == ["-n"] :])
        if name == "printf" and rest:
            return _unescaped(rest[0]).replace("%s", " ".join(rest[1:]), 1)
        return source.given if source.words == ["cat"] else None


def commands(script: str, cwd: str, depth: int = 0) -> Iterator[Command]:
    for simple, folder in _Scanner(script, cwd).scan():
        name, *rest = simple.words
        if os.path.basename(name) not in _SHELLS:
            yield Command(simple.words, folder, simple.stdin)
        elif depth < _DEEPEST and len(rest) > 1 and re.fullmatch(r"-\w*c", rest[-2]):
            yield from commands(rest[-1], folder, depth + 1)


def is_unknown(word: str) -> bool:
    """Tell whether `word` is one expansion, whose value the script does not give."""
    return re.fullmatch(r"\$\{?\w+\}?|\$\(.*\)|`[^`]*`", word, re.S) is not None


class _Scanner:
    def __init__(self, script: str, cwd: str) -> None:
        self.script, self.at = script, 0
        self.values = {"HOME": str(locations.home()), "PWD": cwd}
        self.outer: list[str] = []  # the folders that subshells return to
        self.found: list[tuple[_Simple, str]] = []
        self.documents: list[tuple[_Simple, str]] = []  # each waits for the next line

    def scan(self) -> list[tuple[_Simple, str]]:
        """An unclosed quote ends the scan, as it ends the shell."""
        simple = _Simple()
        while self.at < len(self.script) and (found := _OPERATOR.match(self.script, self.at)):
            self.at, operator = found.end(), found[1] or ""
            if operator and operator[-1] not in "<>-" and operator[-2:] not in (">&", "<&"):
                simple = self._end(simple, operator)
                continue
            while self.script[self.at : self.at + 1] in (" ", "\t"):
                self.at += 1
            if self.at == len(self.script):
                break
            if (word := self._word()) is None:
                return self.found
            if operator.endswith("<<<"):
                simple.given = word
            elif "<<" in operator:
                self.documents.append((simple, word))
            elif not operator:
                self._add(simple, word)
        self._end(simple, ";")
        return self.found

    def _add(self, simple: _Simple, word: str) -> None:
        name, equals, value = word.partition("=")
        if not simple.words and equals and name.isidentifier():
            self.values[name] = value[:_LONGEST_VALUE]
        elif simple.words or word not in _KEYWORDS:
            # A variable may hold a program with its first arguments.
            is_program = not simple.words and word in self.values.values() and word.strip()
            simple.words += word.split() if is_program else [word]

    def _end(self, simple: _Simple, operator: str) -> _Simple:
        cwd = self.values["PWD"]
        if simple.words[:1] in (["cd"], ["pushd"]):
            target = simple.words[-1] if simple.words[1:] else self.values["HOME"]
            self.values["PWD"] = os.path.normpath(os.path.join(cwd, target))[:_LONGEST_VALUE]
        elif simple.words:
            self.found.append((simple, cwd))
        if operator == "(":
            self.outer.append(cwd)
        elif operator == ")" and self.outer:
            self.values["PWD"] = self.outer.pop()
        elif operator == "\n":
            for reader, end in self.documents:
                reader.given = self._document(end)
            self.documents.clear()
        return _Simple(simple if operator == "|" else None if simple.words else simple.piped)

    def _document(self, end: str) -> str:
        last = re.compile(rf"^\t*{re.escape(end)}$|\Z", re.M).search(self.script, self.at)
        assert last
        body, self.at = self.script[self.at : last.start()], last.end()
        return body.lstrip("\t")

    def _word(self) -> str | None:
        start, parts, is_quoted = self.at, [], False
        while True:
            if self.script.startswith('"', self.at):
                self.at, is_quoted = self.at + 1, not is_quoted
            elif found := (_IN_QUOTES if is_quoted else _IN_WORD).match(self.script, self.at):
                self.at = found.end()
                parts.append(self._value(found))
            elif is_quoted or self.at == start or self.script.startswith("'", self.at):
                return None
            else:
                word = "".join(parts)
                tilde = re.match(r"(\w+=)?~(?=/|$)", self.script[start : self.at])
                return word.replace("~", self.values["HOME"], 1) if tilde else word

    def _value(self, found: re.Match[str]) -> str:
        kind = found.lastgroup
        if kind is None:
            return self.values["PWD"] if found[0] == "$(pwd)" else found[0]
        if kind in ("name", "braced"):
            return self.values.get(found[kind], found[0])
        if kind == "escaped":
            return found[kind].strip("\n")
        return _unescaped(found[kind]) if kind == "ansi" else found[kind]


def _unescaped(text: str) -> str:
    return re.sub(r"\\(.)", lambda m: {"n": "\n", "t": "\t"}.get(m[1], m[1]), text)
