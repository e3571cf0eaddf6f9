- id: learnings-audit
  name: audit skill learnings
  description: Check caps, form, stored secrets and wiring. Set args to the skills folder.
  entry: learnings audit
  args: ["."]
  language: python
  files: (?i)(^|/)(learnings[^/]*\.(md|jsonl)|SKILL\.md|\.gitignore)$
  pass_filenames: false
