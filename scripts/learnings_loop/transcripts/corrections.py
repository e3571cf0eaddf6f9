"""Is this prompt a person putting the agent right?"""

import re

from .events import CORRECTION, PROMPT, Event

_READ = 400  # a correction opens with one; further down is usually pasted text
_POLITE = re.compile(
    r"no[,.!]? (?:thanks|thank you|problem|worries|need|rush)|no,? (?:that's|that is|it's|all) "
    r"(?:all|it|fine|good|great|ok|okay|perfect|enough)\b|non,? merci|never ?mind"
    r"|(?:don't|do not) (?:worry|forget|hesitate|know)|actually,? (?:that's|it's"
    r"|this is) (?:fine|great|good|perfect)"
)
_OUTRIGHT = re.compile(
    r"^(?:(?:no+|nope|non|nein) ?(?:[,.!:;—–]|- )|no+ (?:use|don't|do not|not|that's"
    r"|you|i said|i meant|it should)\b"
    r"|(?:wrong|incorrect)[,.!:]|wrong \w+[,.!:]|not (?:that|like that|what i|quite)\b"
    r"|pas comme ça|不对|不是|错了|違う|違います|아니)"
    r"|\b(?:that's|that is|this is|that was|it's|you're) (?:still )?(?:wrong|incorrect"
    r"|not (?:right|correct|what i|how))"
    r"|\bi (?:already )?(?:told you|said (?:to|not|use|no)|meant\b"
    r"|asked (?:you )?(?:for|to|not)|didn't ask)"
    r"|\byou (?:forgot|missed|broke|ignored|misunderstood|should have|shouldn't have"
    r"|were supposed|used the wrong)"
    r"|\bc'est faux|\bce n'est pas (?:ça|ce que|correct)|\bje t'ai dit|\btu as oublié"
)
# These are corrections only as an answer to something that the agent did.
_IN_REPLY = re.compile(
    r"^(?:(?:please|wait|hmm|ok|oh|but)[,.!]? )*(?:actually\b|don't\b|do not\b|never\b"
    r"|stop(?:[,.!]|$| \w+ing\b)"
    r"|undo\b|revert that|why did you|instead\b|en fait\b|arrête\b|utilise plutôt)"
    r"|^[^.?!]{0,80} instead[.!]?$"
    r"|^use \S+(?: \S+)?,? (?:not|instead of|rather than) "
)


def classify(text: str, *, in_reply: bool) -> Event:
    opening = " ".join(text[:_READ].partition("```")[0].lower().replace("’", "'").split())
    corrects = _OUTRIGHT.search(opening) or (in_reply and _IN_REPLY.search(opening))
    return Event(CORRECTION if corrects and not _POLITE.match(opening) else PROMPT, text)
