"""The shell scripts inside a call of Codex's JavaScript tool, as far as its literals show them."""

import re
import shlex
from bisect import bisect

from .events import may_save

_LITERAL = re.compile(
    r"""//[^\n]*|(?:\b(\w+)["']?\s*[:=]\s*)?(String\.raw)?"""
    r"""("(?:[^"\\\n]|\\.)*"?|'(?:[^'\\\n]|\\.)*'?|`(?:[^`\\]|\\.)*`?)""",
    re.S,
)
_ESCAPE = re.compile(r"\\(?:u\{([0-9a-fA-F]{1,5})\}|u([0-9a-fA-F]{4})|x([0-9a-fA-F]{2})|(.))", re.S)
_PLACEHOLDER = re.compile(r"\$\{(?:(\w+)|JSON\.stringify\((\w+)\))\}")
_LONGEST_VALUE = 4096


def scripts(source: str) -> list[tuple[str, str]]:
    """Each script that may save a lesson, with the `workdir` of its call."""
    values: dict[str, str] = {}
    calls = [call.start() for call in re.finditer(r"exec_command\(", source)]
    found, folders = [], {}
    for literal in _LITERAL.finditer(source):
        name, is_raw, quoted = literal.groups()
        if quoted is None:
            continue
        text = quoted[1:-1] if is_raw else _ESCAPE.sub(_character, quoted[1:-1])
        text = text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")  # joins pairs
        if quoted[0] == "`":
            text = _PLACEHOLDER.sub(lambda used: _value(used, values), text)
            if text.count("${") > quoted.count("\\${"):  # only running it would tell
                continue
        values[name] = text[:_LONGEST_VALUE]
        call = bisect(calls, literal.start())
        if name == "workdir":
            folders[call] = text
        elif may_save(text):
            found.append((call, text))
    # A script that is set before its call belongs to the next one.
    return [(text, folders.get(call or 1) or folders.get(0, "")) for call, text in found]


def _value(used: re.Match[str], values: dict[str, str]) -> str:
    value = values.get(used[1] or used[2])
    return used[0] if value is None else shlex.quote(value) if used[2] else value


def _character(escape: re.Match[str]) -> str:
    if escape[4] is None:
        return chr(int(escape[1] or escape[2] or escape[3], 16))
    return {"n": "\n", "t": "\t", "r": "\r", "\n": ""}.get(escape[4], escape[4])
