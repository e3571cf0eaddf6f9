"""Read the lines of one wrapped paragraph or bullet as the single line that they stand for."""

from collections.abc import Callable, Iterator

from .spans import Span

BREAKS = "\n\r\v\f\x1c\x1d\x1e\x85\u2028\u2029"
_MARGIN = " \t>\ufeff"


def continues(above: str, line: str) -> bool:
    """Tell whether `line` goes on from the line above it, with or without an indent."""
    first, _, rest = line.lstrip(_MARGIN).expandtabs(1).partition(" ")
    numbered = first.endswith((".", ")")) and first[:-1].isdigit() and len(first) < 5
    is_bullet = first in ("-", "*", "+") or (numbered and bool(rest.strip()))
    return not (is_bullet or _stands_alone(line) or _stands_alone(above))


def _stands_alone(line: str) -> bool:
    """A blank line, a heading, a fence or a table's row."""
    text = line.lstrip(_MARGIN).rstrip()
    is_fence = text.startswith(("```", "~~~")) and "`" not in text.lstrip("`")
    return is_fence or not text.partition(" ")[0].strip("#") or text[0] == text[-1] == "|"


def across(lines: list[str], find: Callable[[str], list[Span]]) -> Iterator[tuple[int, Span]]:
    """What `find` sees in the joined lines, cut at their ends: a line's index and a span of it."""
    bodies = [line.lstrip(_MARGIN).rstrip().removesuffix(" \\") for line in lines]
    number = offset = 0  # the line that the last span began in, and its place in the joined text
    for span in sorted(find(" ".join(bodies)), key=lambda span: span.start):
        while offset + len(bodies[number]) < span.start:
            number, offset = number + 1, offset + len(bodies[number]) + 1
        at, start = number, offset
        while start < span.end:
            margin = len(lines[at]) - len(lines[at].lstrip(_MARGIN))
            first, last = max(span.start - start, 0), min(span.end - start, len(bodies[at]))
            if first < last:
                yield at, Span(margin + first, margin + last, span.kind)
            at, start = at + 1, start + len(bodies[at]) + 1
