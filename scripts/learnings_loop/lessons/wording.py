"""What the text of a new lesson has to be: one redacted line with one insight."""

from __future__ import annotations

import re
import unicodedata

from ..base.errors import Refusal
from ..redaction import Redacted, redact
from .entry import MAX_LENGTH

MAX_INPUT_BYTES = 64 * 1024
MAX_SENTENCES = 2
_JOINERS = "\u200c\u200d"
_ABBREVIATIONS = frozenset(
    "e.g i.e etc vs cf approx incl excl min max no fig ref sec ca al resp esp ex p.ex z.b mr ms "
    "mrs dr st inc ltd u.s a.m p.m jan feb mar apr aug sep sept oct nov dec".split()
)


def one_line(text: str) -> str:
    """`text` with its spaces evened out, or a refusal that names the character in the way."""
    if len(text) > MAX_INPUT_BYTES or len(text.encode("utf-8", "replace")) > MAX_INPUT_BYTES:
        raise Refusal(f"the text is over 64 KB; say one thing in {MAX_LENGTH} characters")
    text = text.strip(" \r\n")
    for i, character in enumerate(text):
        if not character.isprintable() and (what := _forbidden(text, i)):
            raise Refusal(f"the text holds {what} (U+{ord(character):04X}); write one plain line")
    if not text.strip():
        raise Refusal("the text is empty; say what was learned")
    return " ".join(text.split())


def _forbidden(text: str, at: int) -> str | None:
    character = text[at]
    category = unicodedata.category(character)
    if character in "\n\r\v\f\x85\u2028\u2029":
        return "a line break"
    if category == "Cs":
        return "a byte that is not valid UTF-8"
    if character in _JOINERS:  # Persian, Indic scripts and emoji need these
        around = text[max(0, at - 1) : at] + text[at + 1 : at + 2]
        return None if at and not around.isascii() else "an invisible character"
    return {"Cc": "a control character", "Cf": "an invisible control character"}.get(category)


def prepare(text: str) -> Redacted:
    """Redact one line, and refuse it if it is more than a lesson. It is never cut short."""
    redacted = redact(one_line(text))
    if len(redacted.text) > MAX_LENGTH:
        raise Refusal(
            f"the text is {len(redacted.text)} characters after redaction and the limit is "
            f"{MAX_LENGTH}; shorten it, or split it into separate lessons"
        )
    if (count := count_sentences(redacted.text)) > MAX_SENTENCES:
        raise Refusal(f"the text has {count} sentences; keep one insight, in at most two")
    return redacted


def count_sentences(text: str) -> int:
    count, in_code = 1, False
    words = text.split()
    for word, following in zip(words, words[1:]):
        in_code ^= word.count("`") % 2 == 1
        bare = word.rstrip("\"')”’")
        name = bare.rstrip(".!?").lstrip("(").lower()
        ends = bare.endswith((".", "!", "?")) and not bare.endswith("..") and not in_code
        if ends and (name or following[0].isupper()) and name not in _ABBREVIATIONS:
            count += following[0].isupper() or len(name) > 1
    return count + (0 if text.isascii() else len(re.findall(r"[。！？]+(?=[^。！？」）])", text)))
