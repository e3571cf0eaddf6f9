"""The English labels and headings that decide how a lesson is worded, never what is one.

A lesson is known again by its wording. Change a list, and the next import adds it a second time.
"""

import re

from ...storage import sections

# Common fields, with a dash for a space. These can stand for their lesson, the best first.
LEADING = """summary title tl-dr tldr description rule lesson learning takeaway insight principle
    guideline guidance do instead do-instead what-to-do what-to-do-instead how-to-avoid
    how-to-prevent next-time prevention fix solution action resolution workaround correction correct
    right approach recommendation decision lesson-learned rule-going-forward what-i-learned
    how-to-apply guardrail mitigation""".split()
DATES = "date logged added created recorded learned discovered when datum data fecha 日期".split()
_ABOUT = """metadata priority status statuses area areas category categories tags source scope
    severity confidence type id no author file files related related-files see-also references
    format purpose started updated last-updated version project session owner""".split()
METADATA = DATES + _ABOUT
_STORY = """mistake problem issue error bug symptom symptoms cause why reason context situation bad
    good observation vulnerability what-happened what-went-wrong what trigger pattern anti-pattern
    wrong don-t details detail impact evidence example examples verification result outcome failure
    failure-mode finding discovery background incident rationale before after note why-it-matters
    why-this-matters why-this-works what-didn-t-work when-to-apply investigation detection
    detection-signal scenario consequence challenge gotcha applies-to""".split()
_FIELDS = {name.replace("-", " "): name for name in LEADING + METADATA + _STORY}
_QUALIFIERS = re.compile(
    r"^(?:(?:the|my|key|root|suggested|correct|user|new|prevent\w+(?= rule)|working) )+"
    r"| (?:steps|analysis|strategies|applied|statement|message)$"
)
_LABEL = re.compile(
    r"[^\w*`\[(\"']{0,4}(?:(\*\*|__|\*|_)([^*:：]{1,48}?)(?:[:：]\1|\1 ?[:：])"
    r"|([^\W\d_][\w '’/-]{0,30}?)(?::(?=\s|$)|：))\s*"
)
_SERIAL = re.compile(
    r"^\W*(?:(?:[A-Z]{1,8}[-_]?\d+(?:-\w+)*(?=[\]:.*]| [-–—]|$)|[A-Z]{1,8}-\d+(?:-\w+)*)"
    r"|(?i:lesson|learning|rule|mistake|pattern|entry|issue|bug|error|gotcha|problem|incident)"
    r"(?: ?#?\d+| ?:))"
)
_VERB = r"\b(?:always|never|must|should|dont?|not|use|avoid|prefer|is|are|doesn?|can|cannot|needs?"
_VERB += r"|requires?|before|when)\b"
_GENERIC = """lesson lessons learned learnt learning learnings log logs journal notes memory index
    napkin entries records record project agent agents claude my our the and of s session sessions
    active recent current general other misc key progress runbook md txt for future iterations error
    errors rules""".split()
_FILLER = "what that has have to do common known open these things patterns".split()
_SECTIONS = {
    sections.QUESTIONS: "questions?|unresolved|unknowns",
    sections.MISTAKES: "mistakes?|pitfalls?|gotchas?|corrections|anti ?patterns?|failures|failed"
    "|never|avoid|^errors(?: log)?$|(?:don t|doesn t|didn t|not) (?:work|to do|do)|don ?ts?"
    "|went wrong|dead ends|traps|^(?:wrong|bad|incorrect)",
    sections.PATTERNS: "patterns|work(?:s|ed)|went well|best practices|successes|wins",
    sections.KNOWLEDGE: "domain|knowledge|facts",
}


def words(text: str) -> list[str]:
    return re.findall(r"[^\W_]+", text.lower())


def phrase(text: str) -> str:
    return " ".join(words(text))


def is_bold(text: str) -> bool:
    return bool(re.fullmatch(r"\*\*[^*]+\*\*:?(?: ?\([^()]*\))?", text))


def is_long(title: str) -> bool:
    """Tell whether a title has over three words, as a sentence does. Two CJK signs are a word."""
    return len(words(title)) + sum(sign >= "\u2e80" for sign in title) // 2 > 3


def label(text: str) -> tuple[str, str]:
    """The label of `**Label:** value` or `Label: value` in lower case, or "", and the value."""
    if found := _LABEL.match(text):
        return phrase(found[2] or found[3]), text[found.end() :]
    name = phrase(text) if is_bold(text) else ""
    return (name, "") if name in _FIELDS or _QUALIFIERS.sub("", name) in _FIELDS else ("", text)


def field(text: str) -> str:
    """The common field that opens `text`, or "". For `Root cause: …` it is `cause`."""
    name = label(text)[0]
    return _FIELDS.get(name) or _FIELDS.get(_QUALIFIERS.sub("", name), "")


def is_generic(title: str) -> bool:
    """Tell whether a heading says no more than "lessons"."""
    return all(word in _GENERIC or word.isdigit() for word in words(title))


def names_file(title: str, file_name: str) -> bool:
    """Tell whether a file's title, like "Billing: lessons learned", says nothing of one lesson."""
    ending = r"\b(?:lessons|learnings|journal|napkin|memory|progress|errors|mistakes|gotchas|log)"
    ending += r"(?: (?:learned|learnt|log|index))?$"
    is_name = any(re.search(ending, phrase(half)) for half in re.split(r" [-–—|] |: ", title))
    is_name = is_name or is_generic(title) or is_generic(file_name)
    return is_name and not (reverses(title) or section(title)[0])


def is_tag(title: str) -> bool:
    """Tell whether a title is only an id or a keyword, such as `[LRN-001] correction`."""
    said = _SERIAL.sub("", title).strip(" ]:.-–—")
    length = len([word for word in re.sub(r"\([^()]*\)| and ", " ", said).split() if words(word)])
    is_sentence = length > 4 or (length > 2 and re.search(_VERB, phrase(said)))
    return not words(said) or (said[0].islower() and not is_sentence)


def section(title: str) -> tuple[str, bool]:
    """The section that a heading chooses or "", and whether that is all that it says."""
    if (exact := sections.of_heading(title)) and exact != sections.FILTER:
        return exact, True
    for name, pattern in _SECTIONS.items():
        rest, found = re.subn(rf"\b(?:{pattern})\b", "", phrase(title))
        if found and len(words(title)) < 7:
            return name, all(word in _FILLER or word in _GENERIC for word in rest.split())
    return "", False


def reverses(title: str) -> bool:
    """Tell whether the items under a heading mean the opposite without it."""
    negation = r"\b(?:never|avoid|not|don ?ts?|doesn t|didn t|anti ?patterns?|failed|dead ends)\b"
    negation += r"|^(?:wrong|bad|incorrect)\b"
    return not sections.of_heading(title) and bool(re.search(negation, phrase(title)))
