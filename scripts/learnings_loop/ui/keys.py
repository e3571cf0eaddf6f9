"""Read a terminal one key at a time, and let a person edit a line.

`readline` cannot start from given words on Windows, or where Python is built on libedit, as on
macOS. So the few editing keys are handled here.
"""

from __future__ import annotations

import os
import shutil
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from ..base.text import visible

ESCAPE = "\x1b"
_PASTE_START, _PASTE_END = "\x1b[200~", b"\x1b[201~"
_CANCEL = ("\x03", "\x04", "")  # Ctrl-C, Ctrl-D, and a terminal that has closed
_LEFT, _RIGHT = ("\x02", "\x1b[D", "\x1bOD", "\x1bK"), ("\x06", "\x1b[C", "\x1bOC", "\x1bM")
_HOME, _END = ("\x01", "\x1b[H", "\x1bOH", "\x1bG"), ("\x05", "\x1b[F", "\x1bOF", "\x1bO")
_BACKSPACE, _DELETE = ("\x7f", "\x08"), ("\x1b[3~", "\x1bS")
_ERASE_WORD, _ERASE_LEFT, _ERASE_RIGHT = "\x17", "\x15", "\x0b"  # Ctrl-W, Ctrl-U, Ctrl-K

if sys.platform == "win32":
    import msvcrt

    @contextmanager
    def unbuffered() -> Iterator[None]:
        os.system("")  # makes an older console obey escape sequences
        yield

    def key() -> str:
        pressed = msvcrt.getwch()
        is_special = pressed == "\x00" or (pressed == "\xe0" and msvcrt.kbhit())  # or it is à
        return ESCAPE + msvcrt.getwch() if is_special else pressed

else:
    import codecs
    import select
    import termios
    import tty

    @contextmanager
    def unbuffered() -> Iterator[None]:
        before = termios.tcgetattr(0)
        tty.setcbreak(0, termios.TCSANOW)
        print("\x1b[?2004h", end="")  # the terminal now marks a paste's start and end
        try:
            yield
        finally:
            print("\x1b[?2004l", end="", flush=True)
            termios.tcsetattr(0, termios.TCSANOW, before)

    def key() -> str:
        """An arrow comes as several characters, of which the last is `A`: that is one key."""
        pressed = next(codecs.iterdecode(iter(lambda: os.read(0, 1), b""), "utf-8", "replace"), "")
        while pressed[:1] == ESCAPE and select.select([0], [], [], 0.05)[0]:
            following = os.read(0, 1).decode("ascii", "replace")
            pressed += following
            if not following or (len(pressed) > 2 and following >= "@"):
                break
        return _pasted() if pressed == _PASTE_START else pressed

    def _pasted() -> str:
        """A paste as one key, on one line. Otherwise its second line would run as keys."""
        data = b""
        while not data.endswith(_PASTE_END) and (byte := os.read(0, 1)):
            data += byte
        return visible(data.removesuffix(_PASTE_END).decode(errors="replace")) or " "


def choose(offered: Sequence[str]) -> str:
    """Wait for one of these keys, and return it. Empty if the person cancels."""
    print("> ", end="", flush=True)
    while (pressed := key()) not in (*offered, *_CANCEL):
        if pressed.isprintable():
            choices = " ".join(filter(str.isprintable, offered))
            print(f"{pressed} does nothing here; press one of: {choices}\n> ", end="", flush=True)
    print(pressed if pressed.isprintable() else "")
    return pressed if pressed in offered else ""


def line(prompt: str, start: str = "") -> str | None:
    """The line that the person makes of `start`, or None if they press Escape."""
    rows = (len(prompt + start) + 240) // max(20, shutil.get_terminal_size().columns) + 2
    # Make room below first: the saved place of the cursor would not survive a scroll.
    print("\n" * rows + f"\x1b[{rows}A{prompt}\x1b7", end="")
    before, after = start, ""  # the text on each side of the cursor
    while True:
        print(f"\x1b8{before}{after}\x1b[J\x1b8{before}", end="", flush=True)
        pressed = key()
        if pressed in ("\r", "\n", ESCAPE, *_CANCEL):
            print(after)
            return (before + after).strip() if pressed in ("\r", "\n") else None
        before, after = _edited(before, after, pressed)


def _edited(before: str, after: str, pressed: str) -> tuple[str, str]:
    """The text on each side of the cursor, after one key."""
    effects = {
        _LEFT: (before[:-1], before[-1:] + after),
        _RIGHT: (before + after[:1], after[1:]),
        _HOME: ("", before + after),
        _END: (before + after, ""),
        _BACKSPACE: (before[:-1], after),
        _DELETE: (before, after[1:]),
        (_ERASE_WORD,): (before[: before.rstrip().rfind(" ") + 1], after),
        (_ERASE_LEFT,): ("", after),
        (_ERASE_RIGHT,): (before, ""),
    }
    for keys, text in effects.items():
        if pressed in keys:
            return text
    return (before + pressed, after) if pressed >= " " else (before, after)
