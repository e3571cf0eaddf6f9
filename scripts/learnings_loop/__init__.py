"""learnings-loop: each agent skill keeps its own lessons, and a person decides which last."""

__version__ = "0.3.0"
