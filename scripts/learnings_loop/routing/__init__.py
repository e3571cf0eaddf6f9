"""Routing lessons: the log, the release queue, and the receipts that close them."""
