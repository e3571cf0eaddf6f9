"""Import lessons: `sources` reads, `cutting` finds them, `wording` words them, `intake` adds."""
