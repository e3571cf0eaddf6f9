"""Are two lessons the same, in conflict, or related? Pure functions of text."""
