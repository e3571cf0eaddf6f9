"""What an owner should hear about, in both `review` and `audit`."""

from __future__ import annotations

from collections.abc import Sequence
from datetime import date

from ..base.text import count
from ..loop import recall
from ..model.lesson import Lessons


def notices(every: Sequence[Lessons], today: date) -> list[str]:
    """One line for each thing that needs a person, and is not in the inbox."""
    lines = []
    for lessons in every:
        if left_out := recall.left_out_of_hook(lessons):
            lines.append(
                f"{lessons.memory.home.name}: the hook has no room for "
                f"{count(len(left_out), 'approved lesson')}, so agents must run `recall` to get "
                "them all; retire or shorten some"
            )
    return lines
