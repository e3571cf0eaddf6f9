"""Put a save in the outbox when its home cannot take it now. It first passes the usual checks."""

from __future__ import annotations

from datetime import date
from pathlib import Path

from ..base.errors import Denied, LoopError
from ..skills.home import Home
from ..storage import outbox
from ..storage.outbox import Save
from . import append, mark
from .append import Appended, AtCap, Request
from .mark import Marked, Wanted


def hold_entry(
    home: Home, request: Request, today: date, obstacle: LoopError
) -> tuple[Appended, bool]:
    """What the append will give, and whether it was held: the home may have the entry already.

    An entry that meets the cap is held too, but still raises AtCap.
    """
    checked, _ = append.checked(request, today)
    day = date.fromisoformat(str(checked.date))
    save = Save(home.folder, day, (), checked.text, checked.section, checked.link, checked.local)
    try:
        result = append.append(home, request, today, write=False)
    except AtCap as full:
        _hold(home, save, full)
        raise AtCap(f"{full} Until then it waits in the outbox.") from None
    if not result.written and not request.link:
        return result, False
    _hold(home, save, obstacle)
    return result._replace(written=False), True


def hold_marks(home: Home, wanted: Wanted, day: date, denial: Denied) -> tuple[list[Marked], bool]:
    """The marks, and whether they were held: that day may have them all already."""
    results = mark.mark(home, wanted, day, write=False)
    if not any(result.written for result in results):
        return results, False
    marks = tuple((kind, tuple(ref.lower() for ref in ids)) for kind, ids in wanted)
    _hold(home, Save(home.folder, day, marks), denial)
    return [result._replace(written=False) for result in results], True


def _hold(home: Home, save: Save, obstacle: LoopError) -> None:
    """Write the record, or raise what stood in the way of the save."""
    if home != Home.at(home.folder) or not home.takes_lessons:
        raise obstacle  # as with --in-place: a record could not lead back to this place
    try:
        outbox.hold(save, Path.cwd())
    except LoopError as error:
        if isinstance(error, Denied):
            raise obstacle from None
        raise type(obstacle)(f"{obstacle}\nThe outbox cannot take it either: {error}") from None
