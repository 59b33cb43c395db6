- id: logic-audit
  name: logic-audit
  description: Finds races, dead ends and lost state in the repository's designs.
  entry: logic-audit
  language: node
  files: '(?i)\.(mdx?|markdown|mdown|mkd|ya?ml|json|sql|prisma|dbml)$'
  # A file named on the command line is always taken for a design, so the hook lets the audit find them itself.
  pass_filenames: false
