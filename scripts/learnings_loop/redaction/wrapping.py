"""Read the lines of one wrapped paragraph or bullet as the single line that they stand for."""

import re
from collections.abc import Callable, Iterator

from .spans import Span

BREAKS = "\n\r\v\f\x1c\x1d\x1e\x85\u2028\u2029"
_MARGIN = " \t>\ufeff"
# After `=` or `:`, each of these says that the value is on the next line: in YAML, in code,
# in PowerShell and in a batch file.
VALUE_BELOW = ("|", "|-", "|+", ">", ">-", ">+", "(", "`", "^")
_MARK_AFTER_SIGN = r"(?<=[=:] )(?:[|>][+-]?|[(`^])$|(?<==)[(^]$"


def stands_alone(line: str) -> bool:
    """Tell whether `line` is blank, a heading, a fence or a table's row."""
    text = line.lstrip(_MARGIN).rstrip()
    if not text:
        return True
    is_heading = not text.split(None, 1)[0].strip("#")
    is_fence = text.startswith(("```", "~~~")) and "`" not in text.lstrip("`")
    return is_heading or is_fence or text[0] == text[-1] == "|"


def opens_item(line: str) -> bool:
    """Tell whether `line` starts with a bullet or a list's number."""
    marker, *rest = line.lstrip(_MARGIN).split(None, 1)
    is_number = marker[-1] in ".)" and marker[:-1].isdigit() and len(marker) < 5
    return bool(rest) and (marker in ("-", "*", "+") or is_number)


def continues(previous: str, line: str) -> bool:
    """Tell whether a command goes on over two `#` comments, which otherwise read as headings."""
    return previous.rstrip().endswith("\\") and line.lstrip().startswith("#")


def across(lines: list[str], find: Callable[[str], list[Span]]) -> Iterator[tuple[int, Span]]:
    """What `find` sees in the joined lines, as pairs of a line's index and a span in that line."""
    margins = [len(line) - len(line.lstrip(_MARGIN).removeprefix("# ").lstrip()) for line in lines]
    pieces = [
        _piece(line[margin:].rstrip(), is_next_indented=next_margin > margin)
        for line, margin, next_margin in zip(lines, margins, [*margins[1:], 0])
    ]
    starts = [0]  # of each piece in the joined text, and last its end
    for piece in pieces:
        starts.append(starts[-1] + len(piece))
    first_line = 0
    for begin, end, kind in sorted(find("".join(pieces).rstrip()), key=lambda span: span[0]):
        while starts[first_line + 1] <= begin:
            first_line += 1
        number = first_line
        while starts[number] < end:
            left = max(begin - starts[number], 0)
            right = min(end - starts[number], len(pieces[number].rstrip()))
            if left < right:
                yield number, (margins[number] + left, margins[number] + right, kind)
            number += 1


def _piece(text: str, *, is_next_indented: bool) -> str:
    """A line's part of the joined text. It ends in a space, unless the next line ends its word."""
    if text.endswith("\\"):
        text = text[:-1]
        last_word = text.rpartition(" ")[2]
        # In a command, `NAME=\` runs straight on. In prose, Markdown breaks a line this way.
        is_command = not last_word or last_word[0] == "-" or "=" in last_word or ":" in last_word
        return text if is_command else text + " "
    if text.endswith(VALUE_BELOW) and (mark := re.search(_MARK_AFTER_SIGN, text)):
        return text[: mark.start()]
    is_value_indented = is_next_indented and text.endswith("=") and text[-2:-1].isalpha()
    return text if is_value_indented else text + " "
