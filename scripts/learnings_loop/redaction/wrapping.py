"""Read the lines of one wrapped paragraph or bullet as the single line that they stand for."""

from collections.abc import Callable, Iterator

from .spans import Span

BREAKS = "\n\r\v\f\x1c\x1d\x1e\x85\u2028\u2029"
_MARGIN = " \t>\ufeff"


def edges(line: str) -> tuple[bool, bool]:
    """Whether `line` can go on from the line above, and whether the next can go on from it."""
    text = line.lstrip(_MARGIN).rstrip()
    first, _, rest = text[:12].replace("\t", " ").partition(" ")
    is_fence = first[:3] in ("```", "~~~") and "`" not in text.lstrip("`")
    if is_fence or not first.strip("#") or text[0] == text[-1] == "|":
        return False, False  # or a blank line, a heading or a table's row
    is_numbered = first[-1] in ".)" and first[:-1].isdigit() and len(first) < 5
    return not (rest and (first in ("-", "*", "+") or is_numbered)), True


def across(lines: list[str], find: Callable[[str], list[Span]]) -> Iterator[tuple[int, Span]]:
    """What `find` sees in the joined lines, cut at their ends: a line's index and a span of it."""
    bodies = [line.lstrip(_MARGIN).rstrip().removesuffix(" \\") for line in lines]
    number = offset = 0  # the line that the last span began in, and its place in the joined text
    for begin, end, kind in sorted(find(" ".join(bodies)), key=lambda span: span[0]):
        while offset + len(bodies[number]) < begin:
            number, offset = number + 1, offset + len(bodies[number]) + 1
        at, start = number, offset
        while start < end:
            margin = len(lines[at]) - len(lines[at].lstrip(_MARGIN))
            first, last = max(begin - start, 0), min(end - start, len(bodies[at]))
            if first < last:
                yield at, (margin + first, margin + last, kind)
            at, start = at + 1, start + len(bodies[at]) + 1
