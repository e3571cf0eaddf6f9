"""Where an assigned value starts and ends."""

from __future__ import annotations

import re

from ..base.records import NamedTuple

_QUOTES = {'"': '"', "'": "'", "`": "`", "“": "”", "‘": "’", "«": "»", "「": "」"}
_OPENERS = {")": "(", "]": "[", "}": "{", ">": "<"}
_PUNCTUATION = ".,;:!?\"'`”’»…。，、；：！？\\"


class Value(NamedTuple):
    start: int
    end: int
    text: str
    quoted: bool


def value_at(text: str, start: int, until: str = "$") -> Value:
    """The value that begins at `start`: inside its quotes, or up to a space or to `until`."""
    while text.startswith("\\ ", start):  # what is left of a line that was continued
        start += 2
    if quoted := _quoted_value(text, start):
        return quoted
    word = re.compile(rf"(?:\\ |[^\s。，、；])*?(?=[\s。，、；]|$|{until})").match(text, start)
    value = trim(word[0] if word else "")
    if value.startswith(("<", "{{", "${{", "$(")):  # a placeholder may hold spaces
        closed = re.compile(r"[^>})]{0,80}[>})]+").match(text, start)
        if closed and len(closed[0]) > len(value):
            value = closed[0]
    return Value(start, start + len(value), value, quoted=False)


def _quoted_value(text: str, start: int) -> Value | None:
    """What the quotes that open at `start` hold, or None if no quote opens there."""
    backslash = "\\" if text.startswith(('\\"', "\\'"), start) else ""  # as in JSON within JSON
    quote = text[start + len(backslash) : start + len(backslash) + 1]
    if quote not in _QUOTES:
        return None
    triple = quote * 3
    closer = triple if text.startswith(triple, start) else backslash + _QUOTES[quote]
    start += len(closer)
    end = text.find(closer, start)
    while end > start and not backslash and _is_inner_quote(text, end):
        end = text.find(closer, end + 1)
    if end < 0:  # left open: the rest of the line may be the secret
        end = max(start, len(text.rstrip().rstrip(".")))
    return Value(start, end, text[start:end], quoted=True)


def _is_inner_quote(text: str, position: int) -> bool:
    following = text[position + 1 : position + 2]
    return text[position - 1] == "\\" or (following.isascii() and following.isalnum())


def trim(word: str) -> str:
    """`word` without the punctuation and closing brackets of the sentence around it."""
    if word[-1:].isalnum() or not word.strip(".…"):
        return word
    unopened = {close: word.count(close) - word.count(opener) for close, opener in _OPENERS.items()}
    end = len(word)
    while end and (word[end - 1] in _PUNCTUATION or unopened.get(word[end - 1], 0) > 0):
        end -= 1
        unopened[word[end]] = unopened.get(word[end], 0) - 1
    return word[:end]
