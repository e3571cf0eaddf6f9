"""Where an assigned value starts and ends."""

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
    escaped = text.startswith(('\\"', "\\'"), start)
    quote = text[start + escaped : start + escaped + 1]
    if quote in _QUOTES:
        closer = "\\" * escaped + _QUOTES[quote]
        if text.startswith(quote * 3, start):
            closer = quote * 3
        start += len(closer)
        end = text.find(closer, start)
        while end > start and not escaped and _is_inner_quote(text, end):
            end = text.find(closer, end + 1)
        if end < 0:  # left open: the rest of the line may be the secret
            end = max(start, len(text.rstrip().rstrip(".")))
        return Value(start, end, text[start:end], True)
    word = re.compile(rf"[^\s。，、；]*?(?=[\s。，、；]|$|{until})").match(text, start)
    value = trim(word[0] if word else "")
    if value.startswith(("<", "{{", "${{", "$(")):  # a stand-in may hold spaces
        close = re.compile(r"[^>})]{0,80}[>})]+").match(text, start)
        value = close[0] if close and len(close[0]) > len(value) else value
    return Value(start, start + len(value), value, False)


def _is_inner_quote(text: str, position: int) -> bool:
    following = text[position + 1 : position + 2]
    return text[position - 1] == "\\" or (following.isascii() and following.isalnum())


def trim(word: str) -> str:
    """`word` without the punctuation and closing brackets of the sentence around it."""
    if word[-1:].isalnum():
        return word
    surplus = {close: word.count(close) - word.count(opener) for close, opener in _OPENERS.items()}
    end = len(word)
    while end and (word[end - 1] in _PUNCTUATION or surplus.get(word[end - 1], 0) > 0):
        end -= 1
        surplus[word[end]] = surplus.get(word[end], 0) - 1
    return word if word and not word.strip(".…") else word[:end]
