"""Characters that a reader cannot see, and small pieces of wording."""

_ASCII = frozenset(map(chr, range(32, 127)))
_BREAKS = "\n\r\v\f\x85\u2028\u2029"
_JOINERS = "\u200c\u200d"
_BLANKS = "\u034f\u115f\u1160\u17b4\u17b5\u2065\u3164\uffa0"  # letters and signs with no shape
_KEYCAP = "\u20e3"
_CATEGORIES = {
    "Cc": "a control character",
    "Cs": "a byte that is not valid UTF-8",
    "Cf": "an invisible control character",
}


def _is_variation_selector(c: str) -> bool:
    return 0xFE00 <= ord(c) <= 0xFE0F or 0x180B <= ord(c) <= 0x180F or 0xE0100 <= ord(c) <= 0xE01EF


def hidden(text: str) -> dict[int, str]:
    """The characters that hide words or steer a terminal: each one's position, and what it is."""
    if text.isascii() and text.isprintable():
        return {}
    unusual = set(text) - _ASCII
    suspects = {
        c for c in unusual if not c.isprintable() or c in _BLANKS or _is_variation_selector(c)
    }
    if not suspects:
        return {}
    return {i: what for i, c in enumerate(text) if c in suspects and (what := _describe(text, i))}


def first_hidden(text: str) -> str:
    """The first hidden character in words, such as "a line break (U+000A)", or "" with none."""
    found = hidden(text)
    if not found:
        return ""
    position = min(found)
    return f"{found[position]} (U+{ord(text[position]):04X})"


def _describe(text: str, position: int) -> str:
    """What kind of hidden character stands at `position`, or "" if the text needs it there."""
    from unicodedata import category

    c = text[position]
    before, after = text[max(position - 1, 0) : position], text[position + 1 : position + 2]
    if c in _BREAKS:
        return "a line break"
    # Emoji, Persian and Indic scripts need one of these at a time. A run of them can spell words.
    if c in _JOINERS and before not in _JOINERS and not (before + after).isascii():
        return ""
    if category(c) in _CATEGORIES:
        return _CATEGORIES[category(c)]
    if _is_variation_selector(c):
        shapes_a_symbol = not before.isascii() and category(before)[0] in "LSP"
        return "" if shapes_a_symbol or after == _KEYCAP else "an invisible character"
    return "an invisible character" if c in _BLANKS or 0xE0000 <= ord(c) <= 0xE0FFF else ""


def visible(text: str, keep: str = "", mark: str = "") -> str:
    """`text` with `mark` for each hidden character but those in `keep`.

    With no mark, a line break or a tab becomes a space, and any other is dropped.
    """
    found = hidden(text)
    if not found:
        return text
    characters = list(text)
    for position in found:
        if text[position] not in keep:
            characters[position] = mark or (" " if text[position] in _BREAKS + "\t" else "")
    return "".join(characters)


def squeezed(*texts: str) -> str:
    """The texts on one line, with one space between any two words."""
    return " ".join(" ".join(texts).split())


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
    characters = map(chr, word.encode("utf-8", "surrogateescape"))
    escaped = (c if "/" <= c <= "9" or "a" <= c <= "z" else f"\\{ord(c):03o}" for c in characters)
    return "$'" + "".join(escaped) + "'"
