"""What a home's lessons are, and what a decision changes. Nothing here reads or writes a file.

A home stores three kinds of record:

- An *entry* is a dated bullet. Agents append *sightings* to the raw file, and an approval writes
  a *line* to the approved file, `learnings.consolidated.md`. An entry is stored under its *key*.
- A *mark* is an agent's evidence, such as "this helped". A *link* is the same, in an entry's tag.
- A *decision* is what a person chose. One that approves, rejects or retires is a *verdict*. It
  keeps a copy of each line that it wrote or removed, and such a copy counts as an entry too.

A *lesson* is derived from them, and never stored. Start at `resolve`, which takes these steps:

    forgotten   drop the entries that a person erased
    ids         find the entry that a stored or typed id means
    grouping    gather the entries that are one lesson, with the verdicts that stand on them
    state       give each group its state, by one table
    evidence    attach the marks and links; a later entry may supersede an unreviewed lesson

`proposals` then says which lessons are worth a person's time, and `inbox` holds those.
`decide` turns what the person asks for (`choices`) into changes, through `verdicts`, `moving`
and `forgetting`. `undoing` takes a decision back.
"""
