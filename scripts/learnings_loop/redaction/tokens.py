"""Keys that no vendor table knows: random strings, unless their context names them harmless."""

import re
from collections.abc import Iterator

from . import shapes
from .cues import PLAIN_KEYS, has_any
from .spans import TOKEN, WEBHOOK, Span

# Words that make a random string a public name or a digest.
_PUBLIC_WORDS = frozenset(
    """sha md hash hashes hashed digest checksum checksums integrity fingerprint thumbprint etag
    commit commits rev revision revert tree blob id ids uuid guid ulid cid nonce cursor trace
    traceparent span request correlation image layer container build public pubkey kid blake h sri
    ssh ecdsa nistp nix store address tx transaction video serial tag version zone
    boundary""".split()
)
_SECRET_WORDS = frozenset(
    """key keys apikey token tokens secret secrets password credential credentials auth
    authenticate authenticates authorization bearer signing signed hmac webhook dsn cookie unlock
    rotating rotated rotate revoked leaked""".split()
)
# Prefixes of object ids that services print in logs and dashboards.
_OBJECT_IDS = frozenset(
    """acct asst batch call ch chatcmpl cs cus dpl evt file ftjob in inv job msg order org pi pm
    po price prj proj prod py re req resp run seti si sub team thread toolu tr txn user usr we wf
    sha1 sha256 sha384 sha512 md5 h1 id trace span commit g v""".split()
)
_SECRET_PATHS = "hook token key secret invite reset trigger ping infura alchemy".split()
_KEY_LABELS = ("sk", "key", "secret", "tok", "token", "pat")
# A linker's symbol, a digest, a ULID, an IPFS address or an age recipient.
_PUBLIC_ID = r"_?_Z.*|sha(?:1|256|384|512)[-_].*|0[0-9A-Z]{25}|Qm\w{44}|baf[a-z2-7]{50,}|age1\w{58}"
_HEX_BODY = (
    r"(?<![0-9a-f])[0-9a-f]{32,}(?=(?:-[0-9a-f]{8,}){0,3}$|-[A-Z]{1,2}$)(?:-[0-9a-f]{8,}){0,3}"
    r"|(?<![0-9A-F])[0-9A-F]{32,}$"
)
_DIGEST_LENGTHS = (32, 40, 56, 64, 96, 128)
_COMMIT_LENGTH = 40
_PUBLIC, _SECRET = "public", "secret"


def find(text: str) -> Iterator[Span]:
    for word in re.finditer(r"[!#-&(-;=?-_a-{}~]{16,}", text):  # "'<>`| end a URL
        scheme = word[0].find("://")
        is_url = scheme >= 0 or re.search(r"\.[a-z]{2,6}/", word[0]) is not None
        for run in re.finditer(r"[A-Za-z0-9_+/~-]{16,}(?:\.[\w-]{6,})*=*", word[0]):
            start = word.start() + run.start()
            if is_url and run.start() > scheme:
                yield from _in_url(text, word.start(), start, run[0])
            elif not shapes.is_name(run[0]):
                yield from _in_text(text, start, run[0])


def _in_url(text: str, url_start: int, start: int, run: str) -> Iterator[Span]:
    """Random parts of a URL are document ids, unless the URL says that it grants access."""
    for match in re.finditer(r"[^/]{16,}", run):
        part, begin, end = match[0], start + match.start(), start + match.end()
        before = text[max(url_start, begin - 200) : begin].lower()
        if before.endswith("://") and "." not in text[begin : end + 1]:
            yield from _in_text(text, begin, part)  # no host, as in `notify://KEY`
        if "?" in before or "#" in before or not has_any(before, _SECRET_PATHS):
            continue
        is_opaque = shapes.is_uuid(part) or (shapes.is_hex(part) and len(part) != _COMMIT_LENGTH)
        is_labelled = before.endswith(("/key/", "/token/")) and not shapes.is_name(part)
        if is_opaque or is_labelled or shapes.is_random(part):
            yield begin, end, WEBHOOK if "hook" in before else TOKEN


def _in_text(text: str, start: int, run: str) -> Iterator[Span]:
    """The span of `run`, which is at `start` and in no URL, if it is a key."""
    end = start + len(run)
    if run.endswith("=") and text[end : end + 1].isalnum():  # it assigns, and is no padding
        end -= 1
    if _is_path(run) or re.match(r"\.[a-z]{2,5}\b", text[end : end + 7]):  # or a file's name
        return
    context = _context(text[max(0, start - 80) : start])
    is_alphabet = not context and run.upper().lstrip("0123456789").startswith("ABCDEFGH")
    if context == _PUBLIC or is_alphabet:
        return
    prefix = re.split(r"[-_]", run[:12])[0]
    is_called_secret = context == _SECRET
    shortest = 16 if is_called_secret else 20
    if len(run) >= shortest and (_is_labelled(run) or shapes.is_random(run)):
        # A second `_`, as in `tr_prod_...`, names an environment, as keys do.
        is_id = prefix in _OBJECT_IDS and len(run) < 40 and run.count("_") <= 1
        if is_called_secret or not (is_id or re.fullmatch(_PUBLIC_ID, run)):
            dotted = re.search(r"(?:[\w-]{2,15}\.){1,4}$", text[max(0, start - 64) : start])
            if dotted and not shapes.is_name(dotted[0]):  # the key's first parts
                start -= len(dotted[0])
            yield start, end, TOKEN
    elif _is_hex_key(run, prefix, is_called_secret):
        yield start, end, TOKEN


def _is_path(run: str) -> bool:
    """Tell a path from base64, which has slashes too, by the words between them."""
    words = [
        part
        for part in run.split("/")
        if (len(part) > 2 and part.islower()) or (len(part) > 5 and part.istitle())
    ]
    names = sum(shapes.is_name(word, 8) and shapes.randomness(word) < 3 for word in words)
    return names >= (1 if run[0] in "/~" else 2)


def _is_labelled(run: str) -> bool:
    """A label such as `acme_sk_` makes up for a body that looks less random."""
    label, _, body = run.rpartition("_")
    return label.rpartition("_")[2] in _KEY_LABELS and len(body) >= 20 and not shapes.is_hex(body)


def _is_hex_key(run: str, prefix: str, is_called_secret: bool) -> bool:
    """Hex is a digest, unless it is called a secret, has a vendor's label or has an odd length."""
    digits = re.search(_HEX_BODY, run)
    if not digits or digits[0].isdigit() or len(set(digits[0])) < 6:
        return False
    if is_called_secret and len(digits[0]) != _COMMIT_LENGTH:
        return True
    label = run[: digits.start()].lower()
    if not label:
        return len(digits[0]) not in _DIGEST_LENGTHS
    is_public = (
        "/" in label or prefix.lower() in _OBJECT_IDS or (label == "0x" and not is_called_secret)
    )
    if is_public or not _PUBLIC_WORDS.isdisjoint(re.findall("[a-z]+", label)):
        return False
    is_terse = "_" in label or len(label) < 6 or prefix.isupper() or shapes.randomness(label) > 3
    return is_terse or has_any(label, ("key", "secret", "token"))


def _context(before: str) -> str:
    """What the nearest telling word in `before` calls the value: _PUBLIC, _SECRET or ""."""
    if before.rstrip("\"' ,:/").endswith(("TOKEN]", "KEY]")):  # the other half of a pair
        return _SECRET
    if before.endswith(";base64,") and "data:image/" in before:
        return _PUBLIC
    words = shapes.name_words(re.sub(r"\[REDACTED[A-Z-]*\]", " ", before))[-8:]
    for distance, (previous, word) in enumerate(reversed(list(zip(["", *words], words)))):
        if word in _SECRET_WORDS or (word == "hash" and previous in ("password", "nt", "ntlm")):
            is_plain_key = word.startswith("key") and previous in PLAIN_KEYS
            is_page_token = word == "token" and previous in ("page", "continuation")
            return _PUBLIC if is_plain_key or is_page_token else _SECRET
        if word in _PUBLIC_WORDS or (word in ("rsa", "ed") and "ssh" in words):
            is_near = distance == 0 or (distance == 1 and words[-1] in ("is", "was", "of", "to"))
            return _PUBLIC if is_near else ""
    return ""
