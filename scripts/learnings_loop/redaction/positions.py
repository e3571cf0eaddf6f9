"""Places that only a credential takes: headers, URLs, client flags, calls and markup."""

import re
from collections.abc import Iterator

from . import shapes
from .cues import has_any
from .spans import BEARER, SECRET, Span
from .values import Value, value_at

_FLAGS = r"(?: +[^\s|;&]{1,200}){0,12}? +"  # a command's other arguments
_NAME = r"[\w.-]{0,30}(?:password|passwd|secret|token|api[_-]?key)"
_USER = r"\( ?(['\"]).{0,80}?\1, ?(?=['\"])"  # a call's first argument

# Substrings of which one must be present, and the pattern that ends where the value starts.
_LEAD_INS = {
    "mysql|mariadb|7z": rf"\b(?:(?:mysql|mariadb)\w{{0,9}}|7z[az]?){_FLAGS}-p(?=\S)",
    "sshpass|mongo| login": rf"\b(?:sshpass|mongo\w{{0,9}}|\w+ login){_FLAGS}-p ?",
    "redis-cli|valkey-cli": rf"\b(?:redis|valkey)-cli{_FLAGS}-a +",
    "sqlcmd|bcp |mosquitto|zip ": rf"\b(?:sqlcmd|bcp|mosquitto_\w+|(?:un)?zip){_FLAGS}-P +",
    "ldap": rf"\bldap[a-z]{{3,8}}{_FLAGS}-w +",
    "htpasswd": r"\bhtpasswd +-\w*b\w* +\S{1,200} +\S{1,80} +",
    "pgpass|5432:": r":\d{4,5}:[\w*-]{1,63}:[\w*.-]{1,63}:",
    "pass:|storepass|keypass": r"-pass(?:in|out|word)? +pass:|-(?:src|dest)?(?:store|key)pass +",
    "identified|password '": r"(?i:\bidentified (?:with \w+ )?by +)(?=['\"])|\bPASSWORD +(?=')",
    "securestring": r"(?i:ConvertTo-SecureString +(?:-String +)?)(?=['\"])",
    "auth=(|auth = (|auth(|login(|credential": rf"(?i:auth(?: ?= ?)?|login|credentials?){_USER}",
    "word(|secret(|key(|token(": r"(?:set|with|\.)_?(?i:password|secret|api_?key|token)\((?=['\"])",
    "', '|\", \"|','|\",\"": rf"(?i:\(['\"]{_NAME}['\"], ?)(?=['\"])",
    'value=|value:|value"': rf"(?i:(?:name|key)\"?[=:] ?\"?{_NAME}\"?,? +\"?value\"?[=:] ?)",
}


def find(text: str) -> Iterator[Span]:
    """The span of each value in such a place. A test for a substring saves compiling a pattern."""
    lower = text.lower()
    if "bearer" in lower or "authorization" in lower or "Basic " in text:
        yield from _authorization(text)
    if "cookie" in lower:
        yield from _cookies(text)
    if "@" in text and (":" in text or "/" in text):
        yield from _url_credentials(text)
    if re.search(r"(?<![\w-])-(?:[uUa]|\w+u |-user|-proxy|-auth)", text):
        yield from _user_flags(text)
    if "</" in text:
        for match in re.finditer(rf"(?i)<{_NAME}>([^<]{{1,2000}})</", text):
            if not shapes.is_placeholder(match[1]):
                yield (*match.span(1), SECRET)
    for needles, pattern in _LEAD_INS.items():
        if has_any(lower, needles.split("|")):
            for value in _values_after(pattern, text):
                is_word = _is_literal(value.text) and not value.text.isdigit()
                if is_word or (value.quoted and not shapes.is_placeholder(value.text)):
                    yield value.start, value.end, SECRET


def _values_after(pattern: str, text: str) -> Iterator[Value]:
    resume = 0
    for match in re.finditer(pattern, text):
        if match.end() >= resume:
            value = value_at(text, match.end())
            resume = value.end
            yield value


def _is_literal(value: str) -> bool:
    """Tell whether `value` is not empty, a flag, a placeholder or an ordinary word."""
    return value[:1] not in "-" and not (shapes.is_placeholder(value) or shapes.is_ordinary(value))


def _authorization(text: str) -> Iterator[Span]:
    header = r"authorization[\"'\]]{0,2} ?[:=] ?[\"']?(?:([a-z][\w-]{1,20}) +)?"
    pattern = rf"(?i:{header}|\b(bearer|basic):? +)([\w.~+/=:|%-]+)"
    for match in re.finditer(pattern, text, re.ASCII):
        scheme, value = (match[1] or match[2] or "").lower(), match[3].rstrip(".:")
        in_header = scheme in ("bearer", "basic", "token") and not match[2]
        is_constant = value.isupper() and shapes.is_name(value)
        is_given = in_header and len(value) > 5 and not is_constant and _is_literal(value)
        if is_given or shapes.is_password_like(value) or shapes.is_uuid(value[:36]):
            start = match.start(3)
            yield start, start + len(value), BEARER if scheme == "bearer" else SECRET


def _cookies(text: str) -> Iterator[Span]:
    pair = r"[\w.-]{1,80}=[^\s;\"'`]*"
    for header in re.finditer(rf"(?i)cookie[\"']?:? [\"'`]?((?:{pair}(?:; ?)?)+)", text):
        for match in re.finditer(r"([\w.-]{1,80})=([^\s;]+)", header[1]):
            value = value_at(match[2], 0).text
            if match[1].lower() in ("path", "domain", "expires", "max-age", "samesite"):
                continue
            if _is_literal(value) and (len(value) >= 8 or shapes.is_password_like(value)):
                start = header.start(1) + match.start(2)
                yield start, start + len(value), SECRET


def _url_credentials(text: str) -> Iterator[Span]:
    """The password in a URL or a database's login, and a token that stands as a URL's user."""
    # A password may hold `@` or `/`, so it runs to the last `@`, unless it is a port.
    with_scheme = r"://[^\s:/]{0,80}:(?!\d{1,5}[/?])(\S{1,300})@(?=[\w\[$<{(/])"
    driver = r"(?<![\w:/])\w{1,40}:(\S{1,100})@(?:tcp|unix)\(|thin:\w{1,40}/(\S{1,100})@"
    oracle = r"\b(?:sqlplus|sqlldr|expdp|impdp|rman target) +\w{1,40}/(\S{1,100})@"
    for match in re.finditer(f"{with_scheme}|{driver}|{oracle}", text):
        group = match.lastindex or 0
        is_example = match[group] in ("password", "pass", "PASSWORD")
        if not is_example and not shapes.is_placeholder(match[group]):
            yield (*match.span(group), SECRET)
    for match in re.finditer(r"://([\w-]{16,300})(?::[\w-]{0,20})?@", text):
        if not shapes.is_name(match[1]):
            yield (*match.span(1), SECRET)


def _user_flags(text: str) -> Iterator[Span]:
    """The password in `-u NAME -p PASSWORD` and in `-u NAME:PASSWORD`."""
    for value in _values_after(r"(?<!\S)-[Uu] +\S{1,80} +-[Pp] +", text):
        if shapes.is_password_like(value.text):  # otherwise it may be a port
            yield value.start, value.end, SECRET
    flag = r"(?<![\w-])(?:-[uUa] ?|-[sSkLfiv]{1,5}u |--(?:proxy-)?user[ =]|--auth[ =])"
    for value in _values_after(flag, text):
        user, _, password = value.text.partition(":")
        if not password or password.startswith("//") or not _is_literal(password):
            continue
        client = re.search(r"curl|wget|https? ", text[max(0, value.start - 300) : value.start])
        if (client and password not in ("pass", "password")) or shapes.is_password_like(password):
            yield value.start + len(user) + 1, value.end, SECRET
