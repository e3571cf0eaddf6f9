#!/usr/bin/env python3
"""Add one dated, redacted lesson to a skill. The same as `learnings append`.

usage: append_learning.py SKILL --section SECTION --text TEXT [--date YYYY-MM-DD] [--local]
"""

import sys

from learnings_loop.cli import main

if __name__ == "__main__":
    sys.exit(main(["append", *sys.argv[1:]], prog="append_learning.py"))
