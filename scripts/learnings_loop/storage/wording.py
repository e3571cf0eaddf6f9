"""What the text of a new lesson has to be: one redacted line with one insight."""

from __future__ import annotations

import re

from ..base.errors import Refusal
from ..base.text import first_hidden, squeezed, visible
from ..redaction import Redacted, redact
from .entry import MAX_LENGTH, is_tagged_superseded, split_tags

MAX_INPUT_BYTES = 64 * 1024
MAX_SENTENCES = 2
ABBREVIATIONS = frozenset(
    "e.g i.e etc vs cf approx incl excl min max no fig ref sec ca al resp esp ex p.ex z.b mr ms "
    "mrs dr st inc ltd u.s a.m p.m jan feb mar apr aug sep sept oct nov dec".split()
)


def one_line(text: str) -> str:
    """`text` with its spaces evened out, or a refusal that names the character in the way."""
    if len(text) > MAX_INPUT_BYTES or len(text.encode("utf-8", "replace")) > MAX_INPUT_BYTES:
        raise Refusal(f"the text is over 64 KB; say one thing in {MAX_LENGTH} characters")
    text = text.strip(" \r\n")
    if character := first_hidden(text):
        raise Refusal(f"the text holds {character}; write one plain line")
    if not text.strip():
        raise Refusal("the text is empty; say what was learned")
    return squeezed(text)


def shown(text: str) -> str:
    """Stored text as it may be printed: a person may have typed anything into the file."""
    return redact(visible(text)).text


def shown_lines(text: str) -> str:
    return redact(visible(text, keep="\r\n\t")).text


def refuse_spaced_code(text: str) -> None:
    if any("  " in code for code in text.split("`")[1:-1:2]):
        raise Refusal("a file cannot keep two spaces in a row inside backticks; say it in words")


def as_lesson(text: str) -> Redacted:
    """`prepare`, for text that a learnings file must give back exactly as it was typed."""
    refuse_spaced_code(text)
    prepared = prepare(text)
    if split_tags(prepared.text)[0] != prepared.text or is_tagged_superseded(prepared.text):
        raise Refusal(
            "the text opens with `(superseded` or ends like `(auto)` or `(confirms ID)`, which a "
            "learnings file reads as a tag; reword it, or put those words in backticks"
        )
    return prepared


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
        if ends and (name or following[0].isupper()) and name not in ABBREVIATIONS:
            count += following[0].isupper() or len(name) > 1
    return count + (0 if text.isascii() else len(re.findall(r"[。！？]+(?=[^。！？」）])", text)))
