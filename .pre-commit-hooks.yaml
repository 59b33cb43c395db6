- id: logic-audit
  name: logic-audit
  description: Finds races, dead ends and lost state in the repository's designs.
  entry: logic-audit
  language: node
  files: '(?i)\.(mdx?|markdown|mdown|mkd|ya?ml|json|sql|prisma|dbml)$'
  # A file named on the command line is always taken for a design, so the hook lets the audit find them itself.
  pass_filenames: false

- id: logic-audit-scan
  name: logic-audit scan
  description: Finds state that grows without bound, or never reaches storage, in what a commit adds to the code.
  entry: logic-audit scan
  args: [--baseline, HEAD]
  language: node
  files: '(?i)\.(go|py|[cm]?[jt]s|[jt]sx|sql)$'
  # What bounds a map is often in another file than the one that changed.
  pass_filenames: false
