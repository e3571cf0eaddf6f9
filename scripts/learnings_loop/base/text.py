"""Characters that a reader cannot see, and small pieces of wording."""

from __future__ import annotations

_ASCII = frozenset(map(chr, range(32, 127)))
_BREAKS = "\n\r\v\f\x85\u2028\u2029"
_JOINERS = "\u200c\u200d"
_BLANKS = "\u034f\u115f\u1160\u17b4\u17b5\u2065\u3164\uffa0"  # letters and signs with no shape


def _is_selector(c: str) -> bool:
    return (
        "\ufe00" <= c <= "\ufe0f" or "\u180b" <= c <= "\u180f" or "\U000e0100" <= c < "\U000e01f0"
    )


def hidden(text: str) -> dict[int, str]:
    """What each character that hides words or steers a terminal is, by its position."""
    if text.isascii() and text.isprintable():
        return {}
    others = set(text).difference(_ASCII)
    odd = {c for c in others if not c.isprintable() or c in _BLANKS or _is_selector(c)}
    places = (i for i, c in enumerate(text) if c in odd) if odd else ()
    return {i: what for i in places if (what := _describe(text, i))}


def _describe(text: str, at: int) -> str:
    from unicodedata import category

    c, before, after = text[at], text[max(at - 1, 0) : at], text[at + 1 : at + 2]
    if c in _BREAKS:
        return "a line break"
    # Emoji, Persian and Indic scripts need one of these at a time. A run of them can spell words.
    if c in _JOINERS:
        needed = before not in _JOINERS and not (before + after).isascii()
    elif _is_selector(c):
        shaped = not before.isascii() and category(before)[0] in "LSP"
        needed = shaped or after == "\u20e3"
    else:
        needed = c not in _BLANKS and not "\U000e0000" <= c <= "\U000e0fff"
    return {
        "Cc": "a control character",
        "Cs": "a byte that is not valid UTF-8",
        "Cf": "" if needed and c in _JOINERS else "an invisible control character",
    }.get(category(c), "" if needed else "an invisible character")


def visible(text: str, keep: str = "", mark: str = "") -> str:
    """`text` with hidden characters dropped, or replaced by `mark`. Those in `keep` stay."""
    found = hidden(text)
    if not found:
        return text
    return "".join(
        c if i not in found or c in keep else mark or (" " if c in _BREAKS or c == "\t" else "")
        for i, c in enumerate(text)
    )


def shorten(text: str, longest: int) -> str:
    return text if len(text) <= longest else text[: longest - 1].rstrip() + "…"


def count(number: int, noun: str) -> str:
    return f"{number} {noun}{'' if number == 1 else 's'}"


def quoted(word: str) -> str:
    """`word` as one word of a shell command, on one line."""
    if word and all(c.isalnum() or c in "_@%+=:,./-" for c in word):
        return word
    if word.isprintable():
        return "'" + word.replace("'", "'\"'\"'") + "'"
    data = word.encode("utf-8", "surrogateescape")
    return (
        "$'"
        + "".join(chr(b) if 47 <= b <= 57 or 97 <= b <= 122 else f"\\{b:03o}" for b in data)
        + "'"
    )
