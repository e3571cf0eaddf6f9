#!/usr/bin/env python3
"""Wire the skills under a folder to the loop. The same as `learnings wire`.

usage: bulk_wire.py ROOT [--dry-run | --apply] [--refresh | --remove] [--exclude GLOB]
"""

import sys

from learnings_loop.cli import main

if __name__ == "__main__":
    sys.exit(main(["wire", *sys.argv[1:]], prog="bulk_wire.py"))
