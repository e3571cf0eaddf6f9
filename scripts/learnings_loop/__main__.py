"""`python -m learnings_loop`, and the way that git's merge driver runs the package by path."""

import os
import sys

if not __package__:
    sys.path[0] = os.path.dirname(os.path.dirname(os.path.abspath(__file__)))

from learnings_loop.cli import main

sys.exit(main())
