"""The files of a home: how entries, marks and decisions are read, written and merged."""
