"""What repeats in one text, and so which of its headings are the titles of lessons."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Sequence

from . import cues, dating
from .outline import ITEM, PARAGRAPH, Block, Part

# What a heading is. A neighbour can sway the two in the middle.
TOPIC, LIKELY_TOPIC, UNCLEAR, LIKELY_LESSON, LESSON = range(-2, 3)


class Shape:
    def __init__(self, root: Part, name: str) -> None:
        parts = list(root.walk())
        first = next(iter(root.parts), root)
        # The heading that names the whole text, or the root where there is none.
        self.top = first if first.level == 1 and not is_numbered(first) else root
        self.is_collection = cues.names_collection(self.top.title) or bool(
            name and cues.is_generic(name)
        )
        self.has_headings = len(parts) > 1 + (self.top is not root)
        self._fields = _repeated([block.label for block in part.blocks] for part in parts)
        self._subheadings = _repeated([cues.words(p.title) for p in one.parts] for one in parts)
        self._weights: dict[Part, int] = {}
        self.is_log = any(
            self.has_learnings(part) and ("progress" in name.lower() or _reports_work(_names(part)))
            for part in parts
        )
        self._lean: Counter[int] = Counter()  # by level: above 0 where lessons are the rule
        for part in parts:
            is_filled = not all(cues.is_placeholder(block.whole) for block in part.body)
            if is_filled and not (self.is_subheading(part) or cues.is_about_the_file(part.title)):
                self._lean[part.level] += max(self.weigh(part), -1 if not part.parts else 0)
        self._openings = {_opening(part) for part in parts if self.weigh(part) > UNCLEAR} - {""}

    def is_field(self, block: Block) -> bool:
        return bool(cues.role(block.label)) or block.label in self._fields

    def is_subheading(self, part: Part) -> bool:
        """Tell whether a heading names a field of the lesson above it."""
        name = cues.words(part.title)
        if name in self._subheadings and not cues.section(name)[0]:
            return not part.parts and not dating.find(part.title)
        return bool(cues.role(name))

    def is_lead(self, block: Block) -> bool:
        """Tell whether a paragraph opens a lesson of its own, with a bold title or a date."""
        text = block.text
        opens = text.startswith("**") or dating.leading(text) or cues.serial(text)
        return block.kind == PARAGRAPH and bool(opens) and not self.is_field(block)

    def has_learnings(self, part: Part) -> bool:
        is_entry = part.heading is not None and part is not self.top
        return is_entry and any(map(cues.lists_lessons, _names(part)))

    def is_title(self, part: Part) -> bool:
        """Tell whether a heading is a lesson's title. In doubt, it goes with its level."""
        weight, lean = self.weigh(part), self._lean[part.level]
        if weight in (LESSON, TOPIC):
            return weight == LESSON
        if weight == LIKELY_TOPIC:
            is_alike = len(part.body) < 4 or _opening(part) in self._openings
            return lean > 0 and is_alike and not cues.section(part.title)[0]
        return lean + weight > 0 or all(block.kind == PARAGRAPH for block in part.body)

    def weigh(self, part: Part) -> int:
        if part not in self._weights:
            self._weights[part] = self._whole(part) if part is self.top else self._weigh(part)
        return self._weights[part]

    def _whole(self, part: Part) -> int:
        """A file is one lesson when it tells one story under a title of its own."""
        others = [p for p in part.parts if not self.is_subheading(p)]
        if cues.names_collection(part.title) or any(self.weigh(p) == LESSON for p in others[1:]):
            return TOPIC
        named = [cues.role(cues.words(p.title)) in cues.CONTENT for p in part.parts]
        told = [block.label for block in part.body if cues.role(block.label) in cues.CONTENT]
        is_prose = all(b.kind == PARAGRAPH and not self.is_lead(b) for b in part.body)
        if sum(named) > max(1, len(named) // 3) or len(set(told)) == len(told) > 1:
            return LESSON
        return LESSON if is_prose and not others and cues.is_claim(part.title) else TOPIC

    def _weigh(self, part: Part) -> int:
        title = dating.without(part.title, dating.find(part.title))
        is_plain = cues.is_generic(title) or cues.section(title)[1]
        named = sum(map(self.is_subheading, part.parts))
        if named * 2 > len(part.parts) or (named > 1 and not is_plain):
            return LESSON
        if cues.serial(title) and (part.body or all(self.weigh(p) < LESSON for p in part.parts)):
            return LESSON
        if (weight := self._by_fields(part.body, title)) is not None:
            return weight
        if part.parts and cues.is_claim(title) and any(b.kind == PARAGRAPH for b in part.body):
            is_whole = not any(is_numbered(p) or self.weigh(p) == LESSON for p in part.parts)
            return LESSON if is_whole and len(part.parts) < 3 else TOPIC
        if part.parts or is_plain:
            return TOPIC
        if sum(bool(dating.leading(b.text.lstrip("| "))) for b in part.body) * 2 > len(part.body):
            return TOPIC
        if cues.is_claim(title) and not (title == part.title and cues.is_name(title)):
            return LIKELY_LESSON
        if not part.body:
            return UNCLEAR
        if self.is_lead(part.body[0]) and sum(map(self.is_lead, part.body)) > 1:
            return TOPIC
        prose = sum(block.kind == PARAGRAPH and not block.leads_in for block in part.body)
        if prose * 3 > len(part.body):
            return LIKELY_LESSON
        return UNCLEAR if prose or title != part.title else LIKELY_TOPIC

    def _by_fields(self, body: Sequence[Block], title: str) -> int | None:
        """One run of fields is a lesson. Several runs, or a few labels in a list, are not."""
        fields = [block.label for block in body if self.is_field(block)]
        if all(cues.role(name) in cues.STAMPS for name in fields):
            return None
        opening = body[0]
        in_list = all(block.kind == ITEM for block in body if self.is_field(block))
        if in_list and opening.kind == ITEM and not self.is_field(opening):
            is_record = len(set(fields)) == len(fields) >= len(body) - 1
            concludes = len(fields) == 1 and cues.role(body[-1].label) == cues.ADVICE
            return (
                LIKELY_LESSON if concludes or (is_record and self._fields & set(fields)) else None
            )
        if in_list and len(fields) * 2 < len(body) - 1:
            return None
        if self.is_lead(opening) and (sum(map(self.is_lead, body)) > 1 or not cues.is_claim(title)):
            return LIKELY_TOPIC if cues.is_claim(title) else TOPIC
        if fields.count(fields[0]) > 1:
            return LIKELY_LESSON if cues.is_claim(title) and len(set(fields)) > 1 else TOPIC
        if len(fields) == 1 and len(body) > 2 and all(block.kind == ITEM for block in body):
            return None
        return LESSON if len(fields) > 1 or not cues.is_generic(title) else LIKELY_TOPIC


def is_numbered(part: Part) -> bool:
    """Tell whether a heading opens with a date or an id, as one of a series does."""
    return bool(dating.leading(part.title) or cues.serial(part.title))


def _opening(part: Part) -> str:
    return "date" if dating.find(part.title) else "number" * part.title[:1].isdigit()


def _repeated(groups: Iterable[Sequence[str]]) -> set[str]:
    """Names that keep turning up side by side, as fields do and topics do not."""
    pairs = Counter(pair for names in groups for pair in zip(names, names[1:]) if all(pair))
    return {name for pair, n in pairs.items() if n > 1 and pair[0] != pair[1] for name in pair}


def _names(part: Part) -> list[str]:
    return [*(block.name for block in part.blocks), *(cues.words(p.title) for p in part.parts)]


def _reports_work(names: Sequence[str]) -> bool:
    """A lesson may list its files too, but it states a problem."""
    tells = any(cues.role(name) in (cues.STORY, cues.ADVICE) for name in names)
    return any("for future" in name or (cues.reports_work(name) and not tells) for name in names)
