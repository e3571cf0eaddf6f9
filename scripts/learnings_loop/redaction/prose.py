"""Credentials that a sentence announces: "the staging password is ..."."""

import re
from collections.abc import Iterator

from . import cues, shapes
from .spans import SECRET, Span
from .values import trim, value_at

_CUES = cues.PASSWORDS | cues.SECRETS | cues.CODES | {"code"}
_LINKS = frozenset("is was to now still becomes remains est ist lautet es é : = as be".split())
_AFTER_A_LINK = frozenset("set reset changed currently just".split())
_SETTING_VERBS = ("set", "chang", "rotat", "updat", "default", "switch")
# After any other word the cue is not the subject: "the password prompt is `Enter:`".
_AFTER_A_SUBJECT = (
    _LINKS
    | _AFTER_A_LINK
    | frozenset("for of on in at from that we i you they here there should must will has".split())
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
_REACH = 8  # how many words may stand between the cue and the value


class _Announcement:
    """The sentence's latest cue, such as "password", and what has followed it so far."""

    def __init__(self) -> None:
        self.cue = ""
        self.distance = 0  # in words
        self.is_linked = False  # the last words were "is", "is set to" or the like
        self.is_subject = False

    def follow(self, word: str, previous: str, *, ends_sentence: bool) -> None:
        self.distance += 1
        self.is_linked = word in _LINKS or (self.is_linked and word in _AFTER_A_LINK)
        if self.distance == 1:
            self.is_subject = word in _AFTER_A_SUBJECT or not word.isalpha()
        if word in _CUES and previous not in cues.PLAIN_KEYS:
            if word != "code" or previous in cues.KINDS_OF_CODE:
                self.cue, self.distance, self.is_linked = word, 0, False
        elif ends_sentence:
            self.cue = ""


def find(text: str) -> Iterator[Span]:
    if cues.has_any(text, cues.CJK):  # no space stands between the cue and the value
        for match in re.finditer(rf"(?:{'|'.join(cues.CJK)})[^!-~]{{0,6}}([!-~]+)", text):
            word = trim(match[1])
            if shapes.is_password_like(word):
                yield match.start(1), match.start(1) + len(word), SECRET
    yield from _in_sentences(text)


def _in_sentences(text: str) -> Iterator[Span]:
    """Go through the words, and judge each by the cue that came before it in its sentence."""
    mentions_sign_in = cues.has_any(text.lower(), cues.SIGN_IN)
    said, previous, resume = _Announcement(), "", 0
    for match in re.finditer("[^ ]+", text):
        if match.start() < resume:
            continue
        piece = match[0].lstrip(_OPENERS)
        start, word = match.end() - len(piece), trim(piece).rstrip("*")
        may_be_value = bool(word) and previous not in _OTHER_THINGS
        if may_be_value and mentions_sign_in and _is_near_a_sign_in(text, start, word):
            yield start, start + len(word), SECRET
        if may_be_value and said.cue and said.distance <= _REACH:
            is_direct = said.is_linked or said.distance == 0
            is_stated = said.is_linked and said.is_subject
            if is_stated and previous == "to":  # one sets it to a value, but hands it to a program
                is_stated = cues.has_any(text[max(0, start - 80) : start].lower(), _SETTING_VERBS)
            quoted = value_at(text, match.start()) if is_direct and match[0][0] in _QUOTES else None
            ends_clause = not piece.endswith(word) or match.end() == len(text)
            if quoted and _is_quoted_secret(said.cue, quoted.text, is_stated):
                resume = quoted.end
                yield quoted.start, quoted.end, SECRET
            elif _is_secret(said.cue, word, is_direct) or (
                is_stated and _is_stated_secret(said.cue, word, ends_clause)
            ):
                yield start, start + len(word), SECRET
        said.follow(word.lower(), previous, ends_sentence=piece.endswith((".", ";")))
        previous = word.lower()


def _is_quoted_secret(cue: str, value: str, is_stated: bool) -> bool:
    if not value or shapes.is_placeholder(value) or shapes.is_ordinary(value):
        return False
    is_setting = value[0] == "-" or (value.isupper() and value.replace("_", "").isalpha())
    if cue in cues.PASSWORDS and is_stated and not is_setting:
        return True
    return _is_secret(cue, value, is_direct=True)


def _is_stated_secret(cue: str, word: str, ends_clause: bool) -> bool:
    """After "the password is", even a plain word is the value, if the clause ends with it."""
    if shapes.is_made_up(word):
        return cue in cues.PASSWORDS or cue in ("secret", "token")
    is_lone_word = ends_clause and word.isascii() and word.isalpha() and len(word) > 4
    return cue in cues.PASSWORDS and is_lone_word and not shapes.is_ordinary(word)


def _is_secret(cue: str, word: str, is_direct: bool) -> bool:
    """`is_direct` says that `word` comes straight after the cue, or after a link such as "is"."""
    is_plain = word.isascii() and word[0] != "-" and word.replace("-", "").isalnum()
    if cue == "code":
        return is_direct and is_plain and len(word) >= 6 and word == word.upper()
    if word.isdigit():
        shortest = 3 if cue in cues.CODES else 6
        return is_direct and len(word) >= shortest and cue not in cues.SECRETS
    if cue == "pin":  # far more often the verb
        return False
    if cue in cues.PASSWORDS:
        if shapes.is_password_like(word):
            return is_direct or _is_strong(word)
        is_passphrase = is_plain and word.count("-") > 2
        return is_direct and is_passphrase and not shapes.is_ordinary(word)
    if shapes.is_uuid(word[-36:]) or shapes.is_hex(word):
        return is_direct and cue != "login" and len(word) >= 16
    return ((is_direct and cue == "secret") or _is_strong(word)) and shapes.is_password_like(word)


def _is_strong(word: str) -> bool:
    """Tell whether `word` is a password even some way from its cue."""
    if len(word) < 8 or shapes.is_hex(word):
        return len(word) > 12 and len(word) != 40  # 40 hex digits are a commit
    if len(word) > 24:  # too long to type: a key if it is random, else a class name
        return not shapes.is_name(word) and shapes.is_random(word)
    is_numbered = word[-2:].isdigit() and word.replace(":", "").isalnum()
    has_symbols = any(c in word for c in "!#%*^$&@+")
    return (
        has_symbols or (is_numbered and shapes.has_both_cases(word)) or shapes.randomness(word) >= 4
    )


def _is_near_a_sign_in(text: str, start: int, word: str) -> bool:
    """The value may come first: "Use ... as the password"."""
    if "=" in word or "/" in word or shapes.is_hex(word) or not _is_strong(word):
        return False
    end = start + len(word)
    around = f" {text[max(0, start - 60) : start]} {text[end : end + 60]}".lower().replace("-", " ")
    is_near = any(f" {cue}".replace("-", " ") in around for cue in cues.SIGN_IN)
    return is_near and shapes.is_password_like(word)
