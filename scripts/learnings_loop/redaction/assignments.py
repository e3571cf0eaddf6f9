"""Values given to a credential's name: `NAME=value`, `name: value` and `--name value`."""

import re
from collections.abc import Iterator

from . import cues, shapes
from .spans import SECRET, Span
from .values import Value, value_at

_SECRET_KEYS = frozenset(
    """api secret private access signing encryption master license licence account auth client app
    shared preshared subscription admin service deploy session crypto hmac jwt webhook consumer
    application storage root write functions""".split()
)
_PLAIN_TOKENS = frozenset(
    "pad eos bos unk sep cls mask stop start end next page continuation cancellation per design "
    "unexpected max min num first last special has is show require allow use skip no ask "
    "update change force hide prompt remember expire existing pull".split()
)
_SUFFIXES = frozenset(
    "prod production dev staging stage test live old new value base b hex data hash plain raw str "
    "string v primary secondary backup".split()
)
_KEYWORDS = shapes.ORDINARY - {"password", "secret", "pass"} | {"required", "disabled"}
_SIGN = r":=|=>|===?|[=:：](?:\*\*?(?= ))?"  # Markdown's emphasis may close after the colon
_ASSIGNMENT = (
    r"(?<![\w.-])([\w.-]{2,80})(?:\\?[\"'`\]*]{1,2})?"
    r"(?:: ?(?:str|string|String)(?= ?=)|: [A-Z][\w<>\[\]]{2,30}(?= = ))?"
    rf"(?:([ \t]{{0,40}}(?:{_SIGN})[ \t]{{0,40}})|[ \t]{{1,40}})"
)
_NEXT_FIELD = r";(?:[A-Za-z]{3,30}=|(?:User|Initial|Data|Integrated)\s)"  # of a connection string

CERTAIN, LIKELY, DOUBTFUL = 3, 2, 1


def find(text: str) -> Iterator[Span]:
    done = 0
    for match in re.finditer(_ASSIGNMENT, text, re.ASCII):
        name, sign = match.groups()
        is_setting = name[0] == "-" or "_" in name or ("Pass" in name and name != "Pass")
        if not (sign or is_setting) or match.end() < done:
            continue
        if not (strength := _strength(name)) or (sign and _is_empty(text, match)):
            continue
        in_query = text[match.start() - 1 : match.start()] in ("?", "&")
        value = value_at(text, match.end(), "[&#]" if in_query else _NEXT_FIELD)
        if value.text.lower() in ("bearer", "basic") and text.startswith(" ", value.end):
            after = value_at(text, value.end + 1)
            value = value if after.text.replace("-", "").isalpha() or len(after.text) < 4 else after
        done = value.end if len(value.text) > 200 else 0  # never scan a long value twice
        if value.text and _is_secret(match, strength, value) and not shapes.is_stand_in(value.text):
            done = value.end
            yield value.start, value.end, SECRET


def _words(name: str) -> list[str]:
    words = shapes.name_words(name)
    while len(words) > 1 and words[-1] in _SUFFIXES:
        words.pop()
    return words


def _strength(name: str) -> int:
    """How surely `name` names a credential; 0 if it does not."""
    previous, last = ("", "", *_words(name))[-2:]
    if previous in _PLAIN_TOKENS or name in ("PWD", "OLDPWD"):
        return DOUBTFUL if name == "PWD" or last in cues.PASSWORD_ENDS else 0
    if last.endswith(cues.PASSWORD_ENDS):
        return CERTAIN
    if last == "key" and (previous in _SECRET_KEYS or previous in cues.PLAIN_KEYS):
        return LIKELY if previous in _SECRET_KEYS else 0
    if last.endswith(cues.SECRET_ENDS) or last in cues.SHORT_NAMES:
        return LIKELY
    return DOUBTFUL if last in cues.DOUBTFUL_NAMES or last.endswith("auth") else 0


def _is_empty(text: str, match: re.Match[str]) -> bool:
    """`PASSWORD= line` assigns nothing, nor does the quote that closes `"PASSWORD=" is`."""
    sign, rest = match[2], text[match.end() : match.end() + 80]
    if sign.startswith("= "):
        return not shapes.is_password_like(value_at(rest, 0).text)
    closes = rest[:1] in ("`", '"', "'") and rest[1:2] in " ,.;)"
    return closes or (sign == ":" and rest[:1] in (":", "/", "?"))  # `${NAME:?message}` too


def _is_secret(match: re.Match[str], strength: int, value: Value) -> bool:
    name, sign, word = match[1], (match[2] or "").strip(" \t*"), value.text
    last = _words(name)[-1]
    random = shapes.is_password_like(word) or shapes.is_uuid(word)
    before = match.string[max(0, match.start() - 2) : match.start()]
    if word == name.rpartition(".")[2] and not value.quoted:
        if name.startswith(("self.", "this.")) or before.endswith(("(", ", ")):
            return False  # code that passes on a variable
    if sign.startswith("==") and not value.quoted and not random:
        return False  # a comparison with a variable
    if word.endswith(("-", "_")) and match.string.startswith(("...", "…"), value.end):
        return False  # only a key's prefix is shown
    if strength == DOUBTFUL:
        if before.endswith(("?", "&")) and word not in (word.lower(), word.upper()):
            random = random or shapes.randomness(word) >= 3
        if last in ("code", "seed", "license") or (name in ("key", "keys") and sign != "="):
            return bool(sign) and shapes.is_random(word)
        return random and len(word) >= 8 and (bool(sign) or name[0] == "-")
    if word.lower() in _KEYWORDS or (word.isupper() and "_" in word and shapes.is_name(word)):
        return False
    if (name.lower(), sign) == ("pass", ":"):  # as often a test's result, or a second pass
        is_literal = (random and not shapes.is_hex(word)) or (value.quoted and name == "pass")
        return is_literal and not word.lower().startswith("test")
    if name.lstrip("-").lower() in cues.SHORT_NAMES and not name.isupper():  # "pin: 1.2"
        number = word.isdigit() and len(word) >= 3
        return number or (random and not shapes.is_hex(word)) or (value.quoted and bool(sign))
    if not sign:  # a flag, or a setting's name followed by a space
        if word.startswith(("id=", "type=", "src=", "source=")):  # says where the secret is
            return False
        is_prose = shapes.is_ordinary(word) or word in ("flag", "option", "argument", "switch")
        is_prose = is_prose or (word.isalpha() and (word.endswith("s") or word.isupper()))
        return random or (name[0] == "-" and word[0] != "-" and (value.quoted or not is_prose))
    if sign in (":", "：") and not value.quoted and not random:
        return _is_field(match, strength, value)
    return True


def _is_field(match: re.Match[str], strength: int, value: Value) -> bool:
    """Tell `password: swordfish` in YAML from "for the token: see the docs" in a sentence."""
    text, name = match.string, match[1]
    before = text[max(0, match.start() - 12) : match.start()].lower().split()[-1:]
    compound = len(_words(name)) > 1 or name.isupper()
    if text.startswith((":", " ="), value.end):  # the next line's name, in YAML or code
        return False
    if any(map(shapes.is_password_like, re.split(r"[-_.]", value.text))):
        return True
    if before and before[0] in ("the", "a", "any", "invalid", "unexpected") and not compound:
        return False
    ends = not text[value.end : value.end + 3].strip(" .`'\"}),;")
    return (compound or strength == CERTAIN or ends) and not shapes.is_ordinary(value.text)
