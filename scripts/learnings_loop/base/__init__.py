"""Plumbing that knows nothing about lessons."""
