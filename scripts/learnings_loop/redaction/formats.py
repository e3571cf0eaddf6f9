"""Secrets with a published shape: private keys, JWTs, webhooks, password hashes, vendor keys."""

import re
from collections.abc import Iterator

from . import shapes
from .spans import API_KEY, HASH, PRIVATE_KEY, SECRET, TOKEN, WEBHOOK, Span
from .vendors import VENDORS

_PREFIXES = {
    prefix: (kind, length) for kind, length, names in VENDORS.values() for prefix in names.split()
}
# The parts of a private key, which may be on one line, with `\n` for its line breaks.
_BEGIN = r"-*BEGIN [A-Z0-9 ]{0,30}PRIVATE KEY(?: BLOCK)?-*"
_END = r"-*END [A-Z0-9 ]{0,30}PRIVATE KEY(?: BLOCK)?-*"
_KEY_HEADER = r"(?:Proc-Type|DEK-Info|Version|Comment):"
_GAP = r"(?:\s|\\{1,4}[nr]){0,8}"
_CHUNK = rf"{_GAP}(?:{_KEY_HEADER} ?[\w,-]+|[A-Za-z0-9+/=]{{16,}})"
_TAIL = rf"{_GAP}[A-Za-z0-9+/=]{{0,15}}{_GAP}{_END}"
_SHORT_KEY = rf"{_GAP}[A-Za-z0-9+/=]{{4}}{_TAIL}"
_KEY_OPENING = rf"{_BEGIN}\s*(?:[A-Za-z0-9+/=]{{16,}}\s*)?[\"'\\n +]*"
_KEY_LINE = r"[\s>#\"']*([A-Za-z0-9+/=]+)(?:\\n)?[\s\"',+\\]{0,8}(-+END .*)?$"

# A substring that must be present, the pattern whose group is the secret, and the kind.
_SHAPES = (
    ("eyJ", r"(?<![A-Za-z0-9])(eyJ[\w-]{8,}(?:\.[\w-]*){1,4}(?<!\.)|eyJ[\w+/-]{24,}=*)", TOKEN),
    (":AA", r"(?<!\d)(\d{6,12}:AA[\w-]{30,})", TOKEN),  # Telegram
    ("-us", r"(?<!\w)([0-9a-f]{32}-us\d\d?)\b", API_KEY),  # Mailchimp
    ("pat", r"\b(pat[A-Za-z0-9]{14}\.[0-9a-f]{64})", TOKEN),  # Airtable
    (".atlasv1.", r"(?<!\w)(\w+\.atlasv1\.[\w=-]{20,})", TOKEN),  # Terraform
    ("Q~", r"([\w~.-]{3}\dQ~[\w~.-]{30,}(?<!\.))", SECRET),  # an Azure client secret
    ("[REDACTED", r"(?<![/:])(\[REDACTED-[A-Z-]{0,9}(?:KEY|TOKEN)\][\w/+-]*\d[^\W_]*)", SECRET),
    ("MII", r"(?<![\w+/])(MII[A-Za-z0-9+/]{40,}=*)", PRIVATE_KEY),
    ("hooks.slack.com/", r"hooks\.slack\.com/\w+/(T\w+/\w+/[\w/]{8,})", WEBHOOK),
    ("/webhooks/", r"/api/webhooks/(\d{6,}/[\w-]{16,})", WEBHOOK),
    ("office.com/", r"office\.com/webhook\w*/([\w@/-]{30,})", WEBHOOK),
    ("/integrations/deploy/", r"/integrations/deploy/(prj_\w+/\w{8,})", WEBHOOK),
    ("hooks.zapier.com/", r"zapier\.com/hooks/catch/(\d+/\w+)", WEBHOOK),
    (
        "$",
        r"((?:\$(?:2[abxy]?|[156yPH]|apr1|argon2\w+|scrypt|pbkdf2[\w-]{0,9}|sha\d+)"
        r"|pbkdf2[\w:]{0,24}|scrypt[\d:]{0,24}|SCRAM-SHA-\d+)\$[\w./+=,$:-]{15,}[\w/+=])",
        HASH,
    ),
    ("SHA}", r"(\{S?SHA\}[\w+/]{20,}=*)", HASH),
    ("PRIVATE KEY", rf"(?<!-)({_BEGIN}(?:(?:{_CHUNK})+(?:{_TAIL})?|{_SHORT_KEY}))", PRIVATE_KEY),
)


def find(text: str) -> Iterator[Span]:
    for needle, pattern, kind in _SHAPES:
        if needle in text:
            for match in re.finditer(pattern, text, re.ASCII):
                yield (*match.span(1), kind)
    for run in re.finditer(r"[A-Za-z0-9_.+/=~-]{14,}", text):
        for prefix, (kind, shortest) in _PREFIXES.items():
            if prefix in run[0]:
                key = re.search(rf"(?<![A-Za-z0-9]){re.escape(prefix)}(.*[^.])", run[0])
                if key and _is_vendor_key(prefix, key[1], shortest):
                    yield run.start() + key.start(), run.start() + key.end(), kind


def _is_vendor_key(prefix: str, rest: str, shortest: int) -> bool:
    body = rest if prefix.endswith(".") else re.split(r"[./]", rest)[0]
    if len(body) < shortest or shapes.is_name(body) or shapes.is_placeholder(body):
        return False
    # A prefix of letters alone also starts names, such as `SKILL_...` and `dapi-...`.
    return not prefix.isalnum() or body.isalnum() or shapes.is_random(body)


def follow_key(line: str, in_key: bool) -> tuple[list[Span], bool]:
    """What to mask in one line of a private key's block, and whether the block goes on."""
    if in_key and re.match(rf"\s*{_KEY_HEADER}", line):
        return [], True
    if in_key and (match := re.match(_KEY_LINE, line.rstrip("\r\n"))):
        return [(*match.span(1), PRIVATE_KEY)], not match[2]
    shown = line.encode("ascii", "ignore").decode()
    return [], re.fullmatch(_KEY_OPENING, shown[shown.rfind("BEGIN ") :].rstrip()) is not None
