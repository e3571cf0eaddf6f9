"""Routing lessons: the log, the release queue, and the receipts that close them.

An incident is a line of the log that records a stall or a misroute. Its fix is a commit that
names it in a trailer. A gate is a command that tests the fix, and a receipt records that run.
"""
