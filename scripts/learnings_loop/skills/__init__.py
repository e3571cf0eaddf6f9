"""Skills on disk: finding them, reading their frontmatter, and wiring them to the loop."""
