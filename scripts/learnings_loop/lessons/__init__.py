"""A skill's lessons: reading, adding, judging and moving them."""
