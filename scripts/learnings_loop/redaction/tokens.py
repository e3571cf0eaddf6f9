"""Keys that no vendor table knows: random strings, unless their context names them harmless."""

import re
from collections.abc import Iterator

from . import shapes
from .cues import PLAIN_KEYS
from .spans import TOKEN, WEBHOOK, Span

# Words that make a random string a public name or a digest.
_HARMLESS = frozenset(
    """sha md hash hashes hashed digest checksum checksums integrity fingerprint thumbprint etag
    commit commits rev revision revert tree blob id ids uuid guid ulid cid nonce cursor trace
    traceparent span request correlation image layer container build public pubkey kid blake h sri
    ssh ecdsa nistp nix store address tx transaction video serial tag version zone
    boundary""".split()
)
_CREDENTIAL = frozenset(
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
    for part in re.finditer(r"[^/]{16,}", run):
        at = start + part.start()
        lead = text[max(url_start, at - 200) : at].lower()
        if lead.endswith("://") and "." not in text[at : at + len(part[0]) + 1]:
            yield from _in_text(text, at, part[0])  # no host, as in `notify://KEY`
        if "?" in lead or "#" in lead or not any(word in lead for word in _SECRET_PATHS):
            continue
        opaque = shapes.is_uuid(part[0]) or (shapes.is_hex(part[0]) and len(part[0]) != 40)
        labelled = lead.endswith(("/key/", "/token/")) and not shapes.is_name(part[0])
        if opaque or labelled or shapes.is_random(part[0]):
            yield at, at + len(part[0]), WEBHOOK if "hook" in lead else TOKEN


def _in_text(text: str, start: int, run: str) -> Iterator[Span]:
    end = start + len(run) - (run.endswith("=") and text[start + len(run) :][:1].isalnum())
    prefix = re.split(r"[-_]", run[:12])[0]
    cased = (p for p in run.split("/") if (p[2:] and p.islower()) or (p[5:] and p.istitle()))
    names = sum(shapes.is_name(part, 8) and shapes.randomness(part) < 3 for part in cased)
    if names >= 2 or (names and run[0] in "/~") or re.match(r"\.[a-z]{2,5}\b", text[end : end + 7]):
        return  # a path or a file name
    context = _context(text, start)
    is_alphabet = not context and run.upper().lstrip("0123456789").startswith("ABCDEFGH")
    if context == "harmless" or is_alphabet:
        return
    label, _, body = run.rpartition("_")  # `acme_sk_` makes up for a body that looks less random
    is_labelled = label.rpartition("_")[2] in _KEY_LABELS and body[19:] and not shapes.is_hex(body)
    if len(run) >= 20 - 4 * (context == "credential") and (is_labelled or shapes.is_random(run)):
        # A second `_`, as in `tr_prod_...`, names an environment, as keys do.
        is_id = prefix in _OBJECT_IDS and len(run) < 40 and run.count("_") <= 1
        if context == "credential" or not (is_id or re.fullmatch(_PUBLIC_ID, run)):
            parts = re.search(r"(?:[\w-]{2,15}\.){1,4}$", text[max(0, start - 64) : start])
            dotted = parts[0] if parts and not shapes.is_name(parts[0]) else ""
            yield start - len(dotted), end, TOKEN
    elif hexes := re.search(_HEX_BODY, run):
        lead = run[: hexes.start()].lower()
        if hexes[0].isdigit() or len(set(hexes[0])) < 6 or (lead == "0x" and not context):
            return
        named = "/" in lead or prefix.lower() in _OBJECT_IDS
        named = named or not _HARMLESS.isdisjoint(re.findall("[a-z]+", lead))
        coined = "_" in lead or len(lead) < 6 or prefix.isupper() or shapes.randomness(lead) > 3
        coined = coined or any(word in lead for word in ("key", "secret", "token"))
        branded = bool(lead) and coined and not named
        odd = not lead and len(hexes[0]) not in _DIGEST_LENGTHS
        if branded or odd or (context == "credential" and len(hexes[0]) != 40):
            yield start, end, TOKEN


def _context(text: str, start: int) -> str:
    """What the nearest telling word before `start` calls the value: harmless or a credential."""
    lead = text[max(0, start - 80) : start]
    if lead.rstrip("\"' ,:/").endswith(("TOKEN]", "KEY]")):  # the other half of a pair
        return "credential"
    if lead.endswith(";base64,") and "data:image/" in lead:
        return "harmless"
    lead = re.sub(r"\[REDACTED[A-Z-]*\]", " ", lead)
    words = shapes.name_words(lead)[-8:]
    for distance, word in enumerate(reversed(words)):
        previous = words[-distance - 2 :][0]
        if word in _CREDENTIAL or (word == "hash" and previous in ("password", "nt", "ntlm")):
            plain = word.startswith("key") and previous in PLAIN_KEYS
            paging = word == "token" and previous in ("page", "continuation")
            return "harmless" if plain or paging else "credential"
        if word in _HARMLESS or (word in ("rsa", "ed") and "ssh" in words):
            near = distance == 0 or (distance == 1 and words[-1] in ("is", "was", "of", "to"))
            return "harmless" if near else ""
    return ""
