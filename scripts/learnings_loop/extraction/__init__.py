"""From experience to new or better skills. Commands count and check; the agent judges."""
