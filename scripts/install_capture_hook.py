#!/usr/bin/env python3
"""Install the hook. The same as `learnings hook`.

usage: install_capture_hook.py [--dry-run] [--allow] [--no-recall] [--reflect] [--codex]
       install_capture_hook.py --status | --uninstall
"""

import sys

from learnings_loop.cli import main

if __name__ == "__main__":
    sys.exit(main(["hook", *sys.argv[1:]], prog="install_capture_hook.py"))
