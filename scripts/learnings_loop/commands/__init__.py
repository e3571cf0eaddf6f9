"""One module a verb: `arguments` declares its flags, and `run` returns its exit code."""
