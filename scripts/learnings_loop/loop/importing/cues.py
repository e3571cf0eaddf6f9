"""What a label, a heading or a line says about the text that it stands with.

The words here are English. In other languages the reader goes by what repeats.
"""

from __future__ import annotations

import re
from functools import lru_cache

from ...storage import sections

ADVICE, SUMMARY, STORY, DATE, METADATA = "advice", "summary", "story", "date", "metadata"
CONTENT, STAMPS = (ADVICE, SUMMARY, STORY), (DATE, METADATA)
LONGEST_HEADING = 300  # characters; it is repeated in each lesson below it
_ROLES = {
    ADVICE: "rule|lesson|learning|takeaway|insight|principle|guideline|guidance|do|instead"
    "|do instead|what to do|what to do instead|how to avoid|how to prevent|next time|prevention"
    "|fix|solution|action|resolution|workaround|correction|correct|right|approach|recommendation"
    "|decision|lesson learned|rule going forward|what i learned|how to apply|guardrail|mitigation",
    SUMMARY: "summary|title|tl dr|tldr|description",
    STORY: "mistake|problem|issue|error|bug|symptom|symptoms|cause|why|reason|context|situation"
    "|observation|vulnerability|what happened|what went wrong|what|trigger|pattern|anti pattern"
    "|wrong|bad|good|don t|details|detail|impact|evidence|example|examples|verification|result"
    "|outcome|failure|failure mode|finding|discovery|background|incident|rationale|before|after"
    "|why it matters|why this matters|why this works|what didn t work|when to apply|investigation"
    "|detection|detection signal|scenario|consequence|challenge|gotcha|note|applies to",
    DATE: "date|logged|added|created|recorded|learned|discovered|when|datum|data|fecha|日期",
    METADATA: "metadata|priority|status|statuses|area|areas|category|categories|tags|source|scope"
    "|severity|confidence|type|id|no|author|file|files|related|related files|see also|references"
    "|format|purpose|started|updated|last updated|version|project|session|owner",
}
_ROLE_OF = {name: role for role, names in _ROLES.items() for name in names.split("|")}
_QUALIFIERS = re.compile(
    r"^(?:(?:the|my|key|root|suggested|correct|user|new|prevent\w+(?= rule)|working) )+"
    r"| (?:steps|analysis|strategies|applied|statement|message)$"
)
_GENERIC = frozenset(
    "lesson lessons learned learnt learning learnings log logs journal notes memory index napkin "
    "entries records record project agent agents claude my our the and of s session sessions "
    "active recent current general other misc key progress runbook md txt for future iterations "
    "error errors rules".split()
)
_SECTIONS = (
    (sections.QUESTIONS, "questions?|unresolved|unknowns"),
    (
        sections.MISTAKES,
        "mistakes?|pitfalls?|gotchas?|corrections|anti ?patterns?|failures|failed|never|avoid"
        "|^errors(?: log)?$|(?:don t|doesn t|didn t|not) (?:work|to do|do)|don ?ts?|went wrong"
        "|dead ends|traps|^(?:wrong|bad|incorrect)",
    ),
    (sections.PATTERNS, "patterns|work(?:s|ed)|went well|best practices|successes|wins"),
    (sections.KNOWLEDGE, "domain|knowledge|facts"),
)
_FILLER = frozenset("what that has have to do common known open these things patterns".split())
_ENTRY = r"(?:an? |the |each )?(?:new )?(?:entry|entries|lessons?|learnings?|records?|log|file|it)"
_ABOUT_THE_FILE = re.compile(
    rf"(?:{_ENTRY} )?(?:format|template)(?: (?:for|of) {_ENTRY})?"
    rf"|(?:how|when) to (?:use|add|write|update|log|record|read)(?: (?:this.*|{_ENTRY}))?"
    rf"|adding {_ENTRY}|how (?:it|this|this file) works|(?:table of )?contents|toc|legend|purpose"
    r"|change ?log"
    rf"|about(?: this .*)?|usage|instructions|categories|examples?(?: {_ENTRY}| format)?"
    r"|(?:curation|maintenance|promotion|logging) (?:rules|criteria)|filter override|statistics"
    r"|(?:status|priority|category|severity|field) (?:definitions|legend|values)"
    r"|(?:entry|metadata|\w+ extraction) fields"
)
_SELF_REFERENCE = re.compile(
    r"\b(?:this (?:file|document|log|journal|page)|lessons?|learnings?|entry|entries"
    r"|corrections?|mistakes|captured?|append|session start|start of (?:a|each|every) session)\b"
)
_PLACEHOLDER = re.compile(
    r"(?:none|nothing|empty|n a|tbd|todo)(?: \w+)?(?: yet| so far)?|(?:no|none|nothing) .{0,40}yet"
    r"(?: .{0,80})?|to be (?:filled|added|populated|updated).{0,60}|(?:last )?updated \d[\d ]*"
    r"|(?:add|append|record) (?:\w+ ){0,3}(?:lessons|learnings|entries|notes) .{0,60}"
    r"|.{0,40}(?:will be (?:added|recorded|logged|captured|appended)|will appear|go)"
    r" (?:here|below).{0,60}"
)
_UNFILLED = re.compile(r"\W*(?:[A-Z]+-)?(?:YYYY-?MM-?DD|(?<=[\[<{])(?i:date)[\]>}])")
_SERIAL = re.compile(
    r"\W*(?:(?:[A-Z]{1,8}[-_]?\d+(?:-\w+)*(?=[\]:.*]| [-–—]|$)|[A-Z]{1,8}-\d+(?:-\w+)*)"
    r"|(?i:lesson|learning|rule|mistake|pattern|entry|issue|bug|error|gotcha|problem|incident)"
    r"(?: ?#?\d+| ?:))"
)
_CLAIMS = frozenset(
    "always never must should don dont not use avoid prefer is are does doesn can cannot needs "
    "need requires require before when".split()
)
_LABEL = re.compile(
    r"[^\w*`\[(\"']{0,4}(?:(\*\*|__|\*|_)([^*:：]{1,48}?)(?:[:：]\1|\1 ?[:：])"
    r"|([^\W\d_][\w '’/-]{0,30}?)(?::(?=\s|$)|：))\s*"
)


def words(text: str) -> str:
    """Lower-case words with one space between them, and nothing else."""
    return " ".join(re.findall(r"[^\W_]+", text.lower()))


@lru_cache(maxsize=256)
def label(text: str) -> tuple[str, str]:
    """The words of the label in `**Label:** value` or `Label: value`, and the value."""
    if found := _LABEL.match(text):
        return words(found[2] or found[3]), text[found.end() :]
    return (words(text), "") if is_bold(text) and role(words(text)) else ("", text)


def role(name: str) -> str:
    """What a field of this name holds, if it is a name that people commonly use."""
    return _ROLE_OF.get(name) or _ROLE_OF.get(_QUALIFIERS.sub("", name), "")


def rank(name: str) -> int:
    """Orders fields by how well each stands for its lesson, best first."""
    order = (*_ROLES[SUMMARY].split("|"), *_ROLES[ADVICE].split("|"))
    name = name if name in _ROLE_OF else _QUALIFIERS.sub("", name)
    return order.index(name) if name in order else len(order)


def is_bold(text: str) -> bool:
    return bool(re.fullmatch(r"\*\*[^*]+\*\*:?(?: ?\([^()]*\))?", text))


def is_generic(title: str) -> bool:
    """Tell whether a heading says no more than "lessons"."""
    return all(word in _GENERIC or word.isdigit() for word in words(title).split())


def names_collection(title: str) -> bool:
    pattern = r"\b(?:lessons|learnings|journal|napkin|memory|progress|errors|mistakes|gotchas|log)"
    ending = pattern + r"(?: (?:learned|learnt|log|index))?$"
    halves = re.split(r" [-–—|] |: ", title)
    return is_generic(title) or any(re.search(ending, words(half)) for half in halves)


def section(title: str) -> tuple[str | None, bool]:
    """The section that a heading chooses, and whether that is all that it says."""
    if (exact := sections.of_heading(title)) in sections.ALL:
        return exact, True
    key = words(title)
    for name, pattern in _SECTIONS if key.count(" ") < 6 else ():
        if re.search(rf"\b(?:{pattern})\b", key):
            rest = re.sub(rf"\b(?:{pattern})\b", "", key).split()
            return name, all(word in _FILLER or word in _GENERIC for word in rest)
    return None, False


def reverses(title: str) -> bool:
    """Tell whether the items under a heading mean the opposite without it."""
    negation = r"\b(?:never|avoid|not|don ?ts?|doesn t|didn t|anti ?patterns?|failed|dead ends)\b"
    negation += r"|^(?:wrong|bad|incorrect)\b"
    return not sections.of_heading(title) and bool(re.search(negation, words(title)))


def is_about_the_file(title: str) -> bool:
    return bool(_ABOUT_THE_FILE.fullmatch(words(title[:200].partition("(")[0])))


def is_sample(title: str) -> bool:
    """Tell whether a heading in a file's instructions only stands for a title."""
    return bool(re.search(r"\b(?:title|name|description|topic|category|example)\b", words(title)))


def speaks_of_lessons(text: str) -> bool:
    return bool(_SELF_REFERENCE.search(words(text)))


def is_placeholder(text: str) -> bool:
    bare = text.strip("*_ .>")
    bracketed = re.fullmatch(r"\([^()]*\)|\[[^\[\]]*\]|<[^<>]*>|\{+[^{}]*\}+", bare)
    if bracketed and "REDACTED" not in bare:
        return True
    return not words(text) or says_nothing_yet(text)


def says_nothing_yet(text: str) -> bool:
    return bool(_PLACEHOLDER.fullmatch(words(text[:300])))


def is_unfilled(text: str) -> bool:
    """Tell whether a line opens with the blank where a date will go."""
    return bool(_UNFILLED.match(text[:80]))


def serial(title: str) -> str:
    """The id or the word such as `Lesson 3` that opens a heading."""
    found = _SERIAL.match(title[:80])
    return found[0] if found else ""


def is_claim(title: str) -> bool:
    """Tell whether a heading says something, where a topic's only names something."""
    if section(title)[1] or is_generic(title) or title.endswith(":"):
        return False
    said = re.sub(r"\([^()]*\)", "", title)
    tokens = [word for word in said.split() if words(word) and word.lower() != "and"]
    wide = sum(c >= "\u2e80" and c.isalpha() for c in said)
    size = len(tokens) + wide // 3
    return size > 4 or (size > 2 and not _CLAIMS.isdisjoint(words(said).split()))


def is_name(title: str) -> bool:
    """Tell whether a heading, however long, is capitalised like a name and has no verb."""
    is_capitalised = all(word[0].isupper() for word in title.split() if len(word) > 4)
    return title.isascii() and is_capitalised and _CLAIMS.isdisjoint(words(title).split())


def advises(text: str) -> bool:
    return bool(
        re.search(r"\b(?:always|never|must|don t|do not|use|prefer|instead)\b", words(text))
    )


def lists_lessons(name: str) -> bool:
    """Tell whether a label in a log of work opens what was learned from it."""
    pattern = r"(?:\w+ ){0,2}(?:learnings|lessons|takeaways|gotchas|learned|discovered)\b.{0,80}"
    return bool(re.fullmatch(pattern, name))


def reports_work(name: str) -> bool:
    pattern = (
        r"files (?:changed|modified|created)|implemented|was done|completed|for future|changes"
    )
    return bool(re.search(pattern, name))
