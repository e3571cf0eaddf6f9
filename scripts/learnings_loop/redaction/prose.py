"""Credentials that a sentence announces: "the staging password is ..."."""

from __future__ import annotations

import re
from collections.abc import Iterator

from . import shapes
from .assignments import PLAIN_KEYS
from .spans import SECRET, Span
from .values import trim, value_at

_PASSWORDS = frozenset(
    """password passwords passphrase passcode passwd pw pwd passwort kennwort passe contraseña senha
    wachtwoord пароль""".split()
)
_CJK_PASSWORDS = ("密码", "密碼", "パスワード", "비밀번호", "密钥")
_SECRETS = frozenset(
    "secret token key credential credentials creds login jeton clé requirepass psk apikey".split()
)
_CODES = frozenset({"pin", "passcode", "otp", "cvv"})
_KINDS_OF_CODE = frozenset("recovery backup verification access activation security unlock".split())
# Where one of these is in the sentence, a word that looks like a strong password is one.
_SIGN_IN = (
    "password",
    "passphrase",
    "passwd",
    "sudo",
    "login",
    "log in",
    "logs in",
    "sign in",
    "unlock",
    "credential",
    "wi-fi",
    "wifi",
    "vpn",
    "authenticat",
    "decrypt",
)
_LINKS = frozenset("is was to now still becomes remains est ist lautet es é : = as be".split())
_PARTICLES = frozenset("set reset changed currently just".split())
# After one of these, a value is named as something other than the credential.
_OTHER_THINGS = frozenset(
    """commit commits sha rev revision hash digest checksum fingerprint id ids uuid version branch
    tag build release request trace pr issue file column table class function method header error
    test job pod image container bucket name named called alias algorithm in since after via by
    using uses under""".split()
)
_OPENERS = "([{<*\"'`“‘«"
_REACH = 8  # how many words may stand between the announcement and the value
_NEEDLES = (
    "pass",
    "pw",
    "secret",
    "token",
    "key",
    "cred",
    "log",
    "pin",
    "otp",
    "cvv",
    "psk",
    "sign in",
)


def find(text: str) -> Iterator[Span]:
    if text.isascii() and not any(
        needle in text.lower()
        for needle in (*_NEEDLES, *_SIGN_IN, " code", "senha", "jeton", "wort", "woord")
    ):
        return
    yield from _after_cjk_word(text)
    yield from _near_a_sign_in(text)
    cue, distance, linked, previous, position, done = "", 0, False, "", 0, 0
    for piece in text.split(" "):
        start, position = position, position + len(piece) + 1
        if start < done:
            continue
        bare = piece.lstrip(_OPENERS)
        word = trim(bare).rstrip("*")
        lower = word.lower()
        if cue and word and distance <= _REACH and previous not in _OTHER_THINGS:
            direct = linked or distance == 0
            quoted = value_at(text, start) if direct and piece[0] in "\"'`“‘«" else None
            if quoted and _is_quoted_secret(cue, linked, quoted.text):
                done = quoted.end
                yield Span(quoted.start, quoted.end, SECRET)
            elif _is_secret(cue, word, direct, linked and (bare != word or position > len(text))):
                start += len(piece) - len(bare)
                yield Span(start, start + len(word), SECRET)
        distance += 1
        linked = lower in _LINKS or (linked and lower in _PARTICLES)
        if (
            lower in _PASSWORDS
            or lower in _CODES
            or (lower in _SECRETS and previous not in PLAIN_KEYS)
        ):
            cue, distance, linked = lower, 0, piece.endswith(":") and lower in _CODES
        elif lower == "code" and previous in _KINDS_OF_CODE:
            cue, distance = "code", 0
        elif lower == "in" and previous in ("log", "logs", "logged", "sign"):
            cue, distance, lower = "login", 0, "login"
        elif piece.endswith((".", ";")):
            cue = ""
        previous = lower


def _is_quoted_secret(cue: str, linked: bool, value: str) -> bool:
    if not value or shapes.is_stand_in(value) or shapes.is_ordinary(value):
        return False
    return (cue in _PASSWORDS and linked) or _is_secret(cue, value, True, False)


def _is_secret(cue: str, word: str, direct: bool, ends_clause: bool) -> bool:
    if cue == "code":
        return (
            direct and len(word) >= 6 and word == word.upper() and word.replace("-", "").isalnum()
        )
    if word.isdigit():
        return direct and (
            len(word) >= 3 if cue in _CODES else cue in _PASSWORDS and len(word) >= 6
        )
    if cue == "pin":  # far more often the verb
        return False
    if cue in _PASSWORDS:
        if shapes.is_password_like(word):
            return direct or _is_strong(word)
        plain = word.isascii() and len(word) > 4 and word.replace("-", "").isalnum()
        if direct and plain and word.count("-") > 2:
            return not shapes.is_ordinary(word)
        return ends_clause and plain and word.isalpha() and not shapes.is_ordinary(word)
    if shapes.is_uuid(word) or shapes.is_hex(word):
        return direct and cue != "login" and len(word) >= 16
    return shapes.is_password_like(word) and (_is_strong(word) or (direct and cue == "secret"))


def _is_strong(word: str) -> bool:
    """Tell whether `word` is a password even some way from its announcement."""
    if shapes.is_hex(word):
        return len(word) > 12 and len(word) != 40
    if len(word) > 24:  # too long to type: a key if it is random, else a class name
        return shapes.is_random(word)
    mixed = word != word.lower() and word != word.upper()
    symbols = any(c in word for c in "!#%*^$&@+")
    return len(word) >= 8 and (
        symbols
        or shapes.randomness(word) >= 4
        or (mixed and word[-2:].isdigit() and word.replace(":", "").isalnum())
    )


def _near_a_sign_in(text: str) -> Iterator[Span]:
    """The value may come first: "Use ... as the password"."""
    lower = text.lower()
    if not any(cue in lower for cue in _SIGN_IN):
        return
    position, previous = 0, ""
    for piece in text.split(" "):
        bare = piece.lstrip(_OPENERS)
        start, word = position + len(piece) - len(bare), trim(bare)
        position += len(piece) + 1
        candidate = previous not in _OTHER_THINGS and not shapes.is_hex(word) and "=" not in word
        if candidate and shapes.is_password_like(word) and _is_strong(word) and "/" not in word:
            around = f" {lower[max(0, start - 60) : start]} {lower[position : position + 60]}"
            if any(lead + cue in around for cue in _SIGN_IN for lead in " -"):
                yield Span(start, start + len(word), SECRET)
        previous = word.lower()


def _after_cjk_word(text: str) -> Iterator[Span]:
    """These languages put no space between the announcement and the value."""
    if not any(word in text for word in _CJK_PASSWORDS):
        return
    for match in re.finditer(rf"(?:{'|'.join(_CJK_PASSWORDS)})[^!-~]{{0,6}}([!-~]+)", text):
        if shapes.is_password_like(word := trim(match[1])):
            yield Span(match.start(1), match.start(1) + len(word), SECRET)
