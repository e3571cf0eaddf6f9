"""The steps of the loop: append, recall, mark, review, upkeep."""
