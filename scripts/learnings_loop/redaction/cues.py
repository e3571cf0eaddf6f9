"""The words and marks that announce a secret, and so which detectors a text needs.

Loading a detector and compiling its patterns costs more than the rest of an append. So each has
a cheap test here, which ordinary technical prose fails and whatever it would mask passes.
"""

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

_ENDS = (*PASSWORD_ENDS, *SECRET_ENDS, "auth", "key")
_SURE = PASSWORDS | (CODES - {"pin"})
_FOREIGN = (*CJK, "contraseña", "пароль", "clé")
_FORMATS = ("PRIVATE KEY", "Q~", "hooks.slack", "hooks.zapier", "/prj_", "[REDACTED")
_POSITIONS = ("</", "password '", "cookie", "pgpass", "5432:", "value=", "value:", 'value"')
_COMMANDS = frozenset({"identified", "securestring", "htpasswd"})
_FLAGS = ("-p", "-P", "-u", "-U", "-a", "-w", "--user", "--proxy-user", "--auth")
_CALLS = ("pass", "secret", "token", "key", "auth", "login", "credential")
_PERSONAL = ("%40", "[at]", "(at)", "%2f", "%5c", "/home/", "/users/", "-home-", "-users-")
_ONLY_RUNS = bytes.maketrans(bytes(range(32)) + b"!\"#$%&'()*,:;<>?@[\\]^`{|}\x7f", b" " * 58)
_ONLY_WORDS = bytes.maketrans(b"_.+/=~-", b" " * 7)
_ZEROS = bytes.maketrans(b"123456789", b"0" * 9)


def detectors(text: str) -> list[str]:
    """The modules to run. Where their findings overlap, the earlier one names the kind."""
    lower = text.lower()
    holds = lower.replace("\\", "/").__contains__
    spaced = text.encode("ascii", "replace").translate(_ONLY_RUNS)
    words = set(spaced.translate(_ONLY_WORDS).lower().decode().split())
    runs = spaced.decode().split()
    flags = [run for run in runs if run[0] == "-"] if b" -" in b" " + spaced else []
    names = _assigned(text) + flags + ([run for run in runs if "_" in run] if "_" in text else [])
    parts = shapes.name_words(" ".join(names)) if names else []
    is_opaque = not all(map(shapes.is_name, [run for run in runs if len(run) >= 14]))
    has_address = "@" in text and any("@" in word.lstrip("(`'\"")[1:] for word in text.split())
    has_call = "(" in text and any(map(lower.replace("( ", "(").__contains__, ("('", '("')))

    # These words are common in prose. They count only beside a value that looks the part.
    scheme = "bearer" in words or "basic" in words
    doubtful = not DOUBTFUL_NAMES.isdisjoint(parts)
    mention = not SECRETS.isdisjoint(words) or any(map(holds, SIGN_IN))
    has_value = (scheme or doubtful or mention) and (is_opaque or _has_odd_word(text))

    needed = {
        "formats": is_opaque or any(map(text.__contains__, _FORMATS)),
        "positions": (scheme and has_value)
        or has_address
        or any(map(holds, _POSITIONS))
        or "authorization" in parts
        or not _COMMANDS.isdisjoint(words)
        or any(flag.startswith(_FLAGS) or flag.endswith(("u", "pass")) for flag in flags)
        or (has_call and any(map(holds, _CALLS))),
        "assignments": (doubtful and has_value)
        or "Pass" in text
        or any(part in SHORT_NAMES or part.endswith(_ENDS) for part in parts),
        "personal": has_address or any(map(holds, _PERSONAL)) or has_long_number(text),
        "prose": (mention and has_value)
        or not _SURE.isdisjoint(words)
        or ("pin" in words and any(word.isdigit() and word[2:] for word in words))
        or ("code" in words and not KINDS_OF_CODE.isdisjoint(words))
        or (not text.isascii() and any(map(holds, _FOREIGN))),
        "tokens": is_opaque,
    }
    return [name for name, is_needed in needed.items() if is_needed]


def has_long_number(text: str) -> bool:
    """Tell whether there are digits enough for a card, an IBAN or a phone number."""
    digits = text.encode("ascii", "replace").translate(_ZEROS, b" -")
    is_phone = "+" in text and b"+00000000" in digits.translate(None, b".()?")
    return is_phone or b"0" * 9 in digits


def _has_odd_word(text: str) -> bool:
    words = (word.removesuffix("'s").strip("\"'`()[]{}<>*.,;:!?“”‘’") for word in text.split())
    return not all(shapes.is_name(word, 6) for word in words if len(word) >= 6)


def _assigned(text: str) -> list[str]:
    """The word before each `=` or `:`."""
    *heads, _ = text.replace("=", ":").replace("：", ":").split(":")
    return [name for head in heads for name in head.rsplit(None, 1)[-1:]]
