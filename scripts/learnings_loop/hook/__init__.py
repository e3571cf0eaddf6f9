"""Notice lessons when an agent run ends, and bring approved ones back when a skill loads."""
