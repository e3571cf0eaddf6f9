"""Cues are the words and signs that announce a secret. They say which detectors a text needs.

Loading a detector and compiling its patterns costs more than the rest of an append. So each has
a cheap test here, which ordinary technical prose fails and whatever it would mask passes.
A new rule may need a new cue: tests/redaction/test_cues.py checks that on the tuning sets.
"""

from collections.abc import Iterable

from . import shapes

# What a sentence calls a credential.
PASSWORDS = frozenset(
    """password passwords passphrase passcode passwd pw pwd passwort kennwort passe contraseña senha
    wachtwoord пароль""".split()
)
CJK = ("密码", "密碼", "パスワード", "비밀번호", "密钥")
SECRETS = frozenset(
    "secret token key credential credentials creds login jeton clé requirepass psk apikey".split()
)
CODES = frozenset({"pin", "passcode", "otp", "cvv"})
KINDS_OF_CODE = frozenset("recovery backup verification access activation security unlock".split())
# Near one of these, before or after, a word that looks like a strong password is one.
SIGN_IN = (
    *("password", "passphrase", "passwd", "credential", "authenticat", "sudo", "unlock", "decrypt"),
    *("login", "log in", "logs in", "logged in", "sign in", "wi-fi", "wifi", "vpn"),
)
# How a credential's name ends in code, and the words that name one only when they stand alone.
PASSWORD_ENDS = ("password", "passwd", "passphrase", "passcode", "pwd", "passwort", "requirepass")
SECRET_ENDS = ("secret", "token", "apikey", "secretkey", "accesskey", "privatekey", "authkey")
SHORT_NAMES = frozenset({"pass", "pw", "pin", "psk", "mnemonic", "cvv", "cvc"})
DOUBTFUL_NAMES = frozenset(  # these also name harmless things, so the value has to look the part
    """key keys auth authorization credential credentials creds pat cookie session sessionid sid
    sessid phpsessid jsessionid sig signature hmac salt pepper seed jwt bearer tokens secrets
    passwords code license otp appid""".split()
)
PLAIN_KEYS = frozenset(  # before "key", these make it no credential
    """primary foreign sort partition cache idempotency public pub object row hash range dedup
    lookup map index unique composite group shard message i18n translation project issue
    host gpg pgp kms s3 site publishable lock""".split()
)

_NAME_ENDS = (*PASSWORD_ENDS, *SECRET_ENDS, "auth", "key")
_SURE_WORDS = PASSWORDS | (CODES - {"pin"})
_FOREIGN_WORDS = (*CJK, "contraseña", "пароль", "clé")
_FORMAT_SIGNS = ("PRIVATE KEY", "Q~", "hooks.slack", "hooks.zapier", "/prj_", "[REDACTED")
_POSITION_SIGNS = ("</", "password '", "cookie", "pgpass", "5432:", "value=", "value:", 'value"')
_PERSONAL_SIGNS = ("%40", "[at]", "(at)", "%2f", "%5c", "/home/", "/users/", "-home-", "-users-")
_COMMANDS = frozenset({"identified", "securestring", "htpasswd"})
_FLAGS = ("-p", "-P", "-u", "-U", "-a", "-w", "--user", "--proxy-user", "--auth")
_CALLS = ("pass", "secret", "token", "key", "auth", "login", "credential")
# Tables for `translate`, which turn separators into spaces. A run keeps `_.+/=~-`; a word does not.
_TO_RUNS = bytes.maketrans(bytes(range(32)) + b"!\"#$%&'()*,:;<>?@[\\]^`{|}\x7f", b" " * 58)
_TO_WORDS = bytes.maketrans(b"_.+/=~-", b" " * 7)
_TO_ZEROS = bytes.maketrans(b"123456789", b"0" * 9)


def detectors(text: str) -> list[str]:
    """The modules to run. Where their findings overlap, the earlier one names the kind."""
    lower = text.lower().replace("\\", "/")
    spaced = text.encode("ascii", "replace").translate(_TO_RUNS)
    runs = spaced.decode().split()
    words = set(spaced.translate(_TO_WORDS).lower().decode().split())
    flags = [run for run in runs if run[0] == "-"]
    names = _assigned_names(text) + flags + [run for run in runs if "_" in run]
    name_parts = shapes.name_words(" ".join(names)) if names else []
    has_opaque_run = not all(shapes.is_name(run) for run in runs if len(run) >= 14)
    has_address = "@" in text and any("@" in word.lstrip("(`'\"")[1:] for word in text.split())
    has_call = "(" in text and has_any(lower.replace("( ", "("), ("('", '("'))

    # These words are common in prose. They count only beside a value that looks the part.
    has_scheme = "bearer" in words or "basic" in words
    has_doubtful_name = not DOUBTFUL_NAMES.isdisjoint(name_parts)
    has_mention = not SECRETS.isdisjoint(words) or has_any(lower, SIGN_IN)
    may_have_value = has_scheme or has_doubtful_name or has_mention
    has_value = may_have_value and (has_opaque_run or _has_odd_word(text))

    needed = {
        "formats": has_opaque_run or has_any(text, _FORMAT_SIGNS),
        "positions": (has_scheme and has_value)
        or has_address
        or has_any(lower, _POSITION_SIGNS)
        or "authorization" in name_parts
        or not _COMMANDS.isdisjoint(words)
        or any(flag.startswith(_FLAGS) or flag.endswith(("u", "pass")) for flag in flags)
        or (has_call and has_any(lower, _CALLS)),
        "assignments": (has_doubtful_name and has_value)
        or "Pass" in text
        or any(part in SHORT_NAMES or part.endswith(_NAME_ENDS) for part in name_parts),
        "personal": has_address or has_any(lower, _PERSONAL_SIGNS) or has_long_number(text),
        "prose": (has_mention and has_value)
        or not _SURE_WORDS.isdisjoint(words)
        or ("pin" in words and any(word.isdigit() and len(word) > 2 for word in words))
        or ("code" in words and not KINDS_OF_CODE.isdisjoint(words))
        or (not text.isascii() and has_any(lower, _FOREIGN_WORDS)),
        "tokens": has_opaque_run,
    }
    return [name for name, is_needed in needed.items() if is_needed]


def has_any(text: str, parts: Iterable[str]) -> bool:
    """Tell whether any of `parts` is in `text`. This is quicker than a generator expression."""
    return any(map(text.__contains__, parts))


def has_long_number(text: str) -> bool:
    """Tell whether there are digits enough for a card, an IBAN or a phone number."""
    digits = text.encode("ascii", "replace").translate(_TO_ZEROS, b" -")
    is_phone = "+" in text and b"+00000000" in digits.translate(None, b".()?")
    return is_phone or b"0" * 9 in digits


def _has_odd_word(text: str) -> bool:
    words = (word.removesuffix("'s").strip("\"'`()[]{}<>*.,;:!?“”‘’") for word in text.split())
    return any(
        shapes.is_made_up(word) or not shapes.is_name(word, 6) for word in words if len(word) >= 6
    )


def _assigned_names(text: str) -> list[str]:
    """The word before each `=` or `:`."""
    *heads, _ = text.replace("=", ":").replace("：", ":").split(":")
    return [head.rsplit(None, 1)[-1] for head in heads if head.strip()]
