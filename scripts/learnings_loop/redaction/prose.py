"""Credentials that a sentence announces: "the staging password is ..."."""

import re
from collections.abc import Iterator
from itertools import repeat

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
_CUES = _PASSWORDS | _SECRETS | _CODES | {"code"}
# Near one of these, before or after, a word that looks like a strong password is one.
_SIGN_IN = (
    *("password", "passphrase", "passwd", "credential", "authenticat", "sudo", "unlock", "decrypt"),
    *("login", "log in", "logs in", "logged in", "sign in", "wi-fi", "wifi", "vpn"),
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
_QUOTES = "\"'`“‘«"
_OPENERS = "([{<*" + _QUOTES
_AROUND = _OPENERS + ")]}>”’».,;:!?"
_REACH = 8  # how many words may stand between the announcement and the value


def find(text: str) -> Iterator[Span]:
    lower = text.lower()
    if not text.isascii() and any(word in text for word in _CJK_PASSWORDS):
        yield from _after_cjk_word(text)
    if any(map(lower.__contains__, _SIGN_IN)):
        yield from _near_a_sign_in(text)
    if not _CUES.isdisjoint(map(str.strip, lower.split(" "), repeat(_AROUND))):
        yield from _announced(text)


def _words(text: str) -> Iterator[tuple[int, str, int, str]]:
    """Each piece between spaces and the word inside its punctuation, with their positions."""
    position = 0
    for piece in text.split(" "):
        bare = piece.lstrip(_OPENERS)
        if piece:
            yield position, piece, position + len(piece) - len(bare), trim(bare).rstrip("*")
        position += len(piece) + 1


def _announced(text: str) -> Iterator[Span]:
    cue, distance, linked, previous, done = "", 0, False, "", 0
    for position, piece, start, word in _words(text):
        if position < done:
            continue
        if cue and word and distance <= _REACH and previous not in _OTHER_THINGS:
            direct = linked or distance == 0
            quoted = value_at(text, position) if direct and piece[0] in _QUOTES else None
            ends_clause = not piece.endswith(word) or position + len(piece) == len(text)
            if quoted and _is_quoted_secret(cue, linked, quoted.text):
                done = quoted.end
                yield Span(quoted.start, quoted.end, SECRET)
            elif _is_secret(cue, word, direct, linked and ends_clause):
                yield Span(start, start + len(word), SECRET)
        lower = word.lower()
        distance += 1
        linked = lower in _LINKS or (linked and lower in _PARTICLES)
        if lower in _CUES and previous not in PLAIN_KEYS:
            if lower != "code" or previous in _KINDS_OF_CODE:
                cue, distance, linked = lower, 0, False
        elif piece.endswith((".", ";")):
            cue = ""
        previous = lower


def _is_quoted_secret(cue: str, linked: bool, value: str) -> bool:
    if not value or shapes.is_stand_in(value) or shapes.is_ordinary(value):
        return False
    return (cue in _PASSWORDS and linked) or _is_secret(cue, value, True, False)


def _is_secret(cue: str, word: str, direct: bool, ends_clause: bool) -> bool:
    plain = word.isascii() and word[0] != "-" and word.replace("-", "").isalnum()
    if cue == "code":
        return direct and plain and len(word) >= 6 and word == word.upper()
    if word.isdigit():
        shortest = 3 if cue in _CODES else 6
        return direct and len(word) >= shortest and cue not in _SECRETS
    if cue == "pin":  # far more often the verb
        return False
    if cue in _PASSWORDS:
        if shapes.is_password_like(word):
            return direct or _is_strong(word)
        phrase = direct and word.count("-") > 2
        lone_word = ends_clause and word.isalpha() and len(word) > 4
        return plain and (phrase or lone_word) and not shapes.is_ordinary(word)
    if shapes.is_uuid(word[-36:]) or shapes.is_hex(word):
        return direct and cue != "login" and len(word) >= 16
    return shapes.is_password_like(word) and (_is_strong(word) or (direct and cue == "secret"))


def _is_strong(word: str) -> bool:
    """Tell whether `word` is a password even some way from its announcement."""
    if shapes.is_hex(word):
        return len(word) > 12 and len(word) != 40
    if len(word) > 24:  # too long to type: a key if it is random, else a class name
        return shapes.is_random(word)
    mixed = word != word.lower() and word != word.upper()
    numbered = mixed and word[-2:].isdigit() and word.replace(":", "").isalnum()
    symbols = any(c in word for c in "!#%*^$&@+")
    return len(word) >= 8 and (symbols or numbered or shapes.randomness(word) >= 4)


def _near_a_sign_in(text: str) -> Iterator[Span]:
    """The value may come first: "Use ... as the password"."""
    previous = ""
    for _, _, start, word in _words(text):
        end = start + len(word)
        possible = previous not in _OTHER_THINGS and "=" not in word and "/" not in word
        if (
            possible
            and shapes.is_password_like(word)
            and not shapes.is_hex(word)
            and _is_strong(word)
        ):
            around = f" {text[max(0, start - 60) : start]} {text[end : end + 60]}".lower()
            if any(lead + cue in around for cue in _SIGN_IN for lead in " -"):
                yield Span(start, end, SECRET)
        previous = word.lower()


def _after_cjk_word(text: str) -> Iterator[Span]:
    """These languages put no space between the announcement and the value."""
    for match in re.finditer(rf"(?:{'|'.join(_CJK_PASSWORDS)})[^!-~]{{0,6}}([!-~]+)", text):
        if shapes.is_password_like(word := trim(match[1])):
            yield Span(match.start(1), match.start(1) + len(word), SECRET)
