#!/usr/bin/env python3
"""The hook that Claude Code and Codex run. `learnings hook` copies it to ~/.agents/hooks/.

It hands over to the toolkit that learnings-capture.json names or, in a plugin, to the one around
it. Python compiles this file anew for every event, so it does nothing else.
"""

import gc
import os
import sys

try:
    gc.disable()  # this process is short, and collecting would only slow its imports
    folder = os.path.dirname(os.path.abspath(__file__))
    if os.path.basename(folder) == "assets":
        copy, toolkit = "plugin", os.path.join(os.path.dirname(folder), "scripts")
    else:
        import json

        with open(os.path.join(folder, "learnings-capture.json"), "rb") as settings:
            copy, toolkit = "hook", json.load(settings)["toolkit"]
    if os.path.isabs(toolkit):  # any other path would lead into the agent's project
        sys.path.append(toolkit)
        from learnings_loop.hook import entry

        entry.main(copy)
finally:
    # Any other code could block a prompt. If the toolkit is gone, `hook --status` says so.
    os._exit(0)
