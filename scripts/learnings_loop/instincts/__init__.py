"""Instincts: one trigger and one action, for habits that belong to no skill."""
