"""Personal data: e-mail addresses, phone and card numbers, IBANs and home-folder names."""

import re
from collections.abc import Iterator

from .cues import has_any, has_long_number
from .spans import CARD, EMAIL, IBAN, PHONE, USER, Span

# What follows an `@` in file names and systemd units, not in addresses.
_NOT_DOMAINS = frozenset(
    "png jpg jpeg gif svg webp avif js ts css json yaml yml txt service socket timer target".split()
)
# Shared homes, and what documents write in place of a name.
_NOBODY = """shared public default all linuxbrew runner username yourname your-name you me name
    user""".split()
_ROUTES = ("GET ", "POST ", "PUT ", "PATCH ", "DELETE ", "route ", "page ", "URL ", "endpoint ")
_HOME = (  # on Linux, macOS, Windows or WSL; the group is a name of up to three words
    r"(?:(?<![\w.~}\])>-])(?<!\w\w:/)"
    r"(?:/mnt/[a-z]|/cygdrive/[a-z]|/[a-z]|/var|/usr|/export|/System/Volumes/Data)?"
    r"/(?:home|Users)/|(?<= -[A-Za-z])/(?:home|Users)/|(?i:\b[a-z]:[\\/]{1,4}users[\\/]{1,4})"
    r"|(?i:wsl(?:\$|\.localhost)[\\/]{1,2}[\w.-]{1,40}[\\/]{1,2}home[\\/]{1,2})|(?<!\w)\\Users\\)"
    r"(\w[\w.'-]{0,60}(?: [^\W\d][\w.'-]{0,40}){1,2}(?=[\\\"`]|/[A-Za-z.])"
    r"|\w[\w'-]{0,60}(?: [^\W\da-z_][\w'-]{1,40}){1,2}|\w[\w.@-]*)"
)
_DOT = r"(?:\.| ?[\[(]dot[\])] ?)"
_SPELT_OUT = rf"(?<![\w.+-])[\w.+-]{{1,64}} ?[\[(]at[\])] ?[\w-]{{1,63}}(?:{_DOT}[\w-]{{2,63}})+"
_LETTER_VALUES = {ord("A") + i: str(10 + i) for i in range(26)}  # in an IBAN's checksum
_HOMES = (  # plain, with dashes for slashes, and in a URL; each after its quick test
    (("/home/", "/users/", "\\home\\", "\\users\\"), _HOME),
    (("-home-", "-users-"), r"(?<![\w-])(?:[A-Z]-|-mnt-[a-z])?-(?:home|Users)-(\w+)"),
    (("%2f", "%5c"), r"(?:%2[Ff]|%5[Cc])(?:home|Users)(?:%2[Ff]|%5[Cc])(\w[\w.-]*)"),
)


def find(text: str) -> Iterator[Span]:
    if "@" in text or "%40" in text:
        yield from _emails(text)
    if "[at]" in text or "(at)" in text:
        yield from ((*match.span(), EMAIL) for match in re.finditer(_SPELT_OUT, text))
    yield from _home_names(text)
    if has_long_number(text):
        yield from (*_phones(text), *_ibans(text), *_cards(text))


def _emails(text: str) -> Iterator[Span]:
    """Each address. Not `git@host`, `logo@2x.png`, a cipher's name or the login in a URL."""
    for match in re.finditer(r"(?:@|%40)((?:[\w-]{1,63}\.){1,8}([^\W\d_]{2,24}|xn--\w+))", text):
        domain, ending = match.groups()
        before = text[max(0, match.start() - 128) : match.start()]
        backwards = re.match(r"[\w.+%'\u0300-\u036f-]*", before[::-1])  # a search is quadratic
        name = backwards[0][::-1].lstrip(".'-") if backwards else ""
        if not name or name in ("git", "hg") or ending.lower() in _NOT_DOMAINS:
            continue
        is_ssh_algorithm = domain in ("openssh.com", "libssh.org") and "-" in name
        is_url_login = re.search(r"://(?:[^\s/]*:)?$", before.removesuffix(name))
        is_package_version = re.match(r"\d+\.(?:\d|x\b)", domain)
        if not (is_ssh_algorithm or is_url_login or is_package_version):
            yield match.start() - len(name), match.end(), EMAIL


def _home_names(text: str) -> Iterator[Span]:
    for needles, pattern in _HOMES:
        if not has_any(text.lower(), needles):
            continue
        for match in re.finditer(pattern, text):
            before = text[max(0, match.start() - 10) : match.start()]
            name = _user_name(match, before, after=text[match.end() : match.end() + 1])
            is_initial = len(name) == 1 and name.isascii()
            is_route = before.rstrip("`").endswith(_ROUTES)
            if not (is_initial or is_route or name.split()[0].lower() in _NOBODY):
                yield match.start(1), match.start(1) + len(name), USER


def _user_name(home: re.Match[str], before: str, after: str) -> str:
    """The name's first word. Later ones count if the path goes on, is quoted, or has a surname."""
    name = home[1].rstrip(".-")
    goes_on = after == "\\" or (after == "/" and "\\" in home[0])
    is_quoted = after in ('"', "`") and before.endswith(after)
    has_surname = name.split()[-1][0].isupper() and (after == "/" or name[0].isupper())
    return name if goes_on or is_quoted or has_surname else name.split()[0].rstrip(".-")


def _phones(text: str) -> Iterator[Span]:
    dialled = r"(?<= )(?<!\d )00[1-9]\d{0,2}(?: \d{1,4}){3,5}\b"
    plus = r"(?<![A-Za-z0-9+])\+[1-9](?:[ .\u00a0-]?\(?\d\)?){7,16}(?!\d)"
    for match in re.finditer(f"{plus}|{dialled}", text):
        number = match[0].rstrip(")")
        if not re.fullmatch(r"\+\d+(?:\.\d+| -\d+)|\+\d{1,9}", number):  # a decimal or a diff stat
            yield match.start(), match.start() + len(number), PHONE


def _cards(text: str) -> Iterator[Span]:
    grouped = r"\d{4}([ -])(?:\d{4}\1\d{4}\1\d{4}|\d{6}\1\d{4,5})"
    number = rf"(?<![A-Za-z0-9])(?<!\d[.-])(?=2[2-7]|[3-6])(?:{grouped}|\d{{13,19}})"
    lengths = {2: (16,), 3: (14, 15, 16), 4: (13, 16, 19), 5: (16,), 6: (16, 19)}  # by first digit
    for match in re.finditer(rf"{number}(?![A-Za-z0-9]|-\w)", text):
        digits = [int(c) for c in match[0] if c.isdigit()]
        luhn_sum = sum(digits[-1::-2]) + sum(sum(divmod(2 * digit, 10)) for digit in digits[-2::-2])
        if len(digits) in lengths[digits[0]] and luhn_sum % 10 == 0:
            yield (*match.span(), CARD)


def _ibans(text: str) -> Iterator[Span]:
    possible = r"(?<![A-Za-z0-9])(?=([A-Za-z]{2}\d\d(?:[ -]?[A-Za-z0-9]){11,30})(?![A-Za-z0-9]))"
    for match in re.finditer(possible, text, re.ASCII):
        # The words after an IBAN match too, so try each place where it could end.
        groups = match[1].replace("-", " ").split(" ")
        while groups and not _is_iban("".join(groups)):
            groups.pop()
        if groups:
            yield match.start(), match.start() + len(" ".join(groups)), IBAN


def _is_iban(code: str) -> bool:
    is_one_case = code.isupper() or (code.islower() and code[2:].isdigit())
    if len(code) < 15 or not is_one_case or sum(map(str.isdigit, code)) < 10:
        return False
    return int((code[4:] + code[:4]).upper().translate(_LETTER_VALUES)) % 97 == 1
