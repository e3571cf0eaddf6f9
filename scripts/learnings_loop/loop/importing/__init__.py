"""Read the lessons that people keep in other shapes, and bring them into a skill."""
