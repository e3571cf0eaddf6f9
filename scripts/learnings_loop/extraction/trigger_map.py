"""A skill's `triggers`, and whether a prompt fires them.

A map is matched as roo-extensions does: keywords by substring, then exact words, then
patterns. A list or comma text is matched as Oh-My-Link does, on word boundaries.
"""

from __future__ import annotations

import re
from typing import NamedTuple

from ..skills.frontmatter import Value, strings

_LONGEST_PROMPT = 2000


class Triggers(NamedTuple):
    keywords: tuple[str, ...] = ()
    exact: tuple[str, ...] = ()
    patterns: tuple[str, ...] = ()
    whole_words: bool = False

    @property
    def every(self) -> tuple[str, ...]:
        return self.keywords + self.exact + self.patterns

    def match(self, prompt: str) -> bool:
        """Tell whether `prompt` fires a trigger. Case is ignored and accents matter."""
        text = prompt[:_LONGEST_PROMPT].lower()
        words = {re.sub(r"\W", "", word) for word in text.split()}
        return not text.startswith("/") and (
            any(self.contains(text, keyword.lower()) for keyword in self.keywords)
            or any(word.lower() in (text if " " in word else words) for word in self.exact)
            or any(_search(pattern, text) for pattern in self.patterns)
        )

    def contains(self, text: str, phrase: str) -> bool:
        if self.whole_words and phrase in text:
            return re.search(rf"(?<!\w){re.escape(phrase)}(?!\w)", text) is not None
        return phrase in text


def read_triggers(value: Value | None) -> Triggers:
    if not isinstance(value, dict):
        return Triggers(tuple(strings(value)), whole_words=value is not None)
    patterns = value.get("patterns")
    return Triggers(
        tuple(strings(value.get("keywords"))),
        tuple(strings(value.get("exact"))),
        tuple(strings([patterns] if isinstance(patterns, str) else patterns)),
    )


def _search(pattern: str, text: str) -> bool:
    """An invalid pattern matches nothing, as in roo-extensions."""
    pattern = re.sub(r"\(\?<(?=\w)", "(?P<", pattern)  # .NET names a group without the `P`
    try:
        return re.search(pattern, text, re.IGNORECASE) is not None
    except (re.error, OverflowError, RecursionError):
        return False
