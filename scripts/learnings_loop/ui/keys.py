"""Read a terminal one key at a time."""

from __future__ import annotations

import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager

if sys.platform == "win32":
    import msvcrt

    @contextmanager
    def unbuffered() -> Iterator[None]:
        yield

    def key() -> str:
        pressed = msvcrt.getwch()
        return "\x1b" + msvcrt.getwch() if pressed in "\x00\xe0" else pressed

    def line(prompt: str) -> str:
        return input(prompt)

else:
    import select
    import termios
    import tty
    from typing import Any

    _cooked: list[Any] = []

    @contextmanager
    def unbuffered() -> Iterator[None]:
        _cooked[:] = termios.tcgetattr(0)
        tty.setcbreak(0, termios.TCSANOW)
        try:
            yield
        finally:
            termios.tcsetattr(0, termios.TCSANOW, _cooked)

    def key() -> str:
        """An arrow comes as several characters, of which the last is `A`: that is one key."""
        pressed = os.read(0, 1)
        while pressed[:1] == b"\x1b" and select.select([0], [], [], 0.05)[0]:
            pressed += os.read(0, 1)
            if len(pressed) > 2 and pressed[-1] >= 0x40:
                break
        return pressed.decode("ascii", "replace")

    def line(prompt: str) -> str:
        termios.tcsetattr(0, termios.TCSANOW, _cooked)
        try:
            return input(prompt)
        finally:
            tty.setcbreak(0, termios.TCSANOW)
