"""Values given to a credential's name: `NAME=value`, `name: value` and `--name value`."""

from __future__ import annotations

import re
from collections.abc import Iterator

from . import shapes
from .spans import SECRET, Span
from .values import Value, value_at

_PASSWORDS = ("password", "passwd", "passphrase", "passcode", "pwd", "passwort", "requirepass")
_SECRETS = ("secret", "token", "apikey", "secretkey", "accesskey", "privatekey", "authkey")
# These also name harmless things, so the value has to look the part.
_DOUBTFUL = frozenset(
    """key keys auth authorization credential credentials creds pat cookie session sessionid sid
    sessid phpsessid jsessionid sig signature hmac salt pepper seed jwt bearer tokens secrets
    passwords code license nonce otp""".split()
)
_SHORT = frozenset({"pass", "pw", "pin", "psk", "mnemonic", "cvv", "cvc"})
_SECRET_KEYS = frozenset(
    """api secret private access signing encryption master license licence account auth client app
    shared preshared subscription admin service deploy session crypto hmac jwt webhook consumer
    application storage root write functions""".split()
)
PLAIN_KEYS = frozenset(
    """primary foreign sort partition cache idempotency public pub object row hash range dedup
    routing lookup map index unique composite group shard message i18n translation project issue
    host gpg pgp kms s3 site publishable lock redis""".split()
)
_PLAIN_TOKENS = frozenset(
    "pad eos bos unk sep cls mask stop start end next page continuation cancellation per design "
    "unexpected max min num first last special has is show require allow use skip".split()
)
_SUFFIXES = frozenset(
    "prod production dev staging stage test live old new value base b64 base64 hex data hash "
    "plain raw str string v primary secondary backup".split()
)
_NEEDLES = ("pass", "pw", "secret", "token", "key", "auth", "cred", "pat", "pin", "psk", "cookie")
_MORE_NEEDLES = ("sess", "sid", "sig", "hmac", "salt", "pepper", "seed", "jwt", "bearer", "code")
_RARE_NEEDLES = ("mnemonic", "cvv", "cvc", "licen", "otp")
_ASSIGNMENT = (
    r"(?<![\w.-])([\w.-]{2,80})(?:\\?[\"'`\]*]{1,2})?(?:: ?(?:str|string|String)(?= ?=))?"
    r"(?:([ \t]{0,40}(?::=|=>|===?|[=:：])[ \t]{0,40})|[ \t]{1,40})"
)

CERTAIN, LIKELY, DOUBTFUL = 3, 2, 1


def find(text: str) -> Iterator[Span]:
    lower = text.lower()
    if not any(needle in lower for needle in _NEEDLES + _MORE_NEEDLES + _RARE_NEEDLES):
        return
    if not any(sign in text for sign in ("=", ":", "：", " -", "_", "Pass")) and text[0] != "-":
        return
    done = 0
    for match in re.finditer(_ASSIGNMENT, text, re.ASCII):
        name, sign = match[1], match[2]
        if match.end() < done or not (sign or name[0] == "-" or "_" in name or "Pass" in name):
            continue
        if not (strength := _strength(name)):
            continue
        before = text[match.start() - 1 : match.start()]
        if sign and _is_empty(text, match):
            continue
        value = value_at(text, match.end(), "&#" if before in ("?", "&") and before else "")
        value = _up_to_next_field(value)
        done = value.end if len(value.text) > 200 else 0  # never scan a long value twice
        if not value.text or shapes.is_stand_in(value.text):
            continue
        if _is_secret(text, match, strength, value):
            done = value.end
            yield Span(value.start, value.end, SECRET)


def _words(name: str) -> list[str]:
    words = [word.lower() for word in re.findall(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+", name)]
    while len(words) > 1 and (words[-1] in _SUFFIXES or words[-1] == "b"):
        words.pop()
    return words


def _strength(name: str) -> int:
    """How surely `name` names a credential; 0 if it does not."""
    *qualifiers, last = _words(name) or [""]
    previous = qualifiers[-1] if qualifiers else ""
    if previous in _PLAIN_TOKENS or previous in ("no", "ask") or name in ("PWD", "OLDPWD"):
        return DOUBTFUL if name == "PWD" or last in _PASSWORDS else 0
    if last.endswith(_PASSWORDS):
        return CERTAIN
    if last.endswith(_SECRETS) or last in _SHORT or (last == "key" and previous in _SECRET_KEYS):
        return LIKELY
    if last == "key" and previous in PLAIN_KEYS:
        return 0
    return DOUBTFUL if last in _DOUBTFUL or last.endswith("auth") else 0


def _is_empty(text: str, match: re.Match[str]) -> bool:
    """`PASSWORD= line` assigns nothing, nor does the `"` that closes `"PASSWORD=" is`."""
    sign, rest = match[2], text[match.end() : match.end() + 2]
    if sign.startswith("=") and sign.endswith(" "):
        return not shapes.is_password_like(value_at(text[match.end() :][:80], 0).text)
    closes = rest[:1] in ("`", '"', "'") and rest[1:] in ("", " ", ",", ".", ")")
    return closes or (sign == ":" and rest[:1] in (":", "/"))


def _up_to_next_field(value: Value) -> Value:
    """End an unquoted value where the next `;Name=` of a connection string begins."""
    field = None
    if not value.quoted and ";" in value.text:
        field = re.search(r";(?=[A-Za-z]{3,30}=|(?:User|Initial|Data|Integrated)$)", value.text)
    if not field:
        return value
    return value._replace(end=value.start + field.start(), text=value.text[: field.start()])


def _is_secret(text: str, match: re.Match[str], strength: int, value: Value) -> bool:
    name, sign, word = match[1], (match[2] or "").strip(), value.text
    last = _words(name)[-1]
    random = shapes.is_password_like(word) or shapes.is_uuid(word)
    if strength == DOUBTFUL:
        if last in ("code", "nonce", "seed", "license"):
            return sign == "=" and last != "nonce" and shapes.is_random(word)
        if name in ("key", "keys") and sign != "=":
            return shapes.is_random(word)
        return random and len(word) >= 8 and not (sign == "" and name[0] != "-")
    if shapes.is_keyword(word) or (word.isupper() and "_" in word and shapes.is_wordy(word)):
        return False
    if last in _SHORT and last == name.lower().lstrip("-") and not name.isupper():
        return (
            (random and not shapes.is_hex(word))
            or (word.isdigit() and len(word) >= 3)
            or (value.quoted and sign != "")
        )
    if not sign:  # a flag, or a setting's name followed by a space
        if word.startswith(("id=", "type=", "src=", "source=")):  # says where the secret is
            return False
        if name[0] != "-" or word[0] == "-":
            return random
        return random or value.quoted or not _is_prose(word)
    if sign in (":", "：") and not value.quoted and not random:
        compound = len(_words(name)) > 1 or name.isupper()
        ends = not text[value.end : value.end + 3].strip(" .`'\"}),;")
        if last.endswith("secret") and compound and "-" in word and shapes.is_wordy(word):
            return not name.startswith(("existing", "imagePull", "tls"))  # these name an object
        sentence = text[max(0, match.start() - 12) : match.start()].lower().split()[-1:]
        if sentence and sentence[0] in _PLAIN_TOKENS | {"the", "a", "any", "invalid"}:
            return False
        return (compound or strength == CERTAIN or ends) and not shapes.is_ordinary(word)
    return True


def _is_prose(word: str) -> bool:
    return (
        shapes.is_ordinary(word)
        or word in ("flag", "option", "argument", "switch")
        or (word.isalpha() and (word.endswith("s") or word.isupper()))
    )
