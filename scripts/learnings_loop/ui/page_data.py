"""What the page's script needs to know in order to keep choices and write a plan."""

from __future__ import annotations

import json
import time
from collections.abc import Sequence
from pathlib import Path

from ..base import paths
from ..loop import plan
from ..model.actions import allowed
from ..model.inbox import Inbox
from ..model.lesson import APPROVED, MOVED, REJECTED, Lesson
from ..skills.home import Home
from ..storage import wording
from ..storage.decision import RENAME, in_force
from ..storage.entry import MAX_LENGTH, plain, short_hash
from ..storage.memory import CONSOLIDATED_CAP
from . import output, proposal_text


def home_key(home: Home) -> str:
    """Names a home in the browser's storage, on every page, without giving away its path."""
    return short_hash(paths.real(home.folder))


def as_script(inboxes: Sequence[Inbox], root: Path) -> str:
    """JSON that no stored text can break out of, since it holds no `<`."""
    homes = {
        home_key(inbox.home): {
            **_named(inbox.home, root),
            "approved": sum(lesson.state == APPROVED for lesson in inbox.lessons),
        }
        for inbox in inboxes
    }
    destinations = [Home.project(root)] if paths.root_of(root) else []
    destinations.append(Home.personal())
    destinations += [inbox.home for inbox in inboxes if inbox.home.manifest.is_file()]
    data = {
        "written": time.time_ns() // 1_000_000,
        "root": output.quoted(root),
        "known": plan.KNOWN,
        "does": proposal_text.DOES,
        "cap": CONSOLIDATED_CAP,
        "longest": MAX_LENGTH,
        "sentences": wording.MAX_SENTENCES,
        "abbreviations": sorted(wording.ABBREVIATIONS),
        "homes": homes,
        "destinations": [_named(home, root) for home in destinations],
        "lessons": [row for inbox in inboxes for row in _lessons(inbox, root)],
    }
    return json.dumps(data).replace("<", "\\u003c")


def _named(home: Home, root: Path) -> dict[str, str]:
    return {"label": home.name, "name": plan.field(plan.name_of(home, root))}


def _lessons(inbox: Inbox, root: Path) -> list[dict[str, object]]:
    """Decided lessons are here too, so that the script can tell what became of a choice."""
    home, name = home_key(inbox.home), _named(inbox.home, root)["name"]
    rows: list[dict[str, object]] = []
    for lesson in inbox.lessons:
        if lesson.is_local or lesson.state == MOVED:
            continue
        is_withheld = lesson.state == REJECTED and not inbox.about(lesson)
        words = "" if is_withheld else wording.shown(lesson.words)
        latest_first = reversed(in_force(lesson.decisions))
        last = next((decision for decision in latest_first if decision.action != RENAME), None)
        rows.append(
            {
                "home": home,
                "id": lesson.id,
                "ids": sorted(inbox.lessons.ids_of(lesson)),
                "reference": f"{name} {lesson.id}",
                "words": words,
                "wording": short_hash(plain(words)),
                "state": lesson.state,
                "facts": proposal_text.facts(lesson),
                "version": plan.version(lesson),
                "stamp": _stamp(lesson, words, last.id if last else ""),
                "last": last and {"action": last.action, "call": last.call},
                "actions": allowed(inbox, lesson),
                "opposes": [other.id for other in proposal_text.opposed(inbox, lesson)],
            }
        )
    return rows


def _stamp(lesson: Lesson, words: str, last_decision: str) -> str:
    """Changes when a choice needs another look. It has no entry's id, which masking changes."""
    objections = [f"{mark.kind} {mark.date}" for mark in lesson.wrong]
    objections += [f"{challenge.kind} {challenge.date}" for challenge in lesson.challenges]
    return short_hash(lesson.state, plain(words), last_decision, *sorted(objections))
