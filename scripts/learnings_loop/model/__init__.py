"""What a home's lessons are, and what a decision changes. Nothing here reads or writes a file."""
