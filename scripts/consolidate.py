#!/usr/bin/env python3
"""Propose promotions, audit skills, or list the release queue. It changes no lesson.

usage: consolidate.py PATH... [--dry-run | --apply | --audit]
       consolidate.py --queue [--days N] [--log FILE]
"""

import sys

from learnings_loop.cli import main

if __name__ == "__main__":
    sys.exit(main(["consolidate", *sys.argv[1:]], prog="consolidate.py"))
