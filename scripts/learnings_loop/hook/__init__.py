"""What runs inside a client: delivery, filing and candidates; and the installer of all that."""

GUARD = "LEARNINGS_LOOP_REFLECTING"  # while this variable is set, the hook does nothing
