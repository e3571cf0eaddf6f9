"""What one value looks like: random, a password, a placeholder for one, or ordinary language."""

import re

# For each letter, the letters that commonly follow it in English and in identifiers.
_FOLLOWERS = (
    "a:bcdfgiklmnprstuvwxy b:aeilorsuy c:acehiklorstuy d:abdeilorsuy e:abcdefgilmnpqrstvwxy "
    "f:aefilortuy g:aeghilnorsu h:aeimortuy i:abcdefglmnoprstvxz j:aeosu k:aeis l:adeilopstuy "
    "m:abeilmopsu n:acdefgiklnopstuvy o:abcdefgiklmnoprstuvwx p:aehiloprstuy q:lu "
    "r:acdegiklmnoprstuvy s:acehiklmopqstuwy t:acehilmoprstuwy u:abcdefgilmnprst v:aeio "
    "w:aehinors x:aceipt y:elmnpst z:aeio"
)
_FOLLOWING = {row[0]: row[2:] for row in _FOLLOWERS.split()}
_HEX = frozenset("0123456789abcdefABCDEF")
_TO_SPACES = str.maketrans("-_./+=~", " " * 7)

# Words that follow "the password is" or "token:" in a sentence about credentials.
ORDINARY = frozenset(
    """a about absent after again all also always an and any are as at auth auto bad basic be
    bearer because before blank bool boolean both built but by bytes can case correct data default
    do does each either else empty env error every false field file fine first for from good gone
    has have here hidden how if in include inherit input instead int integer into invalid is it its
    just keep kept key known last later left let long lost mandatory may missing must never new next
    nil no none not now null number of off often ok old omit on once one optional or other our out
    over part pass password per present private public put read reset run safe same secret see sent
    set short should shown since so stale still str string strong text that the their then there
    this to token too true type undefined unique unknown unless unset until up use valid value via
    weak what when where which while will with within without write written wrong yes you your
    same-origin case-sensitive secure insecure visible available await yield lambda function
    incorrect different identical insufficient necessary random simple complex constant static
    plaintext cleartext common global local temporary permanent obsolete unsafe separate
    raise return try""".split()
)
# A value with one of these among its words is a name in code, such as `access_token`.
NAME_WORDS = frozenset("token secret password pass key id name file path auth".split())
_PLACEHOLDER = (
    # A variable of a shell, of SQL or of a template.
    r"\$(?:[{(].*|[A-Z_][A-Z0-9_]*|[a-z_]+|env:\w+|\d)|%\w+%|%\(?\w*\)?s|[:@][a-z_]+|!\w{1,6}"
    r"|[#%]?\{(?:.*\}|[a-z][A-Za-z_]*)|<(?:.*>|[%?].*)"
    # A mask, or words that ask for the value.
    r"|[*•.…#_?-]+|[xX]{3}[xX-]*|[\w-]{1,12}[-_](?:\.\.\.|…|[xX*]{3,})"
    r"|(?i:[\[(](?:redacted|masked|filtered|hidden|sensitive|omitted|known|empty|unset)[-a-z ]*"
    r"(?:[\])](?![-_/.+]*[^\W_]).*)?|(?:your|insert|replace|placeholder)[-_a-z]*|[-_a-z]*[-_]here|redacted|todo|tbd)"
    # Code: a call, an index or a type, a cmdlet, or a member of where programs keep settings.
    r"|[A-Za-z_](?:[A-Za-z_.:]|\d\d?[a-z]{3})*"
    r"(?:\((?:.*\)|[\"'].*|&?[a-z_]{3,}(?:\(.*)?)?|\[[\"':].*|[<\[][A-Za-z_<>\[\]&]+[>\]])"
    r"|Sec(?:ret|ure)[A-Z][a-z]+|(?:Read|Get|New|ConvertTo)-(?:[A-Z][a-z]+)+"
    r"|(?:os|process|env|ENV|import|System|secrets|settings|config|var|vars|local|self|this|args"
    r"|req|request|data|module|cfg|conf|ctx|credentials)[.\[].*"
    r"|[a-z]+_[a-z_]+(?:\.[a-z_]+)+|[A-Za-z_.]+\.(?:\w*(?i:password|secret|token|key)|[A-Z]+(?:_[A-Z]+)+)"
    # Where the value is kept.
    r"|(?:op|vault|file|env|arn|ref\+\w+):\S+|(?:~|\.\.?|/[a-z]+)/[\w./-]+"
)
# Class names, cipher names and hex literals are made of these, and would score as random.
_NOT_RANDOM = (
    r"PBKDF2|PKCS\d\d?|MGF1|OAEP|ECD(?:SA|HE?)|Hmac|HMAC|X509|OAuth2?|UTF(?:8|16)"
    r"|\b0x[\dA-Fa-f]{4,16}[UL]{0,3}\b|(?:SHA|Sha|AES|Aes|RSA|Rsa)(?:128|224|256|384|512|2048|4096)|SHA1|(?:Ed|X)25519"
)
_TECHNICAL = (  # an algorithm, a standard or a version: `sha256`, `tls1.3`, `v2.1-rc`
    r"(?i:(?:sha|md|aes|rsa|utf|base|argon|pbkdf|pkcs|oauth|ipv|tls|ssl|http|x|hs|rs|es|ps|ed|ec|p"
    r"|secp|curve|chacha|blake|iso|rfc|cve|fido|int|uint|float|uuid|saml|fips|[a-z]{1,2})"
    r"[-#/v.]?\d[\d.]{0,6}[a-z]{0,3}\d?(?:[-_/]\w+)*|v?\d[\d.,:/_-]*-?[a-z%]{0,10})"
)


def name_words(text: str) -> list[str]:
    """The words of `clientSecret` or `DB_PASSWORD`, in lower case."""
    return " ".join(re.findall(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+", text)).lower().split()


def is_hex(text: str) -> bool:
    return _HEX.issuperset(text)


def has_both_cases(text: str) -> bool:
    return text != text.lower() and text != text.upper()


def is_made_up(word: str) -> bool:
    """Tell whether `word` is spelled like `Blue_Fern`, as no word is, and few names in code."""
    is_joined = "_" in word.strip("_") and word.replace("_", "").isalnum() and has_both_cases(word)
    return is_joined and NAME_WORDS.isdisjoint(name_words(word))


def is_name(text: str, shortest_key: int = 10) -> bool:
    """Tell whether `text` is made of words and small numbers, as `docs/PostToolUse-v2.md` is.

    A part with digits counts as a word if it is shorter than `shortest_key`.
    """
    needs_weighing = False  # `randomness` is slow, and plain words do without it
    for word in text.translate(_TO_SPACES).split():
        if word.isalpha() and word[1:].islower() and len(word) < shortest_key + 6:
            continue
        is_word = word.isalpha() and len(set(word)) > 4 and not (len(word) > 13 and word.isupper())
        is_label = word.strip("0123456789").isalpha() or word.lower() == word  # `OAuth2`, `k8s`
        if not (is_word or (is_label and word.isalnum() and len(word) < shortest_key)):
            return False
        if len(word) >= 3 and not word.isdigit():
            needs_weighing = True
    return not needs_weighing or randomness(text) < 2.5


def is_uuid(text: str) -> bool:
    parts = text.split("-")
    return list(map(len, parts)) == [8, 4, 4, 4, 12] and is_hex("".join(parts))


def randomness(text: str) -> float:
    """The evidence that some stretch of `text` was drawn at random rather than named.

    Each pair of neighbours votes: names keep their case and use common letter pairs.
    The result is the best sum over any stretch, so a wordy prefix hides nothing.
    """
    best = total = 0.0
    seen = set()
    for left, right in zip(text, text[1:]):
        if left + right in seen:  # `xxxx` and `abab` are no evidence
            total -= 0.2
        elif left.isalpha() and right.isalpha():
            if left.islower() and right.isupper():
                total += 1.0
            elif right.lower() in _FOLLOWING.get(left.lower(), ""):
                total -= 0.9 if left.islower() else 0.4
            else:
                total += 1.2
        elif left.isdigit() and right.isdigit():
            total -= 0.2
        elif left.isalnum() and right.isalnum():
            total += 0.9
        else:
            total -= 0.7
        seen.add(left + right)
        if total < 0:
            total = 0.0
        elif total > best:
            best = total
    return best


def is_random(text: str) -> bool:
    """Tell whether `text` is random beyond doubt. Hex is left to its context."""
    pieces = re.split(r"([-_/+=.~])", re.sub(_NOT_RANDOM, "-", text))
    rest = "".join("-" if len(piece) > 3 and is_hex(piece) else piece for piece in pieces)
    longest = max(map(len, rest.translate(_TO_SPACES).split(" ")))
    in_words = sum(map(len, re.findall(r"[A-Z]?[a-z]{4,}|[A-Z][a-z]{3}", rest)))
    if longest < 10:  # short pieces look random by chance
        return randomness(rest) >= 11
    return randomness(rest) >= (5 if longest >= 20 and 2 * in_words <= len(rest) else 8)


def is_placeholder(value: str) -> bool:
    """Tell whether `value` names or masks a secret instead of being one."""
    return re.fullmatch(_PLACEHOLDER, value) is not None


def is_ordinary(word: str) -> bool:
    """Tell whether `word` reads as part of the sentence, or as a keyword."""
    lower = word.lower()
    endings = ("ed", "ing", "ly", "able", "ible", "ive", "tion", "ment", "ous")
    is_inflected = lower.replace("-", "").isalpha() and lower.endswith(endings)
    is_known = lower in ORDINARY or (word.isalpha() and "PASSWORD" in word)  # or a variable
    return is_known or (is_inflected and word.count("-") < 3 and randomness(word) < 3)


def is_password_like(word: str) -> bool:
    """Tell whether `word` mixes characters in a way that words, names and versions do not."""
    if len(word) < 6 or not word.isascii() or "REDACTED" in word or "://" in word:
        return False
    if (
        word.lower().startswith(("sha256:", "sha512:"))
        or not _is_mixed(word)
        or is_placeholder(word)
    ):
        return False
    return not (len(word) < 20 and re.fullmatch(_TECHNICAL, word) and randomness(word) < 3)


def _is_mixed(word: str) -> bool:
    """Tell whether `word` mixes letters with digits or symbols, or is a jumble of letters."""
    if word.isalpha():
        is_word = (len(word) < 12 and word[1:].islower()) or "PASSWORD" in word
        return not is_word and randomness(word) >= 5
    has_letters, has_digits = any(map(str.isalpha, word)), any(map(str.isdigit, word))
    if has_letters and set(word).isdisjoint("/=(") and re.search(r"\w[!#%*^+$&?@~]+\w", word):
        return has_digits or word != word.lower()
    user, _, password = word.partition(":")
    if password and user.isalpha() and ":" not in password:
        return is_password_like(password) and not is_hex(password)
    if set(word).isdisjoint("-_./:=("):
        return has_letters and (has_digits or randomness(word) >= 5)
    if set(word).isdisjoint("./:=("):  # one piece may have the capital and digit that rules ask for
        pieces = word.replace("-", "_").split("_")
        if any(
            is_password_like(piece)
            for piece in pieces
            if not (piece.isalpha() or piece.islower() or piece.isupper())
        ):
            return True
    score = randomness(word)
    is_long_jumble = len(word) >= 16 and score >= 6 and not is_uuid(word)
    return is_long_jumble or (score >= 3 and is_random(word))
