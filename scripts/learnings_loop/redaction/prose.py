"""Credentials that a sentence announces: "the staging password is ..."."""

import re
from collections.abc import Iterator

from . import cues, shapes
from .spans import SECRET, Span
from .values import trim, value_at

_CUES = cues.PASSWORDS | cues.SECRETS | cues.CODES | {"code"}
_LINKS = frozenset("is was to now still becomes remains est ist lautet es é : = as be".split())
_PARTICLES = frozenset("set reset changed currently just".split())
_SETS = ("set", "chang", "rotat", "updat", "default", "switch")
# After any other word the cue is not the subject: "the password prompt is `Enter:`".
_OWNERS = frozenset(
    "for of on in at from that we i you they here there should must will has".split()
)
# After one of these, a value is named as something other than the credential.
_OTHER_THINGS = frozenset(
    """commit commits sha rev revision hash digest checksum fingerprint id ids uuid version branch
    tag build release request trace pr issue file column table class function method header error
    test job pod image container bucket name named called alias algorithm in since after via by
    using uses under""".split()
)
_QUOTES = "\"'`“‘«"
_OPENERS = "([{<*" + _QUOTES
_REACH = 8  # how many words may stand between the announcement and the value


def find(text: str) -> Iterator[Span]:
    if any(word in text for word in cues.CJK):  # no space stands between the cue and the value
        for match in re.finditer(rf"(?:{'|'.join(cues.CJK)})[^!-~]{{0,6}}([!-~]+)", text):
            if shapes.is_password_like(word := trim(match[1])):
                yield match.start(1), match.start(1) + len(word), SECRET
    cue, distance, linked, is_subject, previous, done = "", 0, False, False, "", 0
    signs_in = any(map(text.lower().__contains__, cues.SIGN_IN))
    for position, piece in ((match.start(), match[0]) for match in re.finditer("[^ ]+", text)):
        if position < done:
            continue
        bare = piece.lstrip(_OPENERS)
        start, word = position + len(piece) - len(bare), trim(bare).rstrip("*")
        if signs_in and previous not in _OTHER_THINGS and _is_near_a_sign_in(text, start, word):
            yield start, start + len(word), SECRET
        if cue and word and distance <= _REACH and previous not in _OTHER_THINGS:
            direct = linked or distance == 0
            quoted = value_at(text, position) if direct and piece[0] in _QUOTES else None
            ends_clause = not piece.endswith(word) or position + len(piece) == len(text)
            is_named = linked and is_subject
            if previous == "to":  # one sets a password to a value, but hands it to a program
                is_named &= any(map(text[max(0, start - 80) : start].lower().__contains__, _SETS))
            if quoted and _is_quoted_secret(cue, is_named, quoted.text):
                done = quoted.end
                yield quoted.start, quoted.end, SECRET
            elif _is_secret(cue, word, direct, is_named and ends_clause):
                yield start, start + len(word), SECRET
        lower = word.lower()
        distance += 1
        linked = lower in _LINKS or (linked and lower in _PARTICLES)
        if distance == 1:
            is_subject = linked or lower in _OWNERS or lower in _PARTICLES or not lower.isalpha()
        if lower in _CUES and previous not in cues.PLAIN_KEYS:
            if lower != "code" or previous in cues.KINDS_OF_CODE:
                cue, distance, linked = lower, 0, False
        elif piece.endswith((".", ";")):
            cue = ""
        previous = lower


def _is_quoted_secret(cue: str, linked: bool, value: str) -> bool:
    if not value or shapes.is_stand_in(value) or shapes.is_ordinary(value):
        return False
    is_setting = value[0] == "-" or (value.isupper() and value.replace("_", "").isalpha())
    return (cue in cues.PASSWORDS and linked and not is_setting) or _is_secret(
        cue, value, True, False
    )


def _is_secret(cue: str, word: str, direct: bool, ends_clause: bool) -> bool:
    plain = word.isascii() and word[0] != "-" and word.replace("-", "").isalnum()
    if cue == "code":
        return direct and plain and len(word) >= 6 and word == word.upper()
    if word.isdigit():
        shortest = 3 if cue in cues.CODES else 6
        return direct and len(word) >= shortest and cue not in cues.SECRETS
    if cue == "pin":  # far more often the verb
        return False
    if cue in cues.PASSWORDS:
        if shapes.is_password_like(word):
            return direct or _is_strong(word)
        phrase = direct and word.count("-") > 2
        lone_word = ends_clause and word.isalpha() and len(word) > 4
        return plain and (phrase or lone_word) and not shapes.is_ordinary(word)
    if shapes.is_uuid(word[-36:]) or shapes.is_hex(word):
        return direct and cue != "login" and len(word) >= 16
    return ((direct and cue == "secret") or _is_strong(word)) and shapes.is_password_like(word)


def _is_strong(word: str) -> bool:
    """Tell whether `word` is a password even some way from its announcement."""
    if len(word) < 8 or shapes.is_hex(word):
        return len(word) > 12 and len(word) != 40
    if len(word) > 24:  # too long to type: a key if it is random, else a class name
        return not shapes.is_name(word) and shapes.is_random(word)
    mixed = word != word.lower() and word != word.upper()
    numbered = mixed and word[-2:].isdigit() and word.replace(":", "").isalnum()
    symbols = any(c in word for c in "!#%*^$&@+")
    return symbols or numbered or shapes.randomness(word) >= 4


def _is_near_a_sign_in(text: str, start: int, word: str) -> bool:
    """The value may come first: "Use ... as the password"."""
    if "=" in word or "/" in word or shapes.is_hex(word) or not _is_strong(word):
        return False
    end = start + len(word)
    around = f" {text[max(0, start - 60) : start]} {text[end : end + 60]}".lower().replace("-", " ")
    is_near = any(f" {cue}".replace("-", " ") in around for cue in cues.SIGN_IN)
    return is_near and shapes.is_password_like(word)
