"""Time whole commands as a user runs them: a bare venv, cached bytecode, an empty home."""

import os
import subprocess
import sys
import time
from pathlib import Path
from typing import NamedTuple

ROOT = Path(__file__).resolve().parents[2]
SCRIPTS = ROOT / "scripts"

# A child's peak memory starts from its parent's, so a small process does the measuring.
_MEASURE = """
import os, sys, time
null = [(os.POSIX_SPAWN_OPEN, n, os.devnull, os.O_WRONLY, 0) for n in (1, 2)]
start = time.perf_counter()
child = os.posix_spawn(sys.argv[1], sys.argv[1:], os.environ, file_actions=null)
_, status, usage = os.wait4(child, 0)
print(time.perf_counter() - start, usage.ru_maxrss, os.waitstatus_to_exitcode(status))
"""


class Cost(NamedTuple):
    seconds: float
    ratio: float  # to `python -c pass`
    megabytes: float

    def __str__(self):
        return f"{self.seconds:.3f} s, {self.ratio:.1f}x, {self.megabytes:.0f} MB"


class Bench:
    def __init__(self, folder, library, against):
        self.folder, self.library, self.against = folder, library, against
        subprocess.run([sys.executable, "-m", "venv", "--without-pip", folder / "venv"], check=True)
        self.python = str(folder / "venv/bin/python")
        (folder / "home").mkdir()
        self.env = {
            "PATH": os.environ["PATH"],
            "HOME": str(folder / "home"),
            "PYTHONPYCACHEPREFIX": str(folder / "bytecode"),
        }

    def _once(self, arguments, ok, stdin, cwd):
        command = [self.python, "-c", _MEASURE, self.python, *map(str, arguments)]
        answer = subprocess.check_output(command, env=self.env, input=stdin, cwd=cwd).split()
        if int(answer[2]) not in ok:
            raise RuntimeError(f"{arguments} exited with {answer[2].decode()}")
        return float(answer[0]), int(answer[1]) / (2**20 if sys.platform == "darwin" else 2**10)

    def measure(self, *arguments, runs=9, ok=(0,), before=None, stdin=b"", cwd=None):
        """The best of `runs`, after one that warms the caches, in turn with the baseline."""
        samples, baseline = [], []
        for _ in range(runs + 1):
            if before:
                before()
            baseline.append(self._once(["-c", "pass"], (0,), b"", cwd)[0])
            samples.append(self._once(arguments, ok, stdin, cwd))
        seconds, megabytes = min(samples[1:])
        return Cost(seconds, seconds / min(baseline), megabytes)

    def learnings(self, *arguments, **options):
        return self.measure(SCRIPTS / "learnings.py", *arguments, **options)


def best_time(work, runs=3):
    times = []
    for _ in range(runs):
        start = time.perf_counter()
        work()
        times.append(time.perf_counter() - start)
    return min(times)
