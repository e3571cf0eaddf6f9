#!/usr/bin/env python3
"""Install the capture hook. The same as `learnings hook`.

usage: install_capture_hook.py [--dry-run] [--codex] [--reflect] [--recall]
       install_capture_hook.py --status | --uninstall
"""

import sys

from learnings_loop.cli import main

if __name__ == "__main__":
    sys.exit(main(["hook", *sys.argv[1:]], prog="install_capture_hook.py"))
