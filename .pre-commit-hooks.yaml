- id: learnings-audit
  name: audit learnings
  description: Check caps, form, stored secrets and wiring. Set args to check one folder alone.
  entry: learnings audit
  args: ["."]
  language: python
  # pre-commit matches no deleted file, so a filter would skip a commit that only deletes.
  always_run: true
  pass_filenames: false
