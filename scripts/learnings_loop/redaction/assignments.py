"""Values given to a credential's name: `NAME=value`, `name: value` and `--name value`."""

import re
from collections.abc import Iterator

from ..base.records import NamedTuple
from . import cues, shapes
from .spans import SECRET, Span
from .values import Value, value_at
from .wrapping import VALUE_BELOW

_SECRET_KEYS = frozenset(  # before "key", these make it a credential
    """api secret private access signing encryption master license licence account auth client app
    shared preshared subscription admin service deploy session crypto hmac jwt webhook consumer
    application storage root write functions""".split()
)
_HARMLESS_PREFIXES = frozenset(  # as in `eos_token` and `show_password`
    "pad eos bos unk sep cls mask stop start end next page continuation cancellation per design "
    "unexpected max min num first last special has is show require allow use skip no ask "
    "update change force hide prompt remember expire existing pull".split()
)
_SUFFIXES = frozenset(
    "prod production dev staging stage test live old new value base b hex data hash plain raw str "
    "string v primary secondary backup".split()
)
_KEYWORDS = shapes.ORDINARY - {"password", "secret", "pass"} | {"required", "disabled"}
_FLAG_NOUNS = ("flag", "option", "argument", "switch")
_ARTICLES = ("the", "a", "any", "invalid", "unexpected")  # after one, the name is a noun
_SIGN = r":=|=>|===?|[=:：](?:\*\*?(?= ))?"  # Markdown's emphasis may close after the colon
_ASSIGNMENT = (  # a name, perhaps quoted or with a type, and then a sign or a space
    r"(?<![\w.-])([\w.-]{2,80})(?:\\?[\"'`\]*]{1,2})?"
    r"(?:: ?(?:str|string|String)(?= ?=)|: [A-Z][\w<>\[\]]{2,30}(?= = ))?"
    rf"(?:([ \t]{{0,40}}(?:{_SIGN})[ \t]{{0,40}})|[ \t]{{1,40}})"
)
_NEXT_FIELD = r";(?:[A-Za-z]{3,30}=|(?:User|Initial|Data|Integrated)\s)"  # of a connection string
_CODE = (  # a sign, a flag or a file
    r"\W|--[a-z][a-z-]*|[\w./-]+\.(?:md|txt|json|ya?ml|toml|ini|cfg|conf|env|xml|html|css|sql|sh|py"
    r"|[jt]sx?|go|rs|rb|php|java|kt|swift|cs|cpp|[ch]|lock|pem)"
)
_GIVING_WORDS = ("set", "use", "enter", "with")  # after one, a name is given its value
_BEFORE_A_LOGIN = (  # an account, another field, or one of those words
    r"(?i)\b(?:user\w*|admin|root|account|log ?in|cred\w*|db|database|wi-?fi|ssh|smtp|vpn)\b"
    rf"|\w[:=] ?\S+ $|\b(?:{'|'.join(_GIVING_WORDS)}) $"
)
_BEFORE_A_RUN = (  # after one of these, "pass" is a verb or one run of a job
    r"(?i)\b(?:(?:test|check|spec|case|suite|build)s|all|both|that|which|they|we|to|now|still"
    r"|should|must|will|same|one|each|first|second|later|next|last|final|single) $"
)
_MENU = r"[A-Z][a-z]+(?: [A-Za-z]+){0,3} (?:-?>|[→›»]) "  # the way to a setting, not its value

# How surely a name is a credential's: `password`, `token`, `key`.
CERTAIN, LIKELY, DOUBTFUL = 3, 2, 1


class _Assignment(NamedTuple):
    before: str  # the text just before the name
    name: str
    sign: str  # "" after a flag, or after a setting's name and a space
    value: Value
    after: str  # the text just after the value

    @property
    def is_random(self) -> bool:
        return shapes.is_password_like(self.value.text) or shapes.is_uuid(self.value.text)

    @property
    def previous_word(self) -> str:
        return self.before.lower().rstrip().rpartition(" ")[2]

    @property
    def ends_a_phrase(self) -> bool:
        """Tell whether the name is the last word of some prose, as in "the same pass:"."""
        return self.sign == ":" and self.before.endswith(" ") and self.before[-2:-1].isalpha()


def find(text: str) -> Iterator[Span]:
    """The span of each secret value that `text` assigns."""
    resume = 0
    for match in re.finditer(_ASSIGNMENT, text, re.ASCII):
        name, sign = match[1], match[2] or ""
        is_setting = name[0] == "-" or "_" in name or ("Pass" in name and name != "Pass")
        if not (sign or is_setting) or match.end() < resume:
            continue
        certainty = _certainty(name)
        if not certainty or (sign and _assigns_nothing(sign, text[match.end() : match.end() + 80])):
            continue
        before = text[max(0, match.start() - 60) : match.start()]
        value = _value(text, match.end(), in_query=before.endswith(("?", "&")))
        after = text[value.end : value.end + 60]
        if len(value.text) > 200:  # never scan a long value twice
            resume = value.end
        if _is_secret(_Assignment(before, name, sign.strip(" \t*"), value, after), certainty):
            resume = value.end
            yield value.start, value.end, SECRET


def _value(text: str, start: int, *, in_query: bool) -> Value:
    """The value at `start`. In `token=bearer abc1`, that is the word after the scheme."""
    value = value_at(text, start, "[&#]" if in_query else _NEXT_FIELD)
    if value.text.lower() in ("bearer", "basic") and text.startswith(" ", value.end):
        following = value_at(text, value.end + 1)
        if len(following.text) >= 4 and not following.text.replace("-", "").isalpha():
            return following
    return value


def _words(name: str) -> list[str]:
    """The words of `name`, without an ending such as that of `DB_PASSWORD_PROD`."""
    words = shapes.name_words(name)
    while len(words) > 1 and words[-1] in _SUFFIXES:
        words.pop()
    return words


def _certainty(name: str) -> int:
    """How surely `name` names a credential; 0 if it does not."""
    previous, last = ("", "", *_words(name))[-2:]
    if previous in _HARMLESS_PREFIXES or name in ("PWD", "OLDPWD"):
        return DOUBTFUL if last in cues.PASSWORD_ENDS else 0
    if last.endswith(cues.PASSWORD_ENDS):
        return CERTAIN
    if last == "key" and previous in _SECRET_KEYS:
        return LIKELY
    if last == "key" and previous in cues.PLAIN_KEYS:
        return 0
    if last.endswith(cues.SECRET_ENDS) or last in cues.SHORT_NAMES:
        return LIKELY
    return DOUBTFUL if last in cues.DOUBTFUL_NAMES or last.endswith("auth") else 0


def _assigns_nothing(sign: str, rest: str) -> bool:
    """True of `PASSWORD= make`, of `"PASSWORD=" is`, of a URL's `://` and of `${NAME:?text}`."""
    if sign.startswith("= "):
        word = value_at(rest, 0).text
        return not (shapes.is_password_like(word) or shapes.is_made_up(word))
    closes_quote = rest[:1] in ("`", '"', "'") and rest[1:2] in " ,.;)"
    return closes_quote or (sign == ":" and rest[:1] in (":", "/", "?"))


def _is_secret(found: _Assignment, certainty: int) -> bool:
    """Judge an assigned value. The less certain its name, the more it must look like a secret."""
    name, word = found.name, found.value.text
    if not word or _points_elsewhere(found):
        return False
    if certainty == DOUBTFUL:
        return _is_doubtful_secret(found)
    if word.lower() in _KEYWORDS or (word.isupper() and "_" in word and shapes.is_name(word)):
        return False
    if name in ("Pass", "PASS") and found.sign == ":":  # most often a test's result
        return found.is_random and not shapes.is_hex(word) and not word.lower().startswith("test")
    if name.lstrip("-").lower() in cues.SHORT_NAMES and not name.isupper():
        return _is_short_name_secret(found)
    if not found.sign:
        return _is_flag_secret(found)
    if found.sign in (":", "：") and not found.value.quoted and not found.is_random:
        return _is_field(found, certainty)
    return True


def _points_elsewhere(found: _Assignment) -> bool:
    """Tell whether the value is a variable, a placeholder or a file, and not the secret itself."""
    word, is_quoted = found.value.text, found.value.quoted
    if not is_quoted and word == found.name.rpartition(".")[2]:  # `connect(password=password)`
        if found.name.startswith(("self.", "this.")) or found.before.endswith(("(", ", ")):
            return True
    if not is_quoted and found.sign.startswith("==") and not found.is_random:
        return True
    if word.endswith(("-", "_")) and found.after.startswith(("...", "…")):  # a key's prefix alone
        return True
    if found.ends_a_phrase and re.fullmatch(_CODE, word):
        return True
    return word in VALUE_BELOW or shapes.is_placeholder(word)


def _is_doubtful_secret(found: _Assignment) -> bool:
    """After a name such as `key` or `code`, the value has to look like a secret."""
    name, sign, word = found.name, found.sign, found.value.text
    if sign and name.lower().startswith("cred") and shapes.is_made_up(word):
        return True
    if name == "key" and sign and found.previous_word in ("api", "secret", *_GIVING_WORDS):
        return shapes.is_made_up(word) or shapes.is_random(word)
    if _words(name)[-1] in ("code", "seed", "license") or (name in ("key", "keys") and sign != "="):
        return bool(sign) and shapes.is_random(word)
    in_query = found.before.endswith(("?", "&"))
    is_scrambled = in_query and shapes.has_both_cases(word) and shapes.randomness(word) >= 3
    return (found.is_random or is_scrambled) and len(word) >= 8 and (bool(sign) or name[0] == "-")


def _is_short_name_secret(found: _Assignment) -> bool:
    """`pass` and `pin` are everyday words too: "tests pass: 1432", "versions to pin: `numpy`"."""
    name, word = found.name.lower(), found.value.text
    if (name, found.sign) == ("pass", ":") and (word.isdigit() or word.lower().startswith("test")):
        return found.value.quoted and not found.ends_a_phrase
    if word.isdigit() and len(word) >= 3:
        return True
    if shapes.is_made_up(word):
        return not (found.ends_a_phrase and re.search(_BEFORE_A_RUN, found.before))
    is_random = found.is_random and not shapes.is_hex(word)
    is_everyday = found.ends_a_phrase and not re.search(_BEFORE_A_LOGIN, found.before)
    if is_everyday and name in ("pass", "pin"):
        return is_random and name == "pass"  # what one pins has digits too: `urllib3`
    return is_random or (found.value.quoted and bool(found.sign))


def _is_flag_secret(found: _Assignment) -> bool:
    """Tell `--password swordfish` from "the --password flag" and `--secret id=npm`."""
    word = found.value.text
    if word.startswith(("id=", "type=", "src=", "source=")):
        return False
    if found.is_random:
        return True
    is_noun = word in _FLAG_NOUNS or (word.isalpha() and (word.endswith("s") or word.isupper()))
    is_prose = is_noun or shapes.is_ordinary(word)
    return found.name[0] == "-" and word[0] != "-" and (found.value.quoted or not is_prose)


def _is_field(found: _Assignment, certainty: int) -> bool:
    """Tell `password: swordfish` in YAML from "for the token: see the docs" in a sentence."""
    word = found.value.text
    if found.after.startswith((":", " =")):  # the next line's name, in YAML or code
        return False
    if re.match(_MENU, word + found.after):
        return False
    if shapes.is_made_up(word) or any(map(shapes.is_password_like, re.split(r"[-_.]", word))):
        return True
    is_identifier = len(_words(found.name)) > 1 or found.name.isupper()
    if shapes.is_ordinary(word) or (found.previous_word in _ARTICLES and not is_identifier):
        return False
    if is_identifier or certainty == CERTAIN or found.previous_word in _GIVING_WORDS:
        return True
    ends_clause = not found.after[:3].strip(" .`'\"}),;")
    return ends_clause or _is_joined_words(word)


def _is_joined_words(word: str) -> bool:
    """True of `blue_fern` and `BlueFern`; not of a word, nor of a name such as `access_token`."""
    parts = shapes.name_words(word)
    is_joined = len(parts) > 1 and ("_" in word or shapes.has_both_cases(word[1:]))
    return is_joined and shapes.NAME_WORDS.isdisjoint(parts)
