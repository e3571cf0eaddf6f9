"""Personal data: e-mail addresses, phone and card numbers, IBANs and home-folder names."""

import re
from collections.abc import Iterator

from .cues import has_long_number
from .spans import CARD, EMAIL, IBAN, PHONE, USER, Span

# What follows an `@` in file names and systemd units, not in addresses.
_NOT_DOMAINS = frozenset(
    "png jpg jpeg gif svg webp avif js ts css json yaml yml txt service socket timer target".split()
)
# Shared homes, and what documents write in place of a name.
_NOBODY = "shared public default all linuxbrew runner username yourname your-name you me name user"
_ROUTE = ("GET ", "POST ", "PUT ", "PATCH ", "DELETE ", "route ", "page ", "URL ", "endpoint ")
_HOME = (
    r"(?:(?<![\w.~}\])>-])(?<!\w\w:/)"
    r"(?:/mnt/[a-z]|/cygdrive/[a-z]|/[a-z]|/var|/usr|/export|/System/Volumes/Data)?"
    r"/(?:home|Users)/|(?<= -[A-Za-z])/(?:home|Users)/|(?i:\b[a-z]:[\\/]{1,4}users[\\/]{1,4})"
    r"|(?i:wsl(?:\$|\.localhost)[\\/]{1,2}[\w.-]{1,40}[\\/]{1,2}home[\\/]{1,2})|(?<!\w)\\Users\\)"
    r"(\w[\w.'-]{0,60}(?: [^\W\d][\w.'-]{0,40}){1,2}(?=[\\\"`]|/[A-Za-z.])"
    r"|\w[\w'-]{0,60}(?: [^\W\da-z_][\w'-]{1,40}){1,2}|\w[\w.@-]*)"
)
_DOT = r"(?:\.| ?[\[(]dot[\])] ?)"
_SPELLED = rf"(?<![\w.+-])[\w.+-]{{1,64}} ?[\[(]at[\])] ?[\w-]{{1,63}}(?:{_DOT}[\w-]{{2,63}})+"
_LETTER_VALUES = {ord("A") + i: str(10 + i) for i in range(26)}  # in an IBAN's checksum
_HOMES = (
    (("/home/", "/users/", "\\home\\", "\\users\\"), _HOME),
    (("-home-", "-users-"), r"(?<![\w-])(?:[A-Z]-|-mnt-[a-z])?-(?:home|Users)-(\w+)"),
    (("%2f", "%5c"), r"(?:%2[Ff]|%5[Cc])(?:home|Users)(?:%2[Ff]|%5[Cc])(\w[\w.-]*)"),
)


def find(text: str) -> Iterator[Span]:
    if "@" in text or "%40" in text:
        yield from _emails(text)
    if "[at]" in text or "(at)" in text:
        yield from ((*match.span(), EMAIL) for match in re.finditer(_SPELLED, text))
    yield from _home_names(text)
    if has_long_number(text):
        yield from (*_phones(text), *_ibans(text), *_cards(text))


def _emails(text: str) -> Iterator[Span]:
    for match in re.finditer(r"(?:@|%40)((?:[\w-]{1,63}\.){1,8}([^\W\d_]{2,24}|xn--\w+))", text):
        lead = text[max(0, match.start() - 128) : match.start()]
        local = re.match(r"[\w.+%'\u0300-\u036f-]*", lead[::-1])
        name = local[0][::-1].lstrip(".'-") if local else ""
        start = match.start() - len(name)
        if not name or name in ("git", "hg") or match[2].lower() in _NOT_DOMAINS:
            continue
        if match[1] in ("openssh.com", "libssh.org") and "-" in name:
            continue  # SSH algorithms are named like addresses
        if re.search(r"://(?:[^\s/]*:)?$", lead[: len(lead) - len(name)]):
            continue  # a URL's login
        if not match[1][0].isdigit() or not re.match(r"\d+\.(?:\d|x\b)", match[1]):  # pkg@1.2.x
            yield start, match.end(), EMAIL


def _home_names(text: str) -> Iterator[Span]:
    lower = text.lower()
    for needles, pattern in _HOMES:
        for match in re.finditer(pattern, text) if any(map(lower.__contains__, needles)) else ():
            name, before = match[1].rstrip(".-"), text[max(0, match.start() - 10) : match.start()]
            first, after = name.partition(" ")[0].rstrip(".-"), text[match.end() : match.end() + 1]
            # Later words are of the name if the path goes on or is quoted, or they are a surname.
            is_whole = after == "\\" or (after in ('"', "`") and before.endswith(after))
            is_surname = name.split()[-1][0].isupper() and (after == "/" or name[0].isupper())
            name = name if is_whole or is_surname or (after == "/" and "\\" in match[0]) else first
            is_route = before.rstrip("`").endswith(_ROUTE)
            if (
                (name[1:] or not name.isascii())
                and not is_route
                and first.lower() not in _NOBODY.split()
            ):
                yield match.start(1), match.start(1) + len(name), USER


def _phones(text: str) -> Iterator[Span]:
    dialled = r"(?<= )(?<!\d )00[1-9]\d{0,2}(?: \d{1,4}){3,5}\b"
    plus = r"(?<![A-Za-z0-9+])\+[1-9](?:[ .\u00a0-]?\(?\d\)?){7,16}(?!\d)"
    for match in re.finditer(f"{plus}|{dialled}", text):
        number = match[0] if "(" in match[0] else match[0].rstrip(")")
        if not re.fullmatch(r"\+\d+(?:\.\d+| -\d+)|\+\d{1,9}", number):  # a decimal or a diff stat
            yield match.start(), match.start() + len(number.rstrip(")")), PHONE


def _cards(text: str) -> Iterator[Span]:
    grouped = r"\d{4}([ -])(?:\d{4}\1\d{4}\1\d{4}|\d{6}\1\d{4,5})"
    number = rf"(?<![A-Za-z0-9])(?<!\d[.-])(?=2[2-7]|[3-6])(?:{grouped}|\d{{13,19}})"
    issued = {2: (16,), 3: (14, 15, 16), 4: (13, 16, 19), 5: (16,), 6: (16, 19)}
    for match in re.finditer(rf"{number}(?![A-Za-z0-9]|-\w)", text):
        digits = [int(c) for c in match[0] if c.isdigit()]
        doubled = (sum(divmod(d * (1 + i % 2), 10)) for i, d in enumerate(reversed(digits)))
        if len(digits) in issued[digits[0]] and sum(doubled) % 10 == 0:
            yield (*match.span(), CARD)


def _ibans(text: str) -> Iterator[Span]:
    possible = r"(?<![A-Za-z0-9])(?=([A-Za-z]{2}\d\d(?:[ -]?[A-Za-z0-9]){11,30})(?![A-Za-z0-9]))"
    for match in re.finditer(possible, text, re.ASCII):
        # The words after an IBAN match too, so try each place where it could end.
        groups = match[1].replace("-", " ").split(" ")
        while len(code := "".join(groups)) >= 15:
            cased = code.isupper() or (code.islower() and code[2:].isdigit())
            fits = cased and sum(map(str.isdigit, code)) >= 10
            if fits and int((code[4:] + code[:4]).upper().translate(_LETTER_VALUES)) % 97 == 1:
                yield match.start(), match.start() + len(code) + len(groups) - 1, IBAN
                break
            groups.pop()
