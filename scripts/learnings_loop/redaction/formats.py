"""Secrets with a published shape: private keys, JWTs, webhooks, password hashes, vendor keys."""

from __future__ import annotations

import re
from collections.abc import Iterator

from . import shapes
from .spans import API_KEY, HASH, PRIVATE_KEY, TOKEN, WEBHOOK, Span
from .vendors import VENDORS

_PREFIXES = {
    prefix: (kind, least) for kind, least, names in VENDORS.values() for prefix in names.split()
}
_BEGIN = r"-*BEGIN [A-Z0-9 ]{0,30}PRIVATE KEY(?: BLOCK)?-*"
_END = r"-*END [A-Z0-9 ]{0,30}PRIVATE KEY(?: BLOCK)?-*"
_KEY_HEADER = r"(?:Proc-Type|DEK-Info|Version|Comment):"

# A substring that must be present, the pattern whose group is the secret, and the kind.
_SHAPES = (
    ("eyJ", r"(?<![A-Za-z0-9])(eyJ[\w-]{8,}(?:\.[\w-]*){1,4}(?<!\.)|eyJ[\w+/-]{24,}=*)", TOKEN),
    (":AA", r"(?<!\d)(\d{6,12}:AA[\w-]{30,})", TOKEN),
    ("-us", r"(?<!\w)([0-9a-f]{32}-us\d\d?)\b", API_KEY),
    ("pat", r"\b(pat[A-Za-z0-9]{14}\.[0-9a-f]{64})", TOKEN),
    (".atlasv1.", r"(?<!\w)(\w+\.atlasv1\.[\w=-]{20,})", TOKEN),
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
)


def find(text: str) -> Iterator[Span]:
    if "PRIVATE KEY" in text:
        yield from _private_keys(text)
    for needle, pattern, kind in _SHAPES:
        if needle in text and (needle != "$" or text.count("$") > 1):
            for match in re.finditer(pattern, text, re.ASCII):
                yield Span(*match.span(1), kind)
    yield from _vendor_keys(text)


def _vendor_keys(text: str) -> Iterator[Span]:
    for run in re.finditer(r"[A-Za-z0-9_.+/=~-]{14,}", text):
        if shapes.is_lower_name(run[0]):
            continue
        for prefix in filter(run[0].__contains__, _PREFIXES):
            kind, least = _PREFIXES[prefix]
            start = _word_start(run[0], prefix)
            if start < 0:
                continue
            rest = run[0][start + len(prefix) :].rstrip(".")
            body = re.split(r"[./]", rest)[0] if prefix[-1] not in "." else rest
            if prefix.isalnum() and len(body) >= least:  # `SKILL_...` and `dapi-...` are names
                body = body if body.isalnum() or shapes.is_random(body) else ""
            if len(body) >= least and not shapes.is_wordy(body) and not shapes.is_stand_in(body):
                start += run.start()
                yield Span(start, start + len(prefix) + len(rest), kind)


def _word_start(run: str, prefix: str) -> int:
    start = run.find(prefix)
    while start > 0 and run[start - 1].isalnum():
        start = run.find(prefix, start + 1)
    return start


def _private_keys(text: str) -> Iterator[Span]:
    gap = r"(?:\s|\\{1,4}[nr]){0,8}"
    chunk = rf"{gap}(?:{_KEY_HEADER} ?[\w,-]+|[A-Za-z0-9+/=]{{16,}})"
    tail = rf"(?:{gap}[A-Za-z0-9+/=]{{0,15}}{gap}{_END})?"
    pattern = rf"(?<!-){_BEGIN}(?:(?:{chunk})+{tail}|{gap}[A-Za-z0-9+/=]{{4,15}}{gap}{_END})"
    for match in re.finditer(pattern, text):
        yield Span(*match.span(), PRIVATE_KEY)


def opens_key(line: str) -> bool:
    """Tell whether private-key material may go on in the next line."""
    if "PRIVATE KEY" not in line:
        return False
    last = line[line.rfind("BEGIN ") :]
    return re.fullmatch(rf"{_BEGIN}\s*(?:[A-Za-z0-9+/=]{{16,}}\s*)?[\"'\\n +]*", last) is not None


def key_continuation(line: str) -> tuple[Span | None, bool]:
    """For a line inside a private key: its material, and whether the key may still go on."""
    if not line.strip() or re.match(rf"\s*{_KEY_HEADER}", line):
        return None, True
    match = re.match(r"[\s>#\"']*([A-Za-z0-9+/=]+)(?:\\n)?[\s\"',+\\]{0,8}(-+END .*)?$", line)
    return (Span(*match.span(1), PRIVATE_KEY), not match[2]) if match else (None, False)
