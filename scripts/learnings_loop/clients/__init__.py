"""All that knows Claude Code or Codex: their settings, events and transcripts."""
