#!/usr/bin/env python3
"""Every verb of the toolkit, with nothing installed.

usage: learnings.py VERB [ARGUMENTS]; --help lists the verbs
"""

import sys

from learnings_loop.cli import main

if __name__ == "__main__":
    sys.exit(main())
